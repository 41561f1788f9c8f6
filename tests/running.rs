//! Projects with designs in Verilog and Lustre.

use serde_json::{Value, json};
use tenon_project::{elaborate, import, store};

use crate::support::{Folder, in_repository};
use crate::window_driver::User;

const TIMER: &str = "module timer #(parameter LAST = 9) (input clk, rst_n, output reg [3:0] n);
    always @(posedge clk) n <= !rst_n || n == LAST ? 0 : n + 1;
    low: assert property (n <= 9);
endmodule";

const COUNTER: &str = "type Mode = enum { Hold, Count };
node counter(mode: Mode; by: subrange [0, 3] of int) returns (total: int);
let
  total = (0 -> pre total) + (if mode = Count then by else 0);
  --%PROPERTY total >= 0;
tel";

fn project(designs: Value) -> Folder {
    let text = json!({"tenon": 1, "designs": designs}).to_string();
    Folder::with(&[("p.tenon", &text), ("timer.v", TIMER), ("counter.lus", COUNTER)])
}

fn timer(last: &str, clock: &str, reset: &str) -> Value {
    let source = json!({"sources": ["timer.v"], "clock": clock, "reset": reset});
    json!({"parameters": {"LAST": last}, "implementation": {"verilog": source}})
}

fn counter() -> Value {
    json!({
        "invariants": {"positive": "first || total >= 0"},
        "operations": {"step": {
            "inputs": {"mode": "Mode", "by": "0..3"}, "outputs": {"total": "int"},
            "contracts": {"grows": {"pre": "mode == Count", "post": "total >= by"}}}},
        "implementation": {"lustre": {"sources": ["counter.lus"]}}})
}

#[test]
fn the_arbiter_is_proved_and_its_twin_starves_a_client() {
    let verify = |name: &str| {
        let file = in_repository(&format!("samples/arbiter/{name}.tenon"));
        Folder::with(&[]).verify(&[file.to_str().unwrap()])
    };
    assert_eq!(verify("arbiter").verdict(), "proved");
    let faulty = verify("arbiter-faulty");
    assert_eq!(faulty.check("Arbiter/exclusive")["verdict"], "proved");
    assert_eq!(faulty.check("Arbiter/client[1].served")["verdict"], "refuted");
}

#[test]
fn checks_start_after_the_declared_reset_with_the_designs_parameters() {
    let designs = json!({
        "Reset": timer("3 * 3", "clk", "!rst_n"),
        "Unreset": timer("9", "clk", ""),
        "Inverted": timer("9", "", "rst_n"),
        "Longer": timer("10", "", "!rst_n"),
    });
    let verified = project(designs).verify(&["p.tenon"]);
    assert_eq!(verified.check("Reset/low")["verdict"], "proved");
    for design in ["Unreset", "Inverted", "Longer"] {
        assert_eq!(verified.check(&format!("{design}/low"))["verdict"], "refuted", "{design}");
    }
    assert!(verified.0["assumptions"].to_string().contains("the reset `rst_n` is active"));
}

#[test]
fn a_node_with_the_operation_step_stands_in_a_composite() {
    let twice = |post: &str| {
        json!({
            "operations": {"run": {"outputs": {"a": "int", "b": "int"}, "contracts": {"c": {"post": post}}}},
            "implementation": {"composite": {
                "instances": {"A": {"design": "Counter"}, "B": {"design": "Counter"}},
                "connectors": {"Main": {"kind": "sequencer", "children": [{"target": "A"}, {"target": "B"}]}},
                "channels": [
                    {"from": "Count", "to": "A.mode"}, {"from": "2", "to": "A.by"}, {"from": "A.total", "to": "a"},
                    {"from": "Count", "to": "B.mode"}, {"from": "3", "to": "B.by"}, {"from": "B.total", "to": "b"}]}}})
    };
    let verify =
        |post| project(json!({"Counter": counter(), "Twice": twice(post)})).verify(&["p.tenon"]);
    assert_eq!(verify("a + b >= 5").verdict(), "proved");
    // Each instance keeps its own total, so only the third call breaks this.
    let late = verify("a + b < 15");
    assert_eq!(late.check("Twice.run/c")["verdict"], "refuted");
    assert_eq!(late.check("Counter.step/grows")["verdict"], "proved");
    assert_eq!(verify("a * 3 == b * 2").check("Twice.run/c")["verdict"], "weak");
}

