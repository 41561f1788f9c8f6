//! Packages, and their small declarations.

use super::parser::{Kind, Parser};
use crate::bip::fault::Fallible;
use crate::bip::tree::{Declaration, Function, Instance, Name, Package, Variable};

impl Parser<'_> {
    /// Reads a whole file.
    pub fn package(mut self) -> Fallible<Package> {
        self.keyword()?;
        if !self.eat("package") && !self.eat("model") {
            return Err(self.expected("`package` or `model`"));
        }
        let mut package = Package { name: self.path()?, ..Package::default() };
        loop {
            self.keyword()?;
            if self.eat("end") {
                return self.expect_end().map(|()| package);
            } else if self.eat("use") {
                package.uses.push(self.path()?);
            } else if package.root.is_none() && self.eat("component") {
                let ty = self.path()?;
                package.root = Some(self.instance(&ty)?);
            } else {
                package.declarations.extend(self.member()?);
            }
        }
    }

    /// Reads a text that has only declarations.
    pub fn declarations(mut self) -> Fallible<Vec<Declaration>> {
        let mut declarations = vec![];
        while self.kind() != Kind::End {
            declarations.extend(self.member()?);
        }
        Ok(declarations)
    }

    fn member(&mut self) -> Fallible<Vec<Declaration>> {
        if !matches!(self.peek(), "const" | "data") {
            return Ok(vec![self.declaration()?]);
        }
        self.eat("const");
        self.expect("data")?;
        Ok(self.data(false)?.into_iter().map(Declaration::Constant).collect())
    }

    /// Reads a type with its arguments, and nothing else.
    pub fn root(mut self) -> Fallible<Instance> {
        let (ty, arguments) = (self.path()?, self.list(Self::expression)?);
        self.expect_end()?;
        Ok(Instance { name: ty.clone(), ty, arguments })
    }

    fn declaration(&mut self) -> Fallible<Declaration> {
        let read: fn(&mut Self, Name) -> Fallible<Declaration> = match self.peek() {
            "extern" => return self.external(),
            "port" => |it, name| Ok(Declaration::Port(name, it.parameters()?)),
            "atom" | "atomic" => |it, name| it.atom(name).map(Declaration::Atom),
            "connector" => |it, name| it.connector(name).map(Declaration::Connector),
            "compound" => |it, name| it.compound(name).map(Declaration::Compound),
            _ => return Err(self.expected("a declaration or `end`")),
        };
        self.advance();
        self.expect("type")?;
        let name = self.name()?;
        read(self, name)
    }

    fn external(&mut self) -> Fallible<Declaration> {
        self.expect("extern")?;
        if self.eat("data") {
            self.expect("type")?;
            let name = self.name()?;
            self.after("refine", |it| it.several(Self::path))?;
            self.after("as", Self::expression)?;
            return Ok(Declaration::DataType(name));
        }
        let operator = self.eat("operator");
        if !operator {
            self.expect("function")?;
        }
        self.eat("const");
        let result = (operator || self.second() != "(").then(|| self.path()).transpose()?;
        let name = match self.kind() {
            Kind::Symbol if operator => Name { site: self.here(), text: self.advance().to_owned() },
            _ => self.name()?,
        };
        let parameters = self.list(|it| {
            let (constant, ty) = (it.eat("const"), it.path()?);
            let name = if it.at_name() { it.name()? } else { Name::default() };
            Ok(Variable { name, ty, constant, ..Variable::default() })
        })?;
        Ok(Declaration::Function(Function { name, result, parameters }))
    }

    pub fn parameters(&mut self) -> Fallible<Vec<Variable>> {
        self.list(|it| {
            let (constant, ty, name) = (it.eat("const"), it.path()?, it.name()?);
            Ok(Variable { name, ty, constant, ..Variable::default() })
        })
    }

    /// Reads what follows `data`.
    pub fn data(&mut self, exported: bool) -> Fallible<Vec<Variable>> {
        let (constant, ty) = (self.eat("const"), self.path()?);
        self.several(|it| {
            let (name, value) = (it.name()?, it.after("=", Self::expression)?);
            Ok(Variable { name, ty: ty.clone(), value, constant, exported, ..Variable::default() })
        })
    }

    pub fn instance(&mut self, ty: &Name) -> Fallible<Instance> {
        Ok(Instance { name: self.name()?, ty: ty.clone(), arguments: self.list(Self::expression)? })
    }
}
