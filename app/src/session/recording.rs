//! A run as every view counts it: a counterexample, a witness or the run of the simulator.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tenon_core::program::{Event, Sense};
use tenon_core::run::{Step, Trace};
use tenon_core::source::{Origin, Position, read_text};
use tenon_project::document::Document;
use tenon_verifier::{Obligation, Outcome, Verdict};

use super::Chronicle;
use crate::diagram::{Wave, waves};

/// What a run is of.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Runner {
    /// The design on whose drawing it plays; empty for a source file.
    pub design: String,
    /// That design with its parameters, or an instance in it that runs alone.
    pub component: String,
    /// What was read as the top, if not everything was.
    pub top: Option<String>,
    /// Whether it is run action by action, though it may have temporal contracts.
    pub network: bool,
}

/// The check that a run breaks, or is the witness of.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Goal {
    /// Its id.
    pub id: String,
    /// The name of its clause.
    pub name: String,
    /// What that claims.
    pub text: String,
    /// What the run shows.
    pub shows: Evidence,
}

/// What a run says of its check.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Evidence {
    /// The implementations break it.
    Refuted,
    /// What the contracts allow breaks it.
    Weak,
    /// It asks for such a run.
    Witness,
}

/// What the steps of a run are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pace {
    /// Calls, returns and lines, counted from 1.
    Calls,
    /// Ticks, counted from 1.
    Ticks,
    /// The actions of a network, after its start, which is step 0.
    Actions,
}

/// How a contract fares in a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// The design breaks it.
    Fails,
    /// It is an assumption, and the chosen values break it.
    Unmet,
    /// The run is its witness.
    Reached,
}

/// A step at which a contract fails or is reached.
#[derive(Clone, Debug)]
pub struct Flag {
    /// The index of the step in the trace.
    pub step: usize,
    /// The name of the contract.
    pub name: String,
    /// What happens to it.
    pub fate: Fate,
}

/// A trace, and the steps of it that a cursor stops at.
pub struct Recording {
    /// What runs.
    pub runner: Runner,
    /// The check that it is about, if any.
    pub goal: Option<Goal>,
    /// All that happens. It has at least one step.
    pub trace: Arc<Trace>,
    /// What its stops are.
    pub pace: Pace,
    /// The index in the trace of each stop.
    pub stops: Vec<usize>,
    /// The number that people know the first stop by.
    pub first: usize,
    /// In the order of the run.
    pub flags: Vec<Flag>,
}

/// What the views of a recording show, which takes time to make.
#[derive(Default)]
pub struct Charts {
    /// The rows of the sequence chart.
    pub chronicle: Arc<Chronicle>,
    /// The signals, with a tick for each stop.
    pub waves: Arc<[Wave]>,
    sources: HashMap<Arc<Path>, Vec<String>>,
}

impl Runner {
    /// The design `name`, read as the top.
    pub fn of(name: String) -> Self {
        Self { component: name.clone(), top: Some(name.clone()), design: name, network: false }
    }
}

impl Fate {
    /// What follows the name of the contract.
    pub fn verb(self) -> &'static str {
        match self {
            Self::Fails => "fails",
            Self::Unmet => "is not met",
            Self::Reached => "is reached",
        }
    }
}

impl Pace {
    /// The number of the first step of `trace`. A start is step 0.
    pub fn first(self, trace: &Trace) -> usize {
        usize::from(
            self == Self::Calls && trace.steps.first().is_some_and(|it| it.event != Event::Start),
        )
    }

    /// That of `trace`, unless it has yet to take a step.
    pub fn of(trace: &Trace) -> Self {
        let has = |test: fn(&Event) -> bool| trace.steps.iter().any(|it| test(&it.event));
        let is_scheduled = trace.rounds.iter().any(|it| !it.turn.is_empty());
        // A called design has ticks between its calls, and is played call by call.
        let has_ticks = has(|it| *it == Event::Tick)
            && (is_scheduled || !has(|it| matches!(it, Event::Call(_))));
        match (trace.is_of_network() && has(|it| *it == Event::Start), has_ticks) {
            (true, _) => Self::Actions,
            (_, true) => Self::Ticks,
            _ => Self::Calls,
        }
    }
}

impl Recording {
    /// The run of the simulator, in which the start is always a stop.
    pub fn new(runner: Runner, trace: Arc<Trace>, pace: Pace) -> Self {
        let mut first = 0;
        let tick = |end: usize| {
            let steps = std::mem::replace(&mut first, end)..end;
            steps
                .into_iter()
                .find(|&it| trace.steps[it].event == Event::Tick)
                .unwrap_or(end.max(1) - 1)
        };
        let stops = match pace {
            Pace::Calls => (0..trace.steps.len()).collect(),
            Pace::Ticks => trace.rounds.iter().map(|it| it.end).map(tick).collect(),
            Pace::Actions => trace.actions(),
        };
        let first = pace.first(&trace);
        Self { runner, goal: None, trace, pace, stops, first, flags: vec![] }
    }

