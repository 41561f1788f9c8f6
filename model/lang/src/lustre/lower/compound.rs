//! Arrays, records and tuples.

use std::ops::Range;

use num_traits::ToPrimitive;
use tenon_core::term::Term;

use super::scope::ScopeId;
use super::{Context, Lowering, Value, common, leaves, limited};
use crate::lustre::Shape;
use crate::lustre::tree::{ExprId, Fallible, Name, Selector, Span, TypeId};
use crate::syntax::{did_you_mean, with_stack};

/// A part of a value: its shape, and which of the whole's scalars it has.
pub type Part = (Shape, Range<usize>);

impl Value {
    pub fn part(&self, (shape, range): Part) -> Self {
        Self { shape, leaves: self.leaves[range].into() }
    }

    /// The elements or the fields.
    pub fn parts(&self) -> Vec<Self> {
        let parts = match &self.shape {
            Shape::Array(element, length) => {
                (0..*length).map(|it| element_at(element, it)).collect()
            }
            Shape::Record(fields) => fields_of(fields).collect(),
            _ => vec![],
        };
        parts.into_iter().map(|part| self.part(part)).collect()
    }

    fn joined(shape: Shape, parts: &[Self], span: Span) -> Fallible<Self> {
        let shape = limited(shape, span)?;
        Ok(Self { shape, leaves: leaves(parts).into() })
    }
}

pub fn element_at(element: &Shape, index: usize) -> Part {
    let size = element.size();
    (element.clone(), index * size..(index + 1) * size)
}

fn fields_of(fields: &[(String, Shape)]) -> impl Iterator<Item = Part> {
    fields.iter().scan(0, |next, (_, shape)| {
        let start = std::mem::replace(next, *next + shape.size());
        Some((shape.clone(), start..*next))
    })
}

fn field(shape: &Shape, name: &str, span: Span) -> Fallible<Part> {
    let fields = if let Shape::Record(fields) = shape { &fields[..] } else { &[] };
    let found = fields.iter().zip(fields_of(fields)).find(|it| it.0.0 == name);
    found.map(|it| it.1).ok_or_else(|| {
        span.fault(format!(
            "`{shape}` has no field `{name}`{}",
            did_you_mean(name, fields.iter().map(|it| &it.0))
        ))
    })
}

