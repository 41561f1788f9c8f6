//! Draws a sequence chart with a pen: the heads of its lanes, and each of its lines.

use std::ops::Range;

use egui::{Align, Color32, Pos2, Rect, Shape, Stroke, StrokeKind, epaint::RectShape, pos2, vec2};

use crate::diagram::{Font, Line, Wording, change};
use crate::session::{Chronicle, Recording, Sent, Turn};
use crate::window::panels::runs::{caret, colour, fitted, write};
use crate::window::pen::Pen;
use crate::window::theme::Palette;
use crate::window::widgets::ROW;

/// A lane this wide has room for the name of a message beside what happens on it.
const ROOMY: f32 = 200.0;
/// About the width of a letter of a name.
const LETTER: f32 = 7.2;

/// What the layout of a chronicle depends on.
#[derive(Default)]
pub struct Measures {
    /// The part in each lane.
    pub parts: Vec<usize>,
    /// The width of the numbers of the steps.
    pub numbers: f32,
    /// The width of the numbers and the actions, which stay put when the lanes scroll.
    pub gutter: f32,
    pub least_lane: f32,
}

impl Measures {
    pub fn of(chronicle: &Chronicle) -> Self {
        let action = chronicle.rows.iter().map(|it| it.action.len()).max().unwrap_or(0);
        let title = action.max(9) + if chronicle.folds.is_empty() { 0 } else { 12 };
        let name = chronicle.parts.iter().map(String::len).max().unwrap_or(0);
        let mut parts = vec![0; chronicle.lanes.len()];
        chronicle.lanes.iter().enumerate().for_each(|(part, &lane)| parts[lane] = part);
        // A fold has the numbers of its first and its last step.
        let digits = chronicle.number(chronicle.rows.len().saturating_sub(1)).to_string().len();
        let numbers = (LETTER * (2 * digits + 3) as f32).max(74.0).round();
        let gutter = numbers + 26.0 + LETTER * title.min(28) as f32;
        Self { parts, numbers, gutter, least_lane: 14.0 + LETTER * name.clamp(7, 24) as f32 }
    }
}

/// The geometry of one picture.
pub struct Sheet<'a> {
    pub run: &'a Recording,
    pub chronicle: &'a Chronicle,
    pub measures: &'a Measures,
    /// The row that is shown on the canvas.
    pub cursor: Option<usize>,
    pub sight: Rect,
    /// The corner of the whole chart.
    pub origin: Pos2,
    pub lane_width: f32,
    /// Those in sight.
    pub lanes: Range<usize>,
    pub palette: &'static Palette,
}

fn plate(rect: Rect, radius: u8, fill: Color32, outline: Color32) -> Shape {
    RectShape::new(rect, radius, fill, (1.0, outline), StrokeKind::Inside).into()
}

