//! Automatic layout in columns, by breadth-first search from the busiest instance. Every wire then
//! joins blocks of one column or of two neighbouring ones, so it need cross no block. A long row
//! of columns then winds to and fro, and tall columns are cut into pieces that stand side by side.

use std::cmp::Reverse;
use std::collections::VecDeque;

use egui::emath::{Pos2, Rect, pos2, vec2};
use tenon_project::document::Table;

use super::block::Block;
use super::wire::Wire;
use crate::diagram::fold::Fold;
use crate::diagram::room::{Room, mean};

const GUTTER: f32 = 56.0;
const SWEEPS: usize = 8;
/// Over more columns than this, level wires would add up to a slope, so each is packed tight.
const MOST_LEVELLED: usize = 24;
const FOLDS: [Fold; 2] =
    [Fold { axis: 0, gap: GUTTER, winds: true }, Fold { axis: 1, gap: 2.0 * GUTTER, winds: false }];

/// For each block, its neighbours, each with how far below that one it would keep the wire level.
pub type Pulls = Vec<Vec<(usize, f32)>>;

pub fn pulls(blocks: &Table<Block>, wires: &[Wire]) -> Pulls {
    let mut pulls = vec![vec![]; blocks.len()];
    for wire in wires {
        let drop = blocks[wire.block].depth(wire.row) - blocks[wire.hub].depth(None);
        pulls[wire.hub].push((wire.block, drop));
        pulls[wire.block].push((wire.hub, -drop));
    }
    pulls
}

/// Moves the `blocks` to their `stored` centres, and finds room for the others.
pub fn place(blocks: &mut Table<Block>, wires: &[Wire], stored: Option<&Table<[i32; 2]>>) {
    let pulls = pulls(blocks, wires);
    let stored = |name| Some(Pos2::from(stored?.get(name)?.map(|it| it as f32)));
    let known: Vec<_> = blocks.keys().map(stored).collect();
    let centres = match known.iter().any(Option::is_some) {
        true => fill_in(blocks, &pulls, known),
        false => automatic(blocks, &pulls),
    };
    for (block, centre) in blocks.values_mut().zip(centres) {
        block.rect.set_center(centre.round());
    }
}

/// Puts each block that has no centre between its neighbours, or beside its only one.
fn fill_in(blocks: &Table<Block>, pulls: &Pulls, mut known: Vec<Option<Pos2>>) -> Vec<Pos2> {
    let mut room = Room::default();
    for (block, centre) in blocks.values().zip(&known) {
        centre.iter().for_each(|&it| room.take(Rect::from_center_size(it, block.footprint())));
    }
    let middle = mean(known.iter().flatten().copied()).unwrap_or_default();
    for (index, block) in blocks.values().enumerate() {
        let near = pulls[index].iter().filter_map(|&(it, drop)| Some(known[it]? + vec2(0.0, drop)));
        let mut wanted = mean(near).unwrap_or(middle);
        if let Some(&(first, _)) = pulls[index].first()
            && known[first].is_some_and(|it| (it.x - wanted.x).abs() < GUTTER)
        {
            let reach = (blocks[first].footprint().x + block.footprint().x) / 2.0 + GUTTER;
            wanted.x += reach.copysign(middle.x - wanted.x);
        }
        known[index].get_or_insert_with(|| room.claim(wanted, block.footprint()));
    }
    known.into_iter().flatten().collect()
}

