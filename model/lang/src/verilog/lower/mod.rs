//! From a netlist to a running component.

mod clauses;
mod memory;
mod monitor;
mod operators;
mod signals;
mod state;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::program::{
    Clause, Data, Event, Graph, Named, Note, Procedure, Program, Sense, Standing, Statement,
};
use tenon_core::system::Component;
use tenon_core::term::{Term, Var};

use self::memory::Storage;
use self::operators::Operands;
use self::signals::{Signals, sort};
use self::state::{State, Stored};
use super::Unit;
use super::netlist::{Bit, Cell, Fault, Operation, Timing};

struct Lowering<'a> {
    signals: Signals<'a>,
    timing: &'a Timing,
    state: State,
    /// The free variables that are ports or `$anyseq`, and not `x`.
    inputs: FxHashSet<Var>,
    registers: Vec<Stored<'a>>,
    memories: FxHashMap<usize, Rc<Storage>>,
    /// The first wire that each net is a bit of.
    names: FxHashMap<Bit, &'a str>,
    has_liveness: bool,
}

/// Adds a fresh copy of `unit` to `program`.
pub fn lower(unit: &Unit, program: &mut Program) -> Result<Component, Fault> {
    let netlist = &unit.netlist;
    let named = netlist
        .wires
        .iter()
        .rev()
        .flat_map(|wire| wire.bits.iter().map(|&bit| (netlist.source(bit), &*wire.name)));
    let mut lowering = Lowering {
        signals: Signals::new(&mut program.terms, netlist),
        timing: &unit.timing,
        state: State::default(),
        inputs: FxHashSet::default(),
        registers: vec![],
        memories: FxHashMap::default(),
        names: named.collect(),
        has_liveness: false,
    };
    let shown = lowering.circuit()?;
    let clauses = lowering.clauses(unit)?;
    let setup = lowering.initialisation()?;
    let Lowering { signals: Signals { mut free, .. }, state, inputs, .. } = lowering;

    let values = shown.iter().flat_map(|it| it.1.leaves()).chain(state.moves.iter().map(|it| it.1));
    let roots = values.chain(clauses.iter().flat_map(|it| [it.condition, it.trigger]));
    let read: FxHashSet<_> = program.terms.variables_in(roots).into_iter().collect();
    free.retain(|var| read.contains(var));
    free.sort_by_key(|var| !inputs.contains(var));
    let (assumptions, checks) = statements(program, clauses);
    let origin = Some(unit.listing.top_at.clone().into());
    let tick = Statement::Note(Box::new(Note {
        event: Event::Tick,
        takers: vec![],
        origin: origin.clone(),
        values: shown,
    }));
    let step = (free.into_iter().map(Statement::Havoc).chain(assumptions).chain([tick]))
        .chain(checks)
        .chain([Statement::Assign(state.moves)]);
    let [initialise, step] =
        [("initialise", setup), (&unit.listing.top, step.collect())].map(|(name, body)| {
            Some(program.add_procedure(Procedure {
                origin: origin.clone(),
                ..Procedure::with_body(name, Graph::straight(body))
            }))
        });
    Ok(Component {
        name: unit.listing.top.clone(),
        state: state.vars,
        initialise,
        step,
        ..Component::default()
    })
}

/// The statements that assume the open clauses, and those that check the others.
fn statements(program: &mut Program, clauses: Vec<Clause>) -> (Vec<Statement>, Vec<Statement>) {
    let (mut assumptions, mut checks) = (vec![], vec![]);
    for clause in clauses {
        let Clause { standing, sense, condition, .. } = clause;
        match (standing, sense) {
            (Standing::Open, Sense::Recurring) => {
                let id = program.add_clause(Clause { sense: Sense::Always, ..clause });
                assumptions.push(Statement::Fair(id, condition));
            }
            // It is about the world outside the model, so no proof could be seen to use it.
            (Standing::Open, _) if condition == Term::TRUE => {
                assumptions.push(Statement::Rely(program.add_clause(clause)));
            }
            (Standing::Open, _) => {
                assumptions.push(Statement::Given(program.add_clause(clause), condition))
            }
            _ => checks.push(Statement::Check(program.add_clause(clause))),
        }
    }
    (assumptions, checks)
}

impl<'a> Lowering<'a> {
    /// Gives each net its term and each register its move. The result is what a tick shows.
    fn circuit(&mut self) -> Result<Vec<Named>, Fault> {
        let netlist = self.signals.netlist;
        for wire in &netlist.wires {
            let undriven: Vec<_> =
                wire.bits.iter().copied().filter(|&it| netlist.cell_of(it).is_none()).collect();
            self.signals.leave_open(&undriven, &wire.name);
        }
        netlist.order.iter().try_for_each(|&index| self.cell(&netlist.cells[index]))?;
        self.close_registers()?;
        let mut shown = self.wires();
        for (index, memory) in netlist.memories.iter().enumerate() {
            let contents = self.close_memory(index)?;
            shown.extend(memory.shown.then(|| (memory.name.clone(), contents)));
        }
        Ok(shown)
    }

    fn cell(&mut self, cell: &'a Cell) -> Result<(), Fault> {
        let width = cell.output.len();
        let value = match &cell.operation {
            Operation::Operator(name, signed) => {
                let operands =
                    Operands { a: &cell.inputs[0], b: &cell.inputs[1], signed: *signed, width };
                let value = self.signals.operator(name, &operands);
                value.ok_or_else(|| {
                    Fault(cell.line, format!("the operator `{name}` is not supported"))
                })?
            }
            Operation::Select => self.signals.select(&cell.inputs),
            Operation::Input => {
                let value = self.signals.arbitrary(self.name(&cell.output), sort(width));
                self.inputs.extend(self.signals.free.last());
                value
            }
            Operation::Constant => {
                let (var, value) = self.variable(self.name(&cell.output), sort(width));
                self.state.arbitrary.push(var);
                value
            }
            Operation::First => {
                let started = self.started();
                self.signals.terms.not(started)
            }
            Operation::IsUnknown => {
                let message = "a test for `x` or `z` is not supported: here each bit is 0 or 1";
                return Err(Fault(cell.line, message.into()));
            }
            Operation::Register(register) => self.register(cell, register),
            Operation::Read(memory) => self.read(*memory, &cell.inputs[0])?,
        };
        self.signals.define(&cell.output, value);
        Ok(())
    }

    fn name(&self, signal: &[Bit]) -> &'a str {
        let name =
            signal.first().and_then(|&bit| self.names.get(&self.signals.netlist.source(bit)));
        name.copied().unwrap_or("(unnamed)")
    }

    /// The named wires, without the clock if a step is its cycle. The words of an array that
    /// Yosys made into registers are put together again.
    fn wires(&mut self) -> Vec<Named> {
        let netlist = self.signals.netlist;
        let mut shown: Vec<Named> = vec![];
        for wire in netlist.wires.iter().filter(|wire| !netlist.is_clock(wire, self.timing)) {
            let value = self.signals.value(&wire.bits);
            let value = self.signals.shown(value, wire.signed);
            match (wire.name.strip_suffix("[0]"), shown.last_mut()) {
                (Some(array), _) => shown.push((array.to_owned(), Data::Array(vec![value]))),
                (_, Some((array, Data::Array(words))))
                    if wire.name == format!("{array}[{}]", words.len()) =>
                {
                    words.push(value)
                }
                _ => shown.push((wire.name.clone(), value)),
            }
        }
        shown
    }
}
