//! The run that is on show, and the one cursor that all its views follow.

use std::sync::Arc;

use tenon_core::run::{Step, Trace};
use tenon_core::source::{Origin, Position};

use crate::session::{Charts, Job, Pace, Recording, Sight};

/// How many steps back the line that ran last is looked for.
const LOOK_BACK: usize = 1000;

/// The ways to show a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Waves,
    Sequence,
    Table,
}

/// A run, and how far it has been played.
pub struct Playback {
    pub run: Arc<Recording>,
    /// The design on whose drawing it plays.
    pub design: String,
    pub trace: Arc<Trace>,
    /// Its views, once they have been made.
    pub charts: Option<Arc<Charts>>,
    pub chronicling: Option<Job<Charts>>,
    /// The state of the simulator, if the run is that one's.
    pub sight: Option<Arc<Sight>>,
    pub layout: Layout,
    /// The stop that is shown.
    pub step: usize,
    /// While it plays by itself, the time at which the step was reached.
    pub playing: Option<f64>,
}

impl Playback {
    /// `run` at its first step, in the view that suits it.
    pub fn new(run: Arc<Recording>) -> Self {
        Self {
            design: run.runner.design.clone(),
            trace: run.trace.clone(),
            layout: match run.pace {
                Pace::Calls => Layout::Table,
                Pace::Ticks => Layout::Waves,
                Pace::Actions => Layout::Sequence,
            },
            run,
            charts: None,
            chronicling: None,
            sight: None,
            step: 0,
            playing: None,
        }
    }

    /// The id of the check that it breaks, or is the witness of.
    pub fn check(&self) -> Option<&str> {
        self.run.goal.as_ref().map(|it| &*it.id)
    }

    /// Whether it is the run of a design that runs by itself, tick after tick.
    pub fn has_ticks(&self) -> bool {
        self.run.pace == Pace::Ticks
    }

    /// Whether it follows calls and lines one by one.
    pub fn has_calls(&self) -> bool {
        self.run.pace == Pace::Calls
    }

    /// How many steps there are to show.
    pub fn len(&self) -> usize {
        self.run.stops.len()
    }

    /// The number of the step that is shown.
    pub fn number(&self) -> usize {
        self.step + self.run.first
    }

    /// The number of the last step.
    pub fn last_number(&self) -> usize {
        self.len() - 1 + self.run.first
    }

    /// The step that is shown.
    pub fn current(&self) -> &Step {
        self.run.step(self.step)
    }

    /// The line of source that ran last, unless control has left the component since. In a run of
    /// ticks it is the line of the check that fails next, or else of the last that has.
    pub fn line(&self) -> Option<&Position> {
        let in_file = |&index: &usize| match &self.trace.steps[index].origin {
            Some(Origin::File(position)) => Some(position),
            _ => None,
        };
        if !self.has_calls() {
            let mut flags = self.run.flags.iter().map(|it| it.step);
            let next = flags.clone().find(|&it| self.run.stop_of(it) >= self.step);
            return in_file(&next.or(flags.next_back())?);
        }
        let is_here = |&it: &usize| self.trace.steps[it].path == self.current().path;
        (0..=self.step).rev().take(LOOK_BACK).take_while(is_here).find_map(|it| in_file(&it))
    }
}
