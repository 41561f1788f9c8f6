//! What can be reached from where, in a composite and among designs.

use rustc_hash::FxHashSet;

use crate::document::{Composite, Document};

/// The nodes that control can reach from `roots`, each with an operation that is asked of it.
pub fn calls<'a>(
    composite: &'a Composite,
    roots: impl IntoIterator<Item = &'a str>,
) -> FxHashSet<(&'a str, &'a str)> {
    reach(roots.into_iter().map(|root| (root, "")), |(node, _)| {
        let links = composite.connectors.get(node).into_iter().flat_map(|it| &it.children);
        links.map(|link| (link.target.as_str(), link.operation.as_str()))
    })
}

/// `design` and all designs that it is built from.
pub fn parts_of<'a>(document: &'a Document, design: &'a str) -> FxHashSet<&'a str> {
    reach([design], |name| {
        let instances = document.designs.get(name).and_then(|it| it.instances());
        instances.into_iter().flat_map(|it| it.values()).map(|it| it.design.as_str())
    })
}

/// All that can be reached from `starts` by `next`.
pub fn reach<T: Clone + Eq + std::hash::Hash, Next: IntoIterator<Item = T>>(
    starts: impl IntoIterator<Item = T>,
    mut next: impl FnMut(T) -> Next,
) -> FxHashSet<T> {
    let (mut pending, mut reached) = (Vec::from_iter(starts), FxHashSet::default());
    while let Some(item) = pending.pop() {
        if reached.insert(item.clone()) {
            pending.extend(next(item));
        }
    }
    reached
}
