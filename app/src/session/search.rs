//! Finding text, in one source or in the whole project.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde_json::{Value, json};
use tenon_core::source::{Origin, Place, Position};

use super::Session;
use super::sources::read_exactly;
use super::typing::in_word;

/// A search stops after this many hits. Freeing many more would take a whole frame.
pub const MOST_HITS: usize = 2000;
/// How many bytes of a text are shown before a hit.
const CONTEXT: usize = 48;

/// What to look for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pattern {
    /// The text, which stands for itself.
    pub text: String,
    /// Whether capitals differ from small letters.
    pub exact_case: bool,
    /// Whether a match must not be part of a longer name.
    pub whole_word: bool,
}

impl Pattern {
    /// Its matches in `text`, in order.
    pub fn matches(&self, text: &str) -> Vec<Range<usize>> {
        if self.text.is_empty() {
            return vec![];
        }
        let folded = (!self.exact_case).then(|| [text, &self.text].map(fold));
        let [haystack, needle] = folded.as_ref().map_or([text, &self.text], |[a, b]| [a, b]);
        let is_alone = |it: &Range<usize>| {
            !text[..it.start].ends_with(in_word) && !text[it.end..].starts_with(in_word)
        };
        let found = haystack.match_indices(needle).map(|(at, _)| at..at + needle.len());
        found.filter(|it| !self.whole_word || is_alone(it)).collect()
    }
}

/// `text` in small letters, with every character at the byte where it was.
fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let small = |it: char| it.to_lowercase().find(|small| small.len_utf8() == it.len_utf8());
    text.chars().map(|it| small(it).unwrap_or(it)).collect()
}

/// A match in the project.
pub struct Hit {
    /// Where it is.
    pub origin: Origin,
    /// The text before it, itself, and the text after it.
    pub excerpt: [String; 3],
}

impl Hit {
    fn new(origin: impl Into<Origin>, text: &str, found: Range<usize>) -> Self {
        let before =
            &text[text.floor_char_boundary(found.start.saturating_sub(CONTEXT))..found.start];
        let after = &text[found.end..text.floor_char_boundary(found.end + 4 * CONTEXT)];
        let excerpt = [before.trim_start(), &text[found], after.trim_end()];
        Self {
            origin: origin.into(),
            excerpt: excerpt.map(|it| it.replace(['\r', '\n', '\t'], " ")),
        }
    }
}

/// The keys of the file format under which things are listed by the names that the user gave.
static TABLES: LazyLock<HashSet<String>> = LazyLock::new(|| {
    let schema = serde_json::from_str(include_str!("../../../assets/tenon.schema.json"));
    let schema: Value = schema.unwrap_or_default();
    let (mut pending, mut tables) = (vec![&schema], HashSet::new());
    while let Some(value) = pending.pop() {
        pending.extend(value.as_array().into_iter().flatten());
        for (key, inner) in value.as_object().into_iter().flatten() {
            tables.extend(inner["additionalProperties"].is_object().then(|| key.clone()));
            pending.push(inner);
        }
    }
    tables
});

fn search_value(
    pattern: &Pattern,
    value: &Value,
    place: &Place,
    is_table: bool,
    hits: &mut Vec<Hit>,
) {
    match value {
        _ if hits.len() >= MOST_HITS => {}
        Value::String(text) => {
            let found = pattern.matches(text).into_iter().take(MOST_HITS);
            hits.extend(found.map(|it| Hit::new(place.within(it.clone()), text, it)));
        }
        Value::Array(elements) => (elements.iter().enumerate())
            .for_each(|(index, it)| search_value(pattern, it, &place.child(index), false, hits)),
        Value::Object(entries) => {
            for (key, inner) in
                entries.iter().filter(|it| !place.keys.is_empty() || it.0 != "layout")
            {
                let place = place.child(key);
                let in_name = is_table.then(|| pattern.matches(key).into_iter().next());
                hits.extend(in_name.flatten().map(|it| Hit::new(place.clone(), key, it)));
                search_value(pattern, inner, &place, !is_table && TABLES.contains(key), hits);
            }
        }
        _ => {}
    }
}

fn search_file(pattern: &Pattern, file: &Path, text: &str, hits: &mut Vec<Hit>) {
    for (line, text) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
        for found in pattern.matches(text).into_iter().take(MOST_HITS.saturating_sub(hits.len())) {
            let position = Position { line, ..Position::at_offset(file.into(), text, found.start) };
            hits.push(Hit::new(position, text, found));
        }
    }
}

impl Session {
    /// The sources of the project, the files that they include, and the file that it was made from.
    pub fn files(&self) -> BTreeSet<PathBuf> {
        let designs = &self.document().designs;
        let listed = designs.values().flat_map(|it| it.sources()).map(|it| self.folder().join(it));
        let included = self.analysis.outlines.values().flat_map(|it| &it.included).cloned();
        let opened = self.opened_file().filter(|_| self.file().is_none());
        listed.chain(included).chain(opened.map(PathBuf::from)).collect()
    }

    /// The work of searching the project as it is now, with its unsaved changes.
    pub fn search(&self, pattern: Pattern) -> impl FnOnce() -> Vec<Hit> + Send + use<> {
        let (document, files, open) = (self.document().clone(), self.files(), self.sources.texts());
        move || {
            let mut hits = vec![];
            search_value(&pattern, &json!(document), &Place::default(), false, &mut hits);
            let files = files.iter().filter_map(|it| it.canonicalize().ok());
            for file in BTreeSet::from_iter(files.chain(open.keys().cloned())) {
                // Only what the editor can open is searched.
                let text = open.get(&file).cloned().or_else(|| read_exactly(&file).ok());
                search_file(&pattern, &file, &text.unwrap_or_default(), &mut hits);
            }
            hits.truncate(MOST_HITS);
            hits
        }
    }
}
