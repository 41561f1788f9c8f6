//! Panning, zooming, selecting, moving, joining and dropping.

use egui::emath::TSTransform;
use egui::{CursorIcon, PointerButton, Pos2, Response, Vec2};
use tenon_project::edit::place::Drawn;
use tenon_project::edit::{Assembly, Edit};

use super::camera::Camera;
use super::joint::joint;
use crate::diagram::{Diagram, Element, Figure, Part, Tokens};
use crate::session::Order;
use crate::window::command::Command;
use crate::window::message::{self, Build, Go, Play};
use crate::window::view::View;

/// A drag that is under way.
pub enum Gesture {
    Pan,
    /// Moves the box of this name, whose centre is at this offset from the pointer.
    Move(String, Vec2),
    /// Draws a line from this element and point.
    Join(Element, Pos2),
}

/// The wheel pans, and with Ctrl it zooms about the pointer.
pub fn steer(response: &Response, camera: &mut Camera) {
    let Some(pointer) = response.hover_pos() else { return };
    let (scroll, zoom) =
        response.ctx.input(|input| (input.smooth_scroll_delta(), input.zoom_delta()));
    if zoom != 1.0 {
        camera.zoom(zoom, pointer - response.rect.center());
    } else if scroll != Vec2::ZERO {
        camera.pan(scroll);
    }
}

/// The pointer over one drawing, in one frame.
pub struct Pointer<'a> {
    pub response: &'a Response,
    pub diagram: &'a Diagram,
    pub tokens: Option<&'a Tokens>,
    pub transform: TSTransform,
}

