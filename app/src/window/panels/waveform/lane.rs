//! Paints one signal: as a level, as a bus, or as a plot.

use std::borrow::Cow;

use egui::{Align, Color32, Pos2, Rangef, Rect, Shape, Stroke, pos2};

use super::axis::Axis;
use crate::diagram::{Change, Font, Form, Stretch, Wave};
use crate::window::panels::runs::{fitted, write};
use crate::window::pen::Pen;
use crate::window::theme::Palette;

/// Values that are narrower than this, in points, are drawn together.
const NARROWEST: f64 = 5.0;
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
    pub palette: &'a Palette,
    pub axis: &'a Axis,
    pub radix: Radix,
    pub heights: Rangef,
    pub is_input: bool,
}

/// Rectangles from left to right. Those that only continue each other are one.
#[derive(Default)]
struct Blocks(Vec<(Rect, Color32)>);

impl Blocks {
    fn add(&mut self, block: Rect, fill: Color32) {
        match self.0.last_mut() {
            Some((last, same))
                if *same == fill
                    && last.y_range() == block.y_range()
                    && last.right() >= block.left() =>
            {
                last.max.x = block.right();
            }
            _ if block.is_positive() => self.0.push((block, fill)),
            _ => {}
        }
    }
}

/// A level or a plot on its way to the pen.
#[derive(Default)]
struct Stairs {
    /// What lies under it, and where it changes too fast to be followed.
    blocks: [Blocks; 2],
    /// Its unbroken pieces, each of one colour.
    lines: Vec<(Vec<Pos2>, Color32)>,
}

impl Lane<'_> {
    pub fn paint(&self, pen: &mut dyn Pen, wave: &Wave, plotted: bool) {
        let least = (NARROWEST / self.axis.scale()).ceil() as usize;
        let mut stairs = Stairs::default();
        for stretch in wave.stretches(self.axis.visible(), least) {
            let across =
                Rangef::new(self.axis.x(stretch.ticks.start), self.axis.x(stretch.ticks.end));
            let (first, is_one) = (&stretch.changes[0], stretch.changes.len() == 1);
            match wave.form {
                _ if is_one && !first.is_known() => {}
                Form::Level => self.step(&mut stairs, &stretch, across, (0.0, 1.0)),
                Form::Number(least, most) if plotted => {
                    self.step(&mut stairs, &stretch, across, (least, most))
                }
                _ if across.span() < 3.0 * SLANT => {
                    let gap = if is_one && across.span() >= SLANT { 1.0 } else { 0.0 };
                    let block = Rect::from_x_y_ranges(across.min + gap..=across.max, self.heights);
                    stairs.blocks[1].add(block, self.ink(first).gamma_multiply(0.45));
                }
                _ => self.bus(pen, across, &self.radix.spell(wave, first), self.ink(first)),
            }
        }
        for (block, fill) in stairs.blocks.into_iter().flat_map(|it| it.0) {
            pen.shape(Shape::rect_filled(block, 0, fill));
        }
        stairs
            .lines
            .iter()
            .for_each(|(points, ink)| pen.line(points, Stroke::new(1.0, *ink), false));
        if let (true, Form::Number(least, most)) = (plotted, wave.form) {
            for (bound, y) in [(most, self.heights.min + 7.0), (least, self.heights.max - 7.0)] {
                let at = (pos2(self.axis.screen.min + 4.0, y), Align::Min);
                write(pen, at, (Font::Fine, self.palette.weak), &bound.to_string(), 100.0);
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

    /// Adds a stair of a level or a plot.
    fn step(
        &self,
        stairs: &mut Stairs,
        stretch: &Stretch,
        across: Rangef,
        (least, most): (f64, f64),
    ) {
        let height = |number: f64| {
            let share = if most > least { (number - least) / (most - least) } else { 0.5 };
            (self.heights.max - share as f32 * self.heights.span()).round()
        };
        let (ink, (mut low, mut high)) = (self.ink(&stretch.changes[0]), (most, least));
        for change in stretch.changes {
            (low, high) = (low.min(change.number), high.max(change.number));
            if (low, high) == (least, most) {
                break;
            }
        }
        let (left, right, top, bottom) =
            (across.min.round(), across.max.round(), height(high), height(low));
        let block =
            |top: f32, bottom: f32| Rect::from_min_max(pos2(left, top), pos2(right, bottom));
        stairs.blocks[0].add(block(bottom, self.heights.max), ink.gamma_multiply(0.16));
        if top != bottom {
            return stairs.blocks[1].add(block(top, bottom + 1.0), ink.gamma_multiply(0.55));
        }
        let [from, to] = [left, right].map(|x| pos2(x + 0.5, top + 0.5));
        let before = stairs
            .lines
            .last()
            .and_then(|it| Some((*it.0.last()?, it.1)))
            .filter(|it| it.0.x == from.x);
        match (before, stairs.lines.last_mut()) {
            (Some((end, same)), Some((points, _))) if same == ink => {
                points.extend(
                    [from].into_iter().filter(|&it| it != end).chain([to]).filter(|&it| it != end),
                );
            }
            _ => {
                let joint = before.map(|it| it.0).filter(|&it| it != from);
                stairs.lines.push((joint.into_iter().chain([from, to]).collect(), ink));
            }
        }
    }

    fn bus(&self, pen: &mut dyn Pen, across: Rangef, text: &str, ink: Color32) {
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
        pen.shape(Shape::convex_polygon(corners, ink.gamma_multiply(0.1), Stroke::new(1.0, ink)));
        let room = Rangef::new(left, right).intersection(self.axis.screen.shrink(SLANT));
        let mut shown = fitted(text, Font::Fine, room.span());
        // Actions such as `bridge.Tick` differ in their last part.
        let is_name = text.starts_with(char::is_alphabetic) && !text.contains(' ');
        if let Some((_, last)) = text.rsplit_once('.').filter(|_| is_name && shown != text) {
            shown = fitted(&format!("…{last}"), Font::Fine, room.span());
        }
        // The first digits of a number would be taken for the number.
        if shown == text || shown.chars().count() >= 4 {
            // In the middle of its first tick, a value is clear of the lines between ticks.
            let first = (across.min + self.axis.scale() as f32 / 2.0).min(room.center());
            let x = first.max(room.min + Font::Fine.width(&shown) / 2.0).min(room.center());
            pen.text((pos2(x, middle + 0.5), Align::Center), Font::Fine, self.palette.text, &shown);
        }
    }
}
