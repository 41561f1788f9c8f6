//! Hearing at once when another program changes a file of the project.
//!
//! Folders are watched and not files, since many editors save by renaming a new file over the old.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant, SystemTime};

use notify::{RecursiveMode, Watcher};

use super::{Language, Wake};

/// A save takes several steps, so the files are read only after this much quiet.
const QUIET: Duration = Duration::from_millis(60);
/// Or after this long, if it never gets quiet.
const PATIENCE: Duration = Duration::from_millis(600);
/// How far the times of files may lag behind the clock.
const COARSE: Duration = Duration::from_millis(20);

enum Signal {
    /// The files and folders that matter, and a time before any was last read.
    Files(BTreeSet<PathBuf>, SystemTime),
    /// With no path, events have been lost.
    Touched(Vec<PathBuf>),
    Stop,
}

/// A watch on some files, which ends when it is dropped.
pub struct Watch {
    signals: Sender<Signal>,
    touched: Receiver<Vec<PathBuf>>,
    files: BTreeSet<PathBuf>,
}

impl Watch {
    /// Calls `wake` whenever there is something to take.
    pub fn start(wake: Wake) -> Self {
        let ((signals, inbox), (outbox, touched)) = (mpsc::channel(), mpsc::channel());
        let events = signals.clone();
        let hear = move |event: notify::Result<notify::Event>| match event {
            Ok(event) if event.kind.is_access() => {}
            event => {
                drop(events.send(Signal::Touched(event.map(|it| it.paths).unwrap_or_default())))
            }
        };
        // Where the system gives no watch, files are still read when the window gets the focus.
        drop(std::thread::Builder::new().spawn(move || {
            let watcher = notify::recommended_watcher(hear).ok()?;
            listen(watcher, &inbox, |paths| drop(outbox.send(paths).map(|()| wake())))
        }));
        Self { signals, touched, files: BTreeSet::new() }
    }

    /// Watches these `files`, which were last read after the time `since`.
    pub fn follow(&mut self, files: BTreeSet<PathBuf>, since: SystemTime) {
        if files != self.files {
            self.files = files;
            drop(self.signals.send(Signal::Files(self.files.clone(), since)));
        }
    }

    /// The files that may have changed since this was last called.
    pub fn take(&self) -> BTreeSet<PathBuf> {
        self.touched.try_iter().flatten().collect()
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        drop(self.signals.send(Signal::Stop));
    }
}

fn listen(
    mut watcher: impl Watcher,
    inbox: &Receiver<Signal>,
    tell: impl Fn(Vec<PathBuf>),
) -> Option<()> {
    let (mut given, mut files, mut folders) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    let mut touched = vec![];
    let (mut first, mut last) = (Instant::now(), Instant::now());
    loop {
        let due = (last + QUIET).min(first + PATIENCE).checked_duration_since(Instant::now());
        let signal = match touched.is_empty() {
            true => Some(inbox.recv().ok()?),
            false => due.and_then(|wait| inbox.recv_timeout(wait).ok()),
        };
        let count = touched.len();
        match signal {
            Some(Signal::Stop) => return None,
            Some(Signal::Files(new, since)) => {
                files = aim(&mut watcher, &mut folders, &new);
                // It may have changed after it was read and before it was watched.
                let is_recent = |it: &&PathBuf| {
                    let time = it
                        .metadata()
                        .ok()
                        .filter(|it| it.is_file())
                        .and_then(|it| it.modified().ok());
                    time.is_some_and(|time| time + COARSE >= since && time <= SystemTime::now())
                };
                touched.extend(new.difference(&given).filter(is_recent).cloned());
                given = new;
            }
            Some(Signal::Touched(paths)) if paths.is_empty() => touched.extend(given.clone()),
            Some(Signal::Touched(paths)) => touched.extend(paths.into_iter().filter(|path| {
                // Any header may be one that a source has been missing.
                files.iter().any(|it| it.starts_with(path))
                    || Language::is_header(path)
                    || Language::is_source(path)
            })),
            None => {
                // A folder that was replaced is another folder.
                files = aim(&mut watcher, &mut folders, &given);
                tell(std::mem::take(&mut touched));
            }
        }
        if touched.len() > count {
            last = Instant::now();
            first = if count == 0 { last } else { first };
        }
    }
}

/// Watches the folders of the `given` files, and returns all the names that those go by.
fn aim(
    watcher: &mut impl Watcher,
    folders: &mut BTreeSet<PathBuf>,
    given: &BTreeSet<PathBuf>,
) -> BTreeSet<PathBuf> {
    let (mut files, mut wanted) = (BTreeSet::new(), BTreeSet::new());
    for file in given.iter().flat_map(|it| [Some(it.clone()), it.canonicalize().ok()]).flatten() {
        let nearest = file.ancestors().find(|it| it.is_dir()).unwrap_or(Path::new("/"));
        if let (Ok(folder), Ok(rest)) = (nearest.canonicalize(), file.strip_prefix(nearest)) {
            files.insert(folder.join(rest));
            wanted.insert(folder);
        }
    }
    folders.difference(&wanted).for_each(|it| drop(watcher.unwatch(it)));
    wanted.iter().for_each(|it| drop(watcher.watch(it, RecursiveMode::NonRecursive)));
    *folders = wanted;
    files
}
