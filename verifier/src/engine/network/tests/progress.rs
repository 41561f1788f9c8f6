//! That each part can always move again, and strict deadlocks: against the whole graph of random
//! networks, and on families whose graphs are far too large.

use std::collections::BTreeSet;

use tenon_core::simulate::Simulator;
use tenon_core::term::Value;

use super::families::{broadcast, gas_station, philosophers, token_ring};
use super::random::{Edge, exhaust, sketch};
use super::*;

type Stages = fn(&mut Case<'_>) -> Result<(), Fault>;

fn by_home(case: &mut Case<'_>) -> Result<(), Fault> {
    by_structure(case)?;
    case.prove_by_home(3)
}

fn verdict(plan: &Plan, goal: ClauseId, stages: Stages) -> Option<Finding> {
    decide(plan, stages).into_iter().find(|it| it.goal == goal).map(|it| it.finding)
}

/// The parts that take part in some step after the state `from`.
fn movers(edges: &[Edge], from: usize) -> BTreeSet<&String> {
    let (mut seen, mut pending, mut movers) = (BTreeSet::from([from]), vec![from], BTreeSet::new());
    while let Some(state) = pending.pop() {
        for (_, to, takers) in edges.iter().filter(|it| it.0 == state) {
            movers.extend(takers);
            pending.extend(seen.insert(*to).then_some(to));
        }
    }
    movers
}

/// The state at the end of `run`.
fn last_state(plan: &Plan, run: &Counterexample) -> Vec<Value> {
    let (program, network) = (plan.problem.program.clone(), linked(plan).network.clone());
    let mut simulator = Simulator::new(program, network, vec![], (0, None)).unwrap();
    assert!(simulator.follow(run.trace()));
    plan.problem.claims[0].state.iter().map(|&it| simulator.get(it)).collect()
}

/// A random network. In every other one, most moves round a part's places can also be made alone.
fn lively(seed: u64) -> Sketch {
    let (mut sketch, mut rng) = (sketch(seed), fastrand::Rng::with_seed(seed));
    for part in (0..sketch.parts.len()).filter(|_| seed % 2 == 1) {
        for made in (0..sketch.parts[part].places.len()).filter(|_| rng.u8(..8) > 0) {
            sketch.join(&[(part, made)]);
        }
    }
    sketch
}

/// Counts the proofs, the runs and the open goals.
fn progress_agreement(seeds: u64, stages: Stages) -> [usize; 3] {
    let mut counts = [0; 3];
    for seed in 0..seeds {
        let plan = Sketch { progress: true, ..lively(seed) }.plan();
        let (network, (states, _, edges)) = (&linked(&plan).network, exhaust(&plan));
        let holds = (0..states.len()).all(|it| movers(&edges, it).len() == network.parts.len());
        match verdict(&plan, network.progress.unwrap(), stages) {
            Some(Finding::Fails(run)) => {
                let movers = movers(&edges, states.get_index_of(&last_state(&plan, &run)).unwrap());
                let stuck = &run.trace().stuck;
                assert!(
                    !stuck.is_empty() && !stuck.iter().any(|it| movers.contains(it)),
                    "seed {seed}"
                );
                counts[1] += 1;
            }
            Some(_) => {
                assert!(holds, "seed {seed}");
                counts[0] += 1;
            }
            None => counts[2] += 1,
        }
    }
    counts
}

#[test]
fn the_graph_decides_progress() {
    let [proofs, runs, open] = progress_agreement(300, |case| case.decide_by_graph());
    assert!(proofs > 10 && runs > 100 && open == 0, "{proofs} {runs} {open}");
}

#[test]
fn homes_prove_and_walks_refute_only_what_is_so() {
    let [proofs, runs, open] = progress_agreement(120, by_home);
    assert!(proofs > 5 && runs > 30, "{proofs} {runs} {open}");
}

#[test]
fn every_stage_agrees_on_strict_deadlocks() {
    let stages: [(Stages, u64); 4] = [
        (by_structure, 200),
        (|case| case.search().and_then(|()| case.decide_by_graph()), 200),
        (|case| case.hand_over(2), 20),
        (
            |case| {
                case.prove_by_island();
                Ok(())
            },
            200,
        ),
    ];
    let mut counts = [[0; 3]; 4];
    for (seed, at) in (0..200).flat_map(|seed| (0..4).map(move |at| (seed, at))) {
        let plan = Sketch { strict: true, ..sketch(seed) }.plan();
        if seed >= stages[at].1 {
            continue;
        }
        let (states, _, edges) = exhaust(&plan);
        let is_live = |state| edges.iter().any(|it| it.0 == state && it.1 != state);
        match verdict(&plan, linked(&plan).network.deadlock, stages[at].0) {
            Some(Finding::Fails(run)) => {
                assert!(
                    !is_live(states.get_index_of(&last_state(&plan, &run)).unwrap()),
                    "seed {seed}"
                );
                counts[at][1] += 1;
            }
            Some(_) => {
                assert!((0..states.len()).all(is_live), "seed {seed}");
                counts[at][0] += 1;
            }
            None => counts[at][2] += 1,
        }
    }
    assert!(counts[0][0] > 5 && counts[1][1] > 50 && counts[1][2] == 0, "{counts:?}");
}

#[test]
fn a_home_proves_progress_of_large_families() {
    for sketch in [philosophers(300, false), gas_station(3, 50), token_ring(200), broadcast(100)] {
        let plan = Sketch { progress: true, ..sketch }.plan();
        let found = verdict(&plan, linked(&plan).network.progress.unwrap(), by_home);
        assert!(matches!(found, Some(Finding::Holds(_))), "{}", linked(&plan).network.parts.len());
    }
}

#[test]
fn a_few_stuck_parts_are_found_among_many_that_move() {
    // Two guests serve one philosopher once, and then each waits for the other.
    let mut sketch = Sketch { progress: true, ..philosophers(100, false) };
    let pair = [(); 2].map(|()| sketch.part(2, &[(0, 1), (1, 0), (0, 0)]));
    sketch.join(&[(pair[0], 0), (pair[1], 0), (100, 1), (0, 0), (1, 0)]);
    sketch.join(&[(pair[0], 1), (pair[1], 2)]);
    let plan = sketch.plan();
    let found = verdict(&plan, linked(&plan).network.progress.unwrap(), by_home);
    let Some(Finding::Fails(run)) = found else { panic!("not refuted") };
    assert_eq!(run.trace().stuck, ["p200", "p201"]);
}
