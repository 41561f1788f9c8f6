//! A cursor over tokens, and infix operators by precedence climbing.

use tenon_core::source::MAX_NESTING;

use super::{Binary, Comparison, Dialect, Expr, ExprId, Fault, Token, TokenKind, Tree};
use super::{tokens, with_stack};

/// Reads expressions, and lends its cursor to the language around them. After a fault it goes on.
pub struct Parser<'a> {
    pub(super) dialect: Dialect,
    pub(super) is_type: &'a dyn Fn(&str) -> bool,
    depth: usize,
    text: &'a str,
    tokens: Vec<Token>,
    next: usize,
    tree: Tree,
    faults: Vec<Fault>,
    /// Faults before this token follow from the last one, and are not reported.
    quiet_until: usize,
}

impl<'a> Parser<'a> {
    /// A parser at the start of `text`. In ACSL, `@` is a blank.
    pub fn new(text: &'a str, dialect: Dialect) -> Self {
        let mut tokens = tokens(text);
        tokens.retain(|it| dialect != Dialect::Acsl || text.get(it.range.clone()) != Some("@"));
        Self {
            dialect,
            is_type: &|_| false,
            depth: 0,
            text,
            tokens,
            next: 0,
            tree: Tree::new(text),
            faults: vec![],
            quiet_until: 0,
        }
    }

    /// Tells which names are `typedef`s, so that casts to them can be told from parentheses.
    #[must_use]
    pub fn with_types(self, is_type: &'a dyn Fn(&str) -> bool) -> Self {
        Self { is_type, ..self }
    }

    /// All that has been read, and its faults.
    pub fn finish(self) -> (Tree, Vec<Fault>) {
        (self.tree, self.faults)
    }

    /// The token that lies `ahead` of the next one.
    pub fn token(&self, ahead: usize) -> &Token {
        &self.tokens[(self.next + ahead).min(self.tokens.len() - 1)]
    }

    /// The text of that token; empty at the end.
    pub fn peek(&self, ahead: usize) -> &'a str {
        self.text.get(self.token(ahead).range.clone()).unwrap_or("?")
    }

    /// Whether all tokens have been taken.
    pub fn at_end(&self) -> bool {
        self.token(0).kind == TokenKind::End
    }

    /// Takes the next token, and gives its text.
    pub fn advance(&mut self) -> &'a str {
        let text = self.peek(0);
        self.next += usize::from(!self.at_end());
        text
    }

    /// Takes the next token if it is `text`.
    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek(0) == text;
        self.next += usize::from(found);
        found
    }

    /// Takes the next token, which must be `text`.
    pub fn expect(&mut self, text: &str) {
        if !self.eat(text) {
            self.expected(&format!("`{text}`"));
        }
    }

    /// Reports anything that is left.
    pub fn expect_end(&mut self) {
        if !self.at_end() {
            self.expected("an operator");
        }
    }

    /// Takes the next token, which must be a name.
    pub fn name(&mut self) -> String {
        if self.token(0).kind == TokenKind::Name {
            return self.advance().to_owned();
        }
        self.expected("a name");
        String::new()
    }

    /// Reports that the next token is not `what`.
    pub fn expected(&mut self, what: &str) {
        self.fail(match self.peek(0) {
            "" => format!("expected {what}, but the text ends"),
            "=" if self.peek(1) == ">" => "`=>` is no operator; implication is `==>`".to_owned(),
            "=" => format!("expected {what}, but found `=`; equality is `==`"),
            found if found.starts_with("/*") => "this comment is never closed".to_owned(),
            found => format!("expected {what}, but found `{found}`"),
        });
    }

    /// Reports a fault at the next token.
    pub fn fail(&mut self, message: impl Into<String>) {
        if self.next >= self.quiet_until {
            self.faults.push(Fault { range: self.token(0).range.clone(), message: message.into() });
        }
        self.quiet_until = self.next + 2;
    }

    /// Reads an expression or a range.
    pub fn expression(&mut self) -> ExprId {
        let start = self.start();
        let open = self.dialect == Dialect::Acsl;
        let low = (!open || self.peek(0) != "..").then(|| self.conditional());
        match (low, self.eat("..")) {
            (Some(only), false) => only,
            _ => {
                let high =
                    (!open || !matches!(self.peek(0), ")" | "]")).then(|| self.conditional());
                self.add(Expr::Range(low, high), start)
            }
        }
    }

    fn conditional(&mut self) -> ExprId {
        let start = self.start();
        let mut arms = vec![];
        let mut last = self.infix(0);
        while self.eat("?") {
            arms.push((last, self.nested(Self::conditional)));
            self.expect(":");
            last = self.infix(0);
        }
        if arms.is_empty() { last } else { self.add(Expr::Conditional(arms, last), start) }
    }

    fn infix(&mut self, weakest: u8) -> ExprId {
        let start = self.start();
        let mut left = self.operand();
        while let Some((_, level)) = self.operator().filter(|it| it.1 >= weakest) {
            let mut rest = vec![];
            while let Some((operator, _)) = self.operator().filter(|it| it.1 == level) {
                self.advance();
                rest.push((operator, self.infix(level + 1)));
            }
            left = self.add(Expr::Chain(left, rest), start);
        }
        left
    }

    fn operator(&self) -> Option<(Binary, u8)> {
        use {Binary::*, Comparison::*};
        // ACSL chains all comparisons together; C binds equality less tightly.
        let equality = if self.dialect == Dialect::Acsl { 9 } else { 8 };
        Some(match self.peek(0) {
            "<==>" | "⇔" => (Iff, 0),
            "==>" | "⇒" => (Implies, 1),
            "||" | "∨" => (Or, 2),
            "^^" => (Xor, 3),
            "&&" | "∧" => (And, 4),
            "|" => (BitOr, 5),
            "^" => (BitXor, 6),
            "&" => (BitAnd, 7),
            "==" => (Compare(Equal), equality),
            "!=" | "≠" => (Compare(Unequal), equality),
            "<" => (Compare(Less), 9),
            "<=" | "≤" => (Compare(AtMost), 9),
            ">" => (Compare(Greater), 9),
            ">=" | "≥" => (Compare(AtLeast), 9),
            "<<" => (ShiftLeft, 10),
            ">>" => (ShiftRight, 10),
            "+" => (Add, 11),
            "-" => (Subtract, 11),
            "*" => (Multiply, 12),
            "/" => (Divide, 12),
            "%" => (Remainder, 12),
            _ => return None,
        })
    }

    /// Reads something one level further in. Past the limit, the rest of the text is given up.
    pub(super) fn nested(&mut self, read: impl FnOnce(&mut Self) -> ExprId) -> ExprId {
        if self.depth >= MAX_NESTING {
            self.fail(format!("this nests deeper than the limit of {MAX_NESTING} levels"));
            self.next = self.tokens.len() - 1;
            self.quiet_until = usize::MAX;
            return self.add(Expr::Error, self.start());
        }
        self.depth += 1;
        let id = with_stack(|| read(self));
        self.depth -= 1;
        id
    }

    pub(super) fn start(&self) -> usize {
        self.token(0).range.start
    }

    /// Adds a node that reaches from byte `start` to the last token taken.
    pub(super) fn add(&mut self, expr: Expr, start: usize) -> ExprId {
        let end = self.next.checked_sub(1).map_or(0, |last| self.tokens[last].range.end);
        self.tree.add(expr, start..end.max(start))
    }
}
