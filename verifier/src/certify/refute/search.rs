//! Decisions and propagation.

use std::collections::{BTreeSet, VecDeque};

use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::conflict::Learned;
use super::{Answer, Reason, Truths, arithmetic};
use crate::certify::expr::{Expr, Exprs, Literal, Node, Operator, ZERO};
use crate::solver::Work;

/// A place, or a comparison of data.
#[derive(Default)]
pub(super) struct Atom {
    /// The constraints that have it.
    users: Vec<usize>,
    /// The comparisons with which it shares variables.
    group: Option<usize>,
    /// When it was last in a conflict.
    pub stamp: usize,
    /// Its latest truth.
    phase: bool,
    /// Its position on the trail, while it has a truth.
    pub position: usize,
}

/// A literal on the trail.
pub(super) struct Entry {
    pub literal: Literal,
    pub level: usize,
    /// The constraint that forced it.
    pub cause: Option<usize>,
}

/// A reason that fails, and the atoms that it needs.
pub(super) type Conflict = (Reason, Vec<Expr>);

pub(super) struct Search<'a> {
    pub exprs: &'a mut Exprs,
    pub truths: Truths,
    pub atoms: IndexMap<Expr, Atom, FxBuildHasher>,
    /// What must be true, and why.
    pub constraints: Vec<(Expr, Reason)>,
    pub trail: Vec<Entry>,
    pub level: usize,
    pub lessons: Vec<Learned>,
    groups: FxHashMap<usize, Vec<Expr>>,
    /// The atoms without a truth, by their stamps.
    free: BTreeSet<(usize, Expr)>,
    pending: VecDeque<usize>,
    is_pending: Vec<bool>,
    changed_groups: BTreeSet<usize>,
}

/// Tries to refute `hypotheses`, and takes the work from `allowance`.
pub fn refute(exprs: &mut Exprs, hypotheses: &[Expr], allowance: &mut Work) -> Answer {
    let mut search = Search::new(exprs, hypotheses);
    let answer = loop {
        if search.truths.work > *allowance {
            break Answer::Unknown;
        }
        if let Some(conflict) = search.propagate() {
            if let Some(refutation) = search.learn(conflict) {
                break Answer::Refuted(refutation);
            }
        } else if let Some(&(_, atom)) = search.free.last() {
            search.level += 1;
            search.assign((atom, search.atoms[&atom].phase), None);
        } else {
            *allowance -= search.truths.work.min(*allowance);
            return Answer::Open(search.truths);
        }
    };
    *allowance -= search.truths.work.min(*allowance);
    answer
}

impl<'a> Search<'a> {
    fn new(exprs: &'a mut Exprs, hypotheses: &[Expr]) -> Self {
        let given = hypotheses.iter().map(|&it| (it, Reason::Given(it)));
        let all: Vec<_> = given.chain(axioms(exprs, hypotheses)).collect();
        let nodes = exprs.under(all.iter().map(|it| it.0));
        let (open, mut links) = (open_numbers(exprs, &nodes), UnionFind::new(nodes.len()));
        let position = |expr| nodes.partition_point(|&it| it < expr);
        for (at, &expr) in nodes.iter().enumerate() {
            let shared = exprs[expr].operands().filter(|it| open.contains(it));
            shared.for_each(|it| _ = links.union(at, position(it)));
        }
        let (mut atoms, mut groups) = (IndexMap::default(), FxHashMap::<_, Vec<_>>::default());
        for (at, &expr) in nodes.iter().enumerate() {
            let group = match exprs[expr] {
                Node::Marked(_) => None,
                Node::Op(op, a, b) if op.compares() && (open.contains(&a) || open.contains(&b)) => {
                    Some(links.find_mut(at))
                }
                _ => continue,
            };
            group.into_iter().for_each(|it| groups.entry(it).or_default().push(expr));
            atoms.insert(expr, Atom { group, ..Atom::default() });
        }
        let free = atoms.keys().map(|&it| (0, it)).collect();
        let (truths, constraints, trail, level, lessons) = Default::default();
        let (pending, is_pending, changed_groups) = Default::default();
        let mut search = Self {
            exprs,
            truths,
            atoms,
            constraints,
            trail,
            level,
            lessons,
            groups,
            free,
            pending,
            is_pending,
            changed_groups,
        };
        all.into_iter().for_each(|(expr, reason)| _ = search.constrain(expr, reason));
        search
    }

