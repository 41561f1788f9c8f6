//! Data channels. One runs straight across where no box is in its way. The others drop to a track
//! under their row of boxes, shared with the channels from the same pin, or else with those to the
//! same pin. Where that would cross a box, they go round.

use std::collections::HashMap;

use egui::emath::{Pos2, Rangef, Rect, Vec2, pos2, vec2};
use indexmap::{IndexMap, IndexSet};
use tenon_project::document::{Composite, Table};
use tenon_project::edit::Wiring;

use super::control::LABEL;
use super::node::{Node, owner};
use super::obstacles::{FAR, Obstacles};
use super::{Element, Figure, Ink, Part, tracks};

const TRACK: f32 = 9.0;
/// How far under a row its first track lies.
const DROP: f32 = 20.0;

/// One end of a channel.
struct End {
    pin: Pos2,
    turn: Pos2,
    /// The heights of its box.
    heights: Rangef,
    row: usize,
}

/// A part for each channel whose target exists.
pub fn route(
    nodes: &Table<Node>,
    composite: &Composite,
    wiring: &Wiring,
    obstacles: &Obstacles,
) -> Vec<Part> {
    let (rows, mut stubs) = (Rows::new(nodes), HashMap::new());
    for node in nodes.values() {
        for socket in &node.sockets {
            let ([pin, turn], heights) = (node.stub(socket), node.rect.y_range());
            stubs.insert(socket.pin, End { pin, turn, heights, row: rows.at(pin.y) });
        }
    }
    let ends: Vec<_> = composite
        .channels
        .iter()
        .map(|it| (wiring.sources(&it.from), wiring.targets(&it.to)))
        .collect();

    let all = ends.iter().flat_map(|(sources, targets)| pairs(sources, targets));
    let detours: IndexSet<_> =
        all.filter(|(from, to)| !is_direct(&stubs[from], &stubs[to], obstacles)).collect();
    let mut fan_out = HashMap::<_, usize>::new();
    detours.iter().for_each(|&(source, _)| *fan_out.entry(source).or_default() += 1);
    // The upper row of the two, and the pin whose channels share a track there.
    let net = |source: usize, target: usize| {
        let pin = if fan_out[&source] > 1 { source } else { target };
        (stubs[&source].row.min(stubs[&target].row), pin)
    };
    let mut spans = vec![IndexMap::new(); rows.0.len()];
    for &(source, target) in &detours {
        let (start, end, (row, pin)) =
            (stubs[&source].turn.x, stubs[&target].turn.x, net(source, target));
        let span = spans[row].entry(pin).or_insert(Rangef::NOTHING);
        *span = Rangef::new(span.min.min(start).min(end), span.max.max(start).max(end));
    }
    let tracks: Vec<_> =
        spans.iter().map(|it| tracks::assign(&Vec::from_iter(it.values().copied()))).collect();
    let wire = |(source, target): (usize, usize)| {
        let (from, to) = (&stubs[&source], &stubs[&target]);
        let net = detours.contains(&(source, target)).then(|| net(source, target));
        let track = net.and_then(|(row, pin)| Some(tracks[row][spans[row].get_index_of(&pin)?]));
        Figure::Line(way([from, to], track, &rows, obstacles, source))
    };

    let mut parts = vec![];
    for (index, (channel, (sources, targets))) in composite.channels.iter().zip(&ends).enumerate() {
        let Some(first) = targets.first() else { continue };
        let mut figures: Vec<_> = pairs(sources, targets).map(wire).collect();
        for end in targets.iter().map(|it| stubs[it].pin) {
            figures
                .extend(sources.is_empty().then(|| Figure::Line(vec![end - vec2(13.0, 0.0), end])));
            figures.push(Figure::Arrow(end - vec2(3.0, 0.0), Vec2::RIGHT));
        }
        let label = format!("Channel {} → {}", channel.from, channel.to);
        let anchor = stubs[first].pin - vec2(18.0, 0.0);
        let mut part = Part::new(Element::Channel(index), label, Ink::Data, figures, anchor);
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

/// Whether `to` lies to the right of `from`, with no box between the two.
fn is_direct(from: &End, to: &End, obstacles: &Obstacles) -> bool {
    let heights = from.heights.min.min(to.heights.min)..=from.heights.max.max(to.heights.max);
    let between = Rect::from_x_y_ranges(from.turn.x..=to.pin.x - 8.0, heights);
    between.width() > 0.0 && obstacles.within(between).next().is_none()
}

/// The corners of a channel, which is direct unless it has a `track`.
fn way(
    [from, to]: [&End; 2],
    track: Option<usize>,
    rows: &Rows,
    obstacles: &Obstacles,
    lane: usize,
) -> Vec<Pos2> {
    let Some(track) = track else {
        return vec![from.pin, from.turn, pos2(from.turn.x, to.pin.y), to.pin];
    };
    let under = |end: &End, row| pos2(end.turn.x, rows.track(row, track));
    let through = |middle: &[Pos2]| [&[from.pin, from.turn], middle, &[to.turn, to.pin]].concat();
    let plain = through(&[from, to].map(|it| under(it, from.row.min(to.row))));
    if obstacles.is_clear(&plain) {
        return plain;
    }
    let is_far = from.turn.distance(to.turn) > FAR;
    let long = || through(&obstacles.way(under(from, from.row), under(to, to.row), lane));
    let long = is_far.then(long).filter(|it| obstacles.is_clear(it));
    long.unwrap_or_else(|| through(&obstacles.way(from.turn, to.turn, lane)))
}

/// The heights at which there are boxes, from the top down, with room for a track after each.
struct Rows(Vec<Rangef>);

impl Rows {
    fn new(nodes: &Table<Node>) -> Self {
        let mut rows: Vec<_> = nodes.values().map(|it| it.rect.y_range()).collect();
        rows.sort_by(|a, b| a.min.total_cmp(&b.min));
        rows.dedup_by(|next, row| {
            let joins = next.min < row.max + DROP + LABEL + TRACK;
            row.max = if joins { row.max.max(next.max) } else { row.max };
            joins
        });
        Self(rows)
    }

    fn at(&self, height: f32) -> usize {
        self.0.partition_point(|it| it.min <= height).saturating_sub(1)
    }

    /// The height of a `track` under `row`. Those that have no room above the next row start over.
    fn track(&self, row: usize, track: usize) -> f32 {
        let first = self.0[row].max + DROP;
        let room = self.0.get(row + 1).map_or(f32::INFINITY, |it| it.min - LABEL - first);
        first + TRACK * (track % ((room / TRACK) as usize).max(1)) as f32
    }
}
