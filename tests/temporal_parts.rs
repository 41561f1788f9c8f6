//! What a check by parts may conclude of the whole, and what it may not.

use serde_json::json;

use crate::temporal_support::{FILE, Project, machine, summary};

#[test]
fn an_assumption_may_rest_on_what_its_own_part_did_before() {
    let ring = || Project::wired(&["a.o -> b.i", "b.o -> a.i"]).gate("B", "true -> pre i");
    for members in [ring().unimplemented("A"), ring().gate("A", "i")] {
        let project =
            members.assumes("A", "given", "Always(i)").guarantees("A", "kept", "Always(o)");
        project.is_proved();
        project.guarantees("B", "follows", "Always(o == !prev(!i))").is_proved();
    }
}

#[test]
fn an_abstract_part_promises_nothing_once_its_assumption_fails() {
    let project = Project::wired(&["b.o -> a.i"]).unimplemented("A").gate("B", "true -> false");
    let project = project.assumes("A", "given", "Always(i)").guarantees("A", "kept", "Always(o)");
    project.guarantees("Top", "all", "Always(a.o)").has(&[
        ("Top/a.given", "refuted"),
        ("Top/a.kept", "conditional"),
        ("Top/all", "conditional"),
    ]);
}

#[test]
fn a_witness_keeps_the_guarantees_of_abstract_parts() {
    let project =
        Project::wired(&["a.o -> b.i", "b.o -> a.i"]).unimplemented("A").unimplemented("B");
    let add = |it: Project, name| {
        it.assumes(name, "given", "Always(i)").guarantees(name, "kept", "Always(o)")
    };
    let project = ["A", "B"].into_iter().fold(project, add);
    project.guarantees("Top", "odd", "Reachable(a.o && !b.o)").has(&[("Top/odd", "conditional")]);
}

#[test]
fn what_a_part_can_reach_is_asked_of_the_system() {
    let project = Project::wired(&["b.o -> a.i"]).gate("A", "i").gate("B", "false");
    let project = project.guarantees("A", "kept", "Always(o == i)");
    let project =
        project.guarantees("A", "high", "Reachable(o)").guarantees("A", "low", "Reachable(!o)");
    project.has(&[("Top/a.high", "refuted"), ("Top/a.low", "proved")]);
}

#[test]
fn a_loop_of_wires_that_has_no_value_proves_nothing() {
    let project = Project::wired(&["a.o -> b.i", "b.o -> a.i"]).gate("A", "not i").gate("B", "i");
    let project = project.guarantees("Top", "all", "Always(false)");
    project.is_refused("depends on itself within one step");
    let project =
        project.guarantees("A", "kept", "Always(o != i)").guarantees("B", "kept", "Always(o == i)");
    project.has(&[("Top/loop", "refuted"), ("Top/all", "conditional")]);
}

#[test]
fn a_part_alone_gets_the_messages_of_an_interaction_and_its_own() {
    let sender = machine(
        json!({"ports": {"p": {}}, "sends": {"o": {}}}),
        &["Idle | p | | send o(); | Done"],
    );
    let rest =
        json!({"ports": {"p": {}}, "receives": {"x": {}, "y": {}, "z": {}}, "sends": {"o": {}}});
    let moves = [
        "Idle | p | | send o(); | Busy",
        "Busy | x | | | Busy",
        "Busy | y | | | Busy",
        "Busy | z | | | Busy",
    ];
    let ends = json!([{"port": "a.p"}, {"port": "b.p"}, {"port": "c.p"}]);
    Project::wired(&["a.o -> c.x", "b.o -> c.y", "c.o -> c.z"])
        .implemented("A", "machine", sender.clone())
        .implemented("B", "machine", sender)
        .implemented("C", "machine", machine(rest, &moves))
        .with("interactions", json!({"all": {"ends": ends}}))
        .guarantees("C", "apart", "Never(p && x && y && z)")
        .guarantees("C", "own", "Always(z == p)")
        .has(&[("Top.c/apart", "refuted"), ("Top.c/own", "proved")]);
}

