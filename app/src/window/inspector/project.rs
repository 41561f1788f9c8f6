//! The inspector of what all designs share.

use egui::Ui;
use egui_phosphor::regular as icons;
use serde_json::json;
use tenon_core::source::Place;
use tenon_project::document::TypeDefinition;
use tenon_project::edit::Edit;

use super::form::{self, Entries, labelled};
use crate::window::fields::{self, Field};
use crate::window::view::View;
use crate::window::widgets::{self, card, section};

pub fn show(ui: &mut Ui, view: &mut View) {
    let (root, document) = (Place::default(), view.document);
    ui.horizontal(|ui| {
        (ui.label(widgets::glyph(icons::GEAR_SIX)), ui.label(widgets::strong("Project")))
    });
    labelled(ui, "System", |ui| {
        let designs = document.designs.keys().map(String::as_str);
        form::pick(ui, view, (&root.child("top"), "Top design"), &document.top, designs);
    });
    let types = Entries {
        place: root.child("types"),
        title: "Types",
        noun: "type",
        stem: "Type",
        first_value: json!({"alias": "0..100"}),
    };
    types.heading(ui, view, &document.types);
    for (name, definition) in &document.types {
        card(ui, |ui| {
            types.name(ui, view, name);
            type_definition(ui, view, &types.place.child(name), definition);
        });
    }
    let constants = Entries {
        place: root.child("constants"),
        title: "Constants",
        noun: "constant",
        stem: "CONSTANT",
        first_value: json!("0"),
    };
    constants.pairs(ui, view, &document.constants);

    externs(ui, view, &root.child("externs"), &document.externs);

    section(ui, "C and Verilog sources", None);
    let (place, settings) = (root.child("settings"), &document.settings);
    labelled(ui, "Target", |ui| {
        let targets = ["", "lp64", "ilp32", "ip16"];
        form::pick(ui, view, (&place.child("target"), "Target"), &settings.target, targets);
    });
    for (key, caption, hint, items) in [
        ("include", "Includes", "folder, folder", &settings.include),
        ("defines", "Defines", "NAME, NAME=VALUE", &settings.defines),
    ] {
        let place = place.child(key);
        labelled(ui, caption, |ui| Field::new(&place, caption).hint(hint).list(ui, view, items));
    }
}

fn externs(ui: &mut Ui, view: &mut View, place: &Place, externs: &[String]) {
    if section(ui, "Declarations in BIP", Some("Add declaration")) {
        view.send(Edit::Set(place.clone(), json!([externs, &[String::new()]].concat())));
    }
    for (index, text) in externs.iter().enumerate() {
        let (place, name) = (place.child(index), format!("declaration {}", index + 1));
        form::removable(ui, view, (&place, &name), |ui, view| {
            Field::new(&place, &name).hint("extern function int f(int)").text(ui, view, text);
        });
    }
}

fn type_definition(ui: &mut Ui, view: &mut View, place: &Place, definition: &TypeDefinition) {
    let kind = match definition {
        TypeDefinition::Alias(_) => "alias",
        TypeDefinition::Enum(_) => "enum",
        TypeDefinition::Record(_) => "record",
    };
    fields::faults(ui, view, place);
    labelled(ui, "Kind", |ui| {
        let first_value = match form::choice(ui, "Kind of type", kind, ["alias", "enum", "record"])
        {
            Some("alias") => json!({"alias": "0..100"}),
            Some("enum") => json!({"enum": []}),
            Some(_) => json!({"record": {}}),
            None => return,
        };
        view.send(Edit::Set(place.clone(), first_value));
    });
    match definition {
        TypeDefinition::Alias(ty) => form::text(ui, view, (place, kind), ["Stands for", ""], ty),
        TypeDefinition::Enum(members) => labelled(ui, "Members", |ui| {
            Field::new(&place.child(kind), "Members").hint("SHUT, OPEN").list(ui, view, members);
        }),
        TypeDefinition::Record(table) => {
            let (place, first_value) = (place.child(kind), json!("int32"));
            let fields =
                Entries { place, title: "Fields", noun: "field", stem: "field", first_value };
            fields.pairs(ui, view, table);
        }
    }
}
