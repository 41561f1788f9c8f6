//! The arrangement of the panels, with the bars around them.

use std::path::PathBuf;

use egui::{Align, Button, CentralPanel, Frame, Layout, Margin, MenuBar, Panel, RichText, Ui};
use egui_phosphor::regular as icons;

use super::command::Command;
use super::dock::Pane;
use super::focus::Tab;
use super::message::{Go, Message};
use super::palette::Palette;
use super::theme::palette;
use super::view::View;
use super::{
    Notice, Window, certificate, conflict, dialogs, inspector, menus, panels, recovered, tour,
    widgets,
};
use crate::session::{Orphan, Status};

/// What is shown over the panels until it is closed.
pub enum Overlay {
    Shortcuts,
    Palette(Palette),
    Confirm(Loss),
    /// The offer of changes to the open file that a window has left.
    Recovered(Orphan),
}

/// Something that is only done after asking, since it drops work.
#[derive(Clone)]
pub enum Loss {
    Revert(PathBuf),
    Close(PathBuf),
    Orphan(Orphan),
}

impl Window {
    /// Whether something waits for an answer, or keeps the project from being edited.
    pub(super) fn is_asking(&self) -> bool {
        self.leaving.is_some()
            || self.opening.is_some()
            || self.alert.is_some()
            || self.overlay.is_some()
            || self.picker.is_open()
            || self.session.is_moving()
            || self.keeper.conflict.as_ref().is_some_and(|it| !it.is_postponed)
    }

    /// Draws one frame, and returns what the user asked for in it.
    pub(super) fn draw(&mut self, ui: &mut Ui) -> Vec<Message> {
        let asking = self.is_asking();
        let in_dialog =
            asking || self.focus.contract.is_some() || self.session.inference().is_some();
        self.dock.follow(&self.session, &mut self.focus);
        let (session, focus) = (&self.session, &self.focus);
        let view = &mut View { session, document: session.document(), focus, messages: vec![] };
        let mut shortcuts =
            if in_dialog { vec![] } else { Command::pressed(ui.ctx(), |it| view.allows(it)) };
        shortcuts.extend(is_closed_while_typing(ui.ctx()).then_some(Command::Quit));
        let in_source =
            |path: &PathBuf| ui.memory(|it| it.has_focus(egui::Id::new(path.as_path())));
        if shortcuts.iter().any(|it| *it != Command::FindNext)
            && !self.focus.source.as_ref().is_some_and(in_source)
        {
            // Leaving a field commits the name that is being typed in it.
            ui.memory_mut(|memory| memory.stop_text_input());
        }
        let bar = Frame::new().fill(palette(ui).panel).inner_margin(Margin::symmetric(10, 6));
        let plain = bar.inner_margin(0);

        let verify = Panel::top("menu")
            .frame(bar)
            .show(ui, |ui| menu_bar(ui, view, &self.recent, self.starting))
            .inner;
        if conflict::has_banner(session) {
            let tinted = bar.fill(palette(ui).active_wash);
            Panel::top("banner").frame(tinted).show(ui, |ui| conflict::banner(ui, view));
        }
        if self.starting {
            CentralPanel::default().frame(plain.fill(palette(ui).canvas)).show(ui, |ui| {
                panels::start(
                    ui,
                    view,
                    &self.library.samples,
                    (&self.recent, &self.keeper.orphans),
                    &self.refusals,
                );
            });
        } else {
            Panel::bottom("status").frame(bar.inner_margin(Margin::symmetric(10, 1))).show(
                ui,
                |ui| {
                    status_bar(ui, view, self.notice.as_ref());
                },
            );
            if focus.shows_graph || self.dock.shows(&Pane::Dependencies) {
                self.graph.refresh(ui, view, &self.wake);
            }
            let problems = self.refusals.len() + session.problems().len();
            let mut content = |ui: &mut Ui, view: &mut View, pane: &Pane| match pane {
                Pane::Repository => self.panels.repository.show(ui, view, &self.library.repository),
                Pane::Outline => self.panels.outline.show(ui, view),
                Pane::Canvas => self.canvas.show(ui, view, &self.wake),
                Pane::Dependencies => self.graph.show(ui, view),
                Pane::Source(path) => {
                    self.editors.entry(path.clone()).or_default().show(ui, view, path)
                }
                Pane::Search => self.panels.search.show(ui, view, &self.wake),
                Pane::Inspector if focus.shows_graph => self.graph.explain(ui, view),
                Pane::Inspector => inspector::show(ui, view),
                _ => self.panels.results(ui, view, pane, &self.refusals),
            };
            CentralPanel::default().frame(plain).show(ui, |ui| {
                self.dock.show(ui, view, problems, &mut content);
            });
            if let Some(index) = self.tour.filter(|_| !in_dialog) {
                let pane = tour::STOPS[index].pane.as_ref();
                let target = pane.map_or(verify.map(|it| it.expand(5.0)), |it| self.dock.rect(it));
                let free = self.dock.rect(&tour::STOPS[index].card.0).unwrap_or(ui.max_rect());
                tour::show(ui, view, index, target, free - Margin { top: 30, ..Margin::ZERO });
            }
        }
        match &mut self.overlay {
            Some(Overlay::Shortcuts) => menus::shortcuts(ui, view),
            Some(Overlay::Palette(palette)) => palette.show(ui, view, &self.recent, &self.wake),
            Some(Overlay::Confirm(loss)) => dialogs::confirm(ui, view, loss),
            Some(Overlay::Recovered(orphan)) => recovered::offer(ui, view, orphan),
            None => {}
        }
        dialogs::contract(ui, view);
        super::temporal::dialog(ui, view);
        dialogs::inference(ui, view);
        if let Some(alert) = &self.alert {
            dialogs::alert(ui, view, alert);
        } else if let Some(opening) = &self.opening {
            dialogs::opening(ui, view, &opening.file);
        } else if session.is_moving() || session.is_saving() && self.leaving.is_some() {
            dialogs::saving(ui);
        } else if self.leaving.is_some() && !self.picker.is_open() {
            dialogs::unsaved(ui, view);
        } else if let Some(conflict) = self.keeper.conflict.as_ref().filter(|it| !it.is_postponed) {
            conflict.ask(ui, view);
        }
        if ui.input(|input| !input.raw.hovered_files.is_empty()) {
            dialogs::drop_zone(ui, self.starting);
        }
        view.messages.extend(self.picker.show(ui.ctx()).map(Message::from));
        view.messages.extend(shortcuts.into_iter().map(Message::from));
        std::mem::take(&mut view.messages)
    }
}

