//! Panels can be moved, are remembered, and show the project.

use std::collections::HashMap;

use eframe::{App, Storage};
use egui::{Key, vec2};

use super::{at_pump, pump};
use crate::window_driver::User;
use crate::window_workflow::at_chain;

#[derive(Default)]
struct Settings(HashMap<String, String>);

impl Storage for Settings {
    fn get_string(&self, key: &str) -> Option<String> {
        self.0.get(key).cloned()
    }
    fn set_string(&mut self, key: &str, value: String) {
        self.0.insert(key.into(), value);
    }
    fn remove_string(&mut self, key: &str) {
        self.0.remove(key);
    }
    fn flush(&mut self) {}
}

fn recalled(settings: &Settings) -> (crate::support::Folder, User) {
    let (folder, mut user) = at_chain();
    user.0.state_mut().recall(settings);
    user.wait();
    (folder, user)
}

#[test]
fn a_panel_stays_where_it_was_dragged_until_the_panels_are_reset() {
    let (_folder, mut user) = at_chain();
    let home = user.centre("Problems");
    user.drag("Problems", user.find("Inspector").rect().right_center());
    let moved = user.centre("Problems");
    assert!(moved.y < 100.0 && moved.x > 1200.0, "{moved}");
    let mut settings = Settings::default();
    user.0.state_mut().save(&mut settings);

    let (_folder, mut user) = recalled(&settings);
    assert!(user.centre("Problems").distance(moved) < 1.0);
    user.click("View");
    user.click("Reset the panels");
    assert!(user.centre("Problems").distance(home) < 1.0);

    let good = settings.0["panels"].clone();
    for damaged in [
        good[..good.len() / 2].to_owned(),
        good.replace("\"Canvas\"", "\"Outline\""),
        good.replace("\"Canvas\"", "\"Easel\""),
        good.replacen("[[0.", "[[-0.", 1),
        "[".repeat(100_000),
    ] {
        assert_ne!(damaged, good);
        settings.set_string("panels", damaged);
        let (_folder, user) = recalled(&settings);
        assert!(user.centre("Problems").distance(home) < 1.0);
    }
}

#[test]
fn side_panels_keep_their_width_in_a_smaller_window() {
    let (_folder, mut user) = at_chain();
    let before = user.find("Canvas").rect().width();
    user.0.set_size(vec2(1280.0, 800.0));
    user.wait();
    assert!((before - 320.0 - user.find("Canvas").rect().width()).abs() < 2.0);
}

#[test]
fn a_source_stands_beside_the_canvas_and_further_ones_join_it() {
    let folder = pump();
    let mut user = at_pump(&folder);
    user.control(Key::Backslash);
    let is_beside =
        |user: &User| user.find("Canvas").rect().right() < user.find("Source text").rect().left();
    assert!(is_beside(&user));
    user.click("Close pump.c");
    user.command("pump.h");
    assert!(is_beside(&user) && user.source().contains("#define"));
    user.control(Key::Backslash);
    user.misses("Canvas");
}

#[test]
fn the_outline_leads_to_contracts_parts_and_files() {
    let (_folder, mut user) = at_chain();
    user.click("Outline");
    user.misses("Chain.First.adds");
    user.click("Unfold Chain.First");
    user.click("Contract Chain.First.adds in the outline");
    assert_eq!(user.find("Postcondition").value().unwrap(), "y == x + 1");

    let folder = pump();
    let mut user = User::start(&folder, Some("pump.tenon"));
    user.click("Outline");
    user.click("File pump.h in the outline");
    assert!(user.source().contains("#define"));
}

#[test]
fn the_menus_have_recent_files_and_the_shortcuts() {
    let (folder, mut user) = at_chain();
    folder.write("earlier.tenon", r#"{"tenon": 1, "designs": {"Old": {}}}"#);
    user.click("File");
    user.click("Open recent");
    user.click("Open earlier.tenon");
    user.sees("Design Old");
    user.press(Key::F1);
    user.sees("Ctrl+Shift+S");
}
