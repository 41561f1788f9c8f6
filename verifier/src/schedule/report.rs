//! Verdicts, derived from what is known of each obligation and of all that it rests on.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use serde::Serialize;
use tenon_core::program::{Event, Kind, Sense, Standing};
use tenon_core::run::Trace;

use super::board::{Board, Knowledge};
use super::cycles::{self, Breaker, Cycle};
use super::support::{Support, all_needs, needs};
use crate::check::Proof;
use crate::engine::{Engine, Invariants};
use crate::plan::{Obligation, Phase, Plan};

/// How many of the essential checks of a network each of its proofs names.
const LISTED_ESSENTIALS: usize = 6;

/// The answer to a check. The least of several is their overall verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// A real run breaks it.
    Refuted,
    /// The contracts and invariants do not imply it, but no real run was found to break it.
    Weak,
    /// It holds only because its premise never occurs.
    Vacuous,
    /// It was not decided.
    Unknown,
    /// It holds up to some depth.
    Bounded,
    /// It follows from checks that are not proved.
    Conditional,
    /// It holds, and so does all that it rests on.
    Proved,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// The result of one check.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The verdict.
    pub verdict: Verdict,
    /// Why, as a sentence without a full stop; empty where the verdict says it all.
    pub reason: String,
    /// The engine that decided it.
    pub engine: &'static str,
    /// The time that it took.
    pub seconds: f64,
    /// The indices of the obligations that its proof uses.
    pub rests_on: Vec<usize>,
    /// Those of them that a temporal proof assumes only up to the step before the one that it checks.
    pub delayed: Vec<usize>,
    /// How many more it uses. Of the essential checks of a large network only some are listed,
    /// first those that are not proved.
    pub unlisted: usize,
    /// The open assumptions that its proof uses.
    pub assumptions: Vec<String>,
    /// The invariants of a network that its proof was given.
    pub invariants: Option<Arc<Invariants>>,
    /// The run that breaks it, if it is refuted or weak; or the witness that it asks for.
    pub trace: Option<Arc<Trace>>,
}

/// The results of a run so far.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// One for each obligation of the plan, absent while it is pending.
    pub checks: Vec<Option<Outcome>>,
    /// The indices of the checks that the run was not for, in rising order. They have no outcome.
    pub unasked: Vec<usize>,
    /// The cycles among their proofs, once the run has finished.
    pub cycles: Vec<Cycle>,
    /// An internal error, which voids the run.
    pub error: Option<String>,
}

impl Report {
    /// The overall verdict; a pending check counts as unknown.
    pub fn verdict(&self) -> Verdict {
        let verdicts =
            self.checks.iter().map(|it| it.as_ref().map_or(Verdict::Unknown, |it| it.verdict));
        verdicts.min().unwrap_or(Verdict::Proved)
    }

    pub(super) fn of(plan: &Plan, board: &Board) -> Self {
        let support = Support::of(plan, board);
        let cycles = if board.is_finished() { cycles::of(plan, board, &support) } else { vec![] };
        let established = support.established;
        let mut essentials = vec![vec![]; plan.problem.claims.len()];
        for index in (0..established.len()).filter(|&it| plan.is_essential(it)) {
            essentials[plan.obligations()[index].claim].push(index);
        }
        let holds = |&it: &usize| matches!(board.entries[it].knowledge, Knowledge::Holds(_));
        essentials.iter_mut().for_each(|it| it.sort_by_key(holds));
        let judge = Judge { plan, board, established, essentials, cycles: &cycles };
        let checks = (0..board.entries.len()).map(|index| judge.outcome(index)).collect();
        let unasked = (0..board.entries.len()).filter(|&it| !board.entries[it].asked).collect();
        Self { checks, unasked, cycles, error: board.error.clone() }
    }
}

struct Judge<'a> {
    plan: &'a Plan,
    board: &'a Board,
    established: Vec<Option<&'a Proof>>,
    /// For each claim, its essential obligations; first those that do not hold by themselves.
    essentials: Vec<Vec<usize>>,
    cycles: &'a [Cycle],
}

