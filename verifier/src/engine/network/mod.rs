//! Decides goals of a network, the cheapest way first: by invariants of its places and parts, as
//! D-Finder does (Bensalem, Bozga, Nguyen and Sifakis); by explicit search; and by the portfolio.

mod dive;
mod guess;
pub mod linear;
pub mod local;
mod progress;
mod summary;
#[cfg(test)]
mod tests;
pub mod traps;
mod unfold;

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::program::{ClauseId, Kind, Program, Sense};

use super::{Engine, Finding, Job, Update, portfolio};
use crate::Fault;
use crate::check::Counterexample;
use crate::check::network::{self, Facts, Lemmas, Marking, Net, Procedures, Query, Reply, Run};
use crate::claim::{Claim, Linked, Problem};
use crate::solver::{Allowance, Halt, Work};
pub use summary::{Invariant, InvariantKind, Invariants};

/// What each stage may do for the smallest network.
const BASE_WORK: Work = 400_000;
/// What a stage may do for each place and role.
const WORK_PER_ITEM: Work = 100;

/// How many times that a query may do before the searches, and after them.
const FIRST_QUERY: Work = 4;
const LAST_QUERY: Work = 64;

/// Works on `job` with up to `cores` cores, and tells `publish` each finding as it comes.
pub fn work(
    problem: &Problem,
    linked: &Linked,
    job: &Job,
    cores: usize,
    publish: &mut dyn FnMut(Update),
) -> Result<(), Fault> {
    let net = Net::new(&linked.network, &problem.program.terms);
    let publish = &mut |update| publish(explained(problem, linked, update));
    let mut case = Case::new(problem, linked, job, &net, publish);
    case.prove_by_places()?;
    case.prove_by_parts()?;
    case.prove_by_island();
    case.search()?;
    case.ask_again()?;
    case.decide_progress()?;
    case.decide_by_graph()?;
    case.summarise();
    case.hand_over(cores)
}

/// Tells `publish` of the failures that a search of the states finds, and of nothing else.
pub fn search(
    problem: &Problem,
    linked: &Linked,
    job: &Job,
    publish: &mut dyn FnMut(Update),
) -> Result<(), Fault> {
    let publish = &mut |update: Update| {
        if let Finding::Fails(_) = update.finding {
            publish(explained(problem, linked, update));
        }
    };
    let net = Net::new(&linked.network, &problem.program.terms);
    Case::new(problem, linked, job, &net, publish).search()
}

fn explained(problem: &Problem, linked: &Linked, mut update: Update) -> Update {
    if let Finding::Fails(run) = &mut update.finding
        && problem.program[update.goal].kind == Kind::Deadlock
    {
        network::explain(&problem.program, linked, run);
    }
    update
}

/// A job on its way through the stages.
struct Case<'a> {
    claim: &'a Claim,
    linked: &'a Linked,
    job: &'a Job,
    /// The program, with what the stages have added.
    program: Cow<'a, Program>,
    facts: Facts<'a>,
    lemmas: Lemmas,
    open: FxHashSet<ClauseId>,
    /// The goals that one state does not always decide, so that a search of states cannot prove them.
    temporal: Vec<ClauseId>,
    /// A run into a deadlock, once one is known.
    dead_end: Option<Counterexample>,
    /// For some goals, a marking that no fact rules out.
    suspects: FxHashMap<ClauseId, Marking>,
    /// Whether the latest queries ran out of work.
    is_starved: bool,
    /// Whether a proof has used the facts or the lemmas.
    is_used: bool,
    publish: &'a mut dyn FnMut(Update),
}