    pub fn constrain(&mut self, expr: Expr, reason: Reason) -> usize {
        let at = self.constraints.len();
        for part in self.exprs.under([expr]) {
            self.atoms.entry(part).and_modify(|it| it.users.push(at));
        }
        self.constraints.push((expr, reason));
        self.pending.push_back(at);
        self.is_pending.push(true);
        at
    }

    pub fn assign(&mut self, literal: Literal, cause: Option<usize>) {
        let atom = &mut self.atoms[&literal.0];
        (atom.phase, atom.position) = (literal.1, self.trail.len());
        self.free.remove(&(atom.stamp, literal.0));
        self.changed_groups.extend(atom.group);
        let woken = atom.users.iter().copied();
        self.pending.extend(woken.filter(|&it| !std::mem::replace(&mut self.is_pending[it], true)));
        self.truths.atoms.insert(literal.0, literal.1);
        self.trail.push(Entry { literal, level: self.level, cause });
    }

    /// Takes back the latest literal.
    pub fn retract(&mut self) -> Option<Entry> {
        let entry = self.trail.pop()?;
        self.truths.atoms.remove(&entry.literal.0);
        self.free.insert((self.atoms[&entry.literal.0].stamp, entry.literal.0));
        Some(entry)
    }

    fn propagate(&mut self) -> Option<Conflict> {
        while let Some(at) = self.pending.pop_front() {
            self.is_pending[at] = false;
            let (expr, mut found) = (self.constraints[at].0, vec![]);
            if self.truths.truth(self.exprs, expr) == Some(false) {
                let mut atoms = vec![];
                self.truths.blame(self.exprs, expr, true, &mut atoms);
                return Some((self.constraints[at].1.clone(), atoms));
            }
            let is_atom = |it| self.atoms.contains_key(&it);
            self.truths.forced(self.exprs, (expr, 1, 1), &is_atom, &mut found);
            for literal in found {
                if !self.truths.atoms.contains_key(&literal.0) {
                    self.assign(literal, Some(at));
                }
            }
        }
        // The truth of a place can change the meaning of a comparison, too.
        if self.free.is_empty() {
            self.changed_groups.extend(self.groups.keys());
        }
        while let Some(group) = self.changed_groups.pop_first() {
            let found = arithmetic::conflict(self.exprs, &mut self.truths, &self.groups[&group]);
            if found.is_some() {
                return found;
            }
        }
        None
    }
}

/// Those of `nodes` that the truths of atoms do not fix.
fn open_numbers(exprs: &Exprs, nodes: &[Expr]) -> FxHashSet<Expr> {
    let mut open = FxHashSet::default();
    for &expr in nodes {
        let is_open = match exprs[expr] {
            Node::Value(_) | Node::Any(_) => true,
            Node::Op(operator, ..) if operator.compares() => false,
            node => node.operands().any(|it| open.contains(&it)),
        };
        open.extend(is_open.then_some(expr));
    }
    open
}

/// `order` and `division` of `Refutation.v`, wherever they say something of `hypotheses`.
fn axioms(exprs: &mut Exprs, hypotheses: &[Expr]) -> IndexMap<Expr, Reason> {
    use Operator::*;
    let (nodes, mut axioms) = (exprs.under(hypotheses.iter().copied()), IndexMap::new());
    let open = open_numbers(exprs, &nodes);
    for expr in nodes {
        let Node::Op(operator, a, b) = exprs[expr] else { continue };
        match (operator, exprs[b]) {
            _ if !open.contains(&a) && !open.contains(&b) => {}
            (Equal, _) => {
                let cases = [expr, exprs.op(Less, a, b), exprs.op(Less, b, a)];
                axioms.insert(exprs.either(&cases), Reason::Order(a, b));
            }
            (Quotient | Remainder, Node::Num(divisor)) if divisor != 0 && divisor != i128::MIN => {
                let [quotient, rest] = [Quotient, Remainder].map(|it| exprs.op(it, a, b));
                let [least, most] = [-divisor.abs(), divisor.abs()].map(|it| exprs.num(it));
                let bounds = [
                    [exprs.op(Less, least, rest), exprs.op(AtMost, rest, ZERO)],
                    [exprs.op(AtMost, ZERO, rest), exprs.op(Less, rest, most)],
                ];
                let [below, above] = bounds.map(|it| exprs.all(&it));
                let (multiple, is_negative) =
                    (exprs.op(Times, quotient, b), exprs.op(Less, a, ZERO));
                let sum = exprs.op(Plus, multiple, rest);
                let facts = [exprs.op(Equal, a, sum), exprs.ite(is_negative, below, above)];
                axioms.insert(exprs.all(&facts), Reason::Division(a, divisor));
            }
            _ => {}
        }
    }
    axioms
}
