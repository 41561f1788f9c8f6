//! The dependency view.

use std::fs;

use egui::{Key, Modifiers};
use egui_kittest::kittest::NodeT;

use crate::dependencies::{PAIR, PAIR_C, ring};
use crate::support::Folder;
use crate::window_driver::User;

const LOW: &str = "Node Pair.swap/low: proved";

fn verified() -> (Folder, User) {
    let folder = Folder::with(&[("pair.tenon", PAIR), ("pair.c", PAIR_C)]);
    let mut user = User::start(&folder, Some("pair.tenon"));
    user.control(Key::D);
    user.sees("Press Verify (F5) to find that out");
    user.press(Key::F5);
    (folder, user)
}

#[test]
fn a_node_selects_its_check_and_leads_to_its_trace_or_its_clause() {
    let (_folder, mut user) = verified();
    user.sees("Cycle 1: sound by delay is proved");
    user.sees("so they hold by induction");
    user.click(LOW);
    user.sees("Node Pair.swap/low: proved, selected");
    user.sees("Node Pair.swap/tiny: proved, on cycle 1, which the selection rests on");
    user.sees("Node User.use/fine: proved, which rests on the selection");
    user.sees("Rests on Pair.swap/tiny");

    let before = user.document();
    user.press(Key::Delete);
    assert_eq!(user.document(), before);
    user.click("Pair.swap/zero is refuted");
    user.double_click("Node Pair.swap/zero: refuted, selected");
    user.misses("Dependency graph");
    user.sees("Step of the trace");

    user.click("Dependencies");
    user.double_click(LOW);
    user.misses("Dependency graph");
    user.sees("y <= 10");
    user.sees("Done");
}

#[test]
fn levels_and_folds_change_the_nodes_and_an_edit_makes_them_stale() {
    let (_folder, mut user) = verified();
    user.misses("Node Pair.swap/overflow");
    user.click("Show folded checks");
    user.sees("Node Pair.swap/overflow");
    user.click("Components");
    user.misses(LOW);
    user.double_click("Node Pair: refuted");
    user.click("Clauses");

    user.double_click(LOW);
    user.fill("Postcondition", "y <= 12");
    user.click("Done");
    user.control(Key::D);
    user.sees("Node Pair.swap/low: stale");
    user.sees("Node User.use/fine: stale");
    user.sees("Dependencies: stale");
}

#[test]
fn the_graph_pans_zooms_and_fits_and_then_lets_the_window_rest() {
    let (_folder, mut user) = verified();
    let fitted = user.find(LOW).rect();
    user.drag(LOW, fitted.center() + egui::vec2(60.0, 40.0));
    assert!(user.centre(LOW).distance(fitted.center() + egui::vec2(60.0, 40.0)) < 1.0);
    user.press(Key::Minus);
    assert!(user.find(LOW).rect().width() < fitted.width());
    user.press(Key::F);
    assert_eq!(user.find(LOW).rect(), fitted);
    user.0.hover_at(user.find("Dependency graph").rect().min + egui::vec2(5.0, 5.0));
    user.0.run_steps(20);
    assert!(!user.0.ctx.has_requested_repaint());
}

#[test]
fn the_window_exports_what_the_command_line_does() {
    let (folder, mut user) = verified();
    user.click("Components");
    for (typed, file) in [("shown.dot", "shown.dot"), ("shown", "shown.svg")] {
        user.0.key_press_modifiers(Modifiers::COMMAND | Modifiers::SHIFT, Key::E);
        user.wait();
        user.save_as(typed);
        user.sees("Exported the dependency graph");
        let other = format!("other-{file}");
        folder.run(&[
            "export",
            "pair.tenon",
            "--view",
            "dependencies",
            "--level",
            "components",
            "-o",
            &other,
        ]);
        let [shown, other] = [file, &other].map(|it| fs::read(folder.path(it)).expect("an export"));
        assert_eq!(shown, other);
    }
}

#[test]
fn the_list_of_checks_has_the_conditions_and_leads_to_a_cycle() {
    let folder = ring("Repeatedly(x)", "Repeatedly(y)", true);
    let mut user = User::start(&folder, Some("ring.tenon"));
    user.press(Key::F5);
    user.click("Checks of Ring");
    user.click("C3 of Cycle of 4 checks in Ring.a, Ring.b is unknown");
    user.sees("Node Ring/a.on: unknown, on cycle 1");
    user.sees("Each of these waits for the next");
    assert!(
        user.find("Cycle 1: unsound is unknown").accesskit_node().toggled() == Some(true.into())
    );

    let folder = ring("Always(x)", "Always(y)", false);
    let mut user = User::start(&folder, Some("ring.tenon"));
    user.press(Key::F5);
    assert!(user.labels().contains(&"C2".to_owned()));
    user.control(Key::D);
    user.click("Node Ring.a/on: proved, on cycle 1");
    user.sees("Rests on Ring/a.fed");
    assert!(user.labels().contains(&"up to the previous step".to_owned()));
}
