//! Designs: interfaces, contracts and implementations.

use indexmap::IndexSet;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Bridge, Composite, Instance, LustreSource, Machine, System, Table, VerilogSource, is_default,
};

/// A reusable component.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Design {
    /// What it is for.
    #[serde(skip_serializing_if = "is_default")]
    pub description: String,
    /// Constants that each instance may set, with their default values. C sees them as macros.
    #[serde(skip_serializing_if = "is_default")]
    pub parameters: Table<String>,
    /// State that lasts between calls. The globals of a C source are state without being listed.
    #[serde(skip_serializing_if = "is_default")]
    pub state: Table<StateVariable>,
    /// Named expressions for use in its contracts.
    #[serde(skip_serializing_if = "is_default")]
    pub predicates: Table<Predicate>,
    /// Conditions on the state that hold initially and after every operation.
    #[serde(skip_serializing_if = "is_default")]
    pub invariants: Table<String>,
    /// What callers can ask of it.
    #[serde(skip_serializing_if = "is_default")]
    pub operations: Table<Operation>,
    /// For abstract hardware, the signals that it reads, with their types.
    #[serde(skip_serializing_if = "is_default")]
    pub inputs: Table<String>,
    /// For abstract hardware, the signals that it drives, with their types.
    #[serde(skip_serializing_if = "is_default")]
    pub outputs: Table<String>,
    /// What it needs of its surroundings, over whole runs.
    #[serde(skip_serializing_if = "is_default")]
    pub assumptions: Table<Property>,
    /// What it then promises, over whole runs.
    #[serde(skip_serializing_if = "is_default")]
    pub guarantees: Table<Property>,
    /// With none, the design is abstract and does whatever its contracts allow.
    #[serde(skip_serializing_if = "is_default")]
    pub implementation: Option<Implementation>,
}

impl Design {
    /// Its instances and connectors, if it is a composite.
    pub fn composite(&self) -> Option<&Composite> {
        match &self.implementation {
            Some(Implementation::Composite(composite)) => Some(composite),
            _ => None,
        }
    }

    /// As [`Self::composite`], for changing them.
    pub fn composite_mut(&mut self) -> Option<&mut Composite> {
        match &mut self.implementation {
            Some(Implementation::Composite(composite)) => Some(composite),
            _ => None,
        }
    }

    /// Its places and transitions, if it is a state machine.
    pub fn machine(&self) -> Option<&Machine> {
        match &self.implementation {
            Some(Implementation::Machine(machine)) => Some(machine),
            _ => None,
        }
    }

    /// As [`Self::machine`], for changing them.
    pub fn machine_mut(&mut self) -> Option<&mut Machine> {
        match &mut self.implementation {
            Some(Implementation::Machine(machine)) => Some(machine),
            _ => None,
        }
    }

    /// Its instances and interactions, if it is a system.
    pub fn system(&self) -> Option<&System> {
        match &self.implementation {
            Some(Implementation::System(system)) => Some(system),
            _ => None,
        }
    }

    /// As [`Self::system`], for changing them.
    pub fn system_mut(&mut self) -> Option<&mut System> {
        match &mut self.implementation {
            Some(Implementation::System(system)) => Some(system),
            _ => None,
        }
    }

    /// Its tables, if it is a bridge.
    pub fn bridge(&self) -> Option<&Bridge> {
        match &self.implementation {
            Some(Implementation::Bridge(bridge)) => Some(bridge),
            _ => None,
        }
    }

    /// Whether it has assumptions or guarantees.
    pub fn has_temporal_contracts(&self) -> bool {
        !self.assumptions.is_empty() || !self.guarantees.is_empty()
    }

    /// Its instances, if it is of a kind that has any.
    pub fn instances(&self) -> Option<&Table<Instance>> {
        match self.implementation.as_ref()? {
            Implementation::Composite(Composite { instances, .. })
            | Implementation::Machine(Machine { instances, .. })
            | Implementation::System(System { instances, .. }) => Some(instances),
            _ => None,
        }
    }

    /// As [`Self::instances`], for changing them.
    pub fn instances_mut(&mut self) -> Option<&mut Table<Instance>> {
        match self.implementation.as_mut()? {
            Implementation::Composite(Composite { instances, .. })
            | Implementation::Machine(Machine { instances, .. })
            | Implementation::System(System { instances, .. }) => Some(instances),
            _ => None,
        }
    }

    /// Whether it has an instance, a connector, an interaction or a place with this name.
    pub fn has_node(&self, name: &str) -> bool {
        self.composite().is_some_and(|it| it.has(name))
            || self.system().is_some_and(|it| it.has(name))
            || self.machine().is_some_and(|it| it.places.contains_key(name))
    }

    /// Whether it takes part in interactions, as machines and systems do.
    pub fn has_ports(&self) -> bool {
        self.machine().is_some() || self.system().is_some()
    }

    /// The names of the ports that it offers to the system around it.
    pub fn port_names(&self) -> IndexSet<&str> {
        let of_machine = self.machine().into_iter().flat_map(|it| it.exported_ports());
        let of_system = self.system().into_iter().flat_map(|it| it.ports.keys());
        of_machine.map(|it| it.0).chain(of_system.map(String::as_str)).collect()
    }

    /// The files that implement it.
    pub fn sources(&self) -> &[String] {
        match &self.implementation {
            Some(Implementation::C(c)) => &c.sources,
            Some(Implementation::Verilog(verilog)) => &verilog.sources,
            Some(Implementation::Lustre(lustre)) => &lustre.sources,
            _ => &[],
        }
    }

