//! The editor of source files.

mod highlight;

use std::path::Path;

use egui::text_edit::TextEditOutput;
use egui::{Align, Align2, Frame, Rect, ScrollArea, Shape, TextBuffer, TextEdit, Ui, pos2, vec2};
use tenon_core::source::{Origin, Position};

use super::message::File;
use super::theme::{self, palette};
use super::view::View;
use super::widgets;
use crate::session::Source;

const GUTTER: f32 = 52.0;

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
            let job = highlight::highlight(text.as_str(), palette(ui));
            ui.fonts_mut(|fonts| fonts.layout_job(job))
        };
        let margin = egui::Margin { left: GUTTER as i8 + 8, right: 8, top: 8, bottom: 8 };
        let editor = TextEdit::multiline(&mut text).id(egui::Id::new(path)).code_editor();
        let editor = editor.frame(Frame::new().inner_margin(margin)).min_size(ui.available_size());
        let output = editor.desired_width(f32::INFINITY).layouter(&mut layouter).show(ui);
        let marks = annotate(ui, view, path, &output);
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

/// Paints line numbers and problems, and returns the washes that go behind the text.
fn annotate(ui: &Ui, view: &View, path: &Path, output: &TextEditOutput) -> Vec<Shape> {
    let (painter, palette, rows) = (ui.painter(), palette(ui), &output.galley.rows);
    let row_rect =
        |index: usize| Some(rows.get(index)?.rect().translate(output.galley_pos.to_vec2()));
    let line_of = |position: &Position| {
        let is_here = position.file.file_name() == path.file_name()
            && position.file.canonicalize().is_ok_and(|file| file == path);
        row_rect((position.line as usize).checked_sub(1).filter(|_| is_here)?)
    };
    let wash = |row: Rect, colour| {
        Shape::rect_filled(
            Rect::from_x_y_ranges(ui.clip_rect().x_range(), row.y_range()),
            0,
            colour,
        )
    };

    let first =
        rows.partition_point(|row| row.max_y() + output.galley_pos.y < ui.clip_rect().top());
    let visible = (first..rows.len()).map_while(|index| Some((index, row_rect(index)?)));
    for (index, row) in visible.take_while(|(_, row)| row.top() < ui.clip_rect().bottom()) {
        let at = pos2(output.galley_pos.x - 18.0, row.center().y);
        painter.text(at, Align2::RIGHT_CENTER, index + 1, theme::code(), palette.outline);
    }
    let mut washes = vec![];
    let mut marked = vec![];
    for problem in view.session.problems() {
        let Origin::File(position) = &problem.origin else { continue };
        let Some(row) = line_of(position).filter(|row| !marked.contains(row)) else { continue };
        marked.push(row);
        washes.push(wash(row, palette.bad.gamma_multiply(0.14)));
        let (at, font) = (row.right_center() + vec2(16.0, 0.0), egui::FontId::proportional(12.0));
        painter.text(at, Align2::LEFT_CENTER, &problem.message, font, palette.bad);
    }
    if let Some(row) = view.focus.playback.as_ref().and_then(|it| line_of(it.line()?)) {
        washes.push(wash(row, palette.active_wash));
        let at = pos2(output.galley_pos.x - 9.0, row.center().y);
        let arrow = [vec2(-3.0, -5.0), vec2(4.0, 0.0), vec2(-3.0, 5.0)].map(|corner| at + corner);
        painter.add(Shape::convex_polygon(arrow.to_vec(), palette.active, egui::Stroke::NONE));
    }
    if let Some(Origin::File(position)) = &view.focus.reveal
        && let Some(row) = line_of(position)
    {
        let start = Rect::from_x_y_ranges(ui.min_rect().left()..=row.left(), row.y_range());
        ui.scroll_to_rect(start, Some(Align::Center));
    }
    washes
}
