//! Turns the unconnected pins of a composite into ports of the operations that call them.

use rustc_hash::FxHashSet;

use super::reach::calls;
use super::rename::names_in_use;
use super::{Wiring, fresh_name};
use crate::document::{Channel, Composite, Design, Document};
use crate::elaborate::offered_operations;

/// Adds the ports to `design` and the channels to `composite`, which are copies of `name`.
pub fn expose(
    document: &Document,
    name: &str,
    design: &mut Design,
    composite: &mut Composite,
) -> Result<(), String> {
    let (wiring, old) = (Wiring::new(document, name), composite.clone());
    let conditions = old
        .connectors
        .values()
        .flat_map(|it| it.children.iter().map(|link| &link.when).chain([&it.condition]));
    let read =
        conditions.chain(old.channels.iter().map(|it| &it.from)).flat_map(|it| wiring.sources(it));
    let fed = old
        .channels
        .iter()
        .map(|it| &it.to)
        .chain(old.defaults.keys())
        .flat_map(|it| wiring.targets(it));
    let connected: FxHashSet<_> = read.chain(fed).collect();
    let linked: FxHashSet<_> =
        old.connectors.values().flat_map(|it| &it.children).map(|it| &it.target).collect();
    let uncalled =
        old.connectors.keys().chain(old.instances.keys()).filter(|it| !linked.contains(it));
    let offered = offered_operations(document, name);
    if offered.is_empty() {
        design.operations.insert("run".to_owned(), Default::default());
    }
    let operations = design.operations.clone();
    let own = operations
        .iter()
        .filter(|(name, _)| offered.get(*name).is_none_or(|it| it.delegate.is_none()));
    let reached = own.map(|(name, operation)| match operation.root.as_str() {
        "" => (name.clone(), calls(&old, uncalled.clone().map(String::as_str))),
        root => (name.clone(), calls(&old, [root])),
    });
    let reached: Vec<_> = reached.collect();
    let mut in_use = names_in_use(document, design);

    for (_, pin) in wiring.pins.iter().enumerate().filter(|(index, _)| !connected.contains(index)) {
        let Some(owner) = &pin.owner else { continue };
        let is_taken = |it: &str| in_use.contains(it);
        let stem =
            if is_taken(&pin.port) { format!("{owner}_{}", pin.port) } else { pin.port.clone() };
        let port = fresh_name(&stem, is_taken);
        let is_called = |calls: &FxHashSet<_>| {
            calls.contains(&(owner.as_str(), ""))
                || calls.contains(&(owner.as_str(), pin.operation.as_str()))
        };
        let callers: Vec<_> = reached.iter().filter(|(_, calls)| is_called(calls)).collect();
        in_use.extend(callers.first().map(|_| port.clone()));
        for (operation, _) in &callers {
            let operation = &mut design.operations[operation];
            let ports =
                if pin.is_source() { &mut operation.outputs } else { &mut operation.inputs };
            ports.insert(port.clone(), pin.ty.clone());
        }
        let (from, to) = if pin.is_source() {
            (pin.spelling.clone(), port)
        } else {
            (port, pin.spelling.clone())
        };
        composite.channels.extend(callers.first().map(|_| Channel {
            from,
            to,
            ..Channel::default()
        }));
    }
    if *composite == old {
        Err("every pin that is called is already connected".into())
    } else {
        Ok(())
    }
}
