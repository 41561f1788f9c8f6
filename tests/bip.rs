//! BIP files, from their text to their verdicts.

use tenon_core::system::Model;
use tenon_lang::bip;

use crate::support::{Folder, Verified};

/// Types that most of the models use. `Once` fires once, `Never` not at all, `Always` for ever,
/// and `Unwanted` breaks its invariant by firing.
const COMMON: &str = "
  port type P()
  port type V(int v)
  connector type One(P p) define p end
  connector type Two(P p, P q) define p q end
  connector type Cast(P s, P r) define s' r end
  connector type Inner(P s, P r) export port P out() define s' r end
  atom type Always() export port P p() place A initial to A on p from A to A end
  atom type Never() export port P p() place A initial to A on p from A to A provided (false) end
  atom type Once() export port P p() place A, B initial to A on p from A to B end
  atom type Unwanted() export port P p() place A, B initial to A on p from A to B
    invariant idle at B provided (false) end
";

fn package(declarations: &str) -> Folder {
    Folder::with(&[("m.bip", &format!("package m {declarations}{COMMON}end"))])
}

fn verify(declarations: &str, kind: &str) -> Verified {
    package(declarations).verify(&["m.bip", "--top", "Top", "--kind", kind])
}

#[track_caller]
fn assert_holds(declarations: &str, kind: &str, holds: bool) {
    let verified = verify(declarations, kind);
    assert_eq!(verified.verdict(), if holds { "proved" } else { "refuted" }, "{declarations}");
}

#[track_caller]
fn assert_refused(declarations: &str, message: &str) {
    let ended = package(declarations).run(&["verify", "m.bip", "--top", "Top"]);
    assert_eq!(ended.code, 2, "{ended:?}");
    assert!(ended.stderr.contains("m.bip:1:") && ended.stderr.contains(message), "{ended:?}");
}

fn model(folder: &Folder) -> Model {
    bip::model(&[folder.path("m.bip")], Some("Top")).expect("a model")
}

/// An atom that does `action` once, and then claims `claim`.
fn acting(action: &str, claim: &str) -> String {
    format!(
        "atom type Top() data int x = 7, y = 0 data float f = 1 port P p() place A, B initial to A \
         on p from A to B do {{ {action} }} invariant claim at B provided ({claim}) end"
    )
}

#[test]
fn an_exported_port_fires_only_through_a_connector() {
    let top = |rest: &str| format!("compound type Top() component Always a(), b() {rest} end");
    assert_holds(&top(""), "deadlock", false);
    assert_holds(&top("connector One c(a.p)"), "deadlock", true);
    assert_holds(&top("connector Inner c(a.p, b.p)"), "deadlock", false);
}

#[test]
fn actions_compute_as_c_does_without_overflow() {
    let action = "y = -x / 2; x = -x % 2; if (y == -3) then y = y * 3000000000; else y = 0; fi \
                  f = f / 2 + (6 & 3 | 8) + ~0;";
    assert_holds(&acting(action, "x == -1 && y == -9000000000 && f == 9.5"), "assertion", true);
    assert_holds(&acting(action, "x == 1"), "assertion", false);
    let c = "if (x < 0) y = 1; else if (x) { y += 2; x++; } else y = 3;";
    assert_holds(&acting(c, "x == 8 && y == 2"), "assertion", true);
    assert_holds(&acting("assert(x < 7);", "true"), "assertion", false);
}

#[test]
fn a_zero_divisor_is_found_wherever_it_is_evaluated() {
    assert_holds(&acting("x = x / y;", "true"), "runtime", false);
    assert_holds(&acting("if (y != 0 && x / y > 1) then x = x % y; fi", "true"), "runtime", true);
    for label in ["on p", "internal"] {
        let guarded = format!(
            "atom type Top() data int y = 0 port P p() place A, B initial to A \
             {label} from A to B provided (1 / y > 5) end"
        );
        assert_holds(&guarded, "runtime", false);
    }
}

