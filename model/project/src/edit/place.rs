//! The places of things in a document.

use tenon_core::source::Place;

use crate::document::{Design, Document, NOTES, Property, Table};

/// The thing that a place is, or lies inside. Each names its design first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject<'a> {
    /// Something that all designs share.
    Project,
    /// A design.
    Design(&'a str),
    /// A contract, with its operation and its name.
    Contract(&'a str, &'a str, &'a str),
    /// A temporal contract, with its table (`assumptions` or `guarantees`) and its name.
    Property(&'a str, &'a str, &'a str),
    /// An instance.
    Instance(&'a str, &'a str),
    /// A connector.
    Connector(&'a str, &'a str),
    /// A link, with its connector and its index.
    Link(&'a str, &'a str, usize),
    /// A channel, with its index.
    Channel(&'a str, usize),
    /// A thing in a machine or a system, with its name or its index.
    Drawn(&'a str, Drawn, &'a str),
    /// An end, with its interaction and its index.
    End(&'a str, &'a str, usize),
    /// A note on a drawing, with its key.
    Note(&'a str, &'a str),
}

/// The kinds of thing that machines and systems are drawn from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Drawn {
    /// A place of a machine.
    Place,
    /// A transition.
    Transition,
    /// An instance in a system.
    Member,
    /// An interaction.
    Interaction,
    /// A port of a system.
    Export,
    /// A wire of a system.
    Wire,
    /// A pin of a system.
    Pin,
}

impl Drawn {
    const ALL: [Self; 7] = [
        Self::Place,
        Self::Transition,
        Self::Member,
        Self::Interaction,
        Self::Export,
        Self::Wire,
        Self::Pin,
    ];

    /// The keys that lead from an implementation to all things of this kind.
    fn keys(self) -> [&'static str; 2] {
        match self {
            Self::Place => ["machine", "places"],
            Self::Transition => ["machine", "transitions"],
            Self::Member => ["system", "instances"],
            Self::Interaction => ["system", "interactions"],
            Self::Export => ["system", "ports"],
            Self::Wire => ["system", "wires"],
            Self::Pin => ["system", "pins"],
        }
    }

    fn exists_in(self, design: &Design, key: &str) -> Option<bool> {
        Some(match self {
            Self::Place => design.machine()?.places.contains_key(key),
            Self::Transition => key.parse::<usize>().ok()? < design.machine()?.transitions.len(),
            Self::Member => design.system()?.instances.contains_key(key),
            Self::Interaction => design.system()?.interactions.contains_key(key),
            Self::Export => design.system()?.ports.contains_key(key),
            Self::Wire => key.parse::<usize>().ok()? < design.system()?.wires.len(),
            Self::Pin => design.system()?.pins.contains_key(key),
        })
    }
}

impl<'a> Subject<'a> {
    /// The innermost thing around `place`.
    pub fn of(place: &'a Place) -> Self {
        let index = |key: &str| key.parse().unwrap_or(usize::MAX);
        let keys = keys(place);
        let (design, inner) = match keys[..] {
            ["designs", design, ref inner @ ..] => (design, inner),
            ["layout", design, NOTES, key, ..] => return Self::Note(design, key),
            _ => return Self::Project,
        };
        match *inner {
            ["operations", operation, "contracts", name, ..] => {
                Self::Contract(design, operation, name)
            }
            [table @ ("assumptions" | "guarantees"), name, ..] => {
                Self::Property(design, table, name)
            }
            ["implementation", "composite", ref part @ ..] => match *part {
                ["instances", name, ..] => Self::Instance(design, name),
                ["connectors", name, "children", child, ..] => {
                    Self::Link(design, name, index(child))
                }
                ["connectors", name, ..] => Self::Connector(design, name),
                ["channels", channel, ..] => Self::Channel(design, index(channel)),
                _ => Self::Design(design),
            },
            ["implementation", "system", "interactions", name, "ends", end, ..] => {
                Self::End(design, name, index(end))
            }
            ["implementation", kind, table, key, ..] => {
                let drawn = Drawn::ALL.into_iter().find(|it| it.keys() == [kind, table]);
                drawn.map_or(Self::Design(design), |it| Self::Drawn(design, it, key))
            }
            _ => Self::Design(design),
        }
    }

    /// Whether `document` has it.
    pub fn exists_in(self, document: &Document) -> bool {
        let composite = |design: &str| document.designs.get(design)?.composite();
        let operation =
            |design: &str, name: &str| document.designs.get(design)?.operations.get(name);
        match self {
            Self::Project => true,
            Self::Note(design, key) => document.note(design, key).is_some(),
            Self::Design(name) => document.designs.contains_key(name),
            Self::Contract(design, it, name) => {
                operation(design, it).is_some_and(|it| it.contracts.contains_key(name))
            }
            Self::Property(design, table, name) => (document.designs.get(design))
                .is_some_and(|it| properties(it, table).contains_key(name)),
            Self::Instance(design, name) => {
                composite(design).is_some_and(|it| it.instances.contains_key(name))
            }
            Self::Connector(design, name) => {
                composite(design).is_some_and(|it| it.connectors.contains_key(name))
            }
            Self::Link(design, name, index) => composite(design)
                .and_then(|it| it.connectors.get(name))
                .is_some_and(|it| index < it.children.len()),
            Self::Channel(design, index) => {
                composite(design).is_some_and(|it| index < it.channels.len())
            }
            Self::Drawn(design, kind, key) => {
                document.designs.get(design).and_then(|it| kind.exists_in(it, key)) == Some(true)
            }
            Self::End(design, name, index) => (document.designs.get(design))
                .and_then(|it| it.system()?.interactions.get(name))
                .is_some_and(|it| index < it.ends.len()),
        }
    }

    /// Its own place.
    pub fn place(self) -> Place {
        match self {
            Self::Project => Place::default(),
            Self::Note(design, key) => {
                Place::default().child("layout").child(design).child(NOTES).child(key)
            }
            Self::Design(name) => design(name),
            Self::Contract(design, it, name) => {
                operation(design, it).child("contracts").child(name)
            }
            Self::Property(owner, table, name) => design(owner).child(table).child(name),
            Self::Instance(design, name) => instance(design, name),
            Self::Connector(design, name) => connector(design, name),
            Self::Link(design, name, index) => {
                connector(design, name).child("children").child(index)
            }
            Self::Channel(design, index) => channel(design, index),
            Self::Drawn(name, kind, key) => {
                let [implementation, table] = kind.keys();
                design(name).child("implementation").child(implementation).child(table).child(key)
            }
            Self::End(design, name, index) => {
                Self::Drawn(design, Drawn::Interaction, name).place().child("ends").child(index)
            }
        }
    }
}

/// The temporal contracts of `design` that are under the key `table`.
pub fn properties<'a>(design: &'a Design, table: &str) -> &'a Table<Property> {
    if table == "assumptions" { &design.assumptions } else { &design.guarantees }
}

