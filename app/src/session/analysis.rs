//! Elaboration and planning in the background. The latest request wins.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use tenon_core::program::Kind;
use tenon_core::source::{Diagnostic, Place};
use tenon_project::document::Document;
use tenon_project::elaborate::{self, Options, Signal, elaborate};
use tenon_project::store;
use tenon_verifier::Plan;

use super::job::{Latest, Wake};

/// What the sources of a design say of it.
#[derive(Default)]
pub struct Outline {
    /// Its inputs and outputs, if it is in Verilog or Lustre and could ever be read.
    pub signals: Option<Arc<[Signal]>>,
    /// The files that its sources include.
    pub included: Vec<PathBuf>,
}

/// What the project meant when it was last read.
#[derive(Default)]
pub struct Analysis {
    meaning: Latest<Result<Arc<Plan>, Vec<Diagnostic>>>,
    /// Apart from the meaning, so that verification does not wait for it.
    outlining: Latest<HashMap<String, Outline>>,
    /// The plan, unless the project has problems or has been edited since.
    pub plan: Option<Arc<Plan>>,
    /// What is wrong with the project.
    pub problems: Vec<Diagnostic>,
    /// For each design that has sources.
    pub outlines: HashMap<String, Outline>,
}

impl Analysis {
    /// Asks for `document` and its sources to be read afresh.
    pub fn request(&mut self, document: Arc<Document>, options: Options) {
        let project = (document.clone(), options.clone());
        self.outlining.request(move || outlines(&project.0, &project.1));
        self.meaning
            .request(move || Ok(Arc::new(Plan::new(elaborate(&document, &options)?, &Kind::ALL))));
    }

    /// Whether a request is still to be answered.
    pub fn is_busy(&self) -> bool {
        self.meaning.is_busy() || self.outlining.is_busy()
    }

    /// Moves the work on. Returns whether the latest request has just got its plan or problems.
    pub fn poll(&mut self, wake: &Wake) -> bool {
        if let Some(Ok(mut outlines)) = self.outlining.poll(wake) {
            // A slip in a source does not take the signals off its box.
            for (name, outline) in outlines.iter_mut().filter(|it| it.1.signals.is_none()) {
                outline.signals = self.outlines.remove(name).and_then(|it| it.signals);
            }
            self.outlines = outlines;
        }
        let Some(finished) = self.meaning.poll(wake) else { return false };
        (self.plan, self.problems) = match finished.map_err(general).flatten() {
            Ok(plan) => (Some(plan), vec![]),
            Err(problems) => (None, problems),
        };
        true
    }
}

fn outlines(document: &Document, options: &Options) -> HashMap<String, Outline> {
    let mut outlines = HashMap::new();
    for (name, design) in document.designs.iter().filter(|it| !it.1.sources().is_empty()) {
        let signals = if design.has_signals() {
            elaborate::signals(document, options, name).ok().map(Arc::from)
        } else {
            Some(Arc::default())
        };
        let included = store::included_files(design, &document.settings, &options.folder);
        outlines.insert(name.clone(), Outline { signals, included });
    }
    outlines
}

/// A problem that belongs to no part of the project.
pub fn general(cause: String) -> Vec<Diagnostic> {
    vec![Diagnostic::new(Place::default(), cause)]
}
