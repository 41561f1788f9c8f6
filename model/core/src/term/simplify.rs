//! Local rewriting as terms are built. Each rule looks a fixed distance into its operands, and a
//! commutative operator has its constant on the right.

use num_bigint::BigInt;
use num_traits::{One, Zero};

use super::{Op, Sort, Term, Terms, Value};

impl Terms {
    pub(super) fn simplify(&mut self, op: Op, sort: Sort, operands: &[Term]) -> Option<Term> {
        match (op, operands) {
            (Op::Ite, &[condition, a, b]) => self.simplify_ite(condition, a, b),
            (Op::Select, &[array, index]) => self.simplify_select(array, index),
            (Op::Fill | Op::Store, _) => None,
            (_, &[a]) => self.simplify_unary(op, sort, a).or_else(|| self.lift(op, operands)),
            (Op::And | Op::Or | Op::Xor, &[a, b]) if sort == Sort::Bool => {
                self.simplify_logic(op, a, b)
            }
            (_, &[a, b]) => self.simplify_binary(op, a, b).or_else(|| self.lift(op, operands)),
            _ => None,
        }
    }

    fn operand_of(&self, op: Op, term: Term) -> Option<Term> {
        let node = self.node(term);
        (node.op == op).then(|| node.operands[0])
    }

    fn are_opposite(&self, a: Term, b: Term) -> bool {
        self.operand_of(Op::Not, a) == Some(b) || self.operand_of(Op::Not, b) == Some(a)
    }

    fn simplify_logic(&mut self, op: Op, a: Term, b: Term) -> Option<Term> {
        if op == Op::Xor {
            let same = self.equal(a, b);
            return Some(self.not(same));
        }
        let (neutral, absorbing) = (self.bool(op == Op::And), self.bool(op == Op::Or));
        let contains = |whole: Term, part: Term| {
            let node = self.node(whole);
            node.op == op && node.operands().contains(&part)
        };
        if b == neutral || a == b || contains(a, b) {
            Some(a)
        } else if contains(b, a) {
            Some(b)
        } else {
            (b == absorbing || self.are_opposite(a, b)).then_some(absorbing)
        }
    }

    fn simplify_ite(&mut self, condition: Term, a: Term, b: Term) -> Option<Term> {
        if let Some(opposite) = self.operand_of(Op::Not, condition) {
            return Some(self.ite(opposite, b, a));
        }
        let decided = |branch: Term, side: usize| match self.node(branch) {
            node if node.op == Op::Ite && node.operands[0] == condition => node.operands[side],
            _ => branch,
        };
        Some(match (decided(a, 1), decided(b, 2)) {
            (a, b) if a == b || condition == Term::TRUE => a,
            (_, b) if condition == Term::FALSE => b,
            (Term::TRUE, b) => self.or(condition, b),
            (a, Term::FALSE) => self.and(condition, a),
            (a, Term::TRUE) => self.implies(condition, a),
            (Term::FALSE, b) => {
                let opposite = self.not(condition);
                self.and(opposite, b)
            }
            (a, b) => self.intern(Op::Ite, self.sort(a), &[condition, a, b]),
        })
    }

    fn simplify_select(&mut self, mut array: Term, index: Term) -> Option<Term> {
        loop {
            let node = self.node(array);
            let [older, written, element] = node.operands;
            match (node.op, node.sort) {
                (Op::Fill, _) => return Some(older),
                (Op::Store, _) if written == index => return Some(element),
                (Op::Store, _) if self.value(written).and(self.value(index)).is_some() => {
                    array = older;
                }
                (_, Sort::Array(held)) => {
                    return Some(self.intern(Op::Select, held.sort(), &[array, index]));
                }
                _ => return None,
            }
        }
    }

    /// Computes through a choice of two constants, which is how C writes its truth values.
    fn lift(&mut self, op: Op, operands: &[Term]) -> Option<Term> {
        let position = operands.iter().position(|&operand| self.value(operand).is_none())?;
        let choice = self.node(operands[position]);
        if choice.op != Op::Ite {
            return None;
        }
        let mut with = |branch: Term| {
            let mut chosen = [operands[0], operands[operands.len() - 1]];
            chosen[position] = branch;
            self.fold(op, &chosen[..operands.len()])
        };
        let (a, b) = (with(choice.operands[1])?, with(choice.operands[2])?);
        Some(self.ite(choice.operands[0], a, b))
    }

