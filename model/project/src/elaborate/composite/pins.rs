//! The pins of a composite during one of its operations, and how expressions name them.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::program::Data;
use tenon_core::term::{Op, Term, Terms, Type, Var};
use tenon_lang::contract::Moment;
use tenon_lang::syntax::did_you_mean;

use super::structure::{Callee, Step, Structure};
use crate::document::{ConnectorKind, Table};
use crate::elaborate::names::{Meaning, Names};
use crate::elaborate::ports::{Port, Ports, Service};
use crate::elaborate::reader::{Local, Locals, Sight};
use crate::elaborate::types::{Cell, Ty};

/// What gives pins new values, and so makes the channels that read them flow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Call(Callee),
    /// The start of a round of this loop.
    Round(usize),
}

/// The pins of one operation of an instance.
pub struct CallPins {
    pub inputs: Table<Cell>,
    pub outputs: Table<Cell>,
}

/// The parts that one operation reaches, with their pins.
#[derive(Default)]
pub struct Pins {
    pub calls: IndexMap<Callee, CallPins>,
    pub connectors: IndexSet<usize>,
    /// For each loop, the number of rounds that it has finished.
    pub rounds: FxHashMap<usize, Cell>,
    /// What sets each output of an instance.
    pub producers: FxHashMap<Var, Callee>,
    /// For each instance, its operations that are called.
    called: FxHashMap<usize, Vec<Callee>>,
}

impl Structure<'_> {
    pub fn service(&self, callee: Callee) -> Option<(&String, &String, &Service)> {
        let (instance, _) = self.composite.instances.get_index(callee.instance)?;
        let (name, service) =
            self.designs[callee.instance]?.operations.get_index(callee.operation)?;
        Some((instance, name, service))
    }
}

impl Pins {
    pub fn reached(terms: &mut Terms, structure: &Structure<'_>, root: &Step) -> Self {
        let mut pins = Self::default();
        let mut pending = vec![root];
        while let Some(step) = pending.pop() {
            match step {
                Step::Call(callee) if !pins.calls.contains_key(callee) => {
                    pins.declare(terms, structure, *callee)
                }
                Step::Connector(index) if pins.connectors.insert(*index) => {
                    let node = &structure.nodes[*index];
                    pending.extend(node.steps.iter().rev());
                    if node.kind == ConnectorKind::Loop {
                        let (name, zero) =
                            (format!("{}.round", node.name), Data::Scalar(terms.int(0)));
                        pins.rounds.insert(
                            *index,
                            Cell::like(terms, &name, &zero, |_, _, _| Type::natural()),
                        );
                    }
                }
                Step::Aggregate(index, _, next) => {
                    pins.connectors.insert(*index);
                    pending.push(next);
                }
                _ => {}
            }
        }
        pins
    }

    fn declare(&mut self, terms: &mut Terms, structure: &Structure<'_>, callee: Callee) {
        let Some((instance, _, service)) = structure.service(callee) else { return };
        let input = |(name, port): (&String, &Port)| {
            (name.clone(), port.ty.declare(terms, &format!("{instance}.{name}"), Ty::carrier))
        };
        let inputs = service.ports.inputs.iter().map(input).collect();
        let output = |(name, Port { cell, .. }): (&String, &Port)| {
            let same = |terms: &Terms, index: usize, _| terms.variable(cell.vars[index]).ty.clone();
            (name.clone(), Cell::like(terms, &format!("{instance}.{name}"), &cell.data, same))
        };
        let outputs: Table<_> = service.ports.outputs.iter().map(output).collect();
        self.producers.extend(outputs.values().flat_map(|it| &it.vars).map(|&var| (var, callee)));
        self.calls.insert(callee, CallPins { inputs, outputs });
        self.called.entry(callee.instance).or_default().push(callee);
    }
}

