//! Where things were written, and what is wrong with them.

use std::fmt;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// The largest input file, in bytes.
pub const MAX_FILE_BYTES: u64 = 256 << 20;
/// The deepest nesting of expressions, statements, connectors or composites.
pub const MAX_NESTING: usize = 512;

/// A point in a text file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Position {
    /// The file, as it can be opened from the working folder.
    pub file: Arc<Path>,
    /// Counted from 1.
    pub line: u32,
    /// In characters, counted from 1.
    pub column: u32,
}

impl Position {
    /// The position of byte `offset` of `text`.
    pub fn at_offset(file: Arc<Path>, text: &str, offset: usize) -> Self {
        let before = &text[..text.floor_char_boundary(offset)];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        Self {
            file,
            line: before.matches('\n').count() as u32 + 1,
            column: before[line_start..].chars().count() as u32 + 1,
        }
    }

    /// The position without the file's folder, such as `tank.c:12:9`.
    pub fn short(&self) -> String {
        let name = self.file.file_name().unwrap_or_default();
        format!("{}:{}:{}", name.display(), self.line, self.column)
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file.display(), self.line, self.column)
    }
}

/// A value in a project, which need not have been saved yet.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Place {
    /// The JSON keys and array indices that lead to the value.
    pub keys: Vec<String>,
    /// The bytes that are meant, where the value is a text.
    pub range: Option<Range<usize>>,
}

impl Place {
    /// The place one key further in.
    #[must_use]
    pub fn child(&self, key: impl ToString) -> Self {
        let mut keys = self.keys.clone();
        keys.push(key.to_string());
        Self { keys, range: None }
    }

    /// A part of the text at this place.
    #[must_use]
    pub fn within(&self, range: Range<usize>) -> Self {
        Self { keys: self.keys.clone(), range: Some(range) }
    }
}

/// Where the user wrote something.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Origin {
    /// In a source file.
    File(Position),
    /// In the project.
    Project(Place),
}

impl From<Position> for Origin {
    fn from(position: Position) -> Self {
        Self::File(position)
    }
}

impl From<Place> for Origin {
    fn from(place: Place) -> Self {
        Self::Project(place)
    }
}

/// A fault in the input.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Diagnostic {
    /// The cause, as a sentence without a capital or a full stop.
    pub message: String,
    /// Where the fault is.
    pub origin: Origin,
}

impl Diagnostic {
    /// A fault at `origin`.
    pub fn new(origin: impl Into<Origin>, message: impl Into<String>) -> Self {
        Self { message: message.into(), origin: origin.into() }
    }
}

/// Reads a UTF-8 file without its byte-order mark.
pub fn read_text(path: &Path) -> std::io::Result<String> {
    if std::fs::metadata(path)?.len() > MAX_FILE_BYTES {
        return Err(std::io::Error::other("the file is larger than the limit of 256 MiB"));
    }
    let text = std::fs::read_to_string(path)?;
    Ok(text.strip_prefix('\u{feff}').map(str::to_owned).unwrap_or(text))
}
