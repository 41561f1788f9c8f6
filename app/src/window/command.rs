//! The commands of the menus and the keyboard, each declared once.

use egui::{Context, Event, Key, KeyboardShortcut, Modifiers};

/// The menus, in order.
pub const MENUS: [&str; 7] = ["File", "Edit", "Layout", "View", "Verify", "Run", "Help"];

/// How a command is offered.
pub struct Declaration {
    pub command: Command,
    pub menu: &'static str,
    /// Whether a line stands above it in the menu. The table says so with `#[gap]`.
    pub starts_group: bool,
    pub label: &'static str,
    pub shortcut: Option<KeyboardShortcut>,
    /// Whether the shortcut also works while a text field has the focus.
    pub while_typing: bool,
}

macro_rules! commands {
    ($($(#[$gap:ident])? $command:ident: $menu:literal, $label:literal, $shortcut:expr, $typing:literal;)*) => {
        /// Something that the user can ask for by name.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Command { $($command),* }

        /// Every command, in the order of the menus.
        pub const COMMANDS: &[Declaration] = &[$(Declaration {
            command: Command::$command,
            menu: $menu,
            starts_group: !stringify!($($gap)?).is_empty(),
            label: $label,
            shortcut: $shortcut,
            while_typing: $typing,
        }),*];
    };
}

const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = CTRL.plus(Modifiers::SHIFT);
const PLAIN: Modifiers = Modifiers::NONE;

const fn keys(modifiers: Modifiers, key: Key) -> Option<KeyboardShortcut> {
    Some(KeyboardShortcut::new(modifiers, key))
}

commands! {
    New: "File", "New project", keys(CTRL, Key::N), true;
    Open: "File", "Open…", keys(CTRL, Key::O), true;
    Start: "File", "Samples and recent files", None, false;
    #[gap] Save: "File", "Save", keys(CTRL, Key::S), true;
    SaveAs: "File", "Save as…", keys(CTRL_SHIFT, Key::S), true;
    #[gap] Import: "File", "Import a source…", keys(CTRL, Key::I), true;
    Export: "File", "Export BIP…", keys(CTRL, Key::E), true;
    ExportDrawing: "File", "Export the drawing…", None, true;
    ExportGraph: "File", "Export the dependency graph…", keys(CTRL_SHIFT, Key::E), true;
    #[gap] Quit: "File", "Quit", keys(CTRL, Key::Q), true;
    Undo: "Edit", "Undo", keys(CTRL, Key::Z), false;
    Redo: "Edit", "Redo", keys(CTRL_SHIFT, Key::Z), false;
    #[gap] Cut: "Edit", "Cut", keys(CTRL, Key::X), false;
    Copy: "Edit", "Copy", keys(CTRL, Key::C), false;
    Paste: "Edit", "Paste", keys(CTRL, Key::V), false;
    Duplicate: "Edit", "Duplicate", keys(CTRL_SHIFT, Key::D), false;
    #[gap] Rename: "Edit", "Rename", keys(PLAIN, Key::F2), false;
    Delete: "Edit", "Delete", keys(PLAIN, Key::Delete), false;
    #[gap] Group: "Edit", "Group into a new design", keys(CTRL, Key::G), false;
    Ungroup: "Edit", "Ungroup", keys(CTRL_SHIFT, Key::G), false;
    Replace: "Edit", "Replace its design…", keys(CTRL, Key::R), false;
    #[gap] SelectAll: "Edit", "Select all", keys(CTRL, Key::A), false;
    AddNote: "Edit", "Add a note", keys(PLAIN, Key::N), false;
    #[gap] Find: "Edit", "Find", keys(CTRL, Key::F), true;
    FindNext: "Edit", "Find the next", keys(PLAIN, Key::F3), true;
    FindReplace: "Edit", "Find and replace", keys(CTRL, Key::H), true;
    GoToLine: "Edit", "Go to a line…", keys(CTRL, Key::J), true;
    Search: "Edit", "Search the project", keys(CTRL_SHIFT, Key::F), true;
    #[gap] Settings: "Edit", "Types, constants and settings", keys(CTRL, Key::Comma), true;
    Arrange: "Layout", "Arrange automatically", keys(CTRL, Key::L), false;
    #[gap] AlignLeft: "Layout", "Align left edges", None, false;
    AlignCentres: "Layout", "Align centres in a column", None, false;
    AlignRight: "Layout", "Align right edges", None, false;
    AlignTop: "Layout", "Align top edges", None, false;
    AlignMiddles: "Layout", "Align centres in a row", None, false;
    AlignBottom: "Layout", "Align bottom edges", None, false;
    #[gap] DistributeAcross: "Layout", "Distribute horizontally", None, false;
    DistributeDown: "Layout", "Distribute vertically", None, false;
    #[gap] NudgeLeft: "Layout", "Nudge left", keys(PLAIN, Key::ArrowLeft), false;
    NudgeRight: "Layout", "Nudge right", keys(PLAIN, Key::ArrowRight), false;
    NudgeUp: "Layout", "Nudge up", keys(PLAIN, Key::ArrowUp), false;
    NudgeDown: "Layout", "Nudge down", keys(PLAIN, Key::ArrowDown), false;
    Palette: "View", "Command palette", keys(CTRL, Key::P), true;
    #[gap] Fit: "View", "Zoom to fit", keys(PLAIN, Key::F), false;
    FitSelection: "View", "Zoom to the selection", keys(Modifiers::SHIFT, Key::F), false;
    ZoomIn: "View", "Zoom in", keys(PLAIN, Key::Plus), false;
    ZoomOut: "View", "Zoom out", keys(PLAIN, Key::Minus), false;
    #[gap] Channels: "View", "Show or hide channels", keys(PLAIN, Key::C), false;
    Minimap: "View", "Show or hide the minimap", keys(PLAIN, Key::M), false;
    Dependencies: "View", "Show or hide the dependency graph", keys(CTRL, Key::D), true;
    Enter: "View", "Open its design", keys(Modifiers::ALT, Key::ArrowDown), false;
    Up: "View", "Go to the parent", keys(Modifiers::ALT, Key::ArrowUp), false;
    #[gap] Sides: "View", "Show or hide side panels", keys(CTRL, Key::B), true;
    Outline: "View", "Show the outline", keys(CTRL_SHIFT, Key::O), true;
    Beside: "View", "Sources beside or behind the canvas", keys(CTRL, Key::Backslash), true;
    ResetPanels: "View", "Reset the panels", None, false;
    Theme: "View", "Light or dark theme", keys(CTRL, Key::T), true;
    Verify: "Verify", "Verify", keys(PLAIN, Key::F5), true;
    VerifyOne: "Verify", "Verify the selected check", keys(CTRL, Key::F5), true;
    Stop: "Verify", "Stop", keys(Modifiers::SHIFT, Key::F5), true;
    #[gap] NextFailure: "Verify", "Next counterexample", keys(PLAIN, Key::F8), true;
    Certify: "Verify", "Certify…", keys(PLAIN, Key::F7), true;
    Simulate: "Run", "Simulate", keys(PLAIN, Key::F6), true;
    Restart: "Run", "Restart the simulator", keys(Modifiers::SHIFT, Key::F6), true;
    Leap: "Run", "Take 1,000 random steps", keys(PLAIN, Key::R), false;
    #[gap] Play: "Run", "Play or pause", keys(PLAIN, Key::P), false;
    FirstStep: "Run", "First step", keys(PLAIN, Key::Home), false;
    PreviousStep: "Run", "Previous step", keys(PLAIN, Key::ArrowLeft), false;
    NextStep: "Run", "Next step", keys(PLAIN, Key::ArrowRight), false;
    LastStep: "Run", "Last step", keys(PLAIN, Key::End), false;
    #[gap] SaveRun: "Run", "Save the run…", None, false;
    ExportRun: "Run", "Export the run as VCD or CSV…", None, false;
    ExportChart: "Run", "Export the chart…", None, false;
    #[gap] CloseTrace: "Run", "Close the run", None, false;
    Tour: "Help", "Guided tour", None, false;
    Shortcuts: "Help", "Keyboard shortcuts", keys(PLAIN, Key::F1), true;
}

impl Command {
    /// Its label and shortcut.
    pub fn declaration(self) -> &'static Declaration {
        &COMMANDS[self as usize]
    }

    /// Its shortcut as people write it, or nothing.
    pub fn shortcut_text(self, context: &Context) -> String {
        self.declaration().shortcut.map(|keys| context.format_shortcut(&keys)).unwrap_or_default()
    }

    /// Takes the commands whose shortcuts were pressed since the last frame, in order. Of two with
    /// one shortcut, it is the later that the window `allows`: arrows step through an open trace,
    /// and otherwise nudge.
    pub fn pressed(context: &Context, allows: impl Fn(Self) -> bool) -> Vec<Self> {
        let typing = context.text_edit_focused();
        let labels = context.plugin::<egui::text_selection::LabelSelectionState>();
        let is_for_text = typing || labels.lock().has_selection();
        let bound = |event: &Event| {
            // The system turns the keys of the clipboard into events of their own.
            let of_clipboard = match event {
                Event::Cut => Some(Self::Cut),
                Event::Copy => Some(Self::Copy),
                Event::Paste(_) => Some(Self::Paste),
                _ => None,
            };
            if of_clipboard.is_some() {
                return of_clipboard.filter(|it| !is_for_text && allows(*it));
            }
            let Event::Key { key, modifiers, pressed: true, .. } = event else { return None };
            let usable = COMMANDS.iter().filter(|it| it.while_typing || !typing);
            let matching =
                usable.filter_map(|it| Some((it.shortcut?, it.command))).filter(|(keys, _)| {
                    keys.logical_key == *key && modifiers.matches_logically(keys.modifiers)
                });
            // A shortcut without Shift or Alt also matches with them.
            let rank = |&(keys, it): &(KeyboardShortcut, _)| {
                (keys.modifiers.shift, keys.modifiers.alt, keys.modifiers.command, allows(it))
            };
            matching.max_by_key(rank).map(|(_, command)| command).filter(|it| allows(*it))
        };
        let mut commands = vec![];
        context.input_mut(|input| {
            // Pasting reads its text from the event.
            input.events.retain(|it| {
                bound(it).map(|it| commands.push(it)).is_none() || matches!(it, Event::Paste(_))
            })
        });
        commands
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_command_is_in_a_menu_and_no_shortcuts_collide() {
        for (index, first) in COMMANDS.iter().enumerate() {
            assert!(MENUS.contains(&first.menu));
            for second in &COMMANDS[index + 1..] {
                let take_turns = matches!(
                    (first.command, second.command),
                    (Command::NudgeLeft, Command::PreviousStep)
                        | (Command::NudgeRight, Command::NextStep)
                );
                assert!(
                    first.shortcut.is_none() || first.shortcut != second.shortcut || take_turns
                );
                assert_ne!(first.label, second.label);
            }
        }
    }
}
