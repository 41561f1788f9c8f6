//! Finds choices for the simulator where guessing does not meet the assumptions.

use rustc_hash::FxHashMap;
use tenon_core::program::Program;
use tenon_core::run::{Choice, parse};
use tenon_core::simulate::Question;
use tenon_core::term::{INDEX_BITS, Op, Sort, Term, Terms, Value};

use crate::Fault;
use crate::claim::Harness;
use crate::encode::{Depth, Subject, Unrolling, execute};
use crate::solver::{Answer, Budget, Solver};

const BUDGET: Budget = Budget(20_000_000);
const DEPTH: Depth = Depth { steps: 1, rounds: 8, statements: 200_000 };
/// At most this many hints are tried one by one.
const HINTS: usize = 8;

/// The choices of a run that `question` asks for, if one is found.
pub fn choices(program: &Program, question: &Question) -> Result<Option<Vec<Choice>>, Fault> {
    let (mut solver, procedure) = (Solver::default(), question.procedure);
    let terms = &mut solver.terms;
    let start: Vec<_> = question.state.iter().map(|it| (it.0, constant(terms, &it.1))).collect();
    let harness = Harness { setup: procedure, step: procedure, repeats: false };
    let subject = Subject { program, harness, goals: &[], excluded: &[], results: &[] };
    let unrolling = execute(&subject, [procedure], &start, DEPTH, terms);
    let (ends, fixed) = (unrolling.completion(terms), made(terms, &unrolling, &question.fixed));
    let mut formula = terms.and(ends, fixed);
    let Answer::Satisfiable(mut model) = solver.check(formula, BUDGET)? else { return Ok(None) };
    for hint in question.hints.chunks(1).take(HINTS) {
        let hint = made(&mut solver.terms, &unrolling, hint);
        let narrower = solver.terms.and(formula, hint);
        if let Answer::Satisfiable(other) = solver.check(narrower, BUDGET)? {
            (formula, model) = (narrower, other);
        }
    }
    let (terms, mut value) = (&solver.terms, model.evaluator(&solver.terms));
    let taken = unrolling.choices.iter().filter(|it| value(it.0).is_true());
    let spelt =
        taken.map(|it| (terms.variable(it.1).name.clone(), model.get(terms, it.1).to_string()));
    Ok(Some(spelt.collect()))
}

/// That the havocs of each name get the values that `choices` has for it, in order.
fn made(terms: &mut Terms, unrolling: &Unrolling, choices: &[Choice]) -> Term {
    // For each value, where it is the next to be given.
    let mut queues = FxHashMap::<&str, Vec<(&str, Term)>>::default();
    for (name, text) in choices {
        let queue = queues.entry(name).or_default();
        queue.push((text, terms.bool(queue.is_empty())));
    }
    let mut all = Term::TRUE;
    for &(path, var) in &unrolling.choices {
        let variable = terms.variable(var).clone();
        let mut before = Term::FALSE;
        for (text, is_next) in queues.get_mut(&*variable.name).into_iter().flatten() {
            let is_scalar = !matches!(variable.ty.sort(), Sort::Array(_));
            if let Some(value) = parse(text, &variable.ty).filter(|_| is_scalar) {
                let (chosen, wanted) = (terms.var(var), terms.constant(value));
                let (is_given, agrees) = (terms.and(path, *is_next), terms.equal(chosen, wanted));
                let rule = terms.implies(is_given, agrees);
                all = terms.and(all, rule);
            }
            before = std::mem::replace(is_next, terms.ite(path, before, *is_next));
        }
    }
    all
}

fn constant(terms: &mut Terms, value: &Value) -> Term {
    let Value::Array(array) = value else { return terms.constant(value.clone()) };
    let elsewhere = terms.constant(array.elsewhere.clone());
    array.cells.iter().fold(terms.apply(Op::Fill, &[elsewhere]), |all, (&index, cell)| {
        let operands = [all, terms.bits(INDEX_BITS, index), terms.constant(cell.clone())];
        terms.apply(Op::Store, &operands)
    })
}
