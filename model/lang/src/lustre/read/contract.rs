//! Contracts, as Kind 2 and lustrec write them.

use super::lexer::Kind;
use super::parser::Parser;
use crate::lustre::tree::{Claim, ContractItem, Definition, Fallible, Target};

impl Parser<'_> {
    /// Reads the `@` annotations that come next, if any.
    pub fn contracts(&mut self) -> Fallible<Vec<ContractItem>> {
        let mut items = vec![];
        while self.kind(0) == Kind::Annotation && self.peek(0).ends_with('@') {
            match self.open_annotation() {
                Some(close) => {
                    self.eat("contract");
                    items.extend(self.contract_items(close)?);
                }
                None => self.contract_item(&mut items)?,
            }
        }
        Ok(items)
    }

    /// Reads items up to and with `close`.
    pub fn contract_items(&mut self, close: &str) -> Fallible<Vec<ContractItem>> {
        let mut items = vec![];
        while !self.eat(close) {
            self.contract_item(&mut items)?;
        }
        Ok(items)
    }

    fn contract_item(&mut self, items: &mut Vec<ContractItem>) -> Fallible<()> {
        if self.eat("const") {
            items.extend(self.constant_group()?.into_iter().map(ContractItem::Constant));
            return Ok(());
        }
        // A weak clause is special only to Kind 2's search for cut sets.
        self.eat("weakly");
        items.push(if self.eat("assume") || self.eat("requires") {
            ContractItem::Assume(self.claim()?)
        } else if self.eat("guarantee") || self.eat("ensures") {
            ContractItem::Guarantee(self.claim()?)
        } else if self.eat("var") {
            self.ghosts()?
        } else if self.eat("mode") {
            let name = self.name()?;
            self.expect("(")?;
            let (requires, ensures) = (self.mode_claims("require")?, self.mode_claims("ensure")?);
            self.expect(")")?;
            ContractItem::Mode { name, requires, ensures }
        } else if self.eat("import") {
            let call = self.call()?;
            self.expect("returns")?;
            ContractItem::Import(call, self.arguments()?)
        } else {
            return Err(self.expected("`assume`, `guarantee`, `mode`, `var`, `const` or `import`"));
        });
        self.expect(";")
    }

    fn ghosts(&mut self) -> Fallible<ContractItem> {
        let groups = self.separated(",", Self::variable_group)?;
        let variables: Vec<_> = groups.into_iter().flatten().collect();
        let targets =
            variables.iter().map(|it| Target { name: it.name.clone(), selectors: vec![] });
        self.expect("=")?;
        let equation = Definition::Equation(targets.collect(), self.expression()?);
        Ok(ContractItem::Ghosts(variables, equation))
    }

    fn mode_claims(&mut self, keyword: &str) -> Fallible<Vec<Claim>> {
        let mut claims = vec![];
        while self.eat(keyword) {
            claims.push(self.claim()?);
            self.expect(";")?;
        }
        Ok(claims)
    }
}
