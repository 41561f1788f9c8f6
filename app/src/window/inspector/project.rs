//! The inspector of what all designs share.

use egui::Ui;
use egui_phosphor::regular as icons;
use serde_json::json;
use tenon_core::source::Place;
use tenon_project::document::{Document, Settings, TypeDefinition};
use tenon_project::edit::{Edit, fresh_name};

use super::form::{self, Entries, labelled};
use super::{pages, picker};
use crate::window::fields::{self, Field};
use crate::window::view::View;
use crate::window::widgets::{self, hint, section};

/// Each target, with how it is offered.
const TARGETS: [(&str, &str); 3] = [
    ("lp64", "lp64: 64-bit long and pointers"),
    ("ilp32", "ilp32: 32-bit int, long and pointers"),
    ("ip16", "ip16: 16-bit int and pointers"),
];
/// The key of each kind of type, with how it is offered.
const KINDS: [(&str, &str); 3] =
    [("alias", "range, array or alias"), ("enum", "enumeration"), ("record", "record")];

pub fn show(ui: &mut Ui, view: &mut View) {
    let (root, document) = (Place::default(), view.document);
    ui.horizontal(|ui| {
        (ui.label(widgets::glyph(icons::GEAR_SIX)), ui.label(widgets::strong("Project")))
    });
    labelled(ui, "System", |ui| {
        let designs = document.designs.keys().map(String::as_str);
        picker::pick(ui, view, (&root.child("top"), "Top design"), &document.top, designs);
    });
    let settings = root.child("settings");
    form::text(
        ui,
        view,
        (&settings, "timeout"),
        ["Time limit", "300 seconds"],
        &document.settings.timeout,
    );
    let types = Entries {
        place: root.child("types"),
        title: "Types",
        noun: "type",
        stem: "Type",
        first_value: json!({"alias": "0..100"}),
    };
    types.cards(ui, view, &document.types, type_definition);
    let constants = Entries {
        place: root.child("constants"),
        title: "Constants",
        noun: "constant",
        stem: "CONSTANT",
        first_value: json!("0"),
    };
    constants.pairs(ui, view, &document.constants);
    sources(ui, view, &settings, &document.settings);
    let words = ["Declarations in BIP", "declaration", "extern function int f(int)"];
    lines(
        ui,
        view,
        (&root.child("externs"), words),
        &document.externs,
        |ui, view, field, _, text| {
            field.text(ui, view, text);
        },
    );
}

fn sources(ui: &mut Ui, view: &mut View, place: &Place, settings: &Settings) {
    section(ui, "C and Verilog sources", None);
    labelled(ui, "Target", |ui| {
        let (place, own) = (place.child("target"), settings.target.as_str());
        let current =
            TARGETS.iter().find(|it| it.0 == own || own.is_empty()).map_or(own, |it| it.1);
        let chosen =
            picker::choice_at(ui, view, (&place, "Target"), current, TARGETS.map(|it| it.1));
        if let Some((target, _)) = TARGETS.iter().find(|it| Some(it.1) == chosen) {
            view.send(Edit::Set(place, json!(target)));
        }
    });
    let words = ["Include folders", "include folder", "relative to the project"];
    lines(
        ui,
        view,
        (&place.child("include"), words),
        &settings.include,
        |ui, view, field, place, text| {
            let folders = |view: &View| super::sourced::files(view, |it| it.is_dir());
            let (name, field) = (field.label(), |ui: &mut Ui, view: &mut View| {
                drop(field.prose().text(ui, view, text))
            });
            if let Some(folder) = picker::beside(ui, view, (name, &[]), folders, field) {
                view.send(Edit::Set(place.clone(), json!(folder)));
            }
        },
    );
    let words = ["Macros", "macro", "NAME, or NAME=VALUE"];
    lines(
        ui,
        view,
        (&place.child("defines"), words),
        &settings.defines,
        |ui, view, field, _, text| {
            field.text(ui, view, text);
        },
    );
}

