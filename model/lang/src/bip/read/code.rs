//! Guards and actions: BIP2's own statements, and the C that BIP1 has in their place.

use super::parser::{Kind, Parser};
use crate::bip::fault::Fallible;
use crate::bip::tree::{Expr, Operator, SEND, Statement};
use crate::syntax::with_stack;

/// The binary operators, loosest first.
const LEVELS: [&[&str]; 9] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["+", "-"],
    &["*", "/", "%"],
];
const MAX_DIGITS: usize = 10_000;

impl Parser<'_> {
    /// Reads a guard, if one is next. Generators write `provided ()` where there is no condition.
    pub fn guard(&mut self) -> Fallible<Option<Expr>> {
        if !self.eat("provided") {
            return Ok(None);
        } else if (self.peek(), self.second()) == ("(", ")") {
            self.advance();
            self.advance();
            return Ok(None);
        }
        self.expression().map(Some)
    }

    /// Reads the statements after `introducer`, if that is next.
    pub fn action(&mut self, introducer: &str) -> Fallible<Vec<Statement>> {
        Ok(self.after(introducer, Self::statement)?.unwrap_or_default())
    }

    pub fn statements(&mut self) -> Fallible<Vec<Statement>> {
        let mut statements = vec![];
        while !matches!(self.peek(), "}" | "else" | "fi" | "") {
            statements.extend(self.statement()?);
        }
        Ok(statements)
    }

    fn statement(&mut self) -> Fallible<Vec<Statement>> {
        if self.eat(";") {
            return Ok(vec![]);
        } else if self.eat("{") {
            let block = self.nested(Self::statements)?;
            return self.expect("}").map(|()| block);
        } else if self.eat("if") {
            return Ok(vec![self.nested(Self::conditional)?]);
        } else if matches!(self.peek(), "for" | "while" | "switch") {
            return Err(self
                .here()
                .fault(format!("`{}` is not supported in an action", self.peek())));
        }
        let sends = self.drawn.is_some()
            && self.peek() == "send"
            && self.second().starts_with(|it: char| it.is_alphabetic() || it == '_');
        let first = if sends { self.send()? } else { self.expression()? };
        let statement = match (first, self.peek()) {
            (Expr::Name(target), "=") => {
                self.advance();
                Statement::Assign(target, self.expression()?)
            }
            (Expr::Name(target), update @ ("++" | "--" | "+=" | "-=" | "*=" | "/=" | "%=")) => {
                let symbol = ["+", "-", "*", "/"].into_iter().find(|it| update.starts_with(it));
                let operator = Operator { symbol: symbol.unwrap_or("%"), site: self.here() };
                let by_one = !self.advance().ends_with('=');
                let amount = if by_one { Expr::Int(1.into()) } else { self.expression()? };
                let old = Box::new(Expr::Name(target.clone()));
                Statement::Assign(target, Expr::Chain(old, vec![(operator, amount)]))
            }
            (value, _) => Statement::Evaluate(value),
        };
        if self.drawn.is_none() || self.kind() != Kind::End {
            self.expect(";")?;
        }
        Ok(vec![statement])
    }

    fn send(&mut self) -> Fallible<Expr> {
        self.expect("send")?;
        let mut message = self.name()?;
        message.text.insert_str(0, SEND);
        Ok(Expr::Call(message, self.list(Self::expression)?))
    }

    /// Reads what follows `if`.
    fn conditional(&mut self) -> Fallible<Statement> {
        let mut arms = vec![];
        loop {
            self.expect("(")?;
            let condition = self.expression()?;
            self.expect(")")?;
            if self.eat("then") {
                arms.push((condition, self.statements()?));
                let otherwise = self.after("else", Self::statements)?.unwrap_or_default();
                return self.expect("fi").map(|()| Statement::If(arms, otherwise));
            }
            arms.push((condition, self.statement()?));
            if (self.peek(), self.second()) != ("else", "if") {
                return Ok(Statement::If(arms, self.action("else")?));
            }
            self.advance();
            self.advance();
        }
    }

    pub fn expression(&mut self) -> Fallible<Expr> {
        self.nested(|it| it.binary(0))
    }

    fn binary(&mut self, level: usize) -> Fallible<Expr> {
        let Some(symbols) = LEVELS.get(level) else { return with_stack(|| self.operand()) };
        let (first, mut rest) = (self.binary(level + 1)?, vec![]);
        while let Some(operator) = self.operator(symbols) {
            rest.push((operator, self.binary(level + 1)?));
        }
        Ok(if rest.is_empty() { first } else { Expr::Chain(Box::new(first), rest) })
    }

    fn operator(&mut self, symbols: &[&'static str]) -> Option<Operator> {
        let site = self.here();
        symbols.iter().find(|it| self.eat(it)).map(|&symbol| Operator { symbol, site })
    }

    fn operand(&mut self) -> Fallible<Expr> {
        if let Some(operator) = self.operator(&["-", "+", "!", "~"]) {
            return Ok(Expr::Prefix(operator, Box::new(self.nested(Self::operand)?)));
        } else if self.eat("(") {
            let inner = self.expression()?;
            return self.expect(")").map(|()| inner);
        }
        let literal = match (self.kind(), self.peek()) {
            (Kind::Integer, digits) if digits.len() <= MAX_DIGITS => {
                digits.parse().ok().map(Expr::Int)
            }
            (Kind::Float, digits) => {
                digits.parse().ok().filter(|it: &f64| it.is_finite()).map(Expr::Float)
            }
            (Kind::Text, quoted) => Some(Expr::Text(quoted[1..quoted.len() - 1].to_owned())),
            (_, word @ ("true" | "false")) => Some(Expr::Bool(word == "true")),
            _ if self.at_name() => {
                let name = self.path()?;
                return Ok(match self.peek() {
                    "(" => Expr::Call(name, self.list(Self::expression)?),
                    _ => self.value_of(&name).unwrap_or(Expr::Name(name)),
                });
            }
            _ => None,
        };
        let literal = literal.ok_or_else(|| self.expected("an expression"))?;
        self.advance();
        Ok(literal)
    }
}
