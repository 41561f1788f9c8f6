//! Bounded model checking: asks for a run of one step, then of two, and so on. The run that it
//! finds is a shortest one.

use tenon_core::term::Term;

use super::portfolio::{Link, News};
use crate::check::Argument;
use crate::solver::{Halt, Meter, Queries};
use crate::system::{Frames, Parcel, Start, System};

/// Deeper than this, the unrolling takes more memory than it is worth.
const MOST_TERMS: usize = 20_000_000;

/// Looks for ever longer runs.
pub fn run(system: System, link: &mut Link) -> Result<(), Halt> {
    let mut frames = Frames::new(&system, Start::Initial, Queries::FewHard)?;
    let mut reported = 0;
    for frame in 0_usize.. {
        while let Some(reached) = reachable(&system, &mut frames, &link.open(), frame, link)? {
            let inputs = frames.inputs(&system, frame);
            reached.into_iter().try_for_each(|at| link.post(News::Reached(at, inputs.clone())))?;
        }
        let steps = frame + 1;
        if steps > reported + reported / 8 {
            link.post(News::Clear(link.open(), steps))?;
            reported = steps;
        }
        frames.assert(&system, &[system.constraint], frame)?;
        let may_end = steps.is_power_of_two() && system.constraint != Term::TRUE;
        if may_end && !frames.session.is_satisfiable(&[], &[], link)? {
            let argument = Argument::Exhaustion(steps);
            return link.post(News::Unreachable(link.provable(), Parcel::default(), argument));
        }
        if frames.session.terms.size() > MOST_TERMS {
            break;
        }
    }
    Err(Halt::GaveUp)
}

/// Those of `targets` that some run reaches in `frame`, unless no run reaches any.
pub fn reachable(
    system: &System,
    frames: &mut Frames,
    targets: &[usize],
    frame: usize,
    link: &mut Link,
) -> Result<Option<Vec<usize>>, Halt> {
    let formulas: Vec<_> = targets.iter().map(|&at| system.targets[at].reached).collect();
    let size = frames.session.terms.size();
    let mut any_of = frames.all_at(system, &formulas, frame)?;
    link.prepay(20 + (frames.session.terms.size() - size) as u64 / 4);
    any_of.retain(|&it| it != Term::FALSE);
    if any_of.is_empty() || !frames.session.is_satisfiable(&[], &any_of, link)? {
        link.spend(0)?;
        return Ok(None);
    }
    let is_reached = |&at: &usize| {
        frames.value(system.targets[at].reached, frame).is_some_and(|it| it.is_true())
    };
    let reached: Vec<_> = targets.iter().copied().filter(is_reached).collect();
    if reached.is_empty() { Err(Halt::GaveUp) } else { Ok(Some(reached)) }
}
