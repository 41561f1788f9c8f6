//! Changes to single values. They are made on the JSON form, so that one piece of code serves every
//! key; but only on that of the entry around the value, as a design may have thousands.

use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tenon_core::source::Place;

use super::place::keys;
use crate::document::{Composite, Design, Document, Implementation, Machine, System, Table};

pub const GONE: &str = "it is no longer there";

enum Change<'a> {
    Set(Value),
    Remove,
    Reorder(usize),
    Rekey(&'a str),
}

type Done = Result<(), String>;

pub fn set(document: &mut Document, place: &Place, value: Value) -> Done {
    in_document(document, &keys(place), Change::Set(value))
}

pub fn remove(document: &mut Document, place: &Place) -> Done {
    in_document(document, &keys(place), Change::Remove)
}

/// Moves an element of a list, or an entry of a table.
pub fn reorder(document: &mut Document, place: &Place, to: usize) -> Done {
    in_document(document, &keys(place), Change::Reorder(to))
}

/// Changes the key of a value, and keeps its position.
pub fn rekey(document: &mut Document, place: &Place, new: &str) -> Done {
    in_document(document, &keys(place), Change::Rekey(new))
}

/// Changes a key of `table`, if it is there, and keeps its position.
pub fn rekey_table<T>(table: &mut Table<T>, old: &str, new: &str) {
    if let Some((index, _, value)) = table.shift_remove_full(old) {
        table.insert_before(index, new.to_owned(), value);
    }
}

pub fn taken(name: &str) -> String {
    format!("the name `{name}` is already in use")
}

fn in_document(document: &mut Document, keys: &[&str], change: Change<'_>) -> Done {
    match *keys {
        ["designs", name, ref inner @ ..] if !inner.is_empty() => {
            in_design(Arc::make_mut(document.designs.get_mut(name).ok_or(GONE)?), inner, change)
        }
        ["designs", _] => in_table(&mut document.designs, &keys[1..], change),
        ["layout", _, ..] => in_table(&mut document.layout, &keys[1..], change),
        _ => {
            let designs = std::mem::take(&mut document.designs);
            let layout = std::mem::take(&mut document.layout);
            let done = in_value(document, keys, change);
            (document.designs, document.layout) = (designs, layout);
            done
        }
    }
}

fn in_design(design: &mut Design, keys: &[&str], change: Change<'_>) -> Done {
    match (keys, &mut design.implementation) {
        (["implementation", kind, inner @ ..], Some(own))
            if own.key() == *kind && !inner.is_empty() =>
        {
            match own {
                Implementation::Composite(it) => in_composite(it, inner, change),
                Implementation::Machine(it) => in_machine(it, inner, change),
                Implementation::System(it) => in_system(it, inner, change),
                _ => in_value(design, keys, change),
            }
        }
        (["implementation", ..], _) => in_value(design, keys, change),
        (["operations", _, _, ..], _) => in_table(&mut design.operations, &keys[1..], change),
        _ => {
            let implementation = design.implementation.take();
            let done = in_value(design, keys, change);
            design.implementation = implementation;
            done
        }
    }
}

fn in_composite(it: &mut Composite, keys: &[&str], change: Change<'_>) -> Done {
    match *keys {
        ["instances", _, ..] => in_table(&mut it.instances, &keys[1..], change),
        ["connectors", name, "children", _, ..] => {
            in_list(&mut it.connectors.get_mut(name).ok_or(GONE)?.children, &keys[3..], change)
        }
        ["connectors", name, _] => {
            let connector = it.connectors.get_mut(name).ok_or(GONE)?;
            let children = std::mem::take(&mut connector.children);
            let done = in_value(connector, &keys[2..], change);
            if keys[2] != "children" {
                connector.children = children;
            }
            done
        }
        ["connectors", _, ..] => in_table(&mut it.connectors, &keys[1..], change),
        ["channels", _, ..] => in_list(&mut it.channels, &keys[1..], change),
        ["defaults", _] => in_table(&mut it.defaults, &keys[1..], change),
        _ => in_value(it, keys, change),
    }
}

