//! The parts of the inspector that machines, systems and interactions share.

use egui::Ui;
use serde_json::json;
use tenon_core::source::Place;
use tenon_project::document::{Priority, Table, Variable};

use super::form::{self, Entries};
use super::picker;
use crate::window::fields::Field;
use crate::window::message::Go;
use crate::window::theme::palette;
use crate::window::view::View;
use crate::window::widgets::{self, hint};

/// The variables of what is at `owner`; only those of a machine are `exportable`.
pub fn data(ui: &mut Ui, view: &mut View, owner: &Place, data: &Table<Variable>, exportable: bool) {
    let (place, first_value) = (owner.child("data"), json!({"type": "int", "initial": "0"}));
    let entries = Entries { place, title: "Data", noun: "variable", stem: "x", first_value };
    entries.cards(ui, view, data, |ui, view, place, variable| {
        ui.horizontal_top(|ui| {
            let (ty, initial) = (place.child("type"), place.child("initial"));
            let width = (ui.available_width() - 24.0) / 2.0;
            form::cell(ui, width, |ui| {
                picker::text(ui, view, (&ty, ["Type", "int"]), &variable.ty, picker::types)
            });
            ui.weak("=");
            form::cell(ui, width, |ui| {
                drop(Field::new(&initial, "Initially").hint("at first").text(
                    ui,
                    view,
                    &variable.initial,
                ))
            });
        });
        let flags = [
            ("constant", ["Constant", "It keeps its first value"], variable.constant),
            (
                "exported",
                ["Exported", "Wires, and the priorities of a system, may read it"],
                variable.exported,
            ),
            ("input", ["Input", "A wire sets it in each step"], variable.input),
        ];
        ui.horizontal_wrapped(|ui| {
            for (key, words, value) in
                flags.into_iter().filter(|it| exportable || it.2 || it.0 == "constant")
            {
                form::flag(ui, view, (place, key), words, value);
            }
        });
    });
}

/// The priorities of what is at `owner`, between the things with these `names`.
pub fn priorities<'a>(
    ui: &mut Ui,
    view: &mut View,
    (owner, in_system): (&Place, bool),
    priorities: &Table<Priority>,
    names: impl Iterator<Item = &'a String> + Clone,
) {
    let mut first = names.clone();
    let first_value =
        json!({"low": first.next().map_or("", |it| it), "high": first.next().map_or("*", |it| it)});
    let sides = |_: &View| names.clone().cloned().chain(["*".to_owned()]).collect();
    let (place, noun) = (owner.child("priorities"), "priority");
    let entries = Entries { place, title: "Priorities", noun, stem: "rule", first_value };
    let what = if in_system { "an interaction, or *" } else { "a port, or *" };
    entries.cards(ui, view, priorities, |ui, view, place, Priority { each, low, high, guard }| {
        picker::captioned(ui, view, ((place, "low"), ["Waits", what]), low, sides);
        picker::captioned(ui, view, ((place, "high"), ["Goes first", what]), high, sides);
        form::text(ui, view, (place, "guard"), ["Only if", "always"], guard);
        if in_system || !each.is_empty() {
            form::text(ui, view, (place, "each"), ["For each", "once; or i in 0..N-2"], each);
        }
    });
}

/// A list of `count` things on the canvas, each of which a click selects. With none, it says `empty`.
pub fn links(
    ui: &mut Ui,
    view: &mut View,
    (count, empty): (usize, &str),
    link: impl Fn(usize) -> (Place, String),
) {
    if count == 0 {
        return hint(ui, empty);
    }
    ui.push_id(empty, |ui| {
        ui.set_height(widgets::ROW * count.min(10) as f32);
        widgets::rows(ui, count, None, |ui, index| {
            let (place, text) = link(index);
            let is_faulty = view.session.problems_within(&place).next().is_some();
            let colour = if is_faulty { palette(ui).bad } else { palette(ui).text };
            let shown =
                |ui: &mut Ui| drop(widgets::line(ui, egui::RichText::new(&text).color(colour)));
            if widgets::row(ui, &text, false, shown).clicked() {
                view.send(Go::Reveal(place.into()));
            }
        });
    });
}
