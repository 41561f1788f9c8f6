//! Where added boxes go: as they lay to each other, and clear of the rest.

use rustc_hash::FxHashSet;
use tenon_core::source::Place;

use crate::document::Document;
use crate::edit::{Subject, fresh_name};

/// The room that a box is taken to need.
const CELL: [i64; 2] = [240, 140];
/// How many cells away room is looked for, before the boxes go beside the whole drawing.
const REACH: i64 = 12;

/// Moves the layout of `loose` into that of `host`, as near as there is room to where it is, or to
/// `around`. Returns the places of its notes.
pub fn take_layout(
    document: &mut Document,
    loose: &str,
    host: &str,
    around: Option<[i32; 2]>,
) -> Vec<Place> {
    let Some(new) = document.layout.shift_remove(loose) else { return vec![] };
    let wide = |at: &[i32; 2]| at.map(i64::from);
    document.lay_out(host, |layout| {
        let points = |it: &crate::document::Layout| {
            Vec::from_iter(it.centres.values().chain(it.notes.values().map(|it| &it.at)).map(wide))
        };
        let added = points(&new);
        let middle =
            |axis: usize| added.iter().map(|it| it[axis]).sum::<i64>() / added.len().max(1) as i64;
        let wanted = around.map_or([0, 0], |at| [0, 1].map(|axis| wide(&at)[axis] - middle(axis)));
        let shift = free_shift(&points(layout), &added, wanted);
        let moved = |at: &[i32; 2]| {
            [0, 1].map(|axis| {
                (wide(at)[axis] + shift[axis]).clamp(i32::MIN.into(), i32::MAX.into()) as i32
            })
        };
        layout.centres.extend(new.centres.iter().map(|(name, at)| (name.clone(), moved(at))));
        let mut places = vec![];
        for (key, note) in &new.notes {
            let key = fresh_name(key, |it| layout.notes.contains_key(it));
            places.push(Subject::Note(host, &key).place());
            layout.notes.insert(key, crate::document::Note { at: moved(&note.at), ..note.clone() });
        }
        places
    })
}

fn free_shift(old: &[[i64; 2]], new: &[[i64; 2]], wanted: [i64; 2]) -> [i64; 2] {
    // In tenths of a cell, so that a box keeps nearly a whole cell clear on each side.
    let fine = |at: [i64; 2]| [0, 1].map(|axis| (at[axis] * 10).div_euclid(CELL[axis]));
    let taken = old.iter().map(|&it| fine(it));
    let mut cells = rustc_hash::FxHashMap::<_, FxHashSet<_>>::default();
    taken.for_each(|it| _ = cells.entry(it.map(|it| it.div_euclid(10))).or_default().insert(it));
    let is_clear = |at: [i64; 2]| {
        let [x, y] = fine(at);
        let near = (-1..=1)
            .flat_map(|i| (-1..=1).map(move |j| [x.div_euclid(10) + i, y.div_euclid(10) + j]));
        near.filter_map(|it| cells.get(&it))
            .flatten()
            .all(|it| (it[0] - x).abs() > 7 || (it[1] - y).abs() > 7)
    };
    let mut steps = Vec::from_iter((-REACH..=REACH).flat_map(|x| (0..=REACH).map(move |y| [x, y])));
    steps.sort_by_key(|&[x, y]| (x * x + 3 * y * y, x < 0));
    let mut shifts =
        steps.into_iter().map(|step| [0, 1].map(|axis| wanted[axis] + step[axis] * CELL[axis]));
    let fits =
        |shift: &[i64; 2]| new.iter().all(|it| is_clear([it[0] + shift[0], it[1] + shift[1]]));
    shifts.find(fits).unwrap_or_else(|| {
        let (right, left) = (old.iter().map(|it| it[0]).max(), new.iter().map(|it| it[0]).min());
        [right.unwrap_or(0) - left.unwrap_or(0) + CELL[0], wanted[1]]
    })
}
