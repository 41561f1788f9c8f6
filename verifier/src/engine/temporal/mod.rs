//! Decides a temporal goal from as few premises as it needs, each assumed as late as it can be.
//! A failure counts only once a real run has it.

mod premises;

use tenon_core::program::{Kind, Sense, Standing};
use tenon_core::temporal::{Demand, Method, Premise, Temporal};

use super::{Effort, Engine, Finding, Job, Update, portfolio, symbolic};
use crate::Fault;
use crate::check::{self, Counterexample};
use crate::claim::Problem;
use crate::encode::Subject;
use crate::system::{Machine, Question, Watched};

/// The most effort that goes into a real run for a failure by parts.
const CONFIRMING: Effort = Effort(2);

/// Works on `job` with up to `cores` cores, and tells `publish` each finding as it comes.
pub fn work(
    problem: &Problem,
    temporal: &Temporal,
    job: &Job,
    cores: usize,
    publish: &mut dyn FnMut(Update),
) -> Result<(), Fault> {
    let (program, goals) = (&problem.program, &job.goals[..]);
    let question = Question { program, temporal, behaviour: temporal.behaviour, goals };
    let own = temporal.goals.iter().find(|it| [temporal.watches[it.0].clause] == goals);
    let method = own.filter(|_| job.cycle.is_none()).map_or(&Method::Any, |it| &it.1);
    let mut case = Case { question, job, cores, publish };
    if let Some(proof) = check::temporal::granted(temporal, method) {
        case.settle(Engine::Contract, Finding::Holds(proof));
        return Ok(());
    }
    if *method == Method::Whole || program[goals[0]].sense == Sense::Violable {
        let real = Question { behaviour: temporal.real, ..question };
        let all = case.usable(&temporal.environment);
        let found = case.decide(&real, &real.under(&all), &all, true)?;
        // A run without part of the environment need not be real.
        let is_unreal = case.is_retry() && program[goals[0]].kind != Kind::Sanity;
        match found {
            Some((engine, Finding::Fails(_))) if is_unreal => {
                case.settle(engine, Finding::Undecided)
            }
            Some((engine, finding)) => case.settle(engine, finding),
            None => {}
        }
        return Ok(());
    }
    let usable = case.usable(&temporal.premises);
    let found = match method {
        Method::Stated(stated) => case.by_parts(stated, &usable)?,
        Method::FromOthers | Method::AtCalls => case.others_first(&usable)?,
        _ => case.by_parts(&[], &usable)?,
    };
    match found {
        Some((engine, Finding::Fails(run))) => case.confirm(engine, run, method),
        Some((engine, finding)) => {
            case.settle(engine, finding);
            Ok(())
        }
        None => Ok(()),
    }
}

type Found = Option<(Engine, Finding)>;

struct Case<'a> {
    question: Question<'a>,
    job: &'a Job,
    cores: usize,
    publish: &'a mut dyn FnMut(Update),
}

