//! Structured values as the user sees them.

use std::sync::Arc;

use num_bigint::BigInt;
use serde::{Deserialize, Serialize};

use crate::term::{Op, Sort, Term, Terms, Var};

/// Names for some integers.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Enumeration {
    /// The members, in the order of their declaration.
    pub members: Vec<(String, BigInt)>,
}

/// A value of a user's type, with a term for each scalar in it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Data {
    /// A Boolean, an integer, a real or a float. Machine integers appear as what they stand for.
    Scalar(Term),
    /// An integer that is shown by name.
    Enum(Term, Arc<Enumeration>),
    /// The elements of an array.
    Array(Vec<Data>),
    /// The fields of a record.
    Record(Vec<Named>),
}

/// A value with the user's name for it.
pub type Named = (String, Data);

impl Data {
    /// The terms of the scalars, in order.
    pub fn leaves(&self) -> Vec<Term> {
        match self {
            Self::Scalar(term) | Self::Enum(term, _) => vec![*term],
            Self::Array(elements) => elements.iter().flat_map(Self::leaves).collect(),
            Self::Record(fields) => fields.iter().flat_map(|(_, data)| data.leaves()).collect(),
        }
    }

    /// The scalars in order, each with the way to it from `name`, such as `name[2].mass`.
    pub fn scalars(&self, name: &str) -> Vec<Named> {
        match self {
            Self::Scalar(_) | Self::Enum(..) => vec![(name.to_owned(), self.clone())],
            Self::Array(elements) => (elements.iter().enumerate())
                .flat_map(|(index, element)| element.scalars(&format!("{name}[{index}]")))
                .collect(),
            Self::Record(fields) => (fields.iter())
                .flat_map(|(field, data)| data.scalars(&format!("{name}.{field}")))
                .collect(),
        }
    }

    /// The terms of [`Self::scalars`].
    pub fn named_leaves(&self, name: &str) -> Vec<(String, Term)> {
        self.scalars(name).into_iter().map(|(name, scalar)| (name, scalar.leaves()[0])).collect()
    }

    /// The assignments of the scalars to `vars`, in order. An integer wraps to fit a bit-vector.
    pub fn assigned_to(&self, terms: &mut Terms, vars: &[Var]) -> Vec<(Var, Term)> {
        let assignment = |(&var, leaf): (&Var, Term)| match terms.variable(var).ty.sort() {
            Sort::Bits(width) => (var, terms.apply(Op::IntToBits(width), &[leaf])),
            _ => (var, leaf),
        };
        vars.iter().zip(self.leaves()).map(assignment).collect()
    }

    /// The same shape, with `change` applied to each scalar in order.
    #[must_use]
    pub fn map(&self, change: &mut impl FnMut(Term) -> Term) -> Self {
        match self {
            Self::Scalar(term) => Self::Scalar(change(*term)),
            Self::Enum(term, names) => Self::Enum(change(*term), names.clone()),
            Self::Array(elements) => {
                Self::Array(elements.iter().map(|it| it.map(change)).collect())
            }
            Self::Record(fields) => Self::Record(
                fields.iter().map(|(name, data)| (name.clone(), data.map(change))).collect(),
            ),
        }
    }
}
