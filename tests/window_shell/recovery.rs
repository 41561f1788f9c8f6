//! Unsaved changes outlive the window. Dropping a user ends the window as a crash does, unasked.

use std::fs;
use std::path::PathBuf;

use egui::{Key, Modifiers};

use super::{PUMP, PUMP_C, at_pump, pump, read};
use crate::support::Folder;
use crate::window_binary::until;
use crate::window_driver::User;

fn records(folder: &Folder) -> Vec<PathBuf> {
    let slots = folder.path("recovery").read_dir().into_iter().flatten().flatten();
    slots.map(|it| it.path().join("edits.json")).filter(|it| it.exists()).collect()
}

fn edited(folder: &Folder) -> User {
    let mut user = at_pump(folder);
    user.fill("Description", "Unsaved words");
    user.append("// unsaved");
    user
}

#[test]
fn changes_are_offered_on_opening_the_file_until_they_are_saved() {
    let folder = pump();
    drop(edited(&folder));
    assert_eq!(
        (read(&folder, "pump.tenon"), read(&folder, "pump.c")),
        (PUMP.into(), PUMP_C.into())
    );
    User::start(&folder, Some("pump.tenon")).click("Not now");
    // A second crash, straight after restoring, costs nothing either.
    User::start(&folder, Some("pump.tenon")).click("Restore");

    let mut user = User::start(&folder, Some("pump.tenon"));
    user.click("Restore");
    assert_eq!(user.document().designs["Pump"].description, "Unsaved words");
    assert!(user.source().ends_with("// unsaved") && records(&folder).len() == 1);
    user.control(Key::S);
    until("the record was removed", || records(&folder).is_empty());
    assert!(
        read(&folder, "pump.tenon").contains("Unsaved words")
            && read(&folder, "pump.c").ends_with("// unsaved")
    );
}

#[test]
fn a_file_that_has_changed_since_the_crash_is_a_conflict() {
    let folder = pump();
    drop(edited(&folder));
    folder.write("pump.tenon", &PUMP.replace("Moves fuel", "Newer words"));
    folder.write("pump.c", "// newer");
    let mut user = User::start(&folder, None);
    user.click("Restore pump");
    user.sees("Theirs: \"description\": \"Newer words\"");
    user.click("Keep mine");
    user.sees("Theirs: // newer");
    user.click("Take theirs");
    assert!(read(&folder, "pump.theirs.tenon").contains("Newer words"));
    assert!(read(&folder, "pump.mine.c").ends_with("// unsaved"));
}

#[test]
fn a_new_project_and_the_copy_of_a_sample_come_back_with_their_sources() {
    let folder = Folder::with(&[]);
    let mut new = User::start(&folder, None);
    for name in ["New project", "New design", "New design in C"] {
        new.click(name);
    }
    new.append("// saved in the scratch folder\n");
    new.click("Save source");
    new.append("// unsaved");
    let mut copy = User::start(&folder, None);
    copy.click("Open the sample fuel");
    copy.command("fuel.h");
    copy.append("// in a header");
    copy.click("Save source");
    let (document, text) = (new.document(), new.source());
    drop((new, copy));

    let mut user = User::start(&folder, None);
    user.click("Restore untitled");
    assert_eq!((user.document(), user.source()), (document, text.clone()));
    user.control(Key::S);
    user.save_as("first");
    assert_eq!(read(&folder, "component.c"), text);
    user.command("Samples and recent");
    user.misses("Restore untitled");
    user.click("Restore fuel");
    user.command("fuel.h");
    assert!(user.source().ends_with("// in a header") && user.is_dirty());
    assert!(user.0.state().session().problems().is_empty());
}

#[test]
fn the_changes_of_a_running_window_are_not_offered_and_discarding_removes_them() {
    let folder = pump();
    let mut first = edited(&folder);
    until("the changes were written", || !records(&folder).is_empty());
    User::start(&folder, None).misses("Restore");
    User::start(&folder, Some("pump.tenon")).misses("Restore");
    first.control(Key::Q);
    first.click("Discard changes");
    drop(first);
    assert!(records(&folder).is_empty());
}

#[test]
fn a_damaged_record_is_reported_and_deleted_only_when_asked() {
    let folder = pump();
    drop(edited(&folder));
    let record = records(&folder).remove(0);
    fs::write(&record, &fs::read(&record).unwrap()[..100]).unwrap();
    let mut user = User::start(&folder, None);
    user.sees("is damaged");
    user.click("Discard the changes to a damaged record");
    user.click("Cancel");
    assert!(record.exists());
    user.click("Discard the changes to a damaged record");
    user.click("Discard changes");
    user.misses("is damaged");
    assert!(!record.exists());
}

#[test]
fn the_user_is_told_when_changes_cannot_be_kept() {
    let folder = pump();
    folder.write("recovery", "a file where the folder should be");
    let mut user = at_pump(&folder);
    user.append("// unsaved");
    user.awaits("Unsaved changes cannot be kept");
}

#[test]
fn every_way_of_leaving_asks_first() {
    let folder = pump();
    folder.write("earlier.tenon", PUMP);
    let ways: [fn(&mut User, &Folder); 7] = [
        |user, _| user.control(Key::N),
        |user, _| user.control(Key::Q),
        |user, _| user.command("Guided tour"),
        |user, _| user.command("earlier.tenon"),
        |user, folder| user.drop_files(folder, &["earlier.tenon"]),
        |user, _| (user.control(Key::O), user.pick("earlier.tenon")).1,
        |user, _| (user.command("Samples and recent"), user.click("Open the sample fuel")).1,
    ];
    for changes in
        [|it: &mut User| it.append("// unsaved"), |it: &mut User| it.fill("Description", "Words")]
    {
        let mut user = at_pump(&folder);
        changes(&mut user);
        for way in ways {
            way(&mut user, &folder);
            user.sees("Save your changes?");
            user.click("Cancel");
            assert!(user.is_dirty());
        }
        // Nor does a save that is given up, or that fails, lose anything.
        user.chord(Modifiers::COMMAND | Modifiers::SHIFT, Key::S);
        user.click("Cancel");
        assert!(user.is_dirty());
        user.control(Key::Q);
        user.click("Discard changes");
    }
}

#[test]
fn an_idle_window_with_unsaved_changes_does_not_repaint() {
    let folder = pump();
    let mut user = at_pump(&folder);
    user.append("// unsaved");
    user.0.run_steps(8);
    until("the changes were written", || !records(&folder).is_empty());
    user.wait();
    user.0.run_steps(4);
    assert!(!user.0.ctx.has_requested_repaint(), "{:?}", user.0.ctx.repaint_causes());
}
