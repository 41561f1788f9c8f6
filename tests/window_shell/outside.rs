//! Files that other programs change.

use std::fs;

use egui::Key;

use super::{PUMP, PUMP_C, at_pump, pump, read};
use crate::support::Folder;
use crate::window_driver::User;

fn save_by_rename(folder: &Folder, name: &str, text: &str) {
    folder.write("swap.tmp", text);
    fs::rename(folder.path("swap.tmp"), folder.path(name)).expect("a rename");
}

#[test]
fn sources_headers_and_the_project_reload_at_once_and_results_go_stale() {
    let folder = pump();
    let mut user = at_pump(&folder);
    user.click("Verify");
    for (round, write) in [Folder::write, save_by_rename, save_by_rename].into_iter().enumerate() {
        user.sees("Pump: proved");
        write(&folder, "pump.h", &format!("#define MOST 4{round}\n"));
        user.awaits("Pump: stale");
        write(&folder, "pump.c", &format!("{PUMP_C}// round {round}"));
        user.awaits("Reloaded pump.c");
        assert!(user.source().ends_with(&format!("// round {round}")));
        write(&folder, "pump.tenon", &PUMP.replace("capped", &format!("capped{round}")));
        user.awaits(&format!("Edit contract capped{round}"));
        assert!(!user.is_dirty());
        user.click("Verify");
    }
}

#[test]
fn a_missing_header_is_noticed_when_it_comes() {
    let folder = pump();
    fs::remove_file(folder.path("pump.h")).unwrap();
    let mut user = at_pump(&folder);
    user.click("Problems");
    user.sees("pump.c:1:");
    folder.write("pump.h", super::PUMP_H);
    user.awaits("No problems");
}

#[test]
fn a_conflict_in_a_source_shows_the_difference_and_loses_neither_side() {
    for (answer, kept, copy, other) in [
        ("Keep mine", "// mine", "pump.theirs2.c", "// theirs"),
        ("Take theirs", "// theirs", "pump.mine.c", "// mine"),
    ] {
        let folder = pump();
        folder.write("pump.theirs.c", "older");
        let mut user = at_pump(&folder);
        user.append("// mine");
        save_by_rename(&folder, "pump.c", &format!("{PUMP_C}// theirs"));
        user.awaits("Theirs: // theirs");
        user.sees("Mine: // mine");
        user.press(Key::Escape);
        user.click("Verify");
        assert!(read(&folder, "pump.c").ends_with("// theirs"));
        user.click("Compare");
        user.click(answer);
        assert!(read(&folder, "pump.c").ends_with(kept) && user.source().ends_with(kept));
        assert!(read(&folder, copy).ends_with(other) && read(&folder, "pump.theirs.c") == "older");
        assert!(!user.is_dirty());
    }
}

#[test]
fn a_conflict_in_the_project_loses_neither_side() {
    for (answer, kept, copy, other) in [
        ("Keep mine", "Mine", "pump.theirs.tenon", "Theirs"),
        ("Take theirs", "Theirs", "pump.mine.tenon", "Mine"),
    ] {
        let folder = pump();
        let mut user = User::start(&folder, Some("pump.tenon"));
        user.fill("Description", "Mine");
        folder.write("pump.tenon", &PUMP.replace("Moves fuel", "Theirs"));
        user.awaits("Theirs: \"description\": \"Theirs\"");
        user.click("Decide later");
        user.control(Key::S);
        user.sees("it was changed by another program");
        user.click("Close");
        user.click(answer);
        assert_eq!(user.document().designs["Pump"].description, kept);
        assert!(read(&folder, "pump.tenon").contains(kept) && read(&folder, copy).contains(other));
        assert!(!user.is_dirty());
    }
}

#[test]
fn a_project_that_is_broken_outside_stays_open_until_it_is_whole_again() {
    let folder = pump();
    let mut user = User::start(&folder, Some("pump.tenon"));
    folder.write("pump.tenon", &PUMP[..40]);
    user.awaits("Which version");
    user.click("Take theirs");
    user.sees("Their version is no project");
    user.click("Close");
    assert!(user.is_dirty() && user.document().designs.contains_key("Pump"));
    folder.write("pump.tenon", &PUMP.replace("capped", "limited"));
    user.awaits("Edit contract limited");
    user.misses("Which version");
}

#[test]
fn a_vanished_folder_loses_nothing_that_is_open() {
    let folder = Folder::with(&[("a/pump.tenon", PUMP), ("a/pump.c", PUMP_C)]);
    let mut user = User::start(&folder, Some("a/pump.tenon"));
    let document = user.document();
    fs::remove_dir_all(folder.path("a")).unwrap();
    user.awaits("pump.tenon is gone");
    user.awaits("pump.c is not saved");
    user.control(Key::N);
    user.click("Save changes");
    assert_eq!(read(&folder, "a/pump.c"), PUMP_C);
    assert_eq!(User::start(&folder, Some("a/pump.tenon")).document(), document);
}
