//! Which pins the texts in a composite name.

use rustc_hash::FxHashMap;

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

    /// The indices of the pins that a channel to `path` feeds.
    pub fn targets(&self, path: &str) -> Vec<usize> {
        self.named(path).filter(|&index| !self.pins[index].is_source()).collect()
    }
}

/// The dotted names in `expression`.
pub fn mentions(expression: &str) -> Vec<String> {
    channel_sources(&Channel { from: expression.to_owned(), ..Channel::default() })
}
