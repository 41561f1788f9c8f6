//! Decides the goals of one claim: first on contracts, and where that fails, on real runs.

mod bmc;

use serde::{Deserialize, Serialize};
use tenon_core::program::{ClauseId, Kind};

use crate::Fault;
use crate::check::{self, Counterexample, Proof};
use crate::claim::{Claim, Harness, Problem};
use crate::encode::{Depth, Subject};
use crate::solver::Budget;
use bmc::Search;

/// The name of the engine, for reports.
pub const NAME: &str = "bmc";
/// The most rounds of a loop that are unrolled.
const MOST_ROUNDS: u32 = 4096;
/// The longest sequence of calls that is searched for a real run.
const MOST_CALLS: u32 = 256;

/// How much work a job may take. Each level allows four times as much as the one before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Effort(pub u32);

impl Effort {
    /// Beyond this, the solver's measure of work would overflow.
    pub const GREATEST: Self = Self(5);
    /// Beyond this, a weak goal is not searched for a real run again.
    const LAST_SEARCH: Self = Self(2);

    fn budget(self) -> Budget {
        Budget(2_000_000 << (2 * self.0))
    }

    fn rounds(self) -> u32 {
        (64 << (2 * self.0)).min(MOST_ROUNDS)
    }

    fn statements(self) -> u64 {
        200_000 << (2 * self.0.min(3))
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
    /// It holds for this many rounds of each loop.
    HoldsFor(u32),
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
}

/// Works on `job`, and tells `publish` each finding as it comes.
pub fn work(problem: &Problem, job: &Job, publish: &mut dyn FnMut(Update)) -> Result<(), Fault> {
    let mut work = Work { problem, claim: &problem.claims[job.claim], job, publish };
    let is_sanity = |goal: &ClauseId| problem.program[*goal].kind == Kind::Sanity;
    let (sanity, checks): (Vec<_>, Vec<_>) = job.goals.iter().copied().partition(is_sanity);
    let suspects = work.prove(vec![sanity, checks])?;
    match work.claim.real {
        Some(real) if !suspects.is_empty() => work.confirm(real, suspects),
        _ => Ok(()),
    }
}

struct Work<'a> {
    problem: &'a Problem,
    claim: &'a Claim,
    job: &'a Job,
    publish: &'a mut dyn FnMut(Update),
}

impl Work<'_> {
    fn tell(&mut self, goal: ClauseId, finding: Finding, settled: bool) {
        (self.publish)(Update { goal, finding, settled });
    }

    fn search(&self, harness: Harness, goals: &[ClauseId], depth: Depth, effort: Effort) -> Search {
        let (program, excluded) = (&self.problem.program, &self.job.excluded[..]);
        Search::new(
            &Subject { program, harness, goals, excluded, results: &[] },
            depth,
            effort.budget(),
        )
    }

    /// Deepens the proof harness. Returns the goals that fail there but perhaps not in real runs.
    fn prove(
        &mut self,
        mut groups: Vec<Vec<ClauseId>>,
    ) -> Result<Vec<(ClauseId, Counterexample)>, Fault> {
        let (effort, harness, program) = (self.job.effort, self.claim.proof, &self.problem.program);
        let mut depth = Depth { steps: 1, rounds: 1, statements: effort.statements() };
        let mut suspects = vec![];
        while depth.rounds <= effort.rounds() && groups.iter().any(|group| !group.is_empty()) {
            let mut search = self.search(harness, &groups.concat(), depth, effort);
            let complete = search.is_complete()?;
            for group in &mut groups {
                let found = search.examine(std::mem::take(group))?;
                for (goal, choices) in found.broken {
                    if !self.job.excluded.is_empty() && program[goal].kind != Kind::Sanity {
                        self.tell(goal, Finding::Undecided, true);
                        continue;
                    }
                    let run =
                        check::replay(program, harness, depth, &choices, goal, &self.job.excluded)?;
                    if self.claim.real.is_none() || program[goal].kind == Kind::Sanity {
                        self.tell(goal, Finding::Fails(run), true);
                    } else {
                        self.tell(goal, Finding::Suspect(run.clone(), 0), false);
                        suspects.push((goal, run));
                    }
                }
                for cleared in found.cleared {
                    if complete {
                        let proofs = search.prove(self.claim, &cleared)?;
                        for (goal, proof) in cleared.into_iter().zip(proofs) {
                            self.tell(goal, Finding::Holds(proof), true);
                        }
                    } else if !search.is_exhausted() {
                        for &goal in &cleared {
                            self.tell(
                                goal,
                                Finding::HoldsFor(depth.rounds),
                                depth.rounds == MOST_ROUNDS,
                            );
                        }
                        group.extend(cleared);
                    }
                }
            }
            depth.rounds *= 2;
        }
        Ok(suspects)
    }

    /// Looks for real runs that break `suspects`, in ever longer sequences of calls.
    fn confirm(
        &mut self,
        real: Harness,
        mut suspects: Vec<(ClauseId, Counterexample)>,
    ) -> Result<(), Fault> {
        let mut depth = Depth { steps: 1, rounds: 1, statements: self.job.effort.statements() };
        let mut goals: Vec<_> = suspects.iter().map(|&(goal, _)| goal).collect();
        let mut searched = vec![];
        while !goals.is_empty() && depth.steps <= if real.repeats { MOST_CALLS } else { 1 } {
            // Only the first call is worth more effort; later ones are a bounded hunt.
            let effort = if depth.steps == 1 { self.job.effort } else { Effort(0) };
            let mut search = self.search(real, &goals, depth, effort);
            let complete = search.is_complete()?;
            let found = search.examine(goals)?;
            for (goal, choices) in found.broken {
                let run = check::replay(
                    &self.problem.program,
                    real,
                    depth,
                    &choices,
                    goal,
                    &self.job.excluded,
                )?;
                self.tell(goal, Finding::Fails(run), true);
                suspects.retain(|&(suspect, _)| suspect != goal);
            }
            goals = found.cleared.concat();
            if complete {
                searched.extend(goals.iter().map(|&goal| (goal, depth.steps)));
                depth.steps *= 2;
            } else if depth.rounds < effort.rounds() && !search.is_exhausted() {
                depth.rounds *= 2;
            } else {
                break;
            }
        }
        let searched: rustc_hash::FxHashMap<_, _> = searched.into_iter().collect();
        for (goal, run) in suspects {
            let calls = searched.get(&goal).copied().unwrap_or(0);
            let settled = calls > 0 || self.job.effort >= Effort::LAST_SEARCH;
            self.tell(goal, Finding::Suspect(run, calls), settled);
        }
        Ok(())
    }
}
