//! The temporal contracts of a called design, which are about any sequence of its operations. One
//! call is a step; its contracts see its arguments, its results and the state that it leaves.

use std::rc::Rc;

use tenon_core::program::{
    Builder, Call, Data, Event, Exit, Named, Procedure, Standing, Statement,
};
use tenon_core::system::{Component, Operation};
use tenon_core::temporal::{Behaviour, Method, Temporal};
use tenon_core::term::{Term, Terms, Type, Var};
use tenon_lang::contract::{event, flattened};

use super::{Author, Watches, stated};
use crate::document::Table;
use crate::elaborate::hierarchy::Variant;
use crate::elaborate::names::{Meaning, Names};
use crate::elaborate::output::Output;
use crate::elaborate::ports::{Built, Service, named};
use crate::elaborate::types::{Cell, type_holding};

/// What a step remembers of the calls of one operation.
struct Record {
    data: Data,
    /// Sets it at the return.
    keep: Vec<(Var, Term)>,
}

/// The temporal checks of `component`, which is `own`. `built` has its instances.
pub fn temporal(
    out: &mut Output,
    variant: &Variant<'_>,
    names: &Names,
    (component, own): (&Component, &Built),
    built: &[Built],
) -> Option<Temporal> {
    let (design, mut names) = (variant.design, names.clone());
    let mut records = Table::new();
    let mut kept = vec![];
    for (name, service) in &own.operations {
        let record = records.entry(name.clone()).or_insert(Record::new(out.terms(), name, service));
        names.state.entry(name.clone()).or_insert(Meaning::Known(Rc::new(record.data.clone())));
        kept.extend(record.keep.iter().map(|it| it.0));
    }
    let mut shown: Vec<Named> =
        records.iter().map(|it| (it.0.clone(), it.1.data.clone())).collect();
    let instances = design.instances().into_iter().flat_map(Table::keys);
    for (instance, inner) in instances.zip(&variant.instances) {
        for (name, service) in inner.iter().flat_map(|&it| &built[it].operations) {
            let record = Record::new(out.terms(), &format!("{instance}.{name}"), service);
            keep_at_calls(out, own, (instance, service), &record);
            if let Some(Meaning::Known(data)) = names.state.get_mut(instance)
                && let Data::Record(fields) = Rc::make_mut(data)
            {
                fields.push((name.clone(), record.data.clone()));
            }
            kept.extend(record.keep.iter().map(|it| it.0));
            shown.push((format!("{instance}.{name}"), record.data));
        }
    }

    let mut watches = Watches::default();
    let author =
        Author { owner: &variant.name, prefix: "", names: &names, standing: Standing::Open };
    let assumed =
        watches.assumptions(out, author, &design.assumptions, &variant.place.child("assumptions"));
    let (author, place) =
        (Author { standing: Standing::Checked, ..author }, variant.place.child("guarantees"));
    let promised = watches.contracts(out, author, &design.guarantees, &place);
    let mut goals: Vec<_> = assumed
        .values()
        .chain(promised.values())
        .flat_map(|it| it.defined)
        .map(|it| (it, Method::Any))
        .collect();
    for ((name, property), split) in design.guarantees.iter().zip(promised.values()) {
        let premises = stated(out, property, &place.child(name), &assumed);
        let method = if premises.is_empty() { Method::Any } else { Method::Stated(premises) };
        goals.extend(split.clauses.iter().map(|&it| (it, method.clone())));
    }
    if own.operations.is_empty() {
        out.error(
            &variant.place,
            "temporal contracts need an operation, or a design that runs by itself",
        );
        return None;
    }
    let shown = shown
        .iter()
        .flat_map(|it| flattened(&it.0, &it.1))
        .chain(component.shown_state.clone())
        .collect();
    let behaviour = Behaviour {
        setup: set_up(out, component),
        step: step(out, variant, component, (&records, &kept), shown),
    };
    let premises: Vec<_> = assumed.values().flat_map(|it| it.clauses.clone()).collect();
    Some(Temporal {
        owner: variant.name.clone(),
        behaviour,
        real: behaviour,
        watches: watches.all,
        goals,
        may_be_empty: !premises.is_empty(),
        may_stop: component.operations.iter().all(|it| depends_on_state(out, component, it)),
        environment: premises.clone(),
        premises,
        owns_checks: false,
        condition: String::new(),
    })
}

/// Whether the state of `component` decides if `operation` may be called.
fn depends_on_state(out: &Output, component: &Component, operation: &Operation) -> bool {
    let requires = &out.program[operation.procedure].specification.requires;
    let read = out.program.terms.variables_in(requires.iter().map(|&it| out.program[it].condition));
    read.iter().any(|it| component.state.contains(it))
}

impl Record {
    fn new(terms: &mut Terms, name: &str, service: &Service) -> Self {
        let mut ports: Table<Data> = named(&service.ports.inputs).into_iter().collect();
        ports.extend(named(&service.ports.outputs));
        let ports = Data::Record(ports.into_iter().collect());
        let cell = Cell::like(terms, name, &ports, |terms, _, leaf| type_holding(terms, leaf));
        let called = terms.declare(name, Type::BOOL);
        let Data::Record(fields) = Data::clone(&cell.data) else {
            return Self { data: ports, keep: vec![] };
        };
        Self {
            data: event(terms.var(called), fields),
            keep: [vec![(called, Term::TRUE)], cell.set(&ports)].concat(),
        }
    }
}

/// Lets each call of `service` of `instance` within the operations of `own` set `record`.
fn keep_at_calls(
    out: &mut Output,
    own: &Built,
    (instance, service): (&String, &Service),
    record: &Record,
) {
    for caller in own.operations.values() {
        let blocks = out.program[caller.procedure].body.iter_mut().flat_map(|it| &mut it.blocks);
        for statement in blocks.flat_map(|it| &mut it.statements) {
            if let Statement::Call(call) = statement
                && (call.instance.as_ref(), call.callee) == (Some(instance), service.procedure)
            {
                call.outputs.extend(&record.keep);
            }
        }
    }
}

fn set_up(out: &mut Output, component: &Component) -> tenon_core::program::ProcedureId {
    let mut body = Builder::default();
    component.initialise.into_iter().for_each(|it| body.call(Call::plain(it)));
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
    (records, kept): (&Table<Record>, &[Var]),
    shown: Vec<Named>,
) -> tenon_core::program::ProcedureId {
    let (mut body, terms) = (Builder::default(), out.terms());
    body.push(Statement::Assign(
        kept.iter().map(|&it| (it, terms.zero(terms.variable(it).ty.sort()))).collect(),
    ));
    let end = body.block();
    for (at, (operation, record)) in component.operations.iter().zip(records.values()).enumerate() {
        let choice = out.terms().declare("choice", Type::BOOL);
        let is_last = at + 1 == records.len();
        body.push(Statement::Havoc(choice));
        let otherwise = body.branch(if is_last { Term::TRUE } else { out.terms().var(choice) });
        call(out, &mut body, variant, operation);
        body.push(Statement::Assign(record.keep.clone()));
        body.finish(Exit::Goto(end), otherwise);
    }
    body.enter(end);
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
