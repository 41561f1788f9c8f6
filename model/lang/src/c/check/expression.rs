//! Expressions other than operators and calls.

use lang_c::ast::{
    BlockItem, CompoundLiteral, ConditionalExpression, Expression, GenericAssociation,
    GenericSelection, Identifier, MemberExpression, MemberOperator, OffsetMember,
    OffsetOfExpression, Statement,
};
use lang_c::span::Node;
use num_bigint::BigInt;

use super::{Checker, Result};
use crate::c::tree::{
    ExprId, Field, Form, Kind, Length, NOWHERE, Object, Span, Stmt, Symbol, Type,
};
use crate::syntax::{did_you_mean, with_stack};

impl Checker {
    /// A place or a value.
    pub(super) fn expression(&mut self, written: &Node<Expression>) -> Result<ExprId> {
        let span = self.span(written.span);
        with_stack(|| match &written.node {
            Expression::Identifier(it) => self.identifier(&it.node.name, span),
            Expression::Constant(it) => self.literal(&it.node, span),
            Expression::StringLiteral(it) => self.string(&self.string_bytes(it)?, span),
            Expression::GenericSelection(it) => self.generic(&it.node, span),
            Expression::Member(it) => self.member(&it.node, span),
            Expression::Call(it) => self.call(&it.node, span),
            Expression::CompoundLiteral(it) => self.compound_literal(&it.node, span),
            Expression::SizeOfTy(it) => {
                self.type_name(&it.node.0).and_then(|ty| self.size_of(ty, span))
            }
            Expression::SizeOfVal(it) => self.size_of_value(&it.node.0, span),
            Expression::AlignOf(it) => {
                let ty = self.type_name(&it.node.0)?;
                self.usable(ty, span)?;
                Ok(self.count(self.tree.types.align(ty), span))
            }
            Expression::UnaryOperator(it) => self.unary(&it.node, span),
            Expression::Cast(it) => {
                let (ty, value) =
                    (self.type_name(&it.node.type_name)?, self.value(&it.node.expression)?);
                self.cast(value, ty, span)
            }
            Expression::BinaryOperator(it) => self.binary(&it.node, span),
            Expression::Conditional(it) => self.conditional(&it.node, span),
            Expression::Comma(all) => {
                let all = all.iter().map(|it| self.value(it)).collect::<Result<Vec<_>>>()?;
                let ty = all.last().map_or(Type::VOID, |&it| self.ty(it));
                self.node(Form::Sequence(all), ty, span)
            }
            Expression::OffsetOf(it) => self.offset_of(&it.node, span),
            Expression::VaArg(_) => Err(self.unsupported(span, "`va_arg`")),
            Expression::Statement(it) => self.statements(it, span),
        })
    }

    fn identifier(&mut self, name: &str, span: Span) -> Result<ExprId> {
        match self.lookup(name).cloned() {
            Some(Symbol::Object(_, ty)) if self.tree.types.is_function(ty) => {
                self.function_named(name, span, false)
            }
            Some(Symbol::Object(object, ty)) => self.node(Form::Object(object), ty, span),
            Some(Symbol::Enumerator(number, ty)) => Ok(self.constant_of(number, ty, span)),
            _ if matches!(name, "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__") => {
                self.string(self.tree.objects[self.body.function].name.clone().as_bytes(), span)
            }
            _ => {
                let hint = did_you_mean(name, self.names.iter().flat_map(|it| it.keys()));
                Err(self.invalid(span, format!("`{name}` is not declared{hint}")))
            }
        }
    }

    fn member(&mut self, access: &MemberExpression, span: Span) -> Result<ExprId> {
        let mut place = self.expression(&access.expression)?;
        if access.operator.node == MemberOperator::Indirect {
            let pointer = self.load(place)?;
            place = self.dereference(
                pointer,
                Span { focus: self.span(access.operator.span).focus, ..span },
            )?;
        } else if !self.is_place(place) && self.tree.types.record(self.ty(place)).is_some() {
            place = self.temporary(self.ty(place), Some(place), span)?;
        }
        for (_, field) in self.member_path(self.ty(place), &access.identifier)? {
            place = self.node(Form::Member(place, field.offset, field.bits), field.ty, span)?;
        }
        Ok(place)
    }

    pub(super) fn member_path(
        &self,
        ty: Type,
        name: &Node<Identifier>,
    ) -> Result<Vec<(usize, Field)>> {
        let (span, name, types) = (self.span(name.span), &name.node.name, &self.tree.types);
        self.usable(ty, span)?;
        types.member(ty, name).ok_or_else(|| {
            let hint = did_you_mean(
                name,
                types.record(ty).iter().flat_map(|it| &it.fields).map(|it| &it.name),
            );
            self.invalid(span, format!("there is no member `{name}` here{hint}"))
        })
    }

    fn compound_literal(&mut self, literal: &CompoundLiteral, span: Span) -> Result<ExprId> {
        let ty = self.type_name(&literal.type_name)?;
        let object = self.tree.add_object(Object {
            scope: self.scope,
            ..Object::new(&self.tree.text(span), ty, span)
        });
        self.initialise(object, |checker, whole, parts| {
            checker.fill_from_list(whole, &literal.initializer_list, parts)
        })?;
        self.node(Form::Literal(object), self.tree.objects[object].ty, span)
    }

    fn count(&mut self, number: u64, span: Span) -> ExprId {
        self.constant_of(number, self.tree.types.pointer_sized(false), span)
    }

