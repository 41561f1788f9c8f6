//! Bad input is listed with its place and cause, and no work is lost.

use std::fs;

use egui::{Key, ViewportCommand, ViewportEvent, ViewportId};

use crate::support::Folder;
use crate::window_driver::User;
use crate::window_workflow::{CHAIN, at_chain};

const BROKEN: &str = "{\"tenon\": 1,\n  \"designs\": {,}}";

#[test]
fn a_broken_file_is_reported_and_neither_it_nor_the_open_project_is_lost() {
    let folder = Folder::with(&[("broken.tenon", BROKEN), ("chain.tenon", CHAIN)]);
    let mut user = User::start(&folder, Some("broken.tenon"));
    user.sees("broken.tenon:2:15: broken JSON");
    user.control(Key::S);
    assert_eq!(fs::read_to_string(folder.path("broken.tenon")).unwrap(), BROKEN);

    let mut user = User::start(&folder, Some("chain.tenon"));
    user.fill("Description", "Unsaved words");
    user.control(Key::O);
    user.pick("broken.tenon");
    user.click("Discard changes");
    user.sees("broken.tenon:2:15: broken JSON");
    assert_eq!(user.document().designs["Chain"].description, "Unsaved words");
}

#[test]
fn faults_are_listed_lead_to_their_cause_and_survive_a_save() {
    let missing = r#""Stage": {"implementation": {"c": {"sources": ["gone.c"]}}, "#;
    for (old, new, problem, field) in [
        ("b > a", "b > nothing", "Chain › run › grows › post: ", "Postcondition"),
        ("b > a", "b[0] > a", "Chain › run › grows › post: ", "Postcondition"),
        ("\"from\": \"a\"", "\"from\": \"a +\"", "Chain › channels › 1 › from: ", "From"),
        ("\"Stage\": {", missing, "the source file `gone.c` is missing", "Sources"),
    ] {
        let folder = Folder::with(&[("bad.tenon", &CHAIN.replace(old, new))]);
        let mut user = User::start(&folder, Some("bad.tenon"));
        user.click("Verify");
        user.sees(problem);
        assert!(user.0.state().session().results().is_none());
        user.control(Key::S);
        assert_eq!(User::start(&folder, Some("bad.tenon")).document(), user.document());
        let row =
            user.labels().into_iter().find(|label| label.contains(problem) && label.contains('›'));
        user.click(&row.unwrap());
        user.find(field);
    }
}

#[test]
fn closing_with_unsaved_changes_asks_first() {
    let (folder, mut user) = at_chain();
    let commands =
        |user: &User| user.0.output().viewport_output[&ViewportId::ROOT].commands.clone();
    user.fill("Description", "Kept");
    for answer in ["Cancel", "Save changes"] {
        let viewport = user.0.input_mut().viewports.entry(ViewportId::ROOT).or_default();
        viewport.events.push(ViewportEvent::Close);
        user.0.step();
        assert!(commands(&user).contains(&ViewportCommand::CancelClose));
        user.wait();
        user.click(answer);
        assert_eq!(commands(&user).contains(&ViewportCommand::Close), answer != "Cancel");
    }
    assert!(fs::read_to_string(folder.path("chain.tenon")).unwrap().contains("Kept"));
}

#[test]
fn saving_never_overwrites_what_another_program_wrote() {
    let (folder, mut user) = at_chain();
    user.fill("Description", "Mine");
    folder.write("chain.tenon", BROKEN);
    user.control(Key::S);
    user.sees("was changed by another program");
    assert_eq!(fs::read_to_string(folder.path("chain.tenon")).unwrap(), BROKEN);
    assert!(user.0.state().session().is_dirty());
}

#[test]
fn a_file_as_other_editors_save_it_opens_like_a_clean_one() {
    let windows = format!("\u{feff}{}", CHAIN.replace('\n', "\r\n").replace("  ", "\t"));
    let folder = Folder::with(&[("é dir/a b.tenon", &windows)]);
    let mut user = User::start(&folder, Some("é dir/a b.tenon"));
    assert_eq!(user.document(), at_chain().1.document());
    user.fill("Description", "Changed");
    user.control(Key::S);
    assert!(!user.0.state().session().is_dirty());
}

#[test]
fn closing_in_the_middle_of_a_name_asks_about_that_name() {
    let (folder, mut user) = at_chain();
    user.fill("Design name", "Typed");
    let viewport = user.0.input_mut().viewports.entry(ViewportId::ROOT).or_default();
    viewport.events.push(ViewportEvent::Close);
    user.wait();
    user.click("Save changes");
    assert!(fs::read_to_string(folder.path("chain.tenon")).unwrap().contains("Typed"));
}
