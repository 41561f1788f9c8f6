//! Takes a value out of some memory, or puts one in.

use tenon_core::term::{Op, Term, Terms};

use super::cells::{Memory, Placed, Slot, index};
use super::{Cells, Lowerer, Result};
use crate::c::tree::{BitField, Span, Type};

/// The most points that are copied one by one.
const LONGEST_COPY: u64 = 1 << 16;

impl Lowerer<'_> {
    /// The value of type `ty` at `slot`.
    pub(super) fn extract(
        &mut self,
        memory: &Memory,
        slot: &Slot,
        ty: Type,
        bits: Option<BitField>,
        span: Span,
    ) -> Result<Cells> {
        let layout = self.layout(ty, false);
        let mut value = self.zeros(layout.clone());
        let types = &self.tree.types;
        if types.is_scalar(ty) {
            let terms = &mut self.program.terms;
            let Some((placed, point)) = memory.layout.locate(terms, slot) else {
                return Ok(value.cells);
            };
            if !placed.strand.raw {
                return Ok(memory.get(terms, placed, point));
            }
            let number =
                memory.bytes(terms, placed, point, bits.map_or(types.stride(ty), BitField::bytes));
            return Ok(match bits.zip(types.as_integer(ty)) {
                Some((bits, integer)) => {
                    let field = bits_of(terms, number, bits.shift, bits.width);
                    vec![terms.resize(field, integer.bits, integer.signed)]
                }
                None => self.decode(number, ty),
            });
        }
        for part in &layout.strands {
            if let Some(twin) = memory.layout.twin(slot, part) {
                value.cells[part.at(0)].copy_from_slice(&memory.cells[twin.at(0)]);
                continue;
            }
            for point in self.points(part, span)? {
                let inner = slot.within(self.terms(), &part.strand.lattice, point);
                let (scalar, point) = (
                    self.extract(memory, &inner, part.strand.ty, None, span)?,
                    index(self.terms(), point),
                );
                value.set(self.terms(), part, point, &scalar);
            }
        }
        Ok(value.cells)
    }

    /// Puts `value`, of type `ty`, at `slot`.
    pub(super) fn insert(
        &mut self,
        memory: &mut Memory,
        slot: &Slot,
        (ty, bits): (Type, Option<BitField>),
        value: &[Term],
        span: Span,
    ) -> Result<()> {
        let (types, layout) = (&self.tree.types, memory.layout.clone());
        if !types.is_scalar(ty) {
            let whole = Memory { layout: self.layout(ty, false), cells: value.to_vec() };
            for part in &whole.layout.strands {
                if let Some(twin) = layout.twin(slot, part) {
                    memory.cells[twin.at(0)].copy_from_slice(&value[part.at(0)]);
                    continue;
                }
                for point in self.points(part, span)? {
                    let (inner, point) = (
                        slot.within(self.terms(), &part.strand.lattice, point),
                        index(self.terms(), point),
                    );
                    let scalar = whole.get(self.terms(), part, point);
                    self.insert(memory, &inner, (part.strand.ty, None), &scalar, span)?;
                }
            }
            return Ok(());
        }
        let Some((placed, point)) = layout.locate(self.terms(), slot) else { return Ok(()) };
        if !placed.strand.raw {
            memory.set(self.terms(), placed, point, value);
            return Ok(());
        }
        let count = bits.map_or(types.stride(ty), BitField::bytes);
        let mut number = self.encode(value, ty);
        let terms = self.terms();
        if let Some(BitField { shift, width }) = bits {
            let (old, end, all) =
                (memory.bytes(terms, placed, point, count), shift + width, count as u32 * 8);
            let pieces = [(old, 0, shift), (number, 0, width), (old, end, all - end)]
                .into_iter()
                .filter(|it| it.2 > 0);
            let pieces: Vec<_> =
                pieces.map(|(from, low, width)| bits_of(terms, from, low, width)).collect();
            number = pieces[1..]
                .iter()
                .fold(pieces[0], |low, &high| terms.apply(Op::Concat, &[high, low]));
        }
        for step in 0..count {
            let (byte, step) = (bits_of(terms, number, step as u32 * 8, 8), index(terms, step));
            let point = terms.add(point, step);
            memory.set(terms, placed, point, &[byte]);
        }
        Ok(())
    }

    fn points(&self, part: &Placed, span: Span) -> Result<std::ops::Range<u64>> {
        match part.strand.lattice.count() {
            count @ ..=LONGEST_COPY => Ok(0..count),
            _ => Err(self.tree.fault(
                span,
                format!(
                    "copying an array of more than {LONGEST_COPY} elements is not supported here"
                ),
            )),
        }
    }
}

fn bits_of(terms: &mut Terms, number: Term, low: u32, width: u32) -> Term {
    terms.apply(Op::Extract { high: low + width - 1, low }, &[number])
}
