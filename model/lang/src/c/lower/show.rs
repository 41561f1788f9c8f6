//! Values as traces, ports and contracts see them.

use std::sync::Arc;

use tenon_core::program::{Data, Enumeration, Event, Named};
use tenon_core::term::{INDEX_BITS, Sort, Term};

use super::cells::{Memory, Slot};
use super::place::Place;
use super::{Cells, Lowerer, Result};
use crate::c::arithmetic;
use crate::c::shape::{self, shape_of};
use crate::c::tree::{ExprId, Form, Linkage, NOWHERE, ObjectId, Span, Spot, Type};

/// The most scalars in one value of a trace.
const MOST_SHOWN: usize = 64;
/// The most nodes of an assertion that are searched for variables.
const MOST_SEARCHED: usize = 200;

impl Lowerer<'_> {
    /// A step for the line at `span`, unless the user has not written it.
    pub(super) fn line(&mut self, span: Span, value: Option<Named>) {
        self.note(Event::Line, span, value.into_iter().collect());
    }

    pub(super) fn note(&mut self, event: Event, span: Span, values: Vec<Named>) {
        if self.frame.function != NOWHERE
            && self.tree.objects[self.frame.function].linkage != Linkage::Library
        {
            self.frame.body.note(event, Some(self.tree.position(span).into()), values);
        }
    }

    /// The values of some expressions that are not constant, each named by its text.
    pub(super) fn shown<'c>(
        &mut self,
        values: impl IntoIterator<Item = (ExprId, &'c Cells)>,
    ) -> Vec<Named> {
        let named = |(id, value): (ExprId, &Cells)| {
            let expression = &self.tree.expressions[id];
            value.iter().find(|&&it| self.program.terms.value(it).is_none())?;
            self.named(
                self.tree.text(expression.span),
                value,
                expression.ty,
                &self.flow.targets(id),
            )
        };
        values.into_iter().filter_map(named).collect()
    }

    /// The variables that the expression `id` reads.
    pub(super) fn variables_in(&mut self, id: ExprId) -> Result<Vec<Named>> {
        let (expressions, span) = (&self.tree.expressions, self.tree.expressions[id].span);
        let within = expressions[..=id]
            .iter()
            .rev()
            .take(MOST_SEARCHED)
            .take_while(|it| it.span.start >= span.start);
        let mut objects: Vec<_> = within
            .filter_map(|it| if let Form::Object(object) = it.form { Some(object) } else { None })
            .collect();
        objects.sort_unstable();
        objects.dedup();
        objects.retain(|it| self.memories.contains_key(it));
        objects.into_iter().filter_map(|it| self.shown_object(it).transpose()).collect()
    }

    pub(super) fn shown_object(&mut self, object: ObjectId) -> Result<Option<Named>> {
        self.shown_place(self.tree.objects[object].name.clone(), &self.whole(object))
    }

    pub(super) fn shown_place(&mut self, name: String, place: &Place) -> Result<Option<Named>> {
        let types = &self.tree.types;
        if types.pointee(place.ty).is_none()
            && shape_of(types, place.ty, None).is_none_or(|it| it.scalars() > MOST_SHOWN)
        {
            return Ok(None);
        }
        let (value, holders) = (
            self.read(place, Self::memory)?,
            place.targets.iter().map(|it| it.object).collect::<Vec<_>>(),
        );
        Ok(self.named(name, &value, place.ty, &self.flow.contents(&holders)))
    }

    /// `value` for a trace, if it is small. A pointer is shown by the name of one of `objects`.
    pub(super) fn named(
        &mut self,
        name: String,
        value: &[Term],
        ty: Type,
        objects: &[ObjectId],
    ) -> Option<Named> {
        if self.tree.types.pointee(ty).is_none() {
            let memory = Memory { layout: self.layout(ty, false), cells: value.to_vec() };
            return Some((name, self.data(&memory, ty, MOST_SHOWN)?));
        }
        let members = objects
            .iter()
            .chain([&NOWHERE])
            .map(|&it| (self.tree.objects[it].name.clone(), it.into()))
            .collect();
        let terms = self.terms();
        let number = terms.resize(value[0], INDEX_BITS, false);
        let (object, offset) = (
            Data::Enum(terms.to_int(number, false), Arc::new(Enumeration { members })),
            Data::Scalar(terms.to_int(value[1], true)),
        );
        Some((name, Data::Record(vec![("object".into(), object), ("offset".into(), offset)])))
    }

    /// All of `memory`, which holds a `ty`, if that has a shape of at most `limit` scalars.
    pub(super) fn data(&mut self, memory: &Memory, ty: Type, limit: usize) -> Option<Data> {
        let types = &self.tree.types;
        let shape = shape_of(types, ty, None).filter(|it| it.scalars() <= limit)?;
        let mut leaves = vec![];
        for spot in shape::leaves(types, Spot::whole(ty)) {
            let slot = Slot::of(self.terms(), &spot);
            let cell = self.extract(memory, &slot, spot.ty, spot.bits, Span::default()).ok()?[0];
            leaves.push(self.leaf(cell, spot.ty));
        }
        Some(shape.data(&mut leaves.into_iter()))
    }

    /// A cell of type `ty` as a Boolean, an integer or a float.
    pub(super) fn leaf(&mut self, cell: Term, ty: Type) -> Term {
        match (self.tree.types.as_integer(ty), self.program.terms.sort(cell)) {
            (Some(integer), _) if integer.bits == 1 => arithmetic::truth(self.terms(), cell),
            (Some(integer), Sort::Bits(_)) => self.terms().to_int(cell, integer.signed),
            _ => cell,
        }
    }
}