fn in_machine(it: &mut Machine, keys: &[&str], change: Change<'_>) -> Done {
    match *keys {
        ["data", _, ..] => in_table(&mut it.data, &keys[1..], change),
        ["instances", _, ..] => in_table(&mut it.instances, &keys[1..], change),
        ["ports", _, ..] => in_table(&mut it.ports, &keys[1..], change),
        ["receives", _, ..] => in_table(&mut it.receives, &keys[1..], change),
        ["sends", _, ..] => in_table(&mut it.sends, &keys[1..], change),
        ["places", _, ..] => in_table(&mut it.places, &keys[1..], change),
        ["transitions", _, ..] => in_list(&mut it.transitions, &keys[1..], change),
        ["priorities", _, ..] => in_table(&mut it.priorities, &keys[1..], change),
        ["invariants", _, ..] => in_table(&mut it.invariants, &keys[1..], change),
        ["start"] => in_value(&mut it.start, &[], change),
        ["queue"] => in_value(&mut it.queue, &[], change),
        _ => in_value(it, keys, change),
    }
}

fn in_system(it: &mut System, keys: &[&str], change: Change<'_>) -> Done {
    match *keys {
        ["instances", _, ..] => in_table(&mut it.instances, &keys[1..], change),
        ["interactions", _, ..] => in_table(&mut it.interactions, &keys[1..], change),
        ["wires", _, ..] => in_list(&mut it.wires, &keys[1..], change),
        ["priorities", _, ..] => in_table(&mut it.priorities, &keys[1..], change),
        ["ports", _, ..] => in_table(&mut it.ports, &keys[1..], change),
        ["pins", _] => in_table(&mut it.pins, &keys[1..], change),
        ["data", _] => in_table(&mut it.data, &keys[1..], change),
        ["checks", _] => in_value(&mut it.checks, &keys[1..], change),
        _ => in_value(it, keys, change),
    }
}

fn in_table<T: Serialize + DeserializeOwned>(
    table: &mut Table<T>,
    keys: &[&str],
    change: Change<'_>,
) -> Done {
    let (&key, inner) = keys.split_first().ok_or(GONE)?;
    let index = table.get_index_of(key).ok_or(GONE);
    match change {
        _ if !inner.is_empty() => return in_value(&mut table[index?], inner, change),
        Change::Set(value) => drop(table.insert(key.to_owned(), read(value)?)),
        Change::Remove => drop(table.shift_remove(key)),
        Change::Reorder(to) if to < table.len() => table.move_index(index?, to),
        Change::Reorder(_) => return Err(GONE.into()),
        Change::Rekey(new) if table.contains_key(new) => return Err(taken(new)),
        Change::Rekey(new) => index.map(|_| rekey_table(table, key, new))?,
    }
    Ok(())
}

fn in_list<T: Serialize + DeserializeOwned>(
    list: &mut Vec<T>,
    keys: &[&str],
    change: Change<'_>,
) -> Done {
    let (key, inner) = keys.split_first().ok_or(GONE)?;
    let index: usize = key.parse().map_err(|_| GONE)?;
    match change {
        Change::Set(value) if index == list.len() && inner.is_empty() => list.push(read(value)?),
        _ if index >= list.len() => return Err(GONE.into()),
        Change::Remove if inner.is_empty() => drop(list.remove(index)),
        Change::Reorder(to) if inner.is_empty() && to < list.len() => {
            let element = list.remove(index);
            list.insert(to, element);
        }
        _ => return in_value(&mut list[index], inner, change),
    }
    Ok(())
}

fn in_value<T: Serialize + DeserializeOwned>(
    thing: &mut T,
    keys: &[&str],
    change: Change<'_>,
) -> Done {
    let Some((last, way)) = keys.split_last() else {
        let Change::Set(value) = change else { return Err(GONE.into()) };
        return read(value).map(|new| *thing = new);
    };
    let mut root = json!(thing);
    let mut parent = &mut root;
    for (key, next) in way.iter().zip(&keys[1..]) {
        // A file leaves out what is empty, so what is absent is added.
        let empty = if next.parse::<usize>().is_ok() { json!([]) } else { json!({}) };
        parent = match parent {
            Value::Array(list) => key.parse().ok().and_then(|it: usize| list.get_mut(it)),
            other => other.as_object_mut().map(|it| it.entry(*key).or_insert(empty)),
        }
        .ok_or(GONE)?;
    }
    match parent {
        Value::Array(list) => in_list(list, &[last], change)?,
        Value::Object(entries) => {
            let mut table: Table<Value> = std::mem::take(entries).into_iter().collect();
            in_table(&mut table, &[last], change)?;
            entries.extend(table);
        }
        _ => return Err(GONE.into()),
    }
    *thing = read(root)?;
    Ok(())
}

fn read<T: DeserializeOwned>(value: Value) -> Result<T, String> {
    serde_json::from_value(value).map_err(|error| error.to_string())
}
