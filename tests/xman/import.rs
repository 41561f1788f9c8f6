//! `tenon import` of C with ACSL contracts.

use serde_json::{Value, json};

use crate::support::{Folder, Verified};

const PUMP: &str = r"
#define MAX 100
int level, alarms;

/*@ requires room: 0 <= level <= MAX && 0 <= amount <= MAX;
  @ requires \valid(spilt);
  @ assigns level, *spilt;
  @ ensures kept: level + *spilt == \old(level) + amount;
  @ behavior fits:
  @   assumes level + amount <= MAX;
  @   ensures \result == 1;
  @ behavior spills:
  @   assumes level + amount > MAX;
  @   ensures !\result && level == MAX;
  @*/
int fill(int amount, int *spilt)
{
    int total = level + amount;
    level = total > MAX ? MAX : total;
    *spilt = total - level;
    return total <= MAX;
}

/*@ requires \valid_read(v + (0..2));
  @ assigns \nothing;
  @ ensures top: \forall integer i; 0 <= i < 3 ==> \result >= v[i];
  @*/
int largest(const int *v)
{
    int best = v[0] > v[1] ? v[0] : v[1];
    return best > v[2] ? best : v[2];
}
";

/// The design that `source` imports as, and its verification.
fn imported(source: &str) -> (Value, Verified) {
    let folder = Folder::with(&[("my sources/fuel_pump.c", source), ("out/keep", "")]);
    let ended = folder.run(&["import", "my sources/fuel_pump.c", "-o", "out/p.tenon"]);
    assert_eq!(ended.code, 0, "{}", ended.stderr);
    let text = std::fs::read_to_string(folder.path("out/p.tenon")).expect("a project");
    let project: Value = serde_json::from_str(&text).expect("JSON");
    (project["designs"]["FuelPump"].clone(), folder.verify(&["out/p.tenon"]))
}

#[test]
fn clauses_and_behaviors_become_contracts() {
    let (design, verified) = imported(PUMP);
    assert_eq!(design["implementation"]["c"]["sources"], json!(["../my sources/fuel_pump.c"]));
    assert_eq!(
        design["operations"]["fill"],
        json!({
            "inputs": {"amount": "int32"},
            "outputs": {"spilt": "int32", "result": "int32"},
            "requires": {"room": "0 <= level <= 100 && 0 <= amount <= 100"},
            "contracts": {
                "kept": {"post": "level + spilt == old(level) + amount"},
                "fits": {"pre": "level + amount <= 100", "post": "result == 1"},
                "spills": {"pre": "level + amount > 100", "post": "!(result != 0) && level == 100"}},
            "frame": ["level"]})
    );
    assert_eq!(design["operations"]["largest"]["inputs"], json!({"v": "int32[3]"}));
    super::expect(&verified, "proved FuelPump.fill/spills\nproved FuelPump.largest/top");
}

#[test]
fn a_bug_is_refuted_after_import() {
    for (right, wrong, id) in [
        ("return total <= MAX", "return total < MAX", "FuelPump.fill/fits"),
        ("*spilt = total - level", "*spilt = 0", "FuelPump.fill/kept"),
        ("return total", "alarms = 1; return total", "FuelPump.fill/frame:alarms"),
        ("best > v[2] ? best : v[2]", "best", "FuelPump.largest/top"),
    ] {
        let (_, verified) = imported(&PUMP.replace(right, wrong));
        assert_eq!(verified.check(id)["verdict"], "refuted", "{wrong}");
    }
}

#[test]
fn a_clause_that_contracts_cannot_say_is_refused() {
    let source = "//@ ensures \\result == (unsigned char)x;\nint low(int x) { return x & 255; }";
    let folder = Folder::with(&[("low.c", source)]);
    let ended = folder.run(&["import", "low.c", "-o", "p.tenon"]);
    assert_eq!((ended.code, folder.path("p.tenon").exists()), (2, false));
    assert!(ended.stderr.contains("low.c:1:5: this `ensures` cannot"), "{}", ended.stderr);
}

