//! A cycle among proofs, as an obligation of the composition rule.

use tenon_core::program::Kind;
use tenon_verifier::{Breaker, Cycle, Plan, Report, Verdict};

use super::{Results, Status};

/// The condition that a cycle among temporal checks must meet; empty for any other cycle.
pub fn cycle_condition(plan: &Plan, cycle: &Cycle) -> &'static str {
    let mut members = cycle.checks.iter().map(|&it| &plan.obligations()[it]);
    if members.clone().any(|it| it.condition.ends_with('′')) {
        "C3′"
    } else if members.any(|it| it.kind == Kind::Temporal) {
        "C3"
    } else {
        ""
    }
}

/// A cycle is proved if it is broken and its checks are proved, and unknown if nothing breaks it.
pub fn cycle_verdict(report: &Report, cycle: &Cycle) -> Verdict {
    let is_proved =
        |&it: &usize| report.checks[it].as_ref().is_some_and(|it| it.verdict == Verdict::Proved);
    match cycle.breaker {
        Breaker::Unsound => Verdict::Unknown,
        Breaker::Delay(_) | Breaker::FirstMover(_) if cycle.checks.iter().all(is_proved) => {
            Verdict::Proved
        }
        _ => Verdict::Conditional,
    }
}

/// Such as `cycle of 4 checks in Node.net, Node.sen`.
pub fn cycle_title(plan: &Plan, cycle: &Cycle) -> String {
    const SHOWN: usize = 4;
    let owners: indexmap::IndexSet<_> =
        cycle.checks.iter().map(|&it| &*plan.obligations()[it].owner).collect();
    let owners = match owners.len() {
        ..=SHOWN => Vec::from_iter(owners).join(", "),
        many => format!("{many} components"),
    };
    format!("cycle of {} in {owners}", counted(cycle.checks.len(), "check"))
}

/// Such as `1 check` or `2 checks`.
pub fn counted(count: usize, thing: &str) -> String {
    format!("{count} {thing}{}", if count == 1 { "" } else { "s" })
}

impl Results {
    /// How a cycle of its report stands.
    pub fn cycle_status(&self, cycle: &Cycle) -> Status {
        match cycle.checks.iter().any(|&it| self.statuses[it] == Status::Stale) {
            true => Status::Stale,
            false => Status::Done(cycle_verdict(&self.report, cycle)),
        }
    }
}
