//! Systems: running components, and the interactions between their ports.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tenon_core::source::MAX_NESTING;

use super::{Document, Instance, Priority, Table, Variable, field_names, is_default};

/// A design built from running instances. Instances and interactions share one set of names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct System {
    /// Its machines, hardware, bridges and systems.
    #[serde(skip_serializing_if = "is_default")]
    pub instances: Table<Instance>,
    /// The ways in which their ports fire together.
    #[serde(skip_serializing_if = "is_default")]
    pub interactions: Table<Interaction>,
    /// The ways that signals, variables and messages take.
    #[serde(skip_serializing_if = "is_default")]
    pub wires: Vec<Wire>,
    /// Between its interactions.
    #[serde(skip_serializing_if = "is_default")]
    pub priorities: Table<Priority>,
    /// Its own ports, each with the inner ports that it stands for, such as `fork[0].take`.
    #[serde(skip_serializing_if = "is_default")]
    pub ports: Table<Vec<String>>,
    /// Its own pins, each with the inner pin that it stands for, such as `timer.tick`.
    #[serde(skip_serializing_if = "is_default")]
    pub pins: Table<String>,
    /// The variables that it exports, each with its source, such as `tank.level`.
    #[serde(skip_serializing_if = "is_default")]
    pub data: Table<String>,
    /// What is checked of it as a whole, beyond freedom from deadlock.
    #[serde(skip_serializing_if = "is_default")]
    pub checks: Checks,
}

/// A rendezvous of ports or, if some are triggers, a broadcast.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Interaction {
    /// One interaction for each value of these indices, as in `i in 0..N-1, j in 0..N-1 where i != j`.
    #[serde(skip_serializing_if = "is_default")]
    pub each: String,
    /// The ports that it joins.
    #[serde(skip_serializing_if = "is_default")]
    pub ends: Vec<End>,
    /// When it may fire, over the data of its ends, as in `tank.level > 0`.
    #[serde(skip_serializing_if = "is_default")]
    pub guard: String,
    /// Statements that set the data of its ends.
    #[serde(skip_serializing_if = "is_default")]
    pub transfer: String,
    /// Variables that last from `up` to `transfer`.
    #[serde(skip_serializing_if = "is_default")]
    pub data: Table<Variable>,
    /// Statements that set those variables.
    #[serde(skip_serializing_if = "is_default")]
    pub up: String,
    /// A port that it offers. It then fires only as part of another interaction.
    #[serde(skip_serializing_if = "is_default")]
    pub export: Option<Export>,
    /// Groups of ends as in BIP, such as `(a b)' c`, in place of the ends' own `trigger`.
    #[serde(skip_serializing_if = "is_default")]
    pub define: String,
    /// Sets of ends that have a guard, `up` and transfer of their own.
    #[serde(skip_serializing_if = "is_default")]
    pub cases: Vec<Case>,
}

/// A port in an interaction.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct End {
    /// Such as `tank.fill`, `fork[(i + 1) % N].take`, or `client[*].hear` for all of an array.
    #[serde(skip_serializing_if = "is_default")]
    pub port: String,
    /// Whether it can fire without the other ends.
    #[serde(skip_serializing_if = "is_default")]
    pub trigger: bool,
    /// Its name in guards and transfers; by default that of its instance.
    #[serde(rename = "as", skip_serializing_if = "is_default")]
    pub alias: String,
}

/// The port that an interaction offers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Export {
    /// Its name.
    #[serde(skip_serializing_if = "is_default")]
    pub port: String,
    /// The interaction's variables that it carries.
    #[serde(skip_serializing_if = "is_default")]
    pub data: Vec<String>,
}

/// What an interaction does when exactly some of its ends fire.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Case {
    /// The names of those ends.
    #[serde(skip_serializing_if = "is_default")]
    pub ends: Vec<String>,
    /// When they may fire.
    #[serde(skip_serializing_if = "is_default")]
    pub guard: String,
    /// Statements that set the interaction's variables.
    #[serde(skip_serializing_if = "is_default")]
    pub up: String,
    /// Statements that set the data of the ends.
    #[serde(skip_serializing_if = "is_default")]
    pub transfer: String,
}

