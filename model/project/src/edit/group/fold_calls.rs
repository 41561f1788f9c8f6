//! Groups a piece of the flow of control of a composite, which is entered at one point.
//!
//! Data crosses the new border in one of two ways. A port stands for the pin that is *fed*, if the
//! feeding can stay on the other side; otherwise it stands for the pin that is *read*.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::control::Control;
use super::{substituted, values_of, with_step};
use crate::document::{
    Channel, Composite, Connector, ConnectorKind, Design, Document, Implementation, Instance, Link,
    Operation, Table, owner_and_member,
};
use crate::edit::fragment::Picked;
use crate::edit::reach::calls;
use crate::edit::rename::names_in_use;
use crate::edit::survey::spliced;
use crate::edit::tree::GONE;
use crate::edit::{Wiring, fresh_name, mentions};
use crate::elaborate::{Pin, offered_operations};

/// Takes what is `picked`, and all that it calls, out of its composite, which `group` then has to join.
pub fn fold(
    document: &mut Document,
    before: &Document,
    picked: &Picked<'_>,
    group: &str,
) -> Result<Design, String> {
    let host = &before.designs[picked.design];
    let old = host.composite().ok_or(GONE)?;
    let control = Control::of(old);
    let nodes = old.connectors.keys().chain(old.instances.keys()).map(String::as_str);
    let inside = control.below(nodes.clone().filter(|it| picked.nodes.contains(it)), |_| true);
    let is_top = |it: &&str| {
        inside.contains(it) && control.callers(it).iter().all(|it| !inside.contains(it.0))
    };
    let mut tops: Vec<_> = nodes.filter(is_top).collect();
    tops.sort_by_key(|it| control.callers(it).first().copied());
    check_entry(host, &control, &tops, &inside)?;

    *document = with_step(before, picked.design, &inside, group);
    let design = Arc::make_mut(&mut document.designs[picked.design]);
    design
        .operations
        .values_mut()
        .filter(|it| inside.contains(&*it.root))
        .for_each(|it| it.root = group.into());
    let outer = design.composite_mut().ok_or(GONE)?;
    let mut inner = Composite { channels: vec![], defaults: Table::new(), ..old.clone() };
    inner.instances.retain(|name, _| inside.contains(name.as_str()));
    inner.connectors.retain(|name, _| inside.contains(name.as_str()));
    outer.instances.retain(|name, _| !inside.contains(name.as_str()));
    outer.connectors.retain(|name, _| !inside.contains(name.as_str()));
    let mut in_use = names_in_use(before, host);
    redirect_calls(outer, &mut inner, &tops, (group, &mut in_use));

    let roots = old.connectors.keys().chain(old.instances.keys()).map(String::as_str);
    let mut border = Border {
        document: before,
        old,
        wiring: Wiring::new(before, picked.design),
        called: calls(old, roots.filter(|it| control.callers(it).is_empty())),
        sure: control.below(tops.iter().copied(), |it| control.calls_all(it)),
        repeats: tops.iter().any(|it| control.repeats(it)),
        inside,
        group,
        in_use: names_in_use(before, &Design { operations: Table::new(), ..Design::clone(host) }),
        ports: FxHashMap::default(),
        run: Operation::default(),
        channels: Default::default(),
        defaults: Default::default(),
    };
    border.in_use.extend(inner.connectors.keys().cloned());
    border.split_data()?;
    border.split_conditions(outer, &mut inner)?;
    border.lift_requirements(&control);
    let Border { run, channels, defaults, .. } = border;
    [outer.channels, inner.channels] = channels;
    [outer.defaults, inner.defaults] = defaults;
    let (operations, implementation) =
        ([("run".to_owned(), run)].into(), Some(Implementation::Composite(inner)));
    Ok(Design { operations, implementation, ..Design::default() })
}

