//! From a file to text that the parser takes, with the annotations beside it and a way back to
//! what the user wrote.

mod annotation;
mod columns;
mod depth;
mod macros;
mod preprocess;
mod scan;
mod token;
mod written;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tenon_core::source::{Diagnostic, Position};

pub use annotation::Clause;
pub use depth::with_stack;
pub use preprocess::fault_of;
pub use scan::is_harmless;
pub use token::{Class, tokens};

use super::options::Options;

/// A preprocessed file.
#[derive(Debug, Default)]
pub struct Source {
    /// Plain C, without comments or directives.
    pub text: String,
    /// The clauses that stand before each offset of the text.
    pub annotations: BTreeMap<usize, Vec<Clause>>,
    /// From which offsets on `#pragma pack` limits alignment, and to what.
    pub packing: Vec<(usize, Option<u64>)>,
    /// The user's macros without parameters, expanded; empty unless they were asked for.
    pub macros: Vec<(String, String)>,
    /// At least the depth of its syntax tree.
    pub depth: usize,
    /// The offset, line and column of each token.
    marks: Vec<(usize, u32, u32)>,
    /// From which offsets on the text comes from which file; never empty.
    files: Vec<(usize, Arc<Path>)>,
}

impl Source {
    /// Where byte `offset` of the text was written.
    pub fn position(&self, offset: usize) -> Position {
        let mark = self.marks.partition_point(|mark| mark.0 <= offset).saturating_sub(1);
        let (offset, line, column) = self.marks.get(mark).copied().unwrap_or((0, 1, 1));
        let file = self.files.partition_point(|file| file.0 <= offset) - 1;
        Position { file: self.files[file].1.clone(), line, column }
    }
}

/// Preprocesses `files`.
pub fn read(
    files: &[PathBuf],
    options: &Options,
    with_macros: bool,
) -> Result<Vec<Source>, Diagnostic> {
    let first = files.first().map_or(Path::new(""), AsRef::as_ref);
    let headers = preprocess::unpack_headers()
        .map_err(|error| fault_of(first, format!("cannot write the standard headers: {error}")))?;
    let read = |file: &PathBuf| {
        let output = preprocess::preprocess(file, options, headers.path())?;
        scan::scan(&output, file, headers.path(), with_macros)
    };
    files.iter().map(read).collect()
}
