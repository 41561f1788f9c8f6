//! The inspectors of a system, its instances and its ports.

use egui::Ui;
use egui_phosphor::regular as icons;
use serde_json::json;
use tenon_project::document::{Design, System};
use tenon_project::edit::place::{self, Drawn};
use tenon_project::edit::{Sketch, Socket, Subject};

use super::form::{self, Entries, labelled};
use super::{assembly, contracts, design, picker, shared, wiring};
use crate::window::fields::{self, Field};
use crate::window::message::{Build, Go};
use crate::window::view::View;
use crate::window::widgets::{self, action, hint, section};

pub fn show(ui: &mut Ui, view: &mut View, (name, design): (&str, &Design), system: &System) {
    let (at, whole) = (place::system(name), place::design(name));
    [&at, &at.child("instances")].into_iter().for_each(|it| fields::faults(ui, view, it));
    design::parameters(ui, view, &whole, design);
    section(ui, "Interactions", None);
    shared::links(ui, view, (system.interactions.len(), "Drag from port to port."), |index| {
        let key = system.interactions.keys()[index].clone();
        (Subject::Drawn(name, Drawn::Interaction, &key).place(), key)
    });
    wiring::lists(ui, view, name, system);
    shared::priorities(ui, view, (&at, true), &system.priorities, system.interactions.keys());
    design::invariants(ui, view, &whole, design);
    section(ui, "Checks beyond deadlock", None);
    let checks = at.child("checks");
    let words = ["Each component can always move again", "Names the components that get stuck"];
    form::flag(ui, view, (&checks, "progress"), words, system.checks.progress);
    let words = ["Only looping on the spot is a deadlock", "Some step must change the state"];
    form::flag(ui, view, (&checks, "strict"), words, system.checks.strict);
    let words = [
        "Check contracts on the whole system",
        "Uses the implementations of the parts, and not their guarantees",
    ];
    form::flag(ui, view, (&checks, "whole"), words, system.checks.whole);
    labelled(ui, "Fairness", |ui| {
        let kinds = ["none", "weak", "strong"];
        picker::pick(
            ui,
            view,
            (&checks.child("fairness"), "Fairness"),
            kinds[system.checks.fairness as usize],
            kinds,
        );
    });
    let used = !system.ports.is_empty() || !system.data.is_empty();
    form::fold(ui, view, ("Exported ports and data", used), &[at.child("data")], |ui, view| {
        let empty = "To export a port, select its instance or its interaction.";
        shared::links(ui, view, (system.ports.len(), empty), |index| {
            let key = &system.ports.keys()[index];
            let text = format!("{key} = {}", system.ports[index].join(", "));
            (Subject::Drawn(name, Drawn::Export, key).place(), text)
        });
        let (place, title, noun) = (at.child("data"), "Exported data", "exported variable");
        let data = Entries { place, title, noun, stem: "value", first_value: json!("") };
        data.columns(ui, view, &system.data, |ui, view, (place, label), source| {
            picker::text(ui, view, (place, [label, "instance.variable"]), source, |view| {
                exported(view, system)
            });
        });
    });
}

