//! An open project: its document and history, its files, and what is known about it. Nothing here
//! draws, and nothing waits for elaboration or verification.

mod analysis;
mod autosave;
mod bip;
mod buffer;
mod calls;
mod certification;
mod chronicle;
mod cycles;
mod drafts;
mod export;
mod files;
mod folds;
mod game;
mod job;
mod judging;
mod languages;
mod library;
mod marks;
mod moment;
mod names;
mod outside;
mod partial;
mod reading;
mod recording;
mod recovery;
mod results;
mod saving;
mod search;
mod simulation;
mod sources;
mod ticks;
mod typing;
mod verification;
mod watch;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use autosave::Autosave;
pub use bip::Opening;
pub use buffer::{Buffer, shared_ends};
pub use certification::Certification;
pub use chronicle::{Chronicle, Row, Sent, Standing, Turn, without_indices};
pub use cycles::{counted, cycle_condition, cycle_title, cycle_verdict};
pub use files::welcome;
pub use folds::Fold;
pub use game::{Game, Lead, Order, is_alike};
pub use job::{Job, Latest, Wake};
pub use languages::{LANGUAGES, Language};
pub use library::{Library, Sample};
pub use marks::Marked;
pub use moment::{Moment, Watched};
pub use outside::Compared;
pub use partial::Wanted;
pub use recording::{Charts, Evidence, Fate, Flag, Goal, Pace, Recording, Runner};
pub use recovery::Orphan;
pub use results::{Results, Status};
pub use search::{Hit, MOST_HITS, Pattern};
pub use simulation::{Sight, Simulation};
pub use sources::{Outside, Source, Sources};
use tenon_core::source::{Diagnostic, Place};
use tenon_project::document::Document;
use tenon_project::edit::{self, Edit, History};
use tenon_project::elaborate::{self, Signal};
pub use ticks::is_of_parts;
pub use typing::{Motion, Stroke, in_word};
pub use verification::Inference;

use self::analysis::Analysis;
use self::files::Home;
use self::reading::Reading;
use self::verification::Verification;

/// The limit on a run, unless the project or the command line sets one.
pub const TIME_LIMIT: std::time::Duration = std::time::Duration::from_secs(300);

/// Something that happened in the background, and that the user should hear of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Event {
    /// Verification did not start, because the project has problems.
    Refused,
    /// Verification did not start, because nothing is checked where it was asked for.
    NothingToCheck,
    /// Verification has ended.
    Finished,
    /// A source has been read into the design of this name, or could not be.
    Read(Result<String, Vec<Diagnostic>>),
    /// A file has been written, as this text says, or could not be.
    Exported(Result<String, Vec<Diagnostic>>),
    /// A save has ended, or has failed for this reason.
    Saved(Result<(), String>),
    /// What another program wrote to this file has been taken up.
    Reloaded(PathBuf),
    /// Certification has ended; these faults of the project kept it from starting.
    Certified(Vec<Diagnostic>),
}

/// One open project.
pub struct Session {
    history: History,
    /// The document as it was opened or last saved.
    saved: Option<Arc<Document>>,
    home: Home,
    disk: outside::Disk,
    sources: Sources,
    analysis: Analysis,
    reading: Option<Reading>,
    writing: Option<bip::Writing>,
    verification: Verification,
    simulation: Option<Simulation>,
    certification: Option<Certification>,
    wake: Wake,
}

impl Session {
    fn new(document: Document, home: Home, wake: Wake) -> Self {
        let mut session = Self::unread(document, home, wake);
        session.analyse();
        session
    }

    fn unread(document: Document, home: Home, wake: Wake) -> Self {
        let history = History::new(document);
        Self {
            disk: outside::Disk::new(&home, &wake),
            saved: Some(history.current().clone()),
            history,
            home,
            sources: Sources::default(),
            analysis: Analysis::default(),
            reading: None,
            writing: None,
            verification: Verification::default(),
            simulation: None,
            certification: None,
            wake,
        }
    }

    /// The document as it is now.
    pub fn document(&self) -> &Arc<Document> {
        self.history.current()
    }

