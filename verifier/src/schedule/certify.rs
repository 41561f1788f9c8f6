//! From a model to its certificate: the verdict first, and then evidence for Coq.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Instant;

use tenon_core::program::Kind;
use tenon_core::system::{Component, Model};

use super::worker::{Reply, Request};
use super::{Options, POLL, Run, Verdict, consult};
use crate::certify::{Certificate, Refusal, admit};
use crate::plan::Plan;

/// Planning recurses as deep as calls nest.
const PLANNER_STACK: usize = 256 << 20;

/// Certifies that the system `design`, or else the only one in `model`, cannot deadlock.
pub fn certify(
    model: Model,
    design: Option<&str>,
    options: &Options,
    cancel: &AtomicBool,
) -> Result<Certificate, Refusal> {
    let started = Instant::now();
    let left = || Options {
        timeout: options.timeout.saturating_sub(started.elapsed()),
        ..options.clone()
    };
    // A large model takes long to translate, and that must not hold up the timeout or Stop.
    let (design, (sender, planned)) = (design.map(str::to_owned), mpsc::channel());
    thread::Builder::new()
        .stack_size(PLANNER_STACK)
        .spawn(move || _ = sender.send(plan(model, design.as_deref())))
        .map_err(|error| Refusal::Internal(error.to_string()))?;
    let plan = loop {
        let refusal = match planned.recv_timeout(POLL) {
            Ok(plan) => break Arc::new(plan?),
            Err(RecvTimeoutError::Disconnected) => Refusal::Internal("planning crashed".into()),
            Err(_) if cancel.load(Ordering::Relaxed) => Refusal::Undecided("cancelled".into()),
            Err(_) if left().timeout.is_zero() => Refusal::Undecided("the time ran out".into()),
            Err(_) => continue,
        };
        return Err(refusal);
    };
    prove(&plan, &left(), cancel)?;
    let claim = plan.problem.claims.iter().position(|it| it.network.is_some());
    let request =
        Request::Certify(claim.ok_or_else(|| Refusal::Internal("no claim was planned".into()))?);
    match consult(&plan, request, &left(), cancel).map_err(Refusal::Undecided)? {
        Reply::Certified(Some(certificate)) => Ok(certificate),
        Reply::Certified(None) => Err(Refusal::Undecided(
            "there is no deadlock, but neither invariants nor a search of the states show it to Coq".into(),
        )),
        Reply::Fault(fault) => Err(Refusal::Internal(fault.0)),
        _ => Err(Refusal::Internal("the worker gave no certificate".into())),
    }
}

/// The checks that the certificate rests on, if it can cover the system.
fn plan(mut model: Model, design: Option<&str>) -> Result<Plan, Refusal> {
    let is_other = |it: &&mut Component| design.is_some_and(|design| it.design != design);
    model.components.iter_mut().filter(is_other).for_each(|it| it.network = None);
    // Whether each part can move again is no concern of the theorem.
    model
        .components
        .iter_mut()
        .filter_map(|it| it.network.as_mut())
        .for_each(|it| it.progress = None);
    let systems = model.components.iter().filter_map(|it| Some((&*it.name, it.network.as_ref()?)));
    match &Vec::from_iter(systems)[..] {
        [(_, network)] => admit(&model.program, network)?,
        [] if model.components.iter().any(|it| it.temporal.is_some()) => {
            let what = "messages, wires, hardware, abstract machines or a part on its own";
            return Err(Refusal::NoSubject(format!("a certificate cannot cover {what}")));
        }
        [] => {
            return Err(Refusal::NoSubject(
                "there is no system of state machines to certify".into(),
            ));
        }
        several => {
            let names = Vec::from_iter(several.iter().map(|it| it.0)).join(", ");
            return Err(Refusal::NoSubject(format!("name one system with --top: {names}")));
        }
    }
    Ok(Plan::new(model, &[Kind::Deadlock]))
}

fn prove(plan: &Arc<Plan>, options: &Options, cancel: &AtomicBool) -> Result<(), Refusal> {
    let run = Run::start(plan.clone(), options.clone(), || {});
    while !run.wait(POLL) {
        if cancel.load(Ordering::Relaxed) {
            run.stop();
        }
    }
    let report = run.report();
    if let Some(error) = &report.error {
        return Err(Refusal::Internal(error.clone()));
    }
    let checks = plan.obligations().iter().zip(&report.checks);
    let worst =
        checks.filter_map(|(check, it)| Some((check, it.as_ref()?))).min_by_key(|it| it.1.verdict);
    let said = worst.map(|(check, outcome)| {
        let reason = if outcome.reason.is_empty() { &check.text } else { &outcome.reason };
        format!("{} is {}: {reason}", check.id, outcome.verdict)
    });
    match report.verdict() {
        Verdict::Proved => Ok(()),
        Verdict::Refuted => Err(Refusal::Refuted(said.unwrap_or_default())),
        _ => Err(Refusal::Undecided(said.unwrap_or_default())),
    }
}
