//! What is claimed of an ensemble. A member with guarantees is checked alone, under its
//! assumptions (vertical). Those, and the contracts of the systems, are checked with each such
//! member replaced by its guarantees (horizontal).

use tenon_core::program::{Clause, Kind, Standing};
use tenon_core::system::Component;
use tenon_core::temporal::{Behaviour, Demand, Method, Temporal};
use tenon_core::term::{Term, Var};

use super::stated::Stated;
use super::step::View;
use super::{Ensemble, Share, implementation};
use crate::document::Lane;
use crate::edit::place;
use crate::elaborate::output::Output;
use crate::elaborate::temporal::Watches;

/// The watches of one claim, by their positions among all.
#[derive(Default)]
struct Draft {
    goals: Vec<(usize, Method)>,
    premises: Vec<usize>,
    environment: Vec<usize>,
    may_be_empty: bool,
}

impl Ensemble<'_, '_> {
    /// Whether the instance at `node` is checked alone, and known to others by its guarantees.
    pub(super) fn is_contracted(&self, node: usize) -> bool {
        let (design, root) = (self.layout.0[node].shape().design, self.layout.0[0].shape().design);
        let is_whole = root.system().is_none_or(|it| it.checks.whole);
        let promises = design
            .guarantees
            .values()
            .flat_map(|it| it.holds.split(';'))
            .any(|it| !it.trim().is_empty() && !it.trim().starts_with("Reachable"));
        let is_implemented =
            design.implementation.is_some() && design.machine().is_none_or(|it| !it.is_abstract);
        design.lane().is_some()
            && is_implemented
            && ((promises && !is_whole) || self.surroundings.is_open)
    }

    /// The components to verify: those of the members that are checked alone, and then that of the root.
    pub fn claims(mut self, out: &mut Output) -> Vec<Component> {
        let mut watches = Watches::default();
        let fair = self.fairness(out, &mut watches);
        let all = self.stated(out, &mut watches);
        for stated in &all {
            if let Some(member) = stated.member {
                self.members[member].transient.extend(&stated.callees.pulses);
            }
        }
        let fair_to = |is_wanted: &dyn Fn(&Share) -> bool| -> Vec<_> {
            let owed = fair.iter().zip(&self.shares).filter(|it| !it.1.is_refusable);
            owed.filter(|it| is_wanted(it.1)).map(|it| *it.0).collect()
        };
        let called = || all.iter().flat_map(|it| it.callees.claims.iter().cloned());
        let (mut components, mut together) = (vec![], Draft::default());
        for (node, stated) in all.iter().enumerate() {
            let goals = self.guarantees(out, &watches, node, &all);
            let Some((member, mut own)) =
                self.divide(out, &watches, (node, stated), goals, &mut together)
            else {
                continue;
            };
            own.assume(&fair_to(&|it| it.member == Some(member)));
            components.extend(self.alone(out, &watches, member, own));
        }
        if self.surroundings.is_open && self.members[0].real.is_some() {
            return called().chain(components).collect();
        }
        together.may_be_empty = !together.environment.is_empty();
        together.goals.extend(self.deadlock(out, &mut watches));
        // The scheduler owes nothing to an object that stands in for an implementation, or for none.
        let object = |it: &Share| it.member.filter(|_| it.is_object).map(|it| &self.members[it]);
        together.environment.extend(fair_to(&|it| object(it).is_none_or(|it| it.real.is_some())));
        together.premises.extend(fair_to(&|it| {
            object(it).is_none_or(|it| it.real.is_some() && !self.is_contracted(it.node))
        }));
        components.extend(self.together(out, &mut watches, together, !components.is_empty()));
        called().chain(components).collect()
    }

    /// Adds to `together` what the system may assume of the instance at `node`, and what it must
    /// prove for it. If that is a member to check alone, the result has it, with the rest.
    fn divide(
        &self,
        out: &mut Output,
        watches: &Watches,
        (node, stated): (usize, &Stated),
        mut goals: Vec<(usize, Method)>,
        together: &mut Draft,
    ) -> Option<(usize, Draft)> {
        let (assumed, alone) =
            (stated.assumptions(), stated.member.filter(|_| self.is_contracted(node)));
        // What a member can reach among any partners, it need not reach among these.
        for goal in goals.extract_if(.., |it| it.1 == Method::Whole && node != 0) {
            if alone.is_some() {
                let prefix = self.layout.0[node].within("");
                out.program[watches.all[goal.0].clause].name.insert_str(0, &prefix);
            }
            together.goals.push(goal);
        }
        goals.extend(stated.checks.iter().map(|&it| (it, Method::Any)));
        let promised = goals.iter().filter(|it| it.1 != Method::Whole).map(|it| it.0);
        if stated.is_abstract {
            together.assume(&Vec::from_iter(promised));
        } else if alone.is_some() {
            together.premises.extend(promised);
        }
        let contracts = stated.assumed.values().chain(stated.promised.values());
        goals.extend(contracts.filter_map(|it| Some((it.defined?, Method::Any))));
        match node {
            0 => together.assume(&assumed),
            _ => together.goals.extend(assumed.iter().map(|&it| (it, Method::FromOthers))),
        }
        let method = if alone.is_some() { Method::Whole } else { Method::Any };
        together.goals.extend(stated.expected.iter().map(|&it| (it, method.clone())));
        goals.extend(stated.callees.goals.iter().cloned());
        let wanted = stated.callees.wanted.iter().map(|&it| (it, Method::Whole));
        if node == 0 { &mut goals } else { &mut together.goals }.extend(wanted);
        together.environment.extend(&stated.callees.granted);
        let Some(member) = alone else {
            together.goals.extend(goals);
            together.premises.extend(stated.callees.premises());
            return None;
        };
        let mut own =
            Draft { goals, may_be_empty: node == 0 && !assumed.is_empty(), ..Draft::default() };
        own.assume(&[&assumed[..], &stated.expected].concat());
        own.premises.extend(stated.callees.premises());
        own.environment.extend(&stated.callees.granted);
        own.may_be_empty |= !stated.callees.granted.is_empty();
        Some((member, own))
    }

