//! Hardware, bridges, objects and temporal contracts, through the interface alone.

use egui::{Key, Vec2};
use serde_json::{Value, json};
use tenon_core::source::read_text;

use crate::support::{Folder, in_repository};
use crate::window_driver::User;

const TIMER: &str = "module timer(input clk, input rst, output tick);
  reg [1:0] count;
  assign tick = count == 3;
  always @(posedge clk) count <= rst ? 2'd0 : count + 2'd1;
endmodule
";

fn create(user: &mut User, kind: &str, name: &str) {
    user.click("New design");
    user.click(kind);
    user.write(name);
    user.press(Key::Enter);
}

fn choose(user: &mut User, list: &str, option: &str) {
    user.click(list);
    user.click(option);
}

fn design(user: &User, name: &str) -> Value {
    json!(user.document().designs[name])
}

fn wires(user: &User) -> Vec<String> {
    let document = user.document();
    let wires = &document.designs[&document.top].system().expect("a system").wires;
    wires.iter().map(|it| format!("{} {} {}", it.from, it.to, it.each).trim().to_owned()).collect()
}

fn sample(name: &str) -> Folder {
    let folder = Folder::with(&[]);
    for entry in
        std::fs::read_dir(in_repository(&format!("samples/{name}"))).expect("a sample").flatten()
    {
        folder.write(
            &entry.file_name().to_string_lossy(),
            &read_text(&entry.path()).expect("a text"),
        );
    }
    folder
}

fn build_timer(user: &mut User) {
    create(user, "New design in Verilog", "Timer");
    user.click("Edit hardware.v");
    user.fill("Source text", TIMER);
    user.control(Key::S);
    user.save_as("node.tenon");
    user.click("Add guarantee");
    choose(user, "Claim 1", "Repeatedly");
    user.fill("Condition 1", "rose(tock)");
    user.sees("`tock`");
    user.fill("Condition 1", "rose(tick)");
    user.sees("From the start, rose(tick) holds again and again.");
    user.click("Done");
}

fn build_bridge(user: &mut User) {
    create(user, "New bridge", "Irq");
    user.click("Add interrupt");
    user.enter("Name of interrupt interrupt", "Tick");
    user.enter("Source of Tick", "tick");
    user.enter("Return of Tick", "Done");
    user.click("Propose contracts");
    user.sees("Edit contract Tick_returns");
}

fn build_handler(user: &mut User) {
    create(user, "New state machine", "Handler");
    user.click("Add received message");
    user.enter("Name of received message Request", "Tick");
    user.click("Add sent message");
    user.enter("Name of sent message Reply", "Done");
    user.enter("Queue size", "1");
    user.place("New place", (-150.0, 0.0));
    user.place("New place", (150.0, 0.0));
    user.join("Handle of state", "Place state2");
    choose(user, "Take a message", "Tick");
    user.join("Handle of state2", "Place state");
    user.enter("Action", "send Done();");
}

#[test]
fn a_timer_a_bridge_and_a_state_machine_are_built_from_nothing_and_verified() {
    let folder = Folder::with(&[]);
    let user = &mut User::start(&folder, None);
    user.click("New project");
    build_timer(user);
    build_bridge(user);
    build_handler(user);
    choose(user, "Take a message", "Tick");
    user.click("Transition state → state2 on Tick");
    user.enter("Action", "send Done();");
    create(user, "New system", "Node");
    for (name, x) in [("Timer", -320.0), ("Irq", 0.0), ("Handler", 320.0)] {
        user.place(&format!("Design {name}"), (x, 0.0));
    }
    user.sees("Hardware lane");
    user.misses("timer.rst");
    user.join("Output timer.tick", "Sent irq.Tick");
    user.sees("Timer.tick and irq.Tick both give");
    user.join("Output timer.tick", "Input irq.tick");
    user.join("Sent irq.Tick", "Received handler.Tick");
    user.join("Received irq.Done", "Sent handler.Done");
    assert_eq!(
        wires(user),
        ["timer.tick irq.tick", "irq.Tick handler.Tick", "handler.Done irq.Done"]
    );

    user.click("Show Node");
    user.click("Add guarantee");
    choose(user, "Opening 1", "After");
    choose(user, "Claim 1", "Eventually");
    user.fill("Enabling condition 1", "rose(timer.tick)");
    user.fill("Condition 1", "handler.Done");
    user.click("Add template");
    choose(user, "Claim 2", "Repeatedly");
    user.fill("Condition 2", "handler.Done");
    user.click("Done");
    let holds = "After(rose(timer.tick)) Eventually(handler.Done);\nRepeatedly(handler.Done)";
    assert_eq!(design(user, "Node")["guarantees"]["guarantee"]["holds"], holds);
    user.press(Key::F5);
    user.sees("guarantee: proved");
    let results = user.0.state().session().results().unwrap();
    assert!(results.statuses.iter().all(|it| it.is_proved()), "{:?}", results.tally);

    // All that was done in the dialog is one step.
    user.control(Key::Z);
    assert_eq!(design(user, "Node")["guarantees"], Value::Null);
}

