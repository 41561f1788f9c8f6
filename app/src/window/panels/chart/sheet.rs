//! The lanes of a sequence chart: their heads, their lifelines, and what happens on those.

use std::ops::Range;
use std::sync::Arc;

use egui::text::{LayoutJob, TextWrapping};
use egui::{Color32, FontId, Painter, Pos2, Rect, Sense, Ui, WidgetInfo, WidgetType, pos2, vec2};

use crate::diagram::change;
use crate::session::{Sent, Turn};
use crate::window::message::Go;
use crate::window::run::Run;
use crate::window::theme::{self, Palette};
use crate::window::view::View;
use crate::window::widgets::ROW;

/// The geometry of one frame, on the screen.
pub struct Sheet<'a> {
    pub run: &'a Run,
    pub sight: Rect,
    /// The corner of the whole chart.
    pub origin: Pos2,
    pub gutter: f32,
    pub lane_width: f32,
    pub lanes: Range<usize>,
    /// The part in each lane.
    pub parts: &'a [usize],
    pub palette: &'static Palette,
}

impl Sheet<'_> {
    /// The names of the parts. A click on one opens its machine.
    pub fn heads(&self, ui: &mut Ui, view: &mut View) {
        let (bar, palette) = (self.sight.with_max_y(self.sight.top() + ROW), self.palette);
        ui.interact(bar, ui.id().with("heads"), Sense::click());
        ui.painter().rect_filled(bar.expand2(vec2(0.0, 1.0)), 0, palette.panel);
        let room = bar.with_min_x(bar.left() + self.gutter);
        let painter = ui.painter().with_clip_rect(room);
        for lane in self.lanes.clone() {
            let name = &self.run.chronicle.parts[self.parts[lane]];
            let head = Rect::from_center_size(
                pos2(self.x(lane), bar.center().y),
                vec2(self.lane_width - 6.0, ROW - 3.0),
            );
            let response = ui.interact(head.intersect(room), ui.id().with(name), Sense::click());
            response.widget_info(|| {
                WidgetInfo::labeled(WidgetType::Button, true, format!("Lifeline {name}"))
            });
            let outline = if response.hovered() { palette.accent } else { palette.outline };
            painter.rect(head, 5, palette.raised, (1.0, outline), egui::StrokeKind::Inside);
            let text =
                fitted(&painter, name, (theme::strong(12.5), palette.text), head.width() - 4.0);
            painter.galley(head.center() - text.size() / 2.0, text, palette.text);
            if response.on_hover_text(format!("Open {name}")).clicked() {
                view.send(Go::Part(self.run.design.clone(), name.clone()));
            }
        }
    }

    pub fn x(&self, lane: usize) -> f32 {
        (self.origin.x + self.gutter + self.lane_width * (lane as f32 + 0.5)).round()
    }

    pub fn top(&self, line: usize) -> f32 {
        self.origin.y + ROW * (line + 1) as f32
    }

    /// The lifelines, the bar between those that are `joined`, and what each of the `turns` did.
    pub fn turns(
        &self,
        painter: &Painter,
        y: f32,
        (turns, sent): (&[Turn], &[Sent]),
        (joined, colour): (bool, Color32),
    ) {
        let (palette, lane) = (self.palette, |turn: &Turn| self.run.chronicle.lanes[turn.part]);
        for lane in self.lanes.clone() {
            painter.vline(self.x(lane), y - ROW / 2.0..=y + ROW / 2.0, (1.0, palette.border));
        }
        let takers = turns.iter().filter(|it| it.made.is_some()).map(lane);
        if let Some((first, last)) = takers.clone().min().zip(takers.max()).filter(|_| joined) {
            let span = self.x(first).max(self.sight.left())..=self.x(last).min(self.sight.right());
            painter.hline(span, y, (1.3, palette.accent));
        }
        let has_plate = |part| turns.iter().any(|it| it.part == part);
        sent.iter().for_each(|it| self.message(painter, y, it, !has_plate(it.ends[1])));
        for turn in turns.iter().filter(|it| self.lanes.contains(&lane(it))) {
            let (room, font) = (self.lane_width - 14.0, FontId::proportional(11.5));
            let arrives = sent.iter().find(|it| it.ends[1] == turn.part);
            let full = if turn.port.is_empty() {
                change(turn)
            } else {
                format!("{} {}", turn.port, arrow(turn))
            };
            let full = arrives.map_or(full.clone(), |it| format!("{}; {full}", it.message));
            let mut text = fitted(painter, full.trim_end(), (font.clone(), colour), room);
            if text.elided && arrives.is_none() && !change(turn).is_empty() {
                text = fitted(painter, &change(turn), (font, colour), room);
            }
            if text.text().is_empty() {
                continue;
            }
            let plate = Rect::from_center_size(
                pos2(self.x(lane(turn)), y),
                vec2(text.size().x + 11.0, ROW - 8.0),
            );
            let outline =
                if joined && turn.made.is_some() { palette.accent } else { palette.border };
            painter.rect(plate, 9, palette.raised, (1.0, outline), egui::StrokeKind::Inside);
            painter.galley(plate.center() - text.size() / 2.0, text, colour);
        }
    }

    /// An arrow along the foot of the line, with its name before its head if it `is_named` there.
    fn message(&self, painter: &Painter, y: f32, Sent { ends, message }: &Sent, is_named: bool) {
        let [from, to] = ends.map(|it| self.x(self.run.chronicle.lanes[it]));
        let (way, colour, foot) = ((to - from).signum(), self.palette.keyword, y + ROW / 2.0 - 3.0);
        painter.line_segment([pos2(from, foot), pos2(to, foot)], (1.3, colour));
        painter.circle_filled(pos2(from, foot), 2.5, colour);
        let head =
            [(0.0, 0.0), (-8.0, -3.5), (-8.0, 3.5)].map(|(x, y)| pos2(to, foot) + vec2(x, y) * way);
        painter.add(egui::Shape::convex_polygon(head.to_vec(), colour, egui::Stroke::NONE));
        if !is_named {
            return;
        }
        let text = fitted(painter, message, (theme::strong(11.0), colour), self.lane_width * 0.5);
        let middle = pos2(to - way * (text.size().x / 2.0 + 10.0), y - 1.0);
        painter.galley(middle - text.size() / 2.0, text, colour);
    }
}

pub fn arrow(turn: &Turn) -> String {
    Some(change(turn)).filter(|it| !it.is_empty()).map(|it| format!("→ {it}")).unwrap_or_default()
}

/// `text` on one line, cut short at `width`.
pub fn fitted(
    painter: &Painter,
    text: &str,
    (font, colour): (FontId, Color32),
    width: f32,
) -> Arc<egui::Galley> {
    let mut job = LayoutJob::simple_singleline(text.to_owned(), font, colour);
    job.wrap = TextWrapping::truncate_at_width(width);
    painter.layout_job(job)
}
