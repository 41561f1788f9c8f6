//! Makes a lemma strong by dropping literals from its cube. A state that stands in the way is
//! itself excluded if it can be (Hassan, Bradley and Somenzi).

use tenon_core::term::Term;

use super::{Cube, Pdr};
use crate::solver::Halt;

/// How many states in a row may be excluded for the sake of one literal.
const MOST_OBSTACLES: usize = 3;
/// How much more each lemma counts than the one before.
const RECENCY: f64 = 1.01;

impl Pdr<'_> {
    /// Excludes `cube`, which is unreachable at `level`, and all that it can with it, for as many
    /// levels as it can. Returns the last of those.
    pub(super) fn learn(
        &mut self,
        cube: Cube,
        mut level: usize,
        is_thorough: bool,
    ) -> Result<usize, Halt> {
        let mut cube = self.shrink(cube, level, is_thorough)?;
        if !self.is_bit_level {
            cube = self.widen_bounds(cube, level)?;
        }
        while level + 1 < self.levels.len()
            && let Some(core) = self.unreachable(&cube, level + 1)?
        {
            (cube, level) = (core, level + 1);
        }
        cube.iter().for_each(|&literal| *self.activity.entry(literal).or_default() += self.bump);
        self.bump *= RECENCY;
        if self.bump > 1e100 {
            self.activity.values_mut().for_each(|activity| *activity /= self.bump);
            self.bump = 1.0;
        }
        self.add_lemma(cube, level)?;
        Ok(level)
    }

    pub(super) fn shrink(
        &mut self,
        mut cube: Cube,
        level: usize,
        is_thorough: bool,
    ) -> Result<Cube, Halt> {
        let mut order = cube.clone();
        order.sort_by(|a, b| self.activity_of(*a).total_cmp(&self.activity_of(*b)));
        let mut kept = vec![];
        for literal in order {
            if cube.contains(&literal) {
                let rest = cube.iter().copied().filter(|&it| it != literal).collect();
                match self.unreachable_part(rest, level, &kept, is_thorough)? {
                    Some(smaller) => cube = smaller,
                    None => kept.push(literal),
                }
            }
        }
        Ok(cube)
    }

    /// A part of `cube` that is unreachable at `level`, unless it would lack one of `kept`.
    fn unreachable_part(
        &mut self,
        mut cube: Cube,
        level: usize,
        kept: &[Term],
        is_thorough: bool,
    ) -> Result<Option<Cube>, Halt> {
        let mut obstacles = 0;
        while !self.holds_initially(&cube) {
            if let Some(core) = self.unreachable(&cube, level)? {
                return Ok(Some(core));
            }
            if !self.is_bit_level {
                break;
            }
            let holds = |&it: &Term| self.frames.value(it, 0).is_some_and(|it| it.is_true());
            let (shared, lost): (Cube, Cube) = cube.iter().copied().partition(holds);
            if is_thorough && level > 1 && obstacles < MOST_OBSTACLES {
                let before = self.widen(self.system.constraint, &cube)?;
                if !self.holds_initially(&before)
                    && let Some(core) = self.unreachable(&before, level - 1)?
                {
                    self.learn(core, level - 1, false)?;
                    obstacles += 1;
                    continue;
                }
            }
            if lost.is_empty() || lost.iter().any(|literal| kept.contains(literal)) {
                break;
            }
            (cube, obstacles) = (shared, 0);
        }
        Ok(None)
    }
}
