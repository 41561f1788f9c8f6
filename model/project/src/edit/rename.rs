//! Renaming, which follows references and never changes what a text means.

use std::sync::Arc;

use tenon_core::source::Place;
use tenon_lang::syntax::is_name;

use super::place::keys;
use super::references::{IN_CONTRACT, IN_NEEDS, change_designs, shared_texts, texts};
use super::tree::{self, GONE, rekey_table, taken};
use super::wiring::mentions;
use crate::document::{Design, Document, Implementation, Table, TypeDefinition};
use crate::elaborate::rename_in_expression;

pub fn rename(document: &mut Document, place: &Place, new: &str) -> Result<(), String> {
    let keys = keys(place);
    if keys.last() == Some(&new) {
        return Ok(());
    }
    let is_pin = matches!(keys[..], ["designs", _, "implementation", "composite", "defaults", _]);
    if !is_pin && !is_name(new) {
        return Err(format!(
            "`{new}` is not a name: use letters, digits and `_`, and start with a letter"
        ));
    }
    match keys[..] {
        ["designs", old] => return design(document, old, new),
        ["constants" | "types", old] => shared(document, old, new)?,
        ["designs", design, table @ ("assumptions" | "guarantees" | "inputs" | "outputs"), old] => {
            let is_contract = matches!(table, "assumptions" | "guarantees");
            in_paths(document, design, &[old], new, |_, within| {
                is_contract == (within == Some(IN_NEEDS))
            });
        }
        ["designs", design, "operations", old] => operation(document, design, old, new),
        ["designs", design, "operations", operation, "inputs" | "outputs", old] => {
            port(document, (design, operation), old, new)?;
        }
        ["designs", design, table @ ("state" | "predicates" | "parameters"), old]
        | [
            "designs",
            design,
            "implementation",
            "composite",
            table @ ("instances" | "connectors"),
            old,
        ] => {
            if is_shared(document, new) || declares(document.designs.get(design).ok_or(GONE)?, new)
            {
                return Err(taken(new));
            }
            if table != "connectors" {
                in_paths(document, design, &[old], new, |_, _| true);
            }
            match table {
                "instances" | "connectors" => node(document, design, old, new),
                "parameters" => parameter(document, design, old, new),
                _ => {}
            }
        }
        ["designs", design, "implementation", "machine" | "system" | "bridge", table, .., old] => {
            let before = document.clone();
            let owner = before.designs.get(design).ok_or(GONE)?;
            let is_value =
                keys.len() == 6 && matches!(table, "data" | "instances" | "receives" | "sends");
            let is_passing = matches!(keys[4..], ["interactions", _, "data", _]);
            let is_offered = table == "ports" && owner.port_names().contains(new);
            if ((is_value || is_passing) && is_shared(document, new))
                || ((is_value || matches!(keys[4..], ["interactions", _])) && declares(owner, new))
                || (is_passing && (has_member(owner, new) || has_index(owner, new)))
                || (is_offered && !keeps_outside(owner, old))
            {
                return Err(taken(new));
            }
            if table == "instances" {
                in_paths(document, design, &[old], new, |_, _| true);
            }
            tree::rekey(document, place, new)?;
            super::ported::follow(document, &before, design, &keys[3..], new);
            return Ok(());
        }
        _ => {}
    }
    tree::rekey(document, place, new)
}

fn design(document: &mut Document, old: &str, new: &str) -> Result<(), String> {
    if document.designs.contains_key(new) {
        return Err(taken(new));
    }
    rekey_table(&mut document.designs, old, new);
    rekey_table(&mut document.layout, old, new);
    replace(&mut document.top, old, new);
    change_designs(document, |_, design| {
        let instances = design.instances_mut().into_iter().flat_map(Table::values_mut);
        instances.for_each(|instance| replace(&mut instance.design, old, new));
    });
    Ok(())
}

/// A type or a constant, wherever no nearer name hides it.
fn shared(document: &mut Document, old: &str, new: &str) -> Result<(), String> {
    if is_shared(document, new) || document.designs.values().any(|design| declares(design, new)) {
        return Err(taken(new));
    }
    let follow = |text: &mut String| *text = rename_in_expression(text, old, new);
    shared_texts(document, follow);
    change_designs(document, |_, design| {
        let before = design.clone();
        let hidden = |operation| has_member(&before, old) || has_port(&before, operation, old);
        texts(design, |operation, text| {
            if !hidden(operation.and_then(|it| before.operations.get_index_of(it))) {
                follow(text);
            }
        });
    });
    Ok(())
}

fn operation(document: &mut Document, owner: &str, old: &str, new: &str) {
    in_paths(document, owner, &[old], new, |depth, within| {
        depth == 1 || (depth, within) == (0, Some(IN_CONTRACT))
    });
    change_designs(document, |name, design| {
        let in_c = name == owner && matches!(design.implementation, Some(Implementation::C(_)));
        if let Some(operation) = design.operations.get_mut(old).filter(|_| in_c) {
            // One that has only just been added has no function yet.
            if operation.function.is_empty() && *operation != Default::default() {
                operation.function = old.to_owned();
            }
            replace(&mut operation.function, new, "");
        }
        let Some(composite) = design.composite_mut() else { return };
        for link in composite.connectors.values_mut().flat_map(|it| &mut it.children) {
            if composite.instances.get(&link.target).is_some_and(|it| it.design == owner) {
                replace(&mut link.operation, old, new);
            }
        }
    });
}

