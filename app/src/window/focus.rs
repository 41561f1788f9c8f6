//! What the window is showing. None of it is part of the project.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use tenon_core::program::{Event, Sense};
use tenon_core::run::{Step, Trace};
use tenon_core::source::{Origin, Place, Position};
use tenon_project::document::Document;
use tenon_verifier::Obligation;

use crate::diagram::dependency::Detail;
use crate::session::{Chronicle, Job};

/// The views of the bottom panel.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Tab {
    #[default]
    Verification,
    Trace,
    Simulator,
    Problems,
}

/// A trace, and how far it has been played.
pub struct Playback {
    /// The id of the check that it breaks, or is the witness of.
    pub check: String,
    /// Whether the check asks for such a run, as a cover statement does.
    pub is_witness: bool,
    /// The design that was checked.
    pub design: String,
    /// That design with its parameters.
    pub component: String,
    pub trace: Arc<Trace>,
    /// Where its ticks, or the rows of a network, are among its steps. If any, only these are played.
    ticks: Vec<usize>,
    is_network: bool,
    /// Whether its ticks have rows too, as those of software do.
    pub has_rows: bool,
    /// Those rows, once they have been made.
    pub chronicle: Option<Arc<Chronicle>>,
    pub chronicling: Option<Job<Chronicle>>,
    /// The index of the step or the tick that is shown.
    pub step: usize,
    /// The source that the step ran, if it is a line.
    pub line_text: Option<String>,
    /// While it plays by itself, the time at which the step was reached.
    pub playing: Option<f64>,
}

impl Playback {
    /// The `trace` of `obligation`, which may be a check `of_network`, at its first step.
    pub fn new(
        document: &Document,
        obligation: &Obligation,
        trace: Arc<Trace>,
        of_network: bool,
    ) -> Self {
        // The check of an instance, such as `Node.sensor`, plays in the system around it.
        let root = obligation.component.split(['.', '(']).next().unwrap_or_default();
        let is_system = document.designs.get(root).is_some_and(|it| it.system().is_some());
        let name = if is_system { root } else { &obligation.design };
        let design = document.designs.get(name);
        // A called design has ticks between its calls, and is played call by call.
        let runs = design.is_none_or(|it| it.is_running());
        let ticks =
            (0..trace.steps.len()).filter(|&it| runs && trace.steps[it].event == Event::Tick);
        let ticks: Vec<_> = ticks.collect();
        let rows = if of_network && ticks.is_empty() {
            Chronicle::row_steps(&trace.steps)
        } else {
            vec![]
        };
        Self {
            check: obligation.id.clone(),
            is_witness: obligation.sense == Sense::Violable,
            design: name.to_owned(),
            has_rows: !ticks.is_empty() && design.is_some_and(|it| it.has_ports()),
            component: obligation.component.clone(),
            is_network: !rows.is_empty(),
            ticks: if rows.is_empty() { ticks } else { rows },
            chronicle: None,
            chronicling: None,
            trace,
            step: 0,
            line_text: None,
            playing: None,
        }
    }

    /// Whether it is the run of a design that runs by itself, tick after tick.
    pub fn has_ticks(&self) -> bool {
        !self.ticks.is_empty() && !self.is_network
    }

    /// Whether it is the run of state machines, action after action.
    pub fn is_network(&self) -> bool {
        self.is_network
    }

    /// Whether it follows calls and lines one by one.
    pub fn has_calls(&self) -> bool {
        self.ticks.is_empty()
    }

    /// How many steps there are to show.
    pub fn len(&self) -> usize {
        if self.has_calls() { self.trace.steps.len() } else { self.ticks.len() }
    }

    /// The step that is shown.
    pub fn current(&self) -> &Step {
        &self.trace.steps[self.index()]
    }

    /// The index of that step in the trace.
    pub fn index(&self) -> usize {
        self.ticks.get(self.step).copied().unwrap_or(self.step)
    }

    /// The step that ends the run, which has the claim and the values of its parts.
    pub fn end(&self) -> &Step {
        &self.trace.steps[self.trace.steps.len() - 1]
    }

    /// The first of the ticks that repeat for ever.
    pub fn loop_start(&self) -> Option<usize> {
        let step = self.trace.repeats_from?;
        Some(if self.has_calls() { step } else { self.ticks.partition_point(|&tick| tick < step) })
    }

    /// The line of source that ran last, unless control has left the component since. In a run of
    /// ticks it is the line of the check.
    pub fn line(&self) -> Option<&Position> {
        if !self.has_calls() {
            let Some(Origin::File(position)) = &self.end().origin else { return None };
            return Some(position);
        }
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
    pub playback: Option<Playback>,
    /// While the simulator runs at random, the time of its last step.
    pub wandering: Option<f64>,
    /// For some designs, the path of the instance whose state a run shows in their drawing.
    pub watched: HashMap<String, String>,
    /// Whether a run that has both ticks and rows is shown as a sequence chart.
    pub prefers_chart: bool,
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

    /// Whether the bottom panel is a waveform.
    pub fn shows_waves(&self) -> bool {
        let is_waves = |it: &Playback| it.has_ticks() && !(it.has_rows && self.prefers_chart);
        self.tab == Tab::Trace && self.playback.as_ref().is_some_and(is_waves)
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
