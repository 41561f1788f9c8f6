//! The list of checks, by phase and design, with failures first.

use std::collections::HashSet;
use std::sync::{Arc, Weak};

use egui::{RichText, Ui};
use indexmap::IndexMap;
use tenon_core::program::Kind;
use tenon_verifier::{Phase, Plan};

use super::{aside, cycles, detail};
use crate::diagram::elide;
use crate::session::{Results, Status, Wanted, counted, cycle_condition};
use crate::window::message::{Build, Go};
use crate::window::theme::palette;
use crate::window::view::View;
use crate::window::widgets::{self, badge, line};

enum Row {
    Phase(Phase, usize),
    /// A group that can be folded, with the key under which that is remembered.
    Group {
        key: String,
        title: String,
        note: String,
        status: Status,
        open: bool,
        indent: f32,
    },
    Check(usize, f32),
    Cycles(usize),
    /// By its position in the report.
    Cycle(usize),
}

/// The rows for some results, and the groups that the user has folded or unfolded.
#[derive(Default)]
pub struct Checks {
    listed: Option<Arc<Results>>,
    rows: Vec<Row>,
    toggled: HashSet<(String, bool)>,
    /// The plan of the last run whose first failure was brought into sight.
    revealed: Weak<Plan>,
}

impl Checks {
    pub fn show(&mut self, ui: &mut Ui, view: &mut View) {
        let Some(results) = view.session.results() else {
            ui.weak(match view.focus.network(view.document) {
                Some(_) => "Press Verify (F5) to look for deadlocks and check the invariants and contracts, or Simulate (F6) to play the system.",
                None => "Press Verify (F5) to check every implementation against its contracts, and every composite against the contracts of its parts.",
            });
            return;
        };
        if !self.listed.as_ref().is_some_and(|listed| Arc::ptr_eq(listed, results)) {
            self.list(results);
        }
        aside(ui, 0.44, |ui| detail::show(ui, view, results));
        let mut toggled = None;
        let reveal = if view.session.is_verifying() { None } else { self.first_failure(results) };
        widgets::rows(ui, self.rows.len(), reveal, |ui, index| match &self.rows[index] {
            Row::Phase(phase, count) => phase_row(ui, *phase, *count),
            Row::Check(check, indent) => check_row(ui, view, results, *check, *indent),
            Row::Cycles(count) => heading(
                ui,
                "Cycles",
                &format!("{count} among temporal checks, each with what breaks it"),
            ),
            Row::Cycle(cycle) => cycles::row(ui, view, results, *cycle),
            Row::Group { key, title, note, status, open, indent } => {
                let row = widgets::row(ui, &format!("Checks of {key}"), false, |ui| {
                    ui.add_space(*indent);
                    ui.weak(widgets::caret(*open));
                    badge(ui, *status, key);
                    line(ui, title);
                    line(ui, RichText::new(note).small().weak());
                });
                if row.clicked() {
                    toggled = Some((key.clone(), status.is_proved()));
                }
            }
        });
        if let Some(group) = toggled {
            if !self.toggled.remove(&group) {
                self.toggled.insert(group);
            }
            self.listed = None;
            ui.ctx().request_repaint();
        }
    }

    /// The row to scroll to, once for each run.
    fn first_failure(&mut self, results: &Results) -> Option<usize> {
        let before = std::mem::replace(&mut self.revealed, Arc::downgrade(&results.plan));
        let fails = |row: &Row| matches!(row, Row::Check(index, _) if results.statuses[*index].is_failure());
        (!before.ptr_eq(&self.revealed)).then(|| self.rows.iter().position(fails).unwrap_or(0))
    }

    fn list(&mut self, results: &Arc<Results>) {
        let obligations = results.plan.obligations();
        let mut order: Vec<_> = (0..obligations.len()).collect();
        order.sort_by_key(|&index| results.statuses[index].rank());
        self.rows.clear();
        for phase in [Phase::Vertical, Phase::Horizontal] {
            let mut components = IndexMap::<_, Vec<_>>::new();
            for &index in order.iter().filter(|&&index| obligations[index].phase == phase) {
                components.entry(&obligations[index].component).or_default().push(index);
            }
            if !components.is_empty() {
                self.rows.push(Row::Phase(phase, components.values().map(Vec::len).sum()));
            }
            let unfold = phase == Phase::Horizontal || components.len() == 1;
            for (component, checks) in components {
                self.list_component(results, component, checks, unfold);
            }
        }
        let cycles = results.report.cycles.iter().enumerate();
        let temporal = cycles.filter(|it| !cycle_condition(&results.plan, it.1).is_empty());
        let temporal: Vec<_> = temporal.map(|it| Row::Cycle(it.0)).collect();
        self.rows.extend((!temporal.is_empty()).then_some(Row::Cycles(temporal.len())));
        self.rows.extend(temporal);
        self.listed = Some(results.clone());
    }