    /// As [`Self::sources`], for changing them.
    pub fn sources_mut(&mut self) -> &mut [String] {
        match &mut self.implementation {
            Some(Implementation::C(c)) => &mut c.sources,
            Some(Implementation::Verilog(verilog)) => &mut verilog.sources,
            Some(Implementation::Lustre(lustre)) => &mut lustre.sources,
            _ => &mut [],
        }
    }

    /// Whether its source declares its inputs and outputs, as Verilog and Lustre do.
    pub fn has_signals(&self) -> bool {
        matches!(self.implementation, Some(Implementation::Verilog(_) | Implementation::Lustre(_)))
    }

    /// Whether it runs by itself instead of being called.
    pub fn is_running(&self) -> bool {
        match self.implementation {
            None => !self.inputs.is_empty() || !self.outputs.is_empty(),
            Some(Implementation::Verilog(_) | Implementation::Bridge(_)) => true,
            Some(Implementation::Lustre(_)) => self.operations.is_empty(),
            _ => self.has_ports(),
        }
    }
}

/// What a design is made of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Implementation {
    /// C functions.
    C(CSource),
    /// Instances of other designs.
    Composite(Composite),
    /// A Verilog module.
    Verilog(VerilogSource),
    /// A Lustre node.
    Lustre(LustreSource),
    /// A drawn state machine.
    Machine(Machine),
    /// Running instances, joined by interactions.
    System(System),
    /// A bridge between hardware and software.
    Bridge(Bridge),
}

impl Implementation {
    /// Its key in a file.
    pub fn key(&self) -> &'static str {
        match self {
            Self::C(_) => "c",
            Self::Composite(_) => "composite",
            Self::Verilog(_) => "verilog",
            Self::Lustre(_) => "lustre",
            Self::Machine(_) => "machine",
            Self::System(_) => "system",
            Self::Bridge(_) => "bridge",
        }
    }
}

/// An implementation in C.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CSource {
    /// The files, relative to the project file.
    #[serde(skip_serializing_if = "is_default")]
    pub sources: Vec<String>,
    /// A function without parameters that runs once, before any operation.
    #[serde(skip_serializing_if = "is_default")]
    pub initialiser: String,
}

/// A variable that lasts between calls.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct StateVariable {
    /// Its type. A range on a C global is proved as an invariant.
    #[serde(rename = "type", skip_serializing_if = "is_default")]
    pub ty: String,
    /// Its first value, unless C gives it one. With none, any value that the invariants allow.
    #[serde(skip_serializing_if = "is_default")]
    pub initial: String,
    /// Whether it exists only for contracts, and is set by the `updates` of operations.
    #[serde(skip_serializing_if = "is_default")]
    pub ghost: bool,
}

/// A named expression.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Predicate {
    /// The names of its arguments.
    #[serde(skip_serializing_if = "is_default")]
    pub parameters: Vec<String>,
    /// The expression.
    #[serde(skip_serializing_if = "is_default")]
    pub body: String,
}

/// A service of a design.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Operation {
    /// The inputs with their types.
    #[serde(skip_serializing_if = "is_default")]
    pub inputs: Table<String>,
    /// The outputs with their types.
    #[serde(skip_serializing_if = "is_default")]
    pub outputs: Table<String>,
    /// Conditions that every caller must establish.
    #[serde(skip_serializing_if = "is_default")]
    pub requires: Table<String>,
    /// What it promises.
    #[serde(skip_serializing_if = "is_default")]
    pub contracts: Table<Contract>,
    /// The state that it may change; by default all of it.
    #[serde(skip_serializing_if = "is_default")]
    pub frame: Option<Vec<String>>,
    /// For ghost variables, their values after the call, written like a postcondition.
    #[serde(skip_serializing_if = "is_default")]
    pub updates: Table<String>,
    /// The time that a call takes, on top of any costs stated in its source.
    #[serde(skip_serializing_if = "is_default")]
    pub cost: Option<Cost>,
    /// In C, the function; by default the one with the name of the operation.
    #[serde(skip_serializing_if = "is_default")]
    pub function: String,
    /// In a composite, the connector or instance that gets the call; by default the only one
    /// that no connector calls.
    #[serde(skip_serializing_if = "is_default")]
    pub root: String,
}

/// A promise: where `pre` holds at the call, `post` holds at the return.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Contract {
    /// The id of the requirement that it comes from.
    #[serde(skip_serializing_if = "is_default")]
    pub requirement: String,
    /// When it applies; always, if empty.
    #[serde(skip_serializing_if = "is_default")]
    pub pre: String,
    /// What then holds.
    #[serde(skip_serializing_if = "is_default")]
    pub post: String,
}

/// The least and greatest time of a call, as expressions over parameters and inputs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Cost {
    /// The least time; 0, if empty.
    #[serde(skip_serializing_if = "is_default")]
    pub min: String,
    /// The greatest time.
    #[serde(skip_serializing_if = "is_default")]
    pub max: String,
}

/// A temporal contract.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Property {
    /// The id of the requirement that it comes from.
    #[serde(skip_serializing_if = "is_default")]
    pub requirement: String,
    /// Templates, with `;` between them, such as `After(request) Eventually(grant)`.
    #[serde(skip_serializing_if = "is_default")]
    pub holds: String,
    /// The contracts that its proof is to use, such as `idle` or `timer.ticks`; `prev(idle)` allows
    /// one only up to the previous step. With none, Tenon finds them.
    #[serde(skip_serializing_if = "is_default")]
    pub needs: Vec<String>,
}
