//! The inspectors of a state machine, its places and its transitions.

use egui::Ui;
use egui_phosphor::regular as icons;
use serde_json::json;
use tenon_core::source::Place;
use tenon_project::document::{Design, Machine, Port, Transition};
use tenon_project::edit::place::{self, Drawn};
use tenon_project::edit::{Edit, Sketch, Subject};

use super::form::{self, Entries, labelled};
use super::{assembly, design, object, picker, shared};
use crate::diagram::transition_text;
use crate::window::fields::{self, Field};
use crate::window::message::Build;
use crate::window::view::View;
use crate::window::widgets::{card, hint, section};

pub fn show(ui: &mut Ui, view: &mut View, (name, design): (&str, &Design), machine: &Machine) {
    let at = place::machine(name);
    [&at, &at.child("places")].into_iter().for_each(|it| fields::faults(ui, view, it));
    shared::data(ui, view, &at, &machine.data, true);
    form::text(ui, view, (&at, "start"), ["At the start", "no action"], &machine.start);
    object::messages(ui, view, &at, machine);
    if machine.places.is_empty() || machine.is_abstract {
        let words = ["Abstract", "It has no places, and does whatever its contracts allow"];
        form::flag(ui, view, (&at, "abstract"), words, machine.is_abstract);
    }
    let entries = |key, title, noun, stem, first_value| Entries {
        place: at.child(key),
        title,
        noun,
        stem,
        first_value,
    };
    section(ui, "Transitions", None);
    let empty = "Drag from the dot under a place to a place.";
    transitions(ui, view, name, (machine.transitions.iter().enumerate().collect(), empty));
    let title = format!("Ports ({})", machine.ports.len());
    form::fold(ui, view, (&title, false), &[at.child("ports")], |ui, view| {
        entries("ports", "Ports", "port", "step", json!({})).cards(
            ui,
            view,
            &machine.ports,
            |ui, view, at, it| port(ui, view, machine, at, it),
        );
    });
    let places = ["priorities", "invariants"].map(|key| at.child(key));
    let used = !machine.priorities.is_empty() || !machine.invariants.is_empty();
    form::fold(ui, view, ("Priorities and invariants", used), &places, |ui, view| {
        shared::priorities(ui, view, (&at, false), &machine.priorities, machine.ports.keys());
        let invariants =
            entries("invariants", "Invariants", "invariant", "claim", json!({"holds": "true"}));
        invariants.cards(ui, view, &machine.invariants, |ui, view, place, invariant| {
            form::text(ui, view, (place, "holds"), ["Holds", ""], &invariant.holds);
            picker::names(
                ui,
                view,
                ((place, "at"), ["While at", "any place"]),
                &invariant.at,
                machine.places.keys(),
            );
        });
    });
    let places = [at.child("instances"), place::design(name).child("parameters")];
    let used = !machine.instances.is_empty() || !design.parameters.is_empty();
    form::fold(ui, view, ("Parameters and called instances", used), &places, |ui, view| {
        design::parameters(ui, view, &place::design(name), design);
        let called = view.document.designs.iter().find(|it| !it.1.is_running());
        let first_value = json!({"design": called.map_or("", |it| it.0)});
        let instances =
            entries("instances", "Called instances", "called instance", "part", first_value);
        instances.cards(ui, view, &machine.instances, assembly::binding);
        hint(
            ui,
            "Drop a design with operations on the canvas, and actions can call it: y = part.run(x);",
        );
    });
}

fn transitions(
    ui: &mut Ui,
    view: &mut View,
    design: &str,
    (listed, empty): (Vec<(usize, &Transition)>, &str),
) {
    shared::links(ui, view, (listed.len(), empty), |row| {
        let (index, transition) = listed[row];
        let place = Subject::Drawn(design, Drawn::Transition, &index.to_string()).place();
        (place, transition_text(transition))
    });
}

