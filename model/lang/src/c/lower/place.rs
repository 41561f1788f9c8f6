//! Places: where a read or a write may go, and in which case it goes there.

use tenon_core::term::{INDEX_BITS, Sort, Term, Var};

use super::cells::{Memory, Slot, choose, index};
use super::{Cells, Hazard, Lowerer, Result};
use crate::c::arithmetic;
use crate::c::tree::{
    BitField, ExprId, Form, Kind, Length, NOWHERE, ObjectId, STATIC, Span, Spot, Type,
};
use crate::syntax::with_stack;

const POINTER: Hazard = Hazard::new("pointer", "goes through a valid pointer");
const BOUNDS: Hazard = Hazard::new("bounds", "stays within its array");

#[derive(Clone)]
pub struct Place {
    pub ty: Type,
    pub bits: Option<BitField>,
    pub span: Span,
    /// Where none applies, the place is invalid or belongs to a device.
    pub targets: Vec<Target>,
}

#[derive(Clone)]
pub struct Target {
    pub object: ObjectId,
    pub when: Term,
    pub slot: Slot,
    /// How many of the last indices run over values that lie side by side.
    pub packed: usize,
}

impl Place {
    pub fn member(mut self, ty: Type, offset: u64, bits: Option<BitField>) -> Self {
        self.targets.iter_mut().for_each(|it| it.slot.base += offset);
        Self { ty, bits, ..self }
    }
}

