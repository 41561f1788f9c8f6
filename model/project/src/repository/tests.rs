use std::fs;

use serde_json::json;

use super::*;

fn plant(limit: &str) -> Document {
    let ports =
        json!({"fill": {"inputs": {"mass": "Mass"}, "requires": {"open": "valve == OPEN"}}});
    serde_json::from_value(json!({
        "tenon": 1,
        "types": {"Mass": {"alias": "0..LIMIT"}, "Valve": {"enum": ["SHUT", "OPEN"]}, "Unused": {"alias": "bool"}},
        "constants": {"LIMIT": limit, "OTHER": "1"},
        "designs": {
            "Tank": {"description": "Holds fuel", "operations": ports, "implementation": {"c": {"sources": ["tank.c"]}}},
            "Wing": {"implementation": {"composite": {"instances": {"T": {"design": "Tank"}}}}},
            "Stray": {},
        },
    }))
    .unwrap()
}

#[test]
fn a_deposited_design_is_fetched_with_all_that_it_needs_and_clashes_get_new_names() {
    let [from, shelf, to] = [(); 3].map(|()| tempfile::tempdir().unwrap());
    fs::write(from.path().join("tank.c"), "#include \"tank.h\"").unwrap();
    fs::write(from.path().join("tank.h"), "theirs").unwrap();
    fs::write(shelf.path().join("broken.tenon"), "{").unwrap();
    let file = deposit(&plant("500"), from.path(), "Wing", shelf.path()).unwrap();
    let deposited = store::load(&file).unwrap();
    assert!(deposited.designs.keys().eq(["Tank", "Wing"]));
    assert!(
        deposited.types.keys().eq(["Mass", "Valve"]) && deposited.constants.keys().eq(["LIMIT"])
    );

    let mut repository = Repository::default();
    repository.add_shelf("Mine", &project_files(shelf.path()));
    assert_eq!(repository.faults().len(), 1);
    let [tank, wing] = &repository.shelves()[0].entries[..] else { panic!("two designs") };
    assert!(matches("Tank", tank.design(), "FUEL mass") && !matches("Wing", wing.design(), "fuel"));

    let mut project = plant("900");
    fs::write(to.path().join("tank.h"), "mine").unwrap();
    assert_eq!(fetch(wing, &mut project, to.path()).unwrap(), "Wing2");
    assert_eq!(project.constants["LIMIT"], "900");
    assert_eq!(json!(project.types["Mass2"]), json!({"alias": "0..LIMIT2"}));
    assert_eq!(project.designs["Tank2"].operations["fill"].inputs["mass"], "Mass2");
    assert_eq!(project.designs["Wing2"].composite().unwrap().instances["T"].design, "Tank2");
    assert_eq!(fs::read_to_string(to.path().join("Wing/tank.h")).unwrap(), "theirs");

    let once = project.clone();
    assert_eq!(fetch(wing, &mut project, to.path()).unwrap(), "Wing2");
    assert_eq!(project, once);
}
