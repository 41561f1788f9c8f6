//! The operators, and the sorts that they take.

use serde::{Deserialize, Serialize};

use super::{INDEX_BITS, Precision, Sort, Var};

/// How a float is rounded to a whole number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Rounding {
    /// As `floor`.
    Down,
    /// As `ceil`.
    Up,
    /// As `trunc`.
    TowardZero,
    /// As `round`.
    NearestAway,
    /// As `rint`.
    NearestEven,
}

/// An operator. A *number* is a bit-vector, an integer, a real or a float, and the operands of one
/// operator have the same sort unless it says otherwise. Floats round to nearest, ties to even.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Op {
    /// A value, read with [`Terms::value`](super::Terms::value).
    Constant(u32),
    /// The current value of a variable.
    Var(Var),
    /// Negation of a Boolean, or of each bit.
    Not,
    /// Conjunction of Booleans, or of each bit.
    And,
    /// Disjunction of Booleans, or of each bit.
    Or,
    /// Exclusive or of Booleans, or of each bit.
    Xor,
    /// If, then, else.
    Ite,
    /// Identity of scalars: NaN is NaN, and 0.0 is not -0.0.
    Eq,
    /// Less than, on numbers; unsigned on bit-vectors.
    Lt,
    /// At most, on numbers; unsigned on bit-vectors.
    Le,
    /// Less than, on signed bit-vectors.
    SignedLt,
    /// At most, on signed bit-vectors.
    SignedLe,
    /// Negation of a number.
    Neg,
    /// Sum of numbers.
    Add,
    /// Difference of numbers.
    Sub,
    /// Product of numbers.
    Mul,
    /// Quotient of numbers: unsigned on bit-vectors (all ones for a zero divisor), Euclidean on
    /// integers (0 for a zero divisor, as on reals).
    Div,
    /// The remainder of [`Op::Div`] on bit-vectors and integers; the dividend for a zero divisor.
    Rem,
    /// Truncating quotient of signed bit-vectors or integers: `Div` of the magnitudes, signed.
    SignedDiv,
    /// The remainder of [`Op::SignedDiv`], with the sign of the dividend.
    SignedRem,
    /// Shift of a bit-vector to the left; 0 from its width on.
    ShiftLeft,
    /// Shift to the right that fills with zeros.
    ShiftRight,
    /// Shift to the right that fills with the sign.
    SignedShiftRight,
    /// Two bit-vectors of any widths, the first as the high part.
    Concat,
    /// Some bits of a bit-vector.
    Extract {
        /// The highest bit that is kept.
        high: u32,
        /// The lowest bit that is kept.
        low: u32,
    },
    /// Widens a bit-vector with zeros, to this width.
    ZeroExtend(u32),
    /// Widens a bit-vector with its sign, to this width.
    SignExtend(u32),
    /// The integer that an unsigned bit-vector stands for.
    UnsignedToInt,
    /// The integer that a signed bit-vector stands for.
    SignedToInt,
    /// The low bits of an integer, in two's complement.
    IntToBits(u32),
    /// An integer or a float as a real, exactly; 0 for NaN and the infinities.
    ToReal,
    /// The greatest integer that is at most a real.
    Floor,
    /// The float nearest to a float, an integer or a signed bit-vector.
    ToFloat(Precision),
    /// A float truncated to a signed bit-vector of this width; 0 where it does not fit.
    FloatToSigned(u32),
    /// The float that 32 or 64 bits encode.
    FloatFromBits,
    /// The encoding of a float; for NaN, the positive quiet one with no payload.
    FloatToBits,
    /// IEEE equality: NaN equals nothing, and 0.0 equals -0.0.
    FloatEq,
    /// The magnitude of a float.
    Abs,
    /// The square root of a float.
    Sqrt,
    /// A float rounded to a whole float.
    Round(Rounding),
    /// The array that holds its operand everywhere.
    Fill,
    /// Array, index: one element.
    Select,
    /// Array, index, element: the array with that element replaced.
    Store,
}

impl Op {
    /// How many operands it takes.
    pub fn arity(self) -> usize {
        use Op::*;
        match self {
            Constant(_) | Var(_) => 0,
            Ite | Store => 3,
            And | Or | Xor | Eq | Lt | Le | SignedLt | SignedLe | Add | Sub | Mul | Div | Rem
            | SignedDiv | SignedRem | ShiftLeft | ShiftRight | SignedShiftRight | Concat
            | FloatEq | Select => 2,
            _ => 1,
        }
    }

    pub(super) fn is_commutative(self) -> bool {
        use Op::*;
        matches!(self, And | Or | Xor | Eq | Add | Mul | FloatEq)
    }

    /// The sort of the result, if the operator takes operands of these sorts.
    pub fn result(self, operands: &[Sort]) -> Option<Sort> {
        use Op::*;
        use Sort::{Array, Bits, Bool, Float, Int, Real};
        Some(match (self, operands) {
            (Concat, &[Bits(high), Bits(low)]) => Bits(high + low),
            (Select, &[Array(element), Bits(INDEX_BITS)]) => element.sort(),
            (Store, &[Array(held), Bits(INDEX_BITS), new]) if held.sort() == new => Array(held),
            (Ite, &[Bool, a, b]) if a == b => a,
            (_, &[a, b]) if a != b => return None,
            (Not, &[a @ (Bool | Bits(_))]) | (And | Or | Xor, &[a @ (Bool | Bits(_)), _]) => a,
            (Eq, &[Bool, _]) | (Eq | Lt | Le, &[Bits(_) | Int | Real | Float(_), _]) => Bool,
            (SignedLt | SignedLe, &[Bits(_), _]) | (FloatEq, &[Float(_), _]) => Bool,
            (Neg, &[a @ (Bits(_) | Int | Real | Float(_))]) => a,
            (Add | Sub | Mul | Div, &[a @ (Bits(_) | Int | Real | Float(_)), _]) => a,
            (Rem | SignedDiv | SignedRem, &[a @ (Bits(_) | Int), _]) => a,
            (ShiftLeft | ShiftRight | SignedShiftRight, &[a @ Bits(_), _]) => a,
            (Extract { high, low }, &[Bits(width)]) if low <= high && high < width => {
                Bits(high - low + 1)
            }
            (ZeroExtend(to) | SignExtend(to), &[Bits(from)]) if to >= from => Bits(to),
            (UnsignedToInt | SignedToInt, &[Bits(_)]) => Int,
            (IntToBits(width @ 1..), &[Int]) | (FloatToSigned(width @ 1..), &[Float(_)]) => {
                Bits(width)
            }
            (ToReal, &[Int | Float(_)]) => Real,
            (Floor, &[Real]) => Int,
            (ToFloat(precision), &[Bits(_) | Int | Float(_)]) => Float(precision),
            (FloatFromBits, &[Bits(32)]) => Float(Precision::Single),
            (FloatFromBits, &[Bits(64)]) => Float(Precision::Double),
            (FloatToBits, &[Float(precision)]) => Bits(precision.width()),
            (Abs | Sqrt | Round(_), &[a @ Float(_)]) => a,
            (Fill, &[element]) => Array(element.element()?),
            _ => return None,
        })
    }
}
