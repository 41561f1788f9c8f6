//! Turns the cases of a postcondition into few and short conjuncts with the same meaning.

use indexmap::IndexMap;
use num_traits::{One, Signed};
use rustc_hash::FxHashMap;
use tenon_core::term::{Op, Term, Terms, Var};

use super::Promise;
use super::oracle::{Obstacle, Oracle};
use crate::solver::{Constraint, Linear, Relation};

type Case = Vec<Term>;

/// `promises` without those that follow from the rest, and in the shortest words.
pub fn fewest(
    oracle: &mut Oracle,
    context: Term,
    mut promises: Vec<Promise>,
) -> Result<Vec<Promise>, Obstacle> {
    let terms = &mut oracle.solver.terms;
    promises.sort_by_cached_key(|it| (it.when.len(), terms.node(it.then).op != Op::Eq));
    let mut promises = shortest(oracle, promises, |oracle, rest, promise| {
        let terms = &mut oracle.solver.terms;
        let rest: Vec<_> = rest.iter().map(|it| it.term(terms)).chain([context]).collect();
        let promise = promise.term(terms);
        oracle.entails(&rest, promise)
    })?;
    let terms = &mut oracle.solver.terms;
    let all: Vec<_> = promises.iter().map(|it| it.term(terms)).chain([context]).collect();
    for Promise { when, then } in &mut promises {
        let needed = shortest(oracle, when.clone(), |oracle, rest, _| {
            oracle.entails(&[rest, &all].concat(), *then)
        })?;
        let terms = &mut oracle.solver.terms;
        (*when, *then) =
            (needed.into_iter().map(|it| solved(terms, it)).collect(), solved(terms, *then));
    }
    Ok(promises)
}

/// The literals of `cases` that follow from `whole` and `context`.
pub fn common(
    oracle: &mut Oracle,
    context: Term,
    whole: Term,
    cases: &[Case],
) -> Result<Case, Obstacle> {
    let mut open: Case =
        cases.iter().flat_map(|it| with_equations(&mut oracle.solver.terms, it)).collect();
    loop {
        let terms = &mut oracle.solver.terms;
        let all = terms.all(open.iter().copied());
        let denied = terms.not(all);
        let formula = terms.all([context, whole, denied]);
        let Some(model) = oracle.model(formula)? else {
            return Ok(with_equations(&mut oracle.solver.terms, &open));
        };
        let mut value = model.evaluator(&oracle.solver.terms);
        open.retain(|&literal| value(literal).is_true());
    }
}

/// Promises that are equivalent to `cases` where `context` holds: first what holds in every case,
/// then what follows from each condition at the call, or else the choice that is left.
pub fn conjuncts(
    oracle: &mut Oracle,
    context: Term,
    cases: Vec<Case>,
    at_call: &FxHashMap<Var, bool>,
) -> Result<Vec<Promise>, Obstacle> {
    let whole = disjunction(&mut oracle.solver.terms, &cases);
    let mut always = common(oracle, context, whole, &cases)?;
    let cases = cases.iter().map(|it| with_equations(&mut oracle.solver.terms, it)).collect();
    let context = oracle.solver.terms.all(always.iter().copied().chain([context]));

    let cases = widest(oracle, context, cases, whole)?;
    let terms = &mut oracle.solver.terms;
    let mut by_condition = implications(terms, &cases, at_call);
    let all: Vec<_> = by_condition.iter().map(|it| it.term(terms)).collect();
    let all = terms.all(all);
    let same = terms.equal(all, whole);
    if !oracle.entails(&[context], same)? {
        by_condition.clear();
        always.push(disjunction(&mut oracle.solver.terms, &cases));
    }
    Ok(always.into_iter().map(|then| Promise { when: vec![], then }).chain(by_condition).collect())
}

fn disjunction(terms: &mut Terms, cases: &[Case]) -> Term {
    let cases: Vec<_> = cases.iter().map(|case| terms.all(case.iter().copied())).collect();
    terms.any(cases)
}

/// `items` without each, from the last, that the rest make needless.
fn shortest<T: Clone>(
    oracle: &mut Oracle,
    mut items: Vec<T>,
    is_needless: impl Fn(&mut Oracle, &[T], T) -> Result<bool, Obstacle>,
) -> Result<Vec<T>, Obstacle> {
    for index in (0..items.len()).rev() {
        let item = items.remove(index);
        if !is_needless(oracle, &items, item.clone())? {
            items.insert(index, item);
        }
    }
    Ok(items)
}

