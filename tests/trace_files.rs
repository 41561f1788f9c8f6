//! Saved traces, their replay, and their export as VCD, CSV and pictures.

use std::collections::HashMap;

use serde_json::{Value, json};
use tenon_core::source::read_text;

use crate::simulate_kinds::{simulate, store, values};
use crate::support::{Folder, in_repository};

const MASS: &str = "node tank(flow: int) returns (mass, last_mass: int; half: real; full: bool);
    let
      assert flow = 10;
      mass = flow + last_mass;
      last_mass = 0 -> pre mass;
      half = -0.5 -> pre half - 1.0;
      full = mass >= 30;
      check \"room\" not full;
    tel";

fn saved(folder: &Folder) -> Vec<String> {
    let files = std::fs::read_dir(folder.path("runs")).expect("a folder");
    let mut names: Vec<_> =
        files.map(|it| format!("runs/{}", it.expect("a file").file_name().display())).collect();
    names.sort();
    names
}

fn text(folder: &Folder, name: &str) -> String {
    read_text(&folder.path(name)).expect("a file")
}

fn tank() -> (Folder, String) {
    let folder = Folder::with(&[("tank.lus", MASS)]);
    assert_eq!(folder.run(&["verify", "tank.lus", "--traces", "runs"]).code, 1);
    let trace = saved(&folder).remove(0);
    (folder, trace)
}

#[test]
fn each_counterexample_of_a_faulty_sample_is_followed_to_the_same_failure() {
    for sample in [
        "arbiter/arbiter-faulty.tenon",
        "arbiter/arbiter-faulty.sv",
        "battery/battery-faulty.tenon",
        "cruise/cruise-faulty.tenon",
        "cruise/cruise-faulty.lus",
        "fuel/fuel-faulty.tenon",
        "sensor/sensor-faulty.tenon",
        "temperature/temperature.tenon",
    ] {
        let (folder, file) = (Folder::with(&[]), in_repository(&format!("samples/{sample}")));
        let file = file.to_str().unwrap();
        let verified = folder.verify(&[file, "--traces", "runs"]);
        let traced = verified.checks().iter().filter(|it| !it["trace"].is_null());
        assert_eq!(
            (verified.verdict(), saved(&folder).len()),
            ("refuted", traced.count()),
            "{sample}"
        );
        for (trace, seed) in saved(&folder).iter().flat_map(|it| [(it, "1"), (it, "77")]) {
            let check =
                serde_json::from_str::<Value>(&text(&folder, trace)).unwrap()["check"].clone();
            let (code, run) = simulate(&folder, &[file, "--trace", trace, "--seed", seed]);
            let followed = &run["followed"];
            assert!(
                followed["agrees"] == true || check["shows"] == "weak",
                "{sample} {trace}: {followed} {:?}",
                run.as_str()
            );
            assert!(
                code == 1 || check["shows"] != "refuted",
                "{sample} {trace}: {}",
                run["failure"]
            );
        }
    }
}

#[test]
fn an_opened_trace_shows_replayed_values_and_is_never_believed() {
    let (folder, trace) = tank();
    let (code, run) = simulate(&folder, &["tank.lus", "--trace", &trace]);
    assert_eq!(
        (code, values(&run, "tick", "last_mass")),
        (1, ["0", "10", "20"].map(String::from).to_vec())
    );
    // The last step is the one that decides the property.
    assert_eq!((&run["failure"]["step"], &run["fired"]), (&json!(3), &json!(3)));

    folder.write(
        "forged.trace",
        &text(&folder, &trace).replace("\"mass\":\"20\"", "\"mass\":\"99\""),
    );
    let run = simulate(&folder, &["tank.lus", "--trace", "forged.trace"]).1;
    assert_eq!(values(&run, "tick", "mass"), ["10", "20", "30"]);
    assert!(
        run["followed"]["text"]
            .to_string()
            .contains("only as far as step 1: then mass is 20, not 99")
    );

    folder.write("tank.lus", &MASS.replace("30", "40"));
    let (code, run) = simulate(&folder, &["tank.lus", "--trace", &trace]);
    let told = "the model follows the run only as far as step 2: then full is false, not true; room does not fail";
    assert_eq!((code, &run["followed"]["text"]), (3, &json!(told)));
    let (code, run) =
        simulate(&folder, &["tank.lus", "--trace", &trace, "--from", "1", "--steps", "9"]);
    assert_eq!((code, &run["fired"]), (1, &json!(4)));
}

#[test]
fn the_simulator_and_the_verifier_give_a_failure_the_same_number() {
    let source = "int any(void);
        /*@ ensures \\result != 7; */ int twice(void) {
            int a = any();
            a = a & 3;
            return a + 4;
        }";
    let folder = Folder::with(&[("f.c", source)]);
    let verified = folder.verify(&["f.c", "--traces", "runs"]);
    let refuted = verified.checks().iter().find(|it| it["verdict"] == "refuted").unwrap();
    let run = simulate(&folder, &["f.c", "--trace", &saved(&folder)[0]]).1;
    assert_eq!(run["failure"]["step"], refuted["trace"]["length"]);
}

