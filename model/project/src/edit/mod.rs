//! The commands that change a document. Each names what it changes by its [`Place`], as
//! diagnostics do, and keeps the references to it in order.

mod assemble;
mod expose;
pub(crate) mod fragment;
mod group;
mod history;
mod indexing;
mod join;
mod labels;
pub mod place;
mod ported;
mod proposals;
pub(crate) mod reach;
pub(crate) mod references;
mod remove;
mod rename;
mod replace;
mod skeleton;
mod sketch;
mod step;
mod survey;
mod terminal;
mod tree;
mod wiring;

use std::sync::Arc;

pub use assemble::{Assembly, operations_of_node};
pub use group::{Regrouped, group, ungroup};
pub use history::History;
pub use join::refusal;
pub use place::Subject;
pub use proposals::propose_contracts;
pub use remove::remove;
pub(crate) use rename::{names_in_use, replace};
pub use replace::replace_design;
use serde_json::Value;
pub use skeleton::{write_in_c, write_in_lustre, write_in_verilog};
pub use sketch::{Sketch, Socket, sketch};
pub use step::add_step;
pub use survey::dangling;
use tenon_core::source::Place;
pub use terminal::{Signals, Terminal, lane_of, terminals};
pub use wiring::Wiring;
pub(crate) use wiring::mentions;

use crate::document::Document;

/// A change to a document.
#[derive(Clone, Debug)]
pub enum Edit {
    /// Sets or adds a value, written as in the file.
    Set(Place, Value),
    /// Removes a thing, and whatever would be left pointing at it.
    Remove(Place),
    /// Gives a thing a new name, wherever it is mentioned.
    Rename(Place, String),
    /// Moves an element of a list, or an entry of a table, to another index.
    Reorder(Place, usize),
    /// Changes the composite of this name.
    Assemble(String, Assembly),
}

/// Applies `edit`, or says why not. A refused edit may have been applied in part, so callers work
/// on a copy, which shares its designs with the original.
pub fn apply(document: &mut Document, edit: &Edit) -> Result<(), String> {
    match edit {
        Edit::Set(place, value) => tree::set(document, place, value.clone()),
        Edit::Remove(place) => remove(document, std::slice::from_ref(place)),
        Edit::Rename(place, name) => rename::rename(document, place, name),
        Edit::Reorder(place, index) => tree::reorder(document, place, *index),
        Edit::Assemble(design, assembly) => assemble::assemble(document, design, assembly),
    }
}

/// Whether `after` is `before` with at most its layout changed.
pub fn same_meaning(before: &Document, after: &Document) -> bool {
    let Document { tenon: _, top, settings, types, constants, externs, designs, layout: _ } =
        before;
    let mut pairs = designs.iter().zip(&after.designs);
    (top, settings, types, constants, externs)
        == (&after.top, &after.settings, &after.types, &after.constants, &after.externs)
        && serde_json::to_string(types).ok() == serde_json::to_string(&after.types).ok()
        && designs.len() == after.designs.len()
        && pairs.all(|(old, new)| old.0 == new.0 && Arc::ptr_eq(old.1, new.1))
}

/// `stem`, or else the first of `stem2`, `stem3` and so on that is not `taken`.
pub fn fresh_name(stem: &str, mut taken: impl FnMut(&str) -> bool) -> String {
    let (mut name, mut number) = (stem.to_owned(), 1);
    while taken(&name) {
        number += 1;
        name = format!("{stem}{number}");
    }
    name
}

#[cfg(test)]
mod tests;
