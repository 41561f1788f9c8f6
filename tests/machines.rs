//! Machines and systems in projects, and their way to and from BIP.

use serde_json::{Value, json};

use crate::support::{Folder, Verified, in_repository};

fn machine(machine: Value) -> Value {
    json!({"implementation": {"machine": machine}})
}

fn system(system: Value) -> Value {
    json!({"implementation": {"system": system}})
}

/// A machine with one place, which does `action` on its port `p` that carries `v`.
fn cell(guard: &str, action: &str) -> Value {
    let mut design = machine(json!({
        "data": {"v": {"initial": "first", "exported": true}}, "ports": {"p": {"data": ["v"]}},
        "places": {"on": {"initial": true}},
        "transitions": [{"from": ["on"], "to": ["on"], "on": "p", "guard": guard, "action": action}]}));
    design["parameters"] = json!({"first": "0"});
    design
}

fn project(designs: Value) -> Folder {
    let text = json!({"tenon": 1, "top": "Top", "designs": designs}).to_string();
    Folder::with(&[("p.tenon", &text)])
}

fn verify(designs: Value) -> Verified {
    project(designs).verify(&["p.tenon"])
}

#[track_caller]
fn assert_refused(designs: Value, message: &str) {
    let ended = project(designs).run(&["verify", "p.tenon"]);
    assert!(ended.code == 2 && ended.stderr.contains(message), "{ended:?}");
    assert!(ended.stderr.contains("p.tenon:1:"), "{ended:?}");
}

fn sample(path: &str) -> Verified {
    Folder::with(&[]).verify(&[in_repository(path).to_str().expect("UTF-8")])
}

#[test]
fn the_reactor_deadlocks_after_3604_steps_unless_its_rods_rest_less() {
    let verified = sample("samples/temperature/temperature.tenon");
    let steps = verified.check("Reactor/deadlock")["trace"]["steps"].to_string();
    assert_eq!(verified.verdict(), "refuted");
    assert_eq!(steps.matches("\"action\"").count(), 3604);
    assert_eq!(sample("samples/temperature/temperature-safe.tenon").verdict(), "proved");
}

#[test]
fn the_philosophers_neither_deadlock_nor_share_a_fork() {
    let verified = sample("samples/philosophers/philosophers.tenon");
    assert_eq!(verified.verdict(), "proved");
    assert_eq!(verified.check("Table/neighbours")["verdict"], "proved");
}

/// A sender of 7 and `count` receivers, of which those with an odd index listen.
fn broadcast(count: usize, guard: &str, claim: &str) -> Value {
    let mut top = system(json!({
        "instances": {
            "s": {"design": "Sender", "parameters": {"first": "7"}},
            "r": {"design": "Receiver", "count": count.to_string(), "parameters": {"first": "i"}}},
        "interactions": {"cast": {
            "ends": [{"port": "s.p", "trigger": true}, {"port": "r[*].p"}],
            "guard": guard, "transfer": "r.v = s.v"}}}));
    top["invariants"] = json!({"claim": claim});
    json!({"Sender": cell("", ""), "Receiver": cell("v % 2 == 1", ""), "Top": top})
}

#[test]
fn a_broadcast_to_an_array_reaches_exactly_those_that_are_ready() {
    let all_or_none = "forall(k in 0..19, r[2 * k].v == 2 * k && r[2 * k + 1].v == (r[1].v == 7 ? 7 : 2 * k + 1))";
    assert_eq!(verify(broadcast(40, "", all_or_none)).verdict(), "proved");
    assert_eq!(verify(broadcast(40, "", "r[39].v == 39")).verdict(), "refuted");
}

#[test]
fn a_guard_on_a_receiver_leaves_only_that_receiver_out() {
    assert_eq!(verify(broadcast(4, "r.v != 1", "r[1].v == 1")).verdict(), "proved");
    assert_eq!(verify(broadcast(4, "r.v != 1", "r[3].v == 3")).verdict(), "refuted");
}

