//! The files that hold a run: Tenon's own, VCD and CSV.

mod saved;
mod table;
mod vcd;

use std::path::{Path, PathBuf};

pub use saved::Saved;
pub use table::{is_column, read_table};

use crate::diagram::waves;
use crate::session::Recording;

/// The extension of Tenon's own.
pub const EXTENSION: &str = "trace";

/// A kind of file.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Trace,
    Vcd,
    Csv,
}

impl Format {
    /// The format that the extension of `file` names.
    pub fn of(file: &Path) -> Option<Self> {
        let extension = file.extension()?;
        let known = [(EXTENSION, Self::Trace), ("vcd", Self::Vcd), ("csv", Self::Csv)];
        known.into_iter().find(|it| extension.eq_ignore_ascii_case(it.0)).map(|it| it.1)
    }

    /// The bytes of `file`, for a `run` of the model in `sources`.
    pub fn encode(
        self,
        run: &Recording,
        sources: &[PathBuf],
        file: &Path,
    ) -> Result<Vec<u8>, String> {
        match self {
            Self::Trace => Saved::of(run, sources, file).encode().map_err(|it| it.to_string()),
            Self::Vcd => vcd::encode(run, &waves(run)).map_err(|it| it.to_string()),
            Self::Csv => table::encode(run).map_err(|it| it.to_string()),
        }
    }
}
