//! From a place in a project to a position in its file.

use std::path::Path;

use indexmap::IndexMap;
use serde_json::value::RawValue;
use tenon_core::source::{Place, Position};

/// Where `place` is in `json_text`, or else the nearest value around it that is there.
pub fn locate(json_text: &str, path: &Path, place: &Place) -> Position {
    let mut value = json_text.trim_start();
    let mut found = 0;
    while let Some(inner) = place.keys.get(found).and_then(|key| child(value, key)) {
        (value, found) = (inner, found + 1);
    }
    let mut offset = value.as_ptr().addr() - json_text.as_ptr().addr();
    if let (Some(range), Some(literal)) = (&place.range, value.strip_prefix('"'))
        && found == place.keys.len()
    {
        offset += 1 + escaped_length(literal, range.start);
    }
    Position::at_offset(path.into(), json_text, offset)
}

fn child<'a>(value: &'a str, key: &str) -> Option<&'a str> {
    let inner = if value.starts_with('[') {
        *serde_json::from_str::<Vec<&RawValue>>(value).ok()?.get(key.parse::<usize>().ok()?)?
    } else {
        *serde_json::from_str::<IndexMap<String, &RawValue>>(value).ok()?.get(key)?
    };
    Some(inner.get())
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
