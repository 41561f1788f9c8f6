//! The dependency graph as `tenon export` writes it, and the cycles in the reports.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{Folder, in_repository};

/// Each invariant needs the other, and `Pair.swap/low` needs one of them.
pub const PAIR: &str = r#"{"tenon": 1, "top": "User", "designs": {
  "Pair": {
    "state": {"a": {"type": "int32"}, "b": {"type": "int32"}},
    "invariants": {"small": "0 <= a <= 9", "tiny": "0 <= b <= 9"},
    "operations": {"swap": {"outputs": {"y": "int32"},
      "contracts": {"low": {"post": "y <= 10"}, "zero": {"post": "y == 0"}}}},
    "implementation": {"c": {"sources": ["pair.c"]}}},
  "User": {
    "operations": {"use": {"outputs": {"y": "int32"}, "root": "Seq", "contracts": {"fine": {"post": "y <= 11"}}}},
    "implementation": {"composite": {
      "instances": {"P": {"design": "Pair"}},
      "connectors": {"Seq": {"kind": "sequencer", "children": [{"target": "P"}]}},
      "channels": [{"from": "P.y", "to": "y"}]}}}}}"#;
pub const PAIR_C: &str =
    "int a = 0, b = 1;\nvoid swap(int *y) { int t = a; a = b; b = t; *y = a + 1; }\n";

/// A graph as Graphviz has read it.
struct Graph {
    /// The lines of the label of each node, by its full name.
    nodes: BTreeMap<String, Vec<String>>,
    /// Each edge, with whether it is dashed.
    edges: BTreeMap<[String; 2], bool>,
    caption: String,
}

fn export(folder: &Folder, file: &str, output: &str, options: &[&str]) -> String {
    let ended = folder.run(&[&["export", file, "--force", "-o", output], options].concat());
    assert_eq!(ended.code, 0, "{ended:?}");
    fs::read_to_string(folder.path(output)).expect("the export")
}

fn graph(folder: &Folder, file: &str, options: &[&str]) -> Graph {
    export(folder, file, "graph.dot", options);
    let read = Command::new("dot").arg("-Tjson").arg(folder.path("graph.dot")).output();
    let read = read.expect("Graphviz is installed");
    assert!(read.status.success() && read.stderr.is_empty(), "{read:?}");
    let read: Value = serde_json::from_slice(&read.stdout).expect("JSON");
    let list = |it: &Value| it.as_array().cloned().unwrap_or_default();
    let lines = |it: &Value| -> Vec<String> {
        list(&it["_ldraw_"]).iter().filter_map(|it| Some(it["text"].as_str()?.into())).collect()
    };
    let objects = list(&read["objects"]);
    let name = |it: &Value| it["tooltip"].as_str().map(str::to_owned);
    let end = |it: &Value| name(&objects[it.as_u64().expect("an index") as usize]).expect("a node");
    let edge = |it: &Value| ([end(&it["tail"]), end(&it["head"])], it["style"] == "dashed");
    Graph {
        nodes: objects.iter().filter_map(|it| Some((name(it)?, lines(it)))).collect(),
        edges: list(&read["edges"]).iter().map(edge).collect(),
        caption: lines(&read).join(" "),
    }
}

impl Graph {
    fn edge(&self, from: &str, to: &str) -> Option<bool> {
        self.edges.get(&[from, to].map(str::to_owned)).copied()
    }
}

fn texts(svg: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(svg).expect("well-formed XML");
    let texts = document.descendants().filter(|it| it.has_tag_name("text"));
    texts.map(|it| it.text().unwrap_or_default().to_owned()).collect()
}

fn text(value: &Value) -> String {
    value.as_str().expect("a text").to_owned()
}

fn sample(path: &str) -> String {
    in_repository("samples").join(path).display().to_string()
}

fn pair() -> Folder {
    Folder::with(&[("pair.tenon", PAIR), ("pair.c", PAIR_C)])
}

#[test]
fn the_unfolded_clauses_are_exactly_the_checks_and_what_they_rest_on() {
    let folder = pair();
    folder.write("sum.c", "int main(void) { int n = 0; while (n < 9) n++; return 7 / n; }");
    let samples = ["cruise/cruise.lus", "philosophers/philosophers.tenon"].map(sample);
    for file in ["pair.tenon", "sum.c", &samples[0], &samples[1]] {
        let verified = folder.verify(&[file]);
        let graph = graph(&folder, file, &["--level", "clauses", "--unfold"]);
        assert_eq!(graph.nodes.len(), verified.checks().len());
        let mut edges = BTreeSet::new();
        for check in verified.checks() {
            assert!(graph.nodes[&text(&check["id"])][1].starts_with(&text(&check["verdict"])));
            let premises = check["rests_on"].as_array().expect("a list");
            edges.extend(premises.iter().map(|it| [text(&check["id"]), text(it)]));
        }
        assert_eq!(edges, graph.edges.into_keys().collect());
    }
}

