//! Makes nodes, and the conversions that C leaves implicit.

use lang_c::ast::Expression;
use lang_c::span::Node;
use tenon_core::term::Precision;

use super::{Checker, Result};
use crate::c::tree::{BitField, Expr, ExprId, Form, Integer, Kind, Rank, STATIC, Span, Type};

impl Checker {
    pub(super) fn node(&mut self, form: Form, ty: Type, span: Span) -> Result<ExprId> {
        self.usable(ty, span)?;
        let has = |id: &ExprId| self.tree.expressions[*id].effects;
        let effects = match &form {
            Form::Object(_) | Form::Constant(_) | Form::SizeOf(_) => false,
            Form::Literal(object) => self.tree.objects[*object].scope != STATIC,
            Form::Assign(..) | Form::Update(_) | Form::Call(..) | Form::Statements(_) => true,
            Form::Deref(a)
            | Form::Member(a, ..)
            | Form::Load(a)
            | Form::Address(a)
            | Form::Convert(a)
            | Form::Negate(a)
            | Form::Complement(a)
            | Form::Not(a) => has(a),
            Form::Index(a, b) | Form::Binary(_, a, b) | Form::And(a, b) | Form::Or(a, b) => {
                has(a) || has(b)
            }
            Form::Conditional(a, b, c) => has(a) || has(b) || has(c),
            Form::Sequence(all) => all.iter().any(has),
        };
        self.tree.expressions.push(Expr { form, ty, span, effects });
        Ok(self.tree.expressions.len() - 1)
    }

    pub(super) fn usable(&self, ty: Type, span: Span) -> Result<()> {
        match self.tree.types.kind(self.tree.types.innermost(ty)) {
            Kind::Refused(what, _) => Err(self.unsupported(span, what)),
            _ => Ok(()),
        }
    }

    pub(super) fn size(&self, ty: Type, span: Span) -> Result<u64> {
        self.tree.types.size(ty).ok_or_else(|| {
            self.invalid(span, format!("`{}` has no known size", self.tree.text(span)))
        })
    }

    pub(super) fn is_place(&self, id: ExprId) -> bool {
        matches!(
            self.tree.expressions[id].form,
            Form::Object(_)
                | Form::Literal(_)
                | Form::Deref(_)
                | Form::Member(..)
                | Form::Index(..)
        )
    }

    pub(super) fn bit_field(&self, id: ExprId) -> Option<BitField> {
        if let Form::Member(_, _, bits) = self.tree.expressions[id].form { bits } else { None }
    }

    pub(super) fn value(&mut self, written: &Node<Expression>) -> Result<ExprId> {
        let id = self.expression(written)?;
        self.load(id)
    }

    pub(super) fn integer(&mut self, written: &Node<Expression>) -> Result<ExprId> {
        let id = self.value(written)?;
        self.expect(id, matches!(self.kind(id), Kind::Integer(_)), "an integer")
    }

    pub(super) fn condition(&mut self, written: &Node<Expression>) -> Result<ExprId> {
        let id = self.value(written)?;
        self.expect(id, self.tree.types.is_scalar(self.ty(id)), "a number or a pointer")
    }

    pub(super) fn expect(&self, id: ExprId, holds: bool, wanted: &str) -> Result<ExprId> {
        let span = self.span_of(id);
        if holds {
            Ok(id)
        } else {
            Err(self.invalid(span, format!("`{}` is not {wanted}", self.tree.text(span))))
        }
    }

    /// The value at a place; for an array or a function, its address.
    pub(super) fn load(&mut self, id: ExprId) -> Result<ExprId> {
        let Expr { ty, span, .. } = self.tree.expressions[id];
        match self.kind(id) {
            _ if !self.is_place(id) => Ok(id),
            Kind::Array(..) | Kind::Function(..) => {
                let pointer = self.adjusted(ty);
                self.node(Form::Address(id), pointer, span)
            }
            _ => {
                self.size(ty, span)?;
                let value = self.node(Form::Load(id), ty.unqualified(), span)?;
                self.converted(value, self.value_type(id))
            }
        }
    }

    /// The type of the value at a place. A narrow bit-field is an `int`, however it is declared.
    pub(super) fn value_type(&self, place: ExprId) -> Type {
        let (types, ty) = (&self.tree.types, self.ty(place).unqualified());
        match (self.bit_field(place), types.as_integer(ty)) {
            (Some(bits), _) if bits.width < types.target.int_bits() => types.int(),
            (Some(bits), Some(it)) if bits.width == types.target.int_bits() => {
                types.integer(Rank::Int, it.signed)
            }
            _ => ty,
        }
    }

    pub(super) fn converted(&mut self, id: ExprId, ty: Type) -> Result<ExprId> {
        if self.ty(id) == ty.unqualified() { Ok(id) } else { self.cast(id, ty, self.span_of(id)) }
    }

    /// As by assignment.
    pub(super) fn assigned(&mut self, id: ExprId, ty: Type) -> Result<ExprId> {
        self.expect(id, self.kind(id) != Kind::Void, "a value")?;
        self.converted(id, ty)
    }

    pub(super) fn cast(&mut self, mut id: ExprId, ty: Type, span: Span) -> Result<ExprId> {
        self.usable(ty, span)?;
        let types = &self.tree.types;
        let possible = match (self.kind(id), types.kind(ty)) {
            (_, Kind::Void) => true,
            (Kind::Record(_), Kind::Record(_)) => types.alike(self.ty(id), ty),
            (Kind::Integer(_) | Kind::Float(_), Kind::Integer(_) | Kind::Float(_)) => true,
            (Kind::Integer(_) | Kind::Pointer(_), Kind::Integer(_) | Kind::Pointer(_)) => true,
            _ => false,
        };
        self.expect(id, possible, "of a type that converts to the one needed here")?;
        // A constant address is told from one that may have come from a pointer.
        if self.tree.types.pointee(ty).is_some()
            && let Some(address) = self.number(id)
        {
            id = self.constant_of(address, self.ty(id), span);
        }
        self.node(Form::Convert(id), ty.unqualified(), span)
    }

    pub(super) fn promoted(&self, ty: Type) -> Type {
        let types = &self.tree.types;
        match types.as_integer(ty) {
            Some(it) if it.rank < Rank::Int => {
                types.integer(Rank::Int, it.signed || it.bits < types.target.int_bits())
            }
            Some(it) => types.integer(it.rank, it.signed),
            None => ty.unqualified(),
        }
    }

    pub(super) fn promote(&mut self, id: ExprId) -> Result<ExprId> {
        self.converted(id, self.promoted(self.ty(id)))
    }

    /// The type in which two numbers meet, by the usual arithmetic conversions.
    pub(super) fn common(&self, a: Type, b: Type) -> Option<Type> {
        let types = &self.tree.types;
        Some(match (types.kind(self.promoted(a)), types.kind(self.promoted(b))) {
            (Kind::Float(a), Kind::Float(b)) => types.float(Precision::max(a, b)),
            (Kind::Float(it), Kind::Integer(_)) | (Kind::Integer(_), Kind::Float(it)) => {
                types.float(it)
            }
            (Kind::Integer(a), Kind::Integer(b)) => {
                let (high, low): (Integer, Integer) =
                    if a.rank >= b.rank { (a, b) } else { (b, a) };
                types.integer(high.rank, high.signed && (low.signed || high.bits > low.bits))
            }
            _ => return None,
        })
    }
}
