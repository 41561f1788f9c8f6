//! Changes to the panels, and to what lies over them.

use crate::window::Window;
use crate::window::command::Command;
use crate::window::dock::{Dock, Pane};
use crate::window::frame::Overlay;
use crate::window::message::Shell;

impl Window {
    pub(super) fn shell(&mut self, message: Shell) -> Result<(), String> {
        let focus = &mut self.focus;
        match message {
            Shell::Enter(Pane::Canvas) => (focus.source, focus.shows_graph) = (None, false),
            Shell::Enter(Pane::Source(path)) => {
                (focus.source, focus.shows_graph) = (Some(path), false)
            }
            Shell::Enter(Pane::Dependencies) => focus.shows_graph = true,
            Shell::Enter(other) => self.dock.raise(&other),
            Shell::CloseOverlay => self.overlay = None,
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
            Command::Beside => {
                self.dock.split_sources();
            }
            Command::ResetPanels => (self.dock, self.focus.hide_sides) = (Dock::default(), false),
            Command::Shortcuts => self.overlay = Some(Overlay::Shortcuts),
            _ => {}
        }
        Ok(())
    }
}
