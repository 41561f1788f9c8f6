//! Restates bounded integers as signed bit-vectors that are wide enough never to wrap. Integers
//! that meet an unbounded one, such as the time, stay integers.

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashSet;
use tenon_core::term::{Op, Sort, Term, Terms, Type, Value, Var};

use super::interval::Intervals;
use super::rewrite::{Restated, rebuild, rewrite};

/// `formula` with bit-vectors in place of as many integers as possible.
pub fn restate(terms: &mut Terms, formula: Term) -> Restated {
    let mut intervals = Intervals::default();
    let kept = unbounded_integers(terms, formula, &mut intervals);
    let mut pass = Pass { intervals, kept, definitions: vec![], bounds: vec![] };
    let new = rewrite(terms, formula, |terms, term, operands| pass.restate(terms, term, operands));
    match new {
        Some(new) => {
            let formula = terms.all(pass.bounds.into_iter().chain([new]));
            Restated { formula, definitions: pass.definitions }
        }
        None => Restated { formula, definitions: vec![] },
    }
}

/// `term` without the integers that stand for bit-vectors, if it is a formula with no other.
pub fn in_bits(terms: &mut Terms, term: Term) -> Term {
    let parts = terms.post_order([term]);
    let mut integers = parts.iter().filter(|&&it| terms.sort(it) == Sort::Int).peekable();
    let is_free = |&it: &Term| terms.variable_of(it).is_some();
    if terms.sort(term) != Sort::Bool || integers.peek().is_none() || integers.any(is_free) {
        return term;
    }
    restate(terms, term).formula
}

/// The integer terms that arithmetic or comparison links to one without bounds, or to a real.
fn unbounded_integers(terms: &Terms, formula: Term, intervals: &mut Intervals) -> FxHashSet<Term> {
    let is_linked = |term: &Term| terms.sort(*term) == Sort::Int && terms.value(*term).is_none();
    let all = terms.post_order([formula]);
    let mut groups = UnionFind::<usize>::new(terms.size());
    // No integer is `Term::FALSE`, so its group can stand for the unbounded ones.
    let unbounded = Term::FALSE.index();
    for &term in &all {
        let node = terms.node(term);
        let linked: Vec<_> =
            node.operands().iter().copied().chain([term]).filter(is_linked).collect();
        for &member in &linked {
            groups.union(linked[0].index(), member.index());
        }
        let huge = |it: &Term| terms.sort(*it) == Sort::Int && intervals.of(terms, *it).is_none();
        if let Some(first) = linked.first()
            && (node.op == Op::ToReal || node.operands().iter().chain([&term]).any(huge))
        {
            groups.union(first.index(), unbounded);
        }
    }
    all.into_iter()
        .filter(|term| is_linked(term) && groups.equiv(term.index(), unbounded))
        .collect()
}

struct Pass {
    intervals: Intervals,
    kept: FxHashSet<Term>,
    definitions: Vec<(Var, Term)>,
    bounds: Vec<Term>,
}

impl Pass {
    fn restate(&mut self, terms: &mut Terms, term: Term, operands: &[Term]) -> Option<Term> {
        let node = terms.node(term);
        let is_changed = |it: &Term| {
            terms.sort(*it) == Sort::Int && terms.value(*it).is_none() && !self.kept.contains(it)
        };
        if !is_changed(&term) && !node.operands().iter().any(is_changed) {
            return Some(rebuild(terms, term, operands));
        }
        let own = match node.sort {
            Sort::Int => self.intervals.of(terms, term)?.signed_width(),
            _ => 1,
        };
        let mut width = own;
        for &operand in node.operands().iter().filter(|&&it| terms.sort(it) == Sort::Int) {
            width = width.max(self.intervals.of(terms, operand)?.signed_width());
        }
        Some(match (node.op, operands) {
            (Op::Var(var), _) => self.variable(terms, var, term, own)?,
            (Op::SignedToInt, &[bits]) => bits,
            (Op::UnsignedToInt, &[bits]) => terms.resize(bits, own, false),
            (Op::IntToBits(to), &[a]) => sized(terms, a, to),
            (Op::ToFloat(_), _) => terms.apply(node.op, operands),
            (Op::Ite, &[condition, a, b]) => {
                let (a, b) = (sized(terms, a, own), sized(terms, b, own));
                terms.ite(condition, a, b)
            }
            // The low bits of these depend only on the low bits of their operands.
            (Op::Neg | Op::Add | Op::Sub | Op::Mul, _) => at_width(terms, node.op, operands, own),
            (Op::Eq, _) => at_width(terms, Op::Eq, operands, width),
            (Op::Lt, _) => at_width(terms, Op::SignedLt, operands, width),
            (Op::Le, _) => at_width(terms, Op::SignedLe, operands, width),
            (op, &[a, b]) => {
                let (a, b) = (sized(terms, a, width + 1), sized(terms, b, width + 1));
                let result = divide(terms, op, a, b);
                sized(terms, result, own)
            }
            _ => return None,
        })
    }

    fn variable(&mut self, terms: &mut Terms, var: Var, term: Term, width: u32) -> Option<Term> {
        let interval = self.intervals.of(terms, term)?;
        let bits = terms.fresh(terms.variable(var).name.clone(), Type::Signed(width));
        let (min, max) = (terms.bits(width, interval.min), terms.bits(width, interval.max));
        self.bounds.push(terms.apply(Op::SignedLe, &[min, bits]));
        self.bounds.push(terms.apply(Op::SignedLe, &[bits, max]));
        self.definitions.push((var, terms.to_int(bits, true)));
        Some(bits)
    }
}

/// A restated integer, or an integer constant, at `width` bits.
fn sized(terms: &mut Terms, term: Term, width: u32) -> Term {
    match terms.value(term) {
        Some(Value::Int(number)) => terms.bits(width, number.clone()),
        _ => terms.resize(term, width, true),
    }
}

fn at_width(terms: &mut Terms, op: Op, operands: &[Term], width: u32) -> Term {
    let operands: Vec<_> = operands.iter().map(|&operand| sized(terms, operand, width)).collect();
    terms.apply(op, &operands)
}

/// One of the four integer divisions, on bit-vectors with a bit to spare.
fn divide(terms: &mut Terms, op: Op, a: Term, b: Term) -> Term {
    let zero = terms.zero(terms.sort(a));
    let quotient = terms.apply(Op::SignedDiv, &[a, b]);
    let remainder = terms.apply(Op::SignedRem, &[a, b]);
    let by_zero = terms.equal(b, zero);
    let overshot = terms.apply(Op::SignedLt, &[remainder, zero]);
    let falling = terms.apply(Op::SignedLt, &[b, zero]);
    let minus_one = terms.not(zero);
    let mut euclidean = |value: Term, step: Term| {
        let (less, more) = (terms.sub(value, step), terms.add(value, step));
        let moved = terms.ite(falling, less, more);
        terms.ite(overshot, moved, value)
    };
    let quotient = match op {
        Op::SignedRem => return remainder,
        Op::Rem => return euclidean(remainder, b),
        Op::SignedDiv => quotient,
        _ => euclidean(quotient, minus_one),
    };
    terms.ite(by_zero, zero, quotient)
}
