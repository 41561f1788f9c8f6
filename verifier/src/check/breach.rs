//! Which watches a counterexample breaks, though they were not assumed when it was found.

use std::cell::Cell;

use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::program::ClauseId;
use tenon_core::run::{Interpreter, Stop};
use tenon_core::temporal::{Demand, Watch};
use tenon_core::term::{Term, Value, Var, Walker};

use super::Counterexample;
use crate::reach;
use crate::system::Watched;

/// How often the loop of a lasso may go round before all has come back to where it was.
const MOST_ROUNDS: usize = 24;

/// How a run breaks a watch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Breach {
    /// In a step before the one in which the goal fails; in any step, if the run is endless.
    Earlier,
    /// Only in the step in which the goal fails.
    Last,
    /// By going on for ever.
    Endless,
}

/// What was seen of a run.
pub struct Breaches {
    /// For each watch, how the run breaks it.
    pub each: Vec<Option<Breach>>,
    /// Whether that is certain. It is not for a lasso that has not come round in all variables.
    pub is_exact: bool,
}

/// Runs `run`, which breaks `goal` of `watched`, again with `watches` looking on.
pub fn breaches(
    watched: &Watched,
    goal: ClauseId,
    excluded: &[ClauseId],
    run: &Counterexample,
    watches: &[&Watch],
) -> Option<Breaches> {
    let (program, script, next) = (&watched.program, run.1.as_ref()?, Cell::new(0));
    let mut interpreter = Interpreter::new(program, |_: &_| {
        script.choices.get(next.replace(next.get() + 1)).cloned()
    });
    interpreter.watched.insert(goal);
    interpreter.excluded.extend(excluded);
    interpreter.run(watched.harness.setup).ok()?;
    let moves: Vec<_> = reach::distinct(watches.iter().flat_map(|it| it.moves.iter().copied()));
    let zero = |var: Var| Value::zero(program.terms.variable(var).ty.sort());
    let mut registers: FxHashMap<_, _> = moves.iter().map(|it| (it.0, zero(it.0))).collect();
    let conditions: Vec<Term> = reach::distinct(watches.iter().flat_map(|it| it.demand.terms()));
    let (mut truths, mut walker) = (Vec::<FxHashSet<Term>>::new(), Walker::default());
    // For each round of the loop: the state before it, and the position of its first step.
    let (mut rounds, mut first_choice, mut met, mut period) = (vec![], 0, vec![], None);
    let mut step = 0;
    while period.is_none() && rounds.len() <= MOST_ROUNDS {
        if let Some(start) = script.repeats_from.filter(|&it| step == it || step == script.steps) {
            first_choice = if rounds.is_empty() { next.get() } else { first_choice };
            next.set(first_choice);
            met.push(std::mem::take(&mut interpreter.seen));
            let state: Vec<_> = watched
                .state
                .iter()
                .map(|&it| interpreter.get(it))
                .chain(moves.iter().map(|it| registers[&it.0].clone()))
                .collect();
            period = rounds.iter().find(|it: &&(Vec<Value>, usize)| it.0 == state).map(|it| it.1);
            rounds.push((state, truths.len()));
            step = start;
            if period.is_some() {
                break;
            }
        } else if step == script.steps {
            break;
        }
        match interpreter.run(watched.harness.step) {
            Ok(()) if rounds.is_empty() || interpreter.seen.remove(&goal) => {}
            Err(Stop::Failed(_)) if step + 1 == script.steps => {}
            _ if rounds.len() > 1 => break,
            _ => return None,
        }
        interpreter.seen.remove(&goal);
        interpreter.trace.steps.clear();
        walker.forget();
        let mut read = |var| registers.get(&var).cloned().unwrap_or_else(|| interpreter.get(var));
        let mut value = |term| walker.walk(&program.terms, term, &mut read);
        truths.push(conditions.iter().copied().filter(|&it| value(it).is_true()).collect());
        registers = moves.iter().map(|&(var, next)| (var, value(next))).collect();
        step += 1;
    }
    let is_fair = met.iter().skip(1).all(|it| met[1].is_subset(it));
    let repeated = &truths
        [period.or(rounds.len().checked_sub(2).map(|it| rounds[it].1)).unwrap_or(truths.len())..];
    let recurs = |term: &Term| repeated.iter().any(|it| it.contains(term));
    let breach = |watch: &&Watch| match &watch.demand {
        Demand::Safe(holds) => truths.iter().position(|it| !it.contains(holds)).map(|at| {
            if at + 1 == truths.len() && rounds.is_empty() { Breach::Last } else { Breach::Earlier }
        }),
        Demand::Live { given, then } => {
            (given.iter().all(recurs) && !recurs(then)).then_some(Breach::Endless)
        }
        Demand::Reach(_) => None,
    };
    Some(Breaches {
        each: watches.iter().map(breach).collect(),
        is_exact: rounds.is_empty() || (period.is_some() && is_fair),
    })
}
