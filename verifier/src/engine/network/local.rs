//! Component invariants. For each place, guesses about the part's data are weakened until every
//! move keeps them all, as in Houdini (Flanagan and Leino).

use std::collections::BTreeSet;

use tenon_core::term::Term;

use super::guess::{self, Ladder, constants};
use crate::Fault;
use crate::check::network::{MOVE_BUDGET, Shape, sides};
use crate::solver::{Answer, Solver, Substitution, Work};

/// About what one query costs.
const QUERY_WORK: Work = 2000;
/// How many constants of other parts the bounds of a part's data are also drawn from.
const MOST_PASSED: usize = 48;

/// An invariant for each of `shapes`, which all together are inductive; none where work ran out.
pub fn invariants(
    solver: &mut Solver,
    shapes: &[&Shape],
    mut allowance: Work,
) -> Result<Vec<Option<Term>>, Fault> {
    let mut links = vec![vec![]; shapes.len()];
    for (at, shape) in shapes.iter().enumerate() {
        shape.sides.iter().for_each(|&side| links[side].push(at));
    }
    // A value may be passed on, so its bounds may be written in any part that is joined to others.
    let is_joined = |at: usize| !links[at].is_empty() || !shapes[at].sides.is_empty();
    let joined = (0..shapes.len()).filter(|&it| is_joined(it));
    let passed: BTreeSet<_> = joined.flat_map(|it| constants(&solver.terms, shapes[it])).collect();
    let mut guesses = vec![None; shapes.len()];
    let mut pending = BTreeSet::from_iter(0..shapes.len());
    let mut fresh = 0;
    while let Some(at) = pending.pop_first() {
        if at == fresh {
            let more = passed.iter().take(if is_joined(at) { MOST_PASSED } else { 0 });
            let is_part = shapes[at].sides.is_empty();
            let guess = || {
                if is_part { guess::ladders(&mut solver.terms, shapes[at], more) } else { vec![] }
            };
            (guesses[at], fresh) = ((allowance > 0).then(guess), fresh + 1);
        }
        let sides = sides(shapes, at);
        let count = |guesses: &[Option<Vec<Ladder>>], side: usize| {
            guesses[side].iter().flatten().map(Vec::len).sum::<usize>()
        };
        let before: Vec<_> = sides.iter().map(|it| (it.0, count(&guesses, it.0))).collect();
        if !weaken(solver, (shapes[at], sides), &mut guesses, &mut allowance)? {
            before.iter().for_each(|it| guesses[it.0] = None);
        }
        for (side, _) in before.into_iter().filter(|it| it.1 != count(&guesses, it.0)) {
            pending.extend(links[side].iter().chain([&side]).filter(|&&it| it != at));
        }
    }
    Ok(guesses.iter().map(|it| Some(solver.terms.all(in_force(it.as_ref()?)))).collect())
}

fn in_force(ladders: &[Ladder]) -> impl Iterator<Item = Term> {
    ladders.iter().filter_map(|it| it.last().copied())
}

/// Drops guesses about `sides` until each change of `shape` keeps the rest; says whether it got there.
fn weaken(
    solver: &mut Solver,
    (shape, mut sides): (&Shape, Vec<(usize, Substitution)>),
    guesses: &mut [Option<Vec<Ladder>>],
    allowance: &mut Work,
) -> Result<bool, Fault> {
    let (mut kept_by, mut at) = (0, 0);
    while kept_by < shape.changes.len() {
        let (terms, mut conjuncts) = (&mut solver.terms, vec![]);
        for (side, renaming) in &mut sides {
            let own = guesses[*side].iter().flat_map(|it| in_force(it));
            conjuncts.extend(own.map(|it| renaming.apply(terms, it)));
        }
        let (mut after, invariant) = (shape.changes[at].after(shape), terms.all(conjuncts.clone()));
        let before = shape.before(terms, at, invariant);
        let changed = |it| Some(after.apply(terms, it)).filter(|&new| new != it);
        let changed: Vec<_> = conjuncts.into_iter().filter_map(changed).collect();
        let kept = terms.all(changed);
        let lost = terms.not(kept);
        let formula = terms.and(before, lost);
        if formula == Term::FALSE {
            (kept_by, at) = (kept_by + 1, (at + 1) % shape.changes.len());
            continue;
        }
        *allowance = allowance.saturating_sub(QUERY_WORK);
        if *allowance == 0 {
            return Ok(false);
        }
        match solver.check(formula, MOVE_BUDGET)? {
            Answer::Unknown => return Ok(false),
            Answer::Unsatisfiable => (kept_by, at) = (kept_by + 1, (at + 1) % shape.changes.len()),
            Answer::Satisfiable(model) => {
                let (terms, mut value) = (&mut solver.terms, model.valuation());
                for (side, renaming) in &mut sides {
                    let mut is_lost = |guess: &mut Term| {
                        let guess = renaming.apply(terms, *guess);
                        let kept = after.apply(terms, guess);
                        !value(terms, kept).is_true()
                    };
                    let ladders = guesses[*side].iter_mut().flatten();
                    ladders.for_each(|ladder| while ladder.pop_if(&mut is_lost).is_some() {});
                }
                kept_by = 0;
            }
        }
    }
    Ok(true)
}
