//! Restates bit-vectors as integers. Each becomes an integer with the same low bits, and is wrapped
//! into range only where its high bits matter and its interval does not show that it fits.

use num_bigint::BigInt;
use num_traits::{One, Zero};
use rustc_hash::FxHashMap;
use tenon_core::term::{Op, Sort, Term, Terms, Type, Value, Var};

use super::interval::{Interval, Intervals};
use super::rewrite::{Restated, bottom_up, rebuild};

/// `formula` without bit-vectors, unless it converts floats or works on single bits.
pub fn restate(terms: &mut Terms, formula: Term) -> Option<Restated> {
    let mut pass = Integers::default();
    let formula = pass.term(terms, formula)?;
    Some(Restated { formula, definitions: pass.definitions })
}

/// The restatement of terms without arrays that share their variables.
#[derive(Default)]
pub struct Integers {
    intervals: Intervals,
    definitions: Vec<(Var, Term)>,
    known: FxHashMap<Term, Term>,
}

impl Integers {
    /// `root` without bit-vectors. If it is one, only the low bits of the result are the same.
    pub fn term(&mut self, terms: &mut Terms, root: Term) -> Option<Term> {
        let mut known = std::mem::take(&mut self.known);
        let new = bottom_up(terms, root, &mut known, |terms, term, new| {
            self.restate(terms, term, new).ok_or(())
        });
        self.known = known;
        new.ok()
    }

    /// As [`Self::term`], for a value of `ty`, and within the range that a variable of it gets.
    pub fn value(&mut self, terms: &mut Terms, root: Term, ty: &Type) -> Option<Term> {
        let new = self.term(terms, root)?;
        Some(match ty.sort() {
            Sort::Bits(width) => self.wrap(terms, new, width, matches!(ty, Type::Signed(_))),
            _ => new,
        })
    }

    fn restate(&mut self, terms: &mut Terms, term: Term, operands: &[Term]) -> Option<Term> {
        use Op::*;
        let node = terms.node(term);
        let last = node.operands().last().map_or(node.sort, |&operand| terms.sort(operand));
        let width = match (node.op, last) {
            (FloatToBits | FloatToSigned(_), _) => return None,
            (IntToBits(_), _) => return Some(operands[0]),
            (_, Sort::Bits(width)) => width,
            _ => return Some(rebuild(terms, term, operands)),
        };
        let constant = node.operands().last().and_then(|&it| terms.value(it)?.unsigned());
        Some(match (node.op, operands) {
            (Constant(_), _) => terms.int(terms.value(term).and_then(Value::signed)?),
            (Var(var), _) => self.variable(terms, var, width),
            (Neg | Add | Sub | Mul | Ite, _) => terms.apply(node.op, operands),
            (Not, &[a]) => {
                let minus_one = terms.int(-1);
                terms.sub(minus_one, a)
            }
            (UnsignedToInt | ZeroExtend(_), &[a]) => self.wrap(terms, a, width, false),
            (SignedToInt | SignExtend(_), &[a]) => self.wrap(terms, a, width, true),
            (Extract { low, .. }, &[a]) => scale(terms, Div, a, low),
            (Concat, &[high, low]) => {
                let high = scale(terms, Mul, high, width);
                let low = self.wrap(terms, low, width, false);
                terms.add(high, low)
            }
            (ShiftLeft | ShiftRight | SignedShiftRight, &[a, _]) => {
                let distance = u32::try_from(constant?.min(width.into())).ok()?;
                if node.op == ShiftLeft {
                    return Some(scale(terms, Mul, a, distance));
                }
                let a = self.wrap(terms, a, width, node.op == SignedShiftRight);
                scale(terms, Div, a, distance)
            }
            (And, &[a, _]) if constant.is_some() => mask(terms, a, &constant?)?,
            (And | Or | Xor, &[a, b]) => self.on_truth_values(terms, node.op, a, b)?,
            (op, &[a, b]) => self.on_wrapped(terms, op, a, b, width)?,
            _ => return None,
        })
    }

