//! Designs that are built from instances, connectors and channels.

mod control;
mod feeds;
mod flow;
mod instances;
mod pins;
mod repeat;
mod structure;

use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::program::{Builder, Clause, ClauseId, Statement};
use tenon_core::term::{Term, Var};
use tenon_lang::syntax::did_you_mean;

use self::control::{Control, Tests};
use self::feeds::{Feed, Wires, Wiring, owner_of};
use self::flow::Flow;
use self::instances::{InstanceState, instantiate};
use self::pins::Pins;
use self::structure::{Callee, Step, Structure};
use super::effects::Draft;
use super::hierarchy::Variant;
use super::interface::Interfaces;
use super::names::Names;
use super::output::Output;
use super::ports::{Built, Ports, variables};
use super::promises::Site;
use super::state::State;
use super::temporal::callee;
use crate::document::{Composite, Table};

/// A composite whose operations are being lowered.
pub struct Assembly<'a> {
    structure: Structure<'a>,
    instances: Vec<InstanceState>,
    wires: Wires,
    /// The wires that some operation has used.
    used: FxHashSet<usize>,
    /// Whether an operation has faults, so that an unused wire is no news.
    miswired: bool,
}

impl<'a> Assembly<'a> {
    pub fn new(
        out: &mut Output,
        names: &mut Names,
        state: &mut State,
        variant: &Variant<'_>,
        composite: &'a Composite,
        built: &'a [Built],
        interfaces: &mut Interfaces<'_>,
    ) -> Self {
        let mut structure = Structure::new(out, variant, composite, built, interfaces);
        let instances = instantiate(out, names, state, &structure);
        let wires = Wires::parse(out, &structure);
        structure.damaged |= wires.damaged || names.imported.incomplete;
        Self { structure, instances, wires, used: FxHashSet::default(), miswired: false }
    }

    /// Its instances, whose names in reports begin with `owner`.
    pub fn callees(&self, owner: &str) -> Vec<callee::Callee<'a>> {
        let named = self.structure.composite.instances.keys().zip(&self.structure.designs);
        let callee = |((name, design), state): ((&String, &Option<&'a Built>), &InstanceState)| {
            let (owner, state) = (format!("{owner}.{name}"), state.copies.values().copied());
            Some(callee::Callee {
                owner,
                name: name.clone(),
                design: (*design)?,
                state: state.collect(),
            })
        };
        named.zip(&self.instances).filter_map(callee).collect()
    }

    /// Adds the operations that are only aggregated, and the ports that are only passed on.
    pub fn aggregate(&mut self, out: &mut Output, operations: &mut Table<Ports>) {
        for (name, root) in &self.structure.roots {
            let ports = operations.entry(name.clone()).or_default();
            let declares_none =
                ports.inputs.is_empty() && ports.outputs.is_empty() && ports.faulty.is_empty();
            let inner = delegate(root).and_then(|callee| self.structure.service(callee));
            if let Some((_, _, inner)) = inner.filter(|_| declares_none) {
                ports.faulty = inner.ports.faulty.clone();
                for (side, is_input) in [(&inner.ports.inputs, true), (&inner.ports.outputs, false)]
                {
                    side.iter().for_each(|(name, it)| {
                        ports.add(out, is_input, name, it.ty.clone(), it.place.clone())
                    });
                }
            }
            self.wires.faulty_ports.extend(ports.faulty.iter().cloned());
            self.wires.ports.extend(ports.inputs.keys().map(|name| (name.clone(), true)));
            self.wires.ports.extend(ports.outputs.keys().map(|name| (name.clone(), false)));
        }
        let inner = self.structure.designs.iter().flatten().flat_map(|it| it.operations.values());
        let faulty =
            inner.map(|it| &it.ports).chain(operations.values()).any(|it| !it.faulty.is_empty());
        self.structure.damaged |= faulty;
    }

