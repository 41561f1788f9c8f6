//! The reference meaning of each operator.

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Euclid, FromPrimitive, Signed, ToPrimitive, Zero};

use super::{ArrayValue, Op, Precision, Rounding, Value};

/// The value of `op` on `operands`.
///
/// # Panics
/// If `op` does not take such operands, which [`Terms::apply`](super::Terms::apply) rules out.
pub fn evaluate(op: Op, operands: &[&Value]) -> Value {
    let result = match (op, operands) {
        (Op::Eq, [a, b]) => Some(Value::Bool(a == b)),
        (Op::Ite, [condition, a, b]) => Some(if condition.is_true() { *a } else { *b }.clone()),
        (Op::Fill, [a]) => a.sort().element().map(|element| Value::filled(element, (*a).clone())),
        (_, [Value::Array(array), index, rest @ ..]) => on_array(array, index, rest.first()),
        (Op::Not, [Value::Bool(a)]) => Some(Value::Bool(!a)),
        (Op::And, [Value::Bool(a), Value::Bool(b)]) => Some(Value::Bool(a & b)),
        (Op::Or, [Value::Bool(a), Value::Bool(b)]) => Some(Value::Bool(a | b)),
        (Op::Xor, [Value::Bool(a), Value::Bool(b)]) => Some(Value::Bool(a ^ b)),
        (_, [a @ Value::Bits(width, _)]) => on_bits(op, *width, a),
        (_, [a @ Value::Bits(width, _), b]) => on_two_bits(op, *width, a, b),
        (_, [Value::Int(a)]) => on_int(op, a),
        (_, [Value::Int(a), Value::Int(b)]) => on_two_ints(op, a, b),
        (Op::Neg, [Value::Real(a)]) => Some(Value::real(-&**a)),
        (Op::Floor, [Value::Real(a)]) => Some(Value::Int(a.floor().to_integer())),
        (_, [Value::Real(a), Value::Real(b)]) => on_two_reals(op, a, b),
        (_, [Value::Float(precision, a)]) => on_float(op, *precision, f64::from_bits(*a)),
        (_, [Value::Float(precision, a), Value::Float(_, b)]) => {
            on_two_floats(op, *precision, f64::from_bits(*a), f64::from_bits(*b))
        }
        _ => None,
    };
    result.unwrap_or_else(|| panic!("{op:?} does not take {operands:?}"))
}

fn on_array(array: &ArrayValue, index: &Value, new: Option<&&Value>) -> Option<Value> {
    let index = index.unsigned()?.to_u32()?;
    Some(match new {
        None => array.cells.get(&index).unwrap_or(&array.elsewhere).clone(),
        Some(&new) => {
            let cells = array.cells.insert(index, new.clone());
            Value::Array(Box::new(ArrayValue { cells, ..array.clone() }))
        }
    })
}

fn on_bits(op: Op, width: u32, a: &Value) -> Option<Value> {
    Some(match op {
        Op::Not => Value::bits(width, !a.unsigned()?),
        Op::Neg => Value::bits(width, -a.unsigned()?),
        Op::Extract { high, low } => Value::bits(high - low + 1, a.unsigned()? >> low),
        Op::ZeroExtend(to) => Value::bits(to, a.unsigned()?),
        Op::SignExtend(to) => Value::bits(to, a.signed()?),
        Op::UnsignedToInt => Value::Int(a.unsigned()?),
        Op::SignedToInt => Value::Int(a.signed()?),
        Op::ToFloat(_) => on_int(op, &a.signed()?)?,
        Op::FloatFromBits if width == 32 => {
            Value::float(Precision::Single, f32::from_bits(a.unsigned()?.to_u32()?).into())
        }
        Op::FloatFromBits => {
            Value::float(Precision::Double, f64::from_bits(a.unsigned()?.to_u64()?))
        }
        _ => return None,
    })
}

fn on_two_bits(op: Op, width: u32, left: &Value, right: &Value) -> Option<Value> {
    use Op::*;
    let (a, b) = match op {
        SignedLt | SignedLe | SignedDiv | SignedRem => (left.signed()?, right.signed()?),
        SignedShiftRight => (left.signed()?, right.unsigned()?),
        _ => (left.unsigned()?, right.unsigned()?),
    };
    let distance = || b.to_u32().map_or(width, |distance| distance.min(width));
    let number = match (op, right) {
        (Concat, Value::Bits(low, _)) => return Some(Value::bits(width + low, (a << low) | b)),
        (Lt | SignedLt, _) => return Some(Value::Bool(a < b)),
        (Le | SignedLe, _) => return Some(Value::Bool(a <= b)),
        (And, _) => a & b,
        (Or, _) => a | b,
        (Xor, _) => a ^ b,
        (ShiftLeft, _) => a << distance(),
        (ShiftRight | SignedShiftRight, _) => a >> distance(),
        (Div | SignedDiv, _) if b.is_zero() => BigInt::from(if a.is_negative() { 1 } else { -1 }),
        _ => on_two_ints(op, &a, &b)?.signed()?,
    };
    Some(Value::bits(width, number))
}

