//! Property-directed reachability (Bradley's IC3, as Eén, Mishchenko and Brayton arrange it).
//!
//! Level `k` covers the states within `k` steps. A state there that leads to a target is excluded
//! by a lemma, after the same has been done for the states before it. Two equal levels are an
//! invariant.

mod arithmetic;
mod generalise;
mod levels;
mod predecessor;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use tenon_core::term::{Sort, Term};

use super::portfolio::{Link, News};
use crate::check::Argument;
use crate::solver::{Assignment, Halt, Queries};
use crate::system::{Frames, Inputs, Parcel, Start, System};
use levels::Level;
use predecessor::Widener;

/// A conjunction of literals over the latches, in the order of their handles.
type Cube = Vec<Term>;

struct Pdr<'a> {
    system: System,
    link: &'a mut Link,
    frames: Frames,
    levels: Vec<Level>,
    /// What other engines have shown.
    invariants: Vec<Term>,
    /// The queries since the solver last started afresh.
    queries: usize,
    is_bit_level: bool,
    /// Whether states that stand in the way of a stronger lemma are excluded too.
    is_thorough: bool,
    widener: Widener,
    initial: Assignment,
    /// Whether each literal so far holds initially.
    initially: FxHashMap<Term, bool>,
    /// How much use each literal has been of in recent lemmas.
    activity: FxHashMap<Term, f64>,
    bump: f64,
}

/// States from each of which a run leads to a target, through the `next` such set.
struct Obligation {
    cube: Cube,
    next: Option<usize>,
}

/// PDR that makes its lemmas quickly.
pub fn run(system: System, link: &mut Link) -> Result<(), Halt> {
    add_levels(system, link, false)
}

/// PDR on bits that works harder on each lemma. Neither kind is the better one on all systems.
pub fn run_thoroughly(system: System, link: &mut Link) -> Result<(), Halt> {
    if system.is_bit_level() { add_levels(system, link, true) } else { Err(Halt::GaveUp) }
}

/// Adds levels until the open targets are reached or excluded.
fn add_levels(system: System, link: &mut Link, is_thorough: bool) -> Result<(), Halt> {
    if system.sorts().iter().any(|sort| matches!(sort, Sort::Array(_))) {
        return Err(Halt::GaveUp);
    }
    let mut pdr = Pdr {
        frames: Frames::new(&system, Start::Anywhere, Queries::ManySmall)?,
        widener: Widener::new(&system)?,
        is_bit_level: system.is_bit_level(),
        initial: system.initial_state(),
        is_thorough,
        system,
        link,
        levels: vec![],
        invariants: vec![],
        queries: 0,
        initially: FxHashMap::default(),
        activity: FxHashMap::default(),
        bump: 1.0,
    };
    pdr.add_level()?;
    loop {
        let targets = pdr.clear_last_level()?;
        pdr.add_level()?;
        if let Some(level) = pdr.propagate()? {
            let lemmas = pdr.lemmas_from(level);
            let lemmas = Parcel::new(&pdr.system.terms, &lemmas);
            pdr.link.post(News::Unreachable(targets, lemmas, Argument::Induction(1)))?;
        } else if targets.len() > 1 && pdr.levels.len().is_power_of_two() {
            pdr.share_inductive_lemmas()?;
        }
    }
}

impl Pdr<'_> {
    /// Excludes the open targets from the last level, and says which they are.
    fn clear_last_level(&mut self) -> Result<Vec<usize>, Halt> {
        loop {
            let targets = self.link.provable();
            let formulas: Vec<_> =
                targets.iter().map(|&at| self.system.targets[at].reached).collect();
            if formulas.is_empty() {
                return Err(Halt::GaveUp);
            }
            let any_of = self.frames.all_at(&self.system, &formulas, 0)?;
            if !self.ask(self.levels.len() - 1, vec![], &any_of)? {
                return Ok(targets);
            }
            let is_reached = |&it: &Term| self.frames.value(it, 0).is_some_and(|it| it.is_true());
            let at = formulas.iter().position(is_reached).ok_or(Halt::GaveUp)?;
            let cube = self.widen(formulas[at], &[])?;
            self.block(cube, targets[at])?;
        }
    }

    /// Excludes `cube` from the last level, or posts the run that it lies on.
    fn block(&mut self, cube: Cube, target: usize) -> Result<(), Halt> {
        let last = self.levels.len() - 1;
        let mut obligations = vec![Obligation { cube, next: None }];
        let mut queue = BTreeSet::from([(last, Reverse(0))]);
        while let Some((level, Reverse(at))) = queue.pop_first() {
            let cube = obligations[at].cube.clone();
            if self.holds_initially(&cube) {
                let path = std::iter::successors(Some(at), |&at| obligations[at].next);
                let path: Vec<_> = path.skip(1).map(|at| &obligations[at].cube).collect();
                let inputs = self.follow(&path, target)?;
                return self.link.post(News::Reached(target, inputs));
            }
            if level == 0 {
                return Err(Halt::GaveUp);
            }
            let excluded = match self.last_excluding(&cube).filter(|&it| it >= level) {
                Some(level) => Some(level),
                None => self
                    .unreachable(&cube, level)?
                    .map(|core| self.learn(core, level, self.is_thorough))
                    .transpose()?,
            };
            if let Some(level) = excluded {
                queue.extend((level < last).then_some((level + 1, Reverse(at))));
            } else {
                let before = self.widen(self.system.constraint, &cube)?;
                queue.extend([(level, Reverse(at)), (level - 1, Reverse(obligations.len()))]);
                obligations.push(Obligation { cube: before, next: Some(at) });
            }
        }
        Ok(())
    }

    /// The inputs of a run from the initial state through the cubes of `path` to `target`.
    fn follow(&mut self, path: &[&Cube], target: usize) -> Result<Inputs, Halt> {
        let Self { system, frames, link, .. } = self;
        let (mut state, mut run, inputs) = (self.initial.clone(), vec![], system.inputs());
        for cube in path.iter().copied().map(Some).chain([None]) {
            let mut now = vec![if cube.is_some() {
                system.constraint
            } else {
                system.targets[target].reached
            }];
            for (&var, value) in &state.0 {
                let (latch, value) = (system.terms.var(var), system.terms.constant(value.clone()));
                now.push(system.terms.equal(latch, value));
            }
            let mut wanted = frames.all_at(system, &now, 0)?;
            wanted.extend(frames.all_at(system, cube.map_or(&[], |it| it), 1)?);
            if !frames.session.is_satisfiable(&wanted, &[], *link)? {
                return Err(Halt::GaveUp);
            }
            let step = frames.assignment(system, &inputs, 0);
            state = system.successor(state, &step);
            run.push(step);
        }
        Ok(run)
    }

    fn holds_initially(&mut self, cube: &[Term]) -> bool {
        let evaluate = |literal| self.initial.evaluator(&self.system.terms)(literal).is_true();
        cube.iter()
            .all(|&literal| *self.initially.entry(literal).or_insert_with(|| evaluate(literal)))
    }
}
