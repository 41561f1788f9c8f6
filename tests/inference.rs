//! `tenon infer`: what it prints is readable, and is the strongest that holds.

use serde_json::{Value, json};

use crate::support::{Folder, in_repository};

/// A composite `Whole` from `x` to `y` around two parts with these contracts.
fn project(ty: &str, posts: [&str; 2], connector: Value, channels: &[[&str; 2]]) -> Value {
    let ports = |post: Option<&str>| {
        let contracts = post.map_or(json!({}), |post| json!({"c": {"post": post}}));
        json!({"run": {"inputs": {"x": ty}, "outputs": {"y": ty}, "contracts": contracts}})
    };
    let channels: Vec<_> =
        channels.iter().map(|[from, to]| json!({"from": from, "to": to})).collect();
    json!({"tenon": 1, "top": "Whole", "designs": {
        "First": {"operations": ports(Some(posts[0]))},
        "Second": {"operations": ports(Some(posts[1]))},
        "Whole": {"operations": ports(None), "implementation": {"composite": {
            "instances": {"A": {"design": "First"}, "B": {"design": "Second"}},
            "connectors": {"K": connector},
            "channels": channels}}}}})
}

fn pipe(ty: &str, posts: [&str; 2]) -> Value {
    let connector = json!({"kind": "pipe", "children": [{"target": "A"}, {"target": "B"}]});
    project(ty, posts, connector, &[["x", "A.x"], ["A.y", "B.x"], ["B.y", "y"]])
}

fn inferred(project: &Value) -> Vec<String> {
    let ended = Folder::with(&[("p.tenon", &project.to_string())]).run(&["infer", "p.tenon"]);
    assert_eq!(ended.code, 0, "{ended:?}");
    ended.stdout.replace("\n    ", " ").lines().skip(1).map(|line| line.trim().to_owned()).collect()
}

#[test]
fn hidden_values_are_eliminated() {
    for (ty, posts, expected) in [
        ("int", ["y == x + 1", "y == 2 * x"], "y == 2 * x + 2"),
        ("int", ["y > x", "y > x"], "y >= x + 2"),
        ("real", ["y > x", "y > x"], "y > x"),
        ("int", ["y == x", "y == x * x"], "y == x * x"),
        ("int", ["true", "y == 3 * x"], "y % 3 == 0"),
        ("int", ["y >= 0 && y <= 5", "y >= x && y <= x + 1"], "y >= 0 && y <= 6"),
        ("bool", ["x ==> y", "x ==> y"], "x ==> y"),
    ] {
        assert_eq!(inferred(&pipe(ty, posts)), [format!("strongest: {expected}")], "{posts:?}");
    }
}

#[test]
fn a_selector_gives_one_implication_for_each_branch() {
    let branches = json!([{"target": "A", "when": "x > 10"}, {"target": "B"}]);
    let channels = [["x", "A.x"], ["x", "B.x"], ["A.y", "y"], ["B.y", "y"]];
    let whole = project(
        "int",
        ["y == 0", "y == x + 100"],
        json!({"kind": "selector", "children": branches}),
        &channels,
    );
    let found = inferred(&whole).concat();
    assert!(
        found.contains("(x >= 11 ==> y == 0)") && found.contains("(x <= 10 ==> y == x + 100)"),
        "{found}"
    );
}

#[test]
fn the_time_bounds_of_a_pipe_are_the_sums_of_its_parts() {
    let posts = ["postTime >= preTime + 2 && postTime < preTime + 10", "postTime <= preTime + 5"];
    let expected = "timing: postTime >= preTime + 2 && postTime <= preTime + 14";
    assert_eq!(inferred(&pipe("int", posts)).last().unwrap(), expected);
}

#[test]
fn what_cannot_be_eliminated_is_not_called_strongest() {
    let found = inferred(&pipe("int", ["y > x", "y == x * x"]));
    assert!(found[0].starts_with("implied: "), "{found:?}");
}

#[test]
fn contracts_that_contradict_each_other_give_nothing_to_adopt() {
    let project = pipe("int", ["y > x && y < x", "true"]).to_string();
    let ended = Folder::with(&[("p.tenon", &project)]).run(&["infer", "p.tenon"]);
    assert_eq!(ended.code, 3);
    assert!(ended.stdout.contains("allow no call that returns"), "{}", ended.stdout);
}

#[test]
fn the_fuel_system_takes_at_most_52_seconds() {
    let file = in_repository("samples/fuel/fuel.tenon");
    let ended = Folder::with(&[]).run(&["infer", file.to_str().unwrap()]);
    assert!(ended.stdout.contains("postTime <= preTime + 52"), "{ended:?}");
}
