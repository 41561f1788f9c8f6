//! C's types, interned, with their sizes on the target.

use std::sync::Arc;

use indexmap::IndexSet;
use tenon_core::program::Enumeration;
use tenon_core::term::Precision;

use super::kind::{Field, Integer, Kind, Length, Parameters, Rank, Record};
use crate::c::options::Target;

/// The size of the largest object, so that sums of offsets fit an array index.
pub const MAX_OBJECT_BYTES: u64 = (1 << 31) - 1;

/// A handle to a [`Kind`], with qualifiers. An array has those of its elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Type {
    index: u32,
    pub constant: bool,
    pub volatile: bool,
}

impl Type {
    pub const VOID: Self = Self { index: 0, constant: false, volatile: false };

    pub fn unqualified(self) -> Self {
        Self { constant: false, volatile: false, ..self }
    }

    /// This type, with the qualifiers of `other` as well.
    pub fn qualified_like(self, other: Self) -> Self {
        Self {
            constant: self.constant | other.constant,
            volatile: self.volatile | other.volatile,
            ..self
        }
    }
}

/// All types of a program.
#[derive(Clone, Debug)]
pub struct Types {
    pub target: Target,
    pub records: Vec<Record>,
    pub enumerations: Vec<Arc<Enumeration>>,
    pub parameters: IndexSet<Parameters>,
    kinds: IndexSet<Kind>,
}

impl Types {
    pub fn new(target: Target) -> Self {
        let (kinds, parameters) = (IndexSet::from([Kind::Void]), IndexSet::new());
        let mut types = Self { target, records: vec![], enumerations: vec![], parameters, kinds };
        use Rank::*;
        for (rank, signed) in [Char, Bool, Plain, Short, Int, Long, LongLong]
            .into_iter()
            .flat_map(|it| [(it, false), (it, true)])
        {
            types.intern(types.integer_kind(rank, signed));
        }
        types.intern(Kind::Float(Precision::Single));
        types.intern(Kind::Float(Precision::Double));
        types
    }

    /// `unsigned char`.
    pub const BYTE: Type = Type { index: 1, ..Type::VOID };

    pub fn intern(&mut self, kind: Kind) -> Type {
        let ty = Type { index: self.kinds.insert_full(kind).0 as u32, ..Type::VOID };
        if let Kind::Array(element, _) = kind { ty.qualified_like(element) } else { ty }
    }

    pub fn kind(&self, ty: Type) -> Kind {
        match self.kinds[ty.index as usize] {
            Kind::Array(element, length) => Kind::Array(element.qualified_like(ty), length),
            kind => kind,
        }
    }

    /// The handle of a kind that every program has.
    fn basic(&self, kind: Kind) -> Type {
        Type { index: self.kinds.get_index_of(&kind).unwrap_or(0) as u32, ..Type::VOID }
    }

    pub fn integer(&self, rank: Rank, signed: bool) -> Type {
        self.basic(self.integer_kind(rank, signed))
    }

    pub fn float(&self, precision: Precision) -> Type {
        self.basic(Kind::Float(precision))
    }

    /// The type that keywords such as `unsigned long` spell.
    pub fn spelled(&self, words: &[&str]) -> Option<Type> {
        let (mut signs, mut rest): (Vec<&str>, Vec<&str>) =
            words.iter().partition(|it| it.ends_with("signed"));
        rest.sort_unstable();
        let sign = signs.pop();
        let rank = match (&rest[..], sign) {
            _ if !signs.is_empty() => return None,
            (["void"], None) => return Some(Type::VOID),
            (["float"], None) => return Some(self.float(Precision::Single)),
            (["double"], None) => return Some(self.float(Precision::Double)),
            (["_Bool"], None) => return Some(self.integer(Rank::Bool, false)),
            (["char"], None) => Rank::Plain,
            (["char"], _) => Rank::Char,
            (["short"] | ["int", "short"], _) => Rank::Short,
            ([] | ["int"], _) => Rank::Int,
            (["long"] | ["int", "long"], _) => Rank::Long,
            (["long", "long"] | ["int", "long", "long"], _) => Rank::LongLong,
            _ => return None,
        };
        Some(self.integer(rank, sign != Some("unsigned")))
    }

    fn integer_kind(&self, rank: Rank, signed: bool) -> Kind {
        let bits = match rank {
            Rank::Bool => 1,
            Rank::Plain | Rank::Char => 8,
            Rank::Short => 16,
            Rank::Int => self.target.int_bits(),
            Rank::Long => self.target.long_bits(),
            Rank::LongLong => 64,
        };
        Kind::Integer(Integer { rank, bits, signed, enumeration: None })
    }

    pub fn int(&self) -> Type {
        self.integer(Rank::Int, true)
    }

    /// `ptrdiff_t` or `size_t`.
    pub fn pointer_sized(&self, signed: bool) -> Type {
        self.integer(if self.target == Target::Lp64 { Rank::Long } else { Rank::Int }, signed)
    }

    pub fn pointer(&mut self, to: Type) -> Type {
        self.intern(Kind::Pointer(to))
    }

    pub fn as_integer(&self, ty: Type) -> Option<Integer> {
        if let Kind::Integer(integer) = self.kind(ty) { Some(integer) } else { None }
    }

