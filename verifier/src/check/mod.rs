//! The checker. Engines only propose evidence; a [`Proof`] or a [`Counterexample`] is made here
//! and nowhere else.

pub mod breach;
pub mod network;
mod running;
pub mod symbolic;
pub mod temporal;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};
use tenon_core::program::{ClauseId, Program};
use tenon_core::run::{Interpreter, Stop, Trace};
use tenon_core::term::Value;

use crate::Fault;
use crate::claim::{Claim, Harness};
use crate::encode::Unrolling;
use crate::solver::{Answer, Budget, Solver};
pub use running::{Argument, Checker, replay_run};

/// That a goal never fails, as long as its premises hold.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Proof {
    given: Vec<ClauseId>,
    relied: Vec<ClauseId>,
    on_essentials: bool,
    strict: Vec<ClauseId>,
}

impl Proof {
    fn empty() -> Self {
        Self { given: vec![], relied: vec![], on_essentials: false, strict: vec![] }
    }

    /// The premises that it assumes of the step that it checks, or of the whole run. The others it
    /// assumes only of what came earlier.
    pub fn strict(&self) -> impl Iterator<Item = ClauseId> {
        self.strict.iter().copied()
    }

    /// The premises that another proof might do without.
    pub fn given(&self) -> &[ClauseId] {
        &self.given
    }

    /// Whether it also rests on every essential goal of its claim. A network has these in
    /// proportion to its size, so to list them in each proof would be quadratic.
    pub fn rests_on_essentials(&self) -> bool {
        self.on_essentials
    }

    /// All premises but those.
    pub fn premises(&self) -> impl Iterator<Item = ClauseId> {
        self.given.iter().chain(&self.relied).copied()
    }
}

/// A run that the interpreter has seen break a goal.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Counterexample(Trace, #[serde(skip)] Option<Script>);

/// How to make a run of a repeating step again.
#[derive(Clone, Debug)]
struct Script {
    /// The values of its havocs.
    choices: Vec<Value>,
    steps: usize,
    /// The step from which the rest repeats for ever.
    repeats_from: Option<usize>,
}

impl Counterexample {
    /// The run.
    pub fn trace(&self) -> &Trace {
        &self.0
    }

    /// The run.
    pub fn into_trace(self) -> Trace {
        self.0
    }
}

/// Accepts an unrolling of a claim's proof harness if no run leaves it and none breaks `goals`.
pub fn complete_unwinding(
    solver: &mut Solver,
    budget: Budget,
    claim: &Claim,
    unrolling: &Unrolling,
    goals: &[ClauseId],
) -> Result<Vec<Proof>, Fault> {
    let leaves = unrolling.incompleteness(&mut solver.terms);
    let breaks = unrolling.violation(&mut solver.terms, goals);
    for formula in [leaves, breaks] {
        if !matches!(solver.check(formula, budget)?, Answer::Unsatisfiable) {
            return Err(Fault("an unwinding failed its re-check".into()));
        }
    }
    let siblings: FxHashSet<_> = claim.goals.iter().copied().collect();
    let proof = |&goal: &ClauseId| {
        let (given, relied) = unrolling.premises(goal, &siblings);
        Proof {
            given: given.to_vec(),
            relied: relied.to_vec(),
            on_essentials: false,
            strict: vec![],
        }
    };
    Ok(goals.iter().map(proof).collect())
}

/// Accepts the values of a run's havocs if the interpreter, given them, breaks `goal`.
pub fn replay(
    program: &Program,
    harness: Harness,
    steps: usize,
    choices: &[Value],
    goal: ClauseId,
    excluded: &[ClauseId],
) -> Result<Counterexample, Fault> {
    let mut choices = choices.iter().cloned();
    let mut interpreter = Interpreter::new(program, |_: &_| choices.next());
    interpreter.watched.insert(goal);
    interpreter.excluded.extend(excluded);
    let mut procedures = [harness.setup].into_iter().chain((0..steps).map(|_| harness.step));
    let end = procedures.try_for_each(|procedure| interpreter.run_round(procedure));
    broken(program, goal, end, interpreter.trace)
}

/// Accepts the trace of a run in which only `goal` was watched, if it ended with a failure.
fn broken(
    program: &Program,
    goal: ClauseId,
    end: Result<(), Stop>,
    trace: Trace,
) -> Result<Counterexample, Fault> {
    match end {
        Err(Stop::Failed(_)) => Ok(Counterexample(trace, None)),
        end => {
            let name = &program[goal].name;
            Err(Fault(format!("a counterexample to {name} failed its replay: {end:?}")))
        }
    }
}
