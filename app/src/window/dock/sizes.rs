//! Keeps the panels at useful sizes while the window and its content change.

use std::iter::successors;

use egui_tiles::{Container, Linear, LinearDir, Tile, TileId, Tiles, Tree};
use serde::{Deserialize, Serialize};

use super::Pane;
use super::arrangement::{HEIGHTS, WIDTH};

/// What the shares of the panels were last fitted to.
#[derive(Serialize, Deserialize)]
pub struct Sizes {
    width: f32,
    /// The results have one height for lists, and another for waves and charts.
    heights: [f32; 2],
    is_tall: bool,
}

impl Default for Sizes {
    fn default() -> Self {
        Self { width: WIDTH, heights: HEIGHTS, is_tall: false }
    }
}

impl Sizes {
    pub fn make_sense(&self) -> bool {
        (1.0..1e6).contains(&self.width) && self.heights.iter().all(|it| (0.01..0.99).contains(it))
    }

    /// Fits `tree` to a window of this `width`, and to results that are tall or not.
    pub fn adapt(&mut self, tree: &mut Tree<Pane>, width: f32, is_tall: bool) {
        if width >= 1.0 && width != self.width {
            keep_sides(&mut tree.tiles, std::mem::replace(&mut self.width, width), width);
        }
        if is_tall != self.is_tall {
            self.swap_heights(&mut tree.tiles);
            self.is_tall = is_tall;
        }
    }

    fn swap_heights(&mut self, tiles: &mut Tiles<Pane>) -> Option<()> {
        let group = tiles.parent_of(tiles.find_pane(&Pane::Trace)?)?;
        let column = linear(tiles, tiles.parent_of(group)?, LinearDir::Vertical)?;
        let all: f32 = column.children.iter().map(|&it| column.shares[it]).sum();
        let own = column.shares[group];
        self.heights[usize::from(self.is_tall)] = (own / all).clamp(0.05, 0.95);
        let wanted = self.heights[usize::from(!self.is_tall)];
        column.shares[group] = (all - own) * wanted / (1.0 - wanted);
        Some(())
    }
}

/// Gives a change of the window's width to the editors, so that the panels beside them stay as they are.
fn keep_sides(tiles: &mut Tiles<Pane>, old: f32, new: f32) -> Option<()> {
    let around = |id| successors(Some(id), |&it| tiles.parent_of(it));
    let editors = tiles.tile_ids().filter(|it| tiles.get_pane(it).is_some_and(Pane::is_editor));
    let elastic: Vec<_> = editors.flat_map(around).collect();
    let is_row = |&id: &TileId| matches!(tiles.get_container(id), Some(Container::Linear(it)) if it.dir == LinearDir::Horizontal);
    let row = around(tiles.find_pane(&Pane::Canvas)?).filter(is_row).last()?;
    let shown = tiles.get_container(row)?.active_children(tiles);
    let (elastic, fixed): (Vec<_>, Vec<_>) = shown.partition(|it| elastic.contains(it));
    let row = linear(tiles, row, LinearDir::Horizontal)?;
    let [own, others] =
        [&elastic, &fixed].map(|ids| ids.iter().map(|&it| row.shares[it]).sum::<f32>());
    let wanted = ((own + others) * new / old - others).max(others / 2.0);
    elastic.into_iter().for_each(|it| row.shares[it] *= wanted / own);
    Some(())
}

fn linear(tiles: &mut Tiles<Pane>, id: TileId, direction: LinearDir) -> Option<&mut Linear> {
    match tiles.get_mut(id)? {
        Tile::Container(Container::Linear(it)) if it.dir == direction => Some(it),
        _ => None,
    }
}
