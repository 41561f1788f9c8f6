//! Binary decision diagrams, paid for in work rather than time. Nothing is ever freed, as a
//! question that outgrows its allowance is left to the other solvers.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Work;

const CACHE: usize = 1 << 17;
/// How many recursive calls are a unit of work.
const CALLS: Work = 6;

/// A Boolean function. Equal functions have equal handles.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Bdd(u32);

impl Bdd {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Node {
    level: u32,
    low: Bdd,
    high: Bdd,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum Operation {
    #[default]
    None,
    Ite,
    Product,
    Up,
    Down,
}

/// The diagrams over some variables, which are known by their levels.
pub struct Diagrams {
    nodes: Vec<Node>,
    unique: FxHashMap<Node, Bdd>,
    cache: Vec<((Operation, [Bdd; 3]), Bdd)>,
    calls_left: Work,
}

impl Diagrams {
    pub fn new(allowance: Work) -> Self {
        let leaf = Node { level: u32::MAX, low: Bdd::FALSE, high: Bdd::FALSE };
        let (unique, cache) = (FxHashMap::default(), vec![Default::default(); CACHE]);
        Self { nodes: vec![leaf; 2], unique, cache, calls_left: allowance.saturating_mul(CALLS) }
    }

    /// Whether the allowance has run out. All results since then are meaningless.
    pub fn is_exhausted(&self) -> bool {
        self.calls_left == 0
    }

    /// Allows `work` more, unless the allowance has run out.
    pub fn allow(&mut self, work: Work) {
        self.calls_left += if self.is_exhausted() { 0 } else { work * CALLS };
    }

    /// The conjunction of variables, each with its value. Their levels must rise.
    pub fn cube(&mut self, literals: impl DoubleEndedIterator<Item = (u32, bool)>) -> Bdd {
        literals.rfold(Bdd::TRUE, |rest, (level, value)| match value {
            true => self.node(level, Bdd::FALSE, rest),
            false => self.node(level, rest, Bdd::FALSE),
        })
    }

    pub fn not(&mut self, a: Bdd) -> Bdd {
        self.ite(a, Bdd::FALSE, Bdd::TRUE)
    }

    pub fn and(&mut self, a: Bdd, b: Bdd) -> Bdd {
        self.ite(a, b, Bdd::FALSE)
    }

    pub fn or(&mut self, a: Bdd, b: Bdd) -> Bdd {
        self.ite(a, Bdd::TRUE, b)
    }

    /// `a` and not `b`.
    pub fn without(&mut self, a: Bdd, b: Bdd) -> Bdd {
        self.ite(b, Bdd::FALSE, a)
    }

    pub fn equal(&mut self, a: Bdd, b: Bdd) -> Bdd {
        let other = self.not(b);
        self.ite(a, b, other)
    }

    pub fn ite(&mut self, test: Bdd, then: Bdd, otherwise: Bdd) -> Bdd {
        match (test, then, otherwise) {
            (Bdd::TRUE, ..) => then,
            (Bdd::FALSE, ..) => otherwise,
            (_, Bdd::TRUE, Bdd::FALSE) => test,
            _ if then == otherwise => then,
            _ => self.cached(Operation::Ite, [test, then, otherwise], |it| {
                let level = it.level(test).min(it.level(then)).min(it.level(otherwise));
                let [a, b, c] = [test, then, otherwise].map(|f| it.branches(f, level));
                let (low, high) = (it.ite(a.0, b.0, c.0), it.ite(a.1, b.1, c.1));
                it.node(level, low, high)
            }),
        }
    }

    /// That `a` and `b` hold for some values of the variables in the positive cube `hidden`.
    pub fn product(&mut self, a: Bdd, b: Bdd, mut hidden: Bdd) -> Bdd {
        let level = self.level(a).min(self.level(b));
        while self.level(hidden) < level {
            hidden = self.nodes[hidden.0 as usize].high;
        }
        if a == Bdd::FALSE || b == Bdd::FALSE || hidden == Bdd::TRUE {
            return if b == Bdd::FALSE { b } else { self.and(a, b) };
        }
        self.cached(Operation::Product, [a, b, hidden], |it| {
            let (a, b, is_hidden) =
                (it.branches(a, level), it.branches(b, level), it.level(hidden) == level);
            let low = it.product(a.0, b.0, hidden);
            if is_hidden && low == Bdd::TRUE {
                return low;
            }
            let high = it.product(a.1, b.1, hidden);
            if is_hidden { it.or(low, high) } else { it.node(level, low, high) }
        })
    }

    /// `f` with each variable replaced by the one a level `down`, or else a level up.
    pub fn shifted(&mut self, f: Bdd, down: bool) -> Bdd {
        let Node { level, low, high } = self.nodes[f.0 as usize];
        if level == u32::MAX {
            return f;
        }
        self.cached(if down { Operation::Down } else { Operation::Up }, [f; 3], |it| {
            let (low, high) = (it.shifted(low, down), it.shifted(high, down));
            it.node(if down { level + 1 } else { level.saturating_sub(1) }, low, high)
        })
    }

    /// The levels that are true in one model of `f`, which prefers false.
    pub fn model(&self, mut f: Bdd) -> Vec<u32> {
        let mut set = vec![];
        while self.level(f) != u32::MAX {
            let Node { level, low, high } = self.nodes[f.0 as usize];
            set.extend((low == Bdd::FALSE).then_some(level));
            f = if low == Bdd::FALSE { high } else { low };
        }
        set
    }

    /// The level of each node of `f`.
    pub fn levels(&self, f: Bdd) -> Vec<u32> {
        let (mut pending, mut seen, mut levels) =
            (vec![f], rustc_hash::FxHashSet::default(), vec![]);
        while let Some(f) = pending.pop() {
            let Node { level, low, high } = self.nodes[f.0 as usize];
            if level != u32::MAX && seen.insert(f) {
                levels.push(level);
                pending.extend([low, high]);
            }
        }
        levels
    }

    fn level(&self, f: Bdd) -> u32 {
        self.nodes[f.0 as usize].level
    }

    fn branches(&self, f: Bdd, level: u32) -> (Bdd, Bdd) {
        let node = self.nodes[f.0 as usize];
        if node.level == level { (node.low, node.high) } else { (f, f) }
    }

    fn node(&mut self, level: u32, low: Bdd, high: Bdd) -> Bdd {
        if low == high {
            return low;
        }
        *self.unique.entry(Node { level, low, high }).or_insert_with_key(|&node| {
            self.nodes.push(node);
            Bdd(self.nodes.len() as u32 - 1)
        })
    }

    fn cached(
        &mut self,
        operation: Operation,
        operands: [Bdd; 3],
        compute: impl FnOnce(&mut Self) -> Bdd,
    ) -> Bdd {
        let (key, slot) =
            ((operation, operands), FxBuildHasher.hash_one((operation, operands)) as usize % CACHE);
        if self.cache[slot].0 == key || self.is_exhausted() {
            return if self.is_exhausted() { Bdd::FALSE } else { self.cache[slot].1 };
        }
        self.calls_left -= 1;
        let result = compute(self);
        self.cache[slot] = (key, result);
        result
    }
}
