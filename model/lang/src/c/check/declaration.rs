//! Declarations of variables, types and prototypes, and their linking across files.

use lang_c::ast::{
    Declaration, Extension, Initializer, StaticAssert, StorageClassSpecifier as Storage,
};
use lang_c::span::Node;

use super::declarator::Declared;
use super::{Checker, Fault, Result};
use crate::c::tree::{
    Definition, Kind, Length, Linkage, Object, ObjectId, STATIC, Stmt, Symbol, Type,
};

impl Checker {
    /// Reads `declaration`, and adds what it does at run time to `list`.
    pub(super) fn declaration(
        &mut self,
        declaration: &Node<Declaration>,
        list: &mut Vec<Stmt>,
    ) -> Result<()> {
        let specifiers = self.specifiers(&declaration.node.specifiers)?;
        for Node { node: item, span } in &declaration.node.declarators {
            let declared =
                self.declarator(&specifiers, Some(&item.declarator), self.span(*span))?;
            let initialiser = item.initializer.as_ref();
            let renamed = item
                .declarator
                .node
                .extensions
                .iter()
                .any(|it| matches!(it.node, Extension::AsmLabel(_)));
            match &specifiers.storage {
                Some(Storage::Typedef) => {
                    let mut ty = self.of_fixed_size(declared.ty);
                    if declared.attributes.aligned != 0
                        && declared.attributes.aligned != self.tree.types.align(ty)
                    {
                        ty = self.refused(ty, "a `typedef` that changes alignment");
                    }
                    self.bind(&declared.name, Symbol::Type(ty));
                }
                storage if self.tree.types.is_function(declared.ty) => {
                    let function = self.linked(&declared, storage.as_ref())?;
                    self.prototype(function, &declared, declaration.span.start)?;
                }
                _ if renamed => {
                    return Err(self.unsupported(declared.span, "an `asm` label on a variable"));
                }
                storage if self.scope == STATIC || *storage == Some(Storage::Extern) => {
                    let object = self.linked(&declared, storage.as_ref())?;
                    if initialiser.is_some() || *storage != Some(Storage::Extern) {
                        self.define_static(object, &declared, initialiser)?;
                    }
                }
                Some(Storage::Static) => {
                    let object = self.add_variable(&declared, true)?;
                    self.define_static(object, &declared, initialiser)?;
                }
                _ => list.push(Stmt::Declare(self.automatic(&declared, initialiser)?)),
            }
        }
        Ok(())
    }

    pub(super) fn static_assert(&mut self, assertion: &Node<StaticAssert>) -> Result<()> {
        if self.integer_constant(&assertion.node.expression)?.bits() != 0 {
            return Ok(());
        }
        let message = assertion.node.message.node.concat();
        Err(self
            .invalid(self.span(assertion.span), format!("the static assertion {message} fails")))
    }

    /// Declares a variable without linkage in the current scope.
    pub(super) fn add_variable(
        &mut self,
        declared: &Declared,
        is_static: bool,
    ) -> Result<ObjectId> {
        let Declared { name, ty, span, .. } = declared;
        if !name.is_empty() && self.declared_here(name).is_some() {
            return Err(self.invalid(*span, format!("`{name}` is declared twice")));
        }
        let scope = if is_static { STATIC } else { self.scope };
        let object = self.tree.add_object(Object { scope, ..Object::new(name, *ty, *span) });
        self.bind(name, Symbol::Object(object, *ty));
        Ok(object)
    }

    fn automatic(
        &mut self,
        declared: &Declared,
        initialiser: Option<&Node<Initializer>>,
    ) -> Result<ObjectId> {
        self.usable(declared.ty, declared.span)?;
        let object = self.add_variable(declared, false)?;
        match (self.tree.types.kind(declared.ty), declared.length, initialiser) {
            (Kind::Array(_, Length::Variable), Some(length), None) => {
                self.tree.objects[object].definition = Definition::Sized(length);
                return Ok(object);
            }
            (_, _, Some(initialiser)) => self.initialise_variable(object, declared, initialiser)?,
            _ => {}
        }
        self.size(self.tree.objects[object].ty, declared.span).map(|_| object)
    }

    fn initialise_variable(
        &mut self,
        object: ObjectId,
        declared: &Declared,
        initialiser: &Node<Initializer>,
    ) -> Result<()> {
        self.initialise(object, |checker, whole, parts| checker.fill(whole, initialiser, parts))?;
        if matches!(self.tree.types.kind(declared.ty), Kind::Array(_, Length::Unknown)) {
            self.bind(&declared.name, Symbol::Object(object, self.tree.objects[object].ty));
        }
        Ok(())
    }

