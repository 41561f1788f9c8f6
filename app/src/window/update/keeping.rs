//! What the window does about files without being asked: autosave, offers, and dropped files.

use std::path::{Path, PathBuf};

use egui::Context;

use crate::session::Language;
use crate::window::conflict::Conflict;
use crate::window::frame::Overlay;
use crate::window::message::{File, Purpose};
use crate::window::{Notice, Window};

impl Window {
    /// Brings the autosave and the question about a conflict up to date.
    pub(in crate::window) fn keep(&mut self) {
        self.keeper.autosave.follow(Some(&self.session).filter(|_| !self.quitting));
        Conflict::follow(&mut self.keeper.conflict, &self.session);
    }

    pub(super) fn poll_keeper(&mut self, context: &Context) {
        if let Some(fault) = self.keeper.autosave.fault() {
            self.alert = Some(fault);
        }
        if self.keeper.poll(&self.wake) {
            self.offer_orphans();
        }
        let dropped = context.input_mut(|input| std::mem::take(&mut input.raw.dropped_files));
        if !dropped.is_empty() {
            self.receive(dropped.iter().map(|it| it.path().to_owned()).collect());
        }
        self.take_dropped();
        self.keep();
    }

    fn offer_orphans(&mut self) {
        let Some(opened) = self.keeper.opened.take() else { return };
        let is_same = |file: &Path| {
            file == opened
                || file
                    .canonicalize()
                    .is_ok_and(|it| opened.canonicalize().is_ok_and(|own| own == it))
        };
        let orphans = &self.keeper.orphans;
        if let Some(orphan) = orphans.iter().find(|it| it.file.as_deref().is_some_and(is_same)) {
            self.overlay = Some(Overlay::Recovered(orphan.clone()));
        } else if !orphans.is_empty() && self.notice.is_none() {
            let text = "there are unsaved changes to restore under File, Samples and recent files";
            self.notice = Some(Notice::Failed(text.into()));
        }
    }

    /// Queues `files` so that a project opens first, and its sources then join it.
    fn receive(&mut self, mut files: Vec<PathBuf>) {
        let is_project = |it: &PathBuf| it.extension().is_some_and(|it| it == "tenon");
        files.sort_by_key(|it| (!is_project(it), !Language::is_source(it)));
        let projects = files.iter().filter(|it| is_project(it)).count();
        if projects > 1 {
            self.alert = Some("a window holds one project; drop them one at a time".into());
        } else {
            self.keeper.dropped.extend(files);
        }
    }

    /// Deals with the next dropped file, once the last has been dealt with.
    fn take_dropped(&mut self) {
        if self.is_asking() || self.session.is_reading() || self.keeper.opened.is_some() {
            return;
        }
        let Some(file) = self.keeper.dropped.pop_front() else {
            if !self.keeper.refused.is_empty() {
                let faults = std::mem::take(&mut self.keeper.refused);
                let faults = [faults, std::mem::take(&mut self.refusals)].concat();
                self.refuse("not every file was read", faults);
            }
            return;
        };
        if Language::is_header(&file) {
            self.starting = false;
            self.alert = self.open_source(&file).err();
        } else if Language::is_source(&file) && !self.starting {
            // A file that is read later must not wipe out why this or an earlier one was not.
            self.keeper.refused.append(&mut self.refusals);
            self.session.import(file);
        } else {
            self.file(File::Picked(Purpose::Open, Some(file)));
        }
        (self.wake)();
    }
}
