//! What a condition claims whatever the time is.

use rustc_hash::FxHashMap;
use tenon_core::term::{Op, Sort, Term, Terms, Var};

/// A consequence of `condition` that does not read `clock`: each comparison of times is taken to
/// come out in its favour. So `a ==> b && postTime < 5` gives `a ==> b`.
pub fn timeless(terms: &mut Terms, condition: Term, clock: Var) -> Term {
    // For each term that reads the clock: where it may be true, and where it must be.
    let mut timed = FxHashMap::default();
    for term in terms.post_order([condition]) {
        let node = terms.node(term);
        if node.op != Op::Var(clock) && !node.operands().iter().any(|it| timed.contains_key(it)) {
            continue;
        }
        let estimate = |it: &Term| timed.get(it).copied().unwrap_or((*it, *it));
        let operands: Vec<_> = node.operands().iter().map(estimate).collect();
        let estimate = match (node.op, &operands[..]) {
            _ if node.sort != Sort::Bool => (Term::TRUE, Term::FALSE),
            (Op::Not, &[(may, must)]) => (terms.not(must), terms.not(may)),
            (op @ (Op::And | Op::Or), &[a, b]) => {
                (terms.apply(op, &[a.0, b.0]), terms.apply(op, &[a.1, b.1]))
            }
            (Op::Ite, &[(may, must), a, b]) => {
                let either = (terms.or(a.0, b.0), terms.and(a.1, b.1));
                let unsure = (terms.ite(may, either.0, b.0), terms.ite(may, either.1, b.1));
                (terms.ite(must, a.0, unsure.0), terms.ite(must, a.1, unsure.1))
            }
            _ => (Term::TRUE, Term::FALSE),
        };
        timed.insert(term, estimate);
    }
    timed.get(&condition).map_or(condition, |it| it.0)
}
