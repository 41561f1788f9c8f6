//! What follows from renaming or removing something in a machine or a system.

use std::sync::Arc;

use super::references::{IN_CODE, IN_CONTRACT, IN_NEEDS, IN_PORT, change_designs};
use super::rename::{in_paths, replace};
use super::tree::rekey_table;
use crate::document::{Design, Document, Machine, System, owner_and_member};
use crate::elaborate::rename_in_expression;

/// Follows the renaming of the thing at `keys` within the implementation of `owner`. The thing
/// itself has its `new` name already, and `before` is the document as it was.
pub fn follow(document: &mut Document, before: &Document, owner: &str, keys: &[&str], new: &str) {
    let in_values = |_, within: Option<&str>| !matches!(within, Some(IN_PORT | IN_CODE | IN_NEEDS));
    let in_ports = |depth, within: Option<&str>| depth > 0 && within == Some(IN_PORT);
    match *keys {
        ["machine", "places", old] => in_paths(document, owner, &["at", old], new, in_values),
        [_, "data" | "pins" | "receives" | "sends", old] | ["bridge", _, old] => {
            in_paths(document, owner, &[old], new, in_values);
        }
        ["machine", _, message, "fields", old] => {
            in_paths(document, owner, &[message, old], new, in_values)
        }
        [_, "ports", old]
            if before.designs.get(owner).is_some_and(|it| it.port_names().contains(old)) =>
        {
            let keeps_name = document.designs[owner].port_names().contains(old);
            in_paths(document, owner, &[old], new, |depth, within| {
                !keeps_name && in_ports(depth, within)
            });
        }
        ["system", "interactions", old] => {
            in_paths(document, owner, &[old], new, |depth, within| {
                depth == 0 && matches!(within, Some(IN_PORT | IN_CODE))
            });
        }
        _ => {}
    }
    if let ["machine", "ports", old] = *keys {
        in_paths(document, owner, &[old], new, |_, within| within == Some(IN_CONTRACT));
    }
    if let ([_, "places" | "instances" | "interactions", old], Some(layout)) =
        (keys, document.layout.get_mut(owner))
    {
        rekey_table(&mut Arc::make_mut(layout).centres, old, new);
    }
    if let Some(design) = document.designs.get_mut(owner).map(Arc::make_mut) {
        design.machine_mut().into_iter().for_each(|it| within_machine(it, keys, new));
        design.system_mut().into_iter().for_each(|it| within_system(it, keys, new));
    }
    follow_fields(document, before);
}

fn within_machine(machine: &mut Machine, keys: &[&str], new: &str) {
    // A port that others are merged with stays merged.
    if let [_, "ports", old] = *keys
        && machine.exported_ports().any(|it| it.0 == old)
        && let Some(port) = machine.ports.get_mut(new)
        && !port.private
        && port.outside.is_empty()
    {
        old.clone_into(&mut port.outside);
    }
    let transitions = machine.transitions.iter_mut();
    let names: Vec<_> = match keys[1] {
        "places" => (transitions.flat_map(|it| it.from.iter_mut().chain(&mut it.to)))
            .chain(machine.invariants.values_mut().flat_map(|it| &mut it.at))
            .collect(),
        "ports" => (transitions.map(|it| &mut it.on))
            .chain(machine.priorities.values_mut().flat_map(|it| [&mut it.low, &mut it.high]))
            .collect(),
        "receives" if keys.len() == 3 => (transitions.map(|it| &mut it.on))
            .chain(machine.places.values_mut().flat_map(|it| &mut it.ignore))
            .collect(),
        "data" => machine.ports.values_mut().flat_map(|it| &mut it.data).collect(),
        _ => vec![],
    };
    names.into_iter().for_each(|name| replace(name, keys[keys.len() - 1], new));
}

fn within_system(system: &mut System, keys: &[&str], new: &str) {
    match *keys {
        // Code has followed the new name, so an end that bears the old one must follow too.
        [_, "instances" | "interactions", old] => system.interactions.values_mut().for_each(|it| {
            let cases = it.cases.iter_mut().flat_map(|it| &mut it.ends);
            it.ends
                .iter_mut()
                .map(|it| &mut it.alias)
                .chain(cases)
                .for_each(|it| replace(it, old, new));
        }),
        [_, "interactions", name, "data", old] => {
            let Some(interaction) = system.interactions.get_mut(name) else { return };
            interaction.code_mut().for_each(|text| *text = rename_in_expression(text, old, new));
            interaction
                .export
                .iter_mut()
                .flat_map(|it| &mut it.data)
                .for_each(|it| replace(it, old, new));
        }
        _ => {}
    }
}

