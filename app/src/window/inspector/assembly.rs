//! The inspectors of what a composite is made of.

use egui::{RichText, Ui};
use egui_phosphor::regular as icons;
use serde_json::json;
use tenon_core::source::Place;
use tenon_project::document::{Channel, Composite, Connector, ConnectorKind, Instance, Link};
use tenon_project::edit::{Assembly, Edit, operations_of_node, place};

use super::form::{self, Entries, labelled};
use super::{pages, picker};
use crate::window::command::Command;
use crate::window::fields::{self, Field};
use crate::window::message::{Build, Go};
use crate::window::view::View;
use crate::window::widgets::{self, action, card, hint, section};
use tenon_project::elaborate::{Pin, pins};

fn composite<'a>(view: &View<'a>, design: &str) -> Option<&'a Composite> {
    view.document.designs.get(design)?.composite()
}

pub fn instance(ui: &mut Ui, view: &mut View, design: &str, name: &str) -> Option<()> {
    let instance = composite(view, design)?.instances.get(name)?;
    let place = place::instance(design, name);
    form::title(ui, view, icons::CUBE, "Instance", &place);
    form::name(ui, view, &place, "Instance name");
    binding(ui, view, &place, instance);
    ungroup(ui, view);
    Some(())
}

/// A button that ungroups the selected instance, if that has parts.
pub fn ungroup(ui: &mut Ui, view: &mut View) {
    if view.allows(Command::Ungroup)
        && action(ui, icons::ARROWS_OUT, "Ungroup it")
            .on_hover_text("Puts its parts in its place")
            .clicked()
    {
        view.send(Command::Ungroup);
    }
}

/// Lists what was removed when the instance at `place` got its design, until the next edit.
fn unfit(ui: &mut Ui, view: &mut View, place: &Place) {
    let Some((document, own, lost)) = &view.focus.unfit else { return };
    if own == place && !lost.is_empty() && std::ptr::eq(document.as_ptr(), view.document) {
        card(ui, |ui| {
            ui.label(widgets::strong("These did not fit, and were removed"));
            for (_, text) in pages::of_list(ui, view, &place.child("removals"), lost) {
                hint(ui, text);
            }
            if action(ui, icons::ARROW_COUNTER_CLOCKWISE, "Take the old design back").clicked() {
                view.send(Command::Undo);
            }
        });
    }
}

/// The design of the `instance` at `place`, and the values of its parameters.
pub fn binding(ui: &mut Ui, view: &mut View, place: &Place, instance: &Instance) {
    labelled(ui, "Design", |ui| {
        let designs = &view.document.designs;
        let in_system = place.keys.get(3).is_some_and(|it| it == "system");
        let fitting =
            designs.iter().filter(|it| it.1.is_running() == in_system).map(|it| it.0.as_str());
        let others = fitting.filter(|it| Some(*it) != place::design_of(place));
        if let Some(design) = picker::choice_at(
            ui,
            view,
            (&place.child("design"), "Design"),
            &instance.design,
            others,
        ) {
            view.send(Build::Replace(place.clone(), design.to_owned()));
        }
    });
    unfit(ui, view, place);
    let used = view.document.designs.get(&instance.design);
    let declared = used.iter().flat_map(|used| &used.parameters);
    let stray = instance
        .parameters
        .iter()
        .filter(|(parameter, _)| used.is_none_or(|used| !used.parameters.contains_key(*parameter)));
    for (parameter, default) in declared.chain(stray) {
        let place = place.child("parameters").child(parameter);
        let value = instance.parameters.get(parameter).map_or("", String::as_str);
        labelled(ui, parameter, |ui| {
            Field::new(&place, parameter).hint(default).text_with(ui, view, value, |text| {
                if text.is_empty() {
                    Edit::Remove(place.clone())
                } else {
                    Edit::Set(place.clone(), json!(text))
                }
            });
        });
    }
}

