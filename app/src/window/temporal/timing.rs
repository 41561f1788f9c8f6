//! A small picture of a run that meets a template.

use std::ops::Range;

use egui::{Align2, FontId, Rect, Sense, Shape, Ui, WidgetInfo, WidgetType, pos2, vec2};
use tenon_lang::temporal::{Claim, Closing, Opening, Template};

use crate::diagram::elide;
use crate::window::theme::palette;

pub const WIDTH: f32 = 250.0;
const NAMES: f32 = 86.0;
const ROW: f32 = 24.0;
const STEPS: usize = 10;
/// The step in which the closing condition holds.
const RELEASE: usize = 7;

/// A slot, and its value in each step where that matters.
type Signal<'a> = (&'a str, [Option<bool>; STEPS]);

/// The signals of such a run, and the steps in which the claim applies.
fn example(template: &Template<String>) -> (Vec<Signal<'_>>, Range<usize>) {
    let Template { opening, claim, steps, condition, closing } = template;
    let start = if matches!(opening, Some((Opening::After, _))) { 2 } else { 0 };
    let end = match (steps, closing) {
        (Some(steps), _) => start + steps.trim().parse().unwrap_or(4).clamp(1, 5),
        (_, Some((Closing::UnlessAfter | Closing::UntilAfter, _))) => RELEASE + 1,
        (_, Some(_)) => RELEASE,
        _ => STEPS,
    };
    let enabling = opening.iter().map(|(word, slot)| {
        let value = |step| match word {
            Opening::After => Some(step == 1),
            Opening::IfRepeatedly => Some(step % 3 == 1),
            Opening::IfEventuallyAlways => (step >= 3).then_some(true),
        };
        (slot.as_str(), std::array::from_fn(value))
    });
    let comes = (end - 1).min(5);
    let value = |step| match claim {
        _ if !(start..end).contains(&step) => None,
        Claim::Always | Claim::Never => Some(*claim == Claim::Always),
        Claim::Repeatedly => Some(step % 3 == 2),
        Claim::EventuallyAlways => (step >= comes).then_some(true),
        _ => (step <= comes).then_some(step == comes),
    };
    let releasing =
        closing.iter().map(|it| (&*it.1, std::array::from_fn(|it| Some(it == RELEASE))));
    let claimed = [(condition.as_str(), std::array::from_fn(value))];
    (enabling.chain(claimed).chain(releasing).collect(), start..end)
}

/// Draws the example of `template`. Grey steps may have any value.
pub fn show(ui: &mut Ui, template: &Template<String>) {
    let ((signals, window), palette) = (example(template), palette(ui));
    let size = vec2(WIDTH, ROW * signals.len() as f32 + 2.0);
    let (rect, response) = ui.allocate_exact_size(size, Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Image, true, "Timing sketch"));
    response.on_hover_text("A run that meets it. It applies in the blue steps; grey is any value.");
    let x = |step: usize| rect.left() + NAMES + (WIDTH - NAMES) * step as f32 / STEPS as f32;
    let (painter, span) = (ui.painter(), x(window.start)..=x(window.end));
    painter.rect_filled(Rect::from_x_y_ranges(span, rect.y_range()), 3, palette.accent_wash);
    for (row, (name, values)) in signals.into_iter().enumerate() {
        let [high, low] = [7.0, ROW - 4.0].map(|it| rect.top() + ROW * row as f32 + it);
        let (at, font) = (pos2(x(0) - 6.0, (high + low) / 2.0), FontId::proportional(11.0));
        painter.text(at, Align2::RIGHT_CENTER, elide(name, 13), font, palette.weak);
        let mut line = vec![];
        for (step, value) in values.into_iter().enumerate() {
            let ends = [x(step), x(step + 1)];
            if let Some(value) = value {
                line.extend(ends.map(|x| pos2(x, if value { high } else { low })));
            } else {
                painter.rect_filled(
                    Rect::from_x_y_ranges(ends[0]..=ends[1], high..=low),
                    0,
                    palette.border,
                );
            }
        }
        // The steps that matter follow each other.
        line.dedup();
        painter.add(Shape::line(line, (1.4, palette.accent)));
    }
}
