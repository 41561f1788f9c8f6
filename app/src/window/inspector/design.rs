//! The inspector of a design.

use egui::Ui;
use egui_phosphor::regular as icons;
use serde_json::json;
use tenon_core::source::Place;
use tenon_project::document::{Design, Implementation};
use tenon_project::edit::{Edit, place};

use super::form::{self, Entries, labelled};
use super::{assembly, contracts, machine, operation, pages, picker, sourced, system};
use crate::window::fields::{self, Field};
use crate::window::message::{Build, Go};
use crate::window::view::View;
use crate::window::widgets::{self, action, card, hint, section};

pub fn show(ui: &mut Ui, view: &mut View, name: &str, design: &Design) {
    let place = place::design(name);
    let (icon, kind) = widgets::kind_of(design);
    form::title(ui, view, icon, kind, &place);
    form::name(ui, view, &place, "Design name");
    let about = place.child("description");
    let about = Field::new(&about, "Description").prose().hint("What it is for");
    about.text(ui, view, &design.description);
    if design.is_running() {
        contracts::temporal(ui, view, name, design);
    }
    if let Some(it) = design.machine() {
        machine::show(ui, view, (name, design), it);
    } else if let Some(it) = design.system() {
        system::show(ui, view, (name, design), it);
    } else if design.is_running() && !design.has_signals() {
        for (key, title, noun, table) in [
            ("inputs", "Inputs", "input", &design.inputs),
            ("outputs", "Outputs", "output", &design.outputs),
        ] {
            if design.bridge().is_none() || !table.is_empty() {
                let entries = Entries {
                    place: place.child(key),
                    title,
                    noun,
                    stem: noun,
                    first_value: json!("bool"),
                };
                entries.typed(ui, view, table);
            }
        }
        parameters(ui, view, &place, design);
    } else if design.is_running() {
        sourced::implementation(ui, view, name, design);
        if matches!(design.implementation, Some(Implementation::Verilog(_))) {
            parameters(ui, view, &place, design);
        }
        sourced::signals(ui, view, name);
    }
    // What a running design cannot have is shown only so that it can be removed.
    let is_bare = design.operations.is_empty()
        && design.state.is_empty()
        && (design.invariants.is_empty() || design.system().is_some());
    let in_lustre = matches!(design.implementation, Some(Implementation::Lustre(_)));
    if !design.is_running() || !is_bare || (in_lustre && !design.parameters.is_empty()) {
        called(ui, view, name, design);
    } else {
        form::fold(
            ui,
            view,
            ("Named predicates", !design.predicates.is_empty()),
            &[place.child("predicates")],
            |ui, view| predicates(ui, view, &place, design),
        );
    }
    ui.add_space(4.0);
    ui.horizontal_wrapped(|ui| {
        if action(ui, icons::TRAY_ARROW_DOWN, "Deposit in my repository").clicked() {
            view.send(Build::Deposit(name.to_owned()));
        }
        if design.implementation.is_some() && !design.is_running() {
            let button = action(ui, icons::CIRCLE_DASHED, "Make abstract");
            if button
                .on_hover_text("Removes its implementation, and keeps its contracts. Files stay.")
                .clicked()
            {
                view.send(Edit::Remove(place.child("implementation")));
            }
        }
    });
}

