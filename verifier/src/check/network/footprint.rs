//! What a procedure touches, with all that it calls.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use tenon_core::program::{ClauseId, Exit, ProcedureId, Program, Statement};
use tenon_core::term::{Term, Var};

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
