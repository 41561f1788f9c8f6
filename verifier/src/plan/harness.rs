//! Closes each operation into the programs that the engines check.

use rustc_hash::FxHashMap;
use tenon_core::program::{
    Builder, CALLED, Call, Clause, ClauseId, Event, Exit, Kind, Procedure, ProcedureId, Standing,
    Statement,
};
use tenon_core::source::Origin;
use tenon_core::system::{Component, Operation};
use tenon_core::term::{Term, Type};

use super::link::{Linker, Policy};
use super::observe::observe;
use crate::claim::{Claim, Harness};
use crate::reach::{self, Follow};

/// A claim, with what the plan needs to know about it.
pub struct Drafted<'a> {
    /// The claim, with all its goals.
    pub claim: Claim,
    /// Whose claim it is.
    pub component: &'a Component,
    /// The name of the operation; empty for the initial state.
    pub operation: String,
    /// The procedure of the operation.
    pub procedure: Option<ProcedureId>,
    /// All that a proof may assume or rely on.
    pub premises: Vec<ClauseId>,
    /// The sanity goal that the operation can be called at all.
    pub entered: Option<ClauseId>,
    /// For a promise, the sanity goal that it ever applies.
    pub sanity: FxHashMap<ClauseId, ClauseId>,
}

impl Drafted<'_> {
    /// The part of a check's id before the clause.
    pub fn title(&self) -> String {
        let parts = [&self.component.name[..], &self.operation];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(".")
    }
}

/// What the proof of an operation does besides checking it.
#[derive(Default)]
struct Extras {
    on_entry: Vec<Statement>,
    on_return: Vec<Statement>,
}