    pub fn pointee(&self, ty: Type) -> Option<Type> {
        if let Kind::Pointer(to) = self.kind(ty) { Some(to) } else { None }
    }

    pub fn record(&self, ty: Type) -> Option<&Record> {
        if let Kind::Record(index) = self.kind(ty) { Some(&self.records[index]) } else { None }
    }

    pub fn is_arithmetic(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Integer(_) | Kind::Float(_))
    }

    pub fn is_scalar(&self, ty: Type) -> bool {
        self.is_arithmetic(ty) || self.pointee(ty).is_some()
    }

    /// What is left of `ty` without its array dimensions.
    pub fn innermost(&self, mut ty: Type) -> Type {
        while let Kind::Array(element, _) = self.kind(ty) {
            ty = element;
        }
        ty
    }

    /// How deep arrays and records nest in `ty`.
    pub fn depth(&self, ty: Type) -> usize {
        match self.kind(ty) {
            Kind::Array(element, _) => 1 + self.depth(element),
            _ => self.record(ty).map_or(0, |it| it.depth),
        }
    }

    pub fn has_pointer(&self, ty: Type) -> bool {
        let ty = self.innermost(ty);
        self.pointee(ty).is_some() || self.record(ty).is_some_and(|it| it.has_pointer)
    }

    pub fn has_volatile(&self, ty: Type) -> bool {
        let inner = self.innermost(ty);
        let members = self.record(inner).into_iter().flat_map(|it| &it.fields);
        ty.volatile || inner.volatile || members.into_iter().any(|it| self.has_volatile(it.ty))
    }

    pub fn has_union(&self, ty: Type) -> bool {
        self.record(self.innermost(ty)).is_some_and(|it| it.has_union)
    }

    pub fn hides_pointer(&self, ty: Type) -> bool {
        self.record(self.innermost(ty)).is_some_and(|it| it.hides_pointer)
    }

    pub fn is_function(&self, ty: Type) -> bool {
        matches!(self.kind(ty), Kind::Function(..))
    }

    /// Whether `ty` is one of the character types, through which C may reach any object.
    pub fn is_byte(&self, ty: Type) -> bool {
        self.as_integer(ty).is_some_and(|it| it.bits == 8)
    }

    /// The size in bytes, if `ty` is complete and of fixed size.
    pub fn size(&self, ty: Type) -> Option<u64> {
        match self.kind(ty) {
            Kind::Integer(integer) => Some(integer.bits.div_ceil(8).into()),
            Kind::Float(precision) => Some((precision.width() / 8).into()),
            Kind::Pointer(_) => Some((self.target.pointer_bits() / 8).into()),
            Kind::Array(element, Length::Fixed(length)) => self.size(element)?.checked_mul(length),
            Kind::Record(index) => self.records[index].complete.then_some(self.records[index].size),
            Kind::Refused(_, size) => Some(size),
            Kind::Void | Kind::Array(..) | Kind::Function(..) => None,
        }
    }

    /// How far pointer arithmetic steps over `ty`; as in GCC, one byte over `void`.
    pub fn stride(&self, ty: Type) -> u64 {
        self.size(ty).unwrap_or(1)
    }

    pub fn align(&self, ty: Type) -> u64 {
        let ty = self.innermost(ty);
        let widest = match self.target {
            Target::Lp64 => 16,
            Target::Ilp32 => 4,
            Target::Ip16 => 2,
        };
        self.record(ty).map_or(self.stride(ty).min(widest), |record| record.align).max(1)
    }

    /// The size of the largest object.
    pub fn largest(&self) -> u64 {
        MAX_OBJECT_BYTES.min((1 << (self.target.pointer_bits() - 1)) - 1)
    }

    /// Whether both are laid out in the same cells, even if they come from different files.
    pub fn alike(&self, a: Type, b: Type) -> bool {
        match (self.kind(a), self.kind(b)) {
            _ if a.index == b.index => true,
            (Kind::Integer(a), Kind::Integer(b)) => a.bits == b.bits,
            (Kind::Pointer(_), Kind::Pointer(_)) | (Kind::Function(..), Kind::Function(..)) => true,
            (Kind::Array(a, m), Kind::Array(b, n)) => m == n && self.alike(a, b),
            (Kind::Record(a), Kind::Record(b)) => {
                let (a, b) = (&self.records[a], &self.records[b]);
                let same = |(a, b): (&Field, &Field)| {
                    (&a.name, a.offset, a.bits) == (&b.name, b.offset, b.bits)
                        && self.alike(a.ty, b.ty)
                };
                (&a.tag, a.union, a.size, a.fields.len())
                    == (&b.tag, b.union, b.size, b.fields.len())
                    && a.fields.iter().zip(&b.fields).all(same)
            }
            _ => false,
        }
    }

    /// The members that lead to the one called `name`, through anonymous ones, by their indices.
    pub fn member(&self, ty: Type, name: &str) -> Option<Vec<(usize, Field)>> {
        self.record(ty)?.fields.iter().enumerate().find_map(|(index, field)| {
            let rest = match &*field.name {
                "" => self.member(field.ty, name)?,
                own => (own == name).then(Vec::new)?,
            };
            let field = Field { ty: field.ty.qualified_like(ty), ..field.clone() };
            Some(std::iter::once((index, field)).chain(rest).collect())
        })
    }
}
