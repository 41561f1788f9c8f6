//! Keeps the scalar globals of C as integers and Booleans between calls, so that the checks of
//! composites need no bit-vectors.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::program::{Data, ProcedureId, Program, Statement};
use tenon_core::term::{Op, Sort, Term, Terms, Var};
use tenon_lang::c::Lowered;

use crate::elaborate::types::type_holding;

/// For each variable of C that has one, its mirror and the term that gives the mirror its value.
#[derive(Default)]
pub struct Mirrors {
    mirrors: IndexMap<Var, (Var, Term)>,
    /// The value of each such variable, over its mirror.
    restored: FxHashMap<Var, Term>,
}

impl Mirrors {
    pub fn new(terms: &mut Terms, lowered: &Lowered) -> Self {
        let mut all = Self::default();
        let state: FxHashSet<_> = lowered.state.iter().copied().collect();
        for (name, leaf) in
            lowered.globals.iter().flat_map(|it| it.data.named_leaves(&it.global.name))
        {
            let Some(cell) = cell_of(terms, leaf) else { continue };
            let Op::Var(var) = terms.node(cell).op else { continue };
            if cell != leaf && state.contains(&var) && !all.mirrors.contains_key(&var) {
                let mirror = terms.declare(name, type_holding(terms, leaf));
                let value = terms.var(mirror);
                all.restored.insert(var, encode(terms, cell, value));
                all.mirrors.insert(var, (mirror, leaf));
            }
        }
        all
    }

    /// The variable that holds `var` between calls.
    pub fn keeper(&self, var: Var) -> Var {
        self.mirrors.get(&var).map_or(var, |it| it.0)
    }

    /// A value of C as it is between calls.
    pub fn kept(&self, terms: &mut Terms, data: &Data) -> Data {
        data.map(&mut |leaf| {
            let vars = terms.variables_in([leaf]);
            match vars.first().and_then(|var| self.mirrors.get(var)) {
                Some(&(mirror, source)) if source == leaf => terms.var(mirror),
                _ => terms.substitute(leaf, |_, var| self.restored.get(&var).copied()),
            }
        })
    }

    /// Gives C its state.
    pub fn restore(&self) -> Statement {
        Statement::Assign(self.mirrors.keys().map(|var| (*var, self.restored[var])).collect())
    }

    /// Takes back the state for which `changed` is true.
    pub fn keep(&self, changed: impl Fn(&Var) -> bool) -> Statement {
        Statement::Assign(self.mirrors.iter().filter(|it| changed(it.0)).map(|it| *it.1).collect())
    }
}

/// The assignment that makes the scalar `leaf` of a global read `value`.
pub fn store(terms: &mut Terms, leaf: Term, value: Term) -> Option<(Var, Term)> {
    let cell = cell_of(terms, leaf)?;
    let (node, value) = (terms.node(cell), encode(terms, cell, value));
    match (node.op, node.operands()) {
        (Op::Var(var), _) => Some((var, value)),
        (Op::Select, &[array, index]) => match terms.node(array).op {
            Op::Var(var) => Some((var, terms.apply(Op::Store, &[array, index, value]))),
            _ => None,
        },
        _ => None,
    }
}

/// The variable or array element that `leaf` reads as a whole.
fn cell_of(terms: &Terms, leaf: Term) -> Option<Term> {
    let node = terms.node(leaf);
    match (node.op, node.operands()) {
        (Op::Var(_) | Op::Select, _) => Some(leaf),
        (Op::SignedToInt | Op::UnsignedToInt, &[bits]) => cell_of(terms, bits),
        (Op::Not, &[truth]) if node.sort == Sort::Bool => cell_of(terms, truth),
        (Op::Eq, &[bits, constant]) if terms.value(constant).is_some() => {
            cell_of(terms, bits).filter(|&it| matches!(terms.sort(it), Sort::Bits(..=8)))
        }
        _ => None,
    }
}

fn encode(terms: &mut Terms, cell: Term, value: Term) -> Term {
    match (terms.sort(cell), terms.sort(value)) {
        (Sort::Bits(width), Sort::Int) => terms.apply(Op::IntToBits(width), &[value]),
        (Sort::Bits(width), Sort::Bool) => {
            let (one, zero) = (terms.bits(width, 1), terms.bits(width, 0));
            terms.ite(value, one, zero)
        }
        _ => value,
    }
}

/// The variables that a call of `root` may set.
pub fn written(program: &Program, root: ProcedureId) -> FxHashSet<Var> {
    let (mut vars, mut seen, mut pending) =
        (FxHashSet::default(), FxHashSet::default(), vec![root]);
    while let Some(procedure) = pending.pop() {
        let procedure = &program[procedure];
        vars.extend(&procedure.specification.writes);
        for statement in procedure.body.iter().flat_map(|body| body.statements()) {
            match statement {
                Statement::Assign(assignments) => vars.extend(assignments.iter().map(|it| it.0)),
                Statement::Havoc(var) => vars.extend([var]),
                Statement::Call(call) => {
                    vars.extend(call.inputs.iter().chain(&call.outputs).map(|it| it.0));
                    pending.extend(seen.insert(call.callee).then_some(call.callee));
                }
                _ => {}
            }
        }
    }
    vars
}