impl Sheet<'_> {
    pub fn x(&self, lane: usize) -> f32 {
        (self.origin.x + self.measures.gutter + self.lane_width * (lane as f32 + 0.5)).round()
    }

    pub fn line_rect(&self, line: usize) -> Rect {
        let top = self.origin.y + ROW * (line + 1) as f32;
        Rect::from_x_y_ranges(self.sight.x_range(), top..=top + ROW)
    }

    pub fn head_rect(&self, lane: usize) -> Rect {
        let centre = pos2(self.x(lane), self.sight.top() + ROW / 2.0);
        Rect::from_center_size(centre, vec2(self.lane_width - 6.0, ROW - 3.0))
    }

    pub fn name(&self, lane: usize) -> &str {
        &self.chronicle.parts[self.measures.parts[lane]]
    }

    pub fn head(&self, pen: &mut dyn Pen, lane: usize, outline: Color32) {
        let (head, palette) = (self.head_rect(lane), self.palette);
        pen.shape(plate(head, 5, palette.raised, outline));
        write(
            pen,
            (head.center(), Align::Center),
            (Font::FineStrong, palette.text),
            self.name(lane),
            head.width() - 4.0,
        );
    }

    pub fn wording(&self, line: &Line) -> Wording<'_> {
        line.wording(self.chronicle, self.cursor.unwrap_or(usize::MAX))
    }

    /// The row of the stop from which the run repeats.
    pub fn loop_start(&self) -> Option<usize> {
        let number = self.run.loop_start()? + self.run.first;
        let row = self.chronicle.row_of(number);
        Some(row + usize::from(self.chronicle.number(row) < number))
    }

    fn ink(&self, line: &Line) -> Color32 {
        if self.cursor.is_some_and(|it| line.rows.start > it) {
            self.palette.weak
        } else {
            self.palette.text
        }
    }

    /// The number and the action of `line`, with its marks.
    pub fn gutter(&self, pen: &mut dyn Pen, line: &Line, wording: &Wording, rect: Rect) {
        let (palette, at) = (self.palette, |x: f32| pos2(rect.left() + x, rect.center().y));
        let numbers = self.measures.numbers;
        let loop_start = self.loop_start().filter(|&it| it < line.rows.end);
        let starts_loop = loop_start.is_some_and(|it| line.rows.contains(&it));
        let room = numbers - if starts_loop { 34.0 } else { 0.0 };
        write(pen, (at(numbers), Align::Max), (Font::Fine, palette.weak), &wording.number, room);
        let room = self.measures.gutter - numbers - 24.0;
        write(
            pen,
            (at(numbers + 22.0), Align::Min),
            (Font::FineStrong, self.ink(line)),
            &wording.title,
            room,
        );
        if line.fold.is_some() {
            caret(pen, at(numbers + 12.0), line.rows.len() == 1, palette.accent);
        }
        if loop_start.is_some() {
            pen.shape(Shape::rect_filled(rect.with_max_x(rect.left() + 3.0), 0, palette.bad));
        }
        if starts_loop {
            pen.line(&[rect.left_top(), rect.right_top()], Stroke::new(1.0, palette.bad), true);
            pen.text((at(6.0), Align::Min), Font::FineStrong, palette.bad, "loop");
        }
        let row = |step: usize| self.chronicle.row_of(self.run.number_of(step));
        let flag = self.run.flags.iter().find(|it| line.rows.contains(&row(it.step)));
        if let Some(flag) = flag.filter(|_| loop_start.is_none()) {
            pen.shape(Shape::rect_filled(
                rect.with_min_y(rect.bottom() - 1.5),
                0,
                colour(palette, flag.fate),
            ));
        }
    }

    /// The lifelines of `line`, the bar between those that move together, and what each does.
    pub fn lanes(
        &self,
        pen: &mut dyn Pen,
        line: &Line,
        Wording { turns, sent, .. }: &Wording,
        y: f32,
    ) {
        let (palette, lane) = (self.palette, |turn: &Turn| self.chronicle.lanes[turn.part]);
        let (joined, ink) = (line.rows.start > 0, self.ink(line));
        for lane in self.lanes.clone() {
            let life = Rect::from_center_size(pos2(self.x(lane), y), vec2(1.0, ROW));
            pen.shape(Shape::rect_filled(life, 0, palette.border));
        }
        let takers = turns.iter().filter(|it| it.made.is_some()).map(lane);
        if let Some((first, last)) =
            takers.clone().min().zip(takers.max()).filter(|it| joined && it.0 < it.1)
        {
            let ends = [self.x(first).max(self.sight.left()), self.x(last).min(self.sight.right())];
            pen.line(&ends.map(|x| pos2(x, y)), Stroke::new(1.3, palette.accent), false);
        }
        for sent in *sent {
            // The name stands between the receiver and the lane before it, if both leave room.
            let [from, to] = sent.ends.map(|it| self.chronicle.lanes[it]);
            let before = if from < to { to - 1 } else { to + 1 };
            let is_taken = |it: usize| it == to || (it == before && self.lane_width < ROOMY);
            self.message(pen, y, sent, (!turns.iter().map(lane).any(is_taken), turns.is_empty()));
        }
        for turn in turns.iter().filter(|it| self.lanes.contains(&lane(it))) {
            let (room, font) = (self.lane_width - 12.0, Font::Fine);
            let arrives = sent.iter().find(|it| it.ends[1] == turn.part);
            let full = if turn.port.is_empty() {
                change(turn)
            } else {
                format!("{} {}", turn.port, arrow(turn))
            };
            let full = arrives.map_or(full.clone(), |it| format!("{}; {full}", it.message));
            let is_long = font.width(&full) > room && arrives.is_none() && !change(turn).is_empty();
            let text = fitted(if is_long { change(turn) } else { full }.trim_end(), font, room);
            if text.is_empty() {
                continue;
            }
            let rect = Rect::from_center_size(
                pos2(self.x(lane(turn)), y),
                vec2(font.width(&text) + 9.0, ROW - 8.0),
            );
            let outline =
                if joined && turn.made.is_some() { palette.accent } else { palette.border };
            pen.shape(plate(rect, 8, palette.raised, outline));
            pen.text((rect.center(), Align::Center), font, ink, &text);
        }
    }

    /// An arrow along the foot of the line, with its name above it if it `is_named` there. If it
    /// `is_alone`, the name may be as long as the line.
    fn message(&self, pen: &mut dyn Pen, y: f32, sent: &Sent, (is_named, is_alone): (bool, bool)) {
        let [from, to] = sent.ends.map(|it| self.x(self.chronicle.lanes[it]));
        let (way, ink, foot) = ((to - from).signum(), self.palette.keyword, y + ROW / 2.0 - 4.0);
        pen.line(&[pos2(from, foot), pos2(to, foot)], Stroke::new(1.3, ink), sent.is_reply);
        pen.shape(Shape::circle_filled(pos2(from, foot), 2.5, ink));
        let head =
            [(0.0, 0.0), (-8.0, -3.5), (-8.0, 3.5)].map(|(x, y)| pos2(to, foot) + vec2(x, y) * way);
        pen.shape(Shape::convex_polygon(head.to_vec(), ink, Stroke::NONE));
        let font = if sent.is_reply { Font::Fine } else { Font::FineStrong };
        if is_alone {
            let left = from.min(to).max(self.sight.left() + self.measures.gutter) + 8.0;
            write(
                pen,
                (pos2(left, y - 2.0), Align::Min),
                (font, ink),
                &sent.message,
                self.sight.right() - left - 8.0,
            );
        } else if is_named {
            let at =
                (pos2(to - way * 10.0, y - 2.0), if way > 0.0 { Align::Max } else { Align::Min });
            write(pen, at, (font, ink), &sent.message, self.lane_width * 0.5);
        }
    }
}

pub fn arrow(turn: &Turn) -> String {
    Some(change(turn)).filter(|it| !it.is_empty()).map(|it| format!("→ {it}")).unwrap_or_default()
}
