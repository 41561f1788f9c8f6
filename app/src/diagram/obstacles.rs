//! The boxes of a drawing, as things that lines must not cross.

use std::cell::Cell;

use egui::emath::{Pos2, Rect, pos2};
use rstar::primitives::Rectangle;
use rstar::{AABB, RTree};

use super::detour::Search;

/// Ends that lie further apart are joined round the outside of all boxes, where that is possible.
pub const FAR: f32 = 1200.0;
/// Lines keep apart by going round at different distances.
const LANES: usize = 4;
const LANE: f32 = 5.0;
/// The room around a box, and that which is left of it where boxes stand close together.
const MARGINS: [f32; 2] = [12.0, 3.0];

/// Boxes, indexed by where they are.
pub struct Obstacles {
    tree: RTree<Rectangle<[f32; 2]>>,
    bounds: Rect,
    /// The steps that searches may still take, so that a hopeless tangle is drawn in good time.
    allowance: Cell<usize>,
}

impl Obstacles {
    pub fn new(boxes: Vec<Rect>) -> Self {
        let all = boxes.iter().map(|it| Rectangle::from_corners(it.min.into(), it.max.into()));
        let tree = RTree::bulk_load(all.collect());
        let allowance = Cell::new(100_000 + 40 * tree.size());
        Self { tree, bounds: boxes.into_iter().fold(Rect::NOTHING, Rect::union), allowance }
    }

    /// The boxes that touch `area`.
    pub fn within(&self, area: Rect) -> impl Iterator<Item = Rect> {
        let envelope = AABB::from_corners(area.min.into(), area.max.into());
        let found = self.tree.locate_in_envelope_intersecting(envelope);
        found.map(|it| Rect::from_min_max(it.lower().into(), it.upper().into()))
    }

    /// The boxes that the line through `points` enters, once for each of its pieces.
    pub fn crossed(&self, points: &[Pos2]) -> impl Iterator<Item = Rect> {
        let whole = Rect::from_points(points);
        let is_near = self.within(whole).any(|it| it.shrink(1.0).intersects(whole));
        points.windows(2).take_while(move |_| is_near).flat_map(|ends| {
            let near = self.within(Rect::from_points(ends));
            near.filter(|it| meets([ends[0], ends[1]], it.shrink(1.0)))
        })
    }

    pub fn is_clear(&self, points: &[Pos2]) -> bool {
        self.crossed(points).next().is_none()
    }

    /// The corners of a way between two points that crosses no box, unless they are walled in.
    /// Ways with different numbers for their `lane` mostly keep apart.
    pub fn way(&self, from: Pos2, to: Pos2, lane: usize) -> Vec<Pos2> {
        let offset = lane_offset(lane);
        let outside = || self.round_the_outside(from, to, lane);
        let search = |margin| Search { obstacles: self, from, to, margin }.run(&self.allowance);
        let found = (from.distance(to) > FAR).then(outside).flatten();
        let found = found.or_else(|| search(MARGINS[0] + offset)).or_else(|| search(MARGINS[1]));
        found.or_else(outside).unwrap_or_else(|| vec![from, pos2(to.x, from.y), to])
    }

    /// The shortest way that leaves all boxes on one side, if both points can see that far.
    pub fn round_the_outside(&self, from: Pos2, to: Pos2, lane: usize) -> Option<Vec<Pos2>> {
        let Rect { min, max } = self.bounds.expand(2.0 * (MARGINS[0] + lane_offset(lane)));
        let sides = [min.x, max.x].map(|x| [from, pos2(x, from.y), pos2(x, to.y), to]);
        let ends = [min.y, max.y].map(|y| [from, pos2(from.x, y), pos2(to.x, y), to]);
        let length = |way: &[Pos2; 4]| way.windows(2).map(|it| it[0].distance(it[1])).sum::<f32>();
        let mut ways = [sides, ends].concat();
        ways.sort_by(|a, b| length(a).total_cmp(&length(b)));
        ways.into_iter().find(|it| self.is_clear(it)).map(Vec::from)
    }
}

/// How much further out than others the line in this `lane` runs.
pub fn lane_offset(lane: usize) -> f32 {
    LANE * (lane % LANES) as f32
}

fn meets([from, to]: [Pos2; 2], rect: Rect) -> bool {
    let across = (to - from).rot90();
    rect.intersects(Rect::from_two_pos(from, to))
        && across.dot(rect.center() - from).abs() <= across.abs().dot(rect.size()) / 2.0
}
