//! Projects at and beyond the limits get a result or a refusal, and never a crash.

use serde_json::{Map, Value, json};

use crate::support::Folder;

fn operation(post: &str) -> Value {
    let contracts = if post.is_empty() { json!({}) } else { json!({"c": {"post": post}}) };
    json!({"run": {"inputs": {"x": "0..9"}, "contracts": contracts}})
}

fn composite(post: &str, instances: Value, connectors: Value) -> Value {
    let names = instances.as_object().into_iter().flat_map(Map::keys);
    let channels: Vec<_> = names.map(|it| json!({"from": "x", "to": format!("{it}.x")})).collect();
    json!({"operations": operation(post), "implementation": {"composite":
        {"instances": instances, "connectors": connectors, "channels": channels}}})
}

/// `designs` are named `D1`, `D2` and so on. `D0` counts its calls.
fn project(designs: impl IntoIterator<Item = Value>) -> Folder {
    let leaf = json!({"state": {"n": {"type": "int", "initial": "0"}},
        "operations": operation("n == old(n) + 1 && postTime == preTime + 1")});
    let all = [leaf].into_iter().chain(designs).enumerate();
    let designs: Map<_, _> = all.map(|(index, it)| (format!("D{index}"), it)).collect();
    Folder::with(&[("p.tenon", &json!({"tenon": 1, "designs": designs}).to_string())])
}

fn promising(post: &str) -> Folder {
    project([composite(post, json!({"A": {"design": "D0"}}), json!({}))])
}

/// Each level has `width` instances of the one below; only the top promises `post`.
fn tower(levels: usize, width: usize, post: &str) -> Folder {
    project((0..levels).map(|below| {
        let names = || (0..width).map(|it| format!("A{it}"));
        let instances = names().map(|it| (it, json!({"design": format!("D{below}")}))).collect();
        let children: Vec<_> = names().map(|it| json!({"target": it})).collect();
        let connectors = json!({"S": {"kind": "sequencer", "children": children}});
        composite(if below + 1 == levels { post } else { "" }, Value::Object(instances), connectors)
    }))
}

/// Each pipe calls the one below `width` times.
fn pipes(levels: usize, width: usize, post: &str) -> Folder {
    let pipe = |level: usize| {
        let children = vec![json!({"target": format!("P{}", level - 1)}); width];
        (format!("P{level}"), json!({"kind": "pipe", "children": children}))
    };
    let connectors = Value::Object((1..=levels).map(pipe).collect());
    project([composite(post, json!({"P0": {"design": "D0"}}), connectors)])
}

fn verdict(project: Folder) -> String {
    project.verify(&["p.tenon"]).verdict().to_owned()
}

fn refused(project: Folder, cause: &str) {
    let ended = project.run(&["verify", "p.tenon"]);
    assert!(ended.code == 2 && ended.stderr.contains(cause), "{:.2000}", ended.stderr);
}

#[test]
fn composites_nest_up_to_the_limit() {
    let deepest = tower(512, 1, "postTime == preTime").verify(&["p.tenon"]);
    super::expect(&deepest, "refuted D512.run/c");
    refused(tower(513, 1, ""), "limit of 512 levels");
    refused(tower(5000, 1, ""), "limit of 512 levels");
}

#[test]
fn connectors_nest_up_to_the_limit() {
    assert_eq!(verdict(pipes(512, 1, "P0.n == old(P0.n) + 1")), "proved");
    refused(pipes(513, 1, ""), "limit of 512 levels");
    refused(pipes(20_000, 1, ""), "limit of 512 levels");
}

#[test]
fn expressions_nest_up_to_the_limit() {
    let nested = |open: &str, close: &str, levels| {
        promising(&format!("{}x{} <= 9", open.repeat(levels), close.repeat(levels)))
    };
    for (open, close) in [("(0 + ", ")"), ("-", ""), ("abs(", ")")] {
        assert_eq!(verdict(nested(open, close, 512)), "proved");
        refused(nested(open, close, 513), "limit of 512 levels");
        refused(nested(open, close, 100_000), "limit of 512 levels");
    }
}

#[test]
fn a_hierarchy_that_unfolds_too_far_is_refused() {
    assert_eq!(verdict(tower(3, 10, "postTime == preTime + 1000")), "proved");
    refused(tower(7, 10, ""), "limit of 1,000,000 instances");
    refused(tower(200, 2, ""), "limit of 1,000,000 instances");
    refused(pipes(200, 2, ""), "limit of 1,000,000 calls");
}

#[test]
fn a_flat_chain_is_not_nesting() {
    let chain = |link: &str, end: &str| verdict(promising(&(link.repeat(100_000) + end)));
    assert_eq!(chain("x + ", "0 == 100000 * x"), "proved");
    assert_eq!(chain("x >= 0 && ", "x < 9"), "refuted");
    assert_eq!(chain("x < 0 ? false : ", "x <= 9"), "proved");
    assert_eq!(verdict(promising(&format!("({}x) == x", "x | ".repeat(100_000)))), "proved");
}
