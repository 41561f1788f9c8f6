//! Unsaved changes on disk, and getting them back after a crash.
//!
//! Each window that has such changes has a folder, and holds a lock on a file in it. The system
//! lets go of the lock when the process ends, however that happens.

use std::fs::{self, File};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use tenon_project::document::Document;
use tenon_project::store::write_atomically;

use super::files::{Home, folder_of, parse, scratch};
use super::sources::{Outside, Source, read_exactly};
use super::{Session, Wake};

const LOCK: &str = "lock";
const EDITS: &str = "edits.json";

/// All that is needed to bring a session back.
#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    name: String,
    /// The file that was opened, if any.
    file: Option<PathBuf>,
    /// If that is a project, the text that the changes were made to.
    base: Option<Arc<String>>,
    document: Arc<Document>,
    is_edited: bool,
    /// If it is a source, its text when the document was made from it.
    origin: Option<Arc<String>>,
    sources: Vec<Draft>,
    /// The files of a project that has no folder of its own yet.
    files: Vec<(PathBuf, Vec<u8>)>,
    /// Where those are, until they have been read.
    #[serde(skip)]
    scratch: Option<Arc<TempDir>>,
    /// Counts the times that files were read or written.
    #[serde(skip)]
    generation: u64,
}

#[derive(Clone, Serialize, Deserialize)]
struct Draft {
    path: PathBuf,
    base: Arc<String>,
    text: Arc<String>,
}

impl Record {
    /// This shares all that is large with the session.
    pub(super) fn of(session: &Session) -> Self {
        let dirty = session.sources.open().iter().filter(|it| it.1.is_dirty());
        let draft = |(path, it): (&PathBuf, &Source)| Draft {
            path: path.clone(),
            base: it.saved.clone(),
            text: it.buffer.text().clone(),
        };
        let (base, scratch) = match &session.home {
            Home::Scratch(folder, _) => (None, Some(folder.clone())),
            Home::Beside(_) => (None, None),
            Home::File(_, text) => (Some(text.clone()), None),
        };
        Self {
            name: session.name(),
            file: session.opened_file().map(PathBuf::from),
            base,
            document: session.document().clone(),
            is_edited: session.is_edited(),
            origin: session.disk.origin.clone(),
            sources: dirty.map(draft).collect(),
            files: vec![],
            scratch,
            generation: session.analysis.generation,
        }
    }

    pub(super) fn is_same(&self, other: &Self) -> bool {
        let texts = |it: &Self| {
            let drafts = it.sources.iter().flat_map(|it| [&it.base, &it.text]);
            Vec::from_iter(drafts.chain(&it.base).map(Arc::as_ptr))
        };
        Arc::ptr_eq(&self.document, &other.document)
            && (self.is_edited, self.generation) == (other.is_edited, other.generation)
            && texts(self) == texts(other)
    }

    /// Whether the files hold all of it, as when the crash came just after a save.
    fn is_saved(&self) -> bool {
        let Some(file) = &self.file else { return false };
        let saved = || parse(&read_exactly(file).ok()?, file).ok();
        let has_document = match self.base {
            Some(_) => saved().is_some_and(|it| it == *self.document),
            None => !self.is_edited,
        };
        has_document && self.sources.iter().all(|it| Outside::of(&it.path, &it.text).is_none())
    }

    fn into_session(self, wake: Wake) -> Result<Session, String> {
        let base = self.file.as_ref().zip(self.base.as_ref());
        let before = base.and_then(|(file, text)| parse(text, file).ok());
        let home = match (self.file, self.base) {
            (Some(file), Some(text)) => Home::File(file, text),
            (Some(file), None) => Home::Beside(file),
            (None, _) => Home::Scratch(Arc::new(unpack(&self.files)?), self.name),
        };
        let document = Arc::unwrap_or_clone(self.document);
        let is_undoable = before.is_some();
        let mut session = Session::unread(before.unwrap_or_else(|| document.clone()), home, wake);
        session.history.commit(document, None);
        session.saved.take_if(|_| self.is_edited && !is_undoable);
        session.disk.origin = self.origin;
        let folder = session.folder().canonicalize().unwrap_or_default();
        for Draft { path, base, text } in self.sources {
            let mut source = Source::new(base);
            source.change(|buffer| buffer.set_text(&text));
            session.sources.files.insert(folder.join(path), source);
        }
        // A file that has changed meanwhile becomes a conflict like any other.
        session.reread();
        Ok(session)
    }
}

fn unpack(files: &[(PathBuf, Vec<u8>)]) -> Result<TempDir, String> {
    let folder = scratch()?;
    for (path, content) in files {
        if !path.components().all(|it| matches!(it, Component::Normal(_))) {
            return Err(format!("{} lies outside the project", path.display()));
        }
        let file = folder.path().join(path);
        let written = fs::create_dir_all(folder_of(&file)).and_then(|()| fs::write(&file, content));
        written.map_err(|error| format!("cannot write {}: {error}", file.display()))?;
    }
    Ok(folder)
}

