//! What is drawn around the text of a source: line numbers, verdicts, problems and the trace.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use egui::{Align2, Color32, Rect, Sense, Shape, Ui, WidgetInfo, WidgetType, pos2, vec2};
use egui_phosphor::regular as icons;
use tenon_core::source::{Diagnostic, Origin, Position};

use super::sheet::Row;
use crate::diagram::elide;
use crate::session::{Buffer, Marked, Source, in_word};
use crate::window::message::Go;
use crate::window::theme::{self, palette};
use crate::window::view::View;
use crate::window::widgets;

/// The width of the room for verdicts and line numbers.
pub const GUTTER: f32 = 76.0;
/// A tooltip lists at most this many checks.
const MOST: usize = 12;

/// Which of the files that positions name are the open one, so that the disk is asked only once.
#[derive(Default)]
pub struct Names(HashMap<Arc<Path>, bool>);

impl Names {
    pub fn is_in(&mut self, position: &Position, path: &Path) -> bool {
        let is_same =
            || *position.file == *path || position.file.canonicalize().is_ok_and(|it| it == path);
        *self.0.entry(position.file.clone()).or_insert_with(is_same)
    }
}

/// What stands on one line.
#[derive(Default)]
pub struct Marks<'a> {
    /// The first problem, with its column.
    problem: Option<(&'a Diagnostic, u32)>,
    checks: &'a [Marked],
    is_traced: bool,
}

/// The marks of the `rows`, which follow each other.
pub fn gather<'a>(
    view: &View<'a>,
    (path, source): (&Path, &Source),
    names: &mut Names,
    rows: &[Row],
) -> Vec<Marks<'a>> {
    let mut marks: Vec<_> = rows.iter().map(|_| Marks::default()).collect();
    let first = rows.first().map_or(0, |it| it.index);
    let in_sight = |index: usize| index.checked_sub(first).filter(|&it| it < rows.len());
    // Problems are those of the text as it stands, and results those of the text as it was saved.
    let moved = source.moved_lines();
    let saved = |line: u32| in_sight(moved((line as usize).checked_sub(1)?)?);
    for problem in view.session.problems().iter().rev() {
        if let Origin::File(position) = &problem.origin
            && let Some(row) =
                in_sight((position.line as usize).clamp(1, source.buffer.lines()) - 1)
            && names.is_in(position, path)
        {
            marks[row].problem = Some((problem, position.column));
        }
    }
    for (&line, checks) in view.session.checks_in(path) {
        saved(line).into_iter().for_each(|row| marks[row].checks = checks);
    }
    let traced = view.focus.playback.as_ref().and_then(|it| it.line());
    if let Some(row) = traced.filter(|it| names.is_in(it, path)).and_then(|it| saved(it.line)) {
        marks[row].is_traced = true;
    }
    marks
}

impl Marks<'_> {
    /// Tints the line, underlines its problem, and writes after its end.
    pub fn paint_behind(&self, ui: &Ui, view: &View, buffer: &Buffer, row: &Row) {
        let (palette, band) =
            (palette(ui), Rect::from_x_y_ranges(ui.clip_rect().x_range(), row.rect.y_range()));
        let wash = |colour: Color32| ui.painter().rect_filled(band, 0, colour);
        let remark = |text: String, colour: Color32| {
            wash(colour.gamma_multiply(0.14));
            let (at, font) =
                (row.rect.right_center() + vec2(16.0, 0.0), egui::FontId::proportional(12.0));
            ui.painter().text(at, Align2::LEFT_CENTER, text, font, colour);
        };
        if self.is_traced {
            wash(palette.active_wash);
        } else if self.checks.iter().any(|it| Some(&it.id) == view.focus.check.as_ref()) {
            wash(palette.accent_wash.gamma_multiply(0.6));
        }
        if let Some((problem, column)) = self.problem {
            remark(
                elide(problem.message.lines().next().unwrap_or_default(), 200).to_string(),
                palette.bad,
            );
            let start = buffer.at(row.index, (column as usize).saturating_sub(1));
            let rest = buffer.text()[start..].trim_start_matches(in_word);
            let word = row.span(start..buffer.text().len() - rest.len());
            let range = word.left()..=word.right().max(word.left() + 7.0);
            ui.painter().hline(range, word.bottom() - 1.5, (1.5, palette.bad));
        } else if let Some(worst) = self.checks.first().filter(|it| it.status.is_failure()) {
            let name = elide(worst.id.split_once('/').map_or(&*worst.id, |it| it.1), 60);
            remark(format!("{name} is {}", worst.status), widgets::colour(palette, worst.status));
        }
    }

    /// Draws the number of the line and its signs, in the `gutter`.
    pub fn show_gutter(&self, ui: &Ui, view: &mut View, gutter: Rect, row: &Row, has_cursor: bool) {
        let (palette, y, number) = (palette(ui), row.rect.center().y, row.index + 1);
        let colour = if has_cursor { palette.text } else { palette.outline };
        ui.painter().text(
            pos2(gutter.right() - 14.0, y),
            Align2::RIGHT_CENTER,
            number,
            theme::code(),
            colour,
        );
        let sign = |at, name: String| {
            let sign =
                ui.interact(Rect::from_pos(at).expand(8.0), ui.id().with(&name), Sense::click());
            sign.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, &name));
            sign
        };
        if self.is_traced {
            let at = pos2(gutter.right() - 7.0, y);
            let arrow =
                [vec2(-3.0, -5.0), vec2(4.0, 0.0), vec2(-3.0, 5.0)].map(|corner| at + corner);
            ui.painter().add(Shape::convex_polygon(
                arrow.to_vec(),
                palette.active,
                egui::Stroke::NONE,
            ));
            sign(at, format!("The trace is at line {number}"));
        }
        let at = pos2(gutter.left() + 13.0, y);
        if let Some((problem, _)) = self.problem {
            ui.painter().text(
                at,
                Align2::CENTER_CENTER,
                icons::WARNING_CIRCLE,
                theme::icons(14.0),
                palette.bad,
            );
            sign(at, format!("Line {number}: {}", problem.message))
                .on_hover_text(widgets::sentence(&problem.message));
        } else if let Some(worst) = self.checks.first() {
            widgets::paint_badge(ui.painter(), palette, at, 6.0, worst.status);
            let badge = sign(at, format!("Line {number}: {}", worst.status));
            let badge = badge
                .on_hover_cursor(egui::CursorIcon::PointingHand)
                .on_hover_ui(|ui| self.list(ui));
            if let Some((index, results)) =
                worst.index.filter(|_| badge.clicked()).zip(view.session.results())
            {
                let has_trace = results.check(index).1.is_some_and(|it| it.trace.is_some());
                view.send(if has_trace { Go::Trace(index) } else { Go::Check(Some(index)) });
            }
        }
    }

    fn list(&self, ui: &mut Ui) {
        for check in self.checks.iter().take(MOST) {
            ui.horizontal(|ui| (widgets::badge(ui, check.status, &check.id), ui.label(&check.id)));
        }
        if self.checks.len() > MOST {
            ui.weak(format!("and {} more", self.checks.len() - MOST));
        }
    }
}
