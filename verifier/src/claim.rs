//! What the engines are asked: whether some clauses can fail in a closed program.

use serde::{Deserialize, Serialize};
use tenon_core::network::Network;
use tenon_core::program::{ClauseId, Data, ProcedureId, Program};
use tenon_core::temporal::Temporal;
use tenon_core::term::{Term, Type, Var};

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
    /// If `proof` repeats, every variable that it may change.
    pub state: Vec<Var>,
    /// For an operation of a composite, what inference is about.
    pub interface: Option<Interface>,
    /// If the claim is about a network: that. The procedures of `proof` then have no bodies.
    pub network: Option<Linked>,
    /// If that network sees called components by their contracts: the same with their implementations.
    pub real_network: Option<Linked>,
    /// If the claim is about temporal contracts: those, with the calls of their behaviours resolved.
    pub temporal: Option<Temporal>,
}

impl Claim {
    /// A claim about `proof` that has no goals yet.
    pub fn of(proof: Harness) -> Self {
        let (real, goals, state, interface, network, real_network, temporal) = Default::default();
        Self { proof, real, goals, state, interface, network, real_network, temporal }
    }
}

/// A network whose calls have been resolved, with what planning has learnt of its procedures.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Linked {
    /// The network.
    pub network: Network,
    /// The clauses that its procedures assume.
    pub given: Vec<ClauseId>,
    /// The clauses that they rely on, apart from the claim's own essential goals.
    pub relied: Vec<ClauseId>,
    /// Whether one of them has a loop.
    pub has_loops: bool,
    /// Whether one of them may discard a run or end it.
    pub may_stop: bool,
    /// The places and the variables that make up a state, as opposed to those that end with a step.
    pub lasting: Vec<Var>,
    /// Whether a check may run before the first step.
    pub checks_set_up: bool,
}

/// What a caller can see of an operation, as it is once the step has run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Interface {
    /// Fails wherever the operation is entered.
    pub entered: ClauseId,
    /// The time that the call took.
    pub duration: Term,
    /// The inputs, the old state, the outputs and the state.
    pub scalars: Vec<Observed>,
}

/// A scalar of an operation's interface.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Observed {
    /// As a postcondition writes it, such as `old(Tank.mass)`.
    pub name: String,
    /// Its value.
    pub data: Data,
    /// The values that it can have.
    pub ty: Type,
    /// Whether it was fixed at the call, as an input or as old state.
    pub at_call: bool,
}
