//! Copying within a project and between projects, and replacing a design.

use serde_json::{Value, json};
use tenon_core::source::Place;
use tenon_project::edit::replace_design;
use tenon_project::repository::{Home, copy, paste};

use super::{Project, at, boxes};
use crate::support::Folder;

impl Project {
    fn blank(folder: &Folder, kind: &str) -> Self {
        let mut project =
            Self::of(json!({"tenon": 1, "designs": {"New": {"implementation": {kind: {}}}}}));
        project.options.folder = folder.path("");
        project
    }

    fn copied(&self, places: &[Place]) -> String {
        copy(&self.document, Home { folder: &self.options.folder, name: "p" }, places)
            .expect("a selection that can be copied")
    }

    fn copied_boxes(&self, design: &str, names: &[&str]) -> String {
        self.copied(&boxes(&self.document, design, names))
    }

    fn paste(&mut self, design: &str, text: &str) -> Result<Vec<Place>, String> {
        paste(&mut self.document, Home { folder: &self.options.folder, name: "p" }, design, text)
    }
}

#[test]
fn parts_come_with_their_connections_positions_designs_and_sources() {
    let (mut fuel, folder) = (Project::sample("fuel"), Folder::with(&[("tank.c", "mine")]));
    let places = [("LTank", [0, 0]), ("CTRL", [300, 20]), ("Pipe1", [100, -200])];
    fuel.document
        .lay_out("In_Process", |it| it.centres = places.map(|it| (it.0.to_owned(), it.1)).into());
    let (text, mut new) = (
        fuel.copied_boxes("In_Process", &["LTank", "CTRL", "Pipe1"]),
        Project::blank(&folder, "composite"),
    );
    new.paste("New", &text).unwrap();
    new.paste("New", &text).unwrap();
    assert!(new.document.designs.keys().eq(["New", "Tank", "Controller"]));
    let composite = json!(new.document.designs["New"].composite());
    assert_eq!(composite["connectors"]["Pipe2"]["children"], json!([{"target": "CTRL2"}]));
    assert_eq!(
        composite["channels"][1],
        json!({"from": "LTank2.oMass", "to": "CTRL2.iMass[LEFT]"})
    );
    let centres = &new.document.layout["New"].centres;
    let offset = |axis: usize| centres["CTRL2"][axis] - centres["LTank2"][axis];
    assert!([offset(0), offset(1)] == [300, 20] && centres["LTank2"] != centres["LTank"]);
    assert_eq!(std::fs::read_to_string(folder.path("tank.c")).unwrap(), "mine");
    new.document.designs.shift_remove("New");
    let known = fuel.keys().unwrap();
    assert!(new.keys().unwrap().iter().all(|it| known.contains(it)));
}

#[test]
fn every_sample_is_the_same_as_a_pasted_design() {
    for name in ["arbiter", "battery", "cruise", "manager", "philosophers", "sensor", "temperature"]
    {
        let (sample, folder) = (Project::sample(name), Folder::with(&[]));
        let all: Vec<_> =
            sample.document.designs.keys().map(|it| at(&format!("designs/{it}"))).collect();
        let mut new = Project::blank(&folder, "system");
        assert_eq!(new.paste("New", &sample.copied(&all)).unwrap(), all);
        new.document.designs.shift_remove("New");
        new.document.top.clone_from(&sample.document.top);
        assert_eq!(new.keys().unwrap(), sample.keys().unwrap(), "{name}");
    }
}

#[test]
fn what_differs_from_its_namesake_gets_a_new_name() {
    let design = |post: &str| json!({"operations": {"run": {"outputs": {"y": "Mode"}, "contracts": {"c": {"post": post}}}}});
    let project = |members: Value, post| {
        Project::of(
            json!({"tenon": 1, "types": {"Mode": {"enum": members}}, "designs": {"A": design(post)}}),
        )
    };
    let folders = [Folder::with(&[]), Folder::with(&[])];
    let (mut from, mut to) =
        (project(json!(["OFF", "ON"]), "y == ON"), project(json!(["ON", "HOT"]), "y == ON"));
    (from.options.folder, to.options.folder) = (folders[0].path(""), folders[1].path(""));
    assert_eq!(to.paste("A", &from.copied(&[at("designs/A")])).unwrap(), [at("designs/A2")]);
    assert_eq!(json!(to.document.types["Mode2"]), json!({"enum": ["OFF", "ON2"]}));
    assert_eq!(to.document.designs["A2"].operations["run"].contracts["c"].post, "y == ON2");
    to.keys().unwrap();
}

