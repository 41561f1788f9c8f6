//! The values that expressions and equations give.

use super::{model, run};

/// The value of the constant expression `expression`, which is of `ty`.
fn value(ty: &str, expression: &str) -> String {
    let text = format!(
        "type point = struct {{ x: int; y: bool }}; type colour = enum {{ Red, Green }};
         node n() returns (v: {ty}); let v = {expression}; tel"
    );
    run(&text, 1, &[]).signals["v"].clone()
}

/// The flow `y` of a node with these `locals` and `equations`, while `x` counts 1 to 6.
fn flow(locals: &str, equations: &str, c: &[i64]) -> String {
    let text = format!(
        "node sum(x: int) returns (s: int); let s = x + (0 -> pre s); tel
         node gated(x: int) returns (s: int); let s = condact(x > 2, sum(x), -1); tel
         node n(x: int; c: bool) returns (y: int); var {locals} let --%MAIN;\n {equations} tel"
    );
    run(&text, 6, &[("x", &[1, 2, 3, 4, 5, 6]), ("c", c)]).signals["y"].clone()
}

#[test]
fn operators_bind_as_in_kind_2() {
    for (ty, expression, expected) in [
        ("int", "10 - 3 - 2 + 2 * 3", "11"),
        ("int", "if true then 1 else 2 + 10", "1"),
        ("int", "1 + if false then 1 else if true then 2 else 3", "3"),
        ("bool", "false => false => false", "true"),
        ("bool", "true or true xor true", "false"),
        ("bool", "true or false and false", "true"),
        ("bool", "not false and 1 < 2 = true", "true"),
        ("bool", "(1, (2, 3)) <> (1, 2, 3)", "false"),
        ("bool", "#(true, false, true)", "false"),
        ("int", "010 + 0x1F", "41"),
        ("real", "0x1.f + .5e1 + 1. - 2E-1", "619/80"),
        ("real", "-1.0 / 4.0 + real 3", "11/4"),
        ("int", "floor(-2.5) + int 1.5", "-2"),
    ] {
        assert_eq!(value(ty, expression), expected, "{expression}");
    }
}

#[test]
fn division_is_euclidean_on_all_small_operands() {
    let text = "node n(a, b: int) returns (q, r: int); let q = a div b; r = a mod b; tel";
    for (a, b) in (-7..8_i64).flat_map(|a| [-3, -2, -1, 1, 2, 3].map(|b| (a, b))) {
        let signals = run(text, 1, &[("a", &[a]), ("b", &[b])]).signals;
        assert_eq!(signals["q"], a.div_euclid(b).to_string());
        assert_eq!(signals["r"], a.rem_euclid(b).to_string());
    }
    let by_zero = run(text, 1, &[("a div b", &[41]), ("a mod b", &[42])]).signals;
    assert_eq!([&by_zero["q"], &by_zero["r"]], ["41", "42"]);
}

#[test]
fn machine_integers_wrap() {
    for (ty, expression, expected) in [
        ("uint8", "(uint8 200) + (uint8 100)", "44"),
        ("int8", "(int8 127) + (int8 1)", "-128"),
        ("int8", "(int8 -7) div (int8 2)", "-3"),
        ("int8", "(int8 -7) mod (int8 2)", "-1"),
        ("int8", "(int8 -8) rsh (uint8 1)", "-4"),
        ("uint8", "(uint8 248) rsh (uint8 1)", "124"),
        ("uint8", "!(uint8 1) && (uint8 7) || (uint8 16)", "22"),
        ("int16", "int16 (int8 -1)", "-1"),
        ("int", "int (uint16 (uint8 -1))", "255"),
        ("bool", "(int8 -1) < (int8 0) and (uint8 -1) > (uint8 0)", "true"),
    ] {
        assert_eq!(value(ty, expression), expected, "{expression}");
    }
}

