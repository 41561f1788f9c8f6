//! A system with wires: hardware on the left, software on the right, and bridges on the border.

use std::collections::{BTreeMap, HashMap};

use egui::emath::{Align, Pos2, Rangef, Rect, pos2, vec2};
use tenon_project::document::{Lane, Table};

use super::block::{Block, STATE};
use super::jack::{Link, Tip, face};
use super::wire::{Side, Wire, detour, way};
use super::{block, layout};
use crate::diagram::fold::{ASPECT, LONGEST};
use crate::diagram::obstacles::Obstacles;
use crate::diagram::room::{Room, mean};
use crate::diagram::{Element, Figure, Font, Ink, Part, tracks};

/// About how far one column lies from the next.
const PITCH: f32 = 340.0;
const GUTTER: f32 = 96.0;
/// The distance between wires that go round the side of a column.
const TRACK: f32 = 14.0;
const MOST_TRACKS: usize = 16;
/// How far from its pin an index is written.
const INDEX: f32 = 15.0;
const SWEEPS: usize = 6;

/// Gives the `blocks` their sizes, and their `stored` centres or others in their columns.
pub fn place(
    blocks: &mut Table<Block>,
    (wires, links): (&[Wire], &mut [Link]),
    stored: Option<&Table<[i32; 2]>>,
) {
    let stored = |name| Some(Pos2::from(stored?.get(name)?.map(|it| it as f32)));
    let known: Vec<_> = blocks.keys().map(stored).collect();
    let mut pulls = layout::pulls(blocks, wires);
    for [from, to] in links.iter().map(|it| it.tips.map(|it| it.block)) {
        pulls[from].push((to, 0.0));
        pulls[to].push((from, 0.0));
    }
    let about = about(blocks, &pulls, &known);
    face(blocks, links, &about);
    block::make_room(blocks, wires);
    for (tip, index) in links.iter().flat_map(|it| it.tips.iter().zip(&it.indices)) {
        let margin = &mut blocks[tip.block].margin;
        *margin = margin.max(Font::Caption.width(index) + INDEX);
    }
    let centres = if known.iter().any(Option::is_some) {
        let mut room = Room::default();
        for (block, centre) in blocks.values().zip(&known) {
            centre.iter().for_each(|&it| room.take(Rect::from_center_size(it, block.footprint())));
        }
        let mut find = |at: usize| room.claim(about[at], blocks[at].footprint());
        (0..blocks.len()).map(|at| known[at].unwrap_or_else(|| find(at))).collect()
    } else {
        automatic(blocks, wires, links)
    };
    for (block, centre) in blocks.values_mut().zip(centres) {
        block.rect.set_center(centre.round());
    }
}

/// Roughly where each block will be: enough to tell the sides and the order of its partners.
fn about(blocks: &Table<Block>, pulls: &layout::Pulls, known: &[Option<Pos2>]) -> Vec<Pos2> {
    let beside = |at: usize, other: usize| {
        let columns = f32::from(blocks[at].column - blocks[other].column);
        Some(known[other]? + vec2(columns * PITCH, 0.0))
    };
    let first = known.iter().position(Option::is_some);
    let guess = |at: usize| {
        let near = mean(pulls[at].iter().filter_map(|it| beside(at, it.0)));
        let any = || beside(at, first?);
        near.or_else(any).unwrap_or(pos2(f32::from(blocks[at].column) * PITCH, at as f32))
    };
    (0..blocks.len()).map(|at| known[at].unwrap_or_else(|| guess(at))).collect()
}

