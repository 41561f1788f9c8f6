//! The least and greatest value of an expression, as `estimate` in `Refutation.v` finds them.

use super::expr::{Expr, Exprs, Node, Operator};

/// `None` is any integer.
pub type Range = Option<(i128, i128)>;

pub fn exactly(number: impl Into<i128>) -> Range {
    let number = number.into();
    Some((number, number))
}

/// The truth of all numbers in `range`, if they agree.
pub fn decided(range: Range) -> Option<bool> {
    match range? {
        (0, 0) => Some(false),
        (1.., _) | (_, ..0) => Some(true),
        _ => None,
    }
}

/// What is known of variables and comparisons.
pub trait Knowledge {
    fn known(&self, expr: Expr, node: Node) -> Range;

    /// Is told each result.
    fn remember(&mut self, _: Expr, _: Range) {}

    /// Is told that a number did not fit, so that Coq knows more than the estimate says.
    fn overflow(&mut self) {}

    fn estimate(&mut self, exprs: &Exprs, expr: Expr) -> Range {
        let range = match exprs[expr] {
            Node::Num(number) => exactly(number),
            node @ Node::Marked(_) => self.known(expr, node).or(Some((0, 1))),
            node @ Node::Value(_) => self.known(expr, node),
            Node::Any(_) => None,
            node @ Node::Op(operator, a, b) => self.known(expr, node).or_else(|| {
                let (a, b) = (self.estimate(exprs, a), self.estimate(exprs, b));
                combine(operator, a, b).unwrap_or_else(|| {
                    self.overflow();
                    None
                })
            }),
            Node::If(test, a, b) => match decided(self.estimate(exprs, test)) {
                Some(truth) => self.estimate(exprs, if truth { a } else { b }),
                None => (self.estimate(exprs, a).zip(self.estimate(exprs, b)))
                    .map(|(a, b)| (a.0.min(b.0), a.1.max(b.1))),
            },
        };
        self.remember(expr, range);
        range
    }
}

/// Gives nothing on overflow.
fn combine(operator: Operator, x: Range, y: Range) -> Option<Range> {
    let judge = |yes: bool, no: bool| Some((yes.into(), (!no).into()));
    let Some(((a, b), (c, d))) = x.zip(y) else {
        return Some(operator.compares().then_some((0, 1)));
    };
    Some(match operator {
        Operator::Plus => Some((a.checked_add(c)?, b.checked_add(d)?)),
        Operator::Minus => Some((a.checked_sub(d)?, b.checked_sub(c)?)),
        Operator::Less => judge(b < c, d <= a),
        Operator::AtMost => judge(b <= c, d < a),
        Operator::Equal => judge(a == d && b == c, b < c || d < a),
        _ if a != b || c != d => None,
        Operator::Times => exactly(a.checked_mul(c)?),
        Operator::Quotient => exactly(if c == 0 { 0 } else { a.checked_div(c)? }),
        Operator::Remainder => exactly(if c == 0 { a } else { a.checked_rem(c)? }),
        Operator::BitAnd => exactly(a & c),
        Operator::BitOr => exactly(a | c),
        Operator::BitXor => exactly(a ^ c),
    })
}
