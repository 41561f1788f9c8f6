//! The types and values of expressions. Numbers and truths convert as they do in C.

use num_bigint::BigInt;
use tenon_core::program::Standing;
use tenon_core::term::{Op, Precision, Sort, Term, Value};

use super::Lowering;
use super::action::{Hazard, Run, Runner, Scope, Slot};
use crate::bip::fault::Fallible;
use crate::bip::resolve::{DataType, FLOAT};
use crate::bip::tree::{Declaration, Expr, Name, Operator, Site};
use crate::syntax::with_stack;

const DIVISION: Hazard = Hazard::runtime("division", "the divisor is not zero", Standing::Checked);
const BITWISE: Hazard =
    Hazard::runtime("bitwise", "the operands fit in 64 bits", Standing::Essential);

/// A term, or nothing for a string or a value of an external type.
pub type Computed = Option<Term>;

impl<'a> Lowering<'a, '_> {
    /// The value of a constant or an argument.
    pub(super) fn fixed(
        &mut self,
        scope: Scope,
        value: &Expr,
        ty: DataType,
        site: Site,
    ) -> Fallible<Slot> {
        let mut run = Run::default();
        let Some(value) = self.runner(scope, &mut run).value_as(value, ty, site)? else {
            return Ok(Slot::Opaque);
        };
        if let Some(check) = run.checks.first() {
            return Err(check
                .site
                .fault(format!("this has no value unless {}", check.hazard.claim)));
        }
        match self.terms().value(value) {
            Some(_) => Ok(Slot::Fixed(value)),
            None => Err(site.fault("this needs a value that is known before the system runs")),
        }
    }

    pub(super) fn integer(&mut self, scope: Scope, value: &Expr, site: Site) -> Fallible<BigInt> {
        let known = match self.fixed(scope, value, Some(Sort::Int), site)? {
            Slot::Fixed(term) => self.terms().value(term).and_then(Value::signed),
            _ => None,
        };
        known.ok_or_else(|| site.fault("this needs an integer"))
    }

    /// A constant as a literal: of the type named `ty`, if one is given.
    pub(super) fn literal(&mut self, value: &Expr, ty: Option<&str>, site: Site) -> Fallible<Expr> {
        let scope = Scope::of_package(0);
        let ty = match ty {
            Some(ty) => self.library.data_type(0, &Name { text: ty.to_owned(), site })?,
            None => {
                let value = self.runner(scope, &mut Run::default()).value(value)?;
                value.map(|it| self.terms().sort(it))
            }
        };
        let Slot::Fixed(term) = self.fixed(scope, value, ty, site)? else {
            return Ok(value.clone());
        };
        match self.terms().value(term) {
            Some(Value::Bool(truth)) => Ok(Expr::Bool(*truth)),
            Some(Value::Int(number)) => Ok(Expr::Int(number.clone())),
            Some(&Value::Float(_, bits)) if f64::from_bits(bits).is_finite() => {
                Ok(Expr::Float(f64::from_bits(bits)))
            }
            _ => Err(site.fault("this needs a finite value")),
        }
    }

    fn constant(&mut self, home: usize, name: &Name) -> Fallible<Slot> {
        let (home, constant) = self.library.one(home, name, "variable", |it| match it {
            Declaration::Constant(constant) => Some(constant),
            _ => None,
        })?;
        let key = (home, &*constant.name.text);
        if let Some(known) = self.constants.get(&key) {
            return known.ok_or_else(|| name.fault("is defined by itself"));
        }
        let Some(ty) = self.library.data_type(home, &constant.ty)? else { return Ok(Slot::Opaque) };
        let value =
            constant.value.as_ref().ok_or_else(|| name.fault("has no value in the model"))?;
        name.site.within_nesting(self.depth)?;
        self.constants.insert(key, None);
        self.depth += 1;
        let slot = self.fixed(Scope::of_package(home), value, Some(ty), constant.name.site)?;
        self.depth -= 1;
        self.constants.insert(key, Some(slot));
        Ok(slot)
    }
}

