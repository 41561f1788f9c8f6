//! The clipboard, grouping, the forms and single checks, in the window.

use egui::{Event, Key, Modifiers, OutputCommand};
use egui_kittest::kittest::{NodeT, Queryable};
use serde_json::{Value, json};
use tenon::session::Status;

use crate::support::{Folder, in_repository};
use crate::window_driver::User;

/// A pump with three wires between two others, and a scale that has nothing to do with them.
fn plant(settings: Value) -> Folder {
    let step = |post: &str| json!({"operations": {"run": {"inputs": {"x": "0..9", "k": "int"}, "outputs": {"y": "0..9"}, "contracts": {"keeps": {"post": post}}}}});
    let composite = json!({"instances": {"Pump": {"design": "Step"}, "Valve": {"design": "Step"}},
        "connectors": {"Main": {"kind": "pipe", "children": [{"target": "Pump"}, {"target": "Valve"}]}},
        "channels": [{"from": "x", "to": "Pump.x"}, {"from": "1", "to": "Pump.k"}, {"from": "Pump.y", "to": "Valve.x"},
            {"from": "2", "to": "Valve.k"}, {"from": "Valve.y", "to": "y"}]});
    let line = json!({"operations": {"run": {"inputs": {"x": "0..9"}, "outputs": {"y": "int"},
        "contracts": {"same": {"post": "y == x"}, "small": {"post": "y < 55"}}}}, "implementation": {"composite": composite}});
    let other = json!({"operations": {"run": {"inputs": {"x": "0..9"}, "outputs": {"y": "0..9"}}}});
    let project = json!({"tenon": 1, "top": "Line", "settings": settings, "designs": {"Step": step("y == x"), "Other": other, "Line": line}});
    Folder::with(&[("p.tenon", &project.to_string())])
}

fn status(user: &User, id: &str) -> String {
    let results = user.0.state().session().results().expect("results");
    let index = results.plan.obligations().iter().position(|it| it.id == id).expect("such a check");
    results.statuses[index].to_string()
}

fn instances(user: &User, design: &str) -> Vec<String> {
    user.document().designs[design]
        .instances()
        .expect("a design with instances")
        .keys()
        .cloned()
        .collect()
}

/// Sends what the system makes of Ctrl+C or Ctrl+X, and returns what goes to the clipboard.
fn clip(user: &mut User, event: Event) -> String {
    user.0.input_mut().events.push(event);
    user.0.step();
    let text = |it: &OutputCommand| {
        if let OutputCommand::CopyText(text) = it { Some(text.clone()) } else { None }
    };
    let copied = user.0.output().platform_output.commands.iter().find_map(text);
    user.wait();
    copied.expect("text on the clipboard")
}

fn paste(user: &mut User, text: &str) {
    user.0.event(Event::Paste(text.to_owned()));
    user.wait();
}

#[test]
fn a_selection_is_cut_and_pasted_in_another_window_and_each_is_one_step() {
    let (folder, empty) = (
        plant(json!({})),
        Folder::with(&[(
            "q.tenon",
            r#"{"tenon": 1, "designs": {"New": {"implementation": {"composite": {}}}}}"#,
        )]),
    );
    let (mut user, mut other) =
        (User::start(&folder, Some("p.tenon")), User::start(&empty, Some("q.tenon")));
    let before = user.document();
    user.click_at(user.centre("Instance Pump"));
    let text = clip(&mut user, Event::Cut);
    assert_eq!(user.document().designs["Line"].composite().unwrap().channels.len(), 2);
    user.control(Key::Z);
    assert_eq!(user.document(), before);
    paste(&mut other, "nonsense");
    other.sees("nothing that was copied in Tenon");
    paste(&mut other, &text);
    assert_eq!(instances(&other, "New"), ["Pump"]);
    other.0.key_press_modifiers(Modifiers::COMMAND | Modifiers::SHIFT, Key::D);
    other.wait();
    assert_eq!(instances(&other, "New"), ["Pump", "Pump2"]);
    other.control(Key::Z);
    other.control(Key::Z);
    assert_eq!(other.document().designs.len(), 1);
}

