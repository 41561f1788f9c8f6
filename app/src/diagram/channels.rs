//! Data channels. One runs straight across where no box is in its way. The others drop to a track
//! under the boxes, shared with the channels from the same pin, or else with those to the same pin.

use std::collections::HashMap;

use egui::emath::{Pos2, Rangef, Rect, Vec2, pos2, vec2};
use indexmap::{IndexMap, IndexSet};
use tenon_project::document::{Composite, Table};
use tenon_project::edit::Wiring;

use super::node::{Node, owner};
use super::{Element, Figure, Ink, Part, tracks};

const TRACK: f32 = 9.0;

/// A part for each channel whose target exists.
pub fn route(nodes: &Table<Node>, composite: &Composite, wiring: &Wiring) -> Vec<Part> {
    let sockets =
        nodes.values().flat_map(|node| node.sockets.iter().map(|it| (it.pin, node.stub(it))));
    let stubs: HashMap<_, _> = sockets.collect();
    let obstacles = Obstacles::new(nodes);
    let ends: Vec<_> = composite
        .channels
        .iter()
        .map(|it| (wiring.sources(&it.from), wiring.targets(&it.to)))
        .collect();
    let is_direct =
        |source: usize, target: usize| obstacles.is_clear(stubs[&source][1], stubs[&target][0]);

    let all = ends.iter().flat_map(|(sources, targets)| pairs(sources, targets));
    let detours: IndexSet<_> = all.filter(|&(from, to)| !is_direct(from, to)).collect();
    let mut fan_out = HashMap::<_, usize>::new();
    detours.iter().for_each(|&(source, _)| *fan_out.entry(source).or_default() += 1);
    let net = |source, target| if fan_out[&source] > 1 { source } else { target };
    let mut spans = IndexMap::new();
    for &(source, target) in &detours {
        let (start, end) = (stubs[&source][1].x, stubs[&target][1].x);
        let span = spans.entry(net(source, target)).or_insert(Rangef::NOTHING);
        *span = Rangef::new(span.min.min(start).min(end), span.max.max(start).max(end));
    }
    let floor =
        nodes.values().map(|node| node.rect.bottom()).fold(f32::NEG_INFINITY, f32::max) + 20.0;
    let tracks = tracks::assign(&spans.values().copied().collect::<Vec<_>>());
    let wire = |(source, target): (usize, usize)| {
        let ([start, out], [end, into]) = (stubs[&source], stubs[&target]);
        let detour = detours.contains(&(source, target)).then(|| net(source, target));
        Figure::Line(match detour.and_then(|net| spans.get_index_of(&net)) {
            None => vec![start, out, pos2(out.x, end.y), end],
            Some(net) => {
                let y = floor + TRACK * tracks[net] as f32;
                vec![start, out, pos2(out.x, y), pos2(into.x, y), into, end]
            }
        })
    };

    let mut parts = vec![];
    for (index, (channel, (sources, targets))) in composite.channels.iter().zip(&ends).enumerate() {
        let Some(first) = targets.first() else { continue };
        let mut figures: Vec<_> = pairs(sources, targets).map(wire).collect();
        for target in targets {
            let [end, _] = stubs[target];
            figures
                .extend(sources.is_empty().then(|| Figure::Line(vec![end - vec2(13.0, 0.0), end])));
            figures.push(Figure::Arrow(end - vec2(3.0, 0.0), Vec2::RIGHT));
        }
        let label = format!("Channel {} → {}", channel.from, channel.to);
        let mut part = Part::new(
            Element::Channel(index),
            label,
            Ink::Data,
            figures,
            stubs[first][0] - vec2(18.0, 0.0),
        );
        for pin in sources.iter().chain(targets).map(|&pin| &wiring.pins[pin]) {
            part.ends
                .extend([Element::Pin(Box::new(pin.clone())), nodes[owner(pin)].element.clone()]);
        }
        parts.push(part);
    }
    parts
}

fn pairs(sources: &[usize], targets: &[usize]) -> impl Iterator<Item = (usize, usize)> {
    sources.iter().flat_map(move |&source| targets.iter().map(move |&target| (source, target)))
}

/// The boxes other than connectors, from left to right.
struct Obstacles {
    rects: Vec<Rect>,
    widest: f32,
}

impl Obstacles {
    fn new(nodes: &Table<Node>) -> Self {
        let row = nodes.values().filter(|node| !matches!(node.element, Element::Connector(_)));
        let mut rects: Vec<_> = row.map(|node| node.rect).collect();
        rects.sort_by(|a, b| a.left().total_cmp(&b.left()));
        Self { widest: rects.iter().map(Rect::width).fold(0.0, f32::max), rects }
    }

    /// Whether `pin` is to the right of `turn`, with no box in the columns between them.
    fn is_clear(&self, turn: Pos2, pin: Pos2) -> bool {
        let first = self.rects.partition_point(|rect| rect.left() < turn.x - self.widest);
        let mut before = self.rects[first..].iter().take_while(|rect| rect.left() < pin.x - 8.0);
        turn.x < pin.x - 8.0 && before.all(|rect| rect.right() < turn.x)
    }
}
