//! A run, as people see it.

use serde::{Deserialize, Serialize};

use crate::network::Blocked;
use crate::program::{Event, Taker};
use crate::source::Origin;
use crate::term::Value;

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
    /// At the start and after an action of a network, the choices that led to it, by their names.
    pub choices: Vec<(String, Value)>,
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

/// The steps of a run. A counterexample ends with the failure.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trace {
    /// The steps, in order.
    pub steps: Vec<Step>,
    /// In an endless run, the index of the step from which the rest repeats for ever.
    pub repeats_from: Option<usize>,
    /// If a network ends where only some of its parts can ever move again, the names of the others.
    pub stuck: Vec<String>,
    /// If a network ends in a deadlock, why its actions cannot fire; or those of its stuck parts.
    pub blocked: Vec<Blocked>,
}
