//! Every text of a document in which a name can be mentioned.

use std::sync::Arc;

use crate::document::{Design, Document, Implementation, Machine, System, Table, TypeDefinition};

/// Stands for the operation of a text that names ports or interactions.
pub const IN_PORT: &str = "(port)";
/// Stands for the operation of the code of an interaction, which names its ends.
pub const IN_CODE: &str = "(code)";

/// Stands for the operation of a temporal contract.
pub const IN_CONTRACT: &str = "(contract)";
/// Stands for the operation of a text that names a temporal contract.
pub const IN_NEEDS: &str = "(needs)";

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

/// Visits the types and expressions that all designs share.
pub fn shared_texts(document: &mut Document, mut visit: impl FnMut(&mut String)) {
    document.constants.values_mut().chain(&mut document.externs).for_each(&mut visit);
    for definition in document.types.values_mut() {
        match definition {
            TypeDefinition::Alias(ty) => visit(ty),
            TypeDefinition::Record(fields) => fields.values_mut().for_each(&mut visit),
            TypeDefinition::Enum(_) => {}
        }
    }
}

/// Visits each type and expression of `design`, with the operation that it belongs to.
pub fn texts(design: &mut Design, mut visit: impl FnMut(Option<&str>, &mut String)) {
    for (name, operation) in &mut design.operations {
        let mut visit = |text: &mut String| visit(Some(name), text);
        keys(&mut operation.updates, &mut visit);
        [
            &mut operation.inputs,
            &mut operation.outputs,
            &mut operation.requires,
            &mut operation.updates,
        ]
        .into_iter()
        .flat_map(Table::values_mut)
        .chain(operation.contracts.values_mut().flat_map(|it| [&mut it.pre, &mut it.post]))
        .chain(operation.frame.iter_mut().flatten())
        .chain(operation.cost.iter_mut().flat_map(|it| [&mut it.min, &mut it.max]))
        .for_each(visit);
    }
    design.system_mut().into_iter().for_each(|it| system_texts(it, &mut visit));
    for property in design.assumptions.values_mut().chain(design.guarantees.values_mut()) {
        visit(Some(IN_CONTRACT), &mut property.holds);
        property.needs.iter_mut().for_each(|text| visit(Some(IN_NEEDS), text));
    }
    let mut visit = |text: &mut String| visit(None, text);
    design.inputs.values_mut().chain(design.outputs.values_mut()).for_each(&mut visit);
    if let Some(Implementation::Bridge(it)) = &mut design.implementation {
        let registers =
            it.to_hardware.values_mut().chain(it.to_software.values_mut()).map(|it| &mut it.ty);
        it.interrupts.values_mut().map(|it| &mut it.priority).chain(registers).for_each(&mut visit);
    }
    design.machine_mut().into_iter().flat_map(machine_texts).for_each(&mut visit);
    let instances = design.instances_mut().into_iter().flat_map(Table::values_mut);
    instances.flat_map(|it| it.parameters.values_mut().chain([&mut it.count])).for_each(&mut visit);
    (design.parameters.values_mut().chain(design.invariants.values_mut()))
        .chain(design.state.values_mut().flat_map(|it| [&mut it.ty, &mut it.initial]))
        .chain(
            design
                .predicates
                .values_mut()
                .flat_map(|it| it.parameters.iter_mut().chain([&mut it.body])),
        )
        .for_each(&mut visit);
    let Some(composite) = design.composite_mut() else { return };
    keys(&mut composite.defaults, &mut visit);
    let conditions = composite.connectors.values_mut().flat_map(|it| {
        let branches = it.children.iter_mut().map(|link| &mut link.when);
        branches.chain([&mut it.condition, &mut it.bound, &mut it.invariant])
    });
    conditions
        .chain(composite.channels.iter_mut().flat_map(|it| [&mut it.from, &mut it.to]))
        .chain(composite.defaults.values_mut())
        .for_each(visit);
}

fn machine_texts(machine: &mut Machine) -> impl Iterator<Item = &mut String> {
    (machine.data.values_mut().flat_map(|it| [&mut it.ty, &mut it.initial]))
        .chain(machine.transitions.iter_mut().flat_map(|it| [&mut it.guard, &mut it.action]))
        .chain(machine.priorities.values_mut().map(|it| &mut it.guard))
        .chain(machine.invariants.values_mut().map(|it| &mut it.holds))
        .chain(machine.places.values_mut().map(|it| &mut it.entry))
        .chain(
            machine
                .receives
                .values_mut()
                .chain(machine.sends.values_mut())
                .flat_map(|it| it.fields.values_mut()),
        )
        .chain([&mut machine.start, &mut machine.queue])
}

fn system_texts(system: &mut System, visit: &mut impl FnMut(Option<&str>, &mut String)) {
    for interaction in system.interactions.values_mut() {
        visit(None, &mut interaction.each);
        interaction.ends.iter_mut().for_each(|it| visit(Some(IN_PORT), &mut it.port));
        interaction.code_mut().for_each(|text| visit(Some(IN_CODE), text));
        visit(Some(IN_CODE), &mut interaction.define);
    }
    for rule in system.priorities.values_mut() {
        [&mut rule.each, &mut rule.guard].into_iter().for_each(|text| visit(None, text));
        [&mut rule.low, &mut rule.high].into_iter().for_each(|text| visit(Some(IN_PORT), text));
    }
    system.ports.values_mut().flatten().for_each(|text| visit(Some(IN_PORT), text));
    let wires = system.wires.iter_mut().flat_map(|it| [&mut it.each, &mut it.from, &mut it.to]);
    system
        .data
        .values_mut()
        .chain(system.pins.values_mut())
        .chain(wires)
        .for_each(|text| visit(None, text));
}

fn keys(table: &mut Table<String>, mut visit: impl FnMut(&mut String)) {
    let visited = table.drain(..).map(|(mut key, value)| {
        visit(&mut key);
        (key, value)
    });
    *table = visited.collect();
}
