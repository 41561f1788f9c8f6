//! k-induction (Sheeran, Singh and Stålmarck), helped by the invariants that other engines find.

use tenon_core::term::Term;

use super::bmc::reachable;
use super::portfolio::{Link, News};
use crate::check::Argument;
use crate::solver::{Halt, Queries};
use crate::system::{Frames, Parcel, Start, System};

/// Tries ever deeper induction, and starts again whenever new invariants come.
pub fn run(mut system: System, link: &mut Link) -> Result<(), Halt> {
    let mut step = Frames::new(&system, Start::Anywhere, Queries::FewHard)?;
    let mut base = Frames::new(&system, Start::Initial, Queries::FewHard)?;
    let (mut invariants, mut depth, mut cleared) = (vec![], 0, 0);
    loop {
        let new = link.new_invariants(&mut system.terms);
        if !new.is_empty() {
            invariants.extend(new);
            step = Frames::new(&system, Start::Anywhere, Queries::FewHard)?;
            step.assert(&system, &invariants, 0)?;
            depth = 0;
        }
        step.assert(&system, &[system.constraint], depth)?;
        depth += 1;
        step.assert(&system, &invariants, depth)?;
        let targets = inductive(&system, &mut step, depth, link)?;
        if targets.is_empty() {
            continue;
        }
        while cleared < depth {
            while let Some(reached) = reachable(&system, &mut base, &link.open(), cleared, link)? {
                let inputs = base.inputs(&system, cleared);
                reached
                    .into_iter()
                    .try_for_each(|at| link.post(News::Reached(at, inputs.clone())))?;
            }
            base.assert(&system, &[system.constraint], cleared)?;
            cleared += 1;
        }
        if targets.iter().all(|target| link.provable().contains(target)) {
            link.post(News::Unreachable(targets, Parcel::default(), Argument::Induction(depth)))?;
        }
    }
}

/// The greatest set of open targets that no run reaches after `depth` steps that reach none.
fn inductive(
    system: &System,
    step: &mut Frames,
    depth: usize,
    link: &mut Link,
) -> Result<Vec<usize>, Halt> {
    let mut targets = link.provable();
    if targets.is_empty() {
        return Err(Halt::GaveUp);
    }
    while !targets.is_empty() {
        let formulas: Vec<_> = targets.iter().map(|&at| system.targets[at].reached).collect();
        let mut before: Vec<Term> = vec![];
        for frame in 0..depth {
            before.extend(step.denied_at(system, &formulas, frame)?);
        }
        let any_of = step.all_at(system, &formulas, depth)?;
        if !step.session.is_satisfiable(&before, &any_of, link)? {
            break;
        }
        let count = targets.len();
        targets.retain(|&at| {
            step.value(system.targets[at].reached, depth).is_none_or(|it| !it.is_true())
        });
        if targets.len() == count {
            return Err(Halt::GaveUp);
        }
    }
    Ok(targets)
}
