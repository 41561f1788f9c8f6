//! What each instance of an ensemble states, and how each of its guarantees is to be proved.

use rustc_hash::FxHashMap;
use tenon_core::program::{Clause, Standing, Statement};
use tenon_core::temporal::Method;

use super::Ensemble;
use crate::document::Table;
use crate::edit::place;
use crate::elaborate::network::invariant;
use crate::elaborate::output::Output;
use crate::elaborate::temporal::callee::{Callee, Callees};
use crate::elaborate::temporal::{Author, Promises, Split, Watches};

/// The positions of the watches that one instance brings.
#[derive(Default)]
pub struct Stated {
    /// Its position among the members, unless it is a system.
    pub member: Option<usize>,
    pub is_abstract: bool,
    pub assumed: Table<Split>,
    pub promised: Table<Split>,
    /// What its source assumes of its wires.
    pub expected: Vec<usize>,
    /// Its invariants, and what it is checked for without being asked.
    pub checks: Vec<usize>,
    /// The instances that its actions call.
    pub callees: Callees,
}

impl Stated {
    /// The clauses of its assumptions.
    pub fn assumptions(&self) -> Vec<usize> {
        self.assumed.values().flat_map(|it| it.clauses.clone()).collect()
    }
}

impl Ensemble<'_, '_> {
    /// Gives each invariant of the network to the machine that it is about. Those of an abstract
    /// machine are its ranges, which it keeps by definition.
    pub(super) fn hand_out_invariants(&mut self, out: &mut Output) {
        let copies: FxHashMap<_, _> = self
            .software
            .iter()
            .flat_map(|(&at, it)| it.copies.iter().map(move |it| (*it.0, (at, *it.1))))
            .collect();
        // One that reads no variable may go to any machine with an implementation.
        let any = self.software.keys().copied().find(|&it| self.members[it].real.is_some());
        for &id in &self.network.invariants {
            let (clause, terms) = (out.program[id].clone(), out.terms());
            let read = terms.variables_in([clause.condition]);
            let Some(owner) = read.iter().find_map(|it| Some(copies.get(it)?.0)).or(any) else {
                continue;
            };
            let mut before =
                |term| terms.substitute(term, |_, var| copies.get(&var).map(|it| it.1));
            let parts =
                clause.parts.iter().map(|it| (it.0.clone(), it.1.map(&mut before))).collect();
            let (condition, member) = (before(clause.condition), &mut self.members[owner]);
            match member.real {
                Some(_) => member.invariants.push(Clause { condition, parts, ..clause }),
                None => member.free.announce.push(Statement::Assume(condition)),
            }
        }
    }

    /// The name of the instance at `node` in reports.
    pub(super) fn owner(&self, node: usize) -> String {
        let (root, path) = (self.layout.0[0].shape().name, &self.layout.0[node].path);
        if path.is_empty() { root.to_owned() } else { format!("{root}.{path}") }
    }

    /// Lowers what each instance states, in the order of the layout.
    pub(super) fn stated(&self, out: &mut Output, watches: &mut Watches) -> Vec<Stated> {
        let members = self.members.iter().enumerate().filter(|it| Some(it.0) != self.environment);
        let of_node: FxHashMap<_, _> = members.map(|(at, it)| (it.node, at)).collect();
        let lower = |at| {
            let mut stated = Stated { member: of_node.get(&at).copied(), ..Stated::default() };
            self.add_checks(out, watches, at, &mut stated);
            self.add_callees(out, watches, at, &mut stated);
            self.add_contracts(out, watches, (at, &of_node), &mut stated);
            stated
        };
        (0..self.layout.0.len()).map(lower).collect()
    }

    /// Lowers what the implementation of the instance at `at` brings.
    fn add_checks(&self, out: &mut Output, watches: &mut Watches, at: usize, stated: &mut Stated) {
        let Some(member) = stated.member.map(|it| &self.members[it]) else { return };
        let (owner, outside) = (self.owner(at), self.layout.0[at].within(""));
        let named = |prefix: &str, it: &Clause| Clause {
            name: format!("{prefix}{}", it.name),
            ..it.clone()
        };
        stated.is_abstract = member.real.is_none();
        let checks = member.checks.iter().filter(|_| member.real.is_some());
        let checks = checks.map(|it| named(&member.prefix, it)).chain(member.invariants.clone());
        stated.checks.extend(checks.map(|it| watches.always(out, &owner, it)));
        for (clause, demand) in &member.expects {
            stated.expected.push(watches.add(out, &owner, named(&outside, clause), demand.clone()));
        }
    }

