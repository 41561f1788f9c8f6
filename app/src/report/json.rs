//! The result of a run as one JSON object.

use serde_json::{Map, Value, json};
use tenon_core::network::Blocked;
use tenon_core::program::Event;
use tenon_core::run::{Step, Trace};
use tenon_core::source::Origin;
use tenon_verifier::{Breaker, Cycle, Invariants, Obligation, Outcome};

use super::{Finished, Locator};
use crate::session::{cycle_condition, cycle_verdict};

/// The version of the object's format.
pub const VERSION: u32 = 1;

/// The object, on one line.
pub fn json(run: &Finished<'_>) -> String {
    let assumptions: Vec<_> = run.plan.assumptions().iter().map(|it| &it.text).collect();
    let checks: Vec<_> = run.checks().map(|(it, outcome)| check(run, it, outcome)).collect();
    let invariants: Map<_, _> =
        run.invariants().into_iter().map(|(of, all)| (of.to_owned(), invariants(all))).collect();
    let object = json!({
        "version": VERSION,
        "verdict": run.verdict,
        "reason": run.reason,
        "seconds": run.seconds,
        "assumptions": assumptions,
        "checks": checks,
        "cycles": run.report.cycles.iter().map(|it| cycle(run, it)).collect::<Vec<_>>(),
        "invariants": invariants,
    });
    object.to_string()
}

fn cycle(run: &Finished<'_>, cycle: &Cycle) -> Value {
    let (breaker, delayed, first_mover): (_, &[_], &[_]) = match &cycle.breaker {
        Breaker::Delay(edges) => ("delay", edges, &[]),
        Breaker::FirstMover(premises) => ("first_mover", &[], premises),
        Breaker::Pending => ("pending", &[], &[]),
        Breaker::Unsound => ("unsound", &[], &[]),
    };
    json!({
        "members": ids(run, &cycle.checks),
        "condition": cycle_condition(run.plan, cycle),
        "breaker": breaker,
        "delayed": delayed.iter().map(|it| ids(run, &[it.0, it.1])).collect::<Vec<_>>(),
        "rests_on": ids(run, first_mover),
        "verdict": cycle_verdict(run.report, cycle),
        "reason": cycle.reason,
    })
}

fn ids<'a>(run: &Finished<'a>, checks: &[usize]) -> Vec<&'a str> {
    checks.iter().map(|&index| &*run.plan.obligations()[index].id).collect()
}

fn invariants(all: &Invariants) -> Value {
    let told = all.told.iter().map(
        |it| json!({"kind": it.kind, "text": super::invariants::text(all, it), "alike": it.alike}),
    );
    json!({"told": told.collect::<Vec<_>>(), "untold": all.untold})
}

fn check(run: &Finished<'_>, obligation: &Obligation, outcome: &Outcome) -> Value {
    json!({
        "id": obligation.id,
        "kind": obligation.kind,
        "phase": obligation.phase,
        "owner": obligation.owner,
        "condition": obligation.condition,
        "text": obligation.text,
        "position": position(&run.locator, &obligation.origin),
        "verdict": outcome.verdict,
        "reason": outcome.reason,
        "engine": outcome.engine,
        "seconds": outcome.seconds,
        "cached": false,
        "rests_on": ids(run, &outcome.rests_on),
        "delayed": ids(run, &outcome.delayed),
        "rests_on_unlisted": outcome.unlisted,
        "assumptions": outcome.assumptions,
        "trace": outcome.trace.as_deref().map(|it| trace(&run.locator, it)),
    })
}

pub fn position(locator: &Locator, origin: &Origin) -> Value {
    let at = locator.position(origin);
    json!({"file": at.file.to_string_lossy(), "line": at.line, "column": at.column})
}

pub fn trace(locator: &Locator, trace: &Trace) -> Value {
    let steps: Vec<_> = trace.steps.iter().map(|it| step(locator, it)).collect();
    let blocked: Vec<_> = trace.blocked.iter().map(blocked).collect();
    json!({"length": steps.len(), "repeats_from": trace.repeats_from, "steps": steps, "stuck": trace.stuck, "blocked": blocked})
}

fn blocked(blocked: &Blocked) -> Value {
    json!({"interaction": blocked.action, "reason": blocked.reason(), "blockers": blocked.blockers})
}

fn step(locator: &Locator, step: &Step) -> Value {
    let (event, name) = match &step.event {
        Event::Start => ("start", None),
        Event::Call(operation) => ("call", Some(operation)),
        Event::Return(operation) => ("return", Some(operation)),
        Event::Connector { name, .. } => ("connector", Some(name)),
        Event::Action(name) => ("action", Some(name)),
        Event::Tick => ("tick", None),
        Event::Line => ("line", None),
        Event::Failure(text) => ("failure", Some(text)),
    };
    let values: Map<_, _> =
        step.values.iter().map(|it| (it.name.clone(), json!(it.value))).collect();
    let chosen: Vec<_> = step.values.iter().filter(|it| it.arbitrary).map(|it| &it.name).collect();
    let ports: Map<_, _> = step.takers.iter().map(|it| (it.part.clone(), json!(it.port))).collect();
    json!({
        "event": event,
        "name": name,
        "instance": step.path.join("."),
        "position": step.origin.as_ref().map(|it| position(locator, it)),
        "time": step.time,
        "values": values,
        "chosen": chosen,
        "ports": ports,
    })
}
