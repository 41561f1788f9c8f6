//! What the parts of a drawing stand for.

use std::borrow::Cow;

use tenon_core::source::Place;
use tenon_project::document::Lane;
use tenon_project::edit::place::{self, Drawn};
use tenon_project::edit::{Socket, Subject, Terminal};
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
    /// A thing in a machine or a system, by its name or its index.
    Drawn(Drawn, String),
    /// The dot from which the transitions of a place are dragged.
    Outlet(String),
    /// A port in a system.
    Port(Socket),
    /// The wire of an end of an interaction, by its index.
    End(String, usize),
    /// The wire to a port of the system, by the index of the inner port.
    Inner(String, usize),
    /// A pin of an instance in a system.
    Terminal(Terminal),
    /// The line to a pin of the system.
    Exposure(String),
    /// The tint behind the hardware or the software.
    Lane(Lane),
    /// A card under a machine or a system, by its title.
    Card(&'static str),
    /// A line of such a card, which leads to this field.
    Field(Place),
    /// A note, by its key.
    Note(String),
    /// The corner by which that is resized.
    Corner(String),
}

impl Element {
    /// The element that `place` is or lies inside, if that is in `design`.
    pub fn at(place: &Place, design: &str) -> Option<Self> {
        place::design_of(place).filter(|it| *it == design)?;
        match Subject::of(place) {
            Subject::Instance(_, name) => Some(Self::Instance(name.to_owned())),
            Subject::Connector(_, name) => Some(Self::Connector(name.to_owned())),
            Subject::Link(_, name, index) => Some(Self::Link(name.to_owned(), index)),
            Subject::Channel(_, index) => Some(Self::Channel(index)),
            Subject::Drawn(_, kind, key) => Some(Self::Drawn(kind, key.to_owned())),
            Subject::End(_, name, index) => Some(Self::End(name.to_owned(), index)),
            Subject::Note(_, key) => Some(Self::Note(key.to_owned())),
            _ => None,
        }
    }

    /// What a click on it selects in `design`.
    pub fn place(&self, design: &str) -> Option<Place> {
        Some(match self {
            Self::Instance(name) => place::instance(design, name),
            Self::Connector(name) | Self::Handle(name) => place::connector(design, name),
            Self::Link(name, index) => Subject::Link(design, name, *index).place(),
            Self::Channel(index) => place::channel(design, *index),
            Self::Pin(pin) => place::instance(design, pin.owner.as_ref()?),
            Self::Design => place::design(design),
            Self::Drawn(kind, key) => Subject::Drawn(design, *kind, key).place(),
            Self::Outlet(name) => Subject::Drawn(design, Drawn::Place, name).place(),
            Self::Port(port) => Subject::Drawn(design, Drawn::Member, &port.owner).place(),
            Self::End(name, index) => Subject::End(design, name, *index).place(),
            Self::Inner(name, _) => Subject::Drawn(design, Drawn::Export, name).place(),
            Self::Terminal(pin) => Subject::Drawn(design, Drawn::Member, &pin.owner).place(),
            Self::Exposure(name) => Subject::Drawn(design, Drawn::Pin, name).place(),
            Self::Note(key) | Self::Corner(key) => Subject::Note(design, key).place(),
            Self::Lane(_)
            | Self::Boundary(_)
            | Self::Signal { .. }
            | Self::Card(_)
            | Self::Field(_) => {
                return None;
            }
        })
    }

    /// Its name in the layout, if it is a box that can be moved.
    pub fn box_name(&self) -> Option<Cow<'_, str>> {
        Some(match self {
            Self::Drawn(Drawn::Transition | Drawn::Wire, _) => return None,
            Self::Drawn(Drawn::Pin, name) => format!("<{name}>").into(),
            // A port may have the name of an instance or an interaction.
            Self::Drawn(Drawn::Export, name) => format!("({name})").into(),
            Self::Instance(name) | Self::Connector(name) | Self::Drawn(_, name) => name.into(),
            Self::Boundary(name) => (*name).into(),
            _ => return None,
        })
    }

    /// Whether it can be moved.
    pub fn is_box(&self) -> bool {
        matches!(self, Self::Note(_)) || self.box_name().is_some()
    }

    /// Whether a line that is dragged could be meant to end on it.
    pub fn takes_lines(&self) -> bool {
        self.is_grip()
            || self.box_name().is_some()
            || matches!(self, Self::Drawn(Drawn::Transition, _))
    }

    /// Whether it is a dot from which lines are dragged.
    pub fn is_grip(&self) -> bool {
        matches!(
            self,
            Self::Pin(_) | Self::Handle(_) | Self::Outlet(_) | Self::Port(_) | Self::Terminal(_)
        )
    }

    /// The instance that it is, in a composite or in a system.
    pub fn instance(&self) -> Option<&String> {
        match self {
            Self::Instance(name) | Self::Drawn(Drawn::Member, name) => Some(name),
            _ => None,
        }
    }
}
