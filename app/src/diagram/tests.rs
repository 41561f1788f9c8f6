use serde_json::{Value, json};

use super::*;

/// A small generator of numbers below a limit.
pub fn numbers(mut seed: usize) -> impl FnMut(usize) -> usize {
    move |limit| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (seed >> 33) % limit
    }
}

/// A composite whose connectors call earlier nodes, picked from `seed`.
pub fn tangle(seed: usize) -> Document {
    let mut below = numbers(seed);
    let mut names: Vec<_> = (0..2 + below(7)).map(|index| format!("I{index}")).collect();
    let instances: Value =
        names.iter().map(|name| (name.clone(), json!({"design": "Part"}))).collect();
    let mut pin = |port| format!("{}.{port}", names[below(names.len())]);
    let channels: Vec<_> =
        (0..8).map(|_| json!({"from": pin("level"), "to": pin("flow")})).collect();
    let mut connectors = json!({});
    for index in 0..1 + below(6) {
        let link =
            |_| json!({"target": names[below(names.len())], "when": "x > 1 && ".repeat(below(4))});
        let children: Vec<_> = (0..1 + index % 4).map(link).collect();
        let kind = ["pipe", "selector", "sequencer"][below(3)];
        names.push(format!("Connector{index}"));
        connectors[&names[names.len() - 1]] = json!({"kind": kind, "children": children});
    }
    let operations = json!({"run": {"inputs": {"flow": "int"}, "outputs": {"level": "int"}}});
    let composite = json!({"instances": instances, "connectors": connectors, "channels": channels});
    let top = json!({"operations": operations, "implementation": {"composite": composite}});
    serde_json::from_value(
        json!({"tenon": 1, "designs": {"Part": {"operations": operations}, "Top": top}}),
    )
    .unwrap()
}

#[test]
fn pinning_the_automatic_positions_moves_nothing() {
    let mut document = tangle(5);
    let automatic = draw(&document, "Top", true, &|_| None).unwrap();
    document.lay_out("Top", |it| it.centres = automatic.centres.clone());
    assert!(draw(&document, "Top", true, &|_| None).unwrap() == automatic);
}

#[test]
fn a_circle_of_connectors_and_names_that_do_not_exist_are_drawn() {
    let calls =
        |target| json!({"kind": "loop", "children": [{"target": target}, {"target": "Nowhere"}]});
    let composite = json!({"instances": {"A": {"design": "Nothing"}, "B": {"design": "Top"}},
        "connectors": {"A": calls("C"), "C": calls("A")}, "channels": [{"from": "(", "to": "X.y"}]});
    let document =
        json!({"tenon": 1, "designs": {"Top": {"implementation": {"composite": composite}}}});
    let diagram = draw(&serde_json::from_value(document).unwrap(), "Top", true, &|_| None).unwrap();
    assert!(diagram.bounds.is_finite() && diagram.centres.len() == 3);
}

#[test]
fn a_selector_says_when_it_takes_each_branch() {
    let link = |target, when| json!({"target": target, "when": when, "operation": "go"});
    let children = [("A", "m == 1"), ("A", "m == 2"), ("B", "m == 3"), ("A", ""), ("B", "m == 4")];
    let children = children.map(|(target, when)| link(target, when));
    let selector =
        serde_json::from_value(json!({"kind": "selector", "children": children})).unwrap();
    assert_eq!(
        Vec::from_iter((0..5).map(|it| control::link_label(&selector, it))),
        [
            "1: m == 1 → go",
            "2: … == 2 → go",
            "3: m == 3 → go",
            "4: otherwise → go",
            "5: never → go"
        ]
    );
}
