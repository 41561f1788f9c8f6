//! Bit-blasting: Booleans and bit-vectors as words of Boolean terms over Boolean variables.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use tenon_core::term::{Op, Sort, Term, Terms, Type, Value};

use super::circuits::{self, bitwise, choice, divide, inverted, less, negated_if, shift_down};
use super::rewrite::bottom_up;

/// Whether terms of this sort can be blasted, once arrays are gone.
pub fn is_finite(sort: Sort) -> bool {
    match sort {
        Sort::Array(element) => is_finite(element.sort()),
        _ => matches!(sort, Sort::Bool | Sort::Bits(_)),
    }
}

/// The words that have been made, lowest bit first.
#[derive(Default)]
pub struct Blaster(FxHashMap<Term, Rc<[Term]>>);

impl Blaster {
    /// The bits of `root`, unless there is a term of another sort in it.
    pub fn bits(&mut self, terms: &mut Terms, root: Term) -> Option<Rc<[Term]>> {
        bottom_up(terms, root, &mut self.0, |terms, term, operands| {
            word(terms, term, operands).map(Rc::from).ok_or(())
        })
        .ok()
    }

    /// The bits of `term`, if they have been made.
    pub fn made(&self, term: Term) -> Option<&[Term]> {
        self.0.get(&term).map(|word| &**word)
    }
}

fn word(terms: &mut Terms, term: Term, operands: &[Rc<[Term]>]) -> Option<Vec<Term>> {
    use Op::*;
    let node = terms.node(term);
    let width = match node.sort {
        Sort::Bool => 1,
        Sort::Bits(width) => width as usize,
        _ => return None,
    };
    let widened =
        |a: &[Term], fill| a.iter().copied().chain(std::iter::repeat(fill)).take(width).collect();
    Some(match (node.op, operands) {
        (Constant(_) | Var(_), _) if node.sort == Sort::Bool => vec![term],
        (Constant(_), _) => {
            let number = terms.value(term).and_then(Value::unsigned)?;
            (0..width).map(|at| terms.bool(number.bit(at as u64))).collect()
        }
        (Var(_), _) => (0..width).map(|_| terms.fresh("", Type::BOOL)).collect(),
        (Not, [a]) => inverted(terms, a),
        (Neg, [a]) => negated_if(terms, Term::TRUE, a),
        (Extract { high, low }, [a]) => a[low as usize..=high as usize].to_vec(),
        (ZeroExtend(_), [a]) => widened(a, Term::FALSE),
        (SignExtend(_), [a]) => widened(a, *a.last()?),
        (Concat, [high, low]) => [&low[..], high].concat(),
        (Ite, [test, a, b]) => choice(terms, test[0], a, b),
        (And | Or | Xor, [a, b]) => bitwise(terms, node.op, a, b),
        (Eq, [a, b]) => {
            let same = bitwise(terms, Eq, a, b);
            vec![terms.all(same.into_iter().rev())]
        }
        (op @ (Lt | Le | SignedLt | SignedLe), [a, b]) => {
            let tie = terms.bool(matches!(op, Le | SignedLe));
            vec![less(terms, a, b, matches!(op, SignedLt | SignedLe), tie)]
        }
        (Add, [a, b]) => circuits::add(terms, a, b, Term::FALSE).0,
        (Sub, [a, b]) => circuits::subtract(terms, a, b).0,
        (Mul, [a, b]) => circuits::multiply(terms, a, b),
        (Div, [a, b]) => divide(terms, a, b).0,
        (Rem, [a, b]) => divide(terms, a, b).1,
        (SignedDiv | SignedRem, [a, b]) => {
            let signs = [*a.last()?, *b.last()?];
            let (a, b) = (negated_if(terms, signs[0], a), negated_if(terms, signs[1], b));
            let (quotient, remainder) = divide(terms, &a, &b);
            let unlike = terms.apply(Xor, &signs);
            match node.op {
                SignedDiv => negated_if(terms, unlike, &quotient),
                _ => negated_if(terms, signs[0], &remainder),
            }
        }
        (ShiftRight, [a, distance]) => shift_down(terms, a, distance, Term::FALSE),
        (SignedShiftRight, [a, distance]) => shift_down(terms, a, distance, *a.last()?),
        (ShiftLeft, [a, distance]) => {
            let mirrored: Vec<_> = a.iter().rev().copied().collect();
            shift_down(terms, &mirrored, distance, Term::FALSE).into_iter().rev().collect()
        }
        _ => return None,
    })
}
