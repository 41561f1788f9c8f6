//! Initialisers, with designators and with braces left out.

use lang_c::ast::{Designator, Expression, Initializer, InitializerListItem};
use lang_c::span::Node;

use super::{Checker, Result};
use crate::c::tree::{
    Definition, ExprId, Form, Kind, Length, Object, ObjectId, Part, Span, Spot, Type,
};

/// The most elements that one designator may name.
const MAX_RANGE: u64 = 1 << 16;

/// What has been initialised so far.
#[derive(Default)]
pub struct Parts {
    all: Vec<Part>,
    /// How many elements the outermost array needs.
    length: u64,
    /// No part starts at or after this byte.
    end: u64,
}

/// The aggregates that are open, from the outside in, each with the number of its current child.
type Cursor = Vec<(Spot, u64)>;

impl Checker {
    /// Defines `object` by what `fill` puts in it. That decides a length which is not given.
    pub(super) fn initialise(
        &mut self,
        object: ObjectId,
        fill: impl FnOnce(&mut Self, &Spot, &mut Parts) -> Result<()>,
    ) -> Result<()> {
        let (mut parts, start) = (Parts::default(), self.tree.expressions.len());
        let Object { mut ty, span, .. } = self.tree.objects[object];
        fill(self, &Spot::whole(ty), &mut parts)?;
        if let Kind::Array(element, Length::Unknown) = self.tree.types.kind(ty) {
            ty = self.tree.types.intern(Kind::Array(element, Length::Fixed(parts.length)));
        }
        self.size(ty, span)?;
        let object = &mut self.tree.objects[object];
        (object.ty, object.definition, object.expressions) =
            (ty, Definition::Value(parts.all), start..self.tree.expressions.len());
        Ok(())
    }

    /// An object without a name that holds `value`, or else zeros.
    pub(super) fn temporary(
        &mut self,
        ty: Type,
        value: Option<ExprId>,
        span: Span,
    ) -> Result<ExprId> {
        let definition = Definition::Value(
            value.map(|value| Part { spot: Spot::whole(ty), value }).into_iter().collect(),
        );
        let object = Object {
            scope: self.scope,
            definition,
            ..Object::new(&self.tree.text(span), ty, span)
        };
        let object = self.tree.add_object(object);
        self.node(Form::Literal(object), ty, span)
    }

    pub(super) fn fill(
        &mut self,
        spot: &Spot,
        initialiser: &Node<Initializer>,
        parts: &mut Parts,
    ) -> Result<()> {
        match &initialiser.node {
            Initializer::List(items) => self.fill_from_list(spot, items, parts),
            Initializer::Expression(it) if self.is_text_for(spot, it) => {
                self.fill_with_text(spot, it, parts)
            }
            Initializer::Expression(it) => {
                let value = self.value(it)?;
                self.put(spot, value, parts)
            }
        }
    }

    pub(super) fn fill_from_list(
        &mut self,
        spot: &Spot,
        items: &[Node<InitializerListItem>],
        parts: &mut Parts,
    ) -> Result<()> {
        self.clear(spot, parts);
        if let [Node { node: only, .. }] = items
            && only.designation.is_empty()
        {
            let is_text = matches!(&only.initializer.node, Initializer::Expression(it) if self.is_text_for(spot, it));
            if is_text || self.tree.types.is_scalar(spot.ty) {
                return self.fill(spot, &only.initializer, parts);
            }
        }
        let mut cursor = vec![(spot.clone(), 0)];
        for Node { node: item, span } in items {
            let span = self.span(*span);
            let repeats = self.designate(&mut cursor, &item.designation, parts)?;
            let (depth, first) = (cursor.len(), self.tree.expressions.len());
            for _ in 0..repeats {
                cursor.truncate(depth);
                self.fill_next(&mut cursor, &item.initializer, span, parts)?;
                if repeats > 1
                    && (cursor.len() != depth
                        || self.tree.expressions[first..].iter().any(|it| it.effects))
                {
                    return Err(self.unsupported(
                        span,
                        "a range of designators with side effects or without braces",
                    ));
                }
                if spot.indices.is_empty() {
                    parts.length = parts.length.max(cursor[0].1.saturating_add(1));
                }
                self.advance(&mut cursor);
            }
        }
        Ok(())
    }

    fn fill_next(
        &mut self,
        cursor: &mut Cursor,
        initialiser: &Node<Initializer>,
        span: Span,
        parts: &mut Parts,
    ) -> Result<()> {
        while cursor.len() > 1 && self.current(cursor, span).is_err() {
            cursor.pop();
            self.advance(cursor);
        }
        let mut spot = self.current(cursor, span)?;
        let Initializer::Expression(written) = &initialiser.node else {
            return self.fill(&spot, initialiser, parts);
        };
        let value = self.value(written)?;
        loop {
            if self.is_text_for(&spot, written) {
                return self.fill_with_text(&spot, written, parts);
            }
            let types = &self.tree.types;
            if types.alike(spot.ty, self.ty(value))
                || !matches!(types.kind(spot.ty), Kind::Array(..) | Kind::Record(_))
            {
                return self.put(&spot, value, parts);
            }
            cursor.push((spot, 0));
            spot = self.current(cursor, span)?;
        }
    }

