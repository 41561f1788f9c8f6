//! Plays a called design call by call, and a running one tick by tick.

mod lasso;
mod play;

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::attempt::{Attempt, Bench, Oracle, Record, Task};
use super::stage::blocks;
use super::{Contract, Entry, Play, Refusal, Role, Stage, Wish};
use crate::program::{ClauseId, ProcedureId, Standing, Statement, Turn};
use crate::run::{IDLE, Stop};
use crate::term::Var;

/// How many blocks a step may run, and how many if it repeats one that is known.
const FUEL: [u64; 2] = [200_000, 2_000_000];
/// How many sets of free values are tried to find the turns that can be taken.
const PROBES: usize = 12;

/// A run of a [`Stage`], and a position in it.
pub struct Stepper {
    bench: Bench,
    entries: Vec<Entry>,
    contracts: Vec<Contract>,
    fairness: Vec<Contract>,
    /// The clause that the end of the run breaks by repeating for ever.
    endless: Option<ClauseId>,
    setup: ProcedureId,
    deadlock: Option<ClauseId>,
    /// The variable of the scheduler.
    scheduler: Option<Var>,
    assumptions: FxHashSet<ClauseId>,
    /// For each clause that has failed, the first position at which it has, and that step.
    failures: FxHashMap<ClauseId, (usize, usize)>,
    is_pursuing: bool,
}

impl Stepper {
    /// A run that has just started. `seed` decides all that is left to chance.
    pub fn new(
        stage: Stage,
        (seed, oracle): (u64, Option<Box<dyn Oracle>>),
    ) -> Result<Self, Refusal> {
        let Stage { program, setup, entries, contracts, fairness, deadlock } = stage;
        let of_role = |is_assumed: bool| -> FxHashSet<_> {
            let all = contracts.iter().filter(|it| (it.role == Role::Assumption) == is_assumed);
            all.map(|it| it.clause).collect()
        };
        let (watched, assumptions) = (of_role(false), of_role(true));
        // A tick is always completed. A call ends where anything might happen.
        let has_ticks = entries.iter().all(|it| it.name.is_empty());
        let goes_on = |&it: &ClauseId| has_ticks || program[it].standing != Standing::Essential;
        let tolerated = contracts.iter().map(|it| it.clause).filter(goes_on).collect();
        let steps =
            entries.iter().filter(|_| has_ticks).flat_map(|it| blocks(&program, it.procedure));
        let scheduler = steps.flat_map(|it| &it.statements).find_map(|it| match it {
            Statement::Havoc(var) => program.turns.contains_key(var).then_some(*var),
            _ => None,
        });
        let mut bench = Bench::new(program, watched, seed, oracle);
        bench.tolerated = tolerated;
        let (endless, failures, is_pursuing) = Default::default();
        let mut stepper = Self {
            bench,
            entries,
            contracts,
            fairness,
            endless,
            setup,
            deadlock,
            scheduler,
            assumptions,
            failures,
            is_pursuing,
        };
        stepper.restart(&[])?;
        Ok(stepper)
    }

    fn turns(&self) -> &[Turn] {
        self.scheduler.map_or(&[], |it| &self.bench.program.turns[&it])
    }

    fn fuel(&self) -> u64 {
        FUEL[usize::from(self.is_pursuing)]
    }

    /// Runs `task`. An assumption is broken only if the choices that it `is_forced` to leave no
    /// other way.
    fn perform(&mut self, task: Task<'_>, is_forced: bool) -> Result<Attempt, Box<Attempt>> {
        const GRAVE: usize = 1 << 20;
        let assumptions = &self.assumptions;
        let flaws = |attempt: &Attempt| {
            let broken = attempt.failed.iter().filter(|it| assumptions.contains(&it.0)).count();
            let has_failed = attempt.failed.len() > broken;
            let is_no_run = match attempt.end {
                Err(Stop::Discarded | Stop::BadChoice | Stop::Abstract) => !has_failed,
                _ => false,
            };
            let is_other = task.turn.is_some_and(|it| it != attempt.trace.rounds[0].turn);
            broken + GRAVE * (usize::from(is_no_run) + 2 * usize::from(is_other))
        };
        match self.bench.search(task, flaws) {
            Err(best) if is_forced && flaws(&best) < GRAVE => {
                let round = &best.trace.rounds[0];
                let turn = Some(&*round.turn).filter(|it| !it.is_empty());
                Ok(self.bench.attempt(Task { turn, choices: &round.choices, ..task }, 0))
            }
            found => found,
        }
    }

