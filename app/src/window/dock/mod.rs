//! The panels, which the user can drag about, and which follow the focus.

mod arrangement;
mod sizes;
mod tabs;

use std::path::PathBuf;

use egui::Ui;
use egui_tiles::{Container, Linear, LinearDir, Tile, TileId, Tiles, Tree};
use serde::{Deserialize, Serialize};

use self::arrangement::Arrangement;
use self::sizes::Sizes;
use self::tabs::Tabs;
use super::command::Command;
use super::focus::{Focus, Tab};
use super::message::{Go, Message};
use super::playback::Layout;
use super::view::View;
use crate::session::Session;

/// A panel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Pane {
    Repository,
    Outline,
    Canvas,
    Dependencies,
    /// Never shown: it marks the group in which sources open.
    Sources,
    Source(PathBuf),
    Inspector,
    Verification,
    Trace,
    Simulator,
    Problems,
    Search,
}

const RESULTS: [(Tab, Pane); 4] = [
    (Tab::Verification, Pane::Verification),
    (Tab::Trace, Pane::Trace),
    (Tab::Simulator, Pane::Simulator),
    (Tab::Problems, Pane::Problems),
];

impl Pane {
    /// The drawing, graph or source that commands apply to.
    pub fn in_use(focus: &Focus) -> Self {
        let other = || focus.source.clone().map_or(Self::Canvas, Self::Source);
        if focus.shows_graph { Self::Dependencies } else { other() }
    }

    /// The view of the results that it is.
    pub fn tab(&self) -> Option<Tab> {
        RESULTS.iter().find(|it| it.1 == *self).map(|it| it.0)
    }

    fn is_editor(&self) -> bool {
        matches!(self, Self::Canvas | Self::Dependencies | Self::Source(_))
    }

    fn is_side(&self) -> bool {
        matches!(self, Self::Repository | Self::Outline | Self::Inspector)
    }
}

/// Where the panels are.
pub struct Dock {
    tree: Tree<Pane>,
    sizes: Sizes,
    /// What was in focus when it was last brought to the front.
    editor: Option<Pane>,
    tab: Option<Tab>,
}

impl Default for Dock {
    fn default() -> Self {
        Self::new(Arrangement::default(), Sizes::default())
    }
}

impl Dock {
    fn new(arrangement: Arrangement, sizes: Sizes) -> Self {
        let mut tiles = Tiles::default();
        let root = arrangement.build(&mut tiles);
        Self { tree: Tree::new("panels", root, tiles), sizes, editor: None, tab: None }
    }

    /// The dock that was stored as `text`, unless that is damaged.
    pub fn from_text(text: &str) -> Option<Self> {
        let (arrangement, sizes): (Arrangement, Sizes) = serde_json::from_str(text).ok()?;
        (arrangement.is_whole() && sizes.make_sense()).then(|| Self::new(arrangement, sizes))
    }

    /// What to store.
    pub fn to_text(&self) -> String {
        let arrangement = self.tree.root.and_then(|root| Arrangement::of(&self.tree.tiles, root));
        serde_json::json!([arrangement, self.sizes]).to_string()
    }

    /// Whether `pane` is in sight.
    pub fn shows(&self, pane: &Pane) -> bool {
        self.tree.tiles.find_pane(pane).is_some_and(|it| self.tree.active_tiles().contains(&it))
    }

    /// Whether a source is in sight together with the canvas.
    pub fn has_source_beside(&self) -> bool {
        let is_source = |it: &TileId| matches!(self.tree.tiles.get_pane(it), Some(Pane::Source(_)));
        let group = |pane| self.tree.tiles.parent_of(self.tree.tiles.find_pane(pane)?);
        group(&Pane::Sources) != group(&Pane::Canvas)
            && self.tree.active_tiles().iter().any(is_source)
    }

    /// Where the group of `pane` was last drawn.
    pub fn rect(&self, pane: &Pane) -> Option<egui::Rect> {
        let tiles = &self.tree.tiles;
        tiles.rect(tiles.parent_of(tiles.find_pane(pane)?)?)
    }

    /// Brings `pane` to the front of its group.
    pub fn raise(&mut self, pane: &Pane) {
        self.tree.make_active(|_, tile| matches!(tile, Tile::Pane(it) if it == pane));
    }

    /// Makes sure that the effect of `message` will be in sight, even if the focus stays as it is.
    pub fn heed(&mut self, message: &Message) {
        use Command::{NextFailure, Simulate, Verify};
        match message {
            Message::Command(Verify | Simulate | NextFailure)
            | Message::Go(Go::Tab(_) | Go::Trace(_)) => self.tab = None,
            Message::Go(Go::Reveal(_) | Go::Design(_) | Go::Crumb(_) | Go::Source(_)) => {
                self.editor = None;
            }
            Message::Command(Command::Settings) => self.raise(&Pane::Inspector),
            _ => {}
        }
    }

