//! What is written on and about the parts in sight: values, states, verdicts and tooltips.

use egui::{Align, Pos2, Rect, Response, vec2};
use tenon_core::run::Shown;
use tenon_project::edit::place::{self, Drawn};

use super::gesture::Gesture;
use super::paint::Brush;
use super::scene::Scene;
use crate::diagram::{Element, Font, Glow, Part, elide};
use crate::session::Status;
use crate::window::pen::Screen;
use crate::window::widgets::{paint_badge, sentence};

impl Scene<'_> {
    /// Adds the value, the state or the verdict of `part`, clear of the `boxes`.
    pub fn annotate(&self, brush: &Brush<Screen>, part: &Part, boxes: &[Rect]) {
        let (at, zoom, palette) =
            (self.transform * part.anchor, self.transform.scaling, brush.palette);
        if let Some(lines) = self.tokens.and_then(|it| it.tag(part)).filter(|_| zoom > 0.3) {
            self.tag(brush, part, lines);
        }
        if let Some(shown) = self.value(&part.element).filter(|_| zoom > 0.3) {
            let (gap, align) = match &part.element {
                Element::Pin(pin) if !pin.is_source() => return,
                Element::Signal { is_input: true, .. } => (-5.0, Align::Max),
                _ => (5.0, Align::Min),
            };
            let ink = if shown.arbitrary { palette.doubt } else { palette.active };
            let text = fitted(&shown.value, part.anchor, if gap < 0.0 { &[] } else { boxes });
            brush.tag(
                (at + vec2(gap * zoom, 0.0), align),
                &text,
                13.5 * zoom,
                ink,
                palette.active_wash,
            );
        } else if let Some(status) = self.status(part) {
            paint_badge(brush.pen.painter, palette, at, (9.0 * zoom).clamp(6.0, 12.0), status);
        }
    }

    /// Writes `lines` under an instance, and beside anything else.
    fn tag(&self, brush: &Brush<Screen>, part: &Part, lines: &[String]) {
        let (zoom, palette) = (self.transform.scaling, brush.palette);
        let (start, align, letters) = match part.element.instance() {
            Some(_) => (
                part.bounds.center_bottom() + vec2(0.0, 15.0),
                Align::Center,
                (part.bounds.width() / 7.0) as usize + 10,
            ),
            None => match part.element {
                Element::Drawn(Drawn::Wire, _) => (part.anchor, Align::Center, 20),
                Element::Terminal(_) if part.anchor.x < part.bounds.center().x => {
                    (part.anchor - vec2(9.0, 0.0), Align::Max, 9)
                }
                Element::Terminal(_) => (part.anchor + vec2(9.0, 0.0), Align::Min, 9),
                _ => (part.anchor + vec2(4.0, 0.0), Align::Min, 9),
            },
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

    /// What a line that is being dragged, or else the run of a network, says of `part` in words.
    pub fn state(&self, part: &Part) -> Option<String> {
        if let Some(Gesture::Join(targets, _)) = self.gesture {
            return targets.is_lit(&part.element).then(|| "can be joined".to_owned());
        }
        let (tokens, element) = (self.tokens?, &part.element);
        let tags = tokens.tag(part).map(|it| it.join("; "));
        tags.or_else(|| tokens.reasons.get(element).cloned()).or_else(|| {
            Some(
                match (
                    tokens
                        .glow(part)
                        .filter(|_| !matches!(element, Element::End(..) | Element::Inner(..)))?,
                    element,
                ) {
                    (Glow::Ready, _) => "enabled; a double click fires it".to_owned(),
                    (_, Element::Drawn(Drawn::Place, _)) => "marked".to_owned(),
                    (_, Element::Terminal(_) | Element::Drawn(Drawn::Wire, _)) => "true".to_owned(),
                    _ => "has just fired".to_owned(),
                },
            )
        })
    }

    /// The value that the trace has at a pin or a signal.
    fn value(&self, element: &Element) -> Option<&Shown> {
        match element {
            Element::Pin(pin) => self.lighting?.value(pin),
            Element::Signal { name, .. } => {
                let playback = self.view.focus.playback.as_ref()?;
                let is_shown = playback.has_ticks() && playback.design == self.view.focus.design();
                // With temporal contracts, a signal is named after its design.
                let is_it = |it: &&Shown| {
                    it.name == *name || it.name == format!("{}.{name}", playback.design)
                };
                is_shown.then(|| playback.current().values.iter().find(is_it))?
            }
            _ => None,
        }
    }

    /// An instance shows the verdict of its design. Lines show theirs unless they are proved.
    fn status(&self, part: &Part) -> Option<Status> {
        let (session, design) = (self.view.session, self.view.focus.design());
        session.results().filter(|_| !part.element.is_grip())?;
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
            Element::Corner(_) => return,
            Element::Handle(_) => Some("Drag to what it should call".to_owned()),
            Element::Outlet(_) => {
                Some("Drag to a place, or back to this one for a loop".to_owned())
            }
            Element::Port(_) => Some("Drag to another port, or to an interaction".to_owned()),
            Element::Terminal(pin) => self.state(part).or_else(|| {
                let ty = if pin.ty.is_empty() { "A message" } else { &pin.ty };
                Some(format!("{ty}. Drag to another pin, or to an instance that is to get one"))
            }),
            Element::Pin(_) | Element::Signal { .. } => self.value(&part.element).map(|shown| {
                format!(
                    "= {}{}",
                    elide(&shown.value, 300),
                    if shown.arbitrary { " (chosen freely)" } else { "" }
                )
            }),
            element => match self.faults.of(element, self.view) {
                Some(problem) => Some(sentence(problem)),
                None => self.state(part).or(self.status(part).map(|status| status.to_string())),
            },
        };
        if more.is_some() || !part.element.is_box() {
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
