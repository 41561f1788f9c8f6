//! How a type is kept in cells, and how a point of a strand is found in them.

use std::rc::Rc;

use num_traits::ToPrimitive;
use tenon_core::term::{self, INDEX_BITS, Op, Sort, Term, Terms};

use super::pointer::OBJECT_BITS;
use super::{Cells, Lowerer};
use crate::c::tree::{Kind, Lattice, Spot, Strand, Type, Types};

/// A strand with more points than this is one array, and a shorter one is a cell for each point.
const LONGEST_SPREAD: u64 = 64;

/// The strands of a type. A pointer takes two lanes of cells, and any other scalar one.
pub struct Layout {
    pub strands: Vec<Placed>,
    /// The end of each cell's name, and its type.
    pub cells: Vec<(String, term::Type)>,
}

/// A strand, with its cells.
pub struct Placed {
    pub strand: Strand,
    pub first: usize,
    pub lanes: usize,
}

impl Placed {
    pub fn is_array(&self) -> bool {
        self.strand.lattice.count() > LONGEST_SPREAD
    }

    /// The cells of a point, unless the strand is an array.
    pub fn at(&self, point: u64) -> std::ops::Range<usize> {
        let start = self.first + point as usize * self.lanes;
        start..start + self.lanes
    }
}

/// Cells with their layout.
#[derive(Clone)]
pub struct Memory {
    pub layout: Rc<Layout>,
    pub cells: Cells,
}

/// A part of some memory.
#[derive(Clone, Default)]
pub struct Slot {
    /// The sum of the members' offsets.
    pub base: u64,
    /// Each array index on the way, with its stride.
    pub indices: Vec<(Term, u64)>,
}

impl Slot {
    pub fn of(terms: &mut Terms, spot: &Spot) -> Self {
        Self {
            base: spot.offset,
            indices: spot.indices.iter().map(|&(at, stride)| (index(terms, at), stride)).collect(),
        }
    }

    pub fn within(&self, terms: &mut Terms, lattice: &Lattice, point: u64) -> Self {
        let steps = lattice
            .indices(point)
            .into_iter()
            .zip(&lattice.dimensions)
            .map(|(at, it)| (index(terms, at), it.stride));
        Self {
            base: self.base + lattice.base,
            indices: self.indices.iter().copied().chain(steps).collect(),
        }
    }
}

pub fn index(terms: &mut Terms, number: u64) -> Term {
    terms.bits(INDEX_BITS, number)
}

/// `a * factor + b`, on indices.
pub fn scaled(terms: &mut Terms, a: Term, factor: u64, b: Term) -> Term {
    let factor = index(terms, factor);
    let product = terms.mul(a, factor);
    terms.add(product, b)
}

impl Layout {
    fn new(types: &Types, strands: Vec<Strand>) -> Self {
        let mut layout = Self { strands: vec![], cells: vec![] };
        for strand in strands {
            let lanes = match types.kind(strand.ty) {
                Kind::Integer(it) if it.signed => vec![("", term::Type::Signed(it.bits))],
                Kind::Integer(it) => vec![("", term::Type::Any(Sort::Bits(it.bits)))],
                Kind::Float(precision) => vec![("", term::Type::Any(Sort::Float(precision)))],
                _ => vec![
                    (".object", term::Type::Any(Sort::Bits(OBJECT_BITS))),
                    (".offset", term::Type::Signed(types.target.pointer_bits())),
                ],
            };
            let placed = Placed { strand, first: layout.cells.len(), lanes: lanes.len() };
            let Strand { lattice, path, .. } = &placed.strand;
            if placed.is_array() {
                let array = |ty: &term::Type| {
                    ty.sort().element().map(|it| term::Type::Any(Sort::Array(it)))
                };
                layout.cells.extend(
                    lanes
                        .iter()
                        .filter_map(|(lane, ty)| Some((format!("{path}{lane}"), array(ty)?))),
                );
            }
            for point in (0..lattice.count()).take_while(|_| !placed.is_array()) {
                let path = lattice
                    .indices(point)
                    .iter()
                    .fold(path.clone(), |path, at| path.replacen("[]", &format!("[{at}]"), 1));
                layout
                    .cells
                    .extend(lanes.iter().map(|(lane, ty)| (format!("{path}{lane}"), ty.clone())));
            }
            layout.strands.push(placed);
        }
        layout
    }

