//! The places of a document, as the sites of a BIP tree.

use tenon_core::source::{Diagnostic, Origin, Place};
use tenon_lang::bip::Fault;
use tenon_lang::bip::tree::{Name, Site};

/// Sites count the bytes of texts, one after another.
pub struct Sites {
    /// Each text with its first site, in rising order.
    texts: Vec<(usize, Place, String)>,
}

impl Sites {
    /// Sites for a translation, in which `otherwise` is the default site.
    pub fn new(otherwise: Place) -> Self {
        Self { texts: vec![(0, otherwise, String::new())] }
    }

    /// The site of the first byte of `text`, which is at `place`.
    pub fn of_text(&mut self, place: Place, text: &str) -> Site {
        let first = self.texts.last().map_or(0, |last| last.0 + last.2.len() + 1);
        self.texts.push((first, place, text.to_owned()));
        Site(first)
    }

    /// A site for all of `place`.
    pub fn of(&mut self, place: Place) -> Site {
        self.of_text(place, "")
    }

    /// The name `text`, which `place` holds or is the key of.
    pub fn name(&mut self, place: Place, text: &str) -> Name {
        Name { text: text.trim().to_owned(), site: self.of(place) }
    }

    /// The names that are listed at `place`.
    pub fn names(&mut self, place: &Place, texts: &[String]) -> Vec<Name> {
        texts.iter().enumerate().map(|(at, text)| self.name(place.child(at), text)).collect()
    }

    /// Where `site` is: in a text, the word or the symbol that begins there.
    pub fn origin(&self, Site(site): Site) -> Origin {
        let (first, place, text) = &self.texts[self.texts.partition_point(|it| it.0 <= site) - 1];
        if text.is_empty() {
            return place.clone().into();
        }
        let start = text.floor_char_boundary(site - first);
        let in_word = |it: &char| it.is_alphanumeric() || *it == '_';
        let word: usize = text[start..].chars().take_while(in_word).map(char::len_utf8).sum();
        place.within(start..text.ceil_char_boundary(start + word.max(1))).into()
    }

    pub fn diagnostic(&self, fault: Fault) -> Diagnostic {
        Diagnostic::new(self.origin(fault.site), fault.message)
    }
}
