//! Things of one spelling stay apart, and a thing is followed however it is reached.

use serde_json::json;
use tenon_project::edit::{Edit, apply};
use tenon_project::store::to_text;

use super::{Project, at};

/// `mass` is the name of a field of two records, of state in two designs, and of an input.
fn plant() -> Project {
    let tank = json!({"state": {"mass": {"type": "int", "initial": "0"}, "load": {"type": "Load", "initial": "EMPTY"}},
        "operations": {"fill": {"inputs": {"loads": "Loads", "mode": "Mode"}, "outputs": {"size": "Size"},
        "contracts": {"adds": {"pre": "mode == ON", "post": "mass == old(mass) + sum(x in loads, x.mass) && load.mass == loads[0].mass && size == {mass: EMPTY.mass}"}}}}});
    let scale = json!({"state": {"mass": {"type": "int", "initial": "0"}}, "operations": {"weigh": {"inputs": {"size": "Size"},
        "contracts": {"takes": {"post": "mass == size.mass"}}}}});
    let composite = json!({"instances": {"a": {"design": "Tank"}, "s": {"design": "Scale"}},
        "connectors": {"Main": {"kind": "pipe", "children": [{"target": "a"}, {"target": "s"}]}},
        "channels": [{"from": "[{mass: mass, full: true}, EMPTY]", "to": "a.loads"}, {"from": "ON", "to": "a.mode"},
            {"from": "a.size.mass", "to": "s.size.mass"}]});
    let top = json!({"predicates": {"tanks": {"body": "[a]"}, "heavy": {"parameters": ["t"], "body": "t.mass > 9"}},
        "operations": {"run": {"inputs": {"mass": "int"}, "contracts": {"all": {"post": "heavy(tanks[0]) ==> s.mass < mass + sum(t in tanks, t.load.mass)"}}}},
        "implementation": {"composite": composite}});
    Project::of(
        json!({"tenon": 1, "constants": {"EMPTY": "{mass: 0, full: false}"}, "designs": {"Tank": tank, "Scale": scale, "Top": top},
        "types": {"Load": {"record": {"mass": "int", "full": "bool"}}, "Loads": {"alias": "Load[2]"}, "Size": {"record": {"mass": "int"}},
            "Mode": {"enum": ["OFF", "ON"]}}}),
    )
}

#[test]
fn only_the_thing_itself_is_renamed() {
    for (place, mentions) in [
        ("types/Load/record/mass", 8),
        ("types/Size/record/mass", 5),
        ("designs/Tank/state/mass", 4),
        ("designs/Scale/state/mass", 3),
        ("designs/Top/operations/run/inputs/mass", 3),
        ("types/Mode/enum/1", 3),
        ("types/Load", 3),
    ] {
        let mut project = plant();
        apply(&mut project.document, &Edit::Rename(at(place), "fresh".into())).unwrap();
        let text = to_text(&project.document);
        assert_eq!(text.matches("fresh").count(), mentions, "{place}: {text}");
        assert_eq!(project.keys().unwrap(), plant().keys().unwrap(), "{place}");
    }
}

#[test]
fn a_name_that_a_quantifier_or_the_language_would_capture_is_refused() {
    for (place, new) in [
        ("designs/Tank/operations/fill/inputs/mode", "preTime"),
        ("designs/Top/predicates/tanks", "mass"),
        ("types/Mode/enum/1", "OFF"),
    ] {
        let place = at(place);
        assert!(
            apply(&mut plant().document, &Edit::Rename(place, new.into()))
                .unwrap_err()
                .contains(new)
        );
    }
    let design = json!({"invariants": {"all": "forall(k in 0..3, k < N)"}});
    let mut project =
        Project::of(json!({"tenon": 1, "constants": {"N": "4"}, "designs": {"A": design}}));
    let refusal =
        apply(&mut project.document, &Edit::Rename(at("constants/N"), "k".into())).unwrap_err();
    assert!(refusal.contains("`forall(k in 0..3, k < N)` in A"), "{refusal}");
}

#[test]
fn needs_pins_and_their_positions_follow_a_rename_and_go_with_a_deletion() {
    let part = json!({"inputs": {"go": "bool"}, "outputs": {"done": "bool"}, "assumptions": {"calm": {"holds": "Never(go)"}},
        "guarantees": {"idle": {"holds": "Never(done)", "needs": ["prev(calm)"]}}});
    let system = json!({"instances": {"p": {"design": "Part"}}, "pins": {"go": "p.go"}});
    let top = json!({"guarantees": {"idle": {"holds": "Never(p.done)", "needs": ["p.idle"]}}, "implementation": {"system": system}});
    let mut document = Project::of(json!({"tenon": 1, "designs": {"Part": part, "Top": top}, "layout": {"Top": {"<go>": [1, 2]}}})).document;
    for (place, new) in [
        ("Part/guarantees/idle", "quiet"),
        ("Part/assumptions/calm", "still"),
        ("Top/@/system/pins/go", "start"),
    ] {
        apply(&mut document, &Edit::Rename(at(&format!("designs/{place}")), new.into())).unwrap();
    }
    assert_eq!(document.designs["Part"].guarantees["quiet"].needs, ["prev(still)"]);
    assert_eq!(document.designs["Top"].guarantees["idle"].needs, ["p.quiet"]);
    assert_eq!(json!(document.layout), json!({"Top": {"<start>": [1, 2]}}));
    apply(&mut document, &Edit::Remove(at("designs/Top/@/system/instances/p"))).unwrap();
    assert!(
        document.layout.is_empty() && document.designs["Top"].guarantees["idle"].needs.is_empty()
    );
}
