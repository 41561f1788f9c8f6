//! A solver whose giving up ends the inference.

use tenon_core::term::Term;

use crate::Fault;
use crate::solver::{Answer, Assignment, Budget, Solver};

/// The work that one query may take.
const BUDGET: Budget = Budget(200_000_000);

/// Why nothing is inferred.
pub enum Obstacle {
    /// A limit, as a sentence.
    Limit(&'static str),
    /// An internal error.
    Fault(Fault),
}

/// A solver that must answer.
#[derive(Default)]
pub struct Oracle {
    /// The solver.
    pub solver: Solver,
}

impl Oracle {
    /// Values that make `formula` true, if there are any.
    pub fn model(&mut self, formula: Term) -> Result<Option<Assignment>, Obstacle> {
        match self.solver.check(formula, BUDGET).map_err(Obstacle::Fault)? {
            Answer::Satisfiable(model) => Ok(Some(model)),
            Answer::Unsatisfiable => Ok(None),
            Answer::Unknown => Err(Obstacle::Limit("the solver gave up")),
        }
    }

    /// Whether `formula` can be true.
    pub fn is_possible(&mut self, formula: Term) -> Result<bool, Obstacle> {
        Ok(self.model(formula)?.is_some())
    }

    /// Whether `conclusion` follows from `premises`.
    pub fn entails(&mut self, premises: &[Term], conclusion: Term) -> Result<bool, Obstacle> {
        let denied = self.solver.terms.not(conclusion);
        let formula = self.solver.terms.all(premises.iter().copied().chain([denied]));
        Ok(!self.is_possible(formula)?)
    }
}
