//! From text to a document, with a position for every fault.

use std::fmt;
use std::path::Path;

use rustc_hash::FxHashSet;
use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use tenon_core::source::{Diagnostic, Place, Position, read_text};

use super::Places;
use crate::document::{Document, FORMAT_VERSION};

/// Reads the project file at `path`.
pub fn load(path: &Path) -> Result<Document, Diagnostic> {
    let text = read_text(path).map_err(|error| {
        let start = Position::at_offset(path.into(), "", 0);
        Diagnostic::new(start, format!("cannot read the file: {error}"))
    })?;
    parse(&text, path)
}

/// Reads the text of a project file; `path` only names it in messages.
pub fn parse(text: &str, path: &Path) -> Result<Document, Diagnostic> {
    let fault = |error| explain(&error, text, path);
    let outline: Outline = serde_json::from_str(text).map_err(fault)?;
    let version = match outline {
        Outline::Object { version: Some(version) } => version,
        _ => 0,
    };
    if version != u64::from(FORMAT_VERSION) {
        let message = if version == 0 {
            format!(
                "a project is a JSON object with the format version `\"tenon\": {FORMAT_VERSION}`"
            )
        } else {
            format!("format version {version} needs a newer Tenon; this one reads {FORMAT_VERSION}")
        };
        let position = Places::new(text.into(), path).locate(&Place::default().child("tenon"));
        return Err(Diagnostic::new(position, message));
    }
    serde_json::from_str(text).map_err(fault)
}

fn explain(error: &serde_json::Error, text: &str, path: &Path) -> Diagnostic {
    let lines = text.split_inclusive('\n').take(error.line().saturating_sub(1));
    let offset = lines.map(str::len).sum::<usize>() + error.column().saturating_sub(1);
    let full = error.to_string();
    let cause = full.rsplit_once(" at line ").map_or(&*full, |(cause, _)| cause);
    let message = match cause {
        "recursion limit exceeded" => "the JSON is nested too deeply".to_owned(),
        _ if error.is_data() => cause.replacen("unknown field", "unknown key", 1),
        _ => format!("broken JSON: {}", cause.replace("EOF", "the file ends")),
    };
    Diagnostic::new(Position::at_offset(path.into(), text, offset), message)
}

/// What a first pass keeps of a JSON value. The pass refuses duplicate keys, of which a map would
/// silently drop one, and finds the version before a newer format's keys can be called misspelt.
enum Outline {
    Object { version: Option<u64> },
    Natural(u64),
    Other,
}

impl<'de> Deserialize<'de> for Outline {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::Other)
    }
}

macro_rules! ignore {
    ($($method:ident($($ty:ty)?)),*) => {
        $(fn $method<E>(self $(, _: $ty)?) -> Result<Self, E> { Ok(Self::Other) })*
    };
}

impl<'de> Visitor<'de> for Outline {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    ignore!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_f64(f64), visit_str(&str));

    fn visit_u64<E>(self, number: u64) -> Result<Self, E> {
        Ok(Self::Natural(number))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<Self, A::Error> {
        while elements.next_element::<Self>()?.is_some() {}
        Ok(Self::Other)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self, A::Error> {
        let (mut seen, mut version) = (FxHashSet::default(), None);
        while let Some(key) = entries.next_key::<String>()? {
            if seen.contains(&key) {
                return Err(A::Error::custom(format!("the key `{key}` appears twice")));
            }
            if let ("tenon", Self::Natural(number)) = (key.as_str(), entries.next_value()?) {
                version = Some(number);
            }
            seen.insert(key);
        }
        Ok(Self::Object { version })
    }
}
