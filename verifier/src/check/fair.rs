//! Evidence that no fair run breaks a goal for ever.

use super::Proof;
use crate::Fault;
use crate::solver::Bdd;
use crate::system::{Machine, Sets};

/// Sets of states that close in on nothing.
pub struct Narrowing {
    /// Has every state that a run reaches.
    pub reachable: Bdd,
    /// Each set, with the position of a fairness condition. A run that stays in the set before it
    /// and leaves this one, while the goal is broken, never comes back and never meets that condition.
    pub sets: Vec<(Bdd, usize)>,
}

/// Accepts `narrowing`, one step at a time. The conditions of `sets` are that the goal is broken,
/// and then those of fairness. There is no proof if the diagrams have outgrown their allowance.
pub fn no_fair_run(
    machine: &Machine,
    sets: &mut Sets,
    narrowing: &Narrowing,
) -> Result<Option<Proof>, Fault> {
    let (broken, mut outer) = (sets.conditions[0], narrowing.reachable);
    let reached = sets.after(outer);
    let mut wrong =
        vec![sets.diagrams.without(sets.initial, outer), sets.diagrams.without(reached, outer)];
    for &(inner, fairness) in &narrowing.sets {
        let (left, fair) = (
            sets.diagrams.without(outer, inner),
            sets.diagrams.and(broken, sets.conditions[1 + fairness]),
        );
        let escapes = [sets.before(inner, broken), sets.before(outer, fair)];
        wrong.extend(escapes.map(|it| sets.diagrams.and(left, it)));
        outer = inner;
    }
    if sets.diagrams.is_exhausted() {
        return Ok(None);
    }
    if outer != Bdd::FALSE || wrong.iter().any(|&it| it != Bdd::FALSE) {
        return Err(Fault("an argument for liveness failed its re-check".into()));
    }
    Ok(Some(Proof {
        given: machine.given.clone(),
        relied: machine.relied.clone(),
        ..Proof::empty()
    }))
}
