//! The inputs and outputs of an operation, and what a finished design shows to composites.

use std::rc::Rc;

use tenon_core::program::{ClauseId, Named, ProcedureId};
use tenon_core::source::Place;
use tenon_core::term::{Term, Var};
use tenon_lang::contract::Moment;

use super::definitions::type_of;
use super::names::{Definitions, Names};
use super::output::Output;
use super::reader::{Local, Locals, Sight};
use super::temporal::protocol::Protocol;
use super::types::{Cell, Ty};
use crate::document::{Operation, Table};

/// An input or an output. An operation never changes the variables of its inputs.
#[derive(Clone, Debug)]
pub struct Port {
    pub ty: Ty,
    pub cell: Cell,
    pub place: Place,
}

/// The ports of one operation. A name may be both an input and an output.
#[derive(Clone, Debug, Default)]
pub struct Ports {
    pub inputs: Table<Port>,
    pub outputs: Table<Port>,
    /// Those whose types have faults.
    pub faulty: Vec<String>,
}

/// A design that has been lowered.
#[derive(Default)]
pub struct Built {
    pub state: Vec<Var>,
    pub shown_state: Vec<Named>,
    pub initialise: Option<ProcedureId>,
    /// Its own and those of its instances.
    pub invariants: Vec<(ClauseId, Term)>,
    pub operations: Table<Service>,
    pub definitions: Rc<Definitions>,
    pub protocol: Protocol,
}

/// An operation that has been lowered.
pub struct Service {
    pub procedure: ProcedureId,
    pub ports: Ports,
    /// The state that it may change, by its frame or in fact.
    pub changes: Vec<Var>,
}

impl Ports {
    /// The ports that `operation` declares.
    pub fn declared(out: &mut Output, names: &Names, operation: &Operation, place: &Place) -> Self {
        let mut ports = Self::default();
        for (key, table) in [("inputs", &operation.inputs), ("outputs", &operation.outputs)] {
            for (name, text) in table {
                let place = place.child(key).child(name);
                out.check_name(name, &place);
                if names.parameters.contains_key(name) {
                    out.error(&place, format!("`{name}` is also the name of a parameter"));
                }
                match type_of(out, names, text, &place) {
                    Some(ty) => ports.add(out, key == "inputs", name, ty, place),
                    None => ports.faulty.push(name.clone()),
                }
            }
        }
        ports
    }

    /// Only the environment's inputs may assume their ranges.
    pub fn add(&mut self, out: &mut Output, is_input: bool, name: &str, ty: Ty, place: Place) {
        let cell = ty.declare(out.terms(), name, if is_input { Ty::claimed } else { Ty::carrier });
        let side = if is_input { &mut self.inputs } else { &mut self.outputs };
        side.insert(name.to_owned(), Port { ty, cell, place });
    }
}

/// The variables of some ports, in order.
pub fn variables(ports: &Table<Port>) -> impl Iterator<Item = Var> {
    ports.values().flat_map(|port| port.cell.vars.iter().copied())
}

/// Some ports as traces show them.
pub fn named(ports: &Table<Port>) -> Vec<Named> {
    ports.iter().map(|(name, port)| (name.clone(), port.cell.data.as_ref().clone())).collect()
}

/// The ports as the contracts of their operation name them.
pub struct InContract<'a>(pub &'a Ports, pub &'a Names);

impl Locals for InContract<'_> {
    fn name(&mut self, name: &str, moment: Moment, sight: Sight) -> Option<Local> {
        let Self(ports, names) = self;
        let returned = sight == Sight::Return && moment == Moment::Now;
        Some(match (ports.inputs.get(name), ports.outputs.get(name)) {
            _ if ports.faulty.iter().any(|it| it == name) => Local::Silent,
            (_, Some(output)) if returned => Local::Value(output.cell.data.clone()),
            (Some(input), _) => Local::Value(input.cell.data.clone()),
            (_, Some(_)) if !names.state.contains_key(name) => {
                Local::Refused(format!("`{name}` is an output, and has no value at the call"))
            }
            _ => return None,
        })
    }

    fn names(&self) -> Vec<String> {
        self.0.inputs.keys().chain(self.0.outputs.keys()).cloned().collect()
    }
}
