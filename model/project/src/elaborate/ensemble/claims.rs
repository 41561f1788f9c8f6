//! What is claimed of an ensemble. A member with guarantees is checked alone, under its
//! assumptions (vertical). Those, and the contracts of the systems, are checked with each such
//! member replaced by its guarantees (horizontal).

use rustc_hash::FxHashMap;
use tenon_core::program::{Clause, ClauseId, Kind, Standing};
use tenon_core::system::Component;
use tenon_core::temporal::{Demand, Method, Premise, Temporal, Watch};
use tenon_core::term::Term;

use super::Ensemble;
use super::step::View;
use crate::document::{Lane, Table};
use crate::edit::place;
use crate::elaborate::network::invariant;
use crate::elaborate::output::Output;
use crate::elaborate::temporal::{Author, Split, Watches, stated};

/// The positions of the watches that one instance brings.
#[derive(Default)]
struct Stated {
    assumed: Table<Split>,
    promised: Table<Split>,
    /// Its invariants, and what it is checked for without being asked.
    checks: Vec<usize>,
}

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
    pub fn claims(&self, out: &mut Output) -> Vec<Component> {
        let mut watches = Watches::default();
        let fair = self.fairness(out, &mut watches);
        let of_node: FxHashMap<_, _> =
            self.members.iter().enumerate().rev().map(|(at, it)| (it.node, at)).collect();
        let mut all: Vec<_> = (0..self.layout.0.len())
            .map(|it| self.stated(out, &mut watches, it, &of_node))
            .collect();
        self.add_invariants(out, &mut watches, &mut all);
        let is_fair_to =
            |member: Option<usize>, wanted: &dyn Fn(usize) -> bool| member.is_none_or(wanted);
        let fair_to = |wanted: &dyn Fn(&super::Share) -> bool| -> Vec<_> {
            fair.iter().zip(&self.shares).filter(|it| wanted(it.1)).map(|it| *it.0).collect()
        };

        let (mut components, mut together) = (vec![], Draft::default());
        for (node, stated) in all.iter().enumerate() {
            let assumed: Vec<_> =
                stated.assumed.values().flat_map(|it| it.clauses.clone()).collect();
            let mut goals = self.guarantees(out, &watches, node, &all);
            let member = of_node.get(&node).copied();
            let is_abstract = member.is_some_and(|it| self.members[it].real.is_none());
            let defined =
                stated.assumed.values().chain(stated.promised.values()).flat_map(|it| it.defined);
            let checks = stated.checks.iter().copied().chain(defined).map(|it| (it, Method::Any));
            let usable = goals.iter().map(|it| it.0).chain(stated.checks.iter().copied());
            if self.is_contracted(node) || is_abstract {
                together.premises.extend(
                    usable.filter(|&it| !matches!(watches.all[it].demand, Demand::Reach(_))),
                );
            }
            together.environment.extend(
                goals.iter().filter(|it| matches!(it.1, Method::Granted(..))).map(|it| it.0),
            );
            goals.extend(checks);
            if node == 0 {
                together.premises.extend(&assumed);
                together.environment.extend(&assumed);
            } else {
                together.goals.extend(assumed.iter().map(|&it| (it, Method::FromOthers)));
            }
            match member.filter(|_| self.is_contracted(node)) {
                Some(member) => {
                    let premises =
                        [assumed.clone(), fair_to(&|it| it.member == Some(member))].concat();
                    let draft = Draft {
                        goals,
                        environment: premises.clone(),
                        premises,
                        may_be_empty: node == 0 && !assumed.is_empty(),
                    };
                    components.extend(self.alone(out, &watches, member, draft));
                }
                None => together.goals.extend(goals),
            }
        }
        if self.surroundings.is_open && self.members[0].real.is_some() {
            return components;
        }
        together.may_be_empty = !together.environment.is_empty();
        together.goals.extend(self.deadlock(out, &mut watches));
        let is_seen = |it: usize| self.members[it].real.is_some();
        together
            .environment
            .extend(fair_to(&|it| !it.is_object || is_fair_to(it.member, &is_seen)));
        let is_seen = |it: usize| is_seen(it) && !self.is_contracted(self.members[it].node);
        together.premises.extend(fair_to(&|it| !it.is_object || is_fair_to(it.member, &is_seen)));
        components.extend(self.together(out, &watches, together, !components.is_empty()));
        components
    }

    /// The name of the instance at `node` in reports.
    fn owner(&self, node: usize) -> String {
        let (root, path) = (self.layout.0[0].shape().name, &self.layout.0[node].path);
        if path.is_empty() { root.to_owned() } else { format!("{root}.{path}") }
    }

    /// Lowers what the instance at `at` states.
    fn stated(
        &self,
        out: &mut Output,
        watches: &mut Watches,
        at: usize,
        of_node: &FxHashMap<usize, usize>,
    ) -> Stated {
        let (node, mut stated, owner) = (&self.layout.0[at], Stated::default(), self.owner(at));
        let (design, place, outside) =
            (node.shape().design, place::design(node.shape().name), node.within(""));
        let prefix = if self.is_contracted(at) { "" } else { &outside };
        for check in of_node
            .get(&at)
            .iter()
            .flat_map(|&&it| &self.members[it].checks)
            .filter(|_| of_node.get(&at).is_some_and(|&it| self.members[it].real.is_some()))
        {
            stated.checks.push(watches.always(
                out,
                &owner,
                Clause { name: format!("{prefix}{}", check.name), ..check.clone() },
            ));
        }
        let invariants = design.invariants.iter().filter(|_| !self.surroundings.is_plain);
        if !design.has_temporal_contracts() && invariants.clone().next().is_none() {
            return stated;
        }
        let fields = |it: usize| self.members[of_node[&it]].fields.clone().into_iter().collect();
        let names = self.layout.names(out, self.surroundings.project, at, &fields);
        for (name, text) in invariants {
            let clause = invariant(
                out,
                &names,
                node.within(name),
                text,
                &place.child("invariants").child(name),
            );
            stated.checks.extend(clause.map(|it| watches.always(out, &owner, it)));
        }
        let author = Author { owner: &owner, prefix, names: &names, standing: Standing::Checked };
        stated.promised =
            watches.contracts(out, author, &design.guarantees, &place.child("guarantees"));
        let standing = if at == 0 { Standing::Open } else { Standing::Checked };
        let author = Author { prefix: &outside, standing, ..author };
        stated.assumed =
            watches.assumptions(out, author, &design.assumptions, &place.child("assumptions"));
        stated
    }

    /// Gives each invariant of the network to the machine that it is about, or else to the root.
    fn add_invariants(&self, out: &mut Output, watches: &mut Watches, all: &mut [Stated]) {
        let copies: FxHashMap<_, _> = self
            .software
            .iter()
            .flat_map(|(&at, it)| it.copies.iter().map(move |it| (*it.0, (at, *it.1))))
            .collect();
        for &id in self.network.invariants.iter().filter(|_| !self.surroundings.is_plain) {
            let (clause, terms) = (out.program[id].clone(), out.terms());
            let mut owners = terms
                .variables_in([clause.condition])
                .into_iter()
                .map(|it| copies.get(&it).map(|it| it.0))
                .flatten();
            let owner = owners.next().filter(|&first| owners.all(|it| it == first));
            let mut before =
                |term| terms.substitute(term, |_, var| copies.get(&var).map(|it| it.1));
            let parts =
                clause.parts.iter().map(|it| (it.0.clone(), it.1.map(&mut before))).collect();
            let clause = Clause { condition: before(clause.condition), parts, ..clause };
            // An abstract machine's own invariants are all that is known of its data.
            let node = owner.map_or(0, |it| self.members[it].node);
            all[node].checks.push(watches.always(out, &self.owner(node), clause));
        }
    }

    /// The clauses that the instance at `at` guarantees, each with how it is to be proved.
    fn guarantees(
        &self,
        out: &mut Output,
        watches: &Watches,
        at: usize,
        all: &[Stated],
    ) -> Vec<(usize, Method)> {
        let (node, mut goals) = (&self.layout.0[at], vec![]);
        let design = node.shape().design;
        let mut known = all[at].assumed.clone();
        if design.guarantees.values().any(|it| !it.needs.is_empty()) {
            for (inner, stated) in self.layout.0.iter().zip(all).skip(at + 1) {
                let path = inner.path.strip_prefix(&node.within(""));
                known.extend(path.iter().flat_map(|path| {
                    stated.promised.iter().map(move |it| (format!("{path}.{}", it.0), it.1.clone()))
                }));
            }
        }
        let is_abstract = self
            .members
            .iter()
            .any(|it| it.node == at && it.real.is_none() && it.name != "(environment)");
        for ((name, property), split) in design.guarantees.iter().zip(all[at].promised.values()) {
            let mut premises = stated(
                out,
                property,
                &place::design(node.shape().name).child("guarantees").child(name),
                &known,
            );
            if is_abstract && property.needs.is_empty() {
                premises = known
                    .values()
                    .flat_map(|it| &it.clauses)
                    .map(|&watch| Premise { watch, delayed: false })
                    .collect();
            }
            for &watch in &split.clauses {
                let Watch { clause, demand, .. } = &watches.all[watch];
                let mut premises = premises.clone();
                premises.retain(|it| {
                    demand.is_liveness() || !watches.all[it.watch].demand.is_liveness()
                });
                goals.push((
                    watch,
                    match demand {
                        Demand::Reach(_) => Method::Whole,
                        _ if is_abstract => {
                            Method::Granted(granting(out, *clause, node.shape().name), premises)
                        }
                        // Checked on the whole system, a member has no use for its assumptions.
                        _ if property.needs.is_empty()
                            || (design.lane().is_some() && !self.is_contracted(at)) =>
                        {
                            Method::Any
                        }
                        _ => Method::Stated(premises),
                    },
                ));
            }
        }
        goals
    }

    fn deadlock(&self, out: &mut Output, watches: &mut Watches) -> Option<(usize, Method)> {
        if self.surroundings.is_plain || self.surroundings.is_open || self.software.is_empty() {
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
        let temporal = draft.finish(
            watches,
            self.owner(node),
            [behaviour; 2],
            !self.surroundings.is_plain,
            condition,
        );
        let design = self.shape(member).name.to_owned();
        Some(Component {
            name: self.owner(node),
            design,
            temporal: Some(temporal),
            ..Component::default()
        })
    }

    fn together(
        &self,
        out: &mut Output,
        watches: &Watches,
        draft: Draft,
        is_by_parts: bool,
    ) -> Option<Component> {
        let hidden: Vec<_> = self.members.iter().map(|it| self.is_contracted(it.node)).collect();
        let behaviour = self.without_loop(out, View::Together(&hidden))?;
        let real = if is_by_parts {
            self.behaviour(out, View::Together(&vec![false; hidden.len()])).0
        } else {
            behaviour
        };
        let shares = self.members.iter().any(|it| it.lane != Lane::Hardware);
        let condition = if !is_by_parts {
            ""
        } else if shares {
            "C2′"
        } else {
            "C2"
        };
        let temporal = draft.finish(
            watches,
            self.owner(0),
            [behaviour, real],
            !self.surroundings.is_plain,
            condition,
        );
        let composite = self.layout.0[0].shape().design.system().is_some();
        Some(Component {
            name: self.owner(0),
            design: self.owner(0),
            composite,
            temporal: Some(temporal),
            ..Component::default()
        })
    }

    /// The behaviour of `view`, unless a signal depends on itself: it might then have no value, and all would hold.
    fn without_loop(
        &self,
        out: &mut Output,
        view: View<'_>,
    ) -> Option<tenon_core::temporal::Behaviour> {
        let (behaviour, looped) = self.behaviour(out, view);
        let Some(signal) = looped else { return Some(behaviour) };
        let message = format!(
            "`{}` depends on itself within one step; put a register in the loop",
            out.terms().variable(signal).name
        );
        out.error(&super::implementation(self.layout.0[0].shape()).child("wires"), message);
        None
    }
}