fn port(
    document: &mut Document,
    (owner, operation): (&str, &str),
    old: &str,
    new: &str,
) -> Result<(), String> {
    let design = document.designs.get(owner).ok_or(GONE)?.clone();
    let index = design.operations.get_index_of(operation);
    if is_shared(document, new) || has_member(&design, new) || has_port(&design, index, new) {
        return Err(taken(new));
    }
    let mut others = (0..design.operations.len()).filter(|&other| Some(other) != index);
    let is_unique = !others.any(|other| has_port(&design, Some(other), old));
    in_paths(document, owner, &[operation, old], new, |depth, within| {
        depth == 1 || (depth, within) == (0, Some(IN_CONTRACT))
    });
    in_paths(document, owner, &[old], new, |depth, within| match (depth, within) {
        (0, Some(within)) => within == operation,
        _ => depth <= 1 && is_unique,
    });
    Ok(())
}

fn node(document: &mut Document, owner: &str, old: &str, new: &str) {
    if let Some(layout) = document.layout.get_mut(owner) {
        rekey_table(&mut Arc::make_mut(layout).centres, old, new);
    }
    let Some(design) = document.designs.get_mut(owner).map(Arc::make_mut) else { return };
    design.operations.values_mut().for_each(|operation| replace(&mut operation.root, old, new));
    let Some(composite) = design.composite_mut() else { return };
    let links = composite.connectors.values_mut().flat_map(|it| &mut it.children);
    let channels = composite.channels.iter_mut().map(|channel| &mut channel.at);
    links.map(|link| &mut link.target).chain(channels).for_each(|name| replace(name, old, new));
}

fn parameter(document: &mut Document, owner: &str, old: &str, new: &str) {
    change_designs(document, |_, design| {
        let instances = design.instances_mut().into_iter().flat_map(Table::values_mut);
        instances
            .filter(|it| it.design == owner)
            .for_each(|it| rekey_table(&mut it.parameters, old, new));
    });
}

/// Renames the last of `names` wherever they follow some instances that lead to the design
/// `owner`, if `applies` to the number of those instances and the operation around the text.
pub fn in_paths(
    document: &mut Document,
    owner: &str,
    names: &[&str],
    new: &str,
    applies: impl Fn(usize, Option<&str>) -> bool,
) {
    let designs = document.designs.clone();
    change_designs(document, |start, design| {
        texts(design, |operation, text| {
            for path in mentions(text) {
                let path: Vec<_> = path.split('.').collect();
                let mut reached = Some(start);
                for depth in 0..path.len() {
                    if reached == Some(owner)
                        && path[depth..].starts_with(names)
                        && applies(depth, operation)
                    {
                        *text =
                            rename_in_expression(text, &path[..depth + names.len()].join("."), new);
                    }
                    let instances = reached.and_then(|name| designs.get(name)?.instances());
                    reached = instances.and_then(|it| Some(it.get(path[depth])?.design.as_str()));
                }
            }
        });
    });
}

pub fn replace(name: &mut String, old: &str, new: &str) {
    if name == old {
        new.clone_into(name);
    }
}

/// Whether a type, a constant or a member of an enumeration has this name.
pub fn is_shared(document: &Document, name: &str) -> bool {
    let lists =
        |it: &_| matches!(it, TypeDefinition::Enum(members) if members.iter().any(|it| it == name));
    document.constants.contains_key(name)
        || document.types.contains_key(name)
        || document.types.values().any(lists)
}

/// Whether anything in `design` that an expression can mention has this name.
pub fn declares(design: &Design, name: &str) -> bool {
    let mut interactions = design.system().into_iter().flat_map(|it| it.interactions.values());
    has_member(design, name)
        || has_index(design, name)
        || interactions.any(|it| it.data.contains_key(name))
        || (0..design.operations.len()).any(|it| has_port(design, Some(it), name))
}

/// Whether an array or an `each` of `design` has an index of this name.
fn has_index(design: &Design, name: &str) -> bool {
    let Some(system) = design.system() else { return false };
    let mut ranges = (system.interactions.values().map(|it| &it.each))
        .chain(system.priorities.values().map(|it| &it.each))
        .chain(system.wires.iter().map(|it| &it.each))
        .flat_map(|it| it.split(','));
    ranges.any(|it| it.split_whitespace().next() == Some(name))
        || (name == "i" && system.instances.values().any(|it| !it.count.trim().is_empty()))
}

/// Whether what `design` offers stays the same when its port `name` is renamed.
fn keeps_outside(design: &Design, name: &str) -> bool {
    let port = design.machine().and_then(|it| it.ports.get(name));
    port.is_some_and(|it| it.private || !it.outside.is_empty())
}

fn has_member(design: &Design, name: &str) -> bool {
    design.parameters.contains_key(name)
        || design.pins().iter().any(|it| it.0 == name)
        || design.state.contains_key(name)
        || design.predicates.contains_key(name)
        || design.composite().is_some_and(|composite| composite.has(name))
        || design.system().is_some_and(|system| system.has(name))
        || design
            .machine()
            .is_some_and(|it| it.data.contains_key(name) || it.instances.contains_key(name))
}

fn has_port(design: &Design, operation: Option<usize>, name: &str) -> bool {
    let operation = operation.and_then(|index| design.operations.get_index(index));
    operation.is_some_and(|(_, it)| it.inputs.contains_key(name) || it.outputs.contains_key(name))
}