/// A list of texts, with a `row` for each.
fn lines(
    ui: &mut Ui,
    view: &mut View,
    (place, [title, noun, empty]): (&Place, [&str; 3]),
    items: &[String],
    row: impl Fn(&mut Ui, &mut View, Field<'_>, &Place, &str),
) {
    if section(ui, title, Some(&format!("Add {noun}"))) {
        view.send(Edit::Set(place.child(items.len()), json!("")));
    }
    fields::faults(ui, view, place);
    for (index, text) in pages::of_list(ui, view, place, items) {
        let (place, name) = (place.child(index), format!("{noun} {}", index + 1));
        form::removable(ui, view, (&place, &name), |ui, view| {
            row(ui, view, Field::new(&place, &name).hint(empty), &place, text);
        });
    }
}

fn type_definition(ui: &mut Ui, view: &mut View, place: &Place, definition: &TypeDefinition) {
    let name = place.keys.last().map_or("", String::as_str);
    let (key, kind) = match definition {
        TypeDefinition::Alias(_) => KINDS[0],
        TypeDefinition::Enum(_) => KINDS[1],
        TypeDefinition::Record(_) => KINDS[2],
    };
    labelled(ui, "Kind", |ui| {
        let chosen = picker::choice(ui, &format!("Kind of {name}"), kind, KINDS.map(|it| it.1));
        let first_value = match KINDS.iter().find(|it| Some(it.1) == chosen).map(|it| it.0) {
            Some("alias") => json!({"alias": "0..100"}),
            Some("enum") => json!({"enum": [fresh_member(view.document)]}),
            Some(_) => json!({"record": {"field": "int32"}}),
            None => return,
        };
        view.send(Edit::Set(place.clone(), first_value));
    });
    match definition {
        TypeDefinition::Alias(ty) => {
            let words = ["Stands for", "0..100, or int32[4]"];
            picker::captioned(ui, view, ((place, key), words), ty, picker::types);
        }
        TypeDefinition::Enum(members) => enumeration(ui, view, (&place.child(key), name), members),
        TypeDefinition::Record(table) => {
            let (place, first_value, noun) =
                (place.child(key), json!("int32"), &format!("field of {name}"));
            Entries { place, title: "Fields", noun, stem: "field", first_value }
                .typed(ui, view, table);
        }
    }
}

fn enumeration(ui: &mut Ui, view: &mut View, (place, name): (&Place, &str), members: &[String]) {
    if section(ui, "Members", Some(&format!("Add member of {name}"))) {
        view.send(Edit::Set(place.child(members.len()), json!(fresh_member(view.document))));
    }
    fields::faults(ui, view, place);
    for (index, member) in pages::of_list(ui, view, place, members) {
        let (place, label) = (place.child(index), format!("member {member}"));
        form::removable(ui, view, (&place, &label), |ui, view| {
            ui.horizontal_top(|ui| {
                form::cell(ui, 18.0, |ui| {
                    ui.add_space(3.0);
                    ui.weak(index.to_string());
                });
                form::cell(ui, ui.available_width() - 30.0, |ui| {
                    Field::new(&place, &format!("Name of {label}")).spelling(ui, view, member);
                });
                let up = ui.add_enabled_ui(index > 0, |ui| {
                    widgets::icon(ui, icons::ARROW_UP, &format!("Move {member} up"))
                });
                if up.inner.clicked() {
                    view.send(Edit::Reorder(place.clone(), index - 1));
                }
            });
        });
    }
    if members.is_empty() {
        hint(ui, "Its members stand for 0, 1, 2 and so on.");
    }
}

fn fresh_member(document: &Document) -> String {
    let has = |it: &TypeDefinition, name: &str| matches!(it, TypeDefinition::Enum(all) if all.iter().any(|it| it == name));
    fresh_name("MEMBER", |name| {
        document.constants.contains_key(name) || document.types.values().any(|it| has(it, name))
    })
}
