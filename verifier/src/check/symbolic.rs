//! Evidence in decision diagrams, which is checked one step at a time. There is no proof if the
//! diagrams outgrow their allowance.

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

/// Accepts that the only condition of `sets` is never met, if no run leaves `reachable` and none meets it there.
pub fn never_met(
    machine: &Machine,
    sets: &mut Sets,
    reachable: Bdd,
) -> Result<Option<Proof>, Fault> {
    let met = sets.diagrams.and(reachable, sets.conditions[0]);
    accept(machine, sets, reachable, &[met])
}

/// Accepts `narrowing`. The conditions of `sets` are that the goal is broken, and then those of fairness.
pub fn no_fair_run(
    machine: &Machine,
    sets: &mut Sets,
    narrowing: &Narrowing,
) -> Result<Option<Proof>, Fault> {
    let (broken, mut outer, mut wrong) =
        (sets.diagrams.and(sets.conditions[0], narrowing.reachable), narrowing.reachable, vec![]);
    for &(inner, fairness) in &narrowing.sets {
        let (left, fair) = (
            sets.diagrams.without(outer, inner),
            sets.diagrams.and(broken, sets.conditions[1 + fairness]),
        );
        let escapes = [sets.before(inner, broken), sets.before(outer, fair)];
        wrong.extend(escapes.map(|it| sets.diagrams.and(left, it)));
        outer = inner;
    }
    wrong.push(outer);
    accept(machine, sets, narrowing.reachable, &wrong)
}

/// A proof, if no run leaves `reachable` and each of `wrong` is empty.
fn accept(
    machine: &Machine,
    sets: &mut Sets,
    reachable: Bdd,
    wrong: &[Bdd],
) -> Result<Option<Proof>, Fault> {
    let reached = sets.after(reachable);
    let outside = [sets.initial, reached].map(|it| sets.diagrams.without(it, reachable));
    if sets.diagrams.is_exhausted() {
        return Ok(None);
    }
    if wrong.iter().chain(&outside).any(|&it| it != Bdd::FALSE) {
        return Err(Fault("a set of states failed its re-check".into()));
    }
    Ok(Some(Proof {
        given: machine.given.clone(),
        relied: machine.relied.clone(),
        ..Proof::empty()
    }))
}
