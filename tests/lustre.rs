//! Lustre files, verified by the binary.

use crate::support::{Folder, Verified, in_repository};

fn verify(text: &str, arguments: &[&str]) -> Verified {
    Folder::with(&[("my model.lus", text)]).verify(&[&["my model.lus"], arguments].concat())
}

/// The ids of the checks that have `verdict`.
fn with_verdict<'a>(verified: &'a Verified, verdict: &str) -> Vec<&'a str> {
    let checks = verified.checks().iter().filter(|check| check["verdict"] == verdict);
    checks.filter_map(|check| check["id"].as_str()).collect()
}

#[test]
fn the_cruise_control_is_proved_and_its_twin_has_two_faults() {
    let verify = |name: &str| {
        let file = in_repository(&format!("samples/cruise/{name}.lus"));
        Folder::with(&[]).verify(&[file.to_str().expect("UTF-8")])
    };
    assert_eq!(verify("cruise").verdict(), "proved");
    let faulty = verify("cruise-faulty");
    let expected = ["cruise/cruise_control.only on command", "cruise/range:target"];
    assert_eq!(with_verdict(&faulty, "refuted"), expected);
}

#[test]
fn a_file_as_windows_saves_it_gives_the_same_verdicts() {
    let text = "node count(up: bool) returns (n: int);\nlet\n\tn = 0 -> pre n + (if up then 1 else 0); -- rises\n\
                \t--%PROPERTY \"natural\" n >= 0;\n\t--%PROPERTY \"small\" n < 3;\ntel";
    for text in [text.to_owned(), format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        let verified = verify(&text, &[]);
        assert_eq!(with_verdict(&verified, "proved"), ["count/natural"]);
        assert_eq!(with_verdict(&verified, "refuted"), ["count/small"]);
    }
}

#[test]
fn a_remembered_value_may_leave_its_range() {
    let text = "node n() returns (x: subrange [0, 3] of int);
                let x = 0 -> pre x + 1; check \"below\" x < 6; tel";
    let verified = verify(text, &[]);
    assert_eq!(verified.check("n/range:x")["verdict"], "refuted");
    assert_eq!(verified.check("n/below")["verdict"], "refuted");
}

#[test]
fn what_is_assumed_is_listed() {
    let text = "node imported sensor() returns (y: int); (*@contract guarantee y > 0; *)
                node n(x: int) returns (y: int); let assert x > 7; y = x + sensor(); check y > 8; tel";
    let verified = verify(text, &[]);
    let assumptions = verified.0["assumptions"].to_string();
    assert_eq!(verified.verdict(), "proved");
    assert!(assumptions.contains("x > 7") && assumptions.contains("y > 0"), "{assumptions}");
}

#[test]
fn no_counterexample_makes_a_function_change_its_mind() {
    let verdict = |property: &str| {
        let text = format!(
            "function f(a: int) returns (r: int);
             node n(x: int) returns (y: int); let y = f(x); check {property}; tel"
        );
        verify(&text, &["--kind", "assertion", "--timeout", "5"]).verdict().to_owned()
    };
    assert_eq!(verdict("true -> x = pre x => y = pre y"), "proved");
    assert_eq!(verdict("true -> y = pre y"), "refuted");
    assert_ne!(
        verdict("true -> pre (false -> true) and x = pre pre x => y = pre pre y"),
        "refuted"
    );
}

#[test]
fn a_function_is_remembered_across_a_long_counterexample() {
    let verdict = |last: &str| {
        let text = format!(
            "function f(a: int) returns (r: int);
             node n() returns (t, y, start: int);
             let t = 0 -> pre t + 1; y = f(if t = 12 or t > 40 then 0 else t); start = y -> pre start;
             check {last} => y = start; tel"
        );
        verify(&text, &["--kind", "assertion", "--timeout", "20"]).verdict().to_owned()
    };
    assert_eq!(["t = 11", "t = 12", "t = 41"].map(verdict), ["refuted", "weak", "weak"]);
}

#[test]
fn equal_calls_of_an_imported_node_neither_prove_nor_refute_by_agreeing() {
    let verdict = |property: &str| {
        let text = format!(
            "node imported f(a: int) returns (r: int);
             node n(x: int) returns (); let check {property}; tel"
        );
        verify(&text, &[]).verdict().to_owned()
    };
    let properties = ["f(x) = f(x)", "f(x) <> f(x)", "f(x) = f(x + 1)"];
    assert_eq!(properties.map(verdict), ["weak", "refuted", "refuted"]);
}

#[test]
fn a_mode_that_no_run_reaches_is_a_fault_of_the_contract() {
    let text = "node n(x: subrange [0, 5] of int) returns ();
                (*@contract mode usual (require x < 7;); mode rare (require x = 7;); *) let tel";
    assert_eq!(with_verdict(&verify(text, &[]), "refuted"), ["n/mode:rare"]);
}

#[test]
fn top_picks_the_node_and_a_fault_has_its_position() {
    let text = "node good() returns (); let check true; tel\nnode bad() returns (x: int); let x = x + 1; tel";
    assert_eq!(verify(text, &["--top", "good"]).verdict(), "proved");
    let ended = Folder::with(&[("a.lus", text)]).run(&["verify", "a.lus"]);
    assert_eq!(ended.code, 2);
    assert!(ended.stderr.contains("a.lus:2:34: causality cycle"), "{}", ended.stderr);
}
