//! Systems that each need one of the engines, and the promises about stopping and repeating.

use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tenon_core::program::Kind;
use tenon_verifier::{Options, Plan, Run, Verdict};

use crate::support::{Folder, TENON, Verified};

/// A node with these locals and equations, whose property is `ok`.
fn node(inputs: &str, locals: &str, equations: &str) -> Folder {
    let text = format!(
        "node top({inputs}) returns (ok: bool);\nvar {locals};\nlet\n{equations}\n--%PROPERTY ok;\ntel\n"
    );
    Folder::with(&[("n.lus", &text)])
}

fn verify(folder: &Folder) -> Verified {
    folder.verify(&["n.lus", "--timeout", "120"])
}

fn ticks(verified: &Verified) -> usize {
    let steps = verified.checks()[0]["trace"]["steps"].as_array().expect("a trace");
    steps.iter().filter(|step| step["event"] == "tick").count()
}

/// True, as Euler showed, and beyond any solver.
fn out_of_reach() -> Folder {
    node(
        "a, b, c: int",
        "n: int",
        "n = 0 -> pre n + 1; ok = n < 3 or a < 1 or b < 1 or c < 1 or a*a*a + b*b*b <> c*c*c;",
    )
}

#[test]
fn a_conserved_sum_is_found() {
    let tokens = node(
        "i, j: bool",
        "a, b, c: int",
        "a = 1000 -> pre a - (if i and pre a > 0 then 1 else 0);
         b = 0 -> pre b + (if i and pre a > 0 then 1 else 0) - (if j and pre b > 0 then 1 else 0);
         c = 0 -> pre c + (if j and pre b > 0 then 1 else 0);
         ok = c <= 1000;",
    );
    assert_eq!(verify(&tokens).verdict(), "proved");
}

#[test]
fn a_deep_and_narrow_failure_is_found() {
    let counter = node("i: bool", "n: int", "n = 0 -> if i then pre n + 1 else 0; ok = n < 2500;");
    let verified = verify(&counter);
    assert_eq!(verified.verdict(), "refuted");
    assert!(ticks(&verified) > 2500);
}

#[test]
fn a_shallow_failure_has_a_shortest_trace() {
    let counter = node("i: bool", "n: int", "n = 0 -> pre n + (if i then 1 else 0); ok = n < 3;");
    assert_eq!(ticks(&verify(&counter)), 4);
}

#[test]
fn assumptions_that_clash_after_some_steps_are_vacuous() {
    let clash =
        node("i: int", "n: int", "n = 0 -> pre n + 1; assert i > n and i < 9; ok = n < 20;");
    assert_eq!(verify(&clash).verdict(), "vacuous");
    assert_eq!(clash.verify(&["n.lus", "--kind", "assertion"]).verdict(), "proved");
}

#[test]
fn twenty_runs_give_the_same_traces() {
    let race = node(
        "i, j: bool; k: int",
        "a, b: int",
        "a = 0 -> if i then pre a + 1 else pre a; b = k -> if j then pre b + a else pre b - 1;
         ok = a < 40 or b < 100;",
    );
    let run = |jobs: usize| -> Vec<Value> {
        let verified = race.verify(&["n.lus", "--jobs", &jobs.to_string()]);
        verified
            .checks()
            .iter()
            .flat_map(|it| [it["verdict"].clone(), it["trace"].clone()])
            .collect()
    };
    let first = run(1);
    assert_eq!(first[0], "refuted");
    assert!((1..20).all(|number| run(1 + number % 4) == first));
}

#[test]
fn a_time_limit_leaves_a_hard_property_open() {
    let verified = out_of_reach().verify(&["n.lus", "--timeout", "1"]);
    assert!(["bounded", "unknown"].contains(&verified.verdict()), "{verified:?}");
}

#[test]
fn stop_ends_a_run_at_once() {
    let folder = out_of_reach();
    let model = tenon_lang::lustre::model(&[folder.path("n.lus")], None).unwrap();
    let options = Options { worker: TENON.into(), jobs: 2, timeout: Duration::MAX };
    let run = Run::start(Arc::new(Plan::new(model, &Kind::ALL)), options, || {});
    assert!(!run.wait(Duration::from_millis(300)));
    run.stop();
    assert!(run.is_finished());
    assert!(matches!(run.report().verdict(), Verdict::Bounded | Verdict::Unknown));
}

/// The verdict of a C program with this `main`, in which `any()` is any `int`.
fn verdict_of_main(body: &str) -> String {
    let text = format!("#include <assert.h>\nint any(void);\n{body}\n");
    let folder = Folder::with(&[("m.c", &text)]);
    folder.verify(&["m.c", "--kind", "assertion", "--timeout", "120"]).verdict().to_owned()
}

#[test]
fn a_loop_without_a_bound_is_proved_or_refuted() {
    let transfer = |claim: &str| {
        verdict_of_main(&format!(
            "static unsigned pour(unsigned from) {{
                 unsigned to = 0;
                 while (from > 0) {{ from--; to++; }}
                 return to;
             }}
             int main(void) {{ unsigned n = any(); unsigned m = pour(n); assert({claim}); }}"
        ))
    };
    assert_eq!(transfer("m == n"), "proved");
    assert_eq!(transfer("m != 300"), "refuted");
}

#[test]
fn an_endless_loop_keeps_its_state_between_rounds() {
    let door = |closing: &str| {
        verdict_of_main(&format!(
            "int main(void) {{
                 int open = 0, moving = 0;
                 for (;;) {{
                     if (any()) {{ if (!moving) open = 1; }} else if (any()) {{ {closing} moving = 1; }} else moving = 0;
                     assert(!(open && moving));
                 }}
             }}"
        ))
    };
    assert_eq!(door("open = 0;"), "proved");
    assert_eq!(door(""), "refuted");
}

#[test]
fn a_counter_that_wraps_is_not_taken_for_an_integer() {
    let wraps = "int main(void) {
        unsigned short n = 65000;
        while (any()) { n++; assert(n > 0); }
    }";
    assert_eq!(verdict_of_main(wraps), "refuted");
}
