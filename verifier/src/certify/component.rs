//! Component invariants: guesses are dropped until every move provably keeps the rest.

use std::collections::BTreeSet;

use super::expr::{Cell, Expr, Exprs, Node, Operator, ZERO};
use super::model::{Behaviour, Move};
use super::refute::{Answer, Refutation, refute};
use crate::solver::Work;

/// Remainders are guessed for divisors up to this.
const GREATEST_MODULUS: i128 = 12;

/// Claims about the parts that have some behaviour.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Component {
    /// The position of the behaviour.
    pub behaviour: usize,
    /// The variables that a transfer may set.
    pub inputs: BTreeSet<usize>,
    pub lemmas: Vec<Expr>,
}

/// For each move, the first one first: what would hold if it broke a lemma, and why it cannot.
pub type Proofs = Vec<(Vec<Expr>, Refutation)>;

impl Component {
    /// Guesses, for each place, the remainder of each variable by the steps in which it changes.
    pub fn guess_remainders(&mut self, exprs: &mut Exprs, behaviour: &Behaviour) {
        let mut moduli = BTreeSet::new();
        for &(at, value) in behaviour.later_moves().flat_map(|it| &it.effect) {
            for part in exprs.under([value]).into_iter().filter(|_| !self.inputs.contains(&at)) {
                if let Node::Op(Operator::Plus | Operator::Minus, _, step) = exprs[part]
                    && let Node::Num(step) = exprs[step]
                    && (2..=GREATEST_MODULUS).contains(&step.saturating_abs())
                {
                    moduli.insert((at, step.abs()));
                }
            }
        }
        for (at, modulus) in moduli {
            let (variable, divisor) =
                (exprs.add(Node::Value(Cell { part: None, at })), exprs.num(modulus));
            for offset in 0..modulus {
                let offset = exprs.num(offset);
                let shifted = if offset == ZERO {
                    variable
                } else {
                    exprs.op(Operator::Plus, variable, offset)
                };
                let rest = exprs.op(Operator::Remainder, shifted, divisor);
                let divides = exprs.op(Operator::Equal, rest, ZERO);
                for place in 0..behaviour.places.len() {
                    let marked = exprs.marked(None, place);
                    let cases = [exprs.not(marked), divides];
                    self.lemmas.push(exprs.either(&cases));
                }
            }
        }
    }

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
                self.lemmas.iter().zip(all.iter().skip(2)).filter(|it| used.contains(it.1));
            let more: Vec<_> = needed.map(|it| *it.0).filter(|it| !wanted.contains(it)).collect();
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
        let before = |exprs: &mut Exprs, node| match node {
            Node::Marked(_) | Node::Value(_) if later.is_none() => Some(ZERO),
            Node::Marked(cell) if is_sequential => Some(exprs.num(made.from.contains(&cell.at))),
            _ => None,
        };
        let transferred = |exprs: &mut Exprs, node| match node {
            Node::Value(cell) if later.is_some() && self.inputs.contains(&cell.at) => {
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
        (after, known.map(|it| exprs.substitute(it, before)).collect())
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
