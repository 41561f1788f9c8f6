//! Unary and binary operators.

use lang_c::ast::{
    BinaryOperator, BinaryOperatorExpression, UnaryOperator, UnaryOperatorExpression,
};

use super::{Checker, Result};
use crate::c::tree::{ExprId, Form, Kind, Length, Operator, Span, Type, Update};

impl Checker {
    pub(super) fn unary(
        &mut self,
        written: &UnaryOperatorExpression,
        span: Span,
    ) -> Result<ExprId> {
        use UnaryOperator::*;
        let span = Span { focus: self.span(written.operator.span).focus, ..span };
        match &written.operator.node {
            step @ (PostIncrement | PostDecrement | PreIncrement | PreDecrement) => {
                let (target, one) =
                    (self.expression(&written.operand)?, self.int_constant(1, span));
                let operator = if matches!(step, PostIncrement | PreIncrement) {
                    Operator::Add
                } else {
                    Operator::Sub
                };
                self.update(
                    target,
                    operator,
                    one,
                    matches!(step, PostIncrement | PostDecrement),
                    span,
                )
            }
            Address => {
                let place = self.expression(&written.operand)?;
                self.expect(
                    place,
                    self.is_place(place) && self.bit_field(place).is_none(),
                    "something with an address",
                )?;
                let to = self.of_fixed_size(self.ty(place));
                let ty = self.tree.types.pointer(to);
                self.node(Form::Address(place), ty, span)
            }
            Indirection => self.value(&written.operand).and_then(|it| self.dereference(it, span)),
            Negate => self
                .condition(&written.operand)
                .and_then(|it| self.node(Form::Not(it), self.tree.types.int(), span)),
            Complement => {
                let operand = self.integer(&written.operand).and_then(|it| self.promote(it))?;
                self.node(Form::Complement(operand), self.ty(operand), span)
            }
            sign @ (Plus | Minus) => {
                let operand = self.value(&written.operand).and_then(|it| self.promote(it))?;
                self.expect(operand, self.tree.types.is_arithmetic(self.ty(operand)), "a number")?;
                self.node(
                    if *sign == Plus { Form::Convert(operand) } else { Form::Negate(operand) },
                    self.ty(operand),
                    span,
                )
            }
        }
    }

    pub(super) fn dereference(&mut self, pointer: ExprId, span: Span) -> Result<ExprId> {
        let to = self.tree.types.pointee(self.ty(pointer));
        self.expect(pointer, to.is_some(), "a pointer")?;
        self.node(Form::Deref(pointer), to.unwrap_or(Type::VOID), span)
    }

    pub(super) fn binary(
        &mut self,
        written: &BinaryOperatorExpression,
        span: Span,
    ) -> Result<ExprId> {
        let span = Span { focus: self.span(written.operator.span).focus, ..span };
        let sign = &written.operator.node;
        if matches!(sign, BinaryOperator::LogicalAnd | BinaryOperator::LogicalOr) {
            let (a, b) = (self.condition(&written.lhs)?, self.condition(&written.rhs)?);
            let form =
                if *sign == BinaryOperator::LogicalAnd { Form::And(a, b) } else { Form::Or(a, b) };
            return self.node(form, self.tree.types.int(), span);
        }
        let (left, right) = (self.expression(&written.lhs)?, self.expression(&written.rhs)?);
        if *sign == BinaryOperator::Index {
            return self.element(left, right, span);
        }
        let right = self.load(right)?;
        match operator(sign) {
            Some((operator, true)) => self.update(left, operator, right, false, span),
            Some((operator, false)) => {
                self.load(left).and_then(|left| self.operate(operator, left, right, span))
            }
            None => {
                let ty = self.modifiable(left)?;
                let form = Form::Assign(left, self.assigned(right, ty)?);
                self.node(form, ty, span).and_then(|it| self.converted(it, self.value_type(left)))
            }
        }
    }

    /// An array with a length is indexed within it; anything else is reached through a pointer.
    fn element(&mut self, left: ExprId, right: ExprId, span: Span) -> Result<ExprId> {
        let (base, index) =
            if matches!(self.kind(left), Kind::Integer(_)) { (right, left) } else { (left, right) };
        let index = self.load(index)?;
        self.expect(index, matches!(self.kind(index), Kind::Integer(_)), "an integer")?;
        if let Kind::Array(element, Length::Fixed(1..) | Length::Variable) = self.kind(base) {
            return self.node(Form::Index(base, index), element, span);
        }
        let pointer = self.load(base)?;
        self.expect(
            pointer,
            matches!(self.kind(pointer), Kind::Pointer(_)),
            "an array or a pointer",
        )?;
        self.operate(Operator::Add, pointer, index, span).and_then(|it| self.dereference(it, span))
    }

