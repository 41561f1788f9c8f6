//! The boxes of a drawing: their sizes, their pins and their figures.

use std::collections::HashMap;

use egui::emath::{Align, Pos2, Rect, Vec2, pos2, vec2};
use tenon_project::document::{Composite, ConnectorKind, Document, Table};
use tenon_project::edit::Wiring;
use tenon_project::elaborate::Pin;

use super::control::link_label;
use super::{Element, Figure, Font, Ink, Part, elide};

/// The names that the layout has for the composite's own ports. No instance can have them.
pub const INPUTS: &str = "(inputs)";
pub const OUTPUTS: &str = "(outputs)";
pub const CONNECTOR_HEIGHT: f32 = 50.0;
pub const HEADER: f32 = 54.0;
const ROW: f32 = 18.0;
const LANE: f32 = 6.0;
/// The room to the right of the inputs, for the values of a trace.
const VALUE: f32 = 56.0;

/// A pin on the side of a box.
pub struct Socket {
    /// Its index in the wiring.
    pub pin: usize,
    pub is_source: bool,
    text: String,
    is_unfed: bool,
    depth: f32,
    /// How far from the box its wire turns. Higher pins turn further out, so that none cross.
    reach: f32,
}

/// An instance, a connector, or the composite's own inputs or outputs.
pub struct Node {
    pub element: Element,
    pub rect: Rect,
    pub sockets: Vec<Socket>,
    /// The links that end here, each with the width of its label.
    pub arrivals: Vec<((usize, usize), f32)>,
    title: String,
    caption: String,
    label: String,
    ink: Ink,
    kind: Option<ConnectorKind>,
    is_composite: bool,
    /// The names of operations, each with its depth.
    headings: Vec<(String, f32)>,
}

/// The boxes of `composite` by name, each of its size and still at the origin.
pub fn measure(
    document: &Document,
    design: &str,
    composite: &Composite,
    wiring: &Wiring,
) -> Table<Node> {
    let mut nodes = Table::new();
    for (name, title) in [(INPUTS, "Inputs"), (OUTPUTS, "Outputs")] {
        nodes.insert(
            name.into(),
            Node::new(Element::Boundary(name), Ink::Boundary, title, design, title),
        );
    }
    for (name, instance) in &composite.instances {
        let used = document.designs.get(&instance.design);
        let ink = if used.is_some() { Ink::Component } else { Ink::Missing };
        let mut node = Node::new(
            Element::Instance(name.clone()),
            ink,
            name,
            &instance.design,
            &format!("Instance {name}"),
        );
        node.is_composite = used.is_some_and(|it| it.composite().is_some());
        nodes.insert(name.clone(), node);
    }
    for (name, connector) in &composite.connectors {
        let caption = if connector.description.is_empty() {
            connector.kind.name()
        } else {
            &connector.description
        };
        let node = Node::new(
            Element::Connector(name.clone()),
            Ink::Connector,
            name,
            caption,
            &format!("Connector {name}"),
        );
        nodes.insert(name.clone(), Node { kind: Some(connector.kind), ..node });
    }
    for (caller, connector) in composite.connectors.values().enumerate() {
        for (index, link) in connector.children.iter().enumerate() {
            if let Some(node) = nodes.get_mut(&link.target) {
                node.arrivals.push((
                    (caller, index),
                    Font::Caption.width(&link_label(connector, index)) + 20.0,
                ));
            }
        }
    }
    let notes = feeding_notes(composite, wiring);
    for (index, pin) in wiring.pins.iter().enumerate() {
        let note = notes.get(&index);
        let text = elide(&pin.port, 24) + note.map_or("", String::as_str);
        let is_unfed = !pin.is_source() && note.is_none();
        let socket = Socket {
            pin: index,
            is_source: pin.is_source(),
            text,
            is_unfed,
            depth: 0.0,
            reach: 0.0,
        };
        nodes[owner(pin)].sockets.push(socket);
    }
    nodes.retain(|_, node| node.ink != Ink::Boundary || !node.sockets.is_empty());
    nodes.values_mut().for_each(|node| node.size(wiring));
    nodes
}

/// The name of the box that `pin` is on.
pub fn owner(pin: &Pin) -> &str {
    pin.owner.as_deref().unwrap_or(if pin.is_source() { INPUTS } else { OUTPUTS })
}