#[test]
fn each_interaction_has_its_own_check_of_a_divisor() {
    let system = "atom type T() data int x = 1, y = 0 export port V p(x), q(y) as r place A \
                  initial to A on p from A to A on q from A to A end \
                  connector type D(V p) define p on p provided (1 / p.v > 0) end \
                  compound type Top() component T t() connector D d(t.r) end";
    let verified = verify(system, "runtime");
    let [first, second] = verified.checks() else { panic!("{verified:?}") };
    assert_ne!(first["id"], second["id"]);
    assert_eq!([&first["verdict"], &second["verdict"]], ["proved", "refuted"]);
}

#[test]
fn a_place_may_not_be_marked_twice() {
    let net = |to: &str| {
        format!("atom type Top() port P p() place A, B, C initial to A, B on p from A to {to} end")
    };
    assert_holds(&net("C"), "runtime", true);
    assert_holds(&net("B"), "runtime", false);
}

#[test]
fn internal_transitions_run_to_completion_unseen() {
    let atom = "atom type Top() data int n = 0 port P p() place A, B initial to B \
                internal from B to B provided (n < 3) do { n = n + 1; } \
                internal from B to A provided (n == 3) on p from A to B do { n = 0; } \
                invariant full provided (n == 3) end";
    assert_holds(atom, "assertion,deadlock", true);
}

#[test]
fn atom_priorities_pass_through_disabled_ports_and_ignore_partners() {
    let system = |rules: &str| {
        format!(
            "atom type T() data bool on1 = true export port P low(), mid(), high() place A \
             initial to A on low from A to A on high from A to A {rules} end \
             compound type Top() component T t() connector One c(t.low) end"
        )
    };
    assert_holds(&system("priority a low < mid"), "deadlock", true);
    assert_holds(&system("priority a low < mid priority b mid < high"), "deadlock", false);
    assert_holds(&system("priority a low < * provided (!on1)"), "deadlock", true);
    assert_holds(&system("priority a * < high provided (on1)"), "deadlock", false);
    let cycle = |guard| format!("priority a mid < high priority b high < mid provided ({guard})");
    assert_holds(&system(&cycle("on1")), "runtime", false);
    assert_holds(&system(&cycle("!on1")), "runtime", true);
}

#[test]
fn data_goes_up_before_it_comes_down_and_before_the_atoms_act() {
    let system = |limit: u32| {
        format!(
            "compound type Top() connector Limit top(sum.out) connector Sum sum(a.p, b.p) \
               component Cell a(2, 21), b(K, 31) end const data int K = 3 \
             connector type Sum(V p, V q) data int t export port V out(t) define p q \
               on p q up {{ t = p.v + q.v; }} down {{ p.v = t * p.v; q.v = t * q.v; }} end \
             connector type Limit(V p) define p \
               on p provided (p.v <= {limit}) down {{ p.v = 2 * p.v; }} end \
             atom type Cell(int first, int last) data int x = first export port V p(x) \
               place A, B initial to A on p from A to B do {{ x = x + 1; }} \
               invariant sum at B provided (x == last) invariant rests at B provided (false) end"
        )
    };
    let fired = verify(&system(5), "assertion");
    let verdicts =
        ["a.sum", "b.sum", "a.rests"].map(|it| &fired.check(&format!("Top/{it}"))["verdict"]);
    assert_eq!(verdicts, ["proved", "proved", "refuted"]);
    assert_holds(&system(4), "assertion", true);
}

#[test]
fn a_merged_port_offers_the_data_of_each_of_its_ports() {
    let system = |wanted: u32| {
        format!(
            "atom type T() data int x = 1, y = 2 export port V p(x), q(y) as r place A \
             initial to A on p from A to A on q from A to A end \
             connector type Is(V p) define p on p provided (p.v == {wanted}) end \
             compound type Top() component T t() connector Is c(t.r) end"
        )
    };
    (1..=3).for_each(|wanted| assert_holds(&system(wanted), "deadlock", wanted < 3));
}

