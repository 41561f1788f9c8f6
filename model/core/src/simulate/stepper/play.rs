//! A stage as one simulator among others: what it offers, and how its contracts stand.

use super::Stepper;
use crate::network::Blocked;
use crate::program::{ClauseId, Event, Sense, Standing};
use crate::run::{Choice, Stop};
use crate::simulate::attempt::{Bench, Task};
use crate::simulate::{Contract, Entry, Input, Monitor, Offer, Play, Refusal, State, Wish};

impl Play for Stepper {
    fn bench(&self) -> &Bench {
        &self.bench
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
        let entries = self.entries_for(wish)?;
        let gently = entries.iter().filter(|_| entries.len() > 1).map(|&it| (it, false));
        for (at, is_last) in gently.chain(entries.iter().map(|&it| (it, true))) {
            taken = taken.or_else(|_| self.take_entry(at, wish, is_last));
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
