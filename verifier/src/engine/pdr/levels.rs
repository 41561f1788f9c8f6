//! The levels and their lemmas, all in one solver. A lemma is kept at the last level that it is
//! known to hold in, as the cube that it excludes.

use tenon_core::term::{Term, Type};

use super::{Cube, Pdr};
use crate::engine::portfolio::News;
use crate::solver::{Halt, Meter};
use crate::system::Parcel;

/// After this many queries, and one for each lemma, the solver starts afresh.
const QUERIES: usize = 100;

/// The lemmas that hold up to one level and no further.
pub struct Level {
    /// Turns on these and those of all later levels.
    switch: Term,
    pub cubes: Vec<Cube>,
}

/// Whether each literal of `part` is in `whole`.
fn is_part(part: &[Term], whole: &[Term]) -> bool {
    let mut rest = whole.iter();
    part.len() <= whole.len()
        && part.iter().all(|literal| rest.find(|it| *it >= literal) == Some(literal))
}

impl Pdr<'_> {
    /// Adds a level without lemmas. The first is the initial state.
    pub(super) fn add_level(&mut self) -> Result<(), Halt> {
        let switch = self.frames.session.terms.fresh("level", Type::BOOL);
        self.levels.push(Level { switch, cubes: vec![] });
        self.load(self.levels.len() - 1)
    }

    fn load(&mut self, level: usize) -> Result<(), Halt> {
        if level == 0 {
            for (&term, latch) in &self.system.latches.clone() {
                let initial = self.system.terms.equal(term, latch.initial);
                let other = self.system.terms.not(initial);
                self.exclude(&[other], 0)?;
            }
        } else if level > 1 {
            let off = self.frames.session.terms.not(self.levels[level - 1].switch);
            self.frames.session.add_clause(&[off, self.levels[level].switch])?;
        }
        self.levels[level].cubes.clone().iter().try_for_each(|cube| self.exclude(cube, level))
    }

    fn exclude(&mut self, cube: &[Term], level: usize) -> Result<(), Halt> {
        let mut clause = self.frames.denied_at(&self.system, cube, 0)?;
        clause.push(self.frames.session.terms.not(self.levels[level].switch));
        Ok(self.frames.session.add_clause(&clause)?)
    }

    /// Whether a state of `level` meets `assumptions` and one of `any_of`, terms of the session.
    pub(super) fn ask(
        &mut self,
        level: usize,
        mut assumptions: Vec<Term>,
        any_of: &[Term],
    ) -> Result<bool, Halt> {
        let mut new = self.link.new_invariants(&mut self.system.terms);
        self.invariants.extend(&new);
        self.queries += 1;
        let lemmas: usize = self.levels.iter().map(|it| it.cubes.len()).sum();
        if self.queries > QUERIES + lemmas {
            (self.queries, new) = (0, self.invariants.clone());
            self.frames.restart()?;
            (0..self.levels.len()).try_for_each(|level| self.load(level))?;
        }
        self.frames.assert(&self.system, &new, 0)?;
        assumptions.insert(0, self.levels[level].switch);
        self.frames.session.is_satisfiable(&assumptions, any_of, self.link)
    }

    /// If no step leads into `cube` from the rest of the level before `level`, a part of the cube
    /// for which that is so too. The cube must not hold initially, and neither does that part.
    pub(super) fn unreachable(
        &mut self,
        cube: &[Term],
        level: usize,
    ) -> Result<Option<Cube>, Halt> {
        let mut ordered = cube.to_vec();
        ordered.sort_by(|a, b| self.activity_of(*b).total_cmp(&self.activity_of(*a)));
        let after = self.frames.all_at(&self.system, &ordered, 1)?;
        let outside = self.frames.denied_at(&self.system, cube, 0)?;
        let goes_on = self.frames.at(&self.system, self.system.constraint, 0)?;
        if self.ask(level - 1, [&[goes_on], &after[..]].concat(), &outside)? {
            return Ok(None);
        }
        let needed = ordered.iter().zip(after).filter(|it| self.frames.session.was_needed(it.1));
        let mut core: Cube = needed.map(|it| *it.0).collect();
        if self.holds_initially(&core) {
            core.extend(ordered.into_iter().find(|&it| !self.holds_initially(&[it])));
        }
        core.sort();
        Ok(Some(core))
    }

    pub(super) fn activity_of(&self, literal: Term) -> f64 {
        self.activity.get(&literal).copied().unwrap_or_default()
    }

    /// The last level with a lemma that plainly excludes `cube`.
    pub(super) fn last_excluding(&mut self, cube: &[Term]) -> Option<usize> {
        self.link.prepay(self.levels.iter().map(|it| it.cubes.len() as u64).sum::<u64>() / 100);
        self.levels.iter().rposition(|level| level.cubes.iter().any(|lemma| is_part(lemma, cube)))
    }

    /// Excludes `cube` up to `level`, in place of the lemmas that this makes needless.
    pub(super) fn add_lemma(&mut self, cube: Cube, level: usize) -> Result<(), Halt> {
        self.levels[..=level].iter_mut().for_each(|it| it.cubes.retain(|old| !is_part(&cube, old)));
        self.exclude(&cube, level)?;
        self.levels[level].cubes.push(cube);
        Ok(())
    }

    /// Moves lemmas on to later levels. A level that is left without any is an invariant.
    pub(super) fn propagate(&mut self) -> Result<Option<usize>, Halt> {
        for level in 1..self.levels.len() - 1 {
            for cube in self.levels[level].cubes.clone() {
                if self.levels[level].cubes.contains(&cube)
                    && let Some(core) = self.unreachable(&cube, level + 1)?
                {
                    self.add_lemma(core, level + 1)?;
                }
            }
            if self.levels[level].cubes.is_empty() {
                return Ok(Some(level));
            }
        }
        Ok(None)
    }

    /// The lemmas of `level`, as facts.
    pub(super) fn lemmas_from(&mut self, level: usize) -> Vec<Term> {
        let terms = &mut self.system.terms;
        let lemma = |cube: &Cube| {
            let inside = terms.all(cube.iter().copied());
            terms.not(inside)
        };
        self.levels[level..].iter().flat_map(|it| &it.cubes).map(lemma).collect()
    }

    /// Posts those lemmas of the last level that are inductive by themselves, so that one hard
    /// target does not hold up the proofs of the rest.
    pub(super) fn share_inductive_lemmas(&mut self) -> Result<(), Halt> {
        let mut lemmas = self.lemmas_from(self.levels.len() - 1);
        lemmas.retain(|lemma| !self.invariants.contains(lemma));
        while !lemmas.is_empty() {
            let before = self.frames.all_at(
                &self.system,
                &[&lemmas[..], &[self.system.constraint]].concat(),
                0,
            )?;
            let after = self.frames.denied_at(&self.system, &lemmas, 1)?;
            if !self.frames.session.is_satisfiable(&before, &after, self.link)? {
                self.frames.assert(&self.system, &lemmas, 0)?;
                self.invariants.extend(&lemmas);
                return self.link.post(News::Invariants(Parcel::new(&self.system.terms, &lemmas)));
            }
            let mut broken =
                after.iter().map(|&it| self.frames.session.value(it).is_none_or(|it| it.is_true()));
            lemmas.retain(|_| broken.next() == Some(false));
        }
        Ok(())
    }
}
