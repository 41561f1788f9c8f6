//! Bare shapes in one mesh, which is far cheaper than painting where very much is in sight.

use egui::emath::TSTransform;
use egui::{Color32, Mesh, Pos2, Rect};

use super::paint::Look;
use crate::diagram::{Figure, Ink, Part};

/// A point of a line that is nearer than this to the last, on the screen, is left out.
const LEAST_STEP: f32 = 3.0;
/// A part that is smaller than this on the screen is a dot, which saves looking at its figures.
const SPECK: f32 = 6.0;

/// A mesh in the making.
pub struct Sketch {
    pub mesh: Mesh,
    pub transform: TSTransform,
}

impl Sketch {
    /// Adds the first figure of `part` that has an extent.
    pub fn part(&mut self, part: &Part, look: &Look) {
        let colour = look.stroke.color;
        let outline = self.transform * part.bounds;
        if outline.size().max_elem() < SPECK && part.ends.is_empty() {
            return self.mesh.add_colored_rect(outline, colour);
        }
        match part.figures.iter().find(|it| !matches!(it, Figure::Arrow(..))) {
            Some(Figure::Line(points) | Figure::Curve(points)) => {
                self.line(points, colour.gamma_multiply(if look.stands_out { 1.0 } else { 0.6 }))
            }
            Some(figure) => {
                let area: Rect = (self.transform * figure.bounds()).expand(0.5);
                self.mesh.add_colored_rect(area, colour);
                if area.size().min_elem() > 6.0 || matches!(part.ink, Ink::Lane(_)) {
                    self.mesh.add_colored_rect(area.shrink(1.0), look.fill);
                }
            }
            None => {}
        }
    }

    fn line(&mut self, points: &[Pos2], colour: Color32) {
        let Some((first, rest)) = points.split_first() else { return };
        let mut from = self.transform * *first;
        for (index, to) in rest.iter().map(|it| self.transform * *it).enumerate() {
            if from.distance_sq(to) < LEAST_STEP * LEAST_STEP && index + 1 < rest.len() {
                continue;
            }
            let (side, start) = ((to - from).normalized().rot90() / 2.0, self.mesh.vertices.len());
            for corner in [from + side, from - side, to + side, to - side] {
                self.mesh.colored_vertex(corner, colour);
            }
            self.mesh.indices.extend([0, 1, 2, 1, 2, 3].map(|it| start as u32 + it));
            from = to;
        }
    }
}
