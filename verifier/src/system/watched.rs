//! A behaviour with the monitors of one goal and of some premises, as a harness.

use indexmap::IndexMap;
use tenon_core::program::{
    Block, BlockId, Builder, Call, Clause, ClauseId, Exit, Graph, Procedure, ProcedureId, Program,
    Sense, Standing, Statement,
};
use tenon_core::temporal::{Behaviour, Demand, Method, Premise, Temporal, Watch};
use tenon_core::term::{Term, Terms, Type, Var};

use crate::claim::Harness;
use crate::reach::{self, Follow};

/// A question about a behaviour.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    /// The program.
    pub program: &'a Program,
    /// The watches.
    pub temporal: &'a Temporal,
    /// What runs.
    pub behaviour: Behaviour,
    /// One clause, which has a watch or is checked within the behaviour. Or else liveness clauses,
    /// of which one must hold on each run.
    pub goals: &'a [ClauseId],
}

/// A question as a program of its own, in which the first goal stands for all.
pub struct Watched {
    /// The program.
    pub program: Program,
    /// What runs.
    pub harness: Harness,
    /// All variables that change.
    pub state: Vec<Var>,
    /// The behaviour, with what keeps track of a goal that is checked within it.
    base: Behaviour,
    demand: Demand,
}

impl Question<'_> {
    /// The watches of the goals.
    pub fn watches(&self) -> impl Iterator<Item = &Watch> {
        self.temporal.watches.iter().filter(|it| self.goals.contains(&it.clause))
    }

    /// The question under `premises`.
    pub fn under(&self, premises: &[Premise]) -> Watched {
        let mut program = self.program.clone();
        let (mut setup, mut step) = (Builder::default(), Builder::default());
        setup.call(Call::plain(self.behaviour.setup));
        let demand = self.run(&mut program, &mut setup, &mut step);
        let [setup, step] = [setup, step]
            .map(|it| program.add_procedure(Procedure::with_body("behaviour", it.graph)));
        let (harness, base) = (Harness { setup, step, repeats: true }, Behaviour { setup, step });
        let mut watched = Watched { program, harness, state: vec![], base, demand };
        self.assume_instead(&mut watched, premises);
        watched
    }

    /// Makes `watched`, which is this question under other premises, the one under `premises`.
    pub fn assume_instead(&self, watched: &mut Watched, premises: &[Premise]) {
        let (program, mut step) = (&mut watched.program, Builder::default());
        step.call(Call::plain(watched.base.step));
        let (mut late, mut moves) = (vec![], IndexMap::new());
        for premise in premises {
            let watch = &self.temporal.watches[premise.watch];
            let statements = assume(program, watch);
            match premise.delayed {
                true => late.extend(statements),
                false => statements.into_iter().for_each(|it| step.push(it)),
            }
            moves.extend(watch.moves.iter().copied());
        }
        let is_essential = |&it: &ClauseId| program[it].standing == Standing::Essential;
        if !self.goals.iter().any(is_essential) {
            let all = self.temporal.goals.iter().map(|it| self.temporal.watches[it.0].clause);
            all.filter(is_essential).for_each(|it| step.push(Statement::Rely(it)));
        }
        check(program, &mut step, self.goals[0], watched.demand.clone());
        moves.extend(self.watches().flat_map(|it| it.moves.iter().copied()));
        late.into_iter().for_each(|it| step.push(it));
        step.push(Statement::Assign(moves.into_iter().collect()));

        watched.harness.step = program.add_procedure(Procedure::with_body("watched", step.graph));
        watched.state = reach::written_by(program, &[watched.harness.setup, watched.harness.step]);
    }

    /// Writes a step of the behaviour, and gives what the goals demand at its end.
    fn run(&self, program: &mut Program, setup: &mut Builder, step: &mut Builder) -> Demand {
        let mut demands = self.watches().map(|it| it.demand.clone());
        if let Some(first) = demands.next() {
            let is_at_calls = |it: &(usize, Method)| {
                it.1 == Method::AtCalls && [self.temporal.watches[it.0].clause] == self.goals
            };
            if let (Demand::Safe(holds), true) =
                (&first, self.temporal.goals.iter().any(is_at_calls))
            {
                end_early(program, &[self.behaviour.setup, self.behaviour.step], *holds);
            }
            step.call(Call::plain(self.behaviour.step));
            return demands.fold(first, |one, other| either(program, one, other));
        }
        // A check counts only if the premises hold of its whole step, so it waits for the end.
        let (goal, failed) = (self.goals[0], program.terms.declare("failed", Type::BOOL));
        defer(program, &[self.behaviour.setup, self.behaviour.step], goal, failed);
        let (has_failed, sense) = (program.terms.var(failed), program[goal].sense);
        let holds = program.terms.not(has_failed);
        if sense != Sense::Always {
            setup.assign(failed, Term::FALSE);
            step.assign(failed, Term::FALSE);
        }
        step.call(Call::plain(self.behaviour.step));
        match sense {
            Sense::Recurring => Demand::Live { given: vec![], then: holds },
            _ => Demand::Safe(holds),
        }
    }
}

/// That one of two liveness clauses holds.
fn either(program: &mut Program, one: Demand, other: Demand) -> Demand {
    match (one, other) {
        (Demand::Live { given, then }, Demand::Live { given: more, then: or_else }) => {
            Demand::Live { given: [given, more].concat(), then: program.terms.or(then, or_else) }
        }
        (one, _) => one,
    }
}

