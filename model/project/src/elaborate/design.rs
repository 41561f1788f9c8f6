//! Lowers one variant of a design to a component.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use tenon_core::program::{Builder, Procedure, Statement};
use tenon_core::source::Place;
use tenon_core::system::{self, Component};
use tenon_lang::c::Unit;
use tenon_lang::contract::{FUNCTIONS, Predicate};

use super::composite::Assembly;
use super::effects::Draft;
use super::hierarchy::Variant;
use super::interface::Interfaces;
use super::names::Names;
use super::native::Native;
use super::output::Output;
use super::ports::{Built, Ports, Service, named, variables};
use super::promises::Site;
use super::running::{self, Reading, Stepped};
use super::state::{State, standing};
use super::temporal::calls;
use crate::document::{Design, Implementation, Operation, Table};

/// What a design is built with.
pub struct Context<'a, 'd> {
    pub project: &'a Names,
    pub interfaces: &'a mut Interfaces<'d>,
    /// The variants before it.
    pub built: &'a [Built],
    /// Its source, if that is C and could be read.
    pub unit: Option<&'a Unit>,
    pub reading: Reading<'a>,
}

enum Body<'a> {
    Abstract,
    C(Box<Native>),
    Lustre(Box<Stepped>),
    Composite(Box<Assembly<'a>>),
}

/// The component that `variant` is, then its temporal claims, and what composites need of it.
pub fn lower(
    out: &mut Output,
    variant: &Variant<'_>,
    context: Context<'_, '_>,
) -> (Vec<Component>, Built) {
    let design = variant.design;
    let mut names = Names { parameters: variant.parameters.clone(), ..context.project.clone() };
    define_predicates(out, &mut names, design, &variant.place);
    let mut state = State::default();
    let declared = |out: &mut Output, names: &Names| -> Table<Ports> {
        let ports = |(name, operation): (&String, _)| {
            out.check_name(name, &operation_place(variant, name));
            (name.clone(), Ports::declared(out, names, operation, &operation_place(variant, name)))
        };
        design.operations.iter().map(ports).collect()
    };
    let (mut body, all_ports) = match &design.implementation {
        None => (Body::Abstract, declared(out, &names)),
        Some(Implementation::C(source)) => {
            names.imported = Rc::new(Native::definitions(out, variant, context.unit));
            let mut ports = declared(out, &names);
            let native = Native::lower(
                out,
                &mut names,
                &mut state,
                variant,
                source,
                context.unit,
                &mut ports,
            );
            (Body::C(Box::new(native)), ports)
        }
        Some(Implementation::Lustre(_)) if !design.is_running() => {
            let mut node = Stepped::lower(out, &mut names, &mut state, variant, context.reading);
            let mut ports = declared(out, &names);
            node.bind(out, variant, &mut ports);
            (Body::Lustre(Box::new(node)), ports)
        }
        Some(Implementation::Composite(composite)) => {
            let mut assembly = Assembly::new(
                out,
                &mut names,
                &mut state,
                variant,
                composite,
                context.built,
                context.interfaces,
            );
            let mut ports = declared(out, &names);
            assembly.aggregate(out, &mut ports);
            (Body::Composite(Box::new(assembly)), ports)
        }
        Some(_) => return (vec![running::lower(out, variant, context.reading)], Built::default()),
    };
    state.declare(out, &mut names, variant);
    let inputs = all_ports.values().flat_map(|ports| variables(&ports.inputs));
    out.set_at_entry.extend(inputs.chain(state.vars.iter().copied()));

    let (mut operations, mut services, undeclared) = (vec![], Table::new(), Operation::default());
    for (name, ports) in all_ports {
        let operation = design.operations.get(&name).unwrap_or(&undeclared);
        let place = operation_place(variant, &name);
        let site = Site {
            name: &name,
            operation,
            place,
            names: &names,
            ports: &ports,
            standing: standing(variant),
        };
        check_fields(out, &site, variant);
        out.begin_operation();
        let draft = match &mut body {
            Body::Abstract => Draft { timed: true, ..Draft::default() },
            Body::C(native) => native.draft(out, &site),
            Body::Lustre(node) => node.draft(out, &site),
            Body::Composite(assembly) => assembly.draft(out, &site),
        };
        let (mut operation, changes) = finish(out, &site, &state, draft);
        operation.transparent = design.composite().is_some() && site.operation.contracts.is_empty();
        services.insert(name, Service { procedure: operation.procedure, ports, changes });
        operations.push(operation);
    }
    if let Body::Composite(assembly) = &body {
        assembly.report_unused(out);
    }

    let State { vars, shown, initialise, invariants, inherited, .. } = state;
    let needs_setup = initialise.graph.statements().next().is_some();
    let initialise =
        (needs_setup || !invariants.is_empty()).then(|| out.procedure("initialise", initialise));
    let own = invariants.iter().map(|&clause| (clause, out.program[clause].condition));
    let mut built = Built {
        state: vars.clone(),
        shown_state: shown.clone(),
        initialise,
        invariants: own.chain(inherited.iter().copied()).collect(),
        operations: services,
        definitions: names.imported.clone(),
        ..Built::default()
    };
    let mut component = Component {
        step: None,
        exact_step: None,
        network: None,
        temporal: None,
        name: variant.name.clone(),
        design: variant.design_name.to_owned(),
        composite: design.composite().is_some(),
        state: vars,
        shown_state: shown,
        initialise,
        invariants,
        inherited,
        operations,
    };
    let instances = match &body {
        Body::Composite(assembly) => assembly.callees(&variant.name),
        _ => vec![],
    };
    let claims = calls::temporal(out, variant, names, (&mut component, &mut built), &instances);
    ([component].into_iter().chain(claims).collect(), built)
}

