//! Turns the cases of a postcondition into few and short conjuncts with the same meaning.

use indexmap::IndexMap;
use num_traits::{One, Signed};
use rustc_hash::FxHashMap;
use tenon_core::term::{Op, Term, Terms, Var};

use super::{Obstacle, Oracle, disjunction};
use crate::solver::{Constraint, Linear, Relation};

type Case = Vec<Term>;

/// Conjuncts that are equivalent to `cases` where `context` holds: first what holds in every case,
/// then what follows from each condition at the call, and last any choice that is left.
pub fn conjuncts(
    oracle: &mut Oracle,
    context: Term,
    cases: Vec<Case>,
    at_call: &FxHashMap<Var, bool>,
) -> Result<Vec<Term>, Obstacle> {
    let whole = disjunction(&mut oracle.0.terms, &cases);
    let cases: Vec<_> = cases.iter().map(|it| with_equations(&mut oracle.0.terms, it)).collect();
    let mut common = vec![];
    for literal in cases.concat().into_iter().collect::<indexmap::IndexSet<_>>() {
        if oracle.entails(&[context, whole], literal)? {
            common.push(literal);
        }
    }
    let common = with_equations(&mut oracle.0.terms, &common);
    let mut conjuncts = shortest(oracle, common, |oracle, rest, literal| {
        oracle.entails(&[rest, &[context]].concat(), literal)
    })?;
    let context = oracle.0.terms.all(conjuncts.iter().copied().chain([context]));

    let cases = widest(oracle, context, cases, whole)?;
    let terms = &mut oracle.0.terms;
    let by_condition = implications(terms, &cases, at_call);
    let all = terms.all(by_condition.iter().copied());
    let same = terms.equal(all, whole);
    if oracle.entails(&[context], same)? {
        conjuncts.extend(by_condition);
    } else {
        conjuncts.push(disjunction(&mut oracle.0.terms, &cases));
    }
    conjuncts.retain(|&conjunct| conjunct != Term::TRUE);
    Ok(conjuncts.into_iter().map(|it| solved(&mut oracle.0.terms, it)).collect())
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
        let cover = disjunction(&mut oracle.0.terms, cover);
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
fn implications(terms: &mut Terms, cases: &[Case], at_call: &FxHashMap<Var, bool>) -> Vec<Term> {
    let mut effects: IndexMap<Term, Vec<Case>> = IndexMap::new();
    for case in cases {
        let is_condition = |&it: &Term| terms.variables_in([it]).iter().all(|var| at_call[var]);
        let (mut condition, effect): (Case, Case) = case.iter().copied().partition(is_condition);
        condition.sort();
        effects.entry(terms.all(condition)).or_default().push(effect);
    }
    let mut conditions: IndexMap<Term, Vec<Term>> = IndexMap::new();
    for (condition, effects) in effects {
        conditions.entry(disjunction(terms, &effects)).or_default().push(condition);
    }
    let implication = |(effect, conditions)| {
        let condition = terms.any(conditions);
        terms.implies(condition, effect)
    };
    conditions.into_iter().map(implication).collect()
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
        // Cases are joined one by one, and their number is limited.
        None if matches!(node.op, Op::And | Op::Or | Op::Not) => {
            let operands: Vec<_> = node.operands().iter().map(|&it| solved(terms, it)).collect();
            terms.apply(node.op, &operands)
        }
        None => formula,
    }
}

/// Whether it reads best as a sum on each side, as a law of conservation does.
fn is_balanced(constraint: &Constraint) -> bool {
    let added = constraint.sum.factors.values().filter(|factor| factor.is_positive()).count();
    added >= 2 && constraint.sum.factors.len() - added >= 2
}
