//! Makes lemmas about numbers general. Dropping literals alone would count for ever through
//! `x >= 1 && y <= 0`, `x >= 2 && y <= 1` and so on, where `x > y` is meant.

use num_rational::BigRational;
use num_traits::{One, Signed, Zero};
use tenon_core::term::Term;

use super::{Cube, Pdr};
use crate::solver::{Constraint, Halt, Relation};

/// The most sums of two bounds that are tried at once.
const MOST_SUMS: usize = 10;
/// How many recent lemmas are searched for a series, and how many series are followed.
const MOST_EARLIER: usize = 48;
const MOST_SERIES: usize = 2;
/// How often the distance is doubled by which a bound is moved.
const MOST_DOUBLINGS: usize = 16;

/// A cube, with its bounds apart from its other literals.
#[derive(Clone)]
struct Shape {
    bounds: Vec<Constraint>,
    others: Cube,
}

impl Pdr<'_> {
    /// Widens `cube` by sums and shifts of its bounds, while it stays unreachable at `level`.
    pub(super) fn widen_bounds(&mut self, cube: Cube, level: usize) -> Result<Cube, Halt> {
        let shape = self.shape(&cube);
        let series = self.series(&shape);
        let hulls = series
            .iter()
            .flat_map(|shifts| [false, true].map(|is_closed| hull(&shape, shifts, is_closed)));
        let hulls: Vec<_> = hulls.flatten().collect();
        let mut cube = self.first_unreachable(&hulls, level)?.unwrap_or(cube);
        while let Some(shorter) = self.first_unreachable(&pair_sums(&self.shape(&cube)), level)? {
            cube = shorter;
        }
        if series.is_empty() {
            return Ok(cube);
        }
        let mut shape = self.shape(&cube);
        for at in 0..shape.bounds.len() {
            self.loosen(&mut shape, at, level)?;
        }
        Ok(self.cube(&shape))
    }

    fn shape(&self, cube: &[Term]) -> Shape {
        let mut shape = Shape { bounds: vec![], others: vec![] };
        for &literal in cube {
            match Constraint::of(&self.system.terms, literal) {
                Some(
                    bound @ Constraint {
                        relation: Relation::AtMostZero | Relation::BelowZero, ..
                    },
                ) => shape.bounds.push(bound),
                _ => shape.others.push(literal),
            }
        }
        shape
    }

    fn cube(&mut self, shape: &Shape) -> Cube {
        let bounds =
            shape.bounds.iter().map(|it| it.clone().normalised().term(&mut self.system.terms));
        let mut cube: Cube =
            bounds.filter(|&it| it != Term::TRUE).chain(shape.others.iter().copied()).collect();
        cube.sort();
        cube.dedup();
        cube
    }

    fn core_of(&mut self, shape: &Shape, level: usize) -> Result<Option<Cube>, Halt> {
        let cube = self.cube(shape);
        if self.holds_initially(&cube) { Ok(None) } else { self.unreachable(&cube, level) }
    }

    fn first_unreachable(&mut self, shapes: &[Shape], level: usize) -> Result<Option<Cube>, Halt> {
        for shape in shapes {
            if let Some(core) = self.core_of(shape, level)? {
                return self.shrink(core, level, false).map(Some);
            }
        }
        Ok(None)
    }

    /// For recent lemmas that differ from `shape` only in constants, by how much each of its bounds
    /// is tighter than theirs.
    fn series(&self, shape: &Shape) -> Vec<Vec<BigRational>> {
        let shifts = |old: Shape| {
            let shift = |new: &Constraint| {
                let old = old.bounds.iter().find(|it| it.sum.factors == new.sum.factors)?;
                Some(&new.sum.constant - &old.sum.constant)
            };
            let shifts: Vec<_> = shape.bounds.iter().map(shift).collect::<Option<_>>()?;
            (old.others == shape.others && !shifts.iter().all(Zero::is_zero)).then_some(shifts)
        };
        let size = shape.bounds.len() + shape.others.len();
        let earlier = self.levels.iter().rev().flat_map(|level| level.cubes.iter().rev());
        let alike =
            earlier.filter(|old| !shape.bounds.is_empty() && old.len() == size).take(MOST_EARLIER);
        alike.filter_map(|old| shifts(self.shape(old))).take(MOST_SERIES).collect()
    }

    /// Moves one bound out as far as it goes, by doubling steps and then by halving ones.
    fn loosen(&mut self, shape: &mut Shape, at: usize, level: usize) -> Result<(), Halt> {
        let mut moves_by = |power: usize| {
            let mut wider = shape.clone();
            wider.bounds[at].sum.constant -= num_bigint::BigInt::one() << power;
            let is_unreachable = self.core_of(&wider, level)?.is_some();
            if is_unreachable {
                *shape = wider;
            }
            Ok::<_, Halt>(is_unreachable)
        };
        let mut doublings = 0;
        while doublings < MOST_DOUBLINGS && moves_by(doublings)? {
            doublings += 1;
        }
        (0..doublings).rev().try_for_each(|power| moves_by(power).map(drop))
    }
}

/// The bound `a + times * b`.
fn sum(a: &Constraint, b: &Constraint, times: &BigRational) -> Constraint {
    let mut sum = a.clone();
    sum.sum.add(&b.sum, times);
    if b.relation == Relation::BelowZero {
        sum.relation = Relation::BelowZero;
    }
    sum
}

/// What covers the series that leads to `shape` by `shifts`, in both directions or, if it
/// `is_closed`, only from the earlier lemma on (after Krishnan, Chen, Shoham and Gurfinkel).
fn hull(shape: &Shape, shifts: &[BigRational], is_closed: bool) -> Option<Shape> {
    let mut bounds = vec![];
    for (a, up) in shape.bounds.iter().zip(shifts) {
        if up.is_zero() || (is_closed && up.is_positive()) {
            let mut earlier = a.clone();
            earlier.sum.constant -= up;
            bounds.push(earlier);
        }
        let opposed = shape
            .bounds
            .iter()
            .zip(shifts)
            .filter(|(b, down)| up.is_positive() && down.is_negative() && a.sort == b.sort);
        bounds.extend(opposed.map(|(b, down)| sum(a, b, &(-up / down))));
    }
    shifts.iter().any(Signed::is_positive).then(|| Shape { bounds, others: shape.others.clone() })
}

/// `shape` with two bounds replaced by their sum, in each way.
fn pair_sums(shape: &Shape) -> Vec<Shape> {
    let pairs = (0..shape.bounds.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
    let summed = |(a, b): (usize, usize)| {
        let mut wider = shape.clone();
        wider.bounds[a] = sum(&shape.bounds[a], &wider.bounds.remove(b), &BigRational::one());
        wider
    };
    pairs
        .filter(|&(a, b)| shape.bounds[a].sort == shape.bounds[b].sort)
        .take(MOST_SUMS)
        .map(summed)
        .collect()
}
