//! Bounds on integer terms that hold whatever the variables are.

use num_bigint::BigInt;
use num_traits::{Euclid, One, Signed};
use rustc_hash::FxHashMap;
use tenon_core::term::{Op, Sort, Term, Terms, Type, Value};

/// Beyond this many bits, a bound is of no use to a solver.
const WIDEST: u64 = 4096;

/// The integers from `min` to `max`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Interval {
    /// The least.
    pub min: BigInt,
    /// The greatest.
    pub max: BigInt,
}

impl Interval {
    /// What `width` bits can stand for.
    pub fn of_bits(width: u32, signed: bool) -> Self {
        let count = BigInt::one() << width;
        let min = if signed { -(&count >> 1_u32) } else { BigInt::ZERO };
        Self { max: &min + count - 1, min }
    }

    /// Whether all of `other` lies in this interval.
    pub fn contains(&self, other: &Self) -> bool {
        self.min <= other.min && other.max <= self.max
    }

    /// The fewest bits that hold each member as a signed number.
    pub fn signed_width(&self) -> u32 {
        let bits = |n: &BigInt| if n.is_negative() { (!n).bits() } else { n.bits() };
        bits(&self.min).max(bits(&self.max)) as u32 + 1
    }

    fn around(points: impl IntoIterator<Item = BigInt> + Clone) -> Option<Self> {
        Some(Self { min: points.clone().into_iter().min()?, max: points.into_iter().max()? })
    }

    fn magnitude(&self) -> BigInt {
        self.min.abs().max(self.max.abs())
    }
}

/// The intervals found so far.
#[derive(Default)]
pub struct Intervals(FxHashMap<Term, Option<Interval>>);

impl Intervals {
    /// Bounds on the integer `root`, if it has any.
    pub fn of(&mut self, terms: &Terms, root: Term) -> Option<Interval> {
        let mut pending = vec![root];
        while let Some(&term) = pending.last() {
            let node = terms.node(term);
            let is_missing = |it: &&Term| terms.sort(**it) == Sort::Int && !self.0.contains_key(it);
            if let Some(&operand) = node.operands().iter().find(is_missing) {
                pending.push(operand);
                continue;
            }
            pending.pop();
            if !self.0.contains_key(&term) {
                let useful = |it: &Interval| it.min.bits().max(it.max.bits()) <= WIDEST;
                self.0.insert(term, self.derive(terms, term).filter(useful));
            }
        }
        self.0[&root].clone()
    }

    /// Records bounds that the shape of `term` does not show.
    pub fn state(&mut self, terms: &Terms, term: Term, interval: Interval) {
        if terms.value(term).is_none() {
            self.0.insert(term, Some(interval));
        }
    }

    fn derive(&self, terms: &Terms, term: Term) -> Option<Interval> {
        let node = terms.node(term);
        let operand = |index: usize| self.0.get(&node.operands()[index])?.as_ref();
        match node.op {
            Op::Constant(_) => Interval::around([terms.value(term).and_then(Value::signed)?]),
            Op::Var(var) => match &terms.variable(var).ty {
                Type::Bounded { min, max } => {
                    Some(Interval { min: min.clone()?, max: max.clone()? })
                }
                _ => None,
            },
            Op::UnsignedToInt | Op::SignedToInt => match terms.sort(node.operands()[0]) {
                Sort::Bits(width) => Some(Interval::of_bits(width, node.op == Op::SignedToInt)),
                _ => None,
            },
            Op::Floor => None,
            Op::Neg => operand(0).map(|a| Interval { min: -&a.max, max: -&a.min }),
            Op::Ite => {
                let (a, b) = (operand(1)?, operand(2)?);
                Interval::around([&a.min, &a.max, &b.min, &b.max].map(BigInt::clone))
            }
            op => combine(op, operand(0), operand(1)?),
        }
    }
}

fn combine(op: Op, a: Option<&Interval>, b: &Interval) -> Option<Interval> {
    let positive = b.min.is_positive();
    if op == Op::Rem && positive {
        return Some(Interval { min: BigInt::ZERO, max: &b.max - 1 });
    }
    let a = a?;
    let corners = |f: fn(&BigInt, &BigInt) -> BigInt| {
        Interval::around([
            f(&a.min, &b.min),
            f(&a.min, &b.max),
            f(&a.max, &b.min),
            f(&a.max, &b.max),
        ])
    };
    match op {
        Op::Add => Some(Interval { min: &a.min + &b.min, max: &a.max + &b.max }),
        Op::Sub => Some(Interval { min: &a.min - &b.max, max: &a.max - &b.min }),
        Op::Mul => corners(|a, b| a * b),
        Op::Div if positive => corners(Euclid::div_euclid),
        Op::SignedDiv if positive => corners(|a, b| a / b),
        Op::Div | Op::SignedDiv => Interval::around([-a.magnitude(), a.magnitude()]),
        Op::Rem => Interval::around([BigInt::ZERO, a.min.clone(), a.max.clone(), b.magnitude()]),
        Op::SignedRem => {
            let limit = if positive { &b.max - 1 } else { a.magnitude() };
            let min = a.min.clone().clamp(-&limit, BigInt::ZERO);
            Some(Interval { min, max: a.max.clone().clamp(BigInt::ZERO, limit) })
        }
        _ => None,
    }
}
