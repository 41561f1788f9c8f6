//! What holds of every drawing: of random designs of each kind and size, and of the samples.

use std::path::Path;

use egui::emath::{Pos2, Rect};
use serde_json::{Map, Value, json};
use tenon_project::store;

use super::network_tests::{lanes, machine, system};
use super::tests::{numbers, tangle};
use super::*;

fn drawn(document: &Document, design: &str) -> Diagram {
    draw(document, design, true, &|_| None).unwrap()
}

/// The first two of `rects` that overlap.
fn overlap(mut rects: Vec<Rect>) -> Option<[Rect; 2]> {
    rects.sort_by(|a, b| a.left().total_cmp(&b.left()));
    rects.iter().enumerate().find_map(|(index, &rect)| {
        let mut near = rects[index + 1..].iter().take_while(|it| it.left() < rect.right());
        Some([rect, *near.find(|it| it.intersects(rect))?])
    })
}

/// The first line that enters a box. It may end under a rounded outline.
fn crossing(diagram: &Diagram) -> Option<(&str, Pos2)> {
    let boxes: Vec<_> = diagram.boxes.values().map(|it| it.shrink(7.0)).collect();
    diagram.parts.iter().find_map(|part| {
        let lines = part.figures.iter().filter_map(|it| match it {
            Figure::Curve(points) | Figure::Line(points) => Some(points),
            _ => None,
        });
        lines.flat_map(|it| it.windows(2)).find_map(|ends| {
            let (area, count) = (Rect::from_points(ends), ends[0].distance(ends[1]) / 4.0 + 1.0);
            boxes.iter().filter(|it| it.intersects(area)).find_map(|rect| {
                let mut along =
                    (0..count as usize).map(|it| ends[0].lerp(ends[1], it as f32 / count));
                Some((&*part.label, along.find(|it| rect.contains(*it))?))
            })
        })
    })
}

#[track_caller]
fn assert_tidy(diagram: &Diagram, name: &str) {
    let figures = diagram.parts.iter().flat_map(|it| &it.figures);
    let texts = figures.filter(|it| matches!(it, Figure::Text(..))).map(Figure::bounds);
    assert_eq!(overlap(texts.collect()), None, "labels of {name}");
    assert_eq!(overlap(diagram.boxes.values().copied().collect()), None, "boxes of {name}");
    assert_eq!(crossing(diagram), None, "lines of {name}");
}

fn each_kind(seed: usize) -> [(&'static str, Document); 4] {
    let (composite, lanes) = (tangle(seed), lanes(seed));
    [
        ("composite", composite),
        ("machine", machine(seed)),
        ("system", system(seed, 10)),
        ("lanes", lanes),
    ]
}

#[test]
fn automatic_layouts_are_tidy() {
    for seed in 0..150 {
        for (kind, document) in each_kind(seed) {
            assert_tidy(&drawn(&document, "Top"), &format!("{kind} {seed}"));
        }
    }
}

#[test]
fn the_samples_are_tidy() {
    let samples = Path::new(env!("CARGO_MANIFEST_DIR")).join("../samples");
    let folders = samples.read_dir().unwrap().flat_map(|it| it.unwrap().path().read_dir().unwrap());
    let files = folders.map(|it| it.unwrap().path());
    let mut count = 0;
    for file in files.filter(|it| it.extension().is_some_and(|it| it == "tenon")) {
        let stored = store::load(&file).unwrap();
        for document in [Document { layout: Default::default(), ..stored.clone() }, stored] {
            for design in document.designs.keys() {
                assert_tidy(&drawn(&document, design), &format!("{design} in {}", file.display()));
                count += 1;
            }
        }
    }
    assert!(count > 50);
}

#[test]
fn lines_go_round_boxes_that_the_user_has_scattered() {
    for seed in 0..60 {
        for (kind, mut document) in each_kind(seed) {
            let (mut below, mut taken) = (numbers(seed), Vec::<Rect>::new());
            for (element, rect) in drawn(&document, "Top").boxes {
                let spots = std::iter::repeat_with(|| [below(2600) as i32, below(1800) as i32]);
                let area = |at: [i32; 2]| {
                    Rect::from_center_size(at.map(|it| it as f32).into(), rect.size())
                };
                // Pins may change their side, and their box its size with that.
                let is_free =
                    |at: &_| !taken.iter().any(|it| it.expand(130.0).intersects(area(*at)));
                let at = spots.into_iter().find(is_free).unwrap();
                taken.push(area(at));
                let name = element.box_name().unwrap().into_owned();
                document.lay_out("Top", |it| it.centres.insert(name, at));
            }
            assert_eq!(crossing(&drawn(&document, "Top")), None, "{kind} {seed}");
        }
    }
}

/// Designs of `count` parts, in which each part is joined to its `partner`.
fn large(count: usize, partner: impl Fn(usize) -> usize) -> Document {
    let table = |entry: &dyn Fn(usize) -> (String, Value)| Map::from_iter((0..count).map(entry));
    let list = |entry: &dyn Fn(usize) -> Value| Vec::from_iter((0..count).map(entry));
    let instances =
        |designs: [&str; 2]| table(&|it| (format!("p{it}"), json!({"design": designs[it % 2]})));
    let lines =
        list(&|it| json!({"from": format!("p{it}.y"), "to": format!("p{}.x", partner(it))}));
    let ends = |it| json!([{"port": format!("p{it}.a")}, {"port": format!("p{}.b", partner(it))}]);
    let ports = json!({"inputs": {"x": "bool"}, "outputs": {"y": "bool"}});
    let calls = list(&|it| json!({"target": format!("p{it}")}));
    let designs = json!({
        "Called": {"operations": {"run": ports}},
        "Hardware": ports,
        "Software": {"implementation": {"machine": {"data": {"x": {"input": true}, "y": {"exported": true}}}}},
        "Atom": {"implementation": {"machine": {"ports": {"a": {}, "b": {}}}}},
        "Composite": {"implementation": {"composite": {"instances": instances(["Called"; 2]),
            "connectors": {"All": {"kind": "pipe", "children": calls}}, "channels": lines}}},
        "System": {"implementation": {"system": {"instances": instances(["Atom"; 2]),
            "interactions": table(&|it| (format!("x{it}"), json!({"ends": ends(it)})))}}},
        "Lanes": {"implementation": {"system": {"instances": instances(["Hardware", "Software"]), "wires": lines}}},
        "Machine": {"implementation": {"machine": {"places": table(&|it| (format!("p{it}"), json!({}))),
            "transitions": list(&|it| json!({"from": [format!("p{it}")], "to": [format!("p{}", partner(it))]}))}}},
    });
    serde_json::from_value(json!({"tenon": 1, "designs": designs})).unwrap()
}

#[test]
fn large_layouts_are_tidy_and_suit_a_window() {
    const COUNT: usize = 300;
    type Partner = fn(usize) -> usize;
    let shapes: [(_, Partner); 4] = [
        ("ring", |it| (it + 1) % COUNT),
        ("star", |_| 0),
        ("pairs", |it| it ^ 1),
        ("tangle", |it| (it * it + 7 * it + 3) % COUNT),
    ];
    for (shape, partner) in shapes {
        let document = large(COUNT, partner);
        for design in ["Composite", "System", "Lanes", "Machine"] {
            let diagram = drawn(&document, design);
            let (aspect, name) = (diagram.bounds.aspect_ratio(), format!("{design} as a {shape}"));
            assert!((0.5..4.0).contains(&aspect), "{name} has the aspect {aspect}");
            assert_tidy(&diagram, &name);
        }
    }
}
