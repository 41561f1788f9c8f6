//! Drawing a wire in a system. Between hardware and software it gets its row in a bridge.

use std::sync::Arc;

use super::fresh_name;
use super::indexing::range;
use super::rename::{Renaming, names_in_use, renamed};
use super::sketch::{add_instance, system};
use super::survey::{Survey, Thing};
use super::terminal::{Terminal, lane_of, terminals};
use super::tree::GONE;
use crate::document::{
    Bridge, Design, Document, Implementation, Interrupt, Lane, PinKind, Register, System, Variable,
    Wire, owner_and_member,
};

/// Joins two pins of the system `name`, in either order.
pub fn join(document: &mut Document, name: &str, [a, b]: [&Terminal; 2]) -> Result<(), String> {
    let [from, to] = if a.kind.is_source() { [a, b] } else { [b, a] };
    match refusal(from, to) {
        Some(reason) => Err(reason),
        None if from.crosses_to(to) => bridged(document, name, from, to),
        None => wire(system(document, name)?, from, to),
    }
}

/// Why no wire can run between two pins, whatever else their system has.
pub fn refusal(a: &Terminal, b: &Terminal) -> Option<String> {
    let [from, to] = if a.kind.is_source() { [a, b] } else { [b, a] };
    let interrupts = from.crosses_to(to) && to.kind == PinKind::Receives;
    Some(match from.kind.is_message() {
        _ if to.kind.is_source() => format!("{a} and {b} both give; a wire needs one that takes"),
        _ if !from.kind.is_source() => {
            format!("{a} and {b} both take; a wire needs one that gives")
        }
        false if interrupts && !from.is_condition() => {
            format!("{from} is of type {}, and only a bool can ask for an interrupt", from.ty)
        }
        true if !to.kind.is_message() => format!("{from} is a message, and {to} takes a value"),
        false if to.kind.is_message() && !interrupts => {
            format!("{from} is a value, and {to} takes a message; a bridge can make one of it")
        }
        _ => return None,
    })
}

/// Gives the design of the instance `owner` a pin that matches `pin`, and joins the two.
pub fn attach(
    document: &mut Document,
    name: &str,
    pin: &Terminal,
    owner: &str,
) -> Result<(), String> {
    let used = system(document, name)?.instances.get(owner).ok_or(GONE)?.design.clone();
    let fields = fields_of(document, name, pin);
    let lane = lane_of(document, &used);
    let in_use = names_in_use(document, document.designs.get(&used).ok_or(GONE)?);
    let design = Arc::make_mut(document.designs.get_mut(&used).ok_or(GONE)?);
    let new = fresh_name(&pin.name, |it| in_use.contains(it));
    let (from_hardware, ty) = (pin.lane == Lane::Hardware, pin.ty.clone());
    let kind = match (&mut design.implementation, pin.kind) {
        (Some(Implementation::Machine(machine)), PinKind::Receives) => {
            machine.sends.insert(new.clone(), fields);
            PinKind::Sends
        }
        (Some(Implementation::Machine(machine)), kind)
            if kind == PinKind::Sends
                || (kind == PinKind::Output && from_hardware && pin.is_condition()) =>
        {
            machine.receives.insert(new.clone(), fields);
            PinKind::Receives
        }
        (Some(Implementation::Machine(machine)), kind) => {
            let (input, zero) = (kind.is_source(), if pin.is_condition() { "false" } else { "0" });
            let initial = if input { "" } else { zero }.to_owned();
            let variable = Variable { ty, initial, input, exported: !input, constant: false };
            machine.data.insert(new.clone(), variable);
            if input { PinKind::Input } else { PinKind::Output }
        }
        (None, PinKind::Output) => {
            design.inputs.insert(new.clone(), ty);
            PinKind::Input
        }
        (None, PinKind::Input) => {
            design.outputs.insert(new.clone(), ty);
            PinKind::Output
        }
        (Some(Implementation::Bridge(_)), _) => {
            return Err(format!("drag to a pin of {owner}, or on to the other lane for a new row"));
        }
        _ => return Err(format!("drag to one of the pins of {owner}")),
    };
    let added = Terminal { owner: owner.to_owned(), name: new, kind, lane, ty: pin.ty.clone() };
    join(document, name, [pin, &added])
}

/// What the message at `pin` carries, if a machine declares it.
fn fields_of(document: &Document, name: &str, pin: &Terminal) -> crate::document::Message {
    let declared = || {
        let used = &document.designs.get(name)?.instances()?.get(&pin.owner)?.design;
        let machine = document.designs.get(used)?.machine()?;
        machine.sends.get(&pin.name).or(machine.receives.get(&pin.name)).cloned()
    };
    declared().unwrap_or_default()
}

