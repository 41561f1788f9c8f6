//! The screen that is shown when there is no project.

use std::path::PathBuf;

use egui::{RichText, ScrollArea, Ui};
use egui_phosphor::regular as icons;
use tenon_core::source::Diagnostic;

use crate::session::{Orphan, Sample};
use crate::window::command::Command;
use crate::window::message::{Destination, File, Go, Shell};
use crate::window::recovered;
use crate::window::theme::{self, palette};
use crate::window::view::View;
use crate::window::widgets::{self, action, card, hint, line, row, section};

const WIDTH: f32 = 1120.0;
/// The width of the column for the user's own work.
const OWN: f32 = 380.0;

/// Offers a new project, unsaved changes, the recent files, the tour and the samples.
pub fn start(
    ui: &mut Ui,
    view: &mut View,
    samples: &[Sample],
    (recent, orphans): (&[PathBuf], &[Orphan]),
    refusals: &[Diagnostic],
) {
    let margin = egui::vec2(((ui.available_width() - WIDTH) / 2.0).max(24.0), 0.0);
    let mut page = ui.max_rect().shrink2(margin);
    page.min.y += ui.available_height() * 0.06;
    let (left, right) = page.split_left_right_at_x(page.left() + OWN);
    let mut column = |name: &str, room, content: &mut dyn FnMut(&mut Ui)| {
        let ui = &mut ui.new_child(egui::UiBuilder::new().id_salt(name).max_rect(room));
        ScrollArea::vertical().auto_shrink(false).show(ui, content);
    };
    column("own", left, &mut |ui| {
        welcome(ui, view);
        refusals.iter().for_each(|it| refusal(ui, view, it));
        if !orphans.is_empty() {
            ui.add_space(14.0);
            section(ui, "Unsaved changes from last time", None);
            orphans.iter().for_each(|it| recovered::entry(ui, view, it));
        }
        ui.add_space(14.0);
        recent_files(ui, view, recent);
    });
    column("samples", right.with_min_x(right.left() + 40.0), &mut |ui| {
        section(ui, "Samples", None);
        for pair in samples.chunks(2) {
            ui.columns(2, |columns| {
                columns.iter_mut().zip(pair).for_each(|(ui, it)| sample(ui, view, it));
            });
        }
        ui.add_space(14.0);
    });
}

fn welcome(ui: &mut Ui, view: &mut View) {
    ui.label(RichText::new("Tenon").font(theme::strong(34.0)));
    let purpose = "Draw a system from components, give them contracts, and verify it.";
    ui.label(RichText::new(purpose).size(15.0).weak());
    ui.add_space(18.0);
    ui.horizontal_wrapped(|ui| {
        ui.spacing_mut().button_padding = egui::vec2(10.0, 7.0);
        if widgets::primary(ui, None, "New project").clicked() {
            view.send(Command::New);
        }
        if action(ui, icons::FOLDER_OPEN, "Open a file").clicked() {
            view.send(Command::Open);
        }
        if action(ui, icons::SIGNPOST, "Take the tour").clicked() {
            view.send(Command::Tour);
        }
        let session = view.session;
        let back =
            session.is_dirty() || session.opened_file().is_some() || !session.files().is_empty();
        if back && ui.button(format!("Back to {}", session.name())).clicked() {
            view.send(Go::Select(None));
        }
    });
    hint(ui, "Or drop a project or a source on this window.");
}

/// Why a file was not opened, with a way to mend it.
fn refusal(ui: &mut Ui, view: &mut View, Diagnostic { message, origin }: &Diagnostic) {
    ui.add_space(8.0);
    let text = RichText::new(format!("{}: {message}", widgets::origin_text(origin)));
    let label = egui::Label::new(text.color(palette(ui).bad)).sense(egui::Sense::click());
    if ui
        .add(label)
        .on_hover_cursor(egui::CursorIcon::PointingHand)
        .on_hover_text("Mend it in the editor")
        .clicked()
    {
        view.send(Shell::Visit(origin.clone()));
    }
}

fn recent_files(ui: &mut Ui, view: &mut View, recent: &[PathBuf]) {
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
