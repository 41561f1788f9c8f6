//! Wires from ports to hubs. One runs straight out of its column, and bends only between columns.

use std::collections::HashMap;

use egui::emath::{Align, Pos2, Rect, pos2, vec2};
use indexmap::IndexMap;
use tenon_project::document::Table;

use super::block::Block;
use crate::diagram::figure::{bezier, rounded};
use crate::diagram::obstacles::{Obstacles, lane_offset};
use crate::diagram::{Element, Figure, Font, Ink, Part, elide};

/// The distance between wires that have an index written above them.
pub const SLOT: f32 = 18.0;
/// How far a wire between blocks of one column swings out.
const SWING: f32 = 44.0;

/// A side of a block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Side {
    Left,
    Right,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// The side of `rect` that is nearer to `point`.
    pub fn facing(rect: Rect, point: Pos2) -> Self {
        if point.x < rect.center().x { Self::Left } else { Self::Right }
    }

    pub fn edge(self, rect: Rect) -> f32 {
        rect.center().x + self.sign() * rect.width() / 2.0
    }

    pub fn sign(self) -> f32 {
        if self == Self::Left { -1.0 } else { 1.0 }
    }
}

/// How a port is used on one side. Of several uses, it shows the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Plug {
    Synchron,
    Trigger,
    Loose,
}

impl Plug {
    pub fn figure(self, at: Pos2, side: Side) -> Figure {
        let corner = |x: f32, y: f32| at + vec2(x, y) * side.sign();
        match self {
            Self::Trigger => {
                Figure::Polygon(vec![corner(-4.0, -7.0), corner(9.0, 0.0), corner(-4.0, 7.0)])
            }
            _ => Figure::Dot(at, 4.5),
        }
    }
}

/// By block, row and side.
type Plugs = HashMap<(usize, usize, Side), Plug>;

/// A line from the port of one block to another block.
pub struct Wire {
    /// The position of the block with the port.
    pub block: usize,
    /// The position of the port, if the block has it.
    pub row: Option<usize>,
    pub hub: usize,
    /// Such as `[i + 1]`, or nothing.
    pub index: String,
    element: Element,
    path: String,
    plug: Plug,
}

impl Wire {
    pub fn new(
        element: Element,
        path: &str,
        (block, row): (usize, Option<usize>),
        hub: usize,
        is_trigger: bool,
    ) -> Self {
        let plug = if is_trigger { Plug::Trigger } else { Plug::Synchron };
        Self { block, row, hub, index: index_in(path), element, path: path.to_owned(), plug }
    }

    fn start(&self, blocks: &Table<Block>) -> (Pos2, Side) {
        let block = &blocks[self.block];
        let side = Side::facing(block.rect, blocks[self.hub].rect.center());
        (pos2(side.edge(block.rect), block.rect.center().y + block.depth(self.row)), side)
    }
}

/// A part for each of the `wires`, and how they use the ports.
pub fn route(blocks: &Table<Block>, wires: &[Wire], obstacles: &Obstacles) -> (Vec<Part>, Plugs) {
    let clear = clearance(blocks);
    let (mut plugs, mut fans) = (Plugs::new(), IndexMap::<_, Vec<_>>::new());
    for wire in wires {
        let (start, side) = wire.start(blocks);
        if let Some(row) = wire.row {
            let plug = plugs.entry((wire.block, row, side)).or_insert(wire.plug);
            *plug = wire.plug.min(*plug);
        }
        let arrival = Side::facing(blocks[wire.hub].rect, blocks[wire.block].rect.center());
        fans.entry((wire.hub, arrival)).or_default().push((wire, start, side));
    }

    let mut parts = vec![];
    for ((hub, arrival), mut fan) in fans {
        fan.sort_by(|a, b| a.1.y.total_cmp(&b.1.y));
        let (hub, last) = (&blocks[hub], (fan.len() - 1) as f32);
        let has_indices = fan.iter().any(|it| !it.0.index.is_empty());
        let step = if has_indices { SLOT } else { (10.0 / last).min(6.0) };
        for (slot, (wire, start, side)) in fan.into_iter().enumerate() {
            let y = hub.header().center().y + step * (slot as f32 - last / 2.0);
            let end = pos2(arrival.edge(hub.rect), y);
            let turns = [clear(&blocks[wire.block], side), clear(hub, arrival)];
            let mut points = way([start, end], [side, arrival], turns);
            if !obstacles.is_clear(&points) {
                points = detour([start, end], [side, arrival], turns, obstacles, parts.len());
                points = rounded(points, 8.0);
            }
            // The outline of a hub is rounded, so the wire ends under it.
            points.push(end - vec2(arrival.sign() * 6.0, 0.0));
            let anchor = points[points.len() / 2];
            let mut figures = vec![Figure::Curve(points)];
            if !wire.index.is_empty() {
                let align = if arrival == Side::Left { Align::Max } else { Align::Min };
                let at = end
                    + vec2(arrival.sign() * if arrival == Side::Left { 5.0 } else { 14.0 }, -9.0);
                figures.push(Figure::text(at, align, Font::Caption, &wire.index));
            }
            let shown = wire.row.and_then(|row| plugs.get(&(wire.block, row, side)));
            if shown.is_some_and(|it| *it != wire.plug) {
                figures.push(wire.plug.figure(start + vec2(side.sign() * 11.0, 0.0), side));
            }
            parts.push(part(wire, [&blocks[wire.block], hub], figures, anchor));
        }
    }
    (parts, plugs)
}

