//! Linear constraints over integers or reals. What is not linear counts as an unknown of its own.

use std::collections::BTreeMap;

use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Signed, Zero};
use tenon_core::term::{Op, Sort, Term, Terms, Value};

/// A sum of multiples of terms, and a constant.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Linear {
    /// No factor is zero.
    pub factors: BTreeMap<Term, BigRational>,
    /// The constant.
    pub constant: BigRational,
}

/// What a constraint says of its sum.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Zero,
    NotZero,
    AtMostZero,
    BelowZero,
    MultipleOf(BigInt),
}

/// A relation on a sum whose terms all have one sort.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constraint {
    pub sum: Linear,
    pub relation: Relation,
    pub sort: Sort,
}

/// An integer or a real as a fraction.
pub fn rational(value: &Value) -> Option<BigRational> {
    match value {
        Value::Int(number) => Some(number.clone().into()),
        Value::Real(number) => Some((**number).clone()),
        _ => None,
    }
}

impl Linear {
    /// `root`, an integer or a real, multiplied out.
    pub fn of(terms: &Terms, root: Term) -> Self {
        // Users come after their operands in the arena, so the last term has its whole factor.
        let mut pending = BTreeMap::from([(root, BigRational::one())]);
        let mut sum = Self::default();
        while let Some((term, factor)) = pending.pop_last() {
            let node = terms.node(term);
            let number = node.operands().last().map_or(term, |&last| last);
            let number = terms.value(number).and_then(rational);
            let mut pass = |operand, factor| *pending.entry(operand).or_default() += factor;
            match (node.op, node.operands(), number) {
                _ if factor.is_zero() => {}
                (Op::Constant(_), _, Some(number)) => sum.constant += factor * number,
                (Op::Neg, &[a], _) => pass(a, -factor),
                (Op::Add | Op::Sub, &[a, b], _) => {
                    pass(b, if node.op == Op::Add { factor.clone() } else { -&factor });
                    pass(a, factor);
                }
                (Op::Mul, &[a, _], Some(number)) => pass(a, factor * number),
                (Op::Div, &[a, _], Some(number))
                    if node.sort == Sort::Real && !number.is_zero() =>
                {
                    pass(a, factor / number);
                }
                _ => _ = sum.factors.insert(term, factor),
            }
        }
        sum
    }

    /// The factor of `term`, which may be zero.
    pub fn factor(&self, term: Term) -> BigRational {
        self.factors.get(&term).cloned().unwrap_or_default()
    }

    /// Adds `times` times `other`.
    pub fn add(&mut self, other: &Self, times: &BigRational) {
        for (&term, factor) in &other.factors {
            *self.factors.entry(term).or_default() += factor * times;
        }
        self.factors.retain(|_, factor| !factor.is_zero());
        self.constant += &other.constant * times;
    }

    /// This sum, `times` times.
    pub fn times(&self, times: &BigRational) -> Self {
        let mut product = Self::default();
        product.add(self, times);
        product
    }

    /// The value of the sum, from those of its terms.
    pub fn value(&self, value: &mut impl FnMut(Term) -> Value) -> BigRational {
        let part = |(&term, factor)| rational(&value(term)).unwrap_or_default() * factor;
        self.factors.iter().map(part).sum::<BigRational>() + &self.constant
    }

    /// The sum as a term of `sort`, with what is subtracted last. For integers, all is whole.
    pub fn term(&self, terms: &mut Terms, sort: Sort) -> Term {
        let number = |terms: &mut Terms, number: BigRational| match sort {
            Sort::Int => terms.int(number.to_integer()),
            _ => terms.constant(Value::real(number)),
        };
        let mut parts: Vec<_> = self.factors.iter().collect();
        parts.sort_by_key(|(_, factor)| factor.is_negative());
        let mut constant = Some(&self.constant).filter(|it| !it.is_zero());
        let leads = parts.first().is_none_or(|(_, factor)| factor.is_negative());
        let mut sum = constant.take_if(|_| leads).map(|it| number(terms, it.clone()));
        for (&term, factor) in parts {
            let size = number(terms, factor.abs());
            let part = if factor.abs().is_one() { term } else { terms.mul(term, size) };
            sum = Some(match (sum, factor.is_negative()) {
                (None, false) => part,
                (None, true) => terms.apply(Op::Neg, &[part]),
                (Some(sum), false) => terms.add(sum, part),
                (Some(sum), true) => terms.sub(sum, part),
            });
        }
        let sum = sum.unwrap_or_else(|| terms.zero(sort));
        constant.map_or(sum, |constant| {
            let constant = number(terms, constant.clone());
            terms.add(sum, constant)
        })
    }
}

