//! State machines: places, and the transitions between them. Guards and actions are written as in BIP.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Instance, Table, is_default};

/// A state machine, or more generally a net with at most one token in each place.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Machine {
    /// Its variables.
    #[serde(skip_serializing_if = "is_default")]
    pub data: Table<Variable>,
    /// Called components of its own, whose operations its actions may call.
    #[serde(skip_serializing_if = "is_default")]
    pub instances: Table<Instance>,
    /// Through these it takes part in steps.
    #[serde(skip_serializing_if = "is_default")]
    pub ports: Table<Port>,
    /// The messages that it takes from its queue.
    #[serde(skip_serializing_if = "is_default")]
    pub receives: Table<Message>,
    /// The messages that its actions may `send`.
    #[serde(skip_serializing_if = "is_default")]
    pub sends: Table<Message>,
    /// How many messages its queue holds; 4, if empty.
    #[serde(skip_serializing_if = "is_default")]
    pub queue: String,
    /// Whether it has no places, and does whatever its contracts allow.
    #[serde(rename = "abstract", skip_serializing_if = "is_default")]
    pub is_abstract: bool,
    /// Its places.
    #[serde(skip_serializing_if = "is_default")]
    pub places: Table<MachinePlace>,
    /// The action that runs once, at the start.
    #[serde(skip_serializing_if = "is_default")]
    pub start: String,
    /// Its transitions.
    #[serde(skip_serializing_if = "is_default")]
    pub transitions: Vec<Transition>,
    /// Between its ports.
    #[serde(skip_serializing_if = "is_default")]
    pub priorities: Table<Priority>,
    /// What is true of its data between steps.
    #[serde(skip_serializing_if = "is_default")]
    pub invariants: Table<Invariant>,
}

/// A variable of a machine or of an interaction.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Variable {
    /// `int` (the default), `bool`, `double`, a range, an enumeration, `string` or an external type.
    #[serde(rename = "type", skip_serializing_if = "is_default")]
    pub ty: String,
    /// Its first value.
    #[serde(skip_serializing_if = "is_default")]
    pub initial: String,
    /// Whether wires, and the priorities of a system, may read it.
    #[serde(skip_serializing_if = "is_default")]
    pub exported: bool,
    /// Whether a wire sets it in each step.
    #[serde(skip_serializing_if = "is_default")]
    pub input: bool,
    /// Whether it keeps its first value.
    #[serde(skip_serializing_if = "is_default")]
    pub constant: bool,
}

/// A port of a machine.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Port {
    /// The variables that an interaction may read and set through it.
    #[serde(skip_serializing_if = "is_default")]
    pub data: Vec<String>,
    /// Whether it fires by itself, and is not seen from outside.
    #[serde(skip_serializing_if = "is_default")]
    pub private: bool,
    /// Its name outside, if that is another. Ports with the same one are merged.
    #[serde(rename = "as", skip_serializing_if = "is_default")]
    pub outside: String,
}

/// A kind of message.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Message {
    /// What it carries, with the types.
    #[serde(skip_serializing_if = "is_default")]
    pub fields: Table<String>,
}

/// A place of a machine.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MachinePlace {
    /// Whether it is marked at the start.
    #[serde(skip_serializing_if = "is_default")]
    pub initial: bool,
    /// Statements that run whenever it is entered, after those of the transition.
    #[serde(skip_serializing_if = "is_default")]
    pub entry: String,
    /// The messages that are dropped here if no transition takes them. Any other cannot happen here.
    #[serde(skip_serializing_if = "is_default")]
    pub ignore: Vec<String>,
}

/// A move from some places to others.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Transition {
    /// The places that it unmarks.
    #[serde(skip_serializing_if = "is_default")]
    pub from: Vec<String>,
    /// The places that it marks.
    #[serde(skip_serializing_if = "is_default")]
    pub to: Vec<String>,
    /// Its port, or the message that it takes. With neither it is internal, and is taken as soon as
    /// it is enabled; in a machine with messages it is then a step of its own.
    #[serde(skip_serializing_if = "is_default")]
    pub on: String,
    /// When it may fire; always, if empty.
    #[serde(skip_serializing_if = "is_default")]
    pub guard: String,
    /// Statements, such as `n = n + 1;`.
    #[serde(skip_serializing_if = "is_default")]
    pub action: String,
}

/// A rule that `low` waits while `high` is enabled.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Priority {
    /// In a system, one rule for each value of these indices, as in `i in 0..N-2`.
    #[serde(skip_serializing_if = "is_default")]
    pub each: String,
    /// A port of the machine, an interaction of the system such as `get[i]`, or `*` for all others.
    #[serde(skip_serializing_if = "is_default")]
    pub low: String,
    /// The same, for what goes first.
    #[serde(skip_serializing_if = "is_default")]
    pub high: String,
    /// When it applies; always, if empty.
    #[serde(skip_serializing_if = "is_default")]
    pub guard: String,
}

/// A claim about the data of a machine.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Invariant {
    /// It applies while all of these places are marked.
    #[serde(skip_serializing_if = "is_default")]
    pub at: Vec<String>,
    /// What then holds.
    #[serde(skip_serializing_if = "is_default")]
    pub holds: String,
}

impl Machine {
    /// Whether it is an object that sends or receives messages.
    pub fn has_messages(&self) -> bool {
        !self.receives.is_empty() || !self.sends.is_empty()
    }

    /// Each port that is not private, after its name outside. Merged ports share that name.
    pub fn exported_ports(&self) -> impl Iterator<Item = (&str, &Port)> {
        let exported = self.ports.iter().filter(|it| !it.1.private);
        exported.map(|(name, port)| (port.name_outside(name), port))
    }
}

impl Port {
    /// Its name outside, given its `own`.
    pub fn name_outside<'a>(&'a self, own: &'a str) -> &'a str {
        if self.outside.is_empty() { own } else { &self.outside }
    }
}

/// The names by which interactions know the `variables` of a port: their own, with a number for one
/// that is listed again.
pub fn field_names<'a>(variables: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let mut names = Vec::<String>::new();
    for variable in variables {
        let numbered = (2..).map(|number| format!("{variable}{number}"));
        let mut candidates = [variable.to_owned()].into_iter().chain(numbered);
        names.extend(candidates.find(|it| !names.contains(it)));
    }
    names
}