/// An irredundant cover of `whole` by prime implicants.
fn widest(
    oracle: &mut Oracle,
    context: Term,
    cases: Vec<Case>,
    whole: Term,
) -> Result<Vec<Case>, Obstacle> {
    let is_covered = |oracle: &mut Oracle, cover: &[Case], case: Case| {
        let cover = disjunction(&mut oracle.solver.terms, cover);
        oracle.entails(&[case, vec![context]].concat(), cover)
    };
    let mut primes = vec![];
    for case in cases {
        if !is_covered(oracle, &primes, case.clone())? {
            primes.push(shortest(oracle, case, |oracle, rest, _| {
                oracle.entails(&[rest, &[context]].concat(), whole)
            })?);
        }
    }
    shortest(oracle, primes, is_covered)
}

/// The literals with each pair of opposite bounds as an equation, and the simplest first.
fn with_equations(terms: &mut Terms, literals: &[Term]) -> Case {
    let constraints: Vec<_> = literals.iter().map(|&it| Constraint::of(terms, it)).collect();
    let mut ranked = vec![];
    for (&literal, constraint) in literals.iter().zip(&constraints) {
        let Some(constraint) = constraint else {
            ranked.push(((false, 0), literal));
            continue;
        };
        let sum = constraint.sum.times(&-num_rational::BigRational::one());
        let opposite = Some(Constraint { sum, ..constraint.clone() });
        let mut constraint = constraint.clone();
        if constraint.relation == Relation::AtMostZero && constraints.contains(&opposite) {
            constraint = Constraint { relation: Relation::Zero, ..constraint }.normalised();
        }
        let rank = (constraint.relation != Relation::Zero, constraint.sum.factors.len());
        ranked.push((rank, constraint.term(terms)));
    }
    ranked.sort_by_key(|&(rank, _)| rank);
    ranked.into_iter().map(|it| it.1).collect::<indexmap::IndexSet<_>>().into_iter().collect()
}

/// For each condition at the call that the cases have, what they allow under it.
fn implications(terms: &mut Terms, cases: &[Case], at_call: &FxHashMap<Var, bool>) -> Vec<Promise> {
    let mut effects: IndexMap<Case, Vec<Case>> = IndexMap::new();
    for case in cases {
        let is_condition = |&it: &Term| terms.variables_in([it]).iter().all(|var| at_call[var]);
        let (mut condition, effect): (Case, Case) = case.iter().copied().partition(is_condition);
        condition.sort();
        effects.entry(condition).or_default().push(effect);
    }
    effects
        .into_iter()
        .map(|(when, effects)| Promise { when, then: disjunction(terms, &effects) })
        .collect()
}

/// `formula` with each comparison solved for its last variable, which is an output if any is.
fn solved(terms: &mut Terms, formula: Term) -> Term {
    let node = terms.node(formula);
    match Constraint::of(terms, formula) {
        Some(constraint) => {
            let is_variable = |it: &(&Term, _)| matches!(terms.node(*it.0).op, Op::Var(_));
            let factors = constraint.sum.factors.iter();
            let Some((&last, factor)) = factors.clone().rfind(is_variable).or(factors.last())
            else {
                return formula;
            };
            let alike = |it: &(&Term, &num_rational::BigRational)| {
                *it.0 == last
                    || (it.1.is_positive() == factor.is_positive() && is_balanced(&constraint))
            };
            let factors = constraint.sum.factors.iter().filter(alike).map(|(&a, b)| (a, b.clone()));
            constraint.with_left(terms, &Linear { factors: factors.collect(), ..Linear::default() })
        }
        None if matches!(node.op, Op::And | Op::Or) => {
            let part = |terms: &mut Terms, part: Term| match terms.node(part) {
                // A negated operand of `||` is written as a premise.
                inner if inner.op == Op::Not => {
                    let premise = solved(terms, inner.operands()[0]);
                    terms.not(premise)
                }
                _ => solved(terms, part),
            };
            let parts: Vec<_> =
                terms.flatten(node.op, formula).into_iter().map(|it| part(terms, it)).collect();
            if node.op == Op::And { terms.all(parts) } else { terms.any(parts) }
        }
        None => formula,
    }
}

/// Whether it reads best as a sum on each side, as a law of conservation does.
fn is_balanced(constraint: &Constraint) -> bool {
    let added = constraint.sum.factors.values().filter(|factor| factor.is_positive()).count();
    added >= 2 && constraint.sum.factors.len() - added >= 2
}
