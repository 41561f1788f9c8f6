//! Function definitions, and prototypes that bear a contract.

use indexmap::IndexMap;
use lang_c::ast::{
    DeclarationSpecifier, ExternalDeclaration, FunctionDefinition, StorageClassSpecifier,
    TranslationUnit,
};
use lang_c::span::Node;
use num_bigint::BigInt;

use super::declarator::{Declared, name_in};
use super::{Checker, Result};
use crate::c::tree::{
    Annotations, Definition, Function, Kind, LabelId, Linkage, Object, ObjectId, STATIC, Span,
    Stmt, Type,
};

/// What is known of the function that is being read.
#[derive(Default)]
pub struct Body {
    pub function: ObjectId,
    pub result: Option<ObjectId>,
    /// Where `return` goes.
    pub end: LabelId,
    /// Each named label, with its first use for as long as it is not defined.
    pub labels: IndexMap<String, (LabelId, Option<Span>)>,
    pub breaks: Vec<LabelId>,
    pub continues: Vec<LabelId>,
    pub switches: Vec<Cases>,
    pub annotations: Vec<Annotations>,
}

/// The labels of a `switch`.
pub struct Cases {
    pub ty: Type,
    pub ranges: Vec<(BigInt, BigInt, LabelId)>,
    pub default: Option<LabelId>,
}

/// The functions that `unit` defines, and whether each is `static`.
pub fn defined(unit: &TranslationUnit) -> impl Iterator<Item = (&str, bool)> {
    unit.0.iter().filter_map(|item| {
        let ExternalDeclaration::FunctionDefinition(Node { node, .. }) = &item.node else { return None };
        let is_static = |it: &Node<_>| matches!(&it.node, DeclarationSpecifier::StorageClass(it) if it.node == StorageClassSpecifier::Static);
        Some((name_in(&node.declarator.node), node.specifiers.iter().any(is_static)))
    })
}

impl Checker {
    pub(super) fn definition(&mut self, written: &Node<FunctionDefinition>) -> Result<()> {
        let specifiers = self.specifiers(&written.node.specifiers)?;
        let declared =
            self.declarator(&specifiers, Some(&written.node.declarator), self.span(written.span))?;
        if !self.tree.types.is_function(declared.ty) {
            return Err(
                self.invalid(declared.span, format!("`{}` is not a function", declared.name))
            );
        }
        let id = self.linked(&declared, specifiers.storage.as_ref())?;
        let names = declared.parameters.iter().map(|it| it.name.clone()).collect();
        self.attach_contract(id, written.span.start, names)?;
        let is_read =
            !self.tree.objects[id].has_body(&self.tree.types) || self.replaces(id, &declared)?;
        let span = self.span(written.span);
        if is_read {
            let mut inner = self.annotations.range(span.start..span.end).flat_map(|it| it.1);
            self.tree.objects[id].makes_claims = inner.any(|it| it.annotation.keyword != "cost");
            let object = &mut self.tree.objects[id];
            let yields = declared.attributes.weak
                || declared.attributes.inline && object.linkage == Linkage::External;
            (object.ty, object.span, object.weak) = (declared.ty, declared.span, yields);
            let outcome = self.function(id, &declared, Some(written));
            self.postpone(id, outcome)?;
        }
        if !is_read || self.tree.objects[id].function().is_none() {
            self.annotations.retain(|offset, _| !(span.start..span.end).contains(offset));
        }
        Ok(())
    }

    /// A function with a contract and no body needs parameters for the contract to speak of.
    pub(super) fn prototype(
        &mut self,
        id: ObjectId,
        declared: &Declared,
        start: usize,
    ) -> Result<()> {
        let names = declared.parameters.iter().map(|it| it.name.clone()).collect();
        if self.attach_contract(id, start, names)?
            && matches!(self.tree.objects[id].definition, Definition::None)
        {
            self.function(id, declared, None)?;
        }
        Ok(())
    }

    pub(super) fn function(
        &mut self,
        id: ObjectId,
        declared: &Declared,
        written: Option<&Node<FunctionDefinition>>,
    ) -> Result<()> {
        let start = self.tree.expressions.len();
        let body = std::mem::replace(&mut self.body, Body { function: id, ..Body::default() });
        let scope = std::mem::replace(&mut self.scope, STATIC);
        self.body.end = self.label();
        let function = self.scoped(id, |checker| checker.within_function(declared, written));
        (self.body, self.scope) = (body, scope);
        let object = &mut self.tree.objects[id];
        (object.definition, object.expressions) =
            (Definition::Function(function?), start..self.tree.expressions.len());
        Ok(())
    }

    fn within_function(
        &mut self,
        declared: &Declared,
        written: Option<&Node<FunctionDefinition>>,
    ) -> Result<Function> {
        let mut parameters = vec![];
        for parameter in self.old_style_types(declared, written)? {
            let ty = self.adjusted(parameter.ty);
            self.size(ty, parameter.span)?;
            parameters
                .push((self.add_variable(&Declared { ty, ..parameter }, false)?, parameter.ty));
        }
        self.tree.objects[self.body.function].parameters.clone_from(&parameters);
        let parameters = parameters.into_iter().map(|it| it.0).collect();
        if let Kind::Function(ty, _) = self.tree.types.kind(declared.ty)
            && ty != Type::VOID
        {
            self.size(ty, declared.span)?;
            self.body.result = Some(self.tree.add_object(Object {
                scope: self.scope,
                ..Object::new("result", ty, declared.span)
            }));
        }
        let body = written.map(|it| self.function_body(declared, it)).transpose()?;
        let annotations = std::mem::take(&mut self.body.annotations);
        Ok(Function { parameters, result: self.body.result, scope: self.scope, body, annotations })
    }

    /// The parameters, with the types that are declared between the list and the body.
    fn old_style_types(
        &mut self,
        declared: &Declared,
        written: Option<&Node<FunctionDefinition>>,
    ) -> Result<Vec<Declared>> {
        let mut parameters = declared.parameters.clone();
        for declaration in written.iter().flat_map(|it| &it.node.declarations) {
            let specifiers = self.specifiers(&declaration.node.specifiers)?;
            for item in &declaration.node.declarators {
                let typed = self.declarator(
                    &specifiers,
                    Some(&item.node.declarator),
                    self.span(item.span),
                )?;
                match parameters.iter_mut().find(|it| it.name == typed.name) {
                    Some(parameter) => *parameter = typed,
                    None => {
                        return Err(self
                            .invalid(typed.span, format!("`{}` is not a parameter", typed.name)));
                    }
                }
            }
        }
        Ok(parameters)
    }

    fn function_body(
        &mut self,
        declared: &Declared,
        written: &Node<FunctionDefinition>,
    ) -> Result<usize> {
        let mut list = vec![];
        let costs = self.claim_in_body(written.span.start, |it| it.annotation.keyword == "cost");
        list.push(Stmt::Annotated(costs));
        self.statement(&written.node.statement, &mut list)?;
        let value = (declared.name == "main").then(|| self.int_constant(0, declared.span));
        self.leave(value.filter(|_| self.body.result.is_some()), declared.span, &mut list)?;
        list.push(Stmt::Label(self.body.end));
        match self.body.labels.iter().find_map(|(name, label)| Some((name, label.1?))) {
            Some((name, span)) => Err(self.invalid(span, format!("there is no label `{name}`"))),
            None => Ok(self.add_list(list)),
        }
    }
}
