//! C with ACSL contracts, read bit-precisely for a [`Target`].
//!
//! `text` preprocesses, `check` makes a typed `tree`, `flow` follows its pointers, and `lower`
//! writes procedures.

mod arithmetic;
mod check;
mod flow;
mod interface;
mod lower;
mod options;
mod shape;
mod text;
mod tree;
mod unit;

use std::path::PathBuf;

use tenon_core::program::Program;
use tenon_core::source::Diagnostic;
use tenon_core::system::{Component, Model};

pub use interface::{
    Annotation, Constant, Direction, Entry, Function, Global, Lowered, LoweredGlobal, Parameter,
    Passing, Port, Shape, Wrapper,
};
pub use options::{Options, Target};
pub use unit::Unit;

use crate::syntax::did_you_mean;
use tree::{ObjectId, Tree};

/// The checks of C files: an operation for `main` and for each function with a contract, or for
/// `top` alone.
pub fn model(
    files: &[PathBuf],
    options: &Options,
    top: Option<&str>,
) -> Result<Model, Vec<Diagnostic>> {
    let tree = unit::read(files, options, false).map_err(|fault| vec![fault])?;
    let (mut program, mut operations, mut faults) = (Program::default(), vec![], vec![]);
    for function in
        entries(&tree, top).map_err(|message| vec![text::fault_of(&files[0], message)])?
    {
        match lower::operation(&mut program, &tree, function) {
            Ok(operation) => operations.push(operation),
            Err(fault) if faults.contains(&fault) => {}
            Err(fault) => faults.push(fault),
        }
    }
    let components = vec![Component { operations, ..Component::default() }];
    if faults.is_empty() { Ok(Model { program, components }) } else { Err(faults) }
}

fn entries(tree: &Tree, top: Option<&str>) -> Result<Vec<ObjectId>, String> {
    let functions = || tree.file_scope().filter(|it| it.1.has_body(&tree.types));
    if let Some(top) = top {
        let missing = || {
            format!(
                "there is no function `{top}`{}",
                did_you_mean(top, functions().map(|it| &it.1.name))
            )
        };
        return tree.function_named(top).map(|it| vec![it]).ok_or_else(missing);
    }
    let mut entries: Vec<_> = functions()
        .filter(|it| it.1.contract.is_some() || it.1.name == "main")
        .map(|it| it.0)
        .collect();
    // No annotation goes unchecked, even in a function that none of those calls.
    let reached = flow::reach(tree, entries.clone());
    entries.extend(
        functions().filter(|it| it.1.makes_claims && !reached.contains(&it.0)).map(|it| it.0),
    );
    if entries.is_empty() {
        return Err("there is no `main` and no function with an ACSL contract; name a function with `--top`".into());
    }
    Ok(entries)
}
