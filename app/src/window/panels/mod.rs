//! The lists around the canvas, and the first-run screen.

mod chart;
mod checks;
mod cycles;
mod detail;
mod outline;
mod problems;
mod repository;
mod search;
mod simulator;
mod start;
mod trace;
mod waveform;

use egui::Ui;
pub use start::start;
use tenon_core::source::{Diagnostic, Origin};

use super::dock::Pane;
use super::focus::Tab;
use super::message::Go;
use super::run::Run;
use super::view::View;
use super::widgets;
use crate::session::Wake;

/// What the panels remember between frames.
#[derive(Default)]
pub struct Panels {
    pub repository: repository::Shelves,
    pub outline: outline::Outline,
    pub search: search::Search,
    pub waveform: waveform::Waveform,
    chart: chart::Chart,
    checks: checks::Checks,
    trace: trace::Steps,
}

impl Panels {
    /// Draws a view of the results. The `refusals` are problems of files outside the project.
    pub fn results(
        &mut self,
        ui: &mut Ui,
        view: &mut View,
        pane: &Pane,
        refusals: &[Diagnostic],
        wake: &Wake,
    ) {
        let Some(tab) = pane.tab() else { return };
        // The canvas and the keys follow one run at a time.
        let has_run = match tab {
            Tab::Trace => view.focus.playback.is_some(),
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
        match (tab, &view.focus.playback) {
            (Tab::Trace, Some(playback)) if playback.has_ticks() => {
                aside(ui, 0.2, |ui| trace::ending(ui, view, playback));
                if view.focus.shows_waves() {
                    self.waveform.show(ui, view, playback, wake);
                } else {
                    let clicked = Run::of(view).and_then(|run| self.chart.show(ui, view, &run));
                    view.messages.extend(clicked.map(|row| Go::Step(row.saturating_sub(1)).into()));
                }
            }
            (Tab::Trace, Some(playback)) if playback.is_network() => {
                fixed_aside(ui, 0.34, |ui| trace::outcome(ui, view, playback));
                let clicked = Run::of(view).and_then(|run| self.chart.show(ui, view, &run));
                view.messages.extend(clicked.map(|row| Go::Step(row).into()));
            }
            (Tab::Simulator, _) => simulator::show(ui, view, &mut self.chart),
            (Tab::Trace, _) => self.trace.show(ui, view),
            // Nothing can be verified before these are mended.
            (Tab::Verification, _) if view.session.results().is_none() && is_unread => {
                problems::show(ui, view, &[]);
            }
            (Tab::Verification, _) => self.checks.show(ui, view),
            (Tab::Problems, _) => problems::show(ui, view, refusals),
        }
        ui.take_available_space();
    }
}

/// The buttons and the scrubber of the run that is being played, for beside the tabs.
pub fn run_controls(ui: &mut Ui, view: &mut View) {
    if view.focus.tab == Tab::Simulator {
        simulator::controls(ui, view);
    } else if let Some(playback) = &view.focus.playback {
        ui.separator();
        trace::controls(ui, view, playback);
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
