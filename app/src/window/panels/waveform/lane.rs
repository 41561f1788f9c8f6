//! Paints one signal: as a level, as a bus, or as a plot.

use std::borrow::Cow;

use egui::{Align2, Color32, FontId, Mesh, Painter, Rangef, Rect, Shape, Stroke, pos2};

use super::axis::Axis;
use crate::diagram::{Change, Form, Stretch, Wave, elide};
use crate::window::theme::Palette;

/// Values that are narrower than this, in points, are drawn together.
const NARROWEST: f64 = 5.0;
/// The width of a letter of a value.
const LETTER: f32 = 6.7;
const SLANT: f32 = 3.0;

/// How natural numbers are written.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Radix {
    #[default]
    Decimal,
    Hexadecimal,
    Binary,
}

impl Radix {
    pub fn next(self) -> Self {
        match self {
            Self::Decimal => Self::Hexadecimal,
            Self::Hexadecimal => Self::Binary,
            Self::Binary => Self::Decimal,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Decimal => "dec",
            Self::Hexadecimal => "hex",
            Self::Binary => "bin",
        }
    }

    /// A value of `wave`, with as many digits as its greatest needs.
    pub fn spell<'a>(self, wave: &Wave, change: &'a Change) -> Cow<'a, str> {
        let (Form::Number(0.0.., most), Ok(number)) = (wave.form, change.text.parse::<u128>())
        else {
            return Cow::Borrowed(&change.text);
        };
        let bits = (u128::BITS - (most as u128).leading_zeros()) as usize;
        match self {
            Self::Decimal => Cow::Borrowed(&change.text),
            Self::Hexadecimal => format!("0x{number:0digits$x}", digits = bits.div_ceil(4)).into(),
            Self::Binary => format!("0b{number:0bits$b}").into(),
        }
    }
}

/// The room of one signal.
pub struct Lane<'a> {
    pub painter: &'a Painter,
    pub palette: &'a Palette,
    pub axis: &'a Axis,
    pub radix: Radix,
    pub heights: Rangef,
    pub is_input: bool,
}

impl Lane<'_> {
    pub fn paint(&self, wave: &Wave, plotted: bool) {
        let least = (NARROWEST / self.axis.scale()).ceil() as usize;
        let (mut mesh, mut shapes) = (Mesh::default(), vec![]);
        let mut before = None;
        for stretch in wave.stretches(self.axis.visible(), least) {
            let across =
                Rangef::new(self.axis.x(stretch.ticks.start), self.axis.x(stretch.ticks.end));
            let ink = self.ink(&stretch.changes[0]);
            match wave.form {
                Form::Level => self.step(&mut mesh, &stretch, across, (0.0, 1.0), &mut before),
                Form::Number(least, most) if plotted => {
                    self.step(&mut mesh, &stretch, across, (least, most), &mut before);
                }
                _ if across.span() < 3.0 * SLANT => {
                    let block = Rect::from_x_y_ranges(across, self.heights);
                    let is_one = stretch.changes.len() == 1 && across.span() >= SLANT;
                    let block = if is_one { block.with_min_x(across.min + 1.0) } else { block };
                    mesh.add_colored_rect(block, ink.gamma_multiply(0.45));
                }
                _ => {
                    self.bus(&mut shapes, across, &self.radix.spell(wave, &stretch.changes[0]), ink)
                }
            }
        }
        self.painter.add(mesh);
        self.painter.extend(shapes);
        if let (true, Form::Number(least, most)) = (plotted, wave.form) {
            for (bound, align) in [(most, Align2::LEFT_TOP), (least, Align2::LEFT_BOTTOM)] {
                let area =
                    Rect::from_x_y_ranges(self.axis.screen.shrink(4.0), self.heights.shrink(1.0));
                let (text, font) = (elide(&bound.to_string(), 14), FontId::monospace(10.0));
                self.painter.text(align.pos_in_rect(&area), align, text, font, self.palette.weak);
            }
        }
    }

    fn ink(&self, change: &Change) -> Color32 {
        match (self.is_input, change.arbitrary) {
            (true, _) => self.palette.accent,
            (false, true) => self.palette.doubt,
            (false, false) => self.palette.data,
        }
    }

    /// A stair of a level or a plot, joined to the height that came `before`.
    fn step(
        &self,
        mesh: &mut Mesh,
        stretch: &Stretch,
        across: Rangef,
        (least, most): (f64, f64),
        before: &mut Option<f32>,
    ) {
        let height = |number: f64| {
            let share = if most > least { (number - least) / (most - least) } else { 0.5 };
            (self.heights.max - share as f32 * self.heights.span()).round()
        };
        let (changes, ink) = (stretch.changes, self.ink(&stretch.changes[0]));
        let (mut low, mut high) = (most, least);
        for change in changes {
            (low, high) = (low.min(change.number), high.max(change.number));
            if (low, high) == (least, most) {
                break;
            }
        }
        let (left, right, top, bottom) =
            (across.min.round(), across.max.round(), height(high), height(low));
        let mut fill = |x: [f32; 2], y: [f32; 2], colour| {
            mesh.add_colored_rect(Rect::from_min_max(pos2(x[0], y[0]), pos2(x[1], y[1])), colour);
        };
        fill([left, right], [bottom, self.heights.max], ink.gamma_multiply(0.16));
        fill(
            [left, right],
            [top, bottom + 1.0],
            if top == bottom { ink } else { ink.gamma_multiply(0.55) },
        );
        let (first, last) = (height(changes[0].number), height(changes[changes.len() - 1].number));
        if let Some(before) = before.replace(last).filter(|_| top == bottom) {
            fill([left, left + 1.0], [before.min(first), before.max(first) + 1.0], ink);
        }
    }

    fn bus(&self, shapes: &mut Vec<Shape>, across: Rangef, text: &str, ink: Color32) {
        let (Rangef { min: top, max: bottom }, middle) = (self.heights, self.heights.center());
        let (left, right) = (across.min + SLANT, across.max - SLANT);
        let corners = [
            (across.min, middle),
            (left, top),
            (right, top),
            (across.max, middle),
            (right, bottom),
            (left, bottom),
        ];
        let corners = corners.map(|(x, y)| pos2(x, y + 0.5)).to_vec();
        shapes.push(Shape::convex_polygon(corners, ink.gamma_multiply(0.1), Stroke::new(1.0, ink)));
        let room = Rangef::new(left, right).intersection(self.axis.screen);
        let letters = (room.span() / LETTER) as usize;
        // The first digits of a number would be taken for the number.
        if text.len() <= letters || letters >= 4 {
            let font = FontId::monospace(11.0);
            let galley = self.painter.layout_no_wrap(elide(text, letters), font, self.palette.text);
            // In the middle of its first tick, a value is clear of the lines between ticks.
            let first = (across.min + self.axis.scale() as f32 / 2.0).min(room.center());
            let at =
                pos2(first.max(room.min + galley.size().x / 2.0).min(room.center()), middle + 0.5);
            shapes.push(Shape::galley(at - galley.size() / 2.0, galley, self.palette.text));
        }
    }
}
