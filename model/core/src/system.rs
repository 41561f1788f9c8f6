//! A model: the components to verify, over one program.

use serde::{Deserialize, Serialize};

use crate::network::Network;
use crate::program::{ClauseId, Named, ProcedureId, Program, Statement};
use crate::temporal::Temporal;
use crate::term::{Term, Var};

/// Everything that the readers hand to the verifier.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Model {
    /// All procedures and clauses.
    pub program: Program,
    /// The components, each after those that it has instances of.
    pub components: Vec<Component>,
}

/// A design with its parameters fixed, or the functions of a source file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Component {
    /// The first part of its checks' ids, such as `Tank<CAPACITY=500>`; empty for a source file.
    pub name: String,
    /// The design that it is made from; empty for a source file.
    pub design: String,
    /// Whether it is built from instances, which makes its checks horizontal.
    pub composite: bool,
    /// The variables that last from one call to the next, with copies of its instances' state.
    pub state: Vec<Var>,
    /// The state as contracts name it and traces show it.
    pub shown_state: Vec<Named>,
    /// Sets up the initial state. An instance is set up by a call that names no instance.
    pub initialise: Option<ProcedureId>,
    /// True initially and kept by every operation. Open ones are assumed instead.
    pub invariants: Vec<ClauseId>,
    /// The invariants of its instances at every depth, restated over its own `state`.
    pub inherited: Vec<(ClauseId, Term)>,
    /// What callers can ask of it.
    pub operations: Vec<Operation>,
    /// If it runs by itself, one step: it picks the inputs, states its assumptions, notes a tick,
    /// makes its checks and moves the state on. It repeats for ever after `initialise`.
    pub step: Option<ProcedureId>,
    /// If `step` allows more runs than the component has: a step with the same checks that allows
    /// only real runs, though perhaps not all. Only a run of this one refutes.
    pub exact_step: Option<ProcedureId>,
    /// If it is made of parts that move together: these, in place of `initialise` and `step`.
    pub network: Option<Network>,
    /// Its temporal contracts, or those of its parts that it has to establish.
    pub temporal: Option<Temporal>,
}

/// An entry point of a component.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Operation {
    /// What runs, with its name and specification.
    pub procedure: ProcedureId,
    /// Plays the caller: gives the procedure any inputs, before its `requires` are assumed.
    pub prepare: ProcedureId,
    /// The inputs, as they are at entry.
    pub inputs: Vec<Named>,
    /// The outputs, as they are at return.
    pub outputs: Vec<Named>,
    /// Whether callers look into the body, because it is a composite that states no contract.
    pub transparent: bool,
    /// What runs before and after each call of an instance, to move its temporal contracts on.
    pub monitoring: Option<[Vec<Statement>; 2]>,
}
