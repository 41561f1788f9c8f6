//! `forall`, `exists`, `sum` and `count`, unfolded over a range or an array.

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use tenon_core::program::Data;
use tenon_core::term::Term;

use super::{Lowering, Scope, bounds};
use crate::syntax::{Binary, Expr, ExprId, Fault, Tree};

const MAX_CONSTANT_RANGE: usize = 100_000;
const MAX_VARIABLE_RANGE: usize = 1024;

/// The values of a variable, each with the case in which it takes part.
type Members = Vec<(Data, Term)>;

impl<S: Scope> Lowering<'_, S> {
    pub(super) fn quantify(
        &mut self,
        tree: &Tree,
        id: ExprId,
        function: &str,
        arguments: &[ExprId],
    ) -> Result<Term, Fault> {
        let usage = || tree.fault(id, format!("write `{function}(x in RANGE or ARRAY, ...)`"));
        let &[binder, body] = arguments else { return Err(usage()) };
        let Expr::In(name, domain) = &tree[binder] else { return Err(usage()) };
        let lower_body = |it: &mut Self, value: Data, member: Term| {
            it.under(member, |it| {
                it.with(name, value, |it| match function {
                    "sum" => it.number(tree, body),
                    _ => it.truth(tree, body),
                })
            })
        };
        let members = match tree[*domain] {
            Expr::Range(Some(low), Some(high)) => {
                let (low, high) = (self.integer(tree, low)?, self.integer(tree, high)?);
                // A trial finds the body's faults even if the range is empty, and what it indexes.
                let outer = std::mem::take(&mut self.longest_indexed);
                let zero = Data::Scalar(self.terms().int(0));
                lower_body(self, zero, Term::FALSE)?;
                let indexed = self.longest_indexed;
                self.longest_indexed = outer.max(indexed);
                self.range(low, high, indexed).map_err(|why| tree.fault(*domain, why))?
            }
            _ => match self.value(tree, *domain)? {
                Data::Array(elements) => elements.into_iter().map(|it| (it, Term::TRUE)).collect(),
                other => return Err(self.mismatch(tree, *domain, "a range or an array", &other)),
            },
        };
        let mut result = match function {
            "forall" => Term::TRUE,
            "exists" => Term::FALSE,
            _ => self.terms().int(0),
        };
        for (value, member) in members {
            let term = lower_body(self, value, member)?;
            let term = if function == "count" { self.one_if(term) } else { term };
            let terms = self.terms();
            let neutral =
                if function == "forall" { Term::TRUE } else { terms.zero(terms.sort(term)) };
            let term = terms.ite(member, term, neutral);
            result = match function {
                "forall" => terms.and(result, term),
                "exists" => terms.or(result, term),
                _ => self.arithmetic(Binary::Add, result, term).map_err(|it| tree.fault(id, it))?,
            };
        }
        Ok(result)
    }

    /// A range with variable ends is unfolded over what their types allow, or else over the
    /// indices of the arrays in the body. It is undefined if it reaches further.
    fn range(&mut self, low: Term, high: Term, indexed: usize) -> Result<Members, String> {
        let terms = self.terms();
        let constant = terms.value(low).is_some() && terms.value(high).is_some();
        let limit = if constant { MAX_CONSTANT_RANGE } else { MAX_VARIABLE_RANGE };
        let by_type = bounds(terms, low).zip(bounds(terms, high)).and_then(|(low, high)| {
            let count = (high.1 - &low.0 + 1u8).max(BigInt::ZERO).to_usize()?;
            (count <= limit).then_some((low.0, count))
        });
        let by_arrays = (!constant && indexed > 0).then_some((BigInt::ZERO, indexed));
        let Some((first, count)) = by_type.or(by_arrays) else {
            return Err(format!("this range may hold more than {limit} values"));
        };
        let (least, beyond) = (terms.int(first.clone()), terms.int(&first + count));
        let (from_least, to_last) = (terms.le(least, low), terms.lt(high, beyond));
        let (covered, empty) = (terms.and(from_least, to_last), terms.lt(high, low));
        let members = (0..count).map(|offset| {
            let value = terms.int(&first + offset);
            let (above, below) = (terms.le(low, value), terms.le(value, high));
            (Data::Scalar(value), terms.and(above, below))
        });
        let members = members.collect();
        let complete = terms.or(covered, empty);
        self.require(complete);
        Ok(members)
    }
}
