//! From a model to its obligations.

mod harness;
mod key;
mod link;
mod loops;
mod network;
mod observe;
mod running;
mod stage;
mod temporal;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;
use tenon_core::program::{ClauseId, Kind, Program, Sense, Standing};
use tenon_core::source::Origin;
use tenon_core::system::Model;

use crate::claim::Problem;
use harness::Drafted;
pub use key::Key;
use link::Linker;
pub use stage::play;

/// Whether a check is about an implementation, or about a composition of contracts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    /// An implementation against its contracts.
    Vertical,
    /// A composite against the contracts of its parts.
    Horizontal,
}

/// One check: a clause, within one operation.
#[derive(Clone, Debug)]
pub struct Obligation {
    /// Such as `Controller.balance/cFuelConservation`; unique in its plan.
    pub id: String,
    /// The design; empty for a source file.
    pub design: String,
    /// The design with its parameters.
    pub component: String,
    /// The component that states the clause. For an assumption of a part, that is the part.
    pub owner: String,
    /// The condition of the composition rule that it is, such as `C1`; empty for none.
    pub condition: String,
    /// The operation; empty for a check of the initial state.
    pub operation: String,
    /// The name of the clause.
    pub name: String,
    /// What it claims.
    pub text: String,
    /// Its family.
    pub kind: Kind,
    /// Whether it is about safety, reachability or liveness.
    pub sense: Sense,
    /// Vertical or horizontal.
    pub phase: Phase,
    /// Where it was written.
    pub origin: Origin,
    /// Changes whenever anything that decides its verdict does.
    pub key: Key,
    pub(crate) claim: usize,
    pub(crate) clause: ClauseId,
    /// The sanity checks that say whether it is vacuous.
    pub(crate) sanity: Vec<usize>,
}

/// Something that is believed and not checked.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Assumption {
    /// What is believed.
    pub text: String,
    /// Where it was written.
    pub origin: Origin,
}

/// The obligations of a model, ready to run.
#[derive(Debug, Default)]
pub struct Plan {
    pub(crate) problem: Problem,
    obligations: Vec<Obligation>,
    assumptions: Vec<Assumption>,
    checked_by: FxHashMap<ClauseId, Vec<usize>>,
    /// The component and operation of each claim.
    subjects: Vec<(String, String)>,
}

impl Plan {
    /// Plans the checks of these `kinds`, and all that they may rest on.
    pub fn new(model: Model, kinds: &[Kind]) -> Self {
        let Model { program, components } = model;
        let mut linker = Linker::new(program, &components);
        let drafts: Vec<_> = components.iter().flat_map(|it| linker.claims(it)).collect();
        let (program, called) = linker.finish();
        let wanted = select(&program, &drafts, kinds);

        let mut plan = Self::default();
        let mut ids = FxHashMap::default();
        for mut draft in drafts {
            draft.claim.goals.retain(|goal| wanted.contains(goal));
            plan.add_obligations(&program, &draft, &mut ids);
            if !draft.claim.goals.is_empty() {
                let is_open = |clause: &&ClauseId| program[**clause].standing == Standing::Open;
                let unchecked = draft.procedure.filter(|procedure| !called.contains(procedure));
                let requires = unchecked.iter().flat_map(|&it| &program[it].specification.requires);
                let open = draft.premises.iter().filter(is_open);
                plan.assumptions.extend(open.map(|&it| assumption(&program, it, "")));
                let by_caller = format!("callers of {} establish ", draft.title());
                plan.assumptions.extend(requires.map(|&it| assumption(&program, it, &by_caller)));
            }
            plan.subjects.push((draft.component.name.clone(), draft.operation));
            plan.problem.claims.push(draft.claim);
        }
        let mut seen = FxHashSet::default();
        plan.assumptions.retain(|assumption| seen.insert(assumption.clone()));
        plan.problem.program = program;
        plan
    }

    /// The checks, component by component.
    pub fn obligations(&self) -> &[Obligation] {
        &self.obligations
    }

