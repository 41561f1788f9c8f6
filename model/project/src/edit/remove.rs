//! Removal, which takes along the links, channels and positions that would be left dangling.
//! Contracts and conditions are the user's own words: they stay, and are reported as problems.

use std::sync::Arc;

use tenon_core::source::Place;

use super::place::keys;
use super::references::change_designs;
use super::wiring::{Wiring, mentions};
use super::{ported, tree};
use crate::document::{Composite, Design, Document, NOTES};

pub fn remove(document: &mut Document, place: &Place) -> Result<(), String> {
    if let ["layout", design, NOTES, key] = keys(place)[..] {
        let removed = document.lay_out(design, |layout| layout.notes.shift_remove(key));
        return removed.map(drop).ok_or(tree::GONE.into());
    }
    let before = document.clone();
    if let ["designs", name] = keys(place)[..] {
        document.designs.shift_remove(name);
        document.layout.shift_remove(name);
        if document.top == name {
            document.top.clear();
        }
    } else {
        tree::remove(document, place)?;
    }
    change_designs(document, |name, design| forget(design, name, &keys(place)));
    let after = document.clone();
    change_designs(document, |name, design| {
        let Some(old) = before.designs.get(name) else { return };
        ported::prune_machine(design, old);
        let Some(old) = old.composite() else { return };
        drop_nodes(design, old);
        if let Some(composite) = design.composite_mut() {
            drop_channels(composite, &Wiring::new(&before, name), &Wiring::new(&after, name));
        }
    });
    ported::prune_systems(document, &before);
    let after = document.clone();
    for (name, layout) in &mut document.layout {
        let has =
            |it: &Document, node: &str| it.designs.get(name).is_some_and(|it| it.has_node(node));
        let stays = |node: &String| has(&after, node) || !has(&before, node);
        if !layout.centres.keys().all(stays) {
            Arc::make_mut(layout).centres.retain(|node, _| stays(node));
        }
    }
    Ok(())
}

/// Removes from `design` what names the `removed` thing directly.
fn forget(design: &mut Design, name: &str, removed: &[&str]) {
    if let ["designs", owner, "state", variable] = *removed
        && owner == name
    {
        for operation in design.operations.values_mut() {
            operation.updates.shift_remove(variable);
            operation.frame.iter_mut().for_each(|frame| frame.retain(|it| it != variable));
        }
    }
    let Some(instances) = design.instances_mut() else { return };
    match *removed {
        ["designs", owner] => instances.retain(|_, instance| instance.design != owner),
        ["designs", owner, "parameters", parameter] => {
            for instance in instances.values_mut().filter(|it| it.design == owner) {
                instance.parameters.shift_remove(parameter);
            }
        }
        ["designs", owner, "operations", operation] => {
            let Some(Composite { instances, connectors, .. }) = design.composite_mut() else {
                return;
            };
            for connector in connectors.values_mut() {
                connector.children.retain(|link| {
                    link.operation != operation
                        || instances.get(&link.target).is_none_or(|it| it.design != owner)
                });
            }
        }
        _ => {}
    }
}

/// Removes what names an instance or a connector that `old` had and `design` has not.
fn drop_nodes(design: &mut Design, old: &Composite) {
    let Some(new) = design.composite().cloned() else { return };
    let is_gone = |name: &str| old.has(name) && !new.has(name);
    for operation in design.operations.values_mut() {
        if is_gone(&operation.root) {
            operation.root.clear();
        }
        let owner_is_gone = |path: &String| path.split('.').next().is_some_and(is_gone);
        operation.frame.iter_mut().for_each(|frame| frame.retain(|path| !owner_is_gone(path)));
    }
    let Some(composite) = design.composite_mut() else { return };
    composite
        .connectors
        .values_mut()
        .for_each(|it| it.children.retain(|link| !is_gone(&link.target)));
    composite.channels.retain(|channel| !is_gone(&channel.at));
}

fn drop_channels(composite: &mut Composite, before: &Wiring, after: &Wiring) {
    let is_gone =
        |path: &String| before.named(path).next().is_some() && after.named(path).next().is_none();
    composite.channels.retain(|it| !is_gone(&it.to) && !mentions(&it.from).iter().any(is_gone));
    composite.defaults.retain(|pin, _| !is_gone(pin));
}
