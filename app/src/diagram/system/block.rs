//! The boxes of a system: their sizes, their ports and their figures.

use egui::emath::{Align, Pos2, Rect, Vec2, pos2, vec2};
use indexmap::IndexSet;
use tenon_project::document::{Design, Implementation, Instance, Interaction, Lane, Table};
use tenon_project::edit::place::Drawn;
use tenon_project::edit::{Socket, Terminal};

use super::jack::Jack;
use super::wire::{Plug, SLOT, Side, Wire};
use crate::diagram::{Element, Figure, Font, Ink, Part, elide};

const ROW: f32 = 22.0;
const LINE: f32 = 17.0;
/// How far each box of a stack lies from the one before it.
const STACK: f32 = 5.0;

/// The room under an instance, where a run shows its state.
pub const STATE: f32 = 44.0;

/// An instance, the hub of an interaction, or a port of the system itself.
pub struct Block {
    pub element: Element,
    pub rect: Rect,
    pub ports: IndexSet<String>,
    /// The room on either side for the indices of its wires, or for its stack.
    pub margin: f32,
    /// Where a system has lanes: -1 for hardware, 0 for a bridge, 1 for software, or beyond these.
    pub column: i8,
    pub jacks: Vec<Jack>,
    /// The positions of the jacks on the left and on the right, from the top down.
    pub sides: [IndexSet<usize>; 2],
    name: String,
    label: String,
    ink: Ink,
    lines: Vec<(Font, String)>,
    is_array: bool,
    has_parts: bool,
}

impl Block {
    pub fn instance(name: &str, instance: &Instance, design: Option<&Design>) -> Self {
        let is_array = !instance.count.is_empty();
        let count = if is_array { format!("[{}]", elide(&instance.count, 12)) } else { "".into() };
        let lines = vec![
            (Font::Title, elide(name, 28) + &count),
            (Font::Caption, elide(&instance.design, 28)),
        ];
        let ink = if design.is_some() { Ink::Component } else { Ink::Missing };
        let ports = design.iter().flat_map(|it| it.port_names()).map(str::to_owned).collect();
        let has_parts = design.is_some_and(|it| it.system().is_some());
        let block = Self::new((Drawn::Member, "Instance", ink), name, lines, ports);
        Self { is_array, has_parts, ..block }
    }

    pub fn interaction(name: &str, interaction: &Interaction) -> Self {
        let Interaction { each, guard, transfer, define, export, cases, .. } = interaction;
        let short = |text: &str| elide(&text.split_whitespace().collect::<Vec<_>>().join(" "), 26);
        let mut lines = vec![(Font::Label, elide(name, 28))];
        for (font, text, [before, after]) in [
            (Font::Caption, &**each, ["", ""]),
            (Font::Caption, define, ["", ""]),
            (Font::Detail, guard, ["[", "]"]),
            (Font::Caption, transfer.trim().trim_end_matches(';'), ["/ ", ""]),
        ] {
            lines
                .extend((!text.is_empty()).then(|| (font, [before, &short(text), after].concat())));
        }
        lines.extend(
            (!cases.is_empty()).then(|| (Font::Caption, format!("cases: {}", cases.len()))),
        );
        let ports = export.iter().map(|it| it.port.clone()).collect();
        let block =
            Self::new((Drawn::Interaction, "Interaction", Ink::Connector), name, lines, ports);
        Self { is_array: !each.is_empty(), ..block }
    }

    pub fn export(name: &str) -> Self {
        let lines = vec![(Font::Label, elide(name, 28)), (Font::Caption, "exported".into())];
        Self::new((Drawn::Export, "Exported port", Ink::Boundary), name, lines, IndexSet::new())
    }

    pub fn pin(name: &str) -> Self {
        let lines = vec![(Font::Label, elide(name, 28)), (Font::Caption, "pin".into())];
        Self::new((Drawn::Pin, "Exposed pin", Ink::Boundary), name, lines, IndexSet::new())
    }

