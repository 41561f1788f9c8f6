//! C's arithmetic on terms, and the conditions under which it is defined.

use num_bigint::BigInt;
use tenon_core::term::{Op, Precision, Rounding, Sort, Term, Terms, Value};

use super::tree::{Integer, Kind, Operator, Rank};

/// The result of an operation.
#[derive(Clone, Copy)]
pub struct Outcome {
    /// A Boolean for a comparison.
    pub value: Term,
    /// False where a signed result overflows, and `value` has wrapped.
    pub fits: Term,
    /// False where there is no result at all.
    pub defined: Term,
}

impl From<Term> for Outcome {
    fn from(value: Term) -> Self {
        Self { value, fits: Term::TRUE, defined: Term::TRUE }
    }
}

/// Whether a number is not zero.
pub fn truth(terms: &mut Terms, number: Term) -> Term {
    let zero = terms.zero(terms.sort(number));
    let float = matches!(terms.sort(number), Sort::Float(_));
    let is_zero = terms.apply(if float { Op::FloatEq } else { Op::Eq }, &[number, zero]);
    terms.not(is_zero)
}

/// 1 or 0.
pub fn from_truth(terms: &mut Terms, truth: Term, width: u32) -> Term {
    let (one, zero) = (terms.bits(width, 1), terms.bits(width, 0));
    terms.ite(truth, one, zero)
}

/// Converts between arithmetic types.
pub fn convert(terms: &mut Terms, value: Term, from: Kind, to: Kind) -> Outcome {
    match (from, to) {
        (_, Kind::Integer(Integer { rank: Rank::Bool, .. })) => {
            let truth = truth(terms, value);
            from_truth(terms, truth, 1).into()
        }
        (Kind::Integer(from), Kind::Integer(to)) => {
            terms.resize(value, to.bits, from.signed).into()
        }
        (Kind::Integer(from), Kind::Float(to)) => {
            let signed = terms.resize(value, from.bits + u32::from(!from.signed), false);
            terms.apply(Op::ToFloat(to), &[signed]).into()
        }
        (Kind::Float(from), Kind::Integer(to)) => truncate(terms, value, from, to),
        (_, Kind::Float(to)) => terms.apply(Op::ToFloat(to), &[value]).into(),
        _ => value.into(),
    }
}

fn truncate(terms: &mut Terms, value: Term, from: Precision, to: Integer) -> Outcome {
    // Both limits are zero or a power of two, so every format holds them exactly.
    let above = 2_f64.powi((to.bits - u32::from(to.signed)) as i32);
    let [least, above] = [if to.signed { -above } else { 0.0 }, above]
        .map(|limit| terms.constant(Value::float(from, limit)));
    let whole = terms.apply(Op::Round(Rounding::TowardZero), &[value]);
    let limits = [terms.le(least, whole), terms.lt(value, above)];
    let wide = terms.apply(Op::FloatToSigned(to.bits + u32::from(!to.signed)), &[value]);
    Outcome { defined: terms.all(limits), ..terms.resize(wide, to.bits, false).into() }
}

pub fn negate(terms: &mut Terms, value: Term, kind: Kind) -> Outcome {
    let mut outcome = Outcome::from(terms.apply(Op::Neg, &[value]));
    if let Kind::Integer(integer @ Integer { signed: true, .. }) = kind {
        let least = terms.bits(integer.bits, integer.min());
        let is_least = terms.equal(value, least);
        outcome.fits = terms.not(is_least);
    }
    outcome
}

/// Compares numbers of one sort.
pub fn compare(terms: &mut Terms, operator: Operator, a: Term, b: Term, signed: bool) -> Term {
    let (less, at_most) = if signed { (Op::SignedLt, Op::SignedLe) } else { (Op::Lt, Op::Le) };
    let equal = if matches!(terms.sort(a), Sort::Float(_)) { Op::FloatEq } else { Op::Eq };
    match operator {
        Operator::Less => terms.apply(less, &[a, b]),
        Operator::AtMost => terms.apply(at_most, &[a, b]),
        Operator::Greater => terms.apply(less, &[b, a]),
        Operator::AtLeast => terms.apply(at_most, &[b, a]),
        Operator::Equal => terms.apply(equal, &[a, b]),
        _ => {
            let same = terms.apply(equal, &[a, b]);
            terms.not(same)
        }
    }
}

/// Applies `operator` to numbers, of which `a` is of `kind`. So is `b`, unless it is a shift's.
pub fn binary(terms: &mut Terms, operator: Operator, a: Term, b: Term, kind: Kind) -> Outcome {
    let signed = matches!(kind, Kind::Integer(Integer { signed: true, .. }));
    let op = match operator {
        Operator::Add => Op::Add,
        Operator::Sub => Op::Sub,
        Operator::Mul => Op::Mul,
        Operator::Div if signed => Op::SignedDiv,
        Operator::Div => Op::Div,
        Operator::Rem if signed => Op::SignedRem,
        Operator::Rem => Op::Rem,
        Operator::ShiftLeft => Op::ShiftLeft,
        Operator::ShiftRight if signed => Op::SignedShiftRight,
        Operator::ShiftRight => Op::ShiftRight,
        Operator::And => Op::And,
        Operator::Or => Op::Or,
        Operator::Xor => Op::Xor,
        _ => return compare(terms, operator, a, b, signed).into(),
    };
    let Kind::Integer(integer) = kind else { return terms.apply(op, &[a, b]).into() };
    if matches!(operator, Operator::ShiftLeft | Operator::ShiftRight) {
        return shift(terms, op, a, b, integer);
    }
    let mut outcome = Outcome::from(terms.apply(op, &[a, b]));
    if matches!(operator, Operator::Div | Operator::Rem) {
        outcome.defined = truth(terms, b);
    }
    if matches!(op, Op::SignedDiv | Op::SignedRem) {
        let is = |terms: &mut Terms, value, number: BigInt| {
            let constant = terms.bits(integer.bits, number);
            terms.equal(value, constant)
        };
        let worst = [is(terms, a, integer.min()), is(terms, b, (-1).into())];
        let worst = terms.all(worst);
        outcome.fits = terms.not(worst);
    } else if signed && matches!(op, Op::Add | Op::Sub | Op::Mul) {
        let exact = [a, b].map(|it| terms.to_int(it, true));
        let exact = terms.apply(op, &exact);
        outcome.fits = terms.within(exact, integer.min(), integer.max());
    }
    outcome
}

fn shift(terms: &mut Terms, op: Op, a: Term, distance: Term, integer: Integer) -> Outcome {
    // Read as unsigned, a negative distance is too large as well.
    let own_width = if let Sort::Bits(width) = terms.sort(distance) { width } else { integer.bits };
    let width = terms.bits(own_width, integer.bits);
    let defined = terms.lt(distance, width);
    let distance = terms.resize(distance, integer.bits, false);
    let value = terms.apply(op, &[a, distance]);
    let mut fits = Term::TRUE;
    if integer.signed && op == Op::ShiftLeft {
        let max = terms.bits(integer.bits, integer.max());
        let largest = terms.apply(Op::ShiftRight, &[max, distance]);
        let small = terms.le(a, largest);
        fits = terms.implies(defined, small);
    }
    Outcome { value, fits, defined }
}
