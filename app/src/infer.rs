//! Inferred contracts, as text that has been verified again.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use tenon_core::program::{Data, Kind};
use tenon_core::term::{Term, Value};
use tenon_lang::contract::Printer;
use tenon_project::document::{Contract, Document};
use tenon_project::elaborate::{self, elaborate};
use tenon_verifier::{Inference, Options, Plan, Promise, Run, Verdict};

/// A contract that the parts of a composite imply.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Inferred {
    /// A name that the operation does not use yet.
    pub name: String,
    /// The postcondition.
    pub post: String,
}

/// The strongest postcondition and the time bounds of an operation of a composite.
pub fn infer(
    document: &Document,
    reading: &elaborate::Options,
    design: &str,
    operation: &str,
    options: &Options,
    cancel: &AtomicBool,
) -> Result<Vec<Inferred>, String> {
    let started = Instant::now();
    let reading = elaborate::Options { top: Some(design.to_owned()), ..reading.clone() };
    let inference =
        tenon_verifier::infer(&plan(document, &reading)?, design, operation, options, cancel)?;
    let mut found = written(&inference)?;

    let mut adopted = document.clone();
    let owner = adopted.designs.get_mut(design).ok_or("there is no such design")?;
    let declared = Arc::make_mut(owner).operations.get_mut(operation);
    let contracts = &mut declared.ok_or("declare the operation in the composite first")?.contracts;
    for Inferred { name, post } in &mut found {
        let numbered = (2..).map(|number| format!("{name}{number}"));
        let mut names = [name.clone()].into_iter().chain(numbered);
        *name = names.find(|name| !contracts.contains_key(name)).unwrap_or_default();
        contracts.insert(name.clone(), Contract { post: post.clone(), ..Contract::default() });
    }
    let plan = Arc::new(plan(&adopted, &reading)?);
    let timeout = options.timeout.saturating_sub(started.elapsed());
    let run = Run::start(plan.clone(), Options { timeout, ..options.clone() }, || {});
    while !run.wait(Duration::from_millis(20)) {
        if cancel.load(Ordering::Relaxed) {
            return Err("cancelled".into());
        }
    }
    let report = run.report();
    for Inferred { name, post } in &found {
        let mut checks = plan.obligations().iter().zip(&report.checks);
        let own = checks
            .find(|(it, _)| it.design == design && it.operation == operation && it.name == *name);
        // A part that breaks its own contracts takes nothing from what those contracts imply.
        match own
            .and_then(|(_, outcome)| outcome.as_ref())
            .map_or(Verdict::Unknown, |it| it.verdict)
        {
            Verdict::Proved | Verdict::Conditional => {}
            verdict => return Err(format!("`{post}` is {verdict} when it is verified again")),
        }
    }
    Ok(found)
}

fn plan(document: &Document, reading: &elaborate::Options) -> Result<Plan, String> {
    let model = elaborate(document, reading);
    let model = model
        .map_err(|faults| faults.into_iter().map(|it| it.message).next().unwrap_or_default())?;
    Ok(Plan::new(model, &[Kind::Contract]))
}

fn written(inference: &Inference) -> Result<Vec<Inferred>, String> {
    let member = |term: Term, value: &Value| {
        inference.scalars.iter().find_map(|scalar| match scalar {
            Data::Enum(own, names) if *own == term => {
                let found = names.members.iter().find(|it| Some(&it.1) == value.signed().as_ref());
                found.map(|it| it.0.clone())
            }
            _ => None,
        })
    };
    let printer = Printer { terms: &inference.terms, member: &member };
    let promises = &inference.postcondition;
    let line = |it: &Promise| printer.implication(&it.when, it.then, promises.len() == 1);
    let lines: Option<Vec<_>> = promises.iter().map(line).collect();
    let post = lines.ok_or("the postcondition cannot be written as a contract")?.join("\n&& ");
    let post = if post.is_empty() { "true".to_owned() } else { post };
    let name = if inference.strongest { "strongest" } else { "implied" };

    let least = Some(&inference.least_time).filter(|it| it.bits() > 0);
    let bounds = match (least, &inference.greatest_time) {
        (Some(least), Some(greatest)) if least == greatest => vec![("==", least)],
        (least, greatest) => least
            .map(|it| (">=", it))
            .into_iter()
            .chain(greatest.iter().map(|it| ("<=", it)))
            .collect(),
    };
    let bounds: Vec<_> =
        bounds.iter().map(|(sign, time)| format!("postTime {sign} preTime + {time}")).collect();
    let timing = Inferred { name: "timing".into(), post: bounds.join(" && ") };
    let all = [Inferred { name: name.into(), post }, timing];
    Ok(all.into_iter().filter(|it| !it.post.is_empty()).collect())
}