    /// Its earlier and later states.
    pub fn history(&self) -> &History {
        &self.history
    }

    /// The open source files.
    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// Whether closing the project would lose work.
    pub fn is_dirty(&self) -> bool {
        self.is_edited() || self.sources.is_modified() || self.outside_changes().next().is_some()
    }

    fn is_edited(&self) -> bool {
        !self.saved.as_ref().is_some_and(|saved| Arc::ptr_eq(saved, self.document()))
    }

    /// Applies `edit`. Edits of one `gesture` in a row are one undo step.
    pub fn edit(&mut self, edit: &Edit, gesture: Option<u64>) -> Result<(), String> {
        self.change(gesture, |document, _| edit::apply(document, edit))
    }

    /// Changes the document, which lies in the given folder, wholly or not at all.
    pub fn change<T>(
        &mut self,
        gesture: Option<u64>,
        change: impl FnOnce(&mut Document, &Path) -> Result<T, String>,
    ) -> Result<T, String> {
        let mut document = Document::clone(self.document());
        let result = change(&mut document, self.folder())?;
        self.travel(|history| history.commit(document, gesture));
        Ok(result)
    }

    /// Moves through the history, as by undo or redo.
    pub fn travel(&mut self, step: impl FnOnce(&mut History)) {
        let before = self.document().clone();
        step(&mut self.history);
        self.sources.latest.take_if(|_| !Arc::ptr_eq(&before, self.history.current()));
        if !edit::same_meaning(&before, self.document()) {
            self.invalidate();
        }
    }

    fn invalidate(&mut self) {
        if let Some(plan) = self.analysis.plan.take() {
            job::discard(plan);
        }
        self.judge_certificate();
        self.judge();
        self.analyse();
    }

    /// How the project is elaborated.
    pub fn options(&self) -> elaborate::Options {
        elaborate::Options { folder: self.folder().to_owned(), ..Default::default() }
    }

    /// What is wrong with the project.
    pub fn problems(&self) -> &[Diagnostic] {
        &self.analysis.problems
    }

    /// The inputs and outputs of a design in Verilog or Lustre, as they were last read.
    pub fn signals(&self, design: &str) -> Option<&Arc<[Signal]>> {
        self.analysis.outlines.get(design)?.signals.as_ref()
    }

    /// The files that the sources of `design` include.
    pub fn included_files(&self, design: &str) -> &[PathBuf] {
        self.analysis.outlines.get(design).map_or(&[], |outline| &outline.included)
    }

    /// The problems of the value at `place` itself.
    pub fn problems_at(&self, place: &Place) -> impl Iterator<Item = &Diagnostic> {
        self.analysis.problems_from(place, |keys| keys == place.keys)
    }

    /// The problems at `place` or inside it.
    pub fn problems_within(&self, place: &Place) -> impl Iterator<Item = &Diagnostic> {
        self.analysis.problems_from(place, |keys| keys.starts_with(&place.keys))
    }

    /// The names that an expression at `place` may use.
    pub fn names_at(&self, place: &Place) -> Vec<String> {
        let (document, design) =
            (self.document(), edit::place::design_of(place).unwrap_or_default());
        match edit::place::keys(place)[..] {
            ["designs", _, "operations", operation, table, .., key] => elaborate::names_in_scope(
                document,
                design,
                operation,
                key == "post" || table == "updates",
            ),
            ["designs", _, "assumptions" | "guarantees", _, "holds"] => {
                names::in_property(self, design)
            }
            ["designs", _, "implementation", "system", "wires" | "pins", ..] => {
                names::of_pins(self, design)
            }
            ["designs", _, "implementation", "composite", .., key] => {
                let pins = elaborate::pins(document, design).into_iter();
                let pins =
                    pins.filter(|pin| pin.is_source() != (key == "to")).map(|pin| pin.spelling);
                pins.chain(elaborate::names_in_scope(document, design, "", false)).collect()
            }
            _ if document.designs.get(design).is_some_and(|it| it.has_ports()) => {
                names::in_network(document, place).unwrap_or_default()
            }
            _ => elaborate::names_in_scope(document, design, "", false),
        }
    }
}
