//! Elaboration and planning in the background. The latest request wins.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tenon_core::program::Kind;
use tenon_core::source::{Diagnostic, Origin, Place};
use tenon_project::document::Document;
use tenon_project::elaborate::{self, Options, Signal, elaborate};
use tenon_project::store;
use tenon_verifier::Plan;

use super::Session;
use super::drafts::Drafted;
use super::files::without_blank;
use super::job::{Latest, Wake};
use super::reading::designs_of;
use super::sources::read_exactly;

/// What the sources of a design say of it.
#[derive(Default)]
pub struct Outline {
    /// Its inputs and outputs, if it is in Verilog or Lustre and could ever be read.
    pub signals: Option<Arc<[Signal]>>,
    /// The files that its sources include.
    pub included: Vec<PathBuf>,
}

type Renewal = (Document, Arc<String>);
type Meaning = Result<(Arc<Plan>, Option<Renewal>), Vec<Diagnostic>>;

/// What the project meant when it was last read.
#[derive(Default)]
pub struct Analysis {
    meaning: Latest<Meaning>,
    pub drafting: Latest<Drafted>,
    /// Apart from the meaning, so that verification does not wait for it.
    outlining: Latest<HashMap<String, Outline>>,
    /// The plan, unless the project has problems or has been edited since.
    pub plan: Option<Arc<Plan>>,
    /// What is wrong with the files.
    faults: Vec<Diagnostic>,
    drafted: Drafted,
    /// What is wrong with the project as the editor has it.
    pub problems: Vec<Diagnostic>,
    /// The indices of those that are in the project file, in the order of their places.
    placed: Vec<usize>,
    /// For each design that has sources.
    pub outlines: HashMap<String, Outline>,
    /// A document that has been made afresh from the text beside it, until the session takes it.
    pub renewed: Option<Renewal>,
    /// Counts the requests.
    pub generation: u64,
    /// Whether the set of the project's files may have changed.
    pub has_news: bool,
}

impl Session {
    /// Asks for the document and its sources to be read afresh.
    pub(super) fn analyse(&mut self) {
        let (document, options) = (without_blank(self.document()), self.options());
        let project = (document.clone(), options.clone());
        let (followed, known) = (self.followed().map(PathBuf::from), self.disk.origin.clone());
        self.analysis.outlining.request(move || outlines(&project.0, &project.1));
        self.analysis.meaning.request(move || {
            // A verdict on a document that its source has left behind would mislead.
            let renewal = followed.map(|file| renewal(&file, known)).transpose()?.flatten();
            let model = elaborate(renewal.as_ref().map_or(&document, |it| &it.0), &options)?;
            Ok((Arc::new(Plan::new(model, &Kind::ALL)), renewal))
        });
        self.check_drafts();
    }

    /// A number that changes whenever the project or a source may have.
    pub fn generation(&self) -> u64 {
        self.analysis.generation
    }
}

/// The document that the source `file` gives, unless that is gone or still holds the `known` text.
fn renewal(file: &Path, known: Option<Arc<String>>) -> Result<Option<Renewal>, Vec<Diagnostic>> {
    let changed = read_exactly(file).ok().filter(|it| Some(it) != known.as_ref());
    changed.map(|text| Ok((designs_of(file, Default::default())?, text))).transpose()
}

impl Analysis {
    /// Whether a request is still to be answered.
    pub fn is_busy(&self) -> bool {
        self.meaning.is_busy() || self.outlining.is_busy() || self.drafting.is_busy()
    }

    /// Moves the work on. Returns whether the latest request has just got its plan or problems.
    pub fn poll(&mut self, wake: &Wake) -> bool {
        if let Some(Ok(mut outlines)) = self.outlining.poll(wake) {
            // A slip in a source does not take the signals off its box.
            for (name, outline) in outlines.iter_mut().filter(|it| it.1.signals.is_none()) {
                outline.signals = self.outlines.remove(name).and_then(|it| it.signals);
            }
            (self.outlines, self.has_news) = (outlines, true);
        }
        let (drafted, meaning) = (self.drafting.poll(wake), self.meaning.poll(wake));
        let is_answered = meaning.is_some();
        if !is_answered && drafted.is_none() {
            return false;
        }
        if let Some(drafted) = drafted {
            self.drafted =
                drafted.unwrap_or_else(|it| Drafted { project: None, loose: general(it) });
        }
        match meaning.map(|it| it.map_err(general).flatten()) {
            Some(Ok((plan, renewed))) => {
                (self.plan, self.faults, self.renewed) = (Some(plan), vec![], renewed)
            }
            Some(Err(faults)) => (self.plan, self.faults) = (None, faults),
            None => {}
        }
        let own = self.drafted.project.as_ref().unwrap_or(&self.faults);
        self.problems = [&own[..], &self.drafted.loose].concat();
        let problems = &self.problems;
        self.placed = (0..problems.len()).filter(|&it| keys(&problems[it]).is_some()).collect();
        self.placed.sort_by_key(|&it| keys(&problems[it]));
        is_answered
    }

    /// The problems from `place` on, in the order of their places, for as long as these pass `test`.
    pub fn problems_from(
        &self,
        place: &Place,
        test: impl Fn(&[String]) -> bool,
    ) -> impl Iterator<Item = &Diagnostic> {
        let first = self.placed.partition_point(|&it| keys(&self.problems[it]) < Some(&place.keys));
        self.placed[first..]
            .iter()
            .map(|&it| &self.problems[it])
            .take_while(move |it| keys(it).is_some_and(&test))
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

fn keys(problem: &Diagnostic) -> Option<&[String]> {
    match &problem.origin {
        Origin::Project(place) => Some(&place.keys),
        Origin::File(_) => None,
    }
}

/// A problem that belongs to no part of the project.
pub fn general(cause: String) -> Vec<Diagnostic> {
    vec![Diagnostic::new(Place::default(), cause)]
}