    /// Gives each open source a panel, and brings to the front what has come into focus.
    pub fn follow(&mut self, session: &Session, focus: &mut Focus) {
        self.match_sources(session);
        let can_run = !session.document().designs.is_empty();
        let is_shown = |pane: &Pane| match pane {
            Pane::Sources => false,
            Pane::Simulator => can_run || focus.tab == Tab::Simulator,
            _ => !(focus.hide_sides && pane.is_side()),
        };
        let panes = self.panes().map(|(id, pane)| (id, is_shown(pane)));
        Vec::from_iter(panes).into_iter().for_each(|(id, shown)| self.tree.set_visible(id, shown));

        if matches!(focus.reveal, Some(tenon_core::source::Origin::Project(_))) {
            self.raise(&Pane::Inspector);
        }
        let editor = Pane::in_use(focus);
        if self.editor.replace(editor.clone()).as_ref() != Some(&editor) {
            self.raise(&editor);
        }
        if self.tab != Some(focus.tab) {
            RESULTS.iter().filter(|it| it.0 == focus.tab).for_each(|it| self.raise(&it.1));
        }
        // A run that stands beside the lists goes on being played.
        if !matches!(focus.tab, Tab::Trace | Tab::Simulator) {
            if focus.has_trace() && self.shows(&Pane::Trace) {
                focus.tab = Tab::Trace;
            } else if session.simulation().is_some() && self.shows(&Pane::Simulator) {
                focus.tab = Tab::Simulator;
            }
        }
        self.tab = Some(focus.tab);
    }

    /// Draws the panels, each with `content`.
    pub fn show(
        &mut self,
        ui: &mut Ui,
        view: &mut View,
        problems: usize,
        content: &mut dyn FnMut(&mut Ui, &mut View, &Pane),
    ) {
        let has_rows = view
            .focus
            .playback
            .as_ref()
            .is_some_and(|it| !it.has_calls() || it.layout != Layout::Table);
        let is_tall = has_rows || view.focus.tab == Tab::Simulator;
        self.sizes.adapt(&mut self.tree, ui.available_width(), is_tall);
        let palette = super::theme::palette(ui);
        self.tree.ui(&mut Tabs { view, problems, palette, content }, ui);
    }

    /// Moves the sources to a group beside the canvas, or back to that of the canvas.
    pub fn split_sources(&mut self) -> Option<()> {
        let tiles = &mut self.tree.tiles;
        let canvas = tiles.parent_of(tiles.find_pane(&Pane::Canvas)?)?;
        let mut group = canvas;
        if tiles.parent_of(tiles.find_pane(&Pane::Sources)?)? == canvas {
            let moved = tiles.remove(canvas)?;
            let left = tiles.insert_new(moved);
            group = tiles.insert_tab_tile(vec![]);
            let both = Linear::new_binary(LinearDir::Horizontal, [left, group], 0.5);
            tiles.insert(canvas, Tile::Container(both.into()));
        }
        let sources = self.panes().filter(|it| matches!(it.1, Pane::Sources | Pane::Source(_)));
        let mut sources: Vec<_> = sources.map(|it| it.0).collect();
        sources.sort_by_key(|it| it.0);
        for source in sources {
            self.tree.move_tile_to_container(source, group, usize::MAX, false);
        }
        self.raise(&Pane::Canvas);
        self.editor = None;
        Some(())
    }

    fn panes(&self) -> impl Iterator<Item = (TileId, &Pane)> {
        let tiles = &self.tree.tiles;
        tiles.tile_ids().filter_map(|id| Some((id, tiles.get_pane(&id)?)))
    }

    fn match_sources(&mut self, session: &Session) -> Option<()> {
        let open = session.sources().open();
        let is_closed = |pane: &Pane| matches!(pane, Pane::Source(it) if !open.contains_key(it));
        for id in Vec::from_iter(self.panes().filter(|it| is_closed(it.1)).map(|it| it.0)) {
            self.tree.remove_recursively(id);
        }
        let mark = self.tree.tiles.find_pane(&Pane::Sources)?;
        let mut groups = vec![];
        for pane in open.keys().cloned().map(Pane::Source) {
            let tiles = &mut self.tree.tiles;
            if let Some(id) = tiles.find_pane(&pane) {
                groups.extend(tiles.parent_of(id));
                continue;
            }
            let (id, group) = (tiles.insert_pane(pane), tiles.parent_of(mark)?);
            groups.push(group);
            if let Tile::Container(container) = tiles.get_mut(group)? {
                container.add_child(id);
            }
        }
        // Further sources open where the user has put the others.
        let is_tabs =
            |&it: &TileId| matches!(self.tree.tiles.get_container(it), Some(Container::Tabs(_)));
        if !groups.contains(&self.tree.tiles.parent_of(mark)?) {
            let group = groups.into_iter().find(is_tabs)?;
            let front =
                self.tree.tiles.get_container(group)?.active_children(&self.tree.tiles).next();
            self.tree.move_tile_to_container(mark, group, usize::MAX, false);
            self.tree.make_active(|id, _| Some(id) == front);
        }
        Some(())
    }
}
