//! What a procedure touches, with all that it calls.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use tenon_core::network::Network;
use tenon_core::program::{ClauseId, Exit, ProcedureId, Program, Statement};
use tenon_core::term::{Term, Var};

use crate::reach::{self, Follow};

type Set<T> = IndexSet<T, FxBuildHasher>;

/// Each item once, in the order in which it is met.
#[derive(Default)]
pub struct Footprint {
    /// The variables that it may read.
    pub reads: Vec<Var>,
    /// The variables that it may change.
    pub writes: Set<Var>,
    /// The clauses that it checks.
    pub checks: Set<ClauseId>,
    /// The clauses that it assumes.
    pub given: Set<ClauseId>,
}

impl Footprint {
    /// The footprint of `procedure`; empty if there is none.
    pub fn of(program: &Program, procedure: Option<ProcedureId>) -> Self {
        let (mut found, mut read) = (Self::default(), vec![]);
        let (mut procedures, mut next) = (Set::from_iter(procedure), 0);
        while let Some(&procedure) = procedures.get_index(next) {
            for block in program[procedure].body.iter().flat_map(|graph| &graph.blocks) {
                found.checks.extend(&block.invariants);
                for statement in &block.statements {
                    procedures.extend(found.add(statement, &mut read));
                }
                if let Exit::Branch(condition, ..) = block.exit {
                    read.push(condition);
                }
            }
            next += 1;
        }
        read.extend(found.checks.iter().map(|&it| program[it].condition));
        Self { reads: program.terms.variables_in(read), ..found }
    }

    /// Returns what `statement` calls.
    fn add(&mut self, statement: &Statement, read: &mut Vec<Term>) -> Option<ProcedureId> {
        let mut assign = |assignments: &[(Var, Term)]| {
            self.writes.extend(assignments.iter().map(|it| it.0));
            read.extend(assignments.iter().map(|it| it.1));
        };
        match statement {
            Statement::Assign(assignments) => assign(assignments),
            Statement::Havoc(var) => _ = self.writes.insert(*var),
            Statement::Assume(condition) => read.push(*condition),
            Statement::Given(clause, _) | Statement::Fair(clause, _) => {
                _ = self.given.insert(*clause)
            }
            Statement::Check(clause) => _ = self.checks.insert(*clause),
            Statement::Call(call) => {
                assign(&call.inputs);
                assign(&call.outputs);
                self.checks.extend(&call.preconditions);
                return Some(call.callee);
            }
            Statement::Rely(_) | Statement::Note(_) => {}
        }
        None
    }
}

/// `wanted`, the places, and every variable that can have a say in these or in what may fire.
pub fn cone(program: &Program, network: &Network, wanted: &[Var]) -> FxHashSet<Var> {
    let moves = || network.parts.iter().flat_map(|it| it.later_moves().chain([&it.initial]));
    let transfers = network.actions.iter().filter_map(|it| it.transfer);
    let bodies = moves().filter_map(|it| it.effect).chain(transfers);
    let blocks =
        reach::blocks(program, bodies.flat_map(|it| reach::body(program, it)), Follow::All);
    let guards = network.actions.iter().flat_map(|it| [it.guard, it.unless]);
    let mut pending: Vec<_> = moves().filter_map(|it| it.guard).chain(guards).collect();
    let mut sources = FxHashMap::<_, Vec<_>>::default();
    let mut assign = |all: &[(Var, Term)]| {
        all.iter().for_each(|&(var, term)| sources.entry(var).or_default().push(term));
    };
    for block in blocks {
        if let Exit::Branch(condition, ..) = block.exit {
            pending.push(condition);
        }
        for statement in &block.statements {
            match statement {
                Statement::Assign(assignments) => assign(assignments),
                Statement::Call(call) => {
                    [&call.inputs, &call.outputs].into_iter().for_each(|it| assign(it))
                }
                Statement::Assume(condition) | Statement::Given(_, condition) => {
                    pending.push(*condition)
                }
                _ => {}
            }
        }
    }
    let places = network.parts.iter().flat_map(|it| &it.places);
    let (mut cone, mut seen) =
        (FxHashSet::from_iter(places.chain(wanted).copied()), FxHashSet::default());
    pending.extend(wanted.iter().filter_map(|it| sources.remove(it)).flatten());
    while let Some(term) = pending.pop() {
        if seen.insert(term) {
            pending.extend(program.terms.node(term).operands());
            let var = program.terms.variable_of(term);
            pending.extend(var.and_then(|it| sources.remove(&it)).into_iter().flatten());
            cone.extend(var);
        }
    }
    cone
}
