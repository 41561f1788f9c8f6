//! State machines and systems, through the interface alone: drawing, the simulator, traces and BIP.

use egui::{Key, Vec2};
use serde_json::json;
use tenon_core::source::read_text;

use crate::support::Folder;
use crate::window_driver::User;

/// Draws a machine that goes round its `places`, leaving each by the port that stands beside it.
fn draw_ring(user: &mut User, name: &str, places: [(&str, &str); 2]) {
    user.click("New design");
    user.click("New state machine");
    user.write(name);
    user.press(Key::Enter);
    for ((place, _), x) in places.into_iter().zip([-150.0, 150.0]) {
        user.place("New place", (x, 0.0));
        user.press(Key::F2);
        user.write(place);
        user.press(Key::Enter);
    }
    for ((from, port), (to, _)) in places.into_iter().zip(places.into_iter().rev()) {
        user.join(&format!("Handle of {from}"), &format!("Place {to}"));
        user.enter("Port", port);
    }
}

/// A client that asks and then hears, and a server that by mistake answers first.
fn draw_client_and_server(user: &mut User) {
    user.click("New project");
    draw_ring(user, "Client", [("idle", "ask"), ("waiting", "hear")]);
    draw_ring(user, "Server", [("busy", "answer"), ("ready", "accept")]);
    user.click("New design");
    user.click("New system");
    user.place("Design Client", (-220.0, 0.0));
    user.place("Design Server", (220.0, 0.0));
    user.join("Port client.ask", "Port server.accept");
    // The name of a port takes the line as well as its dot does.
    user.drag("Port client.hear", user.centre("Port server.answer") + Vec2::new(30.0, 0.0));
}

fn sample(name: &str, text: &str) -> (Folder, User) {
    let folder = Folder::with(&[(name, text)]);
    let user = User::start(&folder, Some(name));
    (folder, user)
}

fn at_table() -> (Folder, User) {
    sample("table.tenon", include_str!("../samples/philosophers/philosophers.tenon"))
}

fn top(user: &User) -> serde_json::Value {
    let document = user.document();
    json!(document.designs[&document.top].system())
}

#[test]
fn two_machines_are_drawn_from_nothing_found_to_deadlock_mended_and_proved() {
    let folder = Folder::with(&[]);
    let mut user = User::start(&folder, None);
    draw_client_and_server(&mut user);
    user.click("Verify");
    user.sees("System/deadlock is refuted");
    user.press(Key::F8);
    user.sees("ask cannot fire: server is at busy and has no accept there");
    user.sees("hear cannot fire: client is at idle and has no hear there");
    user.sees("Instance server: busy");

    user.double_click("Instance server");
    user.sees("Place busy: marked");
    for place in ["Place busy", "Place ready"] {
        user.click(place);
        user.click("Initial");
    }
    user.click("Verify");
    user.misses("refuted");
    user.sees("System: proved");

    user.control(Key::S);
    user.save_as("pair");
    assert_eq!(folder.run(&["verify", "pair.tenon"]).code, 0);
}

#[test]
fn each_gesture_is_one_undo_step() {
    let folder = Folder::with(&[]);
    let mut user = User::start(&folder, None);
    draw_client_and_server(&mut user);
    user.double_click("Instance client");
    let gestures: [fn(&mut User); 7] = [
        |user| user.double_click_at(user.centre("Canvas") + Vec2::new(0.0, 200.0)),
        |user| user.place("Place state", (60.0, 220.0)),
        |user| user.join("Handle of state", "Place state"),
        |user| user.join("Handle of idle", "Transition state → state on step"),
        |user| user.join("Transition state, idle → state on step", "Place waiting"),
        |user| user.join("Handle of idle", "Place waiting"),
        |user| user.enter("Port", "ask"),
    ];
    let mut states = vec![user.document()];
    for gesture in gestures {
        gesture(&mut user);
        assert!(!states.contains(&user.document()));
        states.push(user.document());
    }
    user.sees("Transition state, idle → state, waiting on step");
    let ports = user.document().designs["Client"].machine().unwrap().ports.clone();
    assert_eq!(Vec::from_iter(ports.keys()), ["ask", "hear", "step"]);
    for state in states.iter().rev().skip(1) {
        user.control(Key::Z);
        assert!(user.document() == *state);
    }
}

