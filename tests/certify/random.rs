//! On seeded random systems, the semantics in Coq agrees with the interpreter.

use std::cell::RefCell;

use fastrand::Rng;
use indexmap::IndexSet;
use tenon_core::network::Meaning;
use tenon_core::run::Interpreter;
use tenon_core::term::{Value, Var};

use super::{ACCEPTED, certify, coq, development};
use crate::support::Folder;

/// Keeps any system going, so that its model is written.
const IDLER: &str = "component Idler idler()";

/// Counts the states, and the pairs of a state and an enabled action, with nothing left out.
const CENSUS: &str = "
  Fixpoint census (set : trie view) : list view :=
    match set with Leaf => [] | Node a v b => match v with Some v => [v] | None => [] end ++ census a ++ census b end.
  Definition everything : focus := (map (fun p => (p, ([1; 2; 3], [1; 2]))) [1; 2; 3; 4])%positive.
  Compute let all := census (explore model 9 everything 99999) in
    (Z.of_nat (length all), Z.of_nat (length (flat_map (fun v => filter (must_fire model v) (actions model)) all))).";

fn pick<'a>(rng: &mut Rng, options: &[&'a str]) -> &'a str {
    options[rng.usize(..options.len())]
}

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
    let mut model = tenon_lang::bip::model(&[folder.path("p.bip")], None).expect("a model");
    let (network, program) =
        (model.components[0].network.as_ref().expect("a network"), &mut model.program);
    let mut meaning = Meaning::new(network, program, false);
    let firings: Vec<_> = (0..network.actions.len()).map(|it| meaning.firing(it)).collect();
    let set_up = meaning.set_up();
    let data = network.parts.iter().flat_map(|it| &it.data).flat_map(|it| it.1.leaves());
    let places = network.parts.iter().flat_map(|it| it.places.clone());
    let variables: Vec<Var> = places.chain(program.terms.variables_in(data)).collect();
    let outcomes = |state: &[Value], procedure| {
        let (mut all, mut scripts) = (vec![], vec![vec![]]);
        while let Some(script) = scripts.pop() {
            let left = RefCell::new(script.iter());
            let choose = |_: &_| left.borrow_mut().next().map(|&it| Value::Bool(it));
            let mut interpreter = Interpreter::new(program, choose);
            variables.iter().zip(state).for_each(|(&var, it)| interpreter.set(var, it.clone()));
            match interpreter.run(procedure) {
                Ok(()) => all.push(Vec::from_iter(variables.iter().map(|&it| interpreter.get(it)))),
                Err(tenon_core::run::Stop::BadChoice) => {
                    scripts.extend([false, true].map(|it| [&script[..], &[it]].concat()));
                }
                Err(_) => {}
            }
        }
        all
    };
    let (mut states, mut next, mut enabled) =
        (IndexSet::<_>::from_iter(outcomes(&[], set_up)), 0, 0);
    while let Some(state) = states.get_index(next).cloned() {
        for successors in firings.iter().map(|&it| outcomes(&state, it)) {
            enabled += usize::from(!successors.is_empty());
            states.extend(successors);
        }
        next += 1;
    }
    (states.len(), enabled)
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
