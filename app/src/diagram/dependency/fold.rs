//! The checks that get no node, and the edges that lead through them.

use std::collections::HashSet;

use tenon_core::program::Kind;
use tenon_verifier::{Phase, Verdict};

use crate::session::Results;

/// Whether a check is built in or merely restates one guarantee. What is not proved always shows.
pub fn is_folded(results: &Results, index: usize) -> bool {
    use Kind::{Overflow, Range, Runtime, Sanity};
    let (check, outcome) = results.check(index);
    let is_built_in = matches!(check.kind, Overflow | Range | Runtime | Sanity);
    let Some(outcome) = outcome else { return is_built_in };
    let is_assumption = check.phase == Phase::Horizontal && check.owner != check.component;
    let restates = is_assumption && outcome.rests_on.len() == 1 && outcome.assumptions.is_empty();
    outcome.verdict == Verdict::Proved && (is_built_in || restates)
}

/// What the proof of a check uses, each with whether it is delayed.
pub fn premises(results: &Results, check: usize) -> impl Iterator<Item = (usize, bool)> {
    let outcome = results.check(check).1.into_iter();
    outcome.flat_map(|of| of.rests_on.iter().map(|it| (*it, of.delayed.contains(it))))
}

/// Each check that is not `folded`, with each such premise that it reaches through folded checks
/// alone, and with whether that way has a delay.
pub fn edges(results: &Results, folded: &[bool]) -> Vec<(usize, usize, bool)> {
    let leads_on = leading_on(results, folded);
    let mut edges = vec![];
    for check in (0..folded.len()).filter(|&it| !folded[it]) {
        let (mut open, mut seen) = (vec![(check, false)], HashSet::new());
        while let Some((at, so_far)) = open.pop() {
            for (premise, delayed) in premises(results, at) {
                let next = (premise, so_far || delayed);
                if !folded[premise] {
                    edges.push((check, next.0, next.1));
                } else if leads_on[premise] && seen.insert(next) {
                    open.push(next);
                }
            }
        }
    }
    edges
}

/// Which folded checks rest on one that is not. Most do not, and need not be searched.
fn leading_on(results: &Results, folded: &[bool]) -> Vec<bool> {
    let mut dependants = vec![vec![]; folded.len()];
    for check in (0..folded.len()).filter(|&it| folded[it]) {
        premises(results, check).for_each(|(premise, _)| dependants[premise].push(check));
    }
    let mut leads_on = vec![false; folded.len()];
    let mut open: Vec<_> = (0..folded.len()).filter(|&it| !folded[it]).collect();
    while let Some(check) = open.pop() {
        leads_on[check] = true;
        open.append(&mut dependants[check]);
    }
    leads_on
}
