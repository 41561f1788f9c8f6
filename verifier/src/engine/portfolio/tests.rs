//! Seeded tests: on random small systems every engine agrees with exhaustive search, and the
//! checker rejects false evidence.

use fastrand::Rng;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use tenon_core::program::{Clause, Event, Graph, Kind, Note, Procedure, Program, Sense, Statement};
use tenon_core::run::{Interpreter, Stop};
use tenon_core::source::Place;
use tenon_core::term::{Op, Sort, Terms, Type, Value, Var};

use super::*;
use crate::claim::{Claim, Harness};
use crate::solver::Assignment;

/// A system of three numbers from 0 to 3, with two Boolean inputs.
struct Case {
    problem: Problem,
    state: [Var; 3],
    /// Whether the last number starts anywhere.
    starts_freely: bool,
    goal: ClauseId,
    fairness: Vec<ClauseId>,
}

struct Maker<'a> {
    rng: Rng,
    terms: &'a mut Terms,
    numbers: [Term; 3],
    inputs: [Term; 2],
}

fn small(sort: Sort, number: u8) -> Value {
    if sort == Sort::Int { Value::Int(number.into()) } else { Value::bits(2, number) }
}

impl Maker<'_> {
    fn constant(&mut self, number: u8) -> Term {
        self.terms.constant(small(self.terms.sort(self.numbers[0]), number))
    }

    fn number(&mut self, depth: u32) -> Term {
        let (number, variable) = (self.rng.u8(..4), self.numbers[self.rng.usize(..3)]);
        match self.rng.u8(..if depth == 0 { 4 } else { 9 }) {
            0 => self.constant(number),
            1 => variable,
            2 | 3 => {
                let [zero, one, most] = [0, 1, number.max(2)].map(|it| self.constant(it));
                let (is_below, more) =
                    (self.terms.lt(variable, most), self.terms.add(variable, one));
                self.terms.ite(is_below, more, if self.rng.bool() { zero } else { variable })
            }
            _ => {
                let operands =
                    [self.truth(depth - 1), self.number(depth - 1), self.number(depth - 1)];
                self.terms.apply(Op::Ite, &operands)
            }
        }
    }

    fn truth(&mut self, depth: u32) -> Term {
        let (op, operands) = match self.rng.u8(..if depth == 0 { 3 } else { 6 }) {
            0 => return self.inputs[self.rng.usize(..2)],
            1 | 2 => (
                [Op::Eq, Op::Le][self.rng.usize(..2)],
                [self.numbers[self.rng.usize(..3)], self.number(0)],
            ),
            _ => (
                [Op::And, Op::Or, Op::Or][self.rng.usize(..3)],
                [(); 2].map(|()| self.truth(depth - 1)),
            ),
        };
        let term = self.terms.apply(op, &operands);
        if self.rng.bool() { self.terms.not(term) } else { term }
    }
}

impl Case {
    fn new(seed: u64, sense: Sense) -> Self {
        let mut program = Program::default();
        let ty =
            if seed.is_multiple_of(3) { Type::between(0, 3) } else { Type::Any(Sort::Bits(2)) };
        let terms = &mut program.terms;
        let state = ["a", "b", "c"].map(|name| terms.declare(name, ty.clone()));
        let chosen = ["i", "j"].map(|name| terms.declare(name, Type::BOOL));
        let (numbers, inputs) = (state.map(|it| terms.var(it)), chosen.map(|it| terms.var(it)));
        let mut maker = Maker { rng: Rng::with_seed(seed), terms, numbers, inputs };
        let next = state.map(|var| (var, maker.number(2)));
        let [allowed, holds] = [(); 2].map(|()| {
            let parts = [(); 3].map(|()| maker.truth(0));
            maker.terms.any(parts)
        });
        let holds = if sense == Sense::Recurring { maker.truth(1) } else { holds };
        let fair: Vec<_> = (0..maker.rng.u8(..3)).map(|_| maker.truth(0)).collect();
        let (starts_freely, assumes) = (maker.rng.bool(), maker.rng.bool());

        let mut clause = |it| {
            program.add_clause(Clause {
                sense,
                ..Clause::new(Kind::Temporal, "", "", Place::default(), it)
            })
        };
        let (goal, fairness) =
            (clause(holds), fair.iter().map(|&it| clause(it)).collect::<Vec<_>>());
        let mut step = chosen.map(Statement::Havoc).to_vec();
        step.extend(assumes.then_some(Statement::Assume(allowed)));
        step.extend(fairness.iter().zip(fair).map(|(&clause, it)| Statement::Fair(clause, it)));
        let values = numbers
            .iter()
            .chain(&inputs)
            .map(|&it| (String::new(), tenon_core::program::Data::Scalar(it)));
        step.push(Statement::Note(Box::new(Note {
            event: Event::Tick,
            takers: vec![],
            origin: None,
            values: values.collect(),
        })));
        step.extend([Statement::Check(goal), Statement::Assign(next.into())]);
        let setup = starts_freely.then_some(Statement::Havoc(state[2])).into_iter().collect();
        let [setup, step] = [setup, step]
            .map(|it| program.add_procedure(Procedure::with_body("", Graph::straight(it))));
        let proof = Harness { setup, step, repeats: true };
        let claim = Claim {
            proof,
            real: None,
            goals: vec![goal],
            state: [&state[..], &chosen].concat(),
            interface: None,
            network: None,
            real_network: None,
            temporal: None,
        };
        Self {
            problem: Problem { program, claims: vec![claim] },
            state,
            starts_freely,
            goal,
            fairness,
        }
    }

