//! Snapping a dragged box to the edges and the middles of its neighbours, or else to the grid.

use egui::{Pos2, Rect, Vec2};

/// The distance between the lines of the grid.
pub const GRID: f32 = 10.0;

/// Where a box ends up.
pub struct Snap {
    /// How far that is from where it was dragged.
    pub by: Vec2,
    /// The lines that it shares with its neighbours there.
    pub guides: Vec<[Pos2; 2]>,
}

/// The nearest point of the grid.
pub fn on_grid(point: Pos2) -> Pos2 {
    (point / GRID).round() * GRID
}

/// Snaps `area` along each axis to the nearest of the `others` that has a like line within `reach`.
pub fn snap(area: Rect, others: impl Iterator<Item = Rect> + Clone, reach: f32) -> Snap {
    let lines = |rect: Rect, axis: usize| [rect.center()[axis], rect.min[axis], rect.max[axis]];
    let found = [0, 1].map(|axis| {
        let fits = others.clone().filter_map(|other| {
            let pairs = lines(other, axis).into_iter().zip(lines(area, axis));
            let near = pairs.map(|(line, own)| (line, line - own)).filter(|it| it.1.abs() <= reach);
            near.min_by(|a, b| a.1.abs().total_cmp(&b.1.abs())).map(|it| (other, it))
        });
        let distance = |other: &Rect| other.distance_sq_to_pos(area.center());
        fits.min_by(|a, b| distance(&a.0).total_cmp(&distance(&b.0)))
    });
    let mut by = on_grid(area.center()) - area.center();
    (0..2).for_each(|axis| by[axis] = found[axis].map_or(by[axis], |(_, (_, gap))| gap));
    let guide = |axis: usize| {
        let (other, (line, _)) = found[axis]?;
        let Rect { mut min, mut max } = other.union(area.translate(by)).expand(GRID);
        (min[axis], max[axis]) = (line, line);
        Some([min, max])
    };
    Snap { by, guides: (0..2).filter_map(guide).collect() }
}
