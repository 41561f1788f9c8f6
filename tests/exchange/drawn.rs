//! Random projects with what BIP2 has not: arrays, and guards and transfers that a broadcast shares.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::pick;

/// Its place `on` and its port `up` are keywords of BIP.
fn machine(rng: &mut Rng) -> Value {
    let mut transition = |(from, port)| {
        let actions = ["", "", "v = 1 - v", "if (v == first) v = 0; else v = HIGH;"];
        json!({"from": [from], "to": [pick(rng, &["on", "on", "off"])], "on": port,
            "guard": pick(rng, &["", "", "", "v == first", "v != HIGH"]), "action": pick(rng, &actions)})
    };
    let transitions =
        [("on", "p"), ("on", "up"), ("off", "up"), ("off", "own")].map(&mut transition);
    json!({"parameters": {"first": "0"}, "implementation": {"machine": {
        "data": {"v": {"type": pick(rng, &["0..1", "Level", "int"]), "initial": "first", "exported": true}},
        "ports": {"p": {"data": ["v"]}, "up": {"data": ["v"]}, "own": {"private": true}},
        "places": {"on": {"initial": true}, "off": {"entry": pick(rng, &["", "v = 1 - v"])}},
        "transitions": transitions}}})
}

/// An interaction of `single` and all of the array `c`.
fn broadcast(rng: &mut Rng, single: &str) -> Value {
    let [first, rest] =
        [[true, false], [true, false], [false, true], [true, true], [false, false]][rng.usize(..5)];
    let guards =
        ["", "", "s.v == 1", "c.v != s.v", "s.v < 2 && c.v == 0", "c[0].v == 1 || s.v == 0"];
    let transfers =
        ["", "c.v = s.v", "s.v = (s.v + c.v) % 2", "c[1].v = 1; s.v = 0", "if (c.v == 0) s.v = 1;"];
    let alone = json!({"ends": ["s"], "guard": pick(rng, &["", "s.v == 0"])});
    json!({
        "ends": [{"port": single, "as": "s", "trigger": first},
                 {"port": pick(rng, &["c[*].p", "c[*].up"]), "trigger": rest}],
        "guard": pick(rng, &guards), "transfer": pick(rng, &transfers),
        "cases": Vec::from_iter((first && rng.u8(..4) == 0).then_some(alone))})
}

/// An array of interactions between neighbours in `c`.
fn ring(rng: &mut Rng) -> Value {
    json!({
        "each": "j in 0..N-1",
        "ends": [{"port": "c[j].p", "as": "a", "trigger": rng.bool()}, {"port": "c[(j + 1) % N].up", "as": "b"}],
        "guard": pick(rng, &["", "a.v != b.v", "a.v == j % 2"]),
        "transfer": pick(rng, &["", "b.v = a.v", "a.v = j % 2"])})
}

/// A project whose root is `Top`.
pub fn project(rng: &mut Rng) -> Value {
    let rules = [
        json!({}),
        json!({"x": {"low": "ring", "high": "cast"}}),
        json!({"x": {"each": "j in 0..N-1, k in 0..N-1 where j < k", "low": "ring[j]", "high": "ring[k]", "guard": "c[j].v == 0"}}),
        json!({"x": {"low": "cast", "high": "*", "guard": "d.v == 1"}}),
    ];
    let row = json!({"parameters": {"N": "4"}, "implementation": {"system": {
        "instances": {"c": {"design": "A", "count": "N", "parameters": {"first": "i % 2"}}, "d": {"design": "B"}},
        "interactions": {"cast": broadcast(rng, "d.p"), "ring": ring(rng)},
        "priorities": rules[rng.usize(..rules.len())],
        "ports": {"any": [pick(rng, &["c[*].up", "d.up"])]}}}});
    let is_nested = rng.bool();
    let top = json!({"implementation": {"system": {
        "instances": {"row": {"design": "Row", "parameters": {"N": if is_nested { "2" } else { "3" }}}},
        "interactions": {"poke": {"ends": [{"port": "row.any"}], "transfer": pick(rng, &["", "row.v = 1"])}}}}});
    let mut designs = json!({"A": machine(rng), "B": machine(rng), "Row": row, "Top": top});
    if is_nested {
        let top = &mut designs["Top"]["implementation"]["system"];
        top["instances"]["e"] = json!({"design": "B"});
        top["interactions"]["tell"] = json!({
            "ends": [{"port": "e.p", "trigger": true}, {"port": "row.any"}],
            "guard": pick(rng, &["", "row.v == 0"]), "transfer": "row.v = e.v"});
    }
    json!({"tenon": 1, "top": "Top", "types": {"Level": {"enum": ["LOW", "HIGH"]}}, "designs": designs})
}
