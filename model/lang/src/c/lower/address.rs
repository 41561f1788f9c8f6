//! Pointers as numbers, and scalars as bytes. An object whose address becomes a number lies at
//! any aligned address that no other such object covers.

use tenon_core::program::Statement;
use tenon_core::term::{self, Op, Sort, Term};

use super::cells::choose;
use super::pointer::OBJECT_BITS;
use super::{Cells, Lowerer};
use crate::c::arithmetic;
use crate::c::tree::{Kind, ObjectId, Type, Types};

impl Lowerer<'_> {
    pub(super) fn declare_bases(&mut self) {
        let ty = term::Type::Any(Sort::Bits(self.tree.types.target.pointer_bits()));
        for &(object, _) in &self.flow.exposed {
            let declare = || {
                self.program
                    .terms
                    .declare(format!("&{}", self.tree.objects[object].name), ty.clone())
            };
            self.bases.entry(object).or_insert_with(declare);
        }
    }

    /// Gives every exposed object an address.
    pub(super) fn choose_bases(&mut self) {
        self.bases.clone().into_values().for_each(|base| self.push(Statement::Havoc(base)));
        self.assume_bases();
    }

    pub(super) fn assume_bases(&mut self) {
        for number in 0..self.bases.len() {
            self.assume_apart(number, number);
        }
    }

    /// Gives `object` a new address, if it has one.
    pub(super) fn relocate(&mut self, object: ObjectId) {
        if let Some((number, _, &base)) = self.bases.get_full(&object) {
            self.push(Statement::Havoc(base));
            self.assume_apart(number, self.bases.len());
        }
    }

    /// Assumes that an exposed object lies well, and apart from the first `others`.
    fn assume_apart(&mut self, number: usize, others: usize) {
        let (object, start, end) = self.stretch(number);
        let (types, terms) = (&self.tree.types, &mut self.program.terms);
        let width = types.target.pointer_bits();
        let (zero, mask) = (
            terms.bits(width, 0),
            terms.bits(width, types.align(self.tree.objects[object].ty) - 1),
        );
        let excess = terms.and(start, mask);
        let mut facts =
            vec![terms.lt(zero, start), terms.le(start, end), terms.equal(excess, zero)];
        for other in (0..others).filter(|&it| it != number) {
            let (_, other_start, other_end) = self.stretch(other);
            let terms = self.terms();
            let sides = [terms.lt(end, other_start), terms.lt(other_end, start)];
            facts.push(terms.any(sides));
        }
        let all = self.terms().all(facts);
        self.push(Statement::Assume(all));
    }

    /// An exposed object, with its address and the one just past it.
    fn stretch(&mut self, number: usize) -> (ObjectId, Term, Term) {
        let (object, base) = (self.bases.keys()[number], self.bases[number]);
        let (size, start) = (self.size(object), self.terms().var(base));
        (object, start, self.terms().add(start, size))
    }

    /// The number that `pointer` converts to.
    pub(super) fn address_of(&mut self, pointer: &[Term]) -> Term {
        let (width, nowhere) = (self.tree.types.target.pointer_bits(), self.is_nowhere(pointer));
        let invalid = self.terms().bits(width, -1);
        let mut address = self.terms().ite(nowhere, pointer[1], invalid);
        for number in 0..self.bases.len() {
            let (object, start, _) = self.stretch(number);
            let inside = self.points_into(pointer[0], object);
            let sum = self.terms().add(start, pointer[1]);
            address = self.terms().ite(inside, sum, address);
        }
        address
    }

    /// The pointer that `address` converts to. A constant points into no object.
    pub(super) fn pointer_at(&mut self, address: Term) -> Cells {
        let mut pointer = vec![self.terms().bits(OBJECT_BITS, 0), address];
        let candidates = if self.terms().value(address).is_some() { 0 } else { self.bases.len() };
        for number in 0..candidates {
            let (object, start, end) = self.stretch(number);
            let identity = self.identity(object);
            let terms = self.terms();
            let (limits, offset) =
                ([terms.le(start, address), terms.le(address, end)], terms.sub(address, start));
            let inside = terms.all(limits);
            pointer = choose(terms, inside, &[identity, offset], &pointer);
        }
        pointer
    }

    /// The bytes of a scalar, as one number.
    pub(super) fn encode(&mut self, value: &[Term], ty: Type) -> Term {
        let width = self.tree.types.stride(ty) as u32 * 8;
        let Kind::Float(_) = self.tree.types.kind(ty) else {
            return if value.len() == 1 {
                self.terms().resize(value[0], width, false)
            } else {
                self.address_of(value)
            };
        };
        let terms = self.terms();
        let (bits, is_number) =
            (terms.apply(Op::FloatToBits, value), terms.apply(Op::FloatEq, &[value[0], value[0]]));
        if is_number == Term::TRUE {
            return bits;
        }
        // Terms have one NaN, and the machine has many.
        let var = self.local("NaN", term::Type::Any(Sort::Bits(width)));
        self.push(Statement::Havoc(var));
        let terms = self.terms();
        let any = terms.var(var);
        let float = terms.apply(Op::FloatFromBits, &[any]);
        let is_unfit = terms.apply(Op::FloatEq, &[float, float]);
        let is_plain = terms.or(is_number, is_unfit);
        terms.ite(is_plain, bits, any)
    }

    pub(super) fn decode(&mut self, number: Term, ty: Type) -> Cells {
        let types = &self.tree.types;
        match types.kind(ty) {
            Kind::Pointer(_) => self.pointer_at(number),
            Kind::Float(_) => vec![self.terms().apply(Op::FloatFromBits, &[number])],
            kind => {
                vec![arithmetic::convert(self.terms(), number, types.kind(Types::BYTE), kind).value]
            }
        }
    }
}