    /// Adds the temporal contracts of the instances that the machine at `at` calls.
    fn add_callees(&self, out: &mut Output, watches: &mut Watches, at: usize, stated: &mut Stated) {
        let software = stated.member.filter(|_| !stated.is_abstract);
        let Some(software) = software.and_then(|it| self.software.get(&it)) else { return };
        let (node, owned) = (&self.layout.0[at], &self.network.parts[software.part].owned);
        let names = node.shape().design.instances().into_iter().flat_map(Table::keys);
        let designs = self.surroundings.called.get(node.shape().name).into_iter().flatten();
        for ((name, state), design) in names.zip(owned.iter().cloned()).zip(designs) {
            if let &Some(design) = design {
                let (owner, name) = (format!("{}.{name}", self.owner(at)), node.within(name));
                stated.callees.add(out, watches, &Callee { owner, name, design, state });
            }
        }
    }

    /// Lowers the invariants and the contracts of the design of the instance at `at`.
    fn add_contracts(
        &self,
        out: &mut Output,
        watches: &mut Watches,
        (at, of_node): (usize, &FxHashMap<usize, usize>),
        stated: &mut Stated,
    ) {
        let (node, owner) = (&self.layout.0[at], self.owner(at));
        let (design, place, outside) =
            (node.shape().design, place::design(node.shape().name), node.within(""));
        let invariants = design.invariants.iter().filter(|_| !self.surroundings.is_plain);
        if !design.has_temporal_contracts() && invariants.clone().next().is_none() {
            return;
        }
        let fields = |it: usize| self.members[of_node[&it]].fields.clone().into_iter().collect();
        let names = self.layout.names(out, self.surroundings.project, at, &fields);
        for (name, text) in invariants {
            let place = place.child("invariants").child(name);
            let clause = invariant(out, &names, node.within(name), text, &place);
            stated.checks.extend(clause.map(|it| watches.always(out, &owner, it)));
        }
        let prefix = if self.is_contracted(at) { "" } else { &outside };
        let author = Author { owner: &owner, prefix, names: &names, standing: Standing::Checked };
        stated.promised =
            watches.contracts(out, author, &design.guarantees, &place.child("guarantees"));
        let standing = if at == 0 { Standing::Open } else { Standing::Checked };
        let author = Author { prefix: &outside, standing, ..author };
        stated.assumed =
            watches.assumptions(out, author, &design.assumptions, &place.child("assumptions"));
    }

    /// The clauses that the instance at `at` guarantees, each with how it is to be proved.
    pub(super) fn guarantees(
        &self,
        out: &mut Output,
        watches: &Watches,
        at: usize,
        all: &[Stated],
    ) -> Vec<(usize, Method)> {
        let (shape, own) = (self.layout.0[at].shape(), &all[at]);
        let promises = Promises {
            design: (shape.name, shape.design),
            promised: &own.promised,
            assumptions: &own.assumptions(),
            known: &self.known_to(at, all),
            is_abstract: own.is_abstract,
            // Checked within the system, a member has no use for its assumptions.
            heeds_needs: own.member.is_none() || self.is_contracted(at),
        };
        promises.goals(out, watches)
    }

    /// What the guarantees of the instance at `at` may be stated to need: its assumptions, and the
    /// guarantees of those within it.
    fn known_to(&self, at: usize, all: &[Stated]) -> Table<Split> {
        let (node, mut known) = (&self.layout.0[at], all[at].assumed.clone());
        if node.shape().design.guarantees.values().any(|it| !it.needs.is_empty()) {
            let called = all[at].callees.promised.iter();
            known.extend(called.map(|it| (it.0[node.within("").len()..].to_owned(), it.1.clone())));
            for (inner, stated) in self.layout.0.iter().zip(all).skip(at + 1) {
                let Some(path) = inner.path.strip_prefix(&node.within("")) else { break };
                known.extend(
                    stated.promised.iter().map(|it| (format!("{path}.{}", it.0), it.1.clone())),
                );
            }
        }
        known
    }
}
