//! Seeded random edits of every sample.

use fastrand::Rng;
use serde_json::{Value, json};
use tenon_core::source::Place;
use tenon_project::document::{ConnectorKind, Document};
use tenon_project::edit::{self, Assembly, Edit, History, Sketch, Subject, dangling, place};
use tenon_project::repository::{self, Home};
use tenon_project::store;

use super::{Project, projects};

/// The tables whose entries have names that the user gives.
const NAMED: [&str; 27] = [
    "designs",
    "types",
    "constants",
    "record",
    "enum",
    "parameters",
    "state",
    "predicates",
    "invariants",
    "operations",
    "inputs",
    "outputs",
    "requires",
    "contracts",
    "assumptions",
    "guarantees",
    "instances",
    "connectors",
    "data",
    "ports",
    "receives",
    "sends",
    "fields",
    "places",
    "priorities",
    "interactions",
    "pins",
];

/// Every place in the meaning of `document`, with its value.
fn places(document: &Document) -> Vec<(Place, Value)> {
    let (mut found, mut pending) = (vec![], vec![(Place::default(), json!(document))]);
    while let Some((place, value)) = pending.pop() {
        match &value {
            Value::Object(all) => {
                pending.extend(all.iter().map(|it| (place.child(it.0), it.1.clone())))
            }
            Value::Array(all) => {
                pending.extend(all.iter().enumerate().map(|it| (place.child(it.0), it.1.clone())))
            }
            _ => {}
        }
        if place.keys.len() > 1 && place.keys[0] != "layout" {
            found.push((place, value));
        }
    }
    found
}

fn named(document: &Document) -> Vec<Place> {
    let is_named = |place: &Place| match place::keys(place)[..] {
        // These are the parameters of another design, and those of a predicate.
        [.., "instances", _, "parameters", _] | [.., "predicates", _, "parameters", _] => false,
        [.., "bridge", _, _] => true,
        // A thing may have the name of a table.
        [.., outer, _, _] if NAMED.contains(&outer) => false,
        [.., table, name] => {
            NAMED.contains(&table) && (table == "enum" || name.parse::<usize>().is_err())
        }
        _ => false,
    };
    let is_key = |place: &Place| !NAMED.contains(&&*place.keys[place.keys.len() - 1]);
    places(document).into_iter().map(|it| it.0).filter(|it| is_named(it) && is_key(it)).collect()
}

fn drawn(document: &Document) -> Vec<Place> {
    let is_drawn = |it: &Place| {
        Subject::of(it).place() == *it && it.keys.get(2).is_some_and(|it| it == "implementation")
    };
    places(document).into_iter().map(|it| it.0).filter(is_drawn).collect()
}

/// One edit of any kind, which may be refused.
fn edit_at_random(
    rng: &mut Rng,
    project: &Project,
    document: &mut Document,
) -> Option<Result<(), String>> {
    let (place, value) = rng.choice(places(document))?;
    let [design, other] = [(); 2].map(|()| rng.choice(document.designs.keys().cloned()));
    let (design, other) = (design?, other?);
    let mut some = drawn(document);
    some.retain(|it| it.keys[1] == design && rng.u8(..4) == 0);
    let home = Home { folder: &project.options.folder, name: "project" };
    let assemble = |assembly| Edit::Assemble(design.clone(), assembly);
    let edit = match rng.u8(..14) {
        0 if value.is_string() => Edit::Set(place, json!("x + é")),
        0 | 1 => Edit::Remove(place),
        2 => Edit::Rename(
            rng.choice(named(document))?,
            rng.choice(["x", "Fresh", "run", "a b"])?.into(),
        ),
        3 => Edit::Reorder(place, rng.usize(..3)),
        4 => assemble(Assembly::AddInstance(other)),
        5 => assemble(Assembly::AddConnector(rng.choice(ConnectorKind::ALL)?)),
        6 => assemble(rng.choice([Assembly::ExposePins, Assembly::ProposeChannels])?),
        7 => {
            return Some(
                edit::sketch(
                    document,
                    &design,
                    &rng.choice([Sketch::Place, Sketch::Instance(other)])?,
                )
                .map(drop),
            );
        }
        8 => return Some(edit::remove(document, &some)),
        9 | 10 => {
            let into = rng.choice([&design, &other])?;
            let copied = repository::copy(document, home, &some);
            return Some(
                copied.and_then(|it| repository::paste(document, home, into, &it)).map(drop),
            );
        }
        11 => {
            return Some(
                edit::group(document, &project.options, &some[..some.len().min(2)]).map(drop),
            );
        }
        12 => return Some(edit::ungroup(document, &project.options, some.first()?).map(drop)),
        _ => {
            return Some(
                edit::replace_design(document, &|_| None, some.first()?, &other).map(drop),
            );
        }
    };
    Some(edit::apply(document, &edit))
}

