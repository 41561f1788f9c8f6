//! The cycles that show at one level, each explained by the cycles of clauses within it.

use std::collections::{BTreeSet, HashMap};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use tenon_verifier::{Breaker, Cycle, Verdict};

use super::{Dependencies, Level, fold};
use crate::session::{Results, Status, counted, cycle_condition};

/// Nodes that all rest on each other.
#[derive(Clone, Debug)]
pub struct Outline {
    /// In rising order.
    pub nodes: Vec<NodeIndex>,
    /// The positions in the report of the cycles of clauses within it.
    pub within: Vec<usize>,
    /// Such as `Cycle 1: sound`.
    pub title: String,
    /// Why it is sound or is not, without a full stop.
    pub sentence: String,
    /// The worst of those cycles; proved if there are none.
    pub status: Status,
}

/// Finds the cycles of `all`, and marks their nodes.
pub fn outline(all: &mut Dependencies, results: &Results) {
    let cycles = &results.report.cycles;
    let nodes_of = |checks: &[usize]| -> Vec<_> {
        Vec::from_iter(checks.iter().filter_map(|&it| all.node_of[it]).collect::<BTreeSet<_>>())
    };
    let mut groups = if all.level == Level::Clauses { vec![] } else { kosaraju_scc(&all.graph) };
    groups.retain(|it| it.len() > 1);
    groups.iter_mut().for_each(|it| it.sort_unstable());
    let group_of: HashMap<_, _> = (groups.iter().enumerate())
        .flat_map(|(at, it)| it.iter().map(move |&it| (it, at)))
        .collect();
    let mut outlines = vec![];

    let mut within = vec![vec![]; groups.len()];
    let mut taken = BTreeSet::new();
    // Of several cycles within one node, that which is not sound shows.
    let (sound, other): (Vec<_>, Vec<_>) = cycles.iter().enumerate().partition(|it| is_sound(it.1));
    for (index, cycle) in other.into_iter().chain(sound) {
        let nodes = nodes_of(&cycle.checks);
        let is_notable = !is_sound(cycle) || !cycle_condition(&results.plan, cycle).is_empty();
        let shows = nodes.len() > 1 || (is_notable && all.level != Level::Components);
        match nodes.first().map(|it| group_of.get(it)) {
            Some(Some(&group)) if nodes.len() > 1 || !is_sound(cycle) => within[group].push(index),
            Some(None) if shows && nodes.iter().all(|it| !taken.contains(it)) => {
                taken.extend(nodes.clone());
                outlines.push(exact(results, nodes, index));
            }
            _ => {}
        }
    }

    // Until a run has ended, its report has none of these.
    let mut is_circular = vec![false; groups.len()];
    for nodes in circles(results).iter().map(|it| nodes_of(it)).filter(|it| it.len() > 1) {
        group_of.get(&nodes[0]).into_iter().for_each(|&group| is_circular[group] = true);
    }
    for ((nodes, within), is_circular) in groups.into_iter().zip(within).zip(is_circular) {
        let is_exact =
            |only: usize| all.level != Level::Components && nodes_of(&cycles[only].checks) == nodes;
        outlines.push(match within[..] {
            [only] if is_exact(only) => exact(results, nodes, only),
            _ => coarse(all, results, nodes, within, is_circular),
        });
    }

    outlines.sort_by_key(|it| it.nodes[0]);
    for (index, outline) in outlines.iter_mut().enumerate() {
        outline.title = format!("Cycle {}: {}", index + 1, outline.title);
        outline.nodes.iter().for_each(|&it| all.graph[it].cycle = Some(index));
    }
    all.cycles = outlines;
}

fn is_sound(cycle: &Cycle) -> bool {
    matches!(cycle.breaker, Breaker::Delay(_) | Breaker::FirstMover(_))
}

/// The groups of checks that all rest on each other.
fn circles(results: &Results) -> Vec<Vec<usize>> {
    let premises = |of| fold::premises(results, of).map(move |it| (of as u32, it.0 as u32));
    let graph = DiGraph::<(), ()>::from_edges((0..results.statuses.len()).flat_map(premises));
    let groups = kosaraju_scc(&graph).into_iter().filter(|it| it.len() > 1);
    groups.map(|it| it.into_iter().map(NodeIndex::index).collect()).collect()
}

/// The outline of one cycle of clauses.
fn exact(results: &Results, nodes: Vec<NodeIndex>, index: usize) -> Outline {
    let cycle = &results.report.cycles[index];
    let title = match cycle.breaker {
        Breaker::Delay(_) => "sound by delay",
        Breaker::FirstMover(_) => "sound by a first mover",
        Breaker::Pending => "undecided",
        Breaker::Unsound => "unsound",
    };
    let (sentence, status) = (cycle.reason.clone(), results.cycle_status(cycle));
    Outline { nodes, within: vec![index], title: title.into(), sentence, status }
}

/// The outline of a cycle of components or of contracts.
fn coarse(
    all: &Dependencies,
    results: &Results,
    nodes: Vec<NodeIndex>,
    within: Vec<usize>,
    is_circular: bool,
) -> Outline {
    let inner = within.iter().map(|&it| &results.report.cycles[it]);
    let worst = inner.clone().min_by_key(|it| (is_sound(it), it.breaker != Breaker::Unsound));
    let checks = nodes.iter().flat_map(|&it| &all.graph[it].checks);
    let mut statuses: Vec<_> = inner.map(|it| results.cycle_status(it)).collect();
    statuses
        .extend(checks.map(|&it| results.statuses[it]).filter(|it| !matches!(it, Status::Done(_))));
    let is_pending = statuses.contains(&Status::Pending) || (is_circular && worst.is_none());
    statuses.extend(is_pending.then_some(Status::Pending));

    let (title, outcome) = match worst {
        _ if is_pending => ("undecided", "their clauses have not been judged yet".to_owned()),
        None => ("dissolves", "refinement dissolves the cycle: their clauses form none".to_owned()),
        Some(cycle) if is_sound(cycle) => {
            let left = counted(within.len(), "sound cycle");
            let why = if within.len() == 1 { format!(": {}", cycle.reason) } else { String::new() };
            ("sound once refined", format!("refinement leaves only {left} of clauses{why}"))
        }
        Some(cycle) => {
            let word = if cycle.breaker == Breaker::Unsound { "unsound" } else { "undecided" };
            (word, format!("refinement leaves an {word} cycle of clauses: {}", cycle.reason))
        }
    };
    let things = if all.level == Level::Components { "components" } else { "contracts" };
    let sentence = format!("these {} {things} rest on each other, and {outcome}", nodes.len());
    let status = statuses.into_iter().min_by_key(|it| it.rank());
    let status = status.unwrap_or(Status::Done(Verdict::Proved));
    Outline { nodes, within, title: title.into(), sentence, status }
}
