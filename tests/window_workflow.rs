//! Drawing, contracts, verification and traces, through the interface alone.

use egui::Key;
use serde_json::json;

use crate::support::Folder;
use crate::window_driver::User;

const PARTS: &str = r#"{"tenon": 1, "designs": {
  "Gain": {"operations": {"run": {"inputs": {"level": "0..100"}, "outputs": {"demand": "int32"},
    "contracts": {"doubles": {"post": "demand == 2 * level"}}}}},
  "Cap": {"operations": {"run": {"outputs": {"flow": "int32"},
    "contracts": {"full": {"post": "flow == 100"}}}}},
  "Pass": {"operations": {"run": {"inputs": {"demand": "int32"}, "outputs": {"flow": "int32"},
    "contracts": {"same": {"post": "flow == demand"}}}}}}}"#;

/// Two stages in a pipe, which add 1 each and take 2 to 3 units of time each.
pub const CHAIN: &str = r#"{"tenon": 1, "top": "Chain", "designs": {
  "Stage": {"operations": {"run": {"inputs": {"x": "int"}, "outputs": {"y": "int"}, "contracts": {
    "adds": {"post": "y == x + 1"}, "takes": {"post": "preTime + 2 <= postTime <= preTime + 3"}}}}},
  "Chain": {"operations": {"run": {"inputs": {"a": "int"}, "outputs": {"b": "int"},
      "contracts": {"grows": {"post": "b > a"}}}},
    "implementation": {"composite": {
      "instances": {"First": {"design": "Stage"}, "Second": {"design": "Stage"}},
      "connectors": {"Main": {"kind": "pipe", "children": [{"target": "First"}, {"target": "Second"}]}},
      "channels": [{"from": "a", "to": "First.x"}, {"from": "First.y", "to": "Second.x"},
        {"from": "Second.y", "to": "b"}]}}}}}"#;

/// A user who has that project open.
pub fn at_chain() -> (Folder, User) {
    let folder = Folder::with(&[("chain.tenon", CHAIN)]);
    let user = User::start(&folder, Some("chain.tenon"));
    (folder, user)
}

#[test]
fn a_system_is_drawn_refuted_mended_saved_and_reopened() {
    let folder = Folder::with(&[("repository/parts.tenon", PARTS)]);
    let mut user = User::start(&folder, None);
    user.click("New project");
    for (design, x) in [("Gain", -180.0), ("Cap", 0.0), ("Pass", 180.0)] {
        user.fill("Search designs", design);
        user.place(&format!("{design} from My repository"), (x, 100.0));
    }
    user.place("New pipe", (-100.0, -200.0));
    user.place("New selector", (90.0, -70.0));
    user.join("Handle of Pipe", "Instance Gain");
    user.join("Handle of Pipe", "Connector Selector");
    user.join("Handle of Selector", "Instance Cap");
    user.join("Handle of Selector", "Instance Pass");
    user.fill("When to call Cap", "Gain.demand > 100");

    user.click("Show System");
    user.click("Add input");
    user.fill("Name of input input", "level");
    user.press(Key::Enter);
    user.fill("input level", "0..100");
    user.click("Add output");
    user.click("Zoom to fit");
    user.join("Pin Cap.flow: int32", "Pin output: int32");
    user.join("Pin Pass.flow: int32", "Pin output: int32");
    user.click("Propose channels");
    user.sees("Channel Gain.demand → Pass.demand");

    user.click("Add contract to run");
    user.write("outptu < 100");
    user.sees("`outptu`");
    user.fill("Postcondition", "output < 100");
    user.fill("Contract name", "limited");
    user.click("Done");
    user.click("Verify");
    user.sees("Horizontal");
    user.sees("System.run/limited is refuted");

    user.click("Show trace of System.run/limited");
    user.sees("limited fails");
    user.click("First step");
    user.sees("Step 1 of");
    user.sees("Call Gain.run");

    user.click("Edit contract limited");
    user.fill("Postcondition", "output <= 100");
    user.click("Done");
    user.sees("limited: stale");
    user.press(Key::F5);
    user.sees("System.run/limited is proved");
    user.sees("Overall: proved");

    user.control(Key::S);
    user.save_as("my valve.tenon");
    let drawn = user.document();
    user.control(Key::N);
    assert_ne!(user.document(), drawn);
    user.control(Key::O);
    user.pick("my valve.tenon");
    assert_eq!(user.document(), drawn);
    user.click("Verify");
    user.sees("Overall: proved");
    assert_eq!(folder.verify(&["my valve.tenon"]).verdict(), "proved");
}

