//! Paints parts with a pen: on the canvas, or into a file.

use egui::emath::{GuiRounding, TSTransform};
use egui::epaint::{CircleShape, RectShape};
use egui::{Align, Align2, Color32, Painter, Pos2, Rect, Sense, Shape, Stroke, StrokeKind};
use egui::{Ui, vec2};
use tenon_project::document::{ConnectorKind, Lane};
use tenon_project::edit::place::Drawn;

use crate::diagram::{Element, Figure, Font, Ink, Part, connector_shape, rounded};
use crate::window::pen::{Pen, Screen};
use crate::window::theme::{self, Palette, palette};

/// The colours of one part.
#[derive(Clone, Copy)]
pub struct Look {
    pub fill: Color32,
    pub stroke: Stroke,
    /// Lines of a higher rank are drawn later.
    pub rank: u8,
    pub stands_out: bool,
}

impl Look {
    /// How `part` looks while nothing singles it out.
    pub fn plain(part: &Part, palette: &Palette) -> Self {
        let (fill, line, width) = match part.ink {
            Ink::Component => (palette.raised, palette.outline, 1.2),
            Ink::Boundary => (palette.panel, palette.border, 1.2),
            Ink::Connector => {
                (palette.accent_wash, palette.accent.lerp_to_gamma(palette.accent_wash, 0.3), 1.2)
            }
            Ink::Control => (palette.canvas, palette.outline, 1.5),
            Ink::Data if matches!(part.element, Element::Pin(_) | Element::Signal { .. }) => {
                (palette.data, palette.data, 1.0)
            }
            Ink::Data => (palette.data, palette.data.lerp_to_gamma(palette.canvas, 0.45), 1.0),
            Ink::Port => (palette.accent, palette.accent, 1.0),
            Ink::Wire => (palette.accent, palette.accent.lerp_to_gamma(palette.canvas, 0.45), 1.3),
            Ink::Signal | Ink::Message => {
                let colour = if part.ink == Ink::Signal { palette.data } else { palette.keyword };
                // A pin that takes is hollow.
                match &part.element {
                    Element::Terminal(pin) if pin.kind.is_source() => (colour, colour, 1.2),
                    Element::Terminal(_) => (palette.raised, colour, 1.4),
                    _ => (colour, colour.lerp_to_gamma(palette.canvas, 0.35), 1.3),
                }
            }
            Ink::Lane(lane) => {
                let tint = if lane == Lane::Hardware { palette.data } else { palette.keyword };
                (palette.canvas.lerp_to_gamma(tint, 0.07), Color32::TRANSPARENT, 0.0)
            }
            Ink::Missing => (palette.raised, palette.bad, 1.2),
            Ink::Note if matches!(part.element, Element::Corner(_)) => {
                (palette.note_edge, palette.note_edge, 0.5)
            }
            Ink::Note => (palette.note, palette.note_edge, 1.0),
        };
        Self { fill, stroke: Stroke::new(width, line), rank: 1, stands_out: false }
    }
}

/// Paints in the coordinates of a drawing.
pub struct Brush<P> {
    pub pen: P,
    pub palette: &'static Palette,
    /// Text in a smaller font than this is left out.
    pub least_font: f32,
    /// From the drawing to where the pen draws.
    transform: TSTransform,
    pixels_per_point: f32,
}

impl<P: Pen> Brush<P> {
    pub fn new(
        pen: P,
        palette: &'static Palette,
        transform: TSTransform,
        pixels_per_point: f32,
    ) -> Self {
        Self { pen, palette, least_font: 0.0, transform, pixels_per_point }
    }

    /// Paints the lanes, the curves, the other lines, the boxes, and last the notes.
    pub fn parts(&mut self, mut looks: Vec<(&Part, Look)>) {
        // Lines that share a track are drawn with those that stand out on top.
        looks.sort_by_key(|(part, look)| match part.element {
            Element::Lane(_) => (0, 0),
            Element::Channel(_) => (1, look.rank),
            Element::Link(..)
            | Element::End(..)
            | Element::Inner(..)
            | Element::Drawn(Drawn::Wire, _)
            | Element::Exposure(_) => (2, look.rank),
            _ => (3, 0),
        });
        for is_behind in [true, false] {
            for (part, look) in &looks {
                let is_lane = matches!(part.ink, Ink::Lane(_));
                for figure in &part.figures {
                    if (is_lane || matches!(figure, Figure::Curve(_))) == is_behind {
                        self.figure(figure, look);
                    }
                }
            }
        }
    }