#[test]
fn a_part_alone_gets_any_value_through_its_port() {
    let data = json!({"n": {"type": "0..3", "initial": "0"}});
    let holder = machine(
        json!({"data": data, "ports": {"p": {"data": ["n"]}}, "sends": {"o": {}}}),
        &["Idle | p | | | Idle"],
    );
    Project::wired(&[])
        .implemented("A", "machine", holder)
        .with("interactions", json!({"set": {"ends": [{"port": "a.p"}], "transfer": "a.n = 7;"}}))
        .guarantees("A", "small", "Always(n <= 3)")
        .has(&[("Top.a/small", "refuted"), ("Top.a/range:a.n", "refuted")]);
}

#[test]
fn a_part_that_is_known_by_its_guarantees_keeps_its_parameters() {
    let moves = ["Idle | p | K == 2 | | Idle"];
    let mut project = Project::wired(&[])
        .implemented("A", "machine", machine(json!({"ports": {"p": {}}}), &moves))
        .with("interactions", json!({"go": {"ends": [{"port": "a.p"}]}}))
        .guarantees("A", "idle", "Always(at(Idle))");
    project.designs["A"]["parameters"] = json!({"K": "2"});
    project.decides(&[], &["Never(a.p)"]);
}

#[test]
fn an_abstract_machine_keeps_its_ranges_and_its_constants() {
    let data = json!({"n": {"type": "0..3"}, "k": {"constant": true, "initial": "5"}});
    Project::wired(&[])
        .implemented("A", "machine", json!({"abstract": true, "data": data, "sends": {"o": {}}}))
        .guarantees("A", "speaks", "Repeatedly(o)")
        .decides(
            &["Always(0 <= a.n <= 3)", "Always(a.k == 5)", "Repeatedly(a.o)"],
            &["Always(a.n < 3)"],
        );
}

#[test]
fn messages_come_through_the_pins_of_the_top() {
    let taker =
        machine(json!({"receives": {"i": {}}}), &["Idle | i | | | Done", "Done | i | | | Done"]);
    Project::wired(&[])
        .implemented("A", "machine", taker)
        .with("pins", json!({"go": "a.i"}))
        .decides(&["After(a.i) Eventually(a.at(Done))"], &["Never(a.at(Done))", "Eventually(a.i)"]);
}

#[test]
fn contracts_pass_through_nested_systems_and_arrays() {
    let inner = json!({"implementation": {"system": {
        "instances": {"stage": {"design": "Stage", "count": "3"}},
        "wires": [{"each": "k in 0..1", "from": "stage[k].o", "to": "stage[k + 1].i"}],
        "pins": {"i": "stage[0].i", "o": "stage[2].o"},
    }}});
    let project = |driver| {
        Project::wired(&["b.o -> line.i"])
            .member("Line", inner.clone())
            .gate("B", driver)
            .file("stage.lus", "node N(i: bool) returns (o: bool); let o = true -> pre i; tel")
            .design("Stage", json!({"implementation": {"lustre": {"sources": ["stage.lus"]}}}))
            .assumes("Stage", "given", "Always(i)")
            .guarantees("Stage", "kept", "Always(o)")
            .guarantees("Line", "kept", "Always(stage[2].o)")
    };
    project("true").is_proved();
    let faulty = project("true -> i");
    faulty.has(&[("Top/line.stage[0].given", "refuted"), ("Top/line.kept", "conditional")]);
    let whole = faulty.with("checks", json!({"whole": true}));
    whole.has(&[("Top/line.stage[2].kept", "refuted"), ("Top/line.kept", "refuted")]);
}

#[test]
fn assumptions_that_contradict_each_other_make_all_vacuous() {
    let project = Project::wired(&[]).gate("A", "i").guarantees("Top", "all", "Repeatedly(a.o)");
    for assumed in ["Always(a.i); Never(a.i)", "Repeatedly(a.i); EventuallyAlways(!a.i)"] {
        project.clone().assumes("Top", "odd", assumed).has(&[("Top/all", "vacuous")]);
    }
    let odd = project.unimplemented("B").guarantees("B", "odd", "Always(o); Eventually(!o)");
    odd.has(&[("Top/all", "vacuous")]);
}

