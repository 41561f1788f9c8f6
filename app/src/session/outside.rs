//! Taking up what other programs do to the files, without losing their work or the user's.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use similar::{ChangeTag, TextDiff};
use tenon_project::document::Document;
use tenon_project::edit::same_meaning;
use tenon_project::store::{self, write_atomically};

use super::files::{Home, parse};
use super::reading::has_extension;
use super::saving::Saving;
use super::sources::{Outside, read_exactly};
use super::watch::Watch;
use super::{Event, Job, Session, Wake};

/// How the project stands to its files.
pub struct Disk {
    watch: Watch,
    /// A time before the files were last read.
    read_at: SystemTime,
    /// What has happened to the project's own file, and could not be taken up without a loss.
    pub outside: Option<Outside>,
    /// The text of the C or BIP that the document was made from.
    pub origin: Option<Arc<String>>,
    pub saving: Option<Saving>,
    pub events: Vec<Event>,
}

impl Disk {
    pub fn new(home: &Home, wake: &Wake) -> Self {
        let origin = home.origin().and_then(|it| read_exactly(it).ok());
        let (watch, read_at) = (Watch::start(wake.clone()), SystemTime::now());
        Self { watch, read_at, outside: None, origin, saving: None, events: vec![] }
    }
}

impl Home {
    /// The source that the document has taken its designs or its contracts from.
    fn origin(&self) -> Option<&Path> {
        let Self::Beside(file) = self else { return None };
        (has_extension(file, "c") || has_extension(file, "bip")).then_some(file)
    }
}

/// A line of a comparison. A gap between the parts that differ has no number.
pub struct Compared {
    /// `Delete` for a line that is only here, `Insert` for one that is only in the file.
    pub tag: ChangeTag,
    /// Its number, on the side that has it.
    pub number: Option<usize>,
    /// Its text.
    pub text: String,
}

impl Session {
    /// Reads the files again, in case another program has changed them.
    pub fn reread(&mut self) {
        self.finish_saving(Duration::MAX);
        self.disk.read_at = SystemTime::now();
        let sources = self.sources.files.iter_mut();
        let reloaded: Vec<_> =
            sources.filter_map(|(path, it)| it.refresh(path).then(|| path.clone())).collect();
        reloaded.iter().for_each(|path| self.touch_scratch(path));
        self.disk.events.extend(reloaded.iter().cloned().map(Event::Reloaded));
        if self.refresh_project() || !reloaded.is_empty() {
            self.invalidate();
        } else {
            self.analyse();
        }
    }

    /// Returns whether the document has changed.
    fn refresh_project(&mut self) -> bool {
        let is_edited = self.is_edited();
        let Home::File(file, known) = &mut self.home else { return false };
        self.disk.outside = Outside::of(file, known);
        let Some(Outside::Changed(text)) = &self.disk.outside else { return false };
        let theirs = parse(text, file).ok();
        let Some(theirs) = theirs.filter(|it| !is_edited || *it == **self.history.current()) else {
            return false;
        };
        (*known, self.disk.outside) = (text.clone(), None);
        self.disk.events.push(Event::Reloaded(file.clone()));
        self.history.commit(theirs, None);
        self.saved = Some(self.document().clone());
        true
    }

    /// The C or BIP that the document was made from, while the document still says what that does.
    pub(super) fn followed(&self) -> Option<&Path> {
        let is_same = self.saved.as_ref().is_some_and(|it| same_meaning(it, self.document()));
        self.home.origin().filter(|_| is_same)
    }

    /// Whether `path` is in BIP, and changes to it do not reach the project.
    pub fn is_detached(&self, path: &Path) -> bool {
        has_extension(path, "bip")
            && self.followed().is_none_or(|it| it.file_name() != path.file_name())
    }

    /// Takes up a document that has been made afresh from `text`. What has been moved stays put.
    pub(super) fn renew(&mut self, mut document: Document, text: Arc<String>) {
        let is_moved = self.is_edited();
        if is_moved {
            document.layout = self.document().layout.clone();
        }
        self.history.commit(document, None);
        let current = self.document().clone();
        self.saved = Some(if is_moved { Arc::new(Document::clone(&current)) } else { current });
        self.disk.origin = Some(text);
        self.disk.events.extend(self.home.origin().map(|it| Event::Reloaded(it.to_owned())));
    }

    /// Takes up what has been saved, and what the watch has seen.
    pub(super) fn poll_files(&mut self) -> Vec<Event> {
        self.finish_saving(Duration::ZERO);
        let touched =
            if self.disk.saving.is_some() { Default::default() } else { self.disk.watch.take() };
        let is_own =
            |it: &PathBuf| self.file().is_some_and(|own| own.file_name() == it.file_name());
        let is_known = |path: &PathBuf| {
            let source = self.sources.open().get(path).filter(|it| it.outside.is_none());
            source.is_some_and(|it| Outside::of(path, &it.saved).is_none())
        };
        if !touched.iter().all(|it| is_own(it) || is_known(it)) {
            self.reread();
        } else if !touched.is_empty() && self.refresh_project() {
            self.invalidate();
        }
        if let Some((document, text)) = self.analysis.renewed.take() {
            self.renew(document, text);
        }
        if std::mem::take(&mut self.analysis.has_news) {
            let mut files = self.files();
            files.extend(self.sources.open().keys().cloned().chain(self.file().map(PathBuf::from)));
            files.extend(self.document().settings.include.iter().map(|it| self.folder().join(it)));
            self.disk.watch.follow(files, self.disk.read_at);
        }
        std::mem::take(&mut self.disk.events)
    }

