//! The source files that are open for editing.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use tenon_core::source::MAX_FILE_BYTES;

use super::buffer::{Buffer, shared_ends};
use super::{Language, Session, Stroke};

/// The text of a file, with its byte-order mark.
pub fn read_exactly(path: &Path) -> io::Result<Arc<String>> {
    let metadata = path.metadata()?;
    if !metadata.is_file() || metadata.len() > MAX_FILE_BYTES {
        return Err(io::Error::other("it is not a file of at most 256 MiB"));
    }
    let mut text = String::new();
    File::open(path)?.read_to_string(&mut text)?;
    Ok(text.into())
}

/// What another program has done to a file.
#[derive(Clone, PartialEq, Eq)]
pub enum Outside {
    /// It is no longer there.
    Gone,
    /// It holds this text.
    Changed(Arc<String>),
    /// It cannot be read, for this reason.
    Unreadable(String),
}

impl Outside {
    /// What has become of the file `path`, unless it still holds `known`.
    pub(super) fn of(path: &Path, known: &str) -> Option<Self> {
        match read_exactly(path) {
            Ok(text) => (*text != known).then_some(Self::Changed(text)),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Some(Self::Gone),
            Err(error) => Some(Self::Unreadable(error.to_string())),
        }
    }
}

/// An open file.
pub struct Source {
    /// What the editor shows.
    pub buffer: Buffer,
    /// What has happened to the file, and could not be taken up without a loss.
    pub outside: Option<Outside>,
    /// The file as it was last read or written.
    pub(super) saved: Arc<String>,
    is_modified: bool,
}

impl Source {
    pub(super) fn new(saved: Arc<String>) -> Self {
        Self { buffer: Buffer::new(saved.clone()), outside: None, saved, is_modified: false }
    }

    /// Whether it has unsaved changes.
    pub fn is_modified(&self) -> bool {
        self.is_modified
    }

    /// Whether its text is nowhere but here.
    pub fn is_dirty(&self) -> bool {
        self.is_modified || self.outside.is_some()
    }

    pub(super) fn change(&mut self, change: impl FnOnce(&mut Buffer)) {
        change(&mut self.buffer);
        self.is_modified = **self.buffer.text() != *self.saved;
    }

    /// Notes that the file holds `text`.
    pub(super) fn set_saved(&mut self, text: Arc<String>) {
        (self.saved, self.outside) = (text, None);
        self.change(|_| {});
    }

    /// Takes up a change of the file `path` where nothing would be lost, and returns whether it did.
    pub(super) fn refresh(&mut self, path: &Path) -> bool {
        self.outside = Outside::of(path, &self.saved);
        let Some(Outside::Changed(text)) = self.outside.clone() else { return false };
        if self.is_modified && text != *self.buffer.text() {
            return false;
        }
        self.buffer.set_text(&text);
        self.set_saved(text);
        true
    }

    /// Gives, for the index of a line of the saved text, the index that the line has now.
    pub fn moved_lines(&self) -> impl Fn(usize) -> Option<usize> + use<> {
        let [old, new] =
            [&self.saved, self.buffer.text()].map(|it| if self.is_modified { &it[..] } else { "" });
        let (before, after) = shared_ends(old, new);
        let first = self.buffer.line_at(before);
        let [old, new] = [old, new].map(|it| it[before..it.len() - after].matches('\n').count());
        move |line| match line {
            _ if line < first || old == new => Some(line),
            _ if line >= first + old => Some(line + new - old),
            _ => None,
        }
    }
}

/// The open files by canonical path, in the order in which they were opened.
#[derive(Default)]
pub struct Sources {
    pub(super) files: IndexMap<PathBuf, Source>,
    /// The one that has been typed in since the document last changed.
    pub(super) latest: Option<PathBuf>,
}

impl Sources {
    /// All open files.
    pub fn open(&self) -> &IndexMap<PathBuf, Source> {
        &self.files
    }

    /// Whether any has unsaved changes.
    pub fn is_modified(&self) -> bool {
        self.files.values().any(Source::is_modified)
    }

    /// The source `shown`, if the last change was made in it, so that undo belongs to it.
    pub fn latest(&self, shown: Option<&PathBuf>) -> Option<&Source> {
        self.files.get(shown.filter(|_| shown == self.latest.as_ref())?)
    }

    pub(super) fn texts(&self) -> HashMap<PathBuf, Arc<String>> {
        self.files.iter().map(|(path, it)| (path.clone(), it.buffer.text().clone())).collect()
    }
}

impl Session {
    /// Opens a source file, and returns the path under which it is open.
    pub fn open_source(&mut self, path: &Path) -> Result<PathBuf, String> {
        let fault = |error| format!("cannot open {}: {error}", path.display());
        let path = match self.sources.files.contains_key(path) {
            true => path.to_owned(),
            false => path.canonicalize().map_err(fault)?,
        };
        if !self.sources.files.contains_key(&path) {
            let source = Source::new(read_exactly(&path).map_err(fault)?);
            self.sources.files.insert(path.clone(), source);
            self.check_drafts();
        }
        Ok(path)
    }

    /// Carries out `stroke` in an open source.
    pub fn strike(&mut self, path: &Path, stroke: Stroke) {
        self.change_source(path, |buffer| buffer.strike(stroke, Language::of(path)));
    }

    /// Gives an open source the text that was last saved, as a step that can be undone.
    pub fn revert_source(&mut self, path: &Path) {
        if let Some(saved) = self.sources.files.get(path).map(|it| it.saved.clone()) {
            self.change_source(path, |buffer| buffer.set_text(&saved));
        }
    }

    fn change_source(&mut self, path: &Path, change: impl FnOnce(&mut Buffer)) {
        let Some(source) = self.sources.files.get_mut(path) else { return };
        let (before, was_modified) = (source.buffer.text().clone(), source.is_modified);
        source.change(change);
        if Arc::ptr_eq(&before, source.buffer.text()) {
            return;
        }
        self.sources.latest = Some(path.to_owned());
        if source.outside.is_some() && !source.is_modified {
            self.reread();
        }
        if was_modified != self.sources.files[path].is_modified {
            self.judge();
        }
        self.check_drafts();
    }

    /// Closes a source, with whatever changes it has.
    pub fn close_source(&mut self, path: &Path) {
        self.sources.files.shift_remove(path);
        self.judge();
        self.check_drafts();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn saved_lines_are_found_again_below_an_edit() {
        let mut source = Source::new("a\nb\nc\nd\n".to_owned().into());
        source.change(|it| it.set_text("a\nx\ny\nb\nc\nd\n"));
        assert_eq!([0, 1, 3].map(source.moved_lines()), [Some(0), Some(3), Some(5)]);
        source.change(|it| it.set_text("a\nd\n"));
        assert_eq!([0, 1, 2, 3].map(source.moved_lines()), [Some(0), None, None, Some(1)]);
    }
}