#[test]
fn indexed_priorities_leave_only_the_first_to_fire() {
    let ranked = |each: &str| {
        let mut top = system(json!({
            "instances": {"c": {"design": "Cell", "count": "4"}},
            "interactions": {"go": {"each": "i in 0..3", "ends": [{"port": "c[i].p"}]}},
            "priorities": {"order": {"each": each, "low": "go[i + 1]", "high": "go[i]"}}}));
        top["invariants"] = json!({"first": "count(x in c, x.v == 1) == c[0].v"});
        verify(json!({"Cell": cell("", "v = 1"), "Top": top}))
    };
    assert_eq!(ranked("i in 0..2").verdict(), "proved");
    assert_eq!(ranked("i in 0..2 where i != 1").verdict(), "refuted");
}

#[test]
fn each_instance_of_a_system_has_its_own_size_and_invariants() {
    let mut row = system(json!({
        "instances": {"c": {"design": "Cell", "count": "N"}}, "ports": {"any": ["c[*].p"]}}));
    row["parameters"] = json!({"N": "1"});
    row["invariants"] = json!({"few": "sum(x in c, x.v) <= 2"});
    let top = system(json!({
        "instances": {"row": {"design": "Row", "count": "2", "parameters": {"N": "i + 2"}}},
        "interactions": {"go": {"each": "j in 0..1", "ends": [{"port": "row[j].any"}]}}}));
    let verified = verify(json!({"Cell": cell("", "v = 1"), "Row": row, "Top": top}));
    assert_eq!(verified.check("Top/row[0].few")["verdict"], "proved");
    assert_eq!(verified.check("Top/row[1].few")["verdict"], "refuted");
}

#[test]
fn the_range_of_a_variable_is_proved() {
    let counter = |guard| {
        let mut counter = cell(guard, "v++");
        counter["implementation"]["machine"]["data"]["v"]["type"] = json!("0..first + 3");
        counter["implementation"]["machine"]["ports"]["p"]["private"] = json!(true);
        verify(json!({"Top": counter})).check("Top/range:Top.v")["verdict"].clone()
    };
    assert_eq!(counter("v < 3"), "proved");
    assert_eq!(counter("v < 4"), "refuted");
}

/// A machine that adds `amount` to a tally in C, twice a step, and claims `claim` of the result.
fn caller(amount: &str, post: &str, claim: &str) -> Verified {
    let tally = json!({
        "operations": {"add": {
            "inputs": {"amount": "0..9"}, "outputs": {"return": "int32"},
            "requires": {"odd": "amount % 2 == 1"}, "contracts": {"c": {"post": post}}}},
        "state": {"total": {"type": "0..9"}},
        "implementation": {"c": {"sources": ["tally.c"]}}});
    let top = machine(json!({
        "data": {"v": {"initial": "0"}}, "instances": {"tally": {"design": "Tally"}},
        "ports": {"p": {"private": true}}, "places": {"on": {"initial": true}},
        "transitions": [{"from": ["on"], "to": ["on"], "on": "p",
            "action": format!("tally.add(1); if (v < 99) v = tally.add({amount});")}],
        "invariants": {"claim": {"holds": claim}}}));
    let folder = project(json!({"Tally": tally, "Top": top}));
    folder.write(
        "tally.c",
        "int total; int add(int amount) { return total = (total + amount) % 10; }",
    );
    folder.verify(&["p.tenon"])
}

#[test]
fn an_action_calls_an_operation_and_sees_only_its_contracts() {
    let exact = "total == (old(total) + amount) % 10 && return == total";
    assert_eq!(caller("3", exact, "v % 2 == 0").verdict(), "proved");
    assert_eq!(caller("3", exact, "v != 6").check("Top/Top.claim")["verdict"], "refuted");
    assert_eq!(caller("3", "return < 10", "v % 2 == 0").check("Top/Top.claim")["verdict"], "weak");
}

