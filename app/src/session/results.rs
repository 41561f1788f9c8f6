//! The verdicts of a run, as they stand for the project as it is now.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

use tenon_core::program::Kind;
use tenon_core::source::{Origin, Place};
use tenon_project::edit::Subject;
use tenon_project::edit::place::{self, Drawn};
use tenon_verifier::{Obligation, Outcome, Plan, Report, Verdict};

/// How a check stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Something that it depends on has changed since it was checked.
    Stale,
    /// No run has been for it.
    Unchecked,
    /// It is being checked.
    Pending,
    /// It has a verdict.
    Done(Verdict),
}

impl Status {
    /// Whether it is proved of the project as it is now.
    pub fn is_proved(self) -> bool {
        self == Self::Done(Verdict::Proved)
    }

    /// Whether it has a verdict other than proved.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Done(_)) && !self.is_proved()
    }

    /// Puts what most needs attention first. The least of several is their overall status.
    pub fn rank(self) -> (u8, Option<Verdict>) {
        match self {
            Self::Done(Verdict::Proved) => (4, None),
            Self::Unchecked => (3, None),
            Self::Pending => (2, None),
            Self::Stale => (1, None),
            Self::Done(verdict) => (0, Some(verdict)),
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Stale => f.write_str("stale"),
            Self::Unchecked => f.write_str("unchecked"),
            Self::Pending => f.write_str("pending"),
            Self::Done(verdict) => verdict.fmt(f),
        }
    }
}

/// A report, judged against the newest plan.
pub struct Results {
    /// The plan that was run.
    pub plan: Arc<Plan>,
    /// Its report.
    pub report: Arc<Report>,
    /// One for each obligation.
    pub statuses: Vec<Status>,
    /// How many checks have each status, the most urgent first.
    pub tally: Vec<(Status, usize)>,
    /// How many checks the project has gained since the run.
    pub added: usize,
    badges: Arc<HashMap<Vec<String>, Status>>,
    /// Whether everything is stale, whatever the badges say.
    is_outdated: bool,
}

impl Results {
    /// Judges `report` of `plan`. With no `newest` plan, everything is stale.
    pub fn new(plan: Arc<Plan>, report: Arc<Report>, newest: Option<&Plan>) -> Self {
        let (checked, newest) = (plan.obligations(), newest.map_or(&[][..], Plan::obligations));
        let statuses = statuses(checked, &report, newest);
        let ids: HashSet<_> = checked.iter().map(|it| &it.id).collect();
        let added: Vec<_> = newest.iter().filter(|it| !ids.contains(&it.id)).collect();

        let mut badges = HashMap::<_, Status>::new();
        let mut tally: Vec<(Status, usize)> = vec![];
        let unchecked = added.iter().map(|&it| (it, Status::Stale));
        for (obligation, status) in checked.iter().zip(statuses.iter().copied()).chain(unchecked) {
            // That its contracts make sense does not earn an abstract design a green badge.
            let is_silent = obligation.kind == Kind::Sanity && !status.is_failure();
            let places = [place_of(obligation)]
                .into_iter()
                .chain(drawn_place_of(obligation))
                .chain(member_of(obligation));
            for Place { mut keys, .. } in places.filter(|_| !is_silent) {
                while keys.len() > 1 {
                    let badge = badges.entry(keys.clone()).or_insert(status);
                    *badge = std::cmp::min_by_key(*badge, status, |it| it.rank());
                    keys.pop();
                }
            }
            match tally.iter_mut().find(|(counted, _)| *counted == status) {
                Some((_, count)) => *count += 1,
                None => tally.push((status, 1)),
            }
        }
        tally.sort_by_key(|(status, _)| status.rank());
        Self {
            added: added.len(),
            plan,
            report,
            statuses,
            tally,
            badges: Arc::new(badges),
            is_outdated: false,
        }
    }

    /// These results with everything stale, unless they are that already. This is quick.
    pub fn outdated(&self) -> Option<Self> {
        let count = self.statuses.len();
        (!self.is_outdated).then(|| Self {
            plan: self.plan.clone(),
            report: self.report.clone(),
            statuses: vec![Status::Stale; count],
            tally: Vec::from_iter((count > 0).then_some((Status::Stale, count))),
            added: 0,
            badges: self.badges.clone(),
            is_outdated: true,
        })
    }

    /// The obligation of this index, with its outcome if it has one.
    pub fn check(&self, index: usize) -> (&Obligation, Option<&Outcome>) {
        (&self.plan.obligations()[index], self.report.checks[index].as_ref())
    }

    /// The overall status of the checks at `place` or inside it.
    pub fn status_at(&self, place: &Place) -> Option<Status> {
        self.badges.get(&place.keys).map(|&it| if self.is_outdated { Status::Stale } else { it })
    }
}

/// A proof is stale with anything that it rests on.
fn statuses(checked: &[Obligation], report: &Report, newest: &[Obligation]) -> Vec<Status> {
    let current: HashSet<_> = newest.iter().map(|it| (&it.id, &it.key)).collect();
    let mut statuses = vec![Status::Pending; checked.len()];
    report.unasked.iter().for_each(|&it| statuses[it] = Status::Unchecked);
    let mut dependants = vec![vec![]; checked.len()];
    for (index, outcome) in report.checks.iter().enumerate() {
        let Some(outcome) = outcome else { continue };
        statuses[index] = Status::Done(outcome.verdict);
        outcome.rests_on.iter().for_each(|&premise| dependants[premise].push(index));
    }
    let changed = |&index: &usize| !current.contains(&(&checked[index].id, &checked[index].key));
    let mut stale: Vec<_> = (0..checked.len()).filter(changed).collect();
    while let Some(index) = stale.pop() {
        statuses[index] = Status::Stale;
        stale.append(&mut dependants[index]);
    }
    statuses
}

/// Where a check is written, if that is in a machine or a system. It is made in the system around.
fn drawn_place_of(obligation: &Obligation) -> Option<Place> {
    let Origin::Project(place) = &obligation.origin else { return None };
    matches!(
        place::keys(place)[..],
        [_, _, "implementation", "machine" | "system", ..]
            | [_, _, "assumptions" | "guarantees", ..]
    )
    .then(|| place.clone())
}

/// The instance of a system that a check is about, such as `Node.sensor[2]`.
fn member_of(obligation: &Obligation) -> Option<Place> {
    let system = obligation.owner.split(['.', '(']).next()?;
    let inner = obligation.owner.rsplit(')').next()?.split('.').nth(1)?;
    Some(Subject::Drawn(system, Drawn::Member, inner.split('[').next()?).place())
}

/// The part of its own design that a check is about.
pub fn place_of(obligation: &Obligation) -> Place {
    let design = place::design(&obligation.design);
    match &obligation.origin {
        Origin::Project(place) if place.keys.starts_with(&design.keys) => place.clone(),
        _ if obligation.operation.is_empty() => design,
        _ => place::operation(&obligation.design, &obligation.operation),
    }
}
