//! Comparisons and choices, of scalars and of structured values.

use num_rational::BigRational;
use num_traits::ToPrimitive;
use tenon_core::program::Data;
use tenon_core::term::{Op, Precision, Sort, Term, Terms, Value};

use super::{Lowering, Scope};
use crate::syntax::{Binary, Comparison, Dialect, ExprId, Fault, Tree};

/// The type of a value for messages, such as "an array of 4".
pub fn describe(terms: &Terms, data: &Data) -> String {
    match data {
        Data::Scalar(term) => match terms.sort(*term) {
            Sort::Bool => "a condition",
            Sort::Real => "a real",
            Sort::Float(Precision::Single) => "a float",
            Sort::Float(Precision::Double) => "a double",
            _ => "an integer",
        }
        .to_owned(),
        Data::Enum(..) => "an enumeration".to_owned(),
        Data::Array(elements) => format!("an array of {}", elements.len()),
        Data::Record(fields) => {
            let names: Vec<_> = fields.iter().map(|it| it.0.as_str()).collect();
            format!("a record {{{}}}", names.join(", "))
        }
    }
}

impl<S: Scope> Lowering<'_, S> {
    pub(super) fn comparisons(
        &mut self,
        tree: &Tree,
        id: ExprId,
        first: ExprId,
        rest: &[(Binary, ExprId)],
    ) -> Result<Term, Fault> {
        use Comparison::*;
        let has = |wanted: &[Comparison]| {
            rest.iter().any(|it| matches!(it.0, Binary::Compare(op) if wanted.contains(&op)))
        };
        let mut left = self.value(tree, first)?;
        let of_truths = matches!(left, Data::Scalar(it) if self.terms().sort(it) == Sort::Bool);
        let turns = has(&[Less, AtMost]) && has(&[Greater, AtLeast]);
        if rest.len() > 1 && (of_truths || turns || has(&[Unequal])) {
            return Err(tree.fault(id, "this chain of comparisons is ambiguous; use `&&`"));
        }
        let mut all = Term::TRUE;
        for &(op, operand) in rest {
            let Binary::Compare(op) = op else { continue };
            let right = self.under(all, |it| it.value(tree, operand))?;
            let holds = self.under(all, |it| it.compare(op, &left, &right));
            let holds = holds.map_err(|message| tree.fault(id, message))?;
            all = self.terms().and(all, holds);
            left = right;
        }
        Ok(all)
    }

    /// Compares two values. Arrays and records can only be equal or unequal.
    pub fn compare(&mut self, op: Comparison, a: &Data, b: &Data) -> Result<Term, String> {
        match op {
            Comparison::Greater => self.compare(Comparison::Less, b, a),
            Comparison::AtLeast => self.compare(Comparison::AtMost, b, a),
            Comparison::Unequal => {
                let equal = self.compare(Comparison::Equal, a, b)?;
                Ok(self.terms().not(equal))
            }
            _ if op != Comparison::Equal && matches!(a, Data::Array(_) | Data::Record(_)) => {
                Err(format!("{} has no order", describe(self.terms(), a)))
            }
            _ => {
                let each = self.zip(a, b, &mut |it, a, b| it.compare_scalars(op, a, b))?;
                Ok(self.terms().all(each.leaves()))
            }
        }
    }

    /// `then` where `condition` holds, and elsewhere `otherwise`.
    pub fn choose(
        &mut self,
        condition: Term,
        then: &Data,
        otherwise: &Data,
    ) -> Result<Data, String> {
        self.zip(then, otherwise, &mut |it, a, b| {
            let (a, b) = it.balance(a, b)?;
            Ok(it.terms().ite(condition, a, b))
        })
    }

    /// Joins the scalars of two values of one shape; the result is laid out as `a`.
    pub fn zip(
        &mut self,
        a: &Data,
        b: &Data,
        join: &mut impl FnMut(&mut Self, Term, Term) -> Result<Term, String>,
    ) -> Result<Data, String> {
        let differ = |it: &mut Self| {
            format!("{} does not match {}", describe(it.terms(), b), describe(it.terms(), a))
        };
        match (a, b) {
            (Data::Enum(a, names), Data::Enum(b, others)) if names == others => {
                Ok(Data::Enum(join(self, *a, *b)?, names.clone()))
            }
            (Data::Scalar(a) | Data::Enum(a, _), Data::Scalar(b) | Data::Enum(b, _)) => {
                join(self, *a, *b).map(Data::Scalar)
            }
            (Data::Array(left), Data::Array(right)) if left.len() == right.len() => {
                let pairs = left.iter().zip(right);
                pairs.map(|(a, b)| self.zip(a, b, join)).collect::<Result<_, _>>().map(Data::Array)
            }
            (Data::Record(left), Data::Record(right)) if left.len() == right.len() => {
                let fields = left.iter().map(|(name, a)| {
                    let b = right.iter().find(|it| it.0 == *name).ok_or_else(|| differ(self))?;
                    Ok((name.clone(), self.zip(a, &b.1, join)?))
                });
                fields.collect::<Result<_, _>>().map(Data::Record)
            }
            _ => Err(differ(self)),
        }
    }

    /// `op` is `Equal`, `Less` or `AtMost`.
    fn compare_scalars(&mut self, op: Comparison, a: Term, b: Term) -> Result<Term, String> {
        let sorts = [a, b].map(|it| self.terms().sort(it));
        let (a, b) = match sorts {
            [Sort::Bool, Sort::Bool] if op == Comparison::Equal => (a, b),
            [Sort::Bool, Sort::Bool] if S::DIALECT == Dialect::Acsl => {
                (self.one_if(a), self.one_if(b))
            }
            [Sort::Bool, Sort::Bool] => return Err("conditions have no order".to_owned()),
            [Sort::Bool, _] | [_, Sort::Bool] => self.balance(a, b)?,
            _ => {
                let (left, right) = (self.comparand(a, b), self.comparand(b, a));
                if let Some(exactly) = self.compare_float(op, left, right) {
                    return Ok(exactly);
                }
                self.balance(left, right)?
            }
        };
        Ok(self.order(op, a, b))
    }

    /// `term` in the form that is cheapest to compare with `other`.
    fn comparand(&mut self, term: Term, other: Term) -> Term {
        let node = self.terms().node(term);
        match (node.op, node.sort) {
            (Op::ToReal, _) if self.terms().sort(other) != Sort::Real => node.operands()[0],
            (Op::ToReal, _)
                if matches!(self.terms().node(other).op, Op::ToReal | Op::Constant(_)) =>
            {
                node.operands()[0]
            }
            (Op::Constant(_), Sort::Real)
                if S::DIALECT == Dialect::Contract && self.is_float(other) =>
            {
                self.rounded(term, Precision::Double)
            }
            _ => term,
        }
    }

    /// Compares a float exactly with a constant, an integer or a real; nothing for other operands.
    fn compare_float(&mut self, op: Comparison, a: Term, b: Term) -> Option<Term> {
        let float_first = self.is_float(a) && (!self.is_float(b) || self.exact(b).is_some());
        let (float, other) = if float_first { (a, b) } else { (b, a) };
        let Sort::Float(precision) = self.terms().sort(float) else { return None };
        let ordered = |float, other| if float_first { (float, other) } else { (other, float) };
        if let Some(constant) = self.exact(other) {
            let (below, above) = neighbours(&constant, precision);
            let (op, bound) = match op {
                _ if below == above => (op, below),
                Comparison::Equal => return Some(Term::FALSE),
                _ => (Comparison::AtMost, if float_first { below } else { above }),
            };
            let (a, b) = ordered(float, self.terms().constant(Value::float(precision, bound)));
            return Some(self.order(op, a, b));
        }
        if self.is_float(other) {
            return None;
        }
        let from_bits = matches!(self.terms().node(other).op, Op::SignedToInt | Op::UnsignedToInt);
        if from_bits && self.width(other) <= f64::MANTISSA_DIGITS {
            let [a, b] = [a, b].map(|it| self.float(it, Precision::Double).ok());
            return Some(self.order(op, a?, b?));
        }
        let (a, b) = ordered(self.terms().apply(Op::ToReal, &[float]), self.real(other));
        let (finite, as_reals) = (self.is_finite(float), self.order(op, a, b));
        // NaN and the infinities compare with every number as they do with zero.
        let (a, b) = ordered(float, self.terms().zero(Sort::Float(precision)));
        let beyond = self.order(op, a, b);
        Some(self.terms().ite(finite, as_reals, beyond))
    }

    fn order(&mut self, op: Comparison, a: Term, b: Term) -> Term {
        match op {
            Comparison::Less => self.terms().lt(a, b),
            Comparison::AtMost => self.terms().le(a, b),
            _ => self.same(a, b),
        }
    }
}

/// The nearest floats that are at most and at least `number`.
fn neighbours(number: &BigRational, precision: Precision) -> (f64, f64) {
    let near = number.to_f64().unwrap_or(f64::NAN);
    let (down, near, up) = match precision {
        Precision::Double => (near.next_down(), near, near.next_up()),
        Precision::Single => {
            let near = near as f32;
            (near.next_down().into(), near.into(), near.next_up().into())
        }
    };
    match BigRational::from_float(near).map_or(near.total_cmp(&0.0), |it| it.cmp(number)) {
        std::cmp::Ordering::Less => (near, up),
        std::cmp::Ordering::Equal => (near, near),
        std::cmp::Ordering::Greater => (down, near),
    }
}
