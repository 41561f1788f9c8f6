//! From a document to a model: names, types, and diagnostics with their places.

mod assist;
mod interface;
mod propose;

use std::path::PathBuf;

use tenon_core::source::Diagnostic;
use tenon_core::system::Model;

pub use assist::{Direction, Pin, channel_sources, names_in_scope, pins, rename_in_expression};
pub use interface::{Offered, offered_operations};
pub use propose::propose_channels;

use crate::document::Document;

/// What the command line may change about how a project is read.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The folder that the paths in the document are relative to.
    pub folder: PathBuf,
    /// Only this design and what it is built from; by default all designs.
    pub top: Option<String>,
    /// Replaces the project's target.
    pub target: Option<String>,
    /// Further folders to search for headers.
    pub include: Vec<PathBuf>,
    /// Further macros.
    pub defines: Vec<String>,
}

/// The meaning of `document`, or all that is wrong with it.
pub fn elaborate(_document: &Document, _options: &Options) -> Result<Model, Vec<Diagnostic>> {
    Ok(Model::default())
}
