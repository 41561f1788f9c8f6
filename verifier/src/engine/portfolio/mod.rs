//! Decides goals of a running component: all engines work on its reduced system at once, and the
//! checker sees their evidence.

mod post;
#[cfg(test)]
mod tests;

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::thread;

use rustc_hash::FxHashSet;
use tenon_core::program::ClauseId;
use tenon_core::term::{Term, Var};

use super::{Effort, Engine, Finding, Job, Update, bmc, induction, invariants, pdr, search};
use crate::Fault;
use crate::check::{self, Argument, Checker};
use crate::claim::Problem;
use crate::encode::Subject;
use crate::reduce::reduce;
use crate::solver::{Halt, Meter, Work};
use crate::system::{Machine, Role, System};
pub use post::{Link, News};
use post::{Office, Post, State};

/// Z3 recurses on deep formulas.
const STACK: usize = 256 << 20;

/// What the engines may do on bits before they try integers.
const FIRST_TURN: Work = 150_000;

/// An engine's place in the portfolio.
#[derive(Clone, Copy)]
struct Member {
    engine: Engine,
    run: fn(System, &mut Link) -> Result<(), Halt>,
    /// It starts once the others have done this much, so that easy tasks pay for few engines.
    start: Work,
    /// The more its work costs, the smaller is its share.
    price: Work,
}

/// Of two runs found in one round, that of the earlier member is shown.
const MEMBERS: [Member; 7] = [
    Member { engine: Engine::Bmc, run: bmc::run, start: 0, price: 3 },
    Member { engine: Engine::Induction, run: induction::run, start: 0, price: 4 },
    Member { engine: Engine::Invariants, run: invariants::run, start: 6000, price: 1 },
    Member { engine: Engine::Pdr, run: pdr::run, start: 6000, price: 1 },
    Member { engine: Engine::Pdr, run: pdr::run_thoroughly, start: 60_000, price: 2 },
    Member { engine: Engine::Explicit, run: search::explicit, start: 30_000, price: 8 },
    Member { engine: Engine::Simulation, run: search::random, start: 30_000, price: 8 },
];

/// Works on `job` with up to `cores` cores, and tells `publish` each finding as it comes.
pub fn work(
    problem: &Problem,
    job: &Job,
    cores: usize,
    publish: &mut dyn FnMut(Update),
) -> Result<(), Fault> {
    let run = |harness, job: &Job, publish: &mut dyn FnMut(Update)| {
        let (program, claim) = (&problem.program, &problem.claims[job.claim]);
        let subject =
            Subject { program, harness, goals: &job.goals, excluded: &job.excluded, results: &[] };
        decide(subject, subject, &claim.state, job.effort, cores, publish)
    };
    let claim = &problem.claims[job.claim];
    let Some(real) = claim.real else { return run(claim.proof, job, publish) };
    super::confirming(problem, job, publish, |is_real, job, publish| {
        run(if is_real { real } else { claim.proof }, job, publish)
    })
}

/// Decides the goals of `repeating`, a harness over `state`. Its runs are replayed on `original`.
pub fn decide(
    repeating: Subject<'_>,
    original: Subject<'_>,
    state: &[Var],
    effort: Effort,
    cores: usize,
    publish: &mut dyn FnMut(Update),
) -> Result<(), Fault> {
    let mut open = repeating.goals.to_vec();
    let Some(machine) = Machine::new(&repeating, state)? else { return Ok(()) };
    for &goal in repeating.goals.iter().filter(|it| machine.lassos.contains_key(it)) {
        if let Some(finding) = super::symbolic::decide(&machine, &original, goal)? {
            open.retain(|&it| it != goal);
            publish(Update { goal, finding, settled: true, engine: Engine::Diagrams });
        }
    }
    race_on(&machine, Subject { goals: &open, ..original }, effort, cores, publish)
}

/// Lets all engines work on the goals of `original`, whose system is `machine`.
pub fn race_on(
    machine: &Machine,
    original: Subject<'_>,
    effort: Effort,
    cores: usize,
    publish: &mut dyn FnMut(Update),
) -> Result<(), Fault> {
    let mut open = original.goals.to_vec();
    let integers = machine.over_integers().filter(|_| !open.is_empty());
    let turns = match &integers {
        Some(integers) => vec![
            (machine, FIRST_TURN),
            (integers, effort.min(Effort(1)).work()),
            (machine, effort.work()),
        ],
        None => vec![(machine, effort.work())],
    };
    for (machine, limit) in turns {
        if open.is_empty() {
            break;
        }
        let goals = open.clone();
        let mut publish = |update: Update| {
            if update.settled {
                open.retain(|&goal| goal != update.goal);
            }
            publish(update);
        };
        race(&MEMBERS, limit, machine, Subject { goals: &goals, ..original }, cores, &mut publish)?;
    }
    Ok(())
}

