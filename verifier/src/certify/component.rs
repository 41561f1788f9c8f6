//! Component invariants: guesses are dropped until every move provably keeps the rest.

use std::collections::{BTreeMap, BTreeSet};

use super::expr::{Expr, Exprs, Node, ZERO};
use super::model::{Behaviour, Move};
use super::refute::{Answer, Refutation, refute};
use crate::solver::Work;

/// Claims about the parts that have some behaviour.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Component {
    /// The position of the behaviour.
    pub behaviour: usize,
    /// For each port, the variables that a transfer may set.
    pub inputs: BTreeMap<usize, BTreeSet<usize>>,
    pub lemmas: Vec<Expr>,
}

/// For each move, the first one first: what would hold if it broke a lemma, and why it cannot.
pub type Proofs = Vec<(Vec<Expr>, Refutation)>;

impl Component {
    /// Keeps the lemmas that are inductive together; none, if the work runs out.
    pub fn weaken(&mut self, exprs: &mut Exprs, behaviour: &Behaviour, allowance: &mut Work) {
        let count = 1 + behaviour.later_moves().count();
        let (mut kept_by, mut at) = (0, 0);
        while kept_by < count && !self.lemmas.is_empty() {
            let (after, before) = self.around(exprs, behaviour, at, &self.lemmas);
            let length = self.lemmas.len();
            let hypotheses = hypotheses(exprs, &after, before);
            match refute(exprs, &hypotheses, allowance) {
                Answer::Refuted(_) => (kept_by, at) = (kept_by + 1, (at + 1) % count),
                Answer::Unknown => self.lemmas.clear(),
                Answer::Open(mut truths) => {
                    let mut kept = after.iter().map(|&it| truths.truth(exprs, it) == Some(true));
                    self.lemmas.retain(|_| kept.next() == Some(true));
                    self.lemmas.truncate(length - 1);
                    kept_by = 0;
                }
            }
        }
    }

    /// Keeps just `wanted` and the lemmas that their proofs need, and gives those proofs.
    pub fn prove(
        &mut self,
        exprs: &mut Exprs,
        behaviour: &Behaviour,
        mut wanted: Vec<Expr>,
        allowance: &mut Work,
    ) -> Option<Proofs> {
        let mut proofs = vec![];
        while proofs.len() <= behaviour.later_moves().count() {
            let (after, before) = self.around(exprs, behaviour, proofs.len(), &wanted);
            let own = hypotheses(exprs, &after, before);
            if let Answer::Refuted(proof) = refute(exprs, &own, allowance) {
                proofs.push((own, proof));
                continue;
            }
            let (_, known) = self.around(exprs, behaviour, proofs.len(), &self.lemmas);
            let all = hypotheses(exprs, &after, known);
            let Answer::Refuted(proof) = refute(exprs, &all, allowance) else { return None };
            let (used, length) = (proof.used(), wanted.len());
            let needed =
                self.lemmas.iter().cycle().zip(all.iter().skip(2)).filter(|it| used.contains(it.1));
            let more: BTreeSet<_> =
                needed.map(|it| *it.0).filter(|it| !wanted.contains(it)).collect();
            wanted.extend(more);
            if wanted.len() == length {
                proofs.push((own, proof));
            } else {
                proofs.clear();
            }
        }
        self.lemmas = wanted;
        Some(proofs)
    }

    /// What `lemmas` say after the move at this position, and what is known before it, as
    /// `first_fails` and `later_fails` of `Invariants.v` have them.
    fn around(
        &self,
        exprs: &mut Exprs,
        behaviour: &Behaviour,
        position: usize,
        lemmas: &[Expr],
    ) -> (Vec<Expr>, Vec<Expr>) {
        let later = position.checked_sub(1).and_then(|it| behaviour.later_moves().nth(it));
        let (made, is_sequential) =
            (later.unwrap_or(&behaviour.initial), behaviour.is_sequential());
        let port = position.checked_sub(1).and_then(|it| behaviour.moves.get(it));
        let inputs = port.and_then(|it| self.inputs.get(&it.0));
        let before = |exprs: &mut Exprs, node| match node {
            Node::Marked(_) | Node::Value(_) if later.is_none() => Some(ZERO),
            Node::Marked(cell) if is_sequential => Some(exprs.num(made.from.contains(&cell.at))),
            _ => None,
        };
        let transferred = |exprs: &mut Exprs, node| match node {
            Node::Value(cell) if inputs.is_some_and(|it| it.contains(&cell.at)) => {
                Some(exprs.add(Node::Any(2 * (cell.at + 1) + 1)))
            }
            Node::Any(choice) => Some(exprs.add(Node::Any(2 * choice))),
            _ => before(exprs, node),
        };
        let after =
            |&it: &Expr| exprs.substitute(it, |exprs, node| after(exprs, made, node, transferred));
        let after = lemmas.iter().map(after).collect();
        let Some(made) = later else { return (after, vec![]) };
        let known = [made.can(exprs)].into_iter().chain(lemmas.iter().copied());
        let mut known: Vec<_> = known.map(|it| exprs.substitute(it, before)).collect();
        known.extend(lemmas.iter().map(|&it| exprs.substitute(it, transferred)));
        (after, known)
    }
}

/// What a leaf is after `made`, if `before` gives the leaves that it is made on.
fn after(
    exprs: &mut Exprs,
    made: &Move,
    node: Node,
    before: impl Fn(&mut Exprs, Node) -> Option<Expr>,
) -> Option<Expr> {
    match node {
        Node::Marked(cell) if made.to.contains(&cell.at) => Some(exprs.num(1)),
        Node::Marked(cell) if made.from.contains(&cell.at) => Some(ZERO),
        Node::Value(cell) if let Some(set) = made.effect.iter().find(|it| it.0 == cell.at) => {
            Some(exprs.substitute(set.1, before))
        }
        _ => before(exprs, node),
    }
}

fn hypotheses(exprs: &mut Exprs, after: &[Expr], before: Vec<Expr>) -> Vec<Expr> {
    let kept = exprs.all(after);
    [exprs.not(kept)].into_iter().chain(before).collect()
}
