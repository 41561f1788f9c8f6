//! `assigns`: checks that nothing else has changed, or changes what it names.

use tenon_core::program::Data;
use tenon_core::term::{self, INDEX_BITS, Sort, Term};

use super::super::cells::{index, scaled};
use super::binder::MOST_VALUES;
use super::location::{self, Address};
use super::{Condition, Context, Reader, Result, Snapshot, placed, predicate};
use crate::c::text::Clause;
use crate::c::tree::{Definition, Linkage, ObjectId};
use crate::contract::{Lowering, Moment, Scope};

/// Bytes that may change: an object, the first offset, and the one past the last.
type Region = (Term, Term, Term);

impl Context<'_, '_> {
    fn locations<T>(
        &mut self,
        clause: &Clause,
        moment: Moment,
        mut each: impl FnMut(&mut Reader, Address) -> Result<T, String>,
    ) -> Result<Vec<T>> {
        let (tree, roots) = self.parse(clause)?;
        self.signs.clear();
        let mut reader = Lowering::new(self, moment);
        let named =
            roots.into_iter().filter(|&it| !matches!(tree.text(it), "\\nothing" | "\\result"));
        let location = |root| {
            let address = location::required_place(&mut reader, &tree, root)?.0;
            each(&mut reader, address).map_err(|message| tree.fault(root, message))
        };
        named.map(location).collect::<Result<_, _>>().map_err(|fault| placed(clause, fault))
    }

    pub(super) fn regions(&mut self, clauses: &[&Clause], moment: Moment) -> Result<Vec<Region>> {
        let region = |reader: &mut Reader, address: Address| {
            let (start, end) = predicate::bytes(reader, &address);
            Ok((address.object, start, end))
        };
        Ok(clauses
            .iter()
            .map(|it| self.locations(it, moment, region))
            .collect::<Result<Vec<_>>>()?
            .concat())
    }

    /// The static objects that an annotation can name or reach: all but those inside functions.
    pub(super) fn visible(&self) -> Vec<ObjectId> {
        let is_visible = |&id: &ObjectId| {
            let object = &self.lowerer.tree.objects[id];
            object.linkage != Linkage::None || matches!(object.definition, Definition::None)
        };
        self.lowerer.statics().into_iter().filter(is_visible).collect()
    }

    /// That `objects` differ from what they were at `before` only within `regions`.
    pub(super) fn unchanged(
        &mut self,
        objects: Vec<ObjectId>,
        regions: &[Region],
        before: &mut Snapshot,
    ) -> Result<Condition> {
        let (mut holds, mut parts) = (Term::TRUE, vec![]);
        for object in objects {
            let lowerer = &mut *self.lowerer;
            let (old, new, identity) =
                (before.of(lowerer, object)?, lowerer.memory(object)?, lowerer.identity(object));
            let mut kept = Term::TRUE;
            for placed in new.layout.strands.iter().filter(|it| !it.strand.is_padding()) {
                let lattice = &placed.strand.lattice;
                let mut points = vec![];
                for point in (0..lattice.count()).take_while(|_| !placed.is_array()) {
                    points.push((
                        index(lowerer.terms(), point),
                        lowerer.terms().int(lattice.offset(point)),
                        Term::TRUE,
                    ));
                }
                if placed.is_array() {
                    let start =
                        (index(lowerer.terms(), 0), lowerer.terms().int(lattice.base), Term::TRUE);
                    points.push(lattice.dimensions.iter().enumerate().fold(
                        start,
                        |(point, offset, inside), (number, it)| {
                            let any =
                                lowerer.witness(number, term::Type::Any(Sort::Bits(INDEX_BITS)));
                            let terms = lowerer.terms();
                            let count = index(terms, it.count);
                            let (within, steps, stride) = (
                                terms.lt(any, count),
                                terms.to_int(any, false),
                                terms.int(it.stride),
                            );
                            let bytes = terms.mul(steps, stride);
                            (
                                scaled(terms, point, it.count, any),
                                terms.add(offset, bytes),
                                terms.and(inside, within),
                            )
                        },
                    ));
                }
                let terms = lowerer.terms();
                for (point, offset, inside) in points {
                    let pairs = old
                        .get(terms, placed, point)
                        .into_iter()
                        .zip(new.get(terms, placed, point));
                    let same = pairs.fold(Term::TRUE, |all, (a, b)| {
                        let same = terms.equal(a, b);
                        terms.and(all, same)
                    });
                    let outside = terms.not(inside);
                    let allowed = regions.iter().fold(
                        terms.or(same, outside),
                        |any, &(object, start, end)| {
                            let covers = [
                                terms.equal(object, identity),
                                terms.le(start, offset),
                                terms.lt(offset, end),
                            ];
                            let covers = terms.all(covers);
                            terms.or(any, covers)
                        },
                    );
                    kept = terms.and(kept, allowed);
                }
            }
            let name = format!("`{}` changes only as allowed", lowerer.tree.objects[object].name);
            parts.extend((kept != Term::TRUE).then_some((name, Data::Scalar(kept))));
            holds = self.terms().and(holds, kept);
        }
        Ok(Condition { holds, parts })
    }

    /// Puts any values where `clause` allows, in the case `when`.
    pub(super) fn scramble(&mut self, clause: &Clause, when: Term) -> Result<()> {
        self.locations(clause, Moment::Entry, |reader, address| {
            let tree = reader.scope.lowerer.tree;
            let stride = tree.types.stride(address.to);
            let room = address.objects.iter().map(|&it| tree.types.extent(tree.objects[it].ty) / stride.max(1)).max().unwrap_or(0);
            let count = address.count.unwrap_or(reader.terms().int(1));
            let most = reader.scope.tightest(&[count], true).map_or(room, |it| u64::try_from(it).unwrap_or(0).min(room));
            if most > MOST_VALUES.into() {
                return Err(format!("without a body, this range needs bounds that allow at most {MOST_VALUES} elements"));
            }
            for step in 0..most {
                let terms = reader.terms();
                let (bytes, step) = (terms.int(step * stride), terms.int(step));
                let (offset, within) = (terms.add(address.offset, bytes), terms.lt(step, count));
                let mut place = location::resolve(reader, &Address { offset, ..address.clone() }, true)?;
                let lowerer = &mut reader.scope.lowerer;
                place.targets.iter_mut().for_each(|it| it.when = lowerer.terms().all([it.when, within, when]));
                let value = lowerer.arbitrary(place.ty, place.span);
                lowerer.store(&place, &value).map_err(|it| it.message)?;
            }
            Ok(())
        })
        .map(drop)
    }
}