/// All that a design has whose operations are called.
fn called(ui: &mut Ui, view: &mut View, name: &str, design: &Design) {
    let place = place::design(name);
    let operations = Entries {
        place: place.child("operations"),
        title: "Operations",
        noun: "operation",
        stem: "run",
        first_value: json!({}),
    };
    operations.heading(ui, view, &design.operations);
    form::when_empty(ui, &design.operations, "Add an operation for callers to ask for.");
    for (operation_name, operation) in
        pages::of_table(ui, view, &operations.place, &design.operations)
    {
        card(ui, |ui| {
            operations.name(ui, view, operation_name);
            operation::show(ui, view, (name, design), (operation_name, operation));
        });
    }
    match &design.implementation {
        Some(Implementation::Composite(composite)) => assembly::data(ui, view, name, composite),
        Some(_) if design.is_running() => {}
        Some(_) => sourced::implementation(ui, view, name, design),
        None => {
            section(ui, "Implementation", None);
            hint(ui, "None: it does whatever its contracts allow.");
            ui.horizontal_wrapped(|ui| {
                let implementation = place.child("implementation");
                if action(ui, icons::FILE_C, "Write in C").clicked() {
                    view.send(Build::WriteInC(name.to_owned()));
                }
                if action(ui, icons::TREE_STRUCTURE, "Compose").clicked() {
                    view.send(Edit::Set(place::composite(name), json!({})));
                    view.send(Go::Design(name.to_owned()));
                }
                for (label, key) in [("Use C files", "c"), ("Use Lustre files", "lustre")] {
                    if action(ui, icons::FILE_CODE, label).clicked() {
                        view.send(Edit::Set(implementation.clone(), json!({key: {}})));
                    }
                }
            });
        }
    }
    ui.add_space(4.0);
    if !design.is_running() {
        let places = ["guarantees", "assumptions"].map(|key| place.child(key));
        form::fold(
            ui,
            view,
            ("Sequences of calls", design.has_temporal_contracts()),
            &places,
            |ui, view| {
                contracts::temporal(ui, view, name, design);
            },
        );
    }
    let places = ["state", "invariants"].map(|key| place.child(key));
    let used = !design.state.is_empty() || !design.invariants.is_empty();
    form::fold(ui, view, ("State and invariants", used), &places, |ui, view| {
        state(ui, view, &place, design);
    });
    let places = ["parameters", "predicates"].map(|key| place.child(key));
    let used = !design.parameters.is_empty() || !design.predicates.is_empty();
    form::fold(ui, view, ("Parameters and predicates", used), &places, |ui, view| {
        if !design.is_running() || matches!(design.implementation, Some(Implementation::Lustre(_)))
        {
            parameters(ui, view, &place, design);
        }
        predicates(ui, view, &place, design);
    });
}

fn state(ui: &mut Ui, view: &mut View, place: &Place, design: &Design) {
    let state = Entries {
        place: place.child("state"),
        title: "State",
        noun: "state variable",
        stem: "variable",
        first_value: json!({"type": "int32"}),
    };
    state.heading(ui, view, &design.state);
    for (name, variable) in pages::of_table(ui, view, &state.place, &design.state) {
        card(ui, |ui| {
            let place = state.place.child(name);
            state.name(ui, view, name);
            fields::faults(ui, view, &place);
            picker::captioned(
                ui,
                view,
                ((&place, "type"), ["Type", ""]),
                &variable.ty,
                picker::types,
            );
            form::text(
                ui,
                view,
                (&place, "initial"),
                ["Initially", "any value"],
                &variable.initial,
            );
            let mut ghost = variable.ghost;
            if ui.checkbox(&mut ghost, "Ghost: for contracts only").changed() {
                view.send(Edit::Set(place.child("ghost"), json!(ghost)));
            }
        });
    }
    invariants(ui, view, place, design);
}

pub fn invariants(ui: &mut Ui, view: &mut View, place: &Place, design: &Design) {
    let invariants = Entries {
        place: place.child("invariants"),
        title: "Invariants",
        noun: "invariant",
        stem: "invariant",
        first_value: json!("true"),
    };
    invariants.clauses(ui, view, &design.invariants);
}

pub fn parameters(ui: &mut Ui, view: &mut View, place: &Place, design: &Design) {
    let parameters = Entries {
        place: place.child("parameters"),
        title: "Parameters",
        noun: "parameter",
        stem: "PARAMETER",
        first_value: json!("0"),
    };
    parameters.pairs(ui, view, &design.parameters);
}

fn predicates(ui: &mut Ui, view: &mut View, place: &Place, design: &Design) {
    let predicates = Entries {
        place: place.child("predicates"),
        title: "Predicates",
        noun: "predicate",
        stem: "predicate",
        first_value: json!({"body": "true"}),
    };
    predicates.heading(ui, view, &design.predicates);
    for (name, predicate) in pages::of_table(ui, view, &predicates.place, &design.predicates) {
        card(ui, |ui| {
            let place = predicates.place.child(name);
            predicates.name(ui, view, name);
            fields::faults(ui, view, &place);
            labelled(ui, "Arguments", |ui| {
                let place = place.child("parameters");
                Field::new(&place, "Arguments").hint("a, b").list(ui, view, &predicate.parameters);
            });
            Field::new(&place.child("body"), "Body").text(ui, view, &predicate.body);
        });
    }
}