/// The variables of a value that is a pin, or a part of one.
pub fn variables_of(terms: &Terms, data: &Data) -> Option<Vec<Var>> {
    let variable =
        |leaf: Term| if let Op::Var(var) = terms.node(leaf).op { Some(var) } else { None };
    data.leaves().into_iter().map(variable).collect()
}

/// What an expression of a composite is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The `from` of a channel.
    From,
    /// The `to` of a channel: an input of an instance or an output of the composite.
    To,
    /// An output of an instance that gets a default.
    Produced,
    /// The value of a default.
    Default,
    /// A condition or a bound of this connector.
    Condition(usize),
    /// The invariant of this loop, which sees the state too.
    Invariant(usize),
}

/// The pins as one expression names them.
pub struct Naming<'a> {
    pub structure: &'a Structure<'a>,
    pub pins: &'a Pins,
    pub ports: &'a Ports,
    pub names: &'a Names,
    /// The ports of all operations of the composite, each with whether it is an input.
    pub all_ports: &'a FxHashSet<(String, bool)>,
    pub role: Role,
    /// What it has read.
    pub sources: IndexSet<Source>,
}

impl Naming<'_> {
    /// A channel or a default does not apply to an operation that lacks one of its pins.
    fn absent(&self, name: &str) -> Local {
        match self.role {
            Role::Condition(_) | Role::Invariant(_) if !self.structure.damaged => {
                Local::Refused(format!("`{name}` is not part of every operation that gets here"))
            }
            _ => Local::Silent,
        }
    }

    /// The sides of an instance that the expression can name, as whether they are its inputs.
    fn sides(&self) -> &'static [bool] {
        match self.role {
            Role::From | Role::Produced => &[false],
            Role::To => &[true],
            Role::Default => &[],
            Role::Condition(_) | Role::Invariant(_) => &[false, true],
        }
    }

    fn round(&mut self, connector: usize, name: &str) -> Local {
        self.sources.insert(Source::Round(connector));
        match self.pins.rounds.get(&connector) {
            _ if matches!(self.role, Role::To | Role::Produced | Role::Default) => {
                Local::Refused(format!("`{name}` cannot be used here"))
            }
            Some(round) => Local::Value(round.data.clone()),
            None => self.absent(name),
        }
    }

    fn pin(&mut self, instance: usize, path: &[&str]) -> Option<Local> {
        let Some(design) = self.structure.designs[instance] else { return Some(Local::Silent) };
        let (spelt, port) = (path.join("."), path[path.len() - 1]);
        let side = |ports: &Ports, is_input| {
            if is_input { &ports.inputs } else { &ports.outputs }.contains_key(port)
        };
        let has = |it: &Service| {
            side(&it.ports, true)
                || side(&it.ports, false)
                || it.ports.faulty.iter().any(|it| it == port)
        };
        let (only, services) = match path {
            [_, _] => (None, design.operations.as_slice()),
            [_, operation, _] => {
                let only = design.operations.get_index_of(*operation)?;
                let is_port = |it: &Service| {
                    it.ports.inputs.contains_key(*operation)
                        || it.ports.outputs.contains_key(*operation)
                };
                if !has(&design.operations[only]) && design.operations.values().any(is_port) {
                    return None;
                }
                (Some(only), &design.operations[only..=only])
            }
            _ => return None,
        };
        let called = self.pins.called.get(&instance).into_iter().flatten();
        let called = called.filter(|it| only.is_none_or(|only| only == it.operation));
        for &is_input in self.sides() {
            let mut found = called.clone().filter_map(|callee| {
                let CallPins { inputs, outputs } = &self.pins.calls[callee];
                Some((*callee, if is_input { inputs } else { outputs }.get(port)?))
            });
            if let Some((callee, cell)) = found.next() {
                if found.next().is_some() {
                    let (_, operation, _) = self.structure.service(callee)?;
                    let example = format!("{}.{operation}.{port}", path[0]);
                    return Some(Local::Refused(format!(
                        "`{spelt}` is ambiguous; name the operation, as in `{example}`"
                    )));
                }
                self.sources.insert(Source::Call(callee));
                return Some(Local::Value(cell.data.clone()));
            }
        }
        let usable = |it: &Service| self.sides().iter().any(|&is_input| side(&it.ports, is_input));
        Some(match self.role {
            _ if services.values().any(|it| !it.ports.faulty.is_empty()) => Local::Silent,
            _ if services.values().any(usable) => self.absent(&spelt),
            Role::Default => Local::Refused(
                "a default reads only constants and the inputs of the composite".into(),
            ),
            Role::From if services.values().any(has) => Local::Refused(format!(
                "`{spelt}` is an input; a channel starts at an output of an instance"
            )),
            Role::Produced if services.values().any(has) => Local::Silent,
            _ if services.values().any(has) => Local::Refused(format!(
                "`{spelt}` is an output; a channel ends at an input of an instance"
            )),
            _ => {
                let ports = services
                    .values()
                    .flat_map(|it| it.ports.inputs.keys().chain(it.ports.outputs.keys()));
                let owner = path[..path.len() - 1].join(".");
                Local::Refused(format!(
                    "`{owner}` has no port `{port}`{}",
                    did_you_mean(port, ports)
                ))
            }
        })
    }

    fn is_state(&self, instance: &str, field: &str) -> bool {
        let Some(Meaning::Known(state)) = self.names.state.get(instance) else { return false };
        matches!(&**state, Data::Record(fields) if fields.iter().any(|it| it.0 == field))
    }
}

