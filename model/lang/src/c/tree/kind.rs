//! The forms that a C type can have.

use num_bigint::BigInt;
use tenon_core::term::Precision;

use super::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Rank {
    Bool,
    /// `char` without `signed` or `unsigned`.
    Plain,
    Char,
    Short,
    Int,
    Long,
    LongLong,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Integer {
    pub rank: Rank,
    /// 1 for `_Bool`.
    pub bits: u32,
    pub signed: bool,
    /// An index into [`super::Types::enumerations`].
    pub enumeration: Option<usize>,
}

impl Integer {
    pub fn min(self) -> BigInt {
        if self.signed { -self.max() - 1 } else { BigInt::ZERO }
    }

    pub fn max(self) -> BigInt {
        (BigInt::from(1) << (self.bits - u32::from(self.signed))) - 1
    }

    pub fn holds(self, number: &BigInt) -> bool {
        (self.min()..=self.max()).contains(number)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Length {
    Fixed(u64),
    Unknown,
    /// Known only as the program runs.
    Variable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Void,
    Integer(Integer),
    Float(Precision),
    Pointer(Type),
    Array(Type, Length),
    /// An index into [`super::Types::records`].
    Record(usize),
    /// The result, and an index into [`super::Types::parameters`] if there is a prototype.
    Function(Type, Option<usize>),
    /// A type that can be declared but not used, with its name and size.
    Refused(&'static str, u64),
}

/// The types of a function's parameters, and whether more arguments may follow.
pub type Parameters = (Vec<Type>, bool);

/// A struct or a union.
#[derive(Clone, Debug, Default)]
pub struct Record {
    pub tag: String,
    pub union: bool,
    pub complete: bool,
    pub fields: Vec<Field>,
    pub size: u64,
    pub align: u64,
    /// Whether a pointer lies somewhere in it.
    pub has_pointer: bool,
    /// Whether a union lies somewhere in it, or it is one.
    pub has_union: bool,
    /// Whether a pointer lies in one of its unions, and so is kept as bytes.
    pub hides_pointer: bool,
    /// How many members it has at every depth.
    pub weight: u64,
    /// How deep its members nest.
    pub depth: usize,
}

#[derive(Clone, Debug)]
pub struct Field {
    /// Empty for an anonymous struct or union.
    pub name: String,
    pub ty: Type,
    pub offset: u64,
    pub bits: Option<BitField>,
}

/// Where a bit-field lies, counted from the low end of its first byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitField {
    pub shift: u32,
    pub width: u32,
}

impl BitField {
    pub fn bytes(self) -> u64 {
        (self.shift + self.width).div_ceil(8).into()
    }
}
