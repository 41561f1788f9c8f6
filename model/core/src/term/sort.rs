//! The sorts of terms and the types of variables.

use num_bigint::BigInt;
use serde::{Deserialize, Serialize};

/// The width of every array index.
pub const INDEX_BITS: u32 = 32;

/// An IEEE 754 binary format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Precision {
    /// 32 bits.
    Single,
    /// 64 bits.
    Double,
}

impl Precision {
    /// The size of the format in bits.
    pub fn width(self) -> u32 {
        match self {
            Self::Single => 32,
            Self::Double => 64,
        }
    }
}

/// What an array holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Element {
    /// Bit-vectors of this width.
    Bits(u32),
    /// Floats.
    Float(Precision),
}

impl Element {
    /// The sort of one element.
    pub fn sort(self) -> Sort {
        match self {
            Self::Bits(width) => Sort::Bits(width),
            Self::Float(precision) => Sort::Float(precision),
        }
    }
}

/// The set of values that a term may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Sort {
    /// True or false.
    Bool,
    /// Bit-vectors of this width, at least 1.
    Bits(u32),
    /// Mathematical integers.
    Int,
    /// Mathematical reals.
    Real,
    /// IEEE floats, with a single NaN.
    Float(Precision),
    /// Total maps from indices of [`INDEX_BITS`] bits. Arrays cannot be compared.
    Array(Element),
}

impl Sort {
    /// This sort as the element of an array, if it can be one.
    pub fn element(self) -> Option<Element> {
        match self {
            Self::Bits(width) => Some(Element::Bits(width)),
            Self::Float(precision) => Some(Element::Float(precision)),
            _ => None,
        }
    }
}

/// The type of a variable: its sort, and what is known of its arbitrary values.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    /// Any value of a sort; bit-vectors are mostly read as unsigned.
    Any(Sort),
    /// Bit-vectors of this width that are mostly read as signed. This only guides solvers.
    Signed(u32),
    /// An integer. The bounds limit the values that a havoc picks, and not what is assigned.
    Bounded {
        /// The least value, if there is one.
        min: Option<BigInt>,
        /// The greatest value, if there is one.
        max: Option<BigInt>,
    },
}

impl Type {
    /// A Boolean.
    pub const BOOL: Self = Self::Any(Sort::Bool);
    /// Any integer.
    pub const INT: Self = Self::Any(Sort::Int);

    /// The integers from `min` to `max`, both included.
    pub fn between(min: impl Into<BigInt>, max: impl Into<BigInt>) -> Self {
        Self::Bounded { min: Some(min.into()), max: Some(max.into()) }
    }

    /// The integers from 0 up.
    pub fn natural() -> Self {
        Self::Bounded { min: Some(BigInt::ZERO), max: None }
    }

    /// The sort of a variable of this type.
    pub fn sort(&self) -> Sort {
        match self {
            Self::Any(sort) => *sort,
            Self::Signed(width) => Sort::Bits(*width),
            Self::Bounded { .. } => Sort::Int,
        }
    }
}
