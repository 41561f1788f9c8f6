//! The order in which things that depend on each other can be handled.

/// The result of a depth-first search.
pub struct Order {
    /// The nodes that the roots reach, each after those that it depends on.
    pub nodes: Vec<usize>,
    /// The edges that close a cycle, each as a node and a position among its edges.
    pub cycles: Vec<(usize, usize)>,
}

/// Orders a graph, given each node's edges. An edge that is `None` leads nowhere.
pub fn dependency_order(
    edges: &[Vec<Option<usize>>],
    roots: impl IntoIterator<Item = usize>,
) -> Order {
    let mut order = Order { nodes: vec![], cycles: vec![] };
    let (mut seen, mut finished) = (vec![false; edges.len()], vec![false; edges.len()]);
    for root in roots {
        let mut path = if seen[root] { vec![] } else { vec![(root, 0)] };
        while let Some((node, position)) = path.pop() {
            seen[node] = true;
            let Some(&edge) = edges[node].get(position) else {
                finished[node] = true;
                order.nodes.push(node);
                continue;
            };
            path.push((node, position + 1));
            match edge {
                Some(next) if !seen[next] => path.push((next, 0)),
                Some(next) if !finished[next] => order.cycles.push((node, position)),
                _ => {}
            }
        }
    }
    order
}

/// For each node of an acyclic order, how deep and how large the tree is that it unfolds to.
pub fn unfolded_sizes(edges: &[Vec<Option<usize>>], order: &Order) -> Vec<(usize, usize)> {
    let mut sizes = vec![(0, 0); edges.len()];
    for &node in &order.nodes {
        sizes[node] = edges[node].iter().fold((0, 0usize), |(depth, size), edge| {
            let (below, within) = edge.map_or((0, 0), |next| sizes[next]);
            (depth.max(below + 1), size.saturating_add(within).saturating_add(1))
        });
    }
    sizes
}
