//! From an expression to its flows.

use num_bigint::BigInt;
use tenon_core::term::{self, Term};

use super::{Context, Lowering, Value, common, same_count};
use crate::lustre::Shape;
use crate::lustre::tree::{Binary, Expr, ExprId, Fallible, Span, Unary};
use crate::syntax::with_stack;

impl<'a> Lowering<'a, '_> {
    /// The flows of `id`: one, unless it is a group or a call.
    pub(super) fn flows(&mut self, id: ExprId, context: Context<'a>) -> Fallible<Vec<Value>> {
        self.spend(1, self.tree.span(id))?;
        with_stack(|| self.evaluate(id, context))
    }

    pub(super) fn all_flows(
        &mut self,
        ids: &[ExprId],
        context: Context<'a>,
    ) -> Fallible<Vec<Value>> {
        let mut all = vec![];
        for &id in ids {
            all.extend(self.flows(id, context)?);
        }
        Ok(all)
    }

    pub(super) fn single(&mut self, id: ExprId, context: Context<'a>) -> Fallible<Value> {
        only(self.flows(id, context)?, self.tree.span(id))
    }

    pub(super) fn condition(&mut self, id: ExprId, context: Context<'a>) -> Fallible<Term> {
        self.scalar(id, &Shape::Bool, context)
    }

    pub(super) fn integer(&mut self, id: ExprId, context: Context<'a>) -> Fallible<Term> {
        self.scalar(id, &Shape::INT, context)
    }

    /// The value of an integer, if it is a literal one.
    pub(super) fn number(&self, term: Term) -> Option<BigInt> {
        self.program.terms.value(term).and_then(term::Value::signed)
    }

    fn scalar(&mut self, id: ExprId, shape: &Shape, context: Context<'a>) -> Fallible<Term> {
        let value = self.single(id, context)?;
        common(shape, &value.shape, self.tree.span(id))?;
        Ok(value.leaves[0])
    }

    fn evaluate(&mut self, id: ExprId, context: Context<'a>) -> Fallible<Vec<Value>> {
        let span = self.tree.span(id);
        Ok(vec![match self.tree.expr(id) {
            Expr::Bool(truth) => Value::bool(self.terms().bool(*truth)),
            Expr::Integer(number) => Value::scalar(Shape::INT, self.terms().int(number.clone())),
            Expr::Real(number) => {
                Value::scalar(Shape::Real, self.terms().constant(term::Value::real(number.clone())))
            }
            Expr::Name(name) => self.variable(name, context)?,
            Expr::Mode(path) => {
                Self::needs_flow("a mode", span, context)?;
                let unknown =
                    || span.fault(format!("there is no mode `{}`", self.sources.quote(span)));
                Value::bool(self.mode(path, context.scope).ok_or_else(unknown)?)
            }
            Expr::Unary(Unary::Pre, operand) => return self.pre(*operand, span, context),
            Expr::Unary(Unary::Current, operand) => {
                Self::needs_time("`current`", span, context)?;
                return self.current(*operand, span, context);
            }
            Expr::Unary(operator, operand) => {
                let flows = self.flows(*operand, context)?;
                self.unary(*operator, flows, span)?
            }
            Expr::Chain(first, rest) if rest[0].0.precedence() == Binary::Arrow.precedence() => {
                return self.arrows(*first, rest, span, context);
            }
            Expr::Chain(first, rest) => self.chain(*first, rest, context)?,
            Expr::If(arms, otherwise) => {
                let mut choices = vec![];
                for &(condition, then) in arms {
                    choices.push((
                        self.condition(condition, context)?,
                        self.flows(then, context)?,
                        self.tree.span(then),
                    ));
                }
                let otherwise = self.flows(*otherwise, context)?;
                return self.choose(choices, otherwise);
            }
            Expr::Group(parts) => return self.all_flows(parts, context),
            Expr::Tuple(parts) => self.tuple(parts, span, context)?,
            Expr::Array(elements) => self.array(elements, span, context)?,
            Expr::Repeat(element, length) => self.repeat(*element, *length, span, context)?,
            Expr::Record(ty, fields) => self.record(*ty, fields, span, context)?,
            Expr::Select(whole, selector) => {
                let whole = self.single(*whole, context)?;
                self.select(&whole, selector, span, context)?
            }
            Expr::Update(whole, path, part) => {
                let (whole, part) = (self.single(*whole, context)?, self.single(*part, context)?);
                self.update(whole, path, &part, span, context)?
            }
            Expr::Call(call) => return self.call(call, Term::TRUE, span, context),
            Expr::When(operand, sampler) => return self.when(*operand, sampler, span, context),
            Expr::Merge(clock, arms) => return self.merge(clock, arms, span, context),
            Expr::Quantified { universal, variables, body } => {
                Value::bool(self.quantified(id, *universal, variables, *body, context)?)
            }
            Expr::Any(ty, assuming) => self.any(*ty, assuming.as_ref(), span, context)?,
        }])
    }

    fn pre(&mut self, operand: ExprId, span: Span, context: Context<'a>) -> Fallible<Vec<Value>> {
        Self::needs_time("`pre`", span, context)?;
        let flows = self.flows(operand, context.unguarded())?;
        self.spend(flows.iter().map(|it| it.leaves.len()).sum(), span)?;
        let previous: Vec<_> = flows.iter().map(|it| self.previous(it, span, context)).collect();
        // A trace has to show the value that a first step invents.
        if let [value] = &previous[..]
            && !context.guarded
            && context.instance == 0
        {
            let named = self.named(self.sources.quote(span), value);
            self.shown.push(named);
        }
        Ok(previous)
    }

    /// A chain of `->` and `fby`, which group to the right.
    fn arrows(
        &mut self,
        first: ExprId,
        rest: &[(Binary, ExprId)],
        span: Span,
        context: Context<'a>,
    ) -> Fallible<Vec<Value>> {
        Self::needs_time(&format!("`{}`", rest[0].0.spelling()), span, context)?;
        let mut later = self.flows(first, context)?;
        let mut earlier = vec![];
        for &(operator, operand) in rest {
            let flows =
                self.flows(operand, Context { guarded: operator == Binary::Arrow, ..context })?;
            earlier.push((std::mem::replace(&mut later, flows), operator, self.tree.span(operand)));
        }
        let is_first = self.first(context.clock);
        for (initial, operator, span) in earlier.into_iter().rev() {
            if operator == Binary::FollowedBy {
                let guarded = Context { guarded: true, ..context };
                later = later.iter().map(|it| self.previous(it, span, guarded)).collect();
            }
            later = self.choose(vec![(is_first, initial, span)], later)?;
        }
        Ok(later)
    }

    /// The flows of the first of `choices` whose condition holds, or else `otherwise`.
    pub(super) fn choose(
        &mut self,
        choices: Vec<(Term, Vec<Value>, Span)>,
        mut otherwise: Vec<Value>,
    ) -> Fallible<Vec<Value>> {
        for (condition, flows, span) in choices.into_iter().rev() {
            same_count(otherwise.len(), flows.len(), "flow", span)?;
            let pairs = flows.iter().zip(&otherwise);
            otherwise = pairs
                .map(|(then, other)| self.either(condition, then, other, span))
                .collect::<Fallible<_>>()?;
        }
        Ok(otherwise)
    }

    pub(super) fn either(
        &mut self,
        condition: Term,
        then: &Value,
        otherwise: &Value,
        span: Span,
    ) -> Fallible<Value> {
        let shape = common(&otherwise.shape, &then.shape, span)?;
        self.spend(then.leaves.len(), span)?;
        let pairs = then.leaves.iter().zip(&*otherwise.leaves);
        Ok(Value {
            shape,
            leaves: pairs.map(|(&a, &b)| self.terms().ite(condition, a, b)).collect(),
        })
    }
}

/// The one value among `flows`.
pub fn only(mut flows: Vec<Value>, span: Span) -> Fallible<Value> {
    same_count(1, flows.len(), "flow", span)?;
    Ok(flows.swap_remove(0))
}
