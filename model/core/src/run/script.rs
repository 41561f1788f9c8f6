//! What it takes to make a run again, by names that outlive the model.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Choice, Step, Trace, scalars};
use crate::program::{CALLED, Event};

/// The start of a run, or one thing that happens in it: an action, a tick or a call.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cue {
    /// The interaction, the operation or the pick of the scheduler; empty for none.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub action: String,
    /// The inputs, and what came of them, scalar by scalar.
    pub values: IndexMap<String, String>,
    /// Each free choice, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub choices: Vec<Choice>,
}

/// A whole run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Script {
    /// The start, and then the rest.
    pub cues: Vec<Cue>,
    /// The position of the cue from which the rest repeats for ever.
    pub repeats_from: Option<usize>,
}

impl Script {
    /// The script of `trace`, and for each of its cues how many steps the trace has with it.
    pub fn of(trace: &Trace) -> (Self, Vec<usize>) {
        let (mut cues, mut ends) = (Vec::<Cue>::new(), Vec::<usize>::new());
        let mut first = 0;
        for round in &trace.rounds {
            let steps = trace.steps.get(first..round.end).unwrap_or_default();
            let choices = round.choices.iter().filter(|it| it.0 != CALLED).cloned();
            let mut cue = Cue { choices: choices.collect(), ..Cue::seen_in(steps) };
            if !round.turn.is_empty() {
                cue.action.clone_from(&round.turn);
            }
            // A check of the initial state has that as its only step.
            if steps.iter().any(|it| it.event == Event::Start) && first == 0 {
                (cues, ends) = (vec![], vec![]);
            }
            first = round.end;
            cues.push(cue);
            ends.push(first);
        }
        if trace.is_of_network() {
            let firsts = trace.actions();
            ends = firsts.iter().skip(1).copied().chain([trace.steps.len()]).collect();
            let cue = |(&first, &end): (&usize, &usize)| {
                let steps = &trace.steps[first..end];
                let choices = steps.iter().flat_map(|it| it.choices.iter().cloned()).collect();
                Cue { choices, ..Cue::seen_in(steps) }
            };
            cues = firsts.iter().zip(&ends).map(cue).collect();
        }
        let repeats_from = trace.repeats_from.map(|step| ends.partition_point(|&it| it <= step));
        (Self { cues, repeats_from }, ends)
    }
}

impl Cue {
    /// The action and the values that the `steps` of one cue show.
    pub fn seen_in(steps: &[Step]) -> Self {
        let mut cue = Self::default();
        let has_tick = steps.iter().any(|it| it.event == Event::Tick);
        let is_call = |step: &Step| matches!(step.event, Event::Call(_));
        let is_own = |step: &&Step| is_call(step) || matches!(step.event, Event::Action(_));
        let is_called = steps.iter().find(is_own).is_some_and(is_call);
        // An abstract design is called as an instance of itself.
        let depth = steps.iter().find(is_own).map_or(0, |it| it.path.len());
        let mut calls = 0_usize;
        for step in steps {
            let inside = step.path.len().saturating_sub(depth);
            calls += usize::from(is_call(step));
            match &step.event {
                Event::Call(name) if is_called && calls == 1 => {
                    cue.action.clone_from(name);
                    cue.add(step, str::to_owned);
                }
                Event::Return(name) if is_called && inside == 0 && *name == cue.action => {
                    let inputs: Vec<_> = cue.values.keys().cloned().collect();
                    let is_input = |name: &str| inputs.iter().any(|it| it == name);
                    cue.add(step, |it| if is_input(it) { format!("{it}'") } else { it.into() });
                }
                Event::Return(name) if is_called && inside == 1 => {
                    cue.add(step, |it| format!("{}.{name}.{it}", step.path[depth]));
                }
                Event::Action(name) if !has_tick => {
                    cue.action.clone_from(name);
                    cue.add(step, str::to_owned);
                }
                Event::Tick if !is_called => cue.add(step, str::to_owned),
                Event::Start => cue.add(step, str::to_owned),
                _ => {}
            }
        }
        cue
    }

    fn add(&mut self, step: &Step, rename: impl Fn(&str) -> String) {
        for shown in &step.values {
            scalars(&shown.value, |way, text| {
                let name = rename(&format!("{}{way}", shown.name));
                self.values.entry(name).or_insert_with(|| text.to_owned());
            });
        }
    }
}
