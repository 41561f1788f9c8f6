//! How a dependency graph looks, with what stands out in it.

use std::cell::Cell;
use std::sync::Arc;

use egui::epaint::RectShape;
use egui::{Align, Color32, Pos2, Rect, Shape, Stroke, StrokeKind, vec2};
use petgraph::Direction::{Incoming, Outgoing};
use petgraph::graph::NodeIndex;
use petgraph::visit::EdgeRef;

use crate::diagram::Font;
use crate::diagram::dependency::{Dependencies, Detail, Layout, Level, TITLE};
use crate::session::{Results, Status};
use crate::window::pen::Pen;
use crate::window::theme::Palette;
use crate::window::widgets::{badge_shapes, colour};

/// How far the outline of a cycle lies from its nodes, at its outer and at its inner edge.
const RIM: (f32, f32) = (5.0, 3.7);
/// The width of the tint under the lines of a cycle.
const BAND: f32 = 11.0;
/// Below this zoom, names fill their rows and notes give way to them.
const FAR: f32 = 0.72;

/// A graph with its layout.
pub struct Picture {
    /// What it shows.
    pub results: Arc<Results>,
    pub all: Dependencies,
    pub layout: Layout,
}

impl Picture {
    pub fn new(results: Arc<Results>, detail: Detail) -> Self {
        let all = Dependencies::new(&results, detail);
        Self { layout: Layout::new(&all), all, results }
    }
}

/// What the user has picked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pick {
    Node(NodeIndex),
    Cycle(usize),
}

/// What something is to the pick. Later ones are drawn in front.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Unrelated,
    /// It is related through others, or nothing is picked.
    Plain,
    Dependant,
    Premise,
    Picked,
}

/// A picture, ready to be drawn.
pub struct Scene {
    pub picture: Arc<Picture>,
    pub palette: &'static Palette,
    pub pick: Option<Pick>,
    /// The role of each node.
    pub roles: Vec<Role>,
    /// Each segment with its role, from back to front.
    pub segments: Vec<(usize, Role)>,
    pub zoom: Cell<f32>,
}

impl Scene {
    pub fn new(picture: Arc<Picture>, palette: &'static Palette, pick: Option<Pick>) -> Self {
        let Picture { all, layout, .. } = &*picture;
        let rest = if pick.is_some() { Role::Unrelated } else { Role::Plain };
        let mut roles = vec![rest; layout.nodes.len()];
        let mut segments: Vec<_> = (0..layout.segments.len()).map(|it| (it, rest)).collect();
        let raise = |role: &mut Role, to: Role| *role = to.max(*role);
        match pick {
            Some(Pick::Node(picked)) => {
                roles[picked.index()] = Role::Picked;
                for (direction, near) in [(Outgoing, Role::Premise), (Incoming, Role::Dependant)] {
                    let (mut open, mut seen) = (vec![picked], vec![false; roles.len()]);
                    while let Some(node) = open.pop() {
                        let role = if node == picked { near } else { Role::Plain };
                        for edge in all.graph.edges_directed(node, direction) {
                            let next =
                                if direction == Outgoing { edge.target() } else { edge.source() };
                            raise(&mut roles[next.index()], role);
                            let route = &layout.routes[edge.id().index()];
                            route.iter().for_each(|&it| raise(&mut segments[it].1, role));
                            if !std::mem::replace(&mut seen[next.index()], true) {
                                open.push(next);
                            }
                        }
                    }
                }
            }
            Some(Pick::Cycle(cycle)) => {
                all.cycles[cycle].nodes.iter().for_each(|it| roles[it.index()] = Role::Plain);
                let on_it =
                    segments.iter_mut().filter(|it| layout.segments[it.0].cycle == Some(cycle));
                on_it.for_each(|it| it.1 = Role::Plain);
            }
            None => {}
        }
        segments.sort_by_key(|it| it.1);
        Self { picture, palette, pick, roles, segments, zoom: Cell::new(1.0) }
    }