#[test]
fn arrays_are_joined_as_a_ring_and_as_a_broadcast() {
    let (_folder, mut user) = at_table();
    user.click("Interaction eat");
    user.press(Key::Delete);
    user.join("Port phil.get", "Port fork.take");
    user.join("Port fork.take", "Interaction get");
    let ends = json!([{"port": "phil[i].get"}, {"port": "fork[i].take"},
        {"port": "fork[(i + 1) % N].take", "as": "fork2"}]);
    assert_eq!(top(&user)["interactions"]["get"], json!({"each": "i in 0..N-1", "ends": ends}));
    user.click("Verify");
    user.sees("Table: proved");

    user.place("Design Philosopher", (0.0, -220.0));
    user.join("Port philosopher.get", "Port fork.leave");
    user.click("The whole array at once");
    let ends = json!([{"port": "philosopher.get"}, {"port": "fork[*].leave"}]);
    assert_eq!(top(&user)["interactions"]["get2"], json!({"ends": ends}));
    user.click("Trigger");
    user.sees("Broadcast");
    user.sees("Trigger fork[*].leave of get2");
}

#[test]
fn a_proof_shows_its_invariants_in_the_names_of_the_drawing() {
    let (_folder, mut user) = at_table();
    user.click("Verify");
    user.click("Table/deadlock is proved");
    user.sees("Invariants that count marked places");
    user.sees(".used = phil[");
    user.sees("and 4 like it");
}

#[test]
fn a_system_with_an_exported_port_and_a_priority_becomes_a_part_of_another() {
    let folder = Folder::with(&[]);
    let mut user = User::start(&folder, None);
    user.click("New project");
    draw_ring(&mut user, "Lamp", [("dark", "light"), ("lit", "dim")]);
    for (name, part) in [("Room", "Lamp"), ("House", "Room")] {
        user.click("New design");
        user.click("New system");
        user.write(name);
        user.press(Key::Enter);
        user.place(&format!("Design {part}"), (-200.0, 0.0));
        if name == "Room" {
            user.click("Export light");
            user.click("Instance lamp");
            user.click("Let dim fire alone");
        }
    }
    assert_eq!(user.document().top, "House");
    user.enter("Array of", "2");
    user.click("Let light fire alone");
    user.click("Show House");
    user.click("Add priority");
    user.enter("Waits", "light[0]");
    user.enter("Goes first", "light[1]");
    user.sees("Priorities: light[0] < light[1]");

    user.click("Simulate");
    user.sees("light[0] cannot fire: a priority");
    user.click("Fire light[1]: room[1].lamp");
    user.click("Lifeline room[1].lamp");
    user.sees("Place lit: marked");
    user.click("Show Room");
    user.sees("Shown instance: room[1]");
    user.sees("Interaction dim: enabled");
}

#[test]
fn an_action_calls_a_design_that_was_dropped_on_its_machine() {
    let doubler = r#"{"tenon": 1, "designs": {"Doubler": {"operations": {"run": {
        "inputs": {"a": "int"}, "outputs": {"b": "int"}, "contracts": {"doubles": {"post": "b == 2 * a"}}}}}}}"#;
    let folder = Folder::with(&[("repository/doubler.tenon", doubler)]);
    let mut user = User::start(&folder, None);
    user.click("New project");
    draw_ring(&mut user, "Grower", [("small", "grow"), ("large", "rest")]);
    user.place("Doubler from My repository", (0.0, 200.0));
    user.click("Add variable");
    user.enter("Initially", "3");
    for transition in ["large → small on rest", "small → large on grow"] {
        user.click(&format!("Transition {transition}"));
        user.click("Private");
    }
    user.enter("Action", "x = doubler.run(x);");
    user.click("Simulate");
    user.click("Next step");
    user.sees("Data: x: int, from 3: 6");
}

#[test]
fn a_fault_in_a_guard_is_shown_at_its_field_until_it_is_mended() {
    let (_folder, mut user) = at_table();
    user.double_click("Instance fork");
    user.click("Transition free → used on take");
    user.fill("Guard", "clean > 0");
    user.sees("`clean`");
    user.click("Show Fork");
    user.click("Add variable");
    user.enter("Name of variable x", "clean");
    assert_eq!(user.0.state().session().problems(), []);
    user.sees("Data: clean: int, from 0");
}

