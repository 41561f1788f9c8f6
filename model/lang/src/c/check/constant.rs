//! The values of constant expressions and of macros.

use lang_c::ast::{Expression, ExternalDeclaration, Initializer};
use lang_c::span::Node;
use num_bigint::BigInt;
use tenon_core::term::{Op, Sort, Term, Value};

use super::{Checker, Result, parse};
use crate::c::arithmetic::{self, Outcome};
use crate::c::interface::Constant;
use crate::c::text::{Class, tokens};
use crate::c::tree::{ExprId, Form, Kind, Span, Symbol};
use crate::syntax::with_stack;

/// The most tokens in a macro that is tried as a number.
const LONGEST_MACRO: usize = 500;

impl Checker {
    pub(super) fn integer_constant(&mut self, written: &Node<Expression>) -> Result<BigInt> {
        self.unevaluated(|checker| {
            checker.integer(written).and_then(|it| checker.required_number(it))
        })
    }

    pub(super) fn required_number(&mut self, id: ExprId) -> Result<BigInt> {
        self.number(id).ok_or_else(|| self.invalid(self.span_of(id), "this is not a constant"))
    }

    /// The value of an integer expression, if it is constant.
    pub(super) fn number(&mut self, id: ExprId) -> Option<BigInt> {
        let (integer, term) = (self.tree.types.as_integer(self.ty(id))?, self.fold(id)?);
        let value = self.terms.value(term)?;
        if integer.signed { value.signed() } else { value.unsigned() }
    }

    /// Reads something that never runs, and so must leave no expressions behind.
    pub(super) fn unevaluated<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let (start, addressed) = (self.tree.expressions.len(), self.addressed.clone());
        let result = read(self);
        self.tree.expressions.truncate(start);
        self.addressed = addressed;
        result
    }

    /// Refuses the expressions from `start` on if a static initialiser cannot have them.
    pub(super) fn require_constants(&self, start: ExprId) -> Result<()> {
        let varies = |&id: &ExprId| match self.tree.expressions[id].form {
            Form::Load(place) => !self.ty(place).constant,
            Form::Call(..) | Form::Assign(..) | Form::Update(_) | Form::Statements(_) => true,
            _ => false,
        };
        // The functions of the library are read where they are named, and are not part of it.
        let library = self.addressed.values().map(|&it| self.tree.objects[it].expressions.clone());
        let own = |id: &ExprId| !library.clone().any(|it| it.contains(id));
        match (start..self.tree.expressions.len()).filter(varies).find(own) {
            Some(id) => {
                Err(self
                    .invalid(self.span_of(id), "a static variable needs a constant initialiser"))
            }
            None => Ok(()),
        }
    }

    fn fold(&mut self, id: ExprId) -> Option<Term> {
        let outcome = with_stack(|| self.outcome(id))?;
        (outcome.defined == Term::TRUE).then_some(outcome.value)
    }

    fn fold_truth(&mut self, id: ExprId) -> Option<bool> {
        let number = self.fold(id)?;
        Some(arithmetic::truth(&mut self.terms, number) == Term::TRUE)
    }

    fn outcome(&mut self, id: ExprId) -> Option<Outcome> {
        let (kind, target) = (self.kind(id), self.tree.types.target);
        let truth = match self.tree.expressions[id].form.clone() {
            Form::Constant(value) => return Some(self.terms.constant(value).into()),
            Form::Convert(operand) => {
                let numeric = |it: Kind| match it {
                    Kind::Pointer(_) => {
                        Some(self.tree.types.kind(self.tree.types.pointer_sized(false)))
                    }
                    _ => matches!(it, Kind::Integer(_) | Kind::Float(_)).then_some(it),
                };
                let (from, to, value) =
                    (numeric(self.kind(operand))?, numeric(kind)?, self.fold(operand)?);
                return Some(arithmetic::convert(&mut self.terms, value, from, to));
            }
            Form::Address(place) => {
                let address = self.numeric_address(place)?;
                return Some(self.terms.bits(target.pointer_bits(), address).into());
            }
            Form::Negate(operand) => {
                return self.fold(operand).map(|it| arithmetic::negate(&mut self.terms, it, kind));
            }
            Form::Complement(operand) => {
                return self.fold(operand).map(|it| self.terms.apply(Op::Not, &[it]).into());
            }
            Form::Binary(operator, a, b) if self.tree.types.is_arithmetic(self.ty(a)) => {
                let (kind, a, b) = (self.kind(a), self.fold(a)?, self.fold(b)?);
                let outcome = arithmetic::binary(&mut self.terms, operator, a, b, kind);
                if self.terms.sort(outcome.value) != Sort::Bool {
                    return Some(outcome);
                }
                outcome.value == Term::TRUE
            }
            Form::Conditional(test, a, b) => {
                let chosen = if self.fold_truth(test)? { a } else { b };
                return self.fold(chosen).map(Outcome::from);
            }
            Form::Not(operand) => !self.fold_truth(operand)?,
            Form::And(a, b) => self.fold_truth(a)? && self.fold_truth(b)?,
            Form::Or(a, b) => self.fold_truth(a)? || self.fold_truth(b)?,
            _ => return None,
        };
        Some(self.terms.bits(target.int_bits(), u8::from(truth)).into())
    }

    /// The address of a place behind a constant pointer, as in a hand-made `offsetof`.
    fn numeric_address(&mut self, place: ExprId) -> Option<BigInt> {
        match self.tree.expressions[place].form {
            Form::Deref(pointer) => {
                self.fold(pointer).and_then(|it| self.terms.value(it)?.unsigned())
            }
            Form::Member(base, offset, _) => {
                Some(with_stack(|| self.numeric_address(base))? + offset)
            }
            Form::Index(base, index) => Some(
                self.numeric_address(base)?
                    + self.number(index)? * self.tree.types.stride(self.ty(place)),
            ),
            _ => None,
        }
    }

    /// Adds the macros of this file that stand for numbers to the constants.
    pub(super) fn read_macros(&mut self) {
        self.site = Some(Span { source: self.source, ..Span::default() });
        for (name, text) in &self.tree.sources.clone()[self.source].macros {
            let value = self.unevaluated(|checker| checker.macro_value(text));
            self.tree.constants.extend(value.map(|value| Constant {
                name: name.clone(),
                value,
                enumeration: None,
            }));
        }
        self.site = None;
    }

    fn macro_value(&mut self, text: &str) -> Option<Value> {
        let words = tokens(text);
        if words.len() > LONGEST_MACRO || words.iter().any(|it| matches!(it.text, "{" | ";")) {
            return None;
        }
        let is_type = |name: &&str| matches!(self.lookup(name), Some(Symbol::Type(_)));
        let types =
            words.iter().filter(|it| it.class == Class::Word).map(|it| it.text).filter(is_type);
        let types: String = types.map(|name| format!("typedef int {name};")).collect();
        let unit = parse(format!("{types} int value = ({text});")).ok()?;
        let ExternalDeclaration::Declaration(last) = &unit.0.last()?.node else { return None };
        let Initializer::Expression(written) =
            &last.node.declarators.first()?.node.initializer.as_ref()?.node
        else {
            return None;
        };
        // A call in it must not declare a function.
        if words
            .windows(2)
            .any(|it| it[0].class == Class::Word && it[0].text != "sizeof" && it[1].text == "(")
        {
            return None;
        }
        let id = self.value(written).ok()?;
        match self.kind(id) {
            Kind::Float(_) => self.fold(id).and_then(|it| self.terms.value(it).cloned()),
            _ => self.number(id).map(Value::Int),
        }
    }
}
