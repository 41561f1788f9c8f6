//! Each operator on all small operands, against Rust's own arithmetic.

use std::rc::Rc;

use tenon_core::program::Data;
use tenon_core::term::{Term, Terms, Type, Value, Walker};

use super::{Lowering, Moment, Scope};
use crate::syntax::{Dialect, parse};

/// Every name is an integer of one type.
struct Integers(Terms, Type);

impl Scope for Integers {
    fn terms(&mut self) -> &mut Terms {
        &mut self.0
    }

    fn lookup(&mut self, name: &str, _: Moment) -> Result<Option<Rc<Data>>, String> {
        Ok(Some(Rc::new(Data::Scalar(self.0.fresh(name, self.1.clone())))))
    }

    fn names(&self) -> Vec<String> {
        vec![]
    }
}

fn evaluate(text: &str, ty: Type, a: i64, b: i64) -> Option<Value> {
    let (tree, root, faults) = parse(text, Dialect::Contract);
    assert_eq!(faults, []);
    let mut scope = Integers(Terms::default(), ty);
    let mut lowering = Lowering::new(&mut scope, Moment::Now);
    let value = lowering.integer(&tree, root).expect(text);
    let (lowered, terms) = (lowering.finish(value), &scope.0);
    let mut read = |var| Value::Int(if terms.variable(var).name == "a" { a } else { b }.into());
    let mut value = |term: Term| Walker::default().walk(terms, term, &mut read);
    value(lowered.defined).is_true().then(|| value(lowered.value))
}

#[test]
fn operators_agree_with_rust() {
    type Meaning = fn(i64, i64) -> Option<i64>;
    let cases: [(&str, Meaning); 18] = [
        ("a - b - 1 + a * b", |a, b| Some(a - b - 1 + a * b)),
        ("a / b", i64::checked_div),
        ("a % b", i64::checked_rem),
        ("a << b", |a, b| (b >= 0).then(|| a << b)),
        ("a >> b", |a, b| (b >= 0).then(|| a >> b)),
        ("a & b", |a, b| Some(a & b)),
        ("a | b ^ 3 & ~a", |a, b| Some(a | (b ^ (3 & !a)))),
        ("(a * b) ^ (a / 2)", |a, b| Some((a * b) ^ (a / 2))),
        ("abs(a) - min(a, b) * max(a, b, 2)", |a, b| Some(a.abs() - a.min(b) * a.max(b).max(2))),
        ("a < b ? 0 : a == b ? 1 : 2", |a, b| Some(1 + a.cmp(&b) as i64)),
        ("0 <= a < b ? 1 : 0", |a, b| Some((0 <= a && a < b).into())),
        ("a >= b > 0 ^^ a != 1 ? 1 : 0", |a, b| Some(((a >= b && b > 0) ^ (a != 1)).into())),
        ("a > 0 ==> b > 0 ==> a > b ? 1 : 0", |a, b| Some((a <= 0 || b <= 0 || a > b).into())),
        ("b == 0 || a / b > 0 ? 1 : 0", |a, b| Some((b == 0 || a / b > 0).into())),
        ("b > 0 ? a / b : 8 / a", |a, b| if b > 0 { Some(a / b) } else { 8i64.checked_div(a) }),
        ("[7, 8, 9][a]", |a, _| (0..3).contains(&a).then_some(7 + a)),
        ("sum(i in a..b, i)", |a, b| Some((a..=b).sum())),
        ("count(i in a..b, 6 % i == 0)", |a, b| {
            (a..=b).map(|i| Some(i64::from(6i64.checked_rem(i)? == 0))).sum()
        }),
    ];
    for (text, meaning) in cases {
        for (a, b) in (-8..=8).flat_map(|a| (-8..=8).map(move |b| (a, b))) {
            let expected = meaning(a, b).map(|it| Value::Int(it.into()));
            assert_eq!(evaluate(text, Type::between(-8, 8), a, b), expected, "{text}: {a}, {b}");
            if !text.contains("..") {
                assert_eq!(evaluate(text, Type::INT, a, b), expected, "{text}: {a}, {b}");
            }
        }
    }
}
