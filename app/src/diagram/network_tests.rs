//! The drawings of machines and systems.

use egui::emath::Rect;
use serde_json::{Value, json};

use super::tests::numbers;
use super::*;

fn document(designs: Value) -> Document {
    serde_json::from_value(json!({"tenon": 1, "designs": designs})).unwrap()
}

/// A machine with loops, parallel transitions, forks and joins, and labels of many sizes.
pub fn machine(seed: usize) -> Document {
    let mut below = numbers(seed);
    let count = 1 + below(9);
    let places: Value =
        (0..count).map(|it| (format!("p{it}"), json!({"initial": it == 0}))).collect();
    let transitions: Vec<_> = (0..below(3 * count + 2))
        .map(|_| {
            let [from, to] = [1 + below(8) / 7, 1 + below(8) / 7]
                .map(|many| (0..many).map(|_| format!("p{}", below(count))).collect::<Vec<_>>());
            json!({"from": from, "to": to, "on": "port".repeat(below(4)),
                "guard": "x < 1 && ".repeat(below(3)), "action": "x = x + 1; ".repeat(below(3))})
        })
        .collect();
    let machine = json!({"data": {"x": {}}, "places": places, "transitions": transitions});
    document(json!({"Top": {"implementation": {"machine": machine}}}))
}

/// A system of up to `size` instances, with arrays, triggers, nested interactions and exports.
pub fn system(seed: usize, size: usize) -> Document {
    let mut below = numbers(seed);
    let count = 1 + below(size);
    let instance = |it| {
        let name = format!("part{it}");
        (
            name,
            json!({"design": (["Small", "AMuchWiderDesign"][it % 2]), "count": (["", "", "N"][it % 3])}),
        )
    };
    let instances: Value = (0..count).map(instance).collect();
    let mut interactions = json!({});
    for index in 0..below(2 * count + 2) {
        let ends: Vec<_> = (0..1 + below(4))
            .map(|_| {
                let (part, port) = (below(count), ["a", "b", "c"][below(3)]);
                let own = format!("part{part}{}.{port}", ["", "", "[(i + 1) % N]"][part % 3]);
                let port =
                    if index > 0 && below(6) == 0 { format!("x{}.all", below(index)) } else { own };
                json!({"port": port, "trigger": below(5) == 0})
            })
            .collect();
        let guard = "n > 0 && ".repeat(below(3));
        interactions[format!("x{index}")] =
            json!({"ends": ends, "guard": guard, "export": {"port": "all"}});
    }
    let system = json!({"instances": instances, "interactions": interactions,
        "ports": {"part0": ["part0.a"]}, "priorities": {"rule": {"low": "x0", "high": "*"}}});
    let part = json!({"implementation": {"machine": {"ports": {"a": {}, "b": {}, "c": {}}}}});
    document(
        json!({"Small": part, "AMuchWiderDesign": part, "Top": {"implementation": {"system": system}}}),
    )
}

fn boxes(diagram: &Diagram) -> Vec<(&Element, Rect)> {
    let parts = diagram.parts.iter().filter(|it| it.element.box_name().is_some());
    parts.filter_map(|it| Some((&it.element, it.body()?))).collect()
}

#[track_caller]
fn assert_apart(rects: &[Rect], seed: usize) {
    for (index, rect) in rects.iter().enumerate() {
        assert!(
            rect.is_finite() && !rects[..index].iter().any(|it| it.intersects(*rect)),
            "seed {seed}"
        );
    }
}

fn figures(diagram: &Diagram, is_wanted: impl Fn(&Figure) -> bool) -> Vec<Rect> {
    diagram
        .parts
        .iter()
        .flat_map(|it| &it.figures)
        .filter(|it| is_wanted(it))
        .map(Figure::bounds)
        .collect()
}

#[test]
fn no_label_of_a_machine_overlaps_another_or_a_place() {
    for seed in 0..150 {
        let diagram = draw(&machine(seed), "Top", true, &|_| None).unwrap();
        let mut rects = figures(&diagram, |it| matches!(it, Figure::Plate(_)));
        rects.extend(boxes(&diagram).iter().map(|it| it.1));
        assert_apart(&rects, seed);
    }
}

