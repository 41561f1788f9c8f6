//! Groups of parts that share no action and no variable. A network cannot deadlock if one of its
//! islands cannot, and an island has far fewer states.

use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxBuildHasher;
use tenon_core::network::{Action, Network, Role};
use tenon_core::program::Program;
use tenon_core::term::{Term, Var};

use super::footprint::Footprint;
use super::query::may_diverge;
use super::{Procedures, explore, proof};
use crate::check::Proof;
use crate::claim::Linked;
use crate::solver::Work;

/// How many islands are tried, the smallest first.
const TRIED: usize = 3;

/// The positions of some parts and actions, in order.
#[derive(Default)]
struct Island {
    parts: Vec<usize>,
    actions: Vec<usize>,
    variables: Vec<Var>,
}

/// Proves the deadlock clause, if the network has several islands and search proves it of one.
/// `variables` are all that the network may change.
pub fn live_island(
    program: &mut Program,
    linked: &Linked,
    variables: &[Var],
    allowance: Work,
) -> Option<Proof> {
    let mut islands = islands(program, &linked.network, variables);
    if islands.len() < 2 || may_diverge(linked) {
        return None;
    }
    islands.sort_by_key(|it| it.variables.len());
    let is_live = |island: &Island| {
        let network = island.network(&linked.network);
        let procedures = Procedures::new(program, &network);
        let goals = (&[network.deadlock][..], &linked.given[..]);
        explore(program, (linked, &procedures), &island.variables, goals, allowance).proof.is_some()
    };
    islands.iter().take(TRIED).any(is_live).then(|| proof(linked, vec![]))
}

/// The islands that have actions.
fn islands(program: &Program, network: &Network, variables: &[Var]) -> Vec<Island> {
    // The variables come first, then the parts, then the actions, then the terms of their guards.
    let first_part = program.terms.variable_count();
    let first_action = first_part + network.parts.len();
    let first_term = first_action + network.actions.len();
    let mut groups = UnionFind::new(first_term + program.terms.size());
    let node_of = |term: &Term| match program.terms.variable_of(*term) {
        Some(var) => Some(var.index()),
        None => program.terms.value(*term).is_none().then(|| first_term + term.index()),
    };
    for term in
        program.terms.post_order(network.actions.iter().flat_map(|it| [it.guard, it.unless]))
    {
        for operand in program.terms.node(term).operands().iter().filter_map(node_of) {
            groups.union(first_term + term.index(), operand);
        }
    }
    let touched = |procedure| {
        let Footprint { reads, writes, .. } = Footprint::of(program, procedure);
        reads.into_iter().chain(writes)
    };
    for (node, part) in (first_part..).zip(&network.parts) {
        let read = program.terms.variables_in(part.later_moves().filter_map(|it| it.guard));
        let effects = part.later_moves().chain([&part.initial]).flat_map(|it| touched(it.effect));
        let all = effects.chain(read).chain(part.places.iter().copied());
        all.for_each(|var| _ = groups.union(node, var.index()));
    }
    for (node, action) in (first_action..).zip(&network.actions) {
        let guards = [&action.guard, &action.unless].into_iter().filter_map(node_of);
        touched(action.transfer)
            .map(Var::index)
            .chain(guards)
            .for_each(|it| _ = groups.union(node, it));
        action.roles.iter().for_each(|role| _ = groups.union(node, first_part + role.part));
    }
    let mut islands = IndexMap::<_, Island, FxBuildHasher>::default();
    for at in 0..network.actions.len() {
        islands.entry(groups.find_mut(first_action + at)).or_default().actions.push(at);
    }
    for at in 0..network.parts.len() {
        islands.entry(groups.find_mut(first_part + at)).and_modify(|it| it.parts.push(at));
    }
    for &var in variables {
        islands.entry(groups.find_mut(var.index())).and_modify(|it| it.variables.push(var));
    }
    islands.into_values().collect()
}

impl Island {
    fn network(&self, whole: &Network) -> Network {
        let role = |role: &Role| Role {
            part: self.parts.partition_point(|&it| it < role.part),
            ..role.clone()
        };
        let action =
            |it: &Action| Action { roles: it.roles.iter().map(role).collect(), ..it.clone() };
        Network {
            parts: self.parts.iter().map(|&at| whole.parts[at].clone()).collect(),
            actions: self.actions.iter().map(|&at| action(&whole.actions[at])).collect(),
            invariants: vec![],
            ..*whole
        }
    }
}
