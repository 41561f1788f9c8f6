//! Asks Z3 one question. Each thread has a context of its own, made at its first query.

use tenon_core::term::{Op, Sort, Term, Terms};
use z3::{Params, SatResult, Tactic};

use super::z3_terms::Translator;
use super::{Answer, Assignment, Budget};
use crate::Fault;

/// Decides `formula`, which has no arrays.
pub fn check(terms: &mut Terms, formula: Term, budget: Budget) -> Result<Answer, Fault> {
    let order = terms.post_order([formula]);
    let mut translator = Translator::default();
    let solver = tactic(terms, &order).solver();
    let mut limits = Params::new();
    limits.set_u32("rlimit", budget.0);
    solver.set_params(&limits);
    // Z3 takes quadratic time to flatten a long conjunction.
    let conjuncts =
        terms.flatten(Op::And, formula).into_iter().map(|it| translator.formula(terms, it));
    let conjuncts = conjuncts.collect::<Result<Vec<_>, _>>()?;
    for assertion in translator.bounds.iter().chain(&conjuncts) {
        solver.assert(assertion);
        translator.check_error()?;
    }
    Ok(match solver.check() {
        SatResult::Unsat => Answer::Unsatisfiable,
        SatResult::Unknown => Answer::Unknown,
        SatResult::Sat => {
            let model = solver.get_model().ok_or_else(|| Fault("Z3 gave no model".into()))?;
            let value = |term| translator.value(terms, term, &|it| model.eval(it, true));
            let variables = order.iter().filter_map(|&term| match terms.node(term).op {
                Op::Var(var) => Some(value(term).map(|value| (var, value))),
                _ => None,
            });
            // An irrational number has no value here, and so no run to replay.
            variables
                .collect::<Option<_>>()
                .map_or(Answer::Unknown, |values| Answer::Satisfiable(Assignment(values)))
        }
    })
}

fn tactic(terms: &Terms, order: &[Term]) -> Tactic {
    let has = |wanted: fn(Sort) -> bool| order.iter().any(|&term| wanted(terms.sort(term)));
    let steps: &[&str] = if has(|sort| matches!(sort, Sort::Int | Sort::Real)) {
        &["solve-eqs", "smt"]
    } else {
        &["fpa2bv", "propagate-values", "simplify", "bit-blast", "sat"]
    };
    steps.iter().fold(Tactic::new("simplify"), |all, step| all.and_then(&Tactic::new(step)))
}
