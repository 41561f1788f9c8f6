//! Shorter linear invariants with the same consequences. Clause learning cannot cancel one sum
//! against another, so it needs far fewer steps on these.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use tenon_core::term::Var;

/// Weights of places, none of them zero.
pub type Weights = BTreeMap<Var, i64>;

/// Subtracts from each of `sums` those multiples of smaller ones that make it shorter.
pub fn shorten(sums: &mut [Weights]) {
    sums.sort_by_key(Weights::len);
    let mut users = FxHashMap::<Var, Vec<usize>>::default();
    for at in 0..sums.len() {
        let (smaller, sum) = sums.split_at_mut(at);
        let sum = &mut sum[0];
        let mut length = usize::MAX;
        while sum.len() < std::mem::replace(&mut length, sum.len()) {
            let related: BTreeSet<_> =
                sum.keys().filter_map(|it| users.get(it)).flatten().collect();
            for &other in related {
                for (place, weight) in difference(sum, &smaller[other]).unwrap_or_default() {
                    if weight == 0 {
                        sum.remove(&place)
                    } else {
                        sum.insert(place, weight)
                    };
                }
            }
        }
        sum.keys().for_each(|&it| users.entry(it).or_default().push(at));
    }
}

/// The new weights at the places of `other`, if taking it from `sum` removes more than it adds.
fn difference(sum: &Weights, other: &Weights) -> Option<Vec<(Var, i64)>> {
    let factor = other.iter().find_map(|(place, weight)| sum.get(place)?.checked_div(*weight))?;
    let left = |(&place, weight): (&Var, &i64)| {
        Some((place, sum.get(&place).unwrap_or(&0).checked_sub(weight.checked_mul(factor)?)?))
    };
    let new: Vec<_> = other.iter().map(left).collect::<Option<_>>()?;
    let before = other.keys().filter(|it| sum.contains_key(it)).count();
    (new.iter().filter(|it| it.1 != 0).count() < before).then_some(new)
}