fn on_int(op: Op, a: &BigInt) -> Option<Value> {
    Some(match op {
        Op::Neg => Value::Int(-a),
        Op::IntToBits(width) => Value::bits(width, a.clone()),
        Op::ToReal => Value::real(a.clone().into()),
        // Going through a double would round twice.
        Op::ToFloat(Precision::Single) => Value::float(Precision::Single, a.to_f32()?.into()),
        Op::ToFloat(Precision::Double) => Value::float(Precision::Double, a.to_f64()?),
        _ => return None,
    })
}

fn on_two_ints(op: Op, a: &BigInt, b: &BigInt) -> Option<Value> {
    Some(Value::Int(match op {
        Op::Lt => return Some(Value::Bool(a < b)),
        Op::Le => return Some(Value::Bool(a <= b)),
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        Op::Div | Op::SignedDiv if b.is_zero() => BigInt::ZERO,
        Op::Rem | Op::SignedRem if b.is_zero() => a.clone(),
        Op::Div => a.div_euclid(b),
        Op::Rem => a.rem_euclid(b),
        Op::SignedDiv => a / b,
        Op::SignedRem => a % b,
        _ => return None,
    }))
}

fn on_two_reals(op: Op, a: &BigRational, b: &BigRational) -> Option<Value> {
    Some(Value::real(match op {
        Op::Lt => return Some(Value::Bool(a < b)),
        Op::Le => return Some(Value::Bool(a <= b)),
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        Op::Div if b.is_zero() => BigRational::zero(),
        Op::Div => a / b,
        _ => return None,
    }))
}

// A double has more than twice the digits of a single, so computing singles as doubles and
// rounding again gives the correctly rounded sum, difference, product, quotient and root.
fn on_float(op: Op, precision: Precision, a: f64) -> Option<Value> {
    let number = match op {
        Op::ToReal => return Some(Value::real(BigRational::from_float(a).unwrap_or_default())),
        Op::ToFloat(to) => return Some(Value::float(to, a)),
        Op::FloatToSigned(width) => {
            let whole = BigInt::from_f64(a).unwrap_or_default();
            let bits = Value::bits(width, whole.clone());
            return Some(if bits.signed()? == whole { bits } else { Value::bits(width, 0) });
        }
        Op::FloatToBits => {
            return Some(match precision {
                Precision::Single if a.is_nan() => Value::bits(32, 0x7fc0_0000),
                Precision::Single => Value::bits(32, (a as f32).to_bits()),
                Precision::Double => Value::bits(64, a.to_bits()),
            });
        }
        Op::Neg => -a,
        Op::Abs => a.abs(),
        Op::Sqrt => a.sqrt(),
        Op::Round(Rounding::Down) => a.floor(),
        Op::Round(Rounding::Up) => a.ceil(),
        Op::Round(Rounding::TowardZero) => a.trunc(),
        Op::Round(Rounding::NearestAway) => a.round(),
        Op::Round(Rounding::NearestEven) => a.round_ties_even(),
        _ => return None,
    };
    Some(Value::float(precision, number))
}

fn on_two_floats(op: Op, precision: Precision, a: f64, b: f64) -> Option<Value> {
    let number = match op {
        Op::Lt => return Some(Value::Bool(a < b)),
        Op::Le => return Some(Value::Bool(a <= b)),
        Op::FloatEq => return Some(Value::Bool(a == b)),
        Op::Add => a + b,
        Op::Sub => a - b,
        Op::Mul => a * b,
        Op::Div => a / b,
        _ => return None,
    };
    Some(Value::float(precision, number))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signed_bytes_agree_with_rust() {
        for a in i8::MIN..=i8::MAX {
            for b in (i8::MIN..=i8::MAX).filter(|&b| b != 0) {
                let run = |op| evaluate(op, &[&Value::bits(8, a), &Value::bits(8, b)]);
                assert_eq!(run(Op::Mul), Value::bits(8, a.wrapping_mul(b)));
                assert_eq!(run(Op::SignedDiv), Value::bits(8, a.wrapping_div(b)));
                assert_eq!(run(Op::SignedRem), Value::bits(8, a.wrapping_rem(b)));
                assert_eq!(run(Op::Div), Value::bits(8, a as u8 / b as u8));
                assert_eq!(run(Op::SignedShiftRight), Value::bits(8, a.unbounded_shr(b as u32)));
                assert_eq!(run(Op::SignedLt), Value::Bool(a < b));
            }
        }
    }

    #[test]
    fn integers_divide_by_either_rule() {
        let run = |op| evaluate(op, &[&Value::Int((-7).into()), &Value::Int(2.into())]).to_string();
        assert_eq!([run(Op::SignedDiv), run(Op::SignedRem)], ["-3", "-1"]);
        assert_eq!([run(Op::Div), run(Op::Rem)], ["-4", "1"]);
    }

    #[test]
    fn a_wide_integer_is_rounded_once() {
        let above_a_tie = (1_i64 << 60) + (1 << 36) + 1;
        let rounded = evaluate(Op::ToFloat(Precision::Single), &[&Value::bits(64, above_a_tie)]);
        assert_eq!(rounded, Value::float(Precision::Single, (above_a_tie as f32).into()));
    }
}
