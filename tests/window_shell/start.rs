//! Dropped files, and the tour.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use egui::Key;

use super::pump;
use crate::support::Folder;
use crate::window_driver::User;
use crate::window_workflow::at_chain;

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

impl User {
    pub(super) fn drop_files(&mut self, folder: &Folder, names: &[&str]) {
        for name in names {
            self.0.input_mut().dropped_files.push(Arc::new(Dropped(folder.path(name))));
        }
        names.iter().for_each(|_| self.wait());
    }
}

const NODE: &str = "node Same(a: int) returns (b: int);\nlet\n  b = a;\ntel\n";

#[test]
fn a_dropped_project_opens_and_the_sources_dropped_with_it_are_imported() {
    let folder = pump();
    folder.write("same.lus", NODE);
    folder.write("bad.c", "int f( {");
    folder.write("é twice.c", "int twice(char a) { return 2 * a; }\n");
    let mut user = User::start(&folder, None);
    user.drop_files(&folder, &["bad.c", "same.lus", "pump.tenon", "é twice.c"]);
    let document = user.document();
    assert!(document.designs.len() == 3 && document.designs.contains_key("Pump"));
    user.sees("bad.c:1:");
}

#[test]
fn a_dropped_source_opens_if_no_project_is_open_and_other_files_are_refused() {
    let folder = Folder::with(&[("same.lus", NODE), ("notes.txt", "words")]);
    let mut user = User::start(&folder, None);
    user.drop_files(&folder, &["same.lus"]);
    assert_eq!(user.0.state().session().opened_file(), Some(&*folder.path("same.lus")));
    user.drop_files(&folder, &["notes.txt"]);
    user.sees("notes.txt:1:1: ");
    user.sees("Design Same");
}

#[test]
fn the_tour_waits_at_each_stop_for_the_user_to_act() {
    let folder = Folder::with(&[]);
    let mut user = User::start(&folder, None);
    user.click("Take the tour");
    user.click("Outline");
    user.sees("1 of 6");
    user.click("Instance EV");
    user.sees("2 of 6");
    let contract = user.labels().into_iter().find(|it| it.starts_with("Edit contract ")).unwrap();
    user.click(&contract);
    user.click("Done");
    user.sees("3 of 6");
    user.click("Verify");
    user.sees("4 of 6");
    user.press(Key::F8);
    user.sees("5 of 6");
    user.press(Key::ArrowLeft);
    user.sees("6 of 6");
    user.control(Key::P);
    user.press(Key::Escape);
    user.misses("6 of 6");
}

#[test]
fn the_tour_starts_from_the_menu_and_can_be_left() {
    let (_folder, mut user) = at_chain();
    for _ in 0..2 {
        user.click("Help");
        user.click("Guided tour");
        user.click("Skip this");
        user.sees("2 of 6");
        user.click("Leave the tour");
        user.misses("of 6");
    }
}
