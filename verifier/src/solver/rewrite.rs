//! What the restatements of a formula share.

use std::convert::Infallible;

use rustc_hash::FxHashMap;
use tenon_core::term::{Term, Terms, Var};

/// A formula that is satisfiable exactly when the one it came from is.
pub struct Restated {
    /// The new formula.
    pub formula: Term,
    /// Each variable that was replaced, as a term over the new variables.
    pub definitions: Vec<(Var, Term)>,
}

/// Gives each term under `root` a meaning, from those of its operands, unless `known` has one.
pub fn bottom_up<Meaning: Clone, Error>(
    terms: &mut Terms,
    root: Term,
    known: &mut FxHashMap<Term, Meaning>,
    mut rule: impl FnMut(&mut Terms, Term, &[Meaning]) -> Result<Meaning, Error>,
) -> Result<Meaning, Error> {
    let (mut pending, mut operands) = (vec![], vec![]);
    pending.extend((!known.contains_key(&root)).then_some(root));
    while let Some(&term) = pending.last() {
        let node = terms.node(term);
        operands.clear();
        operands.extend(node.operands().iter().map_while(|it| known.get(it).cloned()));
        if let Some(&missing) = node.operands().get(operands.len()) {
            pending.push(missing);
        } else {
            known.insert(term, rule(terms, term, &operands)?);
            pending.pop();
        }
    }
    Ok(known[&root].clone())
}

/// Rewrites `root` from the leaves up. `rule` gets each old term with its new operands, and may
/// give up.
pub fn rewrite(
    terms: &mut Terms,
    root: Term,
    mut rule: impl FnMut(&mut Terms, Term, &[Term]) -> Option<Term>,
) -> Option<Term> {
    let rule = |terms: &mut Terms, term, new: &[Term]| rule(terms, term, new).ok_or(());
    bottom_up(terms, root, &mut FxHashMap::default(), rule).ok()
}

/// Replaces variables in many terms, and rewrites what they share once.
#[derive(Clone, Debug, Default)]
pub struct Substitution(FxHashMap<Term, Term>);

impl Substitution {
    /// Replaces the first of each pair by the second.
    pub fn new(pairs: impl IntoIterator<Item = (Term, Term)>) -> Self {
        Self(pairs.into_iter().collect())
    }

    /// `root` with the replacements made.
    pub fn apply(&mut self, terms: &mut Terms, root: Term) -> Term {
        let rule =
            |terms: &mut Terms, term, new: &[Term]| Ok::<_, Infallible>(rebuild(terms, term, new));
        let Ok(new) = bottom_up(terms, root, &mut self.0, rule);
        new
    }
}

/// The operator of `term` on new operands.
pub fn rebuild(terms: &mut Terms, term: Term, operands: &[Term]) -> Term {
    let node = terms.node(term);
    if node.operands() == operands { term } else { terms.apply(node.op, operands) }
}

/// `root` of the arena `source` as a term of `target`, with what `variable` gives for each variable.
pub fn copy(
    source: &Terms,
    root: Term,
    target: &mut Terms,
    mut variable: impl FnMut(&mut Terms, Var) -> Term,
) -> Term {
    let mut copies = FxHashMap::default();
    for term in source.post_order([root]) {
        let node = source.node(term);
        let operands: Vec<_> = node.operands().iter().map(|it| copies[it]).collect();
        let new = match (source.value(term), source.variable_of(term)) {
            (Some(value), _) => target.constant(value.clone()),
            (_, Some(var)) => variable(target, var),
            _ => target.apply(node.op, &operands),
        };
        copies.insert(term, new);
    }
    copies[&root]
}
