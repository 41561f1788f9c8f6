//! Seeded tests: on random small networks every stage agrees with exhaustive search of the step.

use std::cell::RefCell;

use fastrand::Rng;
use indexmap::IndexSet;
use tenon_core::network::Meaning;
use tenon_core::program::Data;
use tenon_core::run::{Interpreter, Stop};
use tenon_core::term::{Sort, Value, Var, Variable};

use super::*;
use crate::check::network::Fact;

struct Maker {
    rng: Rng,
    sketch: Sketch,
    /// The variable of each part, a number from 0 to 2.
    numbers: Vec<Var>,
}

impl Maker {
    fn one_in(&mut self, count: u8) -> bool {
        self.rng.u8(..count) == 0
    }

    fn test(&mut self, part: usize) -> Term {
        let is_place = self.rng.bool();
        let (terms, places) = (&mut self.sketch.program.terms, &self.sketch.parts[part].places);
        let (number, value) = (terms.var(self.numbers[part]), terms.int(self.rng.u8(..3)));
        let place = terms.var(places[self.rng.usize(..places.len())]);
        let test = if is_place { place } else { terms.equal(number, value) };
        if self.rng.u8(..3) > 0 { terms.not(test) } else { test }
    }

    fn any_test(&mut self) -> Term {
        let part = self.rng.usize(..self.numbers.len());
        self.test(part)
    }

    /// Sets the number of the part `to` from that of `from`.
    fn procedure(&mut self, to: usize, from: usize) -> ProcedureId {
        let terms = &mut self.sketch.program.terms;
        let [zero, one, two] = [0, 1, 2].map(|it| terms.int(it));
        let old = terms.var(self.numbers[from]);
        let (is_below, more) = (terms.lt(old, two), terms.add(old, one));
        let new = terms.ite(is_below, more, if self.rng.bool() { zero } else { old });
        let mut body = vec![Statement::Assign(vec![(self.numbers[to], new)])];
        if self.one_in(4) {
            let holds = self.test(to);
            body.push(Statement::Check(self.sketch.clause(Kind::Runtime, holds)));
        }
        self.sketch.procedure(body)
    }

    fn part(&mut self) {
        let count = self.rng.usize(2..4);
        let mut moves: Vec<_> = (0..count).map(|at| (at, (at + 1) % count)).collect();
        moves.push((self.rng.usize(..count), self.rng.usize(..count)));
        let at = self.sketch.part(count, &moves);
        self.numbers.push(self.sketch.program.terms.declare("n", Type::INT));
        let mut part = self.sketch.parts[at].clone();
        part.data =
            vec![("n".into(), Data::Scalar(self.sketch.program.terms.var(self.numbers[at])))];
        for made in &mut part.moves {
            made.guard = self.one_in(6).then(|| self.test(at));
            made.effect = self.one_in(4).then(|| self.procedure(at, at));
        }
        part.initial.effect = self.one_in(4).then(|| self.procedure(at, at));
        // Internal moves only go forward, so that they end.
        for _ in 0..2 {
            if self.one_in(6) {
                let made = part.moves[self.rng.usize(..count - 1)].clone();
                part.internal.push(Move { to: vec![part.places[count - 1]], ..made });
            }
        }
        if self.one_in(6) {
            part.moves[count].to = part.places[..2].to_vec();
        }
        self.sketch.parts[at] = part;
    }

    fn action(&mut self, widest: usize) {
        let mut parts: Vec<_> = (0..self.numbers.len()).collect();
        self.rng.shuffle(&mut parts);
        parts.truncate(self.rng.usize(1..=widest));
        let mut roles = vec![];
        for &part in &parts {
            let mut moves: Vec<_> = (0..self.sketch.parts[part].moves.len()).collect();
            self.rng.shuffle(&mut moves);
            moves.truncate(self.rng.usize(1..3));
            roles.push(Role { part, moves, optional: !roles.is_empty() && self.one_in(4) });
        }
        let earlier = self.sketch.actions.len();
        let unless = if earlier > 0 && self.one_in(4) {
            let Sketch { parts, actions, program, .. } = &mut self.sketch;
            let high = &actions[self.rng.usize(..earlier)].roles[0];
            parts[high.part].moves[high.moves[0]].enabled(&mut program.terms)
        } else {
            Term::FALSE
        };
        let guard = if self.one_in(6) { self.any_test() } else { Term::TRUE };
        let transfer = self.one_in(6).then(|| self.procedure(parts[0], parts[parts.len() - 1]));
        let name = format!("a{}", self.sketch.actions.len());
        self.sketch.actions.push(Action { name, roles, guard, unless, transfer });
    }
}

