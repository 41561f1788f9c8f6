//! The engines. None is trusted: each hands its evidence to the checker.

mod bmc;
pub mod choices;
mod induction;
mod invariants;
pub mod network;
mod pdr;
mod portfolio;
mod search;
mod symbolic;
mod temporal;
mod unwind;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tenon_core::program::{ClauseId, Kind};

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
    Contract,
    Diagrams,
}

impl Engine {
    /// Its name in reports.
    pub fn name(self) -> &'static str {
        [
            "bmc",
            "k-induction",
            "invariants",
            "pdr",
            "explicit",
            "simulation",
            "structure",
            "contract",
            "bdd",
        ][self as usize]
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
    /// If any, it only seeks proofs that assume these premises of earlier steps alone.
    pub delayed: Vec<ClauseId>,
    /// If it seeks a first mover, the number of the cycle. It then asks whether on each run one of
    /// the goals holds.
    pub cycle: Option<usize>,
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
    let claim = &problem.claims[job.claim];
    if let Some(temporal) = &claim.temporal {
        return temporal::work(problem, temporal, job, cores, publish);
    }
    match (&claim.network, &claim.real_network) {
        (Some(only), None) => network::work(problem, only, job, cores, publish),
        (Some(by_contracts), Some(real)) => {
            // What contracts allow need not be possible, so they cannot show that something is.
            let (mut possible, mut rest) = (job.clone(), job.clone());
            (possible.goals, rest.goals) =
                job.goals.iter().partition(|&&goal| real.network.claims_a_possibility(goal));
            if !possible.goals.is_empty() {
                network::work(problem, real, &possible, cores, publish)?;
            }
            // A deep failure is far easier to find where calls have one result.
            network::search(problem, real, &rest.clone(), &mut |update| {
                rest.goals.retain(|&goal| goal != update.goal);
                publish(update);
            })?;
            confirming(problem, &rest, publish, |is_real, job, publish| {
                network::work(
                    problem,
                    if is_real { real } else { by_contracts },
                    job,
                    cores,
                    publish,
                )
            })
        }
        _ if claim.proof.repeats => portfolio::work(problem, job, cores, publish),
        _ => unwind::work(problem, job, cores, publish),
    }
}

/// Lets `run` work on a model that allows too many runs, and then, for the goals that fail there,
/// on the real one.
fn confirming(
    problem: &Problem,
    job: &Job,
    publish: &mut dyn FnMut(Update),
    run: impl Fn(bool, &Job, &mut dyn FnMut(Update)) -> Result<(), Fault>,
) -> Result<(), Fault> {
    let mut suspects = FxHashMap::default();
    run(false, job, &mut |update| match update.finding {
        Finding::Fails(run) if problem.program[update.goal].kind != Kind::Sanity => {
            suspects.insert(update.goal, run.clone());
            publish(Update { finding: Finding::Suspect(run, 0), settled: false, ..update });
        }
        _ => publish(update),
    })?;
    if suspects.is_empty() {
        return Ok(());
    }
    let job = Job {
        goals: job.goals.iter().copied().filter(|it| suspects.contains_key(it)).collect(),
        ..job.clone()
    };
    run(true, &job, &mut |update| match update.finding {
        Finding::Fails(_) => publish(update),
        _ if update.settled => publish(Update {
            finding: Finding::Suspect(suspects[&update.goal].clone(), 0),
            ..update
        }),
        _ => {}
    })
}
