//! The run of a system in ticks, as the rows of a chronicle: the start, and then one for each step.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexSet;
use tenon_core::program::Event;
use tenon_core::run::{Shown, Step, Trace};
use tenon_project::document::{Design, Document, owner_and_member};
use tenon_project::elaborate::SPONTANEOUS;

use super::chronicle::{Chronicle, Row, Sent, Standing, Turn, marked};

/// A part of a system, which is no system itself.
struct Member<'a> {
    design: &'a Design,
    /// For hardware and bridges, the outputs that have wires.
    wired: HashSet<&'a str>,
}

/// The part of a run of `root` that has the value `name`, with the length of its name.
fn member<'a>(document: &'a Document, root: &str, name: &str) -> Option<(usize, Member<'a>)> {
    let (mut design, mut wired) = (&**document.designs.get(root)?, HashSet::new());
    let mut length = 0;
    for piece in name.split('.') {
        length += piece.len() + 1;
        if let Some(system) = design.system() {
            let (owner, instance) = system.instances.get_key_value(piece.split('[').next()?)?;
            let sources = system.wires.iter().map(|it| &it.from).chain(system.pins.values());
            let own = sources.map(|it| owner_and_member(it)).filter(|it| it.0 == owner);
            (design, wired) =
                (document.designs.get(&instance.design)?, own.map(|it| it.1).collect());
        }
        if design.system().is_none() {
            return Some((length - 1, Member { design, wired }));
        }
    }
    None
}

/// Whether these `steps` have ticks, and name each value after the part that has it.
pub fn is_of_parts(steps: &[Step]) -> bool {
    let Some(Step { values, .. }) = steps.iter().find(|it| it.event == Event::Tick) else {
        return false;
    };
    let parts: HashSet<_> =
        values.iter().filter_map(|it| it.name.split_once('.')).map(|it| it.0).collect();
    let has_calls = steps.iter().any(|it| it.path.is_empty() && matches!(it.event, Event::Call(_)));
    !has_calls
        && !parts.is_empty()
        && values.iter().all(|it| it.name.contains('.') || parts.contains(&*it.name))
}

/// What happens in a step that ends with `tick`, such as `sensor.Start` or `bridge sends Start`.
fn deed(action: Option<&Step>, tick: &Step) -> String {
    let Some(Event::Action(name)) = action.map(|it| &it.event) else {
        return sending(tick).unwrap_or("idle".into());
    };
    match name.strip_suffix(SPONTANEOUS) {
        Some(part) => sending(tick).unwrap_or(format!("{} moves on", part.trim_end_matches('.'))),
        None => name.clone(),
    }
}

fn sending(tick: &Step) -> Option<String> {
    tick.takers.first().map(|it| format!("{} sends {}", it.part, it.port))
}

impl Chronicle {
    /// The rows of a run of the design `root`. Hardware is on the left.
    pub fn of_ticks(document: &Document, root: &str, Trace { steps, .. }: &Trace) -> Self {
        let first = steps.iter().find(|it| it.event == Event::Tick);
        let first = first.or_else(|| steps.iter().find(|it| it.event == Event::Start));
        let senders = steps.iter().flat_map(|it| &it.takers).map(|it| &it.part);
        let names = first.iter().flat_map(|it| &it.values).map(|it| &it.name).chain(senders);
        let (mut parts, mut members) = (IndexSet::new(), vec![]);
        for name in names {
            if let Some((length, member)) = member(document, root, name)
                && parts.insert(name[..length].to_owned())
            {
                members.push(member);
            }
        }
        let claim = match steps.last().map(|it| &it.event) {
            Some(Event::Failure(claim)) => claim.as_str(),
            _ => "",
        };
        let mut scribe = Scribe { parts: &parts, members: &members, claim, standings: vec![] };
        scribe.standings = vec![Arc::default(); parts.len()];
        let (mut rows, mut action) = (vec![], None);
        rows.extend(
            first.map(|it| Arc::new(Row { turns: scribe.turns(None, it), ..Row::default() })),
        );
        for step in steps {
            match step.event {
                Event::Action(_) => action = Some(step),
                Event::Tick => rows.push(Arc::new(scribe.row(action.take(), step))),
                _ => {}
            }
        }
        let mut order: Vec<_> = (0..parts.len()).collect();
        order.sort_by_key(|&it| members[it].design.lane().map(|it| it as u8));
        let mut lanes = vec![0; order.len()];
        order.into_iter().enumerate().for_each(|(lane, part)| lanes[part] = lane);
        Self { lanes, ..Self::of_rows(parts, rows) }
    }
}

struct Scribe<'a> {
    parts: &'a IndexSet<String>,
    members: &'a [Member<'a>],
    claim: &'a str,
    standings: Vec<Arc<Standing>>,
}

impl Scribe<'_> {
    fn row(&mut self, action: Option<&Step>, tick: &Step) -> Row {
        let sent = tick.takers.chunks_exact(2).filter_map(|pair| {
            let [from, to] = [&pair[0], &pair[1]].map(|it| self.parts.get_index_of(&it.part));
            Some(Sent { ends: [from?, to?], message: pair[0].port.clone(), is_reply: false })
        });
        let sent: Vec<_> = sent.collect();
        let name = deed(action, tick);
        Row { action: name, turns: self.turns(action, tick), sent }
    }

    /// A turn for each part that takes part in the `action`, or has changed.
    fn turns(&mut self, action: Option<&Step>, tick: &Step) -> Vec<Turn> {
        let mut now: Vec<_> = self.parts.iter().map(|_| Standing::default()).collect();
        // The action has the later values.
        let later = action.iter().flat_map(|it| &it.values);
        tick.values
            .iter()
            .chain(later)
            .for_each(|it| self.record(&mut now, it).unwrap_or_default());
        let turn = |(part, after): (usize, Standing)| {
            let mut takers = action.iter().flat_map(|it| &it.takers);
            let taker = takers.find(|it| it.part == self.parts[part]);
            (taker.is_some() || after != *self.standings[part]).then(|| {
                let after = Arc::new(after);
                let before = std::mem::replace(&mut self.standings[part], after.clone());
                let port = taker
                    .map(|it| it.port.clone())
                    .filter(|it| it != SPONTANEOUS)
                    .unwrap_or_default();
                Turn { part, port, made: taker.map(|it| it.made), standings: [before, after] }
            })
        };
        now.into_iter().enumerate().filter_map(turn).collect()
    }

    /// Keeps the places and the variables of software, and those signals that others can see.
    fn record(&self, standings: &mut [Standing], Shown { name, value, .. }: &Shown) -> Option<()> {
        if let Some(part) = self.parts.get_index_of(name) {
            standings[part].places = marked(value);
            return Some(());
        }
        let mut cuts = name.match_indices('.').map(|it| it.0);
        let (part, field) =
            cuts.find_map(|at| Some((self.parts.get_index_of(&name[..at])?, &name[at + 1..])))?;
        let Member { design, wired } = &self.members[part];
        let matters = match (design.machine(), design.bridge()) {
            (Some(it), _) => it.data.get(field).is_some_and(|it| !it.input),
            (_, Some(it)) => it.registers().any(|it| it.0 == field),
            _ => wired.contains(field) || self.claim.contains(name.as_str()),
        };
        let data = &mut standings[part].data;
        match data.iter_mut().find(|it| it.0 == field) {
            Some(known) => known.1.clone_from(value),
            None => data.extend(matters.then(|| (field.to_owned(), value.clone()))),
        }
        Some(())
    }
}
