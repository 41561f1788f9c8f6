//! Lustre as a design sees it: nodes with typed ports, and one tick of a node as statements.

use tenon_core::program::{ClauseId, Data, Named, Statement};
use tenon_core::source::Position;
use tenon_core::term::{Term, Terms, Var};

use super::Shape;

/// The header of a node or a function.
#[derive(Clone, Debug)]
pub struct Node {
    /// Its name.
    pub name: String,
    /// Where it is declared.
    pub position: Position,
    /// Whether it is marked `--%MAIN`.
    pub main: bool,
    /// Whether anything in the files calls it.
    pub called: bool,
    /// Whether it has no body.
    pub imported: bool,
    /// Its inputs, in order.
    pub inputs: Vec<Parameter>,
    /// Its outputs, in order.
    pub outputs: Vec<Parameter>,
}

/// An input or an output of a [`Node`].
#[derive(Clone, Debug)]
pub struct Parameter {
    /// Its name.
    pub name: String,
    /// Its values.
    pub shape: Shape,
    /// Whether it is `const`, and so keeps its first value.
    pub constant: bool,
    /// Where it is declared.
    pub position: Position,
}

/// A variable of a node in a program.
#[derive(Clone, Debug)]
pub struct Port {
    /// Its name.
    pub name: String,
    /// Its values.
    pub shape: Shape,
    /// Its current value.
    pub data: Data,
    /// One for each leaf of `data`. A havoc of an input's gives it any value of its shape.
    pub vars: Vec<Var>,
}

impl Port {
    /// The assignments that give the port `value`, which has its shape. Machine integers wrap.
    pub fn set(&self, terms: &mut Terms, value: &Data) -> Vec<(Var, Term)> {
        value.assigned_to(terms, &self.vars)
    }
}

/// A node with all its calls inlined, as flat equations over variables of its own.
///
/// A tick sets the inputs, and runs `compute`, `assume`, `checks` and `advance` in that order.
#[derive(Clone, Debug)]
pub struct Lowered {
    /// The inputs.
    pub inputs: Vec<Port>,
    /// The outputs, which `compute` sets. They keep their values until the next tick.
    pub outputs: Vec<Port>,
    /// What a trace shows besides: the locals, the free constants and each uninitialised `pre`.
    pub shown: Vec<Named>,
    /// All that lasts from one tick to the next.
    pub state: Vec<Var>,
    /// Sets up `state`, from whatever it held.
    pub initialise: Vec<Statement>,
    /// A havoc or an assignment for each scalar signal, after those that it reads.
    pub compute: Vec<Statement>,
    /// The assertions, and what the parts without a body promise.
    pub assume: Vec<Statement>,
    /// The properties, contracts and ranges, of the node and of each call.
    pub checks: Vec<ClauseId>,
    /// Those of `checks` that the node's own contract assumes of its caller.
    pub expected: Vec<ClauseId>,
    /// Moves `state` on.
    pub advance: Statement,
}

impl Lowered {
    /// The ports and then [`Self::shown`], as a trace shows a tick.
    pub fn signals(&self) -> Vec<Named> {
        let ports = self.inputs.iter().chain(&self.outputs);
        ports.map(|it| (it.name.clone(), it.data.clone())).chain(self.shown.clone()).collect()
    }

    /// One tick on inputs that are set, with `before_checks` between assumptions and checks.
    pub fn tick(&self, before_checks: impl IntoIterator<Item = Statement>) -> Vec<Statement> {
        let start = self.compute.iter().chain(&self.assume).cloned();
        let checks = self.checks.iter().map(|&it| Statement::Check(it));
        start.chain(before_checks).chain(checks).chain([self.advance.clone()]).collect()
    }
}
