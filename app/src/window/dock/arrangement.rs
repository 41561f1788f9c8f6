//! Where the panels are, in the form that is kept between runs.

use egui_tiles::{Container, Linear, LinearDir, Tabs, Tile, TileId, Tiles};
use serde::{Deserialize, Serialize};

use super::Pane;

/// The width of the window for which the default shares are in points.
pub const WIDTH: f32 = 1280.0;
/// The share of the height that the results have: for lists, and for waves and charts.
pub const HEIGHTS: [f32; 2] = [0.3, 0.46];

/// A panel, or several that share a part of the window.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Arrangement {
    Pane(Pane),
    /// With the index of the one in front.
    Tabs(Vec<Arrangement>, usize),
    /// Each with its share of the width.
    Row(Vec<(f32, Arrangement)>),
    Column(Vec<(f32, Arrangement)>),
}

impl Default for Arrangement {
    fn default() -> Self {
        use Pane::*;
        let tabs = |panes: &[Pane]| Self::Tabs(panes.iter().cloned().map(Self::Pane).collect(), 0);
        let upper = Self::Row(vec![
            (226.0, tabs(&[Repository, Outline])),
            (WIDTH - 226.0 - 320.0, tabs(&[Canvas, Dependencies, Sources])),
            (320.0, tabs(&[Inspector])),
        ]);
        let lower = tabs(&[Verification, Trace, Simulator, Problems, Search]);
        Self::Column(vec![(1.0 - HEIGHTS[0], upper), (HEIGHTS[0], lower)])
    }
}

impl Arrangement {
    /// That of the tile `id`, without the open sources, which belong to a project.
    pub fn of(tiles: &Tiles<Pane>, id: TileId) -> Option<Self> {
        Some(match tiles.get(id)? {
            Tile::Pane(Pane::Source(_)) => return None,
            Tile::Pane(pane) => Self::Pane(pane.clone()),
            Tile::Container(Container::Linear(linear)) => {
                let shared = |&it: &TileId| Some((linear.shares[it], Self::of(tiles, it)?));
                let parts = linear.children.iter().filter_map(shared).collect();
                if linear.dir == LinearDir::Horizontal {
                    Self::Row(parts)
                } else {
                    Self::Column(parts)
                }
            }
            Tile::Container(other) => {
                let kept = other.children().filter_map(|&it| Some((it, Self::of(tiles, it)?)));
                let (ids, parts): (Vec<_>, _) = kept.unzip();
                let front = other.active_children(tiles).next();
                Self::Tabs(parts, ids.iter().position(|&it| Some(it) == front).unwrap_or(0))
            }
        })
    }

    /// Whether it has every panel once, and room for each.
    pub fn is_whole(&self) -> bool {
        let default = Self::default();
        self.panes().zip(default.panes()).is_some_and(|(own, all)| {
            own.len() == all.len() && all.iter().all(|pane| own.contains(pane))
        })
    }

    /// Its panels, unless a share makes no sense.
    fn panes(&self) -> Option<Vec<&Pane>> {
        let parts: Option<Vec<_>> = match self {
            Self::Pane(pane) => return Some(vec![pane]),
            Self::Tabs(parts, _) => parts.iter().map(Self::panes).collect(),
            Self::Row(parts) | Self::Column(parts) => (parts.iter())
                .map(|(share, part)| part.panes().filter(|_| (1e-4..1e6).contains(share)))
                .collect(),
        };
        Some(parts?.concat())
    }

    /// Adds it to `tiles`.
    pub fn build(self, tiles: &mut Tiles<Pane>) -> TileId {
        let (direction, parts) = match self {
            Self::Pane(pane) => return tiles.insert_pane(pane),
            Self::Tabs(parts, front) => {
                let children: Vec<_> = parts.into_iter().map(|it| it.build(tiles)).collect();
                let active = children.get(front).copied();
                return tiles.insert_container(Tabs { children, active });
            }
            Self::Row(parts) => (LinearDir::Horizontal, parts),
            Self::Column(parts) => (LinearDir::Vertical, parts),
        };
        let mut linear = Linear::new(direction, vec![]);
        for (share, part) in parts {
            let child = part.build(tiles);
            linear.add_child(child);
            linear.shares[child] = share;
        }
        tiles.insert_container(linear)
    }
}
