//! What is refused, and where.

use super::{fault, read};

/// The fault of a node whose equations, on line 2, are `equations`.
fn in_body(equations: &str) -> String {
    fault(&format!(
        "type e = enum {{A, B}}; node n(x: int; c: bool; k: e) returns (y: int); var z: int; let\n{equations}\ntel
         node id(a: int) returns (b: int); let b = a; tel node imported ext(a: int) returns (b: int);"
    ))
}

#[test]
fn a_fault_in_a_body_has_its_cause_and_position() {
    for (equations, expected) in [
        (
            "y = z; z = id(y);",
            "2:1: causality cycle: `y` depends on itself in the same step, through `z`, `id@2:12.b`",
        ),
        ("y = 0 -> y;", "2:1: causality cycle: `y` depends on itself in the same step"),
        ("y = ext(y);", "2:1: causality cycle"),
        ("y = 1; y = 2;", "2:8: `y` is defined twice"),
        ("x = 1;", "2:1: `x` is an input or a constant, so it has no equation"),
        ("y = 1.0;", "2:5: expected `int`, but this is `real`"),
        ("y = x + c;", "2:5: `+` does not take `int` and `bool`"),
        ("y = yy1;", "2:5: `yy1` is not declared"),
        ("y, z = id(x);", "2:8: expected 2 flows, but found 1"),
        ("y = id(x, x);", "2:5: expected 1 argument, but found 2"),
        ("y = n(x, c, k);", "2:5: `n` is defined in terms of itself"),
        ("y = -x div 2;", "2:5: Kind 2 negates after dividing here, and JKind before"),
        ("y = x + (x when c);", "expected a flow on"),
        ("y = current x;", "2:5: `current` needs a flow that is on a slower clock"),
        ("y = merge k (A -> 1);", "2:5: expected 2 arms, but found 1"),
        ("y = (0^x)[0];", "2:8: expected a constant, but `x` is a variable"),
        ("y = (0^2000000)[0];", "2:8: the length 2000000 is not from 0 to the limit"),
        ("y = (0^2000^2000)[0][0];", "2:6: this has more than the limit of 1000000 scalars"),
        ("assert forall (i: int) i > x;", "2:8: a quantifier over more than 4096 values"),
        ("check not forall (i: int) i > x;", "2:11: a quantifier over more than 4096 values"),
        ("check exists (i: history(x)) true;", "2:18: the type `history` is not supported"),
        ("automaton a state S: let tel", "2:1: the block `automaton` is not supported"),
        ("if c then assert c; fi", "2:11: only equations can stand in an `if` or `frame` block"),
        ("frame (y) let z = 1; tel", "2:15: `z` is not listed after `frame`"),
        ("--%property c;", "2:1: the annotation `--%property` is not supported here"),
        ("--@ ensures c;", "2:1: the annotation `--@ensures` is not supported here"),
        ("y = 1 (* open", "2:7: this comment is never closed"),
        ("y = 1", "3:1: expected `;`, but found `tel`"),
        ("y = é;", "2:5: expected an expression, but found `é`"),
    ] {
        let found = in_body(equations);
        assert!(found.contains(expected), "{equations} gave {found}");
    }
}

#[test]
fn a_fault_in_a_declaration_has_its_cause_and_position() {
    for (text, expected) in [
        (
            "type a = b; type b = a^2; node n(x: a) returns (); let tel",
            "`b` is defined in terms of itself",
        ),
        (
            "const a = b; b = a; node n() returns (); let check a; tel",
            "1:18: `a` is defined in terms of itself",
        ),
        (
            "const a = pre 1; node n() returns (); let check a = 1; tel",
            "1:11: expected a constant, but found `pre`",
        ),
        (
            "function f(x: int) returns (y: int); let y = pre x; tel",
            "1:46: only a node can use `pre`",
        ),
        ("node n(x: int) returns (); var x: int; let tel", "1:32: `x` is declared twice"),
        (
            "node n() returns (); let tel node n() returns (); let tel",
            "1:35: there is already a node `n`",
        ),
        ("node n(x: subrange [2, 1] of int) returns (); let tel", "1:11: this subrange is empty"),
        (
            "node n(const m: int; x: int^m) returns (); let check true; tel",
            "1:29: an array whose length is a free constant is not supported",
        ),
        (
            "contract c() returns (); let import c() returns (); tel node imported n() returns (); (*@contract import c() returns (); *)",
            "1:37: `c` is defined in terms of itself",
        ),
        ("(*@ observer o(); *) node n() returns (); let tel", "1:5: expected `assume`"),
        ("package p body end", "1:1: a `package` declaration is not supported"),
    ] {
        let found = fault(text);
        assert!(found.contains(expected), "{text} gave {found}");
    }
}

#[test]
fn nesting_is_limited() {
    for (open, close) in [
        ("(", ")"),
        ("pre ", ""),
        ("id(", ")"),
        ("", "^1"),
        ("", " when c"),
        ("if c then ", " else 0"),
    ] {
        let found = in_body(&format!("y = {}x{};", open.repeat(20_000), close.repeat(20_000)));
        assert!(
            found.contains("nests deeper than the limit of 512 levels"),
            "{open}{close} gave {found}"
        );
    }
    let call = |index| format!("node n{index}() returns (y: int); let y = n{}(); tel\n", index + 1);
    let calls: String = (0..600).map(call).collect();
    assert!(
        fault(&format!("{calls} node n600() returns (y: int); let tel")).contains("nests deeper")
    );
    let deep = format!(
        "node n(x: int) returns (y: int); let y = {}x{}; tel",
        "(".repeat(500),
        ")".repeat(500)
    );
    assert!(read(&deep).unwrap().model(None).is_ok());
}

#[test]
fn no_file_with_a_word_left_out_panics() {
    let text = "type e = enum { A , B } ; type r = struct { f : int ^ 2 ; g : e } ; const N : int = 2 ;
        function f ( a : int ) returns ( b : subrange [ 0 , * ] of int ) ;
        contract k ( a : int ) returns ( b : r ) ; let mode m ( require a > 0 ; ensure b . g = A ; ) ; tel
        node s ( a : int ) returns ( b : int ) ; let b = a fby b ; tel
        node n ( x : int | x > 0 ; c : e ) returns ( y : r ; t : [ int , uint8 ] ) ;
        (*@contract import k ( x ) returns ( y ) ; var h : bool = :: k :: m ; guarantee h ; *)
        var a : int ^ N ; z : int when A ( c ) ; let
        a [ i ] = condact ( x > i , s ( x ) , f ( i ) ) ; z = x when A ( c ) ;
        t = { merge c ( A -> z ) ( B -> current z div x ) , uint8 x } ;
        frame ( y ) y = r { f = a [ 0 .. 1 ] ; g = c } ; let if x > 1 then y = ( pre y with . f [ x ] = any int ) ; fi tel
        check reachable exists ( j : int ) 0 <= j and j < N and a [ j ] = t .% 0 from 1 ; tel";
    read(text).unwrap().model(None).unwrap();
    let words: Vec<_> = text.split_whitespace().collect();
    let is_refused = |text: &[&str]| read(&text.join(" ")).and_then(|it| it.model(None)).is_err();
    let refused = (0..words.len()).filter(|&index| {
        is_refused(&words[..index]);
        is_refused(&[&words[..index], &words[index + 1..]].concat())
    });
    assert!(refused.count() > words.len() * 9 / 10);
}