    fn current(&self, cursor: &Cursor, span: Span) -> Result<Spot> {
        let found = cursor.last().and_then(|(spot, number)| spot.child(&self.tree.types, *number));
        match found {
            Some(it) if matches!(self.tree.types.kind(it.ty), Kind::Array(_, Length::Unknown)) => {
                Err(self.unsupported(span, "an initialiser for a flexible array member"))
            }
            _ => found
                .ok_or_else(|| self.invalid(span, "there is nothing left for this to initialise")),
        }
    }

    fn advance(&self, cursor: &mut Cursor) {
        if let Some((spot, number)) = cursor.last_mut() {
            let union = self.tree.types.record(spot.ty).is_some_and(|it| it.union);
            *number = if union { u64::MAX } else { *number + 1 };
        }
    }

    /// Moves the cursor to what `designators` name, and says how many elements that is.
    fn designate(
        &mut self,
        cursor: &mut Cursor,
        designators: &[Node<Designator>],
        parts: &mut Parts,
    ) -> Result<u64> {
        let Some(first) = designators.first() else { return Ok(1) };
        let (mut within, mut repeats) = (cursor[0].0.clone(), 1);
        cursor.clear();
        for designator in designators {
            let span = self.span(designator.span);
            if repeats > 1 {
                return Err(self.unsupported(self.span(first.span), "a designator after a range"));
            }
            let numbers = match &designator.node {
                Designator::Member(name) => {
                    self.member_path(within.ty, name)?.iter().map(|it| it.0 as u64).collect()
                }
                _ if self.tree.types.record(within.ty).is_some() => {
                    return Err(self.invalid(span, "a record has no indices"));
                }
                Designator::Index(index) => vec![self.index(index)?],
                Designator::Range(range) => {
                    let (low, high) = (self.index(&range.node.from)?, self.index(&range.node.to)?);
                    let count = high.checked_sub(low).filter(|&it| it < MAX_RANGE);
                    repeats = 1 + count
                        .ok_or_else(|| self.unsupported(span, "a range of this length"))?;
                    vec![low]
                }
            };
            for number in numbers {
                self.choose_member(&within, number, parts);
                cursor.push((within, number));
                within = self.current(cursor, span)?;
            }
        }
        Ok(repeats)
    }

    /// Naming a scalar member of a union drops what another member was given.
    fn choose_member(&self, within: &Spot, number: u64, parts: &mut Parts) {
        let types = &self.tree.types;
        if types.record(within.ty).is_some_and(|it| it.union)
            && within.child(types, number).is_some_and(|it| types.is_scalar(it.ty))
        {
            self.clear(within, parts);
        }
    }

    fn clear(&self, spot: &Spot, parts: &mut Parts) {
        let bytes = spot.start()..spot.start() + self.tree.types.extent(spot.ty);
        if bytes.start < parts.end && spot.bits.is_none() {
            parts.all.retain(|it| !bytes.contains(&it.spot.start()));
        }
    }

    fn index(&mut self, index: &Node<Expression>) -> Result<u64> {
        u64::try_from(self.integer_constant(index)?)
            .map_err(|_| self.invalid(self.span(index.span), "this index is negative"))
    }

    fn put(&mut self, spot: &Spot, value: ExprId, parts: &mut Parts) -> Result<()> {
        parts.all.push(Part { spot: spot.clone(), value: self.assigned(value, spot.ty)? });
        parts.end = parts.end.max(spot.start() + 1);
        Ok(())
    }

    fn is_text_for(&self, spot: &Spot, value: &Node<Expression>) -> bool {
        let types = &self.tree.types;
        matches!((types.kind(spot.ty), &value.node), (Kind::Array(element, _), Expression::StringLiteral(_)) if types.is_byte(element))
    }

    fn fill_with_text(
        &mut self,
        spot: &Spot,
        text: &Node<Expression>,
        parts: &mut Parts,
    ) -> Result<()> {
        let Expression::StringLiteral(literal) = &text.node else { return Ok(()) };
        self.fill_with_bytes(spot, &self.string_bytes(literal)?, self.span(text.span), parts)
    }

    pub(super) fn fill_with_bytes(
        &mut self,
        spot: &Spot,
        bytes: &[u8],
        span: Span,
        parts: &mut Parts,
    ) -> Result<()> {
        self.clear(spot, parts);
        for (number, &byte) in (0..).zip(bytes) {
            let element = spot
                .child(&self.tree.types, number)
                .ok_or_else(|| self.invalid(span, "this text is longer than its array"))?;
            let value = self.constant_of(byte, element.ty.unqualified(), span);
            self.put(&element, value, parts)?;
        }
        if spot.indices.is_empty() {
            parts.length = bytes.len() as u64 + 1;
        }
        Ok(())
    }
}
