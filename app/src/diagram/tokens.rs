//! What the run of a network shows in the drawing of a machine or a system.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use tenon_core::network::Blocked;
use tenon_core::run::Step;
use tenon_project::document::{Document, Machine};
use tenon_project::edit::place::{self, Drawn};

use super::{Element, Glow, Part};
use crate::session::{Chronicle, Standing, Turn, without_indices};

/// One state of a run.
pub struct Snapshot<'a> {
    /// The design that runs.
    pub root: &'a str,
    /// The run.
    pub chronicle: &'a Chronicle,
    /// The row that has led to the state.
    pub row: usize,
    /// In a run of ticks, the values of that step.
    pub tick: Option<&'a Step>,
    /// The names of the actions that can fire, if they are known.
    pub enabled: Vec<&'a str>,
    /// Those that are known not to.
    pub blocked: &'a [Blocked],
    /// For some designs, the path of the instance to show, or of an array.
    pub watched: &'a HashMap<String, String>,
}

/// The marks on one drawing.
#[derive(Default)]
pub struct Tokens {
    /// What is marked, has just moved, or can fire.
    pub glows: HashMap<Element, Glow>,
    /// Lines of text: places and data under an instance, a count on a place, a variable's value.
    pub tags: HashMap<Element, Vec<String>>,
    /// By `instance.pin`, whether it is true, and the value to write beside it.
    pub pins: HashMap<String, (bool, Option<String>)>,
    /// For an interaction that can fire, the first of its actions that can.
    pub ready: HashMap<Element, String>,
    /// Why an interaction cannot fire.
    pub reasons: HashMap<Element, String>,
    /// The paths of all instances of the design.
    pub instances: IndexSet<String>,
    /// Those of them that are shown.
    pub shown: IndexSet<String>,
}

/// A part inside a shown instance.
struct Inside<'a> {
    name: &'a str,
    /// The rest of its name after the path of that instance.
    below: &'a str,
    standing: &'a Arc<Standing>,
    turn: Option<&'a Turn>,
}

impl Tokens {
    /// The marks of `snapshot` on the drawing of `design`, if the run has any instance of it.
    pub fn new(document: &Document, snapshot: &Snapshot, design: &str) -> Option<Self> {
        let split = |name| split(document, snapshot.root, design, name);
        let parts = &snapshot.chronicle.parts;
        let paths = parts.iter().filter_map(|it| split(it)).map(|it| it.0);
        let instances: IndexSet<_> = paths.map(str::to_owned).collect();
        let shown = chosen(&instances, snapshot.watched.get(design));
        let below = |name| split(name).filter(|it| shown.contains(it.0)).map(|it| it.1);

        let (standings, row) = (
            snapshot.chronicle.standings(snapshot.row),
            snapshot.chronicle.rows.get(snapshot.row)?,
        );
        let turns: HashMap<_, _> =
            row.turns.iter().filter(|it| it.made.is_some()).map(|it| (it.part, it)).collect();
        let inside =
            parts.iter().zip(&standings).enumerate().filter_map(|(at, (name, standing))| {
                Some(Inside { name, below: below(name)?, standing, turn: turns.get(&at).copied() })
            });
        let drawn = document.designs.get(design)?;
        // A run in ticks may know a part only as the sender of a message.
        let needs_places = snapshot.tick.is_some() && drawn.machine().is_some();
        let inside = inside.filter(|it| !needs_places || !it.standing.places.is_empty());
        let (inside, mut tokens) = (inside.collect::<Vec<_>>(), Self::default());
        inside.first()?;
        if let Some(machine) = drawn.machine() {
            tokens.mark_machine(design, machine, &inside);
        } else {
            let hub = |action| {
                let name = below(str::split(action, '(').next()?)?;
                Some(Element::Drawn(Drawn::Interaction, without_indices(name)))
            };
            for blocked in snapshot.blocked {
                if let Some(hub) = hub(&blocked.action) {
                    tokens.reasons.entry(hub).or_insert_with(|| blocked.to_string());
                }
            }
            let ready = snapshot.enabled.iter().rev().filter_map(|&it| Some((hub(it)?, it.into())));
            tokens.ready = ready.collect();
            tokens.glows.extend(tokens.ready.keys().map(|it| (it.clone(), Glow::Ready)));
            tokens.reasons.retain(|hub, _| !tokens.glows.contains_key(hub));
            tokens.glows.extend(hub(&row.action).map(|it| (it, Glow::Now)));
            let watched = snapshot.watched.values().map(String::as_str).collect();
            tokens.mark_members(&inside, &watched);
            if let Some((system, tick)) = drawn.system().zip(snapshot.tick) {
                // The values are on the wires, so only places stand under the instances.
                let has_places = |member: &Element| {
                    inside.iter().any(|it| {
                        !it.standing.places.is_empty()
                            && it.below.split(['.', '[']).next()
                                == member.instance().map(String::as_str)
                    })
                };
                tokens.tags.retain(|member, _| has_places(member));
                tokens.tags.values_mut().for_each(|lines| lines.retain(|it| !it.contains(" = ")));
                tokens.mark_wires(system, tick, below);
            }
        }
        Some(Self { instances, shown, ..tokens })
    }

