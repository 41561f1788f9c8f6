//! The nesting of loops in a graph of any shape (Bourdoncle's weak topological order).

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, Walker};
use rustc_hash::FxHashMap;

use super::{BlockId, Graph};

/// A part of a graph. In a list of regions, every edge leads forwards or to the head of a loop
/// around it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Region {
    /// A block on no further cycle.
    Block(BlockId),
    /// A loop: its head, and the rest of it in order.
    Loop(BlockId, Vec<Region>),
}

impl Region {
    /// All its blocks, the head first.
    pub fn blocks(&self) -> Vec<BlockId> {
        match self {
            Self::Block(block) => vec![*block],
            Self::Loop(head, rest) => {
                std::iter::once(*head).chain(rest.iter().flat_map(Self::blocks)).collect()
            }
        }
    }
}

impl Graph {
    /// The reachable blocks, in an order in which paths can be merged where they join.
    pub fn regions(&self) -> Vec<Region> {
        let all: Vec<_> = (0..self.blocks.len()).map(BlockId).collect();
        let edges = self.edges_among(&all);
        let finished = DfsPostOrder::new(&edges, NodeIndex::new(Self::ENTRY.0)).iter(&edges);
        let mut reachable: Vec<_> = finished.map(|node| all[node.index()]).collect();
        reachable.reverse();
        self.regions_of(&reachable)
    }

    /// `blocks` are in reverse post-order, so the first block of each cycle is its head.
    fn regions_of(&self, blocks: &[BlockId]) -> Vec<Region> {
        let edges = self.edges_among(blocks);
        let mut regions = vec![];
        for mut cycle in kosaraju_scc(&edges).into_iter().rev() {
            cycle.sort();
            let head = blocks[cycle[0].index()];
            regions.push(if cycle.len() == 1 && !edges.contains_edge(cycle[0], cycle[0]) {
                Region::Block(head)
            } else {
                let rest: Vec<_> = cycle[1..].iter().map(|node| blocks[node.index()]).collect();
                Region::Loop(head, self.regions_of(&rest))
            });
        }
        regions
    }

    fn edges_among(&self, blocks: &[BlockId]) -> DiGraph<(), ()> {
        let mut edges = DiGraph::new();
        let nodes: FxHashMap<_, _> = blocks.iter().map(|&it| (it, edges.add_node(()))).collect();
        for block in blocks {
            for next in self.blocks[block.0].exit.successors().filter_map(|it| nodes.get(&it)) {
                edges.add_edge(nodes[block], *next, ());
            }
        }
        edges
    }
}
