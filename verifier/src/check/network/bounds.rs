//! Integers that are only compared with constants need no arithmetic: a Boolean for each
//! threshold says as much, and a SAT solver then takes the whole query.

use std::collections::BTreeMap;

use num_bigint::BigInt;
use tenon_core::term::{Op, Sort, Term, Terms, Type, Value};

use crate::solver::Substitution;

/// If `parts`, which has every subterm of some formulas, uses integers in no other way: what
/// replaces the comparisons, and the disjunctions that order the thresholds.
pub fn as_booleans(terms: &mut Terms, parts: &[Term]) -> Option<(Substitution, Vec<Vec<Term>>)> {
    let (mut thresholds, mut pairs) = (BTreeMap::new(), vec![]);
    for &term in parts {
        let node = terms.node(term);
        if node.operands().iter().all(|&it| terms.sort(it) != Sort::Int) {
            continue;
        }
        let &[left, right] = node.operands() else { return None };
        let (var, number, is_left) = match (terms.value(left), terms.value(right)) {
            (_, Some(Value::Int(number))) => (terms.variable_of(left)?, number.clone(), true),
            (Some(Value::Int(number)), _) => (terms.variable_of(right)?, number.clone(), false),
            _ => return None,
        };
        let [below, at_most] = [&number - 1, number].map(|most: BigInt| {
            *thresholds.entry((var, most)).or_insert_with(|| terms.fresh("at most", Type::BOOL))
        });
        let (at_least, above) = (terms.not(below), terms.not(at_most));
        let replacement = match (node.op, is_left) {
            (Op::Lt, true) => below,
            (Op::Le, true) => at_most,
            (Op::Lt, false) => above,
            (Op::Le, false) => at_least,
            (Op::Eq, _) => terms.and(at_least, at_most),
            _ => return None,
        };
        pairs.push((term, replacement));
    }
    let steps = thresholds.iter().zip(thresholds.iter().skip(1));
    let steps = steps.filter(|(lower, higher)| lower.0.0 == higher.0.0);
    let order = steps.map(|(lower, higher)| vec![terms.not(*lower.1), *higher.1]).collect();
    (!pairs.is_empty()).then(|| (Substitution::new(pairs), order))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::solver::{Answer, Budget, Solver};

    #[test]
    fn comparisons_keep_their_satisfiability() {
        let (mut solver, mut rng) = (Solver::default(), fastrand::Rng::with_seed(1));
        let variables = ["x", "y"].map(|name| solver.terms.fresh(name, Type::INT));
        for _ in 0..200 {
            let terms = &mut solver.terms;
            let literals = [(); 4].map(|()| {
                let mut sides = [variables[rng.usize(..2)], terms.int(rng.i8(-1..3))];
                rng.shuffle(&mut sides);
                let atom = terms.apply([Op::Lt, Op::Le, Op::Eq][rng.usize(..3)], &sides);
                if rng.bool() { atom } else { terms.not(atom) }
            });
            let (formula, parts) = (terms.all(literals), terms.post_order(literals));
            let (mut substitution, order) = as_booleans(terms, &parts).unwrap();
            let mut conjuncts: Vec<_> = order.into_iter().map(|it| terms.any(it)).collect();
            conjuncts.push(substitution.apply(terms, formula));
            let [before, after] = [formula, terms.all(conjuncts)]
                .map(|it| matches!(solver.check(it, Budget(100_000)), Ok(Answer::Unsatisfiable)));
            assert_eq!(before, after);
        }
    }
}
