//! An exhaustive search of a small system with the interpreter, in which the verifier has no part.

use std::collections::{BTreeSet, HashMap, HashSet};

use indexmap::IndexSet;
use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;
use tenon_core::program::{BlockId, Exit, Graph, ProcedureId, Program, Statement};
use tenon_core::run::{Interpreter, Stop};
use tenon_core::temporal::{Behaviour, Demand, Watch};
use tenon_core::term::{Sort, Term, Type, Value, Var, Variable, Walker};

type Values = Vec<Value>;

/// All steps of a behaviour, with what some watches can see of each.
pub struct Steps<'a> {
    program: &'a Program,
    seen: Vec<Var>,
    sights: IndexSet<Values>,
    /// The states that the set-up may leave are the first so many.
    initial: usize,
    /// For each state, the sight and the next state of each step.
    from: Vec<BTreeSet<(usize, usize)>>,
}

/// A step of the system together with some monitors, and the terms of theirs that are true in it.
struct Edge {
    ends: (usize, usize),
    holding: Vec<Term>,
}

impl<'a> Steps<'a> {
    /// The steps of `behaviour`, unless it has more than `most` states.
    pub fn of(
        program: &'a Program,
        behaviour: Behaviour,
        watches: &[&Watch],
        most: usize,
    ) -> Option<Self> {
        let moves = || watches.iter().flat_map(|it| &it.moves);
        let read = watches.iter().flat_map(|it| it.demand.terms()).chain(moves().map(|it| it.1));
        let mut seen = program.terms.variables_in(read);
        seen.retain(|&var| moves().all(|it| it.0 != var));
        let mut lasting = BTreeSet::new();
        loop {
            let later = lasting.iter().chain(&seen).copied().collect();
            let needed =
                needed_before(program, body(program, behaviour.step), Graph::ENTRY, &later);
            if needed == std::mem::replace(&mut lasting, needed.clone()) {
                break;
            }
        }
        let lasting = Vec::from_iter(lasting);
        let mut states =
            IndexSet::<_>::from_iter(outcomes(program, behaviour.setup, &[], &lasting));
        let (initial, sights, from) = (states.len(), IndexSet::new(), vec![]);
        let (kept, mut steps) =
            ([&lasting[..], &seen].concat(), Self { program, seen, sights, initial, from });
        while let Some(state) = states.get_index(steps.from.len()).cloned() {
            let state: Vec<_> = lasting.iter().copied().zip(state).collect();
            let step = |mut next: Values| {
                (
                    steps.sights.insert_full(next.split_off(lasting.len())).0,
                    states.insert_full(next).0,
                )
            };
            let all =
                outcomes(program, behaviour.step, &state, &kept).into_iter().map(step).collect();
            steps.from.push(all);
            if states.len() > most {
                return None;
            }
        }
        Some(steps)
    }

    /// Whether `goal` holds of the runs that meet all of `assumed`.
    pub fn meet(&self, goal: &Watch, assumed: &[&Watch]) -> bool {
        let edges = self.watched(goal, assumed);
        match &goal.demand {
            Demand::Safe(holds) => edges.iter().all(|it| it.holding.contains(holds)),
            Demand::Reach(wanted) => edges.iter().any(|it| it.holding.contains(wanted)),
            Demand::Live { given, then } => {
                let recurs = |&then: &Term| Demand::Live { given: vec![], then };
                let fair: Vec<_> = given
                    .iter()
                    .map(recurs)
                    .chain(assumed.iter().map(|it| it.demand.clone()))
                    .collect();
                !has_fair_cycle(
                    edges.iter().filter(|it| !it.holding.contains(then)).collect(),
                    &fair,
                )
            }
        }
    }

    /// The steps that can be reached and taken without breaking the safety of `assumed`.
    fn watched(&self, goal: &Watch, assumed: &[&Watch]) -> Vec<Edge> {
        let (terms, all) = (&self.program.terms, || assumed.iter().copied().chain([goal]));
        let moves = Vec::from_iter(all().flat_map(|it| it.moves.clone()).collect::<BTreeSet<_>>());
        let zero: Values =
            moves.iter().map(|it| Value::zero(terms.variable(it.0).ty.sort())).collect();
        let mut monitors = IndexSet::from([zero]);
        let mut states: IndexSet<_> = (0..self.initial).map(|it| (it, 0)).collect();
        let (mut edges, mut known, mut at) = (vec![], HashMap::new(), 0);
        while let Some(&(state, monitor)) = states.get_index(at) {
            for &(sight, next) in &self.from[state] {
                let (holding, moved): &(Vec<Term>, usize) =
                    known.entry((sight, monitor)).or_insert_with(|| {
                        let registers = moves.iter().map(|it| it.0).zip(monitors[monitor].clone());
                        let values: HashMap<_, _> = self
                            .seen
                            .iter()
                            .copied()
                            .zip(self.sights[sight].clone())
                            .chain(registers)
                            .collect();
                        let mut walker = Walker::<Value>::default();
                        let mut value =
                            |term| walker.walk(terms, term, &mut |var| values[&var].clone());
                        let holding = all()
                            .flat_map(|it| it.demand.terms())
                            .filter(|&it| value(it).is_true())
                            .collect();
                        (
                            holding,
                            monitors.insert_full(moves.iter().map(|it| value(it.1)).collect()).0,
                        )
                    });
                if !assumed
                    .iter()
                    .any(|it| matches!(it.demand, Demand::Safe(holds) if !holding.contains(&holds)))
                {
                    edges.push(Edge {
                        ends: (at, states.insert_full((next, *moved)).0),
                        holding: holding.clone(),
                    });
                }
            }
            at += 1;
        }
        edges
    }
}

