//! Connector types.

use rustc_hash::FxHashMap;

use super::library::Fields;
use super::{DataType, Library, Signature, Table, bind};
use crate::bip::fault::Fallible;
use crate::bip::tree::{Connector, Expr, Interaction, Name, Pattern, Ports, Site, Statement};
use crate::bip::visit::Names;
use crate::syntax::with_stack;

/// A connector type, in which ports and variables are positions.
pub struct ConnectorType<'a> {
    pub tree: &'a Connector,
    pub home: usize,
    pub ports: Table<'a, Fields<'a>>,
    pub variables: Table<'a, DataType>,
    /// The variables behind the exported port.
    pub export: Option<(Vec<usize>, Signature)>,
    /// The terms of `define`, each with whether it is a trigger.
    pub define: Vec<(bool, Shape)>,
    /// The clauses that say anything, by their ports in rising order.
    pub clauses: FxHashMap<Vec<usize>, &'a Interaction>,
    /// What the other interactions share.
    pub common: Option<Common<'a>>,
}

/// The conjuncts and statements of a common clause, each with the ports that it names.
pub struct Common<'a> {
    pub site: Site,
    pub guard: Vec<(Vec<usize>, &'a Expr)>,
    pub up: Vec<(Vec<usize>, &'a Statement)>,
    pub down: Vec<(Vec<usize>, &'a Statement)>,
}

/// A term of `define`.
pub enum Shape {
    Port(usize),
    Group(Vec<(bool, Shape)>),
}

impl<'a> ConnectorType<'a> {
    pub(super) fn new(library: &Library<'a>, home: usize, tree: &'a Connector) -> Fallible<Self> {
        let mut ports = Table::default();
        for port in &tree.ports {
            ports.add(&port.name, library.port_type(home, &port.ty)?)?;
        }
        let variables = library.typed(home, &tree.data)?;
        let export =
            tree.export.as_ref().map(|it| bind(library, home, it, &variables)).transpose()?;
        let mut defined = vec![];
        let define = shapes(&tree.define, &ports, &mut defined)?;
        if ports.positions(&defined, "port")?.len() < ports.0.len().max(1) {
            return Err(tree.name.fault("needs a `define` that has each of its ports"));
        }
        let common = tree.common.as_ref().map(|it| Common {
            site: it.site,
            guard: with_ports(it.guard.iter().flat_map(Expr::conjuncts), &ports),
            up: with_ports(&it.up, &ports),
            down: with_ports(&it.down, &ports),
        });
        let clauses = FxHashMap::default();
        let mut ty = Self { tree, home, ports, variables, export, define, clauses, common };
        for clause in &tree.interactions {
            let ports = ty.ports.positions(&clause.ports, "port")?;
            if !ty.defines(&ports) {
                return Err(clause
                    .site
                    .fault("`define` has no interaction of exactly these ports"));
            }
            if ty.clauses.insert(ports, clause).is_some() {
                return Err(clause.site.fault("this interaction has an `on` clause already"));
            }
        }
        if ty.common.is_none() {
            ty.clauses
                .retain(|_, it| it.guard.is_some() || !it.up.is_empty() || !it.down.is_empty());
        }
        Ok(ty)
    }

    /// Whether `ports`, in rising order, are one of its interactions.
    pub(super) fn defines(&self, ports: &[usize]) -> bool {
        takes_part(&self.define, ports) == Some(true)
    }
}

fn with_ports<'a, T: Names + Clone>(
    pieces: impl IntoIterator<Item = &'a T>,
    ports: &Table<Fields>,
) -> Vec<(Vec<usize>, &'a T)> {
    let port = |name: &String| ports.0.get_index_of(name.split_once('.')?.0);
    pieces.into_iter().map(|it| (it.names().iter().filter_map(port).collect(), it)).collect()
}

fn shapes(
    patterns: &[Pattern],
    ports: &Table<Fields>,
    defined: &mut Vec<Name>,
) -> Fallible<Vec<(bool, Shape)>> {
    let mut shape = |pattern: &Pattern| match &pattern.ports {
        Ports::One(name) => {
            defined.push(name.clone());
            ports.position(name, "port").map(Shape::Port)
        }
        Ports::Group(group) => with_stack(|| shapes(group, ports, defined)).map(Shape::Group),
    };
    let mut terms =
        patterns.iter().map(|it| Ok((it.trigger, shape(it)?))).collect::<Fallible<Vec<_>>>()?;
    // Brackets around everything, as BIP1 has them, change nothing.
    if let [(_, Shape::Group(inner))] = &mut terms[..] {
        return Ok(std::mem::take(inner));
    }
    Ok(terms)
}

/// Whether `terms` have any of `ports`; `None` if those that they have are no interaction of theirs.
fn takes_part(terms: &[(bool, Shape)], ports: &[usize]) -> Option<bool> {
    let (mut any, mut all, mut triggered) = (false, true, false);
    for (trigger, shape) in terms {
        let present = match shape {
            Shape::Port(port) => ports.binary_search(port).is_ok(),
            Shape::Group(group) => with_stack(|| takes_part(group, ports))?,
        };
        (any, all, triggered) = (any | present, all & present, triggered | (present & trigger));
    }
    (!any || all || triggered).then_some(any)
}
