//! Which Booleans have been constant, equal or opposite in all states so far, and which have
//! implied each other.

use rustc_hash::FxHashMap;
use tenon_core::term::{Term, Terms};

use crate::engine::search::Cell;

/// The guess about some atoms.
pub struct Logic {
    /// `true` stands first, so that the constants are its class.
    atoms: Vec<Term>,
    /// The values in the first state, if there has been one.
    first: Option<Vec<bool>>,
    /// For each atom, the first one that has always changed together with it.
    leaders: Vec<usize>,
    /// For each atom that is paired and each of its values, the values that each such atom has had
    /// along with it, as a set of the atoms' positions.
    together: Vec<[[u128; 2]; 2]>,
}

impl Logic {
    /// Before any state. The first `paired` atoms, at most 127, may imply each other.
    pub fn new(atoms: Vec<Term>, paired: usize) -> Self {
        let atoms = [vec![Term::TRUE], atoms].concat();
        Self {
            leaders: vec![0; atoms.len()],
            atoms,
            first: None,
            together: vec![[[0; 2]; 2]; paired + 1],
        }
    }

    /// Takes in the values of the atoms in one state.
    pub fn add(&mut self, cells: &[&Cell]) {
        let values: Vec<_> =
            [true].into_iter().chain(cells.iter().map(|it| it.is_true())).collect();
        let first = self.first.get_or_insert_with(|| values.clone());
        let mut parted = FxHashMap::default();
        for (atom, leader) in self.leaders.iter_mut().enumerate() {
            if (values[atom] != first[atom]) != (values[*leader] != first[*leader]) {
                *leader = *parted.entry(*leader).or_insert(atom);
            }
        }
        let ones = (0..self.together.len()).fold(0, |ones, at| ones | u128::from(values[at]) << at);
        for (together, &value) in self.together.iter_mut().zip(&values) {
            together[usize::from(value)][0] |= !ones;
            together[usize::from(value)][1] |= ones;
        }
    }

    /// The guess, as facts.
    pub fn facts(&self, terms: &mut Terms) -> Vec<Term> {
        let Some(first) = &self.first else { return vec![Term::FALSE] };
        let literal = |terms: &mut Terms, at: usize, value: bool| {
            if value { self.atoms[at] } else { terms.not(self.atoms[at]) }
        };
        let mut facts = vec![];
        for (atom, &leader) in
            self.leaders.iter().enumerate().filter(|(atom, leader)| atom != *leader)
        {
            let same = literal(terms, atom, first[atom] == first[leader]);
            facts.push(terms.equal(same, self.atoms[leader]));
        }
        let leaders = (1..self.together.len()).filter(|&at| self.leaders[at] == at);
        let literals: Vec<_> = leaders.flat_map(|at| [(at, false), (at, true)]).collect();
        let excludes = |a: (usize, bool), b: (usize, bool)| {
            a.0 != b.0 && self.together[a.0][usize::from(a.1)][usize::from(b.1)] >> b.0 & 1 == 0
        };
        for (index, &a) in literals.iter().enumerate() {
            for &b in literals[..index].iter().filter(|&&b| excludes(a, b)) {
                let follows = |&c: &(usize, bool)| excludes(a, (c.0, !c.1)) && excludes(c, b);
                if !literals.iter().any(follows) {
                    let [a, b] = [a, b].map(|(at, value)| literal(terms, at, !value));
                    facts.push(terms.or(a, b));
                }
            }
        }
        facts
    }
}