#[test]
fn an_edit_makes_verdicts_stale_and_a_move_does_not() {
    let (_folder, mut user) = at_chain();
    user.click("Verify");
    user.place("Instance Second", (200.0, 150.0));
    assert!(user.document().layout.contains_key("Chain"));
    user.sees("Overall: proved");

    user.click("Edit contract adds");
    user.fill("Postcondition", "y == x");
    user.click("Done");
    user.sees("Chain.run/grows is stale");
    user.control(Key::Z);
    user.sees("Overall: proved");
    user.control(Key::Z);
    assert!(user.document().layout.is_empty());
    assert!(!user.0.state().session().is_dirty());
}

#[test]
fn delete_takes_a_character_in_a_field_and_an_instance_outside_one() {
    let (_folder, mut user) = at_chain();
    let whole = user.document();
    user.click("Instance First");
    user.click("Edit contract adds");
    user.press(Key::Home);
    user.press(Key::Delete);
    assert_eq!(
        user.document().designs["Stage"].operations["run"].contracts["adds"].post,
        " == x + 1"
    );
    user.click("Cancel");
    assert_eq!(user.document(), whole);

    user.press(Key::Delete);
    let left = json!({"instances": {"Second": {"design": "Stage"}},
        "connectors": {"Main": {"kind": "pipe", "children": [{"target": "Second"}]}},
        "channels": [{"from": "Second.y", "to": "b"}]});
    assert_eq!(json!(user.document().designs["Chain"].composite()), left);
    user.control(Key::Z);
    assert_eq!(user.document(), whole);
}

#[test]
fn inferred_contracts_are_adopted_in_one_click_and_then_proved() {
    let (_folder, mut user) = at_chain();
    user.click("Infer");
    user.sees("preTime + 6");
    let offers: Vec<_> = user.labels().into_iter().filter(|it| it.starts_with("Adopt ")).collect();
    offers.iter().for_each(|offer| user.click(offer));
    user.click("Close");
    let contracts = user.document().designs["Chain"].operations["run"].contracts.len();
    assert!(contracts > 1 && contracts == 1 + offers.len());
    user.click("Verify");
    user.sees("Overall: proved");
}

#[test]
fn a_postcondition_of_many_lines_leaves_its_dialog_usable() {
    let (_folder, mut user) = at_chain();
    user.click("Add contract to run");
    let many = vec!["postTime >= preTime"; 120].join("\n&& ");
    user.write(&many);
    user.0.key_press_modifiers(egui::Modifiers::SHIFT, Key::Enter);
    user.write("&& nothing");
    user.sees("`nothing`");
    assert!(user.find("Done").rect().bottom() < 1000.0);
    user.click("Done");
    let contracts = &user.document().designs["Chain"].operations["run"].contracts;
    assert_eq!(contracts.last().unwrap().1.post, many + "\n&& nothing");
}

#[test]
fn a_deposited_composite_is_reused_and_opened_in_another_project() {
    let (_folder, mut user) = at_chain();
    user.click("Deposit in my repository");
    user.control(Key::N);
    user.place("Chain from My repository", (0.0, 0.0));
    user.double_click("Instance Chain");
    user.sees("Instance Second");
    user.click("Show System");
    user.sees("Instance Chain");
}

#[test]
fn stop_ends_a_run_and_leaves_the_undecided_unknown() {
    // Fermat's theorem for cubes is true, and beyond the solver.
    let cubes = "a > 0 && p > 0 && q > 0 ==> a * a * a + p * p * p != q * q * q";
    let hard = CHAIN
        .replace("b > a", cubes)
        .replace(r#""a": "int""#, r#""a": "int", "p": "int", "q": "int""#);
    let folder = Folder::with(&[("hard.tenon", &hard)]);
    let mut user = User::start(&folder, Some("hard.tenon"));
    user.find("Verify").click();
    user.wait_until(|window| window.session().results().is_some());
    user.sees("Progress");
    user.find("Stop").click();
    user.wait();
    user.click("Chain.run/grows is unknown");
    user.sees("cancelled");
}
