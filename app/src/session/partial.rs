//! Runs of only some checks, beside which the results of earlier runs stay.

use std::collections::HashMap;

use tenon_core::source::{Origin, Place};
use tenon_verifier::{Breaker, Cycle, Obligation, Outcome, Plan, Report, Verdict};

use super::results::place_of;
use super::{Results, Status};

/// The checks that a run is for.
#[derive(Clone, Debug)]
pub enum Wanted {
    /// The one with this id.
    Check(String),
    /// All that are written at this place or inside it.
    At(Place),
}

impl Wanted {
    /// Their indices in `plan`.
    pub fn among(&self, plan: &Plan) -> Vec<usize> {
        let is_wanted = |it: &Obligation| match self {
            Self::Check(id) => it.id == *id,
            Self::At(Place { keys, .. }) => {
                matches!(&it.origin, Origin::Project(own) if own.keys.starts_with(keys))
                    || place_of(it).keys.starts_with(keys)
            }
        };
        plan.obligations().iter().enumerate().filter(|it| is_wanted(it.1)).map(|it| it.0).collect()
    }
}

/// What still stands of the `earlier` results, which were judged against `plan`, by its indices.
pub fn standing(earlier: Option<&Results>, plan: &Plan) -> Report {
    let mut report = Report { checks: vec![None; plan.obligations().len()], ..Report::default() };
    let Some(earlier) = earlier.filter(|it| it.report.error.is_none()) else { return report };
    let indices: HashMap<_, _> =
        plan.obligations().iter().map(|it| (&it.id, &it.key)).zip(0..).collect();
    let moved = |old: usize| {
        let it = earlier.check(old).0;
        indices.get(&(&it.id, &it.key)).copied().filter(|_| earlier.statuses[old] != Status::Stale)
    };
    let all_moved = |old: &[usize]| old.iter().map(|&it| moved(it)).collect::<Option<Vec<usize>>>();
    for (old, outcome) in earlier.report.checks.iter().enumerate() {
        let Some((index, outcome)) = moved(old).zip(outcome.as_ref()) else { continue };
        let premises = all_moved(&outcome.rests_on).zip(all_moved(&outcome.delayed));
        report.checks[index] =
            premises.map(|(rests_on, delayed)| Outcome { rests_on, delayed, ..outcome.clone() });
    }
    let cycle = |it: &Cycle| {
        let breaker = match &it.breaker {
            Breaker::Delay(edges) => Breaker::Delay(
                edges.iter().map(|it| moved(it.0).zip(moved(it.1))).collect::<Option<_>>()?,
            ),
            Breaker::FirstMover(premises) => Breaker::FirstMover(all_moved(premises)?),
            other => other.clone(),
        };
        let mut checks = all_moved(&it.checks)?;
        checks.sort_unstable();
        Some(Cycle { checks, breaker, reason: it.reason.clone() })
    };
    report.cycles = earlier.report.cycles.iter().filter_map(cycle).collect();
    report
}

/// The `new` report, with what is `kept` for the checks that it says nothing of.
pub fn merged(new: &Report, kept: &Report) -> Report {
    let mut report = new.clone();
    let verdict = |it: &Report, index: usize| it.checks[index].as_ref().map(|it| it.verdict);
    for (index, old) in kept.checks.iter().enumerate() {
        // A run that is cut short takes no proof away from those that rest on it.
        let is_undecided = matches!(
            verdict(new, index),
            None | Some(Verdict::Unknown | Verdict::Bounded | Verdict::Conditional)
        );
        let is_proved = verdict(kept, index) == Some(Verdict::Proved);
        let is_unasked = new.unasked.binary_search(&index).is_ok();
        if is_unasked
            || (is_undecided && is_proved && new.checks[index].is_some() && new.error.is_none())
        {
            report.checks[index].clone_from(old);
        }
    }
    // What was conditional on a check that has since been decided has to be judged again.
    for &index in &new.unasked {
        let has_changed =
            |&it: &usize| new.checks[it].is_some() && verdict(&report, it) != verdict(kept, it);
        if kept.checks[index]
            .as_ref()
            .is_some_and(|it| it.verdict != Verdict::Proved && it.rests_on.iter().any(has_changed))
        {
            report.checks[index] = None;
        }
    }
    let is_untouched =
        |it: &&Cycle| it.checks.iter().all(|it| new.unasked.binary_search(it).is_ok());
    report.cycles.extend(kept.cycles.iter().filter(is_untouched).cloned());
    report.unasked.retain(|&it| report.checks[it].is_none());
    report
}
