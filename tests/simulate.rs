//! The token game, through the library and on the command line.

use serde_json::{Value, json};
use tenon_core::network::Cause;
use tenon_core::simulate::{Play, Simulator};
use tenon_lang::bip;

use crate::support::Folder;

/// A counter that a gate lets count to 2, by one of two transitions.
const COUNTER: &str = "package m
  port type P()
  connector type Two(P p, P q) define p q end
  atom type Counter() data int n = 0 export port P up(), down() place Low, High initial to Low
    on up from Low to Low provided (n < 2) do { n = n + 1; }
    on up from Low to High provided (n < 2) do { n = n + 10; }
    on down from High to Low end
  atom type Gate() export port P open(), shut() place A, B initial to A
    on open from A to A on shut from B to A end
  compound type Top() component Counter c() component Gate g()
    connector Two count(c.up, g.open) connector Two reset(c.down, g.shut) end
end";

fn simulator(text: &str, seed: u64) -> Simulator {
    let folder = Folder::with(&[("m.bip", text)]);
    let mut model = bip::model(&[folder.path("m.bip")], Some("Top")).expect("a model");
    let network = model.components.remove(0).network.expect("a network");
    Simulator::new(model.program, network, vec![], (seed, None)).expect("a start")
}

fn atom(members: &str) -> String {
    format!("package m port type P() extern function int read() atom type Top() {members} end end")
}

fn simulate(text: &str, options: &[&str]) -> (i32, Value) {
    let arguments = [&["simulate", "m.bip", "--top", "Top", "--json"], options].concat();
    let ended = Folder::with(&[("m.bip", text)]).run(&arguments);
    (ended.code, serde_json::from_str(&ended.stdout).unwrap_or(json!(ended.stderr)))
}

#[test]
fn a_chosen_move_is_made_and_can_be_taken_back() {
    let mut game = simulator(COUNTER, 0);
    let shown = |game: &Simulator| {
        let state = game.state(0);
        format!("{} {}", state.places[0], state.data[0].value)
    };
    assert_eq!((game.enabled(), &game.alternatives(0)[0].moves[..]), (vec![0], &[0, 1][..]));
    game.fire(0, &[(0, 0)]).unwrap();
    game.fire(0, &[(0, 1)]).unwrap();
    assert_eq!((shown(&game), game.failure()), ("High 11".into(), Some(game.network().deadlock)));
    game.go_to(1);
    assert_eq!((shown(&game), game.failure(), game.enabled()), ("Low 1".into(), None, vec![0]));
    game.go_to(2);
    assert_eq!(shown(&game), "High 11");
    game.go_to(0);
    game.fire(0, &[(0, 1)]).unwrap();
    assert_eq!((shown(&game), game.length()), ("High 10".into(), 1));
    let takers = &game.trace().steps[1].takers;
    let takers: Vec<_> = takers.iter().map(|it| (&*it.part, &*it.port, it.made)).collect();
    assert_eq!(takers, [("c", "up", 1), ("g", "open", 0)]);
}

#[test]
fn each_kind_of_blocker_is_told_apart() {
    let system = "package m port type P()
      connector type One(P p) define p end
      connector type Shut(P p) define p on p provided (false || 1 > 2) end
      port type V(int v) connector type Big(V p) define p on p provided (p.v > 5) end
      atom type T() data int x = 0 export port P far(), shy(), low(), high() export port V v(x)
        place A, B initial to A on far from B to A on shy from A to A provided (x > 0)
        on low from A to A on high from A to A on v from A to A priority own low < high end
      compound type Top() component T t()
        connector One far(t.far), shy(t.shy), low(t.low), less(t.high), more(t.high)
        connector Big big(t.v) priority outer less:* < more:* end end";
    let game = simulator(system, 0);
    let mut causes: Vec<_> = (0..game.network().actions.len())
        .filter_map(|it| game.blocked(it))
        .map(|it| (it.action, it.blockers[0].cause, it.blockers[0].part.is_some()))
        .collect();
    causes.sort();
    let expected = [
        ("big", Cause::Guard, false),
        ("far", Cause::Place, true),
        ("less", Cause::Priority, false),
        ("low", Cause::Priority, true),
        ("shy", Cause::Guard, true),
    ];
    assert_eq!(causes, expected.map(|(name, cause, is_part)| (name.to_owned(), cause, is_part)));
}

#[test]
fn a_trace_is_followed_with_its_choices_to_any_step() {
    let system = atom(
        "data int x = read() port P p() place A, B initial to A on p from A to B \
         internal from B to A do { x = x + read(); } internal from B to A do { x = 2 * x; }",
    );
    let (mut first, mut second) = (simulator(&system, 1), simulator(&system, 2));
    (0..20).for_each(|_| assert_eq!(first.fire_at_random(), Ok(Some(0))));
    assert!(second.follow(first.trace()));
    second.go_to(7);
    first.go_to(7);
    assert_eq!((second.position(), second.state(0)), (7, first.state(0)));
    assert_eq!(second.trace(), first.trace());
    assert!(!simulator(COUNTER, 0).follow(first.trace()));
}

