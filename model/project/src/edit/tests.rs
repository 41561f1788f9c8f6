use proptest::prelude::*;
use serde_json::json;

use super::*;
use crate::document::ConnectorKind;
use crate::store::{parse, to_text};

fn plant() -> Document {
    let pump = json!({"parameters": {"RATE": "MOST"}, "state": {"total": {"type": "int"}}, "operations": {"run": {
        "inputs": {"a": "int", "b": "int"}, "outputs": {"c": "0..MOST"},
        "contracts": {"sum": {"post": "c == a + b * RATE"}}}}});
    let composite = json!({
        "instances": {"P": {"design": "Pump", "parameters": {"RATE": "2"}}, "Q": {"design": "Pump"}},
        "connectors": {"Main": {"kind": "pipe", "children": [{"target": "P", "operation": "run"}, {"target": "Q"}]}},
        "channels": [{"from": "x", "to": "P.a"}, {"from": "1", "to": "P.run.b"}, {"from": "P.c + 1", "to": "Q.a"}, {"from": "Q.c", "to": "y"}],
        "defaults": {"P.c": "0"}});
    let top = json!({"operations": {"go": {"inputs": {"x": "int"}, "outputs": {"y": "int"}, "root": "Main",
        "contracts": {"grows": {"post": "P.total >= old(P.total)"}}}}, "implementation": {"composite": composite}});
    let outer = json!({"invariants": {"deep": "T.P.total >= 0"}, "implementation": {"composite": {"instances": {"T": {"design": "Top"}}}}});
    serde_json::from_value(json!({"tenon": 1, "top": "Top", "constants": {"MOST": "9"},
        "designs": {"Pump": pump, "Top": top, "Outer": outer}, "layout": {"Top": {"P": [1, 2], "Q": [3, 4]}}}))
    .unwrap()
}

fn at(path: &str) -> Place {
    Place {
        keys: path.replace('@', "implementation/composite").split('/').map(str::to_owned).collect(),
        range: None,
    }
}

fn edited(edit: Edit) -> Result<Document, String> {
    let mut document = plant();
    apply(&mut document, &edit).map(|()| document)
}

#[test]
fn a_new_name_replaces_every_mention_of_the_old() {
    for (place, old) in [
        ("designs/Pump", "Pump"),
        ("designs/Top", "Top"),
        ("designs/Top/@/instances/P", "P"),
        ("designs/Top/@/connectors/Main", "Main"),
        ("designs/Pump/operations/run", "run"),
        ("designs/Pump/operations/run/inputs/b", "b"),
        ("designs/Pump/operations/run/outputs/c", "c"),
        ("designs/Top/operations/go/inputs/x", "x"),
        ("designs/Pump/state/total", "total"),
        ("designs/Pump/parameters/RATE", "RATE"),
        ("constants/MOST", "MOST"),
    ] {
        let renamed = to_text(&edited(Edit::Rename(at(place), "Fresh".into())).unwrap());
        assert!(
            !renamed.split(|it: char| !it.is_alphanumeric()).any(|word| word == old),
            "{renamed}"
        );
        assert_eq!(renamed.replace("Fresh", old), to_text(&plant()));
    }
}

#[test]
fn a_name_that_would_capture_another_is_refused() {
    for (place, new) in [
        ("designs/Top/@/instances/P", "Main"),
        ("designs/Top/@/instances/P", "left tank"),
        ("designs/Pump/operations/run/inputs/a", "c"),
        ("designs/Pump/state/total", "MOST"),
        ("constants/MOST", "a"),
        ("designs/Pump", "Top"),
    ] {
        assert!(edited(Edit::Rename(at(place), new.into())).unwrap_err().contains(new));
    }
}

#[test]
fn removal_leaves_nothing_dangling() {
    let document = edited(Edit::Remove(at("designs/Top/@/instances/P"))).unwrap();
    let expected = json!({"instances": {"Q": {"design": "Pump"}}, "channels": [{"from": "Q.c", "to": "y"}],
        "connectors": {"Main": {"kind": "pipe", "children": [{"target": "Q"}]}}});
    assert_eq!(json!(document.designs["Top"].composite()), expected);
    assert!(document.layout["Top"].centres.keys().eq(["Q"]));

    let document = edited(Edit::Remove(at("designs/Pump"))).unwrap();
    assert_eq!(
        json!(document.designs["Top"].composite()),
        json!({"connectors": {"Main": {"kind": "pipe"}}})
    );
    let document = edited(Edit::Remove(at("designs/Pump/operations/run/inputs/a"))).unwrap();
    assert_eq!(document.designs["Top"].composite().unwrap().channels.len(), 2);
}

#[test]
fn exposing_connects_the_remaining_pins_and_circles_are_refused() {
    let assembled = |assembly| edited(Edit::Assemble("Top".into(), assembly));
    let top = &assembled(Assembly::ExposePins).unwrap().designs["Top"];
    assert!(top.operations["go"].inputs.keys().eq(["x", "b"]));
    assert_eq!(json!(top.composite().unwrap().channels[4..]), json!([{"from": "b", "to": "Q.b"}]));
    assert!(assembled(Assembly::AddInstance("Outer".into())).is_err());
    assert!(assembled(Assembly::Link { connector: "Main".into(), target: "Main".into() }).is_err());
    let moved = assembled(Assembly::Arrange(Default::default())).unwrap();
    assert!(moved.layout.is_empty() && moved.designs == plant().designs);
}

fn any_edit() -> impl Strategy<Value = (Edit, Option<u64>)> {
    let names = prop::sample::select(&["P", "Q", "Main", "Pump", "Top", "a", "run", "é", "Pipe"]);
    let places = prop::sample::select(&[
        "designs/Pump",
        "designs/Top",
        "designs/Top/@/instances/P",
        "designs/Top/@/connectors/Main",
        "designs/Top/@/connectors/Main/children/0",
        "designs/Top/@/channels/1",
        "designs/Top/@/channels/0/from",
        "designs/Pump/operations/run",
        "designs/Pump/operations/run/inputs/a",
        "constants/MOST",
    ]);
    (0..9, places, names, prop::option::of(0..2u64)).prop_map(|(kind, place, name, gesture)| {
        let assemble = |assembly| Edit::Assemble("Top".into(), assembly);
        let edit = match kind {
            0 => Edit::Set(at(place), json!(name)),
            1 => Edit::Remove(at(place)),
            2 | 3 => Edit::Rename(at(place), name.into()),
            4 => Edit::Reorder(at(place), 1),
            5 => assemble(Assembly::AddInstance(name.into())),
            6 => assemble(Assembly::AddConnector(ConnectorKind::Pipe)),
            7 => assemble(Assembly::Link { connector: "Main".into(), target: name.into() }),
            _ => assemble(Assembly::ExposePins),
        };
        (edit, gesture)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(2), ..Default::default() })]

    #[test]
    fn random_edits_save_and_undo_and_redo(edits in prop::collection::vec(any_edit(), 1..20)) {
        let mut history = History::new(plant());
        for (edit, gesture) in edits {
            let mut document = Document::clone(history.current());
            if apply(&mut document, &edit).is_ok() {
                history.commit(document, gesture);
            }
        }
        let last = to_text(history.current());
        prop_assert_eq!(&to_text(&parse(&last, "p".as_ref()).unwrap()), &last);
        (0..20).for_each(|_| history.undo());
        prop_assert_eq!(to_text(history.current()), to_text(&plant()));
        (0..20).for_each(|_| history.redo());
        prop_assert_eq!(to_text(history.current()), last);
    }
}
