//! The simulator and the views of a run, for each kind of design, through the interface alone.

use egui::Key;
use serde_json::json;
use tenon_core::source::read_text;

use crate::simulate_kinds::store;
use crate::support::{Folder, in_repository};
use crate::window_driver::User;

const COUNTER: &str = "node count(go: bool; by: int) returns (n: int);
    let assert by > 0; n = (0 -> pre n) + (if go then by else 0); check \"low\" n < 10; tel";

#[test]
fn an_operation_is_called_by_hand_and_taken_back() {
    let folder = store(json!({}));
    let mut user = User::start(&folder, Some("p.tenon"));
    user.press(Key::F6);
    user.sees("The guarantee Store.add/bounded is holding");
    user.enter("Value of n", "12");
    user.click("Call add");
    user.sees("add cannot be called: its precondition `0 < n && n < 10` fails");
    user.enter("Value of n", "8");
    (0..3).for_each(|_| user.click("Call add"));
    user.sees("The guarantee Store.add/bounded is broken in step");
    user.sees("bounded fails");
    user.click("Waves");
    user.sees("Signal level = 24");
    user.click("Sequence");
    user.sees("Lifeline environment");
    user.click("Step 1: add");
    user.sees("bounded is holding");
    user.click("Call clear");
    user.sees(": clear returns");
    user.misses("fails");
}

#[test]
fn a_node_takes_chosen_inputs_and_repeats_them_after_an_edit() {
    let folder = Folder::with(&[("count.lus", COUNTER)]);
    let mut user = User::start(&folder, Some("count.lus"));
    user.press(Key::F6);
    user.sees("Step 0 of 0");
    user.click("Value of go");
    user.click("true");
    user.enter("Value of by", "4");
    user.click("Take a step");
    user.press(Key::R);
    user.sees("Step 3 of 3");
    user.sees("Output n = 12");
    user.sees("The check low is broken in step 3");
    user.click("Table");
    user.sees("Step 1: n = 4, go = true, by = 4");
    user.press(Key::ArrowLeft);
    user.press(Key::ArrowLeft);
    user.enter("Value of by", "-1");
    user.click("Take a step");
    user.sees("Step 2 of 2");
    assert!(
        user.labels()
            .iter()
            .any(|it| it.starts_with("The assumption") && it.ends_with("broken in step 2"))
    );

    folder.write("count.lus", &COUNTER.replace("0 -> pre n", "1 -> pre n"));
    user.0.event(egui::Event::WindowFocused(true));
    user.wait();
    user.sees("only as far as step 0: then n is 5, not 4");
    user.sees("Step 2: by = -1, go = true, n = 4");
}

#[test]
fn a_trace_goes_on_in_the_simulator_and_stays_in_its_own_tab() {
    let folder = Folder::with(&[("count.lus", &COUNTER.replace("by > 0", "by = 3"))]);
    let mut user = User::start(&folder, Some("count.lus"));
    user.press(Key::F5);
    user.press(Key::F8);
    user.press(Key::ArrowLeft);
    user.click("Simulate from here");
    user.sees("Step 3 of 4");
    user.sees("The check low is holding");
    user.click("Value of go");
    user.click("false");
    user.click("Take a step");
    user.sees("Output n = 9");
    user.click("Trace");
    user.sees("low fails in step 4");
    user.click("Sequence");
    user.sees("Lifeline Count");
    user.click("Simulator");
    user.sees("Step 4 of 4");
}

#[test]
fn a_trace_saved_without_a_window_opens_its_project_and_replays_to_the_same_failure() {
    for (file, failure) in [
        ("fuel/fuel-faulty.tenon", "cFuelConservation fails in step"),
        ("cruise/cruise-faulty.lus", " fails in step 3"),
        ("arbiter/arbiter-faulty.sv", " fails "),
    ] {
        let (folder, sample) = (Folder::with(&[]), in_repository(&format!("samples/{file}")));
        folder.run(&["verify", sample.to_str().unwrap(), "--traces", "."]);
        let files = std::fs::read_dir(folder.path("")).unwrap().map(|it| it.unwrap().path());
        let mut refuted: Vec<_> =
            files.filter(|it| read_text(it).unwrap().contains("\"refuted\"")).collect();
        refuted.sort();
        let mut user = User::start(&folder, None);
        user.control(Key::O);
        user.pick(refuted[0].file_name().unwrap().to_str().unwrap());
        user.sees("The model follows the run to its end");
        user.sees(failure);
    }
}

#[test]
fn a_run_is_saved_and_exported_and_a_damaged_file_is_refused() {
    let folder = Folder::with(&[("count.lus", COUNTER), ("bad.trace", "{\"tenon_trace\": 7}")]);
    let mut user = User::start(&folder, Some("count.lus"));
    user.press(Key::F5);
    user.press(Key::F8);
    for (entry, file) in [
        ("Save the run…", "low"),
        ("Export the run as VCD or CSV…", "low.csv"),
        ("Export the run as VCD or CSV…", "low.vcd"),
        ("Export the chart…", "low.svg"),
    ] {
        user.click("Save or export the run");
        user.click(entry);
        user.save_as(file);
    }
    for (file, part) in [
        ("low.csv", "step,action,go,by,n"),
        ("low.vcd", "$enddefinitions"),
        ("low.svg", "low fails"),
    ] {
        assert!(read_text(&folder.path(file)).unwrap().contains(part), "{file}");
    }
    assert_eq!(folder.run(&["simulate", "count.lus", "--trace", "low.trace"]).code, 1);
    user.control(Key::O);
    user.pick("bad.trace");
    user.sees("has version 7");
}

#[test]
fn a_waveform_opens_on_the_signals_that_the_check_names() {
    let names: Vec<_> = (0..200).map(|it| format!("s{it}")).collect();
    let equations: String = names.iter().map(|it| format!("{it} = 1;")).collect();
    let source = format!(
        "node plant(inflow: int) returns ({}, mass: int); let {equations} mass = inflow; check mass < 9; tel",
        names.join(", ")
    );
    let folder = Folder::with(&[("plant.lus", &source)]);
    let mut user = User::start(&folder, Some("plant.lus"));
    user.press(Key::F5);
    user.press(Key::F8);
    user.sees("Output mass = ");
    user.misses("Output s199 = ");
    user.fill("Filter signals", "s199");
    user.sees("Output s199 = 1");
}
