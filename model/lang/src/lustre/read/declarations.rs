//! What stands at the top of a file: includes, types, constants, nodes and contract nodes.

use indexmap::IndexMap;

use super::lexer::Kind;
use super::parser::Parser;
use crate::lustre::tree::{
    Constant, ContractItem, Fallible, Given, Name, NamedType, Node, TypeExpr, TypeId,
};

impl Parser<'_> {
    /// Reads a whole file into the tree, and gives the files that it includes.
    pub fn file(&mut self) -> Fallible<Vec<Name>> {
        let mut included = vec![];
        while self.kind(0) != Kind::End {
            self.locals.clear();
            let span = self.here();
            match self.peek(0) {
                "include" => {
                    self.advance();
                    let path = self.quoted().ok_or_else(|| self.expected("a file in quotes"))?;
                    included.push(Name { text: path.to_owned(), span });
                }
                "type" => self.type_declarations()?,
                "const" | "param" => {
                    let constants = self.constants()?;
                    self.tree.constants.extend(constants);
                    self.globals.extend(&self.locals);
                }
                "contract" => self.contract_node()?,
                "#" => return Err(span.unsupported("opening a compiled module with `#open`")),
                word @ ("package" | "model" | "datatype" | "lemma") => {
                    return Err(span.unsupported(&format!("a `{word}` declaration")));
                }
                _ => {
                    let contract = self.contracts()?;
                    self.node(contract)?;
                }
            }
        }
        Ok(included)
    }

    fn type_declarations(&mut self) -> Fallible<()> {
        self.advance();
        loop {
            let names = self.separated(",", Self::name)?;
            let parameters = self.type_parameters()?;
            let shared = self.after("=", |this| this.type_definition(&names[0]))?;
            self.expect(";")?;
            for name in names {
                let fresh = || self.add_type(TypeExpr::Abstract(name.clone()), name.span);
                let definition = shared.unwrap_or_else(fresh);
                let named = NamedType { parameters: parameters.clone(), definition };
                declare(&mut self.tree.named_types, "type", &name, named)?;
            }
            if !self.at_name() || !matches!(self.peek(1), "=" | ";" | ",") {
                return Ok(());
            }
        }
    }

    fn type_definition(&mut self, name: &Name) -> Fallible<TypeId> {
        let start = self.here();
        if self.peek(1) != "{" || !self.eat("enum") {
            return self.type_expression();
        }
        let members = self.list(["{", "}"], Self::declared_name)?;
        if members.is_empty() {
            return Err(start.fault("an enumeration needs a member"));
        }
        self.globals.extend(&self.locals);
        let ty = self.add_type(TypeExpr::Enum(name.clone(), members.clone()), start);
        let constant = |(index, name)| Constant { name, value: Given::Member(ty, index) };
        self.tree.constants.extend(members.into_iter().enumerate().map(constant));
        Ok(ty)
    }

    fn type_parameters(&mut self) -> Fallible<Vec<Name>> {
        if self.peek(0) == "<<" { self.list(["<<", ">>"], Self::name) } else { Ok(vec![]) }
    }

    /// Reads `const` and the declarations that follow it.
    pub fn constants(&mut self) -> Fallible<Vec<Constant>> {
        self.advance();
        let mut constants = self.constant_group()?;
        while self.at_name() && matches!(self.peek(1), "=" | ":" | ",") {
            constants.extend(self.constant_group()?);
        }
        Ok(constants)
    }

    pub fn constant_group(&mut self) -> Fallible<Vec<Constant>> {
        let names = self.separated(",", Self::declared_name)?;
        let ty = self.after(":", |this| this.type_of(&names))?;
        let value = match (self.after("=", Self::expression)?, ty) {
            (Some(value), _) => Given::Defined(value, ty),
            (None, Some(ty)) => Given::Free(ty),
            (None, None) => return Err(self.expected("`:` or `=`")),
        };
        self.expect(";")?;
        Ok(names.into_iter().map(|name| Constant { name, value }).collect())
    }

    fn node(&mut self, mut contract: Vec<ContractItem>) -> Fallible<()> {
        // These only steer Kind 2's compositional analysis, and Tenon inlines every node.
        _ = self.eat("opaque") || self.eat("transparent");
        let external = self.eat("extern") || self.eat("imported");
        let function = self.eat("function");
        if !function && !self.eat("node") {
            return Err(self.expected("a node, a function, a contract, a type or a constant"));
        }
        let imported = self.peek(1) != "(" && self.eat("imported") || external;
        let mut node = self.header(function)?;
        self.eat(";");
        let has_body = !imported && (!function || self.body_follows());
        // After a node without a body, lustrec's clauses belong to the next node.
        if has_body || self.peek(1) == "contract" {
            contract.extend(self.contracts()?);
        }
        node.contract = contract;
        node.body = has_body.then(|| self.body()).transpose()?;
        declare(&mut self.tree.nodes, "node", &node.name.clone(), node)
    }

    /// JKind declares a function by leaving out its body, and a global constant may come next.
    fn body_follows(&self) -> bool {
        let is_boundary = |&ahead: &usize| match self.peek(ahead) {
            "contract" => ahead == 0 || self.kind(ahead - 1) != Kind::Annotation,
            word => matches!(word, "let" | "node" | "function" | ""),
        };
        (0..).find(is_boundary).is_some_and(|ahead| self.peek(ahead) == "let")
    }

    fn contract_node(&mut self) -> Fallible<()> {
        self.advance();
        let mut node = self.header(false)?;
        self.eat(";");
        self.expect("let")?;
        node.contract = self.contract_items("tel")?;
        _ = self.eat(";") || self.eat(".");
        declare(&mut self.tree.contracts, "contract", &node.name.clone(), node)
    }

    fn header(&mut self, function: bool) -> Fallible<Node> {
        let name = self.name()?;
        let type_parameters = self.type_parameters()?;
        let inputs = self.variable_list(["(", ")"])?;
        self.expect("returns")?;
        let outputs = self.variable_list(["(", ")"])?;
        Ok(Node { name, function, type_parameters, inputs, outputs, contract: vec![], body: None })
    }
}

fn declare<T>(table: &mut IndexMap<String, T>, what: &str, name: &Name, item: T) -> Fallible<()> {
    match table.insert(name.text.clone(), item) {
        None => Ok(()),
        Some(_) => Err(name.span.fault(format!("there is already a {what} `{}`", name.text))),
    }
}