#[test]
fn only_maximal_interactions_leave_a_compound() {
    // The receiver spoils the sum, so only the interaction without it passes the guard.
    let types = "atom type Cell() data int x = 1 export port V p(x) place A initial to A \
                   on p from A to A end \
                 connector type Sum(V s, V r) data int t export port V out(t) define s' r \
                   on s up { t = s.v; } on s r up { t = s.v + r.v; } end \
                 connector type Small(V p) define p on p provided (p.v == 1) end";
    let pair = "component Cell a(), b() connector Sum sum(a.p, b.p)";
    let flat = format!("{types} compound type Top() {pair} connector Small c(sum.out) end");
    let nested = format!(
        "{types} compound type Pair() {pair} export port sum.out as out end \
         compound type Top() component Pair pair() connector Small c(pair.out) end"
    );
    assert_holds(&flat, "deadlock", true);
    assert_holds(&nested, "deadlock", false);
}

#[test]
fn a_broadcast_means_the_same_with_its_interactions_listed_or_not() {
    for define in ["a' b c", "a' b' c", "(a b)' c", "(a' b) c'", "a b c"] {
        for ready in 0..8 {
            let atom = |bit: u32| if ready >> bit & 1 == 1 { "Unwanted" } else { "Never" };
            let verdicts = ["", "on a b c provided (true)"].map(|clause| {
                let system = format!(
                    "connector type C(P a, P b, P c) define {define} {clause} end \
                     compound type Top() component {} a() component {} b() component {} c() \
                     connector C all(a.p, b.p, c.p) end",
                    atom(0),
                    atom(1),
                    atom(2)
                );
                let verified = verify(&system, "deadlock,assertion");
                let result =
                    |it: &serde_json::Value| (it["verdict"].clone(), it["trace"]["length"].clone());
                verified.checks().iter().map(result).collect::<Vec<_>>()
            });
            assert_eq!(verdicts[0], verdicts[1], "{define} with {ready:03b}");
        }
    }
}

#[test]
fn a_wide_broadcast_is_one_action() {
    for quote in ["", "'"] {
        let each = |text: &dyn Fn(u32) -> String| (0..200).map(text).collect::<String>();
        let system = format!(
            "connector type Wide(P s{}) define s'{} end \
             compound type Top() component Always s(){} connector Wide all(s.p{}) end",
            each(&|it| format!(", P r{it}")),
            each(&|it| format!(" r{it}{quote}")),
            each(&|it| format!(", r{it}()")),
            each(&|it| format!(", r{it}.p")),
        );
        let network = model(&package(&system)).components.remove(0).network.expect("a network");
        assert_eq!((network.actions.len(), network.actions[0].roles.len()), (1, 201));
    }
}

#[test]
fn compound_priorities_are_closed_together_with_maximal_progress() {
    let system = |rules: &str| {
        format!(
            "atom type Flag() export data bool up1 = true place A initial to A end \
             compound type Top() component Unwanted u() component Never n(), m() \
             component Always a() component Flag f() connector One low(u.p), high(a.p) \
             connector Cast mid(n.p, m.p) {rules} end"
        )
    };
    for (rules, hidden) in [
        ("", false),
        ("priority x low:* < high:*", true),
        ("priority x low:* < *:* provided (f.up1)", true),
        ("priority x *:* < high:a.p provided (!f.up1)", false),
        ("priority x low:* < mid:*", false),
        ("priority x low:* < mid:n.p priority y mid:n.p, m.p < high:*", true),
        ("priority x low:* < mid:n.p, m.p priority y mid:n.p < high:*", false),
        ("priority x low:* < mid:* priority y mid:n.p < high:*", true),
    ] {
        assert_holds(&system(rules), "assertion", hidden);
    }
    assert_holds(&system("priority x mid:n.p, m.p < mid:n.p"), "runtime", false);
}

#[test]
fn what_is_assumed_is_listed() {
    let functions = "extern function set(int) extern function see(const int) ";
    let kept = verify(
        &(functions.to_owned() + &acting("see(x); printf(\"%d\", x);", "x == 7")),
        "assertion",
    );
    let listed = kept.0["assumptions"].to_string();
    assert_eq!(kept.verdict(), "proved");
    assert!(listed.contains("`see` has no body") && listed.contains("`printf`"), "{listed}");
    for action in ["set(x);", "x = sensor();"] {
        let changed = verify(&(functions.to_owned() + &acting(action, "x == 7")), "assertion");
        assert_eq!(changed.verdict(), "refuted");
        assert!(changed.0["assumptions"].to_string().contains("has no body"), "{changed:?}");
    }
    let unset = "atom type Top() data int n port P p() place A initial to A \
                 on p from A to A provided (n == 0) end";
    assert!(verify(unset, "deadlock").0["assumptions"].to_string().contains("`n` is 0"));
}

