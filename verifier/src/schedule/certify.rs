//! From a model to its certificate: the verdict first, and then evidence for Coq.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use tenon_core::program::Kind;
use tenon_core::system::{Component, Model};

use super::worker::{Reply, Request};
use super::{Options, POLL, Run, Verdict, consult};
use crate::certify::{Certificate, Refusal, admit};
use crate::plan::Plan;

/// Certifies that the system `design`, or else the only one in `model`, cannot deadlock.
pub fn certify(
    mut model: Model,
    design: Option<&str>,
    options: &Options,
    cancel: &AtomicBool,
) -> Result<Certificate, Refusal> {
    let started = Instant::now();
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
    let plan = Arc::new(Plan::new(model, &[Kind::Deadlock]));
    prove(&plan, options, cancel)?;
    let claim = plan.problem.claims.iter().position(|it| it.network.is_some());
    let request =
        Request::Certify(claim.ok_or_else(|| Refusal::Internal("no claim was planned".into()))?);
    let options =
        Options { timeout: options.timeout.saturating_sub(started.elapsed()), ..options.clone() };
    match consult(&plan, request, &options, cancel).map_err(Refusal::Undecided)? {
        Reply::Certified(Some(certificate)) => Ok(certificate),
        Reply::Certified(None) => Err(Refusal::Undecided(
            "there is no deadlock, but neither invariants nor a search of the states show it to Coq".into(),
        )),
        Reply::Fault(fault) => Err(Refusal::Internal(fault.0)),
        _ => Err(Refusal::Internal("the worker gave no certificate".into())),
    }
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
