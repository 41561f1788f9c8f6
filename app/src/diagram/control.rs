//! Control links: down from a connector, along its own track, and down into each child.

use std::collections::{BTreeMap, HashMap};

use egui::emath::{Align, Rangef, Rect, Vec2, pos2, vec2};
use tenon_project::document::{Composite, Connector, ConnectorKind, Table};

use super::node::Node;
use super::obstacles::Obstacles;
use super::{Element, Figure, Font, Ink, Part, elide, tracks};

const STEM: f32 = 18.0;
const TRACK: f32 = 10.0;
/// The room above a box for an arrow and a label.
pub const LABEL: f32 = 42.0;

/// From the end of a link to the middle of its label, and to just above that.
const TO_TAG: Vec2 = vec2(0.0, -22.0);
const TO_DOOR: Vec2 = vec2(0.0, -37.0);
/// More children than this fill several rows, which their links reach along one side.
const MANY_CHILDREN: usize = 20;

/// The room below a layer of connectors whose last track has this number.
pub fn gap(last_track: usize) -> f32 {
    STEM + TRACK * last_track as f32 + LABEL
}

/// The order or the condition of a link, and the operation that it asks for.
pub fn link_label(connector: &Connector, index: usize) -> String {
    let link = &connector.children[index];
    let order = (index + 1).to_string();
    let label = match connector.kind {
        ConnectorKind::Pipe | ConnectorKind::Sequencer => order,
        ConnectorKind::Selector => format!("{order}: {}", branch(connector, index)),
        ConnectorKind::Aggregator => String::new(),
        ConnectorKind::Guard => format!("if {}", connector.condition),
        ConnectorKind::Loop if connector.condition.is_empty() => {
            format!("{} times", connector.bound)
        }
        ConnectorKind::Loop => format!("while {}", connector.condition),
    };
    let label = if label.chars().count() > 26 { without_owners(&label) } else { label };
    let words = [elide(&label, 26), elide(&link.operation, 16)];
    Vec::from_iter(words.into_iter().filter(|it| !it.is_empty())).join(" → ")
}

/// When a selector takes the branch of this `index`. What the branch before it compares too is not
/// repeated, since the labels of links to one instance lie side by side.
fn branch(selector: &Connector, index: usize) -> String {
    let (link, earlier) = (&selector.children[index], &selector.children[..index]);
    if earlier.iter().any(|it| it.when.trim().is_empty()) {
        return "never".to_owned();
    }
    let before = earlier.last().filter(|it| it.target == link.target);
    match (before.and_then(|it| it.when.split_once(" == ")), link.when.split_once(" == ")) {
        (Some((compared, _)), Some((same, value))) if compared == same => format!("… == {value}"),
        _ if link.when.trim().is_empty() => "otherwise".to_owned(),
        _ => link.when.clone(),
    }
}

/// `text` with only the last part of each dotted name, since conditions mostly differ further on.
fn without_owners(text: &str) -> String {
    let is_name = |it: &str| it.starts_with(char::is_alphabetic);
    let short = |word: &str| match word.rsplit_once('.') {
        Some((owner, last)) if is_name(owner) && is_name(last) && !owner.contains(['(', '[']) => {
            format!("…{last}")
        }
        _ => word.to_owned(),
    };
    text.split(' ').map(short).collect::<Vec<_>>().join(" ")
}

/// The room of the labels of all links.
pub fn tags(nodes: &Table<Node>) -> impl Iterator<Item = Rect> {
    let ends = nodes.values().flat_map(|node| node.entrances().zip(&node.arrivals));
    ends.map(|((_, end), (_, width))| Rect::from_center_size(end + TO_TAG, vec2(width - 6.0, 20.0)))
}

/// A part for each link whose target exists.
pub fn route(nodes: &Table<Node>, composite: &Composite, obstacles: &Obstacles) -> Vec<Part> {
    let entrances: HashMap<_, _> = nodes.values().flat_map(Node::entrances).collect();
    let mut levels = BTreeMap::<_, Vec<_>>::new();
    for (caller, (name, connector)) in composite.connectors.iter().enumerate() {
        let start = nodes[name].rect.center_bottom();
        let ends =
            (0..connector.children.len()).filter_map(|index| entrances.get(&(caller, index)));
        let ends =
            ends.filter(|end| obstacles.is_clear(&[pos2(end.x, start.y + STEM), **end + TO_DOOR]));
        let span = ends.fold(Rangef::point(start.x), |span, end| {
            Rangef::new(span.min.min(end.x), span.max.max(end.x))
        });
        levels.entry(start.y as i64).or_default().push(((caller, name, connector), span));
    }
    let mut parts = vec![];
    for level in levels.into_values() {
        let (connectors, spans): (Vec<_>, Vec<_>) = level.into_iter().unzip();
        for ((caller, name, connector), track) in connectors.into_iter().zip(tracks::assign(&spans))
        {
            let rect = nodes[name].rect;
            let turn = rect.center_bottom() + vec2(0.0, STEM + TRACK * track as f32);
            for (index, link) in connector.children.iter().enumerate() {
                let Some(&end) = entrances.get(&(caller, index)) else { continue };
                let (door, is_bundled) = (end + TO_DOOR, connector.children.len() > MANY_CHILDREN);
                let mut way = vec![turn, pos2(end.x, turn.y), door];
                if door.y < turn.y || !obstacles.is_clear(&way) {
                    let outside =
                        is_bundled.then(|| obstacles.round_the_outside(turn, door, caller));
                    way = outside.flatten().unwrap_or_else(|| obstacles.way(turn, door, caller));
                }
                let points = [&[rect.center_bottom()], &way[..], &[end]].concat();
                let mut figures = vec![Figure::Line(points), Figure::Arrow(end, Vec2::DOWN)];
                let mut badge = end + TO_TAG;
                let label = link_label(connector, index);
                if !label.is_empty() {
                    let text = Figure::text(badge, Align::Center, Font::Caption, &label);
                    let tag = text.bounds().expand2(vec2(7.0, 3.5));
                    badge = tag.right_top();
                    figures.extend([Figure::Box(tag, tag.height() / 2.0), text]);
                }
                let label =
                    format!("{name} calls {} {} {}", link.target, link.operation, link.when);
                let label = label.split_whitespace().collect::<Vec<_>>().join(" ");
                let mut part = Part::new(
                    Element::Link(name.clone(), index),
                    label,
                    Ink::Control,
                    figures,
                    badge,
                );
                part.ends = vec![nodes[name].element.clone()];
                parts.push(part);
            }
        }
    }
    parts
}