    fn simplify_unary(&mut self, op: Op, sort: Sort, a: Term) -> Option<Term> {
        use Op::*;
        let node = self.node(a);
        let [inner, second, _] = node.operands;
        Some(match (op, node.op) {
            (Extract { .. } | ZeroExtend(_) | SignExtend(_) | ToFloat(_), _)
                if sort == node.sort =>
            {
                a
            }
            (Not, Not) | (Neg, Neg) | (FloatFromBits, FloatToBits) => inner,
            (ZeroExtend(to) | SignExtend(to), ZeroExtend(_)) => self.resize(inner, to, false),
            (SignExtend(to), SignExtend(_)) => self.resize(inner, to, true),
            (UnsignedToInt | SignedToInt, ZeroExtend(_)) => self.to_int(inner, false),
            (SignedToInt, SignExtend(_)) => self.to_int(inner, true),
            (IntToBits(to), UnsignedToInt) | (Extract { high: to, low: 0 }, ZeroExtend(_)) => {
                self.resize(inner, to + u32::from(node.sort != Sort::Int), false)
            }
            (IntToBits(to), SignedToInt) | (Extract { high: to, low: 0 }, SignExtend(_)) => {
                self.resize(inner, to + u32::from(node.sort != Sort::Int), true)
            }
            (Extract { high, low }, Extract { low: base, .. }) => {
                self.apply(Extract { high: high + base, low: low + base }, &[inner])
            }
            (Extract { high, low }, Concat) => match self.sort(second) {
                Sort::Bits(split) if high < split => self.apply(op, &[second]),
                Sort::Bits(split) if low >= split => {
                    self.apply(Extract { high: high - split, low: low - split }, &[inner])
                }
                _ => return None,
            },
            _ => return None,
        })
    }

    fn simplify_binary(&mut self, op: Op, a: Term, b: Term) -> Option<Term> {
        use Op::*;
        let sort = self.sort(a);
        match (op, sort) {
            (Eq, _) if a == b => return Some(Term::TRUE),
            (Eq, Sort::Bool) if b == Term::TRUE => return Some(a),
            (Eq, Sort::Bool) if b == Term::FALSE => return Some(self.not(a)),
            (Concat, _) => return self.rejoin(a, b),
            // Few of the laws of arithmetic hold for floats.
            (_, Sort::Float(_) | Sort::Bool) => return None,
            (Le | SignedLe | Lt | SignedLt, _) if a == b => {
                return Some(self.bool(matches!(op, Le | SignedLe)));
            }
            (And | Or, _) if a == b => return Some(a),
            (Sub | Xor, _) if a == b => return Some(self.zero(sort)),
            _ => {}
        }
        let number = self.value(b).and_then(Value::signed)?;
        let left = self.node(a);
        Some(match op {
            Add | Or | Xor | ShiftLeft | ShiftRight | SignedShiftRight if number.is_zero() => a,
            Mul | And if number.is_zero() => b,
            Mul | Div | SignedDiv if number.is_one() => a,
            And if number == BigInt::from(-1) => a,
            Sub => {
                let negated = self.apply(Neg, &[b]);
                self.add(a, negated)
            }
            Add | Eq if left.op == Add && self.value(left.operands[1]).is_some() => {
                let moved = self.apply(if op == Add { Add } else { Sub }, &[b, left.operands[1]]);
                self.apply(op, &[left.operands[0], moved])
            }
            _ => return None,
        })
    }

    /// Undoes the cutting of a value into adjacent parts.
    fn rejoin(&mut self, a: Term, b: Term) -> Option<Term> {
        let (upper, lower) = (self.node(a), self.node(b));
        match (upper.op, lower.op) {
            (Op::Extract { high, low: seam }, Op::Extract { high: top, low })
                if seam == top + 1 && upper.operands == lower.operands =>
            {
                Some(self.apply(Op::Extract { high, low }, upper.operands()))
            }
            _ => None,
        }
    }
}
