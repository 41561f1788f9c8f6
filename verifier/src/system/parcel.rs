//! Terms on their way from one copy of an arena to another.

use rustc_hash::FxHashMap;
use tenon_core::term::{Op, Term, Terms, Value};

#[derive(Clone, Debug)]
enum Item {
    Constant(Value),
    /// An operator, and the positions of its operands.
    Applied(Op, Vec<usize>),
}

/// Terms over variables that both arenas know.
#[derive(Clone, Debug, Default)]
pub struct Parcel {
    items: Vec<Item>,
    roots: Vec<usize>,
}

impl Parcel {
    /// Packs `roots`.
    pub fn new(terms: &Terms, roots: &[Term]) -> Self {
        let order = terms.post_order(roots.iter().copied());
        let position: FxHashMap<_, _> = order.iter().copied().zip(0..).collect();
        let positions = |of: &[Term]| of.iter().map(|it| position[it]).collect();
        let item = |&term: &Term| match (terms.value(term), terms.node(term)) {
            (Some(value), _) => Item::Constant(value.clone()),
            (None, node) => Item::Applied(node.op, positions(node.operands())),
        };
        Self { items: order.iter().map(item).collect(), roots: positions(roots) }
    }

    /// The same terms in `terms`.
    pub fn unpack(&self, terms: &mut Terms) -> Vec<Term> {
        let mut made: Vec<Term> = vec![];
        for item in &self.items {
            made.push(match item {
                Item::Constant(value) => terms.constant(value.clone()),
                Item::Applied(Op::Var(var), _) => terms.var(*var),
                Item::Applied(op, operands) => {
                    terms.apply(*op, &operands.iter().map(|&at| made[at]).collect::<Vec<_>>())
                }
            });
        }
        self.roots.iter().map(|&at| made[at]).collect()
    }
}
