//! Runs the start or an action, and inspects the state that it leaves.

use std::mem::swap;

use super::Simulator;
use crate::network::Meaning;
use crate::program::ProcedureId;
use crate::run::{Choice, Interpreter, Stop};
use crate::simulate::attempt::{Attempt, Task};
use crate::simulate::{Play, Refusal};
use crate::term::{Var, Variable};

/// How many blocks one step may run, beyond a few for each part.
const FUEL: u64 = 200_000;

impl Simulator {
    pub(super) fn update(&mut self, changed: Option<&[Var]>) {
        let mut interpreter = Interpreter::new(&self.bench.program, |_: &Variable| None);
        swap(&mut interpreter.memory, self.bench.memory.get_mut());
        for probes in [&mut self.enabled, &mut self.broken] {
            probes.update(changed, |term| interpreter.value(term).is_true());
        }
        swap(&mut interpreter.memory, self.bench.memory.get_mut());
    }

    /// Begins a new run.
    pub(super) fn start(&mut self, choices: &[Choice]) -> Result<(), Refusal> {
        let set_up = Meaning::new(&self.network, &mut self.bench.program, true).set_up();
        let memory = self.bench.memory.take();
        let attempt = self.perform(set_up, choices).map_err(|why| {
            self.bench.memory.replace(memory);
            Refusal(format!("the start cannot be simulated: {why}"))
        })?;
        self.bench.history.clear();
        self.record(attempt);
        Ok(())
    }

    /// Fires `action`, with `choices` for as long as they last.
    pub(super) fn advance(&mut self, action: usize, choices: &[Choice]) -> Result<(), Refusal> {
        if let Some(blocked) = self.blocked(action) {
            return Err(Refusal(blocked.to_string()));
        }
        if let Some(ending) = self.ending() {
            return Err(Refusal(format!("the run has ended: {ending}")));
        }
        let write = || Meaning::new(&self.network, &mut self.bench.program, true).firing(action);
        let firing = *self.firings.entry(action).or_insert_with(write);
        let attempt = self.perform(firing, choices).map_err(|why| {
            Refusal(format!("{} cannot be simulated: {why}", self.network.actions[action].name))
        })?;
        self.record(attempt);
        Ok(())
    }

    fn task<'a>(&self, procedure: ProcedureId, choices: &'a [Choice]) -> Task<'a> {
        Task { procedure, turn: None, choices, fuel: FUEL + 64 * self.network.parts.len() as u64 }
    }

    /// Runs `procedure` to its end or to a failure. Otherwise it changes nothing, and says why.
    fn perform(
        &mut self,
        procedure: ProcedureId,
        choices: &[Choice],
    ) -> Result<Attempt, &'static str> {
        let flaws = |it: &Attempt| usize::from(!matches!(it.end, Ok(()) | Err(Stop::Failed(_))));
        self.bench.search(self.task(procedure, choices), flaws).map_err(|it| match it.end {
            Err(Stop::Abstract) => "it calls an operation that has no body",
            Err(Stop::Halted) => "it calls code that ends the program",
            Err(Stop::Exhausted) => "its internal transitions or loops do not end",
            _ => "no values were found that the contracts of the operations without a body allow",
        })
    }

    /// Makes `attempt` the end of the run, and inspects the state if a check is about to fail.
    fn record(&mut self, mut attempt: Attempt) {
        attempt.trace.rounds.clear();
        self.bench.record(attempt);
        let changed: Vec<_> = self.bench.current().changes.iter().map(|it| it.0).collect();
        self.update((self.bench.position > 0).then_some(&changed));
        let is_amiss = self.enabled.holding.is_empty() || !self.broken.holding.is_empty();
        if is_amiss && self.failure().is_none() {
            let Attempt { trace, failed, .. } =
                self.bench.attempt(self.task(self.inspection, &[]), 0);
            let record = &mut self.bench.history[self.bench.position];
            record.failed.extend(failed.into_iter().map(|it| (it.0, it.1 + record.steps)));
            record.steps += trace.steps.len();
            self.bench.trace.steps.extend(trace.steps);
        }
        let is_dead = self.failure() == Some(self.network.deadlock);
        self.bench.trace.blocked = if is_dead { self.blockings(usize::MAX) } else { vec![] };
    }
}
