//! Finds the automatic objects that a pointer may outlive.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Flow;
use crate::c::tree::{ObjectId, STATIC, Tree};

impl Flow {
    /// The functions with parameters of their own that a call of `function` may call in turn.
    pub fn callees(&self, function: ObjectId) -> FxHashSet<ObjectId> {
        let (mut found, mut pending) = (FxHashSet::default(), vec![function]);
        while let Some(caller) = pending.pop() {
            pending.extend(
                self.calls.get(&caller).into_iter().flatten().filter(|&&it| found.insert(it)),
            );
        }
        found
    }

    pub(super) fn find_escapes(&mut self, tree: &Tree) {
        let mut known = FxHashMap::default();
        let mut calls = |caller, callee| {
            known.entry(caller).or_insert_with(|| self.callees(caller)).contains(&callee)
        };
        let held = self
            .contents
            .iter()
            .flat_map(|(&holder, targets)| targets.iter().map(move |it| (Some(holder), it.0)));
        let (mut mortal, mut shared) = (vec![], vec![]);
        for (holder, object) in held.chain(self.exposed.iter().map(|it| (None, it.0))) {
            let (scope, outer) =
                (tree.objects[object].scope, holder.map_or(STATIC, |it| tree.objects[it].scope));
            let (function, other) = (tree.scopes[scope].function, tree.scopes[outer].function);
            let (leaves, outlives) = match holder {
                _ if scope == STATIC => continue,
                Some(holder) if outer != STATIC && other == function => {
                    let own = tree.objects[function].function();
                    let is_returned = own.is_some_and(|it| it.result == Some(holder));
                    (
                        own.is_some_and(|it| it.scope == outer),
                        is_returned || tree.enclosing(scope).skip(1).any(|it| it == outer),
                    )
                }
                _ if outer == STATIC || calls(other, function) => (true, true),
                _ => continue,
            };
            mortal.extend(outlives.then_some(object));
            shared.extend((leaves && calls(function, function)).then_some(object));
        }
        self.mortal.extend(mortal);
        self.shared.extend(shared);
    }
}