#[test]
fn a_loop_that_does_not_come_round_breaks_nothing() {
    let ring = |last: u8| {
        format!(
            "module ring(input clk, output reg [2:0] n = 0);
            always @(posedge clk) n <= n == 4 ? {last} : n + 1;
            home: assert property (@(posedge clk) n == 1 |-> s_eventually n == 0);
            endmodule"
        )
    };
    let folder = Folder::with(&[("ring.sv", &ring(2))]);
    folder.run(&["verify", "ring.sv", "--traces", "runs"]);
    let trace = saved(&folder).remove(0);
    assert_eq!(simulate(&folder, &["ring.sv", "--trace", &trace]).0, 1);
    folder.write("ring.sv", &ring(0));
    let (code, run) = simulate(&folder, &["ring.sv", "--trace", &trace]);
    assert_eq!((code, &run["trace"]["repeats_from"]), (3, &Value::Null), "{}", run["followed"]);
}

#[test]
fn the_implementations_say_how_far_they_follow_a_weak_trace() {
    let (ask, pass) = (
        json!({"outputs": {"return": "int32"}, "contracts": {"c": {"post": "return > 0"}}}),
        "out == 1",
    );
    let one = json!({"operations": {"ask": ask}, "implementation": {"c": {"sources": ["one.c"]}}});
    let composite = json!({"instances": {"one": {"design": "One"}},
        "connectors": {"P": {"kind": "pipe", "children": [{"target": "one"}]}}, 
        "channels": [{"from": "one.return", "to": "out"}]});
    let run = json!({"outputs": {"out": "int32"}, "contracts": {"exact": {"post": pass}}});
    let top = json!({"operations": {"run": run}, "implementation": {"composite": composite}});
    let project = json!({"tenon": 1, "top": "Top", "designs": {"One": one, "Top": top}});
    let folder = Folder::with(&[
        ("p.tenon", &project.to_string()),
        ("one.c", "int ask(void) { return 1; }"),
    ]);
    assert_eq!(folder.verify(&["p.tenon", "--traces", "runs"]).verdict(), "weak");
    let (code, run) = simulate(&folder, &["p.tenon", "--trace", &saved(&folder)[0]]);
    let told = run["followed"]["text"].to_string();
    assert!(
        code == 3
            && told.contains("the implementations follow")
            && told.contains("one.ask.return is 1, not "),
        "{told}"
    );
}

#[test]
fn a_damaged_or_newer_file_is_refused_with_its_position() {
    let (folder, trace) = tank();
    let whole = text(&folder, &trace);
    for (text, message) in [
        (&whole[..whole.len() / 2], "a damaged one: EOF"),
        (&whole.replace("\"tenon_trace\": 1", "\"tenon_trace\": 2, \"more\": 1"), "has version 2"),
        (
            &whole.replace("\"repeats_from\": null", "\"repeats_from\": 9"),
            "repeats from a step that it lacks",
        ),
        (&whole.replace("\"choices\"", "\"chioces\""), "unknown field `chioces`"),
        ("", "no trace file"),
        ("{\"tenon\": 1}", "no trace file"),
    ] {
        folder.write("bad.trace", text);
        let ended = folder.run(&["simulate", "tank.lus", "--trace", "bad.trace"]);
        assert!(
            ended.code == 2
                && ended.stderr.contains(message)
                && ended.stderr.contains("bad.trace:"),
            "{ended:?}"
        );
    }
    folder.write("windows.trace", &format!("\u{feff}{}", whole.replace('\n', "\r\n")));
    assert_eq!(simulate(&folder, &["tank.lus", "--trace", "windows.trace"]).0, 1);
}

#[test]
fn a_dump_has_each_value_at_the_number_of_its_step() {
    let (folder, trace) = tank();
    assert_eq!(folder.run(&["export", "tank.lus", "--trace", &trace, "-o", "run.vcd"]).code, 0);
    let dump = text(&folder, "run.vcd");
    let words = |line| Vec::from_iter(str::split_whitespace(line));
    let declared = dump.lines().map(words).filter(|it| it.first() == Some(&"$var"));
    let names: HashMap<_, _> = declared.map(|it| (it[3], it[4])).collect();
    let (mut time, mut changes) = ("", vec![]);
    for line in dump.split("$enddefinitions $end\n").nth(1).unwrap().lines() {
        let (value, code) = line.split_once(' ').unwrap_or(line.split_at(1));
        match value {
            "#" => time = code,
            _ => changes.push(format!("{time}: {} {value}", names[code])),
        }
    }
    for change in ["1: mass b01010", "3: mass b11110", "2: half r-1.5", "1: full 0", "3: full 1"] {
        assert!(changes.iter().any(|it| it == change), "no {change} in {changes:?}");
    }
}

