//! The temporal contracts of a called design, which are about any sequence of its operations. One
//! call is a step; its contracts see its arguments, its results and the state that it leaves.

use tenon_core::program::{
    Builder, CALLED, Call, Event, Exit, Procedure, ProcedureId, Standing, Statement,
};
use tenon_core::system::{Component, Operation};
use tenon_core::temporal::{Behaviour, Method, Temporal};
use tenon_core::term::{Term, Type, Var};
use tenon_lang::contract::flattened;

use super::callee::{Callee, Callees};
use super::protocol::{Monitors, Protocol};
use super::record::{Records, clear};
use super::{Author, Promises, Watches};
use crate::elaborate::hierarchy::Variant;
use crate::elaborate::names::Names;
use crate::elaborate::output::Output;
use crate::elaborate::ports::{Built, Service, variables};

/// Lowers the temporal contracts of `component`, which is `own`, and those of its `instances`.
/// Gives the claims that hold however it is called; its protocol gets the others.
pub fn temporal(
    out: &mut Output,
    variant: &Variant<'_>,
    mut names: Names,
    (component, own): (&mut Component, &mut Built),
    instances: &[Callee<'_>],
) -> Vec<Component> {
    let (design, place, owner) = (variant.design, &variant.place, &variant.name);
    let (mut watches, mut callees) = (Watches::default(), Callees::default());
    instances.iter().for_each(|it| callees.add(out, &mut watches, it));
    let [granted, wanted] = [&callees.granted, &callees.wanted]
        .map(|all| all.iter().map(|&it| watches.all[it].clone()).collect());
    let pulses = callees.pulses.clone();
    own.protocol = Protocol { name: owner.clone(), granted, wanted, pulses, ..Protocol::default() };
    callees.wanted.retain(|_| variant.is_root);
    if !design.has_temporal_contracts() && callees.goals.is_empty() && callees.wanted.is_empty() {
        return shared_out(callees.claims, &mut own.protocol, variant);
    }

    let records = Records::new(out, &mut names, own, instances);
    let author = Author { owner, prefix: "", names: &names, standing: Standing::Open };
    let assumed =
        watches.assumptions(out, author, &design.assumptions, &place.child("assumptions"));
    let author = Author { standing: Standing::Checked, ..author };
    let promised = watches.contracts(out, author, &design.guarantees, &place.child("guarantees"));
    if own.operations.is_empty() {
        out.error(place, "temporal contracts need an operation, or a design that runs by itself");
        return vec![];
    }
    let assumptions: Vec<_> = assumed.values().flat_map(|it| it.clauses.clone()).collect();
    let defined = assumed.values().chain(promised.values()).flat_map(|it| it.defined);
    let mut goals: Vec<_> = defined.map(|it| (it, Method::Any)).collect();
    let promises = Promises {
        design: (variant.design_name, design),
        promised: &promised,
        assumptions: &assumptions,
        known: &assumed.into_iter().chain(callees.promised.clone()).collect(),
        is_abstract: design.implementation.is_none(),
        heeds_needs: true,
    };
    goals.extend(promises.goals(out, &watches));

    let mut monitors =
        Monitors::new(std::mem::take(&mut own.protocol), &watches.all, &records.vars);
    assumptions.iter().for_each(|&it| monitors.assume(out, it));
    promised.iter().for_each(|(name, it)| monitors.promise(out, (name, it), &goals));
    callees.stops.iter().for_each(|&it| monitors.pass_on(out, it));
    install(out, (component, own), monitors, &records);
    goals.retain(|it| variant.is_root || it.1 != Method::Whole);
    goals.extend(callees.wanted.iter().map(|&it| (it, Method::Whole)));

    let behaviour = Behaviour {
        setup: set_up(out, component, own),
        step: step(out, variant, component, &records, &callees.pulses),
    };
    let environment = [&assumptions[..], &callees.granted].concat();
    let is_rule = !callees.premises().is_empty();
    let temporal = Temporal {
        owner: owner.clone(),
        behaviour,
        real: behaviour,
        watches: watches.all,
        goals: [goals, callees.goals.clone()].concat(),
        may_be_empty: !environment.is_empty(),
        may_stop: component.operations.iter().all(|it| depends_on_state(out, component, it)),
        premises: [&assumptions[..], &callees.premises()].concat(),
        environment,
        owns_checks: false,
        is_called: true,
        condition: if is_rule { "C2" } else { "" }.into(),
    };
    let Component { name, design, composite, .. } = component.clone();
    let claim = Component { name, design, composite, temporal: Some(temporal), ..<_>::default() };
    callees.claims.push(claim);
    shared_out(callees.claims, &mut own.protocol, variant)
}

/// Those of `claims` that are checked once for `variant`. Its `protocol` gets those that are for each instance.
fn shared_out(
    mut claims: Vec<Component>,
    protocol: &mut Protocol,
    variant: &Variant<'_>,
) -> Vec<Component> {
    if protocol.is_for_each() {
        protocol.claims.clone_from(&claims);
        claims.retain(|_| variant.is_root);
    }
    claims
}

/// Makes `monitors` state of the design, which each call by another design moves on.
fn install(
    out: &mut Output,
    (component, own): (&mut Component, &mut Built),
    monitors: Monitors<'_>,
    records: &Records,
) {
    let (state, after) = (monitors.state(), monitors.after_call());
    let before = |(service, keep): (&Service, &Vec<_>)| {
        let inputs: Vec<_> = variables(&service.ports.inputs).collect();
        let broken = monitors.before_call(out.terms(), keep, &inputs, &records.inner);
        vec![clear(out.terms(), &records.vars), broken]
    };
    let before: Vec<_> = own.operations.values().zip(&records.keep).map(before).collect();
    own.protocol = monitors.protocol;
    if state.is_empty() && after.len() == 1 {
        return;
    }
    let mut initialise = Builder::default();
    own.initialise.into_iter().for_each(|it| initialise.call(Call::plain(it)));
    initialise.push(clear(out.terms(), &state));
    own.initialise = Some(out.procedure("initialise", initialise));
    own.operations.values_mut().for_each(|it| it.changes.extend(&state));
    own.state.extend(state);
    for ((operation, keep), before) in
        component.operations.iter_mut().zip(&records.keep).zip(before)
    {
        let after = [Statement::Assign(keep.clone())].into_iter().chain(after.iter().cloned());
        operation.monitoring = Some([before, after.collect()]);
        // A contract does not say which instances are called.
        out.program[operation.procedure].specification.writes.extend(&records.inner);
    }
}

/// Whether the state of `component` decides if `operation` may be called.
fn depends_on_state(out: &Output, component: &Component, operation: &Operation) -> bool {
    let requires = &out.program[operation.procedure].specification.requires;
    let read = out.program.terms.variables_in(requires.iter().map(|&it| out.program[it].condition));
    read.iter().any(|it| component.state.contains(it))
}

fn set_up(out: &mut Output, component: &Component, own: &Built) -> ProcedureId {
    let mut body = Builder::default();
    own.initialise.into_iter().for_each(|it| body.call(Call::plain(it)));
    let own = component.invariants.iter().map(|&it| (it, out.program[it].condition));
    for (clause, condition) in own.chain(component.inherited.iter().copied()) {
        if out.program[clause].standing == Standing::Open {
            body.push(Statement::Given(clause, condition));
        }
    }
    out.procedure("set up", body)
}

fn step(
    out: &mut Output,
    variant: &Variant<'_>,
    component: &Component,
    records: &Records,
    pulses: &[Var],
) -> ProcedureId {
    let mut body = Builder::default();
    body.push(clear(out.terms(), &[&records.vars[..], pulses].concat()));
    let end = body.block();
    for (at, (operation, keep)) in component.operations.iter().zip(&records.keep).enumerate() {
        let choice = out.terms().declare(CALLED, Type::BOOL);
        let is_last = at + 1 == records.keep.len();
        body.push(Statement::Havoc(choice));
        let otherwise = body.branch(if is_last { Term::TRUE } else { out.terms().var(choice) });
        call(out, &mut body, variant, operation);
        body.push(Statement::Assign(keep.clone()));
        body.finish(Exit::Goto(end), otherwise);
    }
    body.enter(end);
    let shown = records.shown.iter().flat_map(|it| flattened(&it.0, &it.1));
    let shown = shown.chain(component.shown_state.clone()).collect();
    body.note(Event::Tick, Some(variant.place.clone().into()), shown);
    out.procedure("step", body)
}

/// Calls `operation` with any inputs that it allows.
fn call(out: &Output, body: &mut Builder, variant: &Variant<'_>, operation: &Operation) {
    let Procedure { name, origin, specification, body: code, .. } =
        &out.program[operation.procedure];
    body.call(Call::plain(operation.prepare));
    specification
        .requires
        .iter()
        .for_each(|&it| body.push(Statement::Assume(out.program[it].condition)));
    if code.is_none() {
        return body.call(Call {
            instance: Some(variant.name.clone()),
            ..Call::plain(operation.procedure)
        });
    }
    body.note(Event::Call(name.clone()), origin.clone(), operation.inputs.clone());
    specification.universals.iter().for_each(|&it| body.push(Statement::Havoc(it)));
    specification.snapshots.iter().for_each(|&it| body.push(Statement::Assign(vec![it])));
    body.call(Call::plain(operation.procedure));
    let open =
        specification.ensures.iter().filter(|&&it| out.program[it].standing == Standing::Open);
    open.for_each(|&it| body.push(Statement::Given(it, out.program[it].condition)));
    body.note(Event::Return(name.clone()), origin.clone(), operation.outputs.clone());
}
