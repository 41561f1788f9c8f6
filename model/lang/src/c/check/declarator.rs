//! Declarators: the names, pointers, arrays and parameter lists around a basic type.

use lang_c::ast::{
    ArraySize, Declarator, DeclaratorKind, DerivedDeclarator, Ellipsis, FunctionDeclarator,
    PointerQualifier, TypeName,
};
use lang_c::span::Node;
use tenon_core::source::MAX_NESTING;

use super::specifiers::{Attributes, Specifiers};
use super::{Checker, Result};
use crate::c::tree::{ExprId, Kind, Length, Object, Span, Symbol, Type};

/// What a declarator declares.
#[derive(Clone)]
pub struct Declared {
    /// Empty if there is none.
    pub name: String,
    pub span: Span,
    pub ty: Type,
    pub attributes: Attributes,
    /// Those of a function, with their types as they were written.
    pub parameters: Vec<Declared>,
    /// That of an array whose length varies.
    pub length: Option<ExprId>,
}

/// The name that `declarator` declares.
pub fn name_in(mut declarator: &Declarator) -> &str {
    loop {
        match &declarator.kind.node {
            DeclaratorKind::Abstract => return "",
            DeclaratorKind::Identifier(it) => return &it.node.name,
            DeclaratorKind::Declarator(inner) => declarator = &inner.node,
        }
    }
}

impl Checker {
    pub(super) fn type_name(&mut self, name: &Node<TypeName>) -> Result<Type> {
        let specifiers = self.member_specifiers(&name.node.specifiers)?;
        let declared =
            self.declarator(&specifiers, name.node.declarator.as_ref(), self.span(name.span))?;
        Ok(self.of_fixed_size(declared.ty))
    }

    /// Only a variable can have a length that varies.
    pub(super) fn of_fixed_size(&mut self, ty: Type) -> Type {
        match self.tree.types.kind(ty) {
            Kind::Array(_, Length::Variable) => {
                self.refused(ty, "a type made from an array of variable length")
            }
            _ => ty,
        }
    }

    pub(super) fn declarator(
        &mut self,
        specifiers: &Specifiers,
        mut next: Option<&Node<Declarator>>,
        span: Span,
    ) -> Result<Declared> {
        let Specifiers { ty, attributes, .. } = *specifiers;
        let mut declared = Declared {
            name: String::new(),
            span,
            ty,
            attributes,
            parameters: vec![],
            length: None,
        };
        while let Some(Node { node: declarator, .. }) = next.take() {
            self.attributes(&declarator.extensions, &mut declared.attributes)?;
            if declarator.derived.len() > MAX_NESTING {
                return Err(self.invalid(
                    span,
                    format!("this type nests deeper than the limit of {MAX_NESTING} levels"),
                ));
            }
            let is_pointer =
                |it: &&Node<DerivedDeclarator>| matches!(it.node, DerivedDeclarator::Pointer(_));
            let (pointers, suffixes): (Vec<_>, Vec<_>) =
                declarator.derived.iter().partition(is_pointer);
            for derived in pointers.into_iter().chain(suffixes.into_iter().rev()) {
                declared.ty = self.derive(derived, &mut declared)?;
            }
            match &declarator.kind.node {
                DeclaratorKind::Abstract => {}
                DeclaratorKind::Identifier(it) => {
                    (declared.name, declared.span) = (it.node.name.clone(), self.span(it.span))
                }
                DeclaratorKind::Declarator(inner) => next = Some(inner),
            }
        }
        if let Some(bits) = declared.attributes.mode {
            declared.ty = self.with_width(declared.ty, bits);
        }
        Ok(declared)
    }