    fn define_static(
        &mut self,
        id: ObjectId,
        declared: &Declared,
        initialiser: Option<&Node<Initializer>>,
    ) -> Result<()> {
        if matches!(self.tree.types.kind(declared.ty), Kind::Array(_, Length::Variable)) {
            return Err(self.invalid(
                declared.span,
                format!("the length of `{}` is not constant", declared.name),
            ));
        }
        let object = &self.tree.objects[id];
        let tentative = match &object.definition {
            Definition::None => true,
            Definition::Value(parts) => parts.is_empty() && (initialiser.is_some() || object.weak),
            _ => false,
        };
        if !tentative && (initialiser.is_none() && !object.weak || !self.replaces(id, declared)?) {
            return Ok(());
        }
        let object = &mut self.tree.objects[id];
        (object.definition, object.span, object.weak) =
            (Definition::Value(vec![]), declared.span, declared.attributes.weak);
        let Some(initialiser) = initialiser else { return Ok(()) };
        let (start, scope) =
            (self.tree.expressions.len(), std::mem::replace(&mut self.scope, STATIC));
        let outcome = self.initialise_variable(id, declared, initialiser);
        self.scope = scope;
        self.postpone(id, outcome)?;
        self.require_constants(start)
    }

    /// Whether a second definition takes the place of the first.
    pub(super) fn replaces(&self, id: ObjectId, declared: &Declared) -> Result<bool> {
        let first = &self.tree.objects[id];
        match declared.attributes.weak || declared.attributes.inline {
            true => Ok(false),
            false if first.weak => Ok(true),
            false => {
                let message = format!(
                    "`{}` is defined already, at {}",
                    first.name,
                    self.tree.position(first.span).short()
                );
                Err(self.invalid(declared.span, message))
            }
        }
    }

    /// Keeps what is not supported in a definition for when that is needed.
    pub(super) fn postpone(&mut self, object: ObjectId, outcome: Result<()>) -> Result<()> {
        let Err(Fault { diagnostic, unsupported: true }) = outcome else { return outcome };
        let object = &mut self.tree.objects[object];
        (object.definition, object.expressions) = (Definition::Refused(diagnostic), 0..0);
        Ok(())
    }

    /// The object with linkage that `declared` names, which is made if it is new.
    pub(super) fn linked(
        &mut self,
        declared: &Declared,
        storage: Option<&Storage>,
    ) -> Result<ObjectId> {
        let Declared { name, span, mut ty, attributes, .. } = declared.clone();
        let private = storage == Some(&Storage::Static);
        let earlier = match self.names[0].get(&name) {
            Some(Symbol::Object(id, _)) => Some(*id),
            Some(_) if self.names.len() == 1 => {
                return Err(self.invalid(span, format!("`{name}` is declared twice")));
            }
            _ => self.externals.get(&name).copied().filter(|_| !private),
        };
        let id = earlier.unwrap_or_else(|| {
            let linkage = if private { Linkage::Internal } else { Linkage::External };
            let id = self.tree.add_object(Object { linkage, ..Object::new(&name, ty, span) });
            self.externals.extend((!private).then(|| (name.clone(), id)));
            id
        });
        let known = self.tree.objects[id].ty;
        if !self.agree(known, ty) {
            let first = self.tree.position(self.tree.objects[id].span).short();
            return Err(
                self.invalid(span, format!("`{name}` is declared with another type at {first}"))
            );
        }
        let is_complete = |ty| {
            self.tree.types.size(ty).is_some()
                || matches!(self.tree.types.kind(ty), Kind::Function(_, Some(_)))
        };
        match (is_complete(known), is_complete(ty)) {
            (false, true) => self.tree.objects[id].ty = ty,
            (true, false) if self.names[0].contains_key(&name) => ty = known,
            _ => {}
        }
        let object = &mut self.tree.objects[id];
        // One file may see as `const` what another changes.
        object.ty.constant &= ty.constant;
        object.noreturn |= attributes.noreturn;
        self.bind(&name, Symbol::Object(id, ty));
        Ok(id)
    }

    /// Calls convert what they pass, so any two functions agree.
    fn agree(&self, a: Type, b: Type) -> bool {
        let types = &self.tree.types;
        match (types.kind(a), types.kind(b)) {
            (Kind::Array(a, Length::Unknown), Kind::Array(b, _))
            | (Kind::Array(a, _), Kind::Array(b, Length::Unknown)) => types.alike(a, b),
            (Kind::Record(_), Kind::Record(_)) if types.size(a).and(types.size(b)).is_none() => {
                true
            }
            _ => types.alike(a, b),
        }
    }

    /// An array that is defined, but never given a length, has one element.
    pub(super) fn complete_tentative_arrays(&mut self) {
        for object in &mut self.tree.objects {
            if let (Kind::Array(element, Length::Unknown), Definition::Value(_)) =
                (self.tree.types.kind(object.ty), &object.definition)
            {
                object.ty = self.tree.types.intern(Kind::Array(element, Length::Fixed(1)));
            }
        }
    }
}
