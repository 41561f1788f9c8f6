//! The places of things in a document.

use tenon_core::source::Place;

use crate::document::Document;

/// The thing that a place is, or lies inside. Each names its design first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject<'a> {
    /// Something that all designs share.
    Project,
    /// A design.
    Design(&'a str),
    /// A contract, with its operation and its name.
    Contract(&'a str, &'a str, &'a str),
    /// An instance.
    Instance(&'a str, &'a str),
    /// A connector.
    Connector(&'a str, &'a str),
    /// A link, with its connector and its index.
    Link(&'a str, &'a str, usize),
    /// A channel, with its index.
    Channel(&'a str, usize),
}

impl<'a> Subject<'a> {
    /// The innermost thing around `place`.
    pub fn of(place: &'a Place) -> Self {
        let index = |key: &str| key.parse().unwrap_or(usize::MAX);
        let ["designs", design, ref inner @ ..] = keys(place)[..] else { return Self::Project };
        match *inner {
            ["operations", operation, "contracts", name, ..] => {
                Self::Contract(design, operation, name)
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
            Self::Design(name) => document.designs.contains_key(name),
            Self::Contract(design, it, name) => {
                operation(design, it).is_some_and(|it| it.contracts.contains_key(name))
            }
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
        }
    }

    /// Its own place.
    pub fn place(self) -> Place {
        match self {
            Self::Project => Place::default(),
            Self::Design(name) => design(name),
            Self::Contract(design, it, name) => {
                operation(design, it).child("contracts").child(name)
            }
            Self::Instance(design, name) => instance(design, name),
            Self::Connector(design, name) => connector(design, name),
            Self::Link(design, name, index) => {
                connector(design, name).child("children").child(index)
            }
            Self::Channel(design, index) => channel(design, index),
        }
    }
}

/// The keys of `place`, for matching.
pub fn keys(place: &Place) -> Vec<&str> {
    place.keys.iter().map(String::as_str).collect()
}

/// The design that `place` is, or lies inside.
pub fn design_of(place: &Place) -> Option<&str> {
    place.keys.get(1).filter(|_| place.keys[0] == "designs").map(String::as_str)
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
