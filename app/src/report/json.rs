//! The result of a run as one JSON object.

use serde_json::{Map, Value, json};
use tenon_core::program::Event;
use tenon_core::run::{Step, Trace};
use tenon_core::source::Origin;
use tenon_verifier::{Obligation, Outcome};

use super::Finished;

/// The version of the object's format.
const VERSION: u32 = 1;

/// The object, on one line.
pub fn json(run: &Finished<'_>) -> String {
    let assumptions: Vec<_> = run.plan.assumptions().iter().map(|it| &it.text).collect();
    let checks: Vec<_> = run.checks().map(|(it, outcome)| check(run, it, outcome)).collect();
    let object = json!({
        "version": VERSION,
        "verdict": run.verdict,
        "reason": run.reason,
        "seconds": run.seconds,
        "assumptions": assumptions,
        "checks": checks,
    });
    object.to_string()
}

fn check(run: &Finished<'_>, obligation: &Obligation, outcome: &Outcome) -> Value {
    let all = run.plan.obligations();
    let rests_on: Vec<_> = outcome.rests_on.iter().map(|&index| &all[index].id).collect();
    json!({
        "id": obligation.id,
        "kind": obligation.kind,
        "phase": obligation.phase,
        "text": obligation.text,
        "position": position(run, &obligation.origin),
        "verdict": outcome.verdict,
        "reason": outcome.reason,
        "engine": outcome.engine,
        "seconds": outcome.seconds,
        "cached": false,
        "rests_on": rests_on,
        "assumptions": outcome.assumptions,
        "trace": outcome.trace.as_deref().map(|it| trace(run, it)),
    })
}

fn position(run: &Finished<'_>, origin: &Origin) -> Value {
    let at = run.locator.position(origin);
    json!({"file": at.file.to_string_lossy(), "line": at.line, "column": at.column})
}

fn trace(run: &Finished<'_>, trace: &Trace) -> Value {
    let steps: Vec<_> = trace.steps.iter().map(|it| step(run, it)).collect();
    json!({"length": steps.len(), "repeats_from": trace.repeats_from, "steps": steps})
}

fn step(run: &Finished<'_>, step: &Step) -> Value {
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
    json!({
        "event": event,
        "name": name,
        "instance": step.path.join("."),
        "position": step.origin.as_ref().map(|it| position(run, it)),
        "time": step.time,
        "values": values,
        "chosen": chosen,
    })
}
