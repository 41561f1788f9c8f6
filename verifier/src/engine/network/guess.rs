//! Guesses at what holds of a part in each of its places.

use std::collections::BTreeSet;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::Signed;
use rustc_hash::FxHashSet;
use tenon_core::term::{Op, Sort, Term, Terms, Value};

use crate::check::network::Shape;

/// More guesses than this would cost too many queries.
const MOST_LADDERS: usize = 2000;
/// Pairs of places are guessed about only in parts of at most this many.
const MOST_PLACES: usize = 256;

/// Ever stronger guesses; only the last is in force.
pub type Ladder = Vec<Term>;

fn subterms(terms: &Terms, shape: &Shape) -> Vec<Term> {
    let changes = shape.changes.iter();
    let roots = changes.flat_map(|it| it.next.iter().chain(&it.failures).chain([&it.enabled]));
    terms.post_order(roots.copied())
}

/// The integers that `shape` mentions.
pub fn constants(terms: &Terms, shape: &Shape) -> Vec<BigInt> {
    subterms(terms, shape).into_iter().filter_map(|it| integer(terms, it)).collect()
}

fn integer(terms: &Terms, term: Term) -> Option<BigInt> {
    terms.value(term).filter(|it| it.sort() == Sort::Int).and_then(Value::signed)
}

/// For each place: that it is never marked, and what may hold whenever it is. Bounds and remainders
/// come from the constants of `shape`, and from `more`.
pub fn ladders<'a>(
    terms: &mut Terms,
    shape: &Shape,
    more: impl Iterator<Item = &'a BigInt>,
) -> Vec<Ladder> {
    let (places, data) = shape.variables.split_at(shape.places);
    let mut constants = BTreeSet::from_iter(constants(terms, shape));
    constants.extend(more.cloned().chain([BigInt::ZERO]));
    let (mut claims, mut strides) = (vec![vec![Term::FALSE]], BTreeSet::new());
    for term in subterms(terms, shape) {
        let node = terms.node(term);
        let &[a, b] = node.operands() else { continue };
        let [is_bound, is_flipped] =
            [(a, b), (b, a)].map(|(a, b)| data.contains(&a) && integer(terms, b).is_some());
        match node.op {
            Op::Add | Op::Sub if is_bound => {
                strides
                    .extend(integer(terms, b).filter(|it| it.bits() > 1).map(|it| (a, it.abs())));
            }
            Op::Lt | Op::Le | Op::Eq
                if matches!(terms.sort(a), Sort::Int | Sort::Real)
                    && !(is_bound || is_flipped)
                    && terms
                        .variables_in([term])
                        .into_iter()
                        .all(|it| data.contains(&terms.var(it))) =>
            {
                claims.extend([(a, b), (b, a)].map(|(a, b)| vec![terms.le(a, b), terms.lt(a, b)]));
            }
            _ => {}
        }
    }
    let bounds: BTreeSet<_> =
        constants.iter().flat_map(|it| [it - 1, it.clone(), it + 1]).collect();
    let bounds: Vec<_> = bounds.into_iter().map(|it| terms.int(it)).collect();
    for &variable in data {
        match terms.sort(variable) {
            Sort::Bool => claims.extend([vec![variable], vec![terms.not(variable)]]),
            Sort::Int => {
                claims.push(bounds.iter().map(|&it| terms.le(it, variable)).collect());
                claims.push(bounds.iter().rev().map(|&it| terms.le(variable, it)).collect());
            }
            _ => {}
        }
    }
    // A variable that moves in strides may keep its remainder.
    for (variable, stride) in strides {
        for remainder in BTreeSet::from_iter(constants.iter().map(|it| it.mod_floor(&stride))) {
            let [remainder, stride, zero] =
                [remainder, stride.clone(), BigInt::ZERO].map(|it| terms.int(it));
            let multiple = terms.sub(variable, remainder);
            let rest = terms.apply(Op::Rem, &[multiple, stride]);
            claims.push(vec![terms.equal(rest, zero)]);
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
