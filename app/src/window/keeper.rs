//! What keeps the user's work safe while the window is open.

use std::collections::VecDeque;
use std::path::PathBuf;

use tenon_core::source::Diagnostic;

use super::conflict::Conflict;
use crate::session::{Autosave, Latest, Orphan, Wake};

/// The autosave of this window, what other windows have left, and files that wait for their turn.
pub struct Keeper {
    pub autosave: Autosave,
    pub conflict: Option<Conflict>,
    /// The changes that windows have left unsaved.
    pub orphans: Vec<Orphan>,
    /// A file that has just been opened, whose changes are to be offered if there are any.
    pub opened: Option<PathBuf>,
    /// Files that have been dropped on the window, and why some of them were refused.
    pub dropped: VecDeque<PathBuf>,
    pub refused: Vec<Diagnostic>,
    folder: PathBuf,
    scan: Latest<Vec<Orphan>>,
}

impl Keeper {
    /// Keeps unsaved changes in `folder`.
    pub fn new(folder: PathBuf, wake: &Wake) -> Result<Self, String> {
        let mut keeper = Self {
            autosave: Autosave::start(folder.clone(), wake.clone())?,
            conflict: None,
            orphans: vec![],
            opened: None,
            dropped: VecDeque::new(),
            refused: vec![],
            folder,
            scan: Latest::default(),
        };
        keeper.rescan();
        Ok(keeper)
    }

    /// Looks again for changes that have been left.
    pub fn rescan(&mut self) {
        let folder = self.folder.clone();
        self.scan.request(move || Orphan::all(&folder));
    }

    /// Returns whether a scan has just ended.
    pub fn poll(&mut self, wake: &Wake) -> bool {
        self.scan.poll(wake).map(|found| self.orphans = found.unwrap_or_default()).is_some()
    }

    pub fn is_busy(&self) -> bool {
        self.scan.is_busy() || self.conflict.as_ref().is_some_and(Conflict::is_busy)
    }
}
