//! The editor of source files.

mod highlight;
mod marks;

use std::path::Path;

use egui::text::LayoutJob;
use egui::{Frame, Id, ScrollArea, Shape, TextBuffer, TextEdit, Ui};

use self::highlight::Language;
use self::marks::GUTTER;
use super::message::File;
use super::theme::palette;
use super::view::View;
use super::widgets;
use crate::session::Source;

/// Draws the open source `path`.
pub fn show(ui: &mut Ui, view: &mut View, path: &Path) {
    let Some(source) = view.session.sources().open().get(path) else { return };
    if source.is_modified() || source.conflict {
        egui::Panel::bottom("unsaved source").show(ui, |ui| unsaved(ui, view, path, source));
    }
    ScrollArea::both().id_salt(path).auto_shrink(false).show(ui, |ui| {
        let washes = ui.painter().add(Shape::Noop);
        let mut text = source.text.clone();
        let mut layouter = |ui: &Ui, text: &dyn TextBuffer, _| {
            let job = highlighted(ui, path, text.as_str());
            ui.fonts_mut(|fonts| fonts.layout_job(job))
        };
        let margin = egui::Margin { left: GUTTER as i8 + 8, right: 8, top: 8, bottom: 8 };
        let editor = TextEdit::multiline(&mut text).id(Id::new(path)).code_editor();
        let editor = editor.frame(Frame::new().inner_margin(margin)).min_size(ui.available_size());
        let output = editor.desired_width(f32::INFINITY).layouter(&mut layouter).show(ui);
        let marks = marks::paint(ui, view, (path, source), &output);
        ui.painter().set(washes, marks);
        widgets::named(output.response.response, "Source text");
        if text != source.text {
            view.send(File::TypeSource(path.to_owned(), text));
        }
    });
}

fn unsaved(ui: &mut Ui, view: &mut View, path: &Path, source: &Source) {
    let (save, revert, text, colour) = if source.conflict {
        ("Keep mine", "Take theirs", "Another program has changed this file.", palette(ui).bad)
    } else {
        ("Save source", "Revert", "Not saved. Verify saves it too.", palette(ui).weak)
    };
    let buttons = |ui: &mut Ui| {
        if ui.button(save).clicked() {
            view.send(File::SaveSource { path: path.to_owned(), overwrite: source.conflict });
        }
        if ui.button(revert).clicked() {
            view.send(File::ReloadSource(path.to_owned()));
        }
    };
    widgets::split(ui, buttons, |ui| {
        drop(widgets::line(ui, egui::RichText::new(text).color(colour)))
    });
}

/// The colours of `text`, which are worked out again only when it or the theme has changed.
fn highlighted(ui: &Ui, path: &Path, text: &str) -> LayoutJob {
    let (id, key) = (Id::new("highlighted"), Id::new((path, ui.visuals().dark_mode)));
    let known = ui.data(|data| data.get_temp::<(Id, LayoutJob)>(id));
    known.filter(|(known, job)| *known == key && job.text == text).map(|it| it.1).unwrap_or_else(
        || {
            let job = Language::of(path).highlight(text, palette(ui));
            ui.data_mut(|data| data.insert_temp(id, (key, job.clone())));
            job
        },
    )
}