    fn list_component(&mut self, results: &Results, name: &str, checks: Vec<usize>, unfold: bool) {
        let was_proved =
            |index| results.check(index).1.is_none_or(|it| Status::Done(it.verdict).is_proved());
        let failing = !checks.iter().all(|&index| was_proved(index));
        let note = counted(checks.len(), "check");
        if !self.group(
            name.to_owned(),
            (name, note),
            results.statuses[checks[0]],
            failing || unfold,
            0.0,
        ) {
            return;
        }
        let is_routine = |&index: &usize| {
            let kind = results.check(index).0.kind;
            !matches!(kind, Kind::Contract | Kind::Assertion | Kind::Temporal | Kind::Deadlock)
                && was_proved(index)
        };
        let (routine, stated): (Vec<_>, Vec<_>) = checks.into_iter().partition(is_routine);
        self.rows.extend(stated.into_iter().map(|index| Row::Check(index, 38.0)));
        if let Some(&first) = routine.first() {
            let words = ("Built-in and sanity checks", routine.len().to_string());
            if self.group(format!("{name}, built in"), words, results.statuses[first], false, 19.0)
            {
                self.rows.extend(routine.into_iter().map(|index| Row::Check(index, 57.0)));
            }
        }
    }

    /// Adds the heading of a group, and returns whether it is open.
    fn group(
        &mut self,
        key: String,
        words: (&str, String),
        status: Status,
        open: bool,
        indent: f32,
    ) -> bool {
        let open = open ^ self.toggled.contains(&(key.clone(), status.is_proved()));
        self.rows.push(Row::Group {
            key,
            title: words.0.to_owned(),
            note: words.1,
            status,
            open,
            indent,
        });
        open
    }
}

fn phase_row(ui: &mut Ui, phase: Phase, count: usize) {
    let meaning = match phase {
        Phase::Vertical => "implementations against their contracts",
        Phase::Horizontal => "composites and systems, from their parts",
    };
    heading(ui, &format!("{phase:?}"), &format!("{} of {meaning}", counted(count, "check")));
}

fn heading(ui: &mut Ui, title: &str, note: &str) {
    ui.horizontal(|ui| {
        ui.set_height(widgets::ROW);
        ui.label(widgets::strong(title));
        line(ui, RichText::new(note).small().weak());
    });
}

fn check_row(ui: &mut Ui, view: &mut View, results: &Results, index: usize, indent: f32) {
    let ((obligation, outcome), status) = (results.check(index), results.statuses[index]);
    let selected = view.focus.check.as_ref() == Some(&obligation.id);
    let right = |ui: &mut Ui| {
        let button = |ui: &mut Ui| {
            widgets::icon(
                ui,
                egui_phosphor::regular::PLAY,
                &format!("Verify only {}", obligation.id),
            )
        };
        if ui.add_enabled_ui(!view.session.is_verifying(), button).inner.clicked() {
            view.send(Build::Verify(Wanted::Check(obligation.id.clone())));
        }
        ui.label(
            RichText::new(status.to_string()).small().color(widgets::colour(palette(ui), status)),
        );
        if outcome.is_some_and(|outcome| outcome.trace.is_some()) {
            let text = detail::trace_link(obligation);
            let link = widgets::named(ui.link(text), &format!("{text} of {}", obligation.id));
            if link.clicked() {
                view.send(Go::Trace(index));
            }
        }
    };
    let row = widgets::row(ui, &format!("{} is {status}", obligation.id), selected, |ui| {
        widgets::split(ui, right, |ui| {
            ui.add_space(indent);
            badge(ui, status, &obligation.id);
            cycles::condition(ui, &obligation.condition);
            line(ui, &obligation.name);
            let text = RichText::new(format!(
                "{}  {}",
                obligation.operation,
                elide(&obligation.text, 120)
            ));
            ui.add(
                egui::Label::new(text.small().weak()).truncate().show_tooltip_when_elided(false),
            );
        });
    });
    if row.clicked() {
        view.send(Go::Check(Some(index).filter(|_| !selected)));
    }
}