/// Stacks each column in the order of the document, with its wires as level as may be.
fn automatic(blocks: &Table<Block>, wires: &[Wire], links: &[Link]) -> Vec<Pos2> {
    let mut columns = BTreeMap::<_, Vec<_>>::new();
    blocks.values().zip(0..).for_each(|(it, at)| columns.entry(it.column).or_default().push(at));
    let (mut pulls, mut rounds) = (layout::pulls(blocks, wires), HashMap::<_, f32>::new());
    for &Link { tips: [from, to], .. } in links {
        let drop = spot(blocks, from).y - spot(blocks, to).y;
        pulls[to.block].push((from.block, drop));
        pulls[from.block].push((to.block, -drop));
        if from.side == to.side {
            *rounds.entry((blocks[from.block].column, from.side)).or_default() += TRACK;
        }
    }
    let mut depths = vec![0.0; blocks.len()];
    for column in columns.values().cycle().take(SWEEPS * columns.len()) {
        let wish = |&at: &usize| {
            let across = pulls[at].iter().filter(|it| blocks[it.0].column != blocks[at].column);
            let level = across.map(|&(other, drop)| pos2(0.0, depths[other] + drop));
            (at, mean(level).map_or(depths[at], |it| it.y))
        };
        let wishes: Vec<_> = column.iter().map(wish).collect();
        layout::stack(blocks, &wishes, &mut depths);
    }
    let (mut centres, mut left) = (vec![Pos2::ZERO; blocks.len()], 0.0);
    for ((number, _), column) in &pieces(blocks, &mut depths) {
        let room = |side| {
            rounds.get(&(*number, side)).map_or(0.0, |it| it.min(TRACK * MOST_TRACKS as f32))
        };
        let [before, after] = Side::BOTH.map(room);
        let width = column.iter().map(|&it| blocks[it].footprint().x).fold(0.0, f32::max);
        column.iter().for_each(|&it| centres[it] = pos2(left + before + width / 2.0, depths[it]));
        left += before + width + after + GUTTER;
    }
    centres
}

/// The blocks of each column, from left to right. Tall columns are cut into pieces that stand side
/// by side, each nearer to the border than the next.
fn pieces(blocks: &Table<Block>, depths: &mut [f32]) -> BTreeMap<(i8, i32), Vec<usize>> {
    let top = depths.iter().copied().fold(f32::INFINITY, f32::min);
    let height = depths.iter().fold(0.0, |height, it| f32::max(height, it - top));
    let room = |it: &Block| it.footprint().y * (it.footprint().x + GUTTER + TRACK * 8.0);
    let square = (blocks.values().map(room).sum::<f32>() / ASPECT).sqrt().ceil();
    let mut pieces = BTreeMap::<_, Vec<_>>::new();
    for (at, (block, depth)) in blocks.values().zip(depths).enumerate() {
        let piece = if height > LONGEST { ((*depth - top) / square) as i32 } else { 0 };
        *depth -= square * piece as f32;
        let rank = if block.column < 0 { -piece } else { piece };
        pieces.entry((block.column, rank)).or_default().push(at);
    }
    pieces
}

fn spot(blocks: &Table<Block>, tip: Tip) -> Pos2 {
    blocks[tip.block].spot(tip.jack, tip.side)
}

/// A part for each of the `links`: a curve between columns, or a track round the side of one.
pub fn route(blocks: &Table<Block>, links: &[Link], obstacles: &Obstacles) -> Vec<Part> {
    let clear = super::wire::clearance(blocks);
    let turns = |link: &Link| link.tips.map(|it| clear(&blocks[it.block], it.side));
    let (mut parts, mut written) = (vec![], Room::default());
    for side in [None, Some(Side::Left), Some(Side::Right)] {
        let round = |it: &Link| (it.tips[0].side == it.tips[1].side).then_some(it.tips[0].side);
        let links: Vec<_> = links.iter().filter(|it| round(it) == side).collect();
        let ends: Vec<_> = links.iter().map(|it| it.tips.map(|it| spot(blocks, it))).collect();
        let spans: Vec<_> = ends.iter().map(|it| Rect::from_points(it).y_range()).collect();
        let tracks = tracks::assign(&spans);
        let outermost = tracks.iter().copied().max().unwrap_or(0);
        for ((link, [start, end]), track) in links.into_iter().zip(ends).zip(tracks) {
            let sides = link.tips.map(|it| it.side);
            let mut points = match side.map(Side::sign) {
                None => way([start, end], sides, turns(link)),
                Some(sign) => {
                    let edge = turns(link).map(|it| it * sign).into_iter().fold(f32::MIN, f32::max);
                    let x =
                        (edge + 8.0 + TRACK * ((outermost - track) % MOST_TRACKS) as f32) * sign;
                    vec![start, pos2(x, start.y), pos2(x, end.y), end]
                }
            };
            let is_clear = obstacles.is_clear(&points);
            if !is_clear {
                points = detour([start, end], sides, turns(link), obstacles, parts.len());
            }
            let is_curved = is_clear && side.is_none();
            parts.push(part(blocks, link, (points, is_curved), &mut written));
        }
    }
    parts
}

