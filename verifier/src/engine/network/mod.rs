//! Decides goals of a network, the cheapest way first: by invariants of its places, as D-Finder
//! does (Bensalem, Bozga, Nguyen and Sifakis); by explicit search; and by the portfolio.

mod dive;
mod linear;
#[cfg(test)]
mod tests;
mod traps;
mod unfold;

use rustc_hash::FxHashSet;
use tenon_core::program::{ClauseId, Program, Sense};

use super::{Engine, Finding, Job, Update, portfolio};
use crate::Fault;
use crate::check::network::{self, Facts, Marking, Net, Procedures, Query, Reply, Run};
use crate::claim::{Linked, Problem};
use crate::solver::{Halt, Meter, Work};

/// What each stage may do for the smallest network.
const BASE_WORK: Work = 400_000;
/// What a stage may do for each place and role.
const WORK_PER_ITEM: Work = 100;

/// Works on `job` with up to `cores` cores, and tells `publish` each finding as it comes.
pub fn work(
    problem: &Problem,
    linked: &Linked,
    job: &Job,
    cores: usize,
    publish: &mut dyn FnMut(Update),
) -> Result<(), Fault> {
    let net = Net::new(&linked.network, &problem.program.terms);
    let mut case = Case::new(problem, linked, job, &net, publish);
    case.prove_by_places()?;
    case.search()?;
    case.hand_over(cores)
}

/// A job on its way through the stages.
struct Case<'a> {
    problem: &'a Problem,
    linked: &'a Linked,
    job: &'a Job,
    facts: Facts<'a>,
    open: FxHashSet<ClauseId>,
    /// The markings that no fact rules out.
    suspects: Vec<Marking>,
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
        Self { problem, linked, job, facts: Facts::new(net), open, suspects: vec![], publish }
    }

    fn allowance(&self) -> Work {
        BASE_WORK + WORK_PER_ITEM * self.facts.net.size()
    }

    fn open_goals(&self) -> Vec<ClauseId> {
        self.job.goals.iter().copied().filter(|it| self.open.contains(it)).collect()
    }

    fn prove_by_places(&mut self) -> Result<(), Fault> {
        let (program, linked) = (&self.problem.program, self.linked);
        let invariants = linear::invariants(self.facts.net, self.allowance());
        invariants.into_iter().try_for_each(|fact| self.facts.admit(fact))?;
        if self.open.contains(&linked.network.deadlock) {
            self.refine(Query::deadlock(program, linked)?)?;
        }
        self.refine(Query::invariants(program, linked, &self.open)?)
    }

    /// Answers each suspect with traps, until there is no suspect or no trap.
    fn refine(&mut self, query: Option<Query<'_>>) -> Result<(), Fault> {
        let Some(mut query) = query else { return Ok(()) };
        let (net, mut meter) = (self.facts.net, Allowance(4 * self.allowance()));
        let size = net.size();
        for (at, goal) in query.goals().into_iter().enumerate() {
            let mut suspect = None;
            while meter.0 > 0 {
                match query.ask(at, &self.facts, &mut meter) {
                    Ok(Reply::Proved(proof)) => {
                        self.tell(goal, Engine::Places, Finding::Holds(proof));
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
            self.suspects.extend(suspect);
        }
        Ok(())
    }

    fn search(&mut self) -> Result<(), Fault> {
        let (original, linked) = (&self.problem.program, self.linked);
        let is_safety = |&goal: &ClauseId| original[goal].sense != Sense::Recurring;
        let mut goals: Vec<_> = self.open_goals().into_iter().filter(is_safety).collect();
        if goals.is_empty() {
            return Ok(());
        }
        let (mut program, excluded) = (original.clone(), &self.job.excluded[..]);
        let procedures = Procedures::new(&mut program, &linked.network);
        let state = &self.problem.claims[self.job.claim].state;
        let explored =
            network::explore(&program, (linked, &procedures), state, (&goals, excluded), BASE_WORK);
        self.refute(&mut program, explored.runs, Engine::Explicit)?;
        goals.retain(|goal| self.open.contains(goal));
        if let Some(proof) = explored.proof {
            goals
                .drain(..)
                .for_each(|it| self.tell(it, Engine::Explicit, Finding::Holds(proof.clone())));
        }
        if goals.is_empty() {
            return Ok(());
        }
        let (subject, allowance) = ((&linked.network, &procedures), self.allowance());
        let runs = dive::search(&program, subject, &self.suspects, (&goals, excluded), allowance);
        self.refute(&mut program, runs, Engine::Simulation)
    }

    fn refute(
        &mut self,
        program: &mut Program,
        runs: Vec<(ClauseId, Run)>,
        engine: Engine,
    ) -> Result<(), Fault> {
        for (goal, run) in runs {
            let run = network::replay(program, self.linked, &run, goal, &self.job.excluded)?;
            self.tell(goal, engine, Finding::Fails(run));
        }
        Ok(())
    }

    fn hand_over(&mut self, cores: usize) -> Result<(), Fault> {
        if self.open.is_empty() {
            return Ok(());
        }
        let mut program = self.problem.program.clone();
        let terms = &mut program.terms;
        let clauses = self.facts.clauses(terms, None);
        let clauses: Vec<_> = clauses.into_iter().map(|clause| terms.any(clause)).collect();
        let (lemma, claim) = (terms.all(clauses), &self.problem.claims[self.job.claim]);
        let whole = unfold::unfold(program, claim, self.linked, lemma);
        let job = Job { claim: 0, goals: self.open_goals(), ..self.job.clone() };
        portfolio::work(&whole, &job, cores, self.publish)
    }

    fn tell(&mut self, goal: ClauseId, engine: Engine, finding: Finding) {
        self.open.remove(&goal);
        (self.publish)(Update { goal, finding, settled: true, engine });
    }
}

/// The work that is left.
struct Allowance(Work);

impl Meter for Allowance {
    fn quantum(&self) -> Work {
        self.0
    }

    fn prepay(&mut self, work: Work) {
        self.0 = self.0.saturating_sub(work);
    }

    fn spend(&mut self, work: Work) -> Result<(), Halt> {
        self.prepay(work);
        if self.0 == 0 { Err(Halt::Stopped) } else { Ok(()) }
    }
}