pub fn connector(ui: &mut Ui, view: &mut View, design: &str, name: &str) -> Option<()> {
    let composite = composite(view, design)?;
    let connector = composite.connectors.get(name)?;
    let place = place::connector(design, name);
    form::title(ui, view, icons::GIT_FORK, "Connector", &place);
    form::name(ui, view, &place, "Connector name");
    labelled(ui, "Kind", |ui| {
        let kinds = ConnectorKind::ALL.map(ConnectorKind::name);
        picker::pick(ui, view, (&place.child("kind"), "Kind"), connector.kind.name(), kinds);
        hint(ui, widgets::purpose_of(connector.kind));
    });
    labelled(ui, "Caption", |ui| {
        let place = place.child("description");
        Field::new(&place, "Caption").prose().text(ui, view, &connector.description);
    });
    // A field that the kind has no use for stays in sight until it is emptied.
    let is_loop = connector.kind == ConnectorKind::Loop;
    let is_adapter = is_loop || connector.kind == ConnectorKind::Guard;
    for (key, words, value, used) in [
        ("condition", ["Condition", "when to call"], &connector.condition, is_adapter),
        ("bound", ["Bound", "most rounds"], &connector.bound, is_loop),
        ("invariant", ["Invariant", "none"], &connector.invariant, is_loop),
    ] {
        if used || !value.is_empty() {
            form::text(ui, view, (&place, key), words, value);
        }
    }
    section(ui, "Calls, in order", None);
    fields::faults(ui, view, &place.child("children"));
    for (index, it) in pages::of_list(ui, view, &place.child("children"), &connector.children) {
        card(ui, |ui| link(ui, view, design, (&place, connector), (index, it)));
    }
    let nodes = composite.instances.keys().chain(composite.connectors.keys());
    let others = nodes.map(String::as_str).filter(|node| *node != name);
    if let Some(target) = picker::choice(ui, "Add a call", "Add a call…", others) {
        let link = Assembly::Link { connector: name.to_owned(), target: target.to_owned() };
        view.send(Edit::Assemble(design.to_owned(), link));
    }
    hint(ui, "Or drag from the dot under the connector to what it calls.");
    Some(())
}

fn link(
    ui: &mut Ui,
    view: &mut View,
    design: &str,
    (parent, connector): (&Place, &Connector),
    (index, link): (usize, &Link),
) {
    let (place, target) = (parent.child("children").child(index), &link.target);
    let buttons = |ui: &mut Ui| {
        form::remove(ui, view, &place, icons::X, &format!("Remove the call of {target}"));
        for (icon, word, to) in [
            (icons::ARROW_DOWN, "later", index + 1),
            (icons::ARROW_UP, "earlier", index.wrapping_sub(1)),
        ] {
            let name = format!("Call {target} {word}");
            let possible = to < connector.children.len();
            if ui.add_enabled_ui(possible, |ui| widgets::icon(ui, icon, &name)).inner.clicked() {
                view.send(Edit::Reorder(place.clone(), to));
            }
        }
        form::status(ui, view, &place, &format!("Call of {target}"));
    };
    widgets::split(ui, buttons, |ui| {
        ui.weak((index + 1).to_string());
        widgets::line(ui, widgets::strong(target));
    });
    fields::faults(ui, view, &place);
    fields::faults(ui, view, &place.child("target"));
    let operations = operations_of_node(view.document, design, target);
    if operations.len() > 1 || !link.operation.is_empty() {
        labelled(ui, "Operation", |ui| {
            let options = std::iter::once("").chain(operations.iter().map(String::as_str));
            let name = format!("Operation of {target}");
            picker::pick(ui, view, (&place.child("operation"), &name), &link.operation, options);
        });
    }
    if connector.kind == ConnectorKind::Selector || !link.when.is_empty() {
        labelled(ui, "When", |ui| {
            let (place, name) = (place.child("when"), format!("When to call {target}"));
            Field::new(&place, &name).hint("otherwise").text(ui, view, &link.when);
        });
    }
}

