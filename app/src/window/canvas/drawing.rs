//! The display list of the open design, which is made in the background.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use tenon_core::run::Trace;
use tenon_project::document::Document;
use tenon_project::elaborate::Signal;

use super::marks::Marks;
use crate::diagram::{self, Diagram, Lighting};
use crate::session::{Job, Wake};
use crate::window::view::View;

/// Most drawings are ready this soon, and then do not lag a frame behind the pointer.
pub const PATIENCE: Duration = Duration::from_millis(2);

/// Freeing more parts than this would take too much of a frame.
const MOST_FREED: usize = 5000;

/// The latest drawing, and the work on the next.
#[derive(Default)]
pub struct Drawing {
    pub diagram: Option<Diagram>,
    pub lighting: Option<Lighting>,
    pub marks: Marks,
    design: String,
    /// The document that was last given to a job, and whether channels were asked for.
    asked: Option<(Arc<Document>, bool)>,
    /// The signals that were given to it.
    signals: HashMap<String, Arc<[Signal]>>,
    job: Option<Job<Option<Diagram>>>,
    lit_by: Option<(Arc<Trace>, usize)>,
}

impl Drawing {
    pub fn is_busy(&self) -> bool {
        self.job.is_some() || self.marks.is_busy()
    }

    /// Catches up with `view`, as far as that can be done without waiting.
    pub fn refresh(&mut self, view: &View, wake: &Wake) {
        let (document, design) = (view.session.document(), view.focus.design());
        let channels = !view.focus.hide_channels;
        if self.design != design {
            *self = Self { design: design.to_owned(), ..Self::default() };
        }
        self.collect(Duration::ZERO);
        let is_current = |asked: &(_, _)| Arc::ptr_eq(&asked.0, document) && asked.1 == channels;
        let sourced = document.designs.iter().filter(|it| it.1.has_signals());
        let signals = sourced
            .filter_map(|(name, _)| Some((name.clone(), view.session.signals(name)?.clone())));
        let signals: HashMap<_, _> = signals.collect();
        let is_current = self.asked.as_ref().is_some_and(is_current) && signals == self.signals;
        if self.job.is_none() && !is_current {
            (self.asked, self.signals) = (Some((document.clone(), channels)), signals.clone());
            let (document, name) = (document.clone(), design.to_owned());
            self.job = Some(Job::start(wake, move || {
                let signals = |design: &str| signals.get(design).map(AsRef::as_ref);
                let own = signals(&name).unwrap_or_default();
                let interface =
                    || Some(diagram::draw_interface(&name, document.designs.get(&name)?, own));
                diagram::draw(&document, &name, channels, &signals).or_else(interface)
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
            let old = std::mem::replace(&mut self.diagram, diagram.unwrap_or_default());
            if let Some(large) = old.filter(|it| it.parts.len() > MOST_FREED) {
                drop(std::thread::Builder::new().spawn(move || drop(large)));
            }
        }
    }
}