#[test]
fn in_a_field_the_keys_are_those_of_the_field() {
    let folder = plant(json!({}));
    let mut user = User::start(&folder, Some("p.tenon"));
    user.click_at(user.centre("Instance Pump"));
    user.fill("Description", "abc");
    user.press(Key::Home);
    user.press(Key::Delete);
    user.control(Key::A);
    assert_eq!(clip(&mut user, Event::Cut), "bc");
    paste(&mut user, "xy");
    assert_eq!(user.document().designs["Step"].description, "xy");
    assert_eq!(instances(&user, "Line"), ["Pump", "Valve"]);
}

#[test]
fn parts_are_grouped_ungrouped_and_replaced() {
    let folder = plant(json!({}));
    let mut user = User::start(&folder, Some("p.tenon"));
    user.click_at(user.centre("Instance Pump"));
    user.control(Key::G);
    assert_eq!(instances(&user, "Line"), ["Valve", "group"]);
    user.press(Key::F5);
    assert_eq!(status(&user, "Line.run/same"), "proved");
    user.click("Ungroup it");
    assert_eq!(instances(&user, "Line"), ["Valve", "Pump"]);
    user.control(Key::R);
    let is_entry =
        |it: &egui_kittest::Node| it.accesskit_node().role() == egui::accesskit::Role::Button;
    user.0.query_all_by_label("Other").find(is_entry).unwrap().click();
    user.wait();
    user.sees("the channel 1 → Pump.k");
    user.click("Take the old design back");
    assert_eq!(user.document().designs["Line"].instances().unwrap()["Pump"].design, "Step");
    user.misses("These did not fit");
}

#[test]
fn one_check_runs_alone_and_the_other_results_stay() {
    let folder = plant(json!({}));
    let mut user = User::start(&folder, Some("p.tenon"));
    user.click("Verify only small");
    assert_eq!(
        [status(&user, "Line.run/small"), status(&user, "Line.run/same")],
        ["proved", "unchecked"]
    );
    user.click("Verify only Line.run/same");
    assert_eq!(
        [status(&user, "Line.run/small"), status(&user, "Line.run/same")],
        ["proved", "proved"]
    );
    user.click("Edit contract small");
    user.fill("Postcondition", "y < 5");
    user.click("Done");
    assert_eq!(
        [status(&user, "Line.run/small"), status(&user, "Line.run/same")],
        ["stale", "proved"]
    );
    user.click("Verify only small");
    assert_eq!(
        [status(&user, "Line.run/small"), status(&user, "Line.run/same")],
        ["refuted", "proved"]
    );
}

#[test]
fn a_check_alone_has_the_verdict_of_a_whole_run() {
    use std::sync::Arc;

    use tenon_verifier::{Options, Plan, Run};
    let options = Options {
        worker: crate::support::TENON.into(),
        jobs: 2,
        timeout: crate::window_driver::HANG,
    };
    let mut rng = fastrand::Rng::with_seed(5);
    for file in [
        "samples/fuel/fuel-faulty",
        "samples/sensor/sensor",
        "samples/temperature/temperature",
        "tests/xman/cases/vacuity",
        "tests/xman/cases/nesting",
    ] {
        let project = crate::editing::Project::at(&in_repository(&format!("{file}.tenon")));
        let model =
            tenon_project::elaborate::elaborate(&project.document, &project.options).unwrap();
        let plan = Arc::new(Plan::new(model, &tenon_core::program::Kind::ALL));
        let run = |wanted| {
            let run = Run::start_some(plan.clone(), wanted, options.clone(), || {});
            assert!(run.wait(options.timeout));
            run.report()
        };
        let (count, mut skipped) = (plan.obligations().len(), 0);
        let whole = run((0..count).collect());
        for index in [count - 1, rng.usize(..count), rng.usize(..count)] {
            let alone = run(vec![index]);
            skipped += alone.unasked.len();
            assert!(alone.checks[index].is_some());
            for (at, outcome) in
                alone.checks.iter().enumerate().filter_map(|it| Some((it.0, it.1.as_ref()?)))
            {
                assert_eq!(
                    outcome.verdict,
                    whole.checks[at].as_ref().unwrap().verdict,
                    "{}",
                    plan.obligations()[at].id
                );
            }
        }
        assert!(skipped > 0, "{file}");
    }
}