pub fn one_channel(ui: &mut Ui, view: &mut View, design: &str, index: usize) -> Option<()> {
    let composite = composite(view, design)?;
    let Channel { from, to, at } = composite.channels.get(index)?;
    let place = place::channel(design, index);
    form::title(ui, view, icons::FLOW_ARROW, "Channel", &place);
    picker::captioned(
        ui,
        view,
        ((&place, "from"), ["From", "a pin or an expression"]),
        from,
        |view| spellings(view, design, |it| it.is_source()),
    );
    picker::captioned(ui, view, ((&place, "to"), ["To", "Instance.input"]), to, |view| {
        spellings(view, design, |it| !it.is_source())
    });
    labelled(ui, "Only under", |ui| {
        let options = std::iter::once("").chain(composite.connectors.keys().map(String::as_str));
        picker::pick(ui, view, (&place.child("at"), "Only under"), at, options);
    });
    hint(ui, "A channel may carry a constant, a field, an element or any expression.");
    Some(())
}

/// The channels and defaults of a composite.
pub fn data(ui: &mut Ui, view: &mut View, design: &str, composite: &Composite) {
    let place = place::composite(design);
    fields::faults(ui, view, &place);
    if section(ui, "Channels", Some("Add channel")) {
        let index = composite.channels.len();
        view.send(Edit::Set(place::channel(design, index), json!({})));
        view.send(Go::Select(Some(place::channel(design, index))));
    }
    ui.horizontal_wrapped(|ui| {
        let propose = action(ui, icons::FLOW_ARROW, "Propose channels");
        if propose.on_hover_text("Joins pins whose names and types match").clicked() {
            view.send(Edit::Assemble(design.to_owned(), Assembly::ProposeChannels));
        }
        let expose = action(ui, icons::PLUGS, "Expose pins");
        if expose.on_hover_text("Makes each unconnected pin a port of this composite").clicked() {
            view.send(Edit::Assemble(design.to_owned(), Assembly::ExposePins));
        }
    });
    let title = format!("All channels ({})", composite.channels.len());
    form::fold(ui, view, (&title, false), &[place.child("channels")], |ui, view| {
        ui.allocate_ui(egui::vec2(ui.available_width(), 0.0), |ui| {
            ui.set_height(widgets::ROW * composite.channels.len().min(12) as f32);
            widgets::rows(ui, composite.channels.len(), None, |ui, index| {
                let Channel { from, to, .. } = &composite.channels[index];
                let text = format!("{from} → {to}");
                let shown = |ui: &mut Ui| drop(widgets::line(ui, RichText::new(&text).small()));
                if widgets::row(ui, &text, false, shown).clicked() {
                    view.send(Go::Select(Some(place::channel(design, index))));
                }
            });
        });
    });
    let defaults = Entries {
        place: place.child("defaults"),
        title: "Defaults of pins that may not be set",
        noun: "default",
        stem: "pin",
        first_value: json!("0"),
    };
    defaults.pairs(ui, view, &composite.defaults);
    let is_open = |it: &Pin| {
        (it.owner.is_some() || !it.is_source()) && !composite.defaults.contains_key(&it.spelling)
    };
    let more = |ui: &mut Ui, _: &mut View| hint(ui, "Pick a pin to give it a default:");
    if let Some(pin) =
        picker::beside(ui, view, ("a default", &[]), |view| spellings(view, design, is_open), more)
    {
        view.send(Edit::Set(defaults.place.child(pin), json!("0")));
    }
}

/// The pins of the composite `design` that are wanted.
fn spellings(view: &View, design: &str, is_wanted: impl Fn(&Pin) -> bool) -> Vec<String> {
    let wanted = pins(view.document, design).into_iter().filter(is_wanted);
    wanted.map(|it| it.spelling).collect::<indexmap::IndexSet<_>>().into_iter().collect()
}