    /// All that the checks take for granted.
    pub fn assumptions(&self) -> &[Assumption] {
        &self.assumptions
    }

    /// The obligations that establish `premise` for a check of `claim`.
    pub(crate) fn establishing(&self, premise: ClauseId, claim: usize) -> Vec<usize> {
        let all = self.checked_by.get(&premise).cloned().unwrap_or_default();
        let own = all.iter().find(|&&index| self.obligations[index].claim == claim);
        match own {
            // A shared function may fail under another operation without harm to this one.
            Some(&own) if self.problem.program[premise].standing == Standing::Essential => {
                vec![own]
            }
            _ => all,
        }
    }

    /// Whether anything may happen once the obligation at `index` has failed.
    pub(crate) fn is_essential(&self, index: usize) -> bool {
        self.problem.program[self.obligations[index].clause].standing == Standing::Essential
    }

    /// The claim about an operation.
    pub(crate) fn claim_of(&self, component: &str, operation: &str) -> Option<usize> {
        self.subjects.iter().position(|it| it.0 == component && it.1 == operation)
    }

    fn add_obligations(
        &mut self,
        program: &Program,
        draft: &Drafted<'_>,
        ids: &mut FxHashMap<String, usize>,
    ) {
        let (first, goals) = (self.obligations.len(), &draft.claim.goals);
        let index: FxHashMap<_, _> = goals.iter().copied().zip(first..).collect();
        let temporal = draft.claim.temporal.as_ref();
        let watches = temporal.iter().flat_map(|it| &it.watches);
        let owners: FxHashMap<_, _> = watches.map(|it| (it.clause, &it.owner)).collect();
        for (&goal, key) in goals.iter().zip(key::keys(program, &draft.claim)) {
            let clause = &program[goal];
            let mut id = format!("{}/{}", draft.title(), clause.name);
            let uses = ids.entry(id.clone()).or_default();
            *uses += 1;
            if *uses > 1 {
                id = format!("{id}#{uses}");
            }
            let guards = draft.entered.iter().chain(draft.sanity.get(&goal));
            let sanity = guards.filter_map(|guard| index.get(guard).copied());
            self.checked_by.entry(goal).or_default().push(self.obligations.len());
            self.obligations.push(Obligation {
                id,
                design: draft.component.design.clone(),
                component: draft.component.name.clone(),
                owner: owners.get(&goal).map_or(&draft.component.name, |it| it).clone(),
                condition: temporal.map(|it| it.condition.clone()).unwrap_or_default(),
                operation: draft.operation.clone(),
                name: clause.name.clone(),
                text: clause.text.clone(),
                kind: clause.kind,
                sense: clause.sense,
                phase: if draft.component.composite { Phase::Horizontal } else { Phase::Vertical },
                origin: clause.origin.clone(),
                key,
                claim: self.problem.claims.len(),
                clause: goal,
                sanity: sanity.filter(|_| clause.kind != Kind::Sanity).collect(),
            });
        }
    }
}

/// The goals of `kinds`, and those that their claims may use as premises.
fn select(program: &Program, drafts: &[Drafted<'_>], kinds: &[Kind]) -> FxHashSet<ClauseId> {
    let goals = drafts.iter().flat_map(|draft| &draft.claim.goals).copied();
    let mut wanted: FxHashSet<_> =
        goals.filter(|&goal| kinds.contains(&program[goal].kind)).collect();
    let mut unused: Vec<_> = drafts.iter().rev().collect();
    loop {
        let before = unused.len();
        unused.retain(|draft| {
            let used = draft.claim.goals.iter().any(|goal| wanted.contains(goal));
            wanted.extend(draft.premises.iter().filter(|_| used));
            !used
        });
        if unused.len() == before {
            return wanted;
        }
    }
}

fn assumption(program: &Program, clause: ClauseId, prefix: &str) -> Assumption {
    let clause = &program[clause];
    Assumption { text: format!("{prefix}{}", clause.text), origin: clause.origin.clone() }
}
