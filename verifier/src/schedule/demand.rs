//! What a run of only some checks has to take on, so that each gets the verdict of a whole run.

use super::board::{Board, Knowledge};
use super::support::{Support, needs};
use crate::plan::Plan;

/// The obligations that the proofs so far rest on. Some may have been asked for already.
pub fn premises(plan: &Plan, board: &Board) -> Vec<usize> {
    let (obligations, mut wanted) = (plan.obligations(), vec![]);
    let mut needs_essentials = vec![false; plan.problem.claims.len()];
    for (index, entry) in board.entries.iter().enumerate() {
        let Knowledge::Holds(proofs) = &entry.knowledge else { continue };
        for proof in proofs {
            wanted.extend(proof.premises().filter_map(|it| needs(plan, it, index)).flatten());
            needs_essentials[obligations[index].claim] |= proof.rests_on_essentials();
        }
    }
    let movers = board.movers.iter().filter_map(|it| Some((it.proof.as_ref()?, it.cycle[0])));
    for (proof, index) in movers {
        wanted.extend(proof.premises().filter_map(|it| needs(plan, it, index)).flatten());
    }
    // A first mover is sought among all that is established.
    let has_cycle = !Support::of(plan, board).unmoved.is_empty();
    wanted.extend((0..obligations.len()).filter(|&index| {
        let claim = obligations[index].claim;
        (needs_essentials[claim] && plan.is_essential(index))
            || (has_cycle && plan.problem.claims[claim].temporal.is_some())
    }));
    wanted
}