    /// Draws the lines and the nodes.
    pub fn graph(&self, pen: &mut impl Pen) {
        self.segments.iter().for_each(|&it| self.segment(pen, it));
        self.picture.all.graph.node_indices().for_each(|it| self.node(pen, it));
    }

    /// Draws what lies behind those: the panels, and the outlines of the cycles.
    pub fn ground(&self, pen: &mut impl Pen) {
        let (Picture { all, layout, .. }, palette) = (&*self.picture, self.palette);
        for panel in layout.panels.iter().filter(|_| all.level != Level::Components) {
            if !pen.sees(panel.rect) {
                continue;
            }
            let owner = &all.owners[panel.owner];
            pen.shape(plate(panel.rect, 9.0, palette.panel, Stroke::new(1.0, palette.border)));
            let at = panel.rect.min + vec2(20.0, TITLE / 2.0 + 1.0);
            self.badge(pen, at, 7.0, owner.status);
            let (font, name) = self.title(owner.caption(), panel.rect.width() - 36.0);
            pen.text((at + vec2(13.0, 0.0), Align::Min), font, palette.text, &name);
            if let Some(footer) = panel.footer {
                let at = footer.left_center() + vec2(24.0, 0.0);
                pen.text((at, Align::Min), Font::Caption, palette.weak, &owner.footer());
            }
        }
        // The second pass covers all of the first but a rim, which leaves one outline around the union.
        for (reach, strength) in [(RIM.0, 0.75), (RIM.1, 0.16)] {
            let ink = |cycle: usize| {
                let is_faint = self.pick.is_some_and(|it| it != Pick::Cycle(cycle));
                let strength = if is_faint { strength * 0.4 } else { strength };
                palette.canvas.lerp_to_gamma(self.cycle_colour(cycle), strength)
            };
            for segment in &layout.segments {
                let Some(ink) = segment.cycle.map(ink) else { continue };
                match segment.enclosed {
                    Some(area) => pen.shape(plate(area.expand(reach), reach, ink, Stroke::NONE)),
                    None if reach == RIM.1 && pen.sees(segment.bounds) => {
                        pen.line(&segment.points, Stroke::new(BAND, ink), false)
                    }
                    None => {}
                }
            }
            for (index, cycle) in all.cycles.iter().enumerate() {
                let mut areas: Vec<_> =
                    cycle.nodes.iter().map(|it| layout.nodes[it.index()]).collect();
                areas[0] |= layout.headings[index];
                areas.dedup_by(|next, run| {
                    let joins = run.expand(3.0).intersects(*next);
                    *run = if joins { run.union(*next) } else { *run };
                    joins
                });
                for area in areas {
                    pen.shape(plate(area.expand(reach), 4.0 + reach, ink(index), Stroke::NONE));
                }
            }
        }
        for (index, (cycle, area)) in all.cycles.iter().zip(&layout.headings).enumerate() {
            let at = area.left_center() + vec2(4.0, 0.0);
            pen.text((at, Align::Min), Font::Heading, self.cycle_colour(index), &cycle.title);
        }
    }

    /// The `name` of a panel as it is written. From afar it is larger, and loses outer parts to fit its `room`.
    fn title(&self, name: String, room: f32) -> (Font, String) {
        let shorter = name.match_indices('.').map(|it| format!("…{}", &name[it.0 + 1..]));
        let mut all = [name.clone()].into_iter().chain(shorter);
        let large = all.find(|it| self.zoom.get() < FAR && Font::Title.width(it) <= room);
        large.map_or((Font::Label, name.clone()), |it| (Font::Title, it))
    }

    fn cycle_colour(&self, cycle: usize) -> Color32 {
        colour(self.palette, self.picture.all.cycles[cycle].status)
    }

    /// Draws one piece of line.
    pub fn segment(&self, pen: &mut impl Pen, (index, role): (usize, Role)) {
        let segment = &self.picture.layout.segments[index];
        if pen.sees(segment.bounds) {
            let stroke = stroke(self.palette, role, segment.delayed);
            pen.line(&segment.points, stroke, segment.delayed);
            if let (true, [.., before, tip]) = (segment.arrives, &segment.points[..]) {
                pen.shape(arrowhead(*before, *tip, stroke.color));
            }
        }
    }