    fn sort(&self) -> Sort {
        self.problem.program.terms.variable(self.state[0]).ty.sort()
    }

    /// Whether the goal holds, by running the interpreter on every reachable state and input.
    fn holds(&self) -> bool {
        let program = &self.problem.program;
        let sort = self.sort();
        let mut states: indexmap::IndexSet<_> = (0..if self.starts_freely { 4 } else { 1 })
            .map(|c| [0, 0, c].map(|it| small(sort, it)))
            .collect();
        let (mut broken, mut visited) = (vec![], 0);
        while let Some(state) = states.get_index(visited).cloned() {
            for inputs in 0..4 {
                let mut choices =
                    [inputs & 1, inputs & 2].map(|bit| Value::Bool(bit != 0)).into_iter();
                let mut interpreter = Interpreter::new(program, |_: &_| choices.next());
                interpreter.watched.insert(self.goal);
                self.state
                    .iter()
                    .zip(&state)
                    .for_each(|(&var, value)| interpreter.set(var, value.clone()));
                match interpreter.run(self.problem.claims[0].proof.step) {
                    Err(Stop::Failed(_)) => return false,
                    Err(stop) => assert_eq!(stop, Stop::Discarded),
                    Ok(()) => {
                        let (next, _) =
                            states.insert_full(self.state.map(|var| interpreter.get(var)));
                        broken.extend(interpreter.seen.contains(&self.goal).then_some((
                            visited,
                            next,
                            interpreter.seen,
                        )));
                    }
                }
            }
            visited += 1;
        }
        let graph: DiGraphMap<_, ()> = broken.iter().map(|it| (it.0, it.1)).collect();
        !kosaraju_scc(&graph).iter().any(|cycle| {
            let inside = broken.iter().filter(|it| cycle.contains(&it.0) && cycle.contains(&it.1));
            self.fairness
                .iter()
                .chain([&self.goal])
                .all(|clause| inside.clone().any(|it| it.2.contains(clause)))
        })
    }

    fn finding(&self, members: &[Member], cores: usize, limit: Work) -> Option<Finding> {
        let mut found = None;
        let mut keep = |update: Update| found = update.settled.then_some(update.finding);
        race(members, limit, &self.machine(), self.subject(), cores, &mut keep).unwrap();
        found
    }

    fn subject(&self) -> Subject<'_> {
        let (program, claim) = (&self.problem.program, &self.problem.claims[0]);
        Subject { program, harness: claim.proof, goals: &claim.goals, excluded: &[], results: &[] }
    }

    fn machine(&self) -> Machine {
        Machine::new(&self.subject(), &self.problem.claims[0].state).unwrap().unwrap()
    }
}