/// The keys of `place`, for matching.
pub fn keys(place: &Place) -> Vec<&str> {
    place.keys.iter().map(String::as_str).collect()
}

/// The design that `place` is, or lies inside.
pub fn design_of(place: &Place) -> Option<&str> {
    place
        .keys
        .get(1)
        .filter(|_| matches!(&*place.keys[0], "designs" | "layout"))
        .map(String::as_str)
}

/// The place of a design.
pub fn design(name: &str) -> Place {
    Place::default().child("designs").child(name)
}

/// The place of an operation.
pub fn operation(design_name: &str, name: &str) -> Place {
    design(design_name).child("operations").child(name)
}

/// The place of the parts of a composite.
pub fn composite(design_name: &str) -> Place {
    design(design_name).child("implementation").child("composite")
}

/// The place of an instance.
pub fn instance(design: &str, name: &str) -> Place {
    composite(design).child("instances").child(name)
}

/// The place of a connector.
pub fn connector(design: &str, name: &str) -> Place {
    composite(design).child("connectors").child(name)
}

/// The place of a channel.
pub fn channel(design: &str, index: usize) -> Place {
    composite(design).child("channels").child(index)
}

/// The place of the parts of a state machine.
pub fn machine(design_name: &str) -> Place {
    design(design_name).child("implementation").child("machine")
}

/// The place of the parts of a system.
pub fn system(design_name: &str) -> Place {
    design(design_name).child("implementation").child("system")
}

/// The place of the type of a machine's variable.
pub fn variable_type(design: &str, name: &str) -> Place {
    machine(design).child("data").child(name).child("type")
}