    /// The files that differ from what is here in a way that the user has to settle.
    pub fn outside_changes(&self) -> impl Iterator<Item = (&Path, &Outside)> {
        let sources = self.sources.open().iter();
        let sources = sources.filter_map(|(path, it)| Some((&**path, it.outside.as_ref()?)));
        self.file().zip(self.disk.outside.as_ref()).into_iter().chain(sources)
    }

    /// Whether a conflict about `path` is about the document, whose file may also be open as text.
    fn is_disputed(&self, path: &Path) -> bool {
        self.file() == Some(path) && self.disk.outside.is_some()
    }

    /// The work of writing out what is here of the file `path`.
    fn mine(&self, path: &Path) -> impl FnOnce() -> Arc<String> + Send + use<> {
        let source = self.sources.open().get(path).filter(|_| !self.is_disputed(path));
        let (text, document) = (source.map(|it| it.buffer.text().clone()), self.document().clone());
        move || text.unwrap_or_else(|| store::to_text(&document).into())
    }

    /// Starts comparing what is here of the file `path` with `theirs`.
    pub fn compare(&self, path: &Path, theirs: Arc<String>) -> Job<Vec<Compared>> {
        let (mine, project) = (self.mine(path), self.is_disputed(path).then(|| path.to_owned()));
        Job::start(&self.wake, move || {
            // How the other program has laid out the JSON is no difference.
            let document = project.and_then(|file| parse(&theirs, &file).ok());
            let (mine, theirs) = (mine(), document.map_or(theirs, |it| store::to_text(&it).into()));
            let diff = TextDiff::configure()
                .timeout(Duration::from_secs(1))
                .diff_lines(&**mine, &**theirs);
            let mut lines = vec![];
            for group in diff.grouped_ops(2) {
                lines.extend(group.iter().flat_map(|it| diff.iter_changes(it)).map(|it| {
                    Compared {
                        tag: it.tag(),
                        number: it.old_index().or(it.new_index()).map(|index| index + 1),
                        text: it.value().trim_end().chars().take(400).collect(),
                    }
                }));
                lines.push(Compared { tag: ChangeTag::Equal, number: None, text: String::new() });
            }
            lines.pop();
            lines
        })
    }

    /// Ends the conflict about `path` in favour of one side. Returns the file that holds the other.
    pub fn settle(&mut self, path: &Path, keep_mine: bool) -> Result<PathBuf, String> {
        self.finish_saving(Duration::MAX);
        let fault = |error| format!("cannot settle {}: {error}", path.display());
        let (mine, is_project) = (self.mine(path)(), self.is_disputed(path));
        if is_project && !keep_mine {
            let theirs = parse(&read_exactly(path).map_err(fault)?, path);
            theirs.map_err(|it| format!("their version is no project: {}", it.message))?;
        }
        let other = if keep_mine {
            let kept = std::fs::read(path).and_then(|theirs| keep_beside(path, "theirs", &theirs));
            kept.and_then(|kept| write_atomically(path, mine.as_bytes()).map(|()| kept))
        } else {
            keep_beside(path, "mine", mine.as_bytes())
        };
        let other = other.map_err(fault)?;
        // What is here is safe now, so reading the file takes up whatever that holds.
        if is_project {
            self.saved = Some(self.document().clone());
            self.home = Home::File(path.to_owned(), mine);
        } else if read_exactly(path).is_err() {
            self.close_source(path);
        } else if let Some(source) = self.sources.files.get_mut(path) {
            source.set_saved(mine);
        }
        self.touch_scratch(path);
        self.reread();
        self.invalidate();
        self.disk.events.retain(|it| !matches!(it, Event::Reloaded(_)));
        Ok(other)
    }
}

/// Writes `content` to a new file such as `tank.mine.c`, beside `path`.
fn keep_beside(path: &Path, side: &str, content: &[u8]) -> io::Result<PathBuf> {
    let mut number = 1;
    loop {
        let label = if number == 1 { side.to_owned() } else { format!("{side}{number}") };
        let copy =
            path.with_extension(label).with_added_extension(path.extension().unwrap_or_default());
        match std::fs::File::create_new(&copy) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
            file => {
                let mut file = file?;
                file.set_permissions(path.metadata()?.permissions())?;
                return file.write_all(content).and_then(|()| file.sync_all()).map(|()| copy);
            }
        }
    }
}
