//! The lists around the canvas, and the first-run screen.

mod chart;
mod checks;
mod cycles;
mod detail;
mod outline;
mod problems;
mod repository;
mod runs;
mod search;
mod simulator;
mod start;
mod table;
mod trace;
mod waveform;

use egui::Ui;
pub use runs::{chart_image, controls as run_controls};
pub use start::start;
use tenon_core::source::{Diagnostic, Origin};

use super::dock::Pane;
use super::focus::Tab;
use super::message::Go;
use super::view::View;
use super::widgets;

/// What the panels remember between frames.
#[derive(Default)]
pub struct Panels {
    pub repository: repository::Shelves,
    pub outline: outline::Outline,
    pub search: search::Search,
    pub runs: runs::Runs,
    checks: checks::Checks,
}

impl Panels {
    /// Draws a view of the results. The `refusals` are problems of files outside the project.
    pub fn results(&mut self, ui: &mut Ui, view: &mut View, pane: &Pane, refusals: &[Diagnostic]) {
        let Some(tab) = pane.tab() else { return };
        // The canvas and the keys follow one run at a time.
        let has_run = match tab {
            Tab::Trace => view.focus.has_trace(),
            Tab::Simulator => view.session.simulation().is_some(),
            _ => false,
        };
        if has_run && view.focus.tab != tab {
            if widgets::action(ui, egui_phosphor::regular::PLAY, "Go on with this run").clicked() {
                view.send(Go::Tab(tab));
            }
            return;
        }
        let is_unread =
            view.session.problems().iter().any(|it| matches!(it.origin, Origin::File(_)));
        match tab {
            Tab::Trace | Tab::Simulator => self.runs.show(ui, view, tab),
            // Nothing can be verified before these are mended.
            Tab::Verification if view.session.results().is_none() && is_unread => {
                problems::show(ui, view, &[]);
            }
            Tab::Verification => self.checks.show(ui, view),
            Tab::Problems => problems::show(ui, view, refusals),
        }
        ui.take_available_space();
    }
}

/// A `share` of a panel, on its right, for the details of what is selected on its left.
fn aside(ui: &mut Ui, share: f32, content: impl FnOnce(&mut Ui)) {
    fixed_aside(ui, share, |ui| {
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, content).inner
    });
}

/// The same, for `content` that scrolls by itself.
fn fixed_aside(ui: &mut Ui, share: f32, content: impl FnOnce(&mut Ui)) {
    let frame = egui::Frame::new().inner_margin(egui::Margin { left: 12, ..Default::default() });
    let panel = egui::Panel::right(ui.id().with("aside")).frame(frame).resizable(false);
    panel.exact_size(ui.available_width() * share).show(ui, content);
}
