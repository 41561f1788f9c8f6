//! Evaluates a node, and each call in it, to terms over one variable for each scalar signal.
//! Types are checked on the way, so each call may have its own array lengths and type arguments.

mod call;
mod claims;
mod clocks;
mod compound;
mod contract;
mod equations;
mod expression;
mod functions;
mod memory;
mod network;
mod operators;
mod quantify;
mod root;
mod scope;
mod types;

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::program::{Named, Program};
use tenon_core::source::MAX_NESTING;
use tenon_core::term::{Op, Term, Terms, Var};

use super::Shape;
use super::sources::Sources;
use super::tree::{ExprId, Fallible, Span, Tree, TypeId};
use crate::syntax::with_stack;
use clocks::Rate;
use functions::{Application, Twins};
use memory::{Clock, Memories};
use network::Network;
use scope::{Scope, ScopeId};

/// The most scalars in a value, and the most calls in a node with all its calls inlined.
const MAX_PARTS: usize = 1_000_000;
/// The most expressions that are evaluated for one node, and the most terms and signals it makes.
const MAX_WORK: usize = 20_000_000;

/// One flow: a shape, and a term for each of its scalars.
#[derive(Clone, Debug)]
struct Value {
    shape: Shape,
    leaves: Rc<[Term]>,
}

impl Value {
    fn scalar(shape: Shape, term: Term) -> Self {
        Self { shape, leaves: [term].into() }
    }

    fn bool(term: Term) -> Self {
        Self::scalar(Shape::Bool, term)
    }
}

/// The scalars of all `values`, in order.
fn leaves(values: &[Value]) -> Vec<Term> {
    values.iter().flat_map(|it| it.leaves.iter().copied()).collect()
}

/// What an expression may depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Purity {
    Constant,
    Function,
    Node,
}

/// Where an expression is evaluated.
#[derive(Clone, Copy, Debug)]
struct Context<'a> {
    scope: ScopeId,
    purity: Purity,
    /// An index into [`Lowering::instances`].
    instance: usize,
    /// The clock of the instance.
    base: Clock,
    /// The clock of the expression, by name and as terms.
    rate: Rate<'a>,
    clock: Clock,
    /// Whether nothing uses the value in the first step of `clock`.
    guarded: bool,
}

impl Context<'_> {
    fn new(scope: ScopeId, purity: Purity) -> Self {
        let (base, rate) = (Clock::ALWAYS, Rate::Base);
        Self { scope, purity, instance: 0, base, rate, clock: base, guarded: false }
    }

    fn unguarded(self) -> Self {
        Self { guarded: false, ..self }
    }
}

/// The lowering of one node with all its calls.
pub struct Lowering<'a, 'p> {
    tree: &'a Tree,
    sources: &'a Sources,
    program: &'p mut Program,
    scopes: Vec<Scope<'a>>,
    network: Network,
    memories: Memories,
    /// The calls, each with the instance that makes it; the first is the node itself.
    instances: Vec<(usize, String)>,
    /// The nodes, contracts and types that are being expanded.
    expanding: Vec<Span>,
    inlined: FxHashSet<&'a str>,
    global_shapes: FxHashMap<TypeId, Shape>,
    /// By their declarations, since all instances of a node share one.
    free_constants: FxHashMap<Span, Vec<Value>>,
    /// The values of partial operations where they are undefined, by their operands.
    undefined: FxHashMap<Vec<Term>, Value>,
    /// By the function's name and the types of its scalars.
    applications: IndexMap<functions::Key<'a>, Vec<Application>>,
    twins: Twins<'a>,
    /// The quantifiers for which a single arbitrary instance is enough to check a claim.
    witnessed: FxHashSet<ExprId>,
    clause_names: FxHashMap<String, usize>,
    shown: Vec<Named>,
    work: usize,
    /// Stands in for the lengths that are free constants, which are otherwise refused.
    trial_length: Option<usize>,
}

