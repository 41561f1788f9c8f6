//! What follows from renaming or removing something in a machine or a system.

use super::references::change_designs;
use crate::document::{Design, Document, End, Interaction, Machine, owner_and_member};
use crate::elaborate::rename_in_expression;

/// Renames, in the code of interactions, the data whose names at their ports have changed.
pub fn follow_fields(document: &mut Document, before: &Document) {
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

            let pin_is_gone = |path: &str| {
                owner_is_gone(path) || (has_pin(before, name, path) && !has_pin(&now, name, path))
            };
            system.wires.retain(|it| !pin_is_gone(&it.from) && !pin_is_gone(&it.to));
            system.pins.retain(|_, inner| !pin_is_gone(inner));
            system.data.retain(|_, source| !pin_is_gone(source));
        });
        if super::same_meaning(&now, document) {
            return;
        }
    }
}

/// Removes from the interactions of `design` what names an end or a variable that `old` had.
pub fn prune_interactions(design: &mut Design, old: &Design) {
    let (Some(system), Some(old)) = (design.system_mut(), old.system()) else { return };
    for (name, Interaction { ends, cases, data, export, .. }) in &mut system.interactions {
        let Some(old) = old.interactions.get(name) else { continue };
        let has =
            |ends: &[End], name: &str| ends.iter().any(|it| it.name() == owner_and_member(name).0);
        cases.retain(|case| case.ends.iter().all(|it| has(ends, it) || !has(&old.ends, it)));
        if let Some(export) = export {
            export.data.retain(|it| data.contains_key(it) || !old.data.contains_key(it));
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
            || inner
                .system()
                .is_some_and(|it| it.pins.contains_key(pin) || it.data.contains_key(pin))
    })
}

#[cfg(test)]
mod tests;