    /// Draws one node.
    pub fn node(&self, pen: &mut impl Pen, index: NodeIndex) {
        let (Picture { all, layout, .. }, palette) = (&*self.picture, self.palette);
        let (node, rect, role) =
            (&all.graph[index], layout.nodes[index.index()], self.roles[index.index()]);
        if !pen.sees(rect) {
            return;
        }
        let (is_large, verdict) = (all.level == Level::Components, colour(palette, node.status));
        let wash = |ink| palette.raised.lerp_to_gamma(ink, 0.14);
        let (fill, rim) = match role {
            Role::Picked => (palette.accent_wash, Stroke::new(2.2, palette.accent)),
            Role::Premise => (wash(palette.accent), Stroke::new(1.0, palette.accent)),
            Role::Dependant => (wash(palette.keyword), Stroke::new(1.0, palette.keyword)),
            Role::Plain if node.status.is_failure() => (wash(verdict), Stroke::new(1.2, verdict)),
            Role::Plain if is_large => (palette.raised, Stroke::new(1.0, palette.outline)),
            Role::Plain => (palette.raised, Stroke::new(1.0, palette.border)),
            Role::Unrelated => (palette.panel, Stroke::new(1.0, palette.border)),
        };
        pen.shape(plate(rect, if is_large { 8.0 } else { 5.0 }, fill, rim));
        let fade = |ink| if role == Role::Unrelated { fill.lerp_to_gamma(ink, 0.5) } else { ink };
        let (text, weak) = (fade(palette.text), fade(palette.weak));
        let at = |x, y| (rect.left_center() + vec2(x, y), Align::Min);
        if is_large {
            self.badge(pen, at(18.0, 0.0).0, 9.0, node.status);
            pen.text(at(35.0, -9.0), Font::Label, text, &node.caption());
            pen.text(at(35.0, 10.0), Font::Caption, weak, &node.note);
        } else if self.zoom.get() < FAR && Font::Title.width(&node.caption()) + 26.0 < rect.width()
        {
            self.badge(pen, at(12.0, 0.0).0, 8.0, node.status);
            pen.text(at(26.0, 0.0), Font::Title, text, &node.caption());
        } else {
            self.badge(pen, at(11.0, 0.0).0, 6.0, node.status);
            pen.text(at(24.0, 0.0), Font::Detail, text, &node.caption());
            pen.text((at(rect.width() - 6.0, 0.0).0, Align::Max), Font::Caption, weak, &node.note);
        }
    }

    /// Draws the badge of `status`.
    pub fn badge(&self, pen: &mut impl Pen, at: Pos2, radius: f32, status: Status) {
        badge_shapes(self.palette, at, radius, status).into_iter().for_each(|it| pen.shape(it));
    }
}

/// The stroke of an edge.
pub fn stroke(palette: &Palette, role: Role, delayed: bool) -> Stroke {
    match role {
        Role::Unrelated => Stroke::new(1.0, palette.border),
        Role::Plain if delayed => Stroke::new(1.4, palette.data),
        Role::Plain => Stroke::new(1.1, palette.outline),
        Role::Dependant => Stroke::new(1.8, palette.keyword),
        Role::Premise | Role::Picked => Stroke::new(1.8, palette.accent),
    }
}

/// The head of an arrow that comes from `before`.
pub fn arrowhead(before: Pos2, tip: Pos2, ink: Color32) -> Shape {
    let back = (before - tip).normalized() * 7.5;
    let side = back.rot90() * 0.42;
    Shape::convex_polygon(vec![tip, tip + back + side, tip + back - side], ink, Stroke::NONE)
}

fn plate(rect: Rect, radius: f32, fill: Color32, rim: Stroke) -> Shape {
    // The rim of a cycle is the gap between two plates, which rounding would make uneven.
    let plate = RectShape::new(rect, radius, fill, rim, StrokeKind::Middle);
    plate.with_round_to_pixels(!rim.is_empty()).into()
}
