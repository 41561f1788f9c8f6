//! Proves that some expressions cannot all be true, in the steps that `Refutation.v` checks. It is
//! clause learning over places and comparisons, with the expressions kept as they are.

mod arithmetic;
mod conflict;
mod search;
mod truths;

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::expr::{Expr, Literal};
pub use search::refute;
pub use truths::Truths;

/// An inequality that follows from comparisons.
pub enum Cut {
    /// An equation gives two inequalities; this says which.
    Fact(Expr, bool),
    /// A sum of positive multiples.
    Mix(i128, Rc<Cut>, i128, Rc<Cut>),
}

/// Why some literals cannot all be true.
#[derive(Clone)]
pub enum Reason {
    /// This hypothesis or learned clause would be false.
    Given(Expr),
    /// Of two numbers one is less, unless they are equal.
    Order(Expr, Expr),
    /// What a quotient and a remainder are.
    Division(Expr, i128),
    Arithmetic(Rc<Cut>),
}

/// The literals of `absurd` imply each of `steps`, and then `last` fails.
pub struct Lesson {
    pub absurd: Vec<Literal>,
    /// The clause that is learned, if it has several literals.
    pub clause: Option<Expr>,
    pub steps: Vec<(Literal, Reason)>,
    pub last: Reason,
}

/// Lessons, of which the last assumes nothing.
#[derive(Default)]
pub struct Refutation(pub Vec<Lesson>);

impl Refutation {
    /// The hypotheses and clauses that it uses.
    pub fn used(&self) -> FxHashSet<Expr> {
        self.0.iter().flat_map(Lesson::used).collect()
    }
}

impl Lesson {
    fn used(&self) -> impl Iterator<Item = Expr> {
        let reasons = self.steps.iter().map(|it| &it.1).chain([&self.last]);
        reasons.filter_map(|it| if let Reason::Given(expr) = it { Some(*expr) } else { None })
    }
}

/// What is found out about some hypotheses.
pub enum Answer {
    Refuted(Refutation),
    /// Nothing was found against these truths of the atoms.
    Open(Truths),
    /// The work ran out.
    Unknown,
}