impl<'a> Case<'a> {
    fn new(
        problem: &'a Problem,
        linked: &'a Linked,
        job: &'a Job,
        net: &'a Net<'a>,
        publish: &'a mut dyn FnMut(Update),
    ) -> Self {
        let open = job.goals.iter().copied().collect();
        let (mut program, facts) = (Cow::Borrowed(&problem.program), Facts::new(net));
        let (lemmas, suspects, is_starved, is_used, dead_end) = Default::default();
        let network = &linked.network;
        let is_unclear = network.strict
            && (0..network.actions.len())
                .map(|it| network.change(program.to_mut(), it))
                .any(|it| it.surely != it.possibly);
        let temporal =
            network.progress.into_iter().chain(is_unclear.then_some(network.deadlock)).collect();
        let claim = &problem.claims[job.claim];
        Self {
            claim,
            linked,
            job,
            program,
            facts,
            lemmas,
            open,
            temporal,
            dead_end,
            suspects,
            is_starved,
            is_used,
            publish,
        }
    }

    fn allowance(&self) -> Work {
        BASE_WORK + WORK_PER_ITEM * self.facts.net.size()
    }

    fn open_goals(&self) -> Vec<ClauseId> {
        self.job.goals.iter().copied().filter(|it| self.open.contains(it)).collect()
    }

    /// The open goals that hold if their conditions do in every state.
    fn plain_goals(&self) -> Vec<ClauseId> {
        self.open_goals().into_iter().filter(|it| !self.temporal.contains(it)).collect()
    }

    fn prove_by_places(&mut self) -> Result<(), Fault> {
        let invariants = linear::invariants(self.facts.net, self.allowance());
        invariants.into_iter().try_for_each(|fact| self.facts.admit(fact))?;
        self.ask(FIRST_QUERY)
    }

    fn prove_by_parts(&mut self) -> Result<(), Fault> {
        if self.open.is_empty() {
            return Ok(());
        }
        let allowance = self.allowance();
        let propose =
            |solver: &mut _, shapes: &[&_]| local::invariants(solver, shapes, 2 * allowance);
        let local =
            network::local_invariants(self.program.to_mut(), self.linked, allowance, propose)?;
        for goal in self.open_goals().into_iter().filter(|it| local.safe.contains(it)) {
            self.tell(goal, Engine::Structure, Finding::Holds(local.proof.clone()));
        }
        self.lemmas = local.lemmas;
        if self.lemmas.terms().is_empty() { Ok(()) } else { self.ask(FIRST_QUERY) }
    }

    fn prove_by_island(&mut self) {
        let (linked, state) = (self.linked, &self.claim.state);
        if self.plain_goals().contains(&linked.network.deadlock)
            && let Some(proof) =
                network::live_island(self.program.to_mut(), linked, state, BASE_WORK / 4)
        {
            self.tell(linked.network.deadlock, Engine::Explicit, Finding::Holds(proof));
        }
    }

    /// A query that ran out of work is likelier to succeed than the portfolio is on the whole step.
    fn ask_again(&mut self) -> Result<(), Fault> {
        if self.is_starved { self.ask(LAST_QUERY) } else { Ok(()) }
    }

    fn ask(&mut self, times: Work) -> Result<(), Fault> {
        self.is_starved = false;
        if self.open.contains(&self.linked.network.deadlock) {
            self.refine(
                Query::deadlock(&self.program, (self.linked, self.facts.net), &self.lemmas)?,
                times,
            )?;
        }
        self.refine(Query::invariants(&self.program, self.linked, &self.lemmas, &self.open)?, times)
    }

    /// Answers each suspect with traps, until there is no suspect or no trap.
    fn refine(&mut self, query: Option<Query<'_>>, times: Work) -> Result<(), Fault> {
        let Some(mut query) = query else { return Ok(()) };
        let (net, mut meter) = (self.facts.net, Allowance(times * self.allowance()));
        let size = net.size();
        for (at, goal) in query.goals().into_iter().enumerate() {
            let mut suspect = None;
            while meter.0 > 0 {
                match query.ask(at, &self.facts, &mut meter) {
                    Ok(Reply::Proved(proof)) => {
                        self.tell(goal, Engine::Structure, Finding::Holds(proof));
                        suspect = None;
                        break;
                    }
                    Ok(Reply::Suspect(marking)) => {
                        meter.0 = meter.0.saturating_sub(size);
                        let traps = traps::excluding(net, suspect.insert(marking));
                        if traps.is_empty() {
                            break;
                        }
                        traps.into_iter().try_for_each(|trap| self.facts.admit(trap))?;
                    }
                    Err(Halt::Fault(fault)) => return Err(fault),
                    Err(Halt::Stopped | Halt::GaveUp) => break,
                }
            }
            self.suspects.extend(suspect.map(|it| (goal, it)));
        }
        self.is_starved |= meter.0 == 0;
        Ok(())
    }

