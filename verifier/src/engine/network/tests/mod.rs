//! Networks for the tests, and the ways to decide them.

mod families;
mod progress;
mod random;

use tenon_core::network::{Action, Move, Network, Part, Role};
use tenon_core::program::{Clause, Event, Graph, Kind, Procedure, ProcedureId, Statement};
use tenon_core::source::Place;
use tenon_core::system::{Component, Model};
use tenon_core::term::{Term, Type};

use super::*;
use crate::engine::Effort;
use crate::plan::Plan;

/// A network in the making.
#[derive(Default)]
struct Sketch {
    program: Program,
    parts: Vec<Part>,
    actions: Vec<Action>,
    invariants: Vec<ClauseId>,
    strict: bool,
    progress: bool,
}

impl Sketch {
    /// Adds a part that starts in its first place, with moves between the places at these positions.
    fn part(&mut self, places: usize, moves: &[(usize, usize)]) -> usize {
        let place = |at| self.program.terms.declare(format!("s{at}"), Type::BOOL);
        let places: Vec<_> = (0..places).map(place).collect();
        let between = |&(from, to): &(usize, usize)| Move {
            from: vec![places[from]],
            to: vec![places[to]],
            ..Move::default()
        };
        self.parts.push(Part {
            owned: vec![],
            name: format!("p{}", self.parts.len()),
            initial: Move { to: vec![places[0]], ..Move::default() },
            moves: moves.iter().map(between).collect(),
            places,
            ..Part::default()
        });
        self.parts.len() - 1
    }

    /// Adds a rendezvous of one move of each of some parts.
    fn join(&mut self, moves: &[(usize, usize)]) {
        let role = |&(part, made)| Role { part, moves: vec![made], optional: false };
        self.actions.push(Action {
            name: format!("a{}", self.actions.len()),
            roles: moves.iter().map(role).collect(),
            guard: Term::TRUE,
            unless: Term::FALSE,
            transfer: None,
        });
    }

    fn procedure(&mut self, body: Vec<Statement>) -> ProcedureId {
        self.program.add_procedure(Procedure::with_body("", Graph::straight(body)))
    }

    fn clause(&mut self, kind: Kind, condition: Term) -> ClauseId {
        self.program.add_clause(Clause::new(kind, kind.name(), "", Place::default(), condition))
    }

    fn plan(mut self) -> Plan {
        let deadlock = self.clause(Kind::Deadlock, Term::TRUE);
        let Self { mut program, parts, actions, invariants, strict, progress } = self;
        let mut network = Network { strict, ..Network::new(parts, actions, invariants, deadlock) };
        if progress {
            network.require_progress(&mut program);
        }
        let components = vec![Component { network: Some(network), ..Component::default() }];
        Plan::new(Model { program, components }, &Kind::ALL)
    }
}

fn linked(plan: &Plan) -> &Linked {
    plan.problem.claims[0].network.as_ref().unwrap()
}

/// What `stages` settle of all the goals of `plan`.
fn decide(plan: &Plan, stages: impl FnOnce(&mut Case<'_>) -> Result<(), Fault>) -> Vec<Update> {
    let (problem, mut updates) = (&plan.problem, vec![]);
    let job = Job { goals: problem.claims[0].goals.clone(), effort: Effort(1), ..Job::default() };
    let net = Net::new(&linked(plan).network, &problem.program.terms);
    let mut publish = |it: Update| updates.extend(it.settled.then_some(it));
    stages(&mut Case::new(problem, linked(plan), &job, &net, &mut publish)).unwrap();
    updates
}

fn without_portfolio(case: &mut Case<'_>) -> Result<(), Fault> {
    by_structure(case)?;
    case.search()
}

fn by_structure(case: &mut Case<'_>) -> Result<(), Fault> {
    case.prove_by_places()?;
    case.prove_by_parts()
}

/// How many actions the run of `update` fires, if it has one.
fn length(update: &Update) -> Option<usize> {
    let Finding::Fails(run) = &update.finding else { return None };
    let steps = run.clone().into_trace().steps;
    Some(steps.iter().filter(|it| matches!(it.event, Event::Action(_))).count())
}
