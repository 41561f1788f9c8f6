//! The state of a run that the drawing of a machine or a system shows.

use std::collections::HashMap;
use std::sync::Arc;

use super::view::View;
use crate::diagram::Snapshot;
use crate::session::{Charts, Pace, Recording, Sight};

/// One state of the run on show. It can be handed to another thread.
#[derive(Clone)]
pub struct Run {
    run: Arc<Recording>,
    charts: Arc<Charts>,
    stop: usize,
    /// The simulator, if it has got to that stop.
    sight: Option<Arc<Sight>>,
}

impl Run {
    /// The run that `view` shows, unless that is one of calls.
    pub fn of(view: &View) -> Option<Self> {
        let playback = view.focus.playback.as_ref().filter(|it| !it.has_calls())?;
        let (run, charts, stop) = (playback.run.clone(), playback.charts.clone()?, playback.step);
        Some(Self {
            run,
            charts,
            stop,
            sight: playback.sight.clone().filter(|it| it.moment.cursor == stop),
        })
    }

    /// Whether `other` is the same state of the same run.
    pub fn is(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|it| it.sight.as_ref().map(Arc::as_ptr));
        Arc::ptr_eq(&self.charts, &other.charts) && self.stop == other.stop && own == others
    }

    /// What a drawing needs to know of it.
    pub fn snapshot<'a>(&'a self, watched: &'a HashMap<String, String>) -> Snapshot<'a> {
        let (run, chronicle) = (&self.run, &self.charts.chronicle);
        let (enabled, blocked) = match self.sight.as_ref().map(|it| &it.moment) {
            Some(moment) => {
                (moment.offers.iter().map(|it| &*it.name).collect(), &moment.blocked[..])
            }
            None if self.stop + 1 == run.stops.len() => (vec![], &run.trace.blocked[..]),
            None => (vec![], &[][..]),
        };
        Snapshot {
            tick: Some(run.step(self.stop)).filter(|_| run.pace == Pace::Ticks),
            root: &run.runner.design,
            row: chronicle.row_of(self.stop + run.first),
            chronicle,
            enabled,
            blocked,
            watched,
        }
    }
}
