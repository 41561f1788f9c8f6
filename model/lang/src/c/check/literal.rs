//! Numbers, characters and strings.

use lang_c::ast::{
    Constant, Float, FloatBase, FloatFormat, Integer, IntegerBase, IntegerSize, StringLiteral,
};
use lang_c::span::Node;
use num_bigint::BigInt;
use num_traits::ToPrimitive;
use tenon_core::term::{Precision, Value};

use super::{Checker, Result};
use crate::c::tree::{Expr, ExprId, Form, Kind, Length, Object, Rank, Span, Type};
use crate::syntax;

impl Checker {
    pub(super) fn literal(&mut self, constant: &Constant, span: Span) -> Result<ExprId> {
        match constant {
            Constant::Integer(Integer { suffix, .. }) if suffix.imaginary => {
                Err(self.unsupported(span, "`_Complex`"))
            }
            Constant::Integer(it) => self.integer_literal(it, span),
            Constant::Float(it) => self.float_literal(it, span),
            Constant::Character(text) => {
                let number = match self.unquote(text, span)?[..] {
                    [only] => i32::from(only as i8),
                    ref several => several.iter().fold(0, |all, &byte| all << 8 | i32::from(byte)),
                };
                Ok(self.int_constant(number, span))
            }
        }
    }

    fn integer_literal(&mut self, literal: &Integer, span: Span) -> Result<ExprId> {
        let radix = match literal.base {
            IntegerBase::Decimal => 10,
            IntegerBase::Octal => 8,
            IntegerBase::Hexadecimal => 16,
            IntegerBase::Binary => 2,
        };
        let least = match literal.suffix.size {
            IntegerSize::Int => Rank::Int,
            IntegerSize::Long => Rank::Long,
            IntegerSize::LongLong => Rank::LongLong,
        };
        let signs: &[bool] = match radix {
            _ if literal.suffix.unsigned => &[false],
            10 => &[true],
            _ => &[true, false],
        };
        let number =
            u64::from_str_radix(&format!("0{}", literal.number), radix).ok().map(BigInt::from);
        let typed =
            number.and_then(|it| Some((self.first_holding(least, signs, [&it].into_iter())?, it)));
        let (ty, number) =
            typed.ok_or_else(|| self.unsupported(span, "a number that fits no integer type"))?;
        Ok(self.constant_of(number, ty, span))
    }

    fn float_literal(&mut self, literal: &Float, span: Span) -> Result<ExprId> {
        let precision = match literal.suffix.format {
            _ if literal.suffix.imaginary => return Err(self.unsupported(span, "`_Complex`")),
            FloatFormat::Float => Precision::Single,
            FloatFormat::Double => Precision::Double,
            _ => return Err(self.unsupported(span, "`long double`")),
        };
        let number = match (&literal.base, precision) {
            (FloatBase::Decimal, Precision::Single) => {
                literal.number.parse::<f32>().ok().map(f64::from)
            }
            (FloatBase::Decimal, Precision::Double) => literal.number.parse().ok(),
            (FloatBase::Hexadecimal, _) => {
                let (tree, root, _) =
                    syntax::parse(&format!("0x{}", literal.number), syntax::Dialect::Acsl);
                if let syntax::Expr::Decimal { value, .. } = &tree[root] {
                    value.to_f64()
                } else {
                    None
                }
            }
        };
        let number = number.ok_or_else(|| self.invalid(span, "this is not a valid number"))?;
        self.node(
            Form::Constant(Value::float(precision, number)),
            self.tree.types.float(precision),
            span,
        )
    }

    pub(super) fn int_constant(&mut self, number: i32, span: Span) -> ExprId {
        self.constant_of(number, self.tree.types.int(), span)
    }

    /// A constant of an integer type.
    pub(super) fn constant_of(
        &mut self,
        number: impl Into<BigInt>,
        ty: Type,
        span: Span,
    ) -> ExprId {
        let width = self.tree.types.as_integer(ty).map_or(1, |it| it.bits);
        self.tree.expressions.push(Expr {
            form: Form::Constant(Value::bits(width, number)),
            ty,
            span,
            effects: false,
        });
        self.tree.expressions.len() - 1
    }

    /// The array of a string, which cannot be written although its type is not `const`.
    pub(super) fn string(&mut self, bytes: &[u8], span: Span) -> Result<ExprId> {
        let character = self.tree.types.integer(Rank::Plain, true);
        let ty =
            self.tree.types.intern(Kind::Array(character, Length::Fixed(bytes.len() as u64 + 1)));
        let object = self.tree.add_object(Object::new(
            &format!("\"{}\"", String::from_utf8_lossy(bytes)),
            ty,
            span,
        ));
        self.initialise(object, |checker, whole, parts| {
            checker.fill_with_bytes(whole, bytes, span, parts)
        })?;
        self.tree.objects[object].ty.constant = true;
        self.node(Form::Object(object), ty, span)
    }

    pub(super) fn string_bytes(&self, literal: &Node<StringLiteral>) -> Result<Vec<u8>> {
        let pieces = literal.node.iter().map(|it| self.unquote(it, self.span(literal.span)));
        Ok(pieces.collect::<Result<Vec<_>>>()?.concat())
    }

    fn unquote(&self, quoted: &str, span: Span) -> Result<Vec<u8>> {
        let [b'"' | b'\'', inner @ .., _] = quoted.trim_start_matches("u8").as_bytes() else {
            return Err(self.unsupported(span, "a wide character or string"));
        };
        let (mut bytes, mut rest) = (vec![], inner);
        while let [first, later @ ..] = rest {
            let (byte, length) = if *first == b'\\' { escape(later) } else { Some((*first, 0)) }
                .ok_or_else(|| self.unsupported(span, "this escape sequence"))?;
            bytes.push(byte);
            rest = &later[length..];
        }
        Ok(bytes)
    }
}

/// The byte that follows a backslash, and how long its spelling is.
fn escape(text: &[u8]) -> Option<(u8, usize)> {
    let number = |digits: &[u8], radix: u32, most: usize| {
        let length =
            digits.iter().take(most).take_while(|&&it| char::from(it).is_digit(radix)).count();
        Some((u8::from_str_radix(str::from_utf8(&digits[..length]).ok()?, radix).ok()?, length))
    };
    match *text.first()? {
        b'x' => number(&text[1..], 16, usize::MAX).map(|(byte, length)| (byte, length + 1)),
        b'0'..=b'7' => number(text, 8, 3),
        plain @ (b'\\' | b'\'' | b'"' | b'?') => Some((plain, 1)),
        letter => Some((7 + b"abtnvfr".iter().position(|&it| it == letter)? as u8, 1)),
    }
}
