//! The variables that last from step to step: how they start, and how clocks move them on.

use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::program::Statement;
use tenon_core::term::{Sort, Term, Type, Var};

use super::Lowering;
use super::signals::sort;
use crate::verilog::netlist::{Bit, Cell, Clock, Fault, Register, Role, Timing};

/// The state of the model. A variable with no move keeps its value.
#[derive(Default)]
pub struct State {
    pub vars: Vec<Var>,
    pub moves: Vec<(Var, Term)>,
    /// Those that start with any value.
    pub arbitrary: Vec<Var>,
    /// The first values of others, each with its line. The rest start at zero.
    pub initial: Vec<(Var, Term, u32)>,
    /// Whether this is a later step than the first.
    started: Option<Term>,
    /// For each edge, whether it comes in this step.
    edges: FxHashMap<(Bit, bool), Term>,
}

/// The variables of a register.
pub struct Stored<'a> {
    cell: &'a Cell,
    register: &'a Register,
    held: Var,
    /// If a step is an instant, the input in the step before.
    sampled: Option<Var>,
}

impl<'a> Lowering<'a> {
    /// A new state variable, and the term that reads it.
    pub fn variable(&mut self, name: &str, sort: Sort) -> (Var, Term) {
        let var = self.signals.terms.declare(name, Type::Any(sort));
        self.state.vars.push(var);
        (var, self.signals.terms.var(var))
    }

    /// `value` as it was one step ago; zero at first.
    pub fn previous(&mut self, name: &str, value: Term) -> Term {
        let (var, previous) = self.variable(name, self.signals.terms.sort(value));
        self.state.moves.push((var, value));
        previous
    }

    /// Whether this is a later step than the first.
    pub fn started(&mut self) -> Term {
        let started = self.state.started.unwrap_or_else(|| self.previous("started", Term::TRUE));
        *self.state.started.insert(started)
    }

    /// If a step is an instant and `clock` is an edge: whether the edge comes in this step.
    pub fn edge(&mut self, clock: Clock) -> Option<Term> {
        let (Timing::Instants(_), Clock::Edge(bit, level)) = (self.timing, clock) else {
            return None;
        };
        let key = (self.signals.netlist.source(bit), level);
        if !self.state.edges.contains_key(&key) {
            let (high, level) = (self.signals.truth(bit), self.signals.terms.bool(level));
            let now = self.signals.terms.equal(high, level);
            let away = self.signals.terms.not(now);
            let was_away = self
                .previous(&format!("{} before its edge", self.signals.netlist.name_of(bit)), away);
            self.state.edges.insert(key, self.signals.terms.and(was_away, now));
        }
        self.state.edges.get(&key).copied()
    }

    /// The output of a register.
    pub fn register(&mut self, cell: &'a Cell, register: &'a Register) -> Term {
        let (edge, sort) = (self.edge(register.clock), sort(cell.output.len()));
        if register.role == Role::Sample {
            let next = self.signals.value(&register.next);
            let Some(edge) = edge else { return next };
            let (sampled, zero) = (self.previous("sample", next), self.signals.terms.zero(sort));
            return self.signals.terms.ite(edge, sampled, zero);
        }
        let name = self.name(&register.visible);
        let (held, mut output) = self.variable(name, sort);
        let sampled = edge.map(|edge| {
            let (var, sampled) = self.variable(&format!("input of {name}"), sort);
            output = self.signals.terms.ite(edge, sampled, output);
            var
        });
        self.registers.push(Stored { cell, register, held, sampled });
        output
    }

    /// Gives the registers their moves and first values, once all nets have values.
    pub fn close_registers(&mut self) -> Result<(), Fault> {
        let netlist = self.signals.netlist;
        for Stored { cell, register, held, sampled } in std::mem::take(&mut self.registers) {
            let next = self.signals.value(&register.next);
            self.state.moves.push((sampled.unwrap_or(held), next));
            if sampled.is_some() {
                self.state.moves.push((held, self.signals.value(&register.visible)));
            }
            if register.role == Role::Past {
                self.state.initial.push((held, next, cell.line));
                continue;
            }
            let given = |bit: &Bit| {
                netlist.initial.get(bit).filter(|it| netlist.source(**it) != netlist.source(*bit))
            };
            let initial: Vec<_> = register.visible.iter().map(|bit| given(bit).copied()).collect();
            if initial.iter().all(Option::is_none) {
                self.state.arbitrary.push(held);
                continue;
            }
            let value = self.signals.partly_known(&initial);
            if self.signals.terms.variables_in([value]).iter().any(|it| self.inputs.contains(it)) {
                let name = self.name(&register.visible);
                return Err(Fault(
                    cell.line,
                    format!("the initial value of `{name}` depends on an input"),
                ));
            }
            self.state.initial.push((held, value, cell.line));
        }
        Ok(())
    }

    /// The statements that set up the first state.
    pub fn initialisation(&mut self) -> Result<Vec<Statement>, Fault> {
        let terms = &*self.signals.terms;
        let reads = |it: &(Var, Term, u32)| (terms.variables_in([it.1]), *it);
        let mut waiting: Vec<_> = self.state.initial.iter().map(reads).collect();
        let read: FxHashSet<_> = waiting.iter().flat_map(|it| &it.0).collect();
        let open =
            self.signals.free.iter().filter(|it| read.contains(it)).chain(&self.state.arbitrary);
        let mut statements: Vec<_> = open.copied().map(Statement::Havoc).collect();
        while let Some(&(_, (var, _, line))) = waiting.first() {
            let unset: FxHashSet<_> = waiting.iter().map(|it| it.1.0).collect();
            let ready = waiting.extract_if(.., |it| !it.0.iter().any(|var| unset.contains(var)));
            let ready: Vec<_> = ready.map(|(_, (var, value, _))| (var, value)).collect();
            if ready.is_empty() {
                let name = &terms.variable(var).name;
                return Err(Fault(
                    line,
                    format!("the initial value of `{name}` depends on itself"),
                ));
            }
            statements.push(Statement::Assign(ready));
        }
        Ok(statements)
    }
}