    fn deadlock(&self, out: &mut Output, watches: &mut Watches) -> Option<(usize, Method)> {
        let waits_for_others = self.surroundings.is_open || self.environment.is_some();
        if self.surroundings.is_plain || waits_for_others || self.software.is_empty() {
            return None;
        }
        let (is_live, root) = (out.terms().var(self.is_live), self.layout.0[0].shape().name);
        let (text, demand, method) = match self.is_clocked {
            true => (
                "software is enabled again and again",
                Demand::Live { given: vec![], then: is_live },
                Method::Any,
            ),
            false => ("some action is always enabled", Demand::Safe(is_live), Method::Whole),
        };
        let clause = Clause::new(Kind::Deadlock, "deadlock", text, place::design(root), Term::TRUE);
        Some((watches.add(out, root, clause, demand), method))
    }

    fn alone(
        &self,
        out: &mut Output,
        watches: &Watches,
        member: usize,
        draft: Draft,
    ) -> Option<Component> {
        let node = self.members[member].node;
        let behaviour = self.without_loop(out, View::Alone(member))?;
        let condition = match self.members[member].lane {
            _ if node == 0 => "",
            Lane::Hardware => "C1",
            _ => "C1′",
        };
        Some(self.component(node, watches, draft, [behaviour; 2], condition))
    }

    fn together(
        &self,
        out: &mut Output,
        watches: &mut Watches,
        mut draft: Draft,
        is_by_parts: bool,
    ) -> Option<Component> {
        let hidden: Vec<_> = self.members.iter().map(|it| self.is_contracted(it.node)).collect();
        let behaviour = self.without_loop(out, View::Together(&hidden))?;
        if !is_by_parts {
            return Some(self.component(0, watches, draft, [behaviour; 2], ""));
        }
        let (real, looped) = self.behaviour(out, View::Together(&vec![false; hidden.len()]));
        if let Some(signal) = looped {
            let settles = self.settles(out, watches, signal);
            draft.goals.push((settles, Method::Whole));
            draft.environment.push(settles);
        }
        let shares = self.members.iter().any(|it| it.lane != Lane::Hardware);
        Some(self.component(
            0,
            watches,
            draft,
            [behaviour, real],
            if shares { "C2′" } else { "C2" },
        ))
    }

    /// The behaviour of `view`, unless a signal depends on itself: it might then have no value, and all would hold.
    fn without_loop(&self, out: &mut Output, view: View<'_>) -> Option<Behaviour> {
        let (behaviour, looped) = self.behaviour(out, view);
        let Some(signal) = looped else { return Some(behaviour) };
        let message = format!(
            "`{}` depends on itself within one step; put a register in the loop",
            out.terms().variable(signal).name
        );
        out.error(&implementation(self.layout.0[0].shape()).child("wires"), message);
        None
    }

    /// The watch that `signal` has a value, although it depends on itself through members that are
    /// checked alone. Their guarantees could otherwise contradict each other, and prove anything.
    fn settles(&self, out: &mut Output, watches: &mut Watches, signal: Var) -> usize {
        let (root, name) = (self.layout.0[0].shape(), &out.terms().variable(signal).name);
        let text = format!(
            "`{name}`, which depends on itself within one step, keeps whatever value it has"
        );
        let (place, holds) =
            (implementation(root).child("wires"), out.terms().var(self.is_settled));
        let clause = Clause::new(Kind::Runtime, "loop", text, place, holds);
        watches.always(out, root.name, Clause { standing: Standing::Essential, ..clause })
    }

    /// The claim about the instance at `node`, with only the watches that it has a use for.
    fn component(
        &self,
        node: usize,
        all: &Watches,
        draft: Draft,
        [behaviour, real]: [Behaviour; 2],
        condition: &str,
    ) -> Component {
        let mut used = indexmap::IndexSet::new();
        let mut position = |watch: usize| used.insert_full(watch).0;
        let mut goals = draft.goals;
        for (watch, method) in &mut goals {
            *watch = position(*watch);
            if let Method::Stated(premises) | Method::Granted(_, premises) = method {
                premises.iter_mut().for_each(|it| it.watch = position(it.watch));
            }
        }
        let [premises, environment] = [draft.premises, draft.environment]
            .map(|it| it.into_iter().map(&mut position).collect());
        let temporal = Temporal {
            owner: self.owner(node),
            behaviour,
            real,
            watches: used.into_iter().map(|it| all.all[it].clone()).collect(),
            goals,
            premises,
            environment,
            owns_checks: !self.surroundings.is_plain,
            may_be_empty: draft.may_be_empty,
            may_stop: false,
            is_called: false,
            condition: condition.to_owned(),
        };
        let shape = self.layout.0[node].shape();
        Component {
            name: self.owner(node),
            design: shape.name.to_owned(),
            composite: shape.design.system().is_some(),
            temporal: Some(temporal),
            ..Component::default()
        }
    }
}

impl Draft {
    /// Lets proofs assume `watches`, which real runs meet by definition.
    fn assume(&mut self, watches: &[usize]) {
        self.premises.extend(watches);
        self.environment.extend(watches);
    }
}
