//! Decides how each part in sight looks: by selection, by verdict, and by the trace.

use egui::emath::TSTransform;
use egui::{Color32, Mesh, Rect, Stroke, Ui};
use indexmap::IndexSet;
use tenon_project::edit::place::Drawn;

use super::faults::Faults;
use super::gesture::Gesture;
use super::joint::Prospect;
use super::paint::{Brush, Look};
use super::sketch::Sketch;
use crate::diagram::{Diagram, Element, Figure, Font, Glow, Ink, Lighting, Part, Tokens};
use crate::window::theme::{Palette, palette};
use crate::window::view::View;

/// With more lines than this in sight, they are sketched.
const MOST_LINES: usize = 500;
/// With more boxes than this in sight, all is sketched.
const MOST_BOXES: usize = 500;
/// With more texts than this in sight, only titles are written, and with more boxes none.
/// Zooming lays each text out again at every size.
const MOST_TEXTS: usize = 300;
/// Of more lines, or of more boxes, only a sample is sketched; they merge into one by then.
const MOST_SKETCHED: [usize; 2] = [1200, 12_000];
/// From this zoom on, all texts are written, however many.
const FULL_ZOOM: f32 = 0.6;
/// Below this zoom, details give way to bare shapes.
pub const DETAIL_ZOOM: f32 = 0.15;

/// One frame of the canvas.
pub struct Scene<'a> {
    pub view: &'a View<'a>,
    pub diagram: &'a Diagram,
    pub transform: TSTransform,
    pub selected: &'a IndexSet<Element>,
    pub faults: &'a Faults,
    pub hovered: Option<&'a Part>,
    pub lighting: Option<&'a Lighting>,
    pub tokens: Option<&'a Tokens>,
    pub gesture: Option<&'a Gesture>,
}