/// Renames, in the code of interactions, the data whose names at their ports have changed.
fn follow_fields(document: &mut Document, before: &Document) {
    let after = document.clone();
    change_designs(document, |name, design| {
        let systems = [before, &after].map(|it| it.designs.get(name).and_then(|it| it.system()));
        let (Some(system), [Some(old), Some(new)]) = (design.system_mut(), systems) else { return };
        for (interaction, was) in system.interactions.values_mut().zip(old.interactions.values()) {
            for (end, was) in interaction.ends.clone().iter().zip(&was.ends) {
                let pairs =
                    old.fields(before, &was.port).into_iter().zip(new.fields(&after, &end.port));
                for (old, new) in pairs.filter(|it| it.0 != it.1) {
                    let path = format!("{}.{old}", end.name());
                    interaction
                        .code_mut()
                        .for_each(|text| *text = rename_in_expression(text, &path, &new));
                }
            }
        }
    });
}

/// Removes from `design` what names a place, a port or a variable that `old` had and it has not.
pub fn prune_machine(design: &mut Design, old: &Design) {
    let (Some(machine), Some(old)) = (design.machine_mut(), old.machine()) else { return };
    let Machine { data, ports, places, transitions, priorities, invariants, receives, .. } =
        machine;
    let lost_message =
        |name: &String| old.receives.contains_key(name) && !receives.contains_key(name);
    transitions.retain(|it| !lost_message(&it.on));
    places.values_mut().for_each(|it| it.ignore.retain(|it| !lost_message(it)));
    let lost_place = |name: &String| old.places.contains_key(name) && !places.contains_key(name);
    let lost_port = |name: &String| old.ports.contains_key(name) && !ports.contains_key(name);
    transitions.retain(|it| !it.from.iter().chain(&it.to).any(lost_place) && !lost_port(&it.on));
    priorities.retain(|_, it| !lost_port(&it.low) && !lost_port(&it.high));
    invariants.retain(|_, it| !it.at.iter().any(lost_place));
    for port in ports.values_mut() {
        port.data.retain(|name| data.contains_key(name) || !old.data.contains_key(name));
    }
}

/// Removes from the systems of `document` what names an instance, an interaction or a port that
/// `before` had and it has not.
pub fn prune_systems(document: &mut Document, before: &Document) {
    // What is removed may be an exported port, which others name in turn.
    loop {
        let now = document.clone();
        change_designs(document, |name, design| {
            let Some(system) = design.system_mut() else { return };
            let is_gone = |path: &str| exists(before, name, path) && !exists(&now, name, path);
            system.interactions.retain(|_, it| {
                let had_ends = !it.ends.is_empty();
                it.ends.retain(|end| !is_gone(&end.port));
                !had_ends || !it.ends.is_empty()
            });
            system.ports.retain(|_, sources| {
                let had_sources = !sources.is_empty();
                sources.retain(|it| !is_gone(it));
                !had_sources || !sources.is_empty()
            });
            let owner_is_gone = |path: &str| is_gone(owner_and_member(path).0);
            system.priorities.retain(|_, it| !owner_is_gone(&it.low) && !owner_is_gone(&it.high));
            system.data.retain(|_, source| !owner_is_gone(source));
            let pin_is_gone = |path: &str| {
                owner_is_gone(path) || (has_pin(before, name, path) && !has_pin(&now, name, path))
            };
            system.wires.retain(|it| !pin_is_gone(&it.from) && !pin_is_gone(&it.to));
            system.pins.retain(|_, inner| !pin_is_gone(inner));
        });
        if super::same_meaning(&now, document) {
            return;
        }
    }
}

/// Whether the system `design` has the instance, the interaction or the port at `path`.
fn exists(document: &Document, design: &str, path: &str) -> bool {
    let (owner, port) = owner_and_member(path);
    let Some(system) = document.designs.get(design).and_then(|it| it.system()) else {
        return false;
    };
    let inner = system.instances.get(owner).and_then(|it| document.designs.get(&it.design));
    let export = system.interactions.get(owner).and_then(|it| it.export.as_ref());
    (port.is_empty() && system.has(owner))
        || inner.is_some_and(|it| it.port_names().contains(port))
        || export.is_some_and(|it| it.port == port)
}

/// Whether the project declares the pin at `path` in the system `design`.
fn has_pin(document: &Document, design: &str, path: &str) -> bool {
    let (owner, pin) = owner_and_member(path);
    let instance = document.designs.get(design).and_then(|it| it.system()?.instances.get(owner));
    instance.and_then(|it| document.designs.get(&it.design)).is_some_and(|inner| {
        inner.pins().iter().any(|it| it.0 == pin)
            || inner.system().is_some_and(|it| it.pins.contains_key(pin))
    })
}

#[cfg(test)]
mod tests;