impl<'a, 'p> Lowering<'a, 'p> {
    pub fn new(tree: &'a Tree, sources: &'a Sources, program: &'p mut Program) -> Fallible<Self> {
        let mut lowering = Self {
            tree,
            sources,
            program,
            scopes: vec![Scope::default()],
            network: Network::default(),
            memories: Memories::default(),
            instances: vec![(0, String::new())],
            expanding: vec![],
            inlined: FxHashSet::default(),
            global_shapes: FxHashMap::default(),
            free_constants: FxHashMap::default(),
            undefined: FxHashMap::default(),
            applications: IndexMap::default(),
            twins: Twins::default(),
            witnessed: FxHashSet::default(),
            clause_names: FxHashMap::default(),
            shown: vec![],
            work: 0,
            trial_length: None,
        };
        tree.constants.iter().try_for_each(|it| lowering.bind_constant(ScopeId::GLOBAL, it))?;
        Ok(lowering)
    }

    fn terms(&mut self) -> &mut Terms {
        &mut self.program.terms
    }

    fn read(&mut self, shape: Shape, vars: &[Var]) -> Value {
        Value { shape, leaves: vars.iter().map(|&var| self.terms().var(var)).collect() }
    }

    /// The variables of a value that was declared.
    fn vars(&self, value: &Value) -> Vec<Var> {
        let var = |&leaf: &Term| match self.program.terms.node(leaf).op {
            Op::Var(var) => Some(var),
            _ => None,
        };
        value.leaves.iter().filter_map(var).collect()
    }

    fn named(&mut self, name: impl Into<String>, value: &Value) -> Named {
        (name.into(), value.shape.data(self.terms(), &value.leaves))
    }

    /// Counts `amount` of work, so that a small file cannot take all time and memory.
    fn spend(&mut self, amount: usize, span: Span) -> Fallible<()> {
        self.work += amount;
        match self.work > MAX_WORK {
            true => Err(span.fault(format!(
                "with its calls and arrays expanded, this is larger than the limit of {MAX_WORK} operations"
            ))),
            false => Ok(()),
        }
    }

    /// Expands what is declared at `declaration` where `name` is used, unless it is recursive.
    fn expand<T>(
        &mut self,
        declaration: Span,
        name: &super::tree::Name,
        work: impl FnOnce(&mut Self) -> Fallible<T>,
    ) -> Fallible<T> {
        if self.expanding.contains(&declaration) {
            return Err(name.span.fault(format!("`{}` is defined in terms of itself", name.text)));
        }
        if self.expanding.len() > MAX_NESTING {
            return Err(name
                .span
                .fault(format!("this nests deeper than the limit of {MAX_NESTING} levels")));
        }
        self.expanding.push(declaration);
        let result = with_stack(|| work(self));
        self.expanding.pop();
        result
    }
}

/// `shape`, unless its values would be too large or too deep.
fn limited(shape: Shape, span: Span) -> Fallible<Shape> {
    match shape.extent() {
        (depth, _) if depth > MAX_NESTING => {
            Err(span
                .fault(format!("this type nests deeper than the limit of {MAX_NESTING} levels")))
        }
        (_, parts) if parts > MAX_PARTS => {
            Err(span.fault(format!("this has more than the limit of {MAX_PARTS} scalars")))
        }
        _ => Ok(shape),
    }
}

/// A shape for both `expected` and `found`.
fn common(expected: &Shape, found: &Shape, span: Span) -> Fallible<Shape> {
    let mismatch =
        || format!("expected `{}`, but this is `{}`", expected.widened(), found.widened());
    expected.join(found).ok_or_else(|| span.fault(mismatch()))
}

/// Checks that `found` things are as many as `expected`.
fn same_count(expected: usize, found: usize, what: &str, span: Span) -> Fallible<()> {
    let plural = if expected == 1 { "" } else { "s" };
    match expected == found {
        true => Ok(()),
        false => Err(span.fault(format!("expected {expected} {what}{plural}, but found {found}"))),
    }
}
