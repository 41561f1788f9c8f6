//! The lines, as segments that the edges of a strand share.

use std::collections::HashMap;

use egui::emath::{Pos2, Rangef, Rect, pos2, vec2};

use super::Layout;
use super::columns::spread;
use super::grid::{Grid, LANE, LEAD, Source, Strand};
use crate::diagram::figure::bezier;

/// A piece of line.
#[derive(Clone, Debug, PartialEq)]
pub struct Segment {
    /// At least two, in the direction of the edge.
    pub points: Vec<Pos2>,
    /// Their area.
    pub bounds: Rect,
    /// Whether its edges are delayed.
    pub delayed: bool,
    /// The cycle that they lie on.
    pub cycle: Option<usize>,
    /// If it joins nodes of one panel, the area between it and the nodes.
    pub enclosed: Option<Rect>,
    /// Whether it ends at a node, in an arrowhead.
    pub arrives: bool,
}

impl Grid {
    /// The segments, and those of each edge, once the panels are in place.
    pub fn route(&self, layout: &Layout) -> (Vec<Segment>, Vec<Vec<usize>>) {
        let waists = self.waists(layout);
        let (mut segments, mut routes) = (vec![], vec![vec![]; self.ends.len()]);
        for (index, (strand, edges)) in self.strands.iter().enumerate() {
            let ports: Vec<_> = edges.iter().map(|&it| self.ports(layout, it)).collect();
            let mut junctions: Vec<_> = ports.iter().flatten().map(|it| it.y).collect();
            junctions.sort_by(f32::total_cmp);
            junctions.dedup();
            let mut known = HashMap::new();
            for (&edge, [start, end]) in edges.iter().zip(ports) {
                let way = match self.tracks.get(&index) {
                    Some(offset) => {
                        let x = self.columns[self.column(self.ends[edge][0])].max + offset;
                        let span = Rangef::new(start.y, end.y).as_positive();
                        let passed = junctions.iter().filter(|&&it| span.contains(it));
                        let mut way: Vec<_> = passed.map(|&y| pos2(x, y)).collect();
                        way.sort_by(|a, b| a.distance(start).total_cmp(&b.distance(start)));
                        way
                    }
                    None => self.way(index, edge, waists.get(&index)),
                };
                let is_inner =
                    self.panel_of[self.ends[edge][0]] == self.panel_of[self.ends[edge][1]];
                for &[from, to] in [&[start], &way[..], &[end]].concat().array_windows() {
                    let key = [from.x, from.y, to.x, to.y].map(f32::to_bits);
                    routes[edge].push(*known.entry(key).or_insert_with(|| {
                        let points = curve(from, to, [from == start, to == end]);
                        let bounds = Rect::from_points(&points).expand(6.0);
                        let between = Rect::from_points(&[from, to, pos2(start.x, from.y)]);
                        let enclosed = is_inner.then_some(between);
                        let Strand { delayed, cycle, .. } = *strand;
                        segments.push(Segment {
                            points,
                            bounds,
                            delayed,
                            cycle,
                            enclosed,
                            arrives: to == end,
                        });
                        segments.len() - 1
                    }));
                }
            }
        }
        (segments, routes)
    }

    /// Where an edge leaves and arrives. Those that point left are lower, so directions never mix.
    fn ports(&self, layout: &Layout, edge: usize) -> [Pos2; 2] {
        let [from, to] = self.ends[edge].map(|it| layout.nodes[it]);
        let (upper, lower) =
            (|it: Rect| vec2(0.0, -0.08 * it.height()), |it: Rect| vec2(0.0, 0.27 * it.height()));
        let start = if to.left() < from.left() {
            from.left_center() + lower(from)
        } else {
            from.right_center() + upper(from)
        };
        let end = if to.left() > from.left() {
            to.left_center() + upper(to)
        } else {
            to.right_center() + lower(to)
        };
        [start.round(), end.round()]
    }

    /// The points that an edge passes between two columns.
    fn way(&self, strand: usize, edge: usize, waist: Option<&Pos2>) -> Vec<Pos2> {
        let [from, to] = self.ends[edge].map(|it| self.column(it));
        let across = |column: usize| {
            let (x, y) = (self.columns[column], self.tops[self.crossings[&(strand, column)]]);
            (if from < to { [x.min, x.max] } else { [x.max, x.min] })
                .map(|x| pos2(x, y + LANE / 2.0))
        };
        self.crossed(edge).into_iter().flat_map(across).chain(waist.copied()).collect()
    }

    /// The point in the gutter at which each bundle between neighbouring columns is gathered.
    fn waists(&self, layout: &Layout) -> HashMap<usize, Pos2> {
        let mut gutters = vec![vec![]; self.columns.len()];
        for (index, (strand, edges)) in self.strands.iter().enumerate() {
            let [from, to] = self.ends[edges[0]].map(|it| self.column(it));
            if matches!(strand.source, Source::Panels(_)) && from.abs_diff(to) == 1 {
                let sum: f32 =
                    edges.iter().flat_map(|&it| self.ports(layout, it)).map(|it| it.y).sum();
                gutters[from.min(to)].push((index, (sum / (2 * edges.len()) as f32, 2.0 * LANE)));
            }
        }
        let mut waists = HashMap::new();
        for (left, gutter) in gutters.into_iter().enumerate().filter(|it| !it.1.is_empty()) {
            let (strands, wishes): (Vec<_>, Vec<_>) = gutter.into_iter().unzip();
            let x = self.columns[left + 1].min - self.gutter / 2.0;
            let points = spread(&wishes, f32::INFINITY).into_iter().map(|y| pos2(x, y));
            waists.extend(strands.into_iter().zip(points));
        }
        waists
    }
}

/// A line that is level at both ends, with a straight lead at each that `touches` a node.
fn curve(from: Pos2, to: Pos2, touches: [bool; 2]) -> Vec<Pos2> {
    if from.x == to.x || from.y == to.y {
        return vec![from, to];
    }
    let lead = |touches| vec2(if touches { LEAD.copysign(to.x - from.x) } else { 0.0 }, 0.0);
    let (start, end) = (from + lead(touches[0]), to - lead(touches[1]));
    let middle = start.x.midpoint(end.x);
    let bend = bezier([start, pos2(middle, start.y), pos2(middle, end.y), end]);
    let mut points: Vec<_> = [from].into_iter().chain(bend).chain([to]).collect();
    points.dedup();
    points
}