/// For each pin that is fed, what to add to its name: a constant, or the sign of an expression.
fn feeding_notes(composite: &Composite, wiring: &Wiring) -> HashMap<usize, String> {
    let mut notes = HashMap::new();
    let defaults = composite.defaults.keys().flat_map(|pin| wiring.targets(pin));
    notes.extend(defaults.map(|pin| (pin, String::new())));
    for channel in &composite.channels {
        let from = channel.from.trim();
        let note = if wiring.sources(from).is_empty() {
            format!(" = {}", elide(from, 10))
        } else if from.chars().all(|letter| letter.is_alphanumeric() || "_.[]".contains(letter)) {
            String::new()
        } else {
            " ƒ".to_owned()
        };
        notes.extend(wiring.targets(&channel.to).into_iter().map(|pin| (pin, note.clone())));
    }
    notes
}

impl Node {
    fn new(element: Element, ink: Ink, title: &str, caption: &str, label: &str) -> Self {
        Self {
            element,
            rect: Rect::ZERO,
            sockets: vec![],
            arrivals: vec![],
            title: elide(title, 28),
            caption: elide(caption, 22),
            label: label.to_owned(),
            ink,
            kind: None,
            is_composite: false,
            headings: vec![],
        }
    }

    fn size(&mut self, wiring: &Wiring) {
        let operation = |socket: &Socket| &wiring.pins[socket.pin].operation;
        let several =
            self.sockets.windows(2).any(|pair| operation(&pair[0]) != operation(&pair[1]));
        let sources = self.sockets.iter().filter(|socket| socket.is_source).count();
        let mut below = [self.sockets.len() - sources, sources];
        let (mut half_rows, mut last) = (0_usize, None);
        for socket in &mut self.sockets {
            if several && last.replace(operation(socket)) != Some(operation(socket)) {
                self.headings.push((
                    elide(operation(socket), 20),
                    HEADER + (half_rows + 1) as f32 * ROW / 2.0 + 2.0,
                ));
                half_rows += 2;
            }
            // Sources sit half a row off, so that their wires are never in line with an input's.
            half_rows += (half_rows + usize::from(socket.is_source)) % 2;
            below[usize::from(socket.is_source)] -= 1;
            socket.reach = 14.0 + LANE * below[usize::from(socket.is_source)] as f32;
            socket.depth = HEADER + (half_rows + 1) as f32 * ROW / 2.0 + 3.0;
            half_rows += 2;
        }
        let rows =
            self.sockets.iter().map(|it| &it.text).chain(self.headings.iter().map(|it| &it.0));
        let texts = rows.map(|text| Font::Detail.width(text));
        let widest = texts
            .fold(Font::Title.width(&self.title).max(Font::Caption.width(&self.caption)), f32::max);
        let padding = if self.kind.is_some() { 44.0 } else { 22.0 };
        let labels =
            if self.arrivals.len() > 1 { self.labels_width() + padding - 22.0 } else { 0.0 };
        let height = match self.kind {
            Some(_) => CONNECTOR_HEIGHT,
            None if half_rows == 0 => HEADER,
            None => HEADER + half_rows as f32 * ROW / 2.0 + 8.0,
        };
        // Even sizes keep the edges on whole units around a whole centre.
        let size = vec2((widest + padding).max(labels).max(92.0), height);
        self.rect = Rect::from_min_size(Pos2::ZERO, (size / 2.0).ceil() * 2.0);
    }

    /// The width of the labels of the links that end here, side by side.
    pub fn labels_width(&self) -> f32 {
        self.arrivals.iter().map(|(_, width)| width).sum()
    }

    /// The room that wires and labels need to the left and to the right of the box.
    pub fn margins(&self) -> [f32; 2] {
        let overhang = (self.labels_width() - self.rect.width()) / 2.0;
        [false, true].map(|side| {
            let reaches =
                self.sockets.iter().filter(|it| it.is_source == side).map(|it| it.reach + 4.0);
            let least =
                if side && self.element == Element::Boundary(INPUTS) { VALUE } else { 12.0 };
            reaches.fold(overhang.max(least), f32::max)
        })
    }

    /// Where each link that ends here meets the top of the box.
    pub fn entrances(&self) -> impl Iterator<Item = ((usize, usize), Pos2)> {
        let mut x = self.rect.center().x - self.labels_width() / 2.0;
        self.arrivals.iter().map(move |&(link, width)| {
            x += width;
            (link, pos2((x - width / 2.0).round(), self.rect.top()))
        })
    }

    /// Where `socket` is, and where its wire turns.
    pub fn stub(&self, socket: &Socket) -> [Pos2; 2] {
        let (x, reach) = if socket.is_source {
            (self.rect.right(), socket.reach)
        } else {
            (self.rect.left(), -socket.reach)
        };
        [x, x + reach].map(|x| pos2(x, self.rect.top() + socket.depth))
    }

