//! Lustre, in the dialects of Kind 2, JKind and lustrec.
//!
//! `read` builds a tree. `lower` evaluates one node of it, inlining each call, into a network of
//! scalar equations and memories, which it then puts in causal order.

mod interface;
mod lower;
mod read;
mod shape;
mod sources;
#[cfg(test)]
mod tests;
mod tree;

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;
use tenon_core::program::Program;
use tenon_core::source::{Diagnostic, Position};
use tenon_core::system::{Component, Model};

pub use interface::{Lowered, Node, Parameter, Port};
pub use shape::Shape;

use crate::syntax::did_you_mean;
use lower::Lowering;
use sources::Sources;
use tree::{Expr, Fallible, Tree};

/// The checks of Lustre files: a running component for `top`, or for each `--%MAIN` node, or else
/// for each node that nothing calls.
pub fn model(files: &[PathBuf], top: Option<&str>) -> Result<Model, Vec<Diagnostic>> {
    Unit::read(files)?.model(top)
}

/// Lustre files that have been read, with all that they include.
#[derive(Debug)]
pub struct Unit {
    tree: Tree,
    sources: Sources,
}

impl Unit {
    /// Reads `files` as one program.
    pub fn read(files: &[PathBuf]) -> Result<Self, Vec<Diagnostic>> {
        read::read(files).map(|(tree, sources)| Self { tree, sources })
    }

    /// The files, and those that they include.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.sources.paths()
    }

    /// The names of the nodes and functions, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.tree.nodes.keys().map(String::as_str)
    }

    /// The header of the node `name`. It fails where the inputs do not have fixed shapes.
    pub fn node(&self, name: &str) -> Result<Node, Vec<Diagnostic>> {
        let node = self.find(name)?;
        let (inputs, outputs) = self.lowering(&mut Program::default(), |it| it.header(node))?;
        Ok(Node {
            name: name.to_owned(),
            position: self.sources.position(node.name.span),
            main: is_main(node),
            called: self.callees().any(|callee| callee == name),
            imported: node.body.is_none(),
            inputs,
            outputs,
        })
    }

    /// Adds a fresh copy of the node `name` to `program`, for a caller that sets its inputs. What
    /// the node assumes of them is checked, as at any other call.
    pub fn lower(&self, program: &mut Program, name: &str) -> Result<Lowered, Vec<Diagnostic>> {
        let node = self.find(name)?;
        self.lowering(program, |it| it.embedded(node))
    }

    /// Adds a fresh copy of the node `name` to `program`, as a component that runs by itself.
    pub fn component(
        &self,
        program: &mut Program,
        name: &str,
    ) -> Result<Component, Vec<Diagnostic>> {
        let node = self.find(name)?;
        Ok(self.lowering(program, |it| it.component(node))?.0)
    }

    /// The nodes that are marked `--%MAIN`, or else those that nothing calls.
    pub fn roots(&self) -> Vec<&str> {
        let (all, called) = (self.tree.nodes.values(), self.callees().collect::<FxHashSet<_>>());
        let has_main = all.clone().any(is_main);
        let is_root = |it: &&tree::Node| {
            if has_main { is_main(it) } else { !called.contains(&*it.name.text) }
        };
        all.filter(is_root).map(|it| &*it.name.text).collect()
    }

    fn model(&self, top: Option<&str>) -> Result<Model, Vec<Diagnostic>> {
        let named = match top {
            Some(name) => vec![self.find(name)?],
            None => self.tree.nodes.values().filter(|it| is_main(it)).collect(),
        };
        if named.is_empty() {
            return self.model_of_uncalled();
        }
        let mut model = Model::default();
        for node in named {
            model.components.push(self.lowering(&mut model.program, |it| it.component(node))?.0);
        }
        Ok(model)
    }

    fn model_of_uncalled(&self) -> Result<Model, Vec<Diagnostic>> {
        let called: FxHashSet<_> = self.callees().collect();
        // A node that is called, but from no uncalled one, must not go unchecked.
        let mut nodes: Vec<_> = self.tree.nodes.values().collect();
        nodes.sort_by_key(|node| called.contains(&*node.name.text));
        let (mut model, mut covered) = (Model::default(), FxHashSet::default());
        for node in nodes {
            if covered.contains(&*node.name.text) {
                continue;
            }
            match self.lowering(&mut model.program, |it| it.component(node)) {
                Ok((component, inlined)) => {
                    model.components.push(component);
                    covered.extend(inlined);
                }
                // A library's node over arrays of any length needs no component if it claims nothing.
                Err(_)
                    if self.lowering(&mut Program::default(), |it| it.has_checks(node))
                        == Ok(false) => {}
                Err(faults) => return Err(faults),
            }
        }
        Ok(model)
    }

    fn lowering<'a, 'p, T>(
        &'a self,
        program: &'p mut Program,
        work: impl FnOnce(Lowering<'a, 'p>) -> Fallible<T>,
    ) -> Result<T, Vec<Diagnostic>> {
        let result = Lowering::new(&self.tree, &self.sources, program).and_then(work);
        result.map_err(|fault| vec![self.sources.diagnostic(fault)])
    }

    fn find(&self, name: &str) -> Result<&tree::Node, Vec<Diagnostic>> {
        self.tree.nodes.get(name).ok_or_else(|| {
            let file = self.files().next().unwrap_or(Path::new("")).into();
            let message = format!("there is no node `{name}`{}", did_you_mean(name, self.names()));
            vec![Diagnostic::new(Position { file, line: 1, column: 1 }, message)]
        })
    }

    fn callees(&self) -> impl Iterator<Item = &str> {
        self.tree.expressions.iter().filter_map(|(expr, _)| match expr {
            Expr::Call(call) => Some(&*call.callee.text),
            _ => None,
        })
    }
}

fn is_main(node: &tree::Node) -> bool {
    node.body.as_ref().is_some_and(|body| body.main)
}