#[test]
fn a_filter_keeps_what_the_chosen_checks_rest_on() {
    let data = json!({"n": {"type": "0..1", "initial": "0"}});
    let counter =
        machine(json!({"data": data, "sends": {"o": {}}}), &["Idle | | n < 2 | n = n + 1; | Idle"]);
    let project = Project::wired(&[])
        .implemented("A", "machine", counter)
        .guarantees("A", "quiet", "Never(o)");
    let folder = project.guarantees("Top", "all", "Always(a.n <= 1)").folder();
    let verified = folder.verify(&["--kind", "temporal", FILE]);
    assert_eq!(verified.check("Top/all")["verdict"], "refuted", "{}", summary(&verified));
}

#[test]
fn contracts_that_divide_do_not_wait_for_each_other() {
    let node = "node N(i: int) returns (o: int); let o = i; tel";
    Project::wired(&["b.o -> a.i"])
        .node("A", node)
        .node("B", "node N() returns (o: int); let o = 2; tel")
        .assumes("A", "given", "Always(i == 2)")
        .guarantees("A", "kept", "Always(o == 2)")
        .guarantees("Top", "half", "Always(4 / a.o == 2)")
        .guarantees("Top", "rest", "Always(4 % a.o == 0)")
        .is_proved();
}

#[test]
fn an_assumption_is_refuted_although_it_follows_from_its_own_guarantee() {
    let project = Project::wired(&["b.o -> a.i"]).gate("A", "i").gate("B", "true -> false");
    let project =
        project.assumes("A", "given", "Always(i)").guarantees("A", "kept", "Always(i && o)");
    project.has(&[("Top/a.given", "refuted"), ("Top.a/kept", "conditional")]);
}

#[test]
fn the_partners_of_an_unused_system_may_refuse_it_for_ever() {
    let inner = json!({"instances": {"a": {"design": "A"}}, "ports": {"p": ["a.p"]}});
    Project::wired(&[])
        .gate("B", "i")
        .design("A", json!({"implementation": {"machine": machine(json!({"ports": {"p": {}}}), &["Idle | p | | | Idle"])}}))
        .design("Unused", json!({"implementation": {"system": inner}}))
        .guarantees("Unused", "moves", "Eventually(a.p)")
        .guarantees("Unused", "can", "Reachable(a.p)")
        .has(&[("Unused/moves", "refuted"), ("Unused/can", "proved")]);
}

#[test]
fn bad_messages_are_refused_at_their_places() {
    let object = |rest| {
        Project::wired(&[]).implemented("A", "machine", machine(rest, &["Idle | | | | Idle"]))
    };
    object(json!({"sends": {"m": {}}, "receives": {"m": {}}}))
        .is_refused("a message that it sends");
    object(json!({"sends": {"m": {"fields": {"x": "string"}}}}))
        .is_refused("a message carries only");
}

#[test]
fn bad_contracts_and_wires_are_refused_at_their_places() {
    let project = |wires| Project::wired(wires).gate("A", "i").unimplemented("B");
    project(&["b.o -> a.j"]).is_refused("`j`");
    project(&["b.o -> a.i", "a.o -> a.i"]).is_refused("two wires");
    project(&["b -> a.i"]).is_refused("is no pin");
    project(&[]).guarantees("A", "p", "Always(b.o)").is_refused("`b`");
    project(&[]).guarantees("A", "p", "After(i) Within(0) (o)").is_refused("`Within` takes");
    project(&[]).assumes("A", "p", "Reachable(i)").is_refused("cannot be assumed");
    project(&[])
        .guarantees("A", "p", "Always(o)")
        .needs("A", "p", &["prev(q)"])
        .is_refused("`q` is no contract");
}
