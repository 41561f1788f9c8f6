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

use rustc_hash::FxHashSet;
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
    let mut entries = entries(&tree, top).map_err(|it| vec![text::fault_of(&files[0], it)])?;
    // No annotation goes unchecked, even in a function that no entry calls.
    let annotated = tree.file_scope().filter(|it| top.is_none() && it.1.makes_claims);
    let mut others: Vec<_> = annotated.map(|it| it.0).filter(|it| !entries.contains(it)).collect();
    let (mut called, mut handed_over) = (FxHashSet::default(), FxHashSet::default());
    loop {
        for function in entries {
            match lower::operation(&mut program, &tree, function) {
                Ok(checked) => {
                    operations.push(checked.operation);
                    called.extend(checked.called);
                    handed_over.extend(checked.handed_over);
                }
                Err(fault) if faults.contains(&fault) => {}
                Err(fault) => faults.push(fault),
            }
        }
        let is_left = |it: &mut ObjectId| !called.contains(it) || handed_over.contains(it);
        entries = others.extract_if(.., is_left).collect();
        if entries.is_empty() || !faults.is_empty() {
            break;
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
    let entries: Vec<_> = functions()
        .filter(|it| it.1.contract.is_some() || it.1.name == "main")
        .map(|it| it.0)
        .collect();
    if entries.is_empty() && !functions().any(|it| it.1.makes_claims) {
        return Err("there is no `main` and no function with an ACSL contract; name a function with `--top`".into());
    }
    Ok(entries)
}
