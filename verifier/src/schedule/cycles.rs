//! The cycles among the proofs of a run, each with why it is sound or why it is not.

use petgraph::algo::{is_cyclic_directed, tarjan_scc};
use petgraph::graphmap::DiGraphMap;
use tenon_core::program::Sense;

use super::board::{Board, Knowledge};
use super::report::listed;
use super::support::{Support, all_needs};
use crate::plan::Plan;

/// Checks whose proofs all rest on each other.
#[derive(Clone, Debug)]
pub struct Cycle {
    /// The indices of their obligations, in rising order.
    pub checks: Vec<usize>,
    /// What keeps the reasoning from being circular.
    pub breaker: Breaker,
    /// The same, as a sentence without a full stop.
    pub reason: String,
}

/// What makes a cycle sound.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Breaker {
    /// Each way round has one of these edges, from a check to a premise that it assumes only of earlier steps.
    Delay(Vec<(usize, usize)>),
    /// For each way round, a proof that on each run one of its clauses holds; these are what those rest on.
    FirstMover(Vec<usize>),
    /// No first mover was sought, because the cycle also rests on what is not proved.
    Pending,
    /// Nothing: the cycle proves nothing.
    Unsound,
}

/// The graph from each check that holds to its premises. An edge is true if it is strict.
pub fn graph(plan: &Plan, board: &Board, support: &Support<'_>) -> DiGraphMap<usize, bool> {
    let mut graph = DiGraphMap::new();
    for (index, entry) in board.entries.iter().enumerate() {
        let Knowledge::Holds(proofs) = &entry.knowledge else { continue };
        let proof = support.established[index].unwrap_or(&proofs[0]);
        let all =
            proof.premises().flat_map(|it| all_needs(plan, [it].into_iter(), index)).flatten();
        graph.extend(all.filter(|&it| it != index).map(|it| (index, it, false)));
        let strict =
            proof.strict().flat_map(|it| all_needs(plan, [it].into_iter(), index)).flatten();
        graph.extend(strict.map(|it| (index, it, true)));
    }
    graph
}

/// The groups of `graph` in which each leads to each, by strict edges only if asked.
pub fn groups(graph: &DiGraphMap<usize, bool>, only_strict: bool) -> Vec<Vec<usize>> {
    let kept: DiGraphMap<usize, ()> =
        graph.all_edges().filter(|it| *it.2 || !only_strict).map(|it| (it.0, it.1)).collect();
    let mut groups = tarjan_scc(&kept);
    groups.retain(|it| it.len() > 1 || kept.contains_edge(it[0], it[0]));
    groups.iter_mut().for_each(|it| it.sort_unstable());
    groups.sort();
    groups
}

/// The cycles of a run. Where a group has cycles without a delayed edge, only those are given.
pub fn of(plan: &Plan, board: &Board, support: &Support<'_>) -> Vec<Cycle> {
    let graph = graph(plan, board, support);
    let mut cycles: Vec<_> =
        groups(&graph, true).into_iter().map(|it| strict(plan, board, support, it)).collect();
    for checks in groups(&graph, false) {
        let inner = checks
            .iter()
            .flat_map(|&it| graph.edges(it))
            .filter(|it| checks.binary_search(&it.1).is_ok());
        let (strict, delayed): (Vec<_>, Vec<_>) = inner.partition(|it| *it.2);
        if is_cyclic_directed(&strict.iter().map(|it| (it.0, it.1)).collect::<DiGraphMap<_, ()>>())
        {
            continue;
        }
        let id = |index: usize| &plan.obligations()[index].id;
        let edges = listed(delayed.iter().map(|it| format!("{} on {}", id(it.0), id(it.1))));
        let reason = match strict.is_empty() {
            true => "each of these is assumed only of what came earlier in a run, so they hold by induction".into(),
            false => format!("each way round has a premise that is assumed only up to the previous step, so these hold by induction over the steps; the delayed edges are {edges}"),
        };
        cycles.push(Cycle {
            breaker: Breaker::Delay(delayed.iter().map(|it| (it.0, it.1)).collect()),
            checks,
            reason,
        });
    }
    cycles
}

fn strict(plan: &Plan, board: &Board, support: &Support<'_>, checks: Vec<usize>) -> Cycle {
    let movers = board.movers.iter().filter(|it| it.cycle.iter().all(|it| checks.contains(it)));
    let (breaker, reason) = if plan.obligations()[checks[0]].sense != Sense::Recurring {
        (
            Breaker::Unsound,
            "each of these needs the next in the same step, so none can be shown first".into(),
        )
    } else if support.established[checks[0]].is_some() {
        let proofs = movers.flat_map(|it| &it.proof);
        let mut used = proofs
            .filter_map(|it| all_needs(plan, it.premises(), checks[0]))
            .collect::<Vec<_>>()
            .concat();
        used.sort_unstable();
        used.dedup();
        let from = match listed(used.iter().map(|&it| plan.obligations()[it].id.clone())) {
            none if none.is_empty() => "an implementation".to_owned(),
            some => some,
        };
        (
            Breaker::FirstMover(used),
            format!(
                "it has a first mover: on each run one of its clauses holds, which follows from {from} without the cycle"
            ),
        )
    } else if movers.clone().any(|it| it.proof.is_none()) {
        (Breaker::Unsound, "each of these waits for the next, and no first mover was found: nothing shows that one of them holds on each run".into())
    } else {
        (
            Breaker::Pending,
            "each of these waits for the next, and they also rest on checks that are not proved"
                .into(),
        )
    };
    Cycle { checks, breaker, reason }
}
