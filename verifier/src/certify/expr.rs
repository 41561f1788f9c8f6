//! The expressions of `Semantics.v`. Nothing is simplified, so an expression here is the very one
//! that Coq's checker builds.

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

/// A handle into [`Exprs`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Expr(usize);

/// A place or a variable, by its position in its part.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cell {
    /// The position of the part, except in an expression of that part itself.
    pub part: Option<usize>,
    pub at: usize,
}

/// Named as in Coq.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Plus,
    Minus,
    Times,
    Quotient,
    Remainder,
    BitAnd,
    BitOr,
    BitXor,
    Less,
    AtMost,
    Equal,
}

impl Operator {
    pub fn compares(self) -> bool {
        matches!(self, Self::Less | Self::AtMost | Self::Equal)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    Num(i128),
    Marked(Cell),
    Value(Cell),
    /// Numbered from 1.
    Any(usize),
    Op(Operator, Expr, Expr),
    If(Expr, Expr, Expr),
}

impl Node {
    pub fn operands(self) -> impl Iterator<Item = Expr> {
        match self {
            Self::Op(_, a, b) => [Some(a), Some(b), None],
            Self::If(test, a, b) => [Some(test), Some(a), Some(b)],
            _ => [None; 3],
        }
        .into_iter()
        .flatten()
    }
}

/// An expression, and whether it is true.
pub type Literal = (Expr, bool);

pub const ZERO: Expr = Expr(0);
pub const ONE: Expr = Expr(1);

/// An arena of expressions.
pub struct Exprs {
    nodes: IndexSet<Node, FxBuildHasher>,
    /// How many nodes each has when it is written out.
    sizes: Vec<usize>,
}

impl Default for Exprs {
    fn default() -> Self {
        Self { nodes: [0, 1].map(Node::Num).into_iter().collect(), sizes: vec![1, 1] }
    }
}

impl std::ops::Index<Expr> for Exprs {
    type Output = Node;

    fn index(&self, expr: Expr) -> &Node {
        &self.nodes[expr.0]
    }
}

impl Exprs {
    pub fn add(&mut self, node: Node) -> Expr {
        let (at, is_new) = self.nodes.insert_full(node);
        if is_new {
            self.sizes.push(node.operands().map(|it| self.size(it)).fold(1, usize::saturating_add));
        }
        Expr(at)
    }

    pub fn size(&self, expr: Expr) -> usize {
        self.sizes[expr.0]
    }

    pub fn num(&mut self, number: impl Into<i128>) -> Expr {
        self.add(Node::Num(number.into()))
    }

    pub fn op(&mut self, operator: Operator, a: Expr, b: Expr) -> Expr {
        self.add(Node::Op(operator, a, b))
    }

    pub fn ite(&mut self, test: Expr, a: Expr, b: Expr) -> Expr {
        self.add(Node::If(test, a, b))
    }

    pub fn marked(&mut self, part: Option<usize>, at: usize) -> Expr {
        self.add(Node::Marked(Cell { part, at }))
    }

    pub fn not(&mut self, a: Expr) -> Expr {
        self.ite(a, ZERO, ONE)
    }

    pub fn all(&mut self, items: &[Expr]) -> Expr {
        items.iter().rfold(ONE, |rest, &it| self.ite(it, rest, ZERO))
    }

    pub fn either(&mut self, items: &[Expr]) -> Expr {
        items.iter().rfold(ZERO, |rest, &it| self.ite(it, ONE, rest))
    }

    pub fn sum(&mut self, items: &[Expr]) -> Expr {
        items.iter().rfold(ZERO, |rest, &it| self.op(Operator::Plus, it, rest))
    }

    /// That `literals` are not all true.
    pub fn denial(&mut self, literals: &[Literal]) -> Expr {
        let stated = |&(atom, truth): &Literal| if truth { atom } else { self.not(atom) };
        let stated: Vec<_> = literals.iter().map(stated).collect();
        let all = self.all(&stated);
        self.not(all)
    }

    /// Every expression under `roots`, once, with operands before their users.
    pub fn under(&self, roots: impl IntoIterator<Item = Expr>) -> Vec<Expr> {
        let (mut seen, mut pending) = (FxHashSet::default(), Vec::from_iter(roots));
        while let Some(expr) = pending.pop() {
            if seen.insert(expr) {
                pending.extend(self[expr].operands());
            }
        }
        let mut all = Vec::from_iter(seen);
        all.sort_unstable();
        all
    }

    /// `root` with what `leaf` gives in place of each leaf, if it gives anything.
    pub fn substitute(
        &mut self,
        root: Expr,
        mut leaf: impl FnMut(&mut Self, Node) -> Option<Expr>,
    ) -> Expr {
        let mut new = FxHashMap::default();
        for expr in self.under([root]) {
            let result = match self[expr] {
                Node::Op(operator, a, b) => self.op(operator, new[&a], new[&b]),
                Node::If(test, a, b) => self.ite(new[&test], new[&a], new[&b]),
                node => leaf(self, node).unwrap_or(expr),
            };
            new.insert(expr, result);
        }
        new[&root]
    }

    /// An expression of the part at this position, as others see it.
    pub fn lift(&mut self, part: usize, expr: Expr) -> Expr {
        let part = Some(part);
        self.substitute(expr, |exprs, node| match node {
            Node::Marked(cell) => Some(exprs.marked(part, cell.at)),
            Node::Value(cell) => Some(exprs.add(Node::Value(Cell { part, ..cell }))),
            _ => None,
        })
    }
}