#[test]
fn a_component_has_its_worst_verdict_and_only_proved_built_in_checks_are_folded() {
    let (folder, fuel) = (Folder::with(&[]), sample("fuel/fuel-faulty.tenon"));
    let components = graph(&folder, &fuel, &["--level", "components"]);
    assert!(components.nodes["Controller"][1].ends_with("refuted"));
    assert!(components.nodes["Tank<CAPACITY=500>"][1].ends_with("checks proved"));
    assert_eq!(components.edge("In_Process", "Controller"), Some(false));
    assert_eq!(components.edge("Controller", "In_Process"), None);
    assert_eq!(components.caption, "");

    let contracts = graph(&folder, &fuel, &[]);
    let conservation = "Controller.balance/cFuelConservation";
    assert_eq!(contracts.nodes[conservation], ["cFuelConservation", "refuted"]);
    assert_eq!(contracts.edge("In_Process.transfer/cFuelAccounted", conservation), Some(false));
    assert!(!contracts.nodes.contains_key("Tank.update/range:mass"));

    let folder = Folder::with(&[("next.c", "int next(int x) { return x + 1; }")]);
    let built_in = graph(&folder, "next.c", &["--top", "next"]);
    assert_eq!(built_in.nodes["next/overflow@next.c:1:28"][1], "refuted");
}

#[test]
fn a_cycle_of_invariants_is_explained_in_each_export_and_keeps_out_of_the_terminal() {
    let folder = pair();
    let cycle = &folder.verify(&["pair.tenon"]).0["cycles"][0];
    assert_eq!(
        [&cycle["breaker"], &cycle["verdict"], &cycle["condition"]],
        ["delay", "proved", ""]
    );
    assert!(cycle["members"].as_array().expect("members").contains(&json!("Pair.swap/small")));
    let caption = graph(&folder, "pair.tenon", &[]).caption;
    assert!(
        caption.contains("Cycle 1: sound by delay") && caption.contains(&text(&cycle["reason"]))
    );
    let shown = texts(&export(&folder, "pair.tenon", "pair.svg", &["--view", "dependencies"]));
    assert!(
        shown.iter().any(|it| it == "swap/zero") && shown.join(" ").contains("hold by induction")
    );
    let report = folder.run(&["verify", "pair.tenon"]).stdout;
    assert!(!report.to_lowercase().contains("cycle"), "{report}");
}

#[test]
fn a_name_stays_text_in_dot_and_in_svg() {
    let name = r"</text>&amp; \N é]]> \";
    let node = format!("node n(x: int) returns (y: int); let y = x; check \"{name}.\" y = x; tel");
    let folder =
        Folder::with(&[("a \"b\".lus", &node), ("a \"b\".c", "int main(int n) { return 1 / n; }")]);
    let label = format!("{name}.");
    assert!(graph(&folder, "a \"b\".lus", &[]).nodes.values().any(|it| it[0] == label));
    assert!(
        texts(&export(&folder, "a \"b\".lus", "graph.svg", &["--view", "dependencies"]))
            .contains(&label)
    );
    assert!(graph(&folder, "a \"b\".c", &[]).nodes.values().any(|it| it[0].contains("a \"b\".c")));
}

