//! Types, and declarations of variables.

use super::parser::Parser;
use crate::lustre::tree::{
    Binary, ExprId, Fallible, Name, Sampler, Span, TypeExpr, TypeId, Variable,
};

/// The width and signedness of `int8` to `uint64`.
pub fn machine_type(word: &str) -> Option<(u32, bool)> {
    let width = word.strip_prefix('u').unwrap_or(word).strip_prefix("int")?;
    let width = ["8", "16", "32", "64"].iter().position(|known| *known == width)?;
    Some((8 << width, !word.starts_with('u')))
}

impl Parser<'_> {
    pub fn type_expression(&mut self) -> Fallible<TypeId> {
        let start = self.here();
        let element = self.nested(Self::element_type)?;
        self.dimensions(element, start)
    }

    fn dimensions(&mut self, element: TypeId, start: Span) -> Fallible<TypeId> {
        let length = if self.eat("^") {
            self.infix(Binary::Add.precedence(), Self::length)?
        } else if self.eat("[") {
            self.tree.has_jkind_arrays = true;
            let length = self.expression()?;
            self.expect("]")?;
            length
        } else {
            return Ok(element);
        };
        let array = self.add_type(TypeExpr::Array(element, length), start);
        self.nested(|this| this.dimensions(array, start))
    }

    fn element_type(&mut self) -> Fallible<TypeId> {
        let start = self.here();
        let ty = match (self.peek(0), self.peek(1)) {
            _ if self.eat("bool") => TypeExpr::Bool,
            _ if self.eat("int") => TypeExpr::Int,
            _ if self.eat("real") => TypeExpr::Real,
            (word, _) if let Some((width, signed)) = machine_type(word) => {
                self.advance();
                TypeExpr::Machine { width, signed }
            }
            ("subrange", "[") => self.subrange()?,
            ("subtype", "{") => {
                self.advance();
                return self.refinement();
            }
            ("struct", "{") | ("{", _) => {
                self.eat("struct");
                TypeExpr::Record(self.record_fields()?)
            }
            ("[", _) => TypeExpr::Tuple(self.list(["[", "]"], Self::type_expression)?),
            (word @ "history", "(") | (word @ ("map" | "set" | "sint" | "uint"), "<") => {
                return Err(start.unsupported(&format!("the type `{word}`")));
            }
            _ if self.at_name() => TypeExpr::Named(self.word(), self.type_arguments()?),
            _ => return Err(self.expected("a type")),
        };
        Ok(self.add_type(ty, start))
    }

    /// A field is no variable, so it hides no keyword.
    fn record_fields(&mut self) -> Fallible<Vec<Variable>> {
        let outer = std::mem::take(&mut self.locals);
        let fields = self.variable_list(["{", "}"]);
        self.locals = outer;
        fields
    }

    fn subrange(&mut self) -> Fallible<TypeExpr> {
        let bound = |this: &mut Self| -> Fallible<Option<ExprId>> {
            (!this.eat("*")).then(|| this.expression()).transpose()
        };
        self.advance();
        self.expect("[")?;
        let min = bound(self)?;
        self.expect(",")?;
        let max = bound(self)?;
        ["]", "of", "int"].into_iter().try_for_each(|word| self.expect(word))?;
        Ok(TypeExpr::Subrange(min, max))
    }

    /// Reads `{ x: T | P }`.
    pub fn refinement(&mut self) -> Fallible<TypeId> {
        self.expect("{")?;
        let binder = self.declared_name()?;
        self.expect(":")?;
        let ty = self.type_of(&[binder])?;
        self.expect("}")?;
        Ok(ty)
    }

    /// Reads the type of `names`, which may be refined as `T | P`.
    pub fn type_of(&mut self, names: &[Name]) -> Fallible<TypeId> {
        let start = self.here();
        let base = self.type_expression()?;
        match (self.after("|", Self::expression)?, names) {
            (None, _) => Ok(base),
            (Some(predicate), [binder]) => {
                let binder = binder.clone();
                Ok(self.add_type(TypeExpr::Refined { base, binder, predicate }, start))
            }
            _ => Err(start.fault("a type with `|` can be given to only one name at a time")),
        }
    }

    pub fn type_arguments(&mut self) -> Fallible<Vec<TypeId>> {
        if self.peek(0) == "<<" {
            self.list(["<<", ">>"], Self::type_expression)
        } else {
            Ok(vec![])
        }
    }

    /// Reads a name that from now on is no keyword.
    pub fn declared_name(&mut self) -> Fallible<Name> {
        let word = self.peek(0);
        let name = self.name()?;
        self.locals.insert(word);
        Ok(name)
    }

    pub fn variable_list(&mut self, brackets: [&str; 2]) -> Fallible<Vec<Variable>> {
        Ok(self.list(brackets, Self::variable_group)?.into_iter().flatten().collect())
    }

    /// Reads `a, b: T when c`, or several such groups in parentheses before one clock.
    pub fn variable_group(&mut self) -> Fallible<Vec<Variable>> {
        let mut group = if self.peek(0) == "(" {
            self.nested(|this| this.variable_list(["(", ")"]))?
        } else {
            let constant = self.eat("const");
            let names = self.separated(",", Self::declared_name)?;
            self.expect(":")?;
            let ty = self.type_of(&names)?;
            self.eat("clock");
            names.into_iter().map(|name| Variable { name, ty, constant, clock: None }).collect()
        };
        if let Some(clock) = self.sampler()? {
            group.iter_mut().for_each(|variable| _ = variable.clock.get_or_insert(clock.clone()));
        }
        Ok(group)
    }

    /// Reads `when c`, `when not c`, `whenot c` or `when Member(c)`, if that is next.
    pub fn sampler(&mut self) -> Fallible<Option<Sampler>> {
        let span = self.here();
        let truth = |truth: bool| Name { text: truth.to_string(), span };
        let case = match self.keyword() {
            "whenot" => {
                self.advance();
                truth(false)
            }
            "when" => {
                self.advance();
                match self.peek(1) {
                    _ if self.eat("not") => truth(false),
                    "(" => self.word(),
                    _ => truth(true),
                }
            }
            _ => return Ok(None),
        };
        let bracketed = self.eat("(");
        let variable = self.name()?;
        if bracketed && !self.eat(")") {
            return Err(span.unsupported("a clock that is not a variable"));
        }
        self.sampled = true;
        Ok(Some(Sampler { variable, case }))
    }
}
