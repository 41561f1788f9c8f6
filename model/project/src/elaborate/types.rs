//! The types of ports and state.

use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use num_bigint::BigInt;
use tenon_core::program::{Data, Enumeration};
use tenon_core::term::{Precision, Sort, Term, Terms, Type, Var};
use tenon_lang::c::Shape;
use tenon_lang::contract::{Bounds, bounds};

/// The most scalars in one value.
pub const MAX_SCALARS: usize = 65_536;

/// The names of the types that every project has.
pub const BUILT_IN: [&str; 13] = [
    "bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float",
    "double", "int", "real",
];

/// A type as the user declares it.
#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    Bool,
    Int,
    /// A sized integer, which can hold nothing else.
    Machine(Bounds),
    /// A claim about an integer.
    Range(Bounds),
    /// A claim that an integer is one of the members.
    Enum(Arc<Enumeration>),
    Real,
    Float(Precision),
    Array(Rc<Ty>, usize),
    Record(Rc<[(String, Ty)]>),
}

/// A value that is held in variables, one for each scalar.
#[derive(Clone, Debug)]
pub struct Cell {
    pub data: Rc<Data>,
    pub vars: Vec<Var>,
}

impl Cell {
    /// New variables in the shape of `model`, each of the type that `type_of` gives its scalar.
    pub fn like(
        terms: &mut Terms,
        name: &str,
        model: &Data,
        mut type_of: impl FnMut(&Terms, usize, Term) -> Type,
    ) -> Self {
        let leaves = model.named_leaves(name).into_iter().enumerate();
        let declare = |(index, (name, leaf))| {
            let ty = type_of(terms, index, leaf);
            terms.declare(name, ty)
        };
        let vars: Vec<_> = leaves.map(declare).collect();
        let mut next = vars.iter();
        let data = model.map(&mut |leaf| next.next().map_or(leaf, |&var| terms.var(var)));
        Self { data: Rc::new(data), vars }
    }

    /// The assignments that give it `value`, which is laid out as it is.
    pub fn set(&self, value: &Data) -> Vec<(Var, Term)> {
        self.vars.iter().copied().zip(value.leaves()).collect()
    }
}

/// The type of a variable that can hold whatever `term` gives.
pub fn type_holding(terms: &Terms, term: Term) -> Type {
    bounds(terms, term).map_or(Type::Any(terms.sort(term)), |(min, max)| Type::between(min, max))
}

/// Whether the types of the variables in `term` keep it within `ty`.
pub fn plainly_fits(terms: &Terms, term: Term, ty: &Type) -> bool {
    let Type::Bounded { min: Some(min), max: Some(max) } = ty else { return true };
    bounds(terms, term).is_some_and(|(low, high)| *min <= low && high <= *max)
}

impl Ty {
    pub fn built_in(name: &str) -> Option<Self> {
        let name = name.strip_suffix("_t").filter(|it| it.contains("int")).unwrap_or(name);
        Some(match Some(name).filter(|name| BUILT_IN.contains(name))? {
            "bool" => Self::Bool,
            "int" => Self::Int,
            "real" => Self::Real,
            "float" => Self::Float(Precision::Single),
            "double" => Self::Float(Precision::Double),
            sized => {
                let (sign, width) = sized.split_once("int")?;
                let count = BigInt::from(1) << width.parse::<u32>().ok()?;
                let min = if sign.is_empty() { -(&count >> 1u8) } else { BigInt::ZERO };
                Self::Machine((min.clone(), min + count - 1))
            }
        })
    }

    pub fn of_shape(shape: &Shape) -> Self {
        match shape {
            Shape::Bool => Self::Bool,
            Shape::Integer { min, max } => Self::Machine((min.clone(), max.clone())),
            Shape::Enum { names, .. } => Self::Enum(names.clone()),
            Shape::Float(precision) => Self::Float(*precision),
            Shape::Array(element, length) => Self::Array(Self::of_shape(element).into(), *length),
            Shape::Record(fields) => Self::Record(
                fields.iter().map(|(name, shape)| (name.clone(), Self::of_shape(shape))).collect(),
            ),
        }
    }

    /// How deep it nests, and how many scalars it has.
    pub fn extent(&self) -> (usize, usize) {
        match self {
            Self::Array(element, length) => {
                let (depth, size) = element.extent();
                (depth + 1, size.saturating_mul(*length))
            }
            Self::Record(fields) => (fields.iter().map(|it| it.1.extent()))
                .fold((1, 0), |all, it| (all.0.max(it.0 + 1), all.1.saturating_add(it.1))),
            _ => (0, 1),
        }
    }

    /// The types of its scalars, in order.
    pub fn leaves(&self) -> Vec<&Self> {
        match self {
            Self::Array(element, length) => element.leaves().repeat(*length),
            Self::Record(fields) => fields.iter().flat_map(|it| it.1.leaves()).collect(),
            scalar => vec![scalar],
        }
    }

