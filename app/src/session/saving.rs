//! Writing the project and its sources, beside the window. Each file is replaced wholly or not at all.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tenon_project::document::Document;
use tenon_project::edit::History;
use tenon_project::store::{self, Unsaved, write_atomically};

use super::files::{Home, folder_of, stem};
use super::sources::{Outside, Source, read_exactly};
use super::{Event, Job, Session};

/// A save that is under way.
pub struct Saving {
    job: Option<Job<Saved>>,
    /// Whether the project gets another file, so that it must not be edited meanwhile.
    is_exclusive: bool,
}

/// An open source: its path, the text that the file is known to hold, and the text to write.
type Draft = (PathBuf, Arc<String>, Arc<String>);

/// The sources that have been written, whether that is all of them, and what became of the project.
type Saved = (Vec<Draft>, Result<(), String>, Result<Option<Written>, String>);

struct Written {
    file: PathBuf,
    text: Arc<String>,
    document: Arc<Document>,
    /// If it went to another folder, the document with the paths that work there.
    carried: Option<Document>,
    /// The sources that have copies there.
    copied: Vec<PathBuf>,
}

impl Session {
    /// Starts saving the sources, and the project if it has a file. Nothing that another program
    /// has changed is overwritten.
    pub fn save(&mut self) {
        self.finish_saving(Duration::MAX);
        let project = match &self.home {
            Home::File(file, known) => Some((file.clone(), Some(known.clone()))),
            _ => None,
        };
        self.start_saving(project, None);
    }

    /// Starts saving the project as `file`, with copies of its sources if that is in another folder.
    pub fn save_as(&mut self, file: PathBuf) {
        self.finish_saving(Duration::MAX);
        self.start_saving(Some((file, None)), None);
    }

    /// Starts saving one open source.
    pub fn save_source(&mut self, path: &Path) {
        self.finish_saving(Duration::MAX);
        self.start_saving(None, Some(path));
    }

    /// Saves every source that has unsaved changes, before it returns.
    pub fn save_sources(&mut self) -> Result<(), String> {
        self.finish_saving(Duration::MAX);
        let mut written = vec![];
        let outcome = write_sources(self.drafts(|_, it| it.is_modified()), &mut written);
        self.note_written(written);
        outcome.inspect_err(|_| self.reread())
    }

    /// Whether a save is under way.
    pub fn is_saving(&self) -> bool {
        self.disk.saving.is_some()
    }

    /// Whether the project is on its way to another file, and must not be edited.
    pub fn is_moving(&self) -> bool {
        self.disk.saving.as_ref().is_some_and(|it| it.is_exclusive)
    }

    fn drafts(&self, wanted: impl Fn(&Path, &Source) -> bool) -> Vec<Draft> {
        let sources = self.sources.open().iter().filter(|(path, it)| wanted(path, it));
        sources
            .map(|(path, it)| (path.clone(), it.saved.clone(), it.buffer.text().clone()))
            .collect()
    }

    /// The `project` is a file, with the text that it must hold if it is to be replaced.
    fn start_saving(
        &mut self,
        project: Option<(PathBuf, Option<Arc<String>>)>,
        only: Option<&Path>,
    ) {
        let drafts = self.drafts(|path, it| it.is_dirty() && only.is_none_or(|only| only == path));
        let (document, folder) = (self.document().clone(), self.folder().to_owned());
        let is_exclusive = matches!(project, Some((_, None)));
        let is_scratch = matches!(self.home, Home::Scratch(..));
        self.history.end_gesture();
        let job = Job::start(&self.wake, move || {
            // A text whose file has gone must be there to be copied.
            let (mut drafts, gone): (Vec<_>, _) = drafts.into_iter().partition(|it| it.0.exists());
            let mut written = vec![];
            let restored = write_sources(gone, &mut written);
            // A scratch folder goes away, with the files that no design uses any more.
            let left = if is_scratch && is_exclusive { texts_in(&folder) } else { vec![] };
            let unsaved = left
                .into_iter()
                .chain(drafts.iter().map(|it| (it.0.clone(), it.2.clone())))
                .collect();
            let project = project
                .map(|(file, known)| write_project(document, &folder, &file, known, &unsaved));
            // The changes of a source that is copied go to the copy alone.
            drafts.retain(|draft| match &project {
                Some(Ok(it)) => !it.copied.contains(&draft.0),
                _ => !is_exclusive,
            });
            let sources = write_sources(drafts, &mut written);
            (written, restored.and(sources), project.transpose())
        });
        self.disk.saving = Some(Saving { job: Some(job), is_exclusive });
    }

