//! Which pins the texts in a composite name.

use std::ops::Range;

use rustc_hash::FxHashMap;
use tenon_lang::syntax::{TokenKind, tokens};

use crate::document::{Channel, Document};
use crate::elaborate::{Pin, channel_sources, pins};

/// The pins of a composite, ready to be looked up.
pub struct Wiring {
    /// Its own ports, then those of each instance.
    pub pins: Vec<Pin>,
    by_first_name: FxHashMap<String, Vec<usize>>,
}

impl Wiring {
    /// The pins of the composite `design`.
    pub fn new(document: &Document, design: &str) -> Self {
        let pins = pins(document, design);
        let mut by_first_name = FxHashMap::<_, Vec<_>>::default();
        for (index, pin) in pins.iter().enumerate() {
            by_first_name
                .entry(pin.owner.as_ref().unwrap_or(&pin.port).clone())
                .or_default()
                .push(index);
        }
        Self { pins, by_first_name }
    }

    /// The indices of the pins that `path` names, wholly or in part.
    pub fn named(&self, path: &str) -> impl Iterator<Item = usize> {
        let first = path.split(['.', '[']).next().unwrap_or_default().trim();
        let candidates = self.by_first_name.get(first).into_iter().flatten().copied();
        candidates.filter(|&index| self.pins[index].is_named_by(path))
    }

    /// The indices of the pins that `expression` reads.
    pub fn sources(&self, expression: &str) -> Vec<usize> {
        let paths = mentions(expression);
        paths
            .iter()
            .flat_map(|path| self.named(path))
            .filter(|&it| self.pins[it].is_source())
            .collect()
    }

    /// Where `text` names a pin that `is_wanted`, and its index. A field or an element is left out.
    pub fn spans(
        &self,
        text: &str,
        is_wanted: impl Fn(&Pin) -> bool,
    ) -> Vec<(Range<usize>, usize)> {
        let tokens = tokens(text);
        let word = |at: usize| tokens.get(at).map_or("", |it| &text[it.range.clone()]);
        let starts =
            |&at: &usize| tokens[at].kind == TokenKind::Name && word(at.wrapping_sub(1)) != ".";
        let span = |at: usize| {
            let spelt = |names: &[&str]| {
                let is_there = |(step, name): (usize, &&str)| {
                    word(at + 2 * step) == *name && (step == 0 || word(at + 2 * step - 1) == ".")
                };
                names.iter().enumerate().all(is_there).then(|| at + 2 * names.len() - 2)
            };
            let candidates = self.by_first_name.get(word(at))?.iter();
            candidates.filter(|&&it| is_wanted(&self.pins[it])).find_map(|&index| {
                let Pin { owner, operation, port, .. } = &self.pins[index];
                let last = match owner {
                    None => at,
                    Some(owner) => spelt(&[owner, operation, port]).or(spelt(&[owner, port]))?,
                };
                Some((tokens[at].range.start..tokens[last].range.end, index))
            })
        };
        (0..tokens.len()).filter(starts).filter_map(span).collect()
    }

    /// The indices of the pins that a channel to `path` feeds.
    pub fn targets(&self, path: &str) -> Vec<usize> {
        self.named(path).filter(|&index| !self.pins[index].is_source()).collect()
    }
}

/// The dotted names in `expression`.
pub fn mentions(expression: &str) -> Vec<String> {
    channel_sources(&Channel { from: expression.to_owned(), ..Channel::default() })
}
