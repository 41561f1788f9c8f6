//! Decides goals of a network.

mod unfold;

use super::{Job, Update, portfolio};
use crate::Fault;
use crate::claim::{Linked, Problem};

/// Works on `job` with up to `cores` cores, and tells `publish` each finding as it comes.
pub fn work(
    problem: &Problem,
    linked: &Linked,
    job: &Job,
    cores: usize,
    publish: &mut dyn FnMut(Update),
) -> Result<(), Fault> {
    let claim = &problem.claims[job.claim];
    let whole =
        unfold::unfold(problem.program.clone(), claim, linked, tenon_core::term::Term::TRUE);
    portfolio::work(&whole, &Job { claim: 0, ..job.clone() }, cores, publish)
}
