//! Generates invariants. It guesses the strongest facts of a few shapes that hold in the states
//! seen so far, and adds each state that shows them not to be inductive, until none is left
//! (symbolic abstraction, after Reps, Sagiv and Yorsh).

mod features;
mod logic;
mod numbers;

use rustc_hash::FxHashSet;
use tenon_core::term::Term;

use super::portfolio::{Link, News};
use super::search::{Cell, Simulator, Stimulus};
use crate::solver::{Halt, Meter, Queries};
use crate::system::{Frames, Parcel, Start, System};
use features::{Features, Stage};
use logic::Logic;
use numbers::Numbers;

/// The number and the length of the runs that give the first states.
const RUNS: usize = 24;
const RUN_LENGTH: usize = 16;
/// How far a state from the solver is followed.
const FOLLOWED: usize = 6;
/// After this many queries the solver starts afresh, without the guesses that have been dropped.
const QUERIES: usize = 40;

/// Posts ever richer invariants.
pub fn run(mut system: System, link: &mut Link) -> Result<(), Halt> {
    let features = Features::of(&mut system);
    let mut frames = Frames::new(&system, Start::Anywhere, Queries::ManySmall)?;
    let mut known = features.at_start(&mut system);
    let mut posted = 0;
    for stage in features.stages(&mut system) {
        let mut guess = Guess::new(&system, features.started, stage);
        for _ in 0..RUNS {
            guess.follow(guess.simulator.initial.clone(), RUN_LENGTH, link)?;
        }
        let facts = refine(&mut system, &mut frames, &known, &mut guess, link)?;
        known.extend(facts);
        if known.len() > posted {
            link.post(News::Invariants(Parcel::new(&system.terms, &known[posted..])))?;
            posted = known.len();
        }
    }
    Err(Halt::GaveUp)
}

/// Weakens `guess` until it is inductive, and gives what it adds to `known`.
fn refine(
    system: &mut System,
    frames: &mut Frames,
    known: &[Term],
    guess: &mut Guess,
    link: &mut Link,
) -> Result<Vec<Term>, Halt> {
    let old: FxHashSet<_> = known.iter().copied().chain([Term::TRUE]).collect();
    let (latches, inputs): (Vec<_>, _) =
        (system.latches.keys().copied().collect(), system.inputs());
    let mut last = vec![];
    for query in 0_usize.. {
        if query.is_multiple_of(QUERIES) {
            frames.restart()?;
            frames.assert(system, &[known, &[system.constraint]].concat(), 0)?;
        }
        let mut facts = guess.facts(system);
        facts.retain(|fact| !old.contains(fact));
        link.prepay(10 + 2 * facts.len() as u64);
        let (before, after) =
            (frames.all_at(system, &facts, 0)?, frames.denied_at(system, &facts, 1)?);
        if facts.is_empty() || !frames.session.is_satisfiable(&before, &after, link)? {
            return Ok(facts);
        }
        if std::mem::replace(&mut last, facts) == last {
            break;
        }
        let [state, step] = [&latches, &inputs].map(|variables| {
            let model = frames.assignment(system, variables, 0);
            let variables = variables.iter().filter_map(|&it| system.terms.variable_of(it));
            variables.map(|var| Cell::new(model.get(&system.terms, var))).collect::<Vec<_>>()
        });
        guess.simulator.step(&state, &step);
        let next = guess.simulator.next().ok_or(Halt::GaveUp)?;
        guess.follow(next, FOLLOWED, link)?;
    }
    Err(Halt::GaveUp)
}

/// What holds in the states that have been seen, once the system has started.
struct Guess {
    simulator: Simulator,
    stimulus: Stimulus,
    started: Term,
    atoms: usize,
    logic: Logic,
    /// For each guard, with its position among the watched terms.
    numbers: Vec<(Term, usize, Numbers)>,
    measures: usize,
}

impl Guess {
    fn new(system: &System, started: Term, stage: Stage) -> Self {
        let watched = [&[started][..], &stage.atoms, &stage.measures, &stage.guards].concat();
        let simulator = Simulator::new(system, &watched);
        let (atoms, measures) = (stage.atoms.len(), stage.measures.len());
        let guards = stage.guards.iter().zip(1 + atoms + measures..);
        Self {
            stimulus: Stimulus::new(system, &simulator),
            numbers: guards.map(|(&guard, at)| (guard, at, Numbers::new(system, &stage))).collect(),
            logic: Logic::new(stage.atoms, stage.paired),
            simulator,
            started,
            atoms,
            measures,
        }
    }

    /// Takes in `state` and some of the states after it.
    fn follow(&mut self, mut state: Vec<Cell>, steps: usize, link: &mut Link) -> Result<(), Halt> {
        self.stimulus.change_habits();
        for _ in 0..steps {
            let next = self.stimulus.step(&mut self.simulator, &state);
            let seen: Vec<_> = self.simulator.watched().collect();
            let mut work = 1 + self.atoms as u64 / 100;
            if seen[0].is_true() {
                self.logic.add(&seen[1..][..self.atoms]);
                for (_, _, numbers) in self.numbers.iter_mut().filter(|it| seen[it.1].is_true()) {
                    work += numbers.add(&seen[1 + self.atoms..][..self.measures]);
                }
            }
            link.spend(work + self.simulator.take_work())?;
            let Some(next) = next else { break };
            state = next;
        }
        Ok(())
    }

    fn facts(&mut self, System { terms, .. }: &mut System) -> Vec<Term> {
        let mut facts = self.logic.facts(terms);
        let mut unguarded = FxHashSet::default();
        for (guard, _, numbers) in &mut self.numbers {
            let mut found = numbers.facts(terms);
            found.retain(|&fact| !unguarded.contains(&fact));
            unguarded.extend(found.iter().copied().filter(|_| *guard == Term::TRUE));
            facts.extend(found.into_iter().map(|fact| terms.implies(*guard, fact)));
        }
        facts.into_iter().map(|fact| terms.implies(self.started, fact)).collect()
    }
}
