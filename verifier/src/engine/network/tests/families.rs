//! Networks whose verdicts are known, at sizes that no search of all states could manage.

use super::*;
use crate::check::network::Fact;

pub(super) fn philosophers(count: usize, left_first: bool) -> Sketch {
    let mut sketch = Sketch::default();
    let forks: Vec<_> = (0..count).map(|_| sketch.part(2, &[(0, 1), (1, 0)])).collect();
    for (&left, &right) in forks.iter().zip(forks.iter().cycle().skip(1)) {
        let eater;
        if left_first {
            eater = sketch.part(3, &[(2, 0), (0, 1), (1, 2)]);
            sketch.join(&[(eater, 1), (left, 0)]);
            sketch.join(&[(eater, 2), (right, 0)]);
        } else {
            eater = sketch.part(2, &[(1, 0), (0, 1)]);
            sketch.join(&[(eater, 1), (left, 0), (right, 0)]);
        }
        sketch.join(&[(eater, 0), (left, 1), (right, 1)]);
    }
    sketch
}

pub(super) fn gas_station(pumps: usize, customers: usize) -> Sketch {
    let mut sketch = Sketch::default();
    let operator = sketch.part(2, &[(0, 0), (0, 1), (1, 0)]);
    for _ in 0..pumps {
        let pump = sketch.part(3, &[(0, 1), (1, 2), (2, 0)]);
        for _ in 0..customers {
            let customer = sketch.part(4, &[(0, 1), (1, 2), (2, 3), (3, 0)]);
            sketch.join(&[(customer, 0), (operator, 0), (pump, 0)]);
            sketch.join(&[(customer, 1), (pump, 1)]);
            sketch.join(&[(customer, 2), (pump, 2), (operator, 1)]);
            sketch.join(&[(customer, 3), (operator, 2)]);
        }
    }
    sketch
}

fn is_proved_by_places(sketch: Sketch) -> bool {
    let updates = decide(&sketch.plan(), |case| case.prove_by_places());
    matches!(updates[..], [Update { finding: Finding::Holds(_), .. }])
}

#[test]
fn places_prove_rings_and_stars() {
    assert!(is_proved_by_places(philosophers(500, false)));
    assert!(is_proved_by_places(gas_station(3, 100)));
    assert!(is_proved_by_places(gas_station(30, 10)));
}

#[test]
fn a_trap_proves_what_no_sum_does() {
    // A token is copied to the next part, and a copy is dropped only if the next part has one.
    let mut sketch = Sketch::default();
    let parts: Vec<_> = (0..40).map(|_| sketch.part(2, &[(0, 1), (1, 0), (1, 1)])).collect();
    sketch.parts[0].initial.to = vec![sketch.parts[0].places[1]];
    for (&this, &next) in parts.iter().zip(parts.iter().cycle().skip(1)) {
        sketch.join(&[(this, 2), (next, 0)]);
        sketch.join(&[(this, 1), (next, 2)]);
    }
    assert!(is_proved_by_places(sketch));
}

/// Each philosopher counts meals round from 0 to `last`, and eats only while the count is below 5.
pub(super) fn counting_philosophers(count: usize, last: u32) -> Sketch {
    let mut sketch = philosophers(count, false);
    for eater in count..2 * count {
        let terms = &mut sketch.program.terms;
        let var = terms.declare("meals", Type::INT);
        let (meals, [zero, one, last, five]) =
            (terms.var(var), [0, 1, last, 5].map(|it| terms.int(it)));
        let (is_last, more) = (terms.equal(meals, last), terms.add(meals, one));
        let (next, is_hungry, is_natural) =
            (terms.ite(is_last, zero, more), terms.lt(meals, five), terms.le(zero, meals));
        let check = Statement::Check(sketch.clause(Kind::Runtime, is_natural));
        let effect = sketch.procedure(vec![check, Statement::Assign(vec![(var, next)])]);
        sketch.parts[eater].moves[0].effect = Some(effect);
        sketch.parts[eater].moves[1].guard = Some(is_hungry);
    }
    sketch
}