#[test]
fn a_deadlock_is_explained_by_both_commands() {
    let (code, run) = simulate(COUNTER, &["--steps", "9"]);
    assert_eq!((code, &run["outcome"]), (1, &json!("deadlock")));
    assert_eq!(run["trace"]["steps"][1]["ports"], json!({"c": "up", "g": "open"}));
    // The invariant fails on the way to the deadlock.
    let text = COUNTER.replace("High to Low end", "High to Low invariant i provided (n > 0) end");
    let folder = Folder::with(&[("m.bip", &text)]);
    let verified = folder.verify(&["m.bip", "--kind", "deadlock"]);
    let blocked = &verified.checks()[0]["trace"]["blocked"];
    assert_eq!(blocked[0]["reason"], "c is at High and has no up there");
    assert_eq!(blocked[1]["blockers"][0]["part"]["name"], "g");
    let told = "reset cannot fire: g is at A and has no shut there";
    assert!(folder.run(&["verify", "m.bip"]).stdout.contains(told));
}

#[test]
fn the_only_system_of_a_file_needs_no_name() {
    let ended = Folder::with(&[("m.bip", COUNTER)]).run(&["simulate", "m.bip", "--steps", "9"]);
    assert!(ended.code == 1 && ended.stdout.contains("deadlock after"), "{ended:?}");
}

#[test]
fn named_interactions_fire_in_order() {
    let system = atom("port P p(), q() place A, B initial to A on p from A to B on q from B to A");
    let (code, run) = simulate(&system, &["--fire", "Top.p", "--fire", "Top.q", "--fire", "Top.p"]);
    assert_eq!((code, &run["fired"], &run["enabled"]), (0, &json!(3), &json!(["Top.q"])));
    for (name, message) in [("Top.q", "Top is at A and has no q"), ("r", "enabled here: Top.p")] {
        let (code, error) = simulate(&system, &["--fire", name]);
        assert!(code == 2 && error.to_string().contains(message), "{error}");
    }
}

#[test]
fn a_run_ends_at_a_failed_check_and_refuses_an_endless_step() {
    let counting = |rest: &str| {
        atom(&format!("data int x = 3, y port P p() place A initial to A on p from A to A {rest}"))
    };
    for (rest, kind) in [
        ("do { x = x - 1; y = 6 / x; }", "runtime"),
        ("do { x = x - 1; } invariant positive provided (x > 0)", "assertion"),
    ] {
        let (code, run) = simulate(&counting(rest), &[]);
        assert_eq!((code, &run["fired"], &run["failure"]["kind"]), (1, &json!(3), &json!(kind)));
    }
    let (code, error) =
        simulate(&counting("do { x = 0; } internal from A to A provided (x < 1)"), &[]);
    assert!(code == 2 && error.to_string().contains("do not end"), "{error}");
}

/// A machine that asks an oracle at each step, and visits `out` only when the answer is true.
fn asking(oracle: &str, post: &str) -> Folder {
    let mut design = json!({"operations": {"ask": {
        "outputs": {"return": "bool"}, "contracts": {"c": {"post": post}}}}});
    if !oracle.is_empty() {
        design["implementation"] = json!({"c": {"sources": ["oracle.c"]}});
    }
    let asker = json!({"implementation": {"machine": {
        "data": {"yes": {"type": "bool", "initial": "false"}},
        "instances": {"oracle": {"design": "Oracle"}},
        "ports": {"ask": {"private": true}, "out": {}}, "places": {"on": {"initial": true}},
        "transitions": [
            {"from": ["on"], "to": ["on"], "on": "ask", "action": "yes = oracle.ask();"},
            {"from": ["on"], "to": ["on"], "on": "out", "guard": "yes"}]}}});
    let host = json!({"implementation": {"machine": {
        "ports": {"p": {}}, "places": {"on": {"initial": true}},
        "transitions": [{"from": ["on"], "to": ["on"], "on": "p"}]}}});
    let top = json!({"implementation": {"system": {
        "instances": {"a": {"design": "Asker"}, "h": {"design": "Host"}},
        "interactions": {"visit": {"ends": [{"port": "a.out"}, {"port": "h.p"}]}}}}});
    let designs = json!({"Oracle": design, "Asker": asker, "Host": host, "Top": top});
    let text = json!({"tenon": 1, "top": "Top", "designs": designs}).to_string();
    Folder::with(&[("p.tenon", &text), ("oracle.c", oracle)])
}

#[test]
fn an_operation_runs_its_code_or_else_gives_what_its_contracts_allow() {
    let run = |oracle, post| {
        asking(oracle, post).run(&["simulate", "p.tenon", "--fire", "a.ask", "--fire", "visit"])
    };
    assert_eq!(run("_Bool ask(void) { return 1; }", "true").code, 0);
    assert_eq!(run("", "return").code, 0);
    assert!(run("", "!return").stderr.contains("its guard on out is false"));
    assert!(run("", "false").stderr.contains("a.ask cannot be simulated: no values"));
}

#[test]
fn what_only_a_contract_allows_is_no_way_to_move_again() {
    let verdict = |oracle, option, id| {
        asking(oracle, "true").verify(&["p.tenon", option]).check(id)["verdict"].clone()
    };
    let (never, flipping) =
        ("_Bool ask(void) { return 0; }", "_Bool last; _Bool ask(void) { return last = !last; }");
    assert_eq!(verdict(never, "--progress", "Top/progress"), "refuted");
    assert_eq!(verdict(never, "--strict", "Top/deadlock"), "refuted");
    assert_eq!(verdict(flipping, "--progress", "Top/progress"), "proved");
    let counting = "static int n; _Bool ask(void) { n = (n + 1) % 3; return 0; }";
    assert_eq!(verdict(counting, "--strict", "Top/deadlock"), "proved");
}
