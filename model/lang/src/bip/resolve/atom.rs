//! Atom types.

use super::{DataType, Library, Rule, Signature, Table, bind, rule};
use crate::bip::fault::Fallible;
use crate::bip::tree::{Atom, Side, Transition};

/// An atom type, in which places, ports and variables are positions.
pub struct AtomType<'a> {
    pub tree: &'a Atom,
    pub home: usize,
    /// The parameters, and then the data.
    pub variables: Table<'a, DataType>,
    pub ports: Table<'a, AtomPort>,
    /// The ports behind each exported name.
    pub exports: Table<'a, (Signature, Vec<usize>)>,
    pub initial: Arcs<'a>,
    /// The transitions that have a port.
    pub moves: Vec<Arcs<'a>>,
    pub internal: Vec<Arcs<'a>>,
    pub priorities: Vec<Rule<'a, usize>>,
    /// The places of each invariant.
    pub invariants: Vec<Vec<usize>>,
    /// Whether it always has one token, so that no place can be marked twice.
    pub sequential: bool,
}

pub struct AtomPort {
    /// The variable behind each field.
    pub data: Vec<usize>,
    pub moves: Vec<usize>,
    pub exported: bool,
}

/// A transition with its places.
pub struct Arcs<'a> {
    pub tree: &'a Transition,
    pub from: Vec<usize>,
    pub to: Vec<usize>,
}

impl<'a> AtomType<'a> {
    pub(super) fn new(library: &Library<'a>, home: usize, tree: &'a Atom) -> Fallible<Self> {
        let variables = library.typed(home, tree.parameters.iter().chain(&tree.data))?;
        let (mut places, mut ports, mut exports) =
            (Table::default(), Table::default(), Table::default());
        tree.places.iter().try_for_each(|place| places.add(place, ()))?;
        for (at, port) in tree.ports.iter().enumerate() {
            let (data, signature) = bind(library, home, port, &variables)?;
            ports.add(
                &port.name,
                AtomPort { data, moves: vec![], exported: port.export.is_some() },
            )?;
            if let Some(name) = &port.export {
                let merged = exports.0.entry(&*name.text).or_insert((signature.clone(), vec![]));
                if merged.0 != signature {
                    return Err(name.fault("merges ports that carry different data"));
                }
                merged.1.push(at);
            }
        }
        if tree.initial.to.is_empty() {
            return Err(tree.name.fault("has no `initial to`"));
        }
        let arcs = |tree: &'a Transition| -> Fallible<_> {
            let from = places.positions(&tree.from, "place")?;
            Ok(Arcs { tree, from, to: places.positions(&tree.to, "place")? })
        };
        let (initial, mut moves, mut internal) = (arcs(&tree.initial)?, vec![], vec![]);
        for transition in &tree.transitions {
            if let Some(port) = &transition.port {
                let port = ports.position(port, "port")?;
                ports.0[port].moves.push(moves.len());
                moves.push(arcs(transition)?);
            } else {
                internal.push(arcs(transition)?);
            }
        }
        let named = |side: &Side| match side.ports.first() {
            Some(listed) => Err(listed.site.fault("a priority of an atom is between single ports")),
            None => ports.position(&side.name, "port"),
        };
        let others = |&port: &usize| (0..ports.0.len()).filter(|&it| it != port).collect();
        let priorities = tree.priorities.iter().map(|it| rule(it, named, others));
        let invariants = tree.invariants.iter().map(|it| places.positions(&it.places, "place"));
        let single = |it: &Arcs| it.from.len() == 1 && it.to.len() == 1;
        Ok(Self {
            priorities: priorities.collect::<Fallible<_>>()?,
            invariants: invariants.collect::<Fallible<_>>()?,
            sequential: initial.to.len() == 1 && moves.iter().chain(&internal).all(single),
            tree,
            home,
            variables,
            ports,
            exports,
            initial,
            moves,
            internal,
        })
    }

    /// The position of the exported variable `name`.
    pub fn exported_variable(&self, name: &str) -> Option<usize> {
        let at = self.variables.0.get_index_of(name)?;
        self.tree.data[at.checked_sub(self.tree.parameters.len())?].exported.then_some(at)
    }
}
