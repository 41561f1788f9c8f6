//! Traps that rule out a suspect marking: sets of places that hold a token at first, never lose
//! their last one, and are empty in the suspect.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;
use tenon_core::network::Move;
use tenon_core::term::Var;

use crate::check::network::{Fact, Marking, Net, Share};

/// Small traps within the greatest one that `suspect` leaves empty; none if that has no token.
pub fn excluding(net: &Net<'_>, suspect: &Marking) -> Vec<Fact> {
    let greatest = greatest(net, suspect);
    let (mut traps, mut covered, mut room) = (vec![], net.table(false), 2 * net.size());
    for seed in net.places().filter(|&it| net[it].is_initial && greatest[it.index()]) {
        if room > 0 && !covered[seed.index()] {
            let trap = grow(net, seed, &greatest);
            trap.iter().for_each(|it| covered[it.index()] = true);
            let cost = trap.iter().map(|&it| 1 + net[it].takers.len() as u64).sum();
            room = room.saturating_sub(cost);
            traps.push(Fact::Trap(trap));
        }
    }
    traps
}

/// A place that `made` marks, among those that are `inside`.
fn gift(made: &Move, inside: impl Fn(Var) -> bool) -> Option<Var> {
    made.to.iter().copied().find(|&it| inside(it))
}

/// A share that always marks a place `inside`.
fn giver<'a>(shares: &[Share<'a>], inside: impl Fn(Var) -> bool) -> Option<Share<'a>> {
    let gives = |it: &Share<'_>| !it.optional && it.moves().all(|it| gift(it, &inside).is_some());
    shares.iter().copied().find(gives)
}

fn greatest(net: &Net<'_>, suspect: &Marking) -> Vec<bool> {
    let (mut inside, mut givers) = (net.table(false), net.table(vec![]));
    net.places().for_each(|it| inside[it.index()] = !suspect.contains(&it));
    for (at, shares) in net.transitions.iter().enumerate() {
        let marked = shares.iter().flat_map(|it| it.moves()).flat_map(|it| &it.to);
        marked.for_each(|place| givers[place.index()].push(at));
    }
    let mut pending: VecDeque<_> = (0..net.transitions.len()).collect();
    let mut is_pending = vec![true; pending.len()];
    while let Some(at) = pending.pop_front() {
        is_pending[at] = false;
        if giver(&net.transitions[at], |it| inside[it.index()]).is_some() {
            continue;
        }
        for made in net.transitions[at].iter().flat_map(|it| it.moves()) {
            if gift(made, |it| inside[it.index()]).is_some() {
                continue;
            }
            for place in made.from.iter().filter(|it| std::mem::take(&mut inside[it.index()])) {
                let woken = givers[place.index()].iter();
                pending.extend(woken.filter(|&&it| !std::mem::replace(&mut is_pending[it], true)));
            }
        }
    }
    inside
}

/// Adds to `seed` only what some transition needs.
fn grow(net: &Net<'_>, seed: Var, greatest: &[bool]) -> Vec<Var> {
    let allowed = |place: Var| greatest[place.index()];
    let (mut trap, mut inside, mut next) = (vec![seed], FxHashSet::from_iter([seed]), 0);
    while let Some(&place) = trap.get(next) {
        for shares in net[place].takers.iter().map(|&it| &net.transitions[it]) {
            let takers = shares.iter().flat_map(|it| it.moves());
            for made in takers.filter(|it| it.from.contains(&place)) {
                let is_inside = |it| inside.contains(&it);
                if gift(made, is_inside).is_some() || giver(shares, is_inside).is_some() {
                    continue;
                }
                let needed: Vec<_> = match gift(made, allowed) {
                    Some(own) => vec![own],
                    None => (giver(shares, allowed).into_iter().flat_map(Share::moves))
                        .filter_map(|it| gift(it, is_inside).or(gift(it, allowed)))
                        .collect(),
                };
                trap.extend(needed.into_iter().filter(|&it| inside.insert(it)));
            }
        }
        next += 1;
    }
    trap
}
