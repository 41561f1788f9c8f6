//! Runs the steps of a system from a flat list of operations, on machine words where they fit.

use num_traits::ToPrimitive;
use rustc_hash::FxHashMap;
use tenon_core::term::{Op, Sort, Term, Value, Var, evaluate};

use crate::solver::{Assignment, Work};
use crate::system::System;

/// A number with more bits is taken as a sign that the run grows without bound.
const WIDEST: u64 = 2048;

/// A value. A Boolean, an integer or a bit-vector is a word if it fits one without its sign bit.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Cell {
    Word(i64),
    Other(Box<Value>),
}

impl Cell {
    /// The cell for `value`.
    pub fn new(value: Value) -> Self {
        let word = match &value {
            Value::Bool(truth) => Some(i64::from(*truth)),
            Value::Bits(_, bits) => bits.to_i64(),
            Value::Int(number) => number.to_i64(),
            _ => None,
        };
        word.map_or_else(|| Self::Other(Box::new(value)), Self::Word)
    }

    /// Its value, which is of `sort`.
    pub fn value(&self, sort: Sort) -> Value {
        match (self, sort) {
            (Self::Other(value), _) => (**value).clone(),
            (Self::Word(word), Sort::Bool) => Value::Bool(*word != 0),
            (Self::Word(word), Sort::Bits(width)) => Value::Bits(width, word.unsigned_abs().into()),
            (Self::Word(word), _) => Value::Int((*word).into()),
        }
    }

    /// Whether this is `true`.
    pub fn is_true(&self) -> bool {
        matches!(self, Self::Word(1))
    }

    fn is_huge(&self) -> bool {
        let Self::Other(value) = self else { return false };
        match &**value {
            Value::Int(number) => number.bits() > WIDEST,
            Value::Real(number) => number.numer().bits() + number.denom().bits() > WIDEST,
            _ => false,
        }
    }
}

struct Operation {
    op: Op,
    result: usize,
    operands: [usize; 3],
}

/// A system, ready to run. A state has a cell for each latch, and a step one for each input.
pub struct Simulator {
    /// The inputs.
    pub inputs: Vec<Var>,
    /// The initial state.
    pub initial: Vec<Cell>,
    operations: Vec<Operation>,
    /// The latches, the inputs, then all other terms.
    cells: Vec<Cell>,
    sorts: Vec<Sort>,
    next: Vec<usize>,
    /// The targets, the constraint, then the watched terms.
    roots: Vec<usize>,
    constraint: usize,
    /// In two-hundredths of a unit of work, since it was last paid for.
    work: Work,
}

impl Simulator {
    /// A simulator that also computes `watched`, which are terms over the latches.
    pub fn new(system: &System, watched: &[Term]) -> Self {
        let (terms, inputs) = (&system.terms, system.inputs());
        let roots = [&system.roots(), watched].concat();
        let others =
            terms.post_order(system.latches.values().map(|it| it.next).chain(roots.clone()));
        let others = others.into_iter().filter(|&it| terms.variable_of(it).is_none());
        let all: Vec<_> = system.latches.keys().chain(&inputs).copied().chain(others).collect();
        let position: FxHashMap<_, _> = all.iter().copied().zip(0..).collect();
        let operation = |term: &Term| {
            let node = terms.node(*term);
            let operand = |at: usize| {
                node.operands().get(at).or(node.operands().first()).map(|it| position[it])
            };
            Some(Operation {
                op: node.op,
                result: position[term],
                operands: [operand(0)?, operand(1)?, operand(2)?],
            })
        };
        Self {
            inputs: inputs.iter().filter_map(|&it| terms.variable_of(it)).collect(),
            initial: system.latches.keys().map(|&it| Cell::new(system.initial_value(it))).collect(),
            operations: all.iter().filter_map(operation).collect(),
            cells: all
                .iter()
                .map(|&it| terms.value(it).cloned().map_or(Cell::Word(0), Cell::new))
                .collect(),
            sorts: all.iter().map(|&it| terms.sort(it)).collect(),
            next: system.latches.values().map(|it| position[&it.next]).collect(),
            roots: roots.iter().map(|it| position[it]).collect(),
            constraint: system.targets.len(),
            work: 30 * all.len() as Work,
        }
    }

