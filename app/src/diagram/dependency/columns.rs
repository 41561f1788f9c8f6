//! Boxes in columns: what rests on a box lies to its left, and near its height.

use std::collections::{BTreeMap, VecDeque};

use egui::emath::Vec2;
use petgraph::Direction::Incoming;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::DiGraph;

/// The width of a drawing that is aimed for, over its height.
pub const ASPECT: f32 = 1.7;
const LEAST_HEIGHT: f32 = 420.0;
const SWEEPS: usize = 8;

/// The column of each box, from its size with the gaps around it and from what it rests on.
/// Of several limits on the height of a column, the one wins that best fits a window.
pub fn assign(boxes: &DiGraph<Vec2, ()>) -> Vec<usize> {
    let area: f32 = boxes.node_weights().map(|it| it.x * it.y).sum();
    let extent = |columns: &Vec<usize>| {
        let mut sizes = vec![Vec2::ZERO; columns.len()];
        for (&column, size) in columns.iter().zip(boxes.node_weights()) {
            sizes[column] = Vec2::new(sizes[column].x.max(size.x), sizes[column].y + size.y);
        }
        let width: f32 = sizes.iter().map(|it| it.x).sum();
        sizes.iter().map(|it| it.y).fold(width / ASPECT, f32::max) as u64
    };
    let limits = [2.0, 1.6, 1.3, 1.1].map(|it| (it * (area / ASPECT).sqrt()).max(LEAST_HEIGHT));
    limits.into_iter().map(|it| fill(boxes, it)).min_by_key(extent).unwrap_or_default()
}

/// The boxes of a cycle spread out from one of them, and a full column overflows into the next.
fn fill(boxes: &DiGraph<Vec2, ()>, limit: f32) -> Vec<usize> {
    let mut groups = kosaraju_scc(boxes);
    groups.reverse();
    groups.iter_mut().for_each(|it| it.sort_unstable());
    // Boxes that stand alone fill the room that the others leave.
    let is_alone = |group: &[_]| boxes.neighbors_undirected(group[0]).next().is_none();
    groups.sort_by_key(|it| is_alone(it).then_some(it[0]));

    let mut columns = vec![None; boxes.node_count()];
    let mut heights: Vec<f32> = vec![];
    for group in groups {
        let after = |&it: &_| {
            let left = boxes.neighbors_directed(it, Incoming);
            left.filter_map(|it| Some(columns[it.index()]? + 1)).max().unwrap_or(0)
        };
        let first = group.iter().rev().copied().max_by_key(after);
        let mut open = VecDeque::from_iter(first.map(|it| (it, after(&it))));
        while let Some((next, wanted)) = open.pop_front() {
            if columns[next.index()].is_some() {
                continue;
            }
            let fits = |&it: &usize| heights[it] + boxes[next].y <= limit;
            let column = (wanted..heights.len()).find(fits).unwrap_or(heights.len());
            heights.resize(heights.len().max(column + 1), 0.0);
            heights[column] += boxes[next].y;
            columns[next.index()] = Some(column);
            let near =
                boxes.neighbors_undirected(next).filter(|it| group.binary_search(it).is_ok());
            open.extend(near.map(|it| (it, column + 1)));
        }
    }
    columns.into_iter().flatten().collect()
}

/// A box, or the room for a line to cross a column.
pub struct Slot {
    pub column: usize,
    /// With the gap around it.
    pub height: f32,
    /// The cycle that it has nodes of. Those of one cycle stay together in a column.
    pub cycle: Option<usize>,
    /// The slots that lines join it to, each with how far below that one's top its own would ideally be.
    pub pulls: Vec<(usize, f32)>,
}

/// The top of each slot. Each column is sorted by the mean of its pulls, from either side in turn.
pub fn stack(slots: &[Slot]) -> Vec<f32> {
    let mut columns = vec![vec![]; slots.iter().map(|it| it.column + 1).max().unwrap_or(0)];
    (0..slots.len()).for_each(|it| columns[slots[it].column].push(it));
    let height = |column: &Vec<usize>| column.iter().map(|&it| slots[it].height).sum();
    let tallest = columns.iter().map(height).fold(0.0, f32::max);
    let mut tops = vec![0.0; slots.len()];
    for sweep in 0..=SWEEPS {
        for column in &columns {
            let wish = |&index: &usize| {
                let slot = &slots[index];
                let counts = |it: &&(usize, f32)| {
                    let is_left = slots[it.0].column < slot.column;
                    sweep > 0 && (sweep + 2 >= SWEEPS || is_left == (sweep % 2 == 1))
                };
                let wishes = slot.pulls.iter().filter(counts).map(|it| tops[it.0] + it.1);
                let (sum, count) = wishes.fold((0.0, 0.0), |all, it| (all.0 + it, all.1 + 1.0));
                let unmoved = if sweep == 0 { (tallest - slot.height) / 2.0 } else { tops[index] };
                (if count > 0.0 { sum / count } else { unmoved }, slot.height)
            };
            let mut wishes: Vec<_> = column.iter().map(wish).collect();
            gather(&mut wishes, column.iter().map(|&it| slots[it].cycle));
            column.iter().zip(spread(&wishes, tallest)).for_each(|(&it, top)| tops[it] = top);
        }
        columns.reverse();
    }
    tops
}

/// Gives all `wishes` of one of the `cycles` the same middle.
fn gather(wishes: &mut [(f32, f32)], cycles: impl Iterator<Item = Option<usize>>) {
    let mut members = BTreeMap::<_, Vec<_>>::new();
    for (wish, cycle) in wishes.iter_mut().zip(cycles).filter(|it| it.1.is_some()) {
        members.entry(cycle).or_default().push(wish);
    }
    for wishes in members.into_values() {
        let middle = wishes.iter().map(|it| it.0 + it.1 / 2.0).sum::<f32>() / wishes.len() as f32;
        wishes.into_iter().for_each(|it| it.0 = middle.round() - it.1 / 2.0);
    }
}

/// The tops that are nearest to these wishes for a top and a height, with no overlap, between 0
/// and `room` if that is enough. Neighbours that would overlap are pooled and move as one.
pub fn spread(wishes: &[(f32, f32)], room: f32) -> Vec<f32> {
    let mut order: Vec<_> = (0..wishes.len()).collect();
    let middle = |it: usize| (wishes[it].0 + wishes[it].1 / 2.0).round();
    order.sort_by(|&a, &b| middle(a).total_cmp(&middle(b)));
    let (mut tops, mut used) = (vec![0.0; wishes.len()], 0.0);
    let mut pools: Vec<(f32, usize)> = vec![];
    for &index in &order {
        let mut pool = (wishes[index].0 - used, 1);
        while let Some(last) = pools.pop_if(|last| last.0 / last.1 as f32 > pool.0 / pool.1 as f32)
        {
            pool = (pool.0 + last.0, pool.1 + last.1);
        }
        pools.push(pool);
        tops[index] = used;
        used += wishes[index].1;
    }
    let shift = |(sum, count): (f32, usize)| (sum / count as f32).min(room - used).max(0.0).round();
    let shifts = pools.into_iter().flat_map(|it| std::iter::repeat_n(shift(it), it.1));
    order.into_iter().zip(shifts).for_each(|(index, shift)| tops[index] += shift);
    tops
}
