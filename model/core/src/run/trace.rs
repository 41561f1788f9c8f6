//! A run, as people see it.

use serde::{Deserialize, Serialize};

use crate::network::Blocked;
use crate::program::{Event, Taker};
use crate::source::Origin;

/// What the scheduler does in a step in which it picks no action.
pub const IDLE: &str = "idle";

/// The name of a variable, and the value that a havoc gave it.
pub type Choice = (String, String);

/// A named value in a trace.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shown {
    /// The user's name or expression for it.
    pub name: String,
    /// Such as `42`, `OPEN`, `[1, 2]` or `{mass: 3}`.
    pub value: String,
    /// Whether the run chose it freely instead of computing it.
    pub arbitrary: bool,
}

/// One step of a run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    /// What happens.
    pub event: Event,
    /// The instances that lead from the checked design to where it happens; empty in that design.
    pub path: Vec<String>,
    /// The line or the part of the project that it belongs to.
    pub origin: Option<Origin>,
    /// The clock.
    pub time: String,
    /// The values that matter at this step.
    pub values: Vec<Shown>,
    /// In an action of a network, the parts that take part.
    pub takers: Vec<Taker>,
    /// At the start, after an action of a network and at a failure, the choices that led to it.
    pub choices: Vec<Choice>,
}

impl Step {
    /// Whether it shows the state after the start, or after the whole of an action.
    pub fn settles(&self) -> bool {
        match self.event {
            Event::Start => true,
            Event::Action(_) => !self.values.is_empty(),
            _ => false,
        }
    }
}

/// The set-up of a run, one of its ticks, or one call from outside.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Round {
    /// What the scheduler picked; empty where there is none.
    pub turn: String,
    /// Its other choices, in order.
    pub choices: Vec<Choice>,
    /// How many steps the trace has with it.
    pub end: usize,
}

/// The steps of a run. A counterexample ends with the failure.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trace {
    /// The steps, in order.
    pub steps: Vec<Step>,
    /// How to make them again. A network has none, since its steps say that.
    pub rounds: Vec<Round>,
    /// In an endless run, the index of the step from which the rest repeats for ever.
    pub repeats_from: Option<usize>,
    /// If a network ends where only some of its parts can ever move again, the names of the others.
    pub stuck: Vec<String>,
    /// If a network ends in a deadlock, why its actions cannot fire; or those of its stuck parts.
    pub blocked: Vec<Blocked>,
}

impl Trace {
    /// The indices of the steps of a network that are its start or an action. The last may be an
    /// action that failed half-way.
    pub fn actions(&self) -> Vec<usize> {
        let last = self.steps.iter().rposition(|it| matches!(it.event, Event::Action(_)));
        (0..self.steps.len()).filter(|&it| self.steps[it].settles() || Some(it) == last).collect()
    }

    /// Whether it is the run of a network, action after action.
    pub fn is_of_network(&self) -> bool {
        self.rounds.is_empty()
    }
}
