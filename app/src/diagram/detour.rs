//! A way round boxes, in horizontal and vertical runs. From each point the search runs towards the
//! goal until a box stops it, and along the sides of the boxes that it touches. So it looks only at
//! boxes that are in its way, however many there are.

use std::cell::Cell;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};
use std::iter::successors;

use egui::emath::{Pos2, Rect, pos2};

use super::obstacles::Obstacles;

/// What a corner costs, as a length.
const BEND: f32 = 40.0;
/// Overrating what is left of the way finds one far sooner, and it is little longer.
const HASTE: f32 = 1.5;
const MOST_STEPS: usize = 2000;

/// The request for one way.
pub struct Search<'a> {
    pub obstacles: &'a Obstacles,
    pub from: Pos2,
    pub to: Pos2,
    /// The room to keep around each box.
    pub margin: f32,
}

/// A point that has been reached.
struct Stop {
    at: Pos2,
    cost: f32,
    /// The stop before it, and the axis of the run from there.
    came: Option<(usize, usize)>,
}

impl Search<'_> {
    /// The corners of the way, if one is found within the `allowance` of steps.
    pub fn run(&self, allowance: &Cell<usize>) -> Option<Vec<Pos2>> {
        let mut stops = vec![Stop { at: self.from, cost: 0.0, came: None }];
        let (mut open, mut seen) = (BinaryHeap::from([Reverse((0, 0))]), HashSet::new());
        while let Some(Reverse((_, index))) = open.pop().filter(|_| seen.len() < MOST_STEPS) {
            let Stop { at, cost, came } = stops[index];
            if at == self.to {
                let back = successors(Some(index), |&it| Some(stops[it].came?.0));
                let mut points: Vec<_> = back.map(|it| stops[it].at).collect();
                points.reverse();
                return Some(self.straightened(points));
            }
            if !seen.insert([at.x, at.y].map(f32::to_bits)) {
                continue;
            }
            allowance.set(allowance.get().checked_sub(1)?);
            for (axis, end) in self.runs(at) {
                let next = self.advance(at, axis, end);
                let bend = if came.is_some_and(|it| it.1 != axis) { BEND } else { 0.0 };
                let (cost, left) = (cost + at.distance(next) + bend, (self.to - next).abs());
                open.push(Reverse(((cost + HASTE * (left.x + left.y)) as u64, stops.len())));
                stops.push(Stop { at: next, cost, came: Some((index, axis)) });
            }
        }
        None
    }

    /// The axes to run along from `at`, each with how far.
    fn runs(&self, at: Pos2) -> Vec<(usize, f32)> {
        let mut runs = vec![(0, self.to.x), (1, self.to.y)];
        for wall in self.walls(Rect::from_pos(at)).filter(|it| it.contains(at)) {
            for axis in [0, 1] {
                if [wall.min, wall.max].iter().any(|it| it[1 - axis] == at[1 - axis]) {
                    runs.extend([(axis, wall.min[axis]), (axis, wall.max[axis])]);
                }
            }
        }
        runs.retain(|&(axis, end)| at[axis] != end);
        runs
    }

    /// Where a run from `at` along `axis` stops, which is at `end` if nothing is in its way.
    fn advance(&self, at: Pos2, axis: usize, end: f32) -> Pos2 {
        let (mut stop, other) = (at, 1 - axis);
        stop[axis] = end;
        for Rect { min, max } in self.walls(Rect::from_two_pos(at, stop)) {
            if at[other] <= min[other] || max[other] <= at[other] {
                continue;
            } else if end > at[axis] && max[axis] > at[axis] {
                stop[axis] = stop[axis].min(min[axis].max(at[axis]));
            } else if end < at[axis] && min[axis] < at[axis] {
                stop[axis] = stop[axis].max(max[axis].min(at[axis]));
            }
        }
        stop
    }

    /// The boxes near `area`, with as much of their margins as leaves both ends of the way outside.
    fn walls(&self, area: Rect) -> impl Iterator<Item = Rect> {
        self.obstacles.within(area.expand(self.margin + 1.0)).filter_map(|rect| {
            let room = |end: Pos2| (rect.min - end).max(end - rect.max).max_elem().floor();
            let margin = self.margin.min(room(self.from)).min(room(self.to));
            (margin >= 0.0).then(|| rect.expand(margin))
        })
    }

    /// Replaces three runs by two wherever there is room.
    fn straightened(&self, points: Vec<Pos2>) -> Vec<Pos2> {
        let is_open = |from: Pos2, to: Pos2| {
            let axis = usize::from(from.x == to.x);
            self.advance(from, axis, to[axis]) == to
        };
        let mut way: Vec<Pos2> = vec![];
        for point in points {
            while let [.., first, _, _] = way[..]
                && let Some(corner) = [pos2(first.x, point.y), pos2(point.x, first.y)]
                    .into_iter()
                    .find(|&it| is_open(first, it) && is_open(it, point))
            {
                way.truncate(way.len() - 2);
                turn_to(&mut way, corner);
            }
            turn_to(&mut way, point);
        }
        way
    }
}

/// Adds `point` to `way`, in place of a last point that would then be no corner.
fn turn_to(way: &mut Vec<Pos2>, point: Pos2) {
    if let [.., before, last] = way[..]
        && [0, 1].into_iter().any(|it| before[it] == last[it] && last[it] == point[it])
    {
        way.pop();
    }
    way.push(point);
    way.dedup();
}