/// Whether some endless run on `edges` meets the liveness among `fair`.
fn has_fair_cycle(edges: Vec<&Edge>, fair: &[Demand]) -> bool {
    let graph: DiGraphMap<usize, ()> = edges.iter().map(|it| it.ends).collect();
    let groups = tarjan_scc(&graph);
    let numbered =
        groups.iter().enumerate().flat_map(|(at, all)| all.iter().map(move |&it| (it, at)));
    let (group_of, mut inner): (HashMap<_, _>, _) =
        (numbered.collect(), vec![vec![]; groups.len()]);
    for edge in edges.into_iter().filter(|it| group_of[&it.ends.0] == group_of[&it.ends.1]) {
        inner[group_of[&edge.ends.0]].push(edge);
    }
    inner.into_iter().filter(|it| !it.is_empty()).any(|edges| {
        let recurring: HashSet<_> = edges.iter().flat_map(|it| &it.holding).collect();
        let unmet = fair.iter().find_map(|it| match it {
            Demand::Live { given, then } if !recurring.contains(then) => {
                given.iter().all(|it| recurring.contains(it)).then_some(given)
            }
            _ => None,
        });
        // A cycle within these must do without one of the conditions.
        let without =
            |term| edges.iter().copied().filter(|it| !it.holding.contains(term)).collect();
        unmet.is_none_or(|given| given.iter().any(|it| has_fair_cycle(without(it), fair)))
    })
}

/// The values of `kept` after each way through `procedure` from `state`.
fn outcomes(
    program: &Program,
    procedure: ProcedureId,
    state: &[(Var, Value)],
    kept: &[Var],
) -> Vec<Values> {
    // For each havoc of the latest run, the values that are still to be tried; first the current one.
    let (mut choices, mut found) = (Vec::<Values>::new(), vec![]);
    loop {
        let mut made = 0;
        let mut run = Interpreter::new(program, |variable: &Variable| {
            if made == choices.len() {
                choices.push(all_values(variable));
            }
            made += 1;
            choices[made - 1].first().cloned()
        });
        state.iter().for_each(|it| run.set(it.0, it.1.clone()));
        match run.run(procedure) {
            Ok(()) => found.push(kept.iter().map(|&it| run.get(it)).collect()),
            Err(stop) => assert_eq!(stop, Stop::Discarded),
        }
        while choices.pop_if(|it| it.len() == 1).is_some() {}
        let Some(last) = choices.last_mut() else { return found };
        last.remove(0);
    }
}

fn all_values(variable: &Variable) -> Values {
    match variable.ty {
        Type::BOOL => vec![Value::Bool(false), Value::Bool(true)],
        Type::Any(Sort::Bits(width)) => {
            (0..1 << width).map(|it: u32| Value::bits(width, it)).collect()
        }
        _ => panic!("{} has too many values", variable.name),
    }
}

fn body(program: &Program, procedure: ProcedureId) -> &Graph {
    program[procedure].body.as_ref().expect("a body")
}

/// The variables whose values matter at `block`, if those in `later` do at the return. `graph` has no loop.
fn needed_before(
    program: &Program,
    graph: &Graph,
    block: BlockId,
    later: &BTreeSet<Var>,
) -> BTreeSet<Var> {
    let (block, read) = (&graph.blocks[block.0], |term| program.terms.variables_in([term]));
    let next = block.exit.successors().flat_map(|it| needed_before(program, graph, it, later));
    let mut needed: BTreeSet<_> = match block.exit {
        Exit::Return => later.clone(),
        Exit::Branch(condition, ..) => next.chain(read(condition)).collect(),
        _ => next.collect(),
    };
    for statement in block.statements.iter().rev() {
        match statement {
            Statement::Assign(all) => {
                let used: Vec<_> = all.iter().filter(|it| needed.remove(&it.0)).collect();
                needed.extend(used.into_iter().flat_map(|it| read(it.1)));
            }
            Statement::Havoc(var) => drop(needed.remove(var)),
            Statement::Assume(term) | Statement::Given(_, term) => needed.extend(read(*term)),
            Statement::Call(call) => {
                assert!(call.inputs.is_empty() && call.outputs.is_empty());
                needed = needed_before(program, body(program, call.callee), Graph::ENTRY, &needed);
            }
            _ => {}
        }
    }
    needed
}