/// The open clause that the abstract `design` keeps its guarantee `clause`.
fn granting(out: &mut Output, clause: ClauseId, design: &str) -> ClauseId {
    let clause = out.program[clause].clone();
    let text = format!("{design} has no implementation, and guarantees {}", clause.text);
    out.program.add_clause(Clause {
        standing: Standing::Open,
        text,
        condition: Term::TRUE,
        ..clause
    })
}

impl Draft {
    /// The claim, with only the watches that it has a use for.
    fn finish(
        self,
        all: &Watches,
        owner: String,
        [behaviour, real]: [tenon_core::temporal::Behaviour; 2],
        owns_checks: bool,
        condition: &str,
    ) -> Temporal {
        let mut used = indexmap::IndexSet::new();
        let mut position = |watch: usize| used.insert_full(watch).0;
        let mut goals = self.goals;
        for (watch, method) in &mut goals {
            *watch = position(*watch);
            if let Method::Stated(premises) | Method::Granted(_, premises) = method {
                premises.iter_mut().for_each(|it| it.watch = position(it.watch));
            }
        }
        let [premises, environment] =
            [self.premises, self.environment].map(|it| it.into_iter().map(&mut position).collect());
        let watches = used.into_iter().map(|it| all.all[it].clone()).collect();
        let (may_be_empty, condition) = (self.may_be_empty, condition.to_owned());
        Temporal {
            owner,
            behaviour,
            real,
            watches,
            goals,
            premises,
            environment,
            owns_checks,
            may_be_empty,
            condition,
        }
    }
}