#[test]
fn random_edits_save_as_they_are_and_undo_to_the_same_bytes() {
    let (mut rng, mut applied) = (Rng::with_seed(6), 0);
    for file in projects() {
        let project = Project::at(&file);
        let mut history = History::new(project.document.clone());
        for _ in 0..40 {
            let mut document = Document::clone(history.current());
            if edit_at_random(&mut rng, &project, &mut document) == Some(Ok(())) {
                let text = store::to_text(&document);
                let opened = store::parse(&text, &file).unwrap();
                assert!(opened == document && store::to_text(&opened) == text, "{text}");
                history.commit(document, rng.choice([None, Some(1)]).flatten());
                assert_eq!(store::to_text(history.current()), text);
                applied += 1;
            }
        }
        let last = store::to_text(history.current());
        (0..40).for_each(|_| history.undo());
        assert_eq!(store::to_text(history.current()), store::to_text(&project.document));
        (0..40).for_each(|_| history.redo());
        assert_eq!(store::to_text(history.current()), last);
    }
    assert!(applied > 200, "{applied}");
}

#[test]
fn moving_things_changes_no_key() {
    let mut rng = Rng::with_seed(7);
    for file in projects() {
        let before = Project::at(&file);
        let mut after = before.clone();
        for place in drawn(&before.document) {
            let at = [rng.i32(..), rng.i32(..)];
            after
                .document
                .lay_out(&place.keys[1], |it| it.centres.insert(place.keys[5].clone(), at));
        }
        assert!(edit::same_meaning(&before.document, &after.document));
        after.document = store::parse(&store::to_text(&after.document), &file).unwrap();
        assert_eq!(after.keys().unwrap(), before.keys().unwrap(), "{}", file.display());
    }
}

#[test]
fn renaming_everything_changes_no_key_and_makes_no_problem() {
    let mut rng = Rng::with_seed(8);
    for file in projects() {
        let mut project = Project::at(&file);
        let (keys, count) = (project.keys().unwrap(), named(&project.document).len());
        let sources = project.document.designs.values().flat_map(|it| it.sources());
        let sources = String::from_iter(
            sources.map(|it| std::fs::read_to_string(project.options.folder.join(it)).unwrap()),
        );
        let mut order = Vec::from_iter(0..count);
        rng.shuffle(&mut order);
        let mut states = vec![];
        for index in order {
            let place = named(&project.document).swap_remove(index);
            let (table, name) =
                (&place.keys[place.keys.len() - 2], &place.keys[place.keys.len() - 1]);
            // A source has to be edited along with a name that it shares.
            let can_share = matches!(
                &**table,
                "inputs" | "outputs" | "state" | "parameters" | "operations" | "record" | "enum"
            );
            if !can_share
                || !sources.contains(name.as_str())
                    && (table != "enum" || sources.is_empty())
                    && name != "step"
            {
                let renamed = edit::apply(
                    &mut project.document,
                    &Edit::Rename(place.clone(), format!("fresh{index}")),
                );
                // An aggregator makes names of its own from those of instances and operations.
                assert!(
                    renamed.is_ok() || file.ends_with("aggregator.tenon"),
                    "{place:?}: {renamed:?}"
                );
                match renamed {
                    Ok(()) => states.push((place, project.clone())),
                    Err(_) => {
                        project =
                            states.last().map_or_else(|| Project::at(&file), |it| it.1.clone())
                    }
                }
            }
        }
        if project.keys().as_ref() != Ok(&keys) {
            let (place, first) =
                &states[states.partition_point(|it| it.1.keys().as_ref() == Ok(&keys))];
            panic!("{}: {:?}: {:?}", file.display(), place.keys, first.keys().err());
        }
    }
}

#[test]
fn deleting_leaves_nothing_dangling() {
    let mut rng = Rng::with_seed(9);
    for file in projects() {
        let before = Project::at(&file).document;
        assert_eq!(dangling(&before), [], "{}", file.display());
        let mut all = [named(&before), drawn(&before)].concat();
        for _ in 0..30 {
            rng.shuffle(&mut all);
            let (mut after, gone) = (before.clone(), &all[..rng.usize(1..4).min(all.len())]);
            edit::remove(&mut after, gone).unwrap();
            assert_eq!(dangling(&after), [], "{}: {gone:?}", file.display());
            for (name, design) in &after.designs {
                let is_gone = |path: &str| {
                    let owner = tenon_project::document::owner_and_member(path).0;
                    before.designs[name].has_node(owner) && !design.has_node(owner)
                };
                let channels = design
                    .composite()
                    .into_iter()
                    .flat_map(|it| &it.channels)
                    .flat_map(|it| [&it.from, &it.to]);
                let wires = design
                    .system()
                    .into_iter()
                    .flat_map(|it| &it.wires)
                    .flat_map(|it| [&it.from, &it.to]);
                let placed = after.layout.get(name).into_iter().flat_map(|it| it.centres.keys());
                assert!(!channels.chain(wires).chain(placed).any(|it| is_gone(it)), "{gone:?}");
            }
        }
    }
}