#[test]
fn places_bring_their_data_and_ports_and_instances_their_parameters() {
    let (sample, folder) = (Project::sample("temperature"), Folder::with(&[]));
    let mut new = Project::blank(&folder, "machine");
    new.paste("New", &sample.copied_boxes("Rod", &["resting", "inserted"])).unwrap();
    assert_eq!(new.document.designs["New"].machine(), sample.document.designs["Rod"].machine());
    assert_eq!(new.document.constants["REST"], "3600");

    let (sample, mut new) = (Project::sample("philosophers"), Project::blank(&folder, "system"));
    new.paste("New", &sample.copied_boxes("Table", &["phil", "fork"])).unwrap();
    assert_eq!(new.document.designs["New"].system(), sample.document.designs["Table"].system());
    new.keys().unwrap();
}

#[test]
fn a_copied_interaction_keeps_its_end_at_what_was_not_copied() {
    let mut sample = Project::sample("temperature");
    let text = sample.copied_boxes("Reactor", &["rod2", "cool2"]);
    sample.paste("Reactor", &text).unwrap();
    let ends = &sample.document.designs["Reactor"].system().unwrap().interactions["cool3"].ends;
    assert_eq!(json!(ends), json!([{"port": "controller.cool"}, {"port": "rod3.cool"}]));
    assert_eq!(sample.document.designs.len(), 3);
}

#[test]
fn what_cannot_be_pasted_says_why_and_writes_nothing() {
    let (text, folder) = (
        Project::sample("fuel").copied_boxes("ManualRefuel", &["A"]),
        Folder::with(&[("inner/x", "")]),
    );
    let elsewhere = format!("[{}", json!(folder.path("out.c")));
    for (kind, text, reason) in [
        ("composite", "hello".to_owned(), "nothing that was copied in Tenon"),
        ("composite", "[".repeat(100_000), "nothing that was copied in Tenon"),
        (
            "composite",
            text.replace("\"tenon-clipboard\":1", "\"tenon-clipboard\":2"),
            "another version",
        ),
        ("composite", text.replace("\"instances\"", "\"instants\""), "damaged"),
        (
            "composite",
            text.replace("\"files\":[[\"abort.c", "\"files\":[[\"../out.c"),
            "no path for a source",
        ),
        (
            "composite",
            text.replace("\"files\":[[\"abort.c\"", &format!("\"files\":[{elsewhere}")),
            "no path for a source",
        ),
        ("system", text.clone(), "open or create a composite"),
    ] {
        let mut new = Project::blank(&folder, kind);
        new.options.folder = folder.path("inner");
        let refusal = new.paste("New", &text).unwrap_err();
        assert!(refusal.contains(reason), "{refusal}");
        assert_eq!(
            [folder.path(""), folder.path("inner")].map(|it| it.read_dir().unwrap().count()),
            [1, 1]
        );
    }
}

#[test]
fn a_new_design_keeps_the_connections_that_fit() {
    let part = |operation: &str, inputs: Value| json!({"parameters": {operation: "0"}, "operations": {operation: {"inputs": inputs, "outputs": {"y": "int"}}}});
    let composite = json!({"instances": {"p": {"design": "Old", "parameters": {"run": "1"}}},
        "connectors": {"Main": {"kind": "pipe", "children": [{"target": "p", "operation": "run"}]}},
        "channels": [{"from": "1", "to": "p.a"}, {"from": "2", "to": "p.b"}, {"from": "3", "to": "p.c"}, {"from": "p.y", "to": "y"}]});
    let designs = json!({"Old": part("run", json!({"a": "int", "b": "int", "c": "int"})), "New": part("go", json!({"a": "0..9", "b": "bool"})),
        "Top": {"operations": {"run": {"outputs": {"y": "int"}}}, "implementation": {"composite": composite}}});
    let (mut document, place) = (
        Project::of(json!({"tenon": 1, "designs": designs})).document,
        at("designs/Top/@/composite/instances/p"),
    );
    assert!(
        replace_design(&mut document.clone(), &|_| None, &place, "Top")
            .unwrap_err()
            .contains("cannot contain")
    );
    let lost = replace_design(&mut document, &|_| None, &place, "New").unwrap();
    assert_eq!(lost, ["the parameter run", "the channel 2 → p.b", "the channel 3 → p.c"]);
    assert_eq!(
        json!(document.designs["Top"].composite().unwrap().connectors["Main"].children),
        json!([{"target": "p"}])
    );

    let mut document = Project::sample("temperature").document;
    let lost = replace_design(
        &mut document,
        &|_| None,
        &at("designs/Reactor/@/system/instances/rod1"),
        "Controller",
    );
    assert_eq!(lost.unwrap(), ["the end rod1.rest of heat1"]);
}

