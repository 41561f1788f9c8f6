//! Grouping and ungrouping keep every verdict, or refuse.

use std::collections::BTreeSet;

use tenon_project::edit::{group, ungroup};
use tenon_project::store;

use serde_json::json;

use super::{Project, boxes, projects};
use crate::support::{Folder, in_repository};

const LACKS_REQUIREMENT: &str = "a new design is not proved by itself";

/// The verdict of each check that the user has stated, by its kind and the last part of its name.
fn verdicts(project: &Project) -> BTreeSet<[String; 2]> {
    let folder = Folder::with(&[]);
    let carried = store::carry(&project.document, &project.options.folder, &folder.path(""), "p")
        .expect("readable sources");
    store::save(&carried, &folder.path("p.tenon")).expect("a writable file");
    let verified = folder.verify(&["p.tenon"]);
    let stated = verified.checks().iter().filter_map(|it| {
        let (owner, name) = it["id"].as_str()?.rsplit_once('/')?;
        let is_stated = ["contract", "temporal", "deadlock"].contains(&it["kind"].as_str()?)
            && !owner.contains(':')
            && !name.contains(':');
        let is_old = !owner.starts_with("Group");
        Some([name.rsplit('.').next()?, it["verdict"].as_str()?].map(str::to_owned))
            .filter(|_| is_stated && is_old)
    });
    let fails = |it: &serde_json::Value| {
        it["id"].as_str().is_some_and(|it| it.starts_with("Group")) && it["verdict"] != "proved"
    };
    let lacks = verified.checks().iter().any(fails).then_some(["overall", LACKS_REQUIREMENT]);
    stated
        .chain(
            [["overall", verified.verdict()]]
                .into_iter()
                .chain(lacks)
                .map(|it| it.map(str::to_owned)),
        )
        .collect()
}

fn grouped(project: &Project, design: &str, names: &[&str]) -> Result<Project, String> {
    let mut new = project.clone();
    group(&mut new.document, &project.options, &boxes(&project.document, design, names))
        .map(|_| new)
}

fn ungrouped(project: &Project, design: &str, name: &str) -> Result<Project, String> {
    let mut new = project.clone();
    ungroup(&mut new.document, &project.options, &boxes(&project.document, design, &[name])[0])
        .map(|_| new)
}

#[test]
fn the_samples_keep_their_verdicts_when_grouped_and_ungrouped_again() {
    for (file, design, groups) in [
        ("fuel/fuel", "ManualRefuel", &[&["Sel0"][..], &["EV", "Sel0"]][..]),
        ("fuel/fuel-faulty", "In_Process", &[&["CTRL"], &["LTank"]]),
        ("temperature/temperature", "Reactor", &[&["rod1", "controller"]]),
        ("philosophers/philosophers", "Table", &[&["phil", "fork"]]),
        ("sensor/sensor", "Node", &[&["sensing", "networking"]]),
    ] {
        let project = Project::at(&in_repository(&format!("samples/{file}.tenon")));
        let before = verdicts(&project);
        for names in groups {
            let folded =
                grouped(&project, design, names).unwrap_or_else(|it| panic!("{names:?}: {it}"));
            assert_eq!(verdicts(&folded), before, "{names:?}");
            let unfolded =
                ungrouped(&folded, design, "group").unwrap_or_else(|it| panic!("{names:?}: {it}"));
            assert!(unfolded.document.designs.keys().eq(project.document.designs.keys()));
            assert_eq!(verdicts(&unfolded), before, "{names:?}");
        }
    }
}

#[test]
fn an_ungrouped_design_stays_with_its_contracts() {
    let fuel = Project::sample("fuel");
    let flat = ungrouped(&fuel, "ManualRefuel", "Process").unwrap();
    assert_eq!(flat.document.designs["In_Process"], fuel.document.designs["In_Process"]);
    assert_eq!(
        flat.document.designs["ManualRefuel"].predicates["tanks"].body,
        "[LTank, CTank, RTank, STank]"
    );
    assert_eq!(verdicts(&flat), verdicts(&fuel));
}

#[test]
fn any_one_node_of_the_cases_is_grouped_with_the_same_verdicts_or_refused() {
    let (mut rng, mut count) = (fastrand::Rng::with_seed(3), 0);
    for file in projects().into_iter().filter(|it| it.to_string_lossy().contains("xman")) {
        let mut project = Project::at(&file);
        let (before, document) = (verdicts(&project), project.document.clone());
        for (name, composite) in
            document.designs.iter().filter_map(|it| Some((it.0, it.1.composite()?)))
        {
            let nodes =
                Vec::from_iter(composite.connectors.keys().chain(composite.instances.keys()));
            if let Some(Ok(folded)) = rng.choice(nodes).map(|it| grouped(&project, name, &[it])) {
                (project, count) = (folded, count + 1);
            }
        }
        let compare = |project: &Project| {
            // What rests on a check that a group fails by itself is conditional, and nothing else may change.
            let after = verdicts(project);
            let may_rest = after.iter().any(|it| it[1] == LACKS_REQUIREMENT);
            let [before, after] = [&before, &after].map(|all| {
                let holds = |it: &String| {
                    if may_rest && it == "conditional" { "proved".to_owned() } else { it.clone() }
                };
                BTreeSet::from_iter(
                    all.iter()
                        .filter(|it| !may_rest || it[0] != "overall")
                        .map(|it| (it[0].clone(), holds(&it[1]))),
                )
            });
            assert_eq!(
                after,
                before,
                "{}: {}",
                file.display(),
                serde_json::json!(project.document)
            );
        };
        compare(&project);
        for name in document.designs.keys().filter(|it| document.designs[*it].composite().is_some())
        {
            if project.document.designs[name].has_node("group") {
                project = ungrouped(&project, name, "group").unwrap_or(project);
            }
        }
        compare(&project);
    }
    assert!(count > 20, "{count}");
}

#[test]
fn what_would_change_its_meaning_is_refused_with_the_reason() {
    for (sample, design, names, reason) in [
        ("fuel", "In_Process", &["Seq_reader"][..], "also called by Seq_writer"),
        ("fuel", "ManualRefuel", &["A", "I"], "calls in a row"),
        ("battery", "Pack", &["relays"], "several operations"),
        ("philosophers", "Table", &["phil"], "several elements"),
        ("philosophers", "Fork", &["free"], "only the parts of a composite or of a system"),
    ] {
        let refusal = grouped(&Project::sample(sample), design, names).err().unwrap();
        assert!(refusal.contains(reason), "{refusal}");
    }
    assert!(
        ungrouped(&Project::sample("fuel"), "ManualRefuel", "EV")
            .err()
            .unwrap()
            .contains("has no parts")
    );
}

#[test]
fn an_ungrouped_design_stays_with_the_ranges_of_its_ports() {
    let run = |input: &str| json!({"run": {"inputs": {"x": input}}});
    let around = |input, inner: &str| {
        let composite = json!({"instances": {"part": {"design": inner}}, "channels": [{"from": "x", "to": "part.x"}]});
        json!({"operations": run(input), "implementation": {"composite": composite}})
    };
    let designs = json!({"Any": {"operations": run("int32")}, "Box": around("0..10", "Any"), "Top": around("0..99", "Box")});
    let project = Project::of(json!({"tenon": 1, "top": "Top", "designs": designs}));
    let flat = ungrouped(&project, "Top", "part").unwrap();
    assert_eq!(flat.document.designs["Box"], project.document.designs["Box"]);
}
