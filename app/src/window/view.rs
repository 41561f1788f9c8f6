//! What every panel is given: all to read, and nothing to change.

use egui::{Button, Ui};
use tenon_project::document::Document;

use super::command::Command;
use super::focus::{Focus, Tab};
use super::message::Message;
use super::widgets;
use crate::session::Session;

/// The state of one frame, and the messages that drawing it has sent.
pub struct View<'a> {
    pub session: &'a Session,
    pub document: &'a Document,
    pub focus: &'a Focus,
    pub messages: Vec<Message>,
}

impl View<'_> {
    /// Asks for something to be done after the frame.
    pub fn send(&mut self, message: impl Into<Message>) {
        self.messages.push(message.into());
    }

    /// Whether `command` can do anything now.
    pub fn allows(&self, command: Command) -> bool {
        use Command::*;
        let open = self.document.designs.get(self.focus.design());
        let in_simulator = self.focus.tab == Tab::Simulator;
        let typed = self.session.sources().latest(self.focus.source.as_ref());
        match command {
            Undo | Redo if typed.is_some_and(|it| it.buffer.can_travel(command == Redo)) => true,
            FindNext | FindReplace | GoToLine => {
                self.focus.source.is_some() && !self.focus.shows_graph
            }
            Undo => self.session.history().can_undo(),
            Redo => self.session.history().can_redo(),
            Rename | Delete | Channels if self.focus.shows_graph => false,
            ExportGraph => self.session.results().is_some() && !self.session.is_verifying(),
            Rename | Delete => {
                self.focus.source.is_none()
                    && self.focus.selection.as_ref().is_some_and(|place| !place.keys.is_empty())
            }
            Arrange => open.is_some_and(|it| it.instances().is_some()),
            Channels => open.is_some_and(|it| it.composite().is_some()),
            Beside => !self.session.sources().open().is_empty(),
            Up => self.focus.trail.len() > 1,
            Verify => !self.session.is_verifying(),
            VerifyOne => self.allows(Verify) && self.focus.check.is_some(),
            Stop => self.session.is_verifying() || self.session.is_certifying(),
            Certify => self.allows(Export) && !self.session.is_certifying(),
            NextFailure => self.session.results().is_some(),
            Simulate => open.is_some(),
            SaveRun | ExportRun | ExportChart => self.focus.playback.is_some(),
            Export => self.focus.network(self.document).is_some(),
            Restart | CloseTrace if in_simulator => self.session.simulation().is_some(),
            Leap | Play | FirstStep | PreviousStep | NextStep | LastStep if in_simulator => {
                self.session.can_play()
            }
            Restart | Leap => false,
            Play | FirstStep | PreviousStep | NextStep | LastStep | CloseTrace => {
                self.focus.playback.is_some()
            }
            _ => self
                .canvas_allows(command)
                .or_else(|| self.selection_allows(command))
                .unwrap_or(true),
        }
    }

    /// A menu entry for `command`.
    pub fn menu_item(&mut self, ui: &mut Ui, command: Command) {
        let shortcut = command.shortcut_text(ui.ctx());
        let button = Button::new(command.declaration().label).shortcut_text(shortcut);
        let response = ui.add_enabled(self.allows(command), button);
        if widgets::named(response, command.declaration().label).clicked() {
            self.send(command);
        }
    }

    /// A button for `command` that shows only `icon`.
    pub fn tool(&mut self, ui: &mut Ui, icon: &str, command: Command) {
        let label = command.declaration().label;
        let button = ui.add_enabled_ui(self.allows(command), |ui| widgets::icon(ui, icon, label));
        if button.inner.on_hover_text(command.shortcut_text(ui.ctx())).clicked() {
            self.send(command);
        }
    }
}