#[test]
fn an_export_is_repeatable_and_refuses_what_it_cannot_do() {
    let folder = pair();
    let first =
        export(&folder, "pair.tenon", "pair.svg", &["--view", "dependencies", "--jobs", "1"]);
    assert_eq!(
        first,
        export(&folder, "pair.tenon", "pair.svg", &["--view", "dependencies", "--jobs", "3"])
    );
    folder.write("empty.tenon", r#"{"tenon": 1}"#);
    for (arguments, cause) in [
        (&["pair.tenon", "-o", "pair.svg", "--level", "components"][..], "the file exists"),
        (&["pair.tenon", "-o", "new.gif"], ".png and .svg"),
        (&["pair.tenon", "-o", "new.bip", "--unfold"], "are for .dot, .png and .svg files"),
        (&["empty.tenon", "-o", "new.dot"], "there are no checks"),
    ] {
        let ended = folder.run(&[&["export"], arguments].concat());
        assert!(ended.code == 2 && ended.stderr.contains(cause), "{ended:?}");
    }
    assert_eq!(first, fs::read_to_string(folder.path("pair.svg")).expect("the export"));
    assert!(!folder.path("new.dot").exists());
}

/// Two parts that each read the other's `y` and `k`, and assume and guarantee these.
pub fn ring(assumes: &str, guarantees: &str, is_abstract: bool) -> Folder {
    let mut echo = match is_abstract {
        true => {
            json!({"inputs": {"x": "bool", "j": "bool"}, "outputs": {"y": "bool", "k": "bool"}})
        }
        false => json!({"implementation": {"lustre": {"sources": ["echo.lus"]}}}),
    };
    echo["assumptions"] = json!({"fed": {"holds": assumes}});
    echo["guarantees"] = json!({"on": {"holds": guarantees}});
    let wires = [("a.y", "b.x"), ("b.y", "a.x"), ("a.k", "b.j"), ("b.k", "a.j")];
    let wires = wires.map(|(from, to)| json!({"from": from, "to": to}));
    let system =
        json!({"instances": {"a": {"design": "Echo"}, "b": {"design": "Echo"}}, "wires": wires});
    let designs = json!({"Echo": echo, "Ring": {"implementation": {"system": system}}});
    Folder::with(&[
        ("ring.tenon", &json!({"tenon": 1, "top": "Ring", "designs": designs}).to_string()),
        (
            "echo.lus",
            "node echo(x, j: bool) returns (y, k: bool); let y = true -> pre x; k = true; tel",
        ),
    ])
}

#[test]
fn a_safety_cycle_is_a_visible_obligation_with_its_delayed_edges() {
    let folder = ring("Always(x)", "Always(y); Always(k)", false);
    let verified = folder.verify(&["ring.tenon"]);
    let (guarantee, assumption) = (verified.check("Ring.a/on#1"), verified.check("Ring/a.fed"));
    assert_eq!([&guarantee["owner"], &guarantee["condition"]], ["Ring.a", "C1"]);
    assert_eq!([&assumption["owner"], &assumption["condition"]], ["Ring.a", "C2"]);
    assert_eq!(
        [&guarantee["delayed"], &assumption["delayed"]],
        [&json!(["Ring/a.fed"]), &json!([])]
    );
    let cycle = &verified.0["cycles"][0];
    assert_eq!(
        [&cycle["condition"], &cycle["breaker"], &cycle["verdict"]],
        ["C3", "delay", "proved"]
    );
    assert_eq!(cycle["delayed"][0], json!(["Ring.a/on#1", "Ring/a.fed"]));
    let report = folder.run(&["verify", "ring.tenon"]).stdout;
    for line in ["Ring.a/on#1  C1", "proved       cycle of 4 checks in Ring.a, Ring.b  C3"] {
        assert!(report.contains(line), "{report}");
    }

    let components = graph(&folder, "ring.tenon", &["--level", "components"]);
    assert!(components.caption.contains("refinement leaves only 1 sound cycle of clauses"));
    let contracts = graph(&folder, "ring.tenon", &[]);
    assert_eq!(contracts.nodes.keys().collect::<Vec<_>>(), ["Ring.a/on", "Ring.b/on"]);
    // The assumption between the two guarantees is folded into the edge, which keeps its delay.
    let clauses = graph(&folder, "ring.tenon", &["--level", "clauses"]);
    assert_eq!(clauses.edge("Ring.a/on#1", "Ring.b/on#1"), Some(true));
    assert_eq!(clauses.nodes["Ring.a/on#1"][1], "proved, C1, cycle 1");
    assert_eq!(clauses.nodes["Ring.a/on#2"][1], "proved, C1");
    let unfolded = graph(&folder, "ring.tenon", &["--level", "clauses", "--unfold"]);
    assert_eq!(unfolded.edge("Ring/a.fed", "Ring.b/on#1"), Some(false));
}

#[test]
fn refinement_dissolves_a_cycle_of_components_whose_clauses_have_none() {
    let folder = ring("Always(j)", "Always(k)", false);
    assert_eq!(folder.verify(&["ring.tenon"]).0["cycles"], json!([]));
    let components = graph(&folder, "ring.tenon", &["--level", "components"]);
    assert!(
        components.caption.starts_with("Cycle 1: dissolves (proved)"),
        "{}",
        components.caption
    );
    assert_eq!(graph(&folder, "ring.tenon", &["--level", "clauses"]).caption, "");
}

#[test]
fn parts_that_wait_for_each_other_are_an_unsound_cycle_at_every_level() {
    let folder = ring("Repeatedly(x)", "Repeatedly(y)", true);
    let cycle = &folder.verify(&["ring.tenon"]).0["cycles"][0];
    assert_eq!([&cycle["breaker"], &cycle["verdict"]], ["unsound", "unknown"]);
    for level in ["components", "contracts", "clauses"] {
        let caption = graph(&folder, "ring.tenon", &["--level", level]).caption;
        assert!(caption.starts_with("Cycle 1: unsound (unknown)"), "{caption}");
        assert!(caption.contains(&text(&cycle["reason"])), "{caption}");
    }
}