    /// Puts an instance of `design` in its `lane`, with these `pins`.
    pub fn equip(&mut self, design: Option<&Design>, lane: Lane, pins: Vec<Terminal>) {
        self.column = lane as i8 - 1;
        let bridge = design.and_then(Design::bridge);
        let jack = |pin: Terminal| {
            let name = pin.name.as_str();
            let faces_hardware = bridge.map_or(pin.lane == Lane::Hardware, |it| {
                it.to_hardware.contains_key(name)
                    || it.interrupts.values().any(|it| it.source.trim() == name)
                    || it.to_software.values().any(|it| it.from.trim() == name)
            });
            let is_left =
                if lane == Lane::Bridge { faces_hardware } else { lane == Lane::Software };
            Jack { pin, home: if is_left { Side::Left } else { Side::Right }, is_unknown: false }
        };
        self.jacks = pins.into_iter().map(jack).collect();
        if let Some(design) = design {
            let kind = match &design.implementation {
                None => "abstract",
                Some(Implementation::Machine(it)) if it.is_abstract => "abstract",
                Some(Implementation::Verilog(_)) => "Verilog",
                Some(Implementation::Lustre(_)) => "Lustre",
                _ => return,
            };
            self.lines[1].1 += &format!(" · {kind}");
        }
    }

    /// The height of its ports and its pins.
    fn rows(&self) -> f32 {
        let count = self.ports.len() + self.sides[0].len().max(self.sides[1].len());
        if count == 0 { 0.0 } else { ROW * count as f32 + 8.0 }
    }

    /// Where a wire meets this `jack`, or else the header, on one `side`.
    pub fn spot(&self, jack: Option<usize>, side: Side) -> Pos2 {
        let row = jack.and_then(|it| self.sides[side as usize].get_index_of(&it));
        let depth = self.depth(row.map(|it| it + self.ports.len()));
        pos2(side.edge(self.rect), self.rect.center().y + depth)
    }

    fn new(
        (kind, noun, ink): (Drawn, &str, Ink),
        name: &str,
        lines: Vec<(Font, String)>,
        ports: IndexSet<String>,
    ) -> Self {
        let (element, label) = (Element::Drawn(kind, name.into()), format!("{noun} {name}"));
        let (name, rect, margin) = (name.to_owned(), Rect::ZERO, 3.0 * STACK);
        Self {
            element,
            rect,
            ports,
            margin,
            column: 2,
            jacks: vec![],
            sides: Default::default(),
            name,
            label,
            ink,
            lines,
            is_array: false,
            has_parts: false,
        }
    }

    pub fn is_instance(&self) -> bool {
        matches!(self.element, Element::Drawn(Drawn::Member, _))
    }

    /// The size of the room that it needs.
    pub fn footprint(&self) -> Vec2 {
        let stack = if self.is_array { 4.0 * STACK } else { 0.0 };
        let gap = 12.0 + stack + if self.is_instance() { STATE } else { 0.0 };
        self.rect.size() + vec2(2.0 * self.margin, gap)
    }

    /// The part above the ports.
    pub fn header(&self) -> Rect {
        self.rect.with_max_y(self.rect.bottom() - self.rows())
    }

    /// How far below its centre the port in this `row` is, or else its header.
    pub fn depth(&self, row: Option<usize>) -> f32 {
        let header = self.header();
        let y = row.map_or(header.center().y, |it| header.bottom() + 4.0 + ROW * (it as f32 + 0.5));
        y - self.rect.center().y
    }