pub fn array_of(shape: &Shape, span: Span) -> Fallible<(&Shape, usize)> {
    match shape {
        Shape::Array(element, length) => Ok((element, *length)),
        _ => Err(span.fault(format!("only an array has an index, but this is `{shape}`"))),
    }
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn tuple(
        &mut self,
        parts: &[ExprId],
        span: Span,
        context: Context<'a>,
    ) -> Fallible<Value> {
        let parts = self.all_flows(parts, context)?;
        self.assemble(Shape::tuple(parts.iter().map(|it| it.shape.clone())), &parts, span)
    }

    pub(super) fn array(
        &mut self,
        elements: &[ExprId],
        span: Span,
        context: Context<'a>,
    ) -> Fallible<Value> {
        let elements = self.all_flows(elements, context)?;
        let first = elements.first().ok_or(span.fault("an array needs an element"))?;
        let element = elements
            .iter()
            .try_fold(first.shape.clone(), |all, it| common(&all, &it.shape, span))?;
        self.assemble(Shape::Array(element.into(), elements.len()), &elements, span)
    }

    pub(super) fn repeat(
        &mut self,
        element: ExprId,
        length: ExprId,
        span: Span,
        context: Context<'a>,
    ) -> Fallible<Value> {
        let (element, length) =
            (self.single(element, context)?, self.length(length, context.scope)?);
        self.assemble(
            Shape::Array(element.shape.clone().into(), length),
            &vec![element; length],
            span,
        )
    }

    pub(super) fn record(
        &mut self,
        ty: TypeId,
        given: &[(Name, ExprId)],
        span: Span,
        context: Context<'a>,
    ) -> Fallible<Value> {
        let shape = self.shape(ty, context.scope)?;
        given.iter().try_for_each(|(name, _)| field(&shape, &name.text, name.span).map(drop))?;
        let fields = if let Shape::Record(fields) = &shape { &fields[..] } else { &[] };
        let mut parts = vec![];
        for (name, expected) in fields {
            let mut values = given.iter().filter(|it| it.0.text == *name);
            let (Some(&(_, expr)), None) = (values.next(), values.next()) else {
                return Err(span.fault(format!("the field `{name}` needs exactly one value")));
            };
            let part = self.single(expr, context)?;
            common(expected, &part.shape, self.tree.span(expr))?;
            parts.push(part);
        }
        self.assemble(shape, &parts, span)
    }

    fn assemble(&mut self, shape: Shape, parts: &[Value], span: Span) -> Fallible<Value> {
        let whole = Value::joined(shape, parts, span)?;
        self.spend(whole.leaves.len(), span).map(|()| whole)
    }

    /// The part of `shape` that `selector` names; an index must be a constant within the array.
    pub(super) fn fixed_part(
        &mut self,
        shape: &Shape,
        selector: &Selector,
        span: Span,
        scope: ScopeId,
    ) -> Fallible<Part> {
        let (low, high) = match selector {
            Selector::Field(name) => return field(shape, &name.text, name.span),
            Selector::Component(index) => return field(shape, &format!("%{index}"), span),
            Selector::Index(index) => (*index, None),
            Selector::Slice(low, high) => (*low, Some(*high)),
        };
        let (element, length) = array_of(shape, span)?;
        let mut index = |expr| {
            let index = self.fixed(expr, scope, "a slice or an equation whose index")?;
            let outside =
                || self.tree.span(expr).fault(format!("the index {index} is outside `{shape}`"));
            index.to_usize().filter(|&it| it < length).ok_or_else(outside)
        };
        let (low, high) = (index(low)?, high.map(index).transpose()?);
        match high {
            None => Ok(element_at(element, low)),
            Some(high) if high < low => Err(span.unsupported("a slice that runs backwards")),
            Some(high) => {
                let size = element.size();
                Ok((
                    Shape::Array(element.clone().into(), high + 1 - low),
                    low * size..(high + 1) * size,
                ))
            }
        }
    }

    pub(super) fn select(
        &mut self,
        whole: &Value,
        selector: &Selector,
        span: Span,
        context: Context<'a>,
    ) -> Fallible<Value> {
        let Selector::Index(index) = selector else {
            return Ok(whole.part(self.fixed_part(&whole.shape, selector, span, context.scope)?));
        };
        let (element, length) = array_of(&whole.shape, span)?;
        let index = self.integer(*index, context)?;
        let known = self.number(index);
        if let Some(index) =
            known.as_ref().and_then(ToPrimitive::to_usize).filter(|&it| it < length)
        {
            return Ok(whole.part(element_at(element, index)));
        }
        // Outside the array, JKind reads the last element, and Kind 2 any value.
        let mut chosen = match length.checked_sub(1).filter(|_| self.tree.has_jkind_arrays) {
            Some(last) => whole.part(element_at(element, last)),
            None => {
                self.undefined([&[index], &whole.leaves[..]].concat(), element, span, context)?
            }
        };
        for position in (0..length).rev().filter(|_| known.is_none()) {
            let here = self.is_at(index, position);
            chosen =
                self.either(here, &whole.part(element_at(element, position)), &chosen, span)?;
        }
        Ok(chosen)
    }

    /// `whole` with `new` at `path`. An index outside the array changes nothing.
    pub(super) fn update(
        &mut self,
        whole: Value,
        path: &[Selector],
        new: &Value,
        span: Span,
        context: Context<'a>,
    ) -> Fallible<Value> {
        let Some((selector, rest)) = path.split_first() else {
            common(&whole.shape, &new.shape, span)?;
            return Ok(Value { leaves: new.leaves.clone(), ..whole });
        };
        self.spend(whole.leaves.len(), span)?;
        let mut leaves = whole.leaves.to_vec();
        if let Selector::Index(index) = selector {
            array_of(&whole.shape, span)?;
            let index = self.integer(*index, context)?;
            leaves.clear();
            for (position, old) in whole.parts().into_iter().enumerate() {
                let here = self.is_at(index, position);
                let changed = with_stack(|| self.update(old.clone(), rest, new, span, context))?;
                leaves.extend(&*self.either(here, &changed, &old, span)?.leaves);
            }
        } else {
            let part = self.fixed_part(&whole.shape, selector, span, context.scope)?;
            let changed =
                with_stack(|| self.update(whole.part(part.clone()), rest, new, span, context))?;
            leaves[part.1].copy_from_slice(&changed.leaves);
        }
        Ok(Value { leaves: leaves.into(), ..whole })
    }

    fn is_at(&mut self, index: Term, position: usize) -> Term {
        let position = self.terms().int(position);
        self.terms().equal(index, position)
    }
}
