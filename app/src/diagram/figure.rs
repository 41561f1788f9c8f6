//! The display list: figures in drawing coordinates, grouped by the element that they show.

use egui::emath::{Align, Pos2, Rect, Vec2};
use indexmap::IndexMap;
use tenon_project::document::{Lane, Table};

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
    /// A port that is joined.
    Port,
    /// The line from such a port.
    Wire,
    /// The pin or the wire of a signal or a variable.
    Signal,
    /// The pin or the wire of a message.
    Message,
    /// The tint of a lane.
    Lane(Lane),
    /// A pin that nothing feeds, or an instance of a design that does not exist.
    Missing,
    /// A note.
    Note,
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
    /// The port of a transition, or the name of an interaction.
    Label,
    /// The values and the names in a chart of a run.
    Fine,
    /// What stands out among those.
    FineStrong,
}

impl Font {
    /// The height of the letters, in drawing units.
    pub fn size(self) -> f32 {
        match self {
            Self::Title => 18.0,
            Self::Label => 14.5,
            Self::FineStrong => 12.0,
            Self::Fine => 11.5,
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

/// `text` in lines of at most `limit` characters, but for longer words.
pub fn wrap(text: &str, limit: usize) -> Vec<String> {
    let mut lines: Vec<String> = vec![];
    for word in text.split_whitespace() {
        match lines.last_mut().filter(|it| it.chars().count() + word.chars().count() < limit) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.to_owned()),
        }
    }
    lines
}

/// Points along the cubic Bézier curve with these control points.
pub fn bezier([a, b, c, d]: [Pos2; 4]) -> Vec<Pos2> {
    const STEPS: u8 = 24;
    let at = |t: f32| {
        let [ab, bc, cd] = [a.lerp(b, t), b.lerp(c, t), c.lerp(d, t)];
        ab.lerp(bc, t).lerp(bc.lerp(cd, t), t)
    };
    (0..=STEPS).map(|step| at(f32::from(step) / f32::from(STEPS))).collect()
}

/// The line through `points` with its corners rounded, which tells a turn from a crossing.
pub fn rounded(mut points: Vec<Pos2>, radius: f32) -> Vec<Pos2> {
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

/// One thing to paint.
#[derive(Clone, Debug, PartialEq)]
pub enum Figure {
    /// A filled and outlined rectangle, with the radius of its corners.
    Box(Rect, f32),
    /// A filled and outlined convex polygon.
    Polygon(Vec<Pos2>),
    /// A line through some points.
    Line(Vec<Pos2>),
    /// A smooth line through many points. It lies under all other figures.
    Curve(Vec<Pos2>),
    /// A backing for text, with an outline only while it stands out.
    Plate(Rect),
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
            Self::Box(rect, _) | Self::Plate(rect) | Self::Text(rect, ..) => *rect,
            Self::Polygon(points) | Self::Line(points) | Self::Curve(points) => {
                Rect::from_points(points)
            }
            Self::Rule(ends) => Rect::from_points(ends),
            Self::Arrow(at, _) | Self::Dot(at, _) => Rect::from_pos(*at).expand(6.0),
        }
    }

    /// Whether any of it may lie in `area`.
    pub fn touches(&self, area: Rect) -> bool {
        match self {
            Self::Line(points) => {
                points.windows(2).any(|it| Rect::from_points(it).intersects(area))
            }
            _ => self.bounds().intersects(area),
        }
    }

    fn distance(&self, point: Pos2) -> f32 {
        match self {
            Self::Line(points) | Self::Curve(points) => (points.windows(2))
                .map(|ends| {
                    let way = ends[1] - ends[0];
                    let along = way.dot(point - ends[0]) / way.length_sq().max(f32::EPSILON);
                    point.distance(ends[0] + way * along.clamp(0.0, 1.0))
                })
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

    /// Its front box, without the stack behind it or the arrow into it.
    pub fn body(&self) -> Option<Rect> {
        self.figures.iter().rfind(|it| matches!(it, Figure::Box(..))).map(Figure::bounds)
    }
}

/// A drawing of one design.
#[derive(Clone, Debug, PartialEq)]
pub struct Diagram {
    /// From back to front.
    pub parts: Vec<Part>,
    /// The area of all parts.
    pub bounds: Rect,
    /// The centre of every box, whether the user or the automatic layout placed it.
    pub centres: Table<[i32; 2]>,
    /// The area of all that can be moved: those boxes, and the notes.
    pub boxes: IndexMap<Element, Rect>,
}

impl Diagram {
    /// A drawing of these `parts`, with the `boxes` that can be moved.
    pub fn new(parts: Vec<Part>, boxes: impl Iterator<Item = (Element, Rect)>) -> Self {
        let bounds = parts.iter().map(|part| part.bounds).fold(Rect::NOTHING, Rect::union);
        let centre = |rect: Rect| [rect.center().x, rect.center().y].map(|it| it.round() as i32);
        let boxes: IndexMap<_, _> = boxes.collect();
        let centres =
            boxes.iter().filter_map(|(it, rect)| Some((it.box_name()?.into(), centre(*rect))));
        Self { parts, bounds, centres: centres.collect(), boxes }
    }

    /// The frontmost part under `point`, or else the nearest within `reach`.
    pub fn hit(&self, point: Pos2, reach: f32) -> Option<&Part> {
        let near = self.parts.iter().rev().filter(|part| part.bounds.expand(reach).contains(point));
        let near = near.filter(|part| !matches!(part.element, Element::Lane(_)));
        // The bounds of a long line hold much that is nowhere near it.
        let around = Rect::from_pos(point).expand(reach);
        let near =
            near.filter(|it| it.ends.is_empty() || it.figures.iter().any(|it| it.touches(around)));
        // A note hides what lies under it.
        let is_cover = |it: &&Part| it.ink == Ink::Note && it.bounds.contains(point);
        let distance = |part: &Part| {
            let figures = part.figures.iter();
            if !part.element.is_grip() {
                return figures.map(|it| it.distance(point)).fold(f32::INFINITY, f32::min);
            }
            // Dots are small, so they win over their box and their wires wherever they are in reach.
            let dots = figures.filter(|it| !matches!(it, Figure::Text(..)));
            let beyond = dots.map(|it| it.bounds().center().distance(point) - reach * 1.5 - 2.0);
            beyond.filter(|it| *it < 0.0).fold(f32::INFINITY, f32::min)
        };
        let cover = self.parts.iter().rev().take_while(|it| it.ink == Ink::Note).find(is_cover);
        let measured = near.map(|part| (distance(part), part)).filter(|(far, _)| *far <= reach);
        cover.or_else(|| measured.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, part)| part))
    }

    /// The part that shows `element`.
    pub fn part(&self, element: &Element) -> Option<&Part> {
        self.parts.iter().find(|part| part.element == *element)
    }
}
