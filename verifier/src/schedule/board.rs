//! The state of a run: what is known of each obligation, and which jobs are left.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use rustc_hash::FxHashMap;
use tenon_core::program::{ClauseId, Kind, Sense};
use tenon_core::run::Trace;

use super::demand;
use super::retry::{self, Limits};
use super::support::Mover;
use crate::check::Proof;
use crate::engine::{Effort, Engine, Finding, Invariants, Job, Update};
use crate::plan::{Obligation, Plan};

/// What is known of one obligation by itself.
#[derive(Clone, Debug, Default)]
pub enum Knowledge {
    /// Nothing.
    #[default]
    Nothing,
    /// It holds for this many rounds of each loop.
    HoldsFor(u32),
    /// It follows from the premises of any one of these.
    Holds(Vec<Proof>),
    /// Contracts allow this failure, and no sequence of this many real calls has one.
    Suspect(Arc<Trace>, u32),
    /// It fails in this run.
    Fails(Arc<Trace>),
}

/// One obligation on the board.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    /// What is known.
    pub knowledge: Knowledge,
    /// Whether the run is to decide it.
    pub asked: bool,
    /// Whether no job is working on it.
    pub settled: bool,
    /// Why work on it ended early, if it did.
    pub interrupted: Option<&'static str>,
    /// Who last found something.
    pub engine: Engine,
    /// The time spent on it.
    pub spent: Duration,
    /// What the latest attempt was held to.
    pub limits: Limits,
}

/// The state of a run.
pub struct Board {
    /// One for each obligation.
    pub entries: Vec<Entry>,
    /// An internal error, which voids the run.
    pub error: Option<String>,
    /// The invariants of networks, by their claims.
    pub invariants: FxHashMap<usize, Arc<Invariants>>,
    /// The cycles for which a first mover has been sought.
    pub movers: Vec<Mover>,
    index: FxHashMap<(usize, ClauseId), usize>,
    queue: BTreeSet<Job>,
    running: usize,
}

impl Board {
    /// A board with the first jobs for the obligations that are `wanted`.
    pub fn new(plan: &Plan, wanted: Vec<usize>) -> Self {
        let mut board = Self {
            entries: vec![Entry::default(); plan.obligations().len()],
            error: None,
            invariants: FxHashMap::default(),
            movers: vec![],
            index: plan.obligations().iter().map(|it| (it.claim, it.clause)).zip(0..).collect(),
            queue: BTreeSet::new(),
            running: 0,
        };
        board.ask(plan, wanted);
        board
    }

    /// Queues the first jobs for those of `wanted`, and of their sanity checks, that had none yet.
    fn ask(&mut self, plan: &Plan, wanted: Vec<usize>) {
        let guards = wanted.iter().flat_map(|&it| &plan.obligations()[it].sanity);
        let mut wanted: BTreeSet<_> = wanted.iter().chain(guards).copied().collect();
        wanted.retain(|&it| !std::mem::replace(&mut self.entries[it].asked, true));
        let mut jobs: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for obligation in wanted.into_iter().map(|it| &plan.obligations()[it]) {
            jobs.entry((obligation.claim, apart(plan, obligation)))
                .or_default()
                .push(obligation.clause);
        }
        let is_check = |goals: &Vec<ClauseId>| {
            goals.iter().any(|&it| plan.problem.program[it].kind != Kind::Sanity)
        };
        let is_alone = jobs.values().filter(|goals| is_check(goals)).count() == 1;
        let job = |((claim, _), goals): ((usize, _), _)| {
            // A portfolio that keeps no other job waiting need never start again.
            let is_endless =
                is_alone && is_check(&goals) && plan.problem.claims[claim].proof.repeats;
            let effort = if is_endless { Effort::GREATEST } else { Effort::default() };
            Job { effort, claim, goals, ..Job::default() }
        };
        self.queue.extend(jobs.into_iter().map(job));
    }

    /// How many jobs wait.
    pub fn queued(&self) -> usize {
        self.queue.len()
    }

    /// Among how many jobs the cores are shared while `job` runs.
    pub fn rivals(&self, job: &Job) -> usize {
        if job.effort == Effort::GREATEST { 1 } else { (self.running + self.queue.len()).max(1) }
    }

    /// Whether no job waits or runs.
    pub fn is_finished(&self) -> bool {
        self.queue.is_empty() && self.running == 0
    }

    /// The cheapest job, so that a hard one cannot starve the rest.
    pub fn take(&mut self) -> Option<Job> {
        self.queue.pop_first().inspect(|_| self.running += 1)
    }

