//! Structs, unions and enumerations.

use std::sync::Arc;

use lang_c::ast::{EnumType, StructDeclaration, StructField, StructKind, StructType};
use lang_c::span::Node;
use num_bigint::BigInt;
use tenon_core::program::Enumeration;
use tenon_core::term::Value;

use super::specifiers::Attributes;
use super::{Checker, Result};
use crate::c::interface::Constant;
use crate::c::tree::{Integer, Kind, Length, Member, Rank, Record, Symbol, Type};

/// The most members that a record may have at all depths together.
const MAX_WEIGHT: u64 = 1 << 16;

impl Checker {
    pub(super) fn record(
        &mut self,
        written: &Node<StructType>,
        attributes: Attributes,
    ) -> Result<Type> {
        let StructType { kind, identifier, declarations } = &written.node;
        let (union, span) = (kind.node == StructKind::Union, self.span(written.span));
        let tag = identifier.as_ref().map_or("", |it| &it.node.name);
        let name = format!("{} {tag}", if union { "union" } else { "struct" });
        let known =
            if declarations.is_some() { self.declared_here(&name) } else { self.lookup(&name) };
        let ty = if let Some(&Symbol::Type(ty)) = known {
            ty
        } else {
            let types = &mut self.tree.types;
            types.records.push(Record { tag: tag.to_owned(), union, ..Record::default() });
            types.intern(Kind::Record(types.records.len() - 1))
        };
        if !tag.is_empty() && (declarations.is_some() || self.lookup(&name).is_none()) {
            self.bind(&name, Symbol::Type(ty));
        }
        let (Some(declarations), Kind::Record(index)) = (declarations, self.tree.types.kind(ty))
        else {
            return Ok(ty);
        };
        let mut members = vec![];
        for declaration in declarations {
            match &declaration.node {
                StructDeclaration::Field(field) => {
                    self.members(field, attributes.packed, &mut members)?
                }
                StructDeclaration::StaticAssert(it) => self.static_assert(it)?,
            }
        }
        let mut record = self.tree.types.records[index].clone();
        if record.complete {
            return Err(self.invalid(span, format!("`{name}` is defined twice")));
        }
        let packing = &self.tree.sources[self.source].packing;
        let pack = packing.iter().rfind(|it| it.0 <= span.start).and_then(|it| it.1);
        record.align = attributes.aligned;
        self.tree.types.lay_out(&mut record, members, pack);
        if record.size > self.tree.types.largest() || record.weight > MAX_WEIGHT {
            return Err(self.unsupported(span, "a record of this size"));
        }
        self.tree.types.records[index] = record;
        Ok(ty)
    }

    fn members(
        &mut self,
        field: &Node<StructField>,
        packed: bool,
        members: &mut Vec<Member>,
    ) -> Result<()> {
        let specifiers = self.member_specifiers(&field.node.specifiers)?;
        let anonymous = field.node.declarators.is_empty()
            && self.tree.types.record(specifiers.ty).is_some_and(|it| it.tag.is_empty());
        let declarators = field
            .node
            .declarators
            .iter()
            .map(|it| (it.node.declarator.as_ref(), it.node.bit_width.as_ref()));
        for (declarator, width) in declarators.chain(anonymous.then_some((None, None))) {
            let declared = self.declarator(&specifiers, declarator, self.span(field.span))?;
            let (ty, span) = (declared.ty, declared.span);
            self.within_limits(ty, span)?;
            let types = &self.tree.types;
            if types.size(ty).is_none()
                && !matches!(types.kind(ty), Kind::Array(_, Length::Unknown))
            {
                return Err(
                    self.invalid(span, format!("the member `{}` has no known size", declared.name))
                );
            }
            let allowed =
                u32::from(!declared.name.is_empty())..=types.as_integer(ty).map_or(0, |it| it.bits);
            let width = width.map(|it| self.integer_constant(it)).transpose()?;
            let fitting = |width| u32::try_from(width).ok().filter(|it| allowed.contains(it));
            let unfit = || self.invalid(span, "the type of this bit-field cannot have that width");
            let width = width.map(|it| fitting(it).ok_or_else(unfit)).transpose()?;
            let Attributes { packed: own, aligned, .. } = declared.attributes;
            members.push(Member { name: declared.name, ty, width, packed: packed || own, aligned });
        }
        Ok(())
    }

    pub(super) fn enumeration(
        &mut self,
        written: &Node<EnumType>,
        attributes: Attributes,
    ) -> Result<Type> {
        let EnumType { identifier, enumerators } = &written.node;
        let name = identifier.as_ref().map(|it| format!("enum {}", it.node.name));
        if enumerators.is_empty() {
            return Ok(match name.and_then(|it| self.lookup(&it)) {
                Some(Symbol::Type(ty)) => *ty,
                _ => self.refused(
                    self.tree.types.int(),
                    "an enumeration that is used before its definition",
                ),
            });
        }
        let (mut members, mut next) = (vec![], BigInt::ZERO);
        for Node { node: enumerator, span } in enumerators {
            let (name, span) = (&enumerator.identifier.node.name, self.span(*span));
            if let Some(value) = &enumerator.expression {
                next = self.integer_constant(value)?;
            }
            if self.declared_here(name).is_some() {
                return Err(self.invalid(span, format!("`{name}` is declared twice")));
            }
            let ty = self.first_holding(Rank::Int, &[true, false], [&next].into_iter());
            let ty = ty.ok_or_else(|| self.invalid(span, "this value fits no integer type"))?;
            self.bind(name, Symbol::Enumerator(next.clone(), ty));
            members.push((name.clone(), next.clone()));
            next += 1;
        }
        let least = if attributes.packed { Rank::Char } else { Rank::Int };
        let base = self.first_holding(least, &[false, true], members.iter().map(|it| &it.1));
        let base = base.and_then(|it| self.tree.types.as_integer(it));
        let base = base.ok_or_else(|| {
            self.invalid(self.span(written.span), "these values fit no integer type")
        })?;
        let names = Arc::new(Enumeration { members });
        if self.names.len() == 1 {
            let constant = |(name, value): &(String, BigInt)| Constant {
                name: name.clone(),
                value: Value::Int(value.clone()),
                enumeration: Some(names.clone()),
            };
            self.tree.constants.extend(names.members.iter().map(constant));
        }
        let types = &mut self.tree.types;
        types.enumerations.push(names);
        let ty = types.intern(Kind::Integer(Integer {
            enumeration: Some(types.enumerations.len() - 1),
            ..base
        }));
        name.into_iter().for_each(|name| self.bind(&name, Symbol::Type(ty)));
        Ok(ty)
    }

    /// The first integer type from the rank `least` on, with one of `signs`, that holds `numbers`.
    pub(super) fn first_holding<'n>(
        &self,
        least: Rank,
        signs: &[bool],
        numbers: impl Iterator<Item = &'n BigInt> + Clone,
    ) -> Option<Type> {
        let types = &self.tree.types;
        let ranks = [Rank::Char, Rank::Short, Rank::Int, Rank::Long, Rank::LongLong]
            .into_iter()
            .filter(|&it| it >= least);
        let mut candidates =
            ranks.flat_map(|rank| signs.iter().map(move |&signed| types.integer(rank, signed)));
        candidates.find(|&ty| {
            types.as_integer(ty).is_some_and(|ty| numbers.clone().all(|it| ty.holds(it)))
        })
    }
}