impl Case<'_> {
    /// Whether the job does without some premises, or assumes some late.
    fn is_retry(&self) -> bool {
        !self.job.excluded.is_empty() || !self.job.delayed.is_empty()
    }

    /// Those of `watches` that this job may assume, as early as it may. Safety never rests on liveness.
    fn usable(&self, watches: &[usize]) -> Vec<Premise> {
        let Question { program, temporal, goals, .. } = self.question;
        let is_liveness = program[goals[0]].sense == Sense::Recurring;
        let usable = |&watch: &usize| {
            let it = &temporal.watches[watch];
            let is_barred = self.job.excluded.contains(&it.clause) || goals.contains(&it.clause);
            let fits =
                matches!(it.demand, Demand::Safe(_)) || (is_liveness && it.demand.is_liveness());
            (fits && !is_barred)
                .then(|| Premise { watch, delayed: self.job.delayed.contains(&it.clause) })
        };
        watches.iter().filter_map(usable).collect()
    }

    /// A proof from some of `usable`, or else a run that all of them allow. If premises are
    /// `stated`, a proof has all of those, as late as it can, and of the rest only open ones.
    fn by_parts(&mut self, stated: &[Premise], usable: &[Premise]) -> Result<Found, Fault> {
        let Question { program, temporal, .. } = self.question;
        let mut at_once = usable.iter().filter(|it| !it.delayed && stated.is_empty());
        if let Some(proof) =
            at_once.find_map(|it| check::temporal::restated(&self.question, it.watch))
        {
            return Ok(Some((Engine::Contract, Finding::Holds(proof))));
        }
        let (mut first, mut permitted) = (vec![], vec![]);
        for &premise in usable {
            let watch = &temporal.watches[premise.watch];
            if let Some(own) = stated.iter().find(|it| it.watch == premise.watch) {
                let delayed = program[self.job.goals[0]].sense != Sense::Recurring;
                first.push(Premise { delayed, ..premise });
                permitted.push(Premise { delayed: premise.delayed || own.delayed, ..premise });
            } else if stated.is_empty() || program[watch.clause].standing == Standing::Open {
                permitted.push(premise);
            }
        }
        self.search(&first, &permitted)
    }

    /// Decides an assumption from the premises of others, and with those of its owner if it must.
    /// These may follow from the assumption itself, so a real failure is then sought at once.
    fn others_first(&mut self, usable: &[Premise]) -> Result<Found, Fault> {
        let question = self.question;
        let is_of_other = |it: &Premise| {
            question.watches().all(|goal| goal.owner != question.temporal.watches[it.watch].owner)
        };
        let others: Vec<_> = usable.iter().copied().filter(is_of_other).collect();
        let found = self.by_parts(&[], &others)?;
        if others.len() == usable.len() || !matches!(found, Some((_, Finding::Fails(_)))) {
            return Ok(found);
        }
        let found = self.by_parts(&[], usable)?;
        if let Some((_, Finding::Holds(_))) = found
            && !self.is_retry()
            && let Some((engine, real @ Finding::Fails(_))) = self.in_real_runs()?
        {
            self.settle(engine, real);
            return Ok(None);
        }
        Ok(found)
    }

    /// What a short search finds of the goal in the real runs.
    fn in_real_runs(&mut self) -> Result<Found, Fault> {
        let Question { temporal, program, goals, .. } = self.question;
        let is_liveness = program[goals[0]].sense == Sense::Recurring;
        let all = temporal.environment.iter().map(|&watch| Premise { watch, delayed: false });
        let all: Vec<_> = all
            .filter(|it| is_liveness || !temporal.watches[it.watch].demand.is_liveness())
            .collect();
        let real = Question { behaviour: temporal.real, ..self.question };
        self.decide(&real, &real.under(&all), &all, false)
    }

    /// Looks for a real run that breaks the goal, as `run` does by parts.
    fn confirm(
        &mut self,
        engine: Engine,
        run: Counterexample,
        method: &Method,
    ) -> Result<(), Fault> {
        let Question { temporal, goals, .. } = self.question;
        let is_retry = self.is_retry();
        let is_exact =
            temporal.real == temporal.behaviour && temporal.premises == temporal.environment;
        if is_exact && !is_retry && self.job.cycle.is_none() && !matches!(method, Method::Stated(_))
        {
            self.settle(engine, Finding::Fails(run));
            return Ok(());
        }
        // An assumption that rests on what is not proved is left conditional.
        let is_own = self.question.watches().any(|it| it.owner == temporal.owner);
        // Those of called instances may each follow from the other, and then both fail.
        let is_left = (is_exact || !is_own) && *method != Method::AtCalls;
        if self.job.cycle.is_some() || (is_retry && is_left) {
            self.settle(engine, Finding::Undecided);
            return Ok(());
        }
        let suspect = if is_retry { Finding::Undecided } else { Finding::Suspect(run, 0) };
        (self.publish)(Update { goal: goals[0], finding: suspect.clone(), settled: false, engine });
        match self.in_real_runs()? {
            Some((engine, real @ Finding::Fails(_))) => self.settle(engine, real),
            None if self.job.effort < CONFIRMING => {}
            _ => self.settle(engine, suspect),
        }
        Ok(())
    }

    /// What the engines find of `watched`, which is `question` under `premises`. If it `reports`, it tells of
    /// its progress and does without what the job excludes; otherwise it only seeks to confirm a failure.
    fn decide(
        &mut self,
        question: &Question<'_>,
        watched: &Watched,
        premises: &[Premise],
        reports: bool,
    ) -> Result<Found, Fault> {
        let (program, harness, goals) = (&watched.program, watched.harness, &question.goals[..1]);
        let excluded = if reports { &self.job.excluded[..] } else { &[] };
        let subject = Subject { program, harness, goals, excluded, results: &[] };
        let effort = if reports { self.job.effort } else { self.job.effort.min(CONFIRMING) };
        let Some(machine) = Machine::new(&subject, &watched.state)? else { return Ok(None) };
        let mut found =
            symbolic::decide(&machine, &subject, goals[0])?.map(|it| (Engine::Diagrams, it));
        if found.is_none() {
            portfolio::race_on(&machine, subject, effort, self.cores, &mut |update| match update
                .finding
            {
                Finding::Holds(_) | Finding::Fails(_) => {
                    found = Some((update.engine, update.finding))
                }
                _ if reports && program[goals[0]].kind != Kind::Sanity => (self.publish)(update),
                _ => {}
            })?;
        }
        Ok(found.map(|(engine, finding)| match finding {
            Finding::Holds(proof) => {
                (engine, Finding::Holds(check::temporal::under(question, premises, proof)))
            }
            other => (engine, other),
        }))
    }

    fn settle(&mut self, engine: Engine, finding: Finding) {
        (self.publish)(Update { goal: self.job.goals[0], finding, settled: true, engine });
    }
}
