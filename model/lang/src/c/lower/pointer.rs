//! Pointers: each is two cells, an object and a byte offset.

use num_bigint::BigInt;
use tenon_core::term::{self, INDEX_BITS, Op, Sort, Term, Var};

use super::cells::index;
use super::{Cells, Hazard, Lowerer, Result};
use crate::c::arithmetic;
use crate::c::tree::{ExprId, Form, NOWHERE, ObjectId, Operator, Span, Type};
use crate::syntax::with_stack;

/// An object is known by its number, and above that by its generation.
pub const OBJECT_BITS: u32 = 2 * INDEX_BITS;

const OFFSET: Hazard =
    Hazard::new("offset", "moves a pointer by no more than the size of an object");
const RELATED: Hazard = Hazard::new("pointer", "relates pointers into one object");

impl Lowerer<'_> {
    pub(super) fn generation(&mut self, object: ObjectId) -> Var {
        let known = self.generations.get(&object).copied();
        let var = known.unwrap_or_else(|| {
            self.variable_of(object, ".generation", term::Type::Any(Sort::Bits(INDEX_BITS)))
        });
        *self.generations.entry(object).or_insert(var)
    }

    /// The first cell of a pointer into `object`.
    pub(super) fn identity(&mut self, object: ObjectId) -> Term {
        let generation = self.flow.mortal.contains(&object).then(|| self.generation(object));
        let terms = self.terms();
        let generation = match generation {
            Some(var) => terms.var(var),
            None => index(terms, 0),
        };
        let number = index(terms, object as u64);
        terms.apply(Op::Concat, &[generation, number])
    }

    pub(super) fn pointer_to(&mut self, object: ObjectId) -> Cells {
        vec![self.identity(object), self.offset(0)]
    }

    pub(super) fn points_into(&mut self, identity: Term, object: ObjectId) -> Term {
        let own = self.identity(object);
        self.terms().equal(identity, own)
    }

    pub(super) fn is_nowhere(&mut self, pointer: &[Term]) -> Term {
        self.points_into(pointer[0], NOWHERE)
    }

    pub(super) fn offset(&mut self, bytes: u64) -> Term {
        self.program.terms.bits(self.tree.types.target.pointer_bits(), bytes)
    }

    /// The address of a place. Nothing is read there, so it need not be valid.
    pub(super) fn address(&mut self, place: ExprId) -> Result<Cells> {
        let expression = &self.tree.expressions[place];
        with_stack(|| match expression.form {
            Form::Object(object) | Form::Literal(object) => {
                if self.flow.shared.contains(&object) {
                    let name = &self.tree.objects[object].name;
                    let message = format!(
                        "passing the address of `{name}` to another call of its recursive function is not supported"
                    );
                    return Err(self.tree.fault(expression.span, message));
                }
                self.begin_literal(place)?;
                Ok(self.pointer_to(object))
            }
            Form::Member(base, bytes, _) => {
                let (pointer, bytes) = (self.address(base)?, self.offset(bytes));
                Ok(vec![pointer[0], self.terms().add(pointer[1], bytes)])
            }
            Form::Index(base, index) => {
                let count = self.value_before(index, base)?;
                let pointer = self.address(base)?;
                Ok(self.moved(
                    &pointer,
                    Operator::Add,
                    (index, &count),
                    expression.ty,
                    expression.span,
                ))
            }
            Form::Deref(pointer) => self.value(pointer),
            _ => self.value(place),
        })
    }

    /// `pointer` plus or minus some elements of type `element`.
    pub(super) fn moved(
        &mut self,
        pointer: &[Term],
        operator: Operator,
        count: (ExprId, &Cells),
        element: Type,
        span: Span,
    ) -> Cells {
        let types = &self.tree.types;
        let (width, stride) = (types.target.pointer_bits(), types.stride(element));
        let integer = types.as_integer(self.tree.expressions[count.0].ty);
        let signed = integer.is_some_and(|it| it.signed);
        // A step so long that it wraps could land in the object again.
        if integer.is_some_and(|it| it.max() * stride >= BigInt::from(1) << (width - 1)) {
            let (exact, most) = (
                self.terms().to_int(count.1[0], signed),
                ((1_u64 << (width - 1)) - 1) / stride.max(1),
            );
            let (short, nowhere) =
                (self.terms().within(exact, -BigInt::from(most), most), self.is_nowhere(pointer));
            let harmless = self.terms().or(short, nowhere);
            self.check(OFFSET, span, harmless, |it| it.shown([count]));
        }
        let stride = self.offset(stride);
        let terms = self.terms();
        let count = terms.resize(count.1[0], width, signed);
        let bytes = terms.mul(count, stride);
        vec![
            pointer[0],
            if operator == Operator::Add {
                terms.add(pointer[1], bytes)
            } else {
                terms.sub(pointer[1], bytes)
            },
        ]
    }

    /// Compares or subtracts two pointers, in the expression `id`.
    pub(super) fn relate(
        &mut self,
        id: ExprId,
        operator: Operator,
        (a, left): (ExprId, &Cells),
        (b, right): (ExprId, &Cells),
    ) -> Cells {
        let (types, expression) = (&self.tree.types, &self.tree.expressions[id]);
        let related = self.terms().equal(left[0], right[0]);
        if let Operator::Equal | Operator::Unequal = operator {
            let merged = self.share_text((a, left), (b, right));
            let terms = self.terms();
            let level = terms.equal(left[1], right[1]);
            let same = terms.and(related, level);
            let same = terms.or(same, merged);
            let truth = if operator == Operator::Equal { same } else { terms.not(same) };
            return self.one_if(truth);
        }
        self.indexed.extend(self.flow.targets(a));
        self.check(RELATED, expression.span, related, |it| it.shown([(a, left), (b, right)]));
        let value = if operator == Operator::Sub {
            let stride = self.offset(
                types.pointee(self.tree.expressions[a].ty).map_or(1, |it| types.stride(it)),
            );
            let bytes = self.terms().sub(left[1], right[1]);
            vec![self.terms().apply(Op::SignedDiv, &[bytes, stride])]
        } else {
            // An offset may be negative, but an address may not.
            let nowhere = self.is_nowhere(left);
            let [addresses, offsets] = [false, true].map(|signed| {
                arithmetic::compare(self.terms(), operator, left[1], right[1], signed)
            });
            let truth = self.terms().ite(nowhere, addresses, offsets);
            self.one_if(truth)
        };
        self.or_arbitrary(related, value, expression.ty, expression.span)
    }

    /// That two pointers into different strings are equal, as a compiler may let strings that
    /// end alike share their bytes.
    fn share_text(&mut self, (a, left): (ExprId, &Cells), (b, right): (ExprId, &Cells)) -> Term {
        let (tree, mut cases) = (self.tree, vec![]);
        let [firsts, seconds] = [a, b].map(|id| {
            let targets = self.flow.targets(id).into_iter();
            targets.filter_map(|it| Some((it, tree.objects[it].text()?))).collect::<Vec<_>>()
        });
        for &(first, text) in &firsts {
            for &(second, other) in seconds.iter().filter(|it| it.0 != first) {
                if !text.ends_with(other) && !other.ends_with(text) {
                    continue;
                }
                let [(in_first, rest), (in_second, other_rest)] = [(first, left), (second, right)]
                    .map(|(object, pointer)| {
                        let size = self.size(object);
                        (self.points_into(pointer[0], object), self.terms().sub(size, pointer[1]))
                    });
                let level = self.terms().equal(rest, other_rest);
                cases.push(self.terms().all([in_first, in_second, level]));
            }
        }
        let may = self.terms().any(cases);
        if may == Term::FALSE {
            return may;
        }
        let does = self.arbitrary(tree.types.int(), tree.expressions[a].span);
        let does = self.is_true(&does);
        self.terms().and(may, does)
    }
}
