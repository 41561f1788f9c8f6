//! What all signals share: the numbers of the steps, the cursor, the end of the run and its loop.

use egui::{Align2, Color32, FontId, Rangef, Rect, Sense, Stroke, Ui, WidgetInfo, WidgetType};
use egui::{pos2, vec2};

use super::axis::Axis;
use crate::window::focus::Playback;
use crate::window::theme::{self, palette};

/// The height of the ruler.
pub const RULER: f32 = 34.0;

/// Paints the ruler at the top of `area`, and the marks that go behind the waves below it.
pub fn paint(ui: &Ui, area: Rect, axis: &Axis, playback: &Playback) {
    let (painter, palette) = (ui.painter_at(area), palette(ui));
    let (numbers, base) = (area.top() + RULER - 9.0, area.top() + RULER);
    let across = |from: usize, to: usize| {
        let span = Rangef::new(axis.x(from), axis.x(to));
        span.expand(((3.0 - span.span()) / 2.0).max(0.0)).intersection(area.x_range().expand(4.0))
    };
    painter.rect_filled(area.with_min_y(base), 0, palette.canvas);

    let colour = if playback.is_witness { palette.good } else { palette.bad };
    let (first, word) = match playback.loop_start() {
        Some(first) => (first, "repeats for ever"),
        None => (axis.ticks - 1, if playback.is_witness { "reached" } else { "fails" }),
    };
    if axis.visible().end > first {
        let span = across(first, axis.ticks);
        painter.rect_filled(
            Rect::from_x_y_ranges(span, base..=area.bottom()),
            0,
            colour.gamma_multiply(0.1),
        );
        painter.hline(span, area.top() + 15.0, Stroke::new(2.0, colour));
        let text = painter.layout_no_wrap(word.to_owned(), theme::strong(11.0), colour);
        let left = (span.center() - text.size().x / 2.0).min(area.right() - text.size().x);
        painter.galley(pos2(left, area.top()), text, colour);
    }

    let label_width = 8.0 * axis.ticks.to_string().len() as f32 + 14.0;
    let cursor = across(playback.step, playback.step + 1);
    let has_cursor = axis.visible().contains(&playback.step);
    let centre =
        cursor.center().min(area.right() - label_width / 2.0).max(area.left() + label_width / 2.0);
    let number = |x: f32, tick: usize, colour: Color32| {
        painter.text(
            pos2(x, numbers),
            Align2::CENTER_CENTER,
            tick + 1,
            FontId::monospace(11.0),
            colour,
        );
    };
    let stride = stride(f64::from(label_width) / axis.scale());
    let visible = axis.visible();
    for tick in ((visible.start + 1).next_multiple_of(stride) - 1..visible.end).step_by(stride) {
        painter.vline(
            axis.x(tick),
            base - 4.0..=area.bottom(),
            (1.0, palette.border.gamma_multiply(0.6)),
        );
        let x = (axis.x(tick) + axis.x(tick + 1)) / 2.0;
        let is_free = !has_cursor || (x - centre).abs() >= label_width - 4.0;
        if is_free && area.x_range().shrink(label_width / 2.0 - 7.0).contains(x) {
            number(x, tick, palette.weak);
        }
    }
    painter.hline(area.x_range(), base, (1.0, palette.border));
    if has_cursor {
        // Lines at the sides of the cursor would hide the edges of the waves.
        let strength = if cursor.span() < 8.0 { 0.8 } else { 0.13 };
        let column = Rect::from_x_y_ranges(cursor, base..=area.bottom());
        painter.rect_filled(column, 0, palette.active.gamma_multiply(strength));
        painter.hline(cursor, base, (2.0, palette.active));
        let chip = Rect::from_center_size(pos2(centre, numbers), vec2(label_width, 15.0));
        painter.rect_filled(chip, 4, palette.active);
        number(centre, playback.step, palette.on_strong);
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
