//! Proofs of temporal clauses, which also say how late each premise is assumed.

use tenon_core::program::ClauseId;
use tenon_core::temporal::{Method, Premise, Temporal};

use super::Proof;
use crate::system::Question;

/// The proof of `question`, from the one of its program under `premises`.
pub fn under(question: &Question<'_>, premises: &[Premise], mut proof: Proof) -> Proof {
    // That program has clauses of its own, for the conditions of the goal.
    proof.given.retain(|&it| question.program.has(it));
    proof.strict = strict(question.temporal, premises);
    // What follows a failed essential check within a step is seen by the watches of that step.
    // A failed watch changes nothing in it.
    if question.watches().next().is_some() {
        let watches = &question.temporal.watches;
        proof.strict.extend(
            proof.relied.iter().filter(|&&it| watches.iter().all(|watch| watch.clause != it)),
        );
    }
    proof
}

/// Accepts that the goal follows from `premise`, if their monitors are one and the same.
pub fn restated(question: &Question<'_>, premise: usize) -> Option<Proof> {
    let (goal, other) = (question.watches().next()?, &question.temporal.watches[premise]);
    let is_same =
        question.goals.len() == 1 && (&goal.demand, &goal.moves) == (&other.demand, &other.moves);
    is_same.then(|| Proof {
        given: vec![other.clause],
        strict: strict(question.temporal, &[Premise { watch: premise, delayed: false }]),
        ..Proof::empty()
    })
}

/// The proof of a goal that an open clause grants.
pub fn granted(temporal: &Temporal, method: &Method) -> Option<Proof> {
    let Method::Granted(open, premises) = method else { return None };
    let relied =
        premises.iter().map(|it| temporal.watches[it.watch].clause).chain([*open]).collect();
    Some(Proof { relied, strict: strict(temporal, premises), ..Proof::empty() })
}

fn strict(temporal: &Temporal, premises: &[Premise]) -> Vec<ClauseId> {
    let is_of_caller =
        |it: &Premise| temporal.is_called && temporal.environment.contains(&it.watch);
    let watches =
        premises.iter().map(|it| (it.delayed || is_of_caller(it), &temporal.watches[it.watch]));
    watches.filter(|it| !it.0 || it.1.demand.is_liveness()).map(|it| it.1.clause).collect()
}
