//! Compound types.

use std::rc::Rc;

use petgraph::algo::toposort;
use petgraph::graph::{DiGraph, NodeIndex};

use super::{ComponentType, ConnectorType, DataType, Resolver, Rule, Signature, Table, rule};
use crate::bip::fault::Fallible;
use crate::bip::tree::{Compound, Link, Name, Side};

/// A compound type, in which components, connectors and their ports are positions.
pub struct CompoundType<'a> {
    pub tree: &'a Compound,
    pub home: usize,
    pub parameters: Table<'a, DataType>,
    pub components: Table<'a, Rc<ComponentType<'a>>>,
    pub connectors: Table<'a, Joint<'a>>,
    /// The connectors, each after those that are plugged into it.
    pub order: Vec<usize>,
    pub priorities: Vec<Rule<'a, Selection>>,
    pub exports: Table<'a, (Signature, Vec<End>)>,
    /// The exported variables, each with its source.
    pub data: Table<'a, &'a Name>,
    /// How many instances one of it comes to.
    pub size: usize,
}

/// A connector of a compound.
pub struct Joint<'a> {
    pub tree: &'a Link,
    pub ty: Rc<ConnectorType<'a>>,
    /// What each of its ports is joined to.
    pub ends: Vec<End>,
    /// Whether it is plugged into another connector of the compound.
    pub plugged: bool,
    /// Whether a priority tells its interactions apart.
    pub singled_out: bool,
}

/// A port within a compound.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    /// A component, and the position among its exported ports.
    Component(usize, usize),
    /// The exported port of a connector.
    Connector(usize),
}

/// Interactions of one connector.
pub struct Selection {
    pub connector: usize,
    /// The ports of one, in rising order; `None` for all.
    pub ports: Option<Vec<usize>>,
}

impl<'a> Resolver<'a, '_> {
    pub(super) fn compound(
        &mut self,
        home: usize,
        tree: &'a Compound,
    ) -> Fallible<CompoundType<'a>> {
        let parameters = self.library.typed(home, &tree.parameters)?;
        let (components, connectors, order, priorities, exports, data) = Default::default();
        let mut ty = CompoundType {
            tree,
            home,
            parameters,
            components,
            connectors,
            order,
            priorities,
            exports,
            data,
            size: 1,
        };
        for instance in &tree.components {
            let component = self.component(home, instance)?;
            ty.size = ty.size.saturating_add(component.size());
            ty.components.add(&instance.name, component)?;
        }
        for link in &tree.connectors {
            let connector = self.connector(home, &link.ty)?;
            link.ty.takes("port", connector.ports.0.len(), link.ports.len())?;
            let joint = Joint {
                tree: link,
                ty: connector,
                ends: vec![],
                plugged: false,
                singled_out: false,
            };
            ty.connectors.add(&link.name, joint)?;
        }
        ty.join()?;
        ty.rank()?;
        ty.export()?;
        Ok(ty)
    }
}

impl<'a> CompoundType<'a> {
    fn join(&mut self) -> Fallible<()> {
        let mut plugs = DiGraph::<usize, ()>::new();
        let nodes: Vec<NodeIndex> =
            (0..self.connectors.0.len()).map(|_| plugs.add_node(0)).collect();
        for (at, link) in self.tree.connectors.iter().enumerate() {
            let ty = self.connectors.0[at].ty.clone();
            for ((name, fields), port) in
                link.ports.iter().zip(ty.ports.0.values()).zip(&ty.tree.ports)
            {
                let (end, signature) = self.end(name)?;
                if !fields.0.values().eq(signature) {
                    return Err(name.fault(format!("does not carry the data of `{}`", port.ty)));
                }
                if let End::Connector(inner) = end {
                    self.connectors.0[inner].plugged = true;
                    plugs.add_edge(nodes[at], nodes[inner], ());
                }
                self.connectors.0[at].ends.push(end);
            }
        }
        let name = |node: NodeIndex| &self.tree.connectors[node.index()].name;
        let order = toposort(&plugs, None);
        let order = order.map_err(|it| name(it.node_id()).fault("is plugged into itself"))?;
        for &node in order.iter().rev() {
            plugs[node] = plugs.neighbors(node).map(|it| plugs[it] + 1).max().unwrap_or(0);
            name(node).site.within_nesting(plugs[node])?;
            self.order.push(node.index());
        }
        Ok(())
    }

