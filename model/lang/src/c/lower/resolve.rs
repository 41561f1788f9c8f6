//! Finds the parts of objects that a pointer may point to.

use tenon_core::term::{INDEX_BITS, Op, Term, Terms};

use super::cells::{Slot, index};
use super::place::{Place, Target};
use super::{Lowerer, Result};
use crate::c::tree::{Dimension, Kind, Lattice, Length, ObjectId, Span, Type};

impl Lowerer<'_> {
    /// The place of type `ty` that `pointer` points to, in one of `objects`.
    pub(super) fn resolve(
        &mut self,
        pointer: &[Term],
        objects: &[ObjectId],
        ty: Type,
        span: Span,
        writes: bool,
    ) -> Result<Place> {
        let (types, mut targets) = (&self.tree.types, vec![]);
        let (position, zero) = (self.terms().resize(pointer[1], INDEX_BITS, false), self.offset(0));
        for &object in objects {
            let whole = &self.tree.objects[object];
            if matches!(types.kind(whole.ty), Kind::Array(_, Length::Unknown) | Kind::Record(_))
                && types.size(whole.ty).is_none()
            {
                return Err(self.tree.fault(
                    span,
                    format!("this may reach `{}`, whose size no file gives", whole.name),
                ));
            }
            if types.extent(ty) > types.extent(whole.ty) {
                self.indexed.push(object);
            }
            if writes && whole.ty.constant {
                continue;
            }
            let (same, size, needed) = (
                self.points_into(pointer[0], object),
                self.size(object),
                self.offset(types.extent(ty)),
            );
            let terms = &mut self.program.terms;
            let last = terms.sub(size, needed);
            let allowed =
                self.writable.get(&object).copied().filter(|_| writes).unwrap_or(Term::TRUE);
            let limits = [
                same,
                allowed,
                terms.apply(Op::SignedLe, &[zero, pointer[1]]),
                terms.apply(Op::SignedLe, &[pointer[1], last]),
            ];
            let inside = terms.all(limits);
            if self.flow.punned.contains(&object) {
                targets.push(Target {
                    object,
                    when: inside,
                    slot: Slot { base: 0, indices: vec![(position, 1)] },
                    packed: 1,
                });
                continue;
            }
            for lattice in types.occurrences(whole.ty, ty) {
                let (slot, on_it) = self.slot_on(&lattice, pointer[1]);
                targets.push(Target {
                    object,
                    when: self.terms().and(inside, on_it),
                    slot,
                    packed: lattice.packed(types.extent(ty)),
                });
            }
        }
        Ok(Place { ty, bits: None, span, targets })
    }

    /// The point of `lattice` at `offset`, which lies in its object, and whether there is one.
    fn slot_on(&mut self, lattice: &Lattice, offset: Term) -> (Slot, Term) {
        let (width, base, zero) =
            (self.tree.types.target.pointer_bits(), self.offset(lattice.base), self.offset(0));
        let terms = self.terms();
        let (mut rest, mut indices) = (terms.sub(offset, base), vec![]);
        let mut facts = vec![terms.apply(Op::SignedLe, &[base, offset])];
        for &Dimension { count, stride } in &lattice.dimensions {
            let (size, step) =
                (terms.bits(width, count * stride), divide(terms, rest, stride, width));
            facts.push(terms.apply(Op::SignedLt, &[rest, size]));
            indices.push((step.0, stride));
            rest = step.1;
        }
        facts.push(terms.equal(rest, zero));
        (Slot { base: lattice.base, indices }, terms.all(facts))
    }
}

/// An index and the offset that is left, in the forms that solvers find easiest.
fn divide(terms: &mut Terms, offset: Term, stride: u64, width: u32) -> (Term, Term) {
    if stride.is_power_of_two() {
        let (distance, mask) = (terms.bits(width, stride.ilog2()), terms.bits(width, stride - 1));
        let quotient = terms.apply(Op::SignedShiftRight, &[offset, distance]);
        return (terms.resize(quotient, INDEX_BITS, true), terms.and(offset, mask));
    }
    let operands = [terms.resize(offset, INDEX_BITS, true), index(terms, stride)];
    let (quotient, rest) = (terms.apply(Op::Div, &operands), terms.apply(Op::Rem, &operands));
    (quotient, terms.resize(rest, width, false))
}