#[test]
fn a_call_from_an_action_must_meet_the_operation() {
    let refuted = |amount| {
        let verified = caller(amount, "true", "true");
        let refuted = verified.checks().iter().filter(|it| it["verdict"] == "refuted");
        refuted.map(|it| it["id"].to_string()).collect::<String>()
    };
    assert!(refuted("2").contains("call:tally.add/odd"));
    assert!(refuted("11").contains("arguments@"));
}

#[test]
fn faults_are_named_at_their_places() {
    let with = |interaction: Value| {
        let instances = json!({"c": {"design": "Cell", "count": "2"}, "d": {"design": "Cell"}});
        json!({"Cell": cell("", ""), "Top": system(json!({"instances": instances, "interactions": {"go": interaction}}))})
    };
    let ends = |ports: &[&str]| -> Value { ports.iter().map(|it| json!({"port": it})).collect() };
    assert_refused(with(json!({"ends": ends(&["c.p"])})), "`c` is an array");
    assert_refused(with(json!({"ends": ends(&["c[2].p"])})), "there is no component `c[2]`");
    assert_refused(with(json!({"ends": ends(&["d.q"])})), "no port of `d` named `q`");
    assert_refused(
        with(json!({"ends": ends(&["c[0].p", "c[1].p"]), "guard": "c.v > 0"})),
        "two ends are named `c`",
    );
    assert_refused(
        with(json!({"ends": ends(&["d.p"]), "each": "i in 0..99999999999"})),
        "limit of 4,000,000",
    );
    assert_refused(with(json!({"ends": ends(&["d.p"]), "each": "i"})), "write an index as in");
    assert_refused(json!({"Top": cell("w > 0", "")}), "there is no variable `w`");
    assert_refused(json!({"Top": cell("", "tank.fill(1)")}), "is no operation");
    assert_refused(
        json!({"Top": system(json!({"instances": {"t": {"design": "Top"}}}))}),
        "would contain itself",
    );
}

#[test]
fn an_export_has_plain_names_and_says_what_it_leaves_out() {
    let folder = project(broadcast(3, "r.v != 1", "true"));
    let ended = folder.run(&["export", "p.tenon", "-o", "out.bip"]);
    assert!(ended.code == 0 && ended.stderr.contains("Top.claim"), "{ended:?}");
    let text = std::fs::read_to_string(folder.path("out.bip")).expect("an export");
    assert!(text.contains("component Receiver r_2(2)") && text.contains("place on_"), "{text}");
    assert_eq!(folder.verify(&["out.bip"]).verdict(), "proved");
    assert_eq!(folder.run(&["export", "p.tenon", "-o", "out.bip"]).code, 2);
}

#[test]
fn a_variable_of_an_interaction_is_never_taken_for_an_index() {
    let go = json!({"each": "t in 0..0", "data": {"t": {"initial": "7"}}, "ends": [{"port": "c.p"}], "transfer": "c.v = t"});
    let top = system(json!({"instances": {"c": {"design": "Cell"}}, "interactions": {"go": go}}));
    assert_refused(
        json!({"Cell": cell("", ""), "Top": top}),
        "also the name of a parameter or an index",
    );
}

#[test]
fn arrays_that_multiply_are_refused_before_they_are_unfolded() {
    let array = |design: &str, count: &str, go: Value| {
        system(json!({"instances": {"c": {"design": design, "count": count}}, "interactions": go}))
    };
    let (cell, row) = (cell("", ""), array("Cell", "9000", json!({})));
    let nested = json!({"Cell": cell, "Row": row, "Top": array("Row", "9000", json!({}))});
    assert_refused(nested, "limit of 1,000,000 instances");
    let go = json!({"go": {"each": "i in 0..8999", "ends": [{"port": "c[*].p"}]}});
    assert_refused(json!({"Cell": cell, "Top": array("Cell", "9000", go)}), "limit of 8,000,000");
    let each = "a in 0..0, b in 0..0, c in 0..0, d in 0..0, i in 1..4000000";
    let go = json!({"go": {"each": each, "ends": [{"port": "c[0].p"}]}});
    assert_refused(json!({"Cell": cell, "Top": array("Cell", "1", go)}), "too many values");
}

