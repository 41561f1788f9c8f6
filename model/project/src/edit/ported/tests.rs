use serde_json::{Value, json};
use tenon_core::source::Place;

use crate::document::Document;
use crate::edit::{Edit, apply};
use crate::elaborate::{Options, elaborate};
use crate::store::to_text;

/// No name is used for two things.
fn plant() -> Document {
    let tank = json!({"parameters": {"first": "0"}, "implementation": {"machine": {
        "data": {"level": {"type": "0..MOST", "initial": "first", "exported": true}},
        "ports": {"fill": {"data": ["level"]}, "rest": {}, "wake": {"as": "rest"}, "leak": {"private": true}},
        "places": {"dry": {"initial": true}, "wet": {"entry": "level = 1"}},
        "transitions": [
            {"from": ["dry"], "to": ["wet"], "on": "fill", "guard": "level < MOST"},
            {"from": ["wet"], "to": ["dry"], "on": "leak", "action": "level--"},
            {"from": ["dry"], "to": ["dry"], "on": "rest"}],
        "priorities": {"urgent": {"low": "leak", "high": "fill", "guard": "level > 0"}},
        "invariants": {"filled": {"at": ["wet"], "holds": "level > 0"}}}}});
    let row = json!({"parameters": {"N": "2"},
        "invariants": {"few": "count(x in tanks, x.at(wet) && x.level > 0) <= N", "nested": "tanks[tanks[0].level].level >= 0"},
        "implementation": {"system": {
        "instances": {"tanks": {"design": "Tank", "count": "N", "parameters": {"first": "i % 2"}}, "spare": {"design": "Tank"}},
        "interactions": {
            "pour": {"each": "j in 0..N-1", "ends": [{"port": "tanks[j].fill", "trigger": true}, {"port": "spare.fill"}],
                "guard": "spare.level < MOST", "cases": [{"ends": ["tanks"], "transfer": "tanks.level = j"}]},
            "gauge": {"ends": [{"port": "spare.fill"}], "data": {"seen": {}}, "up": "seen = spare.level",
                "export": {"port": "out", "data": ["seen"]}},
            "log": {"ends": [{"port": "gauge.out"}], "guard": "gauge.seen > 0"}},
        "priorities": {"order": {"low": "log", "high": "pour[0]", "guard": "spare.level == 0"}},
        "ports": {"pause": ["tanks[*].rest"]}, "data": {"reserve": "spare.level"}}}});
    let top = json!({"invariants": {"deep": "forall(t in row.tanks, t.level <= MOST)"}, "implementation": {"system": {
        "instances": {"row": {"design": "Row", "parameters": {"N": "3"}}},
        "interactions": {"halt": {"ends": [{"port": "row.pause"}]}, "stop": {"ends": [{"port": "row.pause"}]}},
        "priorities": {"last": {"low": "halt", "high": "stop", "guard": "row.reserve > 0"}}}}});
    let document = json!({"tenon": 1, "top": "Top", "constants": {"MOST": "9"},
        "designs": {"Tank": tank, "Row": row, "Top": top},
        "layout": {"Tank": {"dry": [0, 0], "wet": [9, 0]}, "Row": {"spare": [0, 0], "pour": [9, 0]}}});
    serde_json::from_value(document).unwrap()
}

/// The place at `path`, in which `Tank:` and `Row:` stand for their implementations.
fn at(path: &str) -> Place {
    let path = path.replace("Tank:", "designs/Tank/implementation/machine/");
    let path = path.replace("Row:", "designs/Row/implementation/system/");
    Place { keys: path.split('/').map(str::to_owned).collect(), range: None }
}

fn edited(edit: Edit) -> Result<Document, String> {
    let mut document = plant();
    apply(&mut document, &edit).map(|()| document)
}

fn implementation(document: &Document, design: &str) -> Value {
    let design = &document.designs[design];
    design.machine().map_or(json!(design.system()), |it| json!(it))
}

fn keys(table: &Value) -> Vec<&str> {
    let mut keys = Vec::from_iter(table.as_object().into_iter().flatten().map(|it| it.0.as_str()));
    keys.sort_unstable();
    keys
}

