//! Decides the goals of one operation by unwinding its loops: first on contracts, and where that fails, on real runs.

mod search;

use rustc_hash::FxHashSet;
use tenon_core::program::{ClauseId, Kind};

use super::{Effort, Engine, Finding, Job, Update, portfolio};
use crate::Fault;
use crate::check::{self, Counterexample};
use crate::claim::{Claim, Harness, Problem};
use crate::encode::{Depth, Subject};
use crate::reach::written_by;
use crate::solver::Budget;
use crate::system::cut_at_loops;
use search::Search;

/// The most rounds of a loop that are unrolled.
const MOST_ROUNDS: u32 = 4096;
/// The longest sequence of calls that is searched for a real run.
const MOST_CALLS: u32 = 256;

impl Effort {
    /// Beyond this, a weak goal is not searched for a real run again.
    const LAST_SEARCH: Self = Self(2);

    /// Beyond this, loops are only unwound.
    const LAST_LOOPS: Self = Self(2);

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

/// Works on `job` with up to `cores` cores, and tells `publish` each finding as it comes.
pub fn work(
    problem: &Problem,
    job: &Job,
    cores: usize,
    publish: &mut dyn FnMut(Update),
) -> Result<(), Fault> {
    let open = job.goals.iter().copied().collect();
    let mut work =
        Work { problem, claim: &problem.claims[job.claim], job, open, suspects: vec![], publish };
    let is_sanity = |goal: &ClauseId| problem.program[*goal].kind == Kind::Sanity;
    let (sanity, checks): (Vec<_>, Vec<_>) = job.goals.iter().copied().partition(is_sanity);
    work.prove(vec![sanity, checks])?;
    work.prove_loops(cores)?;
    let suspects = std::mem::take(&mut work.suspects);
    match work.claim.real {
        Some(real) if !suspects.is_empty() => work.confirm(real, suspects),
        _ => Ok(()),
    }
}

struct Work<'a> {
    problem: &'a Problem,
    claim: &'a Claim,
    job: &'a Job,
    /// The goals that the proof harness has not decided.
    open: FxHashSet<ClauseId>,
    /// The goals that fail in it, but perhaps not in real runs.
    suspects: Vec<(ClauseId, Counterexample)>,
    publish: &'a mut dyn FnMut(Update),
}

impl Work<'_> {
    fn tell(&mut self, goal: ClauseId, finding: Finding, settled: bool) {
        (self.publish)(Update { goal, finding, settled, engine: Engine::Bmc });
    }

    fn search(&self, harness: Harness, goals: &[ClauseId], depth: Depth, effort: Effort) -> Search {
        let (program, excluded) = (&self.problem.program, &self.job.excluded[..]);
        Search::new(
            &Subject { program, harness, goals, excluded, results: &[] },
            depth,
            effort.budget(),
        )
    }

    /// Takes in that a goal holds or fails in the proof harness.
    fn decided(&mut self, goal: ClauseId, finding: Finding, engine: Engine) {
        self.open.remove(&goal);
        let is_check = self.problem.program[goal].kind != Kind::Sanity;
        let (finding, settled) = match finding {
            Finding::Fails(_) if is_check && !self.job.excluded.is_empty() => {
                (Finding::Undecided, true)
            }
            Finding::Fails(run) if is_check && self.claim.real.is_some() => {
                self.suspects.push((goal, run.clone()));
                (Finding::Suspect(run, 0), false)
            }
            other => (other, true),
        };
        (self.publish)(Update { goal, finding, settled, engine });
    }

    /// Deepens the proof harness.
    fn prove(&mut self, mut groups: Vec<Vec<ClauseId>>) -> Result<(), Fault> {
        let (effort, harness, program) = (self.job.effort, self.claim.proof, &self.problem.program);
        let mut depth = Depth { steps: 1, rounds: 1, statements: effort.statements() };
        while depth.rounds <= effort.rounds() && groups.iter().any(|group| !group.is_empty()) {
            let mut search = self.search(harness, &groups.concat(), depth, effort);
            let complete = search.is_complete()?;
            for group in &mut groups {
                let found = search.examine(std::mem::take(group))?;
                for (goal, choices) in found.broken {
                    let run =
                        check::replay(program, harness, 1, &choices, goal, &self.job.excluded)?;
                    self.decided(goal, Finding::Fails(run), Engine::Bmc);
                }
                for cleared in found.cleared {
                    if complete {
                        let proofs = search.prove(self.claim, &cleared)?;
                        for (goal, proof) in cleared.into_iter().zip(proofs) {
                            self.decided(goal, Finding::Holds(proof), Engine::Bmc);
                        }
                    } else if !search.is_exhausted() {
                        let is_last = depth.rounds == MOST_ROUNDS;
                        cleared.iter().for_each(|&goal| {
                            self.tell(goal, Finding::HoldsFor(depth.rounds), is_last)
                        });
                        group.extend(cleared);
                    }
                }
            }
            depth.rounds *= 2;
        }
        Ok(())
    }

    /// Hands what unwinding has left open to the portfolio, as runs from loop head to loop head.
    fn prove_loops(&mut self, cores: usize) -> Result<(), Fault> {
        let (Problem { program, .. }, job) = (self.problem, self.job);
        let goals: Vec<_> = job.goals.iter().copied().filter(|it| self.open.contains(it)).collect();
        if goals.is_empty() || job.effort > Effort::LAST_LOOPS {
            return Ok(());
        }
        let original = Subject {
            program,
            harness: self.claim.proof,
            goals: &goals,
            excluded: &job.excluded,
            results: &[],
        };
        let mut program = program.clone();
        let Some(harness) = cut_at_loops(&mut program, original.harness) else { return Ok(()) };
        let (state, cut) = (
            written_by(&program, &[harness.step]),
            Subject { program: &program, harness, ..original },
        );
        portfolio::decide(cut, original, &state, job.effort, cores, &mut |update| {
            if update.settled {
                self.decided(update.goal, update.finding, update.engine);
            }
        })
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
                    depth.steps as usize,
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