#[test]
fn an_exported_table_repeats_its_run_with_any_seed() {
    for sample in ["battery", "cruise", "fuel", "philosophers", "sensor", "station"] {
        let (folder, file) =
            (Folder::with(&[]), in_repository(&format!("samples/{sample}/{sample}.tenon")));
        let file = file.to_str().unwrap();
        let first =
            simulate(&folder, &[file, "--steps", "20", "-o", "run.csv", "-o", "run.trace"]).1;
        for lead in [["--inputs", "run.csv"], ["--trace", "run.trace"]] {
            let (code, again) = simulate(&folder, &[file, lead[0], lead[1], "--seed", "5"]);
            assert!(
                code == 0 && again["trace"] == first["trace"],
                "{sample}: {} {:?}",
                again["followed"],
                again.as_str()
            );
        }
        assert_eq!(folder.run(&["simulate", file, "-o", "run.csv"]).code, 2);
    }
}

#[test]
fn a_table_gives_inputs_and_says_what_to_expect() {
    let folder = store(json!({}));
    let run = |table: &str| {
        folder.write("in.csv", table);
        simulate(&folder, &["p.tenon", "--inputs", "in.csv"])
    };
    let (code, given) =
        run("\u{feff}step,action, n ,level\r\n0,add,4,\r\n1,add,5,9\r\n2,clear,,0\r\n,,,\r\n");
    assert_eq!(
        (code, values(&given, "return", "level")),
        (0, ["4", "9", "0"].map(String::from).to_vec())
    );
    let (code, wrong) = run("action,n,level\nadd,4,5\n");
    assert!(code == 3 && wrong["followed"]["text"].to_string().contains("level is 4, not 5"));
    for (table, message) in [
        ("action,n\nadd,1\nadd,1.5\n", "in.csv:3:1"),
        ("action,m\nadd,1\n", "the column `m`"),
        ("action;n\nadd;1\n", "commas part the columns"),
        ("action,n,n\nadd,1,2\n", "two columns `n`"),
        ("action,n\n", "no rows"),
        ("step,action\n0.0,clear\n", "`step` is no whole number"),
        ("action,n\nadd\n", "in.csv:2:1"),
    ] {
        let (code, error) = run(table);
        assert!(code == 2 && error.as_str().unwrap().contains(message), "{table}: {error}");
    }
}

#[test]
fn a_cell_is_never_a_formula() {
    let (folder, trace) = tank();
    folder.run(&["export", "tank.lus", "--trace", &trace, "-o", "run.csv"]);
    assert!(
        text(&folder, "run.csv").contains("\n2,,10,20,10,'-3/2,false"),
        "{}",
        text(&folder, "run.csv")
    );
    assert_eq!(
        simulate(&folder, &["tank.lus", "--inputs", "run.csv"]).1["followed"]["agrees"],
        true
    );
}

#[test]
fn charts_are_exported_for_a_check_and_for_a_saved_run() {
    let (folder, fuel) = (Folder::with(&[]), in_repository("samples/fuel/fuel-faulty.tenon"));
    let export =
        |options: &[&str]| folder.run(&[&["export", fuel.to_str().unwrap()], options].concat());
    let texts = |name: &str| {
        let svg = text(&folder, name);
        let parsed = roxmltree::Document::parse(&svg).unwrap();
        Vec::from_iter(
            parsed
                .descendants()
                .filter(|it| it.has_tag_name("text"))
                .map(|it| it.text().unwrap().to_owned()),
        )
    };
    assert_eq!(export(&["--view", "waves", "-o", "waves.svg"]).code, 0);
    assert!(texts("waves.svg").iter().any(|it| it.ends_with(" fails")));
    folder.run(&["simulate", fuel.to_str().unwrap(), "--steps", "1", "-o", "one.trace"]);
    for file in ["calls.svg", "calls.png"] {
        assert_eq!(export(&["--view", "sequence", "--trace", "one.trace", "-o", file]).code, 0);
    }
    assert!(texts("calls.svg").iter().any(|it| it.ends_with(" returns")));
    assert!(std::fs::read(folder.path("calls.png")).unwrap().starts_with(b"\x89PNG"));
    let ended = export(&["--view", "waves", "--check", "none", "-o", "no.svg"]);
    assert!(ended.code == 2 && ended.stderr.contains("these have one: Controller"), "{ended:?}");
}

#[test]
fn an_invented_value_is_marked_and_the_start_of_a_network_is_step_0() {
    let node = "node n(speed: int) returns (change: int); var last: int;
        let assert speed = 5; last = pre speed; change = speed - last; check change = 0; tel";
    let folder = Folder::with(&[("n.lus", node)]);
    let verified = folder.verify(&["n.lus"]);
    let refuted = verified.checks().iter().find(|it| it["verdict"] == "refuted").unwrap();
    assert!(
        refuted["trace"]["steps"][0]["chosen"].as_array().unwrap().contains(&json!("pre speed"))
    );
    let table = in_repository("samples/philosophers/philosophers.tenon");
    let shown = folder.run(&["simulate", table.to_str().unwrap(), "--fire", "eat[1]"]).stdout;
    assert!(shown.starts_with("  0 start") && shown.contains("\n  1 fire eat[1]"), "{shown}");
}