    /// How `part` takes part. A wire does if both its interaction and its instance have just moved.
    pub fn glow(&self, part: &Part) -> Option<Glow> {
        let glow = |element| self.glows.get(element).copied();
        match &part.ends[..] {
            _ if matches!(part.element, Element::Drawn(Drawn::Wire, _)) => glow(&part.element),
            [] if self.pin(part).is_some_and(|it| it.0) => Some(Glow::Ran),
            [block, hub, ..] => glow(block).filter(|_| glow(hub) == Some(Glow::Now)),
            _ => glow(&part.element),
        }
    }

    /// The lines of text on `part`.
    pub fn tag(&self, part: &Part) -> Option<&[String]> {
        let of_pin = || self.pin(part)?.1.as_ref().map(std::slice::from_ref);
        self.tags.get(&part.element).map(Vec::as_slice).or_else(of_pin)
    }

    fn pin(&self, part: &Part) -> Option<&(bool, Option<String>)> {
        let Element::Terminal(pin) = &part.element else { return None };
        self.pins.get(&pin.to_string())
    }

    fn mark_machine(&mut self, design: &str, machine: &Machine, parts: &[Inside]) {
        for (name, count) in occupancy(parts.iter()) {
            let place = Element::Drawn(Drawn::Place, name.to_owned());
            self.tags
                .extend((parts.len() > 1).then(|| (place.clone(), vec![format!("× {count}")])));
            self.glows.insert(place, Glow::Now);
        }
        let with_ports = (0..machine.transitions.len())
            .filter(|&it| machine.has_messages() || !machine.transitions[it].on.trim().is_empty());
        let with_ports: Vec<_> = with_ports.collect();
        for index in parts.iter().filter_map(|it| with_ports.get(it.turn?.made?)) {
            self.glows.insert(Element::Drawn(Drawn::Transition, index.to_string()), Glow::Ran);
        }
        for (at, (name, value)) in parts[0].standing.data.iter().enumerate() {
            let is_shared =
                parts.iter().all(|it| it.standing.data.get(at).is_some_and(|it| it.1 == *value));
            let value = if is_shared { value.clone() } else { "varies".to_owned() };
            self.tags.insert(Element::Field(place::variable_type(design, name)), vec![value]);
        }
    }

    fn mark_members(&mut self, parts: &[Inside], watched: &HashSet<&str>) {
        let mut members = IndexMap::<_, Vec<_>>::new();
        for part in parts {
            members
                .entry(part.below.split(['.', '[']).next().unwrap_or_default())
                .or_default()
                .push(part);
        }
        for (name, parts) in members {
            let member = Element::Drawn(Drawn::Member, name.to_owned());
            self.glows.extend(
                parts.iter().any(|it| it.turn.is_some()).then(|| (member.clone(), Glow::Ran)),
            );
            let data = |part: &Inside| {
                let values = part
                    .standing
                    .data
                    .iter()
                    .take(12)
                    .map(|(name, value)| format!("{name} = {value}"));
                values.collect::<Vec<_>>().join(", ")
            };
            let mut lines = match parts[..] {
                [only] => vec![only.standing.places.join(", "), data(only)],
                _ => {
                    let counts = occupancy(parts.iter().copied()).into_iter().take(12);
                    let counts: Vec<_> =
                        counts.map(|(place, count)| format!("{count} {place}")).collect();
                    let one = parts.iter().find(|it| watched.contains(it.name));
                    let one = one.map(|it| {
                        format!("{}: {} {}", it.below, it.standing.places.join(", "), data(it))
                    });
                    let (first, rest) =
                        counts.split_at(counts.len().div_ceil(2).max(2).min(counts.len()));
                    match one {
                        Some(one) => vec![counts.join(", "), one.trim_end().to_owned()],
                        None => vec![first.join(", "), rest.join(", ")],
                    }
                }
            };
            lines.retain(|it| !it.is_empty());
            self.tags.insert(member, lines);
        }
    }
}

/// How many of the `parts` are in each place, by the name of the place.
fn occupancy<'a>(parts: impl Iterator<Item = &'a Inside<'a>>) -> IndexMap<&'a str, usize> {
    let mut counts = IndexMap::new();
    parts.flat_map(|it| &it.standing.places).for_each(|it| *counts.entry(&**it).or_default() += 1);
    counts.sort_unstable_keys();
    counts
}

/// The dotted `name` of something in `root`, as the path of the instance of `design` that it lies
/// in, and the rest.
fn split<'a>(
    document: &Document,
    root: &str,
    design: &str,
    name: &'a str,
) -> Option<(&'a str, &'a str)> {
    let (mut reached, mut rest) = (root, name);
    while reached != design {
        let (first, others) = rest.split_once('.').unwrap_or((rest, ""));
        let instances = &document.designs.get(reached)?.system()?.instances;
        (reached, rest) = (&instances.get(first.split('[').next()?)?.design, others);
    }
    Some((name[..name.len() - rest.len()].trim_end_matches('.'), rest))
}

/// The instance that is `watched`; or else those whose paths end with it, at any index where it has
/// none; or else all.
fn chosen(instances: &IndexSet<String>, watched: Option<&String>) -> IndexSet<String> {
    let Some(watched) = watched else { return instances.clone() };
    if instances.contains(watched) {
        return [watched.clone()].into();
    }
    let matches = |path: &&String| {
        let mut names = path.rsplit('.');
        watched.rsplit('.').all(|wanted| {
            names.next().is_some_and(|it| it == wanted || it.split('[').next() == Some(wanted))
        })
    };
    let matching: IndexSet<_> = instances.iter().filter(matches).cloned().collect();
    if matching.is_empty() { instances.clone() } else { matching }
}
