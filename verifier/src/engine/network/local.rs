//! Component invariants. For each place, guesses about the part's data are weakened until every
//! move keeps them all, as in Houdini (Flanagan and Leino).

use std::collections::BTreeSet;

use num_bigint::BigInt;
use rustc_hash::FxHashSet;
use tenon_core::term::{Op, Sort, Term, Terms, Value};

use crate::Fault;
use crate::check::network::{MOVE_BUDGET, Shape};
use crate::solver::{Answer, Solver, Work};

/// About what one query costs.
const QUERY_WORK: Work = 2000;
/// More guesses than this would cost too many queries.
const MOST_LADDERS: usize = 2000;

/// Pairs of places are guessed about only in parts of at most this many.
const MOST_PLACES: usize = 256;

/// Ever stronger guesses; only the last is in force.
type Ladder = Vec<Term>;

/// An inductive invariant of `shape`, unless the work runs out.
pub fn invariant(
    solver: &mut Solver,
    shape: &Shape,
    allowance: &mut Work,
) -> Result<Option<Term>, Fault> {
    let mut ladders = if *allowance > 0 { guesses(&mut solver.terms, shape) } else { vec![] };
    let (mut kept_by, mut at) = (0, 0);
    loop {
        let terms = &mut solver.terms;
        let invariant = terms.all(ladders.iter().filter_map(|it| it.last().copied()));
        if kept_by == shape.changes.len() {
            return Ok(Some(invariant));
        }
        *allowance = allowance.saturating_sub(QUERY_WORK);
        if *allowance == 0 {
            return Ok(None);
        }
        let mut after = shape.changes[at].after(shape);
        let (before, kept) = (shape.before(terms, at, invariant), after.apply(terms, invariant));
        let lost = terms.not(kept);
        let formula = terms.and(before, lost);
        match solver.check(formula, MOVE_BUDGET)? {
            Answer::Unknown => return Ok(None),
            Answer::Unsatisfiable => (kept_by, at) = (kept_by + 1, (at + 1) % shape.changes.len()),
            Answer::Satisfiable(model) => {
                let (terms, mut value) = (&mut solver.terms, model.valuation());
                let mut is_lost = |guess: &mut Term| {
                    let kept = after.apply(terms, *guess);
                    !value(terms, kept).is_true()
                };
                ladders
                    .iter_mut()
                    .for_each(|ladder| while ladder.pop_if(&mut is_lost).is_some() {});
                kept_by = 0;
            }
        }
    }
}

/// For each place: that it is never marked, and what may hold whenever it is.
fn guesses(terms: &mut Terms, shape: &Shape) -> Vec<Ladder> {
    let (places, data) = shape.variables.split_at(shape.places);
    let changes = shape.changes.iter();
    let roots = changes.flat_map(|it| it.next.iter().chain(&it.failures).chain([&it.enabled]));
    let (mut constants, mut claims) = (BTreeSet::from([BigInt::ZERO]), vec![vec![Term::FALSE]]);
    for term in terms.post_order(roots.copied()) {
        let node = terms.node(term);
        if let Some(Value::Int(number)) = terms.value(term) {
            constants.extend([number - 1, number.clone(), number + 1]);
        } else if let (Op::Lt | Op::Le | Op::Eq, &[a, b]) = (node.op, node.operands())
            && matches!(terms.sort(a), Sort::Int | Sort::Real)
            && terms.variables_in([term]).into_iter().all(|it| data.contains(&terms.var(it)))
        {
            claims.extend([(a, b), (b, a)].map(|(a, b)| vec![terms.le(a, b), terms.lt(a, b)]));
        }
    }
    let constants: Vec<_> = constants.into_iter().map(|it| terms.int(it)).collect();
    for &variable in data {
        match terms.sort(variable) {
            Sort::Bool => claims.extend([vec![variable], vec![terms.not(variable)]]),
            Sort::Int => {
                claims.push(constants.iter().map(|&it| terms.le(it, variable)).collect());
                claims.push(constants.iter().rev().map(|&it| terms.le(variable, it)).collect());
            }
            _ => {}
        }
    }
    let cases = claims.iter().flat_map(|claim| places.iter().map(move |&place| (place, claim)));
    let at_place = |(place, claim): (Term, &Ladder)| {
        claim.iter().map(|&it| terms.implies(place, it)).collect()
    };
    let mut ladders: Vec<_> = cases.take(MOST_LADDERS).map(at_place).collect();
    if shape.known == Term::TRUE && places.len() <= MOST_PLACES {
        for [one, other] in exclusions(terms, shape).into_iter().take(MOST_LADDERS) {
            let both = terms.and(one, other);
            ladders.push(vec![terms.not(both)]);
        }
    }
    ladders
}

/// The pairs of places that no move can mark together, judged pair by pair.
fn exclusions(terms: &Terms, shape: &Shape) -> Vec<[Term; 2]> {
    let places = &shape.variables[..shape.places];
    let such =
        |test: &dyn Fn(usize) -> bool| (0..places.len()).filter(|&it| test(it)).collect::<Vec<_>>();
    let mut together = FxHashSet::default();
    loop {
        let before = together.len();
        for change in &shape.changes {
            let needs = terms.flatten(Op::And, change.enabled);
            let from = such(&|it| needs.contains(&places[it]));
            let fits = |place: usize| from.iter().all(|&it| together.contains(&(place, it)));
            if from.iter().all(|&it| fits(it)) {
                let to = such(&|it| change.next[it] == Term::TRUE);
                let stay = such(&|it| change.next[it] == places[it] && fits(it));
                for &one in &to {
                    together.extend(to.iter().chain(&stay).flat_map(|&it| [(one, it), (it, one)]));
                }
            }
        }
        if together.len() == before {
            let pairs = (0..places.len()).flat_map(|one| (0..one).map(move |other| (one, other)));
            return pairs
                .filter(|it| !together.contains(it))
                .map(|it| [places[it.0], places[it.1]])
                .collect();
        }
    }
}
