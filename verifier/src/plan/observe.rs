//! The interface of an operation, for inference.

use tenon_core::program::{Clause, Kind, Named, Program, Statement};
use tenon_core::source::Place;
use tenon_core::system::{Component, Operation};
use tenon_core::term::{Op, Term, Terms, Type};

use crate::claim::{Interface, Observed};
use crate::solver::Intervals;

/// The interface of `operation`. It is valid once `on_entry` has run, and then the operation.
pub fn observe(
    program: &mut Program,
    component: &Component,
    operation: &Operation,
    on_entry: &mut Vec<Statement>,
) -> Interface {
    let entered = Clause::new(Kind::Sanity, "entered", "", Place::default(), Term::FALSE);
    let entered = program.add_clause(entered);
    let terms = &mut program.terms;
    let scalars = |named: &[Named]| -> Vec<_> {
        named.iter().flat_map(|(name, data)| data.scalars(name)).collect()
    };
    let (state, outputs) = (scalars(&component.shown_state), scalars(&operation.outputs));
    let old = |(name, data)| (format!("old({name})"), data);
    let as_written =
        |input: Named| if outputs.iter().any(|it| it.0 == input.0) { old(input) } else { input };
    let inputs = scalars(&operation.inputs).into_iter().map(as_written);
    let before = inputs.chain(state.iter().cloned().map(old)).map(|it| (it, true));
    let after = state.iter().chain(&outputs).map(|it| (it.clone(), false));

    let mut saved = vec![];
    let mut save = |terms: &mut Terms, term| {
        let copy = terms.declare("old", Type::Any(terms.sort(term)));
        saved.push((copy, term));
        terms.var(copy)
    };
    let scalars = (before.chain(after))
        .map(|((name, data), at_call)| {
            let ty = type_of(terms, data.leaves()[0]);
            let data = if at_call { data.map(&mut |term| save(terms, term)) } else { data };
            Observed { name, data, ty, at_call }
        })
        .collect();
    let now = terms.var(program.clock);
    let start = save(terms, now);
    on_entry.extend([Statement::Assign(saved), Statement::Check(entered)]);
    Interface { entered, duration: terms.sub(now, start), scalars }
}

fn type_of(terms: &Terms, term: Term) -> Type {
    match terms.node(term).op {
        Op::Var(var) => terms.variable(var).ty.clone(),
        _ => (Intervals::default().of(terms, term))
            .map_or(Type::Any(terms.sort(term)), |it| Type::between(it.min, it.max)),
    }
}
