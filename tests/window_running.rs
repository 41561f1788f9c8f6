//! Sources that open as components, and designs in Lustre and Verilog in projects.

use std::fs;

use egui::Key;

use crate::support::Folder;
use crate::window_driver::User;

const TIMER: &str = "`include \"parts/last.vh\"
module timer #(parameter LAST = `LAST) (input clk, rst, output reg [3:0] n);
  reg [3:0] start [0:0];
  initial $readmemh(\"start.hex\", start);
  always @(posedge clk) n <= rst || n == LAST ? start[0] : n + 1;
  low: assert property (n <= 9);
endmodule
";

const GATE: &str = "include \"types.lus\"
node gate(order: Order) returns (state: State; levels: Level^2^3);
let
  state = if order.open then order.next else Shut;
  levels = [0, order.level]^3;
  check \"shut\" state = Shut;
tel
";

const TYPES: &str = "type State = enum { Shut, Open };
type Level = subrange [0, 3] of int;
type Order = struct { open: bool; next: State; level: Level };";

fn sources() -> Folder {
    Folder::with(&[
        ("timer.v", TIMER),
        ("parts/last.vh", "`define LAST 9"),
        ("start.hex", "2"),
        ("gate.lus", GATE),
        ("types.lus", TYPES),
    ])
}

#[test]
fn a_node_opens_with_its_interface_and_its_verdicts_follow_edits_of_its_source() {
    let folder = sources();
    let mut user = User::start(&folder, Some("gate.lus"));
    user.sees("Output state: {Shut, Open}");
    user.sees("Edit types.lus");
    user.click("Verify");
    user.sees("Gate/shut is refuted");
    user.double_click("Interface of Gate");
    user.click("Line 6: refuted");
    user.sees("shut fails in step 1");

    let before = user.centre("Line 6: refuted");
    user.fill("Source text", &format!("-- A gate.\n{GATE}"));
    assert!(user.centre("Line 7: stale").y > before.y);
    user.fill("Source text", &GATE.replace("state = Shut", "state = Shot"));
    user.click("Verify");
    user.sees("gate.lus:6:24: ");
    let mended = GATE.replace("state = Shut", "order.open or state = Shut");
    user.fill("Source text", &mended);
    user.control(Key::S);
    assert_eq!(fs::read_to_string(folder.path("gate.lus")).unwrap(), mended);
    user.click("Verify");
    user.sees("Line 6: proved");
}

#[test]
fn each_main_node_and_a_file_of_c_open_as_designs() {
    let nodes = "node a(x: bool) returns (y: bool); let y = x; check y; tel
                 node b() returns (y: bool); let y = true; check y; tel";
    let function = "/*@ ensures same: \\result == a; */ int same(int a) { return a; }";
    let folder = Folder::with(&[("two.lus", nodes), ("same.c", function)]);
    let mut user = User::start(&folder, Some("two.lus"));
    user.click("Verify");
    user.sees("A: refuted");
    user.sees("B: proved");
    user.double_click("Design A");
    user.sees("Input x: bool");
    user.control(Key::O);
    user.pick("same.c");
    user.sees("Output result: int32");
    user.click("Verify");
    user.sees("Same: proved");
}

#[test]
fn a_module_is_set_up_deposited_and_fetched_with_all_its_files() {
    let folder = sources();
    let mut user = User::start(&folder, Some("timer.v"));
    user.sees("Output n: 0..15");
    user.fill("Clock", "rst");
    user.sees("whose clock is `clk`");
    user.fill("Clock", "clk");
    user.fill("Reset", "rst");
    user.click("Add parameter");
    user.fill("Name of parameter PARAMETER", "LAST");
    user.press(Key::Enter);
    user.fill("parameter LAST", "10");
    user.click("Verify");
    user.sees("Timer/low is refuted");
    user.fill("parameter LAST", "8");
    user.sees("Timer/low is stale");
    user.click("Deposit in my repository");

    user.control(Key::N);
    user.click("Discard changes");
    user.place("Timer from My repository", (0.0, 0.0));
    user.sees("Interface of Timer");
    user.click("Verify");
    user.sees("Timer/low is proved");
}

#[test]
fn an_imported_node_is_dragged_into_a_composite() {
    let folder = sources();
    let mut user = User::start(&folder, None);
    user.click("New project");
    for file in ["gate.lus", "timer.v"] {
        user.control(Key::I);
        user.pick(file);
    }
    user.place("Design Timer", (0.0, 0.0));
    user.sees("Timer runs by itself");
    user.place("Design Gate", (0.0, 0.0));
    user.sees("Pin Gate.state: ");
    user.click("Show System");
    user.click("Expose pins");
    assert_eq!(user.0.state().session().problems(), []);
    user.click("Verify");
    user.sees("Gate.step/shut is refuted");
}

#[test]
fn the_samples_are_offered_each_with_words_of_its_own() {
    let folder = Folder::with(&[]);
    let mut user = User::start(&folder, None);
    user.sees("ground fuel management system");
    user.sees("its controller loses fuel");
    user.sees("Open the sample arbiter");
    user.click("Open the sample cruise");
    user.click("Verify");
    user.sees("Overall: proved");
}
