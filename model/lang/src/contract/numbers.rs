//! Arithmetic, and the conversions between integers, reals and floats.

use num_rational::BigRational;
use num_traits::ToPrimitive;
use tenon_core::term::{Op, Precision, Sort, Term, Value};

use super::{Lowering, Scope};
use crate::syntax::{Binary, Dialect};

/// Constants beyond this many bits are refused, since products of them grow without limit.
const MAX_CONSTANT_BITS: u64 = 1 << 16;

impl<S: Scope> Lowering<'_, S> {
    /// An arithmetic or bitwise operator on two numbers.
    pub fn arithmetic(&mut self, op: Binary, a: Term, b: Term) -> Result<Term, String> {
        let (a, b) = match S::DIALECT {
            Dialect::Acsl if self.is_float(a) || self.is_float(b) => (self.real(a), self.real(b)),
            _ => self.balance(a, b)?,
        };
        let sort = self.terms().sort(a);
        if matches!(op, Binary::Divide | Binary::Remainder) && !self.is_float(a) {
            let zero = self.is_zero(b);
            let nonzero = self.terms().not(zero);
            self.require(nonzero);
        }
        let result = match (op, sort) {
            (Binary::Add, _) => self.terms().add(a, b),
            (Binary::Subtract, _) => self.terms().sub(a, b),
            (Binary::Multiply, _) => self.terms().mul(a, b),
            (Binary::Divide, Sort::Int) => self.terms().apply(Op::SignedDiv, &[a, b]),
            (Binary::Divide, _) => self.terms().apply(Op::Div, &[a, b]),
            (Binary::Remainder, Sort::Int) => self.terms().apply(Op::SignedRem, &[a, b]),
            (Binary::ShiftLeft | Binary::ShiftRight, Sort::Int) => self.shift(op, a, b)?,
            (Binary::BitAnd, Sort::Int) => self.bitwise(Op::And, a, b),
            (Binary::BitOr, Sort::Int) => self.bitwise(Op::Or, a, b),
            (Binary::BitXor, Sort::Int) => self.bitwise(Op::Xor, a, b),
            _ => return Err("this operator takes only integers".to_owned()),
        };
        match self.exact(result) {
            Some(it) if it.numer().bits().max(it.denom().bits()) > MAX_CONSTANT_BITS => {
                Err(format!("this constant has more than {MAX_CONSTANT_BITS} bits"))
            }
            _ => Ok(result),
        }
    }

    /// A number as a real. It is undefined for NaN and the infinities.
    pub fn real(&mut self, number: Term) -> Term {
        if self.is_float(number) {
            let finite = self.is_finite(number);
            self.require(finite);
        }
        match self.terms().sort(number) {
            Sort::Real => number,
            _ => self.terms().apply(Op::ToReal, &[number]),
        }
    }

    /// The float nearest to a number, unless that is a real which is not constant.
    pub fn float(&mut self, number: Term, precision: Precision) -> Result<Term, String> {
        let node = self.terms().node(number);
        let source = match (node.op, node.sort) {
            (Op::Constant(_), Sort::Real) => return Ok(self.rounded(number, precision)),
            (Op::ToReal | Op::SignedToInt, _) => node.operands()[0],
            (Op::UnsignedToInt, _) => {
                let width = self.width(number);
                self.terms().resize(node.operands()[0], width, false)
            }
            (_, Sort::Real) => {
                return Err("a real does not mix with a float; use `real(x)` on the float".into());
            }
            _ => number,
        };
        Ok(self.terms().apply(Op::ToFloat(precision), &[source]))
    }

    /// Two scalars in one sort, by the usual conversions of C; a decimal constant is a `double`.
    pub(super) fn balance(&mut self, a: Term, b: Term) -> Result<(Term, Term), String> {
        use Sort::{Bool, Float, Real};
        let precision = match (self.terms().sort(a), self.terms().sort(b)) {
            (left, right) if left == right => return Ok((a, b)),
            (Bool, _) | (_, Bool) if S::DIALECT == Dialect::Contract => {
                return Err("a condition does not mix with a number".to_owned());
            }
            (Bool, _) => {
                let a = self.one_if(a);
                return self.balance(a, b);
            }
            (_, Bool) => return self.balance(b, a).map(|(b, a)| (a, b)),
            (Float(_), Float(_)) => Precision::Double,
            _ if S::DIALECT == Dialect::Acsl => return Ok((self.real(a), self.real(b))),
            (Float(_), Real) | (Real, Float(_)) => Precision::Double,
            (Float(precision), _) | (_, Float(precision)) => precision,
            _ => return Ok((self.real(a), self.real(b))),
        };
        Ok((self.float(a, precision)?, self.float(b, precision)?))
    }

    /// The float nearest to a real constant.
    pub(super) fn rounded(&mut self, constant: Term, precision: Precision) -> Term {
        let nearest = self.exact(constant).and_then(|exact| exact.to_f64()).unwrap_or(f64::NAN);
        self.terms().constant(Value::float(precision, nearest))
    }

    /// The value of a finite constant.
    pub(super) fn exact(&mut self, term: Term) -> Option<BigRational> {
        match self.terms().value(term)? {
            Value::Int(number) => Some(number.clone().into()),
            Value::Real(number) => Some((**number).clone()),
            Value::Float(_, bits) => BigRational::from_float(f64::from_bits(*bits)),
            _ => None,
        }
    }

    pub(super) fn is_float(&mut self, term: Term) -> bool {
        matches!(self.terms().sort(term), Sort::Float(_))
    }

    /// Whether a number is neither NaN nor infinite.
    pub fn is_finite(&mut self, number: Term) -> Term {
        let terms = self.terms();
        let Sort::Float(precision) = terms.sort(number) else { return Term::TRUE };
        let infinity = terms.constant(Value::float(precision, f64::INFINITY));
        let magnitude = terms.apply(Op::Abs, &[number]);
        terms.lt(magnitude, infinity)
    }

    pub(super) fn is_zero(&mut self, number: Term) -> Term {
        let sort = self.terms().sort(number);
        let zero = self.terms().zero(sort);
        self.same(number, zero)
    }

    /// Equality of two scalars of one sort; IEEE's for floats.
    pub(super) fn same(&mut self, a: Term, b: Term) -> Term {
        let op = if self.is_float(a) { Op::FloatEq } else { Op::Eq };
        self.terms().apply(op, &[a, b])
    }

    pub(super) fn one_if(&mut self, truth: Term) -> Term {
        let terms = self.terms();
        let (one, zero) = (terms.int(1), terms.int(0));
        terms.ite(truth, one, zero)
    }
}
