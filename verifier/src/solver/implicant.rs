//! The literals that make formulas true in one assignment.

use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::term::{Op, Sort, Term, Terms};

use super::Assignment;

/// Literals without choices that hold in `model`, and imply `formulas`, which must hold there too.
pub fn implicant(terms: &mut Terms, formulas: &[Term], model: &Assignment) -> Vec<Term> {
    let mut value = model.valuation();
    let (mut literals, mut seen) = (vec![], FxHashSet::default());
    let mut resolved = FxHashMap::default();
    let mut pending: Vec<_> = formulas.iter().rev().copied().collect();
    while let Some(term) = pending.pop() {
        if !seen.insert(term) {
            continue;
        }
        let (node, truth) = (terms.node(term), value(terms, term).is_true());
        match (node.op, node.operands()) {
            (Op::Constant(_), _) => {}
            (Op::And | Op::Or, &[a, b]) if truth == (node.op == Op::Or) => {
                let mut decides = |operand| value(terms, operand).is_true() == truth;
                let prefers_b = decides(b) && (seen.contains(&b) || !decides(a));
                pending.push(if prefers_b { b } else { a });
            }
            (Op::Ite, &[test, a, b]) => {
                pending.extend([if value(terms, test).is_true() { a } else { b }, test]);
            }
            (_, operands @ [first, ..]) if terms.sort(*first) == Sort::Bool => {
                pending.extend(operands.iter().rev());
            }
            _ => {
                let mut choose = |terms: &Terms, test| {
                    pending.push(test);
                    value(terms, test).is_true()
                };
                let atom = without_choices(terms, term, &mut resolved, &mut choose);
                literals.push(if truth { atom } else { terms.not(atom) });
            }
        }
    }
    literals.retain(|&literal| literal != Term::TRUE);
    literals
}

/// `root` with each choice replaced by the branch that `choose` picks.
fn without_choices(
    terms: &mut Terms,
    root: Term,
    resolved: &mut FxHashMap<Term, Term>,
    choose: &mut impl FnMut(&Terms, Term) -> bool,
) -> Term {
    let mut pending = vec![root];
    while let Some(&term) = pending.last() {
        let node = terms.node(term);
        let needed = match node.operands() {
            &[test, a, b] if node.op == Op::Ite => &[if choose(terms, test) { a } else { b }][..],
            operands => operands,
        };
        if let Some(&missing) = needed.iter().find(|it| !resolved.contains_key(it)) {
            pending.push(missing);
            continue;
        }
        let operands: Vec<_> = needed.iter().map(|it| resolved[it]).collect();
        let new = match node.op {
            Op::Ite => operands[0],
            _ => super::rewrite::rebuild(terms, term, &operands),
        };
        resolved.insert(term, new);
        pending.pop();
    }
    resolved[&root]
}
