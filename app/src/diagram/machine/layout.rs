//! Automatic layout of places, by stress majorisation (Gansner, Koren and North): places lie as far
//! apart as the ways between them are long, so a cycle becomes a ring.

use std::collections::VecDeque;
use std::f32::consts::TAU;

use egui::emath::{Pos2, Rect, Rot2, Vec2, vec2};
use tenon_project::document::{Machine, Table};

use super::{ENTRY, Edge};
use crate::diagram::room::{Room, mean};

/// Stress costs the square of the number of places, so more than these are laid out in rows.
const MOST_STRESSED: usize = 150;
const ROUNDS: usize = 80;
/// The size of a small canvas.
const WINDOW: Vec2 = vec2(720.0, 480.0);
/// The least room around a place.
const CLEARANCE: Vec2 = vec2(2.0 * ENTRY + 20.0, 50.0);

/// The area of each place: around its `stored` centre, or wherever there is room.
pub fn place(
    machine: &Machine,
    sizes: &[Vec2],
    edges: &[Edge],
    stored: Option<&Table<[i32; 2]>>,
) -> Vec<Rect> {
    let stored = |name| Some(Pos2::from(stored?.get(name)?.map(|it| it as f32)));
    let known: Vec<_> = machine.places.keys().map(stored).collect();
    let mut room = Room::default();
    for (centre, &size) in known.iter().zip(sizes) {
        centre.iter().for_each(|&it| room.take(Rect::from_center_size(it, size + CLEARANCE)));
    }
    let wanted = match mean(known.iter().flatten().copied()) {
        Some(middle) => vec![middle; sizes.len()],
        None => automatic(machine, sizes, edges),
    };
    let area = |((known, wanted), &size): ((&Option<Pos2>, Pos2), &Vec2)| {
        let centre = known.unwrap_or_else(|| room.claim(wanted, size + CLEARANCE).round());
        Rect::from_center_size(centre, size)
    };
    known.iter().zip(wanted).zip(sizes).map(area).collect()
}

fn automatic(machine: &Machine, sizes: &[Vec2], edges: &[Edge]) -> Vec<Pos2> {
    let mut next = vec![vec![]; sizes.len()];
    for Edge { from, to, .. } in edges {
        // The label of a fork or a join needs room of its own, as a place does.
        let hub = (from.len() > 1 || to.len() > 1).then_some(next.len());
        next.extend(hub.map(|_| to.clone()));
        from.iter().for_each(|&it| next[it].extend(hub.as_ref().or(to.first())));
    }
    let order = walk(machine, &next);
    let mut points = vec![Vec2::ZERO; next.len()];
    let (count, columns) = (order.len() as f32, order.len().isqrt().max(1));
    for (rank, &place) in order.iter().enumerate() {
        let (row, column) = (rank / columns, rank % columns);
        points[place] = match order.len() {
            ..=MOST_STRESSED => -Vec2::angled(TAU * rank as f32 / count) * count / TAU,
            _ if row % 2 == 0 => vec2(column as f32, row as f32),
            _ => vec2((columns - 1 - column) as f32, row as f32),
        };
    }
    let unit = unit(sizes, edges);
    if let (Some(&first), ..=MOST_STRESSED) = (order.first(), order.len()) {
        relax(&mut points, &distances(&next));
        align(&mut points, first, unit);
    }
    points.into_iter().take(sizes.len()).map(|it| (it * unit).to_pos2()).collect()
}

/// The room for one place and the label of a transition to the next.
fn unit(sizes: &[Vec2], edges: &[Edge]) -> Vec2 {
    let labels = || edges.iter().filter(|it| it.from != it.to).map(|it| it.size);
    let largest = labels().fold(Vec2::ZERO, Vec2::max);
    let usual = mean(labels().map(Vec2::to_pos2)).unwrap_or_default().to_vec2();
    let place = sizes.iter().copied().fold(Vec2::ZERO, Vec2::max);
    // The more labels a place has to share its room with, the more room it gets.
    let crowding = (edges.len() as f32 / sizes.len() as f32 / 2.0).sqrt().clamp(1.0, 3.0);
    (place + (largest + usual) / 2.0 + vec2(90.0, 80.0)) * crowding
}

/// The places in the order of a depth-first search from the initial ones.
fn walk(machine: &Machine, next: &[Vec<usize>]) -> Vec<usize> {
    let mut pending: Vec<_> = (0..next.len()).rev().collect();
    pending.sort_by_key(|&it| machine.places.get_index(it).is_some_and(|it| it.1.initial));
    let (mut order, mut seen) = (vec![], vec![false; next.len()]);
    while let Some(place) = pending.pop() {
        if !std::mem::replace(&mut seen[place], true) {
            order.push(place);
            pending.extend(next[place].iter().rev());
        }
    }
    order
}

/// How far apart each two places should be. Long ways count less, which bends a long chain.
fn distances(next: &[Vec<usize>]) -> Vec<Vec<f32>> {
    let mut neighbours = next.to_vec();
    for (from, targets) in next.iter().enumerate() {
        targets.iter().for_each(|&to| neighbours[to].push(from));
    }
    let unconnected = (next.len() as f32).sqrt().max(1.0);
    let from = |start: usize| {
        let mut steps = vec![None; next.len()];
        let mut pending = VecDeque::from([(start, 0.0_f32)]);
        while let Some((place, count)) = pending.pop_front() {
            if steps[place].is_none() {
                steps[place] = Some(count);
                pending.extend(neighbours[place].iter().map(|&it| (it, count + 1.0)));
            }
        }
        steps.into_iter().map(|it| it.map_or(unconnected, |it| it.powf(0.8))).collect()
    };
    (0..next.len()).map(from).collect()
}

fn relax(points: &mut [Vec2], distances: &[Vec<f32>]) {
    for index in (0..points.len()).cycle().take(ROUNDS * points.len()) {
        let (mut sum, mut weights) = (Vec2::ZERO, 0.0);
        for (other, &distance) in points.iter().zip(&distances[index]).filter(|it| *it.1 > 0.0) {
            let weight = distance.powi(-2);
            sum += (*other + (points[index] - *other).normalized() * distance) * weight;
            weights += weight;
        }
        if weights > 0.0 {
            points[index] = sum / weights;
        }
    }
}

/// Turns the `points` about their middle, so that they fit a window best when they are scaled by
/// `unit`. The `first` ends up on the left or at the top.
fn align(points: &mut [Vec2], first: usize, unit: Vec2) {
    let middle = mean(points.iter().map(|it| it.to_pos2())).unwrap_or_default().to_vec2();
    let level = -(middle - points[first]).angle();
    let zoom = |turn: &Rot2| {
        let turned: Vec<_> = points.iter().map(|it| ((*turn * *it) * unit).to_pos2()).collect();
        (WINDOW / (Rect::from_points(&turned).size() + unit)).min_elem().min(0.9)
    };
    let turns = (0..=6).rev().map(|it| Rot2::from_angle(level + TAU / 24.0 * it as f32));
    let turn = turns.max_by(|a, b| zoom(a).total_cmp(&zoom(b))).unwrap_or_default();
    points.iter_mut().for_each(|point| *point = turn * (*point - middle));
}
