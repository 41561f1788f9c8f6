//! Offering back the changes that a window has left unsaved.

use egui::{RichText, Ui};

use super::dialogs::{buttons, dialog};
use super::frame::Loss;
use super::message::{Destination, File, Shell};
use super::theme::palette;
use super::view::View;
use super::widgets::{self, card, hint, line, primary};
use crate::session::{Orphan, counted};

fn age(orphan: &Orphan) -> String {
    match orphan.time.elapsed().unwrap_or_default().as_secs() as usize / 60 {
        0 => "a moment ago".into(),
        minutes @ ..60 => counted(minutes, "minute") + " ago",
        minutes @ ..2880 => counted(minutes / 60, "hour") + " ago",
        minutes => counted(minutes / 1440, "day") + " ago",
    }
}

/// The entry of `orphan` on the first-run screen.
pub fn entry(ui: &mut Ui, view: &mut View, orphan: &Orphan) {
    let name = if orphan.damage.is_some() { "a damaged record" } else { &orphan.name };
    let choices = |ui: &mut Ui| {
        if widgets::named(ui.button("Discard"), &format!("Discard the changes to {name}")).clicked()
        {
            view.send(Shell::Confirm(Loss::Orphan(orphan.clone())));
        }
        if orphan.damage.is_none()
            && widgets::named(primary(ui, None, "Restore"), &format!("Restore {name}")).clicked()
        {
            view.send(File::Leave(Destination::Recovered(orphan.clone())));
        }
    };
    card(ui, |ui| {
        widgets::split(ui, choices, |ui| {
            line(
                ui,
                widgets::strong(if orphan.damage.is_some() {
                    "Changes that cannot be read"
                } else {
                    name
                }),
            );
            line(ui, RichText::new(age(orphan)).weak());
        });
        match (&orphan.damage, &orphan.file) {
            (Some(reason), _) => {
                let text = format!(
                    "The record in {} is damaged: {reason}. It stays there until you discard it.",
                    orphan.folder.display()
                );
                ui.add(
                    egui::Label::new(RichText::new(text).small().color(palette(ui).bad))
                        .selectable(true)
                        .wrap(),
                );
            }
            (None, Some(file)) => hint(ui, &file.display().to_string()),
            (None, None) => hint(ui, "This project has never been saved."),
        }
    });
}

/// Asks about the changes to the file that has just been opened.
pub fn offer(ui: &Ui, view: &mut View, orphan: &Orphan) {
    let mut later = false;
    let escaped = dialog(ui, "Restore your unsaved changes?", 460.0, |ui| {
        ui.label(format!("Tenon ended {} with unsaved changes to “{}”.", age(orphan), orphan.name));
        hint(
            ui,
            "Restoring changes no file. Until you choose, they stay on offer under Samples and recent files.",
        );
        buttons(ui, |ui| {
            if primary(ui, None, "Restore").clicked() {
                view.send(Shell::CloseOverlay);
                view.send(File::Leave(Destination::Recovered(orphan.clone())));
            }
            later = ui.button("Not now").clicked();
            if ui.button("Discard them").clicked() {
                view.send(Shell::Confirm(Loss::Orphan(orphan.clone())));
            }
        });
    });
    if later || escaped {
        view.send(Shell::CloseOverlay);
    }
}
