//! What is checked and what is assumed.

use tenon_core::program::{Sense, Statement};

use super::{model, run};

/// How a run ends while the input `x` takes the values `x`.
fn end(text: &str, x: &[i64]) -> String {
    run(text, x.len(), &[("x", x)]).end
}

/// The clauses that a step of the last component assumes and checks, in order.
fn clauses(text: &str) -> Vec<String> {
    let model = model(text);
    let (program, step) = (&model.program, model.components.last().unwrap().step.unwrap());
    let describe = |statement: &Statement| match *statement {
        Statement::Given(id, _) => Some(format!("{:?} {}", program[id].standing, program[id].name)),
        Statement::Check(id) => {
            let sense = if program[id].sense == Sense::Violable { " reached" } else { "" };
            Some(format!("{} {}{sense}", program[id].kind.name(), program[id].name))
        }
        _ => None,
    };
    program[step].body.as_ref().unwrap().statements().filter_map(describe).collect()
}

#[test]
fn every_spelling_of_a_property_is_a_check() {
    for property in [
        "--%PROPERTY ok;\n",
        "--!PROPERTY : ok;\n",
        "(*%PROPERTY ok; *)",
        "-- a lone carriage return ends a comment\r// this too\r--%PROPERTY ok;",
        "/*!PROPERTY: ok; */",
        "check invariant \"ok\" x < 3;",
        "--%IVC ok, x;\n --%REALIZABLE x;\n check ok; -- %PROPERTY false;\n",
    ] {
        let text = format!("node n(x: int) returns (ok: bool); let ok = x < 3; {property} tel");
        assert_eq!(end(&text, &[2, 3]), "1: ok", "{property}");
    }
    for contract in ["--@ requires x > 0;\n--@ ensures ok;\n", "(*@ requires x > 0; ensures ok; *)"]
    {
        let text = format!("{contract} node n(x: int) returns (ok: bool); let ok = x < 3; tel");
        assert_eq!(end(&text, &[0]), "0: discarded");
        assert!(end(&text, &[3]).starts_with("0: guarantee@a.lus:"));
    }
}

#[test]
fn all_assumptions_come_before_any_check() {
    let text = "node imported sensor(x: subrange [0, 9] of int) returns (y: int);
        (*@contract assume \"A\" x > 0; guarantee \"G\" y > 0; *)
        node n(x: int | x < 5) returns (y: subrange [1, *] of int);
        (*@contract assume \"own\" x > 1; mode low (require x < 3; ensure \"E\" y > 0;); *)
        let check \"P\" y > 0 provided x = 2; check reachable \"R\" y = 4; y = sensor(x); assert \"S\" y < 9; tel";
    let expected = [
        "Open own",
        "Open range:x",
        "Open sensor@5:76.G",
        "Open S",
        "contract sensor@5:76.A",
        "range sensor@5:76.range:x",
        "assertion P",
        "assertion P:provided reached",
        "temporal R reached",
        "contract modes",
        "contract mode:low reached",
        "contract low.E",
        "range range:y",
    ];
    assert_eq!(clauses(text), expected);
}

#[test]
fn a_range_is_assumed_of_inputs_and_proved_of_all_else() {
    let text = "type small = subrange [0, 5] of int; type pair = struct { a: small; b: small^2 };
        node n(x: small) returns (p: pair); var open: small; let p = pair { a = 0; b = [x, x + 1] }; tel";
    assert_eq!(end(text, &[4, 5]), "1: range:p");
    assert_eq!(end(text, &[6]), "0: BadChoice");
    assert_eq!(run(text, 1, &[("open", &[6])]).end, "0: range:open");
}

#[test]
fn a_call_claims_nothing_in_the_steps_that_skip_it() {
    let text =
        "node positive(x: int) returns (y: int); let y = x; assert x <> 0; check \"P\" x > 5; tel
        node n(x: int) returns (y: int); let y = condact(x > 0, positive(x), 0); tel";
    assert_eq!(end(text, &[0, -1, 6, 5]), "3: positive@2:65.P");
}

#[test]
fn a_node_without_a_body_promises_nothing_once_it_is_misused() {
    let text = "node imported f(x: int) returns (y: int); (*@contract assume \"A\" x > 0; guarantee false; *)
        node n(x: int) returns (y: int); let y = f(x); tel";
    assert_eq!(end(text, &[1]), "0: discarded");
    assert_eq!(end(text, &[0]), "0: f@2:50.A");
}

#[test]
fn modes_are_exhaustive_and_can_be_named_before_they_are_declared() {
    let text = "contract sign(v: int) returns (w: int);
        let mode negative (require v < 0; ensure \"E\" w > -5;); tel
        node n(x: int) returns (y: int);
        (*@contract
          mode other (require not ::sign::negative; require x <> ghost;);
          const seven = 7; var ghost: int = seven;
          import sign(x) returns (y);
        *)
        let y = x; tel";
    assert_eq!(end(text, &[-4, 0, 7]), "2: modes");
    assert_eq!(end(text, &[-5]), "0: sign.negative.E");
}

#[test]
fn a_witness_counts_only_within_its_steps() {
    let reached = |bounds: &str| {
        end(
            &format!("node n(x: int) returns (); let check reachable \"R\" x = 1 {bounds}; tel"),
            &[1, 0, 0, 1, 1],
        )
    };
    let ends = ["", "from 1", "from 4", "at 3", "from 1 within 2"].map(reached);
    assert_eq!(ends, ["0: R", "3: R", "4: R", "3: R", "ok"]);
}

#[test]
fn an_unbounded_forall_is_checked_for_a_free_constant() {
    let text = "node n(x: int) returns (); let check \"P\" forall (k: int) k > 10 => (true -> k <> x); tel";
    assert_eq!(end(text, &[0, 11]), "ok", "`k` is picked as 0 and the premise fails");
    let text = "node n(x: int) returns (); let check \"P\" forall (k: int) k > 10 => k <> x; tel";
    assert_eq!(run(text, 2, &[("x", &[11, 12]), ("k", &[12])]).end, "1: P");
}

#[test]
fn a_function_without_a_body_gives_equal_outputs_for_equal_inputs() {
    let text = "function f(a: int) returns (r: int);\nconst c = 1;
        node n(x: int) returns (y, z: int); let y = f(x); z = f(c); tel";
    let end = |x: &[i64], y: &[i64], z: &[i64]| {
        run(text, 2, &[("x", x), ("f@3:53.r", y), ("f@3:63.r", z)]).end
    };
    assert_eq!(end(&[1, 2], &[5, 6], &[5, 5]), "ok");
    assert_eq!(end(&[1, 2], &[5, 6], &[4, 4]), "0: discarded");
    assert_eq!(end(&[2, 2], &[5, 6], &[4, 4]), "1: discarded");
    assert!(model(text).components[0].exact_step.is_some());

    let text = "function imported f(a: bool) returns (r: int); node n(x: bool) returns (y: int); let y = f(x); tel";
    let signals = run(text, 5, &[("x", &[0, 1, 1, 1, 0]), ("table of f", &[7, 8])]).signals;
    assert_eq!(signals["y"], "7 8 8 8 7");
    assert!(model(text).components[0].exact_step.is_none());
}
