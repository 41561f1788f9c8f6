//! Operators, by Kind 2's precedence. A run of one precedence becomes one flat chain.

use super::parser::Parser;
use super::types::machine_type;
use crate::lustre::tree::{Binary, Expr, ExprId, Fallible, Selector, Span, Unary};

type Reader<'a> = fn(&mut Parser<'a>) -> Fallible<ExprId>;

impl<'a> Parser<'a> {
    pub fn expression(&mut self) -> Fallible<ExprId> {
        let start = self.here();
        let whole = self.unsampled()?;
        self.samplings(whole, start)
    }

    fn samplings(&mut self, operand: ExprId, start: Span) -> Fallible<ExprId> {
        let Some(sampler) = self.sampler()? else { return Ok(operand) };
        let sampled = self.add(Expr::When(operand, sampler), start);
        self.nested(|this| this.samplings(sampled, start))
    }

    /// Reads an expression up to `when`, which binds less tightly than anything else.
    pub fn unsampled(&mut self) -> Fallible<ExprId> {
        self.infix(0, Self::prefixed)
    }

    /// Reads operands, and the operators between them that bind at least as `weakest` does.
    pub fn infix(&mut self, weakest: u8, operand: Reader<'a>) -> Fallible<ExprId> {
        let start = self.here();
        let mut left = self.nested(operand)?;
        while let Some(level) = self.operator().map(Binary::precedence).filter(|&it| it >= weakest)
        {
            let mut rest = vec![];
            while let Some(operator) = self.operator().filter(|it| it.precedence() == level) {
                self.advance();
                rest.push((operator, self.infix(level + 1, operand)?));
            }
            left = self.add(Expr::Chain(left, rest), start);
        }
        Ok(left)
    }

    fn operator(&self) -> Option<Binary> {
        let next = self.peek(0);
        Binary::ALL.iter().find(|it| it.1 == next).map(|it| it.0)
    }

    pub fn prefixed(&mut self) -> Fallible<ExprId> {
        let start = self.here();
        let operator = match self.keyword() {
            "not" => Unary::Not,
            "-" => Unary::Negate,
            "!" => Unary::Complement,
            "int" | "floor" => Unary::ToInt,
            "real" => Unary::ToReal,
            "#" => Unary::AtMostOne,
            "pre" => Unary::Pre,
            "current" => Unary::Current,
            word if let Some((width, signed)) = machine_type(word) => {
                Unary::ToMachine { width, signed }
            }
            _ => {
                let operand = self.operand()?;
                return self.postfixed(operand, start, true);
            }
        };
        self.advance();
        let operand = match operator {
            Unary::ToMachine { .. } => self.expression()?,
            _ => self.nested(Self::prefixed)?,
        };
        Ok(self.add(Expr::Unary(operator, operand), start))
    }

    /// Reads what follows a `^`.
    pub fn length(&mut self) -> Fallible<ExprId> {
        let start = self.here();
        let operand = self.operand()?;
        self.postfixed(operand, start, false)
    }

    fn postfixed(&mut self, operand: ExprId, start: Span, repeats: bool) -> Fallible<ExprId> {
        let expr = match self.peek(0) {
            "^" if repeats => {
                self.advance();
                Expr::Repeat(operand, self.nested(Self::length)?)
            }
            "{" if self.peek(2) == ":=" => {
                self.advance();
                let field = Selector::Field(self.name()?);
                self.update(operand, field, "}")?
            }
            "[" => {
                let index = self.open_index()?;
                if self.peek(0) == ":=" {
                    self.update(operand, index, "]")?
                } else {
                    self.expect("]")?;
                    Expr::Select(operand, index)
                }
            }
            _ => match self.selector()? {
                Some(selector) => Expr::Select(operand, selector),
                None => return Ok(operand),
            },
        };
        let whole = self.add(expr, start);
        self.nested(|this| this.postfixed(whole, start, repeats))
    }

    fn update(&mut self, whole: ExprId, selector: Selector, close: &str) -> Fallible<Expr> {
        self.advance();
        let value = self.expression()?;
        self.expect(close)?;
        Ok(Expr::Update(whole, vec![selector], value))
    }

    pub fn selectors(&mut self) -> Fallible<Vec<Selector>> {
        std::iter::from_fn(|| self.selector().transpose()).collect()
    }

    fn selector(&mut self) -> Fallible<Option<Selector>> {
        Ok(Some(if self.eat(".") {
            Selector::Field(self.name()?)
        } else if self.eat(".%") {
            Selector::Component(self.count()?)
        } else if self.peek(0) == "[" {
            let index = self.open_index()?;
            self.expect("]")?;
            index
        } else {
            return Ok(None);
        }))
    }

    /// Reads `[i` or `[i..j`.
    fn open_index(&mut self) -> Fallible<Selector> {
        self.advance();
        let low = self.expression()?;
        let high = self.after("..", Self::expression)?;
        Ok(high.map_or(Selector::Index(low), |high| Selector::Slice(low, high)))
    }
}
