//! Designs in C: the starter repository, the samples, the source view and imports.

use std::fs;

use egui::{Event, Key, Modifiers, PointerButton};

use crate::support::{Folder, in_repository};
use crate::window_driver::User;

#[test]
fn a_system_of_built_in_designs_is_drawn_and_saved_with_its_sources() {
    let folder = Folder::with(&[]);
    let mut user = User::start(&folder, None);
    user.click("New project");
    user.place("Scaler from Built in", (-100.0, 80.0));
    user.place("Limiter from Built in", (100.0, 80.0));
    user.place("New pipe", (0.0, -100.0));
    user.join("Handle of Pipe", "Instance Scaler");
    user.join("Handle of Pipe", "Instance Limiter");
    user.join("Pin Scaler.oValue: int32", "Pin Limiter.iValue: int32");
    user.click("Show System");
    user.click("Expose pins");
    user.fill("input iValue", "0..1000");
    user.click("Add contract to run");
    user.write("oValue < 100");
    user.click("Done");
    user.click("Verify");
    user.sees("System.run/contract is refuted");
    user.click("Edit contract contract");
    user.fill("Postcondition", "oValue <= 100");
    user.click("Done");
    user.control(Key::S);
    user.save_as("first");
    assert_eq!(folder.verify(&["first.tenon"]).verdict(), "proved");
}

#[test]
fn the_faulty_sample_is_traced_in_its_source_and_mended_there() {
    let folder = Folder::with(&[]);
    let mut user = User::start(&folder, None);
    user.click("Open the sample fuel-faulty");
    user.click("Verify");
    user.click("Show trace of Controller.balance/cFuelConservation");
    user.sees("cFuelConservation fails");
    let mended = fs::read_to_string(in_repository("samples/fuel/controller.c")).unwrap();
    user.fill("Source text", &mended);
    user.sees("Controller: stale");
    user.click("Verify");
    user.sees("Controller: proved");
    user.control(Key::N);
    user.sees("Save your changes?");
}

#[test]
fn a_fault_in_c_is_listed_with_its_line_and_the_text_is_kept() {
    let folder = Folder::with(&[]);
    let mut user = User::start(&folder, None);
    user.click("New project");
    user.click("New design");
    user.click("New design in C");
    let text = "void run(int input, int *output)\n{\n    __asm__(\"nop\");\n}\n";
    user.fill("Source text", text);
    user.click("Verify");
    user.sees("component.c:3:5: ");
    assert_eq!(user.find("Source text").value().unwrap(), text);
}

#[test]
fn annotated_c_is_imported_as_a_design() {
    let source = "/*@ ensures least: \\result <= a && \\result <= b; */\n\
                  int smaller(int a, int b) { return a < b ? a : b; }\n";
    let folder = Folder::with(&[("smaller.c", source)]);
    let mut user = User::start(&folder, None);
    user.control(Key::I);
    user.pick("smaller.c");
    user.sees("Edit contract least");
    user.place("Design Smaller", (0.0, 0.0));
    user.sees("Pin Smaller.result: int32");
}

#[test]
fn a_first_design_in_c_is_verified_and_simulated_before_anything_is_drawn() {
    let folder = Folder::with(&[]);
    let mut user = User::start(&folder, None);
    ["New project", "New design", "New design in C", "Add contract to run"]
        .into_iter()
        .for_each(|it| user.click(it));
    user.write("output == input");
    user.click("Done");
    user.click("Verify");
    user.click("Show trace of Component.run/contract");
    user.click("Simulate from here");
    user.sees("Call run");
    assert!(user.document().designs.contains_key("System"));

    // With its first part, the composite is read like any other design.
    user.click("Show System");
    user.place("New pipe", (0.0, 0.0));
    user.sees("`Pipe` calls nothing");
}

#[test]
fn a_node_in_lustre_is_written_from_nothing() {
    let folder = Folder::with(&[]);
    let mut user = User::start(&folder, None);
    ["New project", "New design", "New design in Lustre", "Verify"]
        .into_iter()
        .for_each(|it| user.click(it));
    user.sees("Node/natural is proved");
    user.click("Edit node.lus");
    user.fill("Source text", "node n(x: int) returns (y: int); let y = x; check \"up\" y > 0; tel");
    user.click("Verify");
    user.sees("Node/up is refuted");
}

#[test]
fn the_context_menu_of_a_source_cuts_its_text() {
    let folder = Folder::with(&[("a.lus", "node n(x: int) returns (y: int); let y = x; tel")]);
    let mut user = User::start(&folder, Some("a.lus"));
    user.click("Edit a.lus");
    for item in ["Select all", "Cut"] {
        let (pos, button) = (user.centre("Source text"), PointerButton::Secondary);
        user.0.event(Event::PointerMoved(pos));
        for pressed in [true, false] {
            user.0.event(Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE });
        }
        user.wait();
        user.click(item);
    }
    user.control(Key::End);
    user.write("-- gone");
    user.control(Key::S);
    assert_eq!(fs::read_to_string(folder.path("a.lus")).unwrap(), "-- gone");
}
