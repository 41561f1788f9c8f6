//! The values of terms.

use std::fmt;

use num_bigint::{BigInt, BigUint, Sign};
use num_rational::BigRational;
use num_traits::{One, Zero};
use rpds::RedBlackTreeMapSync;
use serde::{Deserialize, Serialize};

use super::{Element, Precision, Sort, Type};

/// A value of some [`Sort`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Value {
    /// True or false.
    Bool(bool),
    /// A width and the unsigned reading of that many bits. Made by [`Value::bits`].
    Bits(u32, BigUint),
    /// An integer.
    Int(BigInt),
    /// A real.
    Real(Box<BigRational>),
    /// A format and the encoding of the equal `f64`. Made by [`Value::float`].
    Float(Precision, u64),
    /// An array.
    Array(Box<ArrayValue>),
}

/// An array that holds one value at all but a few indices.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ArrayValue {
    /// What the array holds.
    pub element: Element,
    /// The value wherever `cells` has none.
    pub elsewhere: Value,
    /// The exceptions, shared between copies.
    pub cells: RedBlackTreeMapSync<u32, Value>,
}

impl Value {
    /// The low `width` bits of `number`, in two's complement.
    pub fn bits(width: u32, number: impl Into<BigInt>) -> Self {
        let mut number: BigInt = number.into();
        if number.sign() == Sign::Minus || number.bits() > u64::from(width) {
            number &= (BigInt::one() << width) - 1;
        }
        Self::Bits(width, number.into_parts().1)
    }

    /// The float of this precision that is nearest to `number`.
    pub fn float(precision: Precision, number: f64) -> Self {
        let rounded = match precision {
            _ if number.is_nan() => f64::from_bits(0x7ff8 << 48),
            Precision::Single => f64::from(number as f32),
            Precision::Double => number,
        };
        Self::Float(precision, rounded.to_bits())
    }

    /// A real.
    pub fn real(number: BigRational) -> Self {
        Self::Real(Box::new(number))
    }

    /// Zero, false, or an array of zeros: what a variable holds before it is first set.
    pub fn zero(sort: Sort) -> Self {
        match sort {
            Sort::Bool => Self::Bool(false),
            Sort::Bits(width) => Self::Bits(width, BigUint::ZERO),
            Sort::Int => Self::Int(BigInt::ZERO),
            Sort::Real => Self::real(BigRational::zero()),
            Sort::Float(precision) => Self::float(precision, 0.0),
            Sort::Array(element) => Self::filled(element, Self::zero(element.sort())),
        }
    }

    /// The array that holds `value` everywhere.
    pub fn filled(element: Element, value: Self) -> Self {
        let cells = RedBlackTreeMapSync::new_sync();
        Self::Array(Box::new(ArrayValue { element, elsewhere: value, cells }))
    }

    /// The value of `ty` that is nearest to zero.
    pub fn simplest(ty: &Type) -> Self {
        match ty {
            Type::Bounded { min: Some(min), .. } if min.sign() == Sign::Plus => {
                Self::Int(min.clone())
            }
            Type::Bounded { max: Some(max), .. } if max.sign() == Sign::Minus => {
                Self::Int(max.clone())
            }
            _ => Self::zero(ty.sort()),
        }
    }

    /// A value of `ty`. A number is within `reach` of the simplest one, and mostly above it.
    pub fn random(ty: &Type, rng: &mut fastrand::Rng, reach: i64) -> Self {
        let (simplest, step) = (Self::simplest(ty), rng.i64(-reach / 4..reach));
        let value = match &simplest {
            Self::Bool(_) => Self::Bool(rng.bool()),
            Self::Bits(width, _) => Self::bits(*width, step),
            Self::Int(number) => Self::Int(number + step),
            Self::Real(_) => Self::real(BigRational::from_integer(step.into())),
            Self::Float(precision, _) => Self::float(*precision, step as f64),
            Self::Array(_) => return simplest,
        };
        if value.is_of(ty) { value } else { simplest }
    }

    /// Whether a havoc of a variable of type `ty` may pick this value.
    pub fn is_of(&self, ty: &Type) -> bool {
        match (self, ty) {
            (Self::Int(number), Type::Bounded { min, max }) => {
                min.as_ref().is_none_or(|min| min <= number)
                    && max.as_ref().is_none_or(|max| number <= max)
            }
            _ => self.sort() == ty.sort(),
        }
    }

    /// The sort of this value.
    pub fn sort(&self) -> Sort {
        match self {
            Self::Bool(_) => Sort::Bool,
            Self::Bits(width, _) => Sort::Bits(*width),
            Self::Int(_) => Sort::Int,
            Self::Real(_) => Sort::Real,
            Self::Float(precision, _) => Sort::Float(*precision),
            Self::Array(array) => Sort::Array(array.element),
        }
    }

    /// Whether this is `true`.
    pub fn is_true(&self) -> bool {
        matches!(self, Self::Bool(true))
    }

    /// An integer, or a bit-vector read as unsigned.
    pub fn unsigned(&self) -> Option<BigInt> {
        match self {
            Self::Bits(_, bits) => Some(bits.clone().into()),
            Self::Int(number) => Some(number.clone()),
            _ => None,
        }
    }

    /// An integer, or a bit-vector read as signed.
    pub fn signed(&self) -> Option<BigInt> {
        match self {
            Self::Bits(width, bits) if bits.bit(u64::from(width - 1)) => {
                Some(BigInt::from(bits.clone()) - (BigInt::one() << width))
            }
            _ => self.unsigned(),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(truth) => write!(f, "{truth}"),
            Self::Bits(_, bits) => write!(f, "{bits}"),
            Self::Int(number) => write!(f, "{number}"),
            Self::Real(number) => write!(f, "{number}"),
            Self::Float(Precision::Single, bits) => write!(f, "{:?}", f64::from_bits(*bits) as f32),
            Self::Float(Precision::Double, bits) => write!(f, "{:?}", f64::from_bits(*bits)),
            Self::Array(array) => {
                write!(f, "[")?;
                for (index, value) in &array.cells {
                    write!(f, "{index}: {value}, ")?;
                }
                write!(f, "others: {}]", array.elsewhere)
            }
        }
    }
}
