//! The pins of the instances of a system, as its drawing has them.

use std::fmt;

use tenon_core::source::MAX_NESTING;

use super::reach::parts_of;
use crate::document::{Design, Document, Implementation, Lane, PinKind, owner_and_member};
use crate::elaborate::Signal;

/// Gives the signals of a design in Verilog or Lustre, if its source has been read.
pub type Signals<'a> = dyn Fn(&str) -> Option<&'a [Signal]> + 'a;

/// A pin of an instance.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Terminal {
    /// The instance.
    pub owner: String,
    /// The pin.
    pub name: String,
    /// What it is.
    pub kind: PinKind,
    /// The side of the design that has it.
    pub lane: Lane,
    /// The type of a value; empty for a message.
    pub ty: String,
}

impl Terminal {
    /// Whether `path`, such as `timer[i].tick`, names it.
    pub fn is_at(&self, path: &str) -> bool {
        owner_and_member(path) == (&self.owner, &self.name)
    }

    /// Whether one of it and `other` is hardware, and one software.
    pub fn crosses_to(&self, other: &Self) -> bool {
        self.lane != other.lane && ![self.lane, other.lane].contains(&Lane::Bridge)
    }

    pub(super) fn is_condition(&self) -> bool {
        self.ty == "bool"
    }
}

impl fmt::Display for Terminal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.owner, self.name)
    }
}

/// The lane of `design`. A system of both hardware and software straddles the border, as a bridge does.
pub fn lane_of(document: &Document, design: &str) -> Lane {
    let own = document.designs.get(design).and_then(|it| it.lane());
    own.unwrap_or_else(|| {
        let is_running =
            |name: &&str| document.designs.get(*name).is_some_and(|it| it.is_running());
        let parts = parts_of(document, design).into_iter().filter(is_running);
        let lanes = parts.filter_map(|it| document.designs[it].lane());
        lanes.reduce(|a, b| if a == b { a } else { Lane::Bridge }).unwrap_or(Lane::Software)
    })
}

/// The pins of `owner`, which is an instance of `design`.
pub fn terminals<'a>(
    document: &'a Document,
    signals: &Signals<'_>,
    owner: &str,
    design: &'a str,
) -> Vec<Terminal> {
    let Some(system) = document.designs.get(design).and_then(|it| it.system()) else {
        return own_terminals(document, signals, owner, design);
    };
    let inner = |&(design, pin): &(&'a str, &'a str)| {
        let system = document.designs.get(design)?.system()?;
        let (instance, pin) = owner_and_member(system.pins.get(pin)?);
        Some((system.instances.get(instance)?.design.as_str(), pin))
    };
    let pin = |name: &'a String| {
        let way = std::iter::successors(Some((design, name.as_str())), inner);
        let (design, pin) = way.take(MAX_NESTING + 1).last()?;
        let mut pins = own_terminals(document, signals, owner, design).into_iter();
        Some(Terminal { name: name.clone(), ..pins.find(|it| it.name == pin)? })
    };
    system.pins.keys().filter_map(pin).collect()
}

fn own_terminals(
    document: &Document,
    signals: &Signals<'_>,
    owner: &str,
    name: &str,
) -> Vec<Terminal> {
    let Some((design, lane)) = document.designs.get(name).and_then(|it| Some((it, it.lane()?)))
    else {
        return vec![];
    };
    let pin = |name: &str, kind, ty: &str| Terminal {
        owner: owner.to_owned(),
        name: name.to_owned(),
        kind,
        lane,
        ty: ty.to_owned(),
    };
    if !design.has_signals() {
        let ty = |name, kind: PinKind| if kind.is_message() { "" } else { type_of(design, name) };
        return design.pins().into_iter().map(|(it, kind)| pin(it, kind, ty(it, kind))).collect();
    }
    // Tenon drives a declared reset.
    let reset = match &design.implementation {
        Some(Implementation::Verilog(it)) => it.reset.trim_start_matches(['!', '~', ' ']).trim(),
        _ => "",
    };
    let declared = signals(name).unwrap_or_default().iter().filter(|it| it.name != reset);
    let kind = |it: &Signal| if it.is_input { PinKind::Input } else { PinKind::Output };
    declared.map(|it| pin(&it.name, kind(it), &it.ty)).collect()
}

fn type_of<'a>(design: &'a Design, pin: &str) -> &'a str {
    let (stated, default) = match &design.implementation {
        Some(Implementation::Machine(it)) => (it.data.get(pin).map(|it| &it.ty), "int"),
        Some(Implementation::Bridge(it)) => {
            let row = it.registers().find(|it| it.0 == pin || it.1.from.trim() == pin);
            (row.map(|it| &it.1.ty), "bool")
        }
        _ => (design.inputs.get(pin).or(design.outputs.get(pin)), "bool"),
    };
    stated.map(|it| it.trim()).filter(|it| !it.is_empty()).unwrap_or(default)
}
