//! The inspector of one operation.

use egui::Ui;
use egui_phosphor::regular as icons;
use serde_json::json;
use tenon_core::source::Place;
use tenon_project::document::{Cost, Design, Implementation, Operation};
use tenon_project::edit::{Edit, place};

use super::form::{self, Entries, labelled};
use super::{pages, picker};
use crate::window::fields::{self, Field};
use crate::window::message::Build;
use crate::window::view::View;
use crate::window::widgets::{action, section};

pub fn show(
    ui: &mut Ui,
    view: &mut View,
    (design_name, design): (&str, &Design),
    (name, operation): (&str, &Operation),
) {
    let place = place::operation(design_name, name);
    fields::faults(ui, view, &place);
    if section(ui, "Contracts", Some(&format!("Add contract to {name}"))) {
        view.send(Build::NewContract(place.clone()));
    }
    form::when_empty(ui, &operation.contracts, "It promises nothing yet.");
    for (contract_name, it) in
        pages::of_table(ui, view, &place.child("contracts"), &operation.contracts)
    {
        let text = match it.pre.trim() {
            "" => it.post.clone(),
            pre => format!("{pre} ==> {}", it.post),
        };
        let place = place.child("contracts").child(contract_name);
        super::contracts::entry(ui, view, &place, [contract_name, &it.requirement, &text]);
    }
    if design.composite().is_some() {
        let infer = action(ui, icons::MAGIC_WAND, "Infer");
        if infer.on_hover_text("Finds the strongest postcondition and time bounds").clicked() {
            view.send(Build::Infer { design: design_name.to_owned(), operation: name.to_owned() });
        }
    }
    let entries = |key, title, noun, first_value| Entries {
        place: place.child(key),
        title,
        noun,
        stem: noun,
        first_value: json!(first_value as &str),
    };
    entries("requires", "Requires", "requirement", "true").clauses(ui, view, &operation.requires);
    entries("inputs", "Inputs", "input", "int32").typed(ui, view, &operation.inputs);
    entries("outputs", "Outputs", "output", "int32").typed(ui, view, &operation.outputs);
    let places = ["cost", "frame", "updates", "function", "root"].map(|key| place.child(key));
    form::fold(
        ui,
        view,
        ("Cost, frame and entry", operation.cost.is_some()),
        &places,
        |ui, view| {
            cost(ui, view, &place.child("cost"), &operation.cost.clone().unwrap_or_default());
            frame(ui, view, &place.child("frame"), design, operation.frame.as_deref());
            match &design.implementation {
                Some(Implementation::C(_)) => {
                    form::text(
                        ui,
                        view,
                        (&place, "function"),
                        ["Function", name],
                        &operation.function,
                    );
                }
                Some(Implementation::Composite(composite)) => labelled(ui, "Root", |ui| {
                    let nodes = composite.connectors.keys().chain(composite.instances.keys());
                    let options = std::iter::once("").chain(nodes.map(String::as_str));
                    picker::pick(
                        ui,
                        view,
                        (&place.child("root"), "Root"),
                        &operation.root,
                        options,
                    );
                }),
                _ => {}
            }
            let mut ghosts = design.state.iter().filter(|it| it.1.ghost).map(|it| it.0.as_str());
            let stem = ghosts.find(|it| !operation.updates.contains_key(*it)).unwrap_or("ghost");
            Entries { stem, ..entries("updates", "Ghost updates", "ghost", "0") }.pairs(
                ui,
                view,
                &operation.updates,
            );
        },
    );
}

fn cost(ui: &mut Ui, view: &mut View, place: &Place, cost: &Cost) {
    let change = |min: &str, max: &str| match (min, max) {
        ("", "") => Edit::Remove(place.clone()),
        _ => Edit::Set(place.clone(), json!({"min": min, "max": max})),
    };
    labelled(ui, "Least time", |ui| {
        let place = place.child("min");
        let field = Field::new(&place, "Least time").hint("0");
        field.text_with(ui, view, &cost.min, |min| change(&min, &cost.max));
    });
    labelled(ui, "Most time", |ui| {
        let place = place.child("max");
        let field = Field::new(&place, "Most time").hint("not stated");
        field.text_with(ui, view, &cost.max, |max| change(&cost.min, &max));
    });
    fields::faults(ui, view, place);
}

fn frame(ui: &mut Ui, view: &mut View, place: &Place, design: &Design, frame: Option<&[String]>) {
    let mut limited = frame.is_some();
    if ui.checkbox(&mut limited, "Changes only some of the state").changed() {
        view.send(Edit::Set(place.clone(), json!(limited.then_some([""; 0]))));
    }
    if let Some(frame) = frame {
        let parts = design.instances().into_iter().flat_map(|it| it.keys());
        let state = |_: &View| design.state.keys().chain(parts).cloned().collect();
        labelled(ui, "Changes", |ui| {
            picker::list(ui, view, (place, ["Frame", "nothing"]), frame, state)
        });
    }
}
