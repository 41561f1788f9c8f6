//! Interned expressions. Every operator is total, and [`evaluate`] is its meaning.

mod build;
mod evaluate;
mod op;
mod simplify;
mod sort;
mod value;
mod walk;

use std::hash::Hash;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};

pub use evaluate::evaluate;
pub use op::{Op, Rounding};
pub use sort::{Element, INDEX_BITS, Precision, Sort, Type};
pub use value::{ArrayValue, Value};
pub use walk::{Domain, Walker};

/// A handle to an expression in a [`Terms`] arena. Equal handles are equal expressions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Term(u32);

impl Term {
    /// `false`, in every arena.
    pub const FALSE: Self = Self(0);
    /// `true`, in every arena.
    pub const TRUE: Self = Self(1);

    /// The position in the arena; operands come before the terms that use them.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A handle to a [`Variable`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Var(u32);

impl Var {
    /// The position in the order of declaration.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A named cell.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Variable {
    /// For people; it need not be unique.
    pub name: String,
    /// Its sort, and what an arbitrary value of it may be.
    pub ty: Type,
}

/// One operator with its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Node {
    /// The operator.
    pub op: Op,
    /// The sort of the result.
    pub sort: Sort,
    operands: [Term; 3],
}

impl Node {
    /// As many operands as the operator takes.
    pub fn operands(&self) -> &[Term] {
        &self.operands[..self.op.arity()]
    }
}

/// The arena that holds terms and their variables.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Terms {
    nodes: IndexSet<Node, FxBuildHasher>,
    constants: IndexSet<Value, FxBuildHasher>,
    variables: Vec<Variable>,
    /// For each variable its term, or `false` until that is made. It spares a look-up by hash.
    readings: Vec<Term>,
}

impl Default for Terms {
    fn default() -> Self {
        let (nodes, constants, variables, readings) = Default::default();
        let mut terms = Self { nodes, constants, variables, readings };
        terms.constant(Value::Bool(false));
        terms.constant(Value::Bool(true));
        terms
    }
}

impl Terms {
    /// Makes a new variable.
    pub fn declare(&mut self, name: impl Into<String>, ty: Type) -> Var {
        self.variables.push(Variable { name: name.into(), ty });
        self.readings.push(Term::FALSE);
        Var(self.variables.len() as u32 - 1)
    }

    /// The declaration of `var`.
    pub fn variable(&self, var: Var) -> &Variable {
        &self.variables[var.index()]
    }

    /// The variable that `term` reads, if that is all it does.
    pub fn variable_of(&self, term: Term) -> Option<Var> {
        match self.node(term).op {
            Op::Var(var) => Some(var),
            _ => None,
        }
    }

    /// How many variables have been declared.
    pub fn variable_count(&self) -> usize {
        self.variables.len()
    }

    /// All variables, in the order of their declaration.
    pub fn variables(&self) -> impl Iterator<Item = Var> + use<> {
        (0..self.variables.len() as u32).map(Var)
    }

    /// How many terms the arena holds.
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    /// The term that reads `var`.
    pub fn var(&mut self, var: Var) -> Term {
        if self.readings[var.index()] == Term::FALSE {
            let sort = self.variable(var).ty.sort();
            self.readings[var.index()] = self.intern(Op::Var(var), sort, &[]);
        }
        self.readings[var.index()]
    }

    /// The term for a scalar `value`. Arrays are built with [`Op::Fill`] and [`Op::Store`].
    pub fn constant(&mut self, value: Value) -> Term {
        let sort = value.sort();
        let index = self.constants.insert_full(value).0 as u32;
        self.intern(Op::Constant(index), sort, &[])
    }

    /// Applies `op`, and simplifies the result.
    ///
    /// # Panics
    /// If the operands do not have the sorts that `op` takes, which is a bug in the caller.
    pub fn apply(&mut self, op: Op, operands: &[Term]) -> Term {
        let mut sorts = [Sort::Bool; 3];
        for (sort, &operand) in sorts.iter_mut().zip(operands) {
            *sort = self.sort(operand);
        }
        let sorts = &sorts[..operands.len()];
        let Some(sort) = op.result(sorts) else { panic!("{op:?} does not take {sorts:?}") };
        if let Some(folded) = self.fold(op, operands) {
            return folded;
        }
        let mut ordered = [Term::FALSE; 3];
        ordered[..operands.len()].copy_from_slice(operands);
        let rank = |term: Term| (self.value(term).is_some(), term);
        if op.is_commutative() && rank(ordered[0]) > rank(ordered[1]) {
            ordered.swap(0, 1);
        }
        let ordered = &ordered[..operands.len()];
        self.simplify(op, sort, ordered).unwrap_or_else(|| self.intern(op, sort, ordered))
    }

    /// The operator and operands of `term`.
    pub fn node(&self, term: Term) -> Node {
        self.nodes[term.index()]
    }

    /// The sort of `term`.
    pub fn sort(&self, term: Term) -> Sort {
        self.nodes[term.index()].sort
    }

    /// The value of `term`, if it is a constant.
    pub fn value(&self, term: Term) -> Option<&Value> {
        match self.nodes[term.index()].op {
            Op::Constant(index) => Some(&self.constants[index as usize]),
            _ => None,
        }
    }

    fn fold(&mut self, op: Op, operands: &[Term]) -> Option<Term> {
        let value = match *operands {
            _ if op == Op::Fill => return None,
            [a] => evaluate(op, &[self.value(a)?]),
            [a, b] => evaluate(op, &[self.value(a)?, self.value(b)?]),
            _ => return None,
        };
        Some(self.constant(value))
    }

    fn intern(&mut self, op: Op, sort: Sort, given: &[Term]) -> Term {
        let mut operands = [Term::FALSE; 3];
        operands[..given.len()].copy_from_slice(given);
        Term(self.nodes.insert_full(Node { op, sort, operands }).0 as u32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nodes_stay_small() {
        assert_eq!(size_of::<Term>(), 4);
        assert!(size_of::<Node>() <= 36);
    }

    #[test]
    fn equal_expressions_share_a_handle() {
        let mut terms = Terms::default();
        let [x, y] = ["x", "y"].map(|name| terms.declare(name, Type::INT));
        let [x, y] = [x, y].map(|var| terms.var(var));
        assert_eq!(terms.add(x, y), terms.add(y, x));
        assert_ne!(terms.sub(x, y), terms.sub(y, x));
    }

    #[test]
    fn a_long_chain_is_walked_without_recursion() {
        let mut terms = Terms::default();
        let var = terms.declare("x", Type::INT);
        let x = terms.var(var);
        let sum = (0..200_000).fold(x, |sum, _| terms.add(sum, x));
        let one = terms.int(1);
        let total = terms.substitute(sum, |_, _| Some(one));
        assert_eq!(terms.value(total), Some(&Value::Int(200_001.into())));
    }
}
