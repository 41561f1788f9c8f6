//! Runs the start or an action on the interpreter, and keeps what it changed.

use std::mem::{swap, take};

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Record, Refusal, Simulator};
use crate::network::Meaning;
use crate::program::{ClauseId, ProcedureId};
use crate::run::{Interpreter, Step, Stop};
use crate::term::{Value, Var, Variable};

/// How many blocks one step may run, beyond a few for each part.
const FUEL: u64 = 200_000;
/// How often values are drawn before those that an assumption allows count as out of reach.
const DRAWS: i64 = 2000;

/// The outcome of a procedure, which has been left in the memory.
struct Attempt {
    end: Result<(), Stop>,
    steps: Vec<Step>,
    /// The values that the variables had before.
    before: IndexMap<Var, Value, FxBuildHasher>,
}

/// An interpreter that makes no choices.
type Reader<'a> = Interpreter<'a, fn(&Variable) -> Option<Value>>;

impl Simulator {
    /// Lends the current state to `read`.
    pub(super) fn with<T>(&self, read: impl FnOnce(&mut Reader<'_>) -> T) -> T {
        let mut interpreter: Reader<'_> = Interpreter::new(&self.program, |_| None);
        interpreter.memory = self.memory.take();
        let result = read(&mut interpreter);
        self.memory.replace(interpreter.memory);
        result
    }

    pub(super) fn update(&mut self, changed: Option<&[Var]>) {
        let mut interpreter: Reader<'_> = Interpreter::new(&self.program, |_| None);
        swap(&mut interpreter.memory, self.memory.get_mut());
        for probes in [&mut self.enabled, &mut self.broken] {
            probes.update(changed, |term| interpreter.value(term).is_true());
        }
        swap(&mut interpreter.memory, self.memory.get_mut());
    }

    /// Begins a new run.
    pub(super) fn start(&mut self, choices: &[(String, Value)]) -> Result<(), Refusal> {
        let set_up = Meaning::new(&self.network, &mut self.program, true).set_up();
        let memory = self.memory.take();
        let attempt = self.perform(set_up, choices).map_err(|why| {
            self.memory.replace(memory);
            Refusal(format!("the start cannot be simulated: {why}"))
        })?;
        self.history.clear();
        self.record(attempt);
        Ok(())
    }

    /// Fires `action`, with `choices` for as long as they last.
    pub(super) fn advance(
        &mut self,
        action: usize,
        choices: &[(String, Value)],
    ) -> Result<(), Refusal> {
        if let Some(blocked) = self.blocked(action) {
            return Err(Refusal(blocked.to_string()));
        }
        if let Some(failure) = self.failure() {
            let name = &self.program[failure].name;
            return Err(Refusal(format!("the run has ended, because {name} has failed")));
        }
        let write = || Meaning::new(&self.network, &mut self.program, true).firing(action);
        let firing = *self.firings.entry(action).or_insert_with(write);
        let attempt = self.perform(firing, choices).map_err(|why| {
            Refusal(format!("{} cannot be simulated: {why}", self.network.actions[action].name))
        })?;
        self.history.truncate(self.position + 1);
        self.record(attempt);
        Ok(())
    }

    /// Runs `procedure` to its end or to a failure. Otherwise it changes nothing, and says why.
    fn perform(
        &mut self,
        procedure: ProcedureId,
        choices: &[(String, Value)],
    ) -> Result<Attempt, &'static str> {
        for draw in 0..DRAWS {
            let attempt = self.attempt(procedure, choices, 8 << (draw % 8 * 2));
            let Err(stop) = attempt.end else { return Ok(attempt) };
            if let Stop::Failed(_) = stop {
                return Ok(attempt);
            }
            self.with(|it| attempt.before.into_iter().for_each(|(var, old)| it.set(var, old)));
            match stop {
                Stop::Abstract => return Err("it calls an operation that has no body"),
                Stop::Halted => return Err("it calls code that ends the program"),
                Stop::Exhausted => return Err("its internal transitions or loops do not end"),
                _ => {}
            }
        }
        Err("no values were found that the contracts of the operations without a body allow")
    }

    /// A choice that is not among `choices` is drawn within `reach`.
    fn attempt(
        &mut self,
        procedure: ProcedureId,
        mut choices: &[(String, Value)],
        reach: i64,
    ) -> Attempt {
        let choose = |variable: &Variable| {
            let fits = |it: &(String, Value)| it.0 == variable.name && it.1.is_of(&variable.ty);
            let given =
                choices.iter().position(fits).and_then(|at| choices.split_off(..=at)?.last());
            let drawn = || Value::random(&variable.ty, &mut self.rng, reach);
            Some(given.map_or_else(drawn, |it| it.1.clone()))
        };
        let mut interpreter = Interpreter::new(&self.program, choose);
        (interpreter.memory, interpreter.watched) = (self.memory.take(), take(&mut self.watched));
        interpreter.memory.journal = Some(vec![]);
        interpreter.fuel = FUEL + 64 * self.network.parts.len() as u64;
        let end = interpreter.run(procedure);
        let mut before = IndexMap::default();
        for (var, old) in interpreter.memory.journal.take().into_iter().flatten() {
            before.entry(var).or_insert(old);
        }
        self.memory.replace(interpreter.memory);
        self.watched = interpreter.watched;
        Attempt { end, steps: interpreter.trace.steps, before }
    }

    /// Makes `attempt` the end of the run, and inspects the state if a check is about to fail.
    fn record(&mut self, Attempt { end, steps, before }: Attempt) {
        let mut changes: Vec<_> = self.with(|interpreter| {
            before.into_iter().map(|(var, old)| (var, [old, interpreter.get(var)])).collect()
        });
        changes.retain(|(_, [old, new])| old != new);
        let changed: Vec<_> = changes.iter().map(|it| it.0).collect();
        self.update((!self.history.is_empty()).then_some(&changed));
        self.trace.steps.truncate(self.history.last().map_or(0, |it| it.steps));
        self.trace.steps.extend(steps);
        let is_amiss = self.enabled.holding.is_empty() || !self.broken.holding.is_empty();
        let failure = failed(end).or_else(|| is_amiss.then(|| self.inspect())?);
        let is_dead = failure == Some(self.network.deadlock);
        let actions = (0..self.network.actions.len()).take_while(|_| is_dead);
        self.trace.blocked = actions.filter_map(|it| self.blocked(it)).collect();
        self.position = self.history.len();
        self.history.push(Record { changes, steps: self.trace.steps.len(), failure });
    }

    fn inspect(&mut self) -> Option<ClauseId> {
        let Attempt { end, steps, .. } = self.attempt(self.inspection, &[], 1);
        self.trace.steps.extend(steps);
        failed(end)
    }
}

fn failed(end: Result<(), Stop>) -> Option<ClauseId> {
    match end {
        Err(Stop::Failed(clause)) => Some(clause),
        _ => None,
    }
}
