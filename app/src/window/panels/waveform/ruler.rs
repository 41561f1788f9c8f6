//! What all signals share: the numbers of the steps, the cursor, the end of the run and its loop.

use egui::{Align, Rangef, Rect, Sense, Shape, Ui, WidgetInfo, WidgetType, pos2, vec2};

use super::axis::Axis;
use crate::diagram::Font;
use crate::session::Recording;
use crate::window::panels::runs::{colour, fitted};
use crate::window::pen::Pen;
use crate::window::theme::{Palette, palette};

/// The height of the ruler.
pub const RULER: f32 = 34.0;

/// The ruler at the top of an area, and the marks that go behind the waves below it.
pub struct Ruler<'a> {
    pub area: Rect,
    pub axis: &'a Axis,
    pub run: &'a Recording,
    pub palette: &'a Palette,
}

impl Ruler<'_> {
    fn across(&self, from: usize, to: usize) -> Rangef {
        let span = Rangef::new(self.axis.x(from), self.axis.x(to));
        span.expand(((3.0 - span.span()) / 2.0).max(0.0)).intersection(self.area.x_range())
    }

    /// Marks the loop, and the steps at which contracts fail or are reached.
    fn flags(&self, pen: &mut dyn Pen) {
        let Self { area, axis, run, palette } = *self;
        let mut free = area.right();
        for flag in run.flags.iter().rev() {
            let (stop, ink) = (run.stop_of(flag.step), colour(palette, flag.fate));
            let looped = run.loop_start().filter(|_| flag.step + 1 == run.trace.steps.len());
            let (first, words) = match looped {
                Some(first) => (first, "repeats for ever".to_owned()),
                None => (
                    stop,
                    format!("{} {}", fitted(&flag.name, Font::FineStrong, 260.0), flag.fate.verb()),
                ),
            };
            if axis.visible().end <= first || axis.visible().start > stop {
                continue;
            }
            let (span, top) = (self.across(first, stop + 1), area.top());
            let column = Rect::from_x_y_ranges(span, top + RULER..=area.bottom());
            pen.shape(Shape::rect_filled(column, 0, ink.gamma_multiply(0.1)));
            pen.shape(Shape::rect_filled(
                Rect::from_x_y_ranges(span, top + 14.0..=top + 16.0),
                0,
                ink,
            ));
            let width = Font::FineStrong.width(&words);
            let right = (span.center() + width / 2.0).max(area.left() + width).min(free);
            if right - width >= area.left() - 1.0 && right > span.min {
                pen.text(
                    (pos2(right - width / 2.0, top + 7.0), Align::Center),
                    Font::FineStrong,
                    ink,
                    &words,
                );
                free = right - width - 8.0;
            }
        }
    }

    pub fn paint(&self, pen: &mut dyn Pen, cursor: Option<usize>) {
        let Self { area, axis, run, palette } = *self;
        let (numbers, base) = (area.top() + RULER - 9.0, area.top() + RULER);
        let mut fill = |x: Rangef, y: std::ops::RangeInclusive<f32>, colour| {
            pen.shape(Shape::rect_filled(Rect::from_x_y_ranges(x, y), 0, colour));
        };
        fill(area.x_range(), base..=area.bottom(), palette.canvas);
        fill(area.x_range(), base - 0.5..=base + 0.5, palette.border);
        let label_width = 8.0 * axis.ticks.to_string().len() as f32 + 14.0;
        let stride = stride(f64::from(label_width) / axis.scale());
        let visible = axis.visible();
        let first = (visible.start + run.first).next_multiple_of(stride) - run.first;
        let numbered = (first..visible.end).step_by(stride);
        for x in numbered.clone().map(|it| axis.x(it).round()).filter(|&it| it >= area.left()) {
            fill(
                Rangef::new(x, x + 1.0),
                base - 4.0..=area.bottom(),
                palette.border.gamma_multiply(0.6),
            );
        }
        let cursor =
            cursor.filter(|it| visible.contains(it)).map(|it| (it, self.across(it, it + 1)));
        if let Some((_, span)) = cursor {
            // Lines at the sides of the cursor would hide the edges of the waves.
            let strength = if span.span() < 8.0 { 0.8 } else { 0.13 };
            fill(span, base..=area.bottom(), palette.active.gamma_multiply(strength));
            fill(span, base - 1.0..=base + 1.0, palette.active);
        }
        self.flags(pen);
        let inner = area.x_range().shrink(label_width / 2.0);
        let chip = cursor.map(|(tick, span)| (tick, span.center().min(inner.max).max(inner.min)));
        for tick in numbered {
            let x = (axis.x(tick) + axis.x(tick + 1)) / 2.0;
            if chip.is_none_or(|it| (x - it.1).abs() >= label_width - 4.0)
                && inner.expand(7.0).contains(x)
            {
                pen.text(
                    (pos2(x, numbers), Align::Center),
                    Font::Fine,
                    palette.weak,
                    &self.number(tick),
                );
            }
        }
        if let Some((tick, x)) = chip {
            let chip = Rect::from_center_size(pos2(x, numbers), vec2(label_width, 15.0));
            pen.shape(Shape::rect_filled(chip, 4, palette.active));
            pen.text(
                (chip.center(), Align::Center),
                Font::Fine,
                palette.on_strong,
                &self.number(tick),
            );
        }
    }

    fn number(&self, tick: usize) -> String {
        (tick + self.run.first).to_string()
    }
}

/// The first of 1, 2, 5, 10 and so on that is at least `least`.
fn stride(least: f64) -> usize {
    let mut round = (0..9).flat_map(|power| [1, 2, 5].map(|it| it * 10_usize.pow(power)));
    round.find(|&it| it as f64 >= least).unwrap_or(1_000_000_000)
}

/// A scroll bar for the ticks, unless all are in sight.
pub fn scroll_bar(ui: &Ui, track: Rect, axis: &mut Axis) {
    if axis.share().span() > 0.999 {
        return;
    }
    let response = ui.interact(track, ui.id().with("scroll bar"), Sense::click_and_drag());
    response.widget_info(|| WidgetInfo::labeled(WidgetType::ScrollBar, true, "Steps in sight"));
    let width = (axis.share().span() * track.width()).max(28.0);
    let travel = (track.width() - width).max(1.0);
    let progress = |axis: &Axis| axis.share().min / (1.0 - axis.share().span());
    let left = track.left() + progress(axis) * travel;
    let moved = match response.interact_pointer_pos() {
        Some(at) if !(left..left + width).contains(&(at.x - response.drag_delta().x)) => {
            at.x - left - width / 2.0
        }
        _ => response.drag_delta().x,
    };
    let hidden = axis.ticks as f64 * axis.scale() - f64::from(track.width());
    axis.pan(-f64::from(moved / travel) * hidden);
    let corner = pos2(track.left() + progress(axis) * travel, track.center().y - 2.5);
    let colour = if response.hovered() { palette(ui).weak } else { palette(ui).outline };
    ui.painter().rect_filled(Rect::from_min_size(corner, vec2(width, 5.0)), 3, colour);
}