    /// Takes in news from `job`.
    pub fn record(&mut self, job: &Job, update: Update, spent: Duration) {
        if let Finding::Uses(invariants) = update.finding {
            self.invariants.insert(job.claim, invariants.into());
            return;
        }
        if let Some(cycle) = job.cycle {
            if let Finding::Holds(proof) = update.finding {
                self.movers[cycle].proof.get_or_insert(proof);
            }
            return;
        }
        let entry = &mut self.entries[self.index[&(job.claim, update.goal)]];
        entry.spent += spent;
        (entry.settled, entry.engine) = (update.settled, update.engine);
        match (update.finding, &mut entry.knowledge) {
            (Finding::Holds(proof), Knowledge::Holds(proofs)) => proofs.push(proof),
            // A sanity goal may be reached once unproved contracts no longer stand in its way.
            (Finding::Fails(_), Knowledge::Holds(_))
                if job.excluded.is_empty() && job.delayed.is_empty() =>
            {
                self.fail("a goal both holds and fails".into())
            }
            (Finding::Holds(proof), known) => *known = Knowledge::Holds(vec![proof]),
            (Finding::Fails(run), known) => *known = Knowledge::Fails(run.into_trace().into()),
            (Finding::Suspect(run, calls), known) => {
                *known = Knowledge::Suspect(run.into_trace().into(), calls);
            }
            (Finding::HoldsFor(rounds), Knowledge::HoldsFor(known)) => *known = rounds.max(*known),
            (Finding::HoldsFor(rounds), known @ Knowledge::Nothing) => {
                *known = Knowledge::HoldsFor(rounds)
            }
            (Finding::HoldsFor(_) | Finding::Uses(_) | Finding::Undecided, _) => {}
        }
    }

    /// Ends `job`, and queues what it left open with more effort.
    pub fn complete(&mut self, plan: &Plan, mut job: Job, spent: Duration) {
        job.goals.retain(|_| job.cycle.is_none());
        job.goals.retain(|&goal| !self.entries[self.index[&(job.claim, goal)]].settled);
        for &goal in &job.goals {
            self.entries[self.index[&(job.claim, goal)]].spent += spent / job.goals.len() as u32;
        }
        if !job.goals.is_empty() && job.effort < Effort::GREATEST {
            job.effort.0 += 1;
            self.queue.insert(job);
            self.running -= 1;
        } else {
            self.abandon(plan, job, "the solver gave up");
        }
    }

    /// Ends `job`, and leaves its open goals for `reason`.
    pub fn abandon(&mut self, plan: &Plan, job: Job, reason: &'static str) {
        for goal in job.goals.into_iter().filter(|_| job.cycle.is_none()) {
            self.entries[self.index[&(job.claim, goal)]].interrupt(reason);
        }
        self.running -= 1;
        if self.is_finished() {
            self.try_again(plan);
        }
    }

    /// Ends the run for `reason`.
    pub fn end(&mut self, reason: &'static str) {
        self.entries.iter_mut().for_each(|entry| entry.interrupt(reason));
        self.queue.clear();
        self.running = 0;
    }

    /// Ends the run with an internal error.
    pub fn fail(&mut self, error: String) {
        self.error = Some(error);
        self.end("an internal error ended the run");
    }

    /// Queues what may still establish more.
    fn try_again(&mut self, plan: &Plan) {
        if self.entries.iter().any(|it| !it.asked) {
            self.ask(plan, demand::premises(plan, self));
            if !self.is_finished() {
                return;
            }
        }
        let mut jobs = retry::other_proofs(plan, self);
        for job in &jobs {
            for &goal in &job.goals {
                let entry = &mut self.entries[self.index[&(job.claim, goal)]];
                (entry.settled, entry.limits) =
                    (false, (job.excluded.clone(), job.delayed.clone()));
            }
        }
        if jobs.is_empty() {
            let movers;
            (movers, jobs) = retry::first_movers(plan, self);
            self.movers.extend(movers);
        }
        self.queue.extend(jobs);
    }
}

/// The clause of `obligation`, if it needs a job of its own because its system differs.
fn apart(plan: &Plan, obligation: &Obligation) -> Option<ClauseId> {
    let claim = &plan.problem.claims[obligation.claim];
    let differs = obligation.kind == Kind::Sanity || obligation.sense == Sense::Recurring;
    (claim.temporal.is_some() || (differs && claim.proof.repeats)).then_some(obligation.clause)
}

impl Entry {
    fn interrupt(&mut self, reason: &'static str) {
        if self.asked && !self.settled {
            (self.settled, self.interrupted) = (true, Some(reason));
        }
    }
}
