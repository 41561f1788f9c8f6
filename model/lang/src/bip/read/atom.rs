//! Atom types, and priorities.

use super::parser::Parser;
use crate::bip::fault::Fallible;
use crate::bip::tree::{Atom, Invariant, Name, Port, Priority, Side, Transition, Variable};

impl Parser<'_> {
    pub fn atom(&mut self, name: Name) -> Fallible<Atom> {
        let mut atom = Atom { name, parameters: self.parameters()?, ..Atom::default() };
        loop {
            self.keyword()?;
            let (site, exported) = (self.here(), self.eat("export"));
            if self.eat("data") {
                atom.data.extend(self.data(exported)?);
            } else if self.eat("port") {
                atom.ports.extend(self.ports(exported)?);
            } else if exported {
                return Err(self.expected("`port` or `data`"));
            } else if self.eat("extern") {
                if self.eat("data") {
                    let external = |it| Variable { external: true, ..it };
                    atom.data.extend(self.data(false)?.into_iter().map(external));
                    continue;
                }
                let what = self.peek();
                return Err(site.fault(format!(
                    "`extern {what}` is not supported: it lives in code outside the model"
                )));
            } else if self.eat("place") {
                atom.places.extend(self.several(Self::name)?);
            } else if atom.initial.to.is_empty() && self.eat("initial") {
                self.expect("to")?;
                let (to, action) = (self.several(Self::name)?, self.action("do")?);
                atom.initial = Transition { site, to, action, ..Transition::default() };
            } else if matches!(self.peek(), "on" | "internal") {
                atom.transitions.push(self.transition()?);
            } else if self.eat("priority") {
                atom.priorities.push(self.priority()?);
            } else if self.eat("invariant") {
                atom.invariants.push(self.invariant()?);
            } else if self.eat("end") {
                return Ok(atom);
            } else {
                return Err(self.expected("a member of the atom type or `end`"));
            }
        }
    }

    /// Reads what follows `port`.
    pub fn ports(&mut self, exported: bool) -> Fallible<Vec<Port>> {
        let ty = self.path()?;
        let ports = self.several(|it| Ok((it.name()?, it.list(Self::path)?)))?;
        let merged = if exported { self.after("as", Self::name)? } else { None };
        // A generator of BIP1 writes `is` where there is no inner port to name.
        if exported && self.peek() == "is" && matches!(self.second(), "export" | "end") {
            self.advance();
        }
        let port = |(name, data): (Name, _)| {
            let export = exported.then(|| merged.as_ref().unwrap_or(&name).clone());
            Port { name, ty: ty.clone(), data, export }
        };
        Ok(ports.into_iter().map(port).collect())
    }

    fn transition(&mut self) -> Fallible<Transition> {
        let site = self.here();
        let has_port = self.advance() == "on" && self.peek() != "from";
        let port = has_port.then(|| self.name()).transpose()?;
        self.expect("from")?;
        let from = self.several(Self::name)?;
        self.expect("to")?;
        let to = self.several(Self::name)?;
        Ok(Transition { site, port, from, to, guard: self.guard()?, action: self.action("do")? })
    }

    fn invariant(&mut self) -> Fallible<Invariant> {
        let name = self.name()?;
        let located = self.eat("at") || self.eat("from");
        let places = if located { self.several(Self::name)? } else { vec![] };
        self.expect("provided")?;
        Ok(Invariant { name, places, condition: self.expression()? })
    }

    /// Reads what follows `priority`. BIP1 has the guard before the rule, and BIP2 after it.
    pub fn priority(&mut self) -> Fallible<Priority> {
        let (name, early) = (self.name()?, self.guard()?);
        let low = self.side()?;
        self.expect("<")?;
        let high = self.side()?;
        let guard = if early.is_some() { early } else { self.guard()? };
        Ok(Priority { name, low, high, guard })
    }

    pub fn side(&mut self) -> Fallible<Option<Side>> {
        if self.eat("*") {
            self.after(":", |it| it.expect("*"))?;
            return Ok(None);
        }
        let name = self.path()?;
        let listed = self.eat(":") && !self.eat("*");
        Ok(Some(Side { name, ports: if listed { self.several(Self::path)? } else { vec![] } }))
    }
}
