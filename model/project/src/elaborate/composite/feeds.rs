//! Channels and defaults, lowered for one operation.

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::program::{Builder, Clause, Data, Kind, Named};
use tenon_core::source::Place;
use tenon_core::term::{Term, Var};
use tenon_lang::contract::{Lowered, Moment};
use tenon_lang::syntax::{Expr, did_you_mean};

use super::pins::{Naming, Pins, Role, Source, variables_of};
use super::structure::{Callee, Structure};
use crate::elaborate::output::{Output, Text, definedness};
use crate::elaborate::promises::Site;
use crate::elaborate::reader::{Reader, Sight};
use crate::elaborate::types::plainly_fits;

/// A channel or a default, parsed.
pub struct Wire {
    pub from: Text,
    pub to: Text,
    pub at: Option<usize>,
    pub place: Place,
    pub is_default: bool,
}

/// The wires of a composite.
#[derive(Default)]
pub struct Wires {
    pub all: Vec<Wire>,
    /// The wires by the first name of their target.
    by_owner: FxHashMap<String, Vec<usize>>,
    /// The ports of all operations, each with whether it is an input.
    pub ports: FxHashSet<(String, bool)>,
    pub faulty_ports: Vec<String>,
    /// Whether some have been left out for their faults.
    pub damaged: bool,
}

/// A wire in one operation.
pub struct Feed {
    /// Its position among the wires; none where an aggregator passes a port on.
    pub wire: Option<usize>,
    pub at: Option<usize>,
    pub is_default: bool,
    pub place: Place,
    /// The pins that it sets, and to what.
    pub assignments: Vec<(Var, Term)>,
    pub reads: Vec<Var>,
    pub sources: IndexSet<Source>,
    pub checks: Vec<Clause>,
}

/// Lowers the texts of one operation of a composite.
pub struct Wiring<'a> {
    pub structure: &'a Structure<'a>,
    pub wires: &'a Wires,
    pub pins: &'a Pins,
    pub site: &'a Site<'a>,
}

impl Wires {
    pub fn parse(out: &mut Output, structure: &Structure<'_>) -> Self {
        let mut wires = Self::default();
        let composite = structure.composite;
        for (pin, value) in &composite.defaults {
            let place = structure.place.child("defaults").child(pin);
            let (to, from) = (out.parse(pin, &place), out.parse(value, &place));
            wires.add(
                out,
                to.zip(from).map(|(to, from)| Wire { from, to, at: None, place, is_default: true }),
            );
        }
        for (index, channel) in composite.channels.iter().enumerate() {
            let place = structure.place.child("channels").child(index);
            let (from, to) = (
                out.parse(&channel.from, &place.child("from")),
                out.parse(&channel.to, &place.child("to")),
            );
            let at = composite.connectors.get_index_of(&channel.at);
            if at.is_none() && !channel.at.is_empty() {
                let hint = did_you_mean(&channel.at, composite.connectors.keys());
                out.error(
                    &place.child("at"),
                    format!("there is no connector `{}`{hint}", channel.at),
                );
                wires.damaged = true;
                continue;
            }
            wires.add(
                out,
                to.zip(from).map(|(to, from)| Wire { from, to, at, place, is_default: false }),
            );
        }
        wires
    }

    fn add(&mut self, out: &mut Output, wire: Option<Wire>) {
        let owner = wire.as_ref().and_then(|wire| {
            let owner = owner_of(&wire.to);
            if owner.is_none() {
                out.error(
                    &wire.to.place,
                    "expected a pin, such as `Instance.port`, or a field or element of one",
                );
            }
            owner.map(str::to_owned)
        });
        self.damaged |= owner.is_none();
        if let Some((owner, wire)) = owner.zip(wire) {
            self.by_owner.entry(owner).or_default().push(self.all.len());
            self.all.push(wire);
        }
    }
}

/// The first name of a pin.
pub fn owner_of(pin: &Text) -> Option<&str> {
    let mut part = pin.root;
    while let Expr::Field(whole, _) | Expr::Index(whole, _) = pin.tree[part] {
        part = whole;
    }
    if let Expr::Name(name) = &pin.tree[part] { Some(name) } else { None }
}

