//! The values that Lustre types have, and how they are laid out as scalars.

use std::fmt;
use std::sync::Arc;

use num_bigint::BigInt;
use tenon_core::program::{Data, Enumeration};
use tenon_core::term::{Sort, Term, Terms, Type};

/// A Lustre type, without its aliases and refinements.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    /// `bool`.
    Bool,
    /// `int`, or a subrange of it.
    Int {
        /// The least value, if there is one.
        min: Option<BigInt>,
        /// The greatest value, if there is one.
        max: Option<BigInt>,
    },
    /// `real`.
    Real,
    /// `int8` to `uint64`, which wrap.
    Machine {
        /// The number of bits.
        width: u32,
        /// Whether they are read in two's complement.
        signed: bool,
    },
    /// An enumeration with its name. Its members count from 0.
    Enum(Arc<str>, Arc<Enumeration>),
    /// A type with a name and no definition. Its values are integers that can only be compared.
    Abstract(Arc<str>),
    /// An array and its length.
    Array(Arc<Shape>, usize),
    /// A record, or a tuple, whose fields are named `%0`, `%1` and so on.
    Record(Arc<[(String, Shape)]>),
}

impl Shape {
    /// `int`.
    pub const INT: Self = Self::Int { min: None, max: None };

    pub(super) fn tuple(components: impl IntoIterator<Item = Self>) -> Self {
        let fields = components.into_iter().enumerate();
        Self::Record(fields.map(|(index, shape)| (format!("%{index}"), shape)).collect())
    }

    /// How many scalars a value has.
    pub fn size(&self) -> usize {
        match self {
            Self::Array(element, length) => element.size().saturating_mul(*length),
            Self::Record(fields) => {
                fields.iter().map(|it| it.1.size()).fold(0, usize::saturating_add)
            }
            _ => 1,
        }
    }

    /// How deeply it nests, and how many parts a value has, with the empty ones.
    pub(super) fn extent(&self) -> (usize, usize) {
        let (depth, parts) = match self {
            Self::Array(element, length) => {
                let (depth, parts) = element.extent();
                (depth, parts.saturating_mul(*length.max(&1)))
            }
            Self::Record(fields) => (fields.iter().map(|it| it.1.extent()))
                .fold((0, 0), |all, it| (all.0.max(it.0), it.1.saturating_add(all.1))),
            _ => (0, 1),
        };
        (depth + 1, parts.max(1))
    }

    /// The same shape with each subrange as `int`.
    pub(super) fn widened(&self) -> Self {
        match self {
            Self::Int { .. } => Self::INT,
            Self::Array(element, length) => Self::Array(element.widened().into(), *length),
            Self::Record(fields) => {
                Self::Record(fields.iter().map(|(name, it)| (name.clone(), it.widened())).collect())
            }
            _ => self.clone(),
        }
    }

    /// A shape for the values of both, if they differ only in their subranges.
    pub(super) fn join(&self, other: &Self) -> Option<Self> {
        if self == other {
            return Some(self.clone());
        }
        Some(self.widened()).filter(|wide| *wide == other.widened())
    }

    /// The scalars in order, each with the way to it from `name` and its type in the core.
    pub(super) fn scalars(&self, name: &str) -> Vec<(String, Type)> {
        let ty = match self {
            Self::Array(element, length) => {
                return (0..*length)
                    .flat_map(|it| element.scalars(&format!("{name}[{it}]")))
                    .collect();
            }
            Self::Record(fields) => {
                let scalars = |(field, it): &(String, Self)| it.scalars(&format!("{name}.{field}"));
                return fields.iter().flat_map(scalars).collect();
            }
            Self::Bool => Type::BOOL,
            Self::Int { min: None, max: None } | Self::Abstract(_) => Type::INT,
            Self::Int { min, max } => Type::Bounded { min: min.clone(), max: max.clone() },
            Self::Real => Type::Any(Sort::Real),
            Self::Machine { width, signed: true } => Type::Signed(*width),
            Self::Machine { width, signed: false } => Type::Any(Sort::Bits(*width)),
            Self::Enum(_, names) => Type::between(0, names.members.len() - 1),
        };
        vec![(name.to_owned(), ty)]
    }

    /// The value whose scalars are `leaves`, as the user sees it.
    pub(super) fn data(&self, terms: &mut Terms, leaves: &[Term]) -> Data {
        let mut rest = leaves;
        let mut part = |shape: &Self| {
            let own = rest.split_off(..shape.size()).unwrap_or_default();
            shape.data(terms, own)
        };
        match self {
            Self::Array(element, length) => {
                Data::Array((0..*length).map(|_| part(element)).collect())
            }
            Self::Record(fields) => {
                Data::Record(fields.iter().map(|(name, it)| (name.clone(), part(it))).collect())
            }
            Self::Enum(_, names) => Data::Enum(leaves[0], names.clone()),
            Self::Machine { signed, .. } => Data::Scalar(terms.to_int(leaves[0], *signed)),
            _ => Data::Scalar(leaves[0]),
        }
    }
}

/// As Lustre spells it.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bound = |bound: &Option<BigInt>| bound.as_ref().map_or("*".into(), BigInt::to_string);
        match self {
            Self::Bool => write!(f, "bool"),
            Self::Int { min: None, max: None } => write!(f, "int"),
            Self::Int { min, max } => write!(f, "subrange [{}, {}] of int", bound(min), bound(max)),
            Self::Real => write!(f, "real"),
            Self::Machine { width, signed } => {
                write!(f, "{}int{width}", if *signed { "" } else { "u" })
            }
            Self::Enum(name, _) | Self::Abstract(name) => write!(f, "{name}"),
            Self::Array(element, length) => write!(f, "{element}^{length}"),
            Self::Record(fields) if fields.iter().all(|it| it.0.starts_with('%')) => {
                let components: Vec<_> = fields.iter().map(|it| it.1.to_string()).collect();
                write!(f, "[{}]", components.join(", "))
            }
            Self::Record(fields) => {
                let fields: Vec<_> =
                    fields.iter().map(|(name, it)| format!("{name}: {it}")).collect();
                write!(f, "struct {{ {} }}", fields.join("; "))
            }
        }
    }
}
