//! Decides how each part in sight looks: by selection, by verdict, and by the trace.

use std::collections::HashMap;

use egui::emath::TSTransform;
use egui::{Align, Color32, Mesh, Rect, Shape, Stroke, Ui, vec2};

use tenon_project::document::Lane;
use tenon_project::edit::place::Drawn;

use super::gesture::Gesture;
use super::joint::{joint, objection};
use super::paint::{Brush, Look};
use crate::diagram::{Diagram, Element, Figure, Glow, Ink, Lighting, Part, Tokens};
use crate::window::message;
use crate::window::theme::{Palette, palette};
use crate::window::view::View;

/// With more wires than this in sight, they are sketched.
const MOST_WIRES: usize = 600;
/// Of more parts than this, only a sample is sketched; they are smaller than a pixel by then.
const MOST_SKETCHED: usize = 6000;
/// Below this zoom, details give way to bare shapes.
const DETAIL_ZOOM: f32 = 0.15;

/// One frame of the canvas.
pub struct Scene<'a> {
    pub view: &'a View<'a>,
    pub diagram: &'a Diagram,
    pub transform: TSTransform,
    pub selected: Option<Element>,
    /// The first problem of each element that has one.
    pub problems: HashMap<Element, &'a str>,
    pub hovered: Option<&'a Part>,
    pub lighting: Option<&'a Lighting>,
    pub tokens: Option<&'a Tokens>,
    pub gesture: Option<&'a Gesture>,
}

impl Scene<'_> {
    pub fn paint(&self, ui: &Ui, screen: Rect) {
        let brush = Brush {
            painter: ui.painter_at(screen),
            transform: self.transform,
            palette: palette(ui),
        };
        let in_sight = (self.transform.inverse() * screen).expand(40.0);
        let parts = self.diagram.parts.iter().filter(|part| part.bounds.intersects(in_sight));
        if self.transform.scaling >= DETAIL_ZOOM {
            let (lanes, parts): (Vec<_>, Vec<_>) =
                parts.partition(|it| matches!(it.ink, Ink::Lane(_)));
            self.paint_parts(&brush, lanes.into_iter());
            let (wires, others): (Vec<_>, Vec<_>) =
                parts.into_iter().partition(|it| it.ink == Ink::Wire);
            let (painted, sketched) =
                if wires.len() > MOST_WIRES { (vec![], wires) } else { (wires, vec![]) };
            self.sketch_parts(&brush, sketched.into_iter());
            self.paint_parts(&brush, painted.into_iter().chain(others));
        } else {
            self.sketch_parts(&brush, parts.filter(|it| !matches!(it.ink, Ink::Lane(_))));
        }
        let Some(pointer) = ui.ctx().pointer_interact_pos() else { return };
        if let Some(Gesture::Join(from, start)) = self.gesture {
            if let Some(reason) = self.hovered.and_then(|it| objection(from, &it.element)) {
                let at = (egui::pos2(screen.center().x, screen.top() + 18.0), Align::Center);
                brush.tag(at, &reason, 13.0, brush.palette.bad, brush.palette.raised);
            }
            let stroke = Stroke::new(1.5, brush.palette.accent);
            brush.painter.extend(Shape::dashed_line(
                &[self.transform * *start, pointer],
                stroke,
                6.0,
                4.0,
            ));
        }
        if let Some(part) = egui::DragAndDrop::payload::<message::Part>(ui.ctx()) {
            let name = match &*part {
                message::Part::Own(name) => name,
                message::Part::Stocked(entry) => &entry.name,
                message::Part::Connector(kind) => kind.name(),
                message::Part::Place => "place",
            };
            let layer = egui::LayerId::new(egui::Order::Tooltip, egui::Id::new("dragged"));
            let brush = Brush { painter: ui.ctx().layer_painter(layer), ..brush };
            brush.tag(
                (pointer + vec2(10.0, -4.0), Align::Min),
                name,
                14.0,
                brush.palette.accent,
                brush.palette.accent_wash,
            );
        }
    }

    fn paint_parts<'p>(&self, brush: &Brush, parts: impl Iterator<Item = &'p Part>) {
        let mut looks: Vec<_> = parts.map(|part| (part, self.look(part, brush.palette))).collect();
        // Lines that share a track are drawn with those that stand out on top.
        looks.sort_by_key(|(part, look)| match part.element {
            Element::Channel(_) => (0, look.rank),
            Element::Link(..)
            | Element::End(..)
            | Element::Inner(..)
            | Element::Drawn(Drawn::Wire, _)
            | Element::Exposure(_) => (1, look.rank),
            _ => (2, 0),
        });
        for curves in [true, false] {
            for (part, look) in &looks {
                let figures =
                    part.figures.iter().filter(|it| matches!(it, Figure::Curve(_)) == curves);
                figures.for_each(|figure| brush.figure(figure, look));
            }
        }
        let boxes = looks.iter().filter(|(part, _)| part.element.box_name().is_some());
        let boxes: Vec<_> = boxes.map(|(part, _)| part.bounds).collect();
        looks.iter().for_each(|(part, _)| self.annotate(brush, part, &boxes));
    }

    fn sketch_parts<'p>(&self, brush: &Brush, parts: impl Iterator<Item = &'p Part>) {
        let mut mesh = Mesh::default();
        let parts =
            parts.filter(|it| !matches!(it.element, Element::Channel(_)) && !it.element.is_grip());
        let parts: Vec<_> = parts.collect();
        for part in parts.iter().step_by(parts.len() / MOST_SKETCHED + 1) {
            let colour = self.look(part, brush.palette).stroke.color;
            let shape = part.figures.iter().find(|it| !matches!(it, Figure::Arrow(..)));
            shape.into_iter().for_each(|it| brush.sketch(&mut mesh, it, colour));
        }
        brush.painter.add(mesh);
    }

    fn look(&self, part: &Part, palette: &Palette) -> Look {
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
        };
        let is_faulty = self.problems.contains_key(&part.element);
        let line = if is_faulty { palette.bad } else { line };
        let plain = Look { fill, stroke: Stroke::new(width, line), rank: 1, stands_out: is_faulty };
        let strong = |colour: Color32, extra: f32, rank| Look {
            stroke: Stroke::new(width + extra, colour),
            rank,
            stands_out: true,
            ..plain
        };
        let touches = |element: &Element| part.element == *element || part.ends.contains(element);
        if let Some(Gesture::Join(from, _)) = self.gesture {
            let is_target = (!matches!(from, Element::Handle(_))
                || part.element.box_name().is_some())
                && objection(from, &part.element).is_none();
            return match joint(self.view.focus.design(), from, &part.element).filter(|_| is_target)
            {
                Some(_) if self.hovered.is_some_and(|it| it.element == part.element) => {
                    strong(palette.accent, 2.0, 4)
                }
                Some(_) => strong(palette.accent, 0.5, 4),
                None => plain,
            };
        }
        if self.selected.as_ref() == Some(&part.element) {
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
        if is_wire && self.selected.as_ref().is_some_and(touches) {
            return strong(palette.accent, 0.6, 3);
        }
        let is_channel = matches!(part.element, Element::Channel(_));
        match &self.selected {
            Some(selected) if is_channel && touches(selected) => strong(palette.data, 0.5, 3),
            _ if is_channel
                && (self.lighting.is_some()
                    || matches!(
                        self.selected,
                        Some(Element::Instance(_) | Element::Channel(_))
                    )) =>
            {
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