    fn variable(&mut self, terms: &mut Terms, var: Var, width: u32) -> Term {
        let variable = terms.variable(var).clone();
        let range = Interval::of_bits(width, matches!(variable.ty, Type::Signed(_)));
        let number = terms.fresh(variable.name, Type::between(range.min, range.max));
        self.definitions.push((var, terms.apply(Op::IntToBits(width), &[number])));
        number
    }

    /// Comparisons and divisions, which look at whole values.
    fn on_wrapped(
        &mut self,
        terms: &mut Terms,
        op: Op,
        a: Term,
        b: Term,
        width: u32,
    ) -> Option<Term> {
        let mut may_be_negative = |term| {
            terms.value(term).is_none()
                && self.intervals.of(terms, term).is_some_and(|it| it.min < BigInt::ZERO)
        };
        let signed = match op {
            Op::Eq => may_be_negative(a) || may_be_negative(b),
            _ => matches!(op, Op::SignedLt | Op::SignedLe | Op::SignedDiv | Op::SignedRem),
        };
        let (a, b) = (self.wrap(terms, a, width, signed), self.wrap(terms, b, width, signed));
        Some(match op {
            Op::SignedLt => terms.lt(a, b),
            Op::SignedLe => terms.le(a, b),
            Op::Eq | Op::Lt | Op::Le | Op::Rem | Op::SignedRem => terms.apply(op, &[a, b]),
            Op::Div | Op::SignedDiv => {
                let [minus_one, zero, one] = [-1, 0, 1].map(|number| terms.int(number));
                let (by_zero, negative) = (terms.equal(b, zero), terms.lt(a, zero));
                let ones = terms.ite(negative, one, minus_one);
                let quotient = terms.apply(op, &[a, b]);
                terms.ite(by_zero, ones, quotient)
            }
            _ => return None,
        })
    }

    fn on_truth_values(&mut self, terms: &mut Terms, op: Op, a: Term, b: Term) -> Option<Term> {
        let (zero, one) = (terms.int(0), terms.int(1));
        let mut truth = |term| {
            let is_bit = Interval::of_bits(1, false).contains(&self.intervals.of(terms, term)?);
            is_bit.then(|| terms.equal(term, one))
        };
        let operands = [truth(a)?, truth(b)?];
        let result = terms.apply(op, &operands);
        Some(terms.ite(result, one, zero))
    }

    /// The member of the type's range with the same low bits as `number`.
    fn wrap(&mut self, terms: &mut Terms, number: Term, width: u32, signed: bool) -> Term {
        let range = Interval::of_bits(width, signed);
        let count = BigInt::one() << width;
        let near = Interval { min: &range.min - &count, max: &range.max + &count };
        let [min, max, count] = [range.min.clone(), range.max.clone(), count].map(|n| terms.int(n));
        let wrapped = match self.intervals.of(terms, number) {
            Some(interval) if range.contains(&interval) => return number,
            Some(interval) if near.contains(&interval) => {
                let mut wrapped = number;
                if interval.max > range.max {
                    let (above, lowered) = (terms.lt(max, number), terms.sub(number, count));
                    wrapped = terms.ite(above, lowered, wrapped);
                }
                if interval.min < range.min {
                    let (below, raised) = (terms.lt(number, min), terms.add(number, count));
                    wrapped = terms.ite(below, raised, wrapped);
                }
                wrapped
            }
            _ => {
                let offset = terms.sub(number, min);
                let offset = terms.apply(Op::Rem, &[offset, count]);
                terms.add(offset, min)
            }
        };
        self.intervals.state(terms, wrapped, range);
        wrapped
    }
}

/// `number` and two to the `power`, under `op`.
fn scale(terms: &mut Terms, op: Op, number: Term, power: u32) -> Term {
    let factor = terms.int(BigInt::one() << power);
    terms.apply(op, &[number, factor])
}

/// The bits of `number` under `ones`, if those are adjacent.
fn mask(terms: &mut Terms, number: Term, ones: &BigInt) -> Option<Term> {
    let low = ones.trailing_zeros()? as u32;
    let run = ones >> low;
    (&run & (&run + 1_u32)).is_zero().then(|| {
        let shifted = scale(terms, Op::Div, number, low);
        let field = scale(terms, Op::Rem, shifted, run.bits() as u32);
        scale(terms, Op::Mul, field, low)
    })
}
