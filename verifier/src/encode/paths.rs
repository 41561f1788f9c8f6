//! Symbolic states, and their merging where paths join.

use std::collections::BinaryHeap;
use std::rc::Rc;

use tenon_core::term::{Sort, Term, Terms, Var};

const PAGE: usize = 32;

type Page = [Option<Term>; PAGE];

/// A path condition, as a node in the tree of branches taken.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Guard(usize);

/// The values of variables on the paths that meet a guard. Copies share the pages they agree on.
#[derive(Clone, Debug, Default)]
pub struct State {
    /// Which paths these are.
    pub guard: Guard,
    pages: Vec<Rc<Page>>,
}

struct Branch {
    parent: Guard,
    condition: Term,
    /// The conjunction of the conditions from the root.
    whole: Term,
}

/// What all states share: the tree of guards, and where each variable is kept.
pub struct Paths {
    branches: Vec<Branch>,
    /// One more than each variable's slot, or 0 until it is first set.
    slots: Vec<u32>,
    sorts: Vec<Sort>,
}

impl Paths {
    /// For a program with this many variables.
    pub fn new(variables: usize) -> Self {
        let root = Branch { parent: Guard(0), condition: Term::TRUE, whole: Term::TRUE };
        Self { branches: vec![root], slots: vec![0; variables], sorts: vec![] }
    }

    /// `guard` as a formula.
    pub fn formula(&self, guard: Guard) -> Term {
        self.branches[guard.0].whole
    }

    /// The paths of `parent` on which `condition` holds, unless there are plainly none.
    pub fn restrict(&mut self, terms: &mut Terms, parent: Guard, condition: Term) -> Option<Guard> {
        match terms.and(self.formula(parent), condition) {
            Term::FALSE => None,
            whole if whole == self.formula(parent) => Some(parent),
            whole => {
                self.branches.push(Branch { parent, condition, whole });
                Some(Guard(self.branches.len() - 1))
            }
        }
    }

    /// The value of `var`, unless it has never been set.
    pub fn get(&self, state: &State, var: Var) -> Option<Term> {
        let slot = (self.slots[var.index()] as usize).checked_sub(1)?;
        state.pages.get(slot / PAGE)?[slot % PAGE]
    }

    /// Sets `var`.
    pub fn set(&mut self, terms: &Terms, state: &mut State, var: Var, value: Term) {
        if self.slots[var.index()] == 0 {
            self.sorts.push(terms.sort(value));
            self.slots[var.index()] = self.sorts.len() as u32;
        }
        let slot = self.slots[var.index()] as usize - 1;
        if state.pages.len() <= slot / PAGE {
            state.pages.resize(slot / PAGE + 1, Rc::new([None; PAGE]));
        }
        if state.pages[slot / PAGE][slot % PAGE] != Some(value) {
            Rc::make_mut(&mut state.pages[slot / PAGE])[slot % PAGE] = Some(value);
        }
    }

    /// One state for all of `states`, whose guards exclude each other.
    pub fn merge(&mut self, terms: &mut Terms, mut states: Vec<State>) -> Option<State> {
        if states.len() < 2 {
            return states.pop();
        }
        // The latest branches go first, so that siblings meet and their guards cancel.
        let mut queue: BinaryHeap<_> = states.iter().map(|it| it.guard).zip(0..).collect();
        loop {
            let (_, latest) = queue.pop()?;
            let state = std::mem::take(&mut states[latest]);
            let Some((_, next)) = queue.pop() else { return Some(state) };
            let rank = self.merge_into(terms, &mut states[next], state);
            queue.push((rank, next));
        }
    }

    /// Returns the guard that both came from.
    fn merge_into(&mut self, terms: &mut Terms, kept: &mut State, mut other: State) -> Guard {
        let (mut guards, mut rest) = ([kept.guard, other.guard], [Term::TRUE; 2]);
        while guards[0] != guards[1] {
            let later = usize::from(guards[1] > guards[0]);
            let branch = &self.branches[guards[later].0];
            rest[later] = terms.and(branch.condition, rest[later]);
            guards[later] = branch.parent;
        }
        let either = terms.or(rest[0], rest[1]);
        kept.guard = self.restrict(terms, guards[0], either).unwrap_or(kept.guard);

        let (length, empty) = (kept.pages.len().max(other.pages.len()), Rc::new([None; PAGE]));
        kept.pages.resize(length, empty.clone());
        other.pages.resize(length, empty);
        for (number, (page, theirs)) in kept.pages.iter_mut().zip(&other.pages).enumerate() {
            if Rc::ptr_eq(page, theirs) || page == theirs {
                continue;
            }
            let cells = Rc::make_mut(page).iter_mut().zip(theirs.iter());
            for ((ours, theirs), &sort) in cells.zip(&self.sorts[number * PAGE..]) {
                if ours != theirs {
                    let [a, b] = [*ours, *theirs].map(|it| it.unwrap_or_else(|| terms.zero(sort)));
                    *ours = Some(terms.ite(rest[0], a, b));
                }
            }
        }
        guards[0]
    }
}