/// Reads the files of a project that has no folder of its own into its `record`.
fn pack(record: &mut Record, scratch: &Path) -> io::Result<()> {
    let (root, mut pending) = (scratch.canonicalize()?, vec![PathBuf::new()]);
    while let Some(folder) = pending.pop() {
        for entry in root.join(&folder).read_dir()? {
            let entry = entry?;
            let path = folder.join(entry.file_name());
            match fs::read(entry.path()) {
                _ if entry.file_type()?.is_dir() => pending.push(path),
                // It was the new copy in a save that has just ended.
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                content => record.files.push((path, content?)),
            }
        }
    }
    for draft in &mut record.sources {
        draft.path = draft.path.strip_prefix(&root).unwrap_or(&draft.path).to_owned();
    }
    Ok(())
}

/// The folder of one window's unsaved changes, which no other window touches while this exists.
pub struct Slot {
    folder: PathBuf,
    lock: File,
}

impl Slot {
    pub(super) fn create(parent: &Path) -> io::Result<Self> {
        fs::create_dir_all(parent)?;
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        Self::lock(&builder.prefix("window-").tempdir_in(parent)?.keep(), File::try_lock)
    }

    fn lock(folder: &Path, how: fn(&File) -> Result<(), fs::TryLockError>) -> io::Result<Self> {
        let lock = File::options().create(true).read(true).append(true).open(folder.join(LOCK))?;
        how(&lock)?;
        Ok(Self { folder: folder.to_owned(), lock })
    }

    pub(super) fn write(&self, record: &Record) -> io::Result<()> {
        let mut record = record.clone();
        if let Some(scratch) = record.scratch.take() {
            pack(&mut record, scratch.path())?;
        }
        fs::create_dir_all(&self.folder)?;
        write_atomically(&self.folder.join(EDITS), &serde_json::to_vec(&record)?)
    }

    fn read(&self) -> io::Result<Record> {
        Ok(serde_json::from_slice(&fs::read(self.folder.join(EDITS))?)?)
    }

    pub(super) fn remove(self) -> io::Result<()> {
        fs::remove_dir_all(&self.folder)
    }
}

impl Drop for Slot {
    /// A process that is just being started shares the file, so closing it is not enough.
    fn drop(&mut self) {
        drop(self.lock.unlock());
    }
}

/// Unsaved changes that a window has left behind.
#[derive(Clone)]
pub struct Orphan {
    /// The folder that holds them.
    pub folder: PathBuf,
    /// The name of their project.
    pub name: String,
    /// The file that was open, if any.
    pub file: Option<PathBuf>,
    /// When they were written.
    pub time: SystemTime,
    /// Why they cannot be read, if that is so.
    pub damage: Option<String>,
}

impl Orphan {
    /// Those in `parent`, the latest first.
    pub fn all(parent: &Path) -> Vec<Self> {
        let folders = parent.read_dir().into_iter().flatten().flatten();
        let mut all: Vec<_> = folders.filter_map(|it| Self::at(it.path())).collect();
        all.sort_by_key(|it| std::cmp::Reverse(it.time));
        all
    }

    fn at(folder: PathBuf) -> Option<Self> {
        let time = folder.join(EDITS).metadata().and_then(|it| it.modified()).ok()?;
        let record = match Slot::lock(&folder, File::try_lock_shared) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => return None,
            slot => slot.and_then(|slot| slot.read()),
        };
        let (name, file, damage) = match record {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return None,
            Err(error) => (String::new(), None, Some(error.to_string())),
            Ok(record) if record.is_saved() => {
                drop(Slot::lock(&folder, File::try_lock).and_then(Slot::remove));
                return None;
            }
            Ok(record) => (record.name, record.file, None),
        };
        Some(Self { folder, name, file, time, damage })
    }

    /// The session that has these changes, and the slot that keeps them until it is saved.
    pub fn restore(&self, wake: Wake) -> Result<(Session, Slot), String> {
        let slot = self.claim()?;
        let record = slot.read().map_err(|error| format!("cannot restore the changes: {error}"))?;
        Ok((record.into_session(wake)?, slot))
    }

    /// Deletes them.
    pub fn discard(&self) -> Result<(), String> {
        self.claim()?.remove().map_err(|error| format!("cannot delete the changes: {error}"))
    }

    fn claim(&self) -> Result<Slot, String> {
        Slot::lock(&self.folder, File::try_lock).map_err(|error| match error.kind() {
            io::ErrorKind::WouldBlock | io::ErrorKind::NotFound => {
                "another window has taken these changes".into()
            }
            _ => format!("cannot open {}: {error}", self.folder.display()),
        })
    }
}