fn automatic(blocks: &Table<Block>, pulls: &Pulls) -> Vec<Pos2> {
    let (mut columns, ranks) = columns(blocks, pulls);
    let mut depths = vec![0.0; blocks.len()];
    for sweep in 0..=SWEEPS {
        let last = columns.len().saturating_sub(1);
        for at in (0..columns.len()).map(|it| if sweep % 2 == 0 { it } else { last - it }) {
            let wanted = |&index: &usize| {
                let settled = pulls[index].iter().filter(|it| sweep > 0 || ranks[it.0].1 < at);
                let level = settled.map(|&(other, drop)| pos2(0.0, depths[other] + drop));
                (index, mean(level).map_or(depths[index], |it| it.y))
            };
            let mut wishes: Vec<_> = columns[at].iter().map(wanted).collect();
            wishes.sort_by(|a, b| ranks[a.0].0.cmp(&ranks[b.0].0).then(a.1.total_cmp(&b.1)));
            columns[at] = wishes.iter().map(|it| it.0).collect();
            stack(blocks, &wishes, &mut depths);
        }
    }
    for column in columns.iter().filter(|_| columns.len() > MOST_LEVELLED) {
        stack(blocks, &Vec::from_iter(column.iter().map(|&it| (it, 0.0))), &mut depths);
    }
    let (mut centres, mut left) = (vec![Pos2::ZERO; blocks.len()], 0.0);
    for (at, column) in columns.iter().enumerate() {
        let width = column.iter().map(|&it| blocks[it].footprint().x).fold(0.0, f32::max);
        column.iter().for_each(|&it| centres[it] = pos2(left + width / 2.0, depths[it]));
        // Steep wires need more room to be told apart.
        let onwards = |&index: &usize| {
            let next = pulls[index].iter().filter(|it| ranks[it.0].1 > at);
            next.map(|&(other, drop)| (depths[other] + drop - depths[index]).abs())
                .fold(0.0, f32::max)
        };
        left += width + GUTTER + (column.iter().map(onwards).fold(0.0, f32::max) * 0.25).min(240.0);
    }
    let area = |(centre, block): (Pos2, &Block)| Rect::from_center_size(centre, block.footprint());
    let mut areas: Vec<_> = centres.into_iter().zip(blocks.values()).map(area).collect();
    FOLDS.iter().for_each(|fold| fold.apply(&mut areas));
    areas.iter().map(Rect::center).collect()
}

/// The blocks of each column; and of each block, its connected group and its column.
fn columns(blocks: &Table<Block>, pulls: &Pulls) -> (Vec<Vec<usize>>, Vec<(usize, usize)>) {
    let mut roots: Vec<_> = (0..blocks.len()).collect();
    roots.sort_by_key(|&it| (!blocks[it].is_instance(), Reverse(pulls[it].len())));
    let (mut columns, mut ranks) = (Vec::<Vec<usize>>::new(), vec![None; blocks.len()]);
    for (group, root) in roots.into_iter().enumerate() {
        let mut pending = VecDeque::from([(root, 0)]);
        while let Some((index, column)) = pending.pop_front() {
            if ranks[index].is_none() {
                ranks[index] = Some((group, column));
                columns.resize(columns.len().max(column + 1), vec![]);
                columns[column].push(index);
                pending.extend(pulls[index].iter().map(|it| (it.0, column + 1)));
            }
        }
    }
    (columns, ranks.into_iter().flatten().collect())
}

/// Sets the `depths` of one column as near to the `wishes` as their order and sizes allow. Blocks
/// that would overlap form a pile, which lies at the mean of what its blocks wish.
pub fn stack(blocks: &Table<Block>, wishes: &[(usize, f32)], depths: &mut [f32]) {
    let (mut piles, mut above) = (Vec::<(f64, usize)>::new(), 0.0);
    let shift = |(sum, count): (f64, usize)| sum / count as f64;
    for &(index, wish) in wishes {
        let height = blocks[index].footprint().y;
        depths[index] = above + height / 2.0;
        above += height;
        let mut pile = (f64::from(wish - depths[index]), 1);
        while let Some(upper) = piles.pop_if(|upper| shift(*upper) > shift(pile)) {
            pile = (pile.0 + upper.0, pile.1 + upper.1);
        }
        piles.push(pile);
    }
    let shifts = piles.into_iter().flat_map(|pile| std::iter::repeat_n(shift(pile), pile.1));
    wishes.iter().zip(shifts).for_each(|(wish, shift)| depths[wish.0] += shift as f32);
}