impl Runner<'_, '_, '_> {
    pub fn slot(&mut self, name: &Name) -> Fallible<Slot> {
        (self.scope.local)(&name.text)
            .map_or_else(|| self.lowering.constant(self.scope.home, name), Ok)
    }

    pub fn value(&mut self, expr: &Expr) -> Fallible<Computed> {
        let terms = self.lowering.terms();
        Ok(match expr {
            Expr::Bool(truth) => Some(terms.bool(*truth)),
            Expr::Int(number) => Some(terms.int(number.clone())),
            Expr::Float(number) => Some(terms.constant(Value::float(Precision::Double, *number))),
            Expr::Text(_) => None,
            Expr::Name(name) => match with_stack(|| self.slot(name))? {
                Slot::Variable(var) | Slot::Shown(var) => {
                    self.run
                        .unset
                        .get(&var)
                        .into_iter()
                        .for_each(|it| self.lowering.assume_zero(it));
                    Some(self.current(var))
                }
                Slot::Fixed(value) => Some(value),
                Slot::Opaque => None,
            },
            Expr::Call(name, arguments) => with_stack(|| self.call(name, arguments, true))?,
            Expr::Prefix(operator, inner) => with_stack(|| self.prefix(*operator, inner))?,
            Expr::Chain(first, rest) => with_stack(|| {
                let first = self.value(first)?;
                rest.iter().try_fold(first, |left, (it, right)| self.binary(*it, left, right))
            })?,
        })
    }

    /// The value of `expr`, for a variable of the type `ty` at `site`.
    pub fn value_as(&mut self, expr: &Expr, ty: DataType, site: Site) -> Fallible<Computed> {
        let value = self.value(expr)?;
        ty.map(|sort| self.convert(value, sort, site)).transpose()
    }

    pub fn convert(&mut self, value: Computed, sort: Sort, site: Site) -> Fallible<Term> {
        match sort {
            Sort::Bool => self.truth(value, site),
            Sort::Int => self.integer(value, site),
            _ => self.number(value, true, site),
        }
    }

    pub fn condition(&mut self, expr: &Expr) -> Fallible<Term> {
        let value = self.value(expr)?;
        self.truth(value, expr.site().unwrap_or_default())
    }

    pub fn truth(&mut self, value: Computed, site: Site) -> Fallible<Term> {
        if let Some(truth) = value.filter(|_| self.is(value, Sort::Bool)) {
            return Ok(truth);
        }
        let number = self.number(value, false, site)?;
        let terms = self.lowering.terms();
        let zero = terms.zero(terms.sort(number));
        let op = if terms.sort(number) == FLOAT { Op::FloatEq } else { Op::Eq };
        let is_zero = terms.apply(op, &[number, zero]);
        Ok(terms.not(is_zero))
    }

    fn is(&self, value: Computed, sort: Sort) -> bool {
        value.is_some_and(|it| self.lowering.program.terms.sort(it) == sort)
    }

    /// `value` as an integer, unless it is a float or a `float` is asked for.
    fn number(&mut self, value: Computed, float: bool, site: Site) -> Fallible<Term> {
        let refusal = "a string or a value of an external type is not supported here";
        let (mut value, terms) = (value.ok_or_else(|| site.fault(refusal))?, self.lowering.terms());
        if terms.sort(value) == Sort::Bool {
            let (one, zero) = (terms.int(1), terms.int(0));
            value = terms.ite(value, one, zero);
        }
        let widens = float && terms.sort(value) == Sort::Int;
        Ok(if widens { terms.apply(Op::ToFloat(Precision::Double), &[value]) } else { value })
    }

    fn integer(&mut self, value: Computed, site: Site) -> Fallible<Term> {
        if self.is(value, FLOAT) {
            return Err(site.fault("this needs an `int`, but is given a `float`"));
        }
        self.number(value, false, site)
    }

    fn prefix(&mut self, operator: Operator, inner: &Expr) -> Fallible<Computed> {
        let (Operator { symbol, site }, Some(value)) = (operator, self.value(inner)?) else {
            return self.external_operator(operator, 1);
        };
        let (op, operand) = match symbol {
            "!" => (Op::Not, self.truth(Some(value), site)?),
            "-" => (Op::Neg, self.number(Some(value), false, site)?),
            "+" => return self.number(Some(value), false, site).map(Some),
            _ => {
                let (number, terms) = (self.integer(Some(value), site)?, self.lowering.terms());
                let one = terms.int(1);
                (Op::Neg, terms.add(number, one))
            }
        };
        Ok(Some(self.lowering.terms().apply(op, &[operand])))
    }

    fn binary(&mut self, operator: Operator, left: Computed, right: &Expr) -> Fallible<Computed> {
        let Operator { symbol, site } = operator;
        if let "&&" | "||" = symbol {
            let (outer, left) = (self.path, self.truth(left, site)?);
            let terms = self.lowering.terms();
            let (op, goes_on) =
                if symbol == "&&" { (Op::And, left) } else { (Op::Or, terms.not(left)) };
            self.path = terms.and(outer, goes_on);
            let right = self.value(right)?;
            self.path = outer;
            let right = self.truth(right, site)?;
            return Ok(Some(self.lowering.terms().apply(op, &[left, right])));
        }
        let right = self.value(right)?;
        let (Some(a), Some(b)) = (left, right) else { return self.external_operator(operator, 2) };
        let truths = self.is(left, Sort::Bool) && self.is(right, Sort::Bool);
        let float = self.is(left, FLOAT) || self.is(right, FLOAT);
        let [a, b] = match symbol {
            "==" | "!=" | "&" | "|" | "^" if truths => [a, b],
            "%" | "&" | "|" | "^" => [self.integer(left, site)?, self.integer(right, site)?],
            _ => [self.number(left, float, site)?, self.number(right, float, site)?],
        };
        let op = match symbol {
            "+" => Op::Add,
            "-" => Op::Sub,
            "*" => Op::Mul,
            "/" if float => Op::Div,
            "/" => Op::SignedDiv,
            "%" => Op::SignedRem,
            "<" | ">" => Op::Lt,
            "<=" | ">=" => Op::Le,
            "==" | "!=" if float => Op::FloatEq,
            "==" | "!=" => Op::Eq,
            "&" => Op::And,
            "|" => Op::Or,
            "^" => Op::Xor,
            _ => return Err(site.fault(format!("there is no operator `{symbol}`"))),
        };
        match op {
            Op::And | Op::Or | Op::Xor if !truths => {
                return Ok(Some(self.bitwise(op, [a, b], site)));
            }
            Op::SignedDiv | Op::SignedRem => {
                let not_zero = self.truth(Some(b), site)?;
                self.check(&DIVISION, site, not_zero);
            }
            _ => {}
        }
        let terms = self.lowering.terms();
        let value = terms.apply(op, &if symbol.starts_with('>') { [b, a] } else { [a, b] });
        Ok(Some(if symbol == "!=" { terms.not(value) } else { value }))
    }

    fn bitwise(&mut self, op: Op, operands: [Term; 2], site: Site) -> Term {
        let terms = self.lowering.terms();
        let fit = operands.map(|it| terms.within(it, i64::MIN, i64::MAX));
        let bits = operands.map(|it| terms.apply(Op::IntToBits(64), &[it]));
        let (fit, result) = (terms.all(fit), terms.apply(op, &bits));
        self.check(&BITWISE, site, fit);
        self.lowering.terms().to_int(result, true)
    }
}

impl Expr {
    /// Where it is, unless it is a literal.
    fn site(&self) -> Option<Site> {
        match self {
            Self::Name(name) | Self::Call(name, _) => Some(name.site),
            Self::Prefix(operator, _) => Some(operator.site),
            Self::Chain(_, rest) => rest.first().map(|it| it.0.site),
            _ => None,
        }
    }
}
