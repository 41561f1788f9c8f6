//! Makes lemmas about numbers relational. Dropping literals alone would count for ever through
//! `x >= 1 && y <= 0`, `x >= 2 && y <= 1` and so on, where `x > y` is meant.

use num_rational::BigRational;
use num_traits::{One, Signed, Zero};
use tenon_core::term::Term;

use super::{Cube, Pdr};
use crate::solver::{Constraint, Halt, Relation, tune};

/// The most wider cubes that are tried at once.
const MOST_TRIES: usize = 12;

impl Pdr<'_> {
    /// Replaces bounds of `cube` by sums of them, while it stays unreachable at `level`.
    pub(super) fn combine_bounds(&mut self, mut cube: Cube, level: usize) -> Result<Cube, Halt> {
        'wider: loop {
            let mut wider = self.along_series(&cube);
            if tune("SUMS", 1) > 0 {
                wider.extend(self.pair_sums(&cube));
            }
            for mut candidate in wider.into_iter().take(MOST_TRIES) {
                candidate.retain(|&literal| literal != Term::TRUE);
                candidate.sort();
                candidate.dedup();
                if candidate.len() < cube.len()
                    && !self.holds_initially(&candidate)
                    && let Some(core) = self.unreachable(&candidate, level)?
                {
                    cube = self.shrink(core, level, false)?;
                    continue 'wider;
                }
            }
            return Ok(cube);
        }
    }

    fn bounds(&self, cube: &[Term]) -> Vec<(Term, Constraint)> {
        let constraints =
            cube.iter().filter_map(|&it| Some((it, Constraint::of(&self.system.terms, it)?)));
        constraints
            .filter(|it| matches!(it.1.relation, Relation::AtMostZero | Relation::BelowZero))
            .collect()
    }

    /// The bound `a + times * b`.
    fn sum(&mut self, a: &Constraint, b: &Constraint, times: &BigRational) -> Term {
        let mut sum = if b.relation == Relation::BelowZero {
            Constraint { relation: Relation::BelowZero, ..a.clone() }
        } else {
            a.clone()
        };
        sum.sum.add(&b.sum, times);
        sum.normalised().term(&mut self.system.terms)
    }

    /// For earlier lemmas that differ from `cube` only in constants, the cube that covers the
    /// whole series which the two begin (after Krishnan, Chen, Shoham and Gurfinkel).
    fn along_series(&mut self, cube: &[Term]) -> Vec<Cube> {
        let bounds = self.bounds(cube);
        let others = |cube: &[Term], bounds: &[(Term, Constraint)]| -> Cube {
            cube.iter().copied().filter(|&it| bounds.iter().all(|bound| bound.0 != it)).collect()
        };
        let alike = |old: &&Cube| bounds.len() > 1 && old.len() == cube.len();
        let shifts = |old: &Cube| {
            let old_bounds = self.bounds(old);
            let shift = |(_, new): &(Term, Constraint)| {
                let (_, old) = old_bounds.iter().find(|it| it.1.sum.factors == new.sum.factors)?;
                Some(&new.sum.constant - &old.sum.constant)
            };
            (others(old, &old_bounds) == others(cube, &bounds))
                .then(|| bounds.iter().map(shift).collect::<Option<Vec<_>>>())?
        };
        let earlier = self.levels.iter().rev().flat_map(|level| level.cubes.iter().rev());
        let series: Vec<_> =
            earlier.filter(alike).take(4 * MOST_TRIES).filter_map(shifts).take(3).collect();
        let mut cubes = vec![];
        for shifts in series {
            let mut wider = others(cube, &bounds);
            for ((literal, a), up) in bounds.iter().zip(&shifts) {
                wider.extend(up.is_zero().then_some(*literal));
                for ((_, b), down) in bounds.iter().zip(&shifts) {
                    if up.is_positive() && down.is_negative() && a.sort == b.sort {
                        wider.push(self.sum(a, b, &(-up / down)));
                    }
                }
            }
            cubes.push(wider);
        }
        cubes
    }

    /// `cube` with two bounds replaced by their sum, in each way.
    fn pair_sums(&mut self, cube: &[Term]) -> Vec<Cube> {
        let (bounds, mut cubes) = (self.bounds(cube), vec![]);
        for (at, (first, a)) in bounds.iter().enumerate() {
            for (second, b) in bounds[..at].iter().filter(|it| it.1.sort == a.sort) {
                let rest = cube.iter().copied().filter(|it| it != first && it != second);
                cubes.push(rest.chain([self.sum(a, b, &BigRational::one())]).collect());
            }
        }
        cubes
    }
}
