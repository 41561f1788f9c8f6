//! A small picture of the whole drawing, with a frame around what is in sight.

use egui::emath::TSTransform;
use egui::{Align2, CursorIcon, Mesh, Rect, Sense, StrokeKind, Ui, Vec2, vec2};
use egui::{WidgetInfo, WidgetType};

use super::camera::Camera;
use super::selection::Selection;
use crate::diagram::{Diagram, Element};
use crate::window::theme::palette;

const LARGEST: Vec2 = vec2(160.0, 110.0);
const SMALLEST: Vec2 = vec2(70.0, 44.0);
const INSET: f32 = 6.0;
/// Of more boxes than this, only a sample is shown; they are smaller than a pixel by then.
const MOST_BOXES: usize = 6000;

/// Shows the map in a corner of `screen`, unless nearly all is `in_sight`. A click or a drag in it looks there.
pub fn show(
    ui: &Ui,
    (screen, in_sight): (Rect, Rect),
    diagram: &Diagram,
    selection: &Selection,
    camera: &mut Camera,
) {
    let (id, bounds) = (ui.id().with("minimap"), diagram.bounds);
    let is_needed =
        !in_sight.scale_from_center(1.1).contains_rect(bounds) || ui.ctx().is_being_dragged(id);
    if !is_needed || !bounds.is_positive() || (screen.size() - LARGEST * 1.5).min_elem() < 0.0 {
        return;
    }
    let scale = (LARGEST / bounds.size()).min_elem();
    let size = (bounds.size() * scale).max(SMALLEST) + Vec2::splat(2.0 * INSET);
    let map = Align2::RIGHT_BOTTOM.align_size_within_rect(size, screen.shrink(10.0));
    let to_map = TSTransform::new(map.center() - bounds.center() * scale, scale);
    let response = ui.interact(map, id, Sense::CLICK | Sense::DRAG);
    response.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, "Minimap"));
    if let Some(at) = response.on_hover_cursor(CursorIcon::PointingHand).interact_pointer_pos() {
        camera.look_at(bounds.clamp(to_map.inverse() * at));
        ui.ctx().request_repaint();
    }

    let (palette, painter) = (palette(ui), ui.painter_at(map));
    painter.rect(map, 6.0, palette.panel, (1.0, palette.border), StrokeKind::Inside);
    let mut mesh = Mesh::default();
    for (element, area) in diagram.boxes.iter().step_by(diagram.boxes.len() / MOST_BOXES + 1) {
        let colour = match element {
            _ if selection.elements.contains(element) => palette.accent,
            Element::Note(_) => palette.note_edge,
            _ => palette.outline.lerp_to_gamma(palette.panel, 0.35),
        };
        mesh.add_colored_rect((to_map * *area).expand(0.2), colour);
    }
    painter.add(mesh);
    let frame = Rect::from_center_size(map.clamp(to_map * in_sight.center()), Vec2::splat(5.0));
    let frame = frame.union(to_map * in_sight).intersect(map.shrink(1.0));
    let wash = palette.accent.gamma_multiply(0.12);
    painter.rect(frame, 3.0, wash, (1.0, palette.accent), StrokeKind::Inside);
}
