//! The list of what is wrong with the input.

use egui::{RichText, Ui};
use egui_phosphor::regular as icons;
use tenon_core::source::Diagnostic;

use crate::window::message::Shell;
use crate::window::theme::palette;
use crate::window::view::View;
use crate::window::widgets::{self, line};

pub fn show(ui: &mut Ui, view: &mut View, refusals: &[Diagnostic]) {
    let own = view.session.problems();
    if refusals.is_empty() && own.is_empty() {
        ui.weak("No problems. Names, types and sources are checked as you edit. Press Verify (F5) to check the contracts.");
    }
    widgets::rows(ui, refusals.len() + own.len(), None, |ui, index| {
        row(ui, view, refusals.get(index).unwrap_or_else(|| &own[index - refusals.len()]));
    });
}

/// A problem, which leads to its cause.
pub fn row(ui: &mut Ui, view: &mut View, Diagnostic { message, origin }: &Diagnostic) {
    let place = widgets::origin_text(origin);
    let row = widgets::row(ui, &format!("{place}: {message}"), false, |ui| {
        ui.colored_label(palette(ui).bad, widgets::glyph(icons::WARNING_CIRCLE));
        line(ui, RichText::new(if place.is_empty() { "Project" } else { &place }).weak());
        ui.add_space(8.0);
        line(ui, widgets::sentence(message));
    });
    if row.clicked() {
        view.send(Shell::Visit(origin.clone()));
    }
}