impl<'a> Pointer<'a> {
    /// Sends what the pointer asks for, and returns the part under it.
    pub fn handle(
        &self,
        gesture: &mut Option<Gesture>,
        camera: &mut Camera,
        view: &mut View,
    ) -> Option<&'a Part> {
        let (response, design) = (self.response, view.focus.design());
        let at = response.ctx.pointer_interact_pos().unwrap_or_default();
        let under = self.part_at(at).filter(|_| response.contains_pointer());
        let is_joining_ports =
            matches!(gesture, Some(Gesture::Join(Element::Port(_) | Element::Terminal(_), _)));
        let under = under.map(|it| self.port_in(it, at).filter(|_| is_joining_ports).unwrap_or(it));
        let assemble = |assembly| Edit::Assemble(design.to_owned(), assembly);
        if response.drag_started() {
            *gesture = Some(self.start(view));
        }
        match gesture {
            Some(Gesture::Pan) => camera.pan(response.drag_delta()),
            Some(Gesture::Move(name, offset)) => {
                camera.fits = false;
                let centre = snap(self.transform.inverse() * response.rect.clamp(at) + *offset);
                let mut centres = self.diagram.centres.clone();
                if centres.insert(name.clone(), centre) != Some(centre) {
                    view.send(Build::Gesture(response.id, assemble(Assembly::Arrange(centres))));
                }
            }
            Some(Gesture::Join(from, _)) if response.drag_stopped() => {
                let joined = under.and_then(|part| joint(design, from, &part.element));
                view.messages.extend(joined.map(Into::into));
            }
            _ => {}
        }
        if !response.dragged() && gesture.take().is_some() {
            view.send(Build::EndGesture);
        }
        if let Some(part) = response.dnd_release_payload::<message::Part>() {
            view.send(Build::Drop(
                message::Part::clone(&part),
                Some(snap(self.transform.inverse() * at)),
            ));
        }
        self.click(under, view);
        let cursor = match (&*gesture, under.map(|part| &part.element)) {
            (Some(Gesture::Pan | Gesture::Move(..)), _) => Some(CursorIcon::Grabbing),
            (Some(Gesture::Join(..)), _) => Some(CursorIcon::Crosshair),
            (_, Some(element)) if element.is_grip() => Some(CursorIcon::Crosshair),
            _ => None,
        };
        cursor.into_iter().for_each(|cursor| response.ctx.set_cursor_icon(cursor));
        under
    }

    fn part_at(&self, point: Pos2) -> Option<&'a Part> {
        self.diagram.hit(self.transform.inverse() * point, (4.0 / self.transform.scaling).min(12.0))
    }

    /// The port of the instance `part` whose row is at `point`, which is easier to hit than its dot.
    fn port_in(&self, part: &Part, point: Pos2) -> Option<&'a Part> {
        let (owner, point) = (part.element.instance()?, self.transform.inverse() * point);
        let is_near = |it: &Figure| it.bounds().expand(4.0).contains(point);
        self.diagram.parts.iter().find(|it| match &it.element {
            Element::Port(port) => port.owner == *owner && (it.anchor.y - point.y).abs() <= 11.0,
            Element::Terminal(pin) => pin.owner == *owner && it.figures.iter().any(is_near),
            _ => false,
        })
    }

    fn start(&self, view: &mut View) -> Gesture {
        let origin = self.response.ctx.input(|input| input.pointer.press_origin());
        let origin = origin.filter(|_| self.response.dragged_by(PointerButton::Primary));
        let Some((origin, part)) = origin.and_then(|it| Some((it, self.part_at(it)?))) else {
            return Gesture::Pan;
        };
        match (&part.element, part.element.box_name()) {
            (element, _)
                if element.is_grip() || matches!(element, Element::Drawn(Drawn::Transition, _)) =>
            {
                let start = self.transform.inverse() * origin;
                // A port may have a dot on either side.
                let is_near = part.anchor.distance(start) < 16.0;
                Gesture::Join(element.clone(), if is_near { part.anchor } else { start })
            }
            (element, Some(name)) => {
                view.send(Go::Select(element.place(view.focus.design())));
                let centre = Pos2::from(self.diagram.centres[&*name].map(|it| it as f32));
                Gesture::Move(name.into_owned(), centre - self.transform.inverse() * origin)
            }
            _ => Gesture::Pan,
        }
    }

    fn click(&self, under: Option<&Part>, view: &mut View) {
        let (response, design) = (self.response, view.focus.design());
        let element = under.map(|part| &part.element);
        if let Some(Element::Field(place)) = element.filter(|_| response.clicked()) {
            view.send(Go::Reveal(place.clone().into()));
        } else if response.clicked() || response.secondary_clicked() {
            view.send(Go::SelectAll(Vec::from_iter(element.and_then(|it| it.place(design)))));
        }
        if response.double_clicked() {
            self.open(element, view);
        }
        response.context_menu(|ui| {
            let selected =
                view.focus.selected().last().and_then(|place| Element::at(place, design));
            if let Some(name) = selected.as_ref().and_then(Element::instance)
                && ui.button("Open its design").clicked()
            {
                view.send(Go::Into(name.clone()));
            }
            let commands = [Command::Rename, Command::Delete, Command::Fit, Command::Arrange];
            let channels = view.allows(Command::Channels).then_some(Command::Channels);
            commands.into_iter().chain(channels).for_each(|command| view.menu_item(ui, command));
        });
    }

    /// What a double click does.
    fn open(&self, element: Option<&Element>, view: &mut View) {
        let Some(design) = view.document.designs.get(view.focus.design()) else { return };
        if let Some(name) = element.and_then(Element::instance) {
            return view.send(Go::Into(name.clone()));
        }
        if let Some(action) = element.and_then(|it| self.tokens?.ready.get(it)) {
            let moment = view.session.simulation().and_then(|it| it.moment.as_ref());
            let choice = moment.and_then(|it| it.choices.iter().find(|it| it.name == *action));
            let choice = choice.filter(|_| view.session.can_play());
            return view
                .messages
                .extend(choice.map(|it| Play::Order(Order::Fire(it.clone())).into()));
        }
        match element {
            Some(Element::Drawn(Drawn::Wire, _)) => {}
            Some(Element::Drawn(..)) => view.send(Command::Rename),
            Some(Element::Design) => {
                let source = design.sources().first().map(|it| view.session.folder().join(it));
                view.messages.extend(source.map(|it| Go::Source(it).into()));
            }
            None if design.machine().is_some() => {
                let at = self.response.interact_pointer_pos();
                view.send(Build::Drop(
                    message::Part::Place,
                    at.map(|it| snap(self.transform.inverse() * it)),
                ));
            }
            _ => {}
        }
    }
}

fn snap(point: Pos2) -> [i32; 2] {
    [point.x, point.y].map(|it| (it / 2.0).round() as i32 * 2)
}
