//! Bridges between hardware and software. The names in their tables are their pins.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Table, is_default};

/// Turns signals into messages and variables, and variables into signals.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Bridge {
    /// By the message that each sends.
    #[serde(skip_serializing_if = "is_default")]
    pub interrupts: Table<Interrupt>,
    /// By the signal that each drives from a variable.
    #[serde(skip_serializing_if = "is_default")]
    pub to_hardware: Table<Register>,
    /// By the variable that each sets from a signal.
    #[serde(skip_serializing_if = "is_default")]
    pub to_software: Table<Register>,
}

/// A message that is sent when an input asks for it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Interrupt {
    /// The Boolean input that asks: a signal, or a variable that stands for a waiting task.
    #[serde(skip_serializing_if = "is_default")]
    pub source: String,
    /// How it asks.
    #[serde(skip_serializing_if = "is_default")]
    pub trigger: Trigger,
    /// The greater goes first, and equals take turns; 0, if empty.
    #[serde(skip_serializing_if = "is_default")]
    pub priority: String,
    /// A Boolean input that holds it back while it is true. An edge is remembered meanwhile.
    #[serde(skip_serializing_if = "is_default")]
    pub mask: String,
    /// The message with which its handler returns. Until that comes, the bridge sends no other.
    #[serde(skip_serializing_if = "is_default")]
    pub until: String,
}

/// When an input asks for an interrupt.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Trigger {
    /// From the step after it became true, until the message is sent.
    #[default]
    Rising,
    /// From the step after it became false, until the message is sent.
    Falling,
    /// While it is true.
    High,
    /// While it is false.
    Low,
}

/// An output that has, in each step, the value that an input had in the step before.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Register {
    /// The input.
    #[serde(skip_serializing_if = "is_default")]
    pub from: String,
    /// `bool` (the default), a sized integer, or a range from 0 that a number of bits hold exactly.
    #[serde(rename = "type", skip_serializing_if = "is_default")]
    pub ty: String,
}

impl Trigger {
    /// Every kind.
    pub const ALL: [Self; 4] = [Self::Rising, Self::Falling, Self::High, Self::Low];

    /// Its name in a file.
    pub fn name(self) -> &'static str {
        ["rising", "falling", "high", "low"][self as usize]
    }
}

impl Bridge {
    /// Each output with its register, those to hardware first.
    pub fn registers(&self) -> impl Iterator<Item = (&String, &Register)> {
        self.to_hardware.iter().chain(&self.to_software)
    }

    /// The names of its inputs, each once.
    pub fn inputs(&self) -> indexmap::IndexSet<&str> {
        let asking = self.interrupts.values().flat_map(|it| [&it.source, &it.mask]);
        let all = asking.chain(self.registers().map(|it| &it.1.from));
        all.map(|it| it.trim()).filter(|it| !it.is_empty()).collect()
    }

    /// The names of the messages that it receives, each once.
    pub fn returns(&self) -> indexmap::IndexSet<&str> {
        self.interrupts.values().map(|it| it.until.trim()).filter(|it| !it.is_empty()).collect()
    }
}
