//! Connector types and compound types.

use super::parser::Parser;
use crate::bip::fault::Fallible;
use crate::bip::tree::{Compound, Connector, Export, Interaction, Link, Name, Pattern, Ports};

impl Parser<'_> {
    pub fn connector(&mut self, name: Name) -> Fallible<Connector> {
        let mut connector = Connector { name, ports: self.parameters()?, ..Connector::default() };
        loop {
            self.keyword()?;
            let site = self.here();
            if self.eat("data") {
                connector.data.extend(self.data(false)?);
            } else if self.eat("export") {
                self.expect("port")?;
                for port in self.ports(true)? {
                    if connector.export.replace(port).is_some() {
                        return Err(site.fault("a connector exports at most one port"));
                    }
                }
            } else if connector.define.is_empty() && self.eat("define") {
                connector.define = self.patterns()?;
            } else if self.eat("on") {
                let mut ports = vec![self.name()?];
                while self.eat(",") || self.at_port() {
                    ports.push(self.name()?);
                }
                let (guard, up, down) = (self.guard()?, self.action("up")?, self.action("down")?);
                connector.interactions.push(Interaction { site, ports, guard, up, down });
            } else if self.eat("end") {
                return Ok(connector);
            } else {
                return Err(self.expected("a member of the connector type or `end`"));
            }
        }
    }

    fn at_port(&self) -> bool {
        let is_keyword = matches!(self.peek(), "up" | "down" | "data" | "resume");
        self.at_name() && (self.drawn.is_some() || !is_keyword)
    }

    pub fn patterns(&mut self) -> Fallible<Vec<Pattern>> {
        let mut patterns = vec![];
        while patterns.is_empty() || self.at_port() || matches!(self.peek(), "(" | "[") {
            let ports = if matches!(self.peek(), "(" | "[") {
                let close = if self.advance() == "(" { ")" } else { "]" };
                let group = self.nested(Self::patterns)?;
                self.expect(close)?;
                Ports::Group(group)
            } else {
                Ports::One(self.name()?)
            };
            patterns.push(Pattern { ports, trigger: self.eat("'") });
        }
        Ok(patterns)
    }

    pub fn compound(&mut self, name: Name) -> Fallible<Compound> {
        let mut compound = Compound { name, parameters: self.parameters()?, ..Compound::default() };
        loop {
            self.keyword()?;
            if self.eat("component") {
                let ty = self.path()?;
                compound.components.extend(self.several(|it| it.instance(&ty))?);
            } else if self.eat("connector") {
                let ty = self.path()?;
                compound.connectors.extend(self.several(|it| {
                    Ok(Link { name: it.name()?, ty: ty.clone(), ports: it.list(Self::path)? })
                })?);
            } else if self.eat("priority") {
                compound.priorities.push(self.priority()?);
            } else if self.eat("export") {
                if self.eat("data") {
                    compound.data.push(self.export()?);
                } else {
                    self.expect("port")?;
                    compound.ports.push(self.export()?);
                }
            } else if self.eat("end") {
                return Ok(compound);
            } else {
                return Err(self.expected("a member of the compound type or `end`"));
            }
        }
    }

    /// Reads `a.p, b.p as name`, or BIP1's `Type name is a.p`.
    fn export(&mut self) -> Fallible<Export> {
        if self.second() == "." {
            let sources = self.several(Self::path)?;
            self.expect("as")?;
            return Ok(Export { name: self.name()?, sources });
        }
        self.name()?;
        let name = self.name()?;
        self.expect("is")?;
        Ok(Export { name, sources: self.several(Self::path)? })
    }
}
