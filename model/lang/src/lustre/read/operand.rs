//! Literals, names, calls and the expressions that begin with a bracket or a keyword.

use super::lexer::Kind;
use super::parser::Parser;
use crate::lustre::tree::{Binary, Call, Expr, ExprId, Fallible, Name, TypeExpr};
use crate::syntax;

impl Parser<'_> {
    pub fn operand(&mut self) -> Fallible<ExprId> {
        let start = self.here();
        let expr = match self.keyword() {
            "true" | "false" => Expr::Bool(self.advance() == "true"),
            "(" => self.parenthesis()?,
            "[" => Expr::Array(self.list(["[", "]"], Self::expression)?),
            "{" => Expr::Tuple(self.list(["{", "}"], Self::expression)?),
            "::" => {
                self.advance();
                Expr::Mode(self.separated("::", Self::name)?)
            }
            "if" => self.conditional()?,
            "merge" => self.merge()?,
            "condact" => self.condact()?,
            "forall" | "exists" => self.quantified()?,
            "any" => self.any()?,
            word @ ("match" | "choose" | "last" | "with" | "fby" | "map" | "red" | "fill")
                if self.peek(1) == "<<" || self.kind(1) == Kind::Word || word == "fby" =>
            {
                return Err(start.unsupported(&format!("the prefix operator `{word}`")));
            }
            _ if self.kind(0) == Kind::Number => {
                number(self.advance()).ok_or(start.fault("this number is malformed or too long"))?
            }
            _ if self.at_name() => self.named()?,
            _ => return Err(self.expected("an expression")),
        };
        Ok(self.add(expr, start))
    }

    fn named(&mut self) -> Fallible<Expr> {
        let name = self.word();
        let has_types = self.peek(0) == "<<";
        let types = self.type_arguments()?;
        if self.peek(0) == "{" && self.peek(2) == "=" {
            let start = name.span;
            let ty = self.add_type(TypeExpr::Named(name, types), start);
            let field = |this: &mut Self| {
                let name = this.name()?;
                this.expect("=")?;
                Ok((name, this.expression()?))
            };
            return Ok(Expr::Record(ty, self.list(["{", "}"], field)?));
        }
        if self.peek(0) != "(" && !has_types {
            return Ok(Expr::Name(name));
        }
        let mut call = Call { types, arguments: self.arguments()?, ..plain_call(name) };
        if self.eat_keyword("every") {
            call.restart = Some(self.unsampled()?);
        }
        Ok(Expr::Call(Box::new(call)))
    }

    pub fn call(&mut self) -> Fallible<Call> {
        let callee = self.callee()?;
        Ok(Call { arguments: self.arguments()?, ..callee })
    }

    pub fn arguments(&mut self) -> Fallible<Vec<ExprId>> {
        self.list(["(", ")"], Self::expression)
    }

    /// Reads a node's name, or `(restart N every r)`.
    fn callee(&mut self) -> Fallible<Call> {
        let restarts = self.eat("(");
        if restarts {
            self.expect("restart")?;
        }
        let mut call = plain_call(self.name()?);
        call.types = self.type_arguments()?;
        if restarts {
            call.restart = Some(self.every()?);
            self.expect(")")?;
        }
        Ok(call)
    }

    fn every(&mut self) -> Fallible<ExprId> {
        self.expect("every")?;
        self.expression()
    }

    fn parenthesis(&mut self) -> Fallible<Expr> {
        if self.peek(1) == "restart" && matches!(self.peek(3), "every" | "<<") {
            return Ok(Expr::Call(Box::new(self.call()?)));
        }
        self.advance();
        if self.eat_keyword("activate") {
            return self.activation();
        }
        let flows =
            if self.peek(0) == ")" { vec![] } else { self.separated(",", Self::expression)? };
        let expr = match flows[..] {
            [whole] if self.eat("with") => {
                let path = self.selectors()?;
                self.expect("=")?;
                Expr::Update(whole, path, self.expression()?)
            }
            _ => Expr::Group(flows),
        };
        self.expect(")")?;
        Ok(expr)
    }

    fn activation(&mut self) -> Fallible<Expr> {
        let mut call = self.callee()?;
        call.activate = Some(self.every()?);
        if self.eat("initial") {
            self.expect("default")?;
            call.defaults = self.separated(",", Self::expression)?;
        }
        if call.restart.is_none() {
            call.restart = self.after("restart", Self::every)?;
        }
        self.expect(")")?;
        call.arguments = self.arguments()?;
        Ok(Expr::Call(Box::new(call)))
    }

    fn condact(&mut self) -> Fallible<Expr> {
        self.advance();
        self.expect("(")?;
        let activate = Some(self.expression()?);
        self.expect(",")?;
        let call = self.call()?;
        let defaults = self.after(",", |this| this.separated(",", Self::expression))?;
        self.expect(")")?;
        Ok(Expr::Call(Box::new(Call { activate, defaults: defaults.unwrap_or_default(), ..call })))
    }

    fn conditional(&mut self) -> Fallible<Expr> {
        let mut arms = vec![];
        while self.eat("if") {
            let condition = self.expression()?;
            self.expect("then")?;
            arms.push((condition, self.expression()?));
            self.expect("else")?;
        }
        Ok(Expr::If(arms, self.unsampled()?))
    }

    fn merge(&mut self) -> Fallible<Expr> {
        self.advance();
        let mut arms = vec![];
        let positional = self.eat("(");
        let clock = self.name()?;
        if positional {
            for case in ["true", "false"] {
                self.expect(";")?;
                let case = Name { text: case.to_owned(), span: self.here() };
                arms.push((case, self.expression()?));
            }
            self.expect(")")?;
        }
        while !positional && self.eat("(") {
            let case = self.word();
            self.expect("->")?;
            arms.push((case, self.expression()?));
            self.expect(")")?;
        }
        Ok(Expr::Merge(clock, arms))
    }

    fn quantified(&mut self) -> Fallible<Expr> {
        let universal = self.advance() == "forall";
        let variables = self.variable_list(["(", ")"])?;
        let body = self.implication()?;
        Ok(Expr::Quantified { universal, variables, body })
    }

    fn implication(&mut self) -> Fallible<ExprId> {
        self.infix(Binary::Implies.precedence(), Self::prefixed)
    }

    fn any(&mut self) -> Fallible<Expr> {
        self.advance();
        let ty = if self.peek(0) == "{" { self.refinement()? } else { self.type_expression()? };
        let assuming = |this: &mut Self| {
            let braced = this.eat("{");
            let claim = this.claim()?;
            if braced { this.expect("}").map(|()| claim) } else { Ok(claim) }
        };
        Ok(Expr::Any(ty, self.after("assuming", assuming)?))
    }
}

fn plain_call(callee: Name) -> Call {
    let (types, arguments, defaults) = (vec![], vec![], vec![]);
    Call { callee, types, arguments, activate: None, defaults, restart: None }
}

/// Unlike in C, a leading zero does not mean octal, and a hexadecimal real needs no exponent.
fn number(text: &str) -> Option<Expr> {
    let as_in_c = match text.trim_start_matches('0') {
        "" => "0".to_owned(),
        rest if rest.bytes().all(|byte| byte.is_ascii_digit()) => rest.to_owned(),
        rest if rest.starts_with('x') && rest.contains('.') && !rest.contains('p') => {
            format!("{text}p0")
        }
        _ => text.to_owned(),
    };
    match syntax::number(&as_in_c)? {
        syntax::Expr::Integer(value) => Some(Expr::Integer(value)),
        syntax::Expr::Decimal { value, .. } => Some(Expr::Real(value)),
        _ => None,
    }
}
