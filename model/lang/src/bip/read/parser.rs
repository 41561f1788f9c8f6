//! Tokens, and a cursor over them.

use logos::{Filter, Lexer, Logos};

use crate::bip::drawn::Text;
use crate::bip::fault::{Fallible, Fault};
use crate::bip::tree::{Expr, Name, Site};
use crate::syntax::with_stack;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[\s\u{feff}]+")]
#[logos(skip r"//[^\r\n]*")]
pub enum Kind {
    #[regex(r"[A-Za-z_][A-Za-z0-9_]*")]
    Word,
    #[regex(r"[0-9]+")]
    Integer,
    #[regex(r"([0-9]+\.[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+")]
    Float,
    #[regex(r#""([^"\\\n]|\\[^\n])*""#)]
    Text,
    #[regex(r"[-+*/%=<>^|&!~:;,.(){}\[\]@']")]
    #[regex(r"[-+*/%=!<>]=|&&|\|\||\+\+|--")]
    Symbol,
    /// C between `{#` and `#}`.
    #[token("{#", |lexer| skip_past(lexer, "#}"))]
    Code,
    /// The opening of a comment that is never closed.
    #[token("/*", |lexer| if skip_past(lexer, "*/") { Filter::Skip } else { Filter::Emit(()) })]
    Unclosed,
    Invalid,
    End,
}

fn skip_past(lexer: &mut Lexer<Kind>, end: &str) -> bool {
    lexer.remainder().find(end).map(|at| lexer.bump(at + end.len())).is_some()
}

#[derive(Clone, Copy)]
struct Token<'a> {
    kind: Kind,
    text: &'a str,
    offset: usize,
}

pub struct Parser<'a> {
    lexer: Lexer<'a, Kind>,
    /// The next token, and the one after it.
    ahead: [Token<'a>; 2],
    first: Site,
    /// Whether the text is in no file, so that all of it counts as being at `first`.
    aside: bool,
    depth: usize,
    /// The text, if it is one of a drawing.
    pub drawn: Option<Text<'a>>,
}

impl<'a> Parser<'a> {
    /// A parser for a text whose first byte is at `first`.
    pub fn new(text: &'a str, first: Site) -> Self {
        let mut lexer = Kind::lexer(text);
        let ahead = [(); 2].map(|()| Self::scan(&mut lexer));
        Self { lexer, ahead, first, aside: false, depth: 0, drawn: None }
    }

    /// A parser for a text of a drawing, where any word is a name and names may have indices.
    pub fn drawn(text: Text<'a>) -> Self {
        Self { drawn: Some(text), ..Self::new(text.text, text.first) }
    }

    /// The literal that `name` stands for in a drawing.
    pub fn value_of(&self, name: &Name) -> Option<Expr> {
        Some(self.drawn?.values.iter().rfind(|it| it.0 == name.text)?.1.clone())
    }

    /// A parser for a text that is in no file, and whose faults are reported at `site`.
    pub fn aside(text: &'a str, site: Site) -> Self {
        Self { aside: true, ..Self::new(text, site) }
    }

    fn scan(lexer: &mut Lexer<'a, Kind>) -> Token<'a> {
        let kind = lexer.next().map_or(Kind::End, |kind| kind.unwrap_or(Kind::Invalid));
        let text = lexer.source().get(lexer.span()).unwrap_or("?");
        Token { kind, text, offset: lexer.span().start }
    }

    pub fn kind(&self) -> Kind {
        self.ahead[0].kind
    }

    /// The text of the next token; empty at the end.
    pub fn peek(&self) -> &'a str {
        self.ahead[0].text
    }

