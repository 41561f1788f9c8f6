//! The things of a project that have a name, for the outline and the palette.

use egui_phosphor::regular as icons;
use tenon_core::source::{Origin, Place};
use tenon_project::document::Design;
use tenon_project::edit::Subject;
use tenon_project::edit::place::{self, Drawn};

/// A named thing in a design.
#[derive(Clone)]
pub struct Entry {
    pub icon: &'static str,
    /// What it is, such as `Contract`.
    pub kind: &'static str,
    pub name: String,
    pub place: Place,
    /// For an instance, its design.
    pub design: Option<String>,
}

impl Entry {
    /// What to reveal in order to show it. Its own place would start renaming it.
    pub fn origin(&self) -> Origin {
        match Subject::of(&self.place) {
            Subject::Design(_) => self.place.clone(),
            Subject::Contract(..) => self.place.child("post"),
            Subject::Property(..) => self.place.child("holds"),
            _ => self.place.child(""),
        }
        .into()
    }
}

/// The operations, contracts and parts of the design `name`.
pub fn contents(name: &str, design: &Design) -> Vec<Entry> {
    let mut entries = vec![];
    let mut add = |icon, kind, name: &String, place, design: Option<&String>| {
        entries.push(Entry { icon, kind, name: name.clone(), place, design: design.cloned() });
    };
    for (key, operation) in &design.operations {
        add(icons::FUNCTION, "Operation", key, place::operation(name, key), None);
        for it in operation.contracts.keys() {
            add(icons::SCROLL, "Contract", it, Subject::Contract(name, key, it).place(), None);
        }
    }
    for (kind, table) in [("Assumption", "assumptions"), ("Guarantee", "guarantees")] {
        for it in place::properties(design, table).keys() {
            add(icons::SCROLL, kind, it, Subject::Property(name, table, it).place(), None);
        }
    }
    let drawn = |kind, key: &str| Subject::Drawn(name, kind, key).place();
    for (key, instance) in design.instances().into_iter().flatten() {
        let place = match design.composite() {
            Some(_) => place::instance(name, key),
            None => drawn(Drawn::Member, key),
        };
        add(icons::CUBE, "Instance", key, place, Some(&instance.design));
    }
    for it in design.composite().into_iter().flat_map(|it| it.connectors.keys()) {
        add(icons::GIT_FORK, "Connector", it, place::connector(name, it), None);
    }
    for it in design.system().into_iter().flat_map(|it| it.interactions.keys()) {
        add(icons::SHARE_NETWORK, "Interaction", it, drawn(Drawn::Interaction, it), None);
    }
    for it in design.machine().into_iter().flat_map(|it| it.places.keys()) {
        add(icons::CIRCLE, "Place", it, drawn(Drawn::Place, it), None);
    }
    entries
}