/// Runs each engine on its own, and counts how often it refutes and proves.
fn agree_with_exhaustive_search(sense: Sense, seeds: u64) {
    let [bmc, induction, invariants, pdr, thorough, explicit, simulation] =
        MEMBERS.map(|it| Member { start: 0, price: 1, ..it });
    // With how much work, and whether it must refute and prove at least half of what it could.
    let teams: [(&[Member], Work, [bool; 2]); 7] = [
        (&[bmc], 5000, [true, false]),
        (&[induction], 5000, [false, sense == Sense::Always]),
        (&[induction, invariants], 50_000, [false, true]),
        (&[pdr], 200_000, [true, true]),
        (&[thorough], 200_000, [true, true]),
        (&[explicit], 200_000, [true, true]),
        (&[simulation], 3000, [true, false]),
    ];
    let (mut decided, mut truths) = ([[0; 2]; 7], [0; 2]);
    for seed in 0..seeds {
        let case = Case::new(seed, sense);
        let holds = case.holds();
        truths[usize::from(holds)] += 1;
        for ((team, limit, _), decided) in teams.iter().zip(&mut decided) {
            let about = format!("{:?}, seed {seed}", team[team.len() - 1].engine);
            match case.finding(team, 1, *limit) {
                Some(finding) => {
                    assert_eq!(matches!(finding, Finding::Holds(_)), holds, "{about}");
                    decided[usize::from(holds)] += 1;
                }
                // Over integers, PDR leaves lassos to the other engines.
                None if sense == Sense::Recurring && !holds && case.sort() == Sort::Int => {}
                // The thorough kind works only on bits.
                None if std::ptr::fn_addr_eq(team[0].run, thorough.run)
                    && case.sort() == Sort::Int => {}
                None => assert_ne!(team[0].engine, Engine::Pdr, "{about} is undecided"),
            }
        }
    }
    assert!(truths.iter().all(|&count| count >= seeds / 5), "one-sided cases: {truths:?}");
    for ((team, _, expected), decided) in teams.iter().zip(decided) {
        let is_enough = |side: usize| !expected[side] || 2 * decided[side] >= truths[side];
        assert!(
            is_enough(0) && is_enough(1),
            "{:?} decides {decided:?} of {truths:?}",
            team[team.len() - 1].engine
        );
    }
}

#[test]
fn each_engine_agrees_with_exhaustive_search_on_safety() {
    agree_with_exhaustive_search(Sense::Always, 120);
}

#[test]
fn each_engine_agrees_with_exhaustive_search_on_liveness() {
    agree_with_exhaustive_search(Sense::Recurring, 60);
}

#[test]
fn traces_do_not_depend_on_the_number_of_cores() {
    let rivals = MEMBERS.map(|it| Member { start: 0, ..it });
    for case in (0..30).map(|seed| Case::new(seed, Sense::Recurring)).filter(|it| !it.holds()) {
        let trace = |cores| match case.finding(&rivals, cores, Work::MAX) {
            Some(Finding::Fails(run)) => run.into_trace(),
            other => panic!("{other:?}"),
        };
        let first = trace(1);
        assert!(first.repeats_from.is_some());
        assert!([2, 6, 6].into_iter().all(|cores| trace(cores) == first));
    }
}

#[test]
fn a_planted_false_invariant_is_rejected() {
    for case in (0..40).map(|seed| Case::new(seed, Sense::Always)).filter(|it| !it.holds()) {
        let machine = case.machine();
        for argument in [
            Argument::Induction(0),
            Argument::Induction(1),
            Argument::Induction(3),
            Argument::Exhaustion(2),
        ] {
            for planted in [Term::FALSE, Term::TRUE] {
                let mut checker = Checker::new(&machine, machine.system.terms.clone());
                let verdict = checker.unreachable(&[0], vec![planted], argument);
                assert!(matches!(verdict, Err(Halt::Fault(_))), "{argument:?}");
            }
        }
    }
}

#[test]
fn a_corrupted_trace_is_rejected() {
    let mut rng = Rng::with_seed(0);
    for (seed, sense) in (0..60).zip([Sense::Always, Sense::Recurring].into_iter().cycle()) {
        let case = Case::new(seed, sense);
        let machine = case.machine();
        let terms = &machine.system.terms;
        let mut inputs = machine.system.inputs();
        inputs.retain(|&it| terms.sort(it) == Sort::Bool);
        // Where the goal holds, every run that is offered against it is a forgery.
        for length in (0..40).filter(|_| case.holds()).map(|it| it % 6) {
            let mut step = |_| {
                Assignment(
                    inputs
                        .iter()
                        .map(|&it| (terms.variable_of(it).unwrap(), Value::Bool(rng.bool())))
                        .collect(),
                )
            };
            let forged = (0..length).map(&mut step).collect();
            assert!(
                check::replay_run(&case.subject(), &machine, &forged, case.goal).is_err(),
                "seed {seed}"
            );
        }
    }
}
