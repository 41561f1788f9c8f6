//! On seeded random systems, the semantics in Coq agrees with the interpreter.

use std::collections::HashSet;

use fastrand::Rng;

use super::{ACCEPTED, certify, coq, development};
use crate::states::Space;
use crate::support::{Folder, pick};

/// Keeps any system going, so that its model is written.
const IDLER: &str = "component Idler idler()";

/// Counts the states, and the pairs of a state and an enabled action, with nothing left out.
const CENSUS: &str = "
  Fixpoint census (set : trie view) : list view :=
    match set with Leaf => [] | Node a v b => match v with Some v => [v] | None => [] end ++ census a ++ census b end.
  Definition everything : focus := (map (fun p => (p, ([1; 2; 3], [1; 2]))) [1; 2; 3; 4])%positive.
  Compute let all := census (explore model 9 everything 99999) in
    (Z.of_nat (length all), Z.of_nat (length (flat_map (fun v => filter (must_fire model v) (actions model)) all))).";

fn atom(rng: &mut Rng, at: usize) -> String {
    let guards =
        ["", "", "", "", "provided (n != 1)", "provided (b || n < 0)", "provided (b != (n > 0))"];
    let effects = [
        "",
        "",
        "do { n = (n + 1) % 3; }",
        "do { b = !b; }",
        "do { n = (n - 3) / 2; b = n == -1; }",
        "do { if (b) then n = -n; else n = n & 1; fi }",
    ];
    let mut text = format!(
        "atom type A{at}() data int n data bool b export port Plain x(), y() export port Carrying z(n)
         port Plain own() place s0, s1, s2 initial to s{} {}\n",
        rng.u8(..3),
        pick(rng, &effects)
    );
    for (count, port) in ["x", "y", "z", "x", "y", "z", "own"].into_iter().enumerate() {
        let (from, to) = (if count < 3 { count } else { rng.usize(..3) }, rng.u8(..3));
        text += &format!(
            "on {port} from s{from} to s{to} {} {}\n",
            pick(rng, &guards),
            pick(rng, &effects)
        );
    }
    for (from, to) in [(2, 1), (2, 0), (1, 0)] {
        if rng.u8(..4) == 0 {
            let (guard, effect) = (pick(rng, &guards[4..]), pick(rng, &effects));
            text += &format!("internal from s{from} to s{to} {guard} {effect}\n");
        }
    }
    text + pick(rng, &["", "priority p x < y", "priority p own < z provided (b)"]) + " end\n"
}

fn system(rng: &mut Rng) -> String {
    let mut text: String = (0..3).map(|at| atom(rng, at)).collect();
    text += "atom type Idler() port Plain idle() place s initial to s on idle from s to s end
      connector type Swap(Carrying a, Carrying b) define a b
        on a b provided (a.v <= b.v) down { a.v = b.v; b.v = 1 - b.v % 2; } end
      compound type Top() component A0 a0() component A1 a1() component A2 a2() ";
    text += IDLER;
    for at in 0..6 {
        let (mut parts, ty) =
            ([0, 1, 2], pick(rng, &["Two", "Two", "Three", "Shout", "Pass", "Swap"]));
        rng.shuffle(&mut parts);
        let ports = if matches!(ty, "Pass" | "Swap") { &["z"][..] } else { &["x", "y"] };
        let count = if matches!(ty, "Three" | "Shout") { 3 } else { 2 };
        let ends = parts[..count].iter().map(|it| format!("a{it}.{}", pick(rng, ports)));
        text += &format!("\nconnector {ty} c{at}({})", Vec::from_iter(ends).join(", "));
    }
    text + &format!("\npriority p c{}:* < c{}:*\nend", rng.u8(..3), rng.u8(3..6))
}

/// What [`CENSUS`] counts, by the interpreter.
fn census(folder: &Folder) -> (usize, usize) {
    let model = tenon_lang::bip::model(&[folder.path("p.bip")], None).expect("a model");
    let space = Space::of(model);
    let enabled = HashSet::<_>::from_iter(space.steps.iter().map(|it| (it.from, it.action)));
    (space.states.len(), enabled.len())
}

#[test]
fn coq_and_the_interpreter_reach_the_same_states_and_each_proof_is_certified() {
    let (mut counted, mut expected, mut proofs) = (vec![], vec![], vec![]);
    for seed in 11..23 {
        let system = system(&mut Rng::with_seed(seed));
        let (folder, ended) = certify(&system);
        assert_eq!(ended.code, 0, "{system}\n{ended:?}");
        counted.push(development(&folder) + CENSUS);
        expected.push(census(&folder));
        let (folder, ended) = certify(&system.replace(IDLER, ""));
        assert!(ended.code <= 1, "{system}\n{ended:?}");
        proofs.extend((ended.code == 0).then(|| development(&folder)));
    }
    let said = coq(&counted).unwrap();
    let found = said.lines().filter_map(|it| it.trim().strip_prefix("= "));
    assert_eq!(Vec::from_iter(found), Vec::from_iter(expected.iter().map(|it| format!("{it:?}"))));
    assert!(
        expected.iter().filter(|it| it.0 > 50).count() > 2 && proofs.len() > 3,
        "{expected:?} {}",
        proofs.len()
    );
    assert_eq!(coq(&proofs).unwrap().matches(ACCEPTED).count(), proofs.len());
}