#[test]
fn labels_keep_apart_even_where_all_places_are_put_on_one_spot() {
    for seed in 0..30 {
        let mut document = machine(seed);
        let centres = draw(&document, "Top", true, &|_| None).unwrap().centres;
        let heaped = centres.into_keys().map(|name| (name, [0, 0])).collect();
        document.lay_out("Top", |it| it.centres = heaped);
        let diagram = draw(&document, "Top", true, &|_| None).unwrap();
        assert_apart(&figures(&diagram, |it| matches!(it, Figure::Plate(_))), seed);
    }
}

#[test]
fn pinning_the_automatic_positions_moves_nothing() {
    for mut document in (0..20).flat_map(|seed| [machine(seed), system(seed, 10)]) {
        let automatic = draw(&document, "Top", true, &|_| None).unwrap();
        document.lay_out("Top", |it| it.centres = automatic.centres.clone());
        assert!(draw(&document, "Top", true, &|_| None).unwrap() == automatic);
    }
}

#[test]
fn names_that_do_not_exist_are_drawn() {
    let transitions = json!([{"from": ["gone"], "to": ["gone"]}, {}, {"from": ["a"], "to": []}]);
    let ends = json!([{"port": "gone.p"}, {"port": "m.gone"}, {"port": "]["}, {"port": "x.p"}, {}]);
    let system = json!({"instances": {"m": {"design": "M"}, "n": {"design": "Gone"}},
        "interactions": {"x": {"ends": ends}, "m": {}}, "ports": {"p": [], "q": ["gone.p"]}});
    let machine = json!({"places": {"a": {}}, "transitions": transitions});
    let document = document(
        json!({"M": {"implementation": {"machine": machine}}, "S": {"implementation": {"system": system}}}),
    );
    for (design, boxes) in [("M", 1), ("S", 5)] {
        let diagram = draw(&document, design, true, &|_| None).unwrap();
        assert!(diagram.bounds.is_finite());
        assert_eq!(diagram.centres.len(), boxes);
    }
}

/// Hardware, bridges and software, with wires between any two.
pub fn lanes(seed: usize) -> Document {
    let mut below = numbers(seed);
    let lanes: Vec<_> = (0..9).map(|it| if it < 3 { it } else { below(3) }).collect();
    let design = |lane: usize| json!({"design": (["Hardware", "Bridge", "Software"][lane])});
    let instances: serde_json::Map<_, _> = (lanes.iter().enumerate())
        .map(|(at, &lane)| ("x".repeat(1 + 2 * at), design(lane)))
        .collect();
    let ends: Vec<_> = (0..25).map(|_| [below(9), below(9), below(3), below(3)]).collect();
    let wire = |[from, to, output, input]: [usize; 4]| {
        let [from, to] = [from, to].map(|it| "x".repeat(1 + 2 * it));
        let [given, taken] = [input, output].map(|it| ["", "[i]", "[(i + 1) % N]"][it]);
        json!({"from": format!("{from}{given}.out{output}"), "to": format!("{to}{taken}.in{input}")})
    };
    let system = json!({"instances": instances, "wires": Vec::from_iter(ends.into_iter().map(wire)), "pins": {"outer": "x.out0"}});
    document(json!({
        "Hardware": {"inputs": {"in0": "bool", "spare": "bool"}},
        "Bridge": {"implementation": {"bridge": {"to_hardware": {"out0": {"from": "in0"}}}}},
        "Software": {"implementation": {"machine": {"sends": {"out1": {}}}}},
        "Top": {"implementation": {"system": system}},
    }))
}

#[test]
fn lanes_hold_their_instances() {
    for seed in 0..100 {
        let diagram = draw(&lanes(seed), "Top", true, &|_| None).unwrap();
        let boxes = boxes(&diagram);
        let [hardware, software] = [0, 1].map(|it| diagram.parts[it].bounds);
        let [first, bridge, last] = [0, 1, 2].map(|it| boxes[it].1);
        assert!(hardware.contains_rect(first) && software.contains_rect(last), "seed {seed}");
        assert!(hardware.intersects(bridge) && software.intersects(bridge), "seed {seed}");
    }
}
