//! Quantifiers. One over few values is written out. Any other must be a `forall` that is checked:
//! it holds for all values if it holds for a constant that is left free.

use num_bigint::BigInt;
use num_traits::ToPrimitive;
use tenon_core::term::{self, Sort, Term, Type};

use super::types::Membership;
use super::{Context, Lowering, Value};
use crate::lustre::Shape;
use crate::lustre::tree::{Binary, Expr, ExprId, Fallible, Unary, Variable};
use crate::syntax::with_stack;

/// The most values that a variable is written out for.
const MAX_INSTANCES: usize = 4096;

impl<'a> Lowering<'a, '_> {
    /// Does `work`, which evaluates `claim` to check that it is always `truth`.
    pub(super) fn with_witnesses<T>(
        &mut self,
        claim: ExprId,
        truth: bool,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let (mut found, mut pending) = (vec![], vec![(claim, truth)]);
        while let Some((id, truth)) = pending.pop() {
            match self.tree.expr(id) {
                Expr::Quantified { universal, body, .. } if *universal == truth => {
                    found.push(id);
                    pending.push((*body, truth));
                }
                Expr::Unary(Unary::Not, operand) => pending.push((*operand, !truth)),
                Expr::Group(only) if only.len() == 1 => pending.push((only[0], truth)),
                Expr::If(arms, last) => {
                    pending.extend(arms.iter().map(|it| it.1).chain([*last]).map(|it| (it, truth)))
                }
                Expr::Chain(first, rest) if rest.iter().all(|it| is_monotone(it.0)) => {
                    let operands = [*first].into_iter().chain(rest.iter().map(|it| it.1));
                    let is_premise =
                        |index: usize| rest.get(index).is_some_and(|it| it.0 == Binary::Implies);
                    pending.extend(
                        operands.enumerate().map(|(index, it)| (it, truth != is_premise(index))),
                    );
                }
                _ => {}
            }
        }
        let outer = std::mem::replace(&mut self.witnessed, found.into_iter().collect());
        let result = work(self);
        self.witnessed = outer;
        result
    }

    pub(super) fn quantified(
        &mut self,
        id: ExprId,
        universal: bool,
        variables: &'a [Variable],
        body: ExprId,
        context: Context<'a>,
    ) -> Fallible<Term> {
        let Some((variable, later)) = variables.split_first() else {
            return self.condition(body, context);
        };
        let (name, span) = (&variable.name, self.tree.span(id));
        let shape = self.shape(variable.ty, context.scope)?;
        let mut types: Vec<_> = shape.scalars("").into_iter().map(|it| it.1).collect();
        if let Shape::Int { min, max } = &shape {
            let unknown: Vec<_> = variables.iter().map(|it| &*it.name.text).collect();
            let (lower, upper) = self.guard_bounds(&unknown, universal, body, context);
            let (min, max) = (
                lower.into_iter().chain(min.clone()).max(),
                upper.into_iter().chain(max.clone()).min(),
            );
            types = vec![Type::Bounded { min, max }];
        }
        let listed = self.all_values(&types, MAX_INSTANCES);
        let (is_free, assumptions) = (listed.is_none(), self.network.assumptions.len());
        let values = match listed {
            Some(values) => values
                .into_iter()
                .map(|it| Value { shape: shape.clone(), leaves: it.into() })
                .collect(),
            None if self.witnessed.contains(&id) => vec![self.rigid(&name.text, shape, span)?],
            None => return Err(span.unsupported(&format!(
                "a quantifier over more than {MAX_INSTANCES} values, other than a checked `forall`,"
            ))),
        };
        let mut cases = vec![];
        for value in values {
            let mut membership = Membership::default();
            self.membership(variable.ty, &value, context, &mut membership)?;
            if is_free && context.instance == 0 {
                let named = self.named(&name.text, &value);
                self.shown.push(named);
            }
            let inner = self.with_fixed(context, [(name, value)]);
            let holds = with_stack(|| self.quantified(id, universal, later, body, inner))?;
            let terms = self.terms();
            let member = terms.all(membership.refinements);
            cases.push(if universal {
                terms.implies(member, holds)
            } else {
                terms.and(member, holds)
            });
        }
        // Such an assumption would have to hold for every value, and not just for the one picked.
        if is_free && self.network.assumptions.len() > assumptions {
            return Err(
                span.unsupported("an unbounded quantifier around a call that assumes something")
            );
        }
        Ok(if universal { self.terms().all(cases) } else { self.terms().any(cases) })
    }

    /// Every list of constants of `types`, unless there are more than `most`.
    pub(super) fn all_values(&mut self, types: &[Type], most: usize) -> Option<Vec<Vec<Term>>> {
        let mut lists = vec![vec![]];
        for ty in types {
            let constants: Vec<_> = match ty {
                Type::Any(Sort::Bool) => vec![Term::FALSE, Term::TRUE],
                Type::Any(Sort::Bits(8)) | Type::Signed(8) => {
                    (0..256).map(|it| self.terms().bits(8, it)).collect()
                }
                Type::Bounded { min: Some(min), max: Some(max) } => {
                    let count =
                        (max - min + 1_u8).max(BigInt::ZERO).to_usize().filter(|&it| it <= most)?;
                    (0..count)
                        .map(|offset| self.terms().constant(term::Value::Int(min + offset)))
                        .collect()
                }
                _ => return None,
            };
            if lists.len() * constants.len() > most {
                return None;
            }
            let longer = |list: &Vec<Term>| {
                constants.iter().map(|&it| [&list[..], &[it]].concat()).collect::<Vec<_>>()
            };
            lists = lists.iter().flat_map(longer).collect();
        }
        Some(lists)
    }

    /// The constant lower and upper bounds that `body` puts on the first of `unknown`: in the
    /// premises of a `forall`, or the conjuncts of an `exists`.
    fn guard_bounds(
        &mut self,
        unknown: &[&str],
        universal: bool,
        body: ExprId,
        context: Context<'a>,
    ) -> (Vec<BigInt>, Vec<BigInt>) {
        let (mut lower, mut upper, mut pending) = (vec![], vec![], vec![(body, !universal)]);
        let tree = self.tree;
        let is_first = |id| matches!(tree.expr(id), Expr::Name(name) if name.text == unknown[0]);
        while let Some((id, is_guard)) = pending.pop() {
            match tree.expr(id) {
                Expr::Group(only) if only.len() == 1 => pending.push((only[0], is_guard)),
                Expr::Chain(first, rest) => {
                    let operands = [*first].into_iter().chain(rest.iter().map(|it| it.1));
                    match (is_guard, &rest[..]) {
                        (false, [(Binary::Implies, _), ..]) => {
                            pending.extend(
                                operands.enumerate().map(|(index, it)| (it, index < rest.len())),
                            );
                        }
                        (true, [(Binary::And, _), ..]) => {
                            pending.extend(operands.map(|it| (it, true)))
                        }
                        (true, &[(operator, second)]) if is_first(*first) != is_first(second) => {
                            let (is_less, strict) = match operator {
                                Binary::Less | Binary::AtMost => (true, operator == Binary::Less),
                                Binary::Greater | Binary::AtLeast => {
                                    (false, operator == Binary::Greater)
                                }
                                _ => continue,
                            };
                            let other = if is_first(*first) { second } else { *first };
                            let Some(bound) = self.bound(other, unknown, context) else { continue };
                            match is_less == is_first(*first) {
                                true => upper.push(bound - u8::from(strict)),
                                false => lower.push(bound + u8::from(strict)),
                            }
                        }
                        _ => {}
                    }
                }
                _ => {}
            }
        }
        (lower, upper)
    }

    /// The value of `expr`, if it is arithmetic on constants other than `unknown`.
    fn bound(&mut self, expr: ExprId, unknown: &[&str], context: Context<'a>) -> Option<BigInt> {
        let mut pending = vec![expr];
        while let Some(id) = pending.pop() {
            match self.tree.expr(id) {
                Expr::Integer(_) => {}
                Expr::Name(name) if !unknown.contains(&&*name.text) => {}
                Expr::Unary(Unary::Negate, operand) => pending.push(*operand),
                Expr::Group(parts) => pending.extend(parts),
                Expr::Chain(first, rest) => {
                    pending.extend(rest.iter().map(|it| it.1).chain([*first]))
                }
                _ => return None,
            }
        }
        self.fixed(expr, context.scope, "").ok()
    }
}

fn is_monotone(operator: Binary) -> bool {
    matches!(operator, Binary::And | Binary::Or | Binary::Implies | Binary::Arrow)
}