impl Scene<'_> {
    pub fn paint(&self, ui: &Ui, screen: Rect) {
        let (painter, palette) = (ui.painter_at(screen), palette(ui));
        let in_sight = (self.transform.inverse() * screen).expand(40.0);
        let [mut lanes, mut passing, mut lines, mut boxes, mut dots] = [const { Vec::new() }; 5];
        for part in self.diagram.parts.iter().filter(|part| part.bounds.intersects(in_sight)) {
            let is_line = part.ink == Ink::Control || !part.ends.is_empty();
            match part.ink {
                Ink::Lane(_) => lanes.push(part),
                _ if is_line && in_sight.contains(part.anchor) => lines.push(part),
                _ if is_line => passing.push(part),
                _ if part.element.is_grip() => dots.push(part),
                _ => boxes.push(part),
            }
        }
        let mut brush = Brush::on(&painter, palette, self.transform);
        let looks = |parts: Vec<_>| {
            Vec::from_iter(parts.into_iter().map(|it| (it, self.look(it, palette))))
        };
        brush.parts(looks(lanes));
        self.underlay(ui, screen);

        let is_far = self.transform.scaling < DETAIL_ZOOM || boxes.len() > MOST_BOXES;
        let mut sketch = Sketch { mesh: Mesh::default(), transform: self.transform };
        if !is_far {
            passing.retain(|it| it.figures.iter().any(|figure| figure.touches(in_sight)));
        }
        // Thousands of lines may share a track, and must not crowd out those that end here.
        let is_crowded = is_far || lines.len() > MOST_LINES;
        let is_passed = is_crowded || lines.len() + passing.len() > MOST_LINES;
        for (parts, most, is_sketched) in [
            (&mut passing, MOST_SKETCHED[0] / 2, is_passed),
            (&mut lines, MOST_SKETCHED[0], is_crowded),
            (&mut boxes, MOST_SKETCHED[1], is_far),
        ] {
            if is_sketched {
                let sample = parts.iter().step_by(parts.len() / most + 1);
                sketch.mesh.reserve_vertices(8 * sample.len());
                sketch.mesh.reserve_triangles(4 * sample.len());
                sample.for_each(|it| sketch.part(it, &self.look(it, palette)));
                parts.clear();
            }
        }
        painter.add(sketch.mesh);
        if !is_far {
            let areas: Vec<_> = boxes.iter().map(|it| it.bounds).collect();
            // Dots lie on their boxes, and notes on all else.
            let notes = boxes.split_off(boxes.partition_point(|it| it.ink != Ink::Note));
            let parts = [passing, lines, boxes, dots].concat();
            let figures = parts.iter().flat_map(|it| &it.figures);
            if self.transform.scaling < FULL_ZOOM
                && figures.filter(|it| matches!(it, Figure::Text(..))).count() > MOST_TEXTS
            {
                let has_titles = areas.len() <= MOST_TEXTS;
                brush.least_font = if has_titles { Font::Title.size() } else { f32::INFINITY };
            }
            brush.parts(looks(parts.clone()));
            parts.iter().for_each(|part| self.annotate(&brush, part, &areas));
            brush.parts(looks(notes));
        }
        self.overlay(ui, screen);
    }

    fn is_selected(&self, part: &Part) -> bool {
        let is_enclosed = |corners: &[_; 2]| {
            let frame = Rect::from_points(corners);
            part.bounds.intersects(frame)
                && self.diagram.boxes.get(&part.element).is_some_and(|it| it.intersects(frame))
        };
        self.selected.contains(&part.element)
            || matches!(self.gesture, Some(Gesture::Enclose(corners)) if is_enclosed(corners))
    }

    fn look(&self, part: &Part, palette: &Palette) -> Look {
        let mut plain = Look::plain(part, palette);
        if self.faults.of(&part.element, self.view).is_some() {
            (plain.stroke.color, plain.stands_out) = (palette.bad, true);
        }
        let width = plain.stroke.width;
        let strong = |colour: Color32, extra: f32, rank| Look {
            stroke: Stroke::new(width + extra, colour),
            rank,
            stands_out: true,
            ..plain
        };
        let touches = |element: &Element| part.element == *element || part.ends.contains(element);
        let is_hovered = self.hovered.is_some_and(|it| std::ptr::eq(it, part));
        if let Some(Gesture::Join(targets, _)) = self.gesture {
            let lit = |extra| match part.element.is_grip() {
                true => Look { fill: palette.accent, ..strong(palette.accent, extra + 2.0, 4) },
                false => Look { fill: palette.accent_wash, ..strong(palette.accent, extra, 4) },
            };
            return match targets.prospect(&part.element).filter(|_| is_hovered) {
                Some(Prospect::Legal) => lit(2.0),
                Some(Prospect::Doubtful(_)) => strong(palette.doubt, 2.0, 4),
                Some(Prospect::Illegal(_)) => strong(palette.bad, 1.0, 4),
                None if targets.is_lit(&part.element) => lit(0.5),
                None => plain,
            };
        }
        if self.is_selected(part) {
            return strong(palette.accent, 1.2, 5);
        }
        if self.gesture.is_none() && self.hovered.is_some_and(|it| touches(&it.element)) {
            return strong(palette.accent, 0.4, 4);
        }
        match self.glow(part) {
            Some(Glow::Ran) if matches!(part.element, Element::Terminal(_)) => {
                return Look { fill: palette.active, ..strong(palette.active, 0.0, 2) };
            }
            Some(Glow::Now) => {
                return Look { fill: palette.active_wash, ..strong(palette.active, 1.0, 3) };
            }
            Some(Glow::Ran) if part.ink == Ink::Data => return strong(palette.data, 0.0, 2),
            Some(Glow::Ran) if self.tokens.is_some() => return strong(palette.active, 0.6, 2),
            Some(Glow::Ran) => return strong(palette.active, 0.0, 2),
            Some(Glow::Ready) => return strong(palette.accent, 1.0, 2),
            None if self.tokens.is_some_and(|it| it.reasons.contains_key(&part.element)) => {
                return Look { fill: palette.panel, ..strong(palette.outline, 0.0, 1) };
            }
            None => {}
        }
        let is_wire = matches!(
            part.element,
            Element::End(..) | Element::Inner(..) | Element::Drawn(Drawn::Wire, _)
        );
        let is_attached = || part.ends.iter().any(|it| self.selected.contains(it));
        if is_wire && is_attached() {
            return strong(palette.accent, 0.6, 3);
        }
        let is_singled_out =
            matches!(self.selected.last(), Some(Element::Instance(_) | Element::Channel(_)));
        match part.element {
            Element::Channel(_) if is_attached() => strong(palette.data, 0.5, 3),
            Element::Channel(_) if self.lighting.is_some() || is_singled_out => {
                strong(palette.data.lerp_to_gamma(palette.canvas, 0.75), 0.0, 0)
            }
            _ => plain,
        }
    }

    /// A channel has run once both its ends have a value.
    fn glow(&self, part: &Part) -> Option<Glow> {
        if let Some(tokens) = self.tokens {
            return tokens.glow(part);
        }
        let lighting = self.lighting?;
        let Element::Channel(_) = part.element else { return lighting.glow(&part.element) };
        let has_value =
            |end: &Element| !matches!(end, Element::Pin(pin) if lighting.value(pin).is_none());
        let target = part.ends.last().and_then(|target| lighting.glow(target));
        part.ends.iter().all(has_value).then(|| target.unwrap_or(Glow::Ran))
    }
}