/// Whether control comes into what is `inside` only by its `tops`, which follow each other.
fn check_entry(
    host: &Design,
    control: &Control<'_>,
    tops: &[&str],
    inside: &FxHashSet<&str>,
) -> Result<(), String> {
    let composite = host.composite().ok_or(GONE)?;
    let &first = tops.first().ok_or("select instances or connectors first")?;
    let nodes = composite.instances.keys().chain(composite.connectors.keys());
    for node in nodes.filter(|it| inside.contains(it.as_str()) && [it.as_str()] != tops) {
        let callers = control.callers(node);
        let outer = callers.iter().rfind(|it| !inside.contains(it.0)).filter(|_| callers.len() > 1);
        if let Some((caller, _)) = outer {
            return Err(format!("{node} is also called by {caller}; select that too"));
        } else if let Some((name, _)) = host.operations.iter().find(|it| it.1.root == *node) {
            return Err(format!("the operation {name} starts at {node}, which would be hidden"));
        }
    }
    let links = control.callers(first);
    let asked =
        |&(name, index): &(&str, usize)| &composite.connectors[name].children[index].operation;
    let follows = |(step, top): (usize, &&str)| {
        control.callers(top).first().copied()
            == links.first().filter(|it| control.calls_all(it.0)).map(|it| (it.0, it.1 + step))
    };
    let is_aggregator = |it: &str| control.kind(it) == Some(ConnectorKind::Aggregator);
    if is_aggregator(first) || links.iter().any(|it| is_aggregator(it.0)) {
        Err("an aggregator hands on operations by their names, which a group would change".into())
    } else if links.iter().any(|it| asked(it) != asked(&links[0])) {
        Err(format!("{first} is called for several operations; select the connector above it"))
    } else if tops.len() > 1 && !tops.iter().enumerate().all(follows) {
        Err("select one connector, or things that one pipe or sequencer calls in a row".into())
    } else {
        Ok(())
    }
}

/// Lets `outer` call `group` in place of the `tops`, and a new connector of `inner` call these.
fn redirect_calls(
    outer: &mut Composite,
    inner: &mut Composite,
    tops: &[&str],
    (group, in_use): (&str, &mut FxHashSet<String>),
) {
    let mut entry = Connector::default();
    for connector in outer.connectors.values_mut() {
        for link in connector.children.iter_mut().filter(|it| tops.contains(&it.target.as_str())) {
            if entry.children.len() < tops.len() {
                entry.children.push(Link { when: String::new(), ..link.clone() });
            }
            (link.target, link.operation) = (group.to_owned(), String::new());
            if tops.len() > 1 {
                entry.kind = connector.kind;
            }
        }
        connector
            .children
            .dedup_by(|a, b| tops.len() > 1 && a.target == group && b.target == group);
    }
    if entry.children.len() > 1 || entry.children.iter().any(|it| !it.operation.is_empty()) {
        inner
            .connectors
            .insert(fresh_name(&format!("{:?}", entry.kind), |it| in_use.contains(it)), entry);
    }
}

/// What `operation` of `instance` requires, with the `port` that stands for each input, and with its
/// state under the name `holder`. What cannot be said so is left out.
fn requirements(
    document: &Document,
    instance: &Instance,
    operation: &str,
    holder: Option<&str>,
    port: impl Fn(&str) -> Option<String>,
) -> Vec<(String, String)> {
    // An aggregator hands on the requirements of its child.
    let served = |(instance, operation): &(&Instance, String)| {
        let (inner, operation) =
            offered_operations(document, &instance.design).swap_remove(operation)?.delegate?;
        Some((document.designs.get(&instance.design)?.instances()?.get(&inner)?, operation))
    };
    let servers = std::iter::successors(Some((instance, operation.to_owned())), served);
    let mut found = vec![];
    for (depth, (instance, operation)) in servers.take(document.designs.len()).enumerate() {
        let design = document.designs.get(&instance.design);
        let Some((design, operation)) =
            design.and_then(|it| Some((it, it.operations.get(&operation)?)))
        else {
            continue;
        };
        let mut values = if depth == 0 { values_of(design, instance) } else { Table::new() };
        let holder = holder.filter(|_| depth == 0);
        values.extend(
            design.state.keys().filter_map(|it| Some((it.clone(), format!("{}.{it}", holder?)))),
        );
        values.extend(operation.inputs.keys().filter_map(|it| Some((it.clone(), port(it)?))));
        let own = names_in_use(&Document::default(), design);
        let is_unknown = |path: &String| {
            let first = owner_and_member(path).0;
            !values.contains_key(first) && (own.contains(first) || first == "preTime")
        };
        let sayable = operation.requires.iter().filter(|it| !mentions(it.1).iter().any(is_unknown));
        found.extend(sayable.map(|(key, text)| (key.clone(), substituted(text, &values))));
    }
    found
}

