//! Every text of a document in which a name can stand, with how that name is looked up.

use std::sync::Arc;

use crate::document::{
    Bridge, Composite, Design, Document, Implementation, Instance, Interaction, Machine, Operation,
    System, Table, TypeDefinition,
};

/// What a text is. A kind of thing is called by the key of its table in the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The name that a thing of this kind is declared by.
    Declares(&'static str),
    /// The name of a thing of one of these kinds, in the same design.
    Names(&'static [&'static str]),
    /// The name of a design.
    Design,
    /// The name of a parameter of the design that is the owner.
    Parameter,
    /// The name of an operation of the instance or aggregator that is the owner.
    Asked,
    /// A type.
    Type,
    /// An expression or a statement, within the operation that is the owner, if any.
    Value,
    /// The body of the predicate that is the owner.
    Predicate,
    /// An expression over the pins of a composite.
    Pins,
    /// An expression over the pins and exported data of the instances of a system.
    Wire,
    /// Ports and interactions.
    Ports,
    /// Code of the interaction that is the owner, which names its ends.
    Code,
    /// Templates.
    Temporal,
    /// A temporal contract that another needs.
    Needs,
}

/// Where a text stands.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub role: Role,
    /// The thing around it, if that matters to its role.
    pub owner: &'a str,
    /// The indices of an `each` or an array.
    pub indices: &'a [String],
}

type Visit<'v> = dyn FnMut(Scope<'_>, &mut String) + 'v;

const NODES: Role = Role::Names(&["instances", "connectors"]);
const PLACES: Role = Role::Names(&["places"]);

impl Role {
    fn of(self, owner: &str) -> Scope<'_> {
        Scope { role: self, owner, indices: &[] }
    }

    /// Whether the whole text is one name, and no expression.
    pub fn is_bare(self) -> bool {
        use Role::*;
        matches!(self, Declares(_) | Names(_) | Design | Parameter | Asked)
    }
}

impl From<Role> for Scope<'_> {
    fn from(role: Role) -> Self {
        role.of("")
    }
}

/// Lets `change` work on a copy of each design, and keeps sharing those that stay the same.
pub fn change_designs(document: &mut Document, mut change: impl FnMut(&str, &mut Design)) {
    for (name, design) in &mut document.designs {
        let mut copy = Design::clone(design);
        change(name, &mut copy);
        if copy != **design {
            *design = Arc::new(copy);
        }
    }
}

