//! The names that a module declares, and which of them are arrays.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use tenon_core::source::Diagnostic;

use super::lexer::{Token, brackets_from, find_outside, nesting, text_at};

const TYPES: &[&str] = &[
    "bit", "byte", "enum", "inout", "input", "int", "integer", "logic", "longint", "output", "reg",
    "shortint", "struct", "time", "tri", "typedef", "union", "var", "wand", "wire", "wor",
];

/// The unpacked dimensions of a name. Of several declarations, the greatest counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Shape {
    pub dimensions: usize,
    /// Whether a dimension is not plainly seen to begin at zero.
    pub is_offset: bool,
    /// Whether the bits of a word are not plainly seen to count down to zero.
    pub has_odd_bits: bool,
}

/// The declarations of the module in hand, and the types declared so far.
#[derive(Default)]
pub struct Declarations {
    types: FxHashMap<Arc<str>, Shape>,
    shapes: FxHashMap<Arc<str>, Shape>,
    /// The tokens that are names being declared, each with the start of its declaration.
    places: FxHashMap<usize, usize>,
}

impl Declarations {
    /// Goes on to the module that `tokens` end with.
    pub fn read(&mut self, tokens: &[Token]) -> Result<(), Diagnostic> {
        (self.shapes, self.places) = Default::default();
        let mut next = 0;
        while let Some(token) = tokens.get(next) {
            let is_type = TYPES.contains(&&*token.text) || self.types.contains_key(&token.text);
            next = match is_type && text_at(tokens, next + 1) != "'" {
                true => self.declaration(tokens, next)?,
                false => next + 1,
            };
        }
        Ok(())
    }

    /// The shape of `name`; that of a plain signal if it is not declared.
    pub fn shape(&self, name: &str) -> Shape {
        self.shapes.get(name).copied().unwrap_or_default()
    }

    /// If an array is named at `index`, the `[` that selects a part of its word.
    pub fn part_of_word(&self, tokens: &[Token], index: usize) -> Option<usize> {
        let dimensions =
            Some(self.shape(text_at(tokens, index)).dimensions).filter(|&it| it > 0)?;
        Some(brackets_from(tokens, index + 1).get(dimensions)?.start - 1)
    }

    /// Whether the token at `index` is a name being declared.
    pub fn declares(&self, index: usize) -> bool {
        self.places.contains_key(&index)
    }

    /// Where the declaration begins, if the token at `index` is a name being declared.
    pub fn start_of(&self, index: usize) -> Option<usize> {
        self.places.get(&index).copied()
    }

    /// Reads the declaration or list of ports at `start`, and gives the index after it.
    fn declaration(&mut self, tokens: &[Token], start: usize) -> Result<usize, Diagnostic> {
        let (mut next, mut depth, mut of_type) = (start, 0, Shape::default());
        while let Some(token) = tokens.get(next) {
            depth += nesting(&token.text);
            next += 1;
            match &*token.text {
                _ if depth < 0 => break,
                "]" if depth == 0 => {
                    of_type.has_odd_bits |=
                        [next - 2, next.wrapping_sub(3)].map(|it| text_at(tokens, it)) != ["0", ":"]
                }
                _ if depth > 0 => {}
                ";" => break,
                "=" => next += find_outside(&tokens[next..], &[",", ";", ")"]).unwrap_or(0),
                name if self.types.contains_key(name) => of_type = self.types[name],
                name if TYPES.contains(&name) => of_type = Shape::default(),
                _ if token.is_name() => {
                    let ranges = brackets_from(tokens, next);
                    let after = ranges.last().map_or(next, |it| it.end + 1);
                    if !matches!(text_at(tokens, after), "," | ";" | "=" | ")") {
                        continue;
                    }
                    let mut shape = of_type;
                    for range in ranges {
                        shape.is_offset |= is_offset(token, &tokens[range])?;
                        shape.dimensions += 1;
                    }
                    let is_type = text_at(tokens, start) == "typedef";
                    let known = if is_type { &mut self.types } else { &mut self.shapes };
                    let known = known.entry(token.text.clone()).or_default();
                    *known = shape.max(*known);
                    self.places.insert(next - 1, start);
                    next = after;
                }
                _ => {}
            }
        }
        Ok(next)
    }
}

fn is_offset(name: &Token, range: &[Token]) -> Result<bool, Diagnostic> {
    let Some(colon) = find_outside(range, &[":"]) else { return Ok(false) };
    let bounds = [&range[..colon], &range[colon + 1..]];
    if bounds.iter().any(|bound| text_at(bound, 0) == "-") {
        let message = format!("`{}` has negative addresses, which are not supported", name.text);
        return Err(name.fault(message));
    }
    Ok(!bounds.iter().any(|bound| matches!(bound, [only] if &*only.text == "0")))
}
