//! The editor of sources.

use egui::{Event, Key, Modifiers};

use super::{PUMP_C, at_pump, pump, read};
use crate::support::Folder;
use crate::window_driver::User;

const GATE: &str = "package gate\n  port type P()\n  atom type Door()\n    export port P move()\n    \
    place Shut, Open\n    initial to Shut\n    on move from Shut to Open\n    on move from Open to Shut\n  end\n  \
    connector type One(P a)\n    define a\n  end\n  \
    compound type Top()\n    component Door door()\n    connector One push(door.move)\n  end\nend\n";

#[test]
fn typing_is_indented_undone_and_saved_with_the_mark_and_line_ends_of_the_file() {
    let (folder, original) = (pump(), format!("\u{feff}{}", PUMP_C.replace('\n', "\r\n")));
    folder.write("pump.c", &original);
    let mut user = at_pump(&folder);
    user.append("");
    user.write("void f(void) {");
    user.press(Key::Enter);
    user.write("return;");
    user.press(Key::Enter);
    user.write("}");
    user.press(Key::Delete);
    user.control(Key::Z);
    user.click("Undo");
    assert!(user.source().ends_with("return;"));
    user.click("Redo");
    user.click("Redo");
    user.control(Key::S);
    assert_eq!(read(&folder, "pump.c"), original + "void f(void) {\r\n    return;\r\n}");
    assert!(!user.is_dirty() && user.document().designs.contains_key("Pump"));
}

#[test]
fn faults_of_unsaved_text_are_shown_in_every_language_and_no_file_is_touched() {
    let node = "node N(a: int) returns (b: int);\nlet\n  b = a;\n  --%PROPERTY b = a;\ntel\n";
    let module = "module m(input clk, input a, output reg b);\n  always @(posedge clk)\n    b <= a;\nendmodule\n";
    for (name, text, old, new, line) in [
        ("n.lus", node, "b = a;\n  --", "b = nothing;\n  --", 3),
        ("m.v", module, "<= a", "<= <= a", 3),
        ("gate.bip", GATE, "Shut to Open", "Shut to Ajar", 7),
        ("f.c", "int f(int a)\n{\n    return a;\n}\n", "return a", "return nothing", 3),
    ] {
        let folder = Folder::with(&[(name, text)]);
        let mut user = User::start(&folder, Some(name));
        user.command(name);
        user.fill("Source text", &text.replace(old, new));
        user.sees(&format!("Line {line}: "));
        user.click("Problems");
        user.sees(&format!("{name}:{line}:"));
        assert_eq!(read(&folder, name), text);
        user.fill("Source text", text);
        user.sees("No problems");
    }
}

#[test]
fn a_fault_in_an_unsaved_header_is_found_through_the_source_that_includes_it() {
    let folder = pump();
    let mut user = at_pump(&folder);
    user.command("pump.h");
    user.fill("Source text", "#define LEAST 50\n");
    user.click("Problems");
    let row = user.labels().into_iter().find(|it| it.starts_with("pump.c:4:")).unwrap();
    user.click(&row);
    user.sees("C, line 4, column 21");
    user.write("X");
    assert!(user.source().contains("level < XMOST"));
}

#[test]
fn a_project_that_was_made_from_a_source_is_verified_as_that_source_now_reads() {
    let folder = Folder::with(&[("gate.bip", GATE)]);
    let mut user = User::start(&folder, Some("gate.bip"));
    user.click("Verify");
    user.misses("refuted");
    user.command("gate.bip");
    user.fill("Source text", &GATE.replace("Open to Shut", "Shut to Shut"));
    user.click("Verify");
    user.sees("refuted");
    assert!(!user.is_dirty());
}

#[test]
fn text_is_found_replaced_and_gone_to_by_its_line() {
    let folder = pump();
    let mut user = at_pump(&folder);
    user.control(Key::H);
    user.write("most");
    user.sees("1 of 2");
    user.press(Key::Enter);
    user.sees("2 of 2");
    user.fill("Replace with", "40");
    user.click("Replace");
    assert!(user.source().contains("level < MOST ? level : 40;"));
    user.fill("Find", "level");
    user.click("Replace all");
    assert_eq!(user.source().matches("40").count(), 4);
    user.click("Match capitals");
    user.fill("Find", "most");
    user.sees("No match");

    user.command(":2");
    user.chord(Modifiers::SHIFT, Key::End);
    user.0.event(Event::Cut);
    user.wait();
    assert!(user.source().contains("\"pump.h\"\n\n{"));
}

#[test]
fn the_end_of_a_long_file_and_of_a_long_line_can_be_reached_and_edited() {
    let folder = pump();
    folder
        .write("pump.c", &format!("{PUMP_C}{}// {}", "// é\n".repeat(20_000), "é ".repeat(50_000)));
    let mut user = at_pump(&folder);
    user.append("!");
    user.sees("line 20006, column 100005");
    user.click_at(user.find("Source text").rect().center());
    user.sees("line 199");
}

#[test]
fn verdicts_and_the_line_of_a_trace_are_in_the_gutter() {
    let folder = pump();
    folder.write("pump.c", &PUMP_C.replace("level < MOST ? level : MOST", "MOST / level"));
    let mut user = at_pump(&folder);
    user.click("Verify");
    user.click("Line 4: refuted");
    user.sees("The trace is at line 4");
    user.command(":1");
    user.press(Key::Enter);
    user.sees("Line 5: stale");
    user.sees("The trace is at line 5");
}

#[test]
fn reverting_asks_first() {
    let folder = pump();
    let mut user = at_pump(&folder);
    user.append("// mine");
    user.misses("Close pump.c");
    user.click("Revert");
    user.click("Cancel");
    assert!(user.source().ends_with("// mine"));
    user.click("Revert");
    user.click("Discard changes");
    assert!(user.source() == PUMP_C && !user.is_dirty());
}

#[test]
fn saving_as_in_another_folder_leaves_the_first_sources_as_they_were() {
    let folder = pump();
    std::fs::create_dir(folder.path("copy")).unwrap();
    let mut user = at_pump(&folder);
    user.append("// Mine.");
    user.command("Save as");
    user.save_as("copy/pump.tenon");
    assert_eq!(read(&folder, "pump.c"), PUMP_C);
    assert!(read(&folder, "copy/pump.c").ends_with("// Mine.") && !user.is_dirty());
}

#[test]
fn the_first_save_keeps_a_source_that_no_design_uses_any_more() {
    let folder = Folder::with(&[]);
    let mut user = User::start(&folder, None);
    user.control(Key::N);
    user.click("New design");
    user.click("New design in C");
    user.append("// Mine.");
    user.click("Make abstract");
    user.control(Key::S);
    user.save_as(&folder.path("p.tenon").to_string_lossy());
    assert!(read(&folder, "component.c").ends_with("// Mine."));
}
