//! Elaboration and planning in the background. The latest request wins.

use std::sync::Arc;

use tenon_core::program::Kind;
use tenon_core::source::{Diagnostic, Place};
use tenon_project::document::Document;
use tenon_project::elaborate::{Options, elaborate};
use tenon_verifier::Plan;

use super::job::{Job, Wake};

type Meaning = Result<Arc<Plan>, Vec<Diagnostic>>;

/// What the project meant when it was last read.
#[derive(Default)]
pub struct Analysis {
    job: Option<Job<Meaning>>,
    next: Option<(Arc<Document>, Options)>,
    /// The plan, unless the project has problems or has been edited since.
    pub plan: Option<Arc<Plan>>,
    /// What is wrong with the project.
    pub problems: Vec<Diagnostic>,
}

impl Analysis {
    /// Asks for `document` and its sources to be read afresh.
    pub fn request(&mut self, document: Arc<Document>, options: Options) {
        self.next = Some((document, options));
    }

    /// Whether a request is still to be answered.
    pub fn is_busy(&self) -> bool {
        self.job.is_some() || self.next.is_some()
    }

    /// Moves the work on. Returns whether the latest request has just been answered.
    pub fn poll(&mut self, wake: &Wake) -> bool {
        let finished = Job::finish(&mut self.job);
        if self.job.is_none()
            && let Some((document, options)) = self.next.take()
        {
            self.job = Some(Job::start(wake, move || {
                Ok(Arc::new(Plan::new(elaborate(&document, &options)?, &Kind::ALL)))
            }));
        }
        let Some(finished) = finished.filter(|_| self.job.is_none()) else { return false };

        (self.plan, self.problems) = match finished.map_err(general).flatten() {
            Ok(plan) => (Some(plan), vec![]),
            Err(problems) => (None, problems),
        };
        true
    }
}

/// A problem that belongs to no part of the project.
pub fn general(cause: String) -> Vec<Diagnostic> {
    vec![Diagnostic::new(Place::default(), cause)]
}
