//! The run of a network that is on show: the simulator's, or else a counterexample.

use std::collections::HashMap;
use std::sync::Arc;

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
    source: Source,
}

#[derive(Clone)]
enum Source {
    Game(Arc<Moment>),
    Trace(Arc<Trace>),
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
                source: Source::Game(moment),
            });
        }
        let playback = view.focus.playback.as_ref()?;
        Some(Self {
            design: playback.design.clone(),
            chronicle: playback.chronicle.clone()?,
            row: playback.step,
            source: Source::Trace(playback.trace.clone()),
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
            Source::Trace(_) => true,
        }
    }

    /// What a drawing needs to know of it.
    pub fn snapshot<'a>(&'a self, watched: &'a HashMap<String, String>) -> Snapshot<'a> {
        let (enabled, blocked) = match &self.source {
            Source::Game(moment) => {
                (moment.choices.iter().map(|it| &*it.name).collect(), &moment.blocked[..])
            }
            Source::Trace(trace) if self.row + 1 == self.chronicle.rows.len() => {
                (vec![], &trace.blocked[..])
            }
            Source::Trace(_) => (vec![], &[][..]),
        };
        Snapshot {
            root: &self.design,
            chronicle: &self.chronicle,
            row: self.row,
            enabled,
            blocked,
            watched,
        }
    }
}
