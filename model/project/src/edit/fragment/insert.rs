//! Adding the parts of one design to another.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::source::Place;

use super::take_layout;
use crate::document::{Design, Document, Implementation, Table, owner_and_member};
use crate::edit::place::{self, Drawn};
use crate::edit::reach::parts_of;
use crate::edit::rename::{Renaming, names_in_use, renamed};
use crate::edit::survey::{Survey, Thing};
use crate::edit::tree::GONE;
use crate::edit::{Subject, fresh_name, mentions};

/// Whether the drawing of `design` can take the parts of `loose`.
pub fn admit(document: &Document, design: &str, loose: &Design) -> Result<(), String> {
    let kind =
        |it: &Design| it.instances().and(it.implementation.as_ref()).map(Implementation::key);
    let open = document.designs.get(design).and_then(|it| kind(it));
    match kind(loose).map(|it| (it, it.replace("machine", "state machine"))) {
        Some((key, kind)) if open != Some(key) => {
            Err(format!("these are parts of a {kind}; open or create a {kind} first"))
        }
        None if open.is_none() => Err("a note needs a drawing; open one first".into()),
        _ => Ok(()),
    }
}

/// Moves all parts of the design `loose` into the design `host`, and returns their places.
pub fn insert(document: &mut Document, loose: &str, host: &str) -> Result<Vec<Place>, String> {
    let own = document.designs.get(host).ok_or(GONE)?.clone();
    if parts_of(document, loose).contains(host) {
        return Err(format!("{host} cannot contain something that is or contains {host}"));
    }
    let part = Arc::make_mut(document.designs.get_mut(loose).ok_or(GONE)?);
    drop_loose_ends(part, &own);
    let part = part.clone();
    make_room(document, loose, host, |it| is_shared(&part, &own, it))?;
    let part = document.designs.shift_remove(loose).ok_or(GONE)?;
    let mut places =
        merge(Arc::make_mut(&mut document.designs[host]), host, Arc::unwrap_or_clone(part));
    places.extend(take_layout(document, loose, host, None));
    match places.is_empty() {
        true => Err(format!("{host} has that connection already, or lacks what it joins")),
        false => Ok(places),
    }
}

/// Whether `host` has the very declaration that `part` brings.
fn is_shared(part: &Design, host: &Design, Thing { kind, name, .. }: Thing<'_>) -> bool {
    match (kind, part.machine().zip(host.machine())) {
        ("parameters", _) => host.parameters.contains_key(name),
        ("predicates", _) => host.predicates.get(name) == part.predicates.get(name),
        ("data", Some((a, b))) => a.data.get(name) == b.data.get(name),
        ("instances", Some((a, b))) => a.instances.get(name) == b.instances.get(name),
        ("ports", Some((a, b))) => a.ports.get(name) == b.ports.get(name),
        ("receives", Some((a, b))) => a.receives.get(name) == b.receives.get(name),
        ("sends", Some((a, b))) => a.sends.get(name) == b.sends.get(name),
        _ => false,
    }
}

