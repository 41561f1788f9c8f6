//! The drawing of the open composite, and what the pointer does with it.

mod camera;
mod gesture;
mod paint;
mod scene;

use std::collections::HashMap;
use std::sync::Arc;

use egui::emath::TSTransform;
use egui::{Align2, Rect, Response, Sense, Ui, WidgetInfo, WidgetType};
pub use paint::connector_icon;
use tenon_core::run::Trace;
use tenon_core::source::Origin;
use tenon_project::document::{Document, Table};

pub use self::camera::Camera;
use self::gesture::Gesture;
use self::scene::Scene;
use super::theme::palette;
use super::view::View;
use crate::diagram::{self, Diagram, Element, Lighting};

/// A drawing, with what it was made from.
struct Drawn {
    document: Arc<Document>,
    design: String,
    channels: bool,
    diagram: Option<Diagram>,
    lighting: Option<Lighting>,
    lit_by: Option<(Arc<Trace>, usize)>,
}

/// What the canvas remembers between frames.
#[derive(Default)]
pub struct Canvas {
    cameras: HashMap<String, Camera>,
    drawn: Option<Drawn>,
    gesture: Option<Gesture>,
}

impl Canvas {
    /// The camera on `design`.
    pub fn camera(&mut self, design: &str) -> &mut Camera {
        self.cameras.entry(design.to_owned()).or_default()
    }

    /// Where the boxes were last drawn.
    pub fn centres(&self) -> Table<[i32; 2]> {
        let diagram = self.drawn.as_ref().and_then(|drawn| drawn.diagram.as_ref());
        diagram.map(|diagram| diagram.centres.clone()).unwrap_or_default()
    }

    pub fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let (screen, response) =
            ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Panel, true, "Canvas"));
        let design = view.focus.design();
        let drawn = refresh(&mut self.drawn, view);
        let Some(diagram) = &drawn.diagram else {
            return advise(
                ui,
                screen,
                "This is where a composite is drawn.\nDouble-click one on the left, or create one with +.",
            );
        };
        if diagram.parts.is_empty() {
            advise(
                ui,
                screen,
                "Drag designs and connectors here from the left.\nThen drag from the dot under a connector to what it calls.",
            );
        }
        let camera = self.cameras.entry(design.to_owned()).or_default();
        let in_sight = camera.transform(screen, diagram.bounds).inverse() * screen;
        if let Some(Origin::Project(place)) = &view.focus.reveal
            && let Some(part) = Element::at(place, design).and_then(|it| diagram.part(&it))
            && !in_sight.contains(part.anchor)
        {
            camera.look_at(part.anchor);
        }
        gesture::steer(&response, camera);
        let transform = camera.transform(screen, diagram.bounds);
        let pointer = gesture::Pointer { response: &response, diagram, transform };
        let hovered = pointer.handle(&mut self.gesture, camera, view);

        let selected = view.focus.selection.as_ref().and_then(|place| Element::at(place, design));
        let lighting = drawn.lighting.as_ref();
        let scene = Scene {
            view,
            diagram,
            transform,
            selected,
            hovered,
            lighting,
            gesture: self.gesture.as_ref(),
        };
        scene.paint(ui, screen);
        scene.explain(&response);
        describe(ui, &response, diagram, transform);
    }
}

/// The drawing for this frame, made afresh only if what it shows has changed.
fn refresh<'a>(drawn: &'a mut Option<Drawn>, view: &View) -> &'a Drawn {
    let (document, design, channels) =
        (view.session.document(), view.focus.design(), !view.focus.hide_channels);
    drawn.take_if(|it| {
        !Arc::ptr_eq(&it.document, document) || it.design != design || it.channels != channels
    });
    let drawn = drawn.get_or_insert_with(|| Drawn {
        document: document.clone(),
        design: design.to_owned(),
        channels,
        diagram: diagram::draw(document, design, channels),
        lighting: None,
        lit_by: None,
    });
    let playback = view.focus.playback.as_ref();
    let wanted = playback.map(|it| (Arc::as_ptr(&it.trace), it.step));
    if wanted != drawn.lit_by.as_ref().map(|(trace, step)| (Arc::as_ptr(trace), *step)) {
        drawn.lit_by = playback.map(|it| (it.trace.clone(), it.step));
        drawn.lighting = playback.and_then(|it| {
            Lighting::new(document, &it.design, &it.trace.steps[..=it.step], design)
        });
    }
    drawn
}

fn advise(ui: &Ui, screen: Rect, text: &str) {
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
fn describe(ui: &Ui, canvas: &Response, diagram: &Diagram, transform: TSTransform) {
    if ui.ctx().accesskit_node_builder(canvas.id, |_| ()).is_none() {
        return;
    }
    for part in diagram.parts.iter().filter(|part| canvas.rect.intersects(transform * part.bounds))
    {
        let area = if part.element.box_name().is_some() {
            part.bounds
        } else {
            Rect::from_pos(part.anchor).expand(4.0)
        };
        let response = ui.interact(transform * area, canvas.id.with(&part.element), Sense::hover());
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Image, true, &part.label));
    }
}
