//! The pins on the sides of a block, and the links that wires make between them.

use egui::emath::{Align, Pos2, pos2, vec2};
use tenon_project::document::{Lane, PinKind, System, Table, owner_and_member};
use tenon_project::edit::Terminal;
use tenon_project::edit::place::Drawn;

use super::block::Block;
use super::wire::Side;
use crate::diagram::{Element, Figure, Font, Ink, Part, elide};

/// Blocks whose centres are nearer than this sideways lie in one column.
const COLUMN: f32 = 170.0;

/// A pin of a block.
pub struct Jack {
    pub pin: Terminal,
    /// Its side while it has no wire.
    pub home: Side,
    /// Whether only a wire says that there is such a pin.
    pub is_unknown: bool,
}

/// One end of a link.
#[derive(Clone, Copy)]
pub struct Tip {
    pub block: usize,
    /// None on the block of a pin of the system itself.
    pub jack: Option<usize>,
    pub side: Side,
}

/// A wire, or the line to a pin of the system itself.
pub struct Link {
    pub element: Element,
    pub label: String,
    /// From the source to the target.
    pub tips: [Tip; 2],
    /// Such as `[i + 1]`, for each tip.
    pub indices: [String; 2],
    pub ink: Ink,
}

impl Jack {
    pub fn text(&self) -> String {
        elide(&self.pin.name, 24)
    }

    fn ink(&self) -> Ink {
        match self.pin.kind.is_message() {
            _ if self.is_unknown => Ink::Missing,
            true => Ink::Message,
            false => Ink::Signal,
        }
    }

    /// Its name beside each of its `spots`: a diamond for a message, or a dot.
    pub fn part(&self, spots: &[(Pos2, Side)]) -> Part {
        let mut figures = vec![];
        for &(at, side) in spots {
            let corners = [(0.0, -6.0), (6.0, 0.0), (0.0, 6.0), (-6.0, 0.0)];
            figures.push(match self.pin.kind.is_message() {
                true => Figure::Polygon(corners.map(|(x, y)| at + vec2(x, y)).to_vec()),
                false => Figure::Dot(at, 4.5),
            });
            let align = if side == Side::Left { Align::Min } else { Align::Max };
            let start = at - vec2(12.0 * side.sign(), 0.0);
            figures.push(Figure::text(start, align, Font::Detail, &self.text()));
        }
        let noun = ["Input", "Output", "Received", "Sent"][self.pin.kind as usize];
        let (element, label) =
            (Element::Terminal(self.pin.clone()), format!("{noun} {}", self.pin));
        Part::new(element, label, self.ink(), figures, spots[0].0)
    }
}

/// The links of `system`. A pin that only a wire names is added to its block.
pub fn links(system: &System, blocks: &mut Table<Block>) -> Vec<Link> {
    let mut links = vec![];
    for (index, wire) in system.wires.iter().enumerate() {
        let from = tip(blocks, &wire.from, PinKind::Output);
        let Some(tips) = from.zip(tip(blocks, &wire.to, PinKind::Input)) else { continue };
        links.push(Link {
            element: Element::Drawn(Drawn::Wire, index.to_string()),
            label: format!("Wire {} → {}", wire.from, wire.to),
            tips: tips.into(),
            indices: [&wire.from, &wire.to].map(|it| super::wire::index_in(it)),
            ink: jack(blocks, tips.0).map_or(Ink::Signal, Jack::ink),
        });
    }
    for (name, path) in &system.pins {
        let own = Element::Drawn(Drawn::Pin, name.clone());
        let block = own.box_name().and_then(|it| blocks.get_index_of(&*it));
        let Some((block, inner)) = block.zip(tip(blocks, path, PinKind::Output)) else { continue };
        let Some(jack) = jack(blocks, inner) else { continue };
        let mut link = Link {
            element: Element::Exposure(name.clone()),
            label: format!("{name} stands for {path}"),
            tips: [inner, Tip { block, jack: None, side: Side::Left }],
            indices: [super::wire::index_in(path), String::new()],
            ink: jack.ink(),
        };
        let (is_source, home) = (jack.pin.kind.is_source(), jack.home.sign() as i8);
        let column = blocks[inner.block].column;
        blocks[block].column = if column == 0 { home } else { 2 * column };
        if !is_source {
            link.tips.reverse();
            link.indices.reverse();
        }
        links.push(link);
    }
    links
}

fn jack(blocks: &Table<Block>, tip: Tip) -> Option<&Jack> {
    blocks[tip.block].jacks.get(tip.jack?)
}

fn tip(blocks: &mut Table<Block>, path: &str, kind: PinKind) -> Option<Tip> {
    let (owner, name) = owner_and_member(path);
    let (block, _, found) = blocks.get_full_mut(owner).filter(|it| it.2.is_instance())?;
    let jack = found.jacks.iter().position(|it| it.pin.name == name).unwrap_or_else(|| {
        let (owner, name) = (owner.to_owned(), name.to_owned());
        let pin = Terminal { owner, name, kind, lane: Lane::Bridge, ty: String::new() };
        found.jacks.push(Jack { pin, home: Side::Left, is_unknown: true });
        found.jacks.len() - 1
    });
    Some(Tip { block, jack: Some(jack), side: Side::Left })
}

/// Turns each pin towards its partners, which lie `about` here, and lists the pins of each side in
/// the order of these partners, so that the wires between two columns do not cross.
pub fn face(blocks: &mut Table<Block>, links: &mut [Link], about: &[Pos2]) {
    let mut wishes = vec![[vec![], vec![]]; blocks.len()];
    for (order, link) in links.iter_mut().enumerate() {
        let [from, to] = link.tips.map(|it| it.block);
        let is_round = (about[from].x - about[to].x).abs() < COLUMN;
        let outer = if blocks[from].column < 0 { Side::Left } else { Side::Right };
        for (tip, other) in link.tips.iter_mut().zip([to, from]) {
            let is_left = about[other].x < about[tip.block].x;
            tip.side = [Side::Right, Side::Left][usize::from(is_left)];
            let mut rank = pos2(order as f32, about[other].y);
            if is_round {
                // Wires that go round nest: the nearest partner has the nearest pin.
                let is_below = about[other].y > about[tip.block].y;
                tip.side = outer;
                rank.x *= if is_below { -1.0 } else { 1.0 };
                rank.y = if is_below { 1e6 - rank.y } else { -1e6 - rank.y };
            }
            wishes[tip.block][tip.side as usize].extend(tip.jack.map(|it| (rank, it)));
        }
    }
    for (block, wishes) in blocks.values_mut().zip(wishes) {
        block.sides = wishes.map(|mut side: Vec<(Pos2, usize)>| {
            side.sort_by(|a, b| a.0.y.total_cmp(&b.0.y).then(a.0.x.total_cmp(&b.0.x)));
            side.into_iter().map(|it| it.1).collect()
        });
        for (index, jack) in block.jacks.iter().enumerate() {
            if !block.sides.iter().any(|it| it.contains(&index)) {
                block.sides[jack.home as usize].insert(index);
            }
        }
    }
}