/// A system whose only machine sets `v` to what the C function `next` gives, while `guard` holds.
fn polling(source: &str, guard: &str, checks: Value) -> Verified {
    let operation =
        json!({"outputs": {"return": "int32"}, "contracts": {"c": {"post": "return >= 0"}}});
    let sensor = json!({"operations": {"next": operation}, "implementation": {"c": {"sources": ["next.c"]}}});
    let mut poller = cell(guard, "v = sensor.next()");
    poller["implementation"]["machine"]["instances"] = json!({"sensor": {"design": "Sensor"}});
    poller["implementation"]["machine"]["ports"]["p"]["private"] = json!(true);
    let top = system(json!({"instances": {"a": {"design": "Poller"}}, "checks": checks}));
    let folder = project(json!({"Sensor": sensor, "Poller": poller, "Top": top}));
    folder.write("next.c", source);
    folder.verify(&["p.tenon", "--kind", "deadlock", "--timeout", "100"])
}

#[test]
fn progress_and_strict_deadlocks_run_the_operations() {
    let verdict = |source, guard, check: &str| {
        let id = if check == "strict" { "Top/deadlock" } else { "Top/progress" };
        polling(source, guard, json!({check: true})).check(id)["verdict"].clone()
    };
    let hidden = "int next(void) { static _Bool n; int r; n = !n; r = 0; return r; }";
    assert_eq!(verdict("int next(void) { return 0; }", "", "strict"), "refuted");
    assert_eq!(verdict(hidden, "", "strict"), "proved");
    assert_eq!(verdict(hidden, "v == 0", "progress"), "proved");
    assert_eq!(verdict("int next(void) { return 1; }", "v == 0", "progress"), "refuted");
}

#[test]
fn a_result_that_is_never_set_is_not_taken_for_zero() {
    let source = "int n; int next(void) { unsigned char r; if (n) r = 0; return r; }";
    assert_eq!(polling(source, "v != 200", json!({})).check("Top/deadlock")["verdict"], "refuted");
}

#[test]
fn a_certificate_is_for_the_top_and_says_what_it_leaves_out() {
    let mut idler = cell("", "v = 1 - v");
    idler["implementation"]["machine"]["ports"]["p"]["private"] = json!(true);
    let certify = |part: &Value, checks: Value| {
        let top = system(json!({"instances": {"a": {"design": "Part"}}, "checks": checks}));
        let folder = project(json!({"Spare": idler, "Part": part, "Top": top}));
        folder.run(&["certify", "p.tenon", "-o", "out", "--no-check"])
    };
    let ended = certify(&idler, json!({"strict": true}));
    assert!(ended.code == 0 && ended.stdout.contains("no deadlock in Top"), "{ended:?}");
    assert!(ended.stdout.contains("not certified: strict deadlocks"), "{ended:?}");
    let mut object = idler.clone();
    object["implementation"]["machine"]["receives"] = json!({"m": {}});
    let ended = certify(&object, json!({}));
    assert!(ended.code == 2 && ended.stderr.contains("cannot cover messages"), "{ended:?}");
}

#[test]
fn a_system_that_has_yet_to_be_used_may_have_any_partners() {
    let verdict = |action, port: Value| {
        let mut part =
            system(json!({"instances": {"c": {"design": "Cell"}}, "ports": {"any": ["c.p"]}}));
        part["invariants"] = json!({"zero": "c.v == 0"});
        let mut cell = cell("", action);
        cell["implementation"]["machine"]["ports"]["p"] = port;
        let top = machine(json!({"places": {"on": {"initial": true}}}));
        verify(json!({"Cell": cell, "Part": part, "Top": top})).check("Part/zero")["verdict"]
            .clone()
    };
    assert_eq!(verdict("", json!({})), "proved");
    assert_eq!(verdict("v = 1", json!({})), "refuted");
    assert_eq!(verdict("", json!({"data": ["v"]})), "refuted");
}
