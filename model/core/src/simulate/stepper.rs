//! Plays a called design call by call, and a running one tick by tick.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use super::attempt::{Attempt, Bench, Oracle, Record, Task};
use super::stage::blocks;
use super::{Contract, Entry, Input, Monitor, Offer, Play, Refusal, Role, Stage, State, Wish};
use crate::network::Blocked;
use crate::program::{ClauseId, Event, ProcedureId, Program, Sense, Standing, Statement, Turn};
use crate::run::{Choice, IDLE, Stop, Trace};
use crate::term::Var;

/// How many blocks a step may run, and how many if it repeats one that is known.
const FUEL: [u64; 2] = [200_000, 50_000_000];
/// How many sets of free values are tried to find the turns that can be taken.
const PROBES: usize = 12;

/// A run of a [`Stage`], and a position in it.
pub struct Stepper {
    pub(super) bench: Bench,
    pub(super) entries: Vec<Entry>,
    pub(super) contracts: Vec<Contract>,
    pub(super) fairness: Vec<Contract>,
    /// The clause that the end of the run breaks by repeating for ever.
    pub(super) endless: Option<ClauseId>,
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

    pub(super) fn fuel(&self) -> u64 {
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
                format!("its precondition `{}` fails", it.text)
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

    fn take_entry(&mut self, at: usize, wish: &Wish) -> Result<(), Refusal> {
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
        let is_forced = choices.len() > entry.way.len() || turn.is_some();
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
    pub(super) fn is_met(contract: &Contract, record: &Record) -> bool {
        record.seen.contains(&contract.clause) == (contract.role == Role::Assumption)
    }
}

impl Play for Stepper {
    fn program(&self) -> &Program {
        &self.bench.program
    }

    fn trace(&self) -> &Trace {
        &self.bench.trace
    }

    fn length(&self) -> usize {
        self.bench.history.len() - 1
    }

    fn position(&self) -> usize {
        self.bench.position
    }

    fn end_of(&self, position: usize) -> usize {
        self.bench.history[position].steps
    }

    fn go_to(&mut self, position: usize) {
        self.bench.go_to(position);
    }

    fn restart(&mut self, choices: &[Choice]) -> Result<(), Refusal> {
        let task = Task { procedure: self.setup, turn: None, choices, fuel: self.fuel() };
        self.bench.watched.extend(self.failures.keys().filter(|it| !self.assumptions.contains(it)));
        let memory = self.bench.memory.take();
        let attempt = self.perform(task, !choices.is_empty()).map_err(|attempt| {
            self.bench.memory.replace(memory);
            let why = self.objection(&attempt, None, None);
            Refusal(format!("the start cannot be simulated: {why}"))
        })?;
        self.bench.history.clear();
        self.record(attempt);
        Ok(())
    }

    fn take(&mut self, wish: &Wish) -> Result<(), Refusal> {
        if let Some(ending) = self.ending() {
            return Err(Refusal(format!("the run has ended: {ending}")));
        }
        // A witness is noted once.
        let Bench { program, watched, position, .. } = &mut self.bench;
        for (&clause, first) in
            self.failures.iter().filter(|it| program[*it.0].sense == Sense::Violable)
        {
            _ = if first.0 <= *position { watched.remove(&clause) } else { watched.insert(clause) };
        }
        let mut taken = Err(Refusal("there is no operation to call".into()));
        for at in self.entries_for(wish)? {
            taken = taken.or_else(|_| self.take_entry(at, wish));
        }
        taken
    }

    fn offers(&mut self) -> Vec<Offer> {
        let offer = |name: String, detail| {
            let action = Some(name.clone()).filter(|it| !it.is_empty());
            Offer { name, detail, wish: Wish { action, ..Wish::default() } }
        };
        if self.ending().is_some() {
            return vec![];
        }
        if self.scheduler.is_some() && !self.turns().is_empty() {
            return self.possible_turns().into_iter().map(|it| offer(it, String::new())).collect();
        }
        let entry = |entry: &Entry| {
            let requires = entry.requires.iter().map(|&it| &*self.bench.program[it].text);
            offer(entry.name.clone(), Vec::from_iter(requires).join(" && "))
        };
        self.entries.iter().map(entry).collect()
    }

    fn blockings(&self, _: usize) -> Vec<Blocked> {
        vec![]
    }

    fn inputs(&self) -> Vec<(&str, &Input)> {
        self.entries
            .iter()
            .flat_map(|entry| entry.inputs.iter().map(|it| (&*entry.name, it)))
            .collect()
    }

    fn monitors(&self) -> Vec<Monitor<'_>> {
        let (position, record) = (self.bench.position, self.bench.current());
        let is_closed = |contract: &Contract| match contract.closed {
            Some(closed) => self.bench.with(|it| it.value(closed).is_true()),
            None => Self::is_met(contract, record),
        };
        let monitor = |contract| {
            let &Contract { clause, .. } = contract;
            let failure = self.failures.get(&clause).filter(|it| it.0 <= position);
            let state = match (self.bench.program[clause].sense, failure) {
                (Sense::Violable, Some(it)) => State::Reached(it.1),
                (Sense::Violable, None) => State::Waiting,
                (_, Some(it)) => State::Broken(it.1),
                _ if self.endless == Some(clause) && position == self.length() => {
                    State::Broken(self.bench.trace.steps.len() - 1)
                }
                (Sense::Recurring, _) if position > 0 && !is_closed(contract) => State::Waiting,
                _ => State::Holding,
            };
            Monitor { contract, state }
        };
        self.contracts.iter().map(monitor).collect()
    }

    fn has_just_failed(&self) -> bool {
        self.bench.current().failed.iter().any(|(clause, _)| {
            self.bench.program[*clause].sense != Sense::Violable
                && self.failures[clause].0 == self.bench.position
        })
    }

    fn ending(&self) -> Option<String> {
        let (record, program) = (self.bench.current(), &self.bench.program);
        let is_final = |&it: &ClauseId| {
            Some(it) == self.deadlock
                || (program[it].standing == Standing::Essential && !self.is_pursuing)
        };
        let fatal = record.failed.iter().map(|it| it.0).find(is_final);
        Some(match (record.stop, fatal) {
            (_, Some(clause)) if Some(clause) == self.deadlock => "no action is enabled".to_owned(),
            (_, Some(clause)) | (Some(Stop::Failed(clause)), _) => {
                format!("anything may happen once {} has failed", program[clause].name)
            }
            (Some(Stop::Halted), _) => "the program has stopped".to_owned(),
            (Some(Stop::Exhausted), _) => {
                "the code is still running after the simulator's limit".to_owned()
            }
            (Some(_), _) => "its assumptions allow nothing after the failure".to_owned(),
            (None, None) => return None,
        })
    }

    fn pursue(&mut self, goals: Option<&[ClauseId]>) {
        self.is_pursuing = goals.is_some();
        let Bench { program, tolerated, .. } = &mut self.bench;
        let has_ticks = self.entries.iter().all(|it| it.name.is_empty());
        let essential = self.contracts.iter().map(|it| it.clause);
        for clause in
            essential.filter(|&it| !has_ticks && program[it].standing == Standing::Essential)
        {
            match goals.is_some_and(|it| !it.is_empty() && !it.contains(&clause)) {
                true => tolerated.insert(clause),
                false => tolerated.remove(&clause),
            };
        }
    }

    fn close_loop(&mut self, position: usize, goals: &[ClauseId]) {
        let Some(goal) = self.broken_for_ever(position, goals) else { return };
        let clause = &self.bench.program[goal];
        let step = self.bench.with(|it| {
            it.note(Event::Failure(clause.text.clone()), Some(clause.origin.clone()), &[]).clone()
        });
        self.bench.trace.steps.push(step);
        self.bench.trace.repeats_from = Some(self.end_of(position - 1));
        self.endless = Some(goal);
    }
}