#[test]
fn invariants_of_parts_prove_what_depends_on_data() {
    assert_eq!(decide(&counting_philosophers(100, 4).plan(), by_structure).len(), 101);
    let updates = decide(&counting_philosophers(20, 5).plan(), without_portfolio);
    assert_eq!(updates.iter().filter_map(length).collect::<Vec<_>>(), [200]);
}

#[test]
fn a_false_invariant_of_a_part_is_rejected() {
    let plan = counting_philosophers(2, 4).plan();
    let is_accepted = |most: u32| {
        let propose = |solver: &mut crate::solver::Solver, shapes: &[&network::Shape]| {
            Ok(shapes
                .iter()
                .map(|it| Some(solver.terms.within(it.variables[it.places], 0, most)))
                .collect())
        };
        network::local_invariants(&mut plan.problem.program.clone(), linked(&plan), 1000, propose)
            .is_ok()
    };
    assert_eq!([3, 4, 5].map(is_accepted), [false, true, false]);
}

#[test]
fn a_dive_goes_straight_to_a_far_deadlock() {
    let updates = decide(&philosophers(200, true).plan(), without_portfolio);
    assert_eq!(updates.iter().map(length).collect::<Vec<_>>(), [Some(200)]);
}

#[test]
fn a_trace_shows_the_parts_that_move_and_the_whole_first_and_last_state() {
    let mut updates = decide(&philosophers(3, true).plan(), without_portfolio);
    let Finding::Fails(run) = updates.remove(0).finding else { panic!("no deadlock") };
    let steps = run.into_trace().steps;
    let shown: Vec<_> = steps.iter().map(|it| it.values.len()).collect();
    assert_eq!(shown, [6, 2, 2, 2, 6, 0]);
    let last = steps.iter().rfind(|it| it.values.len() == 6).unwrap();
    assert!(last.values.iter().all(|it| it.value == "s1"));
}

#[test]
fn false_facts_are_rejected() {
    let plan = philosophers(3, false).plan();
    let network = &linked(&plan).network;
    let net = Net::new(network, &plan.problem.program.terms);
    let [free, used] = [0, 1].map(|at| network.parts[1].places[at]);
    let [left, right] = [3, 4].map(|at| network.parts[at].places[1]);
    let is_admitted = |fact| Facts::new(&net).admit(fact).is_ok();
    assert!(is_admitted(Fact::Trap(vec![free, left, right])));
    assert!(!is_admitted(Fact::Trap(vec![free, left])));
    assert!(!is_admitted(Fact::Trap(vec![])));
    assert!(is_admitted(Fact::Linear(vec![(used, -1), (left, 1), (right, 1)])));
    assert!(!is_admitted(Fact::Linear(vec![(used, -1), (left, 1)])));
    assert!(!is_admitted(Fact::Linear(vec![(free, 1), (used, 1)])));
}

#[test]
fn a_key_follows_the_network() {
    let key = |sketch: Sketch| sketch.plan().obligations()[0].key;
    let (mut renamed, mut rewired) = (philosophers(3, false), philosophers(3, false));
    renamed.actions[0].name = "other".into();
    rewired.actions[0].roles[1].optional = true;
    assert_eq!(key(renamed), key(philosophers(3, false)));
    assert_ne!(key(rewired), key(philosophers(3, false)));
}

