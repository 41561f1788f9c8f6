//! Bounded model checking: asks one unrolling which of many goals it can break.

use std::rc::Rc;

use tenon_core::program::ClauseId;
use tenon_core::term::Value;

use crate::Fault;
use crate::check::{self, Proof};
use crate::claim::Claim;
use crate::encode::{Depth, Subject, Unrolling, unroll};
use crate::solver::{Answer, Budget, Solver};

/// An unrolling with the solver that holds its formulas.
pub struct Search {
    solver: Solver,
    unrolling: Unrolling,
    budget: Budget,
}

/// What an unrolling says of some goals. The rest were too hard.
#[derive(Default)]
pub struct Found {
    /// Goals, each with the havocs of a run that breaks it.
    pub broken: Vec<(ClauseId, Rc<[Value]>)>,
    /// Groups of goals that no run breaks.
    pub cleared: Vec<Vec<ClauseId>>,
}

impl Search {
    /// Unrolls `subject`.
    pub fn new(subject: &Subject<'_>, depth: Depth, budget: Budget) -> Self {
        let mut solver = Solver::default();
        let unrolling = unroll(subject, depth, &mut solver.terms);
        Self { solver, unrolling, budget }
    }

    /// Whether the unrolling was cut short by its size.
    pub fn is_exhausted(&self) -> bool {
        self.unrolling.exhausted
    }

    /// Whether no run goes on past the unrolling.
    pub fn is_complete(&mut self) -> Result<bool, Fault> {
        let formula = self.unrolling.incompleteness(&mut self.solver.terms);
        Ok(matches!(self.solver.check(formula, self.budget)?, Answer::Unsatisfiable))
    }

    /// Asks for all goals at once, and then for each alone if that is too hard.
    pub fn examine(&mut self, goals: Vec<ClauseId>) -> Result<Found, Fault> {
        let mut found = Found::default();
        let mut pending = vec![(goals, self.budget)];
        while let Some((mut group, budget)) = pending.pop() {
            if group.is_empty() {
                continue;
            }
            let formula = self.unrolling.violation(&mut self.solver.terms, &group);
            match self.solver.check(formula, budget)? {
                Answer::Unsatisfiable => found.cleared.push(group),
                Answer::Satisfiable(model) => {
                    let (broken, choices) = self.unrolling.run_in(&self.solver.terms, &model);
                    let choices: Rc<[Value]> = choices.into();
                    let hit = group.extract_if(.., |goal| broken.contains(goal));
                    found.broken.extend(hit.map(|goal| (goal, choices.clone())));
                    pending.push((group, budget));
                }
                Answer::Unknown if group.len() > 1 => {
                    let share = Budget(budget.0 / group.len().min(16) as u32 * 2);
                    pending.extend(group.into_iter().rev().map(|goal| (vec![goal], share)));
                }
                Answer::Unknown => {}
            }
        }
        Ok(found)
    }

    /// Hands a complete unrolling that clears `goals` to the checker.
    pub fn prove(&mut self, claim: &Claim, goals: &[ClauseId]) -> Result<Vec<Proof>, Fault> {
        check::complete_unwinding(&mut self.solver, self.budget, claim, &self.unrolling, goals)
    }
}
