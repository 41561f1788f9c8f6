//! Opening, saving and leaving. Whatever fails, the open project stays as it is.

use std::path::{Path, PathBuf};

use tenon_core::source::{Diagnostic, Place};

use super::runs::is_run;
use crate::session::{Opening, Orphan, Session};
use crate::window::canvas::Canvas;
use crate::window::focus::{Focus, Tab};
use crate::window::message::{Answer, Destination, File, Purpose};
use crate::window::{Notice, Window};

const MOST_RECENT: usize = 8;

impl Window {
    pub(super) fn file(&mut self, message: File) {
        match message {
            File::Leave(destination) => self.leave(destination),
            File::Answer(Answer::Save) => self.save(),
            File::Answer(Answer::Discard) => self.proceed(),
            File::Answer(Answer::Cancel) | File::Picked(_, None) => self.stay(),
            File::DismissAlert => self.alert = None,
            File::Picked(Purpose::Open, Some(path)) => self.leave(Destination::File(path)),
            File::Picked(Purpose::SaveAs, Some(path)) => match with_extension(path, "tenon") {
                Ok(path) => self.session.save_as(path),
                Err(reason) => self.after_saving(Err(reason)),
            },
            File::Picked(Purpose::Import, Some(path)) => self.session.import(path),
            File::Picked(Purpose::Export, Some(path)) => {
                let design =
                    self.focus.network(self.session.document()).cloned().unwrap_or_default();
                let started =
                    with_extension(path, "bip").and_then(|it| self.session.export_bip(design, it));
                self.alert = started.err();
            }
            File::Picked(Purpose::Certify, Some(parent)) => {
                let design = self.focus.network(self.session.document()).cloned();
                self.session.certify(
                    design.unwrap_or_default(),
                    &parent,
                    self.session.limited(self.verifier.clone()),
                );
            }
            File::Picked(Purpose::ExportDrawing, Some(path)) => {
                self.alert =
                    with_one_of(path, &["svg", "png"]).map(|it| self.export_drawing(it)).err();
            }
            File::Picked(Purpose::ExportGraph, Some(path)) => {
                let file = with_one_of(path, &["svg", "png", "dot"]);
                self.alert = file.map(|it| self.export_graph(it)).err();
            }
            File::Picked(Purpose::SaveRun, Some(path)) => {
                self.alert = self.write_run(path, &["trace"]).err()
            }
            File::Picked(Purpose::ExportRun, Some(path)) => {
                self.alert = self.write_run(path, &["vcd", "csv"]).err()
            }
            File::Picked(Purpose::ExportChart, Some(path)) => {
                self.alert = self.write_run(path, &["svg", "png"]).err()
            }
            File::CancelOpening => self.stay(),
            File::SaveSource(path) => self.session.save_source(&path),
            File::Settle { path, keep_mine } => match self.session.settle(&path, keep_mine) {
                Ok(other) => {
                    let side = if keep_mine { "their" } else { "your" };
                    self.notice = Some(Notice::Done(format!(
                        "{side} version is kept as {}",
                        other.display()
                    )));
                }
                Err(reason) => self.alert = Some(reason),
            },
            File::CloseSource(path)
                if self.session.sources().open().get(&path).is_some_and(|it| it.is_dirty()) => {}
            File::CloseSource(path) => {
                self.editors.remove(&path);
                self.session.close_source(&path);
            }
        }
    }

    pub(super) fn pick(&mut self, purpose: Purpose) {
        let known = self
            .session
            .opened_file()
            .or(self.recent.first().map(PathBuf::as_path))
            .and_then(Path::parent);
        let folder = known.map(Path::to_owned).or(std::env::current_dir().ok()).unwrap_or_default();
        let name = match purpose {
            Purpose::Export => self.session.export_name(),
            Purpose::ExportDrawing => self.focus.design().replace(std::path::is_separator, "_"),
            _ => self.session.name(),
        };
        self.picker.ask(purpose, folder, &name);
    }

    pub(super) fn save(&mut self) {
        match self.session.file().is_some() || self.session.is_only_sources() {
            true => self.session.save(),
            false => self.pick(Purpose::SaveAs),
        }
    }

    pub(super) fn after_saving(&mut self, saved: Result<(), String>) {
        if let Err(reason) = saved {
            (self.alert, self.keeper.conflict) = (Some(reason), None);
            return self.stay();
        }
        self.remember();
        let name = self.session.opened_file().filter(|_| !self.session.is_dirty());
        let text = name.map_or("saved the source".into(), |it| format!("saved {}", it.display()));
        self.notice = Some(Notice::Done(text));
        if !self.session.is_dirty() {
            self.proceed();
        }
    }

