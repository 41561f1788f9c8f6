//! Implementations that run by themselves, tick after tick.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_default;

/// An implementation in Verilog. The parameters of the design set those of the module.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct VerilogSource {
    /// The files, relative to the project file. Those that end in `.v` or `.sv` are read, in order.
    #[serde(skip_serializing_if = "is_default")]
    pub sources: Vec<String>,
    /// The top module; by default the only one that has no instance.
    #[serde(skip_serializing_if = "is_default")]
    pub module: String,
    /// The input that must be the only clock.
    #[serde(skip_serializing_if = "is_default")]
    pub clock: String,
    /// The input that is active in the first cycle, such as `rst` or `!rst_n`. Checks start after it.
    #[serde(skip_serializing_if = "is_default")]
    pub reset: String,
}

/// An implementation in Lustre. It runs by itself, unless the design has the operation `step`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct LustreSource {
    /// The files, relative to the project file.
    #[serde(skip_serializing_if = "is_default")]
    pub sources: Vec<String>,
    /// The node; by default the only one that is marked `--%MAIN`, or else that nothing calls.
    #[serde(skip_serializing_if = "is_default")]
    pub node: String,
}
