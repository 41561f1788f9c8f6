//! The drawing of the open design, and what the pointer does with it.

mod arrange;
mod camera;
mod click;
mod drawing;
mod faults;
mod gesture;
mod joint;
mod marks;
mod minimap;
mod overlay;
mod paint;
mod picture;
mod remarks;
mod scene;
mod selection;
mod sketch;
mod snap;
mod targets;
mod update;
mod writing;

use std::collections::HashMap;

use egui::{Align2, Pos2, Rect, Response, Sense, Ui, WidgetInfo, WidgetType};
use tenon_core::source::Origin;
use tenon_project::document::{Design, Table};

pub use self::camera::Camera;
use self::drawing::Drawing;
use self::faults::Faults;
use self::gesture::Gesture;
pub use self::gesture::steer;
pub use self::paint::connector_icon;
pub use self::picture::picture;
use self::scene::Scene;
use self::selection::Selection;
pub use self::update::Draw;
use self::writing::Writing;
use super::theme::palette;
use super::view::View;
use crate::diagram::{Diagram, Element, INPUTS, OUTPUTS};
use crate::session::Wake;

/// Names can be read from this zoom on.
const LEGIBLE_ZOOM: f32 = 0.25;

/// Of more parts in sight, a screen reader is told only of this many boxes.
const MOST_DESCRIBED: usize = 2000;

/// What the canvas remembers between frames.
#[derive(Default)]
pub struct Canvas {
    cameras: HashMap<String, Camera>,
    drawing: Drawing,
    faults: Faults,
    selection: Selection,
    /// What to bring into sight, once it is drawn.
    sought: Option<Element>,
    gesture: Option<Gesture>,
    writing: Option<Writing>,
    /// Where a command puts a new thing: at the pointer or its menu, or else in the middle.
    spot: Pos2,
    hides_minimap: bool,
}

impl Canvas {
    /// The camera on `design`.
    pub fn camera(&mut self, design: &str) -> &mut Camera {
        self.cameras.entry(design.to_owned()).or_default()
    }

    /// Where the boxes were last drawn.
    pub fn centres(&self) -> Table<[i32; 2]> {
        self.drawing.diagram.as_ref().map(|it| it.centres.clone()).unwrap_or_default()
    }

    /// Whether a newer drawing is being made.
    pub fn is_busy(&self) -> bool {
        self.drawing.is_busy()
            || matches!(&self.gesture, Some(Gesture::Join(it, _)) if it.is_busy())
    }

    pub fn show(&mut self, ui: &mut Ui, view: &mut View, wake: &Wake) {
        if let Some(bridge) =
            view.document.designs.get(view.focus.design()).and_then(|it| it.bridge())
        {
            self.drawing = Drawing::default();
            return super::inspector::bridge_tables(ui, view, bridge);
        }
        let (screen, response) =
            ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Panel, true, "Canvas"));
        let design = view.focus.design();
        if let Some(Origin::Project(place)) = &view.focus.reveal {
            self.sought = Element::at(place, design);
            if let Some(Element::Note(key)) = &self.sought {
                self.writing = Some(Writing::new(key.clone()));
            }
        }
        // A shortcut may open another design in the middle of a drag.
        self.gesture.take_if(|_| self.drawing.design != design);
        let moved = if let Some(Gesture::Move(it)) = &self.gesture { Some(&it.now) } else { None };
        self.drawing.refresh(view, moved, wake);
        self.faults.refresh(view);
        if moved.is_none() {
            self.selection.follow(view.focus);
        }
        let Some(diagram) = &self.drawing.diagram else {
            if self.is_busy() {
                return;
            }
            return advise(
                ui,
                screen,
                "This is where a composite is drawn.\nDouble-click one on the left, or create one with +.",
            );
        };
        if diagram.parts.is_empty() {
            advise(ui, screen, view.document.designs.get(design).map_or("", |it| first_steps(it)));
        }
        let camera = self.cameras.entry(design.to_owned()).or_default();
        keep_in_sight(camera, screen, diagram, self.sought.take_if(|_| !self.drawing.is_busy()));
        gesture::steer(&response, camera);
        let transform = camera.transform(screen, diagram.bounds);
        let in_sight = transform.inverse() * screen;
        if !response.context_menu_opened() {
            self.spot =
                response.hover_pos().map_or(in_sight.center(), |it| transform.inverse() * it);
        }
        let tokens = self.drawing.marks.tokens.as_ref();
        let pointer = gesture::Pointer { response: &response, diagram, tokens, transform };
        let hovered = pointer.handle(&mut self.gesture, camera, &mut self.selection, view);
        if let Some(Gesture::Join(targets, _)) = &mut self.gesture {
            let near = diagram.parts.iter().take_while(|_| transform.scaling >= scene::DETAIL_ZOOM);
            let near = near.filter(|it| it.bounds.intersects(in_sight));
            targets.refresh(hovered.into_iter().chain(near), view, wake);
        }

        let scene = Scene {
            view,
            diagram,
            transform,
            selected: &self.selection.elements,
            faults: &self.faults,
            hovered,
            lighting: self.drawing.lighting.as_ref(),
            tokens,
            gesture: self.gesture.as_ref(),
        };
        scene.paint(ui, screen);
        scene.explain(&response);
        describe(ui, &response, &scene);
        self.writing.take_if(|it| !it.show(ui, view, diagram, (screen, transform)));
        if !self.hides_minimap {
            minimap::show(ui, (screen, in_sight), diagram, &self.selection, camera);
        }
        self.drawing.marks.chooser(ui, view, screen);
    }
}

