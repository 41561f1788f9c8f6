//! The question that is asked when a file has changed both here and on disk.

use std::path::{Path, PathBuf};

use egui::{RichText, Ui};
use similar::ChangeTag;

use super::dialogs::{buttons, dialog};
use super::message::{File, Shell};
use super::theme::palette;
use super::view::View;
use super::widgets::{self, ROW, hint, line, primary};
use crate::session::{Compared, Job, Outside, Session};

/// A conflict, and the difference between its sides.
pub struct Conflict {
    path: PathBuf,
    theirs: Outside,
    comparing: Option<Job<Vec<Compared>>>,
    lines: Vec<Compared>,
    /// Whether the user has put the question off.
    pub is_postponed: bool,
}

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

impl Conflict {
    /// Keeps `slot` on the first conflict of `session`.
    pub fn follow(slot: &mut Option<Self>, session: &Session) {
        let mut conflicts = session.outside_changes().filter(|it| *it.1 != Outside::Gone);
        let Some((path, theirs)) = conflicts.next() else { return *slot = None };
        if !slot.as_ref().is_some_and(|it| it.path == path && it.theirs == *theirs) {
            let comparing = match theirs {
                Outside::Changed(text) => Some(session.compare(path, text.clone())),
                _ => None,
            };
            let (path, theirs) = (path.to_owned(), theirs.clone());
            *slot = Some(Self { path, theirs, comparing, lines: vec![], is_postponed: false });
        }
        if let Some(conflict) = slot
            && let Some(lines) = Job::finish(&mut conflict.comparing)
        {
            conflict.lines = lines.unwrap_or_default();
        }
    }

    pub fn is_busy(&self) -> bool {
        self.comparing.is_some()
    }

    pub fn ask(&self, ui: &Ui, view: &mut View) {
        let mut postponed = false;
        let escaped = dialog(ui, "Which version do you want?", 760.0, |ui| {
            ui.label(format!(
                "{} was changed by another program, and differs from what you have here.",
                name(&self.path)
            ));
            if let Outside::Unreadable(reason) = &self.theirs {
                ui.colored_label(
                    palette(ui).bad,
                    format!("Their version cannot be read: {reason}."),
                );
            } else {
                widgets::card(ui, |ui| self.difference(ui));
            }
            hint(
                ui,
                "Nothing is lost: the version that you do not choose is kept in a new file beside it.",
            );
            buttons(ui, |ui| {
                for (button, keep_mine) in
                    [(primary(ui, None, "Keep mine"), true), (ui.button("Take theirs"), false)]
                {
                    if button.clicked() {
                        view.send(File::Settle { path: self.path.clone(), keep_mine });
                    }
                }
                postponed = ui.button("Decide later").clicked();
            });
        });
        if postponed || escaped {
            view.send(Shell::Postpone(true));
        }
    }

    fn difference(&self, ui: &mut Ui) {
        let most = ui.ctx().content_rect().height() * 0.5;
        let size =
            egui::vec2(ui.available_width(), (self.lines.len().max(1) as f32 * ROW).min(most));
        let room = egui::UiBuilder::new().max_rect(ui.allocate_space(size).1);
        let ui = &mut ui.new_child(room);
        widgets::rows(ui, self.lines.len(), None, |ui, index| {
            let Compared { tag, number, text } = &self.lines[index];
            let (side, colour) = match tag {
                ChangeTag::Delete => ("Mine", palette(ui).accent),
                ChangeTag::Insert => ("Theirs", palette(ui).doubt),
                ChangeTag::Equal => ("", palette(ui).weak),
            };
            widgets::row(ui, &format!("{side}: {}", text.trim()), false, |ui| {
                if !side.is_empty() {
                    ui.painter().rect_filled(ui.max_rect(), 0, colour.gamma_multiply(0.12));
                }
                for text in [side.to_owned(), number.map_or("…".into(), |it| it.to_string())] {
                    ui.add_sized(
                        [44.0, ROW],
                        egui::Label::new(RichText::new(text).small().color(colour)),
                    );
                }
                line(ui, RichText::new(text).monospace());
            });
        });
    }
}

/// Whether there is something for [`banner`] to say.
pub fn has_banner(session: &Session) -> bool {
    session.outside_changes().next().is_some()
}

/// Keeps in sight that a file differs from what is here.
pub fn banner(ui: &mut Ui, view: &mut View) {
    let session = view.session;
    let Some((path, outside)) = session.outside_changes().min_by_key(|it| *it.1 == Outside::Gone)
    else {
        return;
    };
    let is_gone = *outside == Outside::Gone;
    let button = |ui: &mut Ui| match is_gone {
        true if ui.button("Restore the file").clicked() => match session.file() == Some(path) {
            true => view.send(super::command::Command::Save),
            false => view.send(File::SaveSource(path.to_owned())),
        },
        false if ui.button("Compare").clicked() => view.send(Shell::Postpone(false)),
        _ => {}
    };
    let what = if is_gone { "is gone from its folder" } else { "was changed by another program" };
    let text = RichText::new(format!("{} {what}. Your version is still here.", name(path)));
    widgets::split(ui, button, |ui| drop(line(ui, text)));
}
