//! What a search for a closed set has to keep of a state.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::expr::{Expr, Exprs, Node};
use super::model::Model;
use super::terms::Home;

/// Some parts, with all their places and these of their variables.
pub type Focus = BTreeMap<usize, Vec<usize>>;

/// The groups of parts that have nothing to do with the rest, the smallest first, each with the
/// variables that its guards depend on. Each also has the groups with cycles of internal moves.
pub fn islands(exprs: &Exprs, model: &Model) -> Vec<Focus> {
    let mut links = UnionFind::new(model.parts.len());
    for action in &model.actions {
        let sets = action.transfer.iter().flat_map(|it| &it.1).map(|it| it.1);
        let nodes = exprs.under(sets.chain([action.provided, action.unless]));
        let read = nodes.into_iter().filter_map(|it| match exprs[it] {
            Node::Marked(cell) | Node::Value(cell) => cell.part,
            _ => None,
        });
        let parts = action.roles.iter().map(|it| it.part).chain(read);
        parts.chain(action.transfer.iter().map(|it| it.0)).reduce(|first, other| {
            links.union(first, other);
            first
        });
    }
    let (mut islands, tested) = (BTreeMap::<_, Focus>::new(), tested(exprs, model));
    for part in 0..model.parts.len() {
        let variables = tested.range((part, 0)..(part + 1, 0)).map(|it| it.1).collect();
        islands.entry(links.find_mut(part)).or_default().insert(part, variables);
    }
    let has_cycles = |it: &Focus| it.keys().any(|&it| !model.behaviour(it).is_ordered);
    let (cyclic, mut islands): (Vec<_>, Vec<_>) = islands.into_values().partition(has_cycles);
    islands.sort_by_key(|it| it.len() + it.values().map(Vec::len).sum::<usize>());
    islands.insert(0, Focus::new());
    islands.iter_mut().for_each(|it| it.extend(cyclic.iter().flat_map(Focus::clone)));
    islands
}

/// The variables that guards read, and those that flow into them.
fn tested(exprs: &Exprs, model: &Model) -> BTreeSet<Home> {
    // Each expression comes with the part that it is in.
    let mut sources = FxHashMap::<Home, Vec<(Expr, usize)>>::default();
    let mut pending = vec![];
    for part in 0..model.parts.len() {
        for made in model.behaviour(part).later_moves() {
            pending.push((made.guard, part));
            made.effect
                .iter()
                .for_each(|it| sources.entry((part, it.0)).or_default().push((it.1, part)));
        }
    }
    for action in &model.actions {
        pending.extend([(action.provided, 0), (action.unless, 0)]);
        for (part, sets) in &action.transfer {
            sets.iter().for_each(|it| sources.entry((*part, it.0)).or_default().push((it.1, 0)));
        }
    }
    let mut tested = BTreeSet::new();
    while let Some((root, part)) = pending.pop() {
        for expr in exprs.under([root]) {
            if let Node::Value(cell) = exprs[expr] {
                let home = (cell.part.unwrap_or(part), cell.at);
                tested.insert(home);
                pending.extend(sources.remove(&home).unwrap_or_default());
            }
        }
    }
    tested
}
