//! The conditions of the composition rule, in the list of checks.

use egui::{Label, RichText, Ui};

use crate::session::{Results, cycle_condition, cycle_title};
use crate::window::dependencies::Look;
use crate::window::theme::{self, palette};
use crate::window::view::View;
use crate::window::widgets::{self, badge, line, sentence};

/// The name of a condition, such as `C1`, unless that is empty.
pub fn condition(ui: &mut Ui, name: &str) {
    let meaning = match name.trim_end_matches('′') {
        "" => return,
        "C1" => "A part keeps this guarantee, given its assumptions",
        "C2" => "This follows from the guarantees of the parts",
        _ => "The reasoning is not circular",
    };
    let text = RichText::new(name).font(theme::strong(11.0)).color(palette(ui).data);
    ui.label(text).on_hover_text(meaning);
}

/// A cycle of the report, which a click shows in the dependency view.
pub fn row(ui: &mut Ui, view: &mut View, results: &Results, index: usize) {
    let cycle = &results.report.cycles[index];
    let (status, title) =
        (results.cycle_status(cycle), sentence(&cycle_title(&results.plan, cycle)));
    let name = cycle_condition(&results.plan, cycle);
    let right = |ui: &mut Ui| {
        let colour = widgets::colour(palette(ui), status);
        ui.label(RichText::new(status.to_string()).small().color(colour));
    };
    let row = widgets::row(ui, &format!("{name} of {title} is {status}"), false, |ui| {
        widgets::split(ui, right, |ui| {
            ui.add_space(19.0);
            badge(ui, status, &title);
            condition(ui, name);
            line(ui, &title);
            let reason = RichText::new(&cycle.reason).small().weak();
            ui.add(Label::new(reason).truncate().show_tooltip_when_elided(false));
        });
    });
    if row.on_hover_text(sentence(&cycle.reason) + ".").clicked() {
        view.send(Look::Cycle(index));
    }
}