/// Visits each text of `document`, always in the same order, with the name of its design. Scopes
/// have the names that things had before the visit.
pub fn texts(document: &mut Document, mut visit: impl FnMut(&str, Scope<'_>, &mut String)) {
    change_designs(document, |name, design| {
        design_texts(design, &mut |scope, text| visit(name, scope, text));
    });
    let visit: &mut Visit<'_> = &mut |scope, text| visit("", scope, text);
    all(visit, Role::Value, document.constants.values_mut().chain(&mut document.externs));
    for (name, definition) in &mut document.types {
        match definition {
            TypeDefinition::Alias(ty) => visit(Role::Type.into(), ty),
            TypeDefinition::Record(fields) => typed(visit, "record", name, fields),
            TypeDefinition::Enum(members) => all(visit, Role::Declares("enum").of(name), members),
        }
    }
    visit(Role::Design.into(), &mut document.top);
    declared(visit, "constants", &mut document.constants);
    declared(visit, "types", &mut document.types);
    declared(visit, "designs", &mut document.designs);
}

fn design_texts(design: &mut Design, visit: &mut Visit<'_>) {
    design.operations.iter_mut().for_each(|(name, it)| operation_texts(name, it, visit));
    for property in design.assumptions.values_mut().chain(design.guarantees.values_mut()) {
        visit(Role::Temporal.into(), &mut property.holds);
        all(visit, Role::Needs, &mut property.needs);
    }
    for (name, predicate) in &mut design.predicates {
        all(visit, Role::Declares("arguments").of(name), &mut predicate.parameters);
        visit(Role::Predicate.of(name), &mut predicate.body);
    }
    for variable in design.state.values_mut() {
        visit(Role::Type.into(), &mut variable.ty);
        visit(Role::Value.into(), &mut variable.initial);
    }
    all(visit, Role::Value, design.parameters.values_mut().chain(design.invariants.values_mut()));
    typed(visit, "inputs", "", &mut design.inputs);
    typed(visit, "outputs", "", &mut design.outputs);
    declared(visit, "parameters", &mut design.parameters);
    declared(visit, "state", &mut design.state);
    declared(visit, "predicates", &mut design.predicates);
    declared(visit, "operations", &mut design.operations);
    declared(visit, "assumptions", &mut design.assumptions);
    declared(visit, "guarantees", &mut design.guarantees);
    design.instances_mut().into_iter().for_each(|it| instance_texts(it, visit));
    match &mut design.implementation {
        Some(Implementation::Composite(it)) => composite_texts(it, visit),
        Some(Implementation::Machine(it)) => machine_texts(it, visit),
        Some(Implementation::System(it)) => system_texts(it, visit),
        Some(Implementation::Bridge(it)) => bridge_texts(it, visit),
        _ => {}
    }
}

fn operation_texts(name: &str, operation: &mut Operation, visit: &mut Visit<'_>) {
    typed(visit, "inputs", name, &mut operation.inputs);
    typed(visit, "outputs", name, &mut operation.outputs);
    keys(visit, Role::Value.into(), &mut operation.updates);
    all(visit, Role::Value, operation.frame.iter_mut().flatten());
    visit(NODES.into(), &mut operation.root);
    let claims = (operation.requires.values_mut().chain(operation.updates.values_mut()))
        .chain(operation.contracts.values_mut().flat_map(|it| [&mut it.pre, &mut it.post]))
        .chain(operation.cost.iter_mut().flat_map(|it| [&mut it.min, &mut it.max]));
    all(visit, Role::Value.of(name), claims);
}

fn instance_texts(instances: &mut Table<Instance>, visit: &mut Visit<'_>) {
    let index = ["i".to_owned()];
    for Instance { design, count, parameters } in instances.values_mut() {
        let indices = if count.trim().is_empty() { &[][..] } else { &index };
        all(visit, Scope { indices, ..Role::Value.into() }, parameters.values_mut());
        keys(visit, Role::Parameter.of(design), parameters);
        visit(Role::Value.into(), count);
        visit(Role::Design.into(), design);
    }
    declared(visit, "instances", instances);
}

fn composite_texts(composite: &mut Composite, visit: &mut Visit<'_>) {
    for it in composite.connectors.values_mut() {
        for link in &mut it.children {
            visit(Role::Asked.of(&link.target), &mut link.operation);
            visit(NODES.into(), &mut link.target);
            visit(Role::Pins.into(), &mut link.when);
        }
        all(visit, Role::Pins, [&mut it.condition, &mut it.bound, &mut it.invariant]);
    }
    for channel in &mut composite.channels {
        all(visit, Role::Pins, [&mut channel.from, &mut channel.to]);
        visit(NODES.into(), &mut channel.at);
    }
    all(visit, Role::Pins, composite.defaults.values_mut());
    keys(visit, Role::Pins.into(), &mut composite.defaults);
    declared(visit, "connectors", &mut composite.connectors);
}

fn machine_texts(machine: &mut Machine, visit: &mut Visit<'_>) {
    for variable in machine.data.values_mut() {
        visit(Role::Type.into(), &mut variable.ty);
        visit(Role::Value.into(), &mut variable.initial);
    }
    for port in machine.ports.values_mut() {
        all(visit, Role::Names(&["data"]), &mut port.data);
        visit(Role::Declares("as").into(), &mut port.outside);
    }
    for place in machine.places.values_mut() {
        visit(Role::Value.into(), &mut place.entry);
        all(visit, Role::Names(&["receives"]), &mut place.ignore);
    }
    for it in &mut machine.transitions {
        all(visit, PLACES, it.from.iter_mut().chain(&mut it.to));
        visit(Role::Names(&["ports", "receives"]).into(), &mut it.on);
        all(visit, Role::Value, [&mut it.guard, &mut it.action]);
    }
    for rule in machine.priorities.values_mut() {
        all(visit, Role::Names(&["ports"]), [&mut rule.low, &mut rule.high]);
        visit(Role::Value.into(), &mut rule.guard);
    }
    for invariant in machine.invariants.values_mut() {
        all(visit, PLACES, &mut invariant.at);
        visit(Role::Value.into(), &mut invariant.holds);
    }
    for (kind, table) in [("receives", &mut machine.receives), ("sends", &mut machine.sends)] {
        table.iter_mut().for_each(|(name, it)| typed(visit, kind, name, &mut it.fields));
        declared(visit, kind, table);
    }
    all(visit, Role::Value, [&mut machine.start, &mut machine.queue]);
    declared(visit, "data", &mut machine.data);
    declared(visit, "ports", &mut machine.ports);
    declared(visit, "places", &mut machine.places);
}

fn system_texts(system: &mut System, visit: &mut Visit<'_>) {
    system.interactions.iter_mut().for_each(|(name, it)| interaction_texts(name, it, visit));
    for rule in system.priorities.values_mut() {
        let indices = &indices(&rule.each);
        all(visit, Scope { indices, ..Role::Wire.into() }, [&mut rule.each, &mut rule.guard]);
        all(visit, Scope { indices, ..Role::Ports.into() }, [&mut rule.low, &mut rule.high]);
    }
    for wire in &mut system.wires {
        let scope = Scope { indices: &indices(&wire.each), ..Role::Wire.into() };
        all(visit, scope, [&mut wire.each, &mut wire.from, &mut wire.to]);
    }
    all(visit, Role::Ports, system.ports.values_mut().flatten());
    all(visit, Role::Wire, system.data.values_mut().chain(system.pins.values_mut()));
    declared(visit, "interactions", &mut system.interactions);
    declared(visit, "ports", &mut system.ports);
    declared(visit, "pins", &mut system.pins);
    declared(visit, "data", &mut system.data);
}

fn interaction_texts(owner: &str, it: &mut Interaction, visit: &mut Visit<'_>) {
    let indices = &indices(&it.each);
    let scope = |role| Scope { role, owner, indices };
    visit(scope(Role::Wire), &mut it.each);
    for end in &mut it.ends {
        visit(scope(Role::Ports), &mut end.port);
        visit(scope(Role::Declares("ends")), &mut end.alias);
    }
    all(visit, scope(Role::Code), it.code_mut());
    let cases = it.cases.iter_mut().flat_map(|it| &mut it.ends);
    all(visit, scope(Role::Code), cases.chain([&mut it.define]));
    all(visit, Role::Type, it.data.values_mut().map(|it| &mut it.ty));
    if let Some(export) = &mut it.export {
        visit(scope(Role::Declares("export")), &mut export.port);
        all(visit, scope(Role::Names(&["data"])), &mut export.data);
    }
    keys(visit, scope(Role::Declares("data")), &mut it.data);
}

fn bridge_texts(bridge: &mut Bridge, visit: &mut Visit<'_>) {
    for it in bridge.interrupts.values_mut() {
        all(visit, Role::Declares("takes"), [&mut it.source, &mut it.mask, &mut it.until]);
        visit(Role::Value.into(), &mut it.priority);
    }
    for it in bridge.to_hardware.values_mut().chain(bridge.to_software.values_mut()) {
        visit(Role::Declares("takes").into(), &mut it.from);
        visit(Role::Type.into(), &mut it.ty);
    }
    declared(visit, "interrupts", &mut bridge.interrupts);
    declared(visit, "to_hardware", &mut bridge.to_hardware);
    declared(visit, "to_software", &mut bridge.to_software);
}

/// The indices that `each` binds, such as `i` and `j` in `i in 0..3, j in 0..3`.
pub fn indices(each: &str) -> Vec<String> {
    let words: Vec<_> = each.split([' ', '\t', '\n', ',']).filter(|it| !it.is_empty()).collect();
    words.windows(2).filter(|it| it[1] == "in").map(|it| it[0].to_owned()).collect()
}

fn all<'s, 't>(
    visit: &mut Visit<'_>,
    scope: impl Into<Scope<'s>>,
    texts: impl IntoIterator<Item = &'t mut String>,
) {
    let scope = scope.into();
    texts.into_iter().for_each(|text| visit(scope, text));
}

fn typed(visit: &mut Visit<'_>, kind: &'static str, owner: &str, table: &mut Table<String>) {
    all(visit, Role::Type, table.values_mut());
    keys(visit, Role::Declares(kind).of(owner), table);
}

fn declared<T>(visit: &mut Visit<'_>, kind: &'static str, table: &mut Table<T>) {
    keys(visit, Role::Declares(kind).into(), table);
}

fn keys<T>(visit: &mut Visit<'_>, scope: Scope<'_>, table: &mut Table<T>) {
    let visited = table.drain(..).map(|(mut key, value)| {
        visit(scope, &mut key);
        (key, value)
    });
    *table = visited.collect();
}