    /// The text of the token after the next.
    pub fn second(&self) -> &'a str {
        self.ahead[1].text
    }

    pub fn here(&self) -> Site {
        Site(self.first.0 + if self.aside { 0 } else { self.ahead[0].offset })
    }

    pub fn advance(&mut self) -> &'a str {
        let text = self.peek();
        self.ahead = [self.ahead[1], Self::scan(&mut self.lexer)];
        text
    }

    pub fn eat(&mut self, text: &str) -> bool {
        (self.peek() == text).then(|| self.advance()).is_some()
    }

    pub fn expect(&mut self, text: &str) -> Fallible<()> {
        if self.eat(text) { Ok(()) } else { Err(self.expected(&format!("`{text}`"))) }
    }

    pub fn expect_end(&self) -> Fallible<()> {
        if self.kind() == Kind::End { Ok(()) } else { Err(self.expected("nothing more")) }
    }

    /// The fault that the next token is not `what`.
    pub fn expected(&self, what: &str) -> Fault {
        self.here().fault(match (self.kind(), self.peek()) {
            (Kind::End, _) => format!("expected {what}, but the text ends"),
            (Kind::Unclosed, _) => "this comment is never closed".to_owned(),
            (Kind::Code, _) => "C code between `{#` and `#}` is not supported here".to_owned(),
            (
                _,
                word @ ("clock" | "lazy" | "delayable" | "eager" | "resume" | "timed" | "when"),
            ) => {
                format!("`{word}` is not supported: Tenon reads BIP without clocks and urgency")
            }
            (_, found) => {
                format!("expected {what}, but found `{}`", &found[..found.floor_char_boundary(40)])
            }
        })
    }

    /// Whether a name is next. Most keywords of one dialect are names in the other.
    pub fn at_name(&self) -> bool {
        let is_keyword =
            matches!(self.peek(), "end" | "export" | "on" | "from" | "provided" | "do" | "define");
        self.kind() == Kind::Word && (self.drawn.is_some() || !is_keyword)
    }

    /// Reads a name without dots.
    pub fn name(&mut self) -> Fallible<Name> {
        if !self.at_name() {
            return Err(self.expected("a name"));
        }
        Ok(Name { site: self.here(), text: self.advance().to_owned() })
    }

    /// Reads a name that may have dots.
    pub fn path(&mut self) -> Fallible<Name> {
        let mut path = self.name()?;
        while let Some(text) = self.drawn.filter(|_| self.eat("[")) {
            let site = self.here();
            let index = match self.eat("*") {
                true => "*".to_owned(),
                false => text.evaluator.integer(&self.expression()?, site)?.to_string(),
            };
            self.expect("]")?;
            path.text.extend(["[", &index, "]"]);
        }
        while self.eat(".") {
            if self.kind() != Kind::Word {
                return Err(self.expected("a name"));
            }
            path.text.extend([".", self.advance()]);
        }
        Ok(path)
    }

    /// Reads what follows `introducer`, if that is next.
    pub fn after<T>(
        &mut self,
        introducer: &str,
        read: impl FnOnce(&mut Self) -> Fallible<T>,
    ) -> Fallible<Option<T>> {
        self.eat(introducer).then(|| read(self)).transpose()
    }

    /// Reads one item or more, with commas between them.
    pub fn several<T>(
        &mut self,
        mut read: impl FnMut(&mut Self) -> Fallible<T>,
    ) -> Fallible<Vec<T>> {
        let mut items = vec![read(self)?];
        while self.eat(",") {
            items.push(read(self)?);
        }
        Ok(items)
    }

    /// Reads a list in parentheses, which BIP1 leaves out when it is empty.
    pub fn list<T>(&mut self, read: impl FnMut(&mut Self) -> Fallible<T>) -> Fallible<Vec<T>> {
        if !self.eat("(") || self.eat(")") {
            return Ok(vec![]);
        }
        let items = self.several(read)?;
        self.expect(")")?;
        Ok(items)
    }

    /// Reads something one level further in.
    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        self.here().within_nesting(self.depth)?;
        self.depth += 1;
        let result = with_stack(|| read(self));
        self.depth -= 1;
        result
    }

    /// Passes over what only guides a code generator, and gives the text of the next token.
    pub fn keyword(&mut self) -> Fallible<&'a str> {
        loop {
            if self.eat("@") {
                self.name()?;
                self.list(|it| {
                    it.name()?;
                    it.after("=", Self::expression)
                })?;
            } else if self.peek() == "header" && self.ahead[1].kind == Kind::Code {
                self.advance();
                self.advance();
            } else {
                return Ok(self.peek());
            }
        }
    }
}