#[test]
fn what_cannot_be_modelled_is_refused_by_name() {
    let atom = |rest: &str| format!("atom type Top() port P p() place A initial to A {rest} end");
    assert_refused(&atom("clock c"), "`clock` is not supported");
    assert_refused(&atom("on p from A to A eager"), "`eager` is not supported");
    assert_refused(&atom("on p from A to A provided (ready())"), "depends on `ready`");
    assert_refused(&atom("on p from A to A do {# x++; #}"), "C code");
    assert_refused(&atom("on p from A to Z"), "no place `Z`");
    assert_refused(&acting("x = 1.5;", "true"), "needs an `int`");
    assert_refused(&acting("", &"(".repeat(5000)), "nests deeper");
    let top = |rest: &str| format!("compound type Top() component Once a(), b() {rest} end");
    assert_refused(&top("component Top again()"), "contains itself");
    assert_refused(&top("connector Two c(a.p, a.p)"), "reaches `a` twice");
    assert_refused(&top("connector Two c(a.p)"), "takes 2 ports");
    assert_refused(&top("connector Inner c(a.p, c.out)"), "plugged into itself");
    assert_refused(&top("connector One c(a.p), c(b.p)"), "declared twice");
    let doubled = |it| format!("compound type T{it}() component T{} a(), b() end ", it + 1);
    let tower: String = (0..40).map(doubled).collect();
    let tower =
        format!("{tower} compound type T40() component Once a() end {}", top("component T0 t()"));
    assert_refused(&tower, "1,000,000 instances");
}

#[test]
fn a_long_chain_of_operators_is_not_nesting() {
    let sum = format!("y = 0{};", " + 1".repeat(100_000));
    assert_holds(&acting(&sum, "y == 100000"), "assertion", true);
}

#[test]
fn the_root_is_found_or_given_with_arguments() {
    let library = "package lib.parts port type P() atom type Counter(int limit) data int n = 0 \
                   port P p() place A initial to A on p from A to A provided (n < limit) end end";
    let main = "package main use lib.parts compound type Top(int k) component Counter a(k) \
                component lib.parts.Counter b(k - 1) end compound type Other() \
                component Counter a(1) end end";
    let folder =
        Folder::with(&[("my models/lib/parts.bip", library), ("my models/main.bip", main)]);
    for (top, verdict) in [("Top(1)", "proved"), ("Top(-2 + 2)", "refuted"), ("Other", "proved")] {
        assert_eq!(folder.verify(&["my models/main.bip", "--top", top]).verdict(), verdict);
    }
    let unsure = folder.run(&["verify", "my models/main.bip"]);
    assert!(unsure.code == 2 && unsure.stderr.contains("`Top`, `Other`"), "{unsure:?}");
}