impl Linker<'_> {
    /// The claims about `component`: its initial state, then each operation.
    pub fn claims<'c>(&mut self, component: &'c Component) -> Vec<Drafted<'c>> {
        let initial = component.initialise.map(|_| self.initial_claim(component));
        let operations = component.operations.iter().map(|it| self.operation_claim(component, it));
        let mut claims: Vec<_> = initial.into_iter().chain(operations).collect();
        claims.extend(component.step.map(|step| self.running_claim(component, step)));
        claims.extend(component.network.as_ref().map(|it| self.network_claim(component, it)));
        claims.extend(component.temporal.as_ref().map(|it| self.temporal_claim(component, it)));
        claims
    }

    fn initial_claim<'c>(&mut self, component: &'c Component) -> Drafted<'c> {
        let mut step = self.initial_state(component, Policy::Real);
        self.checked_invariants(component).for_each(|it| step.push(Statement::Check(it)));
        let entered = component.invariants.first().map(|&first| {
            let text = "the invariants allow an initial state";
            self.sanity_goal("sanity:initial", text, self.program[first].origin.clone(), Term::TRUE)
        });
        entered.into_iter().for_each(|goal| step.push(Statement::Check(goal)));
        let proof = self.harness(Builder::default(), step, false);
        Drafted { entered, ..self.draft(component, proof) }
    }

    fn operation_claim<'c>(
        &mut self,
        component: &'c Component,
        operation: &Operation,
    ) -> Drafted<'c> {
        let mut extras = Extras::default();
        let (entered, sanity) = self.sanity_goals(component, operation, &mut extras);
        let interface = (component.composite)
            .then(|| observe(&mut self.program, component, operation, &mut extras.on_entry));

        let mut setup = Builder::default();
        for &var in component.state.iter().chain([&self.program.clock]) {
            setup.push(Statement::Havoc(var));
        }
        self.assume_invariants(&mut setup, component, |_| true);
        note_start(&mut setup, component);
        let mut step = Builder::default();
        self.checked_call(&mut step, component, operation, Policy::Proof, extras);
        let proof = self.harness(setup, step, false);

        let mut draft = self.draft(component, proof);
        if !component.state.is_empty() || self.has_inexact(&[proof.step]) {
            draft.claim.real = Some(self.real_harness(component, operation));
        }
        draft.claim.goals.retain(|&goal| interface.as_ref().is_none_or(|it| it.entered != goal));
        draft.claim.interface = interface;
        let (name, procedure) =
            (self.program[operation.procedure].name.clone(), operation.procedure);
        Drafted { operation: name, procedure: Some(procedure), entered, sanity, ..draft }
    }

    pub(super) fn draft<'c>(&self, component: &'c Component, proof: Harness) -> Drafted<'c> {
        let program = &self.program;
        let roots =
            || [proof.setup, proof.step].into_iter().flat_map(|it| reach::body(program, it));
        let mut goals = reach::checks(&reach::blocks(program, roots(), Follow::Own));
        goals.sort_by_key(|&goal| program[goal].kind);
        Drafted {
            claim: Claim { goals, ..Claim::of(proof) },
            component,
            operation: String::new(),
            procedure: None,
            premises: reach::premises(program, &reach::blocks(program, roots(), Follow::All)),
            entered: None,
            sanity: FxHashMap::default(),
        }
    }

    /// Whether `roots` call something that allows runs which no implementation has.
    pub(super) fn has_inexact(&self, roots: &[ProcedureId]) -> bool {
        let bodies = roots.iter().flat_map(|&it| reach::body(&self.program, it));
        let blocks = reach::blocks(&self.program, bodies, Follow::Own);
        reach::callees(&blocks).any(|it| self.inexact.contains(&it))
    }

    /// From the initial state, each step calls `operation` with its checks, or any other without.
    fn real_harness(&mut self, component: &Component, operation: &Operation) -> Harness {
        let setup = self.initial_state(component, Policy::Unchecked);
        let repeats = !component.state.is_empty();
        let mut step = Builder::default();
        let others = component.operations.iter().filter(|it| it.procedure != operation.procedure);
        for other in others.filter(|_| repeats) {
            let choice = self.program.terms.declare(CALLED, Type::BOOL);
            step.push(Statement::Havoc(choice));
            let otherwise = step.branch(self.program.terms.var(choice));
            self.prepare(&mut step, other, Policy::Unchecked);
            step.call(Call::plain(self.entry(component, other, Policy::Unchecked)));
            step.finish(Exit::Return, otherwise);
        }
        self.checked_call(&mut step, component, operation, Policy::Real, Extras::default());
        self.harness(setup, step, repeats)
    }

    pub(super) fn harness(&mut self, setup: Builder, step: Builder, repeats: bool) -> Harness {
        let setup = self.program.add_procedure(Procedure::with_body("setup", setup.graph));
        let step = self.program.add_procedure(Procedure::with_body("step", step.graph));
        Harness { setup, step, repeats }
    }

    pub(super) fn initial_state(&mut self, component: &Component, policy: Policy) -> Builder {
        let mut body = Builder::default();
        body.push(Statement::Havoc(self.program.clock));
        if let Some(initialise) = component.initialise {
            body.call(Call::plain(self.link(initialise, policy)));
        }
        self.assume_invariants(&mut body, component, |standing| standing == Standing::Open);
        note_start(&mut body, component);
        body
    }

    pub(super) fn prepare(&mut self, body: &mut Builder, operation: &Operation, policy: Policy) {
        body.call(Call::plain(self.link(operation.prepare, policy)));
        for &clause in &self.program[operation.procedure].specification.requires {
            body.push(Statement::Assume(self.program[clause].condition));
        }
    }

    fn checked_call(
        &mut self,
        body: &mut Builder,
        component: &Component,
        operation: &Operation,
        policy: Policy,
        extras: Extras,
    ) {
        self.prepare(body, operation, policy);
        extras.on_entry.into_iter().for_each(|statement| body.push(statement));
        self.begin(body, operation);
        if self.program[operation.procedure].body.is_some() {
            body.call(Call::plain(self.link(operation.procedure, policy)));
        } else {
            self.follow_contract(body, operation);
            self.assume_invariants(body, component, |_| true);
        }
        self.end(body, component, operation);
        self.check_contracts(body, component, operation);
        // What is only assumed of the operation may still contradict itself.
        for &clause in &self.program[operation.procedure].specification.ensures {
            if self.program[clause].standing == Standing::Open {
                body.push(Statement::Given(clause, self.program[clause].condition));
            }
        }
        extras.on_return.into_iter().for_each(|statement| body.push(statement));
    }

    pub(super) fn checked_invariants(
        &self,
        component: &Component,
    ) -> impl Iterator<Item = ClauseId> {
        component
            .invariants
            .iter()
            .copied()
            .filter(|&it| self.program[it].standing != Standing::Open)
    }

    fn sanity_goals(
        &mut self,
        component: &Component,
        operation: &Operation,
        extras: &mut Extras,
    ) -> (Option<ClauseId>, FxHashMap<ClauseId, ClauseId>) {
        let procedure = self.program[operation.procedure].clone();
        let specification = &procedure.specification;
        let entered = specification.requires.first().map(|&first| {
            let text = format!("what {} requires can hold", procedure.name);
            self.sanity_goal(
                "sanity:requires",
                &text,
                self.program[first].origin.clone(),
                Term::TRUE,
            )
        });
        extras.on_entry.extend(entered.map(Statement::Check));

        let mut by_trigger = FxHashMap::default();
        let mut sanity = FxHashMap::default();
        for &promise in specification.ensures.iter().chain(&component.invariants) {
            let Clause { name, origin, trigger, .. } = self.program[promise].clone();
            let goal = *by_trigger.entry(trigger).or_insert_with(|| {
                let goal = if trigger == Term::TRUE {
                    let text = format!("a call of {} can return", procedure.name);
                    let origin = procedure.origin.clone().unwrap_or(origin);
                    self.sanity_goal("sanity:returns", &text, origin, trigger)
                } else {
                    let text = format!("the precondition of {name} can hold");
                    self.sanity_goal(&format!("sanity:{name}"), &text, origin, trigger)
                };
                extras.on_return.push(Statement::Check(goal));
                goal
            });
            sanity.insert(promise, goal);
        }
        (entered, sanity)
    }

    /// A goal that fails, as it should, where `occurs` holds.
    pub(super) fn sanity_goal(
        &mut self,
        name: &str,
        text: &str,
        origin: Origin,
        occurs: Term,
    ) -> ClauseId {
        let never = self.program.terms.not(occurs);
        self.program.add_clause(Clause::new(Kind::Sanity, name, text, origin, never))
    }
}

fn note_start(body: &mut Builder, component: &Component) {
    if !component.shown_state.is_empty() {
        body.note(Event::Start, None, component.shown_state.clone());
    }
}
