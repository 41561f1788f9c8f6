//! The lists of contracts, each of which a click opens in its dialog.

use egui::{RichText, Sense, Ui, UiBuilder};
use egui_phosphor::regular as icons;
use tenon_core::source::Place;
use tenon_project::document::Design;
use tenon_project::edit::place;

use super::{form, pages};
use crate::diagram::elide;
use crate::window::message::{Build, Go};
use crate::window::theme::palette;
use crate::window::view::View;
use crate::window::widgets::{self, section};

/// The guarantees and the assumptions of the design `name`.
pub fn temporal(ui: &mut Ui, view: &mut View, name: &str, design: &Design) {
    for (key, title, add) in [
        ("guarantees", "Guarantees", "Add guarantee"),
        ("assumptions", "Assumptions", "Add assumption"),
    ] {
        let table = place::design(name).child(key);
        if section(ui, title, Some(add)) {
            view.send(Build::NewProperty(table.clone()));
        }
        for (name, it) in pages::of_table(ui, view, &table, place::properties(design, key)) {
            entry(ui, view, &table.child(name), [name, &it.requirement, &it.holds]);
        }
    }
}

/// One contract, with its verdict.
pub fn entry(ui: &mut Ui, view: &mut View, place: &Place, [name, requirement, text]: [&str; 3]) {
    let wash = ui.painter().add(egui::Shape::Noop);
    let faulty = view.session.problems_within(place).next().is_some();
    let entry = ui.scope_builder(UiBuilder::new().sense(Sense::click()), |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let status = view.session.status_at(place);
        let buttons = |ui: &mut Ui| {
            form::remove(ui, view, place, icons::X, &format!("Remove contract {name}"));
            form::verify(ui, view, place, name);
        };
        widgets::split(ui, buttons, |ui| {
            if let Some(status) = status {
                widgets::badge(ui, status, name);
            }
            widgets::line(ui, name);
            widgets::line(ui, RichText::new(requirement).small().weak());
        });
        let mut job = widgets::code(
            ui,
            &elide(if text.is_empty() { "empty" } else { text }, 400),
            ui.available_width(),
        );
        job.wrap.max_rows = 2;
        for section in &mut job.sections {
            section.format.color = if faulty { palette(ui).bad } else { palette(ui).weak };
        }
        ui.label(ui.fonts_mut(|fonts| fonts.layout_job(job)));
    });
    let response = entry.response.on_hover_cursor(egui::CursorIcon::PointingHand);
    let label = format!("Edit contract {name}");
    response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Button, true, &label));
    if response.contains_pointer() {
        let wash_shape = egui::Shape::rect_filled(response.rect.expand(3.0), 5, palette(ui).panel);
        ui.painter().set(wash, wash_shape);
    }
    if response.clicked() {
        view.send(Go::Contract(place.clone()));
    }
}
