//! The palette, the search and the list of problems all lead somewhere.

use std::collections::BTreeMap;
use std::fs;

use egui::{Event, Key, Modifiers};
use serde_json::Value;

use super::{at_pump, pump};
use crate::support::{Folder, in_repository};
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
    user.misses("broken JSON");
    user.click("Save source");
    user.click("Open as a project");
    user.sees("Instance Second");
}

/// For each kind of text in a project, named by the last keys of the format, a pointer to one.
fn kinds_of_text(value: &Value, pointer: String, found: &mut BTreeMap<String, String>) {
    const SCHEMA: &str = include_str!("../../assets/tenon.schema.json");
    match value {
        Value::String(_) => {
            let keys = pointer.rsplit('/').filter(|it| SCHEMA.contains(&format!("\"{it}\": {{")));
            found.entry(keys.take(2).collect()).or_insert(pointer);
        }
        Value::Array(all) => (0..)
            .zip(all)
            .for_each(|(key, it)| kinds_of_text(it, format!("{pointer}/{key}"), found)),
        Value::Object(all) => {
            all.iter().for_each(|(key, it)| kinds_of_text(it, format!("{pointer}/{key}"), found))
        }
        _ => {}
    }
}

#[test]
fn a_fault_in_any_kind_of_text_of_the_samples_leads_to_its_field() {
    let (mut tried, mut dead_ends) = (vec![], vec![]);
    for sample in ["philosophers", "temperature", "manager", "cruise", "battery", "fuel", "station"]
    {
        let (folder, name) = (Folder::with(&[]), format!("{sample}.tenon"));
        for file in in_repository("samples").join(sample).read_dir().unwrap().flatten() {
            fs::copy(file.path(), folder.path("").join(file.file_name())).unwrap();
        }
        let good: Value = serde_json::from_str(&super::read(&folder, &name)).unwrap();
        let mut kinds = BTreeMap::new();
        kinds_of_text(&good, String::new(), &mut kinds);
        kinds.retain(|kind, _| !tried.contains(kind));
        let mut user = User::start(&folder, Some(&name));
        user.click("Problems");
        for (kind, pointer) in kinds {
            tried.push(kind);
            let mut bad = good.clone();
            *bad.pointer_mut(&pointer).unwrap() = "? nothing".into();
            if serde_json::from_value::<tenon_project::document::Document>(bad.clone()).is_err() {
                continue;
            }
            folder.write(&name, &bad.to_string());
            user.0.event(Event::WindowFocused(true));
            user.wait();
            let Some(problem) = user.0.state().session().problems().first().cloned() else {
                continue;
            };
            let row = user
                .labels()
                .into_iter()
                .rfind(|it| it.ends_with(&format!(": {}", problem.message)));
            user.click(&row.expect(&pointer));
            // The list says it twice, and so does not count.
            let told =
                user.labels().into_iter().filter(|it| it.contains(&problem.message[1..])).count();
            if !user.0.ctx.text_edit_focused() && told <= 2 {
                dead_ends.push(format!("{sample} {pointer}: {problem:?}"));
            }
            user.press(Key::Escape);
            user.press(Key::Escape);
        }
    }
    assert!(tried.len() > 30 && dead_ends.is_empty(), "{}: {dead_ends:#?}", tried.len());
}
