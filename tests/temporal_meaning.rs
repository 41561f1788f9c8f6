//! What objects, bridges and the scheduler do.

use serde_json::{Value, json};
use tenon_project::edit::propose_contracts;

use crate::temporal_support::{Project, machine};

/// `a` makes the `sends` of one step. `b` has `rest` and `transitions`, and receives them.
fn delivery(sends: &str, mut rest: Value, transitions: &[&str]) -> Project {
    let messages = json!({"x": {"fields": {"n": "0..7"}}, "y": {}});
    let sender = machine(json!({"sends": messages}), &[&format!("Idle | | | {sends} | Done")]);
    rest["receives"] = messages;
    Project::wired(&["a.x -> b.x", "a.y -> b.y"]).implemented("A", "machine", sender).implemented(
        "B",
        "machine",
        machine(rest, transitions),
    )
}

const X_THEN_Y: [&str; 2] = ["First | x | | | Second", "Second | y | | | Third"];

#[test]
fn messages_are_taken_in_the_order_in_which_they_were_sent() {
    let verified = delivery("send x(1); send y();", json!({}), &X_THEN_Y)
        .decides(&["Eventually(b.at(Third))", "EventuallyAlways(!b.x && !b.y)"], &[]);
    assert_eq!(verified.check("Top/b.cannot-happen")["verdict"], "proved");
    assert_eq!(verified.check("Top/deadlock")["verdict"], "refuted");
    let verified = delivery("send y(); send x(1);", json!({}), &X_THEN_Y)
        .decides(&["Never(b.at(Third))"], &[]);
    assert_eq!(verified.check("Top/b.cannot-happen")["verdict"], "refuted");
}

#[test]
fn an_ignored_message_is_dropped() {
    let rest = json!({"places": {"First": {"ignore": ["y"]}}});
    let verified = delivery("send y(); send x(1);", rest, &X_THEN_Y)
        .decides(&["EventuallyAlways(b.at(Second))"], &[]);
    assert_eq!(verified.check("Top/b.cannot-happen")["verdict"], "proved");
}

#[test]
fn a_full_queue_fails_a_check_and_loses_the_later_message() {
    let project = |length| delivery("send x(1); send y();", json!({"queue": length}), &X_THEN_Y);
    project("2").has(&[("Top/b.queue", "proved")]);
    let verified = project("1").decides(&["EventuallyAlways(b.at(Second))"], &[]);
    assert_eq!(verified.check("Top/b.queue")["verdict"], "refuted");
    project("0").is_refused("a queue holds from 1");
}

#[test]
fn fields_reach_guards_and_actions_and_entry_actions_come_last() {
    let rest =
        json!({"data": {"v": {"initial": "0"}}, "places": {"Large": {"entry": "v = 2 * v;"}}});
    let moves = ["Idle | x | x.n > 2 | v = x.n + 1; | Large", "Idle | x | x.n <= 2 | | Small"];
    let holding = [
        "Always(b.x ==> b.x.n == 5)",
        "Always(b.v == (b.at(Large) ? 12 : 0))",
        "Never(b.at(Small))",
    ];
    delivery("send x(5);", rest.clone(), &moves).decides(&holding, &["Never(b.at(Large))"]);
    delivery("send x(8);", rest.clone(), &moves).has(&[("Top/a.range:x.n", "refuted")]);
    delivery("send x(1); send x(2);", rest, &moves).is_refused("may be sent twice");
}

#[test]
fn fairness_is_as_strong_as_it_is_chosen() {
    let blinker = machine(
        json!({"ports": {"p": {}, "q": {}}}),
        &["On | p | | | Off", "Off | p | | | On", "On | q | | | On"],
    );
    let steady = machine(json!({"ports": {"r": {}}}), &["Idle | r | | | Idle"]);
    let alone = |port: &str| json!({"ends": [{"port": port}]});
    let project = Project::wired(&[])
        .implemented("A", "machine", blinker)
        .implemented("B", "machine", steady)
        .with("interactions", json!({"p": alone("a.p"), "q": alone("a.q"), "r": alone("b.r")}));
    let claims = ["Always(a.p || a.q || b.r)", "Repeatedly(b.r)", "Repeatedly(a.q)"];
    for (fairness, holding) in [("none", 1), ("weak", 2), ("strong", 3)] {
        let project = project.clone().with("checks", json!({"fairness": fairness}));
        project.decides(&claims[..holding], &claims[holding..]);
    }
}

fn bridge(tables: Value) -> Project {
    Project::wired(&[]).implemented("B", "bridge", tables)
}

