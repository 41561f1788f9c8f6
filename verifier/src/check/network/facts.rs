//! Invariants of the places, which are checked by arithmetic.

use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::network::Move;
use tenon_core::term::{Term, Terms, Var};

use super::{Net, Share};
use crate::Fault;

/// Sums are compared up to this much, which keeps their formulas linear.
const GREATEST_SUM: u64 = 12;

/// Something that an engine claims of every state between steps.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fact {
    /// One of these places is marked.
    Trap(Vec<Var>),
    /// The weights of the marked places add up to zero.
    Linear(Vec<(Var, i64)>),
}

/// The facts that have been checked.
pub struct Facts<'a> {
    /// What they are about.
    pub net: &'a Net<'a>,
    accepted: Vec<Fact>,
}

impl<'a> Facts<'a> {
    /// No facts yet.
    pub fn new(net: &'a Net<'a>) -> Self {
        Self { net, accepted: vec![] }
    }

    /// Accepts `fact` if it holds at first and every transition keeps it.
    pub fn admit(&mut self, fact: Fact) -> Result<(), Fault> {
        let holds = match &fact {
            Fact::Trap(places) => is_marked_trap(self.net, places),
            Fact::Linear(weights) => is_balanced(self.net, weights),
        };
        if !holds {
            return Err(Fault("an invariant of a network failed its re-check".into()));
        }
        self.accepted.push(fact);
        Ok(())
    }

    /// All of them.
    pub fn accepted(&self) -> &[Fact] {
        &self.accepted
    }

    /// Disjunctions that follow from the facts. If `known` of them have been stated before, then
    /// only from the others; otherwise also that each sequential part is in one place.
    pub fn clauses(&self, terms: &mut Terms, known: Option<usize>) -> Vec<Vec<Term>> {
        let mut clauses = vec![];
        for part in self.net.parts.iter().filter(|it| known.is_none() && it.is_sequential()) {
            let places: Vec<_> = part.places.iter().map(|&it| terms.var(it)).collect();
            clauses.extend(one_place(terms, &places));
        }
        for fact in &self.accepted[known.unwrap_or(0)..] {
            match fact {
                Fact::Trap(places) => {
                    clauses.push(places.iter().map(|&it| terms.var(it)).collect())
                }
                Fact::Linear(weights) => balance(terms, weights, &mut clauses),
            }
        }
        clauses
    }
}

/// Disjunctions which say that exactly one of `places` is marked.
pub(super) fn one_place(terms: &mut Terms, places: &[Term]) -> Vec<Vec<Term>> {
    let (mut clauses, mut earlier) = (vec![places.to_vec()], Term::FALSE);
    for pair in places.windows(2) {
        earlier = terms.or(earlier, pair[0]);
        clauses.push(vec![terms.not(earlier), terms.not(pair[1])]);
    }
    clauses
}

fn is_marked_trap(net: &Net<'_>, places: &[Var]) -> bool {
    let trap: FxHashSet<_> = places.iter().collect();
    let gives = |made: &Move| made.to.iter().any(|it| trap.contains(it));
    let drains = |made: &Move| made.from.iter().any(|it| trap.contains(it)) && !gives(made);
    let keeps = |shares: &[Share<'_>]| {
        shares.iter().any(|share| !share.optional && share.moves().all(gives))
            || !shares.iter().flat_map(|share| share.moves()).any(drains)
    };
    let takers: FxHashSet<_> = places.iter().flat_map(|&it| &net[it].takers).collect();
    places.iter().any(|&it| net[it].is_initial)
        && takers.into_iter().all(|&it| keeps(&net.transitions[it]))
}

fn is_balanced(net: &Net<'_>, weights: &[(Var, i64)]) -> bool {
    let mut sums = FxHashMap::<_, i128>::default();
    for &(place, weight) in weights {
        for &(equation, coefficient) in &net[place].balances {
            *sums.entry(equation).or_default() += i128::from(weight) * i128::from(coefficient);
        }
    }
    weights.iter().all(|&(it, _)| net[it].is_safe && !net[it].is_initial)
        && sums.values().all(|&sum| sum == 0)
}

/// States that the positive weights reach each number exactly when the negative ones do.
fn balance(terms: &mut Terms, weights: &[(Var, i64)], clauses: &mut Vec<Vec<Term>>) {
    let sides = [1, -1].map(|sign| {
        let side = weights.iter().filter(move |it| it.1.signum() == sign);
        side.map(|&(place, weight)| (place, weight.unsigned_abs().min(GREATEST_SUM) as usize))
    });
    let [left, right] = sides.clone().map(|side| side.map(|it| it.1).sum::<usize>());
    let most = (left.min(right) + 1).min(GREATEST_SUM as usize);
    let [left, right] = sides.map(|side| {
        let mut at_least = vec![Term::FALSE; most + 1];
        at_least[0] = Term::TRUE;
        for (place, weight) in side {
            let marked = terms.var(place);
            for sum in (1..=most).rev() {
                let with = terms.and(marked, at_least[sum.saturating_sub(weight)]);
                at_least[sum] = terms.or(at_least[sum], with);
            }
        }
        at_least
    });
    for (&left, &right) in left.iter().zip(&right).skip(1) {
        clauses.extend([vec![terms.not(left), right], vec![left, terms.not(right)]]);
    }
}
