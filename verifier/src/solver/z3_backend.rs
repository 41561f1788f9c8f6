//! Asks Z3. Each thread has a context of its own, made at its first query.

use tenon_core::term::{Op, Sort, Term, Terms};
use z3::{Params, SatResult, Tactic};

use super::z3_terms::Translator;
use super::{Answer, Assignment, Budget};
use crate::Fault;

/// Decides `formula`, which has no arrays.
pub fn check(terms: &Terms, formula: Term, budget: Budget) -> Result<Answer, Fault> {
    match formula {
        Term::FALSE => return Ok(Answer::Unsatisfiable),
        Term::TRUE => return Ok(Answer::Satisfiable(Assignment::default())),
        _ => {}
    }
    // Conversions of NaN are guarded in the translation, so any fixed result will do for Z3's.
    z3::set_global_param("rewriter.hi_fp_unspecified", "true");
    let order = terms.post_order([formula]);
    let mut translator = Translator::new(terms);
    let solver = tactic(terms, &order).solver();
    let mut limits = Params::new();
    limits.set_u32("rlimit", budget.0);
    solver.set_params(&limits);
    for assertion in translator.assertions(&order)? {
        solver.assert(assertion);
        translator.check_error()?;
    }
    Ok(match solver.check() {
        SatResult::Unsat => Answer::Unsatisfiable,
        SatResult::Unknown => Answer::Unknown,
        SatResult::Sat => {
            let model = solver.get_model().ok_or_else(|| Fault("Z3 gave no model".into()))?;
            let variables = order.iter().filter_map(|&term| match terms.node(term).op {
                Op::Var(var) => Some(translator.value(&model, term).map(|value| (var, value))),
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
    } else if has(|sort| matches!(sort, Sort::Float(_))) {
        &["fpa2bv", "propagate-values", "simplify", "bit-blast", "sat"]
    } else {
        &["propagate-values", "solve-eqs", "elim-uncnstr", "simplify", "bit-blast", "sat"]
    };
    steps.iter().fold(Tactic::new("simplify"), |all, step| all.and_then(&Tactic::new(step)))
}