    /// Computes the step from `state` with `inputs`.
    pub fn step(&mut self, state: &[Cell], inputs: &[Cell]) {
        self.cells
            .iter_mut()
            .zip(state.iter().chain(inputs))
            .for_each(|(cell, new)| cell.clone_from(new));
        self.work += 30 + (self.operations.len() + 2 * state.len() + 2 * inputs.len()) as Work;
        for &Operation { op, result, operands } in &self.operations {
            let [a, b, c] = operands.map(|at| &self.cells[at]);
            let quick = match (op, a, b) {
                (Op::Ite, ..) => Some(if a.is_true() { b } else { c }.clone()),
                (_, &Cell::Word(a), &Cell::Word(b)) => {
                    on_words(op, a, b, self.sorts[operands[1]], self.sorts[result]).map(Cell::Word)
                }
                _ => None,
            };
            self.cells[result] = quick.unwrap_or_else(|| {
                self.work += 40;
                let values: Vec<_> = operands[..op.arity()]
                    .iter()
                    .map(|&at| self.cells[at].value(self.sorts[at]))
                    .collect();
                Cell::new(evaluate(op, &values.iter().collect::<Vec<_>>()))
            });
        }
    }

    /// Whether the step reaches `target`.
    pub fn reaches(&self, target: usize) -> bool {
        self.cells[self.roots[target]].is_true()
    }

    /// The values of the watched terms, in the state that the step is from.
    pub fn watched(&self) -> impl Iterator<Item = &Cell> {
        self.roots[self.constraint + 1..].iter().map(|&at| &self.cells[at])
    }

    /// The state after the step, unless the constraint fails or a number grows too large.
    pub fn next(&self) -> Option<Vec<Cell>> {
        let next = self.next.iter().map(|&at| &self.cells[at]);
        (self.reaches(self.constraint) && !next.clone().any(Cell::is_huge))
            .then(|| next.cloned().collect())
    }

    /// `inputs` by their variables.
    pub fn assignment(&self, inputs: &[Cell]) -> Assignment {
        let values =
            inputs.iter().zip(&self.sorts[self.next.len()..]).map(|(cell, &sort)| cell.value(sort));
        Assignment(self.inputs.iter().copied().zip(values).collect())
    }

    /// The work since the last call.
    pub fn take_work(&mut self) -> Work {
        let whole = self.work / 200;
        self.work %= 200;
        whole
    }
}

/// `op` on words, if that is easy. `last` is the sort of the last operand.
fn on_words(op: Op, a: i64, b: i64, last: Sort, result: Sort) -> Option<i64> {
    let mask = match result {
        Sort::Bool => 1,
        Sort::Bits(width @ ..63) => (1 << width) - 1,
        Sort::Int => -1,
        _ => return None,
    };
    let word = match (op, last) {
        (Op::Not, _) => !a,
        (Op::And, _) => a & b,
        (Op::Or, _) => a | b,
        (Op::Xor, _) => a ^ b,
        (Op::Eq, _) => i64::from(a == b),
        (Op::Lt, _) => i64::from(a < b),
        (Op::Le, _) => i64::from(a <= b),
        (Op::Neg, _) => a.checked_neg()?,
        (Op::Add, _) => a.checked_add(b)?,
        (Op::Sub, _) => a.checked_sub(b)?,
        (Op::Mul, _) => a.checked_mul(b)?,
        (Op::ZeroExtend(_), _) => a,
        (Op::Extract { low, .. }, _) => a.unbounded_shr(low),
        (Op::Concat, Sort::Bits(width)) => a << width | b,
        _ => return None,
    };
    Some(word & mask)
}
