//! The places of the panels, with room for the lines between them. Edges from one node run
//! together, and so do all edges between two panels that have many.

use std::collections::HashMap;

use egui::emath::{Rangef, Rect};
use indexmap::IndexMap;

use super::columns::{ASPECT, Slot, stack};
use super::layout::GAP;
use super::{Dependencies, Layout};
use crate::diagram::tracks;

/// Two panels with more edges than this have them bundled.
const MOST_APART: usize = 9;
/// The distance between lines that cross a column or a gutter side by side.
pub const LANE: f32 = 8.0;
/// The distance between lines that run beside a column.
const TRACK: f32 = 7.0;
/// A line leaves or enters a node straight for this long.
pub const LEAD: f32 = 14.0;

/// What edges that run together have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Strand {
    pub source: Source,
    /// Whether they lead left or right, or stay in their column.
    pub heading: std::cmp::Ordering,
    pub delayed: bool,
    pub cycle: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Source {
    Node(usize),
    /// A bundle from one panel to another.
    Panels([usize; 2]),
}

/// The columns, and all that has a place in or beside one.
pub struct Grid {
    /// The nodes of each edge.
    pub ends: Vec<[usize; 2]>,
    /// The edges of each strand.
    pub strands: IndexMap<Strand, Vec<usize>>,
    pub panel_of: Vec<usize>,
    /// First the panels, and then the crossings.
    slots: Vec<Slot>,
    /// The slot in which a strand crosses a column.
    pub crossings: HashMap<(usize, usize), usize>,
    pub tops: Vec<f32>,
    pub columns: Vec<Rangef>,
    /// The room between columns, besides that for tracks.
    pub gutter: f32,
    /// For each strand that stays in its column, how far to the right of that it runs.
    pub tracks: HashMap<usize, f32>,
}

impl Grid {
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
        let slots = layout.panels.iter().zip(columns).map(|(panel, column)| {
            let cycle = panel.nodes.iter().find_map(|&it| all.graph[it].cycle);
            Slot { column, height: panel.rect.height() + GAP.y, cycle, pulls: vec![] }
        });
        let (crossings, tracks) = Default::default();
        let (slots, tops, columns) = (slots.collect(), vec![], vec![]);
        Self { ends, strands, panel_of, slots, crossings, tops, columns, gutter: GAP.x, tracks }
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
        // Width that a window has to spare makes the lines less steep.
        let bottoms = self.tops.iter().zip(&self.slots).map(|(top, slot)| top + slot.height);
        let spare = bottoms.fold(0.0, f32::max) * ASPECT - widths.iter().sum::<f32>();
        self.gutter = (spare / count as f32).clamp(GAP.x, 2.0 * GAP.x).round();
        let mut x = 0.0;
        for (width, strands) in widths.into_iter().zip(beside) {
            self.columns.push(Rangef::new(x, x + width));
            let tracks = tracks::assign(&strands.iter().map(|it| it.1).collect::<Vec<_>>());
            let room = tracks.iter().max().map_or(0.0, |&it| TRACK * it as f32);
            let offsets = tracks.into_iter().map(|it| LEAD + TRACK * it as f32);
            self.tracks.extend(strands.iter().map(|it| it.0).zip(offsets));
            x += width + room + self.gutter;
        }
        let rect = |(index, panel): (usize, &super::Panel)| {
            let top = self.tops[index] + GAP.y / 2.0;
            let column = self.columns[self.slots[index].column];
            Rect::from_x_y_ranges(column, top..=top + panel.rect.height())
        };
        layout.panels.iter().enumerate().map(rect).collect()
    }

    /// The column of a node.
    pub fn column(&self, node: usize) -> usize {
        self.slots[self.panel_of[node]].column
    }

    /// The columns between the ends of an edge, in its direction.
    pub fn crossed(&self, edge: usize) -> Vec<usize> {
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
                self.slots.push(Slot { column, height: LANE, cycle: None, pulls: vec![] });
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
}