/// Turns the `camera` to what is `sought`, and to new ports.
fn keep_in_sight(camera: &mut Camera, screen: Rect, diagram: &Diagram, sought: Option<Element>) {
    let transform = camera.transform(screen, diagram.bounds);
    let in_sight = transform.inverse() * screen;
    match sought.and_then(|it| diagram.part(&it)) {
        Some(part) if transform.scaling < LEGIBLE_ZOOM => {
            camera.frame(Rect::from_pos(part.anchor).expand(300.0))
        }
        Some(part) if !in_sight.contains(part.anchor) => camera.look_at(part.anchor),
        _ => {}
    }
    // The boxes of new ports are placed beside the others, where they may be partly out of sight.
    const PORTS_REACH: f32 = 90.0;
    let ports = [INPUTS, OUTPUTS].map(|name| diagram.centres.get(name));
    let inner = in_sight.shrink(PORTS_REACH);
    let is_hidden = |centre: &[i32; 2]| !inner.contains(centre.map(|it| it as f32).into());
    let had = std::mem::replace(&mut camera.ports, ports.map(|it| it.is_some()));
    camera.fits |= ports.into_iter().zip(had).any(|(now, had)| !had && now.is_some_and(is_hidden));
}

fn first_steps(design: &Design) -> &'static str {
    if design.machine().is_some_and(|it| it.is_abstract) {
        "This machine is abstract: it does whatever its contracts allow."
    } else if design.machine().is_some() {
        "Double-click here to add a place.\nThen drag from the dot under it to a place, for a transition."
    } else if design.system().is_some() {
        "Drag state machines, hardware, bridges and systems here from the left.\nThen drag from port to port for an interaction, or from pin to pin for a wire."
    } else {
        "Drag designs and connectors here from the left.\nThen drag from the dot under a connector to what it calls."
    }
}

/// Says what to do, in the middle of an empty `screen`.
pub fn advise(ui: &Ui, screen: Rect, text: &str) {
    for (index, line) in text.lines().enumerate() {
        let at = screen.center() + egui::vec2(0.0, 24.0 * index as f32 - 12.0);
        ui.painter().text(
            at,
            Align2::CENTER_CENTER,
            line,
            egui::FontId::proportional(14.0),
            palette(ui).weak,
        );
    }
}

/// Tells a screen reader, if one is listening, what is in sight.
fn describe(ui: &Ui, canvas: &Response, scene: &Scene) {
    let Scene { diagram, transform, .. } = *scene;
    if ui.ctx().accesskit_node_builder(canvas.id, |_| ()).is_none() {
        return;
    }
    let in_sight = diagram.parts.iter().filter(|it| canvas.rect.intersects(transform * it.bounds));
    let is_crowded = in_sight.clone().nth(MOST_DESCRIBED).is_some();
    for part in in_sight.filter(|it| !is_crowded || it.element.is_box()).take(MOST_DESCRIBED) {
        let area = if part.element.is_box() || part.element == Element::Design {
            part.body().unwrap_or(part.bounds)
        } else {
            Rect::from_pos(part.anchor).expand(4.0)
        };
        let response = ui.interact(transform * area, canvas.id.with(&part.element), Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Image, true, &part.label));
        let is_selected = scene.selected.contains(&part.element);
        ui.ctx().accesskit_node_builder(response.id, |node| node.set_selected(is_selected));
        if let Some(state) = scene.state(part) {
            let response = ui.interact(transform * area, response.id.with("state"), Sense::hover());
            let label = format!("{}: {state}", part.label);
            response.widget_info(|| WidgetInfo::labeled(WidgetType::Image, true, &label));
        }
    }
}
