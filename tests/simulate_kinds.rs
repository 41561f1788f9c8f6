//! `tenon simulate` for called designs, C, Lustre, Verilog and systems, with their contracts monitored.

use serde_json::{Value, json};

use crate::support::{Folder, in_repository};

/// Runs `tenon simulate --json` here, and gives the exit code with the result or else the error.
pub fn simulate(folder: &Folder, arguments: &[&str]) -> (i32, Value) {
    let ended = folder.run(&[&["simulate", "--json"], arguments].concat());
    (ended.code, serde_json::from_str(&ended.stdout).unwrap_or(json!(ended.stderr)))
}

/// The values of `name` in the steps of this `event`.
pub fn values(run: &Value, event: &str, name: &str) -> Vec<String> {
    let steps = run["trace"]["steps"].as_array().unwrap_or_else(|| panic!("no run: {run}"));
    let shown = steps.iter().filter(|it| it["event"] == event);
    shown.filter_map(|it| Some(it["values"][name].as_str()?.to_owned())).collect()
}

fn contract<'a>(run: &'a Value, name: &str) -> &'a Value {
    let all = run["contracts"].as_array().unwrap_or_else(|| panic!("no run: {run}"));
    all.iter().find(|it| it["name"].as_str().is_some_and(|it| it.ends_with(name))).expect(name)
}

/// A store in C that forgets its limit, in a design with these further keys.
pub fn store(more: Value) -> Folder {
    let mut design = json!({
        "state": {"level": {"type": "int32"}},
        "operations": {
            "add": {"inputs": {"n": "int32"}, "requires": {"small": "0 < n && n < 10"},
                "contracts": {"bounded": {"post": "level <= 20"}}},
            "clear": {}},
        "implementation": {"c": {"sources": ["store.c"]}}});
    more.as_object().into_iter().flatten().for_each(|(key, value)| design[key] = value.clone());
    let project = json!({"tenon": 1, "top": "Store", "designs": {"Store": design}});
    let source =
        "int level;\nvoid add(int n) {\n  level += n;\n}\nvoid clear(void) { level = 0; }\n";
    Folder::with(&[("p.tenon", &project.to_string()), ("store.c", source)])
}

#[test]
fn an_operation_is_called_with_chosen_inputs_and_its_contracts_are_monitored() {
    let folder = store(json!({}));
    let calls =
        ["p.tenon", "--fire", "add n=9", "--fire", "add", "--fire", "add n=0x5", "--set", "n=7"];
    let (code, run) = simulate(&folder, &calls);
    assert_eq!(values(&run, "return", "level"), ["9", "16", "21"]);
    assert_eq!((code, &run["failure"]["name"]), (1, &json!("Store.add/bounded")));
    for (call, message) in [
        ("add n=10", "add cannot be called: its precondition `0 < n && n < 10` fails"),
        ("add n=3000000000", "`n` takes -2147483648 to 2147483647"),
        ("add m=1", "there is no input `m`"),
        ("clear n=1", "clear has no input `n`"),
        ("ad", "there is no action ad, only add, clear"),
    ] {
        let (code, error) = simulate(&folder, &["p.tenon", "--fire", call]);
        assert!(code == 2 && error.as_str().unwrap().contains(message), "{error}");
    }
}

#[test]
fn a_window_of_liveness_waits_and_a_broken_assumption_is_no_failure() {
    let folder = store(json!({
        "assumptions": {"once": {"holds": "After(called(clear)) Within(1) (called(add))"}},
        "guarantees": {"empties": {"holds": "After(level > 5) Eventually(level == 0)"}}}));
    let fire = |calls: &[&str]| {
        let calls = calls.iter().flat_map(|it| ["--fire", it]);
        simulate(&folder, &Vec::from_iter(["p.tenon"].into_iter().chain(calls)))
    };
    let state = |calls: &[&str]| contract(&fire(calls).1, "empties")["state"].clone();
    assert_eq!(state(&["add n=2"]), "holding");
    assert_eq!(state(&["add n=6", "add n=1"]), "waiting");
    assert_eq!(state(&["add n=6", "add n=1", "clear"]), "holding");
    let (code, run) = fire(&["clear", "clear"]);
    assert_eq!(
        (code, &run["outcome"], &run["failure"]["role"]),
        (3, &json!("assumption"), &json!("assumption"))
    );
    for seed in ["1", "2", "3"] {
        let run = simulate(&folder, &["p.tenon", "--seed", seed, "--set", "n=1"]).1;
        assert_eq!(contract(&run, "once")["state"], "holding");
    }
}

