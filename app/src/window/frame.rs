//! The arrangement of the panels, with the bars around them.

use egui::{Align, Button, CentralPanel, Frame, Layout, Margin, MenuBar, Panel, RichText, Ui};
use egui_phosphor::regular as icons;

use super::command::{COMMANDS, Command, MENUS};
use super::focus::{Playback, Tab};
use super::message::{File, Go, Message};
use super::theme::palette;
use super::view::View;
use super::{
    Notice, Window, certificate, dependencies, dialogs, inspector, panels, source, widgets,
};
use crate::session::Status;

impl Window {
    /// Draws one frame, and returns what the user asked for in it.
    pub(super) fn draw(&mut self, ui: &mut Ui) -> Vec<Message> {
        let asking = self.leaving.is_some()
            || self.opening.is_some()
            || self.alert.is_some()
            || self.picker.is_open();
        let in_dialog =
            asking || self.focus.contract.is_some() || self.session.inference().is_some();
        let mut shortcuts = if in_dialog { vec![] } else { Command::pressed(ui.ctx()) };
        if !shortcuts.is_empty() && self.focus.source.is_none() {
            // Leaving a field commits the name that is being typed in it.
            ui.memory_mut(|memory| memory.stop_text_input());
        }
        let (session, focus) = (&self.session, &self.focus);
        let view = &mut View { session, document: session.document(), focus, messages: vec![] };
        let bar = Frame::new().fill(palette(ui).panel).inner_margin(Margin::symmetric(10, 6));
        let plain = bar.inner_margin(0);

        Panel::top("menu").frame(bar).show(ui, |ui| menu_bar(ui, view, self.starting));
        if self.starting {
            CentralPanel::default().frame(plain.fill(palette(ui).canvas)).show(ui, |ui| {
                panels::start(ui, view, &self.library.samples, &self.recent, &self.refusals);
            });
        } else {
            Panel::bottom("status").frame(bar.inner_margin(Margin::symmetric(10, 1))).show(
                ui,
                |ui| {
                    status_bar(ui, view, self.notice.as_ref());
                },
            );
            let height = ui.available_height();
            // Waves and charts need more room than lists, so each has a height of its own.
            let has_waves = focus.playback.as_ref().is_some_and(Playback::has_ticks);
            let has_chart = focus.tab == Tab::Simulator
                || (focus.tab == Tab::Trace
                    && focus.playback.as_ref().is_some_and(Playback::is_network));
            let (name, share) = match (has_waves, has_chart) {
                (_, true) => ("chart", 0.42),
                (true, _) => ("waves", 0.46),
                _ => ("results", 0.28),
            };
            let bottom = Panel::bottom(name).frame(bar).resizable(true);
            bottom
                .default_size(height * share)
                .size_range(110.0..=(height - 200.0).max(110.0))
                .show(ui, |ui| {
                    self.panels.results(ui, view, &self.refusals, &self.wake);
                });
            if focus.shows_graph {
                self.graph.refresh(ui, view, &self.wake);
            }
            if !focus.hide_sides {
                let left = Panel::left("repository").frame(bar).default_size(226.0);
                left.size_range(170.0..=400.0).show(ui, |ui| {
                    self.panels.repository.show(ui, view, &self.library.repository);
                });
                let right = Panel::right("inspector").frame(plain).default_size(320.0);
                right.size_range(280.0..=600.0).show(ui, |ui| match focus.shows_graph {
                    true => self.graph.explain(ui, view),
                    false => inspector::show(ui, view),
                });
            }
            CentralPanel::default().frame(plain.fill(palette(ui).canvas)).show(ui, |ui| {
                Panel::top("tabs").frame(bar.inner_margin(Margin::symmetric(8, 4))).show(
                    ui,
                    |ui| {
                        tabs(ui, view);
                    },
                );
                match &focus.source {
                    _ if focus.shows_graph => self.graph.show(ui, view),
                    Some(path) => source::show(ui, view, path),
                    None => self.canvas.show(ui, view, &self.wake),
                }
            });
        }
        dialogs::contract(ui, view);
        super::temporal::dialog(ui, view);
        dialogs::inference(ui, view);
        if let Some(alert) = &self.alert {
            dialogs::alert(ui, view, alert);
        } else if let Some(opening) = &self.opening {
            dialogs::opening(ui, view, &opening.file);
        } else if self.leaving.is_some() && !self.picker.is_open() {
            dialogs::unsaved(ui, view);
        }
        view.messages.extend(self.picker.show(ui.ctx()).map(Message::from));
        shortcuts.retain(|&command| view.allows(command));
        view.messages.extend(shortcuts.into_iter().map(Message::from));
        std::mem::take(&mut view.messages)
    }
}

fn menu_bar(ui: &mut Ui, view: &mut View, starting: bool) {
    MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 7.0;
        for menu in MENUS {
            ui.menu_button(menu, |ui| {
                ui.set_min_width(240.0);
                let offered = COMMANDS.iter().filter(|it| it.menu == menu);
                offered.for_each(|it| view.menu_item(ui, it.command));
            });
        }
        if starting {
            return;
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
    });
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

/// The breadcrumb, the open sources, and the tools of the canvas.
fn tabs(ui: &mut Ui, view: &mut View) {
    let (focus, session) = (view.focus, view.session);
    let mut clicked: Option<Message> = None;
    let tools = |ui: &mut Ui| {
        view.tool(ui, icons::SIDEBAR_SIMPLE, Command::Sides);
        if focus.shows_graph {
            return dependencies::tools(ui, view);
        }
        if focus.source.is_none() && !focus.shows_waves() {
            view.tool(ui, icons::CORNERS_OUT, Command::Fit);
        }
        if focus.source.is_none() && view.allows(Command::Arrange) {
            view.tool(ui, icons::TREE_STRUCTURE, Command::Arrange);
        }
        if focus.source.is_none() && view.allows(Command::Channels) {
            let eye = if focus.hide_channels { icons::EYE_SLASH } else { icons::EYE };
            view.tool(ui, eye, Command::Channels);
        }
    };
    widgets::split(ui, tools, |ui| {
        let strip = egui::ScrollArea::horizontal().stick_to_right(true);
        strip.show(ui, |ui| {
            for (index, design) in focus.trail.iter().enumerate() {
                if index > 0 {
                    ui.weak(widgets::caret(false));
                }
                let open = focus.source.is_none() && index + 1 == focus.trail.len();
                let crumb = ui.selectable_label(open && !focus.shows_graph, design);
                if widgets::named(crumb, &format!("Show {design}")).clicked() {
                    clicked = Some(Go::Crumb(index).into());
                }
            }
            if dependencies::tab(ui, focus.shows_graph) {
                clicked = Some(Command::Dependencies.into());
            }
            for (path, source) in session.sources().open() {
                ui.separator();
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                let mark = if source.is_modified() { " •" } else { "" };
                let tab = ui.selectable_label(
                    focus.source.as_ref() == Some(path) && !focus.shows_graph,
                    format!("{name}{mark}"),
                );
                if tab.on_hover_text(path.display().to_string()).clicked() {
                    clicked = Some(Go::Source(path.clone()).into());
                }
                if mark.is_empty()
                    && widgets::icon(ui, icons::X, &format!("Close {name}")).clicked()
                {
                    clicked = Some(File::CloseSource(path.clone()).into());
                }
            }
        });
    });
    view.messages.extend(clicked);
}
