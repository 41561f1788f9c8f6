//! Where everything goes. The nodes of an owner are the rows of a panel, and panels lie in columns.

use egui::emath::{Pos2, Rect, Vec2, pos2, vec2};
use petgraph::graph::{DiGraph, NodeIndex};

use super::grid::Grid;
use super::route::Segment;
use super::{Dependencies, Level, Node, Owner, columns};
use crate::diagram::{Font, elide};

/// The height of the name of a panel.
pub const TITLE: f32 = 30.0;
/// The room around a panel.
pub const GAP: Vec2 = vec2(84.0, 20.0);
const ROW: f32 = 21.0;
const COMPONENT: f32 = 50.0;
const HEADING: f32 = 21.0;
/// The room for the outline of a cycle.
const HALO: f32 = 5.0;
const PADDING: f32 = 9.0;
/// The room for a badge, and the margins around a text.
const FURNITURE: f32 = 34.0;
/// An owner with more nodes has several panels.
const MOST_ROWS: usize = 26;
const MOST_LETTERS: usize = 40;

/// Some nodes of one owner. At the level of components it has one node, and is not drawn.
#[derive(Clone, Debug, PartialEq)]
pub struct Panel {
    /// Its position among the owners.
    pub owner: usize,
    /// From top to bottom.
    pub nodes: Vec<NodeIndex>,
    /// The line that counts the folded checks of the owner, in its last panel.
    pub footer: Option<Rect>,
    /// Its area.
    pub rect: Rect,
}

/// The geometry of a dependency graph.
#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    /// In the order of the owners.
    pub panels: Vec<Panel>,
    /// The area of each node.
    pub nodes: Vec<Rect>,
    /// The area of the title of each cycle, above its first node.
    pub headings: Vec<Rect>,
    /// The pieces of line. Edges that run together share them.
    pub segments: Vec<Segment>,
    /// The segments of each edge.
    pub routes: Vec<Vec<usize>>,
    /// The area of all.
    pub bounds: Rect,
}

impl Node {
    /// Its label, cut to the length that a drawing has room for.
    pub fn caption(&self) -> String {
        elide(&self.label, MOST_LETTERS)
    }
}

impl Owner {
    /// Its name, cut to the length that a drawing has room for.
    pub fn caption(&self) -> String {
        elide(&self.name, MOST_LETTERS)
    }

    /// What the last line of its panel says.
    pub fn footer(&self) -> String {
        format!("{} folded", self.folded)
    }
}

impl Layout {
    /// Lays out `all`. No line crosses a node, and the same graph always gives the same result.
    pub fn new(all: &Dependencies) -> Self {
        let mut layout = Self {
            panels: vec![],
            nodes: vec![Rect::ZERO; all.graph.node_count()],
            headings: vec![Rect::ZERO; all.cycles.len()],
            segments: vec![],
            routes: vec![],
            bounds: Rect::NOTHING,
        };
        let mut owned = vec![vec![]; all.owners.len()];
        all.graph.node_indices().for_each(|it| owned[all.graph[it].owner].push(it));
        for (owner, mut nodes) in owned.into_iter().enumerate() {
            nodes.sort_by_key(|&it| all.graph[it].cycle);
            let count = nodes.len().div_ceil(MOST_ROWS).max(1);
            for part in 0..count {
                let rows = &nodes[nodes.len() * part / count..nodes.len() * (part + 1) / count];
                layout.add_panel(all, owner, rows, part + 1 == count);
            }
        }

        let mut panel_of = vec![0; layout.nodes.len()];
        let mut boxes = DiGraph::new();
        for (index, panel) in layout.panels.iter().enumerate() {
            panel.nodes.iter().for_each(|it| panel_of[it.index()] = index);
            boxes.add_node(panel.rect.size() + GAP);
        }
        for edge in all.graph.raw_edges() {
            let [from, to] = [edge.source(), edge.target()].map(|it| panel_of[it.index()] as u32);
            if from != to {
                boxes.update_edge(from.into(), to.into(), ());
            }
        }
        let mut grid = Grid::new(all, &layout, panel_of, columns::assign(&boxes));
        for (index, rect) in grid.place(&layout).into_iter().enumerate() {
            layout.move_panel(all, index, rect);
        }
        (layout.segments, layout.routes) = grid.route(&layout);
        let areas = layout.panels.iter().map(|it| it.rect.expand(HALO));
        let areas = areas.chain(layout.segments.iter().map(|it| it.bounds));
        layout.bounds = areas.reduce(Rect::union).unwrap_or(Rect::ZERO);
        layout
    }

    /// Measures a panel, with its corner at the origin.
    fn add_panel(&mut self, all: &Dependencies, owner: usize, nodes: &[NodeIndex], is_last: bool) {
        let is_bare = all.level == Level::Components;
        let mut width = Font::Label.width(&all.owners[owner].caption()) + FURNITURE;
        let (mut y, mut cycle) = (if is_bare { 0.0 } else { TITLE }, None);
        let line = |y: &mut f32, height: f32| {
            let top = std::mem::replace(y, *y + height + 2.0);
            Rect::from_min_size(pos2(0.0, top), vec2(0.0, height))
        };
        for &index in nodes {
            let node = &all.graph[index];
            if node.cycle != cycle && !is_bare {
                y += HALO * [cycle, node.cycle].iter().flatten().count() as f32;
            }
            cycle = node.cycle;
            if let Some(cycle) = cycle.filter(|&it| all.cycles[it].nodes[0] == index) {
                self.headings[cycle] = line(&mut y, HEADING - 2.0);
                width = width.max(Font::Heading.width(&all.cycles[cycle].title) + FURNITURE);
            }
            self.nodes[index.index()] = line(&mut y, if is_bare { COMPONENT } else { ROW });
            let note = Font::Caption.width(&node.note);
            let label = if is_bare { 0.0 } else { Font::Detail.width(&node.caption()) };
            width = width.max(label + note + FURNITURE + if note > 0.0 { 8.0 } else { 0.0 });
        }
        y += if cycle.is_some() && !is_bare { HALO } else { 0.0 };
        let footer = (is_last && all.owners[owner].folded > 0).then(|| line(&mut y, ROW - 4.0));
        width = width.max(Font::Caption.width(&all.owners[owner].footer()) + FURNITURE);
        let margin = if is_bare { vec2(10.0, 0.0) } else { vec2(2.0 * PADDING, 6.0) };
        let rect = Rect::from_min_size(Pos2::ZERO, (vec2(width, y) + margin).ceil());
        self.panels.push(Panel { owner, nodes: nodes.to_vec(), footer, rect });
    }

    fn move_panel(&mut self, all: &Dependencies, index: usize, to: Rect) {
        let padding = if all.level == Level::Components { 0.0 } else { PADDING };
        let shift = |rect: &mut Rect| {
            let y = rect.translate(to.min.to_vec2()).y_range();
            *rect = Rect::from_x_y_ranges(to.x_range().shrink(padding), y);
        };
        let panel = &mut self.panels[index];
        panel.rect = to;
        panel.footer.iter_mut().for_each(shift);
        for &node in &panel.nodes {
            shift(&mut self.nodes[node.index()]);
            let headed = all.graph[node].cycle.filter(|&it| all.cycles[it].nodes[0] == node);
            headed.into_iter().for_each(|it| shift(&mut self.headings[it]));
        }
    }
}
