//! The screen that is shown when there is no project.

use std::path::PathBuf;

use egui::{RichText, ScrollArea, Ui};
use egui_phosphor::regular as icons;
use tenon_core::source::Diagnostic;

use crate::session::Sample;
use crate::window::command::Command;
use crate::window::message::{Destination, File, Go};
use crate::window::theme::{self, palette};
use crate::window::view::View;
use crate::window::widgets::{self, action, card, hint, line, row, section};

const WIDTH: f32 = 760.0;

/// Offers the samples, the recent files and a new project.
pub fn start(
    ui: &mut Ui,
    view: &mut View,
    samples: &[Sample],
    recent: &[PathBuf],
    refusals: &[Diagnostic],
) {
    let margin = egui::vec2((ui.available_width() - WIDTH) / 2.0, ui.available_height() * 0.08);
    let column = egui::UiBuilder::new().max_rect(ui.max_rect().shrink2(margin));
    ScrollArea::vertical().auto_shrink(false).show(&mut ui.new_child(column), |ui| {
        ui.label(RichText::new("Tenon").font(theme::strong(34.0)));
        let purpose = "Draw a system from components, give them contracts, and verify it.";
        ui.label(RichText::new(purpose).size(15.0).weak());
        ui.add_space(18.0);
        ui.horizontal(|ui| {
            ui.spacing_mut().button_padding = egui::vec2(14.0, 7.0);
            if widgets::primary(ui, None, "New project").clicked() {
                view.send(Command::New);
            }
            if action(ui, icons::FOLDER_OPEN, "Open a file").clicked() {
                view.send(Command::Open);
            }
            let back = view.session.is_dirty() || view.session.opened_file().is_some();
            if back && ui.button(format!("Back to {}", view.session.name())).clicked() {
                view.send(Go::Select(None));
            }
        });
        for Diagnostic { message, origin } in refusals {
            ui.add_space(8.0);
            ui.colored_label(
                palette(ui).bad,
                format!("{}: {message}", widgets::origin_text(origin)),
            );
        }
        ui.add_space(18.0);
        section(ui, "Samples", None);
        for pair in samples.chunks(2) {
            ui.columns(2, |columns| {
                columns.iter_mut().zip(pair).for_each(|(ui, it)| sample(ui, view, it));
            });
        }
        ui.add_space(14.0);
        section(ui, "Recent", None);
        if recent.is_empty() {
            hint(ui, "Files that you open or save are listed here.");
        }
        for file in recent {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let open = row(ui, &format!("Open {name}"), false, |ui| {
                line(ui, &*name);
                line(ui, RichText::new(file.parent().unwrap_or(file).display().to_string()).weak());
            });
            if open.clicked() {
                view.send(File::Leave(Destination::File(file.clone())));
            }
        }
    });
}

fn sample(ui: &mut Ui, view: &mut View, Sample { name, description, file }: &Sample) {
    let builder = egui::UiBuilder::new().layout(egui::Layout::top_down(egui::Align::Min));
    let entry = ui.scope_builder(builder.sense(egui::Sense::click()), |ui| {
        card(ui, |ui| {
            ui.set_min_height(54.0);
            ui.label(widgets::strong(name).color(palette(ui).accent));
            ui.weak(description);
        });
    });
    let entry = entry.response.on_hover_cursor(egui::CursorIcon::PointingHand);
    let label = format!("Open the sample {name}");
    entry.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Button, true, &label));
    if entry.clicked() {
        view.send(File::Leave(Destination::Sample(file.clone())));
    }
}