#[test]
fn the_simulator_fires_steps_back_runs_at_random_and_shows_the_tokens() {
    let (_folder, mut user) = at_table();
    user.click("Simulate");
    user.sees("(5 enabled)");
    user.click("Fire eat[1]: phil[1], fork[1], fork[2]");
    user.sees("Instance phil: 1 eating, 4 thinking");
    user.sees("eat[2] cannot fire: fork[2] is at used");
    user.sees("Step 1: eat[1]");

    user.double_click("Instance fork");
    user.sees("Place used: × 2");
    user.click("Shown instance: All 5 instances");
    user.click("Watch fork[2]");
    user.sees("Place used: marked");
    user.misses("Place free: marked");
    user.click("Previous step");
    user.sees("Step 0 of 1");
    user.sees("Place free: marked");

    user.click("Take 1,000 random steps");
    user.sees("Step 1000 of 1000");
    user.click("Restart the simulator");
    user.sees("Step 0 of 0");
    user.click("Play or pause");
    user.wait_until(|window| {
        let moment = window.session().simulation().and_then(|it| it.sight.as_ref());
        moment.is_some_and(|it| it.moment.cursor >= 3)
    });
}

#[test]
fn a_run_is_repeated_after_an_edit_as_far_as_the_new_model_allows() {
    let (_folder, mut user) = at_table();
    user.click("Simulate");
    user.click("Fire eat[0]: phil[0], fork[0], fork[1]");
    user.click("Fire eat[3]: phil[3], fork[3], fork[4]");
    user.enter("parameter N", "7");
    user.sees("Step 2 of 2");
    user.sees("Instance phil: 2 eating, 5 thinking");
    user.enter("parameter N", "3");
    user.sees("Step 1 of 1");
    user.sees("only as far as step 1: then no interaction is named eat[3]");
}

#[test]
fn a_long_counterexample_is_folded_and_goes_on_in_the_simulator() {
    let text = include_str!("../samples/temperature/temperature.tenon");
    let (_folder, mut user) = sample("reactor.tenon", text);
    user.click("Verify");
    user.press(Key::F8);
    user.sees("Step 3604 of 3604");
    user.sees("tick × 900");
    user.sees("Instance controller: heating; theta = 1000");
    user.sees("cool1 cannot fire: rod1 is at resting and its guard on cool is false");
    user.click("First step");
    user.click("Step 1–900: tick × 900");
    user.sees("Step 900 of 3604");
    user.press(Key::ArrowLeft);
    user.sees("tick  (899 of 900)");
    user.click("Lifeline controller");
    user.sees("Data: theta: int, from 100: 999");

    user.click("Simulate from here");
    user.sees("Step 899 of 3604");
    user.click("Fire tick: controller, rod1, rod2");
    user.sees("Step 900 of 900");
    user.click("Take 1,000 random steps");
    user.sees("Step 1900 of 1900");
}

const RELAY: &str = "package relay
  port type Plain()
  port type Carrying(int v)
  connector type Pass(Carrying a, Carrying b) define a b on a b down { b.v = a.v; } end
  connector type Alone(Plain a) define a end
  atom type Source()
    data int n
    export port Carrying put(n)
    place on_
    initial to on_ do { n = 1; }
    on put from on_ to on_ provided (n < 3) do { n = n + 1; }
  end
  atom type Sink()
    data int last
    export port Carrying get(last)
    export port Plain clear()
    place empty, full
    initial to empty
    on get from empty to full
    on clear from full to empty
  end
  compound type Store()
    component Sink sink()
    connector Alone clearing(sink.clear)
    export port sink.get as get
  end
  compound type Line()
    component Source source()
    component Store store()
    connector Pass pass(source.put, store.get)
  end
end
";

#[test]
fn a_bip_file_opens_as_a_project_that_runs_saves_and_exports_and_is_never_overwritten() {
    let (folder, mut user) = sample("relay.bip", RELAY);
    user.sees("End store.get of pass");
    user.click("Simulate");
    user.double_click("Interaction pass");
    user.double_click("Instance store");
    user.sees("Exported port get");
    user.sees("Instance sink: full; last = 1");
    user.sees("Interaction clearing: enabled");

    user.double_click("Instance sink");
    user.click("Place full");
    user.enter("Place name", "loaded");
    user.control(Key::E);
    user.save_as("relay.bip");
    user.click("Overwrite");
    user.sees("export to another file");
    user.press(Key::Escape);
    user.control(Key::S);
    user.save_as("relay");
    user.control(Key::E);
    user.save_as("copy");
    user.sees("Exported Line to");
    assert_eq!(read_text(&folder.path("relay.bip")).unwrap(), RELAY);
    for file in ["relay.tenon", "copy.bip"] {
        let ended = folder.run(&["verify", file]);
        assert!(ended.code == 1 && read_text(&folder.path(file)).unwrap().contains("loaded"));
    }
}

#[test]
fn a_faulty_bip_file_is_refused_with_its_position() {
    let (_folder, user) = sample("relay.bip", &RELAY.replace("to full", "to ful"));
    user.sees("relay.bip:19");
    user.sees("`ful`");
}
