//! The content of a `.tenon` file. Names refer to things, and types and expressions are the text
//! that the user typed, so a half-finished project is a valid document.

mod bridge;
mod composite;
mod design;
mod layout;
mod machine;
mod pins;
mod running;
mod system;

use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use bridge::{Bridge, Interrupt, Register, Trigger};
pub use composite::{Channel, Composite, Connector, ConnectorKind, Instance, Link};
pub use design::{
    CSource, Contract, Cost, Design, Implementation, Operation, Predicate, Property, StateVariable,
};
pub use layout::{Layout, NOTES, Note};
pub use machine::{
    Invariant, Machine, MachinePlace, Message, Port, Priority, Transition, Variable, field_names,
};
pub use pins::{Lane, PinKind};
pub use running::{LustreSource, VerilogSource};
pub use system::{
    Case, Checks, End, Export, Fairness, Interaction, System, Wire, owner_and_member,
};

/// The format version that this build writes.
pub const FORMAT_VERSION: u32 = 1;

/// Things by name, in the user's order.
pub type Table<T> = IndexMap<String, T>;

/// A Tenon project.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Document {
    /// The version of the file format.
    pub tenon: u32,
    /// The design that is the whole system; the window opens on it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub top: String,
    /// How sources are read and checked.
    #[serde(default, skip_serializing_if = "is_default")]
    pub settings: Settings,
    /// Types that all designs can name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub types: Table<TypeDefinition>,
    /// Constant expressions that all designs can name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub constants: Table<String>,
    /// For machines and systems, declarations in BIP: `extern` types and functions, and constants.
    #[serde(default, skip_serializing_if = "is_default")]
    pub externs: Vec<String>,
    /// The designs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub designs: Table<Arc<Design>>,
    /// For each drawn design, the centres of its boxes or places, and its notes. It has no meaning.
    #[serde(default, skip_serializing_if = "is_default")]
    pub layout: Table<Arc<Layout>>,
}

impl Default for Document {
    fn default() -> Self {
        Self {
            tenon: FORMAT_VERSION,
            top: String::new(),
            settings: Settings::default(),
            types: Table::new(),
            constants: Table::new(),
            externs: vec![],
            designs: Table::new(),
            layout: Table::new(),
        }
    }
}

/// How sources are read and checked. Flags on the command line add to these or replace them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The C data model: `lp64` (the default), `ilp32` or `ip16`.
    #[serde(skip_serializing_if = "is_default")]
    pub target: String,
    /// Folders to search for the headers of C and Verilog, relative to the project file.
    #[serde(skip_serializing_if = "is_default")]
    pub include: Vec<String>,
    /// Macros, each `NAME` or `NAME=VALUE`.
    #[serde(skip_serializing_if = "is_default")]
    pub defines: Vec<String>,
    /// The limit on a whole run, in seconds; 300, if empty.
    #[serde(skip_serializing_if = "is_default")]
    pub timeout: String,
}

impl Settings {
    /// The limit on a whole run, if one is set.
    pub fn time_limit(&self) -> Result<Option<Duration>, &'static str> {
        Some(self.timeout.trim()).filter(|it| !it.is_empty()).map(seconds).transpose()
    }
}

/// The time limit that `text` gives in seconds.
pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let number = text.parse().ok().filter(|&number: &f64| number > 0.0);
    number.and_then(|it| Duration::try_from_secs_f64(it).ok()).ok_or("expected a number above 0")
}

/// A named type.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TypeDefinition {
    /// Another name for a type, such as `0..100` or `int32[4]`.
    Alias(String),
    /// Names for 0, 1, 2 and so on.
    Enum(Vec<String>),
    /// Fields with their types.
    Record(Table<String>),
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
