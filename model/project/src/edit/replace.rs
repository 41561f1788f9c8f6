//! Giving an instance another design, with the connections that fit that.

use std::sync::Arc;

use tenon_core::source::Place;

use super::place::keys;
use super::reach::parts_of;
use super::remove::prune;
use super::sketch::admit;
use super::tree::GONE;
use super::wiring::{Wiring, mentions};
use super::{Signals, Terminal, terminals};
use crate::document::{Design, Document, TypeDefinition, owner_and_member};
use crate::elaborate::{Pin, offered_operations};

/// Makes the instance at `place` one of `new`. Returns what did not fit, and has been removed.
pub fn replace_design(
    document: &mut Document,
    signals: &Signals<'_>,
    place: &Place,
    new: &str,
) -> Result<Vec<String>, String> {
    let ["designs", host, "implementation", kind, "instances", name] = keys(place)[..] else {
        return Err("select an instance first".into());
    };
    let before = document.clone();
    let used = before.designs.get(new).ok_or(GONE)?;
    if kind != "composite" {
        admit(&before, host, new)?;
    } else if parts_of(&before, new).contains(host) {
        return Err(format!("{host} cannot contain {new}, which is or contains {host}"));
    } else if used.is_running() {
        return Err(format!("{new} runs by itself, so no composite can call it"));
    }
    let design = Arc::make_mut(document.designs.get_mut(host).ok_or(GONE)?);
    let instance = design.instances_mut().and_then(|it| it.get_mut(name)).ok_or(GONE)?;
    let old = std::mem::replace(&mut instance.design, new.to_owned());
    instance.parameters.retain(|it, _| used.parameters.contains_key(it));
    let after = document.clone();
    let design = Arc::make_mut(&mut document.designs[host]);
    keep_calls(design, [&before, &after], host, name);
    keep_wires(design, &after, name, [&old, new].map(|it| terminals(&after, signals, name, it)));
    // What is wired has been settled above, where the signals of sources are known too.
    let wired = design.system().map(|it| (it.wires.clone(), it.pins.clone()));
    prune(document, &before);
    if let (Some(system), Some(wired)) =
        (Arc::make_mut(&mut document.designs[host]).system_mut(), wired)
    {
        (system.wires, system.pins) = wired;
    }
    let [had, has] = [&before, &*document].map(|it| connections(&it.designs[host], name));
    let mut has = rustc_hash::FxHashMap::<_, usize>::from_iter(counted(has));
    let is_lost =
        |it: &String| has.get_mut(it).filter(|left| **left > 0).map(|left| *left -= 1).is_none();
    Ok(had.into_iter().filter(is_lost).collect())
}

fn counted(mut texts: Vec<String>) -> Vec<(String, usize)> {
    texts.sort_unstable();
    texts.chunk_by(|a, b| a == b).map(|it| (it[0].clone(), it.len())).collect()
}

/// Keeps the calls and the channels of the instance `name` that fit its new design.
fn keep_calls(
    design: &mut Design,
    [before, after]: [&Document; 2],
    host: &str,
    name: &str,
) -> Option<()> {
    let composite = design.composite_mut()?;
    let offered =
        |it: &Document| Some(offered_operations(it, &it.designs[host].instances()?[name].design));
    let (had, has) = (offered(before)?, offered(after)?);
    let is_renamed = had.len() == 1 && has.len() == 1;
    for connector in composite.connectors.values_mut() {
        let passes_all = connector.kind == crate::document::ConnectorKind::Aggregator;
        for link in connector.children.iter_mut().filter(|it| it.target == name) {
            if is_renamed && !has.contains_key(&link.operation) {
                link.operation.clear();
            } else if link.operation.is_empty() && had.len() == 1 && has.len() > 1 && !passes_all {
                link.operation.extend(had.keys().filter(|it| has.contains_key(*it)).cloned());
            }
        }
    }
    let [old, new] = [before, after].map(|it| Wiring::new(it, host));
    let fits = |path: &String| {
        let is_like = |a: &Pin, b: &Pin| {
            a.direction == b.direction && sort(after, &a.ty) == sort(after, &b.ty)
        };
        let has_like =
            |was: usize| new.named(path).any(|is| is_like(&old.pins[was], &new.pins[is]));
        owner_and_member(path).0 != name
            || old.named(path).next().is_none()
            || old.named(path).any(has_like)
    };
    composite.channels.retain(|it| fits(&it.to) && mentions(&it.from).iter().all(fits));
    composite.defaults.retain(|pin, _| fits(pin));
    Some(())
}

/// Keeps the wires and the pins of the instance `name` that fit its new design.
fn keep_wires(
    design: &mut Design,
    document: &Document,
    name: &str,
    [old, new]: [Vec<Terminal>; 2],
) {
    let Some(system) = design.system_mut() else { return };
    let fits = |path: &str| {
        let [was, is] = [&old, &new].map(|all| all.iter().find(|it| it.is_at(path)));
        let is_like = |a: &Terminal, b: &Terminal| {
            a.kind == b.kind && !a.crosses_to(b) && sort(document, &a.ty) == sort(document, &b.ty)
        };
        owner_and_member(path).0 != name
            || was.is_none_or(|was| is.is_some_and(|is| is_like(was, is)))
    };
    system.wires.retain(|it| fits(&it.from) && fits(&it.to));
    system.pins.retain(|_, it| fits(it));
}

/// What two types have in common if a value can go from one to the other: the kind of their
/// elements, and how many indices they take. That the value is in range is a check.
fn sort<'a>(document: &'a Document, mut ty: &'a str) -> (&'a str, usize) {
    let mut indices = 0;
    // Aliases may go round in a circle.
    for _ in 0..=document.types.len() {
        indices += ty.matches('[').count();
        ty = ty.split('[').next().unwrap_or(ty).trim();
        let Some(TypeDefinition::Alias(meaning)) = document.types.get(ty) else { break };
        ty = meaning;
    }
    let is_record = matches!(document.types.get(ty), Some(TypeDefinition::Record(_)));
    (
        if is_record || matches!(ty, "bool" | "float" | "double" | "real") {
            ty
        } else {
            "integer"
        },
        indices,
    )
}

/// All that joins something in `design`, and the parameters of its instance `name`, in words.
fn connections(design: &Design, name: &str) -> Vec<String> {
    let instance = design.instances().and_then(|it| it.get(name));
    let parameters = instance.iter().flat_map(|it| it.parameters.keys());
    let mut all: Vec<_> = parameters.map(|it| format!("the parameter {it}")).collect();
    if let Some(it) = design.composite() {
        for (caller, connector) in &it.connectors {
            all.extend(
                connector
                    .children
                    .iter()
                    .map(|it| format!("the call of {} by {caller}", it.target)),
            );
        }
        all.extend(it.channels.iter().map(|it| format!("the channel {} → {}", it.from, it.to)));
        all.extend(it.defaults.keys().map(|it| format!("the default of {it}")));
    }
    if let Some(it) = design.system() {
        for (name, interaction) in &it.interactions {
            all.extend(interaction.ends.iter().map(|it| format!("the end {} of {name}", it.port)));
        }
        all.extend(it.wires.iter().map(|it| format!("the wire {} → {}", it.from, it.to)));
        all.extend(it.priorities.keys().map(|it| format!("the priority {it}")));
        let exported = it.ports.values().flatten().chain(it.pins.values()).chain(it.data.values());
        all.extend(exported.map(|it| format!("the export of {it}")));
    }
    all
}