/// Gives new names to the things of the design `loose` whose own are in use in `host`, unless they
/// are to `stay`. Returns the new name of each box by its old one.
pub fn make_room(
    document: &mut Document,
    loose: &str,
    host: &str,
    stay: impl Fn(Thing<'_>) -> bool,
) -> Result<FxHashMap<String, String>, String> {
    let before = document.clone();
    let (survey, own) = (Survey::of(&before), before.designs.get(host).ok_or(GONE)?);
    let declared =
        |design| survey.declared().filter(move |it| it.design == design && it.owner.is_empty());
    let is_apart = |kind: &str| {
        matches!(kind, "places" | "ports" | "as" | "guarantees" | "assumptions" | "operations")
    };
    let apart: FxHashSet<_> = declared(host).map(|it| (it.kind, it.name)).collect();
    let in_use = names_in_use(&before, own);
    let mut all = names_in_use(&before, before.designs.get(loose).ok_or(GONE)?);
    all.extend(
        declared(host).chain(declared(loose)).map(|it| it.name.to_owned()).chain(in_use.clone()),
    );
    let (mut renaming, mut numbers) = (Renaming::default(), FxHashMap::default());
    for thing in declared(loose).filter(|it| !stay(*it) && it.kind != "as") {
        if apart.contains(&(thing.kind, thing.name))
            || (!is_apart(thing.kind) && in_use.contains(thing.name))
        {
            let stem = thing.name.trim_end_matches(|it: char| it.is_ascii_digit());
            let numbers = numbers.entry(stem).or_insert(2usize..);
            let new = numbers.map(|it| format!("{stem}{it}")).find(|it| all.insert(it.clone()));
            renaming.extend(new.map(|it| (thing, it)));
        }
    }
    *document = renamed(&survey, &renaming);
    let nodes = renaming
        .into_iter()
        .filter(|it| matches!(it.0.kind, "instances" | "connectors" | "interactions"));
    Ok(nodes.map(|(thing, new)| (thing.name.to_owned(), new)).collect())
}

/// Removes from `part` the connections to what neither it nor `host` has.
fn drop_loose_ends(part: &mut Design, host: &Design) {
    let own = part.clone();
    let is_there = |path: &str| [&own, host].iter().any(|it| it.has_node(owner_and_member(path).0));
    match &mut part.implementation {
        Some(Implementation::Composite(it)) => {
            let is_port = |path: &str| {
                let name = owner_and_member(path).0;
                host.operations.values().any(|it| it.outputs.contains_key(name))
            };
            let can_read =
                |from: &str| mentions(from).iter().all(|it| !it.contains('.') || is_there(it));
            it.connectors.values_mut().for_each(|it| it.children.retain(|it| is_there(&it.target)));
            it.channels.retain(|it| {
                (is_there(&it.to) || is_port(&it.to))
                    && can_read(&it.from)
                    && (it.at.is_empty() || is_there(&it.at))
            });
        }
        Some(Implementation::Machine(it)) => {
            it.transitions.retain(|it| it.from.iter().chain(&it.to).all(|it| is_there(it)));
            let has_initial =
                host.machine().is_some_and(|it| it.places.values().any(|it| it.initial));
            it.places.values_mut().for_each(|it| it.initial &= !has_initial);
        }
        Some(Implementation::System(it)) => {
            it.interactions.values_mut().for_each(|it| it.ends.retain(|it| is_there(&it.port)));
            it.interactions.retain(|_, it| !it.ends.is_empty());
            it.ports.values_mut().for_each(|it| it.retain(|it| is_there(it)));
            it.ports.retain(|_, it| !it.is_empty());
            it.pins.retain(|_, it| is_there(it));
            it.wires.retain(|it| is_there(&it.from) && is_there(&it.to));
            let is_kept =
                |side: &str| side == "*" || it.interactions.contains_key(owner_and_member(side).0);
            it.priorities.retain(|_, it| is_kept(&it.low) && is_kept(&it.high));
        }
        _ => {}
    }
}

/// Adds `part` to `host`, which is called `name`, and returns the places of what is now drawn. What
/// has the name of something in `host` is taken to be that.
pub fn merge(host: &mut Design, name: &str, part: Design) -> Vec<Place> {
    fn add<T>(own: &mut Table<T>, new: Table<T>) -> Vec<String> {
        let first = own.len();
        new.into_iter().for_each(|(key, value)| _ = own.entry(key).or_insert(value));
        own.keys().skip(first).cloned().collect()
    }
    fn add_rules<T: PartialEq>(own: &mut Table<T>, new: Table<T>) {
        for (key, rule) in new {
            if own.get(&key) != Some(&rule) {
                own.insert(fresh_name(&key, |it| own.contains_key(it)), rule);
            }
        }
    }
    fn add_lines<T: Clone + Eq + std::hash::Hash>(
        own: &mut Vec<T>,
        new: Vec<T>,
    ) -> std::ops::Range<usize> {
        let (first, known) = (own.len(), FxHashSet::from_iter(own.clone()));
        own.extend(new.into_iter().filter(|it| !known.contains(it)));
        first..own.len()
    }
    let drawn = |kind, keys: Vec<String>| {
        keys.into_iter().map(move |it| Subject::Drawn(name, kind, &it).place())
    };
    let numbered = |range: std::ops::Range<usize>| range.map(|it| it.to_string()).collect();
    add(&mut host.parameters, part.parameters);
    add(&mut host.predicates, part.predicates);
    add_rules(&mut host.invariants, part.invariants);
    let (mut boxes, mut lines) = (vec![], vec![]);
    match (&mut host.implementation, part.implementation) {
        (Some(Implementation::Composite(own)), Some(Implementation::Composite(new))) => {
            boxes.extend(
                add(&mut own.connectors, new.connectors)
                    .iter()
                    .map(|it| place::connector(name, it)),
            );
            boxes.extend(
                add(&mut own.instances, new.instances).iter().map(|it| place::instance(name, it)),
            );
            lines.extend(
                add_lines(&mut own.channels, new.channels).map(|it| place::channel(name, it)),
            );
            add(&mut own.defaults, new.defaults);
        }
        (Some(Implementation::Machine(own)), Some(Implementation::Machine(new))) => {
            boxes.extend(drawn(Drawn::Place, add(&mut own.places, new.places)));
            let first = own.transitions.len();
            own.transitions.extend(new.transitions);
            lines.extend(drawn(Drawn::Transition, numbered(first..own.transitions.len())));
            add(&mut own.data, new.data);
            add(&mut own.instances, new.instances);
            add(&mut own.ports, new.ports);
            add(&mut own.receives, new.receives);
            add(&mut own.sends, new.sends);
            add_rules(&mut own.priorities, new.priorities);
            add_rules(&mut own.invariants, new.invariants);
        }
        (Some(Implementation::System(own)), Some(Implementation::System(new))) => {
            boxes.extend(drawn(Drawn::Export, add(&mut own.ports, new.ports)));
            boxes.extend(drawn(Drawn::Pin, add(&mut own.pins, new.pins)));
            boxes.extend(drawn(Drawn::Interaction, add(&mut own.interactions, new.interactions)));
            boxes.extend(drawn(Drawn::Member, add(&mut own.instances, new.instances)));
            lines.extend(drawn(Drawn::Wire, numbered(add_lines(&mut own.wires, new.wires))));
            add_rules(&mut own.priorities, new.priorities);
        }
        _ => {}
    }
    if boxes.is_empty() { lines } else { boxes }
}
