//! Temporal contracts of what is written in Verilog, Lustre or C.

use serde_json::{Value, json};

use crate::support::{Folder, in_repository};
use crate::temporal_support::{Project, machine, summary};

#[test]
fn what_a_source_assumes_of_a_wire_is_proved() {
    let user =
        "node N(i, free: bool) returns (o: bool); let assert i; assert free; o = i and free; tel";
    let late = "node N() returns (o: bool); var n: int; let n = 0 -> pre n + 1; o = n < 3; tel";
    let wired =
        || Project::wired(&["b.o -> a.i"]).node("A", user).guarantees("Top", "all", "Always(a.o)");
    for project in [wired(), wired().guarantees("A", "kept", "Always(o)")] {
        let verified = project.clone().gate("B", "true").is_proved();
        assert_eq!(verified.0["assumptions"], json!(["free"]));
        let verified = project.node("B", late).verify();
        assert_eq!(verified.verdict(), "refuted", "{}", summary(&verified));
        assert_ne!(verified.check("Top/all")["verdict"], "proved");
    }
}

#[test]
fn verilog_starts_after_its_reset_and_keeps_its_own_checks() {
    let source = "module m(input clk, input rst, input i, output reg o);
        always @(posedge clk) o <= !rst && i;
        always @* assume(!i);
        always @* assert(!o);
        endmodule";
    let project = |reset, driver| {
        let module = json!({"sources": ["m.sv"], "reset": reset});
        let project = Project::wired(&["b.o -> a.i"]).file("m.sv", source).gate("B", driver);
        project.implemented("A", "verilog", module).guarantees("A", "kept", "Never(o)")
    };
    project("rst", "false").is_proved();
    project("", "false").has(&[("Top.a/kept", "refuted")]);
    let verified = project("rst", "false -> i").has(&[("Top.a/kept", "conditional")]);
    assert_eq!(verified.verdict(), "refuted");
}

#[test]
fn the_contract_of_a_node_is_believed_only_of_the_environment() {
    let node =
        "node N(i: bool) returns (o: bool); (*@contract assume i; guarantee o; *) let o = i; tel";
    let project = |wires| {
        Project::wired(wires).node("A", node).gate("B", "true -> i").guarantees(
            "A",
            "kept",
            "Always(o)",
        )
    };
    project(&[]).is_proved();
    assert_eq!(project(&["b.o -> a.i"]).has(&[("Top.a/kept", "conditional")]).verdict(), "refuted");
}

#[test]
fn a_sequence_of_calls_is_not_proved_from_a_contract_that_fails() {
    let folder = Folder::with(&[]);
    for name in ["battery.tenon", "battery.h", "monitor.c", "supervisor.c", "relays.c"] {
        let text = std::fs::read_to_string(in_repository("samples/battery").join(name));
        let text = text.expect("a sample").replace(r#""!closed && !resistor""#, r#""false""#);
        folder.write(name, &text);
    }
    let verified = folder.verify(&["--kind", "temporal", "battery.tenon"]);
    assert_eq!(verified.check("Relays.release/opens")["verdict"], "refuted");
    assert_eq!(verified.check("Pack/opensOnFault")["verdict"], "conditional");
}

#[test]
fn liveness_is_vacuous_of_calls_that_cannot_go_on() {
    let operation =
        json!({"requires": {"early": "n < 2"}, "contracts": {"up": {"post": "n == old(n) + 1"}}});
    let design = json!({
        "state": {"n": {"type": "0..2"}},
        "operations": {"count": operation},
        "implementation": {"c": {"sources": ["count.c"]}},
    });
    Project::wired(&[])
        .design("Top", design)
        .file("count.c", "int n; void count(void) { n++; }")
        .guarantees("Top", "never", "Eventually(false)")
        .guarantees("Top", "small", "Always(n <= 2)")
        .has(&[("Top/never", "vacuous"), ("Top/small", "proved")]);
}

/// A called design whose operation `get` gives back its input, which must be 0.
fn strict_callee() -> Value {
    let contracts = json!({"same": {"post": "y == x && y == 0"}});
    json!({"operations": {"get": {
        "inputs": {"x": "int32"}, "outputs": {"y": "int32"},
        "requires": {"zero": "x == 0"}, "contracts": contracts,
    }}})
}

#[test]
fn a_contract_does_not_hide_the_call_that_breaks_its_precondition() {
    let rest = json!({"data": {"n": {"initial": "0"}}, "sends": {"o": {}}, "instances": {"c": {"design": "C"}}});
    let caller = machine(rest, &["Idle | | | c.get(1, n); send o(); | Idle"]);
    let project =
        Project::wired(&[]).implemented("A", "machine", caller).design("C", strict_callee());
    let verified = project.guarantees("Top", "all", "Never(a.o)").verify();
    let call = verified.checks().iter().find(|it| it["id"].to_string().contains("zero"));
    assert_eq!(call.expect("a precondition")["verdict"], "refuted", "{}", summary(&verified));
    assert_ne!(verified.check("Top/all")["verdict"], "proved");
}