#[test]
fn compound_values_are_built_selected_and_updated() {
    for (ty, expression, expected) in [
        ("point", "point { y = true; x = 3 }", "{x: 3, y: true}"),
        ("point", "point { x = 3; y = true }{x := 4}", "{x: 4, y: true}"),
        (
            "point^2",
            "(point { x = 3; y = true }^2 with [1].x = 5)",
            "[{x: 3, y: true}, {x: 5, y: true}]",
        ),
        ("colour", "{1, {Green, 2.0}}.%1.%0", "Green"),
        ("int^2^3", "[1, 2]^3", "[[1, 2], [1, 2], [1, 2]]"),
        ("int[2]", "[1, 2, 3, 4][1..2]", "[2, 3]"),
        ("int[2]", "[1, 2][0 := 7][5 := 8]", "[7, 2]"),
        ("bool", "forall (i: int) 0 <= i and i < 3 => [1, 2, 3][i] > i", "true"),
        (
            "bool",
            "not exists (c: colour; i: subrange [1, 3] of int) c = Green and i * i = 9",
            "false",
        ),
        ("bool", "exists (i: int | i mod 2 = 0) 3 > i and i > 0 and i <> 2", "false"),
    ] {
        assert_eq!(value(ty, expression), expected, "{expression}");
    }
}

#[test]
fn an_index_outside_an_array_follows_the_dialect() {
    let picked = |ty: &str| {
        let text =
            format!("node n(i: int) returns (y: int); var a: {ty}; let a = [4, 5]; y = a[i]; tel");
        run(&text, 3, &[("i", &[0, 1, 2]), ("a[i]", &[9, 9, 9])]).signals["y"].clone()
    };
    assert_eq!([picked("int^2"), picked("int[2]")], ["4 5 9", "4 5 5"]);
}

#[test]
fn time_and_clocks() {
    let c = [0, 1, 1, 0, 1, 0];
    for (locals, equations, expected) in [
        ("", "y = 0 -> pre (7 -> pre x);", "0 7 1 2 3 4"),
        ("", "y = 8 fby 9 fby x;", "8 9 1 2 3 4"),
        ("", "y = if c then sum(x) else 0;", "0 3 6 0 15 0"),
        ("", "y = condact(c, sum(x), 10 * x);", "10 2 5 5 10 10"),
        ("", "y = condact(c, sum(0 -> pre x), 0);", "0 1 3 3 7 7"),
        ("", "y = condact(c, gated(x), 0);", "0 -1 3 3 8 8"),
        ("", "y = (restart sum every c)(x);", "1 2 3 7 5 11"),
        ("", "y = sum(x) every c;", "1 2 3 7 5 11"),
        ("", "y = (restart gated every x = 4 or x = 1)(if c then x else 0);", "-1 -1 3 -1 5 5"),
        (
            "",
            "y = (activate sum every c initial default 0 restart every x = 4)(x);",
            "0 2 5 5 10 10",
        ),
        (
            "",
            "y = (activate (restart sum every x = 3) every c initial default 0)(x);",
            "0 2 3 3 8 8",
        ),
        ("", "y = merge(c; sum(x); 0 -> pre y when not c);", "0 2 5 5 10 10"),
        ("", "y = merge(c; sum(x) when c; (activate sum every not c)(x));", "1 3 6 5 15 11"),
        ("", "y = merge c (false -> 0) (true -> sum(x when c));", "0 2 5 0 10 0"),
        (
            "s: int;",
            "y = if c or x > 1 then current s else 0; s = 0 -> pre (x when c);",
            "0 0 2 2 3 3",
        ),
        (
            "s: int when c;",
            "s = 0 -> pre s + 1; y = merge c (true -> s) (false -> -1);",
            "-1 0 1 -1 2 -1",
        ),
    ] {
        assert_eq!(flow(locals, equations, &c), expected, "{equations}");
    }
}

#[test]
fn arrays_and_blocks_are_defined_element_by_element() {
    let c = [1, 0, 1, 0, 0, 1];
    for (locals, equations, expected) in [
        ("a: int^3;", "a[i] = if i = 0 then x else 0 -> pre a[i - 1]; y = a[2];", "0 0 1 2 3 4"),
        ("a: int^3;", "a[i] = if i = 2 then x else 2 * a[i + 1]; y = a[0];", "4 8 12 16 20 24"),
        ("a: int^2^3;", "a[i][j] = x * i + j; y = a[2][1];", "3 5 7 9 11 13"),
        ("a: int^3;", "a[0] = x; a[1..2] = [a[0] + 1, a[1] + 1]; y = a[2];", "3 4 5 6 7 8"),
        ("", "if c then y = 1; elsif x < 3 then y = 2; else y = 3; fi", "1 2 1 3 3 1"),
        ("", "frame (y) y = 9; let if c then y = x; fi tel", "9 9 3 3 3 6"),
        ("z: int;", "frame (y, z) z = 5; let z = pre z + 1; y = 0 -> pre z; tel", "0 5 6 7 8 9"),
        ("", "frame (y) let if c then y = x; fi tel", "1 1 3 3 3 6"),
    ] {
        assert_eq!(flow(locals, equations, &c), expected, "{equations}");
    }
}

