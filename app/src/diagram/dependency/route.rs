//! The lines. Edges from one node run together, and so do all edges between two panels that have many.

use std::collections::HashMap;

use egui::emath::{Pos2, Rangef, Rect, pos2, vec2};
use indexmap::IndexMap;

use super::columns::{Slot, spread, stack};
use super::layout::GAP;
use super::{Dependencies, Layout};
use crate::diagram::figure::bezier;
use crate::diagram::tracks;

/// Two panels with more edges than this have them bundled.
const MOST_APART: usize = 9;
/// The distance between lines that cross a column or a gutter side by side.
const LANE: f32 = 8.0;
/// The distance between lines that run beside a column.
const TRACK: f32 = 7.0;
/// A line leaves or enters a node straight for this long.
const LEAD: f32 = 14.0;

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
    /// If it runs beside a column, the area between it and the nodes.
    pub enclosed: Option<Rect>,
    /// Whether it ends at a node, in an arrowhead.
    pub arrives: bool,
}

/// What edges that run together have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Strand {
    source: Source,
    /// Whether they lead left or right, or stay in their column.
    heading: std::cmp::Ordering,
    delayed: bool,
    cycle: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    Node(usize),
    /// A bundle from one panel to another.
    Panels([usize; 2]),
}

/// Places panels with room for the lines between them, and then draws those.
pub struct Router {
    /// The nodes of each edge.
    ends: Vec<[usize; 2]>,
    /// The edges of each strand.
    strands: IndexMap<Strand, Vec<usize>>,
    panel_of: Vec<usize>,
    /// First the panels, and then the crossings.
    slots: Vec<Slot>,
    /// The slot in which a strand crosses a column.
    crossings: HashMap<(usize, usize), usize>,
    tops: Vec<f32>,
    columns: Vec<Rangef>,
    /// For each strand that stays in its column, how far to the right of that it runs.
    tracks: HashMap<usize, f32>,
}

impl Router {
    /// For panels that have been measured, and that lie in these `columns`.
    pub fn new(
        all: &Dependencies,
        layout: &Layout,
        panel_of: Vec<usize>,
        columns: Vec<usize>,
    ) -> Self {
        let edges = all.graph.raw_edges();
        let ends: Vec<_> =
            edges.iter().map(|it| [it.source().index(), it.target().index()]).collect();
        let mut between = HashMap::<_, usize>::new();
        ends.iter().for_each(|it| *between.entry(it.map(|it| panel_of[it])).or_default() += 1);
        let mut strands = IndexMap::<_, Vec<_>>::new();
        for (index, edge) in edges.iter().enumerate() {
            let panels = ends[index].map(|it| panel_of[it]);
            let cycle = all.graph[edge.source()].cycle;
            let strand = Strand {
                source: match between[&panels] {
                    ..=MOST_APART => Source::Node(ends[index][0]),
                    _ => Source::Panels(panels),
                },
                heading: columns[panels[1]].cmp(&columns[panels[0]]),
                delayed: edge.weight.delayed,
                cycle: cycle.filter(|_| cycle == all.graph[edge.target()].cycle),
            };
            strands.entry(strand).or_default().push(index);
        }
        let heights = layout.panels.iter().map(|it| it.rect.height() + GAP.y);
        let slots =
            heights.zip(columns).map(|(height, column)| Slot { column, height, pulls: vec![] });
        let (crossings, tracks) = Default::default();
        let (slots, tops, columns) = (slots.collect(), vec![], vec![]);
        Self { ends, strands, panel_of, slots, crossings, tops, columns, tracks }
    }

    /// The area of each panel.
    pub fn place(&mut self, layout: &Layout) -> Vec<Rect> {
        for strand in 0..self.strands.len() {
            for edge in self.strands[strand].clone() {
                self.pull(layout, strand, edge);
            }
        }
        self.tops = stack(&self.slots);
        let count = self.slots.iter().map(|it| it.column + 1).max().unwrap_or(0);
        let (mut widths, mut beside) = (vec![0.0_f32; count], vec![vec![]; count]);
        for (panel, slot) in layout.panels.iter().zip(&self.slots) {
            widths[slot.column] = widths[slot.column].max(panel.rect.width());
        }
        for (strand, (_, edges)) in
            self.strands.iter().enumerate().filter(|it| it.1.0.heading.is_eq())
        {
            let y = |&it: &usize| self.tops[self.panel_of[it]] + layout.nodes[it].center().y;
            let ys = edges.iter().flat_map(|&it| &self.ends[it]).map(y);
            let span =
                ys.fold(Rangef::NOTHING, |all, y| Rangef::new(all.min.min(y), all.max.max(y)));
            beside[self.column(self.ends[edges[0]][0])].push((strand, span));
        }
        let mut x = 0.0;
        for (width, strands) in widths.into_iter().zip(beside) {
            self.columns.push(Rangef::new(x, x + width));
            let tracks = tracks::assign(&strands.iter().map(|it| it.1).collect::<Vec<_>>());
            let room = tracks.iter().max().map_or(0.0, |&it| TRACK * it as f32);
            let offsets = tracks.into_iter().map(|it| LEAD + TRACK * it as f32);
            self.tracks.extend(strands.iter().map(|it| it.0).zip(offsets));
            x += width + room + GAP.x;
        }
        let rect = |(index, panel): (usize, &super::Panel)| {
            let top = self.tops[index] + GAP.y / 2.0;
            let column = self.columns[self.slots[index].column];
            Rect::from_x_y_ranges(column, top..=top + panel.rect.height())
        };
        layout.panels.iter().enumerate().map(rect).collect()
    }

    fn column(&self, node: usize) -> usize {
        self.slots[self.panel_of[node]].column
    }

    /// The columns between the ends of an edge, in its direction.
    fn crossed(&self, edge: usize) -> Vec<usize> {
        let [from, to] = self.ends[edge].map(|it| self.column(it));
        if from < to { (from + 1..to).collect() } else { (to + 1..from).rev().collect() }
    }

    /// Gives an edge room in the columns that it crosses, and lets it pull its slots into line.
    fn pull(&mut self, layout: &Layout, strand: usize, edge: usize) {
        let end = |it: usize| (self.panel_of[it], GAP.y / 2.0 + layout.nodes[it].center().y);
        let mut way = self.ends[edge].map(end).to_vec();
        for column in self.crossed(edge) {
            let slot = *self.crossings.entry((strand, column)).or_insert(self.slots.len());
            if slot == self.slots.len() {
                self.slots.push(Slot { column, height: LANE, pulls: vec![] });
            }
            way.insert(way.len() - 1, (slot, LANE / 2.0));
        }
        for &[(a, at_a), (b, at_b)] in way.array_windows() {
            if self.slots[a].column != self.slots[b].column {
                self.slots[a].pulls.push((b, at_b - at_a));
                self.slots[b].pulls.push((a, at_a - at_b));
            }
        }
    }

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
                for &[from, to] in [&[start], &way[..], &[end]].concat().array_windows() {
                    let key = [from.x, from.y, to.x, to.y].map(f32::to_bits);
                    routes[edge].push(*known.entry(key).or_insert_with(|| {
                        let points = curve(from, to, [from == start, to == end]);
                        let bounds = Rect::from_points(&points).expand(6.0);
                        let between = Rect::from_points(&[from, to, pos2(start.x, from.y)]);
                        let enclosed = strand.heading.is_eq().then_some(between);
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
            let x = self.columns[left + 1].min - GAP.x / 2.0;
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