/// Lets each of `members` do up to `limit` on the goals of `subject`.
fn race(
    members: &[Member],
    limit: Work,
    machine: &Machine,
    subject: Subject<'_>,
    cores: usize,
    publish: &mut dyn FnMut(Update),
) -> Result<(), Fault> {
    let open: FxHashSet<_> = subject.goals.iter().copied().collect();
    let mut system = machine.system.clone();
    // The targets keep their positions, but those of decided goals leave the cone.
    for target in system.targets.iter_mut().filter(|it| !open.contains(&it.goal)) {
        target.reached = Term::FALSE;
    }
    let merged = reduce(&mut system);
    let checker = Checker::new(machine, system.terms.clone());
    let (office, system) = (Arc::new(Office::new(members.len(), cores)), Arc::new(system));
    let hired = members.iter().enumerate().try_for_each(|(number, &member)| {
        let mut link =
            Link::new(office.clone(), number, member.price, limit, system.targets.clone());
        link.keep_only(&open);
        hire(member, system.clone(), link)
    });
    let mut judge =
        Judge { members, subject, machine, checker, unchecked: vec![merged], open, publish };
    let outcome = hired.and_then(|()| judge.attend(&office));
    office.close();
    outcome
}

fn hire(member: Member, system: Arc<System>, mut link: Link) -> Result<(), Fault> {
    let engine = move || {
        let run = AssertUnwindSafe(|| {
            link.spend(member.start / member.price)?;
            (member.run)(System::clone(&system), &mut link)
        });
        let crash = || Halt::Fault(Fault(format!("the engine {} crashed", member.engine.name())));
        if let Err(Halt::Fault(fault)) = panic::catch_unwind(run).unwrap_or_else(|_| Err(crash())) {
            _ = link.post(News::Fault(fault));
        }
    };
    let started = thread::Builder::new().stack_size(STACK).spawn(engine);
    started.map(drop).map_err(|error| Fault(format!("an engine did not start: {error}")))
}

/// Turns news into findings.
struct Judge<'a> {
    members: &'a [Member],
    subject: Subject<'a>,
    machine: &'a Machine,
    checker: Checker<'a>,
    /// Inductive sets of facts, which are checked once a proof may rest on them.
    unchecked: Vec<Vec<Term>>,
    open: FxHashSet<ClauseId>,
    publish: &'a mut dyn FnMut(Update),
}

impl Judge<'_> {
    fn attend(&mut self, office: &Office) -> Result<(), Fault> {
        let (mut read, mut runs) = (0, Vec::<Arc<Post>>::new());
        while !self.open.is_empty() {
            let is_due = |state: &State| runs.first().is_some_and(|run| state.is_settled(run));
            let state = office
                .wait(|state| state.posts.len() > read || is_due(state) || state.is_deserted());
            let mut news = state.posts[read..].to_vec();
            read = state.posts.len();
            // A proof is a proof whoever is first, but a run must wait for any that was found earlier.
            runs.extend(news.extract_if(.., |post| matches!(post.news, News::Reached(..))));
            runs.sort_by_key(|post| (post.round, post.engine));
            news.extend(runs.drain(..runs.partition_point(|run| state.is_settled(run))));
            let is_last = state.is_deserted();
            drop(state);
            for post in news {
                if let Err(Halt::Fault(fault)) = self.hear(&post) {
                    return Err(fault);
                }
            }
            if is_last {
                break;
            }
        }
        Ok(())
    }

    fn hear(&mut self, post: &Post) -> Result<(), Halt> {
        let (engine, all) = (self.members[post.engine].engine, &self.machine.system.targets);
        let terms = &mut self.checker.system.terms;
        match &post.news {
            News::Fault(fault) => return Err(fault.clone().into()),
            News::Invariants(facts) => self.unchecked.push(facts.unpack(terms)),
            News::Clear(targets, steps) => {
                let goals = targets.iter().map(|&at| all[at]).filter(|it| it.role != Role::Proves);
                goals.for_each(|it| self.tell(it.goal, engine, Finding::HoldsFor(*steps as u32)));
            }
            News::Unreachable(targets, facts, argument) => {
                if targets.iter().any(|&at| self.open.contains(&all[at].goal)) {
                    let facts = facts.unpack(terms);
                    while let Some(facts) = self.unchecked.first() {
                        self.checker.establish(facts.clone(), Argument::Induction(1))?;
                        self.unchecked.remove(0);
                    }
                    let proof = self.checker.unreachable(targets, facts, *argument)?;
                    targets.iter().for_each(|&at| {
                        self.tell(all[at].goal, engine, Finding::Holds(proof.clone()))
                    });
                }
            }
            News::Reached(at, inputs) => {
                let goal = all[*at].goal;
                if all[*at].role != Role::Proves && self.open.contains(&goal) {
                    let run = check::replay_run(&self.subject, self.machine, inputs, goal)?;
                    self.tell(goal, engine, Finding::Fails(run));
                }
            }
        }
        Ok(())
    }

    fn tell(&mut self, goal: ClauseId, engine: Engine, finding: Finding) {
        let settled = !matches!(finding, Finding::HoldsFor(_));
        if if settled { self.open.remove(&goal) } else { self.open.contains(&goal) } {
            (self.publish)(Update { goal, finding, settled, engine });
        }
    }
}