impl Judge<'_> {
    fn outcome(&self, index: usize) -> Option<Outcome> {
        let (entry, obligation) = (&self.board.entries[index], &self.plan.obligations()[index]);
        let mut outcome = entry.settled.then(|| Outcome {
            verdict: Verdict::Unknown,
            reason: entry.interrupted.unwrap_or_default().to_owned(),
            engine: entry.engine.name(),
            seconds: entry.spent.as_secs_f64(),
            rests_on: vec![],
            delayed: vec![],
            unlisted: 0,
            assumptions: vec![],
            invariants: None,
            trace: None,
        })?;
        let is_sanity = obligation.kind == Kind::Sanity;
        let wants_witness = is_sanity || obligation.sense == Sense::Violable;
        let is_running = self.plan.problem.claims[obligation.claim].proof.repeats;
        let unit = if is_running { "steps" } else { "rounds of each loop" };
        (outcome.verdict, outcome.reason) = match &entry.knowledge {
            _ if self.board.error.is_some() => {
                (Verdict::Unknown, "an internal error ended the run".into())
            }
            Knowledge::Nothing => return Some(outcome),
            Knowledge::Fails(_) if is_sanity => (Verdict::Proved, String::new()),
            Knowledge::Fails(trace) if wants_witness => {
                outcome.trace = Some(trace.clone());
                (Verdict::Proved, String::new())
            }
            Knowledge::Holds(_) if wants_witness && self.established[index].is_some() => (
                if is_sanity { Verdict::Vacuous } else { Verdict::Refuted },
                "no run gets there".into(),
            ),
            Knowledge::HoldsFor(depth) if wants_witness => {
                (Verdict::Unknown, format!("no run gets there within {depth} {unit}"))
            }
            Knowledge::HoldsFor(depth) => {
                (Verdict::Bounded, format!("no violation within {depth} {unit}"))
            }
            Knowledge::Fails(trace) => {
                outcome.trace = Some(trace.clone());
                (Verdict::Refuted, String::new())
            }
            Knowledge::Suspect(trace, calls) => {
                outcome.trace = Some(trace.clone());
                (Verdict::Weak, weakness(obligation, trace, *calls))
            }
            Knowledge::Holds(proofs) => {
                let invariants = self.board.invariants.get(&obligation.claim);
                outcome.invariants =
                    invariants.filter(|_| entry.engine != Engine::Explicit).cloned();
                self.add_premises(
                    index,
                    self.established[index].unwrap_or(&proofs[0]),
                    &mut outcome,
                );
                self.standing(index, &outcome)?
            }
        };
        Some(outcome)
    }

    fn add_premises(&self, index: usize, proof: &Proof, outcome: &mut Outcome) {
        let mut rests_on = BTreeSet::new();
        if proof.rests_on_essentials() {
            let all = &self.essentials[self.plan.obligations()[index].claim];
            rests_on.extend(all.iter().filter(|&&it| it != index).take(LISTED_ESSENTIALS));
            outcome.unlisted =
                all.len() - rests_on.len() - usize::from(self.plan.is_essential(index));
        }
        for premise in proof.premises() {
            rests_on.extend(needs(self.plan, premise, index).into_iter().flatten());
            let clause = &self.plan.problem.program[premise];
            if clause.standing == Standing::Open && !outcome.assumptions.contains(&clause.text) {
                outcome.assumptions.push(clause.text.clone());
            }
        }
        outcome.rests_on = rests_on.into_iter().filter(|&other| other != index).collect();
        if self.plan.problem.claims[self.plan.obligations()[index].claim].temporal.is_some() {
            let strict = all_needs(self.plan, proof.strict(), index).unwrap_or_default();
            outcome.delayed =
                outcome.rests_on.iter().copied().filter(|it| !strict.contains(it)).collect();
        }
    }

    /// The verdict of an obligation that holds by itself, once that can be told.
    fn standing(&self, index: usize, outcome: &Outcome) -> Option<(Verdict, String)> {
        let obligations = self.plan.obligations();
        for &guard in &obligations[index].sanity {
            match &self.board.entries[guard] {
                entry if !entry.settled => return None,
                entry if matches!(entry.knowledge, Knowledge::Fails(_)) => {}
                _ if self.established[guard].is_some() => {
                    return Some((
                        Verdict::Vacuous,
                        format!("it is false that {}", obligations[guard].text),
                    ));
                }
                _ if !self.board.is_finished() => return None,
                _ => {
                    return Some((
                        Verdict::Conditional,
                        format!("it rests on {}", obligations[guard].id),
                    ));
                }
            }
        }
        if self.established[index].is_some() {
            return Some((Verdict::Proved, String::new()));
        }
        let is_unsound = |it: &&Cycle| it.breaker == Breaker::Unsound && it.checks.contains(&index);
        if let Some(cycle) = self.cycles.iter().find(is_unsound) {
            let members = listed(cycle.checks.iter().map(|&it| obligations[it].id.clone()));
            return Some((
                Verdict::Unknown,
                format!("an unsound cycle of {members}: {}", cycle.reason),
            ));
        }
        let open = outcome.rests_on.iter().filter(|&&other| self.established[other].is_none());
        let open = listed(open.map(|&other| obligations[other].id.clone()));
        let more = if outcome.unlisted > 0 { ", among others" } else { "" };
        self.board
            .is_finished()
            .then(|| (Verdict::Conditional, format!("it rests on {open}{more}")))
    }
}

/// What to strengthen.
fn weakness(obligation: &Obligation, trace: &Trace, calls: u32) -> String {
    let callees = trace.steps.iter().filter_map(|step| match &step.event {
        Event::Call(operation) if !step.path.is_empty() => {
            Some(format!("{}.{operation}", step.path.join(".")))
        }
        _ => None,
    });
    let mut seen = BTreeSet::new();
    let callees = listed(callees.filter(|callee| seen.insert(callee.clone())));
    let advice = match obligation.phase {
        _ if obligation.kind == Kind::Temporal && !callees.is_empty() => {
            format!("the contracts of {callees}")
        }
        Phase::Horizontal if !obligation.condition.is_empty() => {
            "the guarantees of the parts".to_owned()
        }
        Phase::Vertical if !obligation.condition.is_empty() => {
            "the clauses that it is stated to need".to_owned()
        }
        _ if trace.steps.iter().any(|step| step.event == Event::Tick) => {
            "the contracts of the parts that have no body".to_owned()
        }
        Phase::Horizontal if !callees.is_empty() => {
            format!("the contracts of {callees}, or an invariant")
        }
        _ if obligation.design.is_empty() => "the loop invariants".to_owned(),
        _ => format!("the invariants of {}", obligation.design),
    };
    let search = match calls {
        0 => "no real run was found to break it".to_owned(),
        1 => "no first call breaks it".to_owned(),
        _ => format!("no {calls} calls from the initial state break it"),
    };
    format!("{search}; strengthen {advice}")
}

/// Some names, and how many more there are.
pub fn listed(names: impl Iterator<Item = String>) -> String {
    const SHOWN: usize = 6;
    let names: Vec<_> = names.collect();
    match names.len().saturating_sub(SHOWN) {
        0 => names.join(", "),
        more => format!("{} and {more} more", names[..SHOWN].join(", ")),
    }
}