    /// Takes up the save that is under way, if it ends within `patience`.
    pub(super) fn finish_saving(&mut self, patience: Duration) {
        let Some(saving) = &mut self.disk.saving else { return };
        let Some(finished) = Job::finish_within(&mut saving.job, patience) else { return };
        self.disk.saving = None;
        let outcome = finished.and_then(|(written, sources, project)| {
            self.note_written(written);
            project?.into_iter().for_each(|it| self.note_saved(it));
            sources
        });
        if outcome.is_err() {
            self.reread();
        }
        self.disk.events.push(Event::Saved(outcome));
        (self.wake)();
    }

    fn note_written(&mut self, written: Vec<Draft>) {
        if written.is_empty() {
            return;
        }
        for (path, _, text) in written {
            self.touch_scratch(&path);
            self.sources.files.get_mut(&path).into_iter().for_each(|it| it.set_saved(text.clone()));
        }
        self.invalidate();
    }

    fn note_saved(&mut self, Written { file, text, document, carried, copied }: Written) {
        (self.home, self.disk.outside) = (Home::File(file, text), None);
        self.saved = Some(document);
        self.analysis.has_news = true;
        let Some(carried) = carried else { return };
        // Undo must not bring back paths that lead nowhere from the new folder.
        let paths = |it: &Document| {
            let sources = it.designs.values().flat_map(|design| design.sources());
            sources.chain(&it.settings.include).cloned().collect::<Vec<_>>()
        };
        let valid = paths(&carried);
        if paths(self.document()) != valid
            || !self.history.states().flat_map(paths).all(|path| valid.contains(&path))
        {
            self.history = History::new(carried);
            self.saved = Some(self.document().clone());
        }
        self.sources.files.retain(|path, it| it.is_dirty() && !copied.contains(path));
        self.reread();
    }

    /// Notes that the file `path` has been written. In a scratch folder, that does not make it safe.
    pub(super) fn touch_scratch(&mut self, path: &Path) {
        if let Home::Scratch(folder, _) = &self.home
            && folder.path().canonicalize().is_ok_and(|folder| path.starts_with(folder))
        {
            self.saved = None;
        }
    }
}

/// Replaces the file `path`, which is known to hold `known`, unless that would lose something else.
fn replace(path: &Path, known: &str, text: &str) -> io::Result<()> {
    match Outside::of(path, known) {
        None => {}
        Some(Outside::Gone) => std::fs::create_dir_all(folder_of(path))?,
        Some(Outside::Changed(theirs)) if *theirs == text => {}
        Some(_) => return Err(io::Error::other("it was changed by another program")),
    }
    write_atomically(path, text.as_bytes())
}

/// The files that lie directly in `folder`, by canonical path.
fn texts_in(folder: &Path) -> Vec<(PathBuf, Arc<String>)> {
    let files = folder.read_dir().into_iter().flatten().flatten().map(|it| it.path());
    files.filter_map(|it| Some((it.canonicalize().ok()?, read_exactly(&it).ok()?))).collect()
}

fn fault(path: &Path) -> impl Fn(io::Error) -> String {
    move |error| format!("cannot save {}: {error}", path.display())
}

/// Writes all that can be written, and returns the first failure.
fn write_sources(drafts: Vec<Draft>, written: &mut Vec<Draft>) -> Result<(), String> {
    let mut outcome = Ok(());
    for draft in drafts {
        let saved = replace(&draft.0, &draft.1, &draft.2).map_err(fault(&draft.0));
        outcome = outcome.and(saved.map(|()| written.push(draft)));
    }
    outcome
}

fn write_project(
    document: Arc<Document>,
    folder: &Path,
    file: &Path,
    known: Option<Arc<String>>,
    unsaved: &Unsaved,
) -> Result<Written, String> {
    let write = || {
        let file = std::path::absolute(file)?;
        // The old folder may have gone, and the document must be saved all the same.
        let moves = folder
            .canonicalize()
            .is_ok_and(|old| folder_of(&file).canonicalize().ok() != Some(old));
        let carried = moves.then(|| {
            store::carry_edited(&document, folder, folder_of(&file), &stem(&file), unsaved)
        });
        let (carried, copied) = carried.transpose()?.unzip();
        let text = store::to_text(carried.as_ref().unwrap_or(&document));
        match known {
            Some(known) => replace(&file, &known, &text)?,
            None => write_atomically(&file, text.as_bytes())?,
        }
        Ok(Written {
            file,
            text: text.into(),
            document,
            carried,
            copied: copied.unwrap_or_default(),
        })
    };
    write().map_err(fault(file))
}
