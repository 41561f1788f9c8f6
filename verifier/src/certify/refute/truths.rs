//! What the truths of some atoms say of an expression: its range, the atoms that it then forces,
//! and those that it owes its range to.

use rustc_hash::FxHashMap;

use crate::certify::expr::{Expr, Exprs, Literal, Node, Operator};
use crate::certify::range::{Knowledge, Range, decided, exactly};

/// The truths of places, and of comparisons of data.
#[derive(Default)]
pub struct Truths {
    pub(super) atoms: FxHashMap<Expr, bool>,
    /// The latest estimate of each expression.
    ranges: FxHashMap<Expr, Range>,
    /// How many estimates have been made.
    pub(super) work: u64,
}

impl Knowledge for Truths {
    fn known(&self, expr: Expr, _: Node) -> Range {
        self.atoms.get(&expr).and_then(|&it| exactly(it))
    }

    fn remember(&mut self, expr: Expr, range: Range) {
        self.work += 1;
        self.ranges.insert(expr, range);
    }
}

impl Truths {
    /// The truth of `expr`, if it is decided.
    pub fn truth(&mut self, exprs: &Exprs, expr: Expr) -> Option<bool> {
        decided(self.estimate(exprs, expr))
    }

    /// Adds literals without which `expr`, which has just been estimated, would lie outside
    /// `low..=high`. `is_atom` says which comparisons can have a truth of their own.
    pub(super) fn forced(
        &self,
        exprs: &Exprs,
        (expr, low, high): (Expr, i128, i128),
        is_atom: &impl Fn(Expr) -> bool,
        found: &mut Vec<Literal>,
    ) {
        let Some((least, most)) = self.ranges[&expr] else { return };
        if low <= least && most <= high {
            return;
        }
        if is_atom(expr) {
            return found.push((expr, low > 0));
        }
        let mut force = |expr, low, high| self.forced(exprs, (expr, low, high), is_atom, found);
        let is_outside = |it| self.ranges[&it].is_some_and(|it| it.1 < low || high < it.0);
        match exprs[expr] {
            Node::If(test, a, b) => match decided(self.ranges[&test]) {
                Some(truth) => force(if truth { a } else { b }, low, high),
                None if is_outside(a) || is_outside(b) => {
                    let truth = is_outside(b);
                    force(test, truth.into(), truth.into());
                    if (least, most) == (0, 1) {
                        force(if truth { a } else { b }, low, high);
                    }
                }
                None => {}
            },
            Node::Op(Operator::Equal, a, b) if low > 0 => {
                self.ranges[&b].into_iter().for_each(|it| force(a, it.0, it.1));
            }
            Node::Op(Operator::Plus, a, b) => {
                for (own, other) in [(a, b), (b, a)] {
                    let Some(other) = self.ranges[&other] else { return };
                    force(own, low.saturating_sub(other.1), high.saturating_sub(other.0));
                }
            }
            _ => {}
        }
    }

    /// Adds atoms that are enough for the upper bound of `expr`, which has just been estimated, or
    /// for its lower bound.
    pub(super) fn blame(&self, exprs: &Exprs, expr: Expr, upper: bool, found: &mut Vec<Expr>) {
        if let Some(&truth) = self.atoms.get(&expr) {
            return found.extend((truth != upper).then_some(expr));
        }
        let Some((least, most)) = self.ranges[&expr] else { return };
        let mut blame = |expr, upper| self.blame(exprs, expr, upper, found);
        match exprs[expr] {
            Node::If(test, a, b) => {
                let Some(truth) = decided(self.ranges[&test]) else {
                    return [a, b].into_iter().for_each(|it| blame(it, upper));
                };
                let (taken, other) = if truth { (a, b) } else { (b, a) };
                let is_as_good = |it| if upper { it <= most } else { least <= it };
                if !matches!(exprs[other], Node::Num(it) if is_as_good(it)) {
                    blame(test, !truth);
                }
                blame(taken, upper);
            }
            Node::Op(operator, ..) if operator.compares() && (upper && most == 1) => {}
            Node::Op(operator, ..) if operator.compares() && (!upper && least == 0) => {}
            Node::Op(operator @ (Operator::Plus | Operator::Minus), a, b) => {
                blame(a, upper);
                blame(b, upper == (operator == Operator::Plus));
            }
            Node::Op(Operator::Equal, a, b) if upper => {
                let is_below = self.ranges[&a] < self.ranges[&b];
                blame(a, is_below);
                blame(b, !is_below);
            }
            node => node.operands().for_each(|it| {
                blame(it, true);
                blame(it, false);
            }),
        }
    }
}