/// A project in `folder` whose design `name` is the C file of that name, with these `settings`.
fn in_c(folder: &Folder, name: &str, settings: Value) -> Project {
    let operations =
        json!({"run": {"outputs": {"y": "int32"}, "contracts": {"c": {"post": "y < 9"}}}});
    let design = json!({"operations": operations, "implementation": {"c": {"sources": [format!("{name}.c")]}}});
    let mut project =
        Project::of(json!({"tenon": 1, "settings": settings, "designs": {name: design}}));
    project.options.folder = folder.path("");
    project
}

const WITH_HEADER: &str = "#include \"config.h\"\nvoid run(int *y) { *y = MOST; }\n";

#[test]
fn a_pasted_header_does_not_take_the_place_of_another() {
    let ours = Folder::with(&[("A.c", WITH_HEADER), ("inc/config.h", "#define MOST 50\n")]);
    let theirs = Folder::with(&[("B.c", WITH_HEADER), ("config.h", "#define MOST 5\n")]);
    let original = in_c(&ours, "A", json!({"include": ["inc"]}));
    let (keys, mut project) =
        (original.keys().unwrap(), in_c(&ours, "A", json!({"include": ["inc"]})));
    let text = in_c(&theirs, "B", json!({})).copied(&[at("designs/B")]);
    // Its own header lies beside it, and so comes first.
    project.paste("A", &text).unwrap();
    assert_eq!(original.keys().unwrap(), keys);
    let carried =
        tenon_project::store::carry(&original.document, &ours.path(""), &theirs.path(""), "p");
    let mut moved = in_c(&theirs, "A", json!({}));
    moved.document = carried.unwrap();
    assert_eq!(moved.keys().unwrap(), keys);
}

#[test]
fn a_macro_that_would_change_other_sources_is_not_pasted() {
    let optional = "#ifndef MOST\n#define MOST 50\n#endif\nvoid run(int *y) { *y = MOST; }\n";
    let [ours, theirs] = ["A.c", "B.c"].map(|it| Folder::with(&[(it, optional)]));
    let (mut plain, mut set) =
        (in_c(&ours, "A", json!({})), in_c(&theirs, "B", json!({"defines": ["MOST=5"]})));
    let texts = [plain.copied(&[at("designs/A")]), set.copied(&[at("designs/B")])];
    for refusal in [plain.paste("A", &texts[1]), set.paste("B", &texts[0])] {
        assert!(refusal.unwrap_err().contains("`MOST=5` would change `A.c`"));
    }
}

#[test]
fn a_design_is_pasted_as_it_was_copied() {
    let folder = Folder::with(&[("A.c", "void run(int *y) { *y = 1; }\n")]);
    let mut project = in_c(&folder, "A", json!({}));
    let (text, copied) =
        (project.copied(&[at("designs/A")]), project.document.designs["A"].clone());
    project.document.designs["A"] = Default::default();
    assert_eq!(project.paste("A", &text).unwrap(), [at("designs/A2")]);
    assert_eq!(project.document.designs["A2"], copied);
}

#[test]
fn a_header_that_a_macro_names_belongs_to_the_design() {
    let config = "#define WHICH \"sub/most.h\"\n#include WHICH\n";
    let folder = Folder::with(&[
        ("A.c", WITH_HEADER),
        ("config.h", config),
        ("sub/most.h", "#define MOST 1\n"),
    ]);
    let project = in_c(&folder, "A", json!({}));
    assert!(
        tenon_project::store::used_files(&project.document, &folder.path(""))
            .contains(&folder.path("sub/most.h"))
    );
}
