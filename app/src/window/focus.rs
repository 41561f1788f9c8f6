//! What the window is showing. None of it is part of the project.

use std::path::PathBuf;
use std::sync::Arc;

use tenon_core::run::{Step, Trace};
use tenon_core::source::{Origin, Place, Position};

/// The views of the bottom panel.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Verification,
    Trace,
    Problems,
}

/// A trace, and how far it has been played.
pub struct Playback {
    /// The id of the check that it breaks.
    pub check: String,
    /// The design that was checked.
    pub design: String,
    pub trace: Arc<Trace>,
    pub step: usize,
    /// The source that the step ran, if it is a line.
    pub line_text: Option<String>,
    /// While it plays by itself, the time at which the step was reached.
    pub playing: Option<f64>,
}

impl Playback {
    /// The step that is shown.
    pub fn current(&self) -> &Step {
        &self.trace.steps[self.step]
    }

    /// The line of source that ran last, unless control has left the component since.
    pub fn line(&self) -> Option<&Position> {
        let steps = self.trace.steps[..=self.step].iter().rev();
        steps.take_while(|step| step.path == self.current().path).find_map(|step| {
            match &step.origin {
                Some(Origin::File(position)) => Some(position),
                _ => None,
            }
        })
    }
}

/// The selection and the open views, shared by all panels.
#[derive(Default)]
pub struct Focus {
    /// The designs of the breadcrumb; the last is on the canvas.
    pub trail: Vec<String>,
    /// What the inspector shows; with none, the design on the canvas.
    pub selection: Option<Place>,
    /// The source that is shown in place of the canvas.
    pub source: Option<PathBuf>,
    /// What to scroll to, in the next frame only.
    pub reveal: Option<Origin>,
    /// The contract whose dialog is open.
    pub contract: Option<Place>,
    pub tab: Tab,
    /// The id of the selected check.
    pub check: Option<String>,
    pub playback: Option<Playback>,
    pub hide_channels: bool,
    pub hide_sides: bool,
}

impl Focus {
    /// The design on the canvas.
    pub fn design(&self) -> &str {
        self.trail.last().map_or("", String::as_str)
    }
}
