//! Gives havocs the values that were asked for, and leaves the rest to chance.

use std::collections::VecDeque;

use fastrand::Rng;
use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use crate::program::Turn;
use crate::run::{Choice, Chooser, parse};
use crate::term::{Sort, Type, Value, Variable};

/// Narrower bit-vectors than this take each value equally often.
const NARROW: u32 = 9;

/// The choices of one attempt.
pub struct Dice<'a> {
    rng: &'a mut Rng,
    /// By name, the values that are still to be given.
    given: FxHashMap<&'a str, VecDeque<&'a str>>,
    /// The turn that the scheduler is to pick.
    turn: Option<&'a str>,
    /// How far from zero a number without bounds may be.
    reach: i64,
    clock: &'a Variable,
    /// Set once anything has been left to chance.
    is_random: &'a mut bool,
}

impl<'a> Dice<'a> {
    /// Dice for the attempt of this `number`, which decides how large numbers get.
    pub fn new(
        (rng, is_random): (&'a mut Rng, &'a mut bool),
        (turn, choices): (Option<&'a str>, &'a [Choice]),
        clock: &'a Variable,
        number: usize,
    ) -> Self {
        let mut given = FxHashMap::<_, VecDeque<_>>::default();
        choices.iter().for_each(|it| given.entry(&*it.0).or_default().push_back(&*it.1));
        Self { rng, given, turn, reach: 8 << (number % 8 * 2), clock, is_random }
    }

    fn asked(&mut self, variable: &Variable) -> Option<Value> {
        parse(self.given.get_mut(&*variable.name)?.pop_front()?, &variable.ty)
    }

    fn draw(&mut self, ty: &Type) -> Value {
        *self.is_random = true;
        match ty {
            Type::Bounded { min: Some(min), max: Some(max) } if min <= max => {
                let span = u64::try_from(max - min).ok().filter(|&it| it < u64::from(u32::MAX));
                span.map(|it| Value::Int(min + BigInt::from(self.rng.u64(..=it))))
            }
            Type::Any(Sort::Bits(width @ ..NARROW)) | Type::Signed(width @ ..NARROW) => {
                Some(Value::bits(*width, self.rng.u32(..1 << width)))
            }
            _ => None,
        }
        .unwrap_or_else(|| Value::random(ty, self.rng, self.reach))
    }
}

impl Chooser for Dice<'_> {
    fn choose(&mut self, variable: &Variable) -> Option<Value> {
        let start = std::ptr::eq(variable, self.clock).then(|| Value::simplest(&variable.ty));
        Some(self.asked(variable).or(start).unwrap_or_else(|| self.draw(&variable.ty)))
    }

    fn pick(&mut self, variable: &Variable, turns: &[Turn], enabled: &[usize]) -> Option<Value> {
        let Sort::Bits(width) = variable.ty.sort() else { return None };
        if let Some(value) = self.asked(variable) {
            return Some(value);
        }
        let is_wanted = |&&at: &&usize| self.turn.is_none_or(|it| it == turns[at].name);
        let mut numbers: Vec<_> = enabled.iter().filter(is_wanted).map(|it| it + 1).collect();
        // Left to chance, software mostly moves if it can.
        if numbers.is_empty() || (self.turn.is_none() && self.rng.u8(..8) == 0) {
            numbers = vec![0];
        }
        *self.is_random |= self.turn.is_none() || numbers.len() > 1;
        Some(Value::bits(width, numbers[self.rng.usize(..numbers.len())]))
    }
}