/// Completes the specification. The second result is the state that a call may change.
fn finish(
    out: &mut Output,
    site: &Site<'_>,
    state: &State,
    mut draft: Draft,
) -> (system::Operation, Vec<tenon_core::term::Var>) {
    site.cost(out, &mut draft);
    site.updates(out, state, &mut draft);
    site.frame(out, state, &mut draft);
    let Draft { body, mut specification, mut written, mut reads, timed, .. } = draft;
    specification.requires.splice(..0, site.requires(out));
    specification.ensures.splice(..0, site.ensures(out, timed));
    written.extend(&specification.writes);
    specification.writes.extend(variables(&site.ports.outputs));
    for &clause in specification.ensures.iter().chain(&specification.frame) {
        let clause = &out.program[clause];
        reads.extend([clause.condition, clause.trigger]);
        reads.extend(clause.parts.iter().flat_map(|part| part.1.leaves()));
    }
    specification.snapshots = out.snapshots_for(reads);

    let mut prepare = Builder::default();
    variables(&site.ports.inputs).for_each(|var| prepare.push(Statement::Havoc(var)));
    let procedure = Procedure {
        origin: Some(site.place.clone().into()),
        body: body.map(|body| body.graph),
        specification,
        ..Procedure::new(site.name)
    };
    let operation = system::Operation {
        procedure: out.program.add_procedure(procedure),
        prepare: out.procedure("prepare", prepare),
        inputs: named(&site.ports.inputs),
        outputs: named(&site.ports.outputs),
        transparent: false,
        monitoring: None,
    };
    (operation, state.vars.iter().copied().filter(|var| written.contains(var)).collect())
}

fn operation_place(variant: &Variant<'_>, name: &str) -> Place {
    variant.place.child("operations").child(name)
}

/// Refuses what would otherwise have no effect, or hide something else.
fn check_fields(out: &mut Output, site: &Site<'_>, variant: &Variant<'_>) {
    let in_c = matches!(variant.design.implementation, Some(Implementation::C(_)));
    if !site.operation.function.is_empty() && !in_c {
        out.error(&site.place.child("function"), "only an operation in C has a `function`");
    }
    if !site.operation.root.is_empty() && variant.design.composite().is_none() {
        out.error(&site.place.child("root"), "only an operation of a composite has a `root`");
    }
    for (name, port) in site.ports.inputs.iter().chain(&site.ports.outputs) {
        let is_ghost = variant.design.state.get(name).is_some_and(|it| it.ghost);
        if is_ghost || (variant.design.sources().is_empty() && site.names.state.contains_key(name))
        {
            out.error(&port.place, format!("`{name}` is also the name of an instance or of state"));
        }
    }
}

/// Lets `names` know the predicates of `design`, which is at `place`.
pub fn define_predicates(out: &mut Output, names: &mut Names, design: &Design, place: &Place) {
    for (name, predicate) in &design.predicates {
        let place = place.child("predicates").child(name);
        out.check_name(name, &place);
        if FUNCTIONS.contains(&name.as_str()) {
            out.error(&place, format!("`{name}` is a built-in function"));
        }
        let mut seen = FxHashSet::default();
        for (index, parameter) in predicate.parameters.iter().enumerate() {
            let place = place.child("parameters").child(index);
            out.check_name(parameter, &place);
            if !seen.insert(parameter) {
                out.error(&place, format!("`{parameter}` is listed twice"));
            }
        }
        let parameters = predicate.parameters.clone();
        let body = out.parse(&predicate.body, &place.child("body"));
        let defined = body.map(|body| Predicate { parameters, tree: body.tree, body: body.root });
        names.predicates.insert(name.clone(), defined.map(Rc::new));
    }
}
