//! The run of a network that is on show: the simulator's, or else a counterexample.

use std::collections::HashMap;
use std::sync::Arc;

use tenon_core::program::Event;
use tenon_core::run::Trace;

use super::focus::Tab;
use super::view::View;
use crate::diagram::Snapshot;
use crate::session::{Chronicle, Moment};

/// One state of such a run. It can be handed to another thread.
#[derive(Clone)]
pub struct Run {
    /// The design that runs.
    pub design: String,
    pub chronicle: Arc<Chronicle>,
    pub row: usize,
    /// The first of the rows that repeat for ever.
    pub loop_start: Option<usize>,
    source: Source,
}

#[derive(Clone)]
enum Source {
    Game(Arc<Moment>),
    Trace { trace: Arc<Trace>, step: usize, is_witness: bool },
}

impl Run {
    /// The run that `view` shows.
    pub fn of(view: &View) -> Option<Self> {
        if view.focus.tab == Tab::Simulator {
            let simulation = view.session.simulation()?;
            let moment = simulation.moment.clone()?;
            let (design, chronicle) = (simulation.design.clone(), moment.chronicle.clone());
            return Some(Self {
                design,
                chronicle,
                row: moment.position,
                loop_start: None,
                source: Source::Game(moment),
            });
        }
        let playback = view.focus.playback.as_ref()?;
        // The start has a row, and no tick.
        let first = usize::from(playback.has_rows);
        Some(Self {
            design: playback.design.clone(),
            chronicle: playback.chronicle.clone()?,
            row: playback.step + first,
            loop_start: playback.loop_start().map(|it| it + first),
            source: Source::Trace {
                trace: playback.trace.clone(),
                step: playback.index(),
                is_witness: playback.is_witness,
            },
        })
    }

    /// Whether `other` is the same state of the same run.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.chronicle, &other.chronicle) && self.row == other.row
    }

    /// Whether a check fails after its last row.
    pub fn ends_badly(&self) -> bool {
        match &self.source {
            Source::Game(moment) => moment.failure.is_some(),
            Source::Trace { is_witness, .. } => !is_witness && self.loop_start.is_none(),
        }
    }

    /// What a drawing needs to know of it.
    pub fn snapshot<'a>(&'a self, watched: &'a HashMap<String, String>) -> Snapshot<'a> {
        let (enabled, blocked) = match &self.source {
            Source::Game(moment) => {
                (moment.choices.iter().map(|it| &*it.name).collect(), &moment.blocked[..])
            }
            Source::Trace { trace, .. } if self.row + 1 == self.chronicle.rows.len() => {
                (vec![], &trace.blocked[..])
            }
            Source::Trace { .. } => (vec![], &[][..]),
        };
        let step = match &self.source {
            Source::Trace { trace, step, .. } => trace.steps.get(*step),
            Source::Game(_) => None,
        };
        Snapshot {
            tick: step.filter(|it| it.event == Event::Tick),
            root: &self.design,
            chronicle: &self.chronicle,
            row: self.row,
            enabled,
            blocked,
            watched,
        }
    }
}
