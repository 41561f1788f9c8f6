//! Terms whose truth is kept up to date at the cost of what has changed.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::term::{Term, Terms, Var};

/// Some Boolean terms, by position.
pub struct Probes {
    /// The positions of those that are true, in no order.
    pub holding: IndexSet<usize, FxBuildHasher>,
    roots: Vec<Term>,
    positions: FxHashMap<Term, Vec<usize>>,
    users: FxHashMap<Term, Vec<Term>>,
    leaves: FxHashMap<Var, Term>,
}

impl Probes {
    /// Probes that count as false until they are updated.
    pub fn new(terms: &Terms, roots: Vec<Term>) -> Self {
        let (holding, positions, users, leaves) = Default::default();
        let mut probes = Self { holding, roots, positions, users, leaves };
        for term in terms.post_order(probes.roots.iter().copied()) {
            probes.leaves.extend(terms.variable_of(term).map(|var| (var, term)));
            for &operand in terms.node(term).operands() {
                probes.users.entry(operand).or_default().push(term);
            }
        }
        for (at, &root) in probes.roots.iter().enumerate() {
            probes.positions.entry(root).or_default().push(at);
        }
        probes
    }

    /// Looks again at those that read one of `changed`; at all, if that is `None`.
    pub fn update(&mut self, changed: Option<&[Var]>, mut holds: impl FnMut(Term) -> bool) {
        for at in changed.map_or_else(|| (0..self.roots.len()).collect(), |it| self.readers(it)) {
            match holds(self.roots[at]) {
                true => self.holding.insert(at),
                false => self.holding.swap_remove(&at),
            };
        }
    }

    fn readers(&self, variables: &[Var]) -> Vec<usize> {
        let mut pending: Vec<_> = variables.iter().filter_map(|it| self.leaves.get(it)).collect();
        let (mut seen, mut readers) = (FxHashSet::default(), vec![]);
        while let Some(term) = pending.pop() {
            if seen.insert(term) {
                readers.extend(self.positions.get(term).into_iter().flatten());
                pending.extend(self.users.get(term).into_iter().flatten());
            }
        }
        readers
    }
}