/// An index is left out where another is `written` already.
fn part(
    blocks: &Table<Block>,
    link: &Link,
    (points, is_curved): (Vec<Pos2>, bool),
    written: &mut Room,
) -> Part {
    let middle = points.len() / 2;
    let (anchor, ends) = (points[middle - 1].lerp(points[middle], 0.5), link.tips);
    let outwards = vec2(ends[1].side.sign(), 0.0);
    let tip = spot(blocks, ends[1]) + outwards * if ends[1].jack.is_some() { 6.0 } else { 0.0 };
    let line = if is_curved { Figure::Curve } else { Figure::Line };
    let mut figures = vec![line(points), Figure::Arrow(tip, -outwards)];
    for (end, index) in ends.iter().zip(&link.indices).filter(|it| !it.1.is_empty()) {
        let align = if end.side == Side::Left { Align::Max } else { Align::Min };
        let at = spot(blocks, *end) + vec2(INDEX * end.side.sign(), -9.0);
        let text = Figure::text(at, align, Font::Caption, index);
        if written.is_free(text.bounds()) {
            written.take(text.bounds());
            figures.push(text);
        }
    }
    let mut part = Part::new(link.element.clone(), link.label.clone(), link.ink, figures, anchor);
    let pins = ends.iter().filter_map(|it| Some(&blocks[it.block].jacks[it.jack?].pin));
    part.ends = ends.iter().map(|it| blocks[it.block].element.clone()).collect();
    part.ends.extend(pins.cloned().map(Element::Terminal));
    part
}

/// The two tinted lanes behind the `parts`, unless all is software.
pub fn bands(blocks: &Table<Block>, parts: &[Part]) -> Vec<Part> {
    let [hardware, bridges, software] = [-1, 0, 1].map(|column| {
        let members = blocks.values().filter(|it| it.is_instance() && it.column == column);
        members.map(|it| it.rect).reduce(Rect::union)
    });
    let is_mirrored = hardware.zip(software).is_some_and(|(a, b)| a.center().x > b.center().x);
    let [left, right] = if is_mirrored { [software, hardware] } else { [hardware, software] };
    let border = match (bridges, left, right) {
        (Some(bridges), ..) => bridges.center().x,
        (_, Some(left), Some(right)) => (left.right() + right.left()) / 2.0,
        (_, Some(left), None) => left.right() + GUTTER,
        _ => return vec![],
    };
    let all = parts.iter().map(|it| it.bounds).fold(Rect::NOTHING, Rect::union);
    let heights = Rangef::new(all.top() - 42.0, all.bottom() + STATE - 8.0);
    let mut lanes = [(Lane::Hardware, "Hardware"), (Lane::Software, "Software")];
    lanes.rotate_left(usize::from(is_mirrored));
    let band = |((lane, title), side): ((Lane, &str), Side)| {
        let reach = ((side.edge(all) - border) * side.sign() + 26.0).max(200.0);
        let [near, far] = [2.0, reach].map(|it| border + it * side.sign());
        let rect = Rect::from_x_y_ranges(near.min(far)..=near.max(far), heights);
        let corner = pos2(far - 14.0 * side.sign(), rect.top() + 18.0);
        let align = if side == Side::Left { Align::Min } else { Align::Max };
        let heading = Figure::text(corner, align, Font::Heading, title);
        let (figures, label) = (vec![Figure::Box(rect, 10.0), heading], format!("{title} lane"));
        Part::new(Element::Lane(lane), label, Ink::Lane(lane), figures, corner)
    };
    lanes.into_iter().zip(Side::BOTH).map(band).collect()
}