#[test]
fn the_time_limit_of_a_project_holds_in_the_window_and_on_the_command_line() {
    let folder = plant(json!({"timeout": "0.000001"}));
    assert_eq!(folder.verify(&["p.tenon"]).verdict(), "unknown");
    assert_eq!(folder.verify(&["p.tenon", "--timeout", "200"]).verdict(), "proved");
    let mut user = User::start(&folder, Some("p.tenon"));
    user.press(Key::F5);
    assert_eq!(status(&user, "Line.run/same"), "unknown");
    user.control(Key::Comma);
    user.enter("Time limit", "soon");
    user.sees("expected a number above 0");
    user.enter("Time limit", "200");
    user.press(Key::F5);
    assert!(
        user.0.state().session().results().unwrap().statuses.iter().copied().all(Status::is_proved)
    );
}

#[test]
fn types_and_settings_are_made_in_forms() {
    let folder = plant(json!({}));
    folder.write("headers/a.h", "");
    let mut user = User::start(&folder, Some("p.tenon"));
    user.control(Key::Comma);
    for name in [
        "Add type",
        "Kind of Type",
        "enumeration",
        "Add member of Type",
        "Move MEMBER2 up",
        "Add constant",
    ] {
        user.click(name);
    }
    user.enter("constant CONSTANT", "MEMBER");
    user.enter("Name of member MEMBER", "OPEN");
    for name in ["Add include folder", "Choose for include folder 1", "headers", "Add macro"] {
        user.click(name);
    }
    user.enter("macro 1", "PAIR={1, 2}");
    let document = user.document();
    assert_eq!(json!(document.types), json!({"Type": {"enum": ["MEMBER2", "OPEN"]}}));
    assert_eq!(document.constants["CONSTANT"], "OPEN");
    assert_eq!(
        json!(document.settings),
        json!({"include": ["headers"], "defines": ["PAIR={1, 2}"]})
    );
}

#[test]
fn a_long_table_is_shown_by_pages() {
    let constants = serde_json::Map::from_iter((0..100).map(|it| (format!("C{it}"), json!("0"))));
    let folder =
        Folder::with(&[("p.tenon", &json!({"tenon": 1, "constants": constants}).to_string())]);
    let mut user = User::start(&folder, Some("p.tenon"));
    user.misses("constant C24");
    user.click("Next page of constants");
    user.sees("constant C24");
    user.click("Add constant");
    user.sees("97 to 101 of 101");
}

/// A form binds a field to a key by spelling it, so a key that no form spells has no field.
#[test]
fn some_form_spells_every_key_of_the_schema() {
    let read = |path: &str| std::fs::read_to_string(in_repository(path)).unwrap();
    let folders = ["inspector", "temporal"]
        .map(|it| in_repository(&format!("app/src/window/{it}")).read_dir().unwrap());
    let mut forms = String::from_iter(
        folders
            .into_iter()
            .flatten()
            .map(|it| std::fs::read_to_string(it.unwrap().path()).unwrap()),
    );
    forms += &(read("app/src/window/dialogs.rs") + &read("model/project/src/edit/place.rs"));
    // The version is not the user's, and the layout is edited on the canvas.
    let drawn = ["tenon", "layout", "[notes]", "text", "size"];
    let mut pending =
        vec![serde_json::from_str::<Value>(&read("assets/tenon.schema.json")).unwrap()];
    while let Some(schema) = pending.pop() {
        for key in schema["properties"].as_object().into_iter().flat_map(|it| it.keys()) {
            assert!(
                drawn.contains(&&**key) || forms.contains(&format!("\"{key}\"")),
                "no form edits `{key}`"
            );
        }
        pending.extend(schema["$defs"].as_object().into_iter().flat_map(|it| it.values()).cloned());
        pending.extend(schema["oneOf"].as_array().into_iter().flatten().cloned());
    }
}

#[test]
fn a_parameter_that_a_source_names_is_not_renamed_behind_its_back() {
    let design = json!({"parameters": {"MOST": "3"}, "operations": {"run": {"outputs": {"y": "int32"}}}, "implementation": {"c": {"sources": ["a.c"]}}});
    let source = "#ifndef MOST\n#define MOST 9\n#endif\nvoid run(int *y) { *y = MOST; }\n";
    let folder = Folder::with(&[
        ("p.tenon", &json!({"tenon": 1, "designs": {"A": design}}).to_string()),
        ("a.c", source),
    ]);
    let mut user = User::start(&folder, Some("p.tenon"));
    user.enter("Name of parameter MOST", "LIMIT");
    user.sees("uses `MOST`; rename it there first");
    assert!(user.document().designs["A"].parameters.contains_key("MOST"));
    user.enter("Name of output y", "z");
    user.sees("still says `y`");
}
