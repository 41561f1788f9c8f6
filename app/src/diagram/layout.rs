//! Automatic layout: a row of components, under layers of connectors.
//!
//! The row is in the order of the calls. Layers are placed from the bottom up, so the links that
//! pass through a layer are known before its connectors are placed between them.

use std::collections::HashSet;

use egui::emath::{Rangef, Rect, pos2};
use tenon_project::document::{Composite, Table};

use super::fold::{Fold, LONGEST};
use super::node::{CONNECTOR_HEIGHT, INPUTS, Node, OUTPUTS};
use super::{Element, control, tracks};

/// A long row goes on further down, after room for the channels of the last.
const FOLD: Fold = Fold { axis: 0, gap: 130.0, winds: false };

/// Moves the `nodes` to their `stored` centres, and finds room for the others.
pub fn place(nodes: &mut Table<Node>, composite: &Composite, stored: Option<&Table<[i32; 2]>>) {
    let (order, layers) = walk(nodes, composite);
    let row = order.iter().copied().filter(|&index| layers[index] == 0);
    let row: Vec<_> = nodes
        .get_index_of(INPUTS)
        .into_iter()
        .chain(row)
        .chain(nodes.get_index_of(OUTPUTS))
        .collect();
    place_row(nodes, &row, 0.0, 0.0);
    place_layers(nodes, composite, &order, &layers);
    let mut areas: Vec<_> = nodes.values().map(|it| it.rect).collect();
    FOLD.apply(&mut areas);
    nodes.values_mut().zip(areas).for_each(|(node, area)| node.rect = area);

    let Some(stored) = stored else { return };
    let mut taken = Rect::NOTHING;
    let mut row_top = None;
    for (name, node) in nodes.iter_mut() {
        if let Some(&[x, y]) = stored.get(name) {
            node.rect.set_center(pos2(x as f32, y as f32));
            let [left, right] = node.margins();
            taken |=
                node.rect.with_min_x(node.rect.left() - left).with_max_x(node.rect.right() + right);
            row_top =
                row_top.or(matches!(node.element, Element::Instance(_)).then(|| node.rect.top()));
        }
    }
    if taken == Rect::NOTHING {
        return;
    }
    let row_top = row_top.unwrap_or(taken.bottom() + 80.0);
    let unplaced =
        |index: &usize| nodes.get_index(*index).is_some_and(|(name, _)| !stored.contains_key(name));
    let connectors: Vec<_> =
        order.iter().copied().filter(|it| layers[*it] > 0).filter(unplaced).collect();
    let mut row: Vec<_> = row.into_iter().filter(unplaced).collect();
    if let Some(inputs) = nodes.get_index_of(INPUTS).filter(|it| row.first() == Some(it)) {
        let width = nodes[inputs].rect.width() + nodes[inputs].margins().iter().sum::<f32>();
        place_row(nodes, &[row.remove(0)], taken.left() - width - 12.0, row_top);
    }
    place_row(nodes, &row, taken.right() + 12.0, row_top);
    place_row(nodes, &connectors, taken.right() + 12.0, row_top - 80.0 - CONNECTOR_HEIGHT);
}

/// The instances and connectors, each after those that it calls, and the layer of each node.
fn walk(nodes: &Table<Node>, composite: &Composite) -> (Vec<usize>, Vec<usize>) {
    let (mut order, mut layers, mut seen) = (vec![], vec![0; nodes.len()], HashSet::new());
    let mut starts: Vec<_> = (composite.connectors.keys().chain(composite.instances.keys()))
        .filter_map(|it| nodes.get_index_of(it))
        .collect();
    starts.sort_by_key(|&index| !nodes[index].arrivals.is_empty());
    let mut pending: Vec<_> = starts.into_iter().rev().map(|index| (index, false)).collect();
    while let Some((index, is_finished)) = pending.pop() {
        let children = children(nodes, composite, index);
        if is_finished {
            let is_connector = matches!(nodes[index].element, Element::Connector(_));
            layers[index] = children.iter().map(|&child| layers[child]).max().unwrap_or(0)
                + usize::from(is_connector);
            order.push(index);
        } else if seen.insert(index) {
            pending.push((index, true));
            pending.extend(children.into_iter().rev().map(|child| (child, false)));
        }
    }
    (order, layers)
}

fn children(nodes: &Table<Node>, composite: &Composite, index: usize) -> Vec<usize> {
    let Element::Connector(name) = &nodes[index].element else { return vec![] };
    composite.connectors[name]
        .children
        .iter()
        .filter_map(|it| nodes.get_index_of(&it.target))
        .collect()
}

fn place_row(nodes: &mut Table<Node>, row: &[usize], mut x: f32, top: f32) {
    for &index in row {
        let node = &mut nodes[index];
        let [left, right] = node.margins();
        node.rect = Rect::from_min_size(pos2((x + left).ceil(), top), node.rect.size());
        x = node.rect.right() + right;
    }
}

fn place_layers(nodes: &mut Table<Node>, composite: &Composite, order: &[usize], layers: &[usize]) {
    let mut by_layer = vec![vec![]; layers.iter().max().map_or(0, |top| top + 1)];
    order.iter().for_each(|&index| by_layer[layers[index]].push(index));
    let callers: Vec<_> =
        composite.connectors.keys().filter_map(|it| nodes.get_index_of(it)).collect();
    // The links whose lower ends are placed: each with its x, and the node that it comes from.
    let mut rising: Vec<(f32, usize)> = vec![];
    let mut top = 0.0;
    for (layer, pair) in by_layer.windows(2).enumerate().map(|(below, pair)| (below + 1, pair)) {
        let entrances = pair[0].iter().flat_map(|&index| nodes[index].entrances());
        rising.extend(entrances.map(|((caller, _), at)| (at.x, callers[caller])));
        rising.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut spans: indexmap::IndexMap<_, _> =
            pair[1].iter().map(|&index| (index, Rangef::NOTHING)).collect();
        for (x, caller) in &rising {
            if let Some(span) = spans.get_mut(caller) {
                *span = Rangef::new(span.min.min(*x), span.max.max(*x));
            }
        }
        rising.retain(|&(_, caller)| layers[caller] > layer);
        let wanted = |span: &Rangef| match span.span() {
            ..0.0 => 0.0,
            // The row will be folded, and this connector stays above its first piece.
            LONGEST.. => span.min,
            _ => span.center(),
        };
        spans.sort_by(|_, a, _, b| wanted(a).total_cmp(&wanted(b)));

        let mut free_from = f32::NEG_INFINITY;
        for (&index, span) in &mut spans {
            let half = nodes[index].rect.width() / 2.0 + nodes[index].margins()[0];
            let mut x = wanted(span).max(free_from + half);
            let first = rising.partition_point(|link| link.0 <= x - half);
            for &(link, _) in &rising[first..] {
                if link >= x + half {
                    break;
                }
                x = link + half;
            }
            x = x.round();
            nodes[index].rect.set_center(pos2(x, 0.0));
            (free_from, *span) = (x + half, Rangef::new(span.min.min(x), span.max.max(x)));
        }
        let spans: Vec<_> = spans.into_values().collect();
        top -=
            control::gap(tracks::assign(&spans).into_iter().max().unwrap_or(0)) + CONNECTOR_HEIGHT;
        for &index in &pair[1] {
            let rect = &mut nodes[index].rect;
            rect.set_center(pos2(rect.center().x, top + CONNECTOR_HEIGHT / 2.0));
        }
    }
}