    fn search(&mut self) -> Result<(), Fault> {
        let progress = self.linked.network.progress;
        let is_safety = |&goal: &ClauseId| {
            self.program[goal].sense != Sense::Recurring && Some(goal) != progress
        };
        let mut goals: Vec<_> = self.open_goals().into_iter().filter(is_safety).collect();
        if goals.is_empty() {
            return Ok(());
        }
        let (linked, excluded) = (self.linked, &self.job.excluded[..]);
        let procedures = Procedures::new(self.program.to_mut(), &linked.network);
        let (subject, state) = ((linked, &procedures), &self.claim.state);
        let explored =
            network::explore(&self.program, subject, state, (&goals, excluded), BASE_WORK);
        self.refute(explored.runs, Engine::Explicit)?;
        goals.retain(|goal| self.open.contains(goal));
        if let Some(proof) = explored.proof {
            goals.retain(|it| !self.temporal.contains(it));
            goals
                .drain(..)
                .for_each(|it| self.tell(it, Engine::Explicit, Finding::Holds(proof.clone())));
        }
        if goals.is_empty() {
            return Ok(());
        }
        let (subject, allowance) = ((&linked.network, &procedures), self.allowance());
        let suspects: Vec<_> = goals.iter().filter_map(|it| self.suspects.remove(it)).collect();
        let runs = dive::search(&self.program, subject, &suspects, (&goals, excluded), allowance);
        self.refute(runs, Engine::Simulation)
    }

    fn refute(&mut self, runs: Vec<(ClauseId, Run)>, engine: Engine) -> Result<(), Fault> {
        for (goal, run) in runs {
            let run = network::replay(
                self.program.to_mut(),
                self.linked,
                &run,
                goal,
                &self.job.excluded,
            )?;
            if goal == self.linked.network.deadlock {
                self.dead_end = Some(run.clone());
            }
            self.tell(goal, engine, Finding::Fails(run));
        }
        Ok(())
    }

    fn hand_over(&mut self, cores: usize) -> Result<(), Fault> {
        let goals = self.plain_goals();
        if goals.is_empty() {
            return Ok(());
        }
        let mut program = self.program.clone().into_owned();
        let terms = &mut program.terms;
        let clauses = self.facts.clauses(terms, None);
        let clauses: Vec<_> = clauses.into_iter().map(|clause| terms.any(clause)).collect();
        let lemma = terms.all(clauses.iter().chain(self.lemmas.terms()).copied());
        let whole = unfold::unfold(program, self.claim, self.linked, lemma);
        let job = Job { claim: 0, goals, ..self.job.clone() };
        portfolio::work(&whole, &job, cores, &mut |mut update| {
            if let Finding::Fails(run) = &mut update.finding {
                network::by_actions(run);
            }
            if let Finding::Fails(run) = &update.finding
                && update.goal == self.linked.network.deadlock
            {
                self.dead_end = Some(run.clone());
            }
            (self.publish)(update);
        })?;
        self.follow_dead_end();
        Ok(())
    }

    /// Tells the invariants, if a proof has used them or still may.
    fn summarise(&mut self) {
        if let Some(&goal) = self.job.goals.first()
            && (self.is_used || !self.open.is_empty())
        {
            let invariants = summary::of(&self.program.terms, &self.facts, &self.lemmas);
            let finding = Finding::Uses(Box::new(invariants));
            (self.publish)(Update { goal, finding, settled: false, engine: Engine::Structure });
        }
    }

    fn tell(&mut self, goal: ClauseId, engine: Engine, finding: Finding) {
        self.open.remove(&goal);
        self.is_used |= engine == Engine::Structure;
        (self.publish)(Update { goal, finding, settled: true, engine });
    }
}