/// The points between two `ends` on these `sides`, straight as far as the `turns` if there is room.
pub fn way([start, end]: [Pos2; 2], [side, arrival]: [Side; 2], turns: [f32; 2]) -> Vec<Pos2> {
    let gap = |[from, to]: [f32; 2]| (to - from) * side.sign();
    let turns = if side == arrival || gap(turns) >= 20.0 { turns } else { [start.x, end.x] };
    let pull =
        if side == arrival { SWING } else { (gap(turns) / 2.0).max(-gap(turns) / 2.0 + 20.0) };
    let [from, to] = [pos2(turns[0], start.y), pos2(turns[1], end.y)];
    let out = |at: Pos2, side: Side| at + vec2(side.sign() * pull, 0.0);
    [vec![start], bezier([from, out(from, side), out(to, arrival), to]), vec![end]].concat()
}

/// As [`way`], in straight runs that go round the `obstacles`.
pub fn detour(
    ends: [Pos2; 2],
    sides: [Side; 2],
    turns: [f32; 2],
    obstacles: &Obstacles,
    lane: usize,
) -> Vec<Pos2> {
    let [from, to] = [0, 1].map(|at| {
        let out = |x: f32, by: f32| pos2(x + by * sides[at].sign(), ends[at].y);
        let wide = out(turns[at], lane_offset(lane));
        if obstacles.is_clear(&[ends[at], wide]) { wide } else { out(ends[at].x, 10.0) }
    });
    [vec![ends[0]], obstacles.way(from, to, lane), vec![ends[1]]].concat()
}

fn part(wire: &Wire, [block, hub]: [&Block; 2], figures: Vec<Figure>, anchor: Pos2) -> Part {
    let ink = if wire.row.is_some() { Ink::Wire } else { Ink::Missing };
    let noun = if wire.plug == Plug::Trigger { "Trigger" } else { "End" };
    let label = format!("{noun} {} of {}", wire.path, hub.element.box_name().unwrap_or_default());
    let mut part = Part::new(wire.element.clone(), label, ink, figures, anchor);
    part.ends = vec![block.element.clone(), hub.element.clone()];
    part.ends.extend(wire.row.map(|row| block.port_element(row)));
    part
}

/// Gives, for a side of a block, where a wire is clear of all blocks of that column.
pub fn clearance(blocks: &Table<Block>) -> impl Fn(&Block, Side) -> f32 + use<> {
    let column = |block: &Block| block.rect.center().x as i32;
    let mut widths = HashMap::<_, f32>::new();
    for block in blocks.values() {
        let width = widths.entry(column(block)).or_default();
        *width = width.max(block.footprint().x);
    }
    move |block, side| block.rect.center().x + side.sign() * widths[&column(block)] / 2.0
}

/// The indices of `path`, such as `[i + 1]`.
pub fn index_in(path: &str) -> String {
    let brackets = path.find('[').zip(path.rfind(']'));
    elide(brackets.and_then(|(open, close)| path.get(open..=close)).unwrap_or_default(), 22)
}