    fn figure(&mut self, figure: &Figure, look: &Look) {
        let (zoom, palette) = (self.transform.scaling, self.palette);
        // Lines neither vanish far out nor swell close up.
        let width = look.stroke.width * zoom.clamp(0.75, 1.5) / zoom;
        let (stroke, hair) = (Stroke::new(width, look.stroke.color), 1.0 / zoom);
        let shape = match figure {
            Figure::Box(rect, radius) => {
                RectShape::new(*rect, *radius, look.fill, stroke, StrokeKind::Middle).into()
            }
            Figure::Polygon(points) => Shape::convex_polygon(points.clone(), look.fill, stroke),
            Figure::Line(points) => Shape::line(
                rounded(points.iter().map(|it| self.on_pixel(*it)).collect(), 6.0),
                stroke,
            ),
            Figure::Curve(points) => {
                let mut points = points.clone();
                points.dedup_by(|a, b| a.distance_sq(*b) < hair * hair);
                Shape::line(points, stroke)
            }
            Figure::Plate(rect) => {
                let rim =
                    if look.stands_out { Stroke::new(hair, stroke.color) } else { Stroke::NONE };
                RectShape::new(*rect, 6.0, look.fill, rim, StrokeKind::Inside).into()
            }
            Figure::Rule(ends) => Shape::line_segment(*ends, (hair, palette.border)),
            Figure::Arrow(tip, direction) => {
                let tip = self.on_pixel(*tip);
                let back = *direction * -(4.0 + 2.5 * look.stroke.width) * zoom.max(0.55) / zoom;
                let corners =
                    vec![tip, tip + back + back.rot90() / 2.0, tip + back - back.rot90() / 2.0];
                Shape::convex_polygon(corners, stroke.color, Stroke::NONE)
            }
            Figure::Dot(center, radius) => {
                CircleShape { center: *center, radius: *radius, fill: look.fill, stroke }.into()
            }
            Figure::Text(rect, _, font, _)
                if font.size() < self.least_font || !self.pen.sees(*rect) =>
            {
                return;
            }
            Figure::Text(rect, align, font, text) => {
                let is_weak = matches!(font, Font::Heading | Font::Caption);
                let at = Align2([*align, Align::Center]).pos_in_rect(rect);
                let colour = if is_weak { palette.weak } else { palette.text };
                return self.pen.text((at, *align), *font, colour, text);
            }
        };
        self.pen.shape(shape);
    }

    fn on_pixel(&self, point: Pos2) -> Pos2 {
        self.transform.inverse()
            * (self.transform * point).round_to_pixel_center(self.pixels_per_point)
    }
}

impl<'a> Brush<Screen<'a>> {
    /// A brush for the screen.
    pub fn on(painter: &'a Painter, palette: &'static Palette, transform: TSTransform) -> Self {
        Self::new(Screen { painter, transform }, palette, transform, painter.pixels_per_point())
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
        let (painter, font) = (self.pen.painter, theme::strong((size * 2.0).floor() / 2.0));
        let galley = painter.layout_no_wrap(text.to_owned(), font, ink);
        let rect: Rect =
            Align2([align, Align::Center]).anchor_size(at, galley.size() + vec2(size * 0.6, 0.0));
        painter.rect_filled(rect, size / 3.0, plate);
        painter.galley(rect.center() - galley.size() / 2.0, galley, ink);
    }
}

/// The shape of a connector, at the size of an icon.
pub fn connector_icon(ui: &mut Ui, kind: ConnectorKind) {
    let (rect, _) = ui.allocate_exact_size(vec2(18.0, 11.0), Sense::hover());
    let mut brush = Brush::on(ui.painter(), palette(ui), TSTransform::IDENTITY);
    let look = Look {
        fill: brush.palette.accent_wash,
        stroke: Stroke::new(1.0, brush.palette.accent),
        rank: 0,
        stands_out: false,
    };
    connector_shape(kind, rect).iter().for_each(|figure| brush.figure(figure, &look));
}
