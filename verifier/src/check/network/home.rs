//! That the network can always get back to one state, its home.
//!
//! Some actions cannot go on for ever by themselves. If one of them is enabled in every state but
//! the home, then firing them leads there.

use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::network::{Action, Move, Network, Role};
use tenon_core::term::{Value, Var};

/// A state from which each part can get to move.
pub struct Home {
    /// The variables that have a say in what may fire, with their values.
    pub(super) values: Vec<(Var, Value)>,
}

impl Home {
    /// Actions of which any sequence is finite, among those that lack a token at home.
    ///
    /// An action fires finitely often if it always uses up a place that only such actions fill.
    pub(super) fn draining(&self, network: &Network) -> Vec<usize> {
        let marked: FxHashSet<_> =
            self.values.iter().filter(|it| it.1.is_true()).map(|it| it.0).collect();
        let is_away = |action: &Action| {
            let lacks = |it: &Move| !it.from.iter().all(|place| marked.contains(place));
            needed(action).any(|role| network.moves(role).all(lacks))
        };
        let candidates = || network.actions.iter().enumerate().filter(|it| is_away(it.1));
        let filled = |action: &Action| -> Vec<_> {
            let moves = action.roles.iter().flat_map(|role| network.moves(role));
            moves.flat_map(|it| difference(&it.to, &it.from)).collect()
        };
        // The places that internal moves fill always keep a filler.
        let internal = network.parts.iter().flat_map(|it| &it.internal).flat_map(|it| &it.to);
        let mut fillers = FxHashMap::<_, usize>::default();
        for place in candidates().flat_map(|it| filled(it.1)).chain(internal.copied()) {
            *fillers.entry(place).or_default() += 1;
        }
        let mut users = FxHashMap::<_, Vec<_>>::default();
        for (at, action) in candidates() {
            let moves = needed(action).flat_map(|role| network.moves(role));
            moves.flat_map(|it| &it.from).for_each(|&it| users.entry(it).or_default().push(at));
        }
        let (mut pending, mut found) =
            (Vec::from_iter(candidates().map(|it| it.0)), FxHashSet::default());
        while let Some(at) = pending.pop() {
            let is_dry = |place| fillers.get(&place).is_none_or(|&it| it == 0);
            let drains = |it: &Move| difference(&it.from, &it.to).any(is_dry);
            let action = &network.actions[at];
            if needed(action).any(|role| network.moves(role).all(drains)) && found.insert(at) {
                for place in filled(action) {
                    if *fillers.entry(place).and_modify(|it| *it -= 1).or_default() == 0 {
                        pending.extend(users.remove(&place).into_iter().flatten());
                    }
                }
            }
        }
        (0..network.actions.len()).filter(|it| found.contains(it)).collect()
    }
}

fn needed(action: &Action) -> impl Iterator<Item = &Role> {
    action.roles.iter().filter(|role| !role.optional)
}

fn difference<'a>(all: &'a [Var], others: &'a [Var]) -> impl Iterator<Item = Var> + 'a {
    all.iter().copied().filter(|it| !others.contains(it))
}