const BIP1: &str = "model old
header {# #include <stdio.h> #}
port type Value(int v)
atomic type Source(int step) // counts
  data int x = 0
  export port Value internal(x)
  place idle
  initial to idle do x = step;
  on internal from idle to idle provided x < 3 do { x++; printf(\"%d\\n\", x); }
end
connector type Single(Value p) define [p] on p provided () up {} down {} end
compound type Box component Source s(1) export port Value out is s.internal end
compound type System
  component Box box
  connector Single c(box.out)
  connector Single d(box.out)
  priority order c < d
end
component System top
end";

#[test]
fn bip1_is_read_however_it_was_saved() {
    let saved = format!("\u{feff}{}\r\n", BIP1.replace('\n', "\r\n").replace("  ", "\t"));
    let folder = Folder::with(&[("a.bip", BIP1), ("b.bip", &saved)]);
    let [clean, other] = ["a.bip", "b.bip"].map(|file| folder.verify(&[file]));
    let trace = |it: &Verified| it.check("System/deadlock")["trace"].clone();
    assert_eq!((clean.verdict(), other.verdict()), ("refuted", "refuted"));
    assert_eq!(trace(&clean)["length"], trace(&other)["length"]);
    assert!(trace(&clean).to_string().contains("box.s.x"), "{clean:?}");
}

#[test]
fn printing_and_reading_again_keeps_the_model() {
    let bip2 = format!(
        "package m {COMMON} const data int K = -(1 - 2) * 3 extern function int f(const int, bool)
         atom type T(int k) export data int x = k, y export port V p(x), q(y) as r port P own()
           place A, B initial to A do {{ y = 1 - (x - K); }}
           on p from A to B provided (!(x < 1 || y > 2) && x != 5) do {{
             if (x > 1) then x = 1; else if (y > 1) x = 2; else if (x < 0) x = 3; else y = 4; fi }}
           on q from B to A on own from A to A internal from B to A provided (x == 2)
           priority a own < * provided (x == 1) invariant small at A provided (x < 9) end
         connector type C(V a, P b, P c) data int t = 1 export port V out(t) define a' (b c)
           on a b c provided (a.v > 0) up {{ t = a.v; }} down {{ a.v = t + 1; }} end
         connector type D(V a) define a end
         compound type Box() component T t(K) component Once b(), c() connector C all(t.r, b.p, c.p)
           connector One one(b.p) priority p all:t.r < *:* provided (t.x > 0)
           export port all.out as out export data t.x as x end
         compound type System() component Box box() connector D d(box.out) end end"
    );
    for text in [&*bip2, BIP1] {
        let folder = Folder::with(&[("a.bip", text)]);
        let read = |file| bip::Unit::read(&[folder.path(file)], Some("System")).expect("a package");
        let first = read("a.bip");
        folder.write("b.bip", &first.packages[0].to_string());
        let lowered = [first, read("b.bip")].map(|unit| {
            let (mut program, nowhere) = (Default::default(), tenon_core::source::Place::default());
            let root = bip::component(&mut program, &unit.packages, &unit.root, &|_| {
                nowhere.clone().into()
            });
            format!("{:?} {program:?}", root.expect("a network"))
        });
        assert_eq!(lowered[0], lowered[1]);
    }
}

#[test]
fn progress_names_the_components_that_are_stuck_while_others_move() {
    let system = |second: &str| {
        package(&format!(
            "compound type Top() component Always a(), b() component {second} c() \
             connector One alone(a.p) connector Two both(b.p, c.p) end"
        ))
    };
    let options = ["m.bip", "--top", "Top", "--progress"];
    assert_eq!(system("Always").verify(&options).verdict(), "proved");
    let verified = system("Once").verify(&options);
    let [deadlock, progress] = verified.checks() else { panic!("{verified:?}") };
    assert_eq!([&deadlock["verdict"], &progress["verdict"]], ["proved", "refuted"]);
    assert_eq!(progress["trace"]["stuck"], serde_json::json!(["b", "c"]));
    assert_eq!(progress["trace"]["blocked"][0]["reason"], "c is at B and has no p there");
}

#[test]
fn a_strict_deadlock_is_a_state_that_only_loops_to_itself() {
    for (rest, verdict) in [
        ("", "refuted"),
        ("do { x = x + 1; }", "proved"),
        ("do { if (x < 9) then x = x + 1; fi }", "refuted"),
        (
            "do { x = 1; } internal from A to B provided (x == 1) internal from B to A do { x = 0; }",
            "refuted",
        ),
    ] {
        let folder = package(&format!(
            "atom type Top() data int x = 0 port P p() place A, B initial to A \
             on p from A to A {rest} end"
        ));
        assert_eq!(folder.verify(&["m.bip", "--top", "Top"]).verdict(), "proved", "{rest}");
        assert_eq!(
            folder.verify(&["m.bip", "--top", "Top", "--strict"]).verdict(),
            verdict,
            "{rest}"
        );
    }
}

#[test]
fn a_proof_names_few_of_many_essential_checks_and_first_the_one_that_fails() {
    let system = |last: u8| {
        let names: Vec<_> =
            (0..20).map(|at| format!("t{at}({})", if at < 19 { 1 } else { last })).collect();
        package(&format!(
            "atom type T(int safe) port P p(), q() place A, B, C initial to A, B \
             on p from A to B provided (safe == 0) on q from B to B end \
             compound type Top() component T {} end",
            names.join(", ")
        ))
        .verify(&["m.bip", "--top", "Top"])
    };
    for (last, verdict) in [(1, "proved"), (0, "conditional")] {
        let verified = system(last);
        let deadlock = verified.checks().iter().find(|it| it["kind"] == "deadlock").unwrap();
        assert_eq!(
            (&deadlock["verdict"], &deadlock["rests_on_unlisted"]),
            (&verdict.into(), &14.into())
        );
        assert_eq!(deadlock["rests_on"].to_string().contains("t19."), last == 0);
    }
}

/// The invariants that `verify --invariants` shows for a model that it proves without search.
#[track_caller]
fn invariants(declarations: &str) -> String {
    let folder = package(declarations);
    let verified = folder.verify(&["m.bip", "--top", "Top"]);
    assert!(verified.checks().iter().all(|it| it["engine"] == "structure"), "{verified:?}");
    let ended = folder.run(&["verify", "m.bip", "--top", "Top", "--invariants"]);
    assert_eq!(ended.code, 0, "{ended:?}");
    ended.stdout
}

#[test]
fn like_invariants_of_places_are_told_once() {
    let shown = invariants(
        "atom type T() export port P on_(), off() place idle, busy initial to idle \
         on on_ from idle to busy on off from busy to idle end \
         compound type Top() component T user1(), user2(), lock1(), lock2() \
         connector Two a(user1.on_, lock1.on_), b(user1.off, lock1.off), \
         c(user2.on_, lock2.on_), d(user2.off, lock2.off) end",
    );
    let line = shown.lines().find(|it| it.contains("linear")).unwrap_or_default();
    assert!(
        ["user1.busy", " = ", "lock1.busy", "(and 1 like it)"].iter().all(|it| line.contains(it)),
        "{shown}"
    );
}

#[test]
fn an_invariant_is_strengthened_with_a_remainder() {
    // Cooling goes in steps of 2, so it stops at 100 only because the temperature is even.
    let shown = invariants(
        "atom type Top() data int theta = 100 port P tick(), cool(), heat() place up, down initial to up \
         on tick from up to up provided (theta < 1000) do { theta = theta + 1; } \
         on cool from up to down provided (theta == 1000) \
         on tick from down to down provided (theta > 100) do { theta = theta - 2; } \
         on heat from down to up provided (theta == 100) end",
    );
    let expected = "Top at down: Top.theta >= 100 && Top.theta <= 1000 && Top.theta % 2 == 0";
    assert!(shown.contains(expected), "{shown}");
}

#[test]
fn what_is_passed_on_keeps_the_bounds_that_its_source_gives_it() {
    let system = |most: u8| {
        format!(
            "atom type Source() data int n = 1 export port V put(n) place A initial to A \
             on put from A to A do {{ if (n < {most}) then n = n + 1; else n = 1; fi }} end \
             atom type Relay() data int x = 1 export port V get(x), put(x) place A, B initial to A \
             on get from A to B on put from B to A invariant small provided (x < 10) end \
             atom type Sink() data int x = 1, y = 0 export port V get(x) place A initial to A \
             on get from A to A do {{ y = 100 / x; }} end \
             connector type Pass(V a, V b) define a b on a b down {{ b.v = a.v; }} end \
             compound type Top() component Source s() component Relay r1(), r2() component Sink k() \
             connector Pass a(s.put, r1.get), b(r1.put, r2.get), c(r2.put, k.get) end"
        )
    };
    let shown = invariants(&system(7));
    assert!(shown.contains("r1: r1.x >= 1 && r1.x <= 7  (and 1 like it)"), "{shown}");
    assert_holds(&system(10), "assertion", false);
}

#[test]
fn what_generators_write_is_read() {
    let system = "atomic type T extern data int n place A, B initial to A on p from A to B \
                  on from B to A export port P p is export port P q is end";
    let top = format!("{system} compound type Top() component T t connector One c(t.p) end");
    let ended = package(&top).run(&["verify", "m.bip", "--top", "Top"]);
    assert!(ended.code == 0 && ended.stdout.contains("its own `extern data`"), "{ended:?}");
}
