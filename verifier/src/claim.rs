//! What the engines are asked: whether some clauses can fail in a closed program.

use serde::{Deserialize, Serialize};
use tenon_core::program::{ClauseId, ProcedureId, Program};
use tenon_core::term::Term;

/// A program whose calls have all been resolved to bodies, and the claims about it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Problem {
    /// The program.
    pub program: Program,
    /// The claims.
    pub claims: Vec<Claim>,
}

/// A closed program: a set-up, then a step.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Harness {
    /// Runs once.
    pub setup: ProcedureId,
    /// Runs next.
    pub step: ProcedureId,
    /// Whether the step may run any number of times, instead of once.
    pub repeats: bool,
}

/// The checks of one operation, which share their unrolling.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Claim {
    /// Covers every real run: it starts from any state, and calls contracts.
    pub proof: Harness,
    /// Has only real runs: it starts from the initial state, and calls implementations. It is
    /// absent where `proof` has only real runs too.
    pub real: Option<Harness>,
    /// The clauses to check. One of the sanity kind is sane when it can fail.
    pub goals: Vec<ClauseId>,
    /// The scalars that a postcondition can name, as it would write them.
    pub observed: Vec<Observed>,
}

/// A scalar of an operation's interface.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Observed {
    /// As a postcondition writes it, such as `old(Tank.mass)`.
    pub name: String,
    /// Its value once the step has run.
    pub term: Term,
    /// Whether it was fixed at the call, as an input or as old state.
    pub at_call: bool,
}
