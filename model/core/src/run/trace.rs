//! A run, as people see it.

use serde::{Deserialize, Serialize};

use crate::program::Event;
use crate::source::Origin;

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
}

/// The steps of a run. A counterexample ends with the failure.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Trace {
    /// The steps, in order.
    pub steps: Vec<Step>,
    /// In an endless run, the index of the step from which the rest repeats for ever.
    pub repeats_from: Option<usize>,
}
