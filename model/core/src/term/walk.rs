//! Walks over terms, all with an explicit stack.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Op, Term, Terms, Value, Var};

/// What a [`Walker`] computes: values for the interpreter, terms for symbolic execution.
pub trait Domain {
    /// The meaning of one term.
    type Item: Clone;
    /// The meaning of a constant.
    fn constant(&mut self, value: &Value) -> Self::Item;
    /// The meaning of a variable.
    fn variable(&mut self, var: Var) -> Self::Item;
    /// The meaning of an operator, from those of its operands.
    fn apply(&mut self, op: Op, operands: &[&Self::Item]) -> Self::Item;
    /// The truth of a Boolean, if it is known.
    fn truth(&self, item: &Self::Item) -> Option<bool>;
}

/// Computes the meaning of terms, each shared part once, and no branch that is known to be dead.
#[derive(Debug)]
pub struct Walker<Item> {
    /// For each term, where its result would be. An entry counts only if the result names the
    /// term back, so forgetting costs nothing.
    slots: Vec<u32>,
    results: Vec<(Term, Item)>,
    pending: Vec<Term>,
}

impl<Item> Default for Walker<Item> {
    fn default() -> Self {
        Self { slots: vec![], results: vec![], pending: vec![] }
    }
}

impl<Item: Clone> Walker<Item> {
    /// Drops the remembered results; needed whenever a variable has changed.
    pub fn forget(&mut self) {
        self.results.clear();
    }

    /// The meaning of `root` in `domain`.
    pub fn walk(
        &mut self,
        terms: &Terms,
        root: Term,
        domain: &mut impl Domain<Item = Item>,
    ) -> Item {
        if self.slots.len() <= root.index() {
            self.slots.resize(root.index() + 1, 0);
        }
        let mut term = root;
        loop {
            let item = match self.step(terms, term, domain) {
                Ok(item) => item,
                Err(operand) => {
                    self.pending.push(std::mem::replace(&mut term, operand));
                    continue;
                }
            };
            let Some(parent) = self.pending.pop() else {
                self.remember(term, item.clone());
                return item;
            };
            self.remember(term, item);
            term = parent;
        }
    }

    fn remember(&mut self, term: Term, item: Item) {
        self.slots[term.index()] = self.results.len() as u32;
        self.results.push((term, item));
    }

    fn known(&self, term: Term) -> Result<&Item, Term> {
        match self.results.get(self.slots[term.index()] as usize) {
            Some((owner, item)) if *owner == term => Ok(item),
            _ => Err(term),
        }
    }

    /// The meaning of `term`, or an operand that is needed first.
    fn step(
        &self,
        terms: &Terms,
        term: Term,
        domain: &mut impl Domain<Item = Item>,
    ) -> Result<Item, Term> {
        if let Ok(item) = self.known(term) {
            return Ok(item.clone());
        }
        let node = terms.node(term);
        Ok(match (node.op, node.operands()) {
            (Op::Constant(index), _) => domain.constant(&terms.constants[index as usize]),
            (Op::Var(var), _) => domain.variable(var),
            (op, &[a]) => domain.apply(op, &[self.known(a)?]),
            (op, &[a, b]) => domain.apply(op, &[self.known(a)?, self.known(b)?]),
            (op, _) => {
                let [a, b, c] = node.operands;
                let first = self.known(a)?;
                match (op == Op::Ite).then(|| domain.truth(first)).flatten() {
                    Some(truth) => self.known(if truth { b } else { c })?.clone(),
                    None => domain.apply(op, &[first, self.known(b)?, self.known(c)?]),
                }
            }
        })
    }
}

/// A function from variables to values gives terms their values.
impl<Lookup: FnMut(Var) -> Value> Domain for Lookup {
    type Item = Value;

    fn constant(&mut self, value: &Value) -> Value {
        value.clone()
    }

    fn variable(&mut self, var: Var) -> Value {
        self(var)
    }

    fn apply(&mut self, op: Op, operands: &[&Value]) -> Value {
        super::evaluate(op, operands)
    }

    fn truth(&self, item: &Value) -> Option<bool> {
        Some(item.is_true())
    }
}

impl Terms {
    /// Every term under `roots`, once, with operands before their users.
    pub fn post_order(&self, roots: impl IntoIterator<Item = Term>) -> Vec<Term> {
        let mut seen = FxHashSet::default();
        let mut order = vec![];
        let mut pending: Vec<_> = roots.into_iter().map(|root| (root, false)).collect();
        pending.reverse();
        while let Some((term, expanded)) = pending.pop() {
            if expanded {
                order.push(term);
            } else if seen.insert(term) {
                pending.push((term, true));
                pending.extend(self.node(term).operands().iter().rev().map(|&it| (it, false)));
            }
        }
        order
    }

    /// The variables that `roots` read, each once.
    pub fn variables_in(&self, roots: impl IntoIterator<Item = Term>) -> Vec<Var> {
        self.post_order(roots).into_iter().filter_map(|term| self.variable_of(term)).collect()
    }

    /// `root` with each variable replaced by what `replacement` gives for it, if anything.
    pub fn substitute(
        &mut self,
        root: Term,
        mut replacement: impl FnMut(&mut Self, Var) -> Option<Term>,
    ) -> Term {
        let mut rewritten = FxHashMap::default();
        for term in self.post_order([root]) {
            let node = self.node(term);
            let new = match node.op {
                Op::Constant(_) => term,
                Op::Var(var) => replacement(self, var).unwrap_or(term),
                op => {
                    let operands: Vec<_> = node.operands().iter().map(|it| rewritten[it]).collect();
                    self.apply(op, &operands)
                }
            };
            rewritten.insert(term, new);
        }
        rewritten[&root]
    }
}