    /// The box, and then its ports. One that `plug` knows on neither side faces the `middle`.
    pub fn parts(&self, middle: Pos2, plug: impl Fn(usize, Side) -> Option<Plug>) -> Vec<Part> {
        let (rect, header) = (self.rect, self.header());
        let radius = if self.ink == Ink::Connector { 14.0 } else { 7.0 };
        let behind = [2.0, 1.0].into_iter().filter(|_| self.is_array);
        let mut figures: Vec<_> =
            behind.map(|it| Figure::Box(rect.translate(vec2(it, -it) * STACK), radius)).collect();
        figures.push(Figure::Box(rect, radius));
        figures.extend(self.has_parts.then(|| Figure::Box(rect.shrink(3.0), radius - 3.0)));
        let step = if self.is_instance() { 20.0 } else { LINE };
        for (row, (font, text)) in self.lines.iter().enumerate() {
            let depth = step * (row as f32 - (self.lines.len() - 1) as f32 / 2.0);
            figures.push(Figure::text(
                header.center() + vec2(0.0, depth),
                Align::Center,
                *font,
                text,
            ));
        }
        let rule = Figure::Rule([header.left_bottom(), header.right_bottom()]);
        figures.extend((self.rows() > 0.0).then_some(rule));
        let corner = rect.right_top() + vec2(-2.0, 2.0);
        let body = Part::new(self.element.clone(), self.label.clone(), self.ink, figures, corner);
        let ports = (0..self.ports.len()).map(|row| {
            let plugs = Side::BOTH.into_iter().filter_map(|side| Some((side, plug(row, side)?)));
            let mut plugs: Vec<_> = plugs.collect();
            plugs.extend(plugs.is_empty().then(|| (Side::facing(rect, middle), Plug::Loose)));
            self.port(row, &plugs)
        });
        let pins = self.jacks.iter().enumerate().map(|(at, jack)| {
            let sides = Side::BOTH.into_iter().filter(|&it| self.sides[it as usize].contains(&at));
            jack.part(&sides.map(|it| (self.spot(Some(at), it), it)).collect::<Vec<_>>())
        });
        [body].into_iter().chain(ports).chain(pins).collect()
    }

    pub fn port_element(&self, row: usize) -> Element {
        Element::Port(Socket { owner: self.name.clone(), port: self.ports[row].clone() })
    }

    fn port(&self, row: usize, plugs: &[(Side, Plug)]) -> Part {
        let (port, y) = (&self.ports[row], self.rect.center().y + self.depth(Some(row)));
        let at = |side: Side| pos2(side.edge(self.rect), y);
        let mut figures: Vec<_> =
            plugs.iter().map(|&(side, plug)| plug.figure(at(side), side)).collect();
        let (anchor, align) = match plugs {
            [(Side::Left, _)] => (at(Side::Left) + vec2(12.0, 0.0), Align::Min),
            [_] => (at(Side::Right) - vec2(12.0, 0.0), Align::Max),
            _ => (pos2(self.rect.center().x, y), Align::Center),
        };
        figures.push(Figure::text(anchor, align, Font::Detail, &elide(port, 32)));
        let element = self.port_element(row);
        let ink = if plugs[0].1 == Plug::Loose { Ink::Connector } else { Ink::Port };
        Part::new(element, format!("Port {}.{port}", self.name), ink, figures, at(plugs[0].0))
    }
}

/// Gives each block its size. A hub has a slot and a margin for the index of each of its `wires`.
pub fn make_room(blocks: &mut Table<Block>, wires: &[Wire]) {
    let mut slots = vec![(0.0, false); blocks.len()];
    for wire in wires {
        let (hub, index) = (&mut blocks[wire.hub], &wire.index);
        slots[wire.hub] = (slots[wire.hub].0 + SLOT, slots[wire.hub].1 || !index.is_empty());
        hub.margin = hub.margin.max(Font::Caption.width(index) + 3.0 * STACK);
    }
    for (block, (slots, has_indices)) in blocks.values_mut().zip(slots) {
        let lines = block.lines.iter().map(|(font, text)| font.width(text));
        let ports = block.ports.iter().map(|it| Font::Detail.width(&elide(it, 32)));
        let (least, padding) = if block.is_instance() { (104.0, 20.0) } else { (44.0, 12.0) };
        let header = (LINE * block.lines.len() as f32 + padding).max(if has_indices {
            slots + 14.0
        } else {
            0.0
        });
        let [left, right] = block.sides.each_ref().map(|side| {
            side.iter().map(|&it| Font::Detail.width(&block.jacks[it].text())).fold(0.0, f32::max)
        });
        let (ports, rows) = (ports.chain([left + right + 10.0]), block.rows());
        let size = vec2((lines.chain(ports).fold(0.0, f32::max) + 26.0).max(least), header + rows);
        // Even sizes keep the edges on whole units around a whole centre.
        block.rect = Rect::from_center_size(Pos2::ZERO, (size / 2.0).ceil() * 2.0);
    }
}