fn random(seed: u64) -> Plan {
    sketch(seed).plan()
}

pub(super) fn sketch(seed: u64) -> Sketch {
    let mut maker = Maker { rng: Rng::with_seed(seed), sketch: Sketch::default(), numbers: vec![] };
    (0..maker.rng.u8(2..4)).for_each(|_| maker.part());
    (0..maker.rng.u8(3..9)).for_each(|_| maker.action(if seed.is_multiple_of(4) { 1 } else { 3 }));
    let tests = [(); 2].map(|()| maker.any_test());
    let holds = maker.sketch.program.terms.any(tests);
    let invariant = maker.sketch.clause(Kind::Assertion, holds);
    maker.sketch.invariants.push(invariant);
    maker.sketch
}

/// A step between the states at two positions, with the names of the parts that take part.
pub(super) type Edge = (usize, usize, Vec<String>);

/// The reachable states, the goals that fail and the steps, by the interpreter on the whole step.
pub(super) fn exhaust(plan: &Plan) -> (IndexSet<Vec<Value>>, FxHashSet<ClauseId>, Vec<Edge>) {
    let (mut program, claim) = (plan.problem.program.clone(), &plan.problem.claims[0]);
    let mut meaning = Meaning::new(&linked(plan).network, &mut program, true);
    let (set_up, step) = (meaning.set_up(), meaning.step());
    let (mut states, mut failing) = (IndexSet::<Vec<Value>>::new(), FxHashSet::default());
    let mut edges = vec![];
    for next in 0usize.. {
        let from = match next {
            0 => vec![],
            _ if next > states.len() => break,
            _ => states[next - 1].clone(),
        };
        let scripts = RefCell::new(vec![vec![]]);
        for script in std::iter::from_fn(|| scripts.borrow_mut().pop()) {
            let mut given = script.iter().cloned();
            let choose = |variable: &Variable| {
                given.next().or_else(|| {
                    let values: Vec<_> = match variable.ty.sort() {
                        Sort::Bits(width) => {
                            (0..1 << width).map(|it| Value::bits(width, it)).collect()
                        }
                        _ => vec![Value::Bool(false), Value::Bool(true)],
                    };
                    scripts
                        .borrow_mut()
                        .extend(values.into_iter().map(|it| [&script[..], &[it]].concat()));
                    None
                })
            };
            let mut interpreter = Interpreter::new(&program, choose);
            interpreter.watched.extend(claim.goals.iter().filter(|it| !failing.contains(*it)));
            claim.state.iter().zip(&from).for_each(|(&var, it)| interpreter.set(var, it.clone()));
            match interpreter.run(if next == 0 { set_up } else { step }) {
                Ok(()) => {
                    let state = claim.state.iter().map(|&it| interpreter.get(it)).collect();
                    let to = states.insert_full(state).0;
                    let takers = interpreter.trace.steps.iter().flat_map(|it| &it.takers);
                    let takers = takers.map(|it| it.part.clone()).collect();
                    edges.extend(next.checked_sub(1).map(|from| (from, to, takers)));
                }
                Err(Stop::Failed(goal)) => {
                    failing.insert(goal);
                    scripts.borrow_mut().push(script.clone());
                }
                Err(stop) => assert!(matches!(stop, Stop::Discarded | Stop::BadChoice)),
            }
        }
    }
    (states, failing, edges)
}