#[test]
fn a_new_name_replaces_every_mention_of_the_old() {
    for path in [
        "Tank:data/level",
        "Tank:ports/fill",
        "Tank:ports/leak",
        "Tank:ports/wake",
        "Tank:places/dry",
        "Tank:places/wet",
        "Row:instances/tanks",
        "Row:instances/spare",
        "Row:interactions/pour",
        "Row:interactions/gauge",
        "Row:interactions/gauge/data/seen",
        "Row:ports/pause",
        "Row:data/reserve",
        "designs/Tank",
        "designs/Tank/parameters/first",
        "designs/Row/parameters/N",
        "constants/MOST",
    ] {
        let old = path.rsplit('/').next().unwrap();
        let renamed = edited(Edit::Rename(at(path), "Fresh".into())).unwrap();
        assert_eq!(elaborate(&renamed, &Options::default()).err(), None, "{path}");
        let text = to_text(&renamed);
        assert!(
            !text.split(|it: char| !it.is_alphanumeric()).any(|it| it == old),
            "{path}: {text}"
        );
        assert_eq!(text.replace("Fresh", old), to_text(&plant()));
    }
}

#[test]
fn a_merged_port_stays_merged_under_a_new_name() {
    let renamed = edited(Edit::Rename(at("Tank:ports/rest"), "idle".into())).unwrap();
    assert_eq!(implementation(&renamed, "Tank")["ports"]["idle"], json!({"as": "rest"}));
    assert_eq!(renamed.designs["Row"], plant().designs["Row"]);
    let merging = apply(&mut renamed.clone(), &Edit::Rename(at("Tank:ports/fill"), "rest".into()));
    assert!(merging.is_err());
}

#[test]
fn a_name_that_would_capture_another_is_refused() {
    for (path, new) in [
        ("designs/Row/parameters/N", "i"),
        ("designs/Row/parameters/N", "j"),
        ("constants/MOST", "j"),
        ("constants/MOST", "seen"),
        ("Row:interactions/gauge/data/seen", "MOST"),
        ("Row:interactions/gauge/data/seen", "N"),
        ("Row:instances/spare", "pour"),
        ("Tank:data/level", "first"),
        ("Tank:places/dry", "wet"),
    ] {
        assert!(edited(Edit::Rename(at(path), new.into())).unwrap_err().contains(new), "{path}");
    }
}

#[test]
fn a_place_goes_with_its_transitions_and_invariants() {
    let document = edited(Edit::Remove(at("Tank:places/wet"))).unwrap();
    let tank = implementation(&document, "Tank");
    assert_eq!(tank["transitions"], json!([{"from": ["dry"], "to": ["dry"], "on": "rest"}]));
    assert!(tank["invariants"].is_null() && document.layout["Tank"].centres.keys().eq(["dry"]));
    assert_eq!(document.designs["Row"], plant().designs["Row"]);
}

#[test]
fn a_port_goes_with_all_that_is_left_without_an_end() {
    let document = edited(Edit::Remove(at("Tank:ports/fill"))).unwrap();
    let (tank, row) = (implementation(&document, "Tank"), implementation(&document, "Row"));
    assert_eq!(tank["transitions"].as_array().unwrap().len(), 2);
    assert_eq!(keys(&tank), ["data", "invariants", "places", "ports", "transitions"]);
    assert_eq!(keys(&row), ["data", "instances", "ports"]);
    assert_eq!(elaborate(&document, &Options::default()).err(), None);
}

#[test]
fn an_instance_goes_with_its_ends_and_the_ports_around_it_but_no_claim() {
    let document = edited(Edit::Remove(at("Row:instances/tanks"))).unwrap();
    let row = implementation(&document, "Row");
    assert_eq!(row["interactions"]["pour"]["ends"], json!([{"port": "spare.fill"}]));
    assert!(row["ports"].is_null());
    assert_eq!(keys(&implementation(&document, "Top")), ["instances"]);
    assert_eq!(document.designs["Row"].invariants, plant().designs["Row"].invariants);
}
