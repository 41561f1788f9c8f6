//! All that is known of the selected check, or of the whole run.

use egui::{AtomExt, RichText, Ui};
use egui_phosphor::regular as icons;
use tenon_core::program::Sense;
use tenon_core::source::Origin;
use tenon_project::edit::place;
use tenon_verifier::{InvariantKind, Invariants, Obligation};

use crate::report;
use crate::session::{Results, Status};
use crate::window::message::Go;
use crate::window::theme::palette;
use crate::window::view::View;
use crate::window::widgets::{self, action, badge, hint, line, section};

/// Longer lists are cut short, with a count of the rest.
const MOST: usize = 200;

pub fn show(ui: &mut Ui, view: &mut View, results: &Results) {
    if let Some(error) = &results.report.error {
        ui.colored_label(palette(ui).bad, format!("Internal error: {error}"));
    }
    let mut obligations = results.plan.obligations().iter();
    match obligations.position(|it| Some(&it.id) == view.focus.check.as_ref()) {
        Some(index) => check(ui, view, results, index),
        None => overview(ui, view, results),
    }
}

fn overview(ui: &mut Ui, view: &mut View, results: &Results) {
    let Some(&(status, _)) = results.tally.first() else {
        ui.weak("There is nothing to check yet. Give an operation a contract.");
        return;
    };
    ui.horizontal(|ui| {
        badge(ui, status, "Overall");
        ui.label(widgets::strong(widgets::sentence(&status.to_string())));
        ui.weak(match status {
            Status::Stale => "The project has changed. Verify again.",
            Status::Unchecked => "What has been checked is proved. Verify runs the rest.",
            _ => "Select a check to see what it rests on.",
        });
    });
    if results.added > 0 {
        hint(ui, &format!("Checks that are new since this run: {}.", results.added));
    }
    let assumptions = results.plan.assumptions();
    section(ui, &format!("Open assumptions ({})", assumptions.len()), None);
    list(ui, assumptions, |ui, assumption| {
        let owner = match &assumption.origin {
            Origin::Project(place) => place::design_of(place).unwrap_or_default().to_owned(),
            Origin::File(position) => position.short(),
        };
        // Every verdict rests on these, so they are given in full.
        let text = (
            RichText::new(owner).weak(),
            RichText::new(&assumption.text).monospace().atom_shrink(true),
        );
        let row = ui.add(egui::Button::new(text).wrap().frame_when_inactive(false));
        if widgets::named(row, &assumption.text).clicked() {
            view.send(Go::Reveal(assumption.origin.clone()));
        }
    });
}

fn check(ui: &mut Ui, view: &mut View, results: &Results, index: usize) {
    let ((obligation, outcome), status) = (results.check(index), results.statuses[index]);
    ui.horizontal(|ui| {
        badge(ui, status, "Selected check");
        line(ui, widgets::strong(&obligation.id));
    });
    let claim =
        egui::Label::new(RichText::new(&obligation.text).monospace()).selectable(true).wrap();
    let Some(outcome) = outcome else {
        hint(
            ui,
            if status == Status::Pending {
                "It has not been decided yet."
            } else {
                "No run has been for it yet."
            },
        );
        return drop(ui.add(claim));
    };
    let verdict = match status {
        Status::Stale => format!("Was {} before the last change", outcome.verdict),
        _ => widgets::sentence(&outcome.verdict.to_string()),
    };
    let reason =
        if outcome.reason.is_empty() { String::new() } else { format!(": {}", outcome.reason) };
    ui.colored_label(widgets::colour(palette(ui), status), format!("{verdict}{reason}."));
    ui.horizontal(|ui| {
        if outcome.trace.is_some() && action(ui, icons::PATH, trace_link(obligation)).clicked() {
            view.send(Go::Trace(index));
        }
        if action(ui, icons::PENCIL_SIMPLE, "Go to it").clicked() {
            view.send(Go::Reveal(obligation.origin.clone()));
        }
        let facts =
            format!("{} · {} · {:.2} s", obligation.kind.name(), outcome.engine, outcome.seconds);
        line(ui, RichText::new(facts).small().weak());
    });
    ui.add(claim);
    outcome.invariants.iter().for_each(|all| invariants(ui, all));
    if !outcome.rests_on.is_empty() {
        section(ui, "Rests on", None);
    }
    list(ui, &outcome.rests_on, |ui, &premise| {
        let id = &results.check(premise).0.id;
        let content = |ui: &mut Ui| {
            badge(ui, results.statuses[premise], "Premise");
            line(ui, id);
            if outcome.delayed.contains(&premise) {
                line(ui, RichText::new("up to the previous step").small().weak());
            }
        };
        if widgets::row(ui, &format!("Rests on {id}"), false, content).clicked() {
            view.send(Go::Check(Some(premise)));
        }
    });
    if !outcome.assumptions.is_empty() {
        section(ui, "Assumes", None);
    }
    list(ui, &outcome.assumptions, |ui, assumption| drop(ui.monospace(assumption)));
}

/// The invariants that the proof of a network was given, kind by kind.
fn invariants(ui: &mut Ui, all: &Invariants) {
    for told in all.told.chunk_by(|a, b| a.kind == b.kind) {
        let title = match told[0].kind {
            InvariantKind::Component => "Invariants of single components",
            InvariantKind::Linear => "Invariants that count marked places",
            InvariantKind::Trap => "Traps: one of these places is always marked",
        };
        section(ui, title, None);
        for invariant in told {
            ui.horizontal_wrapped(|ui| {
                ui.spacing_mut().interact_size.y = 0.0;
                let text = RichText::new(report::invariants::text(all, invariant)).monospace();
                ui.add(egui::Label::new(text).selectable(true));
                if invariant.alike > 0 {
                    hint(ui, &format!("and {} like it", invariant.alike));
                }
            });
        }
    }
    if all.untold > 0 {
        hint(ui, &format!("and {} more", all.untold));
    }
}

/// What leads to the run that a check has.
pub fn trace_link(obligation: &Obligation) -> &'static str {
    if obligation.sense == Sense::Violable { "Show witness" } else { "Show trace" }
}

fn list<T>(ui: &mut Ui, items: &[T], mut row: impl FnMut(&mut Ui, &T)) {
    ui.spacing_mut().item_spacing.y = 0.0;
    items.iter().take(MOST).for_each(|item| row(ui, item));
    if items.len() > MOST {
        hint(ui, &format!("and {} more, which `tenon verify --json` lists", items.len() - MOST));
    }
}