fn port(ui: &mut Ui, view: &mut View, machine: &Machine, place: &Place, port: &Port) {
    picker::names(
        ui,
        view,
        ((place, "data"), ["Carries", "no variables"]),
        &port.data,
        machine.data.keys(),
    );
    if !port.private || !port.outside.is_empty() {
        labelled(ui, "Outside as", |ui| {
            let (own, place) = (place.keys.last().map_or("", String::as_str), place.child("as"));
            if let Some(new) = Field::new(&place, "Outside as").hint("the same name").draft(
                ui,
                view,
                &port.outside,
            ) {
                // Joining or leaving merged ports changes what is offered. Anything else is only a new name.
                let (old, new) = (
                    port.name_outside(own),
                    Some(new.trim()).filter(|it| !it.is_empty()).unwrap_or(own),
                );
                let merges =
                    machine.exported_ports().filter(|it| it.0 == old || it.0 == new).count() != 1;
                view.send(match merges {
                    true => Edit::Set(place.clone(), json!(if new == own { "" } else { new })),
                    false => Edit::Rename(place.clone(), new.to_owned()),
                });
            }
            fields::faults(ui, view, &place);
        });
    }
    let words = ["Private", "It fires by itself, and is not seen from outside"];
    form::flag(ui, view, (place, "private"), words, port.private);
}

pub fn place(
    ui: &mut Ui,
    view: &mut View,
    design: &str,
    machine: &Machine,
    name: &str,
) -> Option<()> {
    let (at, initial) =
        (Subject::Drawn(design, Drawn::Place, name).place(), machine.places.get(name)?.initial);
    form::title(ui, view, icons::CIRCLE, "Place", &at);
    form::name(ui, view, &at, "Place name");
    form::flag(ui, view, (&at, "initial"), ["Initial", "It is marked at the start"], initial);
    form::text(ui, view, (&at, "entry"), ["On entry", "no action"], &machine.places[name].entry);
    section(ui, "Transitions from here", None);
    let own =
        machine.transitions.iter().enumerate().filter(|it| it.1.from.iter().any(|it| it == name));
    let empty = "Drag from the dot under the place to a place, or back to itself.";
    transitions(ui, view, design, (own.collect(), empty));
    object::fates(ui, view, &at, machine, name);
    Some(())
}

pub fn transition(
    ui: &mut Ui,
    view: &mut View,
    design: &str,
    machine: &Machine,
    index: usize,
) -> Option<()> {
    let Transition { from, to, on, guard, action } = machine.transitions.get(index)?;
    let at = Subject::Drawn(design, Drawn::Transition, &index.to_string()).place();
    form::title(ui, view, icons::ARROW_BEND_UP_RIGHT, "Transition", &at);
    let label = |view: &mut View, port: &str| {
        view.send(Build::Sketch(design.to_owned(), Sketch::Label(index, port.trim().to_owned())));
    };
    let [caption, empty, another] = match machine.has_messages() {
        true => ["Takes", "nothing: by itself", "Take a message…"],
        false => ["Port", "none: internal", "Use another port…"],
    };
    labelled(ui, caption, |ui| {
        let place = at.child("on");
        if let Some(port) = Field::new(&place, caption).hint(empty).draft(ui, view, on) {
            label(view, &port);
        }
        fields::faults(ui, view, &place);
        let others = machine
            .receives
            .keys()
            .chain(machine.ports.keys())
            .map(String::as_str)
            .filter(|it| it != on);
        if others.clone().next().is_some()
            && let Some(port) = picker::choice(ui, another.trim_end_matches('…'), another, others)
        {
            label(view, port);
        }
    });
    form::text(ui, view, (&at, "guard"), ["Guard", "always"], guard);
    form::text(ui, view, (&at, "action"), ["Action", "none; or x = x + 1;"], action);
    picker::names(ui, view, ((&at, "from"), ["From", "places"]), from, machine.places.keys());
    picker::names(ui, view, ((&at, "to"), ["To", "places"]), to, machine.places.keys());
    hint(ui, "Drag from a place to this label, or from the label to a place, to join or fork.");
    if let Some(used) = machine.ports.get(on) {
        section(ui, &format!("The port {on}"), None);
        card(ui, |ui| {
            port(ui, view, machine, &place::machine(design).child("ports").child(on), used)
        });
    }
    Some(())
}
