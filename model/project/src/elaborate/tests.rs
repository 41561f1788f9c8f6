//! What an editor asks of a document that may be half finished.

use serde_json::{Value, json};

use super::*;
use crate::document::Channel;

/// `Top` has the instances `A` and `B` of `Step`, and `T` of `Tank`.
fn document(operations: Value, connectors: Value, channels: Value) -> Document {
    let step = json!({"inputs": {"iValue": "int32"}, "outputs": {"oValue": "int32"}});
    let level = json!({"outputs": {"level": "0..9"}});
    let instances =
        json!({"A": {"design": "Step"}, "B": {"design": "Step"}, "T": {"design": "Tank"}});
    let document = json!({"tenon": 1, "constants": {"TOP": "9"}, "designs": {
        "Step": {"operations": {"step": step}},
        "Tank": {"state": {"mass": {"type": "int"}}, "operations": {"read": level, "drain": level}},
        "Top": {"operations": operations, "implementation": {"composite":
            {"instances": instances, "connectors": connectors, "channels": channels}}}}});
    serde_json::from_value(document).expect("a document")
}

fn joined_by(kind: &str, channels: Value) -> Document {
    let children = json!([{"target": "A"}, {"target": "B"}, {"target": "T", "operation": "read"}]);
    let run = json!({"run": {"inputs": {"value": "int32"}, "outputs": {"oValue": "int32_t"}}});
    document(run, json!({"C": {"kind": kind, "children": children}}), channels)
}

fn proposed(document: &Document) -> Vec<String> {
    propose_channels(document, "Top").iter().map(|it| format!("{}->{}", it.from, it.to)).collect()
}

#[test]
fn proposals_follow_the_connector() {
    let of = |kind| proposed(&joined_by(kind, json!([])));
    assert_eq!(of("pipe"), ["value->A.iValue", "A.oValue->B.iValue", "B.oValue->oValue"]);
    assert_eq!(of("sequencer"), ["value->A.iValue", "value->B.iValue", "B.oValue->oValue"]);
    assert_eq!(of("selector")[2..], ["A.oValue->oValue", "B.oValue->oValue"]);
}

#[test]
fn proposals_complete_a_pipe_and_leave_what_is_drawn() {
    let drawn = Channel { from: "7".into(), to: "B.iValue".into(), at: String::new() };
    let document = joined_by("pipe", json!([drawn]));
    assert_eq!(proposed(&document), ["value->A.iValue", "B.oValue->oValue"]);
    let all = [propose_channels(&document, "Top"), vec![drawn]].concat();
    assert_eq!(elaborate(&joined_by("pipe", json!(all)), &Options::default()).err(), None);
}

#[test]
fn a_pin_names_its_operation_only_where_it_must() {
    let pins = pins(&joined_by("pipe", json!([])), "Top");
    let sources = pins.iter().filter(|it| it.is_source()).map(|it| &it.spelling[..]);
    let expected = ["value", "A.oValue", "B.oValue", "T.read.level", "T.drain.level"];
    assert_eq!(sources.collect::<Vec<_>>(), expected);
    let named = pins.iter().filter(|it| it.is_named_by("A.step.iValue[0]"));
    assert_eq!(named.map(|it| &it.spelling[..]).collect::<Vec<_>>(), ["A.iValue"]);
}

#[test]
fn an_aggregator_offers_the_operations_of_its_children() {
    let children = json!([{"target": "A"}, {"target": "B"}, {"target": "T"}]);
    let all = json!({"All": {"kind": "aggregator", "children": children}});
    let offered = offered_operations(&document(json!({}), all, json!([])), "Top");
    assert_eq!(offered.keys().collect::<Vec<_>>(), ["A_step", "B_step", "read", "drain"]);
    assert_eq!(offered["B_step"].delegate, Some(("B".into(), "step".into())));
    assert_eq!(offered["read"].outputs["level"], "0..9");
}

#[test]
fn only_a_postcondition_sees_the_return() {
    let document = joined_by("pipe", json!([]));
    let [pre, post] = [false, true].map(|it| names_in_scope(&document, "Top", "run", it));
    let only_post: Vec<_> = post.iter().filter(|it| !pre.contains(it)).collect();
    assert_eq!(only_post, ["oValue", "postTime", "old"]);
    assert!(["value", "T.mass", "TOP"].iter().all(|it| pre.contains(&it.to_string())));
}

#[test]
fn renaming_touches_whole_names_only() {
    for (text, path, renamed) in [
        ("A.x + AB.x + B.A /* A */ + old( A .y", "A", "Z.x + AB.x + B.A /* A */ + old( Z .y"),
        ("A.x + B.x + x + A.x.x", "A.x", "A.Z + B.x + x + A.Z.x"),
        ("{x: x, y: c ? x : 0}", "x", "{x: Z, y: c ? Z : 0}"),
        (
            "x > 0 && forall(x in 0..x, v[x] > 0) && x < 9",
            "x",
            "Z > 0 && forall(x in 0..Z, v[x] > 0) && Z < 9",
        ),
    ] {
        assert_eq!(rename_in_expression(text, path, "Z"), renamed);
    }
}

#[test]
fn a_channel_reads_each_dotted_name_once() {
    let from = "A.y[i] + A.y[0] * sum(t in v, t.w)".to_owned();
    let sources = channel_sources(&Channel { from, ..Channel::default() });
    assert_eq!(sources, ["A.y", "i", "sum", "v", "v.w"]);
}
