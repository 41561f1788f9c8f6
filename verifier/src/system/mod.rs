//! Transition systems: what the engines for unbounded runs work on.

mod cut;
mod frames;
mod liveness;
mod machine;
mod ordering;
mod parcel;
mod sets;
mod watched;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use tenon_core::program::ClauseId;
use tenon_core::term::{Op, Sort, Term, Terms, Value};

use crate::solver::{Assignment, is_finite};
pub use cut::cut_at_loops;
pub use frames::{Frames, Start};
pub use machine::Machine;
pub use parcel::Parcel;
pub use sets::Sets;
pub use watched::{Question, Watched};

/// A variable of the state.
#[derive(Clone, Copy, Debug)]
pub struct Latch {
    /// Its first value, a term without variables.
    pub initial: Term,
    /// Its value after a step, over latches and inputs.
    pub next: Term,
}

/// What it means for a goal that a target is reached, or that it cannot be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Reached, the goal fails; otherwise it holds.
    Decides,
    /// Reached, the goal fails; otherwise nothing follows.
    Refutes,
    /// Unreachable, the goal holds; otherwise the next such target is worth a try.
    Proves,
}

/// A step that a run may reach.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// True in that step, over latches and inputs.
    pub reached: Term,
    /// The goal that it is about.
    pub goal: ClauseId,
    /// What follows for the goal.
    pub role: Role,
}

/// A system with one initial state. Each variable that is no latch is an input, free in each step.
#[derive(Clone, Debug)]
pub struct System {
    /// The arena.
    pub terms: Terms,
    /// The latches, by the terms that read them.
    pub latches: IndexMap<Term, Latch, FxBuildHasher>,
    /// Only a step that meets this leads on to another.
    pub constraint: Term,
    /// The questions.
    pub targets: Vec<Target>,
}

/// The inputs of each step of a run.
pub type Inputs = Vec<Assignment>;

impl System {
    /// The targets and the constraint.
    pub fn roots(&self) -> Vec<Term> {
        self.targets.iter().map(|it| it.reached).chain([self.constraint]).collect()
    }

    /// The latches that can ever sway `roots`, the nearest first.
    pub fn cone(&self, roots: &[Term]) -> Vec<Term> {
        let (mut cone, mut seen) = (vec![], FxHashSet::default());
        let (mut pending, mut followed) = (roots.to_vec(), 0);
        loop {
            while let Some(term) = pending.pop() {
                if seen.insert(term) {
                    pending.extend(self.terms.node(term).operands());
                    cone.extend(self.latches.contains_key(&term).then_some(term));
                }
            }
            let Some(latch) = cone.get(followed) else { return cone };
            pending.push(self.latches[latch].next);
            followed += 1;
        }
    }

    /// Every term of the roots and of the latches, with operands before their users.
    pub fn parts(&self) -> Vec<Term> {
        let latches = self.latches.iter().flat_map(|(&term, latch)| [term, latch.next]);
        self.terms.post_order(self.roots().into_iter().chain(latches))
    }

    /// The inputs, as the terms that read them.
    pub fn inputs(&self) -> Vec<Term> {
        let is_input = |it: &Term| {
            matches!(self.terms.node(*it).op, Op::Var(_)) && !self.latches.contains_key(it)
        };
        self.parts().into_iter().filter(is_input).collect()
    }

    /// The sorts that the targets depend on.
    pub fn sorts(&self) -> Vec<Sort> {
        let nexts = self.cone(&self.roots()).into_iter().map(|it| self.latches[&it].next);
        let parts = self.terms.post_order(self.roots().into_iter().chain(nexts));
        let sorts = parts.into_iter().map(|it| self.terms.sort(it));
        sorts.collect::<indexmap::IndexSet<_, FxBuildHasher>>().into_iter().collect()
    }

    /// Whether it has only Booleans and bit-vectors.
    pub fn is_bit_level(&self) -> bool {
        self.sorts().into_iter().all(is_finite)
    }

    /// The first value of `latch`.
    pub fn initial_value(&self, latch: Term) -> Value {
        let initial = self.latches[&latch].initial;
        let known = self.terms.value(initial).cloned();
        known.unwrap_or_else(|| Assignment::default().evaluator(&self.terms)(initial))
    }

    /// The state after a step from `state` with `inputs`.
    pub fn successor(&self, mut state: Assignment, inputs: &Assignment) -> Assignment {
        state.0.extend(inputs.0.clone());
        let mut value = state.evaluator(&self.terms);
        let next = |(&term, latch): (&Term, &Latch)| {
            Some((self.terms.variable_of(term)?, value(latch.next)))
        };
        Assignment(self.latches.iter().filter_map(next).collect())
    }

    /// The initial state.
    pub fn initial_state(&self) -> Assignment {
        let value =
            |&latch: &Term| Some((self.terms.variable_of(latch)?, self.initial_value(latch)));
        Assignment(self.latches.keys().filter_map(value).collect())
    }
}
