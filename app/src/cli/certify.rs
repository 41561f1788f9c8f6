//! `tenon certify`.

use std::sync::atomic::AtomicBool;
use std::time::Instant;

use tenon_core::program::Kind;
use tenon_core::system::Model;
use tenon_verifier::{Acceptance, Refusal, certify};

use super::arguments::Certify;
use super::verify::within;
use super::{Failure, print};
use crate::report::plain;

/// Writes a certificate, has Coq check it, and gives the exit code.
pub fn run(arguments: &Certify) -> Result<u8, Failure> {
    let (started, never) = (Instant::now(), AtomicBool::new(false));
    let mut options = arguments.limits.options(&arguments.file)?;
    let limit = options.timeout;
    let left = || limit.saturating_sub(started.elapsed());
    let refuse = |why: &str, code| print(&plain(&format!("no certificate: {why}"))).map(|()| code);
    let (reading, file) = (arguments.reading.clone(), arguments.file.clone());
    let Some(model) = within(left(), move || reading.system(&[file]))? else {
        return refuse("the time ran out while the input was read", 3);
    };
    options.timeout = left();
    let systems = model.components.iter().filter(|it| it.network.is_some());
    let (system, others) = (String::from_iter(systems.map(|it| &*it.name)), other_claims(&model));
    let certificate = match certify(model, None, &options, &never) {
        Ok(certificate) => certificate,
        Err(Refusal::Refuted(why)) => return refuse(&why, 1),
        Err(Refusal::Undecided(why)) => return refuse(&why, 3),
        Err(Refusal::Unsupported(fault)) => {
            return Err(Failure::in_file(&arguments.file, vec![fault]));
        }
        Err(Refusal::NoSubject(why)) => {
            return Err(Failure::Usage(format!("{}: {why}", arguments.file.display())));
        }
        Err(Refusal::Internal(cause)) => return Err(Failure::Internal(cause)),
    };
    let folder = arguments.output.display();
    let unwritten = |error| Failure::Usage(format!("cannot write to {folder}: {error}"));
    certificate.write(&arguments.output).map_err(unwritten)?;
    print(&plain(&format!("wrote {folder}: no deadlock in {system}, by {}", certificate.summary)))?;
    if !others.is_empty() {
        print(&format!("not certified: {}", others.join(", ")))?;
    }
    if arguments.no_check {
        return Ok(0);
    }
    let unchecked = |error| Failure::Internal(format!("cannot run coqc: {error}"));
    let (said, code) = match certificate.check(left(), &never).map_err(unchecked)? {
        Acceptance::Accepted => ("Coq accepted `deadlock_free`, with no assumptions", 0),
        Acceptance::NoCoq => ("not checked: coqc is not installed", 0),
        Acceptance::Unfinished => ("not checked: the time ran out before Coq had finished", 3),
        Acceptance::Rejected(message) => {
            return Err(Failure::Internal(format!("Coq rejected the certificate: {message}")));
        }
    };
    print(said).map(|()| code)
}

/// What `model` claims beyond the theorem.
fn other_claims(model: &Model) -> Vec<&'static str> {
    let networks = || model.components.iter().filter_map(|it| it.network.as_ref());
    let mut invariants = networks().flat_map(|it| &it.invariants);
    let claims = [
        ("strict deadlocks", networks().any(|it| it.strict)),
        ("progress", networks().any(|it| it.progress.is_some())),
        ("invariants and ranges", invariants.any(|&it| model.program[it].kind != Kind::Runtime)),
        ("temporal contracts", model.components.iter().any(|it| it.temporal.is_some())),
    ];
    claims.into_iter().filter(|it| it.1).map(|it| it.0).collect()
}
