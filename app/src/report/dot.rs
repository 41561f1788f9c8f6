//! The dependency graph in the DOT language of Graphviz.

use petgraph::graph::NodeIndex;
use tenon_verifier::Verdict;

use super::plain;
use crate::diagram::dependency::{Dependencies, Level};
use crate::diagram::wrap;
use crate::session::Status;

/// Every node and edge of `all`, with the sentence of each cycle under the drawing.
pub fn dot(all: &Dependencies) -> String {
    let sentences = all.cycles.iter().flat_map(|cycle| {
        let text = format!("{} ({}); {}.", cycle.title, cycle.status, cycle.sentence);
        wrap(&text, 110)
    });
    let caption: String = sentences.map(|it| escaped(&it) + "\\l").collect();
    let mut lines = vec![
        "digraph dependencies {".to_owned(),
        format!("  graph [rankdir=LR, fontname=\"sans-serif\", labeljust=l, label=\"{caption}\"];"),
        "  node [shape=box, style=rounded, fontname=\"sans-serif\"];".to_owned(),
    ];
    let mut owned = vec![vec![]; all.owners.len()];
    all.graph.node_indices().for_each(|it| owned[all.graph[it].owner].push(node(all, it)));
    for (index, (owner, mut nodes)) in all.owners.iter().zip(owned).enumerate() {
        if all.level == Level::Components {
            lines.extend(nodes.iter().map(|it| format!("  {it}")));
            continue;
        }
        if owner.folded > 0 {
            nodes.push(format!("folded{index} [shape=plaintext, label=\"{}\"];", owner.footer()));
        }
        lines.push(format!("  subgraph cluster_{index} {{"));
        lines.push(format!("    label=\"{}\";", escaped(&owner.name)));
        lines.extend(nodes.iter().map(|it| format!("    {it}")));
        lines.push("  }".to_owned());
    }
    for edge in all.graph.raw_edges() {
        let (from, to) = (edge.source(), edge.target());
        let cycle = all.graph[from].cycle.filter(|&it| all.graph[to].cycle == Some(it));
        let looks = [edge.weight.delayed.then_some("style=dashed"), cycle.map(|_| "penwidth=2")];
        let looks = looks.into_iter().flatten().collect::<Vec<_>>().join(", ");
        let looks = if looks.is_empty() { looks } else { format!(" [{looks}]") };
        lines.push(format!("  n{} -> n{}{looks};", from.index(), to.index()));
    }
    lines.join("\n") + "\n}\n"
}

fn node(all: &Dependencies, index: NodeIndex) -> String {
    let node = &all.graph[index];
    let colour = match node.status {
        Status::Done(Verdict::Proved) => "forestgreen",
        Status::Done(Verdict::Refuted) => "red3",
        Status::Done(_) => "darkorange3",
        Status::Stale | Status::Pending | Status::Unchecked => "gray50",
    };
    let status = (all.level != Level::Components).then(|| node.status.to_string());
    let cycle = node.cycle.map(|it| format!("cycle {}", it + 1));
    let facts = [status, Some(node.note.clone()).filter(|it| !it.is_empty()), cycle];
    format!(
        "n{} [label=\"{}\\n{}\", tooltip=\"{}\", color={colour}{}];",
        index.index(),
        escaped(&node.label),
        escaped(&facts.into_iter().flatten().collect::<Vec<_>>().join(", ")),
        escaped(&node.name),
        if node.cycle.is_some() { ", peripheries=2" } else { "" },
    )
}

/// In a label, a backslash starts an escape and an ampersand an entity.
fn escaped(text: &str) -> String {
    plain(text).replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;")
}