    fn operate(&mut self, operator: Operator, a: ExprId, b: ExprId, span: Span) -> Result<ExprId> {
        let types = &self.tree.types;
        let (int, difference) = (types.int(), types.pointer_sized(true));
        let (form, ty) = match (self.kind(a), self.kind(b)) {
            (Kind::Integer(_), Kind::Pointer(_)) if operator == Operator::Add => {
                return self.operate(operator, b, a, span);
            }
            (Kind::Pointer(to), Kind::Pointer(_)) if operator == Operator::Sub => {
                self.steppable(to, span)?;
                (Form::Binary(operator, a, b), difference)
            }
            (Kind::Pointer(_), Kind::Pointer(_)) if operator.compares() => {
                (Form::Binary(operator, a, b), int)
            }
            (Kind::Pointer(_), Kind::Integer(_)) if operator.compares() => {
                (Form::Binary(operator, a, self.converted(b, self.ty(a))?), int)
            }
            (Kind::Integer(_), Kind::Pointer(_)) if operator.compares() => {
                (Form::Binary(operator, self.converted(a, self.ty(b))?, b), int)
            }
            _ => {
                let (working, b) = self.balance(operator, self.ty(a), b, span)?;
                (
                    Form::Binary(operator, self.converted(a, working)?, b),
                    if operator.compares() { int } else { working },
                )
            }
        };
        self.node(form, ty, span)
    }

    /// The type that `operator` works in, and its right operand as it needs it.
    fn balance(
        &mut self,
        operator: Operator,
        left: Type,
        right: ExprId,
        span: Span,
    ) -> Result<(Type, ExprId)> {
        use Operator::*;
        let integers = matches!(
            (self.tree.types.kind(left), self.kind(right)),
            (Kind::Integer(_), Kind::Integer(_))
        );
        let working = match (operator, self.tree.types.kind(left), self.kind(right)) {
            (Add | Sub, Kind::Pointer(to), Kind::Integer(_)) => {
                return self.steppable(to, span).map(|()| (left, right));
            }
            (ShiftLeft | ShiftRight, ..) if integers => {
                return Ok((self.promoted(left), self.promote(right)?));
            }
            (ShiftLeft | ShiftRight | Rem | And | Or | Xor, ..) if !integers => None,
            _ => self.common(left, self.ty(right)),
        };
        let working = working.ok_or_else(|| {
            self.invalid(span, "this operator does not take operands of these types")
        })?;
        Ok((working, self.converted(right, working)?))
    }

    fn steppable(&self, to: Type, span: Span) -> Result<()> {
        self.usable(to, span)?;
        match self.tree.types.size(to) {
            _ if to.unqualified() == Type::VOID => Ok(()),
            Some(1..) => Ok(()),
            _ => Err(self.invalid(span, "what this points to has no known size")),
        }
    }

    fn update(
        &mut self,
        target: ExprId,
        operator: Operator,
        operand: ExprId,
        yields_old: bool,
        span: Span,
    ) -> Result<ExprId> {
        let ty = self.modifiable(target)?;
        let (working, operand) = self.balance(operator, self.value_type(target), operand, span)?;
        let update = self.node(
            Form::Update(Update { target, operator, operand, working, yields_old }),
            ty,
            span,
        )?;
        self.converted(update, self.value_type(target))
    }

    fn modifiable(&self, place: ExprId) -> Result<Type> {
        let ty = self.ty(place);
        let whole =
            self.tree.types.size(ty).is_some() && !matches!(self.kind(place), Kind::Array(..));
        self.expect(
            place,
            self.is_place(place) && whole && !ty.constant,
            "something that can be assigned to",
        )?;
        Ok(ty.unqualified())
    }
}

/// The operator, and whether it assigns too.
fn operator(sign: &BinaryOperator) -> Option<(Operator, bool)> {
    use BinaryOperator::*;
    let operator = match sign {
        Multiply | AssignMultiply => Operator::Mul,
        Divide | AssignDivide => Operator::Div,
        Modulo | AssignModulo => Operator::Rem,
        Plus | AssignPlus => Operator::Add,
        Minus | AssignMinus => Operator::Sub,
        ShiftLeft | AssignShiftLeft => Operator::ShiftLeft,
        ShiftRight | AssignShiftRight => Operator::ShiftRight,
        BitwiseAnd | AssignBitwiseAnd => Operator::And,
        BitwiseXor | AssignBitwiseXor => Operator::Xor,
        BitwiseOr | AssignBitwiseOr => Operator::Or,
        Less => Operator::Less,
        Greater => Operator::Greater,
        LessOrEqual => Operator::AtMost,
        GreaterOrEqual => Operator::AtLeast,
        Equals => Operator::Equal,
        NotEquals => Operator::Unequal,
        Index | LogicalAnd | LogicalOr | Assign => return None,
    };
    let assigns = matches!(
        sign,
        AssignMultiply
            | AssignDivide
            | AssignModulo
            | AssignPlus
            | AssignMinus
            | AssignShiftLeft
            | AssignShiftRight
            | AssignBitwiseAnd
            | AssignBitwiseXor
            | AssignBitwiseOr
    );
    Some((operator, assigns))
}
