//! Removal, which takes along the links, channels and positions that would be left dangling.
//! Contracts and conditions are the user's own words: they stay, and are reported as problems.

use rustc_hash::FxHashSet;
use tenon_core::source::Place;

use super::labels::drop_idle_ports;
use super::place::{Drawn, keys};
use super::references::change_designs;
use super::rename::box_name;
use super::survey::Survey;
use super::wiring::{Wiring, mentions};
use super::{Subject, ported, tree};
use crate::document::{Composite, Design, Document, NOTES};

/// Removes what is at all of `places`, which are as the document has them now.
pub fn remove(document: &mut Document, places: &[Place]) -> Result<(), String> {
    let before = document.clone();
    // From the back, so that no index moves before its turn.
    let mut places = Vec::from_iter(places);
    places.sort_by_cached_key(|it| Vec::from_iter(it.keys.iter().map(|it| (it.len(), it))));
    places.dedup();
    for &place in places.iter().rev() {
        match keys(place)[..] {
            ["layout", design, NOTES, key] => {
                document.lay_out(design, |it| it.notes.shift_remove(key)).ok_or(tree::GONE)?;
            }
            _ => tree::remove(document, place)?,
        }
    }
    if places.iter().all(|it| is_named_nowhere(&keys(it))) {
        return Ok(());
    }
    let removed = Vec::from_iter(places.iter().map(|it| keys(it)));
    change_designs(document, |name, design| removed.iter().for_each(|it| forget(design, name, it)));
    prune(document, &before);
    let machines = places.iter().filter_map(|it| match Subject::of(it) {
        Subject::Drawn(name, Drawn::Place | Drawn::Transition, _) => Some(name),
        _ => None,
    });
    for name in FxHashSet::from_iter(machines) {
        let old = before.designs.get(name).filter(|_| document.designs.contains_key(name));
        old.and_then(|it| it.machine())
            .map(|it| drop_idle_ports(document, name, it))
            .transpose()?;
    }
    Ok(())
}

/// Whether nothing can refer to what is at `keys`. Some of these are removed while the user types.
fn is_named_nowhere(keys: &[&str]) -> bool {
    matches!(
        keys,
        ["layout" | "settings" | "externs", ..]
            | ["designs", _, "operations", _, "cost" | "contracts" | "requires" | "updates", ..]
            | [
                "designs",
                _,
                "implementation",
                _,
                "channels" | "defaults" | "wires" | "priorities",
                _
            ]
            | ["designs", _, "implementation", _, "instances", _, "parameters", _]
    )
}

/// Removes all that joins or places something which `before` had and `document` has not.
pub fn prune(document: &mut Document, before: &Document) {
    let after = document.clone();
    change_designs(document, |name, design| {
        let Some(old) = before.designs.get(name) else { return };
        ported::prune_machine(design, old);
        let Some(old) = old.composite() else { return };
        drop_nodes(design, old);
        if let Some(composite) = design.composite_mut() {
            drop_channels(composite, &Wiring::new(before, name), &Wiring::new(&after, name));
        }
    });
    ported::prune_systems(document, before);
    let pruned = document.clone();
    let [old, new] = [before, &pruned].map(Survey::of);
    let known = FxHashSet::from_iter(old.dangling());
    let lost = FxHashSet::from_iter(new.dangling().into_iter().filter(|it| !known.contains(it)));
    change_designs(document, |name, design| {
        let is_lost = |text: &String| lost.contains(&(name.to_owned(), text.clone()));
        let contracts = design.assumptions.values_mut().chain(design.guarantees.values_mut());
        contracts.for_each(|it| it.needs.retain(|it| !is_lost(it)));
        let connectors =
            design.composite_mut().into_iter().flat_map(|it| it.connectors.values_mut());
        connectors.for_each(|it| it.children.retain(|link| !is_lost(&link.operation)));
        before
            .designs
            .get(name)
            .into_iter()
            .for_each(|old| ported::prune_interactions(design, old));
    });
    let is_gone =
        |name: &String| before.designs.contains_key(name) && !after.designs.contains_key(name);
    document.layout.retain(|name, _| !is_gone(name));
    if is_gone(&document.top) {
        document.top.clear();
    }
    let stays = boxes(&new);
    for (design, name) in boxes(&old).difference(&stays) {
        if document.layout.get(design).is_some_and(|it| it.centres.contains_key(name)) {
            document.lay_out(design, |it| it.centres.shift_remove(name));
        }
    }
}

/// The boxes that each design has.
fn boxes(survey: &Survey<'_>) -> FxHashSet<(String, String)> {
    survey
        .declared()
        .filter_map(|it| Some((it.design.to_owned(), box_name(it.kind, it.name)?)))
        .collect()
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