#[test]
fn an_edge_is_remembered_and_a_level_is_not() {
    let one = |trigger| bridge(json!({"interrupts": {"m": {"source": "s", "trigger": trigger}}}));
    for (trigger, edge) in [("rising", "rose(b.s)"), ("falling", "fell(b.s)")] {
        let (comes, once) = (
            format!("After({edge}) Eventually(b.m)"),
            format!("After(b.m) Never(b.m) UnlessAfter({edge})"),
        );
        one(trigger).decides(&[&comes, &once], &["Always(b.m ==> b.s)", "Always(b.m ==> !b.s)"]);
    }
    for (trigger, level) in [("high", "b.s"), ("low", "!b.s")] {
        let holding = [
            format!("Always(b.m ==> {level})"),
            format!("IfEventuallyAlways({level}) Repeatedly(b.m)"),
        ];
        one(trigger).decides(
            &[&holding[0], &holding[1]],
            &[&format!("IfRepeatedly({level}) Eventually(b.m)")],
        );
    }
}

#[test]
fn the_greater_priority_goes_first_and_equals_take_turns() {
    let row = |source, priority| json!({"source": source, "trigger": "high", "priority": priority});
    let rows =
        json!({"x": row("s", ""), "y": row("s", "0"), "z": row("s", ""), "urgent": row("t", "1")});
    let holding = [
        "Never(b.t && (b.x || b.y || b.z))",
        "After(b.x) Never(b.x || b.z) UnlessAfter(b.y)",
        "After(b.z) Never(b.y || b.z) UnlessAfter(b.x)",
        "IfEventuallyAlways(b.s && !b.t) Repeatedly(b.z)",
    ];
    bridge(json!({"interrupts": rows}))
        .decides(&holding, &["IfEventuallyAlways(b.s) Repeatedly(b.x)"]);
}

#[test]
fn a_mask_holds_an_edge_back() {
    let holding = ["Never(b.m && b.off)", "After(rose(b.s)) Eventually(b.m)"];
    bridge(json!({"interrupts": {"m": {"source": "s", "mask": "off"}}}))
        .assumes("Top", "lifted", "EventuallyAlways(!b.off)")
        .decides(&holding, &["Eventually(b.m)"]);
}

#[test]
fn no_interrupt_comes_until_the_handler_has_returned() {
    let rows =
        json!({"m": {"source": "s", "trigger": "high", "until": "done"}, "other": {"source": "t"}});
    let handler = machine(
        json!({"receives": {"m": {}}, "sends": {"done": {}}, "queue": "1"}),
        &["Idle | m | | send done(); | Idle"],
    );
    let holding = [
        "After(b.m) Never(b.m || b.other) UnlessAfter(b.done)",
        "IfEventuallyAlways(b.s) Repeatedly(a.done)",
    ];
    let verified = Project::wired(&["b.m -> a.m", "a.done -> b.done"])
        .implemented("B", "bridge", json!({"interrupts": rows}))
        .implemented("A", "machine", handler)
        .decides(&holding, &["After(b.other) Never(b.m)"]);
    assert_eq!(verified.check("Top/a.queue")["verdict"], "proved");
}

#[test]
fn a_register_is_one_step_late_and_its_value_must_fit() {
    let data = json!({"v": {"initial": "0", "exported": true}});
    let project = |most: u8| {
        let counter = machine(
            json!({"data": data, "sends": {"o": {}}}),
            &[&format!("Idle | | v < {most} | v = v + 1; | Idle")],
        );
        Project::wired(&["a.v -> b.v"]).implemented("A", "machine", counter).implemented(
            "B",
            "bridge",
            json!({"to_hardware": {"w": {"from": "v", "type": "0..3"}}}),
        )
    };
    let verified = project(3).decides(&["Always(b.w == prev(a.v))"], &["Always(b.w == a.v)"]);
    assert_eq!(verified.check("Top/b.range:w")["verdict"], "proved");
    project(4).has(&[("Top/b.range:w", "refuted")]);
}

#[test]
fn the_proposed_contracts_of_random_bridges_are_proved() {
    let mut random = fastrand::Rng::with_seed(5);
    for trigger in ["rising", "falling", "high", "low", "rising", "high"] {
        let mut tables = json!({"to_software": {"copy": {"from": "s"}}});
        let mut pick = |all: &[&'static str]| all[random.usize(..all.len())];
        for (name, trigger) in [("x", trigger), ("y", pick(&["rising", "falling", "high", "low"]))]
        {
            tables["interrupts"][name] = json!({
                "source": pick(&["s", "t"]), "trigger": trigger, "mask": pick(&["", "off"]),
                "priority": pick(&["", "", "1"]), "until": pick(&["", "done", "back"]),
            });
        }
        let proposed =
            propose_contracts(&serde_json::from_value(tables.clone()).expect("a bridge"));
        let design = json!({"assumptions": proposed.0, "guarantees": proposed.1, "implementation": {"bridge": tables}});
        Project::wired(&[]).design("Top", design).is_proved();
    }
}

#[test]
fn the_proposal_for_a_masked_edge_allows_for_an_edge_in_the_step_that_sends() {
    let tables = json!({"interrupts": {"m": {"source": "s", "mask": "off"}}});
    let proposed = propose_contracts(&serde_json::from_value(tables.clone()).expect("a bridge"));
    let design = json!({"guarantees": proposed.1, "implementation": {"bridge": tables}});
    Project::wired(&[]).design("Top", design).is_proved();
}