/// Returns where the button that verifies is.
fn menu_bar(
    ui: &mut Ui,
    view: &mut View,
    recent: &[PathBuf],
    starting: bool,
) -> Option<egui::Rect> {
    MenuBar::new()
        .ui(ui, |ui| {
            ui.spacing_mut().button_padding.x = 7.0;
            menus::show(ui, view, recent);
            if starting {
                return None;
            }
            ui.separator();
            view.tool(ui, icons::ARROW_U_UP_LEFT, Command::Undo);
            view.tool(ui, icons::ARROW_U_UP_RIGHT, Command::Redo);
            ui.separator();
            let (icon, command) = if view.allows(Command::Stop) {
                (icons::STOP, Command::Stop)
            } else {
                (icons::PLAY, Command::Verify)
            };
            let label = command.declaration().label;
            ui.spacing_mut().button_padding.x = 12.0;
            let button = widgets::primary(ui, Some(icon), label);
            let verify = button.rect;
            if button.on_hover_text(command.shortcut_text(ui.ctx())).clicked() {
                view.send(command);
            }
            if view.allows(Command::Simulate) {
                let button =
                    widgets::action(ui, icons::DICE_FIVE, Command::Simulate.declaration().label);
                if button.on_hover_text(Command::Simulate.shortcut_text(ui.ctx())).clicked() {
                    view.send(Command::Simulate);
                }
            }
            certificate::show(ui, view);
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| summary(ui, view));
            Some(verify)
        })
        .inner
}

fn summary(ui: &mut Ui, view: &mut View) {
    let Some(results) = view.session.results() else { return };
    for &(status, count) in results.tally.iter().rev() {
        ui.label(format!("{count} {status}"));
        widgets::badge(ui, status, "Summary");
        ui.add_space(8.0);
    }
    if view.session.is_verifying() {
        let pending = results.statuses.iter().filter(|&&it| it == Status::Pending).count();
        let done = 1.0 - pending as f32 / results.statuses.len().max(1) as f32;
        let bar = egui::ProgressBar::new(done).desired_width(140.0).desired_height(6.0);
        widgets::named(ui.add(bar.fill(palette(ui).accent)), "Progress");
    }
}

fn status_bar(ui: &mut Ui, view: &mut View, notice: Option<&Notice>) {
    let session = view.session;
    let here = std::env::current_dir().unwrap_or_default();
    let file = session.opened_file().map(|file| {
        let note = if session.file().is_none() { " is not saved as a project yet" } else { "" };
        format!("{}{note}", file.strip_prefix(here).unwrap_or(file).display())
    });
    let right = |ui: &mut Ui| {
        let count = session.problems().len();
        let texts =
            [widgets::glyph(icons::WARNING_CIRCLE), RichText::new(count.to_string()).small()];
        let [icon, number] = texts.map(|text| text.color(palette(ui).bad));
        if count > 0
            && widgets::named(ui.add(Button::new((icon, number)).frame(false)), "Show the problems")
                .clicked()
        {
            view.send(Go::Tab(Tab::Problems));
        }
    };
    widgets::split(ui, right, |ui| {
        let (text, colour) = match notice {
            Some(Notice::Done(text)) => (widgets::sentence(text), palette(ui).text),
            Some(Notice::Failed(text)) => (widgets::sentence(text), palette(ui).bad),
            None => (file.unwrap_or("Not saved yet".into()), palette(ui).weak),
        };
        widgets::line(ui, RichText::new(text).small().color(colour));
    });
}

/// Whether the window is asked to close while a field may hold text that the project does not have yet.
pub(super) fn is_closed_while_typing(context: &egui::Context) -> bool {
    context.input(|it| it.viewport().close_requested() && it.focused) && context.text_edit_focused()
}