    /// The body of an operation.
    pub fn draft(&mut self, out: &mut Output, site: &Site<'_>) -> Draft {
        let (structure, faults_before) = (&self.structure, out.reported);
        let root = &structure.roots[site.name];
        let pins = Pins::reached(out.terms(), structure, root);
        let wiring = Wiring { structure, wires: &self.wires, pins: &pins, site };
        let tests: Vec<_> =
            pins.connectors.iter().map(|&it| (it, Tests::lower(out, &wiring, it))).collect();
        let reads: Vec<_> = tests.iter().flat_map(|it| it.1.terms()).collect();
        let mut feeds = wiring.feeds(out);
        let mut draft = Draft { reads, timed: true, ..Draft::default() };
        if let Some(callee) = delegate(root) {
            feeds.extend(wiring.passed_on(out, callee, &feeds));
            draft.specification.requires = self.passed_requires(out, &pins, callee, &feeds);
        }

        let watched = out.terms().variables_in(draft.reads.iter().copied());
        let mut flow = Flow::new(out, structure, &pins, &feeds, &watched);
        let mut body = Builder::default();
        flow.set.extend(variables(&site.ports.inputs));
        flow.start(out, &mut body);
        let cells =
            pins.calls.values().flat_map(|it| it.inputs.values().chain(it.outputs.values()));
        let cells = cells.chain(pins.rounds.values()).flat_map(|cell| cell.vars.iter().copied());
        let (is_pin, tests) =
            (&cells.chain(variables(&site.ports.outputs)).collect(), &tests.into_iter().collect());
        let (instances, written, called) = (&self.instances[..], FxHashSet::default(), vec![]);
        let mut control =
            Control { out, wiring: &wiring, instances, tests, flow, body, written, called, is_pin };
        control.step(root, &site.place);
        let Control { out, mut flow, mut body, written, .. } = control;
        let when = format!("`{}` returns", site.name);
        for port in site.ports.outputs.values() {
            let values = flow.consume(out, &mut body, &port.cell.vars, &port.place, &when);
            body.push(Statement::Assign(port.cell.vars.iter().copied().zip(values).collect()));
        }
        self.used.extend(flow.used());
        let (faults, damaged) = (flow.faults, structure.damaged || out.reported > faults_before);
        self.miswired |= damaged || !faults.is_empty();
        out.diagnostics.extend(faults.into_iter().filter(|_| !damaged));
        Draft { body: Some(body), written, ..draft }
    }

    /// What the instance behind an aggregator requires of the ports that are passed on to it.
    fn passed_requires(
        &self,
        out: &mut Output,
        pins: &Pins,
        callee: Callee,
        feeds: &[Feed],
    ) -> Vec<ClauseId> {
        let Some((_, _, service)) = self.structure.service(callee) else { return vec![] };
        let passed = feeds.iter().filter(|feed| feed.wire.is_none());
        let passed: FxHashMap<Var, Term> =
            passed.flat_map(|feed| feed.assignments.iter().copied()).collect();
        let pins = pins.calls[&callee].inputs.values().flat_map(|pin| &pin.vars);
        let inputs: FxHashMap<_, _> =
            variables(&service.ports.inputs).zip(pins.map(|pin| passed.get(pin))).collect();
        let mut clauses = vec![];
        for clause in out.program[service.procedure].specification.requires.clone() {
            let clause = out.program[clause].clone();
            let terms = out.terms();
            let is_wired = terms
                .variables_in([clause.condition])
                .iter()
                .any(|var| inputs.get(var) == Some(&None));
            let mut restate = |term| {
                let term = self.instances[callee.instance].restate(terms, term);
                terms.substitute(term, |_, var| inputs.get(&var)?.copied())
            };
            // The composite's own ports bring their ranges.
            if !is_wired && clause.kind != tenon_core::program::Kind::Range {
                let parts =
                    clause.parts.iter().map(|it| (it.0.clone(), it.1.map(&mut restate))).collect();
                let condition = restate(clause.condition);
                clauses.push(out.program.add_clause(Clause { condition, parts, ..clause }));
            }
        }
        clauses
    }

    /// Refuses the channels and defaults that have no effect in any operation.
    pub fn report_unused(&self, out: &mut Output) {
        let instances = &self.structure.composite.instances;
        for (_, wire) in self.wires.all.iter().enumerate().filter(|it| !self.used.contains(&it.0)) {
            let owner = owner_of(&wire.to).unwrap_or_default();
            let is_port = |is_input| self.wires.ports.contains(&(owner.to_owned(), is_input));
            if instances.contains_key(owner) || is_port(false) {
                let message = "this has no effect: no operation has all its pins, and uses its target afterwards";
                if !self.structure.damaged && !self.miswired {
                    out.error(&wire.place, message);
                }
            } else if is_port(true) {
                out.error(
                    &wire.to.place,
                    format!("`{owner}` is an input of the composite, which nothing can set"),
                );
            } else if !self.wires.faulty_ports.iter().any(|it| it == owner) {
                let hint = did_you_mean(
                    owner,
                    instances.keys().chain(self.wires.ports.iter().map(|it| &it.0)),
                );
                out.error(
                    &wire.to.place,
                    format!("there is no instance or output `{owner}`{hint}"),
                );
            }
        }
    }
}

/// The call that `root` is, if it leads there through aggregators alone.
fn delegate(root: &Step) -> Option<Callee> {
    let Step::Aggregate(_, _, next) = root else { return None };
    if let Step::Call(callee) = **next { Some(callee) } else { delegate(next) }
}