/// Checks what `stages` say for these seeds, and counts the proofs, the runs and the open goals.
fn agreement(seeds: u64, stages: fn(&mut Case<'_>) -> Result<(), Fault>) -> [usize; 3] {
    let mut counts = [0; 3];
    for seed in 0..seeds {
        let plan = random(seed);
        let (failing, updates) = (exhaust(&plan).1, decide(&plan, stages));
        counts[2] += plan.obligations().len() - updates.len();
        for update in updates {
            assert!(matches!(update.finding, Finding::Holds(_) | Finding::Fails(_)), "seed {seed}");
            let fails = length(&update).is_some();
            assert_eq!(fails, failing.contains(&update.goal), "seed {seed}");
            counts[usize::from(fails)] += 1;
        }
    }
    counts
}

#[test]
fn structure_proves_only_what_holds() {
    let [proofs, runs, _] = agreement(150, by_structure);
    assert!(proofs > 100 && runs == 0, "{proofs}");
}

#[test]
fn every_state_meets_the_invariants_of_the_parts() {
    let mut count = 0;
    for seed in 0..200 {
        let plan = random(seed);
        let (mut program, variables) =
            (plan.problem.program.clone(), &plan.problem.claims[0].state);
        let propose = |solver: &mut _, shapes: &[&_]| local::invariants(solver, shapes, BASE_WORK);
        let local = network::local_invariants(&mut program, linked(&plan), BASE_WORK, propose);
        let lemmas = local.unwrap().lemmas;
        let all = lemmas.examples().iter().flat_map(|it| &it.1).chain(lemmas.terms());
        let mut interpreter = Interpreter::new(&program, |_: &Variable| None);
        for state in exhaust(&plan).0 {
            variables.iter().zip(state).for_each(|(&var, value)| interpreter.set(var, value));
            assert!(all.clone().all(|&it| interpreter.value(it).is_true()), "seed {seed}");
        }
        count += all.count();
    }
    assert!(count > 1000, "{count}");
}

#[test]
fn an_island_proves_only_what_holds() {
    let [proofs, ..] = agreement(400, |case| {
        case.prove_by_island();
        Ok(())
    });
    assert!(proofs > 0);
}

#[test]
fn search_decides_every_goal() {
    let [proofs, runs, open] = agreement(200, |case| case.search());
    assert!(proofs > 100 && runs > 100 && open == 0, "{proofs} {runs} {open}");
}

#[test]
fn the_portfolio_decides_the_whole_step_with_the_lemmas() {
    let [proofs, runs, open] = agreement(20, |case| {
        by_structure(case)?;
        case.hand_over(2)
    });
    assert!(proofs > 10 && runs > 10 && open == 0, "{proofs} {runs} {open}");
}

#[test]
fn dives_find_only_real_runs() {
    let [_, runs, _] = agreement(100, |case| {
        let (mut program, network) = (case.program.clone().into_owned(), &case.linked.network);
        let procedures = Procedures::new(&mut program, network);
        let runs =
            dive::search(&program, (network, &procedures), &[], (&case.job.goals, &[]), 4000);
        case.refute(runs, Engine::Simulation)
    });
    assert!(runs > 50, "{runs}");
}

#[test]
fn a_planted_fact_is_admitted_only_if_every_state_meets_it() {
    let mut counts = [0; 2];
    for seed in 0..100 {
        let (plan, mut rng) = (random(seed), Rng::with_seed(seed));
        let net = Net::new(&linked(&plan).network, &plan.problem.program.terms);
        let (states, variables) = (exhaust(&plan).0, &plan.problem.claims[0].state);
        for _ in 0..100 {
            let places: Vec<_> = net.places().filter(|_| rng.u8(..3) == 0).collect();
            let weights: Vec<_> = places.iter().map(|&it| (it, rng.i64(-1..3))).collect();
            let sum = |state: &[Value], weight: fn(i64) -> i64| -> i64 {
                let marked = variables.iter().zip(state).filter(|it| it.1.is_true());
                marked
                    .filter_map(|(var, _)| Some(weight(weights.iter().find(|it| it.0 == *var)?.1)))
                    .sum()
            };
            let mut facts = Facts::new(&net);
            if facts.admit(Fact::Trap(places)).is_ok() {
                assert!(states.iter().all(|state| sum(state, |_| 1) > 0), "seed {seed}");
                counts[0] += 1;
            }
            if facts.admit(Fact::Linear(weights.clone())).is_ok() {
                assert!(states.iter().all(|state| sum(state, |it| it) == 0), "seed {seed}");
                counts[1] += 1;
            }
        }
    }
    assert!(counts.iter().all(|&it| it > 100), "{counts:?}");
}
