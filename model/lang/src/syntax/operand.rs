//! What stands between infix operators: literals, names, brackets, and prefix and postfix operators.

use super::{Dialect, Expr, ExprId, Parser, TokenKind, TypeName, Unary, literal};

const TYPE_WORDS: [&str; 18] = [
    "void", "char", "short", "int", "long", "float", "double", "signed", "unsigned", "_Bool",
    "struct", "union", "enum", "const", "volatile", "integer", "real", "boolean",
];

impl Parser<'_> {
    pub(super) fn operand(&mut self) -> ExprId {
        let start = self.start();
        let acsl = self.dialect == Dialect::Acsl;
        let operator = match self.peek(0) {
            "-" => Unary::Negate,
            "+" => Unary::Plus,
            "!" | "¬" => Unary::Not,
            "~" => Unary::Complement,
            "*" if acsl => Unary::Dereference,
            "&" if acsl => Unary::Address,
            "sizeof" if acsl && self.at_cast(1) => {
                self.advance();
                let ty = self.cast_type();
                return self.add(Expr::SizeOf(ty), start);
            }
            "sizeof" if acsl => Unary::SizeOf,
            "(" if acsl && self.at_cast(0) => {
                let cast = Expr::Cast(self.cast_type(), self.nested(Self::operand));
                return self.add(cast, start);
            }
            _ => {
                let primary = self.primary();
                return self.postfix(primary, start);
            }
        };
        self.advance();
        let operand = self.nested(Self::operand);
        self.add(Expr::Unary(operator, operand), start)
    }

    fn postfix(&mut self, mut base: ExprId, start: usize) -> ExprId {
        let arrow = self.dialect == Dialect::Acsl && self.peek(0) == "->";
        if !arrow && !matches!(self.peek(0), "." | "[") {
            return base;
        }
        self.nested(|parser| {
            let expr = if parser.advance() == "[" {
                let index = parser.expression();
                parser.expect("]");
                Expr::Index(base, index)
            } else {
                if arrow {
                    base = parser.add(Expr::Unary(Unary::Dereference, base), start);
                }
                let field = parser.name();
                // `machine.at(place)` is a field of the record of its places.
                if field == "at" && parser.dialect == Dialect::Contract && parser.eat("(") {
                    let place =
                        Expr::Field(parser.add(Expr::Field(base, field), start), parser.name());
                    parser.expect(")");
                    place
                } else {
                    Expr::Field(base, field)
                }
            };
            let whole = parser.add(expr, start);
            parser.postfix(whole, start)
        })
    }

    fn primary(&mut self) -> ExprId {
        let start = self.start();
        let acsl = self.dialect == Dialect::Acsl;
        let expr = match (self.token(0).kind, self.peek(0)) {
            (TokenKind::Number, text) => self.literal(literal::number(text), "number"),
            (TokenKind::Character, text) => self.literal(literal::character(text), "character"),
            (_, "true" | "false" | "\\true" | "\\false") => {
                Expr::Bool(self.advance().ends_with("true"))
            }
            (_, "\\forall" | "\\exists" | "\\lambda") if acsl => self.binder(),
            (_, "\\let") if acsl => {
                self.advance();
                let name = self.name();
                self.expect("=");
                let value = self.nested(Self::expression);
                self.expect(";");
                Expr::Let(name, value, self.nested(Self::expression))
            }
            (TokenKind::Name, _) => {
                let name = self.name();
                match self.eat("(") {
                    true => Expr::Call(name, self.list(")", |it| it.nested(Self::argument))),
                    false => Expr::Name(name),
                }
            }
            _ if self.eat("(") => {
                let inner = self.nested(Self::expression);
                self.expect(")");
                return inner;
            }
            _ if self.eat("[") => Expr::Array(self.list("]", |it| it.nested(Self::expression))),
            _ if self.eat("{") => Expr::Record(self.list("}", |parser| {
                let name = parser.name();
                parser.expect(":");
                (name, parser.nested(Self::expression))
            })),
            (kind, _) => {
                self.expected("a value");
                if kind != TokenKind::Symbol {
                    self.advance();
                }
                Expr::Error
            }
        };
        self.add(expr, start)
    }

    fn literal(&mut self, value: Option<Expr>, what: &str) -> Expr {
        if value.is_none() {
            self.fail(format!("this is not a valid {what}"));
        }
        self.advance();
        value.unwrap_or(Expr::Error)
    }

    fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let mut items = vec![];
        while self.peek(0) != close {
            items.push(item(self));
            if !self.eat(",") {
                break;
            }
        }
        self.expect(close);
        items
    }

    fn argument(&mut self) -> ExprId {
        if self.peek(1) != "in" {
            return self.expression();
        }
        let start = self.start();
        let name = self.name();
        self.advance();
        let domain = self.expression();
        self.add(Expr::In(name, domain), start)
    }

    fn binder(&mut self) -> Expr {
        let keyword = self.name();
        let mut words = vec![];
        let variables = self.list(";", |parser| {
            // The last name is the variable; `integer i, j` gives both the same type.
            let before_variable =
                |it: &Self| it.token(1).kind == TokenKind::Name || it.peek(1) == "*";
            if parser.peek(0) != "*" && before_variable(parser) {
                words.clear();
                while parser.token(0).kind == TokenKind::Name && before_variable(parser) {
                    words.push(parser.name());
                }
            }
            if words.is_empty() {
                parser.expected("a type");
            }
            (TypeName { words: words.clone(), pointers: parser.stars() }, parser.name())
        });
        Expr::Binder(keyword, variables, self.nested(Self::expression))
    }

    fn at_cast(&self, ahead: usize) -> bool {
        let word = self.peek(ahead + 1);
        let after = self.token(ahead + 2).kind == TokenKind::Name
            || matches!(self.peek(ahead + 2), ")" | "*");
        self.peek(ahead) == "(" && after && (TYPE_WORDS.contains(&word) || (self.is_type)(word))
    }

    fn cast_type(&mut self) -> TypeName {
        self.expect("(");
        let mut words = vec![];
        while self.token(0).kind == TokenKind::Name {
            words.push(self.name());
        }
        let pointers = self.stars();
        self.expect(")");
        TypeName { words, pointers }
    }

    fn stars(&mut self) -> usize {
        std::iter::from_fn(|| self.eat("*").then_some(())).count()
    }
}
