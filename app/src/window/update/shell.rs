//! Changes to the panels, to what lies over them, and to the text of sources.

use std::path::Path;

use egui::Context;
use tenon_core::source::Origin;

use crate::session::{Language, Motion, Stroke};
use crate::window::command::Command;
use crate::window::dock::{Dock, Pane};
use crate::window::frame::{Loss, Overlay};
use crate::window::message::{Destination, Go, Shell, Typing};
use crate::window::palette::Palette;
use crate::window::{Window, tour};

impl Window {
    pub(super) fn shell(&mut self, context: &Context, message: Shell) -> Result<(), String> {
        let focus = &mut self.focus;
        match message {
            Shell::Enter(Pane::Canvas) => (focus.source, focus.shows_graph) = (None, false),
            Shell::Enter(Pane::Source(path)) => self.enter_source(context, &path)?,
            Shell::Enter(Pane::Dependencies) => focus.shows_graph = true,
            Shell::Enter(other) => self.dock.raise(&other),
            Shell::Visit(origin) => self.visit(context, origin),
            Shell::Source(path, typing) => self.type_in(context, &path, typing),
            Shell::Confirm(loss) => self.overlay = Some(Overlay::Confirm(loss)),
            Shell::Lose(loss) => {
                self.overlay = None;
                match loss {
                    Loss::Revert(path) => self.session.revert_source(&path),
                    Loss::Close(path) => self.session.close_source(&path),
                    Loss::Orphan(orphan) => {
                        self.keeper.rescan();
                        orphan.discard()?;
                    }
                }
            }
            Shell::Postpone(is_postponed) => {
                self.keeper.conflict = self.keeper.conflict.take().filter(|_| is_postponed);
                self.keeper.conflict.iter_mut().for_each(|it| it.is_postponed = true);
            }
            Shell::Tour(stop) => self.tour_to(stop),
            Shell::CloseOverlay => {
                self.overlay = None;
                context.memory_mut(|memory| memory.stop_text_input());
            }
        }
        Ok(())
    }

    /// Carries out a command that is about the window itself.
    pub(super) fn shell_command(&mut self, command: Command) -> Result<(), String> {
        match command {
            Command::Outline => {
                self.focus.hide_sides = false;
                self.dock.raise(&Pane::Outline);
            }
            Command::Search => {
                (self.starting, self.panels.search.wants_focus) = (false, true);
                self.dock.raise(&Pane::Search);
            }
            Command::Find | Command::FindReplace | Command::FindNext => self.find(command),
            Command::Beside => drop(self.dock.split_sources()),
            Command::ResetPanels => (self.dock, self.focus.hide_sides) = (Dock::default(), false),
            Command::Shortcuts => self.overlay = Some(Overlay::Shortcuts),
            Command::Palette => self.overlay = Some(Overlay::Palette(Palette::new(""))),
            Command::GoToLine => self.overlay = Some(Overlay::Palette(Palette::new(":"))),
            Command::Tour => {
                let sample = self.library.samples.iter().find(|it| it.name == tour::SAMPLE);
                self.leave(Destination::Tour(sample.ok_or("its sample is missing")?.file.clone()));
            }
            _ => {}
        }
        Ok(())
    }

    /// Undoes or redoes in the source in use if it was changed last, and else in the document.
    pub(super) fn travel(&mut self, redo: bool) {
        let latest = self.session.sources().latest(self.focus.source.as_ref());
        match self
            .focus
            .source
            .clone()
            .filter(|_| latest.is_some_and(|it| it.buffer.can_travel(redo)))
        {
            Some(path) => self.strike(&path, Stroke::Travel(redo)),
            None => {
                self.session.travel(|history| if redo { history.redo() } else { history.undo() })
            }
        }
    }

    /// Shows a source. It gets the keyboard, unless a field or a trace is using that.
    fn enter_source(&mut self, context: &Context, path: &Path) -> Result<(), String> {
        let path = self.session.open_source(path)?;
        let is_free = self.focus.playback.is_none() && !context.text_edit_focused();
        self.editors.entry(path.clone()).or_default().wants_focus = is_free;
        self.dock.raise(&Pane::Source(path.clone()));
        (self.focus.source, self.focus.shows_graph, self.starting) = (Some(path), false, false);
        Ok(())
    }

    /// Shows where something was written, ready to be changed.
    fn visit(&mut self, context: &Context, origin: Origin) {
        self.apply(context, Go::Reveal(origin.clone()).into());
        let Origin::File(position) = origin else { return };
        let path = position.file.canonicalize().ok();
        if let Some(path) =
            self.focus.source.clone().filter(|it| path.as_ref().is_none_or(|path| path == it))
        {
            // From now on the editor tells what is wrong with it.
            let is_there = |it: &Origin| matches!(it, Origin::File(it) if it.file == position.file);
            self.refusals.retain(|it| !is_there(&it.origin) || Language::is_header(&position.file));
            self.editors.entry(path).or_default().wants_focus = true;
        }
    }

    fn type_in(&mut self, context: &Context, path: &Path, typing: Typing) {
        match typing {
            Typing::Strike(stroke) => self.strike(path, stroke),
            Typing::Copy { cut } => {
                let buffer = self.session.sources().open().get(path).map(|it| &it.buffer);
                let Some(buffer) = buffer.filter(|it| !it.selected().is_empty()) else { return };
                context.copy_text(buffer.text()[buffer.selected()].to_owned());
                if cut {
                    self.strike(path, Stroke::Erase(Motion::Letter(true)));
                }
            }
        }
    }

    fn strike(&mut self, path: &Path, stroke: Stroke) {
        self.editors.entry(path.to_owned()).or_default().follows_cursor = true;
        self.session.strike(path, stroke);
    }

    fn find(&mut self, command: Command) {
        let Some(path) = self.focus.source.clone().filter(|_| !self.focus.shows_graph) else {
            return drop(self.shell_command(Command::Search));
        };
        let finder = &mut self.editors.entry(path.clone()).or_default().finder;
        if command == Command::FindNext && !finder.pattern.text.is_empty() {
            let stroke = Stroke::Find(finder.pattern.clone(), true);
            return self.strike(&path, stroke);
        }
        let buffer = self.session.sources().open().get(&path).map(|it| &it.buffer);
        let selected = buffer.map(|it| &it.text()[it.selected()]);
        if let Some(text) = selected.filter(|it| !it.is_empty() && !it.contains('\n')) {
            text.clone_into(&mut finder.pattern.text);
        }
        (finder.is_open, finder.wants_focus, finder.replaces) =
            (true, true, command == Command::FindReplace);
    }

    /// Moves the tour on once the user has done what it asks.
    pub(in crate::window) fn poll_tour(&mut self) {
        if let Some(stop) =
            self.tour.filter(|&it| tour::STOPS.get(it).is_none_or(|it| (it.is_done)(self)))
        {
            self.tour_to(Some(stop + 1));
            (self.wake)();
        }
    }

    pub(super) fn tour_to(&mut self, stop: Option<usize>) {
        self.tour = stop.filter(|&it| it < tour::STOPS.len());
        let pane = self.tour.and_then(|it| tour::STOPS[it].pane.as_ref());
        if let Some(pane) = pane.filter(|it| **it != Pane::Canvas) {
            self.focus.hide_sides = false;
            self.dock.raise(pane);
        }
    }
}