    fn holding(&self, offset: u64) -> Option<&Placed> {
        self.strands[..self.strands.partition_point(|it| it.strand.lattice.base <= offset)].last()
    }

    /// The strand that the scalar at `slot` starts in, and the point.
    pub fn locate(&self, terms: &mut Terms, slot: &Slot) -> Option<(&Placed, Term)> {
        let placed = self.holding(slot.base)?;
        let Strand { lattice, raw, .. } = &placed.strand;
        let (outer, bytes) =
            lattice.dimensions.split_at(lattice.dimensions.len() - usize::from(*raw));
        let (indices, inner) = slot.indices.split_at_checked(outer.len())?;
        let zero = index(terms, 0);
        let point = outer
            .iter()
            .zip(indices)
            .fold(zero, |point, (it, at)| scaled(terms, point, it.count, at.0));
        let start = index(terms, slot.base - lattice.base);
        let byte = inner.iter().fold(start, |sum, &(at, stride)| scaled(terms, at, stride, sum));
        Some((placed, bytes.first().map_or(point, |it| scaled(terms, point, it.count, byte))))
    }

    /// The array that is all of `part`, if `part` lies at `slot`.
    pub fn twin(&self, slot: &Slot, part: &Placed) -> Option<&Placed> {
        let lattice =
            Lattice { base: slot.base + part.strand.lattice.base, ..part.strand.lattice.clone() };
        let is_twin =
            |it: &&Placed| it.strand.lattice == lattice && it.strand.raw == part.strand.raw;
        self.holding(lattice.base)
            .filter(is_twin)
            .filter(|_| part.is_array() && slot.indices.is_empty())
    }
}

impl Memory {
    pub fn get(&self, terms: &mut Terms, placed: &Placed, point: Term) -> Cells {
        if placed.is_array() {
            return self.cells[placed.at(0)].iter().map(|&it| terms.select(it, point)).collect();
        }
        let last = placed.strand.lattice.count() - 1;
        if let Some(known) = terms.value(point).and_then(|it| it.unsigned()?.to_u64()) {
            return self.cells[placed.at(known.min(last))].to_vec();
        }
        let mut value = self.cells[placed.at(last)].to_vec();
        for other in (0..last).rev() {
            let number = index(terms, other);
            let here = terms.equal(point, number);
            value = choose(terms, here, &self.cells[placed.at(other)], &value);
        }
        value
    }

    pub fn set(&mut self, terms: &mut Terms, placed: &Placed, point: Term, value: &[Term]) {
        if placed.is_array() {
            for (cell, &new) in self.cells[placed.at(0)].iter_mut().zip(value) {
                *cell = terms.apply(Op::Store, &[*cell, point, new]);
            }
            return;
        }
        for other in 0..placed.strand.lattice.count() {
            let number = index(terms, other);
            let here = terms.equal(point, number);
            let new = choose(terms, here, value, &self.cells[placed.at(other)]);
            self.cells[placed.at(other)].copy_from_slice(&new);
        }
    }

    /// The `count` bytes from `point` on, as one number.
    pub fn bytes(&self, terms: &mut Terms, placed: &Placed, point: Term, count: u64) -> Term {
        (1..count).fold(self.get(terms, placed, point)[0], |low, step| {
            let step = index(terms, step);
            let point = terms.add(point, step);
            let byte = self.get(terms, placed, point)[0];
            terms.apply(Op::Concat, &[byte, low])
        })
    }
}

pub fn choose(terms: &mut Terms, condition: Term, then: &[Term], otherwise: &[Term]) -> Cells {
    then.iter().zip(otherwise).map(|(&a, &b)| terms.ite(condition, a, b)).collect()
}

impl Lowerer<'_> {
    pub(super) fn layout(&mut self, ty: Type, as_bytes: bool) -> Rc<Layout> {
        let types = &self.tree.types;
        let strands = || {
            if as_bytes {
                vec![Strand::bytes(&Lattice::default(), types.extent(ty), "")]
            } else {
                types.strands(ty)
            }
        };
        self.layouts
            .entry((ty.unqualified(), as_bytes))
            .or_insert_with(|| Rc::new(Layout::new(types, strands())))
            .clone()
    }

    pub(super) fn zeros(&mut self, layout: Rc<Layout>) -> Memory {
        Memory {
            cells: layout.cells.iter().map(|it| self.terms().zero(it.1.sort())).collect(),
            layout,
        }
    }
}