/// The statements that assume `watch`.
fn assume(program: &mut Program, watch: &Watch) -> Vec<Statement> {
    let terms = &mut program.terms;
    let (given, mut fair) = match &watch.demand {
        Demand::Safe(holds) => {
            return vec![Statement::Given(watch.clause, *holds)];
        }
        Demand::Reach(_) => return vec![],
        Demand::Live { given, then } => (given, *then),
    };
    // A run may also meet it by guessing the step from which a condition is never true again.
    let mut statements = vec![];
    for &condition in given {
        let [guess, ended] = ["guess", "ended"].map(|it| terms.declare(it, Type::BOOL));
        let (now, has_ended, is_false) = (terms.var(guess), terms.var(ended), terms.not(condition));
        statements.push(Statement::Havoc(guess));
        statements.push(Statement::Assign(vec![(ended, terms.or(has_ended, now))]));
        statements.push(Statement::Given(watch.clause, terms.implies(has_ended, is_false)));
        fair = terms.or(fair, has_ended);
    }
    statements.push(Statement::Fair(watch.clause, fair));
    statements
}

fn check(program: &mut Program, step: &mut Builder, goal: ClauseId, demand: Demand) {
    let (sense, condition) = match demand {
        Demand::Safe(holds) => (Sense::Always, holds),
        Demand::Reach(wanted) => (Sense::Violable, program.terms.not(wanted)),
        Demand::Live { given, then } => {
            for condition in given {
                step.push(Statement::Fair(program.add_clause(program[goal].clone()), condition));
            }
            (Sense::Recurring, then)
        }
    };
    program[goal] = Clause { sense, condition, ..program[goal].clone() };
    step.push(Statement::Check(goal));
}

/// Makes each check of `goal` within `roots` set `failed` instead.
fn defer(program: &mut Program, roots: &[ProcedureId], goal: ClauseId, failed: Var) {
    let blocks =
        reach::blocks(program, roots.iter().flat_map(|&it| reach::body(program, it)), Follow::All);
    let procedures = reach::distinct(roots.iter().copied().chain(reach::callees(&blocks)));
    let (before, holds) = (program.terms.var(failed), program[goal].condition);
    let fails = program.terms.not(holds);
    let note = Statement::Assign(vec![(failed, program.terms.or(before, fails))]);
    program[goal].parts.clear();
    for procedure in procedures {
        let Some(mut graph) = program[procedure].body.take() else { continue };
        for block in &mut graph.blocks {
            for statement in &mut block.statements {
                match statement {
                    Statement::Check(clause) if *clause == goal => *statement = note.clone(),
                    Statement::Call(call) if call.preconditions.contains(&goal) => {
                        call.preconditions.retain(|&it| it != goal);
                        let mut body = Builder::default();
                        body.push(note.clone());
                        body.call(Call::plain(call.callee));
                        call.callee =
                            program.add_procedure(Procedure::with_body("entry", body.graph));
                    }
                    _ => {}
                }
            }
            if block.invariants.contains(&goal) {
                block.invariants.retain(|&it| it != goal);
                block.statements.insert(0, note.clone());
            }
        }
        if !roots.contains(&procedure) && program[goal].sense == Sense::Always {
            survive(&mut program.terms, &mut graph, before);
        }
        program[procedure].body = Some(graph);
    }
}

/// Lets a run that `has_failed` get through `graph`: a contract may allow nothing once its
/// precondition is broken, and would hide that very failure.
fn survive(terms: &mut Terms, graph: &mut Graph, has_failed: Term) {
    for at in 0..graph.blocks.len() {
        for statement in &mut graph.blocks[at].statements {
            if let Statement::Assume(condition) | Statement::Given(_, condition) = statement {
                *condition = terms.or(has_failed, *condition);
            }
        }
        if let Exit::Halt = graph.blocks[at].exit {
            let next = graph.blocks.len();
            graph.blocks[at].exit = Exit::Branch(has_failed, BlockId(next), BlockId(next + 1));
            graph
                .blocks
                .extend([Exit::Return, Exit::Halt].map(|exit| Block { exit, ..<_>::default() }));
        }
    }
}

/// Lets all that `roots` call return as soon as `holds` is false, which it then stays.
fn end_early(program: &mut Program, roots: &[ProcedureId], holds: Term) {
    let read = program.terms.variables_in([holds]);
    let (mut procedures, mut next) = (indexmap::IndexSet::<_>::from_iter(roots.iter().copied()), 0);
    while let Some(&procedure) = procedures.get_index(next) {
        next += 1;
        let Some(mut graph) = program[procedure].body.clone() else { continue };
        let mut may_break = |statement: &Statement| match statement {
            Statement::Assign(all) => all.iter().any(|it| read.contains(&it.0)),
            Statement::Call(call) => {
                let inside =
                    reach::written_by(program, &[call.callee]).iter().any(|it| read.contains(it));
                procedures.extend(inside.then_some(call.callee));
                inside || call.outputs.iter().any(|it| read.contains(&it.0))
            }
            _ => false,
        };
        for at in 0..graph.blocks.len() {
            for position in (0..graph.blocks[at].statements.len()).rev() {
                if may_break(&graph.blocks[at].statements[position]) && next > roots.len() {
                    let (rest, block) = (graph.blocks.len(), &mut graph.blocks[at]);
                    let statements = block.statements.split_off(position + 1);
                    let exit = std::mem::replace(
                        &mut block.exit,
                        Exit::Branch(holds, BlockId(rest), BlockId(rest + 1)),
                    );
                    graph
                        .blocks
                        .extend([Block { statements, exit, invariants: vec![] }, Block::default()]);
                }
            }
        }
        program[procedure].body = Some(graph);
    }
}
