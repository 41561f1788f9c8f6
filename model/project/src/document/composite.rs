//! Composites: instances, the connectors that call them, and the channels between them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Table, is_default};

/// A design built from instances. Instances and connectors share one set of names.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Composite {
    /// The parts.
    #[serde(skip_serializing_if = "is_default")]
    pub instances: Table<Instance>,
    /// The flow of control.
    #[serde(skip_serializing_if = "is_default")]
    pub connectors: Table<Connector>,
    /// The flow of data.
    #[serde(skip_serializing_if = "is_default")]
    pub channels: Vec<Channel>,
    /// For a pin, its value until a call or a channel sets it.
    #[serde(skip_serializing_if = "is_default")]
    pub defaults: Table<String>,
}

impl Composite {
    /// Whether an instance or a connector has this name.
    pub fn has(&self, name: &str) -> bool {
        self.instances.contains_key(name) || self.connectors.contains_key(name)
    }
}

/// One copy of a design, with state of its own.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Instance {
    /// The name of the design.
    #[serde(skip_serializing_if = "is_default")]
    pub design: String,
    /// In a system, makes it an array of this many. Its parameters may then use the index `i`.
    #[serde(skip_serializing_if = "is_default")]
    pub count: String,
    /// Values for the parameters of the design, over those of the composite.
    #[serde(skip_serializing_if = "is_default")]
    pub parameters: Table<String>,
}

/// How a connector calls its children.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ConnectorKind {
    /// Each in order; channels may pass results on.
    #[default]
    Pipe,
    /// Each in order; no results pass between them.
    Sequencer,
    /// The first whose `when` holds; one must.
    Selector,
    /// The one that offers the operation asked for.
    Aggregator,
    /// Its one child, if `condition` holds.
    Guard,
    /// Its one child, for as long as `condition` holds.
    Loop,
}

impl ConnectorKind {
    /// Every kind.
    pub const ALL: [Self; 6] =
        [Self::Pipe, Self::Sequencer, Self::Selector, Self::Aggregator, Self::Guard, Self::Loop];

    /// Its name in a file.
    pub fn name(self) -> &'static str {
        ["pipe", "sequencer", "selector", "aggregator", "guard", "loop"][self as usize]
    }
}

/// A node in the flow of control.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Connector {
    /// How it calls its children.
    pub kind: ConnectorKind,
    /// A caption, such as the name of the composite that it forms.
    #[serde(default, skip_serializing_if = "is_default")]
    pub description: String,
    /// What it calls, in order.
    #[serde(default, skip_serializing_if = "is_default")]
    pub children: Vec<Link>,
    /// For a guard or a loop, when the child is called. A loop without one runs `bound` times.
    #[serde(default, skip_serializing_if = "is_default")]
    pub condition: String,
    /// For a loop, the greatest number of rounds, which is proved.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bound: String,
    /// For a loop, what holds before and after every round.
    #[serde(default, skip_serializing_if = "is_default")]
    pub invariant: String,
}

/// A call from a connector.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Link {
    /// An instance or a connector. An instance may be the target of several links.
    #[serde(skip_serializing_if = "is_default")]
    pub target: String,
    /// The operation of an instance or an aggregator; by default the only one.
    #[serde(skip_serializing_if = "is_default")]
    pub operation: String,
    /// Under a selector, the condition of this branch; always, if empty.
    #[serde(skip_serializing_if = "is_default")]
    pub when: String,
}

/// A flow of data to a pin. A pin is a port of the composite, `Instance.port`, or
/// `Instance.operation.port` where the short form would be ambiguous.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Channel {
    /// An expression over the inputs of the composite and the outputs of its instances.
    #[serde(skip_serializing_if = "is_default")]
    pub from: String,
    /// An input of an instance or an output of the composite, or a field or element of one.
    #[serde(skip_serializing_if = "is_default")]
    pub to: String,
    /// If given, the channel feeds only the calls that this connector makes.
    #[serde(skip_serializing_if = "is_default")]
    pub at: String,
}
