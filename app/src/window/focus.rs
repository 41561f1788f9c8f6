//! What the window is showing. None of it is part of the project.

use std::collections::HashMap;
use std::path::PathBuf;

use tenon_core::source::{Origin, Place};
use tenon_project::document::Document;

use super::playback::{Layout, Playback};
use crate::diagram::dependency::Detail;

/// The views of the bottom panel.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Verification,
    Trace,
    Simulator,
    Problems,
}

/// The selection and the open views, shared by all panels.
#[derive(Default)]
pub struct Focus {
    /// The designs of the breadcrumb; the last is on the canvas.
    pub trail: Vec<String>,
    /// What the inspector shows; with none, the design on the canvas.
    pub selection: Option<Place>,
    /// What is selected together. It counts only while the last of it is the `selection`.
    pub several: Vec<Place>,
    /// The source that is shown in place of the canvas.
    pub source: Option<PathBuf>,
    /// Whether the dependency graph is shown in place of either.
    pub shows_graph: bool,
    /// How much that shows.
    pub detail: Detail,
    /// What to scroll to, in the next frame only.
    pub reveal: Option<Origin>,
    /// What did not fit when an instance got another design, for as long as nothing else changes.
    pub unfit: Option<(std::sync::Weak<Document>, Place, Vec<String>)>,
    /// The contract whose dialog is open.
    pub contract: Option<Place>,
    pub tab: Tab,
    /// The id of the selected check.
    pub check: Option<String>,
    /// The run on show: the simulator's while that is the tab, and otherwise the trace.
    pub playback: Option<Playback>,
    /// The other of the two.
    pub parked: Option<Playback>,
    /// While the simulator runs at random, the time of its last step.
    pub wandering: Option<f64>,
    /// For some designs, the path of the instance whose state a run shows in their drawing.
    pub watched: HashMap<String, String>,
    pub hide_channels: bool,
    pub hide_sides: bool,
}

impl Focus {
    /// All that is selected, in the order in which it was picked.
    pub fn selected(&self) -> &[Place] {
        match self.several.last() == self.selection.as_ref() {
            true => &self.several,
            false => self.selection.as_slice(),
        }
    }

    /// Selects these `places`. The inspector shows the last.
    pub fn select_all(&mut self, places: Vec<Place>) {
        (self.selection, self.several) = (places.last().cloned(), places);
    }

    /// Whether a trace is open, even if the simulator's run is on show.
    pub fn has_trace(&self) -> bool {
        self.playback.iter().chain(&self.parked).any(|it| it.sight.is_none())
    }

    /// Whether the bottom panel is a waveform.
    pub fn shows_waves(&self) -> bool {
        matches!(self.tab, Tab::Trace | Tab::Simulator)
            && self.playback.as_ref().is_some_and(|it| it.layout == Layout::Waves)
    }

    /// The outermost design of the breadcrumb that has ports, or else the top one if that has.
    pub fn network<'a>(&'a self, document: &'a Document) -> Option<&'a String> {
        let has_ports =
            |name: &&String| document.designs.get(*name).is_some_and(|it| it.has_ports());
        self.trail.iter().chain([&document.top]).find(has_ports)
    }

    /// The design on the canvas.
    pub fn design(&self) -> &str {
        self.trail.last().map_or("", String::as_str)
    }
}
