//! C with ACSL contracts, read bit-precisely for a [`Target`].

mod interface;
mod options;

use std::path::PathBuf;

use tenon_core::program::Program;
use tenon_core::source::{Diagnostic, Place};
use tenon_core::system::Model;

pub use interface::{
    Annotation, Constant, Direction, Entry, Function, Global, Lowered, LoweredGlobal, Parameter,
    Passing, Port, Shape, Wrapper,
};
pub use options::{Options, Target};

/// The checks of C files: an operation for `main` and for each function with a contract, or for
/// `top` alone.
pub fn model(
    _files: &[PathBuf],
    _options: &Options,
    _top: Option<&str>,
) -> Result<Model, Vec<Diagnostic>> {
    Err(unavailable())
}

/// C files that have been read and linked.
#[derive(Debug)]
pub struct Unit {}

impl Unit {
    /// Reads `files` as one program.
    pub fn read(_files: &[PathBuf], _options: &Options) -> Result<Self, Vec<Diagnostic>> {
        Err(unavailable())
    }

    /// The functions that have a body, in order.
    pub fn functions(&self) -> Vec<Function> {
        vec![]
    }

    /// The variables at file scope that have a shape, in order.
    pub fn globals(&self) -> Vec<Global> {
        vec![]
    }

    /// The enumerators at file scope, and the user's macros that stand for numbers.
    pub fn constants(&self) -> Vec<Constant> {
        vec![]
    }

    /// The `typedef` names and the tags at file scope that have a shape, which ports may name.
    pub fn types(&self) -> Vec<(String, Shape)> {
        vec![]
    }

    /// Adds a fresh copy of all that `entries` reach to `program`.
    pub fn lower(
        &self,
        _program: &mut Program,
        _entries: &[Entry],
    ) -> Result<Lowered, Vec<Diagnostic>> {
        Err(unavailable())
    }
}

fn unavailable() -> Vec<Diagnostic> {
    vec![Diagnostic::new(Place::default(), "C cannot be read yet")]
}
