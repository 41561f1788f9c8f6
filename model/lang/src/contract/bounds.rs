//! Estimates of the values of integer terms.

use num_bigint::BigInt;
use num_traits::Signed;
use rustc_hash::FxHashMap;
use tenon_core::term::{Op, Sort, Term, Terms, Type, Value};

/// The least and the greatest value of an integer.
pub type Bounds = (BigInt, BigInt);

/// Bounds that `root` keeps for as long as each variable keeps those of its type.
pub fn bounds(terms: &Terms, root: Term) -> Option<Bounds> {
    let mut known = FxHashMap::default();
    // Only integers are visited, so a chain of bitwise operators is not walked again at each link.
    let mut pending = vec![root];
    while let Some(&term) = pending.last() {
        let node = terms.node(term);
        let is_due = |it: &&Term| terms.sort(**it) == Sort::Int && !known.contains_key(*it);
        if let Some(&operand) = node.operands().iter().find(is_due) {
            pending.push(operand);
        } else {
            let found = step(terms, term, &known).filter(|it| it.1.bits() + it.0.bits() < 4096);
            known.insert(term, found);
            pending.pop();
        }
    }
    known.remove(&root)?
}

fn step(terms: &Terms, term: Term, known: &FxHashMap<Term, Option<Bounds>>) -> Option<Bounds> {
    let node = Some(terms.node(term)).filter(|node| node.sort == Sort::Int)?;
    let operand = |index: usize| known.get(&node.operands()[index]).cloned().flatten();
    let magnitude = |(low, high): Bounds| low.abs().max(high.abs());
    Some(match node.op {
        Op::Constant(_) => terms.value(term).and_then(Value::signed).map(|it| (it.clone(), it))?,
        Op::Var(var) => match &terms.variable(var).ty {
            Type::Bounded { min, max } => (min.clone()?, max.clone()?),
            _ => return None,
        },
        Op::SignedToInt | Op::UnsignedToInt => {
            let Sort::Bits(width) = terms.sort(node.operands()[0]) else { return None };
            let count = BigInt::from(1) << width;
            let low = if node.op == Op::SignedToInt { -(&count >> 1u8) } else { BigInt::ZERO };
            (low.clone(), low + count - 1)
        }
        Op::Neg => operand(0).map(|(low, high)| (-high, -low))?,
        Op::Add => operand(0).zip(operand(1)).map(|(a, b)| (a.0 + b.0, a.1 + b.1))?,
        Op::Sub => operand(0).zip(operand(1)).map(|(a, b)| (a.0 - b.1, a.1 - b.0))?,
        Op::Mul => {
            let (a, b) = (operand(0)?, operand(1)?);
            let corners = [&a.0 * &b.0, &a.0 * &b.1, &a.1 * &b.0, &a.1 * &b.1];
            (corners.iter().min()?.clone(), corners.iter().max()?.clone())
        }
        Op::Ite => operand(1).zip(operand(2)).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1)))?,
        Op::Rem => (BigInt::ZERO, operand(1).filter(|it| it.0.is_positive())?.1 - 1),
        Op::Div | Op::SignedDiv | Op::SignedRem => {
            operand(0).map(magnitude).map(|it| (-&it, it))?
        }
        _ => return None,
    })
}