    /// Gives up leaving, with all that was to follow it.
    fn stay(&mut self) {
        (self.leaving, self.opening, self.awaited) = (None, None, None);
        self.keeper.dropped.clear();
    }

    /// Goes to `destination`, after asking if that would lose work.
    pub(in crate::window) fn leave(&mut self, destination: Destination) {
        if let Destination::File(file) = &destination
            && is_run(file)
        {
            return self.open_run(file.clone());
        }
        self.leaving = Some(destination);
        if !self.session.is_dirty() && !self.session.is_saving() {
            self.proceed();
        }
    }

    fn proceed(&mut self) {
        let wake = self.wake.clone();
        let nowhere = |reason| vec![Diagnostic::new(Place::default(), reason)];
        let opened = match self.leaving.take() {
            None => return,
            Some(Destination::Quit) => return self.quitting = true,
            Some(Destination::New) => Session::blank(wake).map_err(nowhere),
            Some(Destination::Sample(file)) => Session::copy_of(&file, wake).map_err(nowhere),
            Some(Destination::Tour(file)) => {
                let opened = Session::copy_of(&file, wake).map_err(nowhere);
                let first = opened.is_ok().then_some(0);
                self.enter(opened);
                return self.tour_to(first);
            }
            Some(Destination::Recovered(orphan)) => return self.restore(&orphan),
            Some(Destination::File(file)) => match Opening::start(&file, &wake) {
                None => Session::open(&file, wake),
                opening => return self.opening = opening,
            },
        };
        self.enter(opened);
    }

    fn restore(&mut self, orphan: &Orphan) {
        match orphan.restore(self.wake.clone()) {
            Ok((session, slot)) => {
                self.keeper.autosave.adopt(slot, &session);
                self.enter(Ok(session));
                self.keeper.opened = None;
                self.focus.source = self
                    .session
                    .sources()
                    .open()
                    .iter()
                    .find(|it| it.1.is_dirty())
                    .map(|it| it.0.clone());
                self.notice = Some(Notice::Done("your changes are back, and not saved yet".into()));
            }
            Err(reason) => self.alert = Some(reason),
        }
        self.keeper.rescan();
    }

    /// Makes a project that has been `opened` the open one.
    pub(super) fn enter(&mut self, opened: Result<Session, Vec<Diagnostic>>) {
        match opened {
            Ok(session) => {
                (self.session, self.focus, self.canvas) =
                    (session, Focus::default(), Canvas::default());
                (self.starting, self.notice, self.refusals) = (false, None, vec![]);
                self.graph = Default::default();
                (self.editors, self.tour, self.keeper.conflict) = Default::default();
                self.keeper.opened = self.session.opened_file().map(PathBuf::from);
                self.keeper.rescan();
                self.remember();
                self.settle();
                self.open_source_of_shown();
                self.replay_awaited();
            }
            Err(faults) => {
                self.stay();
                self.refuse("the file was not opened", faults);
            }
        }
    }

    /// Lists what is wrong with a file that is not part of the project.
    pub(super) fn refuse(&mut self, outcome: &str, faults: Vec<Diagnostic>) {
        self.notice = Some(Notice::Failed(format!("{outcome}: see Problems")));
        (self.refusals, self.focus.tab) = (faults, Tab::Problems);
    }

    fn remember(&mut self) {
        if let Some(file) = self.session.opened_file() {
            self.recent.retain(|recent| recent != file);
            self.recent.insert(0, file.to_owned());
            self.recent.truncate(MOST_RECENT);
        }
    }
}

/// `path` if it has one of the `extensions`, and else with the first.
pub(super) fn with_one_of(path: PathBuf, extensions: &[&str]) -> Result<PathBuf, String> {
    let own = extensions.iter().find(|known| path.extension().is_some_and(|it| it == **known));
    with_extension(path, own.unwrap_or(&extensions[0]))
}

/// The dialog has asked before replacing `path`, but not before replacing any other file.
fn with_extension(path: PathBuf, extension: &str) -> Result<PathBuf, String> {
    if path.extension().is_some_and(|it| it == extension) {
        return Ok(path);
    }
    let path = path.with_added_extension(extension);
    if path.exists() {
        Err(format!("{} exists; pick it by its full name to replace it", path.display()))
    } else {
        Ok(path)
    }
}