#[test]
fn a_wire_from_hardware_to_software_brings_its_bridge_and_follows_arrays_and_renaming() {
    let folder = Folder::with(&[]);
    let user = &mut User::start(&folder, None);
    user.click("New project");
    create(user, "New abstract hardware", "Key");
    build_handler(user);
    create(user, "New system", "Pad");
    user.place("Design Key", (-200.0, 0.0));
    user.place("Design Handler", (200.0, 0.0));
    let before = user.document();
    user.join("Sent handler.Done", "Input key.start");
    user.sees("is a message, and key.start takes a value");
    user.join("Output key.done", "Received handler.Tick");
    assert_eq!(wires(user), ["key.done bridge.done", "bridge.Tick handler.Tick"]);
    user.control(Key::Z);
    assert_eq!(user.document(), before);

    user.join("Output key.done", "Received handler.Tick");
    user.drag(
        "Input key.start",
        user.find("Instance handler").rect().center_top() + Vec2::DOWN * 9.0,
    );
    let bridge = json!({"interrupts": {"Tick": {"source": "done"}}, "to_hardware": {"start2": {"from": "start"}}});
    assert_eq!(design(user, "Bridge")["implementation"]["bridge"], bridge);
    assert!(user.0.state().session().problems().is_empty());

    user.click_at(user.find("Instance key").rect().center_top() + Vec2::DOWN * 9.0);
    user.enter("Array of", "2");
    user.click("Expose done");
    user.sees("done stands for key[0].done");
    user.double_click("Design Bridge");
    user.enter("Source of Tick", "pressed");
    let wanted = [
        "key[0].done bridge.pressed",
        "bridge.Tick handler.Tick",
        "handler.start bridge.start",
        "bridge.start2 key[i].start i in 0..1",
    ];
    assert_eq!(wires(user), wanted);
}

#[test]
fn a_place_ignores_a_message_that_could_not_happen() {
    let folder = Folder::with(&[]);
    let user = &mut User::start(&folder, None);
    user.click("New project");
    build_handler(user);
    user.click("Place state2");
    user.enter("On entry", "send Done();");
    choose(user, "Fate of Tick", "ignored");
    let place = json!({"entry": "send Done();", "ignore": ["Tick"]});
    assert_eq!(design(user, "Handler")["implementation"]["machine"]["places"]["state2"], place);
}

#[test]
fn the_lasso_of_a_lost_interrupt_plays_in_both_lanes_the_waves_and_the_chart() {
    let (folder, file) = (sample("sensor"), "sensor-faulty.tenon");
    // The lasso is a run of the implementations, and the contracts of the parts take long to prove.
    let mut project: Value = serde_json::from_str(&read_text(&folder.path(file)).unwrap()).unwrap();
    for (_, part) in
        project["designs"].as_object_mut().unwrap().iter_mut().filter(|it| it.0 != "Node")
    {
        part.as_object_mut().unwrap().retain(|key, _| key == "implementation");
    }
    folder.write(file, &project.to_string());
    let mut user = User::start(&folder, Some(file));
    user.press(Key::F5);
    user.press(Key::F8);
    user.sees("Node/transmits#1");
    user.sees("for ever");
    user.sees("radio.flag = false");
    user.press(Key::Home);
    let mut seen = vec![];
    for _ in 0..16 {
        seen.extend(user.labels());
        user.press(Key::ArrowRight);
    }
    for state in [
        "Wire clock.intr_c → bridge.intr_c: true",
        "Wire bridge.C_Intr → sensing.C_Intr: C_Intr",
        "Instance sensing: Start",
    ] {
        assert!(seen.iter().any(|it| it.starts_with(state)), "no `{state}`");
    }
    user.press(Key::End);
    user.click("Sequence");
    user.sees("Lifeline clock");
    user.sees("bridge sends C_Intr");
    user.sees("The loop starts at step");
}

#[test]
fn a_broken_property_of_calls_is_shown_call_by_call() {
    let folder = sample("battery");
    let mut user = User::start(&folder, Some("battery-faulty.tenon"));
    user.press(Key::F5);
    let results = user.0.state().session().results().unwrap();
    let checks = (0..results.statuses.len()).map(|it| results.check(it));
    let mut failed = checks.filter(|it| it.1.is_some_and(|it| it.trace.is_some()));
    let temporal = failed.position(|it| it.0.kind == tenon_core::program::Kind::Temporal).unwrap();
    (0..=temporal).for_each(|_| user.press(Key::F8));
    user.sees("After the call");
    user.misses("Waveform");
    user.press(Key::Home);
    user.sees(": Call ");
}

#[test]
fn a_witness_has_a_line_for_each_step_and_is_no_failure() {
    let folder = Folder::with(&[]);
    let user = &mut User::start(&folder, None);
    user.click("New project");
    build_handler(user);
    user.click("Show Handler");
    user.click("Add guarantee");
    user.write("Reachable(Done);");
    user.sees("In some run, Done holds in some step.");
    user.click("Done");
    user.press(Key::F5);
    user.click("Handler/guarantee is proved");
    user.click("Show witness");
    user.sees("guarantee is reached in step");
    user.sees("Place state: marked");
    user.click("Sequence");
    user.sees("Handler.Tick");
    user.misses("fails");
}