#[test]
fn the_solver_finds_values_that_guessing_does_not() {
    let solve = json!({"inputs": {"a": "0..1000"}, "outputs": {"x": "int", "y": "int"},
        "contracts": {"c": {"post": "x + y == 1000003 * a + 7 && x - y == 123457"}}});
    let project = json!({"tenon": 1, "top": "Oracle", "designs": {"Oracle": {"operations": {"solve": solve}}}});
    let node = "node n(a, b: int) returns (c: int); let assert a = 7919 * b + 104729; c = a - 7919 * b; tel";
    let folder = Folder::with(&[("p.tenon", &project.to_string()), ("n.lus", node)]);
    let run = simulate(&folder, &["p.tenon", "--fire", "solve a=2"]).1;
    assert_eq!(
        [values(&run, "return", "x"), values(&run, "return", "y")],
        [["1061735"], ["938278"]]
    );
    let (code, error) = simulate(&folder, &["p.tenon", "--fire", "solve a=1"]);
    assert!(code == 2 && error.to_string().contains("no values were found"), "{error}");

    let (code, run) = simulate(&folder, &["n.lus", "--steps", "8"]);
    assert_eq!((code, values(&run, "tick", "c")), (0, vec!["104729".to_owned(); 8]));
    let mut drawn = values(&run, "tick", "b");
    drawn.dedup();
    assert!(drawn.len() > 1, "{drawn:?}");
    assert_eq!(values(&simulate(&folder, &["n.lus", "--fire", "b=1"]).1, "tick", "a"), ["112648"]);
    assert_eq!(simulate(&folder, &["n.lus", "--fire", "a=0 b=0"]).0, 3);
}

#[test]
fn source_files_run_by_their_own_rules() {
    let module = "module m(input clk, input signed [3:0] d, output reg signed [3:0] sum = 0);
        always @(posedge clk) sum <= sum + d;
        low: assert property (sum >= 0);
        six: cover property (sum == 6);
    endmodule";
    let function = "/*@ requires \\valid(p) && *p > 100; ensures \\result >= 0; */ int rest(int *p, int a) { return a % 2; }";
    let folder = Folder::with(&[("m.sv", module), ("f.c", function)]);
    let (code, run) = simulate(&folder, &["m.sv", "--set", "d=3", "--steps", "9"]);
    assert_eq!(
        (code, values(&run, "tick", "sum")),
        (1, ["0", "3", "6", "-7"].map(String::from).to_vec())
    );
    assert_eq!([&contract(&run, "low")["step"], &contract(&run, "six")["step"]], [4, 3]);
    assert_eq!(simulate(&folder, &["m.sv", "--fire", "d=8"]).0, 2);
    assert_eq!(simulate(&folder, &["f.c", "--fire", "rest a=7"]).0, 0);
    // The remainder has the sign of the dividend.
    assert_eq!(simulate(&folder, &["f.c", "--fire", "rest a=-7"]).0, 1);
}

#[test]
fn the_scheduler_of_a_system_takes_the_action_that_is_named() {
    let (folder, sensor) = (Folder::with(&[]), in_repository("samples/sensor/sensor.tenon"));
    let run =
        |options: &[&str]| simulate(&folder, &[&[sensor.to_str().unwrap()], options].concat());
    let (code, error) = run(&["--fire", "bridge.C_Intr"]);
    assert!(code == 2 && error.to_string().contains("bridge.C_Intr is not enabled"), "{error}");
    let idle = ["--fire", "idle"].repeat(12);
    assert!(run(&idle).1["enabled"].as_array().unwrap().contains(&json!("bridge.C_Intr")));
    let (code, sent) = run(&[&idle[..], &["--fire", "bridge.C_Intr"]].concat());
    assert_eq!((code, values(&sent, "tick", "bridge.C_Intr").pop()), (0, Some("true".into())));
}

#[test]
fn a_seed_decides_the_run_and_no_proved_sample_breaks_a_contract() {
    let folder = Folder::with(&[]);
    for sample in
        ["arbiter", "battery", "cruise", "fuel", "manager", "philosophers", "sensor", "station"]
    {
        let file = in_repository(&format!("samples/{sample}/{sample}.tenon"));
        let run =
            |seed| simulate(&folder, &[file.to_str().unwrap(), "--steps", "60", "--seed", seed]);
        let (first, second) = (run("1"), run("2"));
        for (code, run) in [&first, &second] {
            assert_eq!(
                (*code, &run["fired"]),
                (0, &json!(60)),
                "{sample}: {} {}",
                run["failure"],
                run.as_str().unwrap_or("")
            );
        }
        assert!(first == run("1") && first != second, "{sample}");
    }
}

#[test]
fn an_expected_value_is_compared_whatever_it_is_called_and_however_it_is_spelt() {
    let operations =
        json!({"put": {"inputs": {"value": "0..9"}}, "get": {"outputs": {"value": "int32"}}});
    let design = json!({"operations": operations, "implementation": {"c": {"sources": ["s.c"]}}});
    let folder = Folder::with(&[
        ("p.tenon", &json!({"tenon": 1, "top": "S", "designs": {"S": design}}).to_string()),
        (
            "s.c",
            "int held; void put(int value) { held = value; } void get(int *value) { *value = held; }",
        ),
        ("right.csv", "action,value\nput,4\nget,4\n"),
        ("wrong.csv", "action,value\nput,4\nget,7\n"),
        ("n.lus", "node n(r: real) returns (q: real); let q = r / 3.0; tel"),
        ("reals.csv", "r,q\n1.5,0.5\n3e3,1E3\n"),
    ]);
    assert_eq!(simulate(&folder, &["p.tenon", "--inputs", "right.csv"]).0, 0);
    assert_eq!(simulate(&folder, &["p.tenon", "--inputs", "wrong.csv"]).0, 3);
    assert_eq!(simulate(&folder, &["n.lus", "--inputs", "reals.csv"]).0, 0);
}
