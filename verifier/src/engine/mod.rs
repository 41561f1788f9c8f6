//! The engines. None is trusted: each hands its evidence to the checker.

mod bmc;
mod induction;
mod invariants;
pub mod network;
mod pdr;
mod portfolio;
mod search;
mod unwind;

use serde::{Deserialize, Serialize};
use tenon_core::program::ClauseId;

use crate::Fault;
use crate::check::{Counterexample, Proof};
use crate::claim::Problem;
use crate::solver::Work;
pub use network::{Invariant, InvariantKind, Invariants};

/// Who found something.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Engine {
    #[default]
    Bmc,
    Induction,
    Invariants,
    Pdr,
    Explicit,
    Simulation,
    Structure,
}

impl Engine {
    /// Its name in reports.
    pub fn name(self) -> &'static str {
        ["bmc", "k-induction", "invariants", "pdr", "explicit", "simulation", "structure"]
            [self as usize]
    }
}

/// How much work a job may take. Each level allows four times as much as the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Effort(pub u32);

impl Effort {
    /// Beyond this, the solver's measure of work would overflow.
    pub const GREATEST: Self = Self(5);

    /// What each engine of a portfolio may do.
    fn work(self) -> Work {
        if self == Self::GREATEST { Work::MAX } else { 1_000_000 << (2 * self.0) }
    }
}

/// Some goals of one claim.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Job {
    /// How hard to try.
    pub effort: Effort,
    /// The index of the claim.
    pub claim: usize,
    /// The goals.
    pub goals: Vec<ClauseId>,
    /// If any, the job only seeks proofs that do without these premises.
    pub excluded: Vec<ClauseId>,
}

/// What is known of a goal.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Finding {
    /// It never fails.
    Holds(Proof),
    /// A real run breaks it.
    Fails(Counterexample),
    /// A run that contracts and invariants allow breaks it, and none of this many real calls does.
    Suspect(Counterexample, u32),
    /// It holds for this many rounds of each loop, or steps of a running component.
    HoldsFor(u32),
    /// The proofs of its claim that are not by search use these invariants. It says nothing of
    /// the goal itself.
    Uses(Box<Invariants>),
    /// This job cannot decide it.
    Undecided,
}

/// A finding, and whether more effort could change it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Update {
    /// The goal.
    pub goal: ClauseId,
    /// What is known of it.
    pub finding: Finding,
    /// Whether the goal needs no more work.
    pub settled: bool,
    /// Who found it.
    pub engine: Engine,
}

/// Works on `job` with up to `cores` cores, and tells `publish` each finding as it comes.
pub fn work(
    problem: &Problem,
    job: &Job,
    cores: usize,
    publish: &mut dyn FnMut(Update),
) -> Result<(), Fault> {
    if let Some(linked) = &problem.claims[job.claim].network {
        return network::work(problem, linked, job, cores, publish);
    }
    match problem.claims[job.claim].proof.repeats {
        true => portfolio::work(problem, job, cores, publish),
        false => unwind::work(problem, job, cores, publish),
    }
}
