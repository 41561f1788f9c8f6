//! Breadth-first search of states. With many inputs it follows only some of their values, so a set
//! of states that seems closed is put to a solver before it is offered as an invariant.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use tenon_core::term::{Sort, Term, Terms};

use super::{Cell, Simulator, Stimulus};
use crate::check::Argument;
use crate::engine::portfolio::{Link, News};
use crate::solver::{Halt, Meter, Queries};
use crate::system::{Frames, Inputs, Parcel, Start, System};

/// The most successors of a state that are followed.
const MOST_CHOICES: usize = 256;
/// The most values that are stored.
const MOST_CELLS: usize = 1 << 25;
/// The most values in a set of states that is made an invariant.
const MOST_CLOSED: usize = 1 << 19;

/// Each state, with the one before it and the choice that led on.
type States = IndexMap<Vec<Cell>, (usize, usize), FxBuildHasher>;

/// Searches until no state is new.
pub fn run(system: System, link: &mut Link) -> Result<(), Halt> {
    let mut simulator = Simulator::new(&system, &[]);
    let choices = Stimulus::new(&system, &simulator).choices(MOST_CHOICES);
    let mut states = States::from_iter([(simulator.initial.clone(), (0, 0))]);
    let mut visited = 0;
    while let Some(state) = states.get_index(visited).map(|it| it.0.clone()) {
        for (choice, inputs) in choices.iter().enumerate() {
            simulator.step(&state, inputs);
            for target in link.open().into_iter().filter(|&it| simulator.reaches(it)) {
                let path = std::iter::successors(Some((visited, choice)), |&(at, _)| {
                    (at > 0).then(|| states[at])
                });
                let mut run: Inputs = path.map(|it| simulator.assignment(&choices[it.1])).collect();
                run.reverse();
                link.post(News::Reached(target, run))?;
            }
            if let Some(next) = simulator.next() {
                states.entry(next).or_insert((visited, choice));
            }
            link.spend(simulator.take_work())?;
        }
        if states.len() * (state.len() + 4) > MOST_CELLS {
            return Err(Halt::GaveUp);
        }
        visited += 1;
    }
    offer(system, &states, link)
}

fn offer(mut system: System, states: &States, link: &mut Link) -> Result<(), Halt> {
    let latches: Vec<_> = system.latches.keys().copied().collect();
    let has_arrays = latches.iter().any(|&it| matches!(system.terms.sort(it), Sort::Array(_)));
    if has_arrays || states.len() * latches.len() > MOST_CLOSED {
        return Err(Halt::GaveUp);
    }
    let closed = membership(&mut system.terms, &latches, states);
    let mut frames = Frames::new(&system, Start::Anywhere, Queries::FewHard)?;
    frames.assert(&system, &[closed], 0)?;
    let (goes_on, leaves) =
        (frames.at(&system, system.constraint, 0)?, frames.denied_at(&system, &[closed], 1)?);
    if frames.session.is_satisfiable(&[goes_on], &leaves, link)? {
        return Err(Halt::GaveUp);
    }
    let mut targets = vec![];
    for target in link.provable() {
        let reached = frames.at(&system, system.targets[target].reached, 0)?;
        targets.extend((!frames.session.is_satisfiable(&[reached], &[], link)?).then_some(target));
    }
    link.post(News::Unreachable(
        targets,
        Parcel::new(&system.terms, &[closed]),
        Argument::Induction(1),
    ))
}

/// That the state is one of `states`, as a decision diagram that tests the latches in turn.
fn membership(terms: &mut Terms, latches: &[Term], states: &States) -> Term {
    let mut rests: IndexMap<&[Cell], Term, FxBuildHasher> =
        states.keys().map(|it| (&it[..], Term::TRUE)).collect();
    for (at, &latch) in latches.iter().enumerate().rev() {
        let mut branches: IndexMap<&[Cell], Vec<Term>, FxBuildHasher> = IndexMap::default();
        for (state, rest) in rests {
            let value = terms.constant(state[at].value(terms.sort(latch)));
            let test = terms.equal(latch, value);
            branches.entry(&state[..at]).or_default().push(terms.and(test, rest));
        }
        let either = |(prefix, mut branches): (_, Vec<_>)| {
            branches.sort();
            (prefix, terms.any(branches))
        };
        rests = branches.into_iter().map(either).collect();
    }
    terms.any(rests.into_values())
}
