//! A cursor over the tokens of one file.

use rustc_hash::FxHashSet;
use tenon_core::source::MAX_NESTING;

use super::lexer::{Kind, tokens};
use crate::lustre::tree::{Expr, ExprId, Fallible, Fault, Name, Span, Tree, TypeExpr, TypeId};
use crate::syntax::with_stack;

/// The words that are a name in no dialect.
const RESERVED: &str = "and assert bool const div else false function if int let mod node not or \
                        pre real returns tel then true var xor";

pub struct Parser<'a> {
    pub tree: &'a mut Tree,
    /// The nodes and constants of the file, which hide keywords that only some dialects have.
    pub globals: FxHashSet<&'a str>,
    /// The variables of the current node, which do the same.
    pub locals: FxHashSet<&'a str>,
    /// Whether the current node has a `when`.
    pub sampled: bool,
    text: &'a str,
    tokens: Vec<(Kind, Span)>,
    next: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    pub fn new(tree: &'a mut Tree, file: u32, text: &'a str) -> Self {
        let (tokens, globals, locals) = (tokens(text, file), <_>::default(), <_>::default());
        let mut parser =
            Self { tree, globals, locals, sampled: false, text, tokens, next: 0, depth: 0 };
        let headers = (0..parser.tokens.len())
            .filter(|&at| matches!(parser.peek(at), "node" | "function" | "imported"));
        parser.globals = headers.map(|at| parser.peek(at + 1)).collect();
        parser
    }

    fn token(&self, ahead: usize) -> (Kind, Span) {
        self.tokens[(self.next + ahead).min(self.tokens.len() - 1)]
    }

    pub fn kind(&self, ahead: usize) -> Kind {
        self.token(ahead).0
    }

    /// Where the next token is.
    pub fn here(&self) -> Span {
        self.token(0).1
    }

    /// From `start` to the last token taken.
    pub fn since(&self, start: Span) -> Span {
        Span { end: self.tokens[self.next.saturating_sub(1)].1.end.max(start.start), ..start }
    }

    /// The text of the token that lies `ahead` of the next one; empty at the end.
    pub fn peek(&self, ahead: usize) -> &'a str {
        let span = self.token(ahead).1;
        self.text.get(span.start as usize..span.end as usize).unwrap_or("?")
    }

    /// The text of the next token, unless the user has made it a name.
    pub fn keyword(&self) -> &'a str {
        let word = self.peek(0);
        if self.locals.contains(word) || self.globals.contains(word) { "name" } else { word }
    }

    pub fn advance(&mut self) -> &'a str {
        let text = self.peek(0);
        self.next += usize::from(self.kind(0) != Kind::End);
        text
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek(0) == text;
        self.next += usize::from(found);
        found
    }

    pub fn eat_keyword(&mut self, word: &str) -> bool {
        self.keyword() == word && self.eat(word)
    }

    pub fn expect(&mut self, text: &str) -> Fallible<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    /// The fault that the next token is not `what`.
    pub fn expected(&self, what: &str) -> Fault {
        self.here().fault(match self.peek(0) {
            "" => format!("expected {what}, but the file ends"),
            "(*" | "/*" => "this comment is never closed".to_owned(),
            "\"" => "this text is never closed".to_owned(),
            mark if self.kind(0) == Kind::Annotation => {
                format!("the annotation `{mark}{}` is not supported here", self.peek(1))
            }
            found => {
                let found = &found[..found.floor_char_boundary(40)];
                format!("expected {what}, but found `{found}`")
            }
        })
    }

    pub fn at_name(&self) -> bool {
        self.kind(0) == Kind::Word && !RESERVED.split(' ').any(|word| word == self.peek(0))
    }

    pub fn name(&mut self) -> Fallible<Name> {
        if self.at_name() { Ok(self.word()) } else { Err(self.expected("a name")) }
    }

    /// Takes the next token as a name, whatever it is.
    pub fn word(&mut self) -> Name {
        let span = self.here();
        Name { text: self.advance().to_owned(), span }
    }

    /// Takes the next token if it is in quotes, and gives what is between them.
    pub fn quoted(&mut self) -> Option<&'a str> {
        (self.kind(0) == Kind::Text).then(|| self.advance()).map(|text| &text[1..text.len() - 1])
    }

    pub fn count(&mut self) -> Fallible<usize> {
        let count = self.peek(0).parse().map_err(|_| self.expected("a whole number"))?;
        self.advance();
        Ok(count)
    }

    /// Reads what follows `introducer`, if that is next.
    pub fn after<T>(
        &mut self,
        introducer: &str,
        read: impl FnOnce(&mut Self) -> Fallible<T>,
    ) -> Fallible<Option<T>> {
        self.eat(introducer).then(|| read(self)).transpose()
    }

    /// Reads one item or more, with `separator` between them.
    pub fn separated<T>(
        &mut self,
        separator: &str,
        mut read: impl FnMut(&mut Self) -> Fallible<T>,
    ) -> Fallible<Vec<T>> {
        let mut items = vec![read(self)?];
        while self.eat(separator) {
            items.push(read(self)?);
        }
        Ok(items)
    }

    /// Reads a list in `brackets`, with commas or semicolons between and perhaps after its items.
    pub fn list<T>(
        &mut self,
        [open, close]: [&str; 2],
        mut read: impl FnMut(&mut Self) -> Fallible<T>,
    ) -> Fallible<Vec<T>> {
        self.expect(open)?;
        let mut items = vec![];
        while !self.eat(close) {
            items.push(read(self)?);
            if !self.eat(",") && !self.eat(";") && self.peek(0) != close {
                return Err(self.expected(&format!("`{close}`")));
            }
        }
        Ok(items)
    }

    /// Reads something one level further in.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        if self.depth > MAX_NESTING {
            let message = format!("this nests deeper than the limit of {MAX_NESTING} levels");
            return Err(self.here().fault(message));
        }
        self.depth += 1;
        let result = with_stack(|| read(self));
        self.depth -= 1;
        result
    }

    pub fn add(&mut self, expr: Expr, start: Span) -> ExprId {
        self.tree.expressions.push((expr, self.since(start)));
        ExprId(self.tree.expressions.len() - 1)
    }

    pub fn add_type(&mut self, ty: TypeExpr, start: Span) -> TypeId {
        self.tree.types.push((ty, self.since(start)));
        TypeId(self.tree.types.len() - 1)
    }
}
