//! A network without its data: a Petri net that has at least the network's runs.

use std::mem::replace;

use tenon_core::network::{Move, Network, Part};
use tenon_core::term::{Terms, Var};

/// The share of one part in a transition: it makes one of these moves.
#[derive(Clone, Copy)]
pub struct Share<'a> {
    all: &'a [Move],
    picks: &'a [usize],
    /// Whether it may make none.
    pub optional: bool,
}

impl<'a> Share<'a> {
    /// The moves.
    pub fn moves(self) -> impl Iterator<Item = &'a Move> {
        self.picks.iter().map(move |&at| &self.all[at])
    }
}

/// What is known of one place.
#[derive(Clone, Default)]
pub struct Place {
    /// Whether the first move of its part marks it.
    pub is_initial: bool,
    /// Whether its part is sequential, so that no token is ever lost by marking it twice.
    pub is_safe: bool,
    /// The transitions that may unmark it.
    pub takers: Vec<usize>,
    /// Its coefficient in each equation that has it. Weights for places that solve all the
    /// equations give a sum that no transition changes.
    pub balances: Vec<(usize, i64)>,
}

/// The places and transitions.
pub struct Net<'a> {
    /// The network.
    pub network: &'a Network,
    /// Its parts, with neighbours close together whatever the order of their declarations. Each
    /// pass over a large net then finds most of what it needs in the processor's cache.
    pub parts: Vec<&'a Part>,
    /// The positions of its actions, in the same way.
    pub actions: Vec<usize>,
    /// The actions that can fire, and each internal move by itself.
    pub transitions: Vec<Vec<Share<'a>>>,
    /// How many equations there are.
    pub equations: usize,
    /// By the position of the variable.
    places: Vec<Place>,
}

impl<'a> Net<'a> {
    /// The net of `network`, whose variables are in `terms`.
    pub fn new(network: &'a Network, terms: &Terms) -> Self {
        let places = vec![Place::default(); terms.variable_count()];
        let (parts, actions) = breadth_first(network);
        let mut net = Self { network, parts, actions, transitions: vec![], equations: 0, places };
        for part in &network.parts {
            let is_safe = part.is_sequential();
            part.places.iter().for_each(|it| net.places[it.index()].is_safe = is_safe);
            part.initial.to.iter().for_each(|it| net.places[it.index()].is_initial = true);
            for internal in part.internal.chunks(1) {
                net.add(vec![Share { all: internal, picks: &[0], optional: false }]);
            }
        }
        for action in net.actions.clone().into_iter().map(|at| &network.actions[at]) {
            if action.roles.iter().all(|role| role.optional || !role.moves.is_empty()) {
                let shares = action.roles.iter().map(|role| Share {
                    all: &network.parts[role.part].moves,
                    picks: &role.moves,
                    optional: role.optional,
                });
                net.add(shares.collect());
            }
        }
        net
    }

    /// All places.
    pub fn places(&self) -> impl Iterator<Item = Var> {
        self.parts.iter().flat_map(|part| &part.places).copied()
    }

    /// A table with an entry for the position of each place.
    pub fn table<T: Clone>(&self, entry: T) -> Vec<T> {
        vec![entry; self.places.len()]
    }

    /// A measure of what a pass over the net costs.
    pub fn size(&self) -> u64 {
        (self.places.len() + self.transitions.iter().map(Vec::len).sum::<usize>()) as u64
    }

    /// A share's moves must all change the sum alike, and by nothing if it is optional; the
    /// changes of all shares must cancel.
    fn add(&mut self, shares: Vec<Share<'a>>) {
        let (transition, total) = (self.transitions.len(), self.equations);
        self.equations += 1;
        for share in &shares {
            let usual = share.moves().next().filter(|_| !share.optional);
            usual.into_iter().for_each(|it| self.count(total, it, 1));
            for other in share.moves().skip(usize::from(usual.is_some())) {
                self.count(self.equations, other, 1);
                usual.into_iter().for_each(|it| self.count(self.equations, it, -1));
                self.equations += 1;
            }
            for place in share.moves().flat_map(|it| &it.from) {
                self.places[place.index()].takers.push(transition);
            }
        }
        self.transitions.push(shares);
    }

    fn count(&mut self, equation: usize, made: &Move, sign: i64) {
        for (places, sign) in [(&made.from, -sign), (&made.to, sign)] {
            places.iter().for_each(|it| self.places[it.index()].balances.push((equation, sign)));
        }
    }
}

/// The parts and the positions of the actions, each as a search along the roles meets them.
fn breadth_first(network: &Network) -> (Vec<&Part>, Vec<usize>) {
    let roles = network.actions.iter().enumerate();
    let roles = roles.flat_map(|(at, action)| action.roles.iter().map(move |it| (it.part, at)));
    let mut roles: Vec<_> = roles.collect();
    roles.sort_unstable();
    let mut starts = vec![0; network.parts.len() + 1];
    roles.iter().for_each(|it| starts[it.0 + 1] += 1);
    (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
    let (mut is_met, mut is_listed) =
        (vec![false; starts.len()], vec![false; network.actions.len()]);
    let (mut parts, mut actions, mut next) = (vec![], vec![], 0);
    for root in 0..network.parts.len() {
        parts.extend((!replace(&mut is_met[root], true)).then_some(root));
        while let Some(&part) = parts.get(next) {
            for &(_, action) in &roles[starts[part]..starts[part + 1]] {
                if !replace(&mut is_listed[action], true) {
                    let partners = network.actions[action].roles.iter().map(|it| it.part);
                    parts.extend(partners.filter(|&it| !replace(&mut is_met[it], true)));
                    actions.push(action);
                }
            }
            next += 1;
        }
    }
    actions.extend((0..is_listed.len()).filter(|&it| !is_listed[it]));
    (parts.into_iter().map(|at| &network.parts[at]).collect(), actions)
}

impl std::ops::Index<Var> for Net<'_> {
    type Output = Place;

    fn index(&self, place: Var) -> &Place {
        &self.places[place.index()]
    }
}