    /// The run that `outcome` has for a check, which was read with this `top`.
    pub fn of_check(
        document: Option<&Document>,
        top: Option<String>,
        (obligation, outcome): (&Obligation, &Outcome),
    ) -> Option<Self> {
        let trace = outcome.trace.clone().filter(|it| !it.steps.is_empty())?;
        let Obligation { id, name, text, component, design, .. } = obligation.clone();
        // The check of an instance, such as `Node.sensor`, plays in the system around it.
        let root = component.split(['.', '(']).next().unwrap_or_default();
        let is_system = document.and_then(|it| it.designs.get(root)?.system()).is_some();
        let (design, pace) = (if is_system { root.to_owned() } else { design }, Pace::of(&trace));
        let (shows, fate) = match (obligation.sense, outcome.verdict) {
            (Sense::Violable, _) => (Evidence::Witness, Fate::Reached),
            (_, Verdict::Weak) => (Evidence::Weak, Fate::Fails),
            _ => (Evidence::Refuted, Fate::Fails),
        };
        let flags = vec![Flag { step: trace.steps.len() - 1, name: name.clone(), fate }];
        let runner = Runner { design, component, top, network: pace == Pace::Actions };
        let mut run = Self {
            goal: Some(Goal { id, name, text, shows }),
            flags,
            ..Self::new(runner, trace, pace)
        };
        if pace == Pace::Ticks {
            run.stops.remove(0);
            run.first = 1;
        }
        Some(run)
    }

    /// The step of the trace at `stop`.
    pub fn step(&self, stop: usize) -> &Step {
        &self.trace.steps[self.stops[stop]]
    }

    /// The stop that the step of the trace with this index belongs to.
    pub fn stop_of(&self, step: usize) -> usize {
        let stop = match self.pace {
            Pace::Ticks => {
                self.trace.rounds.partition_point(|it| it.end <= step).saturating_sub(self.first)
            }
            _ => self.stops.partition_point(|&it| it <= step).saturating_sub(1),
        };
        stop.min(self.stops.len() - 1)
    }

    /// The number that people know that stop by.
    pub fn number_of(&self, step: usize) -> usize {
        self.stop_of(step) + self.first
    }

    /// The first of the stops that repeat for ever.
    pub fn loop_start(&self) -> Option<usize> {
        self.trace.repeats_from.map(|it| self.stop_of(it))
    }

    /// The flag that the step of the trace with this index has.
    pub fn flag(&self, step: usize) -> Option<&Flag> {
        self.flags.iter().find(|it| it.step == step)
    }

    /// What the scheduler picked or the network fired at `stop`; empty for nothing.
    pub fn action(&self, stop: usize) -> &str {
        match (self.pace, &self.step(stop).event) {
            (Pace::Ticks, _) => self.trace.rounds.get(stop + self.first).map_or("", |it| &it.turn),
            (_, Event::Action(name)) => name,
            _ => "",
        }
    }
}

impl Charts {
    /// Those of `run`. Without the `document`, a system has one lifeline.
    pub fn new(document: Option<&Document>, run: &Recording) -> Self {
        let Recording { runner: Runner { design, component, .. }, trace, .. } = run;
        let has_ports = |it: &&Document| it.designs.get(design).is_some_and(|it| it.has_ports());
        let name =
            [design, component].into_iter().find(|it| !it.is_empty()).map_or("program", |it| it);
        let chronicle = match (run.pace, document.filter(has_ports)) {
            (Pace::Actions, _) => Chronicle::of_actions(run),
            (Pace::Ticks, Some(document)) => Chronicle::of_ticks(document, design, trace),
            (Pace::Ticks, None) => Chronicle::of_signals(name, trace),
            (Pace::Calls, _) => Chronicle::of_calls(name, run),
        };
        let mut sources = HashMap::new();
        for step in trace.steps.iter().filter(|it| it.event == Event::Line) {
            if let Some(Origin::File(Position { file, .. })) = &step.origin
                && !sources.contains_key(file)
            {
                // A source that has gone since the run leaves the trace to the other views.
                let text = read_text(file).unwrap_or_default();
                sources.insert(file.clone(), text.lines().map(|it| it.trim().to_owned()).collect());
            }
        }
        Self { chronicle: chronicle.into(), waves: waves(run).into(), sources }
    }

    /// The source that ran at `position`.
    pub fn line(&self, position: &Position) -> Option<&str> {
        let lines = self.sources.get(&position.file)?;
        lines.get((position.line as usize).checked_sub(1)?).map(String::as_str)
    }
}
