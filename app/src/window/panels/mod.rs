//! The lists around the canvas, and the first-run screen.

mod checks;
mod detail;
mod problems;
mod repository;
mod start;
mod trace;

use egui::Ui;
pub use start::start;
use tenon_core::source::Diagnostic;

use super::focus::Tab;
use super::message::Go;
use super::view::View;
use super::widgets;

/// What the panels remember between frames.
#[derive(Default)]
pub struct Panels {
    pub repository: repository::Shelves,
    checks: checks::Checks,
    trace: trace::Steps,
}

impl Panels {
    /// Draws the bottom panel. The `refusals` are problems of files outside the project.
    pub fn results(&mut self, ui: &mut Ui, view: &mut View, refusals: &[Diagnostic]) {
        let count = refusals.len() + view.session.problems().len();
        let problems = if count == 0 { "Problems".into() } else { format!("Problems  {count}") };
        ui.horizontal(|ui| {
            for (tab, name, text) in [
                (Tab::Verification, "Verification", "Verification"),
                (Tab::Trace, "Trace", "Trace"),
                (Tab::Problems, "Problems", &problems),
            ] {
                if widgets::named(ui.selectable_label(view.focus.tab == tab, text), name).clicked()
                {
                    view.send(Go::Tab(tab));
                }
            }
            if let Some(playback) = &view.focus.playback {
                ui.separator();
                trace::controls(ui, view, playback);
            }
        });
        ui.separator();
        match view.focus.tab {
            Tab::Verification => self.checks.show(ui, view),
            Tab::Trace => self.trace.show(ui, view),
            Tab::Problems => problems::show(ui, view, refusals),
        }
        ui.take_available_space();
    }
}

/// A column on the right of a panel, for the details of what is selected on its left.
fn aside(ui: &mut Ui, content: impl FnOnce(&mut Ui)) {
    let frame = egui::Frame::new().inner_margin(egui::Margin { left: 12, ..Default::default() });
    let panel = egui::Panel::right("aside").frame(frame).resizable(false);
    panel.exact_size(ui.available_width() * 0.44).show(ui, |ui| {
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, content);
    });
}