const OUTER: usize = 0;
const INNER: usize = 1;

/// The ports of the new design, and the flow of data on both sides of them.
struct Border<'a> {
    document: &'a Document,
    old: &'a Composite,
    wiring: Wiring,
    called: FxHashSet<(&'a str, &'a str)>,
    inside: FxHashSet<&'a str>,
    /// What every call of the group calls.
    sure: FxHashSet<&'a str>,
    /// Whether the group may be called more than once.
    repeats: bool,
    group: &'a str,
    in_use: FxHashSet<String>,
    /// The port that stands for each pin.
    ports: FxHashMap<usize, String>,
    run: Operation,
    channels: [Vec<Channel>; 2],
    defaults: [Table<String>; 2],
}

impl Border<'_> {
    fn split_data(&mut self) -> Result<(), String> {
        let mut feeds = IndexMap::<_, (Vec<_>, Vec<_>)>::new();
        for channel in &self.old.channels {
            let pin = self.spans(&channel.to, false).first().map(|it| it.1);
            feeds.entry(pin.ok_or(&channel.to)).or_default().0.push(channel);
        }
        for default in &self.old.defaults {
            let pin =
                [false, true].into_iter().find_map(|it| Some(self.spans(default.0, it).first()?.1));
            feeds.entry(pin.ok_or(default.0)).or_default().1.push(default);
        }
        for (pin, (channels, defaults)) in feeds {
            let pin = pin.map_err(|it| format!("`{it}` is no pin; mend that first"))?;
            self.split_feeds(pin, &channels, &defaults)?;
        }
        Ok(())
    }

    /// Puts the `channels` to `pin` and its `defaults` on one side, with the ports that they need there.
    fn split_feeds(
        &mut self,
        pin: usize,
        channels: &[&Channel],
        defaults: &[(&String, &String)],
    ) -> Result<(), String> {
        let Pin { owner, spelling, .. } = self.wiring.pins[pin].clone();
        let (home, is_source) = (self.side(pin), self.wiring.pins[pin].is_source());
        let sources =
            |it: &Channel| Vec::from_iter(self.spans(&it.from, true).into_iter().map(|it| it.1));
        let reads_inside = |it: &&Channel| sources(it).into_iter().any(|it| self.side(it) == INNER);
        let limit =
            |it: &Channel| (!it.at.is_empty()).then(|| usize::from(self.inside.contains(&*it.at)));
        let crosses = |it: &&Channel| {
            let is_outer_loop = |it: &String| {
                let name = owner_and_member(it).0;
                self.old.connectors.contains_key(name) && !self.inside.contains(name)
            };
            sources(it).into_iter().any(|it| self.side(it) == OUTER)
                || limit(it) == Some(OUTER)
                || mentions(&it.from).iter().any(is_outer_loop)
        };
        let is_sure = |pin: usize| {
            self.wiring.pins[pin].owner.as_deref().is_some_and(|it| self.sure.contains(it))
        };
        let is_unsure = |pin: usize| self.side(pin) == INNER && !is_sure(pin);
        let side = if home == INNER {
            let can_stay = is_sure(pin)
                && !channels.iter().any(|it| reads_inside(it) || limit(it) == Some(INNER));
            usize::from(!(can_stay && channels.iter().any(crosses)))
        } else {
            usize::from(channels.iter().any(|it| sources(it).into_iter().any(is_unsure)))
        };
        let competes = |(at, it): (usize, &&Channel)| {
            channels[..at].iter().any(|other| (&other.to, &other.at) == (&it.to, &it.at))
        };
        let remembers =
            !defaults.is_empty() || (home == INNER && channels.iter().enumerate().any(competes));
        if let Some(it) = channels.iter().find(|it| limit(it).is_some_and(|it| it != side)) {
            return Err(format!(
                "the channel to {spelling} is only for calls under {}, which would be on the other side",
                it.at
            ));
        } else if (home, side) == (OUTER, INNER) && !channels.iter().all(reads_inside) {
            return Err(format!(
                "{spelling} is fed from outside the group, and by parts that not every call of it reaches"
            ));
        } else if side == INNER && self.repeats && remembers {
            return Err(format!(
                "{spelling} keeps its value from one call of the group to the next, which it could no longer do"
            ));
        }
        let port = (side != home
            || (is_source
                && home == INNER
                && owner.is_some()
                && !defaults.is_empty()
                && self.is_read_outside(pin)))
        .then(|| self.port(pin));
        let target = |border: &Self, to: &str, side: usize| match (&port, side == home) {
            (Some(port), false) => {
                let span = border.spans(to, is_source).into_iter().take(1);
                spliced(to, span.map(|it| (it.0, border.spelt(port, side))))
            }
            _ => to.to_owned(),
        };
        for &it in channels {
            let (from, to) = (self.read(&it.from, side), target(self, &it.to, side));
            self.channels[side].push(Channel { from, to, at: it.at.clone() });
        }
        // What a call of the group would set needs its default outside too, for when that call is skipped.
        let sides = [side].into_iter().chain((side == INNER && port.is_some()).then_some(OUTER));
        for (side, &(to, value)) in sides.flat_map(|side| defaults.iter().map(move |it| (side, it)))
        {
            let (to, value) = (target(self, to, side), self.read(value, side));
            self.defaults[side].insert(to, value);
        }
        Ok(())
    }

    fn is_read_outside(&self, pin: usize) -> bool {
        let is_outer = |path: &str| !self.inside.contains(owner_and_member(path).0);
        let connectors = self.old.connectors.iter().filter(|it| is_outer(it.0)).map(|it| it.1);
        let conditions =
            connectors.flat_map(|it| it.children.iter().map(|it| &it.when).chain([&it.condition]));
        let mut texts = conditions
            .chain(self.old.channels.iter().filter(|it| is_outer(&it.to)).map(|it| &it.from));
        texts.any(|text| self.spans(text, true).iter().any(|it| it.1 == pin))
    }

    fn split_conditions(
        &mut self,
        outer: &mut Composite,
        inner: &mut Composite,
    ) -> Result<(), String> {
        for (side, composite) in [(OUTER, outer), (INNER, inner)] {
            for (name, it) in &mut composite.connectors {
                let names = mentions(&it.invariant);
                if side == INNER && names.iter().any(|it| it == "old" || it == "preTime") {
                    return Err(format!(
                        "the invariant of {name} speaks of the start of the operation"
                    ));
                }
                let branches = it.children.iter_mut().map(|it| &mut it.when);
                for text in branches.chain([&mut it.condition, &mut it.bound, &mut it.invariant]) {
                    *text = self.read(text, side);
                }
            }
        }
        Ok(())
    }

    /// Lets the group require what each call of it needs for its parts, as far as that is about its
    /// inputs, or about the state of a part that it calls only once.
    fn lift_requirements(&mut self, control: &Control<'_>) {
        let is_inner = |it: &&(&str, usize)| self.inside.contains(it.0);
        let mut lifted = vec![];
        for (name, instance) in
            self.old.instances.iter().filter(|it| self.sure.contains(it.0.as_str()))
        {
            let links = Vec::from_iter(control.callers(name).iter().filter(is_inner));
            let sure_links =
                links.iter().filter(|it| self.sure.contains(it.0) && control.calls_all(it.0));
            let asked = Vec::from_iter(
                sure_links.map(|it| &*self.old.connectors[it.0].children[it.1].operation),
            );
            let is_once = control
                .above(name)
                .iter()
                .all(|it| control.callers(it).iter().filter(is_inner).count() < 2);
            let offered = offered_operations(self.document, &instance.design);
            for called in offered.keys().filter(|it| {
                links.is_empty() || asked.contains(&"") || asked.contains(&it.as_str())
            }) {
                let port = |input: &str| {
                    let pins = self.wiring.targets(&format!("{name}.{called}.{input}"));
                    pins.iter().find_map(|it| self.ports.get(it).cloned())
                };
                let holder = Some(name.as_str()).filter(|_| is_once);
                let requirements = requirements(self.document, instance, called, holder, port);
                lifted.extend(
                    requirements.into_iter().map(|(key, text)| (format!("{name}_{key}"), text)),
                );
            }
        }
        for (key, text) in lifted {
            self.run
                .requires
                .insert(fresh_name(&key, |it| self.run.requires.contains_key(it)), text);
        }
    }

    fn is_called(&self, instance: &str, operation: &str) -> bool {
        self.called.contains(&(instance, "")) || self.called.contains(&(instance, operation))
    }

    fn spans(&self, text: &str, is_source: bool) -> Vec<(std::ops::Range<usize>, usize)> {
        self.wiring.spans(text, |it| {
            it.is_source() == is_source
                && it.owner.as_ref().is_none_or(|owner| self.is_called(owner, &it.operation))
        })
    }

    fn side(&self, pin: usize) -> usize {
        usize::from(
            self.wiring.pins[pin].owner.as_deref().is_some_and(|it| self.inside.contains(it)),
        )
    }

    fn spelt(&self, port: &str, side: usize) -> String {
        if side == INNER { port.to_owned() } else { format!("{}.{port}", self.group) }
    }

    /// `text` as it is written on `side`, with ports for the pins that are on the other.
    fn read(&mut self, text: &str, side: usize) -> String {
        let mut changes = vec![];
        for (range, pin) in self.spans(text, true) {
            if self.side(pin) != side {
                let port = self.port(pin);
                changes.push((range, self.spelt(&port, side)));
            }
        }
        spliced(text, changes)
    }

    /// The port that stands for `pin`, with the channel that joins the two.
    fn port(&mut self, pin: usize) -> String {
        if let Some(known) = self.ports.get(&pin) {
            return known.clone();
        }
        let (side, it) = (self.side(pin), &self.wiring.pins[pin]);
        let is_taken = |name: &str| self.in_use.contains(name);
        let stem = it
            .owner
            .as_ref()
            .filter(|_| is_taken(&it.port))
            .map(|owner| format!("{owner}_{}", it.port));
        let port = fresh_name(stem.as_ref().unwrap_or(&it.port), is_taken);
        let instance = it.owner.as_ref().map(|it| &self.old.instances[it]);
        let values =
            instance.and_then(|it| Some(values_of(self.document.designs.get(&it.design)?, it)));
        let ports = if it.is_source() == (side == OUTER) {
            &mut self.run.inputs
        } else {
            &mut self.run.outputs
        };
        ports.insert(port.clone(), substituted(&it.ty, &values.unwrap_or_default()));
        let ends = [it.spelling.clone(), self.spelt(&port, side)];
        let [from, to] = if it.is_source() { ends } else { [1, 0].map(|at| ends[at].clone()) };
        self.channels[side].push(Channel { from, to, ..Channel::default() });
        self.in_use.insert(port.clone());
        self.ports.insert(pin, port.clone());
        port
    }
}
