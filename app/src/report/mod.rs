//! Results and faults as text, for terminals and for scripts.

mod dot;
mod faults;
pub mod invariants;
mod json;
pub mod run;
pub mod simulation;
mod terminal;
mod ticks;

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use tenon_core::source::{Origin, Position, read_text};
use tenon_project::store;
use tenon_verifier::{Invariants, Obligation, Outcome, Plan, Report, Verdict};

pub use dot::dot;
pub use faults::{diagnostics, error};
pub use json::json;
pub use terminal::terminal;

/// A run that has ended.
pub struct Finished<'a> {
    pub plan: &'a Plan,
    pub report: &'a Report,
    pub verdict: Verdict,
    /// Why there is no better verdict, where no check says so.
    pub reason: &'a str,
    pub seconds: f64,
    pub locator: Locator,
}

impl Finished<'_> {
    fn checks(&self) -> impl Iterator<Item = (&Obligation, &Outcome)> {
        let all = self.plan.obligations().iter().zip(&self.report.checks);
        all.filter_map(|(obligation, outcome)| Some((obligation, outcome.as_ref()?)))
    }

    /// Each network whose proofs use invariants, with these.
    fn invariants(&self) -> IndexMap<&str, &Invariants> {
        let used = self
            .checks()
            .filter_map(|(it, outcome)| Some((&*it.component, outcome.invariants.as_deref()?)));
        used.filter(|it| !it.1.told.is_empty()).collect()
    }
}

/// Finds the places of a project in its file.
pub struct Locator {
    file: PathBuf,
    places: RefCell<Option<Box<store::Places>>>,
}

impl Locator {
    /// For the project in `file`, which is read when it is first needed.
    pub fn new(file: &Path) -> Self {
        Self { file: file.to_owned(), places: RefCell::default() }
    }

    fn position(&self, origin: &Origin) -> Position {
        match origin {
            Origin::File(position) => position.clone(),
            Origin::Project(place) => {
                let read =
                    || store::Places::new(read_text(&self.file).unwrap_or_default(), &self.file);
                self.places.borrow_mut().get_or_insert_with(|| read().into()).locate(place)
            }
        }
    }
}

/// `text` on one line, with nothing that a terminal would take as a command.
pub fn plain(text: &str) -> String {
    let harmless = |it: char| match it {
        '\n' | '\r' | '\t' => ' ',
        _ if it.is_control() => char::REPLACEMENT_CHARACTER,
        _ => it,
    };
    text.chars().map(harmless).collect()
}
