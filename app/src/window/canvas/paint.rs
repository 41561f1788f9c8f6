//! Paints figures. Text is laid out at its size on the screen, so it is sharp at any zoom.

use egui::emath::TSTransform;
use egui::{
    Align, Align2, Color32, FontId, Mesh, Painter, Pos2, Rect, Sense, Shape, Stroke, StrokeKind,
    Ui, vec2,
};
use tenon_project::document::ConnectorKind;

use crate::diagram::{Figure, Font, connector_shape};
use crate::window::theme::{self, Palette, palette};

/// Smaller text than this, in points, is left out.
const LEAST_TEXT: f32 = 4.0;

/// The colours of one part.
#[derive(Clone, Copy)]
pub struct Look {
    pub fill: Color32,
    pub stroke: Stroke,
    /// Lines of a higher rank are drawn later.
    pub rank: u8,
    pub stands_out: bool,
}

/// Paints in the coordinates of a drawing.
pub struct Brush {
    pub painter: Painter,
    pub transform: TSTransform,
    pub palette: &'static Palette,
}

impl Brush {
    pub fn figure(&self, figure: &Figure, look: &Look) {
        let (painter, to_screen, zoom) = (&self.painter, self.transform, self.transform.scaling);
        let stroke = Stroke::new(look.stroke.width * zoom.clamp(0.75, 1.5), look.stroke.color);
        let on_screen =
            |points: &[Pos2]| points.iter().map(|&point| to_screen * point).collect::<Vec<_>>();
        painter.add(match figure {
            Figure::Box(rect, radius) => {
                let (rect, radius) = (to_screen * *rect, radius * zoom);
                egui::epaint::RectShape::new(rect, radius, look.fill, stroke, StrokeKind::Middle)
                    .into()
            }
            Figure::Polygon(points) => Shape::convex_polygon(on_screen(points), look.fill, stroke),
            Figure::Line(points) => {
                let crisp = on_screen(points).into_iter().map(|point| self.on_pixel(point));
                Shape::line(rounded(crisp.collect(), 6.0 * zoom), stroke)
            }
            Figure::Curve(points) => {
                let mut points = on_screen(points);
                points.dedup_by(|a, b| a.distance_sq(*b) < 1.0);
                Shape::line(points, stroke)
            }
            Figure::Plate(rect) => {
                let stroke =
                    if look.stands_out { Stroke::new(1.0, stroke.color) } else { Stroke::NONE };
                let (rect, radius) = (to_screen * *rect, 6.0 * zoom);
                egui::epaint::RectShape::new(rect, radius, look.fill, stroke, StrokeKind::Inside)
                    .into()
            }
            Figure::Rule(ends) => {
                Shape::line_segment(ends.map(|end| to_screen * end), (1.0, self.palette.border))
            }
            Figure::Arrow(tip, direction) => {
                let (tip, back) = (
                    self.on_pixel(to_screen * *tip),
                    *direction * -(4.0 + 2.5 * look.stroke.width) * zoom.max(0.55),
                );
                let corners =
                    vec![tip, tip + back + back.rot90() / 2.0, tip + back - back.rot90() / 2.0];
                Shape::convex_polygon(corners, stroke.color, Stroke::NONE)
            }
            Figure::Dot(at, radius) => egui::epaint::CircleShape {
                center: to_screen * *at,
                radius: radius * zoom,
                fill: look.fill,
                stroke,
            }
            .into(),
            Figure::Text(rect, align, font, text) => {
                // Few distinct sizes keep the atlas of glyphs small while zooming.
                let size = (font.size() * zoom * 2.0).floor() / 2.0;
                let (font, colour) = match font {
                    Font::Title | Font::Label => (theme::strong(size), self.palette.text),
                    Font::Heading => (theme::strong(size), self.palette.weak),
                    Font::Caption => (FontId::proportional(size), self.palette.weak),
                    Font::Detail => (FontId::proportional(size), self.palette.text),
                };
                if size >= LEAST_TEXT {
                    let anchor = Align2([*align, Align::Center]);
                    painter.text(to_screen * anchor.pos_in_rect(rect), anchor, text, font, colour);
                }
                return;
            }
        });
    }

    /// Adds the bare shape of a figure to `mesh`, which is far cheaper than painting it.
    pub fn sketch(&self, mesh: &mut Mesh, figure: &Figure, colour: Color32) {
        let mut fill =
            |area: Rect| mesh.add_colored_rect((self.transform * area).expand(0.5), colour);
        match figure {
            Figure::Line(points) => points.windows(2).map(Rect::from_points).for_each(fill),
            Figure::Curve(points) => {
                let corners = points.iter().skip(1).step_by(12).chain(points.last());
                let mut from = points.first().map_or(Pos2::ZERO, |it| self.transform * *it);
                for to in corners.map(|it| self.transform * *it) {
                    let (side, first) =
                        ((to - from).normalized().rot90() / 2.0, mesh.vertices.len() as u32);
                    for corner in [from + side, from - side, to + side, to - side] {
                        mesh.colored_vertex(corner, colour.gamma_multiply(0.5));
                    }
                    mesh.indices.extend([0, 1, 2, 1, 2, 3].map(|it| first + it));
                    from = to;
                }
            }
            _ => fill(figure.bounds()),
        }
    }

    /// A word on a small plate, whose start or end is at the screen point `at`.
    pub fn tag(
        &self,
        (at, align): (Pos2, Align),
        text: &str,
        size: f32,
        ink: Color32,
        plate: Color32,
    ) {
        let galley = self.painter.layout_no_wrap(
            text.to_owned(),
            theme::strong((size * 2.0).floor() / 2.0),
            ink,
        );
        let rect =
            Align2([align, Align::Center]).anchor_size(at, galley.size() + vec2(size * 0.6, 0.0));
        self.painter.rect_filled(rect, size / 3.0, plate);
        self.painter.galley(rect.center() - galley.size() / 2.0, galley, ink);
    }

    fn on_pixel(&self, point: Pos2) -> Pos2 {
        egui::emath::GuiRounding::round_to_pixel_center(point, self.painter.pixels_per_point())
    }
}

/// The line through `points` with its corners rounded, which tells a turn from a crossing.
fn rounded(mut points: Vec<Pos2>, radius: f32) -> Vec<Pos2> {
    points.dedup();
    let mut line = vec![];
    line.extend(points.first());
    for corner in points.windows(3) {
        let (back, on) = (corner[0] - corner[1], corner[2] - corner[1]);
        let radius = radius.min(back.length() / 2.0).min(on.length() / 2.0);
        let (back, on) = (back.normalized() * radius, on.normalized() * radius);
        line.extend([back, (back + on) * 0.27, on].map(|offset| corner[1] + offset));
    }
    line.extend(points.last());
    line.dedup();
    line
}

/// The shape of a connector, at the size of an icon.
pub fn connector_icon(ui: &mut Ui, kind: ConnectorKind) {
    let (rect, _) = ui.allocate_exact_size(vec2(18.0, 11.0), Sense::hover());
    let brush = Brush {
        painter: ui.painter().clone(),
        transform: TSTransform::IDENTITY,
        palette: palette(ui),
    };
    let look = Look {
        fill: brush.palette.accent_wash,
        stroke: Stroke::new(1.0, brush.palette.accent),
        rank: 0,
        stands_out: false,
    };
    connector_shape(kind, rect).iter().for_each(|figure| brush.figure(figure, &look));
}
