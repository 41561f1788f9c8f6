//! What the parts of a drawing stand for.

use tenon_core::source::Place;
use tenon_project::edit::{Subject, place};
use tenon_project::elaborate::Pin;

/// A thing in the drawing of one design.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    /// An instance.
    Instance(String),
    /// A connector.
    Connector(String),
    /// The dot from which new links of a connector are dragged.
    Handle(String),
    /// A call of a connector, by its index.
    Link(String, usize),
    /// A channel, by its index.
    Channel(usize),
    /// An end for channels.
    Pin(Box<Pin>),
    /// The box of the composite's own inputs or outputs, by its name in the layout.
    Boundary(&'static str),
    /// The box of a design that has no parts.
    Design,
    /// An input or an output of that box.
    Signal {
        /// Its name.
        name: String,
        /// Whether the design reads it.
        is_input: bool,
    },
}

impl Element {
    /// The element that `place` is or lies inside, if that is in the composite `design`.
    pub fn at(place: &Place, design: &str) -> Option<Self> {
        place::design_of(place).filter(|it| *it == design)?;
        match Subject::of(place) {
            Subject::Instance(_, name) => Some(Self::Instance(name.to_owned())),
            Subject::Connector(_, name) => Some(Self::Connector(name.to_owned())),
            Subject::Link(_, name, index) => Some(Self::Link(name.to_owned(), index)),
            Subject::Channel(_, index) => Some(Self::Channel(index)),
            _ => None,
        }
    }

    /// What a click on it selects in the composite `design`.
    pub fn place(&self, design: &str) -> Option<Place> {
        Some(match self {
            Self::Instance(name) => place::instance(design, name),
            Self::Connector(name) | Self::Handle(name) => place::connector(design, name),
            Self::Link(name, index) => Subject::Link(design, name, *index).place(),
            Self::Channel(index) => place::channel(design, *index),
            Self::Pin(pin) => place::instance(design, pin.owner.as_ref()?),
            Self::Design => place::design(design),
            Self::Boundary(_) | Self::Signal { .. } => return None,
        })
    }

    /// Its name in the layout, if it is a box that can be moved.
    pub fn box_name(&self) -> Option<&str> {
        match self {
            Self::Instance(name) | Self::Connector(name) => Some(name),
            Self::Boundary(name) => Some(name),
            _ => None,
        }
    }
}
