//! The tables of a bridge, which take the place of a drawing.

use egui::{Frame, RichText, ScrollArea, Ui};
use egui_phosphor::regular as icons;
use serde_json::json;
use tenon_core::source::Place;
use tenon_project::document::{Bridge, Register, Table, Trigger};
use tenon_project::edit::{Edit, Sketch, fresh_name, place};

use super::{form, pages, picker};
use crate::window::fields::{self, Field};
use crate::window::message::Build;
use crate::window::view::View;
use crate::window::widgets::{self, action, card, hint, section};

/// One table.
struct Sheet<'a> {
    place: Place,
    title: &'a str,
    /// What one row is called.
    noun: &'a str,
    meaning: &'a str,
    headings: &'a [&'a str],
}

/// Draws the open design, which is this `bridge`.
pub fn tables(ui: &mut Ui, view: &mut View, bridge: &Bridge) {
    let design = view.focus.design();
    let at = place::design(design).child("implementation").child("bridge");
    ScrollArea::vertical().id_salt(design).auto_shrink(false).show(ui, |ui| {
        Frame::new().inner_margin(egui::Margin::symmetric(16, 10)).show(ui, |ui| {
            let propose = |ui: &mut Ui| {
                let button = action(ui, icons::MAGIC_WAND, "Propose contracts");
                if button.on_hover_text("States what these tables assume and guarantee").clicked() {
                    view.send(Build::ProposeContracts(design.to_owned()));
                }
            };
            widgets::split(ui, propose, |ui| hint(ui, "The names in these tables are its pins."));
            fields::faults(ui, view, &at);
            interrupts(ui, view, &at, bridge);
            for (key, title, noun, meaning, headings, rows) in [
                (
                    "to_hardware",
                    "To hardware",
                    "signal",
                    "A signal has the value that a variable had one step earlier.",
                    ["Signal", "From the variable", "Type"],
                    &bridge.to_hardware,
                ),
                (
                    "to_software",
                    "To software",
                    "variable",
                    "A variable has the value that a signal had one step earlier.",
                    ["Variable", "From the signal", "Type"],
                    &bridge.to_software,
                ),
            ] {
                let sheet =
                    Sheet { place: at.child(key), title, noun, meaning, headings: &headings };
                sheet.show(ui, view, (bridge, rows, "from"), register);
            }
        });
    });
}

fn interrupts(ui: &mut Ui, view: &mut View, at: &Place, bridge: &Bridge) {
    let sheet = Sheet {
        place: at.child("interrupts"),
        title: "Interrupts",
        noun: "interrupt",
        meaning: "A message is sent when its source asks. The greater priority goes first, and nothing else is sent until its handler returns.",
        headings: &["Message", "Source", "Asks when", "Priority", "Mask", "Returns with"],
    };
    sheet.show(ui, view, (bridge, &bridge.interrupts, "source"), |cells, view, (at, name), row| {
        input(&mut cells[0], view, (at, "source"), [&format!("Source of {name}"), ""], &row.source);
        let (trigger, label) = (at.child("trigger"), format!("Trigger of {name}"));
        let triggers = Trigger::ALL.map(Trigger::name);
        picker::pick(&mut cells[1], view, (&trigger, &label), row.trigger.name(), triggers);
        let (priority, label) = (at.child("priority"), format!("Priority of {name}"));
        Field::new(&priority, &label).hint("0").text(&mut cells[2], view, &row.priority);
        input(&mut cells[3], view, (at, "mask"), [&format!("Mask of {name}"), "none"], &row.mask);
        let words = [&format!("Return of {name}"), "at once"];
        input(&mut cells[4], view, (at, "until"), words, &row.until);
    });
}

fn register(cells: &mut [Ui], view: &mut View, (at, name): (&Place, &str), row: &Register) {
    input(&mut cells[0], view, (at, "from"), [&format!("Source of {name}"), ""], &row.from);
    let (ty, label) = (at.child("type"), format!("Type of {name}"));
    picker::text(&mut cells[1], view, (&ty, [&label, "bool"]), &row.ty, picker::types);
}

/// A field that names a pin which takes. Its wires follow when the user has finished typing.
fn input(ui: &mut Ui, view: &mut View, at: (&Place, &str), [name, empty]: [&str; 2], old: &str) {
    let place = at.0.child(at.1);
    if let Some(new) = Field::new(&place, name).hint(empty).draft(ui, view, old) {
        let change = Sketch::Input(place.clone(), [old, new.trim()].map(str::to_owned));
        view.send(Build::Sketch(view.focus.design().to_owned(), change));
    }
    fields::faults(ui, view, &place);
}

impl Sheet<'_> {
    /// Draws the `rows`, each with its name and then its `cells`. A new row has an input under `key`.
    fn show<T>(
        &self,
        ui: &mut Ui,
        view: &mut View,
        (bridge, rows, key): (&Bridge, &Table<T>, &str),
        cells: impl Fn(&mut [Ui], &mut View, (&Place, &str), &T),
    ) {
        if section(ui, self.title, Some(&format!("Add {}", self.noun))) {
            let outputs = || bridge.interrupts.keys().chain(bridge.registers().map(|it| it.0));
            let is_taken =
                |it: &str| bridge.inputs().contains(it) || outputs().any(|pin| pin == it);
            let [name, input] = [self.noun, "source"].map(|stem| fresh_name(stem, is_taken));
            view.send(Edit::Set(self.place.child(name), json!({key: input})));
        }
        hint(ui, self.meaning);
        if rows.is_empty() {
            return;
        }
        card(ui, |ui| {
            form::cell(ui, ui.available_width() - 30.0, |ui| {
                ui.columns(self.headings.len(), |columns| {
                    for (ui, heading) in columns.iter_mut().zip(self.headings) {
                        ui.horizontal(|ui| {
                            widgets::line(ui, RichText::new(*heading).small().weak())
                        });
                    }
                });
            });
            for (name, row) in pages::of_table(ui, view, &self.place, rows) {
                let (place, label) = (self.place.child(name), format!("{} {name}", self.noun));
                form::removable(ui, view, (&place, &label), |ui, view| {
                    ui.columns(self.headings.len(), |columns| {
                        Field::new(&place, &format!("Name of {label}")).name(&mut columns[0], view);
                        cells(&mut columns[1..], view, (&place, name), row);
                    });
                });
                fields::faults(ui, view, &place);
            }
        });
    }
}
