//! The areas of a drawing that are taken, kept in a grid so that a query looks only nearby.

use std::collections::HashMap;

use egui::emath::{Pos2, Rect, Vec2, vec2};

const CELL: f32 = 160.0;

/// Rectangles, each under every cell that it touches.
#[derive(Default)]
pub struct Room(HashMap<[i32; 2], Vec<Rect>>);

impl Room {
    pub fn take(&mut self, area: Rect) {
        cells(area).for_each(|cell| self.0.entry(cell).or_default().push(area));
    }

    pub fn is_free(&self, area: Rect) -> bool {
        !cells(area).filter_map(|cell| self.0.get(&cell)).flatten().any(|it| it.intersects(area))
    }

    /// Takes a free area of this `size` as near to `wanted` as is easily found, and returns its centre.
    pub fn claim(&mut self, wanted: Pos2, size: Vec2) -> Pos2 {
        let mut areas = around(wanted).map(|it| Rect::from_center_size(it, size));
        let area = areas.find(|it| self.is_free(*it)).unwrap_or(Rect::from_pos(wanted));
        self.take(area);
        area.center()
    }
}

/// Whole points without end, from `centre` outwards: below, above, and then to the sides.
pub fn around(centre: Pos2) -> impl Iterator<Item = Pos2> {
    const WAYS: [Vec2; 8] = [
        vec2(0.0, 1.0),
        vec2(0.0, -1.0),
        vec2(0.7, 0.7),
        vec2(-0.7, 0.7),
        vec2(0.7, -0.7),
        vec2(-0.7, -0.7),
        vec2(0.6, 0.0),
        vec2(-0.6, 0.0),
    ];
    let rings = (1..).flat_map(|ring| WAYS.map(|way| way * 18.0 * ring as f32));
    [Vec2::ZERO].into_iter().chain(rings).map(move |offset| (centre + offset).round())
}

/// The mean of `points`, if there are any.
pub fn mean(points: impl IntoIterator<Item = Pos2>) -> Option<Pos2> {
    let add = |(sum, count): (Vec2, f32), point: Pos2| (sum + point.to_vec2(), count + 1.0);
    let (sum, count) = points.into_iter().fold((Vec2::ZERO, 0.0), add);
    (count > 0.0).then(|| (sum / count).to_pos2())
}

fn cells(area: Rect) -> impl Iterator<Item = [i32; 2]> {
    let cell = |at: f32| (at / CELL).floor() as i32;
    let columns = cell(area.left())..=cell(area.right());
    columns.flat_map(move |x| (cell(area.top())..=cell(area.bottom())).map(move |y| [x, y]))
}
