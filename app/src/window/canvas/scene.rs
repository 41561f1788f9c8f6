//! Decides how each part in sight looks: by selection, by verdict, and by the trace.

use std::collections::HashMap;

use egui::emath::TSTransform;
use egui::{Align, Color32, Mesh, Pos2, Rect, Response, Shape, Stroke, Ui, vec2};
use tenon_core::run::Shown;
use tenon_project::edit::place::{self, Drawn};

use super::gesture::{Gesture, joint};
use super::paint::{Brush, Look};
use crate::diagram::{Diagram, Element, Figure, Font, Glow, Ink, Lighting, Part, Tokens, elide};
use crate::session::Status;
use crate::window::message;
use crate::window::theme::{Palette, palette};
use crate::window::view::View;
use crate::window::widgets::{paint_badge, sentence};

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
            self.paint_parts(&brush, parts);
        } else {
            self.sketch_parts(&brush, parts);
        }
        let Some(pointer) = ui.ctx().pointer_interact_pos() else { return };
        if let Some(Gesture::Join(_, start)) = self.gesture {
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
            Element::Link(..) | Element::End(..) | Element::Inner(..) => (1, look.rank),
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
        for part in
            parts.filter(|it| !matches!(it.element, Element::Channel(_)) && !it.element.is_grip())
        {
            let colour = self.look(part, brush.palette).stroke.color;
            part.figures.iter().take(1).for_each(|it| brush.sketch(&mut mesh, it, colour));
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
            let is_target =
                !matches!(from, Element::Handle(_)) || part.element.box_name().is_some();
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
        let is_wire = matches!(part.element, Element::End(..) | Element::Inner(..));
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

    fn annotate(&self, brush: &Brush, part: &Part, boxes: &[Rect]) {
        let (at, zoom, palette) =
            (self.transform * part.anchor, self.transform.scaling, brush.palette);
        if let Some(lines) =
            self.tokens.and_then(|it| it.tags.get(&part.element)).filter(|_| zoom > 0.3)
        {
            self.tag(brush, part, lines);
        }
        if let Some(shown) = self.value(&part.element).filter(|_| zoom > 0.3) {
            let (gap, align) = match &part.element {
                Element::Pin(pin) if !pin.is_source() => return,
                Element::Signal { is_input: true, .. } => (-5.0, Align::Max),
                _ => (5.0, Align::Min),
            };
            let ink = if shown.arbitrary { palette.doubt } else { palette.active };
            let text = fitted(&shown.value, part.anchor, boxes);
            brush.tag(
                (at + vec2(gap * zoom, 0.0), align),
                &text,
                13.5 * zoom,
                ink,
                palette.active_wash,
            );
        } else if let Some(status) = self.status(part) {
            paint_badge(&brush.painter, palette, at, (9.0 * zoom).clamp(6.0, 12.0), status);
        }
    }

    /// Writes `lines` under an instance, and beside anything else.
    fn tag(&self, brush: &Brush, part: &Part, lines: &[String]) {
        let (zoom, palette) = (self.transform.scaling, brush.palette);
        let (start, align, letters) = match part.element.instance() {
            Some(_) => (
                part.bounds.center_bottom() + vec2(0.0, 15.0),
                Align::Center,
                (part.bounds.width() / 7.0) as usize + 10,
            ),
            None => (part.anchor + vec2(4.0, 0.0), Align::Min, 9),
        };
        for (row, line) in lines.iter().enumerate() {
            let at = self.transform * (start + vec2(0.0, 20.0 * row as f32));
            brush.tag(
                (at, align),
                &elide(line, letters),
                14.0 * zoom,
                palette.active,
                palette.active_wash,
            );
        }
    }

    /// What the run of a network says of `part`, in words.
    pub fn state(&self, part: &Part) -> Option<String> {
        let (tokens, element) = (self.tokens?, &part.element);
        let tags = tokens.tags.get(element).map(|it| it.join("; "));
        tags.or_else(|| tokens.reasons.get(element).cloned()).or_else(|| {
            Some(match (tokens.glows.get(element)?, element) {
                (Glow::Ready, _) => "enabled".to_owned(),
                (_, Element::Drawn(Drawn::Place, _)) => "marked".to_owned(),
                _ => "has just fired".to_owned(),
            })
        })
    }

    /// The value that the trace has at a pin or a signal.
    fn value(&self, element: &Element) -> Option<&Shown> {
        match element {
            Element::Pin(pin) => self.lighting?.value(pin),
            Element::Signal { name, .. } => {
                let playback = self.view.focus.playback.as_ref()?;
                let is_shown = playback.has_ticks() && playback.design == self.view.focus.design();
                is_shown.then(|| playback.current().values.iter().find(|it| it.name == *name))?
            }
            _ => None,
        }
    }

    /// An instance shows the verdict of its design. Lines show theirs unless they are proved.
    fn status(&self, part: &Part) -> Option<Status> {
        let (session, design) = (self.view.session, self.view.focus.design());
        session.results()?;
        if let Element::Field(place) = &part.element {
            let mut owner = place.clone();
            // The verdict of a machine's invariant is kept beside its text, and not under it.
            owner.keys.pop_if(|it| it == "holds");
            return session.status_at(&owner);
        }
        let own = session.status_at(&part.element.place(design)?);
        match &part.element {
            Element::Instance(name) | Element::Drawn(Drawn::Member, name) => {
                let instance = self.view.document.designs.get(design)?.instances()?.get(name)?;
                let used = session.status_at(&place::design(&instance.design));
                own.into_iter().chain(used).min_by_key(|status| status.rank())
            }
            Element::Connector(_) | Element::Design | Element::Drawn(Drawn::Interaction, _) => own,
            Element::Link(..) | Element::Channel(_) | Element::Drawn(..) => {
                own.filter(|it| it.is_failure())
            }
            _ => None,
        }
    }

    /// The full name of the part under the pointer, with its value or its verdict.
    pub fn explain(&self, canvas: &Response) {
        let Some(part) = self.hovered.filter(|_| self.gesture.is_none()) else { return };
        let more = match &part.element {
            Element::Handle(_) => Some("Drag to what it should call".to_owned()),
            Element::Outlet(_) => {
                Some("Drag to a place, or back to this one for a loop".to_owned())
            }
            Element::Port(_) => Some("Drag to another port, or to an interaction".to_owned()),
            Element::Pin(_) | Element::Signal { .. } => self.value(&part.element).map(|shown| {
                format!(
                    "= {}{}",
                    elide(&shown.value, 300),
                    if shown.arbitrary { " (chosen freely)" } else { "" }
                )
            }),
            element => match self.problems.get(element) {
                Some(problem) => Some(sentence(problem)),
                None => self.state(part).or(self.status(part).map(|status| status.to_string())),
            },
        };
        if more.is_some() || part.element.box_name().is_none() {
            canvas.clone().on_hover_ui_at_pointer(|ui| {
                ui.set_max_width(420.0);
                ui.label(&part.label);
                more.into_iter().for_each(|more| drop(ui.weak(more)));
            });
        }
    }
}

/// As much of `value` as has room between `pin` and the next box to its right.
fn fitted(value: &str, pin: Pos2, boxes: &[Rect]) -> String {
    let ahead =
        boxes.iter().filter(|it| it.left() > pin.x && it.expand(8.0).y_range().contains(pin.y));
    let room = ahead.map(|it| it.left() - pin.x - 14.0).fold(f32::INFINITY, f32::min);
    let mut texts = (4..=24).rev().map(|limit| elide(value, limit));
    texts.find(|text| Font::Heading.width(text) <= room).unwrap_or_else(|| elide(value, 3))
}
