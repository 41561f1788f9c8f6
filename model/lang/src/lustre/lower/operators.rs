//! Logic, comparison, arithmetic and casts. All that `int` and `real` mean is decided here.

use tenon_core::term::{Op, Term};

use super::expression::only;
use super::{Context, Lowering, Value, common, same_count};
use crate::lustre::Shape;
use crate::lustre::tree::{Binary, Expr, ExprId, Fallible, Span, Unary};

impl<'a> Lowering<'a, '_> {
    pub(super) fn unary(
        &mut self,
        operator: Unary,
        flows: Vec<Value>,
        span: Span,
    ) -> Fallible<Value> {
        if operator == Unary::AtMostOne {
            return self.at_most_one(&flows, span);
        }
        let Value { shape, leaves } = only(flows, span)?;
        let terms = self.terms();
        let (result, op) = match (operator, &shape) {
            (Unary::Not, Shape::Bool) | (Unary::Complement, Shape::Machine { .. }) => {
                (shape, Op::Not)
            }
            (Unary::Negate, Shape::Int { .. } | Shape::Real | Shape::Machine { .. }) => {
                (shape.widened(), Op::Neg)
            }
            (Unary::ToInt, Shape::Int { .. }) | (Unary::ToReal, Shape::Real) => {
                return Ok(Value { shape, leaves });
            }
            (Unary::ToInt, Shape::Real) => (Shape::INT, Op::Floor),
            (Unary::ToInt, &Shape::Machine { signed, .. }) => {
                return Ok(Value::scalar(Shape::INT, terms.to_int(leaves[0], signed)));
            }
            (Unary::ToReal, Shape::Int { .. }) => (Shape::Real, Op::ToReal),
            (Unary::ToMachine { width, signed }, Shape::Int { .. }) => {
                (Shape::Machine { width, signed }, Op::IntToBits(width))
            }
            (Unary::ToMachine { width, signed }, &Shape::Machine { signed: from, .. }) => {
                return Ok(Value::scalar(
                    Shape::Machine { width, signed },
                    terms.resize(leaves[0], width, from),
                ));
            }
            _ => {
                return Err(
                    span.fault(format!("this operator does not take `{}`", shape.widened()))
                );
            }
        };
        Ok(Value::scalar(result, terms.apply(op, &leaves)))
    }

    fn at_most_one(&mut self, flows: &[Value], span: Span) -> Fallible<Value> {
        let (mut some, mut two) = (Term::FALSE, Term::FALSE);
        for flow in flows {
            common(&Shape::Bool, &flow.shape, span)?;
            let terms = self.terms();
            let second = terms.and(some, flow.leaves[0]);
            (some, two) = (terms.or(some, flow.leaves[0]), terms.or(two, second));
        }
        Ok(Value::bool(self.terms().not(two)))
    }

    /// Operators of one precedence, other than `->` and `fby`.
    pub(super) fn chain(
        &mut self,
        first: ExprId,
        rest: &[(Binary, ExprId)],
        context: Context<'a>,
    ) -> Fallible<Value> {
        if rest[0].0 == Binary::Implies {
            let operands = [first].into_iter().chain(rest.iter().map(|it| it.1));
            let conditions: Vec<_> =
                operands.map(|it| self.condition(it, context)).collect::<Fallible<_>>()?;
            let whole = conditions
                .into_iter()
                .rev()
                .reduce(|then, given| self.terms().implies(given, then));
            return Ok(Value::bool(whole.unwrap_or(Term::TRUE)));
        }
        let start = self.tree.span(first);
        let mut left = self.flows(first, context)?;
        let mut negated = self.bare_negation(first);
        for &(operator, operand) in rest {
            let (right, span) = (self.flows(operand, context)?, self.tree.span(operand));
            let value = if matches!(operator, Binary::Equal | Binary::Unequal) {
                let equal = self.equal(&left, &right, span)?;
                Value::bool(if operator == Binary::Equal { equal } else { self.terms().not(equal) })
            } else {
                let whole = Span { end: span.end, ..start };
                self.binary(operator, only(left, start)?, only(right, span)?, whole, context)?
            };
            let divides = matches!(operator, Binary::Divide | Binary::Quotient | Binary::Remainder);
            if let Some(span) = negated.filter(|_| divides && value.shape != Shape::Real) {
                return Err(span.fault(
                    "Kind 2 negates after dividing here, and JKind before; add parentheses to say which is meant",
                ));
            }
            negated = negated.or(self.bare_negation(operand));
            left = vec![value];
        }
        only(left, start)
    }

    fn bare_negation(&self, id: ExprId) -> Option<Span> {
        matches!(self.tree.expr(id), Expr::Unary(Unary::Negate, _)).then(|| self.tree.span(id))
    }

    fn equal(&mut self, left: &[Value], right: &[Value], span: Span) -> Fallible<Term> {
        same_count(left.len(), right.len(), "flow", span)?;
        let mut all = Term::TRUE;
        for (a, b) in left.iter().zip(right) {
            common(&a.shape, &b.shape, span)?;
            self.spend(a.leaves.len(), span)?;
            let same = self.same(&a.leaves, &b.leaves);
            all = self.terms().and(all, same);
        }
        Ok(all)
    }

    /// Whether two lists of scalars are equal.
    pub(super) fn same(&mut self, left: &[Term], right: &[Term]) -> Term {
        let pairs: Vec<_> =
            left.iter().zip(right).map(|(&a, &b)| self.terms().equal(a, b)).collect();
        self.terms().all(pairs)
    }

    fn binary(
        &mut self,
        operator: Binary,
        left: Value,
        right: Value,
        span: Span,
        context: Context<'a>,
    ) -> Fallible<Value> {
        use Binary::*;
        let (shape, other) = (left.shape.widened(), right.shape.widened());
        let fits = match (operator, &shape) {
            (ShiftLeft | ShiftRight, &Shape::Machine { width, .. }) => {
                other == Shape::Machine { width, signed: false }
            }
            _ => shape == other,
        };
        let Some(op) = core_operator(operator, &shape).filter(|_| fits) else {
            let operator = operator.spelling();
            return Err(span.fault(format!("`{operator}` does not take `{shape}` and `{other}`")));
        };
        let (a, b) = (left.leaves[0], right.leaves[0]);
        let term = self
            .terms()
            .apply(op, &if matches!(operator, Greater | AtLeast) { [b, a] } else { [a, b] });
        Ok(match operator {
            Less | AtMost | Greater | AtLeast => Value::bool(term),
            Divide | Quotient | Remainder => {
                let sort = self.terms().sort(b);
                let zero = self.terms().zero(sort);
                let (by_zero, defined) = (self.terms().equal(b, zero), Value::scalar(shape, term));
                if by_zero == Term::FALSE {
                    return Ok(defined);
                }
                let kind = self.terms().bool(operator == Remainder);
                let open = self.undefined(vec![kind, a, b], &defined.shape, span, context)?;
                self.either(by_zero, &open, &defined, span)?
            }
            _ => Value::scalar(shape, term),
        })
    }
}