impl Constraint {
    /// `literal` as a constraint, if it compares integers or reals.
    pub fn of(terms: &Terms, literal: Term) -> Option<Self> {
        let negated = terms.node(literal).op == Op::Not;
        let node = terms.node(if negated { terms.node(literal).operands()[0] } else { literal });
        let &[a, b] = node.operands() else { return None };
        let (relation, a, b) = match (node.op, negated) {
            _ if !matches!(terms.sort(a), Sort::Int | Sort::Real) => return None,
            (Op::Eq, false) => (Relation::Zero, a, b),
            (Op::Eq, true) => (Relation::NotZero, a, b),
            (Op::Le, false) => (Relation::AtMostZero, a, b),
            (Op::Lt, false) => (Relation::BelowZero, a, b),
            (Op::Le, true) => (Relation::BelowZero, b, a),
            (Op::Lt, true) => (Relation::AtMostZero, b, a),
            _ => return None,
        };
        let mut sum = Linear::of(terms, a);
        sum.add(&Linear::of(terms, b), &-BigRational::one());
        Some(Self { sum, relation, sort: terms.sort(a) }.normalised())
    }

    /// The same constraint with the least whole factors, and with no strict bound on integers.
    #[must_use]
    pub fn normalised(mut self) -> Self {
        let numbers = self.sum.factors.values().chain([&self.sum.constant]);
        let common = numbers.fold(BigInt::one(), |common, number| common.lcm(number.denom()));
        if !common.is_one() {
            self.sum = self.sum.times(&common.clone().into());
        }
        if let Relation::MultipleOf(modulus) = &mut self.relation {
            *modulus *= common;
            let mut residues = self.sum.factors.values().map(|it| it.numer().mod_floor(modulus));
            if residues.find(|it| !it.is_zero()).is_some_and(|first| first * 2 > *modulus) {
                self.sum = self.sum.times(&-BigRational::one());
            }
            let numbers = self.sum.factors.values_mut().chain([&mut self.sum.constant]);
            numbers.for_each(|number| *number = number.numer().mod_floor(modulus).into());
            self.sum.factors.retain(|_, factor| !factor.is_zero());
            return self;
        }
        if self.sort == Sort::Int && self.relation == Relation::BelowZero {
            self.sum.constant += BigInt::one();
            self.relation = Relation::AtMostZero;
        }
        let Some(first) = self.sum.factors.values().next() else { return self };
        let divisor = self.sum.factors.values().fold(BigInt::ZERO, |all, it| all.gcd(it.numer()));
        let is_bound = matches!(self.relation, Relation::AtMostZero | Relation::BelowZero);
        let divisor = if first.is_negative() && !is_bound { -divisor } else { divisor };
        if !divisor.is_one() {
            self.sum = self.sum.times(&BigRational::from(divisor).recip());
        }
        if self.sort == Sort::Int && is_bound {
            self.sum.constant = self.sum.constant.ceil();
        } else if self.sort == Sort::Int && !self.sum.constant.is_integer() {
            self.sum = Linear { constant: BigRational::one(), ..Linear::default() };
        }
        self
    }

    /// A normalised constraint as a term, with the constant alone on the right.
    pub fn term(&self, terms: &mut Terms) -> Term {
        let left = Linear { constant: BigRational::zero(), ..self.sum.clone() };
        self.with_left(terms, &left)
    }

    /// A normalised constraint as a term that has `left`, a part of its sum, on one side.
    pub fn with_left(&self, terms: &mut Terms, left: &Linear) -> Term {
        let mut right = left.clone();
        right.add(&self.sum, &-BigRational::one());
        let flipped = left.factors.values().next().is_some_and(Signed::is_negative);
        let sign = if flipped { -BigRational::one() } else { BigRational::one() };
        let [left, right] = [left, &right].map(|it| it.times(&sign).term(terms, self.sort));
        let (low, high) = if flipped { (right, left) } else { (left, right) };
        match &self.relation {
            Relation::Zero => terms.equal(low, high),
            Relation::NotZero => {
                let same = terms.equal(low, high);
                terms.not(same)
            }
            Relation::AtMostZero => terms.le(low, high),
            Relation::BelowZero => terms.lt(low, high),
            Relation::MultipleOf(modulus) => {
                let (sum, modulus) = (self.sum.term(terms, self.sort), terms.int(modulus.clone()));
                let (remainder, zero) = (terms.apply(Op::Rem, &[sum, modulus]), terms.int(0));
                terms.equal(remainder, zero)
            }
        }
    }
}