fn bridged(
    document: &mut Document,
    name: &str,
    from: &Terminal,
    to: &Terminal,
) -> Result<(), String> {
    let owner = bridge_for(document, name, from)?;
    let System { instances, wires, .. } = system(document, name)?;
    let used = instances[&owner].design.clone();
    let known = wires.iter().find(|it| from.is_at(&it.from) && owner_and_member(&it.to).0 == owner);
    let known = known.map(|it| owner_and_member(&it.to).1.to_owned());
    let in_use = names_in_use(document, &document.designs[&used]);
    let design = Arc::make_mut(&mut document.designs[&used]);
    let input = known.clone().unwrap_or_else(|| fresh_name(&from.name, |it| in_use.contains(it)));
    let output = fresh_name(&to.name, |it| it == input || in_use.contains(it));
    let Some(Implementation::Bridge(bridge)) = &mut design.implementation else {
        return Err(GONE.into());
    };
    let kind = if to.kind.is_message() {
        let row = Interrupt { source: input.clone(), ..Interrupt::default() };
        bridge.interrupts.insert(output.clone(), row);
        PinKind::Sends
    } else {
        let (hardware, table) = match to.lane {
            Lane::Hardware => (to, &mut bridge.to_hardware),
            _ => (from, &mut bridge.to_software),
        };
        let ty = if hardware.is_condition() { String::new() } else { hardware.ty.clone() };
        table.insert(output.clone(), Register { from: input.clone(), ty });
        PinKind::Output
    };
    let pin = |name, kind| Terminal {
        owner: owner.clone(),
        name,
        kind,
        lane: Lane::Bridge,
        ty: String::new(),
    };
    let system = system(document, name)?;
    if known.is_none() {
        wire(system, from, &pin(input, PinKind::Input))?;
    }
    wire(system, &pin(output, kind), to)
}

/// The first bridge that has as many elements as the owner of `from`, or else a new one.
fn bridge_for(document: &mut Document, name: &str, from: &Terminal) -> Result<String, String> {
    let instances = system(document, name)?.instances.clone();
    let count = &instances.get(&from.owner).ok_or(GONE)?.count;
    let is_bridge = |used: &str| document.designs.get(used).is_some_and(|it| it.bridge().is_some());
    if let Some(found) = instances.iter().find(|it| it.1.count == *count && is_bridge(&it.1.design))
    {
        return Ok(found.0.clone());
    }
    let used = fresh_name("Bridge", |it| document.designs.contains_key(it));
    let implementation = Some(Implementation::Bridge(Bridge::default()));
    document.designs.insert(used.clone(), Design { implementation, ..Design::default() }.into());
    let new = add_instance(document, name, &used)?;
    system(document, name)?.instances[&new].count.clone_from(count);
    Ok(new)
}

fn wire(system: &mut System, from: &Terminal, to: &Terminal) -> Result<(), String> {
    let ends = [from, to].map(|it| (it.owner.as_str(), it.name.as_str()));
    let new = indexed(system, ends, to.kind.is_message());
    let clashes = |it: &&Wire| it.to == new.to && (!to.kind.is_message() || it.from == new.from);
    if let Some(old) = system.wires.iter().find(clashes) {
        return Err(format!("{to} has a wire from {} already", old.from));
    }
    system.wires.push(new);
    Ok(())
}

/// Arrays of one size are joined element by element. One source serves a whole array, and a whole
/// array sends its messages to one receiver. Otherwise the first element is the source.
fn indexed(system: &System, ends: [(&str, &str); 2], is_message: bool) -> Wire {
    let [given, taken] = ends.map(|it| system.instances.get(it.0).map_or("", |it| it.count.trim()));
    let count = if taken.is_empty() && is_message { given } else { taken };
    let [from, to] = [(ends[0], given), (ends[1], taken)].map(|((owner, pin), own)| match own {
        "" => format!("{owner}.{pin}"),
        _ => format!("{owner}[{}].{pin}", if own == count { "i" } else { "0" }),
    });
    let each = if count.is_empty() { String::new() } else { format!("i{}", range(count)) };
    Wire { each, from, to }
}

/// Gives the wires of the system `name` whose indices were drawn, and not typed, those that they
/// need now that the counts are no longer as `before`.
pub fn follow_counts(document: &mut Document, name: &str, before: &System) -> Result<(), String> {
    let is_message = |(owner, pin): (&str, &str)| {
        let instance = before.instances.get(owner);
        let pins = instance.map(|it| terminals(document, &|_| None, owner, &it.design));
        pins.iter().flatten().any(|it| it.name == pin && it.kind.is_message())
    };
    let kinds: Vec<_> =
        before.wires.iter().map(|it| is_message(owner_and_member(&it.to))).collect();
    let system = system(document, name)?;
    for (at, (old, is_message)) in before.wires.iter().zip(kinds).enumerate() {
        let ends = [&old.from, &old.to].map(|it| owner_and_member(it));
        if indexed(before, ends, is_message) == *old {
            system.wires[at] = indexed(system, ends, is_message);
        }
    }
    Ok(())
}

/// Lets what named the pin `old` of the bridge `design` name `new`, if that has taken its place.
pub fn follow_pin(document: &mut Document, before: &Document, design: &str, [old, new]: [&str; 2]) {
    let has = |pin: &str| document.designs[design].pins().iter().any(|it| it.0 == pin);
    if !old.is_empty() && !has(old) && has(new) {
        let pin = Thing { design, kind: "takes", owner: "", name: old };
        *document = renamed(&Survey::of(before), &Renaming::from_iter([(pin, new.to_owned())]));
    }
}
