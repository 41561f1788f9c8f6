//! The inspector of a design.

use egui::Ui;
use egui_phosphor::regular as icons;
use serde_json::json;
use tenon_core::source::Place;
use tenon_project::document::{CSource, Design, Implementation};
use tenon_project::edit::{Edit, place};

use super::form::{self, Entries, labelled};
use super::{assembly, operation};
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
    let operations = Entries {
        place: place.child("operations"),
        title: "Operations",
        noun: "operation",
        stem: "run",
        first_value: json!({}),
    };
    operations.heading(ui, view, &design.operations);
    form::when_empty(ui, &design.operations, "Add an operation for callers to ask for.");
    for (operation_name, operation) in &design.operations {
        card(ui, |ui| {
            operations.name(ui, view, operation_name);
            operation::show(ui, view, (name, design), (operation_name, operation));
        });
    }
    match &design.implementation {
        Some(Implementation::Composite(composite)) => assembly::data(ui, view, name, composite),
        Some(Implementation::C(c)) => sources(ui, view, name, c),
        Some(Implementation::Verilog(it)) => {
            let fields = [
                ("module", ["Module", "the only top module"], &it.module),
                ("clock", ["Clock", "any"], &it.clock),
                ("reset", ["Reset", "none; or rst, !rst_n"], &it.reset),
            ];
            source_fields(ui, view, (name, "verilog"), &it.sources, &fields);
            ui.horizontal_wrapped(|ui| edit_buttons(ui, view, icons::FILE_CODE, &it.sources));
        }
        Some(Implementation::Lustre(it)) => {
            let fields = [("node", ["Node", "the main node"], &it.node)];
            source_fields(ui, view, (name, "lustre"), &it.sources, &fields);
            ui.horizontal_wrapped(|ui| edit_buttons(ui, view, icons::FILE_CODE, &it.sources));
        }
        None => {
            section(ui, "Implementation", None);
            hint(ui, "None: it does whatever its contracts allow.");
            ui.horizontal(|ui| {
                if action(ui, icons::FILE_C, "Write in C").clicked() {
                    view.send(Build::WriteInC(name.to_owned()));
                }
                if action(ui, icons::TREE_STRUCTURE, "Compose").clicked() {
                    view.send(Edit::Set(place::composite(name), json!({})));
                    view.send(Go::Design(name.to_owned()));
                }
            });
        }
    }
    ui.add_space(4.0);
    let places = ["state", "invariants"].map(|key| place.child(key));
    let used = !design.state.is_empty() || !design.invariants.is_empty();
    form::fold(ui, view, ("State and invariants", used), &places, |ui, view| {
        state(ui, view, &place, design);
    });
    let places = ["parameters", "predicates"].map(|key| place.child(key));
    let used = !design.parameters.is_empty() || !design.predicates.is_empty();
    form::fold(ui, view, ("Parameters and predicates", used), &places, |ui, view| {
        definitions(ui, view, &place, design);
    });
    ui.add_space(4.0);
    if action(ui, icons::TRAY_ARROW_DOWN, "Deposit in my repository").clicked() {
        view.send(Build::Deposit(name.to_owned()));
    }
}

/// The files of an implementation, and its other fields: each a key, a label with a hint, and a value.
fn source_fields(
    ui: &mut Ui,
    view: &mut View,
    (name, language): (&str, &str),
    files: &[String],
    others: &[(&str, [&str; 2], &String)],
) {
    let place = place::design(name).child("implementation").child(language);
    section(ui, "Implementation", None);
    fields::faults(ui, view, &place);
    labelled(ui, "Sources", |ui| {
        Field::new(&place.child("sources"), "Sources").list(ui, view, files);
    });
    for &(key, label, value) in others {
        form::text(ui, view, (&place, key), label, value);
    }
}

fn edit_buttons(ui: &mut Ui, view: &mut View, icon: &str, files: &[String]) {
    for source in files {
        if action(ui, icon, &format!("Edit {source}")).clicked() {
            view.send(Go::Source(view.session.folder().join(source)));
        }
    }
}

fn sources(ui: &mut Ui, view: &mut View, name: &str, c: &CSource) {
    let fields = [("initialiser", ["Initialiser", "none"], &c.initialiser)];
    source_fields(ui, view, (name, "c"), &c.sources, &fields);
    ui.horizontal_wrapped(|ui| {
        edit_buttons(ui, view, icons::FILE_C, &c.sources);
        let read = action(ui, icons::ARROWS_CLOCKWISE, "Read operations");
        if read.on_hover_text("Takes operations and their ports from the C functions").clicked() {
            view.send(Build::ReadOperations(name.to_owned()));
        }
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
    for (name, variable) in &design.state {
        card(ui, |ui| {
            let place = state.place.child(name);
            state.name(ui, view, name);
            fields::faults(ui, view, &place);
            form::text(ui, view, (&place, "type"), ["Type", ""], &variable.ty);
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
    let invariants = Entries {
        place: place.child("invariants"),
        title: "Invariants",
        noun: "invariant",
        stem: "invariant",
        first_value: json!("true"),
    };
    invariants.clauses(ui, view, &design.invariants);
}

fn definitions(ui: &mut Ui, view: &mut View, place: &Place, design: &Design) {
    let parameters = Entries {
        place: place.child("parameters"),
        title: "Parameters",
        noun: "parameter",
        stem: "PARAMETER",
        first_value: json!("0"),
    };
    parameters.pairs(ui, view, &design.parameters);
    let predicates = Entries {
        place: place.child("predicates"),
        title: "Predicates",
        noun: "predicate",
        stem: "predicate",
        first_value: json!({"body": "true"}),
    };
    predicates.heading(ui, view, &design.predicates);
    for (name, predicate) in &design.predicates {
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
