//! How a design is drawn. None of it has a meaning.

use std::fmt;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::{Document, Table, is_default};

/// The key of the notes in a layout. No box can have this name.
pub const NOTES: &str = "[notes]";

/// The centres of the boxes or places of one drawing, by their names, and its notes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Layout {
    /// A box without an entry is placed automatically.
    #[serde(flatten)]
    pub centres: Table<[i32; 2]>,
    /// The notes, under keys that are shown nowhere.
    #[serde(rename = "[notes]", default, skip_serializing_if = "is_default")]
    pub notes: Table<Note>,
}

/// Text that is stuck on a drawing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Note {
    /// What it says.
    pub text: String,
    /// Its top left corner.
    pub at: [i32; 2],
    /// Its width and height. It is drawn higher if its text needs that.
    pub size: [i32; 2],
}

impl Document {
    /// Changes the layout of `design`. An empty one is not kept.
    pub fn lay_out<T>(&mut self, design: &str, change: impl FnOnce(&mut Layout) -> T) -> T {
        let layout = Arc::make_mut(self.layout.entry(design.to_owned()).or_default());
        let result = change(layout);
        if is_default(layout) {
            self.layout.shift_remove(design);
        }
        result
    }

    /// The design that is shown first: the top, or else the last that has parts, or else the last.
    pub fn first_drawn(&self) -> Option<&String> {
        let any = || self.designs.iter().max_by_key(|(_, design)| design.instances().is_some());
        self.designs.get_key_value(&self.top).or_else(any).map(|(name, _)| name)
    }

    /// The note under this `key` on the drawing of `design`.
    pub fn note(&self, design: &str, key: &str) -> Option<&Note> {
        self.layout.get(design)?.notes.get(key)
    }
}

/// Derived code would gather all entries first, and so lose the position of a fault.
impl<'de> Deserialize<'de> for Layout {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Layout {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<Self, A::Error> {
        while let Some(key) = entries.next_key::<String>()? {
            match &*key {
                NOTES => self.notes = entries.next_value()?,
                _ => drop(self.centres.insert(key, entries.next_value()?)),
            }
        }
        Ok(self)
    }
}
