//! The inspector of an interaction.

use egui::Ui;
use egui_phosphor::regular as icons;
use serde_json::json;
use tenon_core::source::Place;
use tenon_project::document::{End, Interaction, System, owner_and_member};
use tenon_project::edit::place::Drawn;
use tenon_project::edit::{Edit, Sketch, Socket, Subject};

use super::{form, pages, picker, shared, system};
use crate::window::fields::{self, Field};
use crate::window::message::Build;
use crate::window::view::View;
use crate::window::widgets::{card, hint, section};

pub fn show(ui: &mut Ui, view: &mut View, design: &str, system: &System, name: &str) -> Option<()> {
    let interaction = system.interactions.get(name)?;
    let at = Subject::Drawn(design, Drawn::Interaction, name).place();
    let is_broadcast =
        interaction.ends.iter().any(|it| it.trigger) || interaction.define.contains('\'');
    let kind = if is_broadcast { "Broadcast" } else { "Rendezvous" };
    form::title(ui, view, icons::SHARE_NETWORK, kind, &at);
    form::name(ui, view, &at, "Interaction name");
    form::text(ui, view, (&at, "each"), ["For each", "once; or i in 0..N-1"], &interaction.each);
    form::text(ui, view, (&at, "guard"), ["Guard", "always"], &interaction.guard);
    form::text(
        ui,
        view,
        (&at, "transfer"),
        ["Transfer", "none; or b.x = a.x;"],
        &interaction.transfer,
    );
    section(ui, "Ends", None);
    fields::faults(ui, view, &at.child("ends"));
    for (index, it) in pages::of_list(ui, view, &at.child("ends"), &interaction.ends) {
        card(ui, |ui| {
            end(ui, view, &at.child("ends").child(index), it);
            let owner = system.instances.get(owner_and_member(&it.port).0);
            let mut is_whole = it.port.contains("[*]");
            if owner.is_some_and(|it| !it.count.is_empty())
                && ui.checkbox(&mut is_whole, "The whole array at once").changed()
            {
                let sketch = Sketch::Whole(name.to_owned(), index, is_whole);
                view.send(Build::Sketch(design.to_owned(), sketch));
            }
        });
    }
    let more = |ui: &mut Ui, _: &mut View| {
        hint(ui, "Drag further ports to it on the canvas, or pick one:")
    };
    if let Some(path) =
        picker::beside(ui, view, ("a further end", &[]), |view| system::sockets(view, system), more)
    {
        let (owner, port) = owner_and_member(&path);
        let socket = Socket { owner: owner.to_owned(), port: port.to_owned() };
        view.send(Build::Sketch(design.to_owned(), Sketch::End(name.to_owned(), socket)));
    }
    let Interaction { data, up, export, define, cases, .. } = interaction;
    let used = !data.is_empty() || !up.is_empty() || export.is_some();
    let places = ["data", "up", "export"].map(|key| at.child(key));
    form::fold(ui, view, ("Its own data and port", used), &places, |ui, view| {
        shared::data(ui, view, &at, data, false);
        form::text(ui, view, (&at, "up"), ["Up", "none; or x = a.x + b.x;"], up);
        offered(ui, view, (design, name), &at.child("export"), interaction);
    });
    let places = ["define", "cases"].map(|key| at.child(key));
    let used = !define.is_empty() || !cases.is_empty();
    form::fold(ui, view, ("Groups and cases", used), &places, |ui, view| {
        form::text(ui, view, (&at, "define"), ["Groups", "none; or (a b)' c"], define);
        all_cases(ui, view, &at.child("cases"), interaction);
    });
    Some(())
}

fn end(ui: &mut Ui, view: &mut View, place: &Place, End { port, trigger, alias }: &End) {
    form::removable(ui, view, (place, &format!("the end {port}")), |ui, view| {
        let place = place.child("port");
        picker::text(ui, view, (&place, ["Port of the end", ""]), port, |view| {
            view.session.names_at(&place)
        });
    });
    fields::faults(ui, view, place);
    ui.horizontal_top(|ui| {
        form::cell(ui, 72.0, |ui| {
            let words = ["Trigger", "It can fire without the others, which join in if they can"];
            form::flag(ui, view, (place, "trigger"), words, *trigger);
        });
        form::cell(ui, ui.available_width(), |ui| {
            let (place, hint) = (place.child("as"), format!("named {}", owner_and_member(port).0));
            if let Some(new) =
                Field::new(&place, "Name of the end").hint(&hint).draft(ui, view, alias)
            {
                let new = Some(new.trim())
                    .filter(|it| !it.is_empty())
                    .unwrap_or(owner_and_member(port).0);
                view.send(Edit::Rename(place.clone(), new.to_owned()));
            }
            fields::faults(ui, view, &place);
        });
    });
}

fn offered(
    ui: &mut Ui,
    view: &mut View,
    (design, name): (&str, &str),
    place: &Place,
    interaction: &Interaction,
) {
    let mut offers = interaction.export.is_some();
    let meaning = "It then fires only as a part of another interaction";
    if ui.checkbox(&mut offers, "Offers a port").on_hover_text(meaning).changed() {
        view.send(Edit::Set(place.clone(), json!(offers.then(|| json!({"port": "all"})))));
    }
    fields::faults(ui, view, place);
    if let Some(export) = &interaction.export {
        card(ui, |ui| {
            form::labelled(ui, "Port", |ui| {
                Field::new(&place.child("port"), "Port").spelling(ui, view, &export.port)
            });
            picker::names(
                ui,
                view,
                ((place, "data"), ["Carries", "no variables"]),
                &export.data,
                interaction.data.keys(),
            );
            system::port(ui, view, design, (name, &export.port));
        });
    }
}

fn all_cases(
    ui: &mut Ui,
    view: &mut View,
    place: &Place,
    Interaction { ends, cases, .. }: &Interaction,
) {
    if section(ui, "Cases", Some("Add case")) {
        let names: Vec<_> = ends.iter().map(End::name).collect();
        view.send(Edit::Set(place.child(cases.len()), json!({"ends": names})));
    }
    fields::faults(ui, view, place);
    for (index, case) in pages::of_list(ui, view, place, cases) {
        card(ui, |ui| {
            let place = &place.child(index);
            form::removable(ui, view, (place, &format!("case {}", index + 1)), |ui, view| {
                let (place, names) = (place.child("ends"), |_: &View| {
                    ends.iter().map(|it| it.name().to_owned()).collect()
                });
                form::labelled(ui, "Exactly", |ui| {
                    picker::list(ui, view, (&place, ["Exactly", "ends"]), &case.ends, names)
                });
            });
            fields::faults(ui, view, place);
            form::text(ui, view, (place, "guard"), ["Guard", "always"], &case.guard);
            form::text(ui, view, (place, "up"), ["Up", ""], &case.up);
            form::text(ui, view, (place, "transfer"), ["Transfer", ""], &case.transfer);
        });
    }
}
