//! What rests on what, as a pure function of the results of a run.

mod columns;
mod cycles;
mod fold;
mod grid;
mod layout;
mod route;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

pub use cycles::Outline;
use indexmap::IndexMap;
pub use layout::{Layout, Panel, TITLE};
use petgraph::graph::{DiGraph, NodeIndex};
use tenon_verifier::Obligation;

use crate::session::{Results, Status, counted};

/// What a node stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Level {
    /// All checks of one component
    Components,
    /// The clauses of one named contract
    #[default]
    Contracts,
    /// One clause
    Clauses,
}

/// How much a graph shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Detail {
    /// What its nodes stand for.
    pub level: Level,
    /// Whether proved built-in checks, and assumptions that restate one guarantee, have nodes too.
    pub unfolded: bool,
}

/// Some checks of one owner.
#[derive(Clone, Debug)]
pub struct Node {
    /// Its full name.
    pub name: String,
    /// Its name among the nodes of its owner.
    pub label: String,
    /// Its condition of the composition rule, and how many checks it has.
    pub note: String,
    /// Its position among the owners.
    pub owner: usize,
    /// The indices of its obligations, the most urgent first.
    pub checks: Vec<usize>,
    /// That of the first.
    pub status: Status,
    /// The position of the cycle that it lies on.
    pub cycle: Option<usize>,
}

/// A component that states checks.
#[derive(Clone, Debug)]
pub struct Owner {
    /// Such as `Node.sensor`.
    pub name: String,
    /// The overall status of its checks.
    pub status: Status,
    /// How many of them have no node.
    pub folded: usize,
}

/// That one node rests on another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Edge {
    /// Whether the premise is only ever assumed up to the previous step.
    pub delayed: bool,
}

/// The dependency graph of a run.
#[derive(Clone, Debug)]
pub struct Dependencies {
    /// What its nodes stand for.
    pub level: Level,
    /// Each edge leads from a node to one that it rests on.
    pub graph: DiGraph<Node, Edge>,
    /// In the order of the plan.
    pub owners: Vec<Owner>,
    /// The cycles at this level. They share no node.
    pub cycles: Vec<Outline>,
    /// The node of each obligation, unless it is folded.
    pub node_of: Vec<Option<NodeIndex>>,
}

impl Dependencies {
    /// The graph of `results`, in this `detail`.
    pub fn new(results: &Results, Detail { level, unfolded }: Detail) -> Self {
        let all = results.plan.obligations();
        let folds = level != Level::Components && !unfolded;
        let folded: Vec<_> =
            (0..all.len()).map(|it| folds && fold::is_folded(results, it)).collect();
        let mut owned = IndexMap::<_, Vec<_>>::new();
        (0..all.len()).for_each(|it| owned.entry(&all[it].owner).or_default().push(it));

        let (mut graph, mut owners) = (DiGraph::new(), vec![]);
        let mut node_of = vec![None; all.len()];
        for (owner, checks) in owned {
            let mut groups = IndexMap::<_, Vec<_>>::new();
            for &check in checks.iter().filter(|&&it| !folded[it]) {
                groups.entry(name_at(level, &all[check])).or_default().push(check);
            }
            let mut operations = groups.values().map(|it| &all[it[0]].operation);
            let has_several = operations.next().is_some_and(|one| operations.any(|it| it != one));
            for (name, checks) in groups {
                let node = node(results, level, name, checks, owners.len(), has_several);
                let index = graph.add_node(node);
                graph[index].checks.iter().for_each(|&it| node_of[it] = Some(index));
            }
            let statuses = checks.iter().map(|&it| results.statuses[it]);
            owners.push(Owner {
                name: owner.clone(),
                status: statuses.min_by_key(|it| it.rank()).unwrap_or(Status::Pending),
                folded: checks.iter().filter(|&&it| folded[it]).count(),
            });
        }

        let mut edges = BTreeMap::new();
        for (check, premise, delayed) in fold::edges(results, &folded) {
            if let Some(ends) = node_of[check].zip(node_of[premise]).filter(|it| it.0 != it.1) {
                *edges.entry(ends).or_insert(true) &= delayed;
            }
        }
        for ((from, to), delayed) in edges {
            graph.add_edge(from, to, Edge { delayed });
        }
        let mut all = Self { level, graph, owners, cycles: vec![], node_of };
        cycles::outline(&mut all, results);
        all
    }
}

/// The name of the node that `check` belongs to.
fn name_at(level: Level, check: &Obligation) -> &str {
    let is_number = |it: &str| !it.is_empty() && it.bytes().all(|it| it.is_ascii_digit());
    // A number that is only in the id tells apart two calls, and not two clauses.
    match (level, check.id.rsplit_once('#').filter(|_| check.id.ends_with(&check.name))) {
        (Level::Components, _) => &check.owner,
        (Level::Contracts, Some((contract, number))) if is_number(number) => contract,
        _ => &check.id,
    }
}

fn node(
    results: &Results,
    level: Level,
    name: &str,
    mut checks: Vec<usize>,
    owner: usize,
    names_operation: bool,
) -> Node {
    checks.sort_by_key(|&it| results.statuses[it].rank());
    let (first, status) = (results.check(checks[0]).0, results.statuses[checks[0]]);
    let (name, label, note) = if level == Level::Components {
        let alike = checks.iter().filter(|&&it| results.statuses[it] == status).count();
        let note = match alike == checks.len() {
            true => format!("{} {status}", counted(alike, "check")),
            false => format!("{alike} of {} {status}", checks.len()),
        };
        (name, name, note)
    } else {
        let name = if checks.len() == 1 { &first.id } else { name };
        let mut label = name.strip_prefix(&first.component).unwrap_or(name);
        if !names_operation {
            label = label.trim_start_matches('.').strip_prefix(&first.operation).unwrap_or(label);
        }
        let count = if checks.len() == 1 { String::new() } else { format!("×{}", checks.len()) };
        let note = format!("{count} · {}", first.condition).trim_matches([' ', '·']).to_owned();
        (name, label.strip_prefix(['.', '/']).unwrap_or(label), note)
    };
    Node {
        name: name.to_owned(),
        label: label.to_owned(),
        note,
        owner,
        checks,
        status,
        cycle: None,
    }
}