    /// The box, then its handle or, if `pins` are shown, those.
    pub fn parts(&self, wiring: &Wiring, pins: bool) -> Vec<Part> {
        if self.ink == Ink::Boundary && !pins {
            return vec![];
        }
        let header = self.rect.with_max_y(self.rect.top() + HEADER.min(self.rect.height()));
        let rect = if pins { self.rect } else { header };
        let mut figures = vec![];
        figures
            .extend(self.is_composite.then(|| Figure::Box(rect.translate(Vec2::splat(4.0)), 7.0)));
        figures.extend(
            self.kind
                .map_or_else(|| vec![Figure::Box(rect, 7.0)], |kind| connector_shape(kind, rect)),
        );
        // The words of a connector stay clear of its handle.
        let middle = header.center() - vec2(0.0, if self.kind.is_some() { 3.0 } else { 0.0 });
        figures.push(Figure::text(
            middle - vec2(0.0, 8.0),
            Align::Center,
            Font::Title,
            &self.title,
        ));
        figures.push(Figure::text(
            middle + vec2(0.0, if self.kind.is_some() { 10.0 } else { 12.0 }),
            Align::Center,
            Font::Caption,
            &self.caption,
        ));
        if rect.height() > HEADER {
            figures.push(Figure::Rule([header.left_bottom(), header.right_bottom()]));
            for (heading, depth) in &self.headings {
                let at = pos2(rect.center().x, rect.top() + depth);
                figures.push(Figure::text(at, Align::Center, Font::Heading, heading));
            }
        }
        let corner =
            rect.right_top() + if self.kind.is_some() { vec2(-9.0, 5.0) } else { vec2(-2.0, 2.0) };
        let mut parts =
            vec![Part::new(self.element.clone(), self.label.clone(), self.ink, figures, corner)];
        if let Element::Connector(name) = &self.element {
            let (at, label) = (rect.center_bottom(), format!("Handle of {name}"));
            parts.push(Part::new(
                Element::Handle(name.clone()),
                label,
                Ink::Connector,
                vec![Figure::Dot(at, 5.0)],
                at,
            ));
        }
        parts.extend(
            self.sockets
                .iter()
                .filter(|_| pins)
                .map(|socket| self.pin_part(socket, &wiring.pins[socket.pin])),
        );
        parts
    }

    fn pin_part(&self, socket: &Socket, pin: &Pin) -> Part {
        let [at, _] = self.stub(socket);
        let (inwards, align) =
            if socket.is_source { (-10.0, Align::Max) } else { (10.0, Align::Min) };
        let figures = vec![
            Figure::Dot(at, 3.5),
            Figure::text(at + vec2(inwards, 0.0), align, Font::Detail, &socket.text),
        ];
        let ink = if socket.is_unfed { Ink::Missing } else { Ink::Data };
        let label = format!("Pin {}: {}", pin.spelling, pin.ty);
        Part::new(Element::Pin(Box::new(pin.clone())), label, ink, figures, at)
    }
}

/// The outline of a connector of this kind that fills `rect`.
pub fn connector_shape(kind: ConnectorKind, rect: Rect) -> Vec<Figure> {
    let (slant, middle) = (rect.height() * 0.34, rect.center().y);
    let [left, right, top, bottom] = [rect.left(), rect.right(), rect.top(), rect.bottom()];
    let polygon =
        |corners: &[(f32, f32)]| vec![Figure::Polygon(corners.iter().map(Pos2::from).collect())];
    let (inner_left, inner_right) = (left + slant, right - slant);
    match kind {
        ConnectorKind::Pipe => vec![Figure::Box(rect, rect.height() / 2.0)],
        ConnectorKind::Sequencer => polygon(&[
            (left, top),
            (inner_right, top),
            (right, middle),
            (inner_right, bottom),
            (left, bottom),
        ]),
        ConnectorKind::Selector => polygon(&[
            (left, middle),
            (inner_left, top),
            (inner_right, top),
            (right, middle),
            (inner_right, bottom),
            (inner_left, bottom),
        ]),
        ConnectorKind::Aggregator => {
            polygon(&[(inner_left, top), (inner_right, top), (right, bottom), (left, bottom)])
        }
        ConnectorKind::Guard => {
            polygon(&[(left, top), (right, top), (inner_right, bottom), (inner_left, bottom)])
        }
        ConnectorKind::Loop => {
            let inner = rect.shrink((rect.height() * 0.08).max(2.5));
            [rect, inner].map(|ring| Figure::Box(ring, ring.height() / 2.0)).to_vec()
        }
    }
}
