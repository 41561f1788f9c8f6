//! Terms as contract expressions.

use num_traits::Signed;
use tenon_core::term::{Op, Precision, Sort, Term, Terms, Value, Var};

/// A term that nests deeper is of no use to a reader.
const DEEPEST: usize = 200;

/// How tightly a text binds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Choice,
    Implication,
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Prefix,
    Atom,
}

/// Writes terms whose variables are named as a contract names them.
pub struct Printer<'a> {
    /// The arena.
    pub terms: &'a Terms,
    /// The name, if any, for the constant that a term is compared with.
    pub member: &'a dyn Fn(Term, &Value) -> Option<String>,
}

impl Printer<'_> {
    /// That `then` holds where all of `when` does, as an operand of `&&` unless it `is_alone`.
    /// There is no text if contracts lack one of the operators.
    pub fn implication(&self, when: &[Term], then: Term, is_alone: bool) -> Option<String> {
        let least = match (when, is_alone) {
            ([], true) => Level::Choice,
            ([], false) => Level::And,
            _ => Level::Or,
        };
        let conclusion = self.operand(then, least, 0)?;
        let premise = self.joined(when, " && ", Level::And, 0)?;
        Some(match (when.is_empty(), is_alone) {
            (true, _) => conclusion,
            (false, true) => format!("{premise} ==> {conclusion}"),
            (false, false) => format!("({premise} ==> {conclusion})"),
        })
    }

    fn joined(&self, parts: &[Term], by: &str, level: Level, depth: usize) -> Option<String> {
        let parts = parts.iter().map(|&part| self.operand(part, level, depth));
        Some(parts.collect::<Option<Vec<_>>>()?.join(by))
    }

    fn operand(&self, term: Term, least: Level, depth: usize) -> Option<String> {
        let (text, level) = (depth < DEEPEST).then(|| self.text(term, depth + 1))??;
        Some(if level < least { format!("({text})") } else { text })
    }

    fn text(&self, term: Term, depth: usize) -> Option<(String, Level)> {
        use Level::*;
        let (terms, node) = (self.terms, self.terms.node(term));
        let at = |term, level| self.operand(term, level, depth);
        let call = |name, a| Some((format!("{name}({})", at(a, Choice)?), Atom));
        let infix = |a, sign, b, level, right| {
            Some((format!("{} {sign} {}", at(a, level)?, at(b, right)?), level))
        };
        match (node.op, node.operands()) {
            (Op::Constant(_), _) => constant(terms.value(term)?),
            (Op::Var(var), _) => Some((terms.variable(var).name.clone(), Atom)),
            _ if matches!(node.sort, Sort::Bits(_)) => None,
            (Op::Not, &[a]) if terms.node(a).op == Op::And => {
                let mut parts = terms.flatten(Op::And, a);
                parts.sort_by_key(|&part| self.last_variable(part));
                let denied = self.negation(parts.pop()?, depth)?.0;
                Some((
                    format!("{} ==> {denied}", self.joined(&parts, " && ", And, depth)?),
                    Implication,
                ))
            }
            (Op::Not, &[a]) => self.negation(a, depth),
            (Op::And, _) => {
                Some((self.joined(&terms.flatten(Op::And, term), " && ", And, depth)?, And))
            }
            (Op::Or, &[a, b]) => {
                let mut orders = [(a, b), (b, a)].into_iter();
                if let Some((a, b)) = orders.find(|it| terms.node(it.0).op == Op::Not) {
                    let premise = terms.node(a).operands()[0];
                    return Some((format!("{} ==> {}", at(premise, Or)?, at(b, Or)?), Implication));
                }
                Some((self.joined(&terms.flatten(Op::Or, term), " || ", Comparison, depth)?, Or))
            }
            (Op::Ite, &[test, a, b]) => {
                let order = terms.node(test);
                let picked = [("min", [a, b]), ("max", [b, a])]
                    .into_iter()
                    .find(|it| order.operands() == it.1);
                if let Some((name, _)) =
                    picked.filter(|_| order.op == Op::Lt && node.sort == Sort::Int)
                {
                    return Some((format!("{name}({}, {})", at(b, Choice)?, at(a, Choice)?), Atom));
                }
                Some((format!("{} ? {} : {}", at(test, Or)?, at(a, Or)?, at(b, Or)?), Choice))
            }
            (Op::Neg, &[a]) => Some((format!("-{}", at(a, Atom)?), Prefix)),
            (Op::Add, &[a, b]) => match terms.value(b).and_then(Value::signed) {
                Some(number) if number.is_negative() => {
                    Some((format!("{} - {}", at(a, Sum)?, -number), Sum))
                }
                _ if matches!(node.sort, Sort::Float(_)) => infix(a, "+", b, Sum, Product),
                _ if terms.node(b).op == Op::Add => infix(b, "+", a, Sum, Sum),
                _ => infix(a, "+", b, Sum, Sum),
            },
            (Op::Sub, &[a, b]) => infix(a, "-", b, Sum, Product),
            (Op::Mul, &[a, b]) if terms.value(b).is_some() => infix(b, "*", a, Product, Prefix),
            (Op::Mul, &[a, b]) => infix(a, "*", b, Product, Prefix),
            (Op::Div | Op::Rem, &[a, b]) if node.sort == Sort::Int => {
                let (a, b) = (at(a, Product)?, at(b, Prefix)?);
                let remainder = format!("({a} % {b} + abs({b})) % {b}");
                let quotient = format!("({a} - {remainder}) / {b}");
                Some((if node.op == Op::Rem { remainder } else { quotient }, Product))
            }
            (Op::Div | Op::SignedDiv, &[a, b]) => infix(a, "/", b, Product, Prefix),
            (Op::SignedRem, &[a, b]) => infix(a, "%", b, Product, Prefix),
            (Op::Abs, &[a]) => call("abs", a),
            (Op::ToReal, &[a]) => call("real", a),
            (Op::ToFloat(Precision::Single), &[a]) => call("float", a),
            (Op::ToFloat(Precision::Double), &[a]) => call("double", a),
            _ => self.comparison(term, true, depth),
        }
    }

    fn negation(&self, term: Term, depth: usize) -> Option<(String, Level)> {
        match self.terms.node(term) {
            node if node.op == Op::Not => {
                Some((self.operand(node.operands()[0], Level::Or, depth)?, Level::Or))
            }
            _ => (self.comparison(term, false, depth)).or_else(|| {
                Some((format!("!{}", self.operand(term, Level::Prefix, depth)?), Level::Prefix))
            }),
        }
    }

    fn last_variable(&self, term: Term) -> Option<Var> {
        self.terms.variables_in([term]).into_iter().max()
    }

    /// That the comparison `term` has this `truth`, with its last variable on the left.
    fn comparison(&self, term: Term, truth: bool, depth: usize) -> Option<(String, Level)> {
        let (terms, node) = (self.terms, self.terms.node(term));
        let &[a, b] = node.operands() else { return None };
        let is_float = matches!(terms.sort(a), Sort::Float(_));
        let signs = match (node.op, truth) {
            (Op::Eq | Op::Lt | Op::Le, false) if is_float => return None,
            (Op::Eq | Op::FloatEq, true) => ["==", "=="],
            (Op::Eq | Op::FloatEq, false) => ["!=", "!="],
            (Op::Lt, true) => ["<", ">"],
            (Op::Le, true) => ["<=", ">="],
            (Op::Lt, false) => [">=", "<="],
            (Op::Le, false) => [">", "<"],
            _ => return None,
        };
        let last = |side| self.last_variable(side);
        let (a, sign, b) = if last(a) >= last(b) { (a, signs[0], b) } else { (b, signs[1], a) };
        let at = |term, level| self.operand(term, level, depth);
        let is_zero = terms.value(b) == Some(&Value::zero(Sort::Int));
        let left = match terms.node(a).operands() {
            // Both kinds of remainder are zero together.
            &[dividend, divisor] if node.op == Op::Eq && terms.node(a).op == Op::Rem && is_zero => {
                format!("{} % {}", at(dividend, Level::Product)?, at(divisor, Level::Prefix)?)
            }
            _ => at(a, Level::Sum)?,
        };
        let member = terms.value(b).and_then(|value| (self.member)(a, value));
        let right = member.or_else(|| at(b, Level::Sum))?;
        Some(match node.op {
            Op::Eq if is_float => {
                (format!("{left} == {right} || (isnan({left}) && isnan({right}))"), Level::Or)
            }
            _ => (format!("{left} {sign} {right}"), Level::Comparison),
        })
    }
}

fn constant(value: &Value) -> Option<(String, Level)> {
    Some(match value {
        Value::Bool(_) | Value::Int(_) => (value.to_string(), Level::Prefix),
        Value::Real(number) if number.is_integer() => (number.to_string(), Level::Prefix),
        Value::Real(number) => {
            (format!("real({}) / {}", number.numer(), number.denom()), Level::Product)
        }
        Value::Float(_, bits) if !f64::from_bits(*bits).is_finite() => return None,
        Value::Float(Precision::Single, _) => (format!("{value}f"), Level::Prefix),
        Value::Float(Precision::Double, _) => (value.to_string(), Level::Prefix),
        Value::Bits(..) | Value::Array(_) => return None,
    })
}