/// The paper's reactor: a controller heats up and cools down, and each of two rods must rest for
/// `rest` ticks between uses.
fn reactor(rest: u32) -> Sketch {
    let mut sketch = Sketch::default();
    // The moves of each: tick in either place, then start and end the cooling.
    let [controller, first, second] =
        [(); 3].map(|()| sketch.part(2, &[(0, 0), (1, 1), (0, 1), (1, 0)]));
    for part in [controller, first, second] {
        let terms = &mut sketch.program.terms;
        let var = terms.declare("n", Type::INT);
        let (now, [zero, one, two, low, high, rest]) =
            (terms.var(var), [0, 1, 2, 100, 1000, rest].map(|it| terms.int(it)));
        let (more, less) = (terms.add(now, one), terms.sub(now, two));
        let (guards, values) = if part == controller {
            let guards = [
                terms.lt(now, high),
                terms.lt(low, now),
                terms.equal(now, high),
                terms.equal(now, low),
            ];
            (guards, [more, less, now, now, low])
        } else {
            (
                [Term::TRUE, Term::TRUE, terms.le(rest, now), Term::TRUE],
                [more, now, now, zero, rest],
            )
        };
        let effects =
            values.map(|it| Some(sketch.procedure(vec![Statement::Assign(vec![(var, it)])])));
        let part = &mut sketch.parts[part];
        part.initial.effect = effects[4];
        for (at, made) in part.moves.iter_mut().enumerate() {
            (made.guard, made.effect) = (Some(guards[at]), effects[at]);
        }
    }
    sketch.join(&[(controller, 0), (first, 0), (second, 0)]);
    sketch.actions[0].roles.iter_mut().for_each(|role| role.moves.push(1));
    for (rod, made) in [(first, 2), (first, 3), (second, 2), (second, 3)] {
        sketch.join(&[(controller, made), (rod, made)]);
    }
    sketch
}

#[test]
fn search_finds_the_shortest_deep_deadlock_or_sees_every_state() {
    let outcome = |rest| length(&decide(&reactor(rest).plan(), without_portfolio)[0]);
    assert_eq!([3600, 2250].map(outcome), [Some(3604), None]);
}

/// A sender wakes all sleeping listeners at once, and each part goes back to sleep by itself.
pub(super) fn broadcast(listeners: usize) -> Sketch {
    let mut sketch = Sketch::default();
    let parts: Vec<_> = (0..=listeners).map(|_| (sketch.part(2, &[(0, 1), (1, 0)]), 0)).collect();
    sketch.join(&parts);
    sketch.actions[0].roles[1..].iter_mut().for_each(|role| role.optional = true);
    parts.iter().for_each(|&(part, _)| sketch.join(&[(part, 1)]));
    sketch
}

/// A token goes round. That two parts never hold it at once is an invariant.
pub(super) fn token_ring(count: usize) -> Sketch {
    let mut sketch = Sketch::default();
    (0..count).for_each(|_| _ = sketch.part(2, &[(0, 1), (1, 0)]));
    sketch.parts[0].initial.to = vec![sketch.parts[0].places[1]];
    (0..count).for_each(|at| sketch.join(&[(at, 1), ((at + 1) % count, 0)]));
    let terms = &mut sketch.program.terms;
    let [one, other] = [1, count / 2].map(|at| terms.var(sketch.parts[at].places[1]));
    let both = terms.and(one, other);
    let apart = terms.not(both);
    let invariant = sketch.clause(Kind::Assertion, apart);
    sketch.invariants.push(invariant);
    sketch
}

#[test]
fn places_prove_broadcasts_and_mutual_exclusion() {
    assert!(is_proved_by_places(broadcast(300)));
    assert_eq!(decide(&token_ring(300).plan(), |case| case.prove_by_places()).len(), 2);
}

#[test]
fn the_places_of_one_large_net_are_never_marked_twice() {
    // Each of many switches takes one lock to turn on, all within a single part.
    let mut sketch = Sketch::default();
    sketch.part(41, &[]);
    let places = sketch.parts[0].places.clone();
    for pair in places[1..].chunks(2) {
        sketch.parts[0].initial.to.push(pair[0]);
        let (off, on) = (vec![places[0], pair[0]], vec![pair[1]]);
        for (from, to) in [(off.clone(), on.clone()), (on, off)] {
            let terms = &mut sketch.program.terms;
            let marked: Vec<_> = to.iter().map(|&it| terms.var(it)).collect();
            let twice = terms.any(marked);
            let once = terms.not(twice);
            let check = Statement::Check(sketch.clause(Kind::Runtime, once));
            let effect = Some(sketch.procedure(vec![check]));
            sketch.join(&[(0, sketch.parts[0].moves.len())]);
            sketch.parts[0].moves.push(Move { from, to, effect, ..Move::default() });
        }
    }
    assert_eq!(decide(&sketch.plan(), by_structure).len(), 41);
}
