//! The layout, on seeded random graphs.

use egui::emath::Rect;
use petgraph::graph::{DiGraph, NodeIndex};
use tenon_verifier::Verdict;

use super::*;

const PROVED: Status = Status::Done(Verdict::Proved);

/// A graph whose every fifth node lies on one cycle.
fn random(mut seed: u64, level: Level, [owners, nodes, edges]: [usize; 3]) -> Dependencies {
    let mut below = |limit: usize| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (seed >> 33) as usize % limit
    };
    let mut graph = DiGraph::new();
    for index in 0..nodes {
        let (name, note) = ("clause".repeat(1 + below(9)), "C1".to_owned());
        let (owner, cycle) = (index * owners / nodes, (index % 5 == 0).then_some(0));
        let label = name.clone();
        graph.add_node(Node {
            name,
            label,
            note,
            owner,
            checks: vec![index],
            status: PROVED,
            cycle,
        });
    }
    for _ in 0..edges {
        let [from, to] = [below(nodes), below(nodes)].map(NodeIndex::new);
        if from != to {
            graph.update_edge(from, to, Edge { delayed: below(3) == 0 });
        }
    }
    let folded = usize::from(level != Level::Components);
    let owner = |it| Owner { name: format!("Owner{it}"), status: PROVED, folded };
    let (title, sentence) = ("Cycle 1: sound by delay".to_owned(), String::new());
    let members = graph.node_indices().step_by(5).collect();
    let cycles = vec![Outline { nodes: members, within: vec![], title, sentence, status: PROVED }];
    Dependencies { level, graph, owners: (0..owners).map(owner).collect(), cycles, node_of: vec![] }
}

fn graphs() -> impl Iterator<Item = Dependencies> {
    let shapes = [
        (Level::Clauses, [1, 1, 0]),
        (Level::Clauses, [1, 200, 100]),
        (Level::Clauses, [5, 20, 30]),
        (Level::Clauses, [7, 200, 900]),
        (Level::Components, [30, 30, 40]),
    ];
    (0..4).flat_map(move |seed| shapes.map(|(level, size)| random(seed, level, size)))
}

fn assert_apart(areas: &[Rect]) {
    for (index, area) in areas.iter().enumerate() {
        assert!(area.is_positive());
        assert!(areas[..index].iter().all(|it| !it.intersects(area.shrink(0.1))), "{area:?}");
    }
}

#[test]
fn nothing_overlaps_and_the_same_graph_has_the_same_layout() {
    for all in graphs() {
        let layout = Layout::new(&all);
        assert_eq!(layout, Layout::new(&all));
        assert_apart(&layout.panels.iter().map(|it| it.rect).collect::<Vec<_>>());
        let footers: Vec<_> = layout.panels.iter().filter_map(|it| it.footer).collect();
        assert_apart(&[&layout.nodes[..], &layout.headings, &footers].concat());
        for panel in &layout.panels {
            assert!(
                panel.nodes.iter().all(|it| panel.rect.contains_rect(layout.nodes[it.index()]))
            );
        }
    }
}

#[test]
fn each_edge_joins_its_nodes_and_crosses_none() {
    for all in graphs() {
        let layout = Layout::new(&all);
        for (edge, route) in all.graph.raw_edges().iter().zip(&layout.routes) {
            let segments: Vec<_> = route.iter().map(|&it| &layout.segments[it]).collect();
            assert!(segments.windows(2).all(|it| it[0].points.last() == it[1].points.first()));
            assert!(segments.iter().all(|it| it.delayed == edge.weight.delayed));
            let (first, last) = (segments[0], segments[segments.len() - 1]);
            let touches =
                |node: NodeIndex, at| layout.nodes[node.index()].distance_to_pos(at) < 1.0;
            assert!(touches(edge.source(), first.points[0]));
            assert!(last.arrives && touches(edge.target(), last.points[last.points.len() - 1]));
        }
        for segment in &layout.segments {
            for node in layout.nodes.iter().filter(|it| it.intersects(segment.bounds)) {
                let mut pieces = segment.points.windows(2).map(Rect::from_points);
                assert!(pieces.all(|it| !it.intersects(node.shrink(1.0))));
            }
        }
    }
}

#[test]
fn many_nodes_fill_an_area_and_not_a_strip() {
    for (level, owners) in [(Level::Clauses, 1), (Level::Components, 200)] {
        let aspect = Layout::new(&random(1, level, [owners, 200, 0])).bounds.aspect_ratio();
        assert!((0.5..4.0).contains(&aspect), "{aspect}");
    }
}
