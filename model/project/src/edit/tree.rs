//! Changes to single values, made on the JSON form so that one piece of code serves every key.

use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tenon_core::source::Place;

use super::place::keys;
use crate::document::{Document, Table};

pub const GONE: &str = "it is no longer there";

pub fn set(document: &mut Document, place: &Place, value: Value) -> Result<(), String> {
    if let ["designs", name] = keys(place)[..] {
        let design = serde_json::from_value(value).map_err(|error| error.to_string())?;
        document.designs.insert(name.to_owned(), design);
        return Ok(());
    }
    change(document, place, |parent, key| {
        *entry(parent, key, false)? = value;
        Some(())
    })
}

/// Removes a value that is not a design.
pub fn remove(document: &mut Document, place: &Place) -> Result<(), String> {
    change(document, place, |parent, key| match parent {
        Value::Array(list) => {
            key.parse().ok().filter(|&it| it < list.len()).map(|it| drop(list.remove(it)))
        }
        _ => parent.as_object_mut().map(|table| drop(table.shift_remove(key))),
    })
}

pub fn reorder(document: &mut Document, place: &Place, to: usize) -> Result<(), String> {
    change(document, place, |parent, key| {
        let (list, from) = (parent.as_array_mut()?, key.parse::<usize>().ok()?);
        (from.max(to) < list.len()).then(|| {
            let element = list.remove(from);
            list.insert(to, element);
        })
    })
}

/// Changes the key of a value that is not a design, and keeps its position.
pub fn rekey(document: &mut Document, place: &Place, new: &str) -> Result<(), String> {
    let mut is_taken = false;
    let changed = change(document, place, |parent, key| {
        let table = parent.as_object_mut()?;
        is_taken = table.contains_key(new);
        let index = table.keys().position(|it| it == key && !is_taken)?;
        let value = table.shift_remove(key)?;
        table.shift_insert(index, new.to_owned(), value);
        Some(())
    });
    if is_taken { Err(taken(new)) } else { changed }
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

/// Calls `change` with the parent of `place` and the last key.
fn change(
    document: &mut Document,
    place: &Place,
    change: impl FnOnce(&mut Value, &str) -> Option<()>,
) -> Result<(), String> {
    if let ["designs", name, ref inner @ ..] = keys(place)[..] {
        let design = document.designs.get_mut(name).ok_or(GONE)?;
        *design = Arc::new(changed(design.as_ref(), inner, change)?);
    } else {
        let shared = Document { designs: Table::new(), layout: Table::new(), ..document.clone() };
        let shared = changed(&shared, &keys(place), change)?;
        let (designs, layout) = (document.designs.clone(), document.layout.clone());
        *document = Document { designs, layout, ..shared };
    }
    Ok(())
}

fn changed<T: Serialize + DeserializeOwned>(
    thing: &T,
    keys: &[&str],
    change: impl FnOnce(&mut Value, &str) -> Option<()>,
) -> Result<T, String> {
    let mut root = json!(thing);
    let (last, way) = keys.split_last().ok_or(GONE)?;
    let mut parent = &mut root;
    for (depth, key) in way.iter().enumerate() {
        let is_list = matches!(*key, "channels" | "children" | "transitions" | "ends" | "cases")
            && keys[depth + 1].parse::<usize>().is_ok();
        parent = entry(parent, key, is_list).ok_or(GONE)?;
    }
    change(parent, last).ok_or(GONE)?;
    serde_json::from_value(root).map_err(|error| error.to_string())
}

/// The value under `key`. A file leaves out what is empty, so one that is absent is added.
fn entry<'a>(parent: &'a mut Value, key: &str, is_list: bool) -> Option<&'a mut Value> {
    let empty = if is_list { json!([]) } else { json!({}) };
    match parent {
        Value::Array(list) => {
            let index: usize = key.parse().ok()?;
            list.extend((index == list.len()).then_some(empty));
            list.get_mut(index)
        }
        _ => Some(parent.as_object_mut()?.entry(key).or_insert(empty)),
    }
}