pub fn member(
    ui: &mut Ui,
    view: &mut View,
    design: &str,
    system: &System,
    name: &str,
) -> Option<()> {
    let (at, instance) =
        (Subject::Drawn(design, Drawn::Member, name).place(), system.instances.get(name)?);
    form::title(ui, view, icons::CUBE, "Instance", &at);
    form::name(ui, view, &at, "Instance name");
    labelled(ui, "Array of", |ui| {
        let place = at.child("count");
        let field = Field::new(&place, "Array of").hint("no array; or 5, N");
        if let Some(count) = field.draft(ui, view, &instance.count) {
            view.send(Build::Sketch(design.to_owned(), Sketch::Count(name.to_owned(), count)));
        }
        fields::faults(ui, view, &place);
    });
    assembly::binding(ui, view, &at, instance);
    let used = view.document.designs.get(&instance.design);
    ui.horizontal_wrapped(|ui| {
        if used.is_some() && action(ui, icons::ARROW_SQUARE_IN, "Open its design").clicked() {
            view.send(Go::Design(instance.design.clone()));
        }
        assembly::ungroup(ui, view);
    });
    wiring::pins(ui, view, design, (name, &instance.design));
    used.into_iter().for_each(|it| contracts::temporal(ui, view, &instance.design, it));
    let ports = used.map(|it| it.port_names()).unwrap_or_default();
    if ports.is_empty() {
        return Some(());
    }
    section(ui, "Ports", None);
    ui.push_id("ports", |ui| {
        ui.set_height(widgets::ROW * ports.len().min(14) as f32);
        widgets::rows(ui, ports.len(), None, |ui, index| {
            port(ui, view, design, (name, ports[index]))
        });
    });
    hint(ui, "A port that is in no interaction never fires.");
    Some(())
}

/// A port of an instance or an interaction, with what can be done with it alone.
pub fn port(ui: &mut Ui, view: &mut View, design: &str, (owner, port): (&str, &str)) {
    let socket = || Socket { owner: owner.to_owned(), port: port.to_owned() };
    let buttons = |ui: &mut Ui| {
        for (icon, label, sketch) in [
            (icons::EXPORT, format!("Export {port}"), Sketch::Export(None, socket())),
            (
                icons::LIGHTNING,
                format!("Let {port} fire alone"),
                Sketch::Interaction(vec![socket()]),
            ),
        ] {
            if widgets::icon(ui, icon, &label).clicked() {
                view.send(Build::Sketch(design.to_owned(), sketch));
            }
        }
    };
    widgets::row(ui, &format!("{owner}.{port}"), false, |ui| {
        widgets::split(ui, buttons, |ui| drop(widgets::line(ui, port)));
    });
}

pub fn export(
    ui: &mut Ui,
    view: &mut View,
    design: &str,
    system: &System,
    name: &str,
) -> Option<()> {
    let (at, inners) =
        (Subject::Drawn(design, Drawn::Export, name).place(), system.ports.get(name)?);
    form::title(ui, view, icons::EXPORT, "Exported port", &at);
    form::name(ui, view, &at, "Port name");
    labelled(ui, "Stands for", |ui| {
        picker::list(ui, view, (&at, ["Stands for", ""]), inners, |view| sockets(view, system))
    });
    hint(ui, "Drag further ports to it, and it offers whichever of them is enabled.");
    Some(())
}

/// The ports of the instances of `system`, and those that its interactions offer.
pub fn sockets(view: &View, system: &System) -> Vec<String> {
    let offered = system
        .interactions
        .iter()
        .filter_map(|(name, it)| Some(format!("{name}.{}", it.export.as_ref()?.port)));
    members(view, system, |it| it.port_names().into_iter().collect()).chain(offered).collect()
}

/// The variables that the instances of `system` export.
fn exported(view: &View, system: &System) -> Vec<String> {
    let names = members(view, system, |design| {
        let own = design
            .machine()
            .into_iter()
            .flat_map(|it| &it.data)
            .filter(|it| it.1.exported)
            .map(|it| it.0);
        own.chain(design.system().into_iter().flat_map(|it| it.data.keys()))
            .map(String::as_str)
            .collect()
    });
    names.collect()
}

fn members<'a>(
    view: &View<'a>,
    system: &'a System,
    of: fn(&Design) -> Vec<&str>,
) -> impl Iterator<Item = String> + use<'a> {
    let designs = &view.document.designs;
    system.instances.iter().flat_map(move |(name, it)| {
        let index = if it.count.trim().is_empty() { "" } else { "[0]" };
        designs
            .get(&it.design)
            .map(|it| of(it))
            .into_iter()
            .flatten()
            .map(move |it| format!("{name}{index}.{it}"))
    })
}