/// Each line is a contract, a body that meets it, and one that does not.
const CONTRACTS: &str = r"
    assigns g[1]; | g[1] = 1; | g[2] = 1;
    assigns g[0..n - 1]; | if (n) g[n - 1] = 1; | g[n] = 1;
    assigns *(g + (1..)), *p; | g[3] = *p = 1; | *g = 1;
    assigns s.a, s.v[n / 2]; | s.a = s.v[n / 2] = 1; | s.v[1] = 1;
    assigns g[..]; assigns s; | g[0] = s.a = 1; | *p = 1;
    assigns \nothing; | *p = *p; | s.f = 0;
    behavior off: assumes n == 0; assigns \nothing; | if (n) s.a = *p = 1; | s.a = 1;
    behavior a: assumes n < 2; ensures *p == 1; behavior b: assumes n > 1; complete behaviors; disjoint behaviors a, b; | *p = 1; | *p = n;
    ensures \forall int i; 0 <= i && n > i ==> g[i] == 0; | g[0] = g[1] = g[2] = 0; | g[0] = g[1] = 0;
    ensures \forall integer i, j; 0 <= i < j < 3 ==> g[i] < g[j]; | g[0] = 0; g[1] = 1; g[2] = 2; | g[0] = 0; g[1] = g[2] = 1;
    ensures \exists integer i; 4 > i >= 1 && *p == \old(g[i]); | *p = g[3]; g[3] = 0; | *p = g[0];";

#[test]
fn an_imported_contract_means_what_it_did() {
    for line in CONTRACTS.trim().lines() {
        let parts: Vec<_> = line.split(" | ").collect();
        for (body, verdict) in [(parts[1], "proved"), (parts[2], "refuted")] {
            let (design, verified) = imported(&format!(
                "int g[4] = {{5, 6, 7, 8}}; struct {{ int a, v[2]; float f; }} s = {{.f = 1}};
                 /*@ requires 0 <= n <= 3 && \\valid(p) && p != \\null; {} */ void f(int n, int *p) {{ {body} }}",
                parts[0]
            ));
            assert_eq!(verified.verdict(), verdict, "{line}\n{design:#}");
        }
    }
}

#[test]
fn behaviors_that_leave_a_gap_or_overlap_are_refuted() {
    let (_, verified) = imported(
        "/*@ behavior low: assumes x < 5; behavior high: assumes 3 < x < 9;
             complete behaviors; disjoint behaviors; */ void f(int x) {}",
    );
    super::expect(
        &verified,
        "refuted FuelPump.f/complete\nrefuted FuelPump.f/disjoint
         refuted FuelPump.f/f:complete@fuel_pump.c:2:14\nrefuted FuelPump.f/f:disjoint@fuel_pump.c:2:34",
    );
}

#[test]
fn arithmetic_on_floats_stays_real() {
    let source = "//@ requires 0.0 <= x <= 1.0;\n//@ ensures \\result == x + 1.0;\n\
                  float next(float x) { return x + 1.0f; }";
    let (design, verified) = imported(source);
    let post = &design["operations"]["next"]["contracts"]["ensures"]["post"];
    assert_eq!(post, "real(result) == real(x) + 1.0");
    assert_eq!(verified.check("FuelPump.next/ensures")["verdict"], "refuted");
}

#[test]
fn without_contracts_each_public_function_is_an_operation() {
    let source = "static int one(void) { return 1; }\nint next(int x) { return x + one(); }";
    let (design, verified) = imported(source);
    let ports = json!({"inputs": {"x": "int32"}, "outputs": {"result": "int32"}});
    assert_eq!(design["operations"], json!({"next": ports}));
    let overflows = |it: &Value| it["kind"] == "overflow" && it["verdict"] == "refuted";
    assert!(verified.checks().iter().any(overflows));
}

#[test]
fn the_contracts_in_the_source_of_a_design_are_checked() {
    let project = r#"{"tenon": 1, "designs": {"D": {
        "operations": {"f": {"inputs": {"x": "0..9"}, "outputs": {"y": "int32"}}},
        "implementation": {"c": {"sources": ["d.c"]}}}}}"#;
    let source = r"int calls;
        /*@ requires x > 0; ensures same: \result == x; ensures large: \result > 1; */ int id(int x) { return x--; }
        /*@ requires small: x < 9; ensures below: \result < 9; assigns pure: \nothing; */
        int f(int x) { calls = 1; return x ? id(x) : 0; }";
    let verified = Folder::with(&[("d.tenon", project), ("d.c", source)]).verify(&["d.tenon"]);
    super::expect(
        &verified,
        "proved D.f/id:same\nrefuted D.f/id:large\nproved D.f/f:below\nrefuted D.f/f:pure
         refuted D.f/call:f/small@d.c:4:13",
    );
}
