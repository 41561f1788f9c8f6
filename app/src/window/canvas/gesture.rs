//! Drags: panning, selecting with a frame, moving, resizing, joining and dropping.

use std::sync::Arc;

use egui::emath::TSTransform;
use egui::{CursorIcon, Key, PointerButton, Pos2, Rect, Response, Vec2};
use tenon_project::edit::place::Drawn;

use super::arrange::Arrangement;
use super::camera::Camera;
use super::joint::joint;
use super::selection::Selection;
use super::snap::{on_grid, snap};
use super::targets::Targets;
use super::update::Draw;
use crate::diagram::{Diagram, Element, Figure, Part, Tokens, note};
use crate::window::message::{self, Build};
use crate::window::view::View;

/// How near a box snaps to a guide, on the screen.
const GUIDE_REACH: f32 = 6.0;
/// How far a drag beyond the edge of the canvas scrolls it in one frame, at most.
const MOST_SCROLL: f32 = 14.0;

/// A drag that is under way. The document changes only when it ends.
pub enum Gesture {
    Pan,
    /// Draws a frame from the first point to the second.
    Enclose([Pos2; 2]),
    Move(Box<Move>),
    /// Draws a line from this point to one of the targets.
    Join(Box<Targets>, Pos2),
}

/// Boxes that are being moved, or a note that is being resized.
pub struct Move {
    from: Pos2,
    /// The box under the pointer, which is the one that snaps.
    grabbed: Rect,
    resizes: bool,
    start: Arrangement,
    /// For each box of the drawing, whether it stays.
    stays: Vec<bool>,
    pub now: Arc<Arrangement>,
    pub guides: Vec<[Pos2; 2]>,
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
        selection: &mut Selection,
        view: &mut View,
    ) -> Option<&'a Part> {
        let response = self.response;
        let at = response.ctx.pointer_interact_pos().unwrap_or_default();
        let point = self.transform.inverse() * response.rect.clamp(at);
        if response.drag_started() {
            *gesture = Some(self.start(selection, view));
        }
        if response.ctx.input(|input| input.key_pressed(Key::Escape)) {
            *gesture = None;
        }
        let points =
            response.contains_pointer() && matches!(gesture, None | Some(Gesture::Join(..)));
        let under = points.then(|| self.part_at(at)).flatten();
        let under = match gesture {
            Some(Gesture::Join(targets, _)) => under.map(|it| self.aim(&targets.from, it, point)),
            _ => under,
        };
        match gesture {
            Some(Gesture::Pan) => camera.pan(response.drag_delta()),
            Some(Gesture::Enclose(corners)) => corners[1] = point,
            Some(Gesture::Move(moving)) => self.drag(moving, point),
            _ => {}
        }
        if gesture.as_ref().is_some_and(|it| !matches!(it, Gesture::Pan)) {
            self.scroll_towards(at, camera);
        }
        camera.fits &= !matches!(gesture, Some(Gesture::Move(_)));
        if let Some(ended) = gesture.take_if(|_| !response.dragged()) {
            self.end(ended, under, selection, view);
        }
        if let Some(part) = response.dnd_release_payload::<message::Part>() {
            view.send(Build::Drop(message::Part::clone(&part), Some(self.spot(point))));
        }
        self.click(under, selection, view);
        let cursor = match (&*gesture, under.map(|part| &part.element)) {
            (Some(Gesture::Move(it)), _) if it.resizes => Some(CursorIcon::ResizeNwSe),
            (Some(Gesture::Pan | Gesture::Move(_)), _) => Some(CursorIcon::Grabbing),
            (Some(_), _) => Some(CursorIcon::Crosshair),
            _ if response.hovered() && self.holds_space() => Some(CursorIcon::Grab),
            (_, Some(Element::Corner(_))) => Some(CursorIcon::ResizeNwSe),
            (_, Some(element)) if element.is_grip() => Some(CursorIcon::Crosshair),
            _ => None,
        };
        cursor.into_iter().for_each(|cursor| response.ctx.set_cursor_icon(cursor));
        under
    }

    /// Whether a click or a frame adds to the selection.
    pub fn extends(&self) -> bool {
        self.response.ctx.input(|input| input.modifiers.shift || input.modifiers.command)
    }

    /// Where a thing that is put down at `point` goes.
    pub fn spot(&self, point: Pos2) -> [i32; 2] {
        let point = if self.snaps() { on_grid(point) } else { point.round() };
        [point.x as i32, point.y as i32]
    }

    fn snaps(&self) -> bool {
        self.response.ctx.input(|input| !input.modifiers.alt && !input.modifiers.command)
    }

    fn holds_space(&self) -> bool {
        self.response.ctx.input(|input| input.key_down(Key::Space))
    }

    fn part_at(&self, point: Pos2) -> Option<&'a Part> {
        self.diagram.hit(self.transform.inverse() * point, (4.0 / self.transform.scaling).min(12.0))
    }

    /// What a line `from` a pin or a port is aimed at over `part`. The name of one is easier to
    /// hit than its dot.
    fn aim(&self, from: &Element, part: &'a Part, point: Pos2) -> &'a Part {
        let is_near = |it: &Figure| it.bounds().expand(4.0).contains(point);
        let is_aimed_at = |it: &&Part| match (from, &it.element) {
            (Element::Port(_), Element::Port(port)) => {
                part.element.instance() == Some(&port.owner)
                    && (it.anchor.y - point.y).abs() <= 11.0
            }
            (Element::Terminal(_), Element::Terminal(_)) | (Element::Pin(_), Element::Pin(_)) => {
                it.bounds.expand(4.0).contains(point) && it.figures.iter().any(is_near)
            }
            _ => false,
        };
        let mut candidates = self.diagram.parts.iter().take_while(|_| part.element.is_box());
        candidates.find(is_aimed_at).unwrap_or(part)
    }

    fn start(&self, selection: &mut Selection, view: &mut View) -> Gesture {
        let origin = self.response.ctx.input(|input| input.pointer.press_origin());
        let draws = self.response.dragged_by(PointerButton::Primary) && !self.holds_space();
        let Some(origin) = origin.filter(|_| draws) else { return Gesture::Pan };
        let from = self.transform.inverse() * origin;
        let Some(part) = self.part_at(origin) else { return Gesture::Enclose([from; 2]) };
        let element = &part.element;
        // Far out, dots are not drawn, and only their boxes can be grabbed.
        let is_grip = element.is_grip() && self.transform.scaling >= super::scene::DETAIL_ZOOM;
        if is_grip || matches!(element, Element::Drawn(Drawn::Transition, _)) {
            // A port may have a dot on either side.
            let start = if part.anchor.distance(from) < 16.0 { part.anchor } else { from };
            return Gesture::Join(Targets::new(element.clone()).into(), start);
        }
        let whole = selection.whole(element).and_then(|it| self.diagram.boxes.get_key_value(&it));
        let Some((whole, &grabbed)) = whole else { return Gesture::Enclose([from; 2]) };
        let resizes = matches!(element, Element::Corner(_));
        if resizes || !selection.elements.contains(whole) {
            let adds = !resizes && self.response.ctx.input(|input| input.modifiers.shift);
            view.send(if adds {
                selection.add([whole.clone()])
            } else {
                selection.set([whole.clone()])
            });
        }
        let start = Arrangement::new(view.focus.design(), &self.diagram.boxes, &selection.elements);
        let mut stays = vec![true; start.boxes.len()];
        start.areas.iter().for_each(|it| stays[it.0] = false);
        let now = start.map(|it| it).into();
        Gesture::Move(Move { from, grabbed, resizes, start, stays, now, guides: vec![] }.into())
    }

    fn drag(&self, moving: &mut Move, to: Pos2) {
        let mut by = to - moving.from;
        moving.guides.clear();
        if self.snaps() && moving.resizes {
            by = on_grid(moving.grabbed.max + by) - moving.grabbed.max;
        } else if self.snaps() {
            let in_sight = self.transform.inverse() * self.response.rect;
            let others = moving.start.boxes.values().zip(&moving.stays);
            let others = others.filter(|it| *it.1 && it.0.intersects(in_sight)).map(|it| *it.0);
            let snap =
                snap(moving.grabbed.translate(by), others, GUIDE_REACH / self.transform.scaling);
            (by, moving.guides) = (by + snap.by, snap.guides);
        }
        let now = moving.start.map(|area| match moving.resizes {
            true => Rect::from_min_size(area.min, (area.size() + by.round()).max(note::LEAST)),
            false => area.translate(by.round()),
        });
        if now.areas.first() != moving.now.areas.first() {
            moving.now = now.into();
            self.response.ctx.request_repaint();
        }
    }

    /// Scrolls while the pointer is `at` a point beyond the canvas.
    fn scroll_towards(&self, at: Pos2, camera: &mut Camera) {
        let beyond = self.response.rect.clamp(at) - at;
        if beyond != Vec2::ZERO && self.response.dragged() {
            camera.pan((beyond / 4.0).clamp(Vec2::splat(-MOST_SCROLL), Vec2::splat(MOST_SCROLL)));
            self.response.ctx.request_repaint();
        }
    }

    fn end(
        &self,
        gesture: Gesture,
        under: Option<&Part>,
        selection: &mut Selection,
        view: &mut View,
    ) {
        match gesture {
            Gesture::Pan => {}
            Gesture::Enclose(corners) => {
                let frame = Rect::from_points(&corners);
                let boxes = self.diagram.boxes.iter().filter(|it| it.1.intersects(frame));
                let boxes = boxes.map(|it| it.0.clone());
                view.send(if self.extends() { selection.add(boxes) } else { selection.set(boxes) });
            }
            Gesture::Move(moving) => view.send(Draw::Arrange(moving.now)),
            Gesture::Join(targets, _) => {
                let to = under.map(|part| &part.element);
                let joined = to.and_then(|to| joint(view.focus.design(), &targets.from, to).ok());
                view.messages.extend(joined.map(Into::into));
            }
        }
    }
}