impl Locals for Naming<'_> {
    fn name(&mut self, name: &str, _: Moment, _: Sight) -> Option<Local> {
        let sides: &[bool] = match self.role {
            Role::From | Role::Default => &[true],
            Role::To | Role::Produced => &[false],
            Role::Condition(_) | Role::Invariant(_) => &[true, false],
        };
        let side = |&is_input: &bool| {
            if is_input { &self.ports.inputs } else { &self.ports.outputs }.get(name)
        };
        let anywhere = |&is_input: &bool| self.all_ports.contains(&(name.to_owned(), is_input));
        if let Some(port) = sides.iter().find_map(side) {
            return Some(Local::Value(port.cell.data.clone()));
        }
        Some(match self.role {
            _ if self.ports.faulty.iter().any(|it| it == name) => Local::Silent,
            _ if sides.iter().any(anywhere) => self.absent(name),
            _ if anywhere(&true) => Local::Refused(format!(
                "`{name}` is an input of the composite, which nothing can set"
            )),
            _ if anywhere(&false) => Local::Refused(format!(
                "`{name}` is an output of the composite, which cannot be read here"
            )),
            Role::Condition(it) | Role::Invariant(it)
                if name == "round" && self.pins.rounds.contains_key(&it) =>
            {
                self.round(it, name)
            }
            Role::Invariant(_) => return None,
            _ if self.structure.composite.instances.contains_key(name) => Local::Refused(format!(
                "`{name}` is an instance; name one of its ports, as in `{name}.port`"
            )),
            _ if name == "round" && self.names.constant(name).is_none() => {
                Local::Refused("name the loop whose round is meant, as in `Loop.round`".to_owned())
            }
            _ => return None,
        })
    }

    fn path(&mut self, path: &[&str], moment: Moment) -> Option<Local> {
        let composite = self.structure.composite;
        if let (Some(connector), [_, "round"]) = (composite.connectors.get_index_of(path[0]), path)
            && composite.connectors[connector].kind == ConnectorKind::Loop
        {
            return Some(self.round(connector, &path.join(".")));
        }
        let instance = composite.instances.get_index_of(path[0])?;
        let sees_state = matches!(self.role, Role::Invariant(_));
        if sees_state && (moment == Moment::Entry || self.is_state(path[0], path[1])) {
            return None;
        }
        self.pin(instance, path)
    }

    fn names(&self) -> Vec<String> {
        self.ports.inputs.keys().chain(self.ports.outputs.keys()).cloned().collect()
    }
}
