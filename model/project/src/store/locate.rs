//! From a place in a project to a position in its file.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_json::value::RawValue;
use tenon_core::source::{Place, Position};

/// The bytes of the members of an object or an array, by key or index.
type Members = FxHashMap<String, Range<usize>>;

/// Finds places in the text of a project, and reads each object on the way only once.
pub struct Places {
    file: Arc<Path>,
    text: String,
    newlines: Vec<usize>,
    /// By the first byte of their owner.
    members: FxHashMap<usize, Members>,
}

impl Places {
    /// For the project in `file`, which holds `text`.
    pub fn new(text: String, file: &Path) -> Self {
        let newlines = text.match_indices('\n').map(|it| it.0).collect();
        Self { file: file.into(), text, newlines, members: FxHashMap::default() }
    }

    /// Where `place` is, or else the nearest value around it that is there.
    pub fn locate(&mut self, place: &Place) -> Position {
        let text = &self.text;
        let (mut value, mut found) = (text.len() - text.trim_start().len()..text.len(), 0);
        for key in &place.keys {
            let all = self.members.entry(value.start).or_insert_with(|| members(text, &value));
            let Some(inner) = all.get(key) else { break };
            (value, found) = (inner.clone(), found + 1);
        }
        let mut offset = value.start;
        if let (Some(range), Some(literal)) = (&place.range, text[value].strip_prefix('"'))
            && found == place.keys.len()
        {
            offset += 1 + escaped_length(literal, range.start);
        }
        let above = self.newlines.partition_point(|&newline| newline < offset);
        let start = above.checked_sub(1).map_or(0, |last| self.newlines[last] + 1);
        let in_line = Position::at_offset(self.file.clone(), &text[start..], offset - start);
        Position { line: above as u32 + 1, ..in_line }
    }
}

fn members(text: &str, owner: &Range<usize>) -> Members {
    let owner = &text[owner.clone()];
    let all: FxHashMap<String, &RawValue> = if owner.starts_with('[') {
        let elements: Vec<_> = serde_json::from_str(owner).unwrap_or_default();
        (0usize..).map(|index| index.to_string()).zip(elements).collect()
    } else {
        serde_json::from_str(owner).unwrap_or_default()
    };
    let bytes = |value: &str| {
        let start = value.as_ptr().addr() - text.as_ptr().addr();
        start..start + value.len()
    };
    all.into_iter().map(|(key, value)| (key, bytes(value.get()))).collect()
}

/// How many bytes of a string literal spell the first `bytes` bytes of its text.
fn escaped_length(literal: &str, bytes: usize) -> usize {
    let (mut spelt, mut decoded) = (0, 0);
    while decoded < bytes {
        let (written, meant) = match literal.as_bytes().get(spelt..) {
            Some([b'\\', b'u', ..]) => {
                let digits = literal.get(spelt + 2..spelt + 6).unwrap_or_default();
                let unit = u32::from_str_radix(digits, 16).ok().and_then(char::from_u32);
                // Each half of a surrogate pair stands for two of the four bytes.
                (6, unit.map_or(2, char::len_utf8))
            }
            Some([b'\\', ..]) => (2, 1),
            Some([b'"', ..] | []) | None => break,
            Some(_) => (1, 1),
        };
        (spelt, decoded) = (spelt + written, decoded + meant);
    }
    spelt
}
