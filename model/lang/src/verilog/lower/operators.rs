//! Yosys's operators, as its `simlib.v` defines them, with any value where they give `x`.

use tenon_core::term::{Op, Sort, Term};

use super::signals::Signals;
use crate::verilog::netlist::{Bit, Signal};

/// An operator's operands, and the width of its result.
pub struct Operands<'a> {
    pub a: &'a [Bit],
    pub b: &'a [Bit],
    pub signed: [bool; 2],
    pub width: usize,
}

impl Operands<'_> {
    fn both_signed(&self) -> bool {
        self.signed == [true; 2]
    }

    /// Both at the width of the wider.
    fn matched(&self) -> [Signal; 2] {
        [self.a, self.b].map(|operand| {
            let fill = operand.last().filter(|_| self.both_signed()).copied();
            let mut wide = operand.to_vec();
            wide.resize(self.a.len().max(self.b.len()), fill.unwrap_or(Bit::Known(false)));
            wide
        })
    }
}

impl Signals<'_> {
    /// The result of the operator `name`, if there is such an operator.
    pub fn operator(&mut self, name: &str, of: &Operands<'_>) -> Option<Term> {
        let value = self.predicate(name, of).or_else(|| self.arithmetic(name, of))?;
        if of.width == 1 && self.terms.sort(value) == Sort::Bool {
            return Some(value);
        }
        let value = self.as_bits(value);
        Some(self.terms.resize(value, of.width as u32, false))
    }

    /// The inputs of a selection: a default, then pairs of a condition and a value.
    pub fn select(&mut self, inputs: &[Signal]) -> Term {
        // A memory's enable is one bit many times over, and is worth keeping as that bit.
        let is_uniform = inputs.iter().step_by(2).all(|value| self.is_uniform(value));
        let width = if is_uniform { inputs[0].len().min(1) } else { inputs[0].len() };
        let mut result = self.value(&inputs[0][..width]);
        for arm in inputs[1..].chunks(2).rev() {
            let (condition, value) = (self.any(&arm[0]), self.value(&arm[1][..width]));
            result = self.terms.ite(condition, value, result);
        }
        result
    }

    fn predicate(&mut self, name: &str, of: &Operands<'_>) -> Option<Term> {
        let truth = match name {
            "$reduce_or" | "$reduce_bool" | "$logic_not" => self.any(of.a),
            "$reduce_and" => self.equal(of.a, &vec![Bit::Known(true); of.a.len()]),
            "$reduce_xor" | "$reduce_xnor" => of.a.iter().fold(Term::FALSE, |parity, &bit| {
                let bit = self.truth(bit);
                self.terms.apply(Op::Xor, &[parity, bit])
            }),
            "$logic_and" | "$logic_or" => {
                let operands = [self.any(of.a), self.any(of.b)];
                self.terms.apply(if name == "$logic_and" { Op::And } else { Op::Or }, &operands)
            }
            "$eq" | "$eqx" | "$ne" | "$nex" => {
                let [a, b] = of.matched();
                self.equal(&a, &b)
            }
            "$lt" | "$ge" => self.less(of.matched(), of.both_signed()),
            "$gt" | "$le" => {
                let [a, b] = of.matched();
                self.less([b, a], of.both_signed())
            }
            _ => return None,
        };
        let is_negated =
            matches!(name, "$logic_not" | "$reduce_xnor" | "$ne" | "$nex" | "$ge" | "$le");
        Some(if is_negated { self.terms.not(truth) } else { truth })
    }

    fn less(&mut self, [mut a, mut b]: [Signal; 2], mut signed: bool) -> Term {
        let top = |signal: &Signal| signal.last().map(|&bit| self.netlist.source(bit));
        while a.len() > 1 && top(&a) == top(&b) {
            (_, _, signed) = (a.pop(), b.pop(), false);
        }
        let operands = [self.word(&a), self.word(&b)];
        self.terms.apply(if signed { Op::SignedLt } else { Op::Lt }, &operands)
    }

    fn arithmetic(&mut self, name: &str, of: &Operands<'_>) -> Option<Term> {
        let op = match name {
            "$pos" => return Some(self.resized(of.a, of.width, of.signed[0])),
            "$div" | "$mod" => return Some(self.divide(name == "$div", of)),
            "$pow" => return Some(self.power(of)),
            "$shl" | "$sshl" | "$shr" | "$sshr" | "$shift" | "$shiftx" => {
                return Some(self.shift(name, of));
            }
            "$not" => Op::Not,
            "$neg" => Op::Neg,
            "$and" => Op::And,
            "$or" => Op::Or,
            "$xor" | "$xnor" => Op::Xor,
            "$add" => Op::Add,
            "$sub" => Op::Sub,
            "$mul" => Op::Mul,
            _ => return None,
        };
        let signed = of.signed[..op.arity()].iter().all(|&it| it);
        let is_logic = of.width == 1 && matches!(op, Op::Not | Op::And | Op::Or | Op::Xor);
        let operand = |signal: &&[Bit]| match signal.first() {
            Some(&bit) if is_logic => self.truth(bit),
            None if is_logic => Term::FALSE,
            _ => self.resized(signal, of.width, signed),
        };
        let operands: Vec<_> = [of.a, of.b][..op.arity()].iter().map(operand).collect();
        let value = self.terms.apply(op, &operands);
        Some(if name == "$xnor" { self.terms.not(value) } else { value })
    }

    fn divide(&mut self, is_quotient: bool, of: &Operands<'_>) -> Term {
        let (width, signed) = (of.width.max(of.a.len()).max(of.b.len()), of.both_signed());
        let op = match (is_quotient, signed) {
            (true, true) => Op::SignedDiv,
            (true, false) => Op::Div,
            (false, true) => Op::SignedRem,
            (false, false) => Op::Rem,
        };
        let operands = [of.a, of.b].map(|it| self.resized(it, width, signed));
        let (value, is_defined) = (self.terms.apply(op, &operands), self.any(of.b));
        self.or_arbitrary(is_defined, value)
    }

    /// `value` where it is defined, and elsewhere anything.
    pub fn or_arbitrary(&mut self, is_defined: Term, value: Term) -> Term {
        let other = self.arbitrary("x", self.terms.sort(value));
        self.terms.ite(is_defined, value, other)
    }

    fn power(&mut self, of: &Operands<'_>) -> Term {
        let width = of.width.max(of.a.len()).max(2);
        let base = self.resized(of.a, width, of.signed[0]);
        let [zero, one, minus_one] = [0, 1, -1].map(|it| self.terms.bits(width as u32, it));
        let (mut result, mut square) = (one, base);
        for &bit in of.b {
            let (is_set, product) = (self.truth(bit), self.terms.mul(result, square));
            result = self.terms.ite(is_set, product, result);
            square = self.terms.mul(square, square);
        }
        let Some(&sign) = of.b.last().filter(|_| of.signed[1]) else { return result };
        // A negative power is zero, unless the base is 1 or -1; of zero it is undefined.
        let [is_zero, is_one, is_minus_one] =
            [zero, one, minus_one].map(|it| self.terms.equal(base, it));
        let is_minus_one = if of.signed[0] { is_minus_one } else { Term::FALSE };
        let is_unit = self.terms.or(is_one, is_minus_one);
        let (inverse, is_defined) =
            (self.terms.ite(is_unit, result, zero), self.terms.not(is_zero));
        let (inverse, is_negative) = (self.or_arbitrary(is_defined, inverse), self.truth(sign));
        self.terms.ite(is_negative, inverse, result)
    }

    fn shift(&mut self, name: &str, of: &Operands<'_>) -> Term {
        let width = of.width.max(of.a.len());
        let value = self.resized(of.a, width, of.signed[0] && name != "$shiftx");
        let amount = self.word(of.b);
        match name {
            "$shl" | "$sshl" => self.shifted(Op::ShiftLeft, value, amount),
            "$sshr" if of.signed[0] => self.shifted(Op::SignedShiftRight, value, amount),
            "$shr" | "$sshr" => self.shifted(Op::ShiftRight, value, amount),
            "$shift" => self.shifted_either_way(value, of),
            _ => {
                let value = self.shifted_either_way(value, of);
                let is_inside = |bits: u32| {
                    1_usize.checked_shl(bits).is_some_and(|it| it - 1 + of.width <= of.a.len())
                };
                let used =
                    of.b.iter().rposition(|&it| self.netlist.source(it) != Bit::Known(false));
                let used = used.map_or(0, |top| top + 1);
                if is_inside(used as u32) && (used < of.b.len() || !of.signed[1]) {
                    return value;
                }
                let defined = self.resized(&vec![Bit::Known(true); of.a.len()], width, false);
                let defined = self.shifted_either_way(defined, of);
                let [value, defined] =
                    [value, defined].map(|it| self.terms.resize(it, of.width as u32, false));
                let other = self.arbitrary("x", Sort::Bits(of.width as u32));
                self.blend(defined, value, other)
            }
        }
    }

    /// The bits of `value` where `mask` has ones, and elsewhere those of `other`. A Boolean mask
    /// stands for all bits.
    pub fn blend(&mut self, mask: Term, value: Term, other: Term) -> Term {
        if self.terms.sort(mask) == Sort::Bool {
            return self.terms.ite(mask, value, other);
        }
        let rest = self.terms.not(mask);
        let (value, other) = (self.terms.and(value, mask), self.terms.and(other, rest));
        self.terms.or(value, other)
    }

    /// To the right, or for a negative amount to the left.
    fn shifted_either_way(&mut self, value: Term, of: &Operands<'_>) -> Term {
        let amount = self.word(of.b);
        let right = self.shifted(Op::ShiftRight, value, amount);
        let Some(&sign) = of.b.last().filter(|_| of.signed[1]) else { return right };
        let magnitude = self.terms.apply(Op::Neg, &[amount]);
        let (left, is_negative) = (self.shifted(Op::ShiftLeft, value, magnitude), self.truth(sign));
        self.terms.ite(is_negative, left, right)
    }

    /// A shift by an unsigned amount of any width.
    fn shifted(&mut self, op: Op, value: Term, amount: Term) -> Term {
        let (Sort::Bits(width), Sort::Bits(given)) =
            (self.terms.sort(value), self.terms.sort(amount))
        else {
            return value;
        };
        let mut fitted = self.terms.resize(amount, width, false);
        if given > width {
            let again = self.terms.resize(fitted, given, false);
            let (fits, most) = (self.terms.equal(again, amount), self.terms.bits(width, -1));
            fitted = self.terms.ite(fits, fitted, most);
        }
        self.terms.apply(op, &[value, fitted])
    }
}