    fn end(&self, name: &Name) -> Fallible<(End, &Signature)> {
        let (owner, port) = name.text.split_once('.').unwrap_or((&name.text, ""));
        let on_component = self.components.0.get_full(owner).and_then(|(at, _, ty)| {
            let (port, signature) = match &**ty {
                ComponentType::Atom(it) => it.exports.0.get_full(port).map(|it| (it.0, &it.2.0)),
                ComponentType::Compound(it) => {
                    it.exports.0.get_full(port).map(|it| (it.0, &it.2.0))
                }
            }?;
            Some((End::Component(at, port), signature))
        });
        let on_connector = || {
            let (at, _, Joint { ty, .. }) = self.connectors.0.get_full(owner)?;
            let signature = &ty.export.as_ref()?.1;
            (ty.tree.export.as_ref()?.name.text == port).then_some((End::Connector(at), signature))
        };
        on_component.or_else(on_connector).ok_or_else(|| {
            if self.components.0.contains_key(owner) || self.connectors.0.contains_key(owner) {
                return name.site.fault(format!("`{owner}` exports no port `{port}`"));
            }
            Name { text: owner.to_owned(), ..*name }.unknown("component", self.components.0.keys())
        })
    }

    fn rank(&mut self) -> Fallible<()> {
        let others = |named: &Selection| {
            let top = self.connectors.0.values().enumerate().filter(|it| !it.1.plugged);
            let others = top.filter(|it| it.0 != named.connector);
            others.map(|(connector, _)| Selection { connector, ports: None }).collect()
        };
        let rules = self.tree.priorities.iter().map(|it| rule(it, |it| self.select(it), others));
        self.priorities = rules.collect::<Fallible<_>>()?;
        for side in self.priorities.iter().flat_map(|it| it.low.iter().chain(&it.high)) {
            self.connectors.0[side.connector].singled_out |= side.ports.is_some();
        }
        Ok(())
    }

    fn select(&self, side: &Side) -> Fallible<Selection> {
        let connector = self.connectors.position(&side.name, "connector")?;
        let joint = &self.connectors.0[connector];
        if joint.plugged {
            return Err(side
                .name
                .fault("is plugged into another connector, so it has no priority"));
        }
        if side.ports.is_empty() {
            return Ok(Selection { connector, ports: None });
        }
        let joined = Table(joint.tree.ports.iter().map(|it| (&*it.text, ())).collect());
        let ports = joined.positions(&side.ports, "joined port")?;
        if joined.0.len() < joint.ends.len() || !joint.ty.defines(&ports) {
            return Err(side.name.fault("has no interaction of exactly these ports"));
        }
        Ok(Selection { connector, ports: Some(ports) })
    }

    fn export(&mut self) -> Fallible<()> {
        for export in &self.tree.ports {
            let ends =
                export.sources.iter().map(|it| self.end(it)).collect::<Fallible<Vec<_>>>()?;
            let signature = ends.first().map(|it| it.1.clone()).unwrap_or_default();
            if ends.iter().any(|it| *it.1 != signature) {
                return Err(export.name.fault("merges ports that carry different data"));
            }
            let ends = ends.into_iter().map(|it| it.0).collect();
            self.exports.add(&export.name, (signature, ends))?;
        }
        self.tree.data.iter().try_for_each(|export| match &export.sources[..] {
            [source] => self.data.add(&export.name, source),
            _ => Err(export.name.fault("must stand for one variable")),
        })
    }
}
