//! Copying some parts of a drawing, with the connections among them and the names that they use.

use super::{LOOSE, Picked};
use crate::document::{
    Composite, Design, Document, Implementation, Machine, System, Table, owner_and_member,
};
use crate::edit::mentions;
use crate::edit::rename::box_name;
use crate::edit::survey::Survey;
use crate::edit::tree::GONE;

/// Adds a copy of what is `picked` to `document`, as the design [`LOOSE`]. A connection that is
/// itself picked keeps its loose ends.
pub fn cut_out(document: &mut Document, picked: &Picked<'_>) -> Result<(), String> {
    let host = document.designs.get(picked.design).ok_or(GONE)?;
    let mut implementation = host.implementation.clone();
    let count = match &mut implementation {
        Some(Implementation::Composite(it)) => of_composite(it, host, picked),
        Some(Implementation::Machine(it)) => of_machine(it, picked),
        Some(Implementation::System(it)) => of_system(it, picked),
        _ => 0,
    };
    if count + picked.notes.len() == 0 {
        return Err("that cannot be copied by itself; select its box too".into());
    }
    let (parameters, predicates) = (host.parameters.clone(), host.predicates.clone());
    let implementation = implementation.filter(|_| count > 0);
    let loose = keep_needed(Design { parameters, predicates, implementation, ..Design::default() });
    let mut layout =
        document.layout.get(picked.design).map(|it| (**it).clone()).unwrap_or_default();
    layout.centres.retain(|name, _| loose.has_node(name) || picked.borders.contains(name));
    layout.notes.retain(|key, _| picked.notes.contains(key.as_str()));
    document.designs.insert(LOOSE.to_owned(), loose.into());
    document.lay_out(LOOSE, |it| *it = layout);
    Ok(())
}

/// `design` without the parameters, predicates, data, ports and messages that nothing in it names.
pub fn keep_needed(mut design: Design) -> Design {
    loop {
        let mut alone = Document::default();
        alone.designs.insert(LOOSE.to_owned(), design.clone().into());
        let used = Survey::of(&alone).used_by(LOOSE);
        let used = rustc_hash::FxHashSet::from_iter(used.iter().map(|it| (it.kind, it.name)));
        macro_rules! keep {
            ($owner:ident: $($table:ident),*) => {
                $($owner.$table.retain(|name, _| used.contains(&(stringify!($table), name.as_str())));)*
            };
        }
        keep!(design: parameters, predicates);
        if let Some(machine) = design.machine_mut() {
            keep!(machine: data, instances, ports, receives, sends);
        }
        if *alone.designs[LOOSE] == design {
            return design;
        }
    }
}

fn of_composite(it: &mut Composite, host: &Design, picked: &Picked<'_>) -> usize {
    let is_picked = |path: &str| picked.nodes.contains(owner_and_member(path).0);
    let is_left_behind = |path: &String| {
        let name = owner_and_member(path).0;
        let is_port = host.operations.values().any(|it| it.inputs.contains_key(name));
        is_port || (host.has_node(name) && !is_picked(name))
    };
    let comes_along =
        |from: &str, to: &str| is_picked(to) && !mentions(from).iter().any(is_left_behind);
    it.instances.retain(|name, _| is_picked(name));
    it.connectors.retain(|name, _| is_picked(name));
    for (name, connector) in &mut it.connectors {
        keep(&mut connector.children, |index, link| {
            is_picked(&link.target) || picked.links.contains(&(name.as_str(), index))
        });
    }
    keep(&mut it.channels, |index, it| {
        picked.lines.contains(&index)
            || (comes_along(&it.from, &it.to) && (it.at.is_empty() || is_picked(&it.at)))
    });
    it.defaults.retain(|pin, value| comes_along(value, pin));
    it.instances.len() + it.connectors.len() + it.channels.len()
}

fn of_machine(it: &mut Machine, picked: &Picked<'_>) -> usize {
    let is_picked = |name: &String| picked.nodes.contains(name.as_str());
    it.places.retain(|name, _| is_picked(name));
    keep(&mut it.transitions, |index, it| {
        picked.lines.contains(&index) || it.from.iter().chain(&it.to).all(is_picked)
    });
    let is_taken = |port: &String| it.transitions.iter().any(|it| it.on == *port);
    it.priorities.retain(|_, it| is_taken(&it.low) && is_taken(&it.high));
    it.invariants.retain(|_, it| !it.at.is_empty() && it.at.iter().all(is_picked));
    (it.start, it.queue, it.is_abstract) = Default::default();
    it.places.len() + it.transitions.len()
}

fn of_system(it: &mut System, picked: &Picked<'_>) -> usize {
    let is_picked = |path: &str| picked.nodes.contains(owner_and_member(path).0);
    it.instances.retain(|name, _| is_picked(name));
    it.interactions.retain(|name, it| {
        is_picked(name) || (!it.ends.is_empty() && it.ends.iter().all(|it| is_picked(&it.port)))
    });
    keep(&mut it.wires, |index, it| {
        picked.lines.contains(&index) || (is_picked(&it.from) && is_picked(&it.to))
    });
    let is_kept = |side: &str| it.interactions.contains_key(owner_and_member(side).0);
    it.priorities.retain(|_, it| is_kept(&it.low) && is_kept(&it.high));
    let is_border =
        |kind, name: &str| box_name(kind, name).is_some_and(|it| picked.borders.contains(&it));
    it.ports.retain(|name, _| is_border("ports", name));
    it.pins.retain(|name, _| is_border("pins", name));
    (it.data, it.checks) = (Table::new(), Default::default());
    it.instances.len() + it.interactions.len() + it.wires.len() + it.ports.len() + it.pins.len()
}

fn keep<T>(list: &mut Vec<T>, stays: impl Fn(usize, &T) -> bool) {
    let mut indices = 0..;
    list.retain(|it| indices.next().is_some_and(|index| stays(index, it)));
}
