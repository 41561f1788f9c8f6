//! The parts of the inspector for a machine that has messages.

use egui::Ui;
use serde_json::json;
use tenon_core::source::Place;
use tenon_project::document::{Machine, MachinePlace};
use tenon_project::edit::Edit;

use super::form::{self, Entries};
use super::picker;
use crate::window::fields;
use crate::window::view::View;
use crate::window::widgets::{self, hint, section};

/// The messages and the queue of the `machine` at `at`.
pub fn messages(ui: &mut Ui, view: &mut View, at: &Place, machine: &Machine) {
    let Machine { receives, sends, queue, .. } = machine;
    let places = ["receives", "sends", "queue"].map(|key| at.child(key));
    form::fold(ui, view, ("Messages", true), &places, |ui, view| {
        for (key, title, noun, stem, table) in [
            ("receives", "Receives", "received message", "Request", receives),
            ("sends", "Sends", "sent message", "Reply", sends),
        ] {
            let entries =
                Entries { place: at.child(key), title, noun, stem, first_value: json!({}) };
            entries.cards(ui, view, table, |ui, view, place, message| {
                let noun = &format!("field of {}", place.keys.last().map_or("", |it| it));
                let (place, first_value) = (place.child("fields"), json!("int"));
                let fields = Entries { place, title: "Fields", noun, stem: "value", first_value };
                fields.typed(ui, view, &message.fields);
            });
        }
        if !receives.is_empty() || !queue.is_empty() {
            form::text(ui, view, (at, "queue"), ["Queue size", "4"], queue);
        }
        if machine.has_messages() {
            hint(ui, "An action sends with send Reply(x); and reads a field as Request.value.");
        }
    });
}

/// What becomes of each message in the place `name` at `at`, if no transition takes it.
pub fn fates(ui: &mut Ui, view: &mut View, at: &Place, machine: &Machine, name: &str) {
    let (MachinePlace { ignore, .. }, at) = (&machine.places[name], at.child("ignore"));
    let strays = ignore.iter().filter(|it| !machine.receives.contains_key(*it));
    let is_taken = |message: &&String| {
        let own = machine.transitions.iter().filter(|it| it.from == [name]);
        own.filter(|it| it.guard.trim().is_empty()).any(|it| it.on == **message)
    };
    let open = machine.receives.keys().filter(|it| !is_taken(it) || ignore.contains(it));
    let open: Vec<_> = open.chain(strays).collect();
    if !open.is_empty() {
        section(ui, "If no transition takes it", None);
    }
    for message in open {
        let (fates, is_ignored) = (["cannot happen", "ignored"], ignore.contains(message));
        ui.columns(2, |columns| {
            columns[0].horizontal(|ui| widgets::line(ui, message));
            let (label, fate) = (format!("Fate of {message}"), fates[usize::from(is_ignored)]);
            if picker::choice(&mut columns[1], &label, fate, fates).is_some() {
                let others = ignore.iter().filter(|it| *it != message);
                let ignored: Vec<_> = others.chain((!is_ignored).then_some(message)).collect();
                view.send(Edit::Set(at.clone(), json!(ignored)));
            }
        });
    }
    fields::faults(ui, view, &at);
    (0..ignore.len()).for_each(|index| fields::faults(ui, view, &at.child(index)));
}
