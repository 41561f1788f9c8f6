//! BIP, in its dialects BIP2 and BIP1.
//!
//! `read` builds a [`tree`], which prints as BIP2. `resolve` looks up the names in the types that
//! the root is made of, once for each type. `lower` instantiates the root, and flattens it into a
//! network.

mod drawn;
mod fault;
mod lower;
mod print;
mod read;
mod resolve;
mod standard;
pub mod tree;
mod visit;

use std::path::PathBuf;

use tenon_core::program::Program;
use tenon_core::source::{Diagnostic, Origin};
use tenon_core::system::{Component, Model};

pub use drawn::{Evaluator, Text, Values, externs};
pub use fault::{Fallible, Fault};
pub use read::Unit;
pub use standard::standardise;
pub use visit::Names;

use resolve::Library;
use tree::{Instance, Package, Site};

/// The checks of BIP files. `top` is the root, as `Name` or `Name(arguments)`; by default it is the
/// one that the files name, or else the only type that no other is built from.
pub fn model(files: &[PathBuf], top: Option<&str>) -> Result<Model, Vec<Diagnostic>> {
    let unit = Unit::read(files, top).map_err(|fault| vec![fault])?;
    let mut program = Program::default();
    let root = component(&mut program, &unit.packages, &unit.root, &|site| unit.origin(site));
    Ok(Model { components: vec![root.map_err(|fault| vec![fault])?], program })
}

/// Adds the system `root` to `program`. Its type is looked up from the first of `packages`.
pub fn component(
    program: &mut Program,
    packages: &[Package],
    root: &Instance,
    locate: &dyn Fn(Site) -> Origin,
) -> Result<Component, Diagnostic> {
    let network = Library::new(packages).and_then(|library| {
        let ty = resolve::root(&library, root)?;
        lower::network(program, &library, &ty, root, locate)
    });
    let network = network.map_err(|fault| Diagnostic::new(locate(fault.site), fault.message))?;
    let name = root.ty.text.clone();
    Ok(Component { design: name.clone(), name, network: Some(network), ..Component::default() })
}
