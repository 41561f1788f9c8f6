//! Calls.

use lang_c::ast::{CallExpression, Expression};
use lang_c::span::Node;
use tenon_core::term::Precision;

use super::declarator::Declared;
use super::{Checker, Result};
use crate::c::tree::{ExprId, Form, Kind, STATIC, Span, Symbol, Type};

impl Checker {
    pub(super) fn call(&mut self, call: &CallExpression, span: Span) -> Result<ExprId> {
        let is_variable = |name| matches!(self.lookup(name), Some(Symbol::Object(_, ty)) if !self.tree.types.is_function(*ty));
        let callee = match &call.callee.node {
            Expression::Identifier(it) if !is_variable(&it.node.name) => {
                self.function_named(&it.node.name, span, true)?
            }
            _ => self.expression(&call.callee)?,
        };
        let callee = self.load(callee)?;
        let types = &self.tree.types;
        let Some(Kind::Function(result, prototype)) =
            types.pointee(self.ty(callee)).map(|it| types.kind(it))
        else {
            return self.expect(callee, false, "a function");
        };
        let (parameters, variadic) =
            prototype.map_or((vec![], true), |it| types.parameters[it].clone());
        if call.arguments.len() < parameters.len()
            || (call.arguments.len() > parameters.len() && !variadic)
        {
            let plural = if parameters.len() == 1 { "" } else { "s" };
            return Err(self.invalid(
                span,
                format!("this function takes {} argument{plural}", parameters.len()),
            ));
        }
        let mut arguments = vec![];
        for (position, written) in call.arguments.iter().enumerate() {
            let value = self.value(written)?;
            let passed = match self.kind(value) {
                Kind::Float(_) => self.tree.types.float(Precision::Double),
                _ => self.promoted(self.ty(value)),
            };
            arguments
                .push(self.assigned(value, parameters.get(position).copied().unwrap_or(passed))?);
        }
        if result != Type::VOID {
            self.size(result, span)?;
        }
        self.node(Form::Call(callee, arguments), result, span)
    }

    /// The function that `name` stands for. A call declares one that is not known.
    pub(super) fn function_named(
        &mut self,
        name: &str,
        span: Span,
        is_called: bool,
    ) -> Result<ExprId> {
        let declared = if let Some(&Symbol::Object(id, ty)) = self.lookup(name) {
            Some((id, ty))
        } else {
            None
        };
        let (object, ty) = match (self.provided(name, declared, span, is_called)?, declared) {
            (Some(object), _) => (object, self.tree.objects[object].ty),
            (None, Some(declared)) => declared,
            (None, None) => {
                let ty = self.tree.types.intern(Kind::Function(self.tree.types.int(), None));
                let (name, attributes) = (name.to_owned(), Default::default());
                (
                    self.linked(
                        &Declared { name, span, ty, attributes, parameters: vec![], length: None },
                        None,
                    )?,
                    ty,
                )
            }
        };
        self.node(Form::Object(object), ty, span)
    }

    /// An expression whose value is not used.
    pub(super) fn discarded(&mut self, written: &Node<Expression>) -> Result<ExprId> {
        if let Expression::Call(call) = &written.node
            && let Expression::Identifier(name) = &call.node.callee.node
            && let name @ ("memcpy" | "memset") = name.node.name.trim_start_matches("__builtin_")
            && !self.defined.contains(name)
            && self.scope != STATIC
        {
            let (span, start) = (self.span(written.span), self.tree.expressions.len());
            match self.as_assignment(name == "memcpy", &call.node.arguments, span) {
                Ok(Some(assignment)) => return Ok(assignment),
                _ => self.tree.expressions.truncate(start),
            }
        }
        let id = self.expression(written)?;
        if self.kind(id) == Kind::Void
            && let Form::Deref(pointer) = self.tree.expressions[id].form
        {
            return Ok(pointer);
        }
        self.load(id)
    }

    /// Copying or zeroing a whole value need not take it apart into bytes.
    fn as_assignment(
        &mut self,
        copies: bool,
        arguments: &[Node<Expression>],
        span: Span,
    ) -> Result<Option<ExprId>> {
        let [to, from, size] = arguments else { return Ok(None) };
        let (to, from, size) = (self.value(to)?, self.value(from)?, self.value(size)?);
        let Some(size) = self.number(size).and_then(|it| u64::try_from(it).ok()) else {
            return Ok(None);
        };
        let Some(target) = self.whole(to, size)?.filter(|&it| !self.ty(it).constant) else {
            return Ok(None);
        };
        let ty = self.ty(target).unqualified();
        let source = match self.number(from) {
            _ if copies => {
                self.whole(from, size)?.filter(|&it| self.tree.types.alike(self.ty(it), ty))
            }
            Some(byte) if byte.bits() == 0 => Some(self.temporary(ty, None, span)?),
            _ => None,
        };
        let Some(source) = source else { return Ok(None) };
        let value = self.node(Form::Load(source), ty, span)?;
        let assignment = self.node(Form::Assign(target, value), ty, span)?;
        self.cast(assignment, Type::VOID, span).map(Some)
    }

    /// The place of `size` bytes that `pointer` points to, if its type shows one.
    fn whole(&mut self, pointer: ExprId, size: u64) -> Result<Option<ExprId>> {
        let place = match (&self.tree.expressions[pointer].form, self.kind(pointer)) {
            (&Form::Address(place), _) => place,
            (_, Kind::Pointer(_)) => self.dereference(pointer, self.span_of(pointer))?,
            _ => return Ok(None),
        };
        Ok((self.tree.types.size(self.ty(place)) == Some(size)).then_some(place))
    }
}
