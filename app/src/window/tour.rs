//! A short tour of a sample. Each stop points at a real part of the window, and waits for the user.

use egui::{Align2, Area, Frame, Id, LayerId, Order, Rect, RichText, StrokeKind, Ui, vec2};
use tenon_project::edit::Subject;

use super::Window;
use super::dock::Pane;
use super::frame::Overlay;
use super::message::Shell;
use super::theme::palette;
use super::view::View;
use super::widgets::{self, primary};

/// The sample that the tour is made on.
pub const SAMPLE: &str = "fuel-faulty";

/// One stop.
pub struct Stop {
    title: &'static str,
    text: &'static str,
    /// What the user is asked to do.
    task: &'static str,
    /// The panel that it points at; with none, the button that verifies.
    pub pane: Option<Pane>,
    /// The panel that its card lies over, and in which corner.
    pub card: (Pane, Align2),
    pub is_done: fn(&Window) -> bool,
}

/// The stops, in order.
pub const STOPS: &[Stop] = &[
    Stop {
        title: "The drawing",
        text: "This system refuels an aircraft. The boxes are components, and the shapes above them decide which is called when.",
        task: "Click a component, such as EV.",
        pane: Some(Pane::Canvas),
        card: (Pane::Verification, Align2::RIGHT_TOP),
        is_done: |it| {
            it.focus
                .selection
                .as_ref()
                .is_some_and(|it| matches!(Subject::of(it), Subject::Instance(..)))
        },
    },
    Stop {
        title: "Contracts",
        text: "The inspector edits what is selected. A contract says what a component promises, and the rest of the system relies on nothing else.",
        task: "Click a contract in the inspector, read it, and close it.",
        pane: Some(Pane::Inspector),
        card: (Pane::Verification, Align2::RIGHT_TOP),
        is_done: |it| it.focus.contract.is_some(),
    },
    Stop {
        title: "Verification",
        text: "Tenon checks each component's code against its contracts, and the system against those of its parts, for all inputs.",
        task: "Press Verify, and wait for the verdicts.",
        pane: None,
        card: (Pane::Canvas, Align2::LEFT_TOP),
        is_done: |it| it.session.results().is_some() && !it.session.is_verifying(),
    },
    Stop {
        title: "Verdicts",
        text: "Only a proof is green. This sample has faults, so some contracts are refuted, each by a run that breaks it.",
        task: "Click Show trace beside a refuted check, or press F8.",
        pane: Some(Pane::Verification),
        card: (Pane::Inspector, Align2::RIGHT_BOTTOM),
        is_done: |it| it.focus.playback.is_some(),
    },
    Stop {
        title: "The trace",
        text: "It opens at the step that fails, with the values that matter. The drawing or the source follows each step.",
        task: "Go back a step with the left arrow key or the slider.",
        pane: Some(Pane::Trace),
        card: (Pane::Inspector, Align2::RIGHT_BOTTOM),
        is_done: |it| it.focus.playback.as_ref().is_some_and(|it| it.step + 1 < it.len()),
    },
    Stop {
        title: "Everything else",
        text: "The command palette finds any command, design, contract or file. This sample is a copy, so change whatever you like.",
        task: "Press Ctrl+P to open it and end the tour.",
        pane: Some(Pane::Canvas),
        card: (Pane::Inspector, Align2::RIGHT_BOTTOM),
        is_done: |it| matches!(it.overlay, Some(Overlay::Palette(_))),
    },
];

/// Outlines the `target` of the stop of this `index`, and shows its card in the `free` room.
pub fn show(ui: &Ui, view: &mut View, index: usize, target: Option<Rect>, free: Rect) {
    let Some(stop) = STOPS.get(index) else { return };
    let (id, accent) = (Id::new("tour"), palette(ui).accent);
    if let Some(target) = target {
        let painter = ui.ctx().layer_painter(LayerId::new(Order::Middle, id.with("outline")));
        painter.rect_stroke(target, 6, (2.5, accent), StrokeKind::Inside);
    }
    let corner = stop.card.1.pos_in_rect(&free.shrink2(vec2(12.0, 12.0)));
    Area::new(id).order(Order::Middle).pivot(stop.card.1).fixed_pos(corner).show(ui.ctx(), |ui| {
        Frame::window(ui.style()).stroke((1.5, accent)).inner_margin(14).show(ui, |ui| {
            ui.set_width(264.0);
            let count = |ui: &mut Ui| drop(ui.weak(format!("{} of {}", index + 1, STOPS.len())));
            widgets::split(ui, count, |ui| drop(ui.heading(stop.title)));
            ui.label(stop.text);
            ui.label(RichText::new(stop.task).color(accent));
            ui.horizontal(|ui| {
                let is_last = index + 1 == STOPS.len();
                let leave = if is_last {
                    primary(ui, None, "Finish the tour")
                } else {
                    ui.button("Leave the tour")
                };
                if leave.clicked() {
                    view.send(Shell::Tour(None));
                }
                if !is_last && ui.button("Skip this").clicked() {
                    view.send(Shell::Tour(Some(index + 1)));
                }
            });
        });
    });
}
