//! From files to a tree. One grammar covers the spellings of Kind 2, JKind and lustrec.

mod body;
mod contract;
mod declarations;
mod expression;
mod lexer;
mod operand;
mod parser;
mod types;

use std::collections::VecDeque;
use std::path::PathBuf;

use rustc_hash::FxHashSet;
use tenon_core::source::{Diagnostic, Position, read_text};

use super::sources::Sources;
use super::tree::Tree;
use parser::Parser;

/// Reads `files` and what they include, each once. A file gives at most one fault.
pub fn read(files: &[PathBuf]) -> Result<(Tree, Sources), Vec<Diagnostic>> {
    let (mut tree, mut sources, mut faults) = (Tree::default(), Sources::default(), vec![]);
    let start = |path: &PathBuf| Position { file: path.as_path().into(), line: 1, column: 1 };
    let mut pending: VecDeque<_> = files.iter().map(|path| (path.clone(), start(path))).collect();
    let mut seen = FxHashSet::default();
    while let Some((path, named_at)) = pending.pop_front() {
        let text = match path.canonicalize().and_then(|real| Ok((read_text(&real)?, real))) {
            Ok((_, real)) if !seen.insert(real.clone()) => continue,
            Ok((text, _)) => text,
            Err(error) => {
                let message = format!("cannot read {}: {error}", path.display());
                faults.push(Diagnostic::new(named_at, message));
                continue;
            }
        };
        let (file, text) = sources.add(&path, text);
        match Parser::new(&mut tree, file, text).file() {
            Ok(included) => pending.extend(
                (included.iter())
                    .map(|it| (path.with_file_name(&it.text), sources.position(it.span))),
            ),
            Err(fault) => faults.push(sources.diagnostic(fault)),
        }
    }
    if faults.is_empty() { Ok((tree, sources)) } else { Err(faults) }
}
