//! Putting a composite together.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::expose::expose;
use super::fresh_name;
use super::reach::{calls, parts_of};
use super::rename::names_in_use;
use super::tree::GONE;
use crate::document::{
    Channel, Composite, Connector, ConnectorKind, Design, Document, Instance, Link, Table,
};
use crate::elaborate::{Interfaces, offered_operations, propose_channels};

/// A change to a composite.
#[derive(Clone, Debug)]
pub enum Assembly {
    /// Adds an instance of this design, under a new name, as the last instance.
    AddInstance(String),
    /// Adds a connector, under a new name, as the last connector.
    AddConnector(ConnectorKind),
    /// Makes a connector call an instance or another connector, after its other children.
    Link {
        /// The caller.
        connector: String,
        /// What it calls.
        target: String,
    },
    /// Adds a channel.
    Wire {
        /// The source pin.
        from: String,
        /// The pin that it feeds.
        to: String,
    },
    /// Adds channels where names and types match.
    ProposeChannels,
    /// Gives each unconnected pin a port of the composite, and a channel to it.
    ExposePins,
    /// Replaces the positions of the boxes, in any drawn design. Those without one are placed automatically.
    Arrange(Table<[i32; 2]>),
}

pub fn assemble(document: &mut Document, name: &str, assembly: &Assembly) -> Result<(), String> {
    if let Assembly::Arrange(centres) = assembly {
        document.lay_out(name, |layout| layout.centres.clone_from(centres));
        return Ok(());
    }
    let before = document.clone();
    let design = before.designs.get(name).ok_or("open or create a composite first")?;
    let old = design.composite().ok_or_else(|| format!("{name} is not a composite"))?;
    let mut design = Design::clone(design);
    let mut composite = old.clone();
    let in_use = names_in_use(&before, &design);
    let fresh = |stem: &str| fresh_name(stem, |it| in_use.contains(it));
    match assembly {
        Assembly::AddInstance(used) => {
            if parts_of(&before, used).contains(name) {
                return Err(format!("{name} cannot contain {used}, which is or contains {name}"));
            }
            let instance = Instance { design: used.clone(), ..Instance::default() };
            composite.instances.insert(fresh(used), instance);
        }
        Assembly::AddConnector(kind) => {
            let connector = Connector { kind: *kind, ..Connector::default() };
            composite.connectors.insert(fresh(&format!("{kind:?}")), connector);
        }
        Assembly::Link { connector, target } => {
            link(&mut composite, connector, target, operations_of_node(&before, name, target))?;
        }
        Assembly::Wire { from, to } => {
            let channel = Channel { from: from.clone(), to: to.clone(), ..Channel::default() };
            if composite.channels.contains(&channel) {
                return Err(format!("{from} already feeds {to}"));
            }
            composite.channels.push(channel);
        }
        Assembly::ProposeChannels => {
            composite.channels.extend(propose_channels(&before, name));
            if composite == *old {
                return Err(
                    "no unconnected pin has an earlier source of the same name and type".into()
                );
            }
        }
        Assembly::ExposePins => expose(&before, name, &mut design, &mut composite)?,
        Assembly::Arrange(_) => {}
    }
    *design.composite_mut().ok_or(GONE)? = composite;
    document.designs[name] = Arc::new(design);
    Ok(())
}

/// The operations that a link in the composite `design` can ask of `node`.
pub fn operations_of_node(document: &Document, design: &str, node: &str) -> Vec<String> {
    let Some(composite) = document.designs.get(design).and_then(|it| it.composite()) else {
        return vec![];
    };
    if let Some(instance) = composite.instances.get(node) {
        return offered_operations(document, &instance.design).into_keys().collect();
    }
    let routes = Interfaces::new(document).routes(design, node);
    routes.iter().flat_map(|routes| routes.keys().cloned()).collect()
}

/// Where there is a choice, the link asks for the first operation that nothing calls yet.
fn link(
    composite: &mut Composite,
    name: &str,
    target: &str,
    operations: Vec<String>,
) -> Result<(), String> {
    if calls(composite, [target]).iter().any(|(node, _)| *node == name) {
        return Err(format!("{name} cannot call {target}: control would go round in a circle"));
    }
    let links = composite.connectors.values().flat_map(|it| &it.children);
    let called: FxHashSet<_> =
        links.filter(|it| it.target == target).map(|it| &it.operation).collect();
    let operation = operations.iter().find(|it| !called.contains(it)).or(operations.first());
    let connector = composite.connectors.get_mut(name).ok_or(GONE)?;
    if matches!(connector.kind, ConnectorKind::Guard | ConnectorKind::Loop)
        && !connector.children.is_empty()
    {
        return Err(format!("a {} calls only one thing", connector.kind.name()));
    }
    let must_choose = operations.len() > 1 && connector.kind != ConnectorKind::Aggregator;
    let operation = operation.filter(|_| must_choose).cloned().unwrap_or_default();
    connector.children.push(Link { target: target.to_owned(), operation, ..Link::default() });
    Ok(())
}