/// Further checks of a system.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Checks {
    /// Whether to check that each component can always move again.
    #[serde(skip_serializing_if = "is_default")]
    pub progress: bool,
    /// Whether a state that can only loop to itself counts as a deadlock.
    #[serde(skip_serializing_if = "is_default")]
    pub strict: bool,
    /// Which runs count for liveness.
    #[serde(skip_serializing_if = "is_default")]
    pub fairness: Fairness,
    /// Whether temporal contracts are checked on the whole system, and not by parts.
    #[serde(skip_serializing_if = "is_default")]
    pub whole: bool,
}

/// What the scheduler owes each object and each interaction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Fairness {
    /// Nothing.
    None,
    /// One that stays enabled fires.
    #[default]
    Weak,
    /// One that is enabled again and again fires.
    Strong,
}

/// Takes an output to an input, or a message to its receiver.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Wire {
    /// One wire for each value of these indices, as in `i in 0..N-1`.
    #[serde(skip_serializing_if = "is_default")]
    pub each: String,
    /// Such as `timer.tick` or `sensor[i].Output`.
    #[serde(skip_serializing_if = "is_default")]
    pub from: String,
    /// Such as `bridge.clock`.
    #[serde(skip_serializing_if = "is_default")]
    pub to: String,
}

impl System {
    /// Whether an instance or an interaction has this name.
    pub fn has(&self, name: &str) -> bool {
        self.instances.contains_key(name) || self.interactions.contains_key(name)
    }

    /// The names of the data that the port at `path` carries, as far as `document` tells.
    pub fn fields<'a>(&'a self, document: &'a Document, path: &'a str) -> Vec<String> {
        let inner = |&(system, path): &(&'a Self, &'a str)| {
            let (owner, port) = owner_and_member(path);
            let inner = document.designs.get(&system.instances.get(owner)?.design)?.system()?;
            Some((inner, inner.ports.get(port)?.first()?.as_str()))
        };
        let innermost =
            std::iter::successors(Some((self, path)), inner).take(MAX_NESTING + 1).last();
        let data = innermost.and_then(|(system, path)| {
            let (owner, port) = owner_and_member(path);
            let Some(instance) = system.instances.get(owner) else {
                return Some(&system.interactions.get(owner)?.export.as_ref()?.data);
            };
            let machine = document.designs.get(&instance.design)?.machine()?;
            machine.exported_ports().find(|it| it.0 == port).map(|it| &it.1.data)
        });
        field_names(data.into_iter().flatten().map(String::as_str))
    }
}

impl Interaction {
    /// Its guards, its statements and the first values of its variables.
    pub fn code(&self) -> impl Iterator<Item = &String> {
        let cases = self.cases.iter().flat_map(|it| [&it.guard, &it.up, &it.transfer]);
        let initial = self.data.values().map(|it| &it.initial);
        [&self.guard, &self.up, &self.transfer].into_iter().chain(cases).chain(initial)
    }

    /// As [`Self::code`], for changing it.
    pub fn code_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let cases =
            self.cases.iter_mut().flat_map(|it| [&mut it.guard, &mut it.up, &mut it.transfer]);
        let initial = self.data.values_mut().map(|it| &mut it.initial);
        [&mut self.guard, &mut self.up, &mut self.transfer].into_iter().chain(cases).chain(initial)
    }
}

impl End {
    /// Its name in guards and transfers.
    pub fn name(&self) -> &str {
        if self.alias.is_empty() { owner_and_member(&self.port).0 } else { &self.alias }
    }
}

/// For `fork[i + 1].take`, `fork` and `take`.
pub fn owner_and_member(path: &str) -> (&str, &str) {
    let owner = path.split(['[', '.', ':']).next().unwrap_or(path);
    (owner.trim(), path.rsplit_once('.').map_or("", |it| it.1.trim()))
}