impl Lowerer<'_> {
    pub(super) fn whole(&self, object: ObjectId) -> Place {
        let (targets, object) = (
            vec![Target { object, when: Term::TRUE, slot: Slot::default(), packed: 0 }],
            &self.tree.objects[object],
        );
        Place { ty: object.ty, bits: None, span: object.span, targets }
    }

    /// The place `id`, checked for a read or a write.
    pub(super) fn place(&mut self, id: ExprId, writes: bool) -> Result<Place> {
        let place = self.place_within(id, writes, self.tree.expressions[id].ty.volatile)?;
        self.note_position(id, &place);
        Ok(place)
    }

    fn place_within(&mut self, id: ExprId, writes: bool, volatile: bool) -> Result<Place> {
        let expression = &self.tree.expressions[id];
        let (ty, span) = (expression.ty, expression.span);
        let place = with_stack(|| match expression.form {
            Form::Object(object) | Form::Literal(object) => {
                self.begin_literal(id).map(|()| self.whole(object))
            }
            Form::Member(base, offset, bits) => {
                Ok(self.place_within(base, writes, volatile)?.member(ty, offset, bits))
            }
            Form::Index(base, index) => {
                let value = self.value_before(index, base)?;
                let array = self.place_within(base, writes, volatile)?;
                let signed = self
                    .tree
                    .types
                    .as_integer(self.tree.expressions[index].ty)
                    .is_some_and(|it| it.signed);
                let (element, inside) = self.element(array, value[0], signed);
                self.check(BOUNDS.when_writing(writes), span, inside, |it| {
                    it.shown([(index, &value)])
                });
                Ok(element)
            }
            Form::Deref(pointer) => {
                let (value, objects) = (self.value(pointer)?, self.flow.targets(pointer));
                let place = self.resolve(&value, &objects, ty, span, writes)?;
                let mut valid = self.is_valid(&place);
                if volatile && objects.contains(&NOWHERE) {
                    self.rely(
                        "`volatile` accesses to numeric addresses reach devices, and no variable"
                            .into(),
                        span,
                    );
                    let device = self.is_device(&value);
                    valid = self.terms().or(valid, device);
                }
                self.check(POINTER.when_writing(writes), span, valid, |it| {
                    it.shown([(pointer, &value)])
                });
                Ok(place)
            }
            _ => Err(self.tree.fault(span, "this is not an object")),
        })?;
        Ok(Place { ty, span, ..place })
    }

    pub(super) fn begin_literal(&mut self, id: ExprId) -> Result<()> {
        match self.tree.expressions[id].form {
            Form::Literal(object) if self.tree.objects[object].scope != STATIC => {
                self.initialise(object)
            }
            _ => Ok(()),
        }
    }

    pub(super) fn is_valid(&mut self, place: &Place) -> Term {
        self.terms().any(place.targets.iter().map(|it| it.when))
    }

    pub(super) fn is_device(&mut self, pointer: &[Term]) -> Term {
        let (nowhere, not_null) =
            (self.is_nowhere(pointer), arithmetic::truth(self.terms(), pointer[1]));
        self.terms().and(nowhere, not_null)
    }

    /// An element of `array`, and whether there is one at `position`.
    pub(super) fn element(
        &mut self,
        mut array: Place,
        position: Term,
        signed: bool,
    ) -> (Place, Term) {
        let types = &self.tree.types;
        let Kind::Array(element, length) = types.kind(array.ty) else {
            return (array, Term::FALSE);
        };
        let variable = array
            .targets
            .first()
            .filter(|_| length == Length::Variable)
            .and_then(|it| self.length(it.object));
        let terms = self.terms();
        let count = match variable {
            Some(var) => terms.var(var),
            None => index(terms, types.capacity(element, length)),
        };
        let width = if let Sort::Bits(width) = terms.sort(position) {
            width.max(INDEX_BITS)
        } else {
            INDEX_BITS
        };
        let (wide, count) =
            (terms.resize(position, width, signed), terms.resize(count, width, false));
        let (inside, position) = (terms.lt(wide, count), terms.resize(wide, INDEX_BITS, false));
        for target in &mut array.targets {
            target.when = terms.and(target.when, inside);
            target.slot.indices.push((position, types.stride(element)));
        }
        (Place { ty: element, ..array }, inside)
    }

    /// What the program reads at `place`. Anything may have changed a static `volatile`.
    pub(super) fn load(&mut self, place: &Place) -> Result<Cells> {
        let mut place = place.clone();
        place
            .targets
            .retain(|it| !place.ty.volatile || self.tree.objects[it.object].scope != STATIC);
        let (value, valid) = (self.read(&place, Self::memory)?, self.is_valid(&place));
        let value = self.or_arbitrary(valid, value, place.ty, place.span);
        if place.ty.volatile || !self.tree.types.has_volatile(place.ty) {
            return Ok(value);
        }
        place.targets.retain(|it| self.tree.objects[it.object].scope == STATIC);
        let mut changed = Memory { layout: self.layout(place.ty, false), cells: value.clone() };
        let (is_static, mut pending) = (self.is_valid(&place), vec![Spot::whole(place.ty)]);
        while let Some(spot) = pending.pop().filter(|_| is_static != Term::FALSE) {
            let types = &self.tree.types;
            if spot.ty.volatile {
                let (slot, any) =
                    (Slot::of(self.terms(), &spot), self.arbitrary(spot.ty, place.span));
                self.insert(&mut changed, &slot, (spot.ty, spot.bits), &any, place.span)?;
            } else if types.has_volatile(spot.ty) && types.size(spot.ty).is_some() {
                pending.extend((0..).map_while(|it| spot.child(types, it)));
            }
        }
        Ok(choose(self.terms(), is_static, &changed.cells, &value))
    }

    /// The value at `place` in the state that `memory` gives; it means nothing where that is invalid.
    pub(super) fn read(
        &mut self,
        place: &Place,
        mut memory: impl FnMut(&mut Self, ObjectId) -> Result<std::rc::Rc<Memory>>,
    ) -> Result<Cells> {
        let mut value: Option<Cells> = None;
        for target in place.targets.iter().rev().filter(|it| it.when != Term::FALSE) {
            let memory = memory(self, target.object)?;
            let here = self.extract(&memory, &target.slot, place.ty, place.bits, place.span)?;
            value = Some(
                value.map(|rest| choose(self.terms(), target.when, &here, &rest)).unwrap_or(here),
            );
        }
        let layout = self.layout(place.ty, false);
        Ok(value.unwrap_or_else(|| self.zeros(layout).cells))
    }

    pub(super) fn store(&mut self, place: &Place, value: &[Term]) -> Result<()> {
        let (vars, cells) = self.assignments(place, value)?;
        self.assign(vars, cells);
        Ok(())
    }

    /// The variables that a write of `value` to `place` sets, and their new values.
    pub(super) fn assignments(
        &mut self,
        place: &Place,
        value: &[Term],
    ) -> Result<(Vec<Var>, Cells)> {
        let (mut vars, mut cells) = (vec![], vec![]);
        for targets in place.targets.chunk_by(|a, b| a.object == b.object) {
            let mut memory = Memory::clone(&*self.memory(targets[0].object)?);
            for target in targets.iter().filter(|it| it.when != Term::FALSE) {
                let old = memory.cells.clone();
                self.insert(&mut memory, &target.slot, (place.ty, place.bits), value, place.span)?;
                memory.cells = choose(self.terms(), target.when, &memory.cells, &old);
            }
            for (var, cell) in self.vars_of(targets[0].object)?.into_iter().zip(memory.cells) {
                vars.push(var);
                cells.push(cell);
            }
        }
        Ok((vars, cells))
    }

    /// `value` where `defined` holds, and elsewhere anything.
    pub(super) fn or_arbitrary(
        &mut self,
        defined: Term,
        value: Cells,
        ty: Type,
        span: Span,
    ) -> Cells {
        if defined == Term::TRUE {
            return value;
        }
        let any = self.arbitrary(ty, span);
        choose(self.terms(), defined, &value, &any)
    }
}
