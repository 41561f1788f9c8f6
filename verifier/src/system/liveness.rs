//! Liveness as safety. A goal fails on a fair run that breaks it in every step from some step on.
//!
//! One monitor finds such a run as a lasso (Biere, Artho and Schuppan); with finitely many states
//! there is no other kind. A second counts how often all fairness conditions come round while the
//! goal stays broken (Claessen and Sörensson); any bound on that count proves the goal.

use tenon_core::program::ClauseId;
use tenon_core::term::{Sort, Term, Type};

use super::{Latch, Role, System, Target};

/// The bounds that are tried are the powers of two up to this.
const MOST_ROUNDS: u32 = 1 << 12;

/// How to read a run that reaches the target of a lasso. Its last step is the loop's first again.
pub struct Lasso {
    /// The input that is first true where the loop starts.
    pub starts: Term,
    /// The latches that can sway the goal, the fairness and the constraint.
    pub cone: Vec<Term>,
    /// The fairness clauses.
    pub fairness: Vec<ClauseId>,
    /// Where each of them is met.
    pub fair: Vec<Term>,
    /// Where the goal is broken.
    pub broken: Term,
}

/// Adds targets for `goal`, which is `broken` in some steps.
pub fn monitor(
    system: &mut System,
    goal: ClauseId,
    broken: Term,
    fairness: &[(ClauseId, Term)],
) -> Lasso {
    let (clauses, fair): (Vec<_>, Vec<_>) = fairness.iter().copied().unzip();
    let cone = system.cone(&[&fair[..], &[broken, system.constraint]].concat());
    let sorts: Vec<_> = cone.iter().map(|&latch| system.terms.sort(latch)).collect();
    let is_comparable = !sorts.iter().any(|sort| matches!(sort, Sort::Array(_)));
    let is_finite =
        is_comparable && !sorts.iter().any(|sort| matches!(sort, Sort::Int | Sort::Real));
    let starts = system.terms.fresh("loop", Type::BOOL);
    if is_comparable {
        let reached = closed_loop(system, starts, &cone, broken, &fair);
        let role = if is_finite { Role::Decides } else { Role::Refutes };
        system.targets.push(Target { reached, goal, role });
    }
    if !is_finite {
        let rounds = count_rounds(system, broken, &fair);
        for power in 0..=MOST_ROUNDS.ilog2() {
            let bound = system.terms.int(1 << power);
            let reached = system.terms.le(bound, rounds);
            system.targets.push(Target { reached, goal, role: Role::Proves });
        }
    }
    Lasso { starts, cone, fairness: clauses, fair, broken }
}

/// A new latch that starts at zero.
fn latch(system: &mut System, sort: Sort, next: impl FnOnce(&mut System, Term) -> Term) -> Term {
    let term = system.terms.fresh("monitor", Type::Any(sort));
    let latch = Latch { initial: system.terms.zero(sort), next: next(system, term) };
    system.latches.insert(term, latch);
    term
}

/// A latch that is true once `event` has been.
fn once(system: &mut System, event: Term) -> Term {
    latch(system, Sort::Bool, |system, before| system.terms.or(before, event))
}

fn closed_loop(
    system: &mut System,
    starts: Term,
    cone: &[Term],
    broken: Term,
    fair: &[Term],
) -> Term {
    let started = once(system, starts);
    let (inside, outside) = (system.latches[&started].next, system.terms.not(started));
    let (saves, mended) = (system.terms.and(starts, outside), system.terms.not(broken));
    let spoils = system.terms.and(inside, mended);
    let spoilt = once(system, spoils);
    let mut conditions = vec![started, system.terms.not(spoilt)];
    for &condition in fair {
        let met = system.terms.and(inside, condition);
        conditions.push(once(system, met));
    }
    for &state in cone {
        let sort = system.terms.sort(state);
        let saved = latch(system, sort, |system, saved| system.terms.ite(saves, state, saved));
        conditions.push(system.terms.equal(state, saved));
    }
    system.terms.all(conditions)
}

fn count_rounds(system: &mut System, broken: Term, fair: &[Term]) -> Term {
    let seen: Vec<_> = fair.iter().map(|&condition| once(system, condition)).collect();
    let round_ends = system.terms.all(seen.iter().map(|it| system.latches[it].next));
    let goes_on = system.terms.not(round_ends);
    for seen in &seen {
        system.latches[seen].next = system.terms.all([broken, goes_on, system.latches[seen].next]);
    }
    latch(system, Sort::Int, |System { terms, .. }, rounds| {
        let (zero, one) = (terms.int(0), terms.int(1));
        let more = terms.add(rounds, one);
        let counted = terms.ite(round_ends, more, rounds);
        terms.ite(broken, counted, zero)
    })
}