    fn derive(
        &mut self,
        derived: &Node<DerivedDeclarator>,
        declared: &mut Declared,
    ) -> Result<Type> {
        let (inner, span) = (self.of_fixed_size(declared.ty), self.span(derived.span));
        let kind = match &derived.node {
            DerivedDeclarator::Pointer(qualifiers) | DerivedDeclarator::Block(qualifiers) => {
                let mut ty = self.tree.types.pointer(inner);
                for qualifier in qualifiers {
                    match &qualifier.node {
                        PointerQualifier::TypeQualifier(it) => ty = self.qualify(ty, &it.node),
                        PointerQualifier::Extension(it) => {
                            self.attributes(it, &mut declared.attributes)?
                        }
                    }
                }
                return Ok(ty);
            }
            DerivedDeclarator::Array(array) => {
                Kind::Array(inner, self.length(&array.node.size, inner, span, declared)?)
            }
            _ if matches!(self.tree.types.kind(inner), Kind::Array(..) | Kind::Function(..)) => {
                return Err(self.invalid(span, "a function cannot return an array or a function"));
            }
            DerivedDeclarator::Function(function) => {
                self.names.push(Default::default());
                let parameters = self.parameters(&function.node);
                self.names.pop();
                declared.parameters = parameters?;
                let types = declared
                    .parameters
                    .iter()
                    .map(|it| self.adjusted(it.ty).unqualified())
                    .collect();
                let list = (types, function.node.ellipsis == Ellipsis::Some);
                let prototype = (!function.node.parameters.is_empty())
                    .then(|| self.tree.types.parameters.insert_full(list).0);
                Kind::Function(inner.unqualified(), prototype)
            }
            DerivedDeclarator::KRFunction(names) => {
                let (ty, attributes) = (self.tree.types.int(), Attributes::default());
                let parameters = names.iter().map(|it| Declared {
                    name: it.node.name.clone(),
                    span: self.span(it.span),
                    ty,
                    attributes,
                    parameters: vec![],
                    length: None,
                });
                declared.parameters = parameters.collect();
                Kind::Function(inner.unqualified(), None)
            }
        };
        Ok(self.tree.types.intern(kind))
    }

    fn length(
        &mut self,
        size: &ArraySize,
        element: Type,
        span: Span,
        declared: &mut Declared,
    ) -> Result<Length> {
        let Some(stride) = self.tree.types.size(element) else {
            return Err(self.invalid(span, "the elements of this array have no known size"));
        };
        self.within_limits(element, span)?;
        let (ArraySize::VariableExpression(size) | ArraySize::StaticExpression(size)) = size else {
            return Ok(Length::Unknown);
        };
        let size = self.integer(size)?;
        let Some(count) = self.number(size) else {
            declared.length = Some(size);
            return Ok(Length::Variable);
        };
        let count = u64::try_from(count)
            .map_err(|_| self.invalid(span, "the length of this array is negative"))?;
        let largest = self.tree.types.largest();
        if count > largest / stride.max(1) {
            return Err(self.unsupported(span, &format!("an array of more than {largest} bytes")));
        }
        Ok(Length::Fixed(count))
    }

    fn parameters(&mut self, function: &FunctionDeclarator) -> Result<Vec<Declared>> {
        let mut all = vec![];
        for parameter in &function.parameters {
            let specifiers = self.specifiers(&parameter.node.specifiers)?;
            let mut declared = self.declarator(
                &specifiers,
                parameter.node.declarator.as_ref(),
                self.span(parameter.span),
            )?;
            self.attributes(&parameter.node.extensions, &mut declared.attributes)?;
            if declared.ty == Type::VOID && function.parameters.len() == 1 {
                break;
            }
            // A later parameter may use it for a length.
            let ty = self.adjusted(declared.ty);
            let object = self.tree.add_object(Object::new(&declared.name, ty, declared.span));
            self.bind(&declared.name, Symbol::Object(object, ty));
            all.push(declared);
        }
        Ok(all)
    }

    /// The type that a parameter has when it is declared as `ty`.
    pub(super) fn adjusted(&mut self, ty: Type) -> Type {
        match self.tree.types.kind(ty) {
            Kind::Array(element, _) => self.tree.types.pointer(element),
            Kind::Function(..) => self.tree.types.pointer(ty),
            _ => ty,
        }
    }

    /// Refuses to build on a type that is as deep as types may be, since they are walked by recursion.
    pub(super) fn within_limits(&self, ty: Type, span: Span) -> Result<()> {
        if self.tree.types.depth(ty) < MAX_NESTING {
            return Ok(());
        }
        Err(self.invalid(
            span,
            format!("this type nests deeper than the limit of {MAX_NESTING} levels"),
        ))
    }
}
