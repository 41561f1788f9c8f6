//! What a gesture draws over the parts.

use egui::emath::TSTransform;
use egui::{Align, Id, LayerId, Mesh, Order, Pos2, Rect, Shape, Stroke, StrokeKind, Ui, vec2};

use super::gesture::{Gesture, Move};
use super::joint::Prospect;
use super::paint::Brush;
use super::scene::Scene;
use super::snap::GRID;
use crate::window::message::Part;
use crate::window::theme::palette;
use crate::window::widgets::sentence;

/// The dots of the grid are at least this far apart on the screen.
const LEAST_PITCH: f32 = 18.0;
/// Of more moved boxes than this, only a sample casts a shadow.
const MOST_SHADOWS: usize = 2000;

impl Scene<'_> {
    /// Shows the grid while boxes are moved.
    pub fn underlay(&self, ui: &Ui, screen: Rect) {
        let Some(Gesture::Move(_)) = self.gesture else { return };
        let zoom = self.transform.scaling;
        let pitch = GRID * (LEAST_PITCH / (GRID * zoom)).ceil();
        let first =
            self.transform * ((self.transform.inverse() * screen.min / pitch).ceil() * pitch);
        let steps = |axis: usize| {
            let count = (screen.size()[axis] / (pitch * zoom)) as usize + 1;
            (0..count).map(move |it| (first[axis] + it as f32 * pitch * zoom).round())
        };
        let mut mesh = Mesh::default();
        for at in steps(0).flat_map(|x| steps(1).map(move |y| Pos2::new(x, y))) {
            mesh.add_colored_rect(Rect::from_pos(at).expand(0.75), palette(ui).border);
        }
        ui.painter_at(screen).add(mesh);
    }

    pub fn overlay(&self, ui: &Ui, screen: Rect) {
        let (painter, palette) = (ui.painter_at(screen), palette(ui));
        let Some(pointer) = ui.ctx().pointer_interact_pos() else { return };
        match self.gesture {
            Some(Gesture::Enclose(corners)) => {
                let (frame, wash) =
                    (Rect::from_points(corners), palette.accent.gamma_multiply(0.1));
                painter.rect(
                    self.transform * frame,
                    2.0,
                    wash,
                    (1.0, palette.accent),
                    StrokeKind::Inside,
                );
            }
            Some(Gesture::Move(moving)) => self.moving(ui, screen, moving),
            Some(Gesture::Join(targets, start)) => {
                let (colour, reason) =
                    match self.hovered.and_then(|it| targets.prospect(&it.element)) {
                        Some(Prospect::Illegal(reason)) => (palette.bad, Some(reason)),
                        Some(Prospect::Doubtful(reason)) => (palette.doubt, Some(reason)),
                        _ => (palette.accent, None),
                    };
                let (ends, stroke) = ([self.transform * *start, pointer], Stroke::new(1.5, colour));
                painter.extend(Shape::dashed_line(&ends, stroke, 6.0, 4.0));
                if let Some(reason) = reason {
                    let area = egui::Area::new(Id::new("objection")).order(Order::Tooltip);
                    area.interactable(false).fixed_pos(pointer + vec2(14.0, 18.0)).show(
                        ui.ctx(),
                        |ui| {
                            ui.set_max_width(340.0);
                            egui::Frame::popup(ui.style())
                                .show(ui, |ui| ui.colored_label(colour, sentence(reason)));
                        },
                    );
                }
            }
            _ => {}
        }
        if let Some(part) = egui::DragAndDrop::payload::<Part>(ui.ctx()) {
            let name = match &*part {
                Part::Own(name) => name,
                Part::Stocked(entry) => &entry.name,
                Part::Connector(kind) => kind.name(),
                Part::Place => "place",
            };
            let painter = ui.ctx().layer_painter(LayerId::new(Order::Tooltip, Id::new("dragged")));
            let at = (pointer + vec2(10.0, -4.0), Align::Min);
            let brush = Brush::on(&painter, palette, TSTransform::IDENTITY);
            brush.tag(at, name, 14.0, palette.accent, palette.accent_wash);
        }
    }

    /// The guides, and a shadow for each box that the drawing has not caught up with.
    fn moving(&self, ui: &Ui, screen: Rect, moving: &Move) {
        let (painter, palette, mut mesh) = (ui.painter_at(screen), palette(ui), Mesh::default());
        for &(index, area) in
            moving.now.areas.iter().step_by(moving.now.areas.len() / MOST_SHADOWS + 1)
        {
            if self.diagram.boxes.get_index(index).is_some_and(|it| it.1.min != area.min) {
                mesh.add_colored_rect(self.transform * area, palette.accent.gamma_multiply(0.2));
            }
        }
        painter.add(mesh);
        for guide in &moving.guides {
            painter.line_segment(guide.map(|it| self.transform * it), (1.0, palette.active));
        }
    }
}
