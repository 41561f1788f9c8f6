//! Makes a system smaller: latches that never change become constants, latches that always agree
//! are merged, and what cannot sway a target goes. Inputs keep their names, so a run of the result
//! is a run of the original.

use rustc_hash::FxHashMap;
use tenon_core::term::{Sort, Term};

use crate::solver::Substitution;
use crate::system::System;

/// Beyond this many visits to terms, the search for equal latches is given up.
const MOST_WORK: usize = 20_000_000;

/// Reduces `system`. Returns the equations that it used, which are inductive in the original.
pub fn reduce(system: &mut System) -> Vec<Term> {
    keep_cone(system);
    let equal = equal_latches(system).unwrap_or_default();
    if equal.is_empty() {
        return vec![];
    }
    let mut merge = Substitution::new(equal.iter().copied());
    let System { terms, latches, constraint, targets } = system;
    let roots = targets.iter_mut().map(|it| &mut it.reached).chain([constraint]);
    for term in roots.chain(latches.values_mut().map(|it| &mut it.next)) {
        *term = merge.apply(terms, *term);
    }
    keep_cone(system);
    equal.into_iter().map(|(latch, other)| system.terms.equal(latch, other)).collect()
}

fn keep_cone(system: &mut System) {
    let cone = system.cone(&system.roots());
    system.latches = cone.into_iter().map(|latch| (latch, system.latches[&latch])).collect();
}

/// Each latch that always equals a constant or an earlier latch, with that. All are first taken to
/// keep their initial values, and classes split until their members' next values are one term.
fn equal_latches(system: &mut System) -> Option<Vec<(Term, Term)>> {
    let size = system.parts().len();
    let System { terms, latches, .. } = system;
    let scalars =
        latches.iter().filter(|(latch, _)| !matches!(terms.sort(**latch), Sort::Array(_)));
    let mut equal: Vec<_> = scalars.map(|(&term, latch)| (term, latch.initial)).collect();
    for _ in 0..MOST_WORK / size {
        let mut assumed = Substitution::new(equal.iter().copied());
        let mut leaders = FxHashMap::default();
        let mut refined = vec![];
        for &(latch, leader) in &equal {
            let next = assumed.apply(terms, latches[&latch].next);
            let leaders_next =
                assumed.apply(terms, latches.get(&leader).map_or(leader, |it| it.next));
            let leader = match next == leaders_next {
                true => leader,
                false => *leaders.entry((leader, next)).or_insert(latch),
            };
            refined.extend((leader != latch).then_some((latch, leader)));
        }
        if std::mem::replace(&mut equal, refined) == equal {
            return Some(equal);
        }
    }
    None
}
