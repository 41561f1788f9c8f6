//! The palette, the search and the list of problems all lead somewhere.

use egui::{Key, Modifiers};

use super::{at_pump, pump};
use crate::support::Folder;
use crate::window_driver::User;
use crate::window_workflow::{CHAIN, at_chain};

#[test]
fn the_palette_runs_commands_and_goes_to_designs_instances_and_contracts() {
    let (_folder, mut user) = at_chain();
    user.control(Key::P);
    user.write("svas");
    user.sees("Save as… (File)");
    user.sees("Ctrl+Shift+S");
    user.press(Key::Escape);
    user.command("vrfy");
    user.sees("Chain: proved");
    user.command("second");
    user.press(Key::Delete);
    user.misses("Instance Second");
    user.command("stage");
    user.sees("Edit contract takes");
    user.command("takes stage");
    assert!(user.find("Postcondition").value().unwrap().starts_with("preTime + 2"));
}

#[test]
fn the_arrow_keys_choose_and_a_query_that_fits_nothing_does_nothing() {
    let (_folder, mut user) = at_chain();
    user.command("qqqq");
    user.sees("Nothing is called that");
    user.control(Key::A);
    user.write("Contract of Stage");
    user.press(Key::ArrowDown);
    user.press(Key::Enter);
    assert_eq!(user.find("Contract name").value().unwrap(), "takes");
}

#[test]
fn the_search_finds_names_texts_and_unsaved_sources_and_leads_to_each() {
    let folder = pump();
    let mut user = at_pump(&folder);
    user.append("// FLOW of fuel");
    user.chord(Modifiers::COMMAND | Modifiers::SHIFT, Key::F);
    user.write("flow");
    user.sees("5 hits");
    user.sees("Hit at Pump › run › outputs › flow: flow");
    user.click("Hit at Pump › run › capped › post: flow <= 50");
    assert!(user.find("Postcondition").is_focused());
    user.click("Done");
    user.click("Hit at pump.c:6:4: // FLOW of fuel");
    user.write("x");
    user.sees("Hit at pump.c:6:5: // xFLOW of fuel");

    user.fill("Search the project", "define");
    user.click("Hit at pump.h:1:2: #define MOST 50");
    user.fill("Search the project", "moves");
    user.click("Hit at Pump › description: Moves fuel");
    assert!(user.find("Description").is_focused());
    // The words of the file format are not the user's.
    user.fill("Search the project", "outputs");
    user.sees("Nothing was found");
}

#[test]
fn of_thousands_of_problems_only_those_in_sight_are_drawn() {
    let contracts: String =
        (0..3000).map(|it| format!(r#""c{it}": {{"post": "no{it}"}}, "#)).collect();
    let folder =
        Folder::with(&[("many.tenon", &CHAIN.replace("\"adds\":", &(contracts + "\"adds\":")))]);
    let mut user = User::start(&folder, Some("many.tenon"));
    user.click("Problems");
    assert_eq!(user.0.state().session().problems().len(), 3000);
    let rows: Vec<_> = user.labels().into_iter().filter(|it| it.contains("› post: ")).collect();
    assert!((3..20).contains(&rows.len()), "{}", rows.len());
}

#[test]
fn a_file_that_does_not_open_is_mended_in_the_editor_and_opened_from_there() {
    let folder = Folder::with(&[("chain.tenon", &CHAIN.replace("\"top\":", "\"top\""))]);
    let mut user = User::start(&folder, Some("chain.tenon"));
    let fault = user.labels().into_iter().find(|it| it.contains("broken JSON")).unwrap();
    user.click(&fault);
    user.sees("Line 1: broken JSON");
    user.write(":");
    user.sees("No problems");
    user.click("Save source");
    user.click("Open as a project");
    user.sees("Instance Second");
}
