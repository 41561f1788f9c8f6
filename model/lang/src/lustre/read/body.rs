//! The body of a node: local declarations, equations, blocks and annotations.

use super::lexer::Kind;
use super::parser::Parser;
use crate::lustre::tree::{Body, Claim, Definition, ExprId, Fallible, Property, Target};

impl Parser<'_> {
    pub fn body(&mut self) -> Fallible<Body> {
        let mut body = Body::default();
        while !self.eat("let") {
            match self.peek(0) {
                "const" | "param" => body.constants.extend(self.constants()?),
                "var" => {
                    self.advance();
                    while self.at_name() || self.peek(0) == "(" {
                        body.locals.extend(self.variable_group()?);
                        self.expect(";")?;
                    }
                }
                _ => return Err(self.expected("`var`, `const` or `let`")),
            }
        }
        while !self.eat("tel") {
            if self.kind(0) == Kind::Annotation {
                self.annotation(&mut body)?;
            } else if self.eat("assert") {
                body.assertions.push(self.claim()?);
                self.expect(";")?;
            } else if self.at_check() {
                self.advance();
                body.properties.push(self.property()?);
            } else {
                body.definitions.push(self.definition()?);
            }
        }
        _ = self.eat(";") || self.eat(".");
        body.sampled = std::mem::take(&mut self.sampled);
        Ok(body)
    }

    fn at_check(&self) -> bool {
        self.peek(0) == "check" && !matches!(self.peek(1), "=" | "," | "[" | ".")
    }

    fn annotation(&mut self, body: &mut Body) -> Fallible<()> {
        let directive = self.peek(1);
        if !matches!(directive, "PROPERTY" | "MAIN" | "IVC" | "REALIZABLE") {
            return Err(self.expected("an equation"));
        }
        let close = self.open_annotation();
        self.advance();
        match directive {
            "PROPERTY" => body.properties.push(self.property()?),
            "MAIN" => {
                let denied = self.eat(":") && !self.eat("true");
                if denied {
                    self.expect("false")?;
                }
                body.main |= !denied;
                self.eat(";");
            }
            // These list variables for other analyses, and change no verdict.
            _ => {
                while !self.eat(";") {
                    self.target()?;
                    self.eat(",");
                }
            }
        }
        close.map_or(Ok(()), |close| self.expect(close))
    }

    /// Takes the opening of an annotation, and gives what closes it unless it is on one line.
    pub fn open_annotation(&mut self) -> Option<&'static str> {
        match self.advance().as_bytes() {
            [b'(', ..] => Some("*)"),
            [b'/', ..] => Some("*/"),
            _ => None,
        }
    }

    fn property(&mut self) -> Fallible<(Claim, Property)> {
        let reachable = !self.eat_keyword("invariant") && self.eat_keyword("reachable");
        let claim = self.claim()?;
        let property = if !reachable {
            self.after("provided", Self::claim)?.map_or(Property::Invariant, Property::Provided)
        } else if let Some(step) = self.after("at", Self::count)? {
            Property::Reachable { from: Some(step), within: Some(step) }
        } else {
            let from = self.after("from", Self::count)?;
            Property::Reachable { from, within: self.after("within", Self::count)? }
        };
        self.expect(";")?;
        Ok((claim, property))
    }

    /// Reads an expression with its label, if it has one.
    pub fn claim(&mut self) -> Fallible<Claim> {
        let label = self.quoted().map(|text| text.split_whitespace().collect::<Vec<_>>().join(" "));
        self.eat(":");
        let first = ExprId(self.tree.expressions.len());
        Ok(Claim { label, first, expr: self.expression()? })
    }

    fn definition(&mut self) -> Fallible<Definition> {
        match self.keyword() {
            "if" => self.nested(Self::if_block),
            "frame" => self.nested(Self::frame_block),
            word @ ("automaton" | "when" | "cond") => {
                Err(self.here().unsupported(&format!("the block `{word}`")))
            }
            _ if self.at_check() || self.peek(0) == "assert" => {
                Err(self.here().fault("only equations can stand in an `if` or `frame` block"))
            }
            _ => self.equation(),
        }
    }

    fn definitions(&mut self, ends: &[&str]) -> Fallible<Vec<Definition>> {
        let mut definitions = vec![];
        while !ends.contains(&self.peek(0)) {
            definitions.push(self.definition()?);
        }
        Ok(definitions)
    }

    fn if_block(&mut self) -> Fallible<Definition> {
        self.advance();
        let arms = self.separated("elsif", |this| {
            let condition = this.expression()?;
            this.expect("then")?;
            Ok((condition, this.definitions(&["elsif", "else", "fi"])?))
        })?;
        let otherwise = self.after("else", |this| this.definitions(&["fi"]))?;
        self.advance();
        Ok(Definition::If(arms, otherwise.unwrap_or_default()))
    }

    fn frame_block(&mut self) -> Fallible<Definition> {
        self.advance();
        let variables = self.list(["(", ")"], Self::name)?;
        let initial = self.definitions(&["let"])?;
        self.advance();
        let body = self.definitions(&["tel"])?;
        self.advance();
        Ok(Definition::Frame { variables, initial, body })
    }

    fn equation(&mut self) -> Fallible<Definition> {
        let targets = match self.peek(0) {
            "(" => self.list(["(", ")"], Self::target)?,
            _ if self.at_name() => self.separated(",", Self::target)?,
            _ => return Err(self.expected("an equation or `tel`")),
        };
        self.expect("=")?;
        let value = self.expression()?;
        self.expect(";")?;
        Ok(Definition::Equation(targets, value))
    }

    fn target(&mut self) -> Fallible<Target> {
        Ok(Target { name: self.name()?, selectors: self.selectors()? })
    }
}