    fn size_of(&mut self, ty: Type, span: Span) -> Result<ExprId> {
        self.usable(ty, span)?;
        let size = if ty == Type::VOID { 1 } else { self.size(ty, span)? };
        Ok(self.count(size, span))
    }

    fn size_of_value(&mut self, operand: &Node<Expression>, span: Span) -> Result<ExprId> {
        let found = self.unevaluated(|checker| {
            checker.expression(operand).map(|it| checker.tree.expressions[it].clone())
        })?;
        match (found.form, self.tree.types.kind(found.ty)) {
            (Form::Object(array), Kind::Array(_, Length::Variable)) => {
                self.node(Form::SizeOf(array), self.tree.types.pointer_sized(false), span)
            }
            _ => self.size_of(found.ty, span),
        }
    }

    fn offset_of(&mut self, written: &OffsetOfExpression, span: Span) -> Result<ExprId> {
        let (mut ty, mut offset) = (self.type_name(&written.type_name)?, BigInt::ZERO);
        let first = OffsetMember::Member(written.designator.node.base.clone());
        for step in
            [&first].into_iter().chain(written.designator.node.members.iter().map(|it| &it.node))
        {
            match (step, self.tree.types.kind(ty)) {
                (OffsetMember::Member(name), _) => {
                    for (_, field) in self.member_path(ty, name)? {
                        (ty, offset) = (field.ty, offset + field.offset);
                    }
                }
                (OffsetMember::Index(index), Kind::Array(element, _)) => {
                    (ty, offset) = (
                        element,
                        offset + self.integer_constant(index)? * self.tree.types.stride(element),
                    );
                }
                _ => return Err(self.invalid(span, "this names no member")),
            }
        }
        Ok(self.constant_of(offset, self.tree.types.pointer_sized(false), span))
    }

    fn generic(&mut self, selection: &GenericSelection, span: Span) -> Result<ExprId> {
        let ty = self
            .unevaluated(|checker| checker.value(&selection.expression).map(|it| checker.ty(it)))?;
        let is_enumerated = self.tree.types.as_integer(ty).filter(|it| it.enumeration.is_some());
        let base = is_enumerated.map(|it| self.tree.types.integer(it.rank, it.signed));
        let mut chosen = None;
        for association in &selection.associations {
            match &association.node {
                GenericAssociation::Default(it) => chosen = chosen.or(Some(it)),
                GenericAssociation::Type(Node { node, .. }) => {
                    if [Some(ty), base].contains(&Some(self.type_name(&node.type_name)?)) {
                        chosen = Some(&node.expression);
                    }
                }
            }
        }
        self.expression(chosen.ok_or_else(|| self.invalid(span, "no association has this type"))?)
    }

    fn conditional(&mut self, written: &ConditionalExpression, span: Span) -> Result<ExprId> {
        let test = self.condition(&written.condition)?;
        let (a, b) = (self.value(&written.then_expression)?, self.value(&written.else_expression)?);
        let ty = match (self.kind(a), self.kind(b)) {
            (Kind::Void, _) | (_, Kind::Void) => Type::VOID,
            (Kind::Pointer(first), Kind::Pointer(second)) => {
                let is_void = |it: Type| it.unqualified() == Type::VOID;
                let second_leads = self.is_null(a) || (is_void(second) && !self.is_null(b));
                let to = if second_leads {
                    second.qualified_like(first)
                } else {
                    first.qualified_like(second)
                };
                self.tree.types.pointer(to)
            }
            (_, Kind::Pointer(_)) => self.ty(b),
            _ => self.common(self.ty(a), self.ty(b)).unwrap_or(self.ty(a)),
        };
        let form = Form::Conditional(test, self.converted(a, ty)?, self.converted(b, ty)?);
        self.node(form, ty, span)
    }

    fn is_null(&mut self, pointer: ExprId) -> bool {
        let Form::Convert(operand) = self.tree.expressions[pointer].form else { return false };
        self.kind(pointer) == Kind::Pointer(Type::VOID)
            && self.number(operand).is_some_and(|it| it.bits() == 0)
    }

    /// GCC's `({ ...; value; })`. The value is kept in a variable outside the block.
    fn statements(&mut self, written: &Node<Statement>, span: Span) -> Result<ExprId> {
        let (Statement::Compound(items), true) = (&written.node, self.body.function != NOWHERE)
        else {
            return Err(self.invalid(span, "statements cannot stand here"));
        };
        let has_value = matches!(items.last(), Some(Node { node: BlockItem::Statement(it), .. }) if matches!(it.node, Statement::Expression(Some(_)) | Statement::Labeled(_)));
        let (outer, mut kept) = (self.scope, None);
        let block = self.block(|checker, list| {
            checker.items(items, checker.span(written.span), list)?;
            if let (true, Some(Stmt::Expression(last))) = (has_value, list.last_mut())
                && checker.ty(*last) != Type::VOID
            {
                let ty = checker.ty(*last);
                let object = checker
                    .tree
                    .add_object(Object { scope: outer, ..Object::new("value", ty, span) });
                let place = checker.node(Form::Object(object), ty, span)?;
                (*last, kept) = (checker.node(Form::Assign(place, *last), ty, span)?, Some(place));
            }
            Ok(())
        })?;
        let form = Form::Statements(self.add_list(vec![block]));
        let statements = self.node(form, Type::VOID, span)?;
        let Some(place) = kept else { return Ok(statements) };
        let value = self.load(place)?;
        self.node(Form::Sequence(vec![statements, value]), self.ty(value), span)
    }
}
