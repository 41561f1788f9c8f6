//! The flags, the output and the exit codes of `tenon verify`.

use serde_json::json;

use crate::support::{Folder, in_repository};

/// A composite that adds one twice, and promises `post`.
fn twice(post: &str) -> Folder {
    let project = json!({"tenon": 1, "top": "Twice", "designs": {
        "Next": {"operations": {"run": {
            "inputs": {"x": "int"}, "outputs": {"y": "int"},
            "contracts": {"next": {"post": "y == x + 1"}}}}},
        "Twice": {
            "operations": {"run": {
                "inputs": {"x": "int"}, "outputs": {"y": "int"},
                "contracts": {"sum": {"post": post}}}},
            "implementation": {"composite": {
                "instances": {"A": {"design": "Next"}, "B": {"design": "Next"}},
                "connectors": {"P": {"kind": "pipe", "children": [{"target": "A"}, {"target": "B"}]}},
                "channels": [
                    {"from": "x", "to": "A.x"}, {"from": "A.y", "to": "B.x"},
                    {"from": "B.y", "to": "y"}]}}}}});
    Folder::with(&[("p.tenon", &format!("{project:#}"))])
}

#[test]
fn a_proof_lists_its_open_assumptions() {
    let verified = twice("y == x + 2").verify(&["p.tenon", "--no-cache", "--jobs", "1"]);
    assert_eq!((verified.verdict(), &verified.0["version"]), ("proved", &json!(1)));
    let check = verified.check("Twice.run/sum");
    assert_eq!([&check["kind"], &check["phase"]], ["contract", "horizontal"]);
    assert!(verified.0["assumptions"].to_string().contains("y == x + 1"));
}

#[test]
fn a_refutation_has_a_trace_that_ends_with_the_failure() {
    let verified = twice("y == x + 3").verify(&["p.tenon"]);
    assert_eq!(verified.verdict(), "refuted");
    let trace = &verified.check("Twice.run/sum")["trace"];
    let steps = trace["steps"].as_array().unwrap();
    assert_eq!(trace["length"], steps.len());
    assert_eq!(steps.last().unwrap()["event"], "failure");
    assert!(steps.iter().any(|step| step["instance"] == "B" && step["event"] == "return"));
}

#[test]
fn the_report_names_the_check_its_position_and_the_calls() {
    let ended = twice("y == x + 3").run(&["verify", "p.tenon"]);
    assert_eq!(ended.code, 1);
    for part in ["Horizontal", "refuted      Twice.run/sum", "p.tenon:", "call A.run", "fails: "] {
        assert!(ended.stdout.contains(part), "{part} is not in {}", ended.stdout);
    }
}

#[test]
fn a_run_without_checks_is_an_error_unless_nothing_can_fail() {
    let folder = twice("y == x + 2");
    let ended = folder.run(&["verify", "p.tenon", "--kind", "assertion"]);
    assert_eq!(ended.code, 2);
    assert!(ended.stderr.contains("no checks"), "{}", ended.stderr);
    assert_eq!(folder.verify(&["p.tenon", "--kind", "overflow"]).verdict(), "proved");
}

#[test]
fn bad_usage_exits_with_two() {
    let (folder, readme) = (twice("true"), in_repository("LICENSE-MIT"));
    for arguments in [
        &["verify"][..],
        &["verify", "p.tenon", "--kind", "nothing"],
        &["verify", "p.tenon", "--timeout", "0"],
        &["verify", "p.tenon", "--jobs", "0"],
        &["verify", "p.tenon", "p.tenon"],
        &["verify", "absent.tenon"],
        &["verify", readme.to_str().unwrap()],
    ] {
        let ended = folder.run(arguments);
        assert_eq!((ended.code, &*ended.stdout), (2, ""), "{arguments:?}");
        assert!(ended.stderr.starts_with("error"), "{}", ended.stderr);
    }
}

#[test]
fn a_run_that_meets_its_time_limit_is_unknown() {
    assert_eq!(twice("y == x + 2").verify(&["p.tenon", "--timeout", "1e-9"]).verdict(), "unknown");
}

#[test]
fn import_overwrites_nothing() {
    let folder = Folder::with(&[("f.c", "int f(void) { return 1; }"), ("p.tenon", "mine")]);
    assert_eq!(folder.run(&["import", "f.c", "-o", "p.tenon"]).code, 2);
    assert_eq!(std::fs::read_to_string(folder.path("p.tenon")).unwrap(), "mine");
}
