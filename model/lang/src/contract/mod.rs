//! The meaning of contract expressions, as terms.
//!
//! Integers are mathematical. An operation that is undefined for some operands, such as a
//! division, adds to a separate condition of definedness, under the short-circuit rules of C.

mod access;
mod bits;
mod bounds;
mod call;
mod compare;
mod event;
mod lowering;
mod numbers;
mod print;
mod quantify;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use tenon_core::program::{Data, Named};
use tenon_core::term::{Term, Terms};

pub use bounds::{Bounds, bounds};
pub use call::FUNCTIONS;
pub use compare::describe;
pub use event::{event, flattened, occurs};
pub use lowering::Lowering;
pub use print::Printer;

use crate::syntax::{Dialect, ExprId, Fault, Tree};

/// When a name is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Moment {
    /// Where the expression is evaluated.
    Now,
    /// At the entry of the operation: inside `old(...)`.
    Entry,
}

/// A named expression with parameters.
#[derive(Debug)]
pub struct Predicate {
    /// The names of its arguments.
    pub parameters: Vec<String>,
    /// The tree that holds its body.
    pub tree: Rc<Tree>,
    /// Its body.
    pub body: ExprId,
}

/// What the names in an expression mean.
pub trait Scope: Sized {
    /// The rules of typing and arithmetic.
    const DIALECT: Dialect = Dialect::Contract;

    /// The arena to build terms in.
    fn terms(&mut self) -> &mut Terms;

    /// The value of a name, with Booleans, integers, reals or floats as its scalars. It is `None`
    /// if the name is unknown, and an error with the reason if it cannot be used here.
    fn lookup(&mut self, name: &str, moment: Moment) -> Result<Option<Rc<Data>>, String>;

    /// What `old` makes of a variable that a quantifier or a predicate has bound to `value`, if it
    /// had a value then. In ACSL such a variable is the same at every moment.
    fn at_entry(&mut self, value: &Rc<Data>) -> Option<Rc<Data>> {
        Some(value.clone())
    }

    /// The known names, from which to suggest one.
    fn names(&self) -> Vec<String>;

    /// The named predicate, if there is one.
    fn predicate(&self, _name: &str) -> Option<Rc<Predicate>> {
        None
    }

    /// Is offered every node first, and may give it a meaning of its own: this is how a language
    /// adds pointers, casts and binders.
    fn extend(
        _lowering: &mut Lowering<'_, Self>,
        _tree: &Tree,
        _id: ExprId,
    ) -> Result<Option<Data>, Fault> {
        Ok(None)
    }
}

/// A lowered expression.
#[derive(Clone, Debug)]
pub struct Lowered<T> {
    /// Its value, which means nothing where it is not defined.
    pub value: T,
    /// That no divisor is zero, no index is out of range, and so on.
    pub defined: Term,
    /// Its subexpressions, whose values explain a failure.
    pub parts: Vec<Named>,
}

impl Lowered<Term> {
    /// That the condition is defined and true.
    pub fn holds(&self, terms: &mut Terms) -> Term {
        terms.and(self.defined, self.value)
    }
}
