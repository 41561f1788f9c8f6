//! Drawing that is written once, and goes to the screen or into an [`Image`](super::image::Image).

use std::fmt::Write;

use egui::emath::TSTransform;
use egui::epaint::ColorMode;
use egui::{Align, Align2, Color32, FontId, Painter, Pos2, Rect, Shape, Stroke, vec2};

use super::theme;
use crate::diagram::Font;
use crate::report::plain;

/// Smaller text than this, in points, is left out.
const LEAST_TEXT: f32 = 3.5;
const DASH: [f32; 2] = [5.0, 3.5];

/// Takes figures in the coordinates of a drawing.
pub trait Pen {
    /// Whether anything in `area` would show.
    fn sees(&self, area: Rect) -> bool;
    /// A rectangle, a circle, a path or a segment, or a list of these.
    fn shape(&mut self, shape: Shape);
    /// A line that stays visible at any zoom.
    fn line(&mut self, points: &[Pos2], stroke: Stroke, dashed: bool);
    /// One line of text whose start, middle or end is at a point.
    fn text(&mut self, at: (Pos2, Align), font: Font, colour: Color32, text: &str);
}

fn is_strong(font: Font) -> bool {
    !matches!(font, Font::Caption | Font::Detail | Font::Fine)
}

/// Paints. Text is laid out at its size on the screen, so it is sharp at any zoom.
pub struct Screen<'a> {
    pub painter: &'a Painter,
    pub transform: TSTransform,
}

impl Pen for Screen<'_> {
    fn sees(&self, area: Rect) -> bool {
        self.painter.clip_rect().intersects(self.transform * area)
    }

    fn shape(&mut self, mut shape: Shape) {
        shape.transform(self.transform);
        self.painter.add(shape);
    }

    fn line(&mut self, points: &[Pos2], stroke: Stroke, dashed: bool) {
        let zoom = self.transform.scaling;
        let stroke =
            Stroke::new((stroke.width * zoom).max(stroke.width.min(2.0) * 0.7), stroke.color);
        // Far out, a curve needs fewer of its points.
        let inner =
            points[..points.len().saturating_sub(1)].iter().step_by(if zoom < 0.6 { 3 } else { 1 });
        let points: Vec<_> = inner.chain(points.last()).map(|&it| self.transform * it).collect();
        let [dash, gap] = DASH.map(|it| it * zoom.max(0.9));
        match dashed {
            true => self.painter.extend(Shape::dashed_line(&points, stroke, dash, gap)),
            false => drop(self.painter.line(points, stroke)),
        }
    }

    fn text(&mut self, (at, align): (Pos2, Align), font: Font, colour: Color32, text: &str) {
        // Few distinct sizes keep the atlas of glyphs small while zooming.
        let size = (font.size() * self.transform.scaling * 2.0).floor() / 2.0;
        if size >= LEAST_TEXT && !text.is_empty() {
            let font =
                if is_strong(font) { theme::strong(size) } else { FontId::proportional(size) };
            self.painter.text(
                self.transform * at,
                Align2([align, Align::Center]),
                text,
                font,
                colour,
            );
        }
    }
}

/// Writes SVG.
#[derive(Default)]
pub struct Svg(String);

impl Svg {
    /// The file that shows `area`, on a `ground` of one colour.
    pub(super) fn finish(self, title: &str, area: Rect, ground: Color32) -> String {
        let (Pos2 { x, y }, size) = (area.min.floor(), area.size().ceil());
        let size = format!(r#"width="{}" height="{}""#, size.x, size.y);
        let view = format!("{x} {y} {} {}", area.width().ceil(), area.height().ceil());
        format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" {size} viewBox=\"{view}\" \
             font-family=\"Inter, Helvetica, Arial, sans-serif\" stroke-linejoin=\"round\">\n\
             <title>{}</title>\n<rect x=\"{x}\" y=\"{y}\" {size} {}/>\n{}</svg>\n",
            escaped(title),
            paint("fill", ground),
            self.0
        )
    }