    /// Why `attempt`, at this entry and turn, is no step.
    fn objection(&self, attempt: &Attempt, entry: Option<&Entry>, turn: Option<&str>) -> String {
        let program = &self.bench.program;
        if let Some(turn) = turn.filter(|&it| it != attempt.trace.rounds[0].turn) {
            return format!("{turn} is not enabled");
        }
        let mut requires = entry.iter().flat_map(|it| &it.requires).map(|&it| &program[it]);
        let broken = attempt.failed.first().map(|it| it.0);
        match (attempt.end, attempt.unmet.and_then(|it| it.0).or(broken), attempt.unmet) {
            (Err(Stop::Abstract), ..) => "it calls a function that has no body".to_owned(),
            (_, Some(clause), _) => {
                format!("no values were found that meet `{}`", program[clause].text)
            }
            (_, _, Some((_, unmet)))
                if let Some(it) = requires.find(|it| it.condition == unmet) =>
            {
                match attempt.is_random {
                    true => {
                        format!("no values were found that meet its precondition `{}`", it.text)
                    }
                    false => format!("its precondition `{}` fails", it.text),
                }
            }
            _ if turn == Some(IDLE) => "the scheduler may not idle here".to_owned(),
            _ => "no values were found that its assumptions allow".to_owned(),
        }
    }

    fn record(&mut self, mut attempt: Attempt) {
        let position = self.bench.history.len().min(self.bench.position + 1);
        self.failures.retain(|_, it| it.0 < position);
        self.endless = None;
        if let Some(clause) = self.deadlock.filter(|_| attempt.enabled == Some(vec![])) {
            attempt.failed.push((clause, attempt.trace.steps.len().saturating_sub(1)));
        }
        self.bench.record(attempt);
        for &(clause, step) in &self.bench.history[position].failed {
            self.failures.entry(clause).or_insert((position, step));
        }
    }

    /// The entry that `wish` asks for, or the entries in a random order.
    fn entries_for(&mut self, wish: &Wish) -> Result<Vec<usize>, Refusal> {
        let mut all: Vec<_> = (0..self.entries.len()).collect();
        let Some(name) = &wish.action else {
            self.bench.rng.shuffle(&mut all);
            return Ok(all);
        };
        let turns = self.turns().iter().map(|it| &*it.name).chain(self.scheduler.map(|_| IDLE));
        if turns.clone().any(|it| it == name) {
            return Ok(all);
        }
        all.retain(|&it| self.entries[it].name == *name);
        let names = self.entries.iter().map(|it| &*it.name).chain(turns);
        let names = Vec::from_iter(BTreeSet::from_iter(names.filter(|it| !it.is_empty())));
        match (all.is_empty(), names.is_empty()) {
            (false, _) => Ok(all),
            (_, true) => {
                Err(Refusal(format!("there is no action {name}: a step takes only inputs")))
            }
            _ => Err(Refusal(format!("there is no action {name}, only {}", names.join(", ")))),
        }
    }

    /// Takes the entry at `at`. If it `is_last` of all that could be tried, what `wish` asks for may
    /// break an assumption.
    fn take_entry(&mut self, at: usize, wish: &Wish, is_last: bool) -> Result<(), Refusal> {
        let entry = &self.entries[at];
        let given: FxHashMap<_, _> = wish.inputs.iter().map(|it| (&it.0, &it.1)).collect();
        let (mut choices, mut rest) = (entry.way.clone(), wish.choices.clone());
        for (input, text) in entry.inputs.iter().filter_map(|it| Some((it, given.get(&it.name)?))) {
            let choice = input.read(text).map_err(Refusal)?;
            rest.extract_if(.., |it| it.0 == choice.0).next();
            choices.push(choice);
        }
        choices.extend(rest);
        let turn = wish.action.as_deref().filter(|_| self.scheduler.is_some());
        let is_forced = is_last && (choices.len() > entry.way.len() || wish.action.is_some());
        let task = Task { procedure: entry.procedure, turn, choices: &choices, fuel: self.fuel() };
        let attempt = self.perform(task, is_forced).map_err(|attempt| {
            let entry = &self.entries[at];
            let why = self.objection(&attempt, Some(entry), turn);
            Refusal(match &*entry.name {
                "" => format!("the step cannot be taken: {why}"),
                name => format!("{name} cannot be called: {why}"),
            })
        })?;
        self.record(attempt);
        Ok(())
    }

    /// The names of the turns that some free values allow.
    fn possible_turns(&mut self) -> Vec<String> {
        let (procedure, rng) = (self.entries[0].procedure, self.bench.rng.clone());
        let (mut enabled, mut may_idle) = (BTreeSet::new(), false);
        for number in 0..PROBES {
            let task = Task { procedure, turn: Some(IDLE), choices: &[], fuel: self.fuel() };
            let attempt = self.bench.attempt(task, number);
            self.bench.undo(&attempt);
            may_idle |= attempt.end.is_ok();
            enabled.extend(attempt.enabled.into_iter().flatten());
        }
        self.bench.rng = rng;
        let names = enabled.into_iter().map(|it| &*self.turns()[it].name);
        let names = indexmap::IndexSet::<_>::from_iter(names.chain(may_idle.then_some(IDLE)));
        names.into_iter().map(str::to_owned).collect()
    }

    /// Whether the step of `record` meets `contract`, which is about liveness.
    fn is_met(contract: &Contract, record: &Record) -> bool {
        record.seen.contains(&contract.clause) == (contract.role == Role::Assumption)
    }
}
