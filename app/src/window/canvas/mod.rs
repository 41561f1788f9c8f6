//! The drawing of the open design, and what the pointer does with it.

mod camera;
mod drawing;
mod gesture;
mod joint;
mod marks;
mod notes;
mod paint;
mod scene;

use std::collections::HashMap;

use egui::{Align2, Rect, Response, Sense, Ui, WidgetInfo, WidgetType};
pub use paint::connector_icon;

use tenon_core::source::{Origin, Place};
use tenon_project::document::{Design, Table};
use tenon_project::edit::place::{self, Drawn};

pub use self::camera::Camera;
use self::drawing::Drawing;
use self::gesture::Gesture;
pub use self::gesture::steer;
use self::scene::Scene;
use super::theme::palette;
use super::view::View;
use crate::diagram::{Element, INPUTS, OUTPUTS};
use crate::session::Wake;

/// What the canvas remembers between frames.
#[derive(Default)]
pub struct Canvas {
    cameras: HashMap<String, Camera>,
    drawing: Drawing,
    /// What to bring into sight, once it is drawn.
    sought: Option<Place>,
    gesture: Option<Gesture>,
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
            self.sought = Some(place.clone());
        }
        self.drawing.refresh(view, wake);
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
        let in_sight = camera.transform(screen, diagram.bounds).inverse() * screen;
        if let Some(place) = self.sought.take()
            && let Some(part) = Element::at(&place, design).and_then(|it| diagram.part(&it))
            && !in_sight.contains(part.anchor)
        {
            camera.look_at(part.anchor);
        }
        // The boxes of new ports are placed beside the others, where they may be out of sight.
        let ports = [INPUTS, OUTPUTS].map(|name| diagram.centres.get(name));
        let is_hidden = |centre: &[i32; 2]| !in_sight.contains(centre.map(|it| it as f32).into());
        let had = std::mem::replace(&mut camera.ports, ports.map(|it| it.is_some()));
        camera.fits |=
            ports.into_iter().zip(had).any(|(now, had)| !had && now.is_some_and(is_hidden));
        gesture::steer(&response, camera);
        let transform = camera.transform(screen, diagram.bounds);
        let tokens = self.drawing.marks.tokens.as_ref();
        let pointer = gesture::Pointer { response: &response, diagram, tokens, transform };
        let hovered = pointer.handle(&mut self.gesture, camera, view);

        let selected = view.focus.selection.as_ref().and_then(|place| Element::at(place, design));
        let lighting = self.drawing.lighting.as_ref();
        let scene = Scene {
            view,
            diagram,
            transform,
            selected,
            problems: problems(view),
            hovered,
            lighting,
            tokens,
            gesture: self.gesture.as_ref(),
        };
        scene.paint(ui, screen);
        scene.explain(&response);
        describe(ui, &response, &scene);
        self.drawing.marks.chooser(ui, view, screen);
    }
}

/// The first problem of each element of the open design. An instance in a system has its design's.
fn problems<'a>(view: &View<'a>) -> HashMap<Element, &'a str> {
    let design = view.focus.design();
    let problems = view.session.problems().iter().rev().filter_map(|problem| {
        let Origin::Project(place) = &problem.origin else { return None };
        Some((Element::at(place, design)?, problem.message.as_str()))
    });
    // An end that names no instance has no wire, so its hub shows the problem too.
    let problems = problems.flat_map(|(element, message)| {
        let hub = match &element {
            Element::End(name, _) => Some(Element::Drawn(Drawn::Interaction, name.clone())),
            _ => None,
        };
        hub.into_iter().chain([element]).map(move |it| (it, message))
    });
    let members = view.document.designs.get(design).and_then(|it| it.system());
    let faulty: HashMap<_, _> = (view.session.problems().iter().rev())
        .filter_map(|problem| {
            let Origin::Project(place) = &problem.origin else { return None };
            Some((place::design_of(place)?, problem.message.as_str()))
        })
        .collect();
    let members = members.into_iter().filter(|_| !faulty.is_empty()).flat_map(|it| &it.instances);
    let inherited = members.filter_map(|(name, it)| {
        Some((Element::Drawn(Drawn::Member, name.clone()), *faulty.get(&*it.design)?))
    });
    let problems = inherited.chain(problems);
    let first = view.session.problems().first().filter(|_| view.document.designs.len() == 1);
    let whole = place::design(design);
    let own = view.session.problems_within(&whole).next().or(first);
    problems.chain(own.map(|it| (Element::Design, it.message.as_str()))).collect()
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
    for part in diagram.parts.iter().filter(|part| canvas.rect.intersects(transform * part.bounds))
    {
        let area = if part.element.box_name().is_some() || part.element == Element::Design {
            part.body().unwrap_or(part.bounds)
        } else {
            Rect::from_pos(part.anchor).expand(4.0)
        };
        let response = ui.interact(transform * area, canvas.id.with(&part.element), Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Image, true, &part.label));
        if let Some(state) = scene.state(part) {
            let response = ui.interact(transform * area, response.id.with("state"), Sense::hover());
            let label = format!("{}: {state}", part.label);
            response.widget_info(|| WidgetInfo::labeled(WidgetType::Image, true, &label));
        }
    }
}
