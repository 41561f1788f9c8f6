//! The list of what is wrong with the input.

use egui::{RichText, Ui};
use egui_phosphor::regular as icons;
use tenon_core::source::Diagnostic;

use crate::window::message::Go;
use crate::window::theme::palette;
use crate::window::view::View;
use crate::window::widgets::{self, line};

pub fn show(ui: &mut Ui, view: &mut View, refusals: &[Diagnostic]) {
    let problems: Vec<_> = refusals.iter().chain(view.session.problems()).collect();
    if problems.is_empty() {
        ui.weak("No problems. Names, types and sources are checked as you edit.");
    }
    widgets::rows(ui, problems.len(), None, |ui, index| {
        let Diagnostic { message, origin } = problems[index];
        let place = widgets::origin_text(origin);
        let row = widgets::row(ui, &format!("{place}: {message}"), false, |ui| {
            ui.colored_label(palette(ui).bad, widgets::glyph(icons::WARNING_CIRCLE));
            line(ui, RichText::new(&place).weak());
            line(ui, widgets::sentence(message));
        });
        if row.clicked() {
            view.send(Go::Reveal(origin.clone()));
        }
    });
}