    fn element(&mut self, start: &str, fill: Color32, stroke: Stroke) {
        let stroke = match stroke.is_empty() {
            true => String::new(),
            false => {
                format!(r#" {} stroke-width="{:.1}""#, paint("stroke", stroke.color), stroke.width)
            }
        };
        _ = writeln!(self.0, "<{start} {}{stroke}/>", paint("fill", fill));
    }
}

impl Pen for Svg {
    fn sees(&self, _: Rect) -> bool {
        true
    }

    fn shape(&mut self, shape: Shape) {
        match shape {
            Shape::Rect(it) => {
                let (Pos2 { x, y }, [width, height]) = (it.rect.min, it.rect.size().into());
                let size = format!(r#"width="{width:.1}" height="{height:.1}""#);
                let start =
                    format!(r#"rect x="{x:.1}" y="{y:.1}" {size} rx="{}""#, it.corner_radius.nw);
                self.element(&start, it.fill, it.stroke);
            }
            Shape::Circle(it) => {
                let Pos2 { x, y } = it.center;
                let start = format!(r#"circle cx="{x:.1}" cy="{y:.1}" r="{:.1}""#, it.radius);
                self.element(&start, it.fill, it.stroke);
            }
            Shape::Path(it) => {
                let tag = if it.closed { "polygon" } else { "polyline" };
                let ColorMode::Solid(ink) = it.stroke.color else { unreachable!("a gradient") };
                let stroke = Stroke::new(it.stroke.width, ink);
                self.element(&format!("{tag} {}", listed(&it.points)), it.fill, stroke);
            }
            Shape::LineSegment { points, stroke } => self.line(&points, stroke, false),
            Shape::Vec(shapes) => shapes.into_iter().for_each(|it| self.shape(it)),
            other => unreachable!("a pen does not take {other:?}"),
        }
    }

    fn line(&mut self, points: &[Pos2], stroke: Stroke, dashed: bool) {
        let [dash, gap] = DASH;
        let dashes =
            if dashed { format!(r#" stroke-dasharray="{dash} {gap}""#) } else { String::new() };
        self.element(&format!("polyline {}{dashes}", listed(points)), Color32::TRANSPARENT, stroke);
    }

    fn text(&mut self, (at, align): (Pos2, Align), font: Font, ink: Color32, text: &str) {
        if text.is_empty() {
            return;
        }
        let anchor = match align {
            Align::Min => "start",
            Align::Center => "middle",
            Align::Max => "end",
        };
        // Not every viewer can centre text on a line.
        let (size, weight) = (font.size(), if is_strong(font) { 600 } else { 400 });
        let Pos2 { x, y } = at + vec2(0.0, 0.35 * size);
        _ = writeln!(
            self.0,
            r#"<text x="{x:.1}" y="{y:.1}" font-size="{size}" font-weight="{weight}" text-anchor="{anchor}" {}>{}</text>"#,
            paint("fill", ink),
            escaped(text)
        );
    }
}

fn listed(points: &[Pos2]) -> String {
    let points: Vec<_> = points.iter().map(|it| format!("{:.1},{:.1}", it.x, it.y)).collect();
    format!(r#"points="{}""#, points.join(" "))
}

/// The attributes that give a `fill` or a `stroke` its colour.
fn paint(what: &str, colour: Color32) -> String {
    let [red, green, blue, alpha] = colour.to_srgba_unmultiplied();
    let solid = format!(r##"{what}="#{red:02x}{green:02x}{blue:02x}""##);
    match alpha {
        0 => format!(r#"{what}="none""#),
        255 => solid,
        _ => format!(r#"{solid} {what}-opacity="{:.2}""#, f32::from(alpha) / 255.0),
    }
}

/// XML has no way to write control characters, nor the last two of the basic plane.
fn escaped(text: &str) -> String {
    let text = plain(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