/// What `operator` does to operands of `shape`; `>` and `>=` take them the other way round.
fn core_operator(operator: Binary, shape: &Shape) -> Option<Op> {
    use Binary::*;
    use Shape::{Bool, Int, Machine, Real};
    Some(match (operator, shape) {
        (And, Bool) | (BitAnd, Machine { .. }) => Op::And,
        (Or, Bool) | (BitOr, Machine { .. }) => Op::Or,
        (Xor, Bool | Machine { .. }) => Op::Xor,
        (Less | Greater, Machine { signed: true, .. }) => Op::SignedLt,
        (AtMost | AtLeast, Machine { signed: true, .. }) => Op::SignedLe,
        (Divide | Quotient, Machine { signed: true, .. }) => Op::SignedDiv,
        (Remainder, Machine { signed: true, .. }) => Op::SignedRem,
        (ShiftRight, Machine { signed: true, .. }) => Op::SignedShiftRight,
        (ShiftRight, Machine { .. }) => Op::ShiftRight,
        (ShiftLeft, Machine { .. }) => Op::ShiftLeft,
        (Quotient, Int { .. } | Machine { .. }) => Op::Div,
        (Remainder, Int { .. } | Machine { .. }) => Op::Rem,
        (_, Int { .. } | Real | Machine { .. }) => match operator {
            Less | Greater => Op::Lt,
            AtMost | AtLeast => Op::Le,
            Add => Op::Add,
            Subtract => Op::Sub,
            Multiply => Op::Mul,
            Divide => Op::Div,
            _ => return None,
        },
        _ => return None,
    })
}