impl Wiring<'_> {
    /// Lowers a text of the composite, and gives what it reads.
    pub fn read<T>(
        &self,
        out: &mut Output,
        role: Role,
        read: impl FnOnce(&mut Reader<'_>) -> T,
    ) -> (T, IndexSet<Source>) {
        let Self { structure, pins, site: Site { ports, names, .. }, wires } = *self;
        let mut naming = Naming {
            structure,
            pins,
            ports,
            names,
            all_ports: &wires.ports,
            role,
            sources: IndexSet::new(),
        };
        let sight = if matches!(role, Role::Invariant(_)) { Sight::Return } else { Sight::Pins };
        (read(&mut Reader::new(out, names, sight, &mut naming)), naming.sources)
    }

    /// The wires that apply to the operation: defaults first.
    pub fn feeds(&self, out: &mut Output) -> Vec<Feed> {
        let instances = &self.structure.composite.instances;
        let called =
            self.pins.calls.keys().filter_map(|it| Some(instances.get_index(it.instance)?.0));
        let owners: IndexSet<_> = called.chain(self.site.ports.outputs.keys()).collect();
        let mut candidates: Vec<_> =
            owners.into_iter().filter_map(|it| self.wires.by_owner.get(it)).flatten().collect();
        candidates.sort();
        let mut feeds = vec![];
        for &index in candidates {
            let wire = &self.wires.all[index];
            if wire.at.is_none_or(|at| self.pins.connectors.contains(&at)) {
                feeds.extend(
                    self.roles(wire).into_iter().filter_map(|role| self.feed(out, index, role)),
                );
            }
        }
        feeds
    }

    /// A default is for an input or an output of an instance, or for both if they share a name.
    fn roles(&self, wire: &Wire) -> Vec<Role> {
        let instance =
            owner_of(&wire.to).and_then(|it| self.structure.composite.instances.get_index_of(it));
        let design = instance.filter(|_| wire.is_default).and_then(|it| self.structure.designs[it]);
        let Some(design) = design else { return vec![Role::To] };
        let mut path = wire
            .to
            .tree
            .ids()
            .filter_map(|id| wire.to.tree.path(id))
            .filter(|it| it.len() > 1)
            .take(2);
        let is_input = path.any(|path| {
            design.operations.values().any(|it| it.ports.inputs.contains_key(path[path.len() - 1]))
        });
        [Role::To, Role::Produced].into_iter().skip(usize::from(!is_input)).collect()
    }

    fn feed(&self, out: &mut Output, index: usize, role: Role) -> Option<Feed> {
        let wire = &self.wires.all[index];
        let (target, _) = self.read(out, role, |it| {
            it.read(&wire.to, Moment::Now, |it, tree, id| it.value(tree, id))
        });
        let target = target?;
        let Some(vars) =
            variables_of(out.terms(), &target.value).filter(|_| target.defined == Term::TRUE)
        else {
            out.error(&wire.to.place, "an index in a pin must be a constant within the array");
            return None;
        };
        let role = if wire.is_default { Role::Default } else { Role::From };
        let (value, sources) = self.read(out, role, |it| it.value_for(&wire.from, &target.value));
        let Lowered { value, defined, parts } = value?;
        let name = format!("{}->{}", wire.from.shown, wire.to.shown).replace(' ', "");
        let mut feed = plain_feed(out, &vars, &value, &wire.place, &name, &wire.to.shown, &parts);
        feed.reads = out.terms().variables_in(value.leaves().into_iter().chain([defined]));
        feed.checks.insert(0, Clause { parts, ..definedness(&name, &wire.from, defined) });
        Some(Feed { wire: Some(index), at: wire.at, is_default: wire.is_default, sources, ..feed })
    }

    /// The feeds by which an aggregator hands on the ports that no wire sets.
    pub fn passed_on(&self, out: &mut Output, callee: Callee, wired: &[Feed]) -> Vec<Feed> {
        let (ports, pins) = (self.site.ports, &self.pins.calls[&callee]);
        let set: FxHashSet<_> =
            wired.iter().flat_map(|it| &it.assignments).map(|it| it.0).collect();
        let inputs = pins
            .inputs
            .iter()
            .filter_map(|(name, to)| Some((name, &ports.inputs.get(name)?.cell, to, None)));
        let outputs = ports
            .outputs
            .iter()
            .filter_map(|(name, to)| Some((name, pins.outputs.get(name)?, &to.cell, Some(callee))));
        let mut feeds = vec![];
        for (name, from, to, source) in inputs.chain(outputs) {
            let layout = |data: &Data| -> Vec<_> {
                data.named_leaves("")
                    .into_iter()
                    .map(|it| (it.0, out.program.terms.sort(it.1)))
                    .collect()
            };
            if !to.vars.iter().any(|var| set.contains(var))
                && layout(&from.data) == layout(&to.data)
            {
                let parts = [(name.clone(), from.data.as_ref().clone())];
                let feed =
                    plain_feed(out, &to.vars, &from.data, &self.site.place, name, name, &parts);
                feeds.push(Feed {
                    reads: from.vars.clone(),
                    sources: source.map(Source::Call).into_iter().collect(),
                    ..feed
                });
            }
        }
        feeds
    }
}

fn plain_feed(
    out: &mut Output,
    vars: &[Var],
    value: &Data,
    place: &Place,
    name: &str,
    to: &str,
    parts: &[Named],
) -> Feed {
    let terms = out.terms();
    let assignments: Vec<_> = vars.iter().copied().zip(value.leaves()).collect();
    let mut fits = Term::TRUE;
    for &(var, leaf) in &assignments {
        let ty = terms.variable(var).ty.clone();
        if !plainly_fits(terms, leaf, &ty) {
            let inside = terms.is_of(leaf, &ty);
            fits = terms.and(fits, inside);
        }
    }
    let text = format!("the value that reaches {to} fits its type");
    let narrowing =
        Clause::new(Kind::Range, format!("narrowing:{name}"), text, place.clone(), fits);
    let checks = vec![Clause { parts: parts.to_vec(), ..narrowing }];
    let (reads, sources, place) = (vec![], IndexSet::new(), place.clone());
    Feed { wire: None, at: None, is_default: false, place, assignments, reads, sources, checks }
}

impl Feed {
    /// Checks that its value is defined, and fits.
    pub fn check(&self, out: &mut Output, body: &mut Builder) {
        for clause in self.checks.iter().filter(|it| it.condition != Term::TRUE) {
            out.essential(body, clause.clone());
        }
    }
}