    /// The least and the greatest value of a scalar, if it has them.
    pub fn bounds(&self) -> Option<Bounds> {
        match self {
            Self::Machine(bounds) | Self::Range(bounds) => Some(bounds.clone()),
            Self::Enum(names) => {
                let values = || names.members.iter().map(|it| it.1.clone());
                values().min().zip(values().max())
            }
            _ => None,
        }
    }

    /// A scalar as the type of a variable, with all that it claims.
    pub fn claimed(&self) -> Type {
        self.bounds().map_or(Type::Any(self.sort()), |(min, max)| Type::between(min, max))
    }

    /// A scalar as the type of a variable, without what would have to be proved.
    pub fn carrier(&self) -> Type {
        if matches!(self, Self::Machine(_)) { self.claimed() } else { Type::Any(self.sort()) }
    }

    /// A scalar as the type of a variable, with no bounds.
    pub fn unbounded(&self) -> Type {
        Type::Any(self.sort())
    }

    fn sort(&self) -> Sort {
        match self {
            Self::Bool => Sort::Bool,
            Self::Real => Sort::Real,
            Self::Float(precision) => Sort::Float(*precision),
            _ => Sort::Int,
        }
    }

    /// A value of this shape that is zero throughout.
    pub fn zero(&self, terms: &mut Terms) -> Data {
        match self {
            Self::Array(element, length) => Data::Array(vec![element.zero(terms); *length]),
            Self::Record(fields) => {
                Data::Record(fields.iter().map(|it| (it.0.clone(), it.1.zero(terms))).collect())
            }
            Self::Enum(names) => Data::Enum(terms.int(0), names.clone()),
            scalar => Data::Scalar(terms.zero(scalar.sort())),
        }
    }

    /// New variables of this type; `type_of` says how much of it they assume.
    pub fn declare(&self, terms: &mut Terms, name: &str, type_of: fn(&Self) -> Type) -> Cell {
        let (model, leaves) = (self.zero(terms), self.leaves());
        Cell::like(terms, name, &model, |_, index, _| type_of(leaves[index]))
    }

    /// That `data` is of this type. Scalars for which `known` says so are left out.
    pub fn admits(
        &self,
        terms: &mut Terms,
        data: &Data,
        known: impl Fn(&Terms, &Self, Term) -> bool,
    ) -> Term {
        let mut all = Term::TRUE;
        for (ty, leaf) in self.leaves().into_iter().zip(data.leaves()) {
            let admitted = match ty {
                Self::Enum(names) if has_gaps(names) => {
                    let is = |it: &(_, BigInt)| terms.within(leaf, it.1.clone(), it.1.clone());
                    let members: Vec<_> = names.members.iter().map(is).collect();
                    terms.any(members)
                }
                _ if known(terms, ty, leaf) => continue,
                _ => terms.is_of(leaf, &ty.claimed()),
            };
            all = terms.and(all, admitted);
        }
        all
    }

    /// What has to be proved, or assumed, for `data` to be of this type.
    pub fn claim(&self, terms: &mut Terms, data: &Data) -> Term {
        self.admits(terms, data, |terms, ty, leaf| plainly_fits(terms, leaf, &ty.claimed()))
    }
}

fn has_gaps(names: &Enumeration) -> bool {
    let mut values: Vec<_> = names.members.iter().map(|it| &it.1).collect();
    values.sort();
    values.windows(2).any(|pair| pair[0] + 1u8 < *pair[1])
}

/// Scalars and arrays are written as the user would write them.
impl fmt::Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named = BUILT_IN.into_iter().find(|name| Self::built_in(name).as_ref() == Some(self));
        match self {
            Self::Machine((min, max)) | Self::Range((min, max)) if named.is_none() => {
                write!(f, "{min}..{max}")
            }
            Self::Enum(names) => {
                let members: Vec<_> = names.members.iter().map(|it| it.0.as_str()).collect();
                write!(f, "{{{}}}", members.join(", "))
            }
            Self::Array(..) => {
                let (mut element, mut lengths) = (self, String::new());
                while let Self::Array(inner, length) = element {
                    (element, lengths) = (inner, format!("{lengths}[{length}]"));
                }
                match element.to_string() {
                    range if range.contains("..") => write!(f, "({range}){lengths}"),
                    name => write!(f, "{name}{lengths}"),
                }
            }
            Self::Record(fields) => {
                let fields: Vec<_> =
                    fields.iter().map(|it| format!("{}: {}", it.0, it.1)).collect();
                write!(f, "{{{}}}", fields.join(", "))
            }
            _ => f.write_str(named.unwrap_or_default()),
        }
    }
}
