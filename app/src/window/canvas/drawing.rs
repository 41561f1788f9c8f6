//! The display list of the open design, which is made in the background.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tenon_core::run::Trace;
use tenon_project::document::Document;
use tenon_project::elaborate::Signal;

use super::arrange::Arrangement;
use super::marks::Marks;
use crate::diagram::{self, Diagram, Lighting};
use crate::session::{Job, Session, Wake};
use crate::window::view::View;

/// Most drawings are ready this soon, and then do not lag a frame behind the pointer.
pub const PATIENCE: Duration = Duration::from_millis(2);

/// Freeing more parts than this would take too much of a frame.
const MOST_FREED: usize = 1000;

/// The latest drawing, and the work on the next.
#[derive(Default)]
pub struct Drawing {
    pub diagram: Option<Diagram>,
    pub lighting: Option<Lighting>,
    pub marks: Marks,
    pub design: String,
    /// The document that was last given to a job, and whether channels were asked for.
    asked: Option<(Arc<Document>, bool)>,
    /// The boxes that were being dragged then.
    moved: Option<Arc<Arrangement>>,
    /// The signals that were given to it.
    signals: HashMap<String, Arc<[Signal]>>,
    job: Option<Job<Option<Diagram>>>,
    lit_by: Option<(Arc<Trace>, usize)>,
}

impl Drawing {
    pub fn is_busy(&self) -> bool {
        self.job.is_some() || self.marks.is_busy()
    }

    /// Catches up with `view` and with what is being `moved`, as far as that needs no waiting.
    pub fn refresh(&mut self, view: &View, moved: Option<&Arc<Arrangement>>, wake: &Wake) {
        let (document, design) = (view.session.document(), view.focus.design());
        let channels = !view.focus.hide_channels;
        if self.design != design {
            discard(self.diagram.take());
            *self = Self { design: design.to_owned(), ..Self::default() };
        }
        self.collect(Duration::ZERO);
        let is_current = |asked: &(_, _)| Arc::ptr_eq(&asked.0, document) && asked.1 == channels;
        let signals = signals(view.session);
        let is_current = self.asked.as_ref().is_some_and(is_current)
            && signals == self.signals
            && moved.map(Arc::as_ptr) == self.moved.as_ref().map(Arc::as_ptr);
        if self.job.is_none() && !is_current {
            let earlier = self.asked.replace((document.clone(), channels));
            self.signals = signals.clone();
            self.moved = moved.cloned();
            let (mut document, name, moved) = (document.clone(), design.to_owned(), moved.cloned());
            self.job = Some(Job::start(wake, move || {
                // This may be the last use of a large design, which takes long to free.
                drop(earlier);
                moved.into_iter().for_each(|it| it.apply(Arc::make_mut(&mut document)));
                let signals = |design: &str| signals.get(design).map(AsRef::as_ref);
                diagram::draw(&document, &name, channels, &signals)
            }));
            self.collect(PATIENCE);
        }
        self.marks.refresh(view, wake);
        let playback = view.focus.playback.as_ref().filter(|it| it.has_calls());
        let wanted = playback.map(|it| (Arc::as_ptr(&it.trace), it.step));
        if wanted != self.lit_by.as_ref().map(|(trace, step)| (Arc::as_ptr(trace), *step)) {
            self.lit_by = playback.map(|it| (it.trace.clone(), it.step));
            self.lighting = playback.and_then(|it| {
                Lighting::new(document, &it.design, &it.trace.steps[..=it.step], design)
            });
        }
    }

    fn collect(&mut self, patience: Duration) {
        if let Some(diagram) = Job::finish_within(&mut self.job, patience) {
            discard(std::mem::replace(&mut self.diagram, diagram.unwrap_or_default()));
        }
    }
}

/// The signals of the designs in Verilog and Lustre, as they were last read.
pub fn signals(session: &Session) -> HashMap<String, Arc<[Signal]>> {
    let sourced = session.document().designs.iter().filter(|it| it.1.has_signals());
    sourced.filter_map(|(name, _)| Some((name.clone(), session.signals(name)?.clone()))).collect()
}

fn discard(diagram: Option<Diagram>) {
    if let Some(large) = diagram.filter(|it| it.parts.len() > MOST_FREED) {
        drop(std::thread::Builder::new().spawn(move || drop(large)));
    }
}
