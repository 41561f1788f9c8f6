//! Bitwise operators on mathematical integers, which behave as unbounded two's complement.

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};
use tenon_core::term::{Op, Term, Value};

use super::{Lowering, Scope, bounds};
use crate::syntax::Binary;

const MAX_CONSTANT_SHIFT: u32 = 1024;
const MAX_VARIABLE_SHIFT: u32 = 64;
/// Enough for every machine integer, signed or not.
const DEFAULT_WIDTH: u32 = 65;

impl<S: Scope> Lowering<'_, S> {
    pub(super) fn shift(&mut self, op: Binary, value: Term, count: Term) -> Result<Term, String> {
        let counts = match self.terms().value(count).and_then(Value::signed) {
            Some(constant) if constant.is_negative() => 0..=0,
            Some(constant) => match constant.to_u32().filter(|&it| it <= MAX_CONSTANT_SHIFT) {
                Some(constant) => constant..=constant,
                None => return Err(format!("a shift is by at most {MAX_CONSTANT_SHIFT} bits")),
            },
            None => 0..=MAX_VARIABLE_SHIFT,
        };
        self.work += counts.clone().count();
        let allowed = self.terms().within(count, *counts.start(), *counts.end());
        self.require(allowed);
        let terms = self.terms();
        let op = if op == Binary::ShiftLeft { Op::Mul } else { Op::Div };
        Ok(counts.fold(value, |otherwise, by| {
            let (factor, by) = (terms.int(BigInt::from(1) << by), terms.int(by));
            let (shifted, here) = (terms.apply(op, &[value, factor]), terms.equal(count, by));
            terms.ite(here, shifted, otherwise)
        }))
    }

    pub(super) fn bitwise(&mut self, op: Op, a: Term, b: Term) -> Term {
        let width = self.width(a).max(self.width(b));
        let half = BigInt::from(1) << (width - 1);
        let operands = [a, b].map(|operand| {
            if !matches!(self.terms().node(operand).op, Op::SignedToInt | Op::UnsignedToInt) {
                let fits = self.terms().within(operand, -&half, &half - 1);
                self.require(fits);
            }
            self.terms().apply(Op::IntToBits(width), &[operand])
        });
        let result = self.terms().apply(op, &operands);
        self.terms().to_int(result, true)
    }

    /// The width of a signed bit-vector that is expected to hold `term`.
    pub(super) fn width(&mut self, term: Term) -> u32 {
        let needed = |(low, high): (BigInt, BigInt)| (low + 1u8).bits().max(high.bits()) as u32 + 1;
        bounds(self.terms(), term).map_or(DEFAULT_WIDTH, needed)
    }
}
