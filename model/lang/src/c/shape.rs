//! The shapes of C types.

use tenon_core::program::Data;
use tenon_core::term::Term;

use super::interface::Shape;
use super::tree::{BitField, Integer, Kind, Length, Spot, Type, Types};

/// The values of `ty`, or of a bit-field of that type, if any part of it is a number.
pub fn shape_of(types: &Types, ty: Type, bits: Option<BitField>) -> Option<Shape> {
    Some(match types.kind(ty) {
        Kind::Integer(Integer { bits: 1, .. }) => Shape::Bool,
        Kind::Integer(integer) => {
            let held = Integer { bits: bits.map_or(integer.bits, |it| it.width), ..integer };
            let (min, max) = (held.min(), held.max());
            match integer.enumeration {
                Some(index) => Shape::Enum { names: types.enumerations[index].clone(), min, max },
                None => Shape::Integer { min, max },
            }
        }
        Kind::Float(precision) => Shape::Float(precision),
        Kind::Array(element, Length::Fixed(length @ 1..)) => {
            Shape::Array(Box::new(shape_of(types, element, None)?), length as usize)
        }
        Kind::Record(index) => {
            let mut members = vec![];
            for field in &types.records[index].fields {
                match shape_of(types, field.ty, field.bits) {
                    Some(Shape::Record(inner)) if field.name.is_empty() => members.extend(inner),
                    shape => members.extend(shape.map(|it| (field.name.clone(), it))),
                }
            }
            Shape::Record(Some(members).filter(|it| !it.is_empty())?)
        }
        _ => return None,
    })
}

/// Where the scalars of the shape of `spot` lie, in order.
pub fn leaves(types: &Types, spot: Spot) -> Vec<Spot> {
    match shape_of(types, spot.ty, None) {
        None => vec![],
        Some(Shape::Array(..) | Shape::Record(_)) => {
            (0..).map_while(|it| spot.child(types, it)).flat_map(|it| leaves(types, it)).collect()
        }
        Some(_) => vec![spot],
    }
}

impl Shape {
    pub(super) fn scalars(&self) -> usize {
        match self {
            Self::Array(element, length) => element.scalars().saturating_mul(*length),
            Self::Record(members) => {
                members.iter().fold(0, |sum, it| sum.saturating_add(it.1.scalars()))
            }
            _ => 1,
        }
    }

    /// The value of this shape whose scalars are `leaves`.
    pub(super) fn data(&self, leaves: &mut dyn Iterator<Item = Term>) -> Data {
        match self {
            Self::Array(element, length) => {
                Data::Array((0..*length).map(|_| element.data(leaves)).collect())
            }
            Self::Record(members) => Data::Record(
                members.iter().map(|(name, it)| (name.clone(), it.data(leaves))).collect(),
            ),
            Self::Enum { names, .. } => {
                Data::Enum(leaves.next().unwrap_or(Term::FALSE), names.clone())
            }
            _ => Data::Scalar(leaves.next().unwrap_or(Term::FALSE)),
        }
    }
}
