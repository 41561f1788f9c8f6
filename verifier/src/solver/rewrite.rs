//! What the restatements of a formula share.

use rustc_hash::FxHashMap;
use tenon_core::term::{Term, Terms, Var};

/// A formula that is satisfiable exactly when the one it came from is.
pub struct Restated {
    /// The new formula.
    pub formula: Term,
    /// Each variable that was replaced, as a term over the new variables.
    pub definitions: Vec<(Var, Term)>,
}

/// Rewrites `root` from the leaves up. `rule` gets each old term with its new operands, and may
/// give up.
pub fn rewrite(
    terms: &mut Terms,
    root: Term,
    mut rule: impl FnMut(&mut Terms, Term, &[Term]) -> Option<Term>,
) -> Option<Term> {
    let mut rewritten = FxHashMap::default();
    let mut operands = vec![];
    for term in terms.post_order([root]) {
        operands.clear();
        operands.extend(terms.node(term).operands().iter().map(|old| rewritten[old]));
        rewritten.insert(term, rule(terms, term, &operands)?);
    }
    Some(rewritten[&root])
}

/// The operator of `term` on new operands.
pub fn rebuild(terms: &mut Terms, term: Term, operands: &[Term]) -> Term {
    let node = terms.node(term);
    if node.operands() == operands { term } else { terms.apply(node.op, operands) }
}
