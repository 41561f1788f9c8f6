//! The display list: figures in drawing coordinates, grouped by the element that they show.

use egui::emath::{Align, Pos2, Rect, Vec2};
use tenon_project::document::Table;

use super::Element;

/// What a colour is for. Whoever paints a diagram picks the colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    /// An instance.
    Component,
    /// The ports of the composite itself.
    Boundary,
    /// A connector.
    Connector,
    /// A control link and its label.
    Control,
    /// A channel or a pin.
    Data,
    /// A pin that nothing feeds, or an instance of a design that does not exist.
    Missing,
}

/// The role of a text, which gives its size and weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Font {
    /// The name of an instance or a connector.
    Title,
    /// A caption, or the label of a link.
    Caption,
    /// The name of an operation above its pins.
    Heading,
    /// A pin.
    Detail,
}

impl Font {
    /// The height of the letters, in drawing units.
    pub fn size(self) -> f32 {
        match self {
            Self::Title => 18.0,
            Self::Caption | Self::Heading | Self::Detail => 13.5,
        }
    }

    /// A generous estimate of the width of `text`, so that layout needs no font.
    pub fn width(self, text: &str) -> f32 {
        let em = |letter| match letter {
            'i' | 'l' | 'j' | 'I' | '.' | ',' | ' ' | ':' => 0.3,
            'f' | 'r' | 't' | '(' | ')' | '[' | ']' => 0.42,
            'm' | 'w' | 'M' | 'W' => 0.92,
            'a'..='z' | '_' => 0.6,
            _ if letter.is_ascii() => 0.69,
            _ => 1.0,
        };
        text.chars().map(em).sum::<f32>() * self.size()
    }
}

/// `text` on one line of at most `limit` characters.
pub fn elide(text: &str, limit: usize) -> String {
    let mut letters = text.chars().map(|letter| if letter.is_whitespace() { ' ' } else { letter });
    let mut line: String = letters.by_ref().take(limit).collect();
    if letters.next().is_some() {
        line.pop();
        line.push('…');
    }
    line
}

/// One thing to paint.
#[derive(Clone, Debug, PartialEq)]
pub enum Figure {
    /// A filled and outlined rectangle, with the radius of its corners.
    Box(Rect, f32),
    /// A filled and outlined convex polygon.
    Polygon(Vec<Pos2>),
    /// A line through some points.
    Line(Vec<Pos2>),
    /// A thin line that divides a box.
    Rule([Pos2; 2]),
    /// The head of an arrow, with its tip and direction.
    Arrow(Pos2, Vec2),
    /// A pin or a handle, with its radius.
    Dot(Pos2, f32),
    /// One line of text, centred vertically in its rectangle.
    Text(Rect, Align, Font, String),
}

impl Figure {
    /// One line of text whose start, middle or end is at `anchor`.
    pub fn text(anchor: Pos2, align: Align, font: Font, text: &str) -> Self {
        let size = Vec2::new(font.width(text), font.size());
        let rect = egui::emath::Align2([align, Align::Center]).anchor_size(anchor, size);
        Self::Text(rect, align, font, text.to_owned())
    }

    /// The area that it covers.
    pub fn bounds(&self) -> Rect {
        match self {
            Self::Box(rect, _) | Self::Text(rect, ..) => *rect,
            Self::Polygon(points) | Self::Line(points) => Rect::from_points(points),
            Self::Rule(ends) => Rect::from_points(ends),
            Self::Arrow(at, _) | Self::Dot(at, _) => Rect::from_pos(*at).expand(6.0),
        }
    }

    fn distance(&self, point: Pos2) -> f32 {
        match self {
            // Lines run along the axes, so a segment is its own bounding box.
            Self::Line(points) => (points.windows(2))
                .map(|ends| Rect::from_points(ends).distance_to_pos(point))
                .fold(f32::INFINITY, f32::min),
            // A box is grabbed by the names of its pins too.
            Self::Text(..) => f32::INFINITY,
            _ => self.bounds().distance_to_pos(point),
        }
    }
}

/// The figures of one element.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// What it shows.
    pub element: Element,
    /// Its full name, for tooltips and screen readers.
    pub label: String,
    /// Its colours.
    pub ink: Ink,
    /// From back to front.
    pub figures: Vec<Figure>,
    /// The area of all its figures.
    pub bounds: Rect,
    /// Where its verdict goes, and where a line that is dragged from it starts.
    pub anchor: Pos2,
    /// The elements that it joins; it stands out with any of them.
    pub ends: Vec<Element>,
}

impl Part {
    /// A part that joins nothing.
    pub fn new(
        element: Element,
        label: String,
        ink: Ink,
        figures: Vec<Figure>,
        anchor: Pos2,
    ) -> Self {
        let bounds = figures.iter().map(Figure::bounds).fold(Rect::NOTHING, Rect::union);
        Self { element, label, ink, figures, bounds, anchor, ends: vec![] }
    }
}

/// A drawing of one composite.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagram {
    /// From back to front.
    pub parts: Vec<Part>,
    /// The area of all parts.
    pub bounds: Rect,
    /// The centre of every box, whether the user or the automatic layout placed it.
    pub centres: Table<[i32; 2]>,
}

impl Diagram {
    /// The frontmost part under `point`, or else the nearest within `reach`.
    pub fn hit(&self, point: Pos2, reach: f32) -> Option<&Part> {
        let near = self.parts.iter().rev().filter(|part| part.bounds.expand(reach).contains(point));
        let distance = |part: &Part| match part.element {
            // Dots are small, so they win over their box and their wires wherever they are in reach.
            Element::Pin(_) | Element::Handle(_) => {
                match part.anchor.distance(point) - reach * 1.5 - 2.0 {
                    inside @ ..0.0 => inside,
                    _ => f32::INFINITY,
                }
            }
            _ => part.figures.iter().map(|it| it.distance(point)).fold(f32::INFINITY, f32::min),
        };
        let measured = near.map(|part| (distance(part), part)).filter(|(far, _)| *far <= reach);
        measured.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, part)| part)
    }

    /// The part that shows `element`.
    pub fn part(&self, element: &Element) -> Option<&Part> {
        self.parts.iter().find(|part| part.element == *element)
    }
}
