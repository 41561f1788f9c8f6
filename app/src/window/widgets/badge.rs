//! Verdicts, told apart by shape as well as by colour.

use egui::epaint::CircleShape;
use egui::{Color32, Painter, Pos2, Response, Sense, Shape, Stroke, Ui, Vec2};
use egui::{WidgetInfo, WidgetType, vec2};
use tenon_verifier::Verdict;

use crate::session::Status;
use crate::window::theme::{Palette, palette};

/// A badge in a line of widgets, for the thing called `subject`.
pub fn badge(ui: &mut Ui, status: Status, subject: &str) -> Response {
    let (rect, response) = ui.allocate_exact_size(Vec2::splat(16.0), Sense::hover());
    response.widget_info(|| {
        WidgetInfo::labeled(WidgetType::Image, true, format!("{subject}: {status}"))
    });
    paint_badge(ui.painter(), palette(ui), rect.center(), 7.0, status);
    response.on_hover_text(status.to_string())
}

/// The colour of `status`. Only `proved` is green.
pub fn colour(palette: &Palette, status: Status) -> Color32 {
    match status {
        Status::Done(Verdict::Proved) => palette.good,
        Status::Done(Verdict::Refuted) => palette.bad,
        Status::Done(_) => palette.doubt,
        Status::Pending | Status::Stale | Status::Unchecked => palette.outline,
    }
}

/// Paints the badge of `status`.
pub fn paint_badge(painter: &Painter, palette: &Palette, at: Pos2, radius: f32, status: Status) {
    painter.extend(badge_shapes(palette, at, radius, status));
}

/// The badge of `status`, from back to front.
pub fn badge_shapes(palette: &Palette, at: Pos2, radius: f32, status: Status) -> Vec<Shape> {
    let colour = colour(palette, status);
    let points = |unit: &[(f32, f32)]| -> Vec<Pos2> {
        unit.iter().map(|&(x, y)| at + vec2(x, y) * radius).collect()
    };
    let solid = |unit: &[_]| Shape::convex_polygon(points(unit), colour, Stroke::NONE);
    let mark = |unit: &[_], ink| Shape::line(points(unit), Stroke::new(radius * 0.23, ink));
    let stroke = Stroke::new(radius * 0.2, colour);
    let ring =
        CircleShape { center: at, radius: radius * 0.9, fill: palette.raised, stroke }.into();
    let white = palette.on_strong;
    match status {
        Status::Done(Verdict::Proved) => vec![
            Shape::circle_filled(at, radius, colour),
            mark(&[(-0.48, 0.02), (-0.14, 0.36), (0.48, -0.32)], white),
        ],
        Status::Done(Verdict::Refuted) => vec![
            Shape::rect_filled(
                egui::Rect::from_pos(at).expand(radius * 0.93),
                radius / 4.0,
                colour,
            ),
            mark(&[(-0.4, -0.4), (0.4, 0.4)], white),
            mark(&[(-0.4, 0.4), (0.4, -0.4)], white),
        ],
        Status::Done(Verdict::Weak) => vec![
            solid(&[(0.0, -1.05), (1.1, 0.9), (-1.1, 0.9)]),
            mark(&[(0.0, -0.38), (0.0, 0.25)], white),
            mark(&[(0.0, 0.42), (0.0, 0.66)], white),
        ],
        Status::Done(Verdict::Vacuous) => vec![ring, mark(&[(-0.9, 0.9), (0.9, -0.9)], colour)],
        Status::Done(Verdict::Unknown) => vec![
            solid(&[(0.0, -1.1), (1.1, 0.0), (0.0, 1.1), (-1.1, 0.0)]),
            mark(&[(-0.45, 0.0), (0.45, 0.0)], white),
        ],
        Status::Done(Verdict::Bounded) => vec![
            solid(&[(-0.9, -0.9), (0.5, 0.0), (-0.9, 0.9)]),
            mark(&[(0.75, -0.9), (0.75, 0.9)], colour),
        ],
        Status::Done(Verdict::Conditional) => {
            vec![
                ring,
                solid(&[(0.0, -0.9), (0.0, 0.9), (-0.64, 0.64), (-0.9, 0.0), (-0.64, -0.64)]),
            ]
        }
        Status::Stale => vec![ring, mark(&[(0.0, -0.52), (0.0, 0.05), (0.42, 0.28)], colour)],
        Status::Unchecked => vec![ring, mark(&[(-0.42, 0.0), (0.42, 0.0)], colour)],
        Status::Pending => vec![ring],
    }
}