#[test]
fn each_uninitialised_pre_has_its_own_first_value_which_the_trace_marks() {
    let text = "node n(x: int) returns (a, b: int; c: int^2); let a = pre x; b = pre (x); c[i] = pre(x); tel";
    let choices: [(_, &[_]); 4] =
        [("x", &[1, 2]), ("pre x", &[7]), ("pre (x)", &[8]), ("pre(x)", &[9, 5])];
    let signals = run(text, 2, &choices).signals;
    assert_eq!(
        ["a", "b", "c", "pre x"].map(|it| &signals[it]),
        ["7 1", "8 1", "[9, 9] [1, 1]", "7? 1"]
    );
}

#[test]
fn equal_memories_are_shared() {
    let text = "node last(x: int) returns (y: int); let y = 0 -> pre x; tel
                node n(x: int) returns (y: int); let y = (1 -> pre x + pre x) + last(x) + last(x); tel";
    assert_eq!(model(text).components[0].state.len(), 2);
}

#[test]
fn each_call_has_its_own_lengths_and_types() {
    let text = "type Pair<<T>> = [T, T];
        function last<<T>>(a: T^n; const n: int) returns (y: T); let y = a[n - 1]; tel
        node n() returns (i: int; p: Pair<<Pair<<bool>>>>);
        let i = last<<int>>([1, 2, 3], 3); p.%0 = last<<Pair<<bool>>>>({true, false}^1, 1); p.%1 = p.%0; tel";
    let signals = run(text, 1, &[]).signals;
    assert_eq!(signals["i"], "3");
    assert_eq!(signals["p"], "{%0: {%0: true, %1: false}, %1: {%0: true, %1: false}}");
}

#[test]
fn a_free_constant_is_the_same_in_all_steps_and_calls() {
    let text = "node k() returns (y: int); const free: int; let y = free; tel
                node n() returns (a, b: int); let a = k(); b = k(); tel";
    let signals = run(text, 2, &[("free", &[4, 5, 6])]).signals;
    assert_eq!([&signals["a"], &signals["b"]], ["4 4", "4 4"]);
}

#[test]
fn the_keywords_of_one_dialect_are_names_in_another() {
    let text = "node merge(any: int) returns (check, frame: int); let check = any; frame = 1; tel
                node n(current, mode: int) returns (y, every: int); let y, every = merge(current); tel";
    assert_eq!(run(text, 1, &[("current", &[3])]).signals["y"], "3");
}

#[test]
fn flat_chains_are_not_nesting() {
    const LENGTH: usize = 100_000;
    let last = |ty: &str, link: &str, end: &str| {
        let text = format!(
            "node n(x: int; c: bool) returns (y: {ty}); let y = {}{end}; tel",
            link.repeat(LENGTH)
        );
        run(&text, 1, &[("x", &[1])]).signals["y"].clone()
    };
    assert_eq!(last("int", "x + ", "0"), LENGTH.to_string());
    assert_eq!(last("int", "if c then 0 else ", "x"), "1");
    assert_eq!(last("int", "x -> ", "0"), "1");
    assert_eq!(last("bool", "c => ", "c"), "true");

    let names: Vec<_> = (0..=LENGTH / 5).map(|index| format!("v{index}")).collect();
    let equations: String =
        names.windows(2).map(|it| format!("{} = {} + 1;", it[0], it[1])).collect();
    let text = format!("node n() returns (); var {}: int; let {equations} tel", names.join(", "));
    assert_eq!(run(&text, 1, &[]).signals["v0"], (LENGTH / 5).to_string());
}
