//! What is drawn around the text of a source: line numbers, verdicts, problems and the trace.

use std::path::Path;

use egui::text_edit::TextEditOutput;
use egui::{Align, Align2, Color32, Rect, Sense, Shape, Ui, WidgetInfo, WidgetType, pos2, vec2};
use tenon_core::source::{Origin, Position};

use crate::diagram::elide;
use crate::session::{Marked, Source};
use crate::window::message::Go;
use crate::window::theme::{self, palette};
use crate::window::view::View;
use crate::window::widgets;

/// The width of the room for verdicts and line numbers.
pub const GUTTER: f32 = 72.0;
/// A tooltip lists at most this many checks.
const MOST: usize = 12;

/// The lines of one source, as they are laid out in this frame.
struct Lines<'a> {
    ui: &'a Ui,
    output: &'a TextEditOutput,
    /// What goes behind the text.
    washes: Vec<Shape>,
    /// The rows that have a remark at their end.
    remarked: Vec<Rect>,
}

/// Paints the marks of the source `path`, and returns the washes that go behind its text.
pub fn paint(
    ui: &Ui,
    view: &mut View,
    (path, source): (&Path, &Source),
    output: &TextEditOutput,
) -> Vec<Shape> {
    let (palette, session, moved) = (palette(ui), view.session, source.moved_lines());
    let mut lines = Lines { ui, output, washes: vec![], remarked: vec![] };
    let row_of = |line: u32| row(output, moved((line as usize).checked_sub(1)?)?);
    let line_of = |position: &Position| {
        let is_here = position.file.file_name() == path.file_name()
            && position.file.canonicalize().is_ok_and(|file| file == path);
        row_of(position.line).filter(|_| is_here)
    };
    lines.numbers();
    for problem in session.problems() {
        if let Origin::File(position) = &problem.origin
            && let Some(row) = line_of(position)
        {
            lines.remark(row, &problem.message, palette.bad);
        }
    }
    for (&line, checks) in session.checks_in(path) {
        if let Some(row) =
            row_of(line).filter(|row| ui.clip_rect().y_range().intersects(row.y_range()))
        {
            lines.verdict(view, row, line, checks);
        }
    }
    if let Some(row) = view.focus.playback.as_ref().and_then(|it| line_of(it.line()?)) {
        lines.wash(row, palette.active_wash);
        let at = pos2(output.galley_pos.x - 9.0, row.center().y);
        let arrow = [vec2(-3.0, -5.0), vec2(4.0, 0.0), vec2(-3.0, 5.0)].map(|corner| at + corner);
        ui.painter().add(Shape::convex_polygon(arrow.to_vec(), palette.active, egui::Stroke::NONE));
    }
    if let Some(Origin::File(position)) = &view.focus.reveal
        && let Some(row) = line_of(position)
        && !ui.clip_rect().y_range().shrink(row.height()).contains(row.center().y)
    {
        let start = Rect::from_x_y_ranges(ui.min_rect().left()..=row.left(), row.y_range());
        ui.scroll_to_rect(start, Some(Align::Center));
    }
    lines.washes
}

fn row(output: &TextEditOutput, index: usize) -> Option<Rect> {
    // The letters sit above the middle of their row.
    Some(
        output
            .galley
            .rows
            .get(index)?
            .rect()
            .translate(output.galley_pos.to_vec2() - vec2(0.0, 2.0)),
    )
}

impl Lines<'_> {
    fn numbers(&self) {
        let (rows, corner, sight) =
            (&self.output.galley.rows, self.output.galley_pos, self.ui.clip_rect());
        let first = rows.partition_point(|row| row.max_y() + corner.y < sight.top());
        let visible =
            (first..rows.len()).map_while(|index| Some((index, row(self.output, index)?)));
        for (index, row) in visible.take_while(|(_, row)| row.top() < sight.bottom()) {
            let (at, colour) = (pos2(corner.x - 18.0, row.center().y), palette(self.ui).outline);
            self.ui.painter().text(at, Align2::RIGHT_CENTER, index + 1, theme::code(), colour);
        }
    }

    fn wash(&mut self, row: Rect, colour: Color32) {
        let band = Rect::from_x_y_ranges(self.ui.clip_rect().x_range(), row.y_range());
        self.washes.push(Shape::rect_filled(band, 0, colour));
    }

    /// Tints a line and writes after its end, unless that has been done.
    fn remark(&mut self, row: Rect, text: &str, colour: Color32) {
        if !self.remarked.contains(&row) {
            self.remarked.push(row);
            self.wash(row, colour.gamma_multiply(0.14));
            let (at, font) =
                (row.right_center() + vec2(16.0, 0.0), egui::FontId::proportional(12.0));
            self.ui.painter().text(at, Align2::LEFT_CENTER, text, font, colour);
        }
    }

    /// The badge of the most urgent of the `checks` of a line, which leads to that check.
    fn verdict(&mut self, view: &mut View, row: Rect, line: u32, checks: &[Marked]) {
        let (Some(worst), Some(results)) = (checks.first(), view.session.results()) else { return };
        let (ui, palette) = (self.ui, palette(self.ui));
        let at = pos2(self.output.galley_pos.x - GUTTER + 6.0, row.center().y);
        widgets::paint_badge(ui.painter(), palette, at, 6.0, worst.status);
        if checks.iter().any(|it| Some(&it.id) == view.focus.check.as_ref()) {
            self.wash(row, palette.accent_wash.gamma_multiply(0.6));
        }
        if worst.status.is_failure() {
            let name = elide(worst.id.split_once('/').map_or(&*worst.id, |it| it.1), 60);
            self.remark(
                row,
                &format!("{name} is {}", worst.status),
                widgets::colour(palette, worst.status),
            );
        }
        let badge = ui.interact(Rect::from_pos(at).expand(9.0), ui.id().with(line), Sense::click());
        let name = format!("Line {line}: {}", worst.status);
        badge.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, &name));
        let badge = badge.on_hover_cursor(egui::CursorIcon::PointingHand).on_hover_ui(|ui| {
            for check in checks.iter().take(MOST) {
                ui.horizontal(|ui| {
                    (widgets::badge(ui, check.status, &check.id), ui.label(&check.id))
                });
            }
            if checks.len() > MOST {
                ui.weak(format!("and {} more", checks.len() - MOST));
            }
        });
        if let Some(index) = worst.index.filter(|_| badge.clicked()) {
            let has_trace = results.check(index).1.is_some_and(|it| it.trace.is_some());
            view.send(if has_trace { Go::Trace(index) } else { Go::Check(Some(index)) });
        }
    }
}
