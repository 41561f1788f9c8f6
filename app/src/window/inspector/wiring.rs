//! The inspectors of the wires and the pins of a system.

use egui::Ui;
use egui_phosphor::regular as icons;
use tenon_project::document::{System, Wire};
use tenon_project::edit::place::{self, Drawn};
use tenon_project::edit::{Edit, Sketch, Subject, terminals};

use super::form::{self, labelled};
use super::{picker, shared};

use crate::window::message::{Build, Go};
use crate::window::view::View;
use crate::window::widgets::{self, hint, section};

/// The lists of the wires and the pins of the system `name`.
pub fn lists(ui: &mut Ui, view: &mut View, name: &str, System { wires, pins, .. }: &System) {
    let places = ["wires", "pins"].map(|key| place::system(name).child(key));
    let title = format!("Wires ({}) and pins ({})", wires.len(), pins.len());
    form::fold(ui, view, (&title, false), &places, |ui, view| {
        let wire = |index: usize| Subject::Drawn(name, Drawn::Wire, &index.to_string()).place();
        if section(ui, "Wires", Some("Add wire")) {
            view.send(Edit::Set(wire(wires.len()), serde_json::json!({})));
            view.send(Go::Select(Some(wire(wires.len()))));
        }
        shared::links(ui, view, (wires.len(), "Drag from pin to pin."), |index| {
            (wire(index), format!("{} → {}", wires[index].from, wires[index].to))
        });
        section(ui, "Pins of the system", None);
        shared::links(ui, view, (pins.len(), "To expose a pin, select its instance."), |index| {
            let key = &pins.keys()[index];
            (Subject::Drawn(name, Drawn::Pin, key).place(), format!("{key} = {}", pins[index]))
        });
    });
}

pub fn wire(ui: &mut Ui, view: &mut View, design: &str, system: &System, key: &str) -> Option<()> {
    let Wire { each, from, to } = system.wires.get(key.parse::<usize>().ok()?)?;
    let at = Subject::Drawn(design, Drawn::Wire, key).place();
    form::title(ui, view, icons::FLOW_ARROW, "Wire", &at);
    picker::captioned(ui, view, ((&at, "from"), ["From", "instance.output"]), from, |view| {
        all_pins(view, system, Some(true))
    });
    picker::captioned(ui, view, ((&at, "to"), ["To", "instance.input"]), to, |view| {
        all_pins(view, system, Some(false))
    });
    form::text(ui, view, (&at, "each"), ["For each", "once; or i in 0..N-1"], each);
    hint(ui, "A value arrives in the same step. A message joins the queue of its receiver.");
    Some(())
}

pub fn pin(ui: &mut Ui, view: &mut View, design: &str, system: &System, name: &str) -> Option<()> {
    let (at, inner) = (Subject::Drawn(design, Drawn::Pin, name).place(), system.pins.get(name)?);
    form::title(ui, view, icons::EXPORT, "Pin of the system", &at);
    form::name(ui, view, &at, "Pin name");
    labelled(ui, "Stands for", |ui| {
        picker::text(ui, view, (&at, ["Stands for", ""]), inner, |view| {
            all_pins(view, system, None)
        })
    });
    Some(())
}

/// The pins of `owner`, which is an instance of `used` in the system `design`.
pub fn pins(ui: &mut Ui, view: &mut View, design: &str, (owner, used): (&str, &str)) {
    let session = view.session;
    let signals = |name: &str| session.signals(name).map(AsRef::as_ref);
    let pins = terminals(view.document, &signals, owner, used);
    if pins.is_empty() {
        return;
    }
    section(ui, "Pins", None);
    ui.push_id("pins", |ui| {
        ui.set_height(widgets::ROW * pins.len().min(8) as f32);
        widgets::rows(ui, pins.len(), None, |ui, index| {
            let pin = &pins[index];
            let expose = |ui: &mut Ui| {
                if widgets::icon(ui, icons::EXPORT, &format!("Expose {}", pin.name)).clicked() {
                    view.send(Build::Sketch(design.to_owned(), Sketch::Expose(pin.clone())));
                }
            };
            let kind = ["in", "out", "receives", "sends"][pin.kind as usize];
            widgets::row(ui, &pin.to_string(), false, |ui| {
                widgets::split(ui, expose, |ui| {
                    widgets::line(ui, &pin.name);
                    widgets::line(ui, egui::RichText::new(format!("{kind} {}", pin.ty)).weak());
                });
            });
        });
    });
}

/// The pins of the instances of `system`: all, or only those that give or that take.
fn all_pins(view: &View, system: &System, gives: Option<bool>) -> Vec<String> {
    let signals = |name: &str| view.session.signals(name).map(AsRef::as_ref);
    let pins = system.instances.iter().flat_map(|(name, it)| {
        let index = if it.count.trim().is_empty() { "" } else { "[0]" };
        terminals(view.document, &signals, &format!("{name}{index}"), &it.design)
    });
    pins.filter(|it| gives.is_none_or(|gives| gives == it.kind.is_source()))
        .map(|it| it.to_string())
        .collect()
}
