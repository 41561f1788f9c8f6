//! What each name in a document stands for. The document may be half finished, and its sources are
//! not read, so a name may stand for nothing.

mod lookup;
mod walk;

use std::ops::Range;

use rustc_hash::FxHashSet;

use self::lookup::Lookup;
pub use self::lookup::{VALUES, is_reserved};
use super::references::{Role, texts};
use crate::document::Document;

/// Something that has a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Thing<'a> {
    /// Its design; empty for what all designs share.
    pub design: &'a str,
    /// The key of its table in the file.
    pub kind: &'a str,
    /// The operation, message, interaction, predicate or type that it is a part of, if any.
    pub owner: &'a str,
    pub name: &'a str,
}

/// A name in a text.
#[derive(Debug)]
pub struct Mention<'a> {
    pub range: Range<usize>,
    /// More than one for a pin of several operations, or the member of a mixed list.
    pub things: Vec<Thing<'a>>,
}

/// A text with its names, in order.
#[derive(Debug)]
pub struct Text<'a> {
    pub design: &'a str,
    pub role: Role,
    pub text: String,
    pub mentions: Vec<Mention<'a>>,
}

/// All texts of a document.
pub struct Survey<'a> {
    document: &'a Document,
    pub texts: Vec<Text<'a>>,
}

impl<'a> Survey<'a> {
    pub fn of(document: &'a Document) -> Self {
        let mut lookup = Lookup::new(document);
        // What a predicate gives and is given is learnt on the way, and may serve an earlier text.
        loop {
            let (known, mut found) = (lookup.learnt(), vec![]);
            texts(&mut document.clone(), |design, scope, text| {
                let design = document.designs.get_key_value(design).map_or("", |it| it.0);
                let mentions = walk::mentions(&mut lookup, design, scope, text);
                found.push(Text { design, role: scope.role, text: text.clone(), mentions });
            });
            if lookup.learnt() == known {
                return Self { document, texts: found };
            }
        }
    }

    /// The document, with the new text that `change` gives for some.
    pub fn rewritten(&self, mut change: impl FnMut(&Text<'a>) -> Option<String>) -> Document {
        let (mut document, mut surveyed) = (self.document.clone(), self.texts.iter());
        texts(&mut document, |_, _, text| {
            if let Some(new) = surveyed.next().and_then(&mut change) {
                *text = new;
            }
        });
        document
    }

    /// Each thing, once for each text that declares it.
    pub fn declared(&self) -> impl Iterator<Item = Thing<'a>> {
        let declaring = self.texts.iter().filter(|it| matches!(it.role, Role::Declares(_)));
        declaring.flat_map(Text::things)
    }

    /// The things that the texts of `design` use.
    pub fn used_by(&self, design: &str) -> FxHashSet<Thing<'a>> {
        let uses = |it: &&Text<'a>| it.design == design && !matches!(it.role, Role::Declares(_));
        self.texts.iter().filter(uses).flat_map(Text::things).collect()
    }
}

impl<'a> Text<'a> {
    pub fn things(&self) -> impl Iterator<Item = Thing<'a>> {
        self.mentions.iter().flat_map(|it| it.things.iter().copied())
    }

    /// How `mention` is spelt.
    pub fn spelling(&self, mention: &Mention<'_>) -> &str {
        &self.text[mention.range.clone()]
    }

    /// The text with the new spelling that `change` gives for some names, if there is any.
    pub fn respelt(&self, change: impl Fn(&Mention<'a>) -> Option<String>) -> Option<String> {
        let changes = self.mentions.iter().filter_map(|it| Some((it.range.clone(), change(it)?)));
        let changes: Vec<_> = changes.collect();
        (!changes.is_empty()).then(|| spliced(&self.text, changes))
    }
}

/// `text` with some ranges replaced, which are in order. One that overlaps an earlier one is skipped.
pub fn spliced(text: &str, changes: impl IntoIterator<Item = (Range<usize>, String)>) -> String {
    let (mut new, mut copied) = (String::new(), 0);
    for (range, replacement) in changes {
        if range.start >= copied {
            new.extend([&text[copied..range.start], &replacement]);
            copied = range.end;
        }
    }
    new + &text[copied..]
}

/// The names in the drawings and tables of `document` that stand for nothing, each after its
/// design. Contracts, conditions and code are left to elaboration.
pub fn dangling(document: &Document) -> Vec<(String, String)> {
    Survey::of(document).dangling()
}

impl Survey<'_> {
    /// As [`dangling`].
    pub fn dangling(&self) -> Vec<(String, String)> {
        let is_loose = |text: &&Text<'_>| {
            let in_index = |it: &Mention<'_>| {
                let before = &text.text[..it.range.start];
                before.matches('[').count() > before.matches(']').count()
            };
            let joins = matches!(text.role, Role::Ports | Role::Needs);
            (text.role.is_bare() || joins)
                && text.mentions.iter().any(|it| it.things.is_empty() && !in_index(it))
        };
        self.texts.iter().filter(is_loose).map(|it| (it.design.into(), it.text.clone())).collect()
    }
}