#[test]
fn what_does_not_fit_its_source_is_refused() {
    let with = |mut design: Value, pointer: &str, value: Value| {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        design.pointer_mut(parent).unwrap()[key] = value;
        design
    };
    let composite =
        json!({"implementation": {"composite": {"instances": {"T": {"design": "Timer"}}}}});
    let cases = [
        (timer("9", "rst_n", ""), "whose clock is `clk`"),
        (timer("9", "", "n"), "the reset `n` is not an input of one bit"),
        (timer("0.5", "", ""), "must be an integer"),
        (with(timer("9", "", ""), "/parameters/WIDTH", json!("1")), "WIDTH"),
        (with(timer("9", "", ""), "/invariants", json!({"i": "true"})), "can have no `invariants`"),
        (
            with(timer("9", "", ""), "/implementation/verilog/module", json!("other")),
            "no module `other`",
        ),
        (composite, "`Timer` runs by itself"),
        (with(counter(), "/operations/run", json!({})), "the only operation"),
        (with(counter(), "/operations/step/inputs", json!({"by": "int"})), "has the input `mode`"),
        (with(counter(), "/operations/step/inputs/mode", json!("0..2")), "does not fit `mode`"),
        (with(counter(), "/operations/step/outputs/total", json!("bool")), "does not fit `total`"),
        (with(counter(), "/operations/step/outputs/totals", json!("int")), "no output `totals`"),
    ];
    for (design, message) in cases {
        let ended =
            project(json!({"Timer": timer("9", "", ""), "D": design})).run(&["verify", "p.tenon"]);
        assert!(ended.code == 2 && ended.stderr.contains(message), "{message}: {ended:?}");
    }
}

#[test]
fn an_imported_source_keeps_its_verdict_and_shows_its_signals() {
    let folder = project(json!({}));
    folder.write("out/keep", "");
    let cases = [
        ("timer.v", "Timer", "refuted", "rst_n: bool -> n: 0..15"),
        ("counter.lus", "Counter", "proved", "mode: {Hold, Count}, by: 0..3 -> total: int"),
    ];
    for (source, design, verdict, interface) in cases {
        let file = format!("out/{design}.tenon");
        assert_eq!(folder.run(&["import", source, "-o", &file]).code, 0);
        assert_eq!(folder.verify(&[&file]).verdict(), verdict);
        let imported = (store::load(&folder.path(&file)).unwrap(), "out");
        for (document, home) in
            [imported, (import::project_beside(&folder.path(source)).unwrap(), "")]
        {
            let options = elaborate::Options { folder: folder.path(home), ..Default::default() };
            let signals = elaborate::signals(&document, &options, design).unwrap();
            let side = |is_input| {
                let signals = signals.iter().filter(|it| it.is_input == is_input);
                signals.map(|it| format!("{}: {}", it.name, it.ty)).collect::<Vec<_>>().join(", ")
            };
            assert_eq!(format!("{} -> {}", side(true), side(false)), interface);
        }
    }
}

#[test]
fn included_files_travel_with_a_project() {
    let folder = Folder::with(&[
        ("a/t.v", "`include \"w.vh\"\nmodule t(input [`W:0] i); endmodule"),
        ("a/w.vh", "`define W 7"),
        ("b/keep", ""),
    ]);
    let document = import::project_beside(&folder.path("a/t.v")).unwrap();
    let carried = store::carry(&document, &folder.path("a"), &folder.path("b"), "t").unwrap();
    let options = elaborate::Options { folder: folder.path("b"), ..Default::default() };
    assert_eq!(elaborate::signals(&carried, &options, "T").unwrap()[0].ty, "uint8");
}

#[test]
fn the_window_opens_a_source_as_a_project_and_saves_that_beside_it() {
    let folder = project(json!({}));
    let mut user = User::start(&folder, Some("timer.v"));
    user.sees("Design in Verilog");
    user.fill("Reset", "!rst_n");
    user.control(egui::Key::S);
    user.save_as("timer.tenon");
    assert_eq!(std::fs::read_to_string(folder.path("timer.v")).unwrap(), TIMER);
    assert_eq!(folder.verify(&["timer.tenon"]).check("Timer/low")["verdict"], "proved");
}
