//! Evidence by invariants. The engines propose them, and only those that the refutation of a
//! deadlock uses are kept.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use tenon_core::program::Program;
use tenon_core::term::Var;

use super::Evidence;
use super::component::Component;
use super::expr::{Expr, Exprs, ONE, Operator, ZERO};
use super::model::{Action, Model, Move, Part};
use super::refute::{Answer, Refutation, refute};
use super::shorten::shorten;
use super::terms::{Homes, Reader};
use crate::Fault;
use crate::check::network::{Fact, Net, local_invariants};
use crate::claim::Linked;
use crate::engine::network::{linear, local, traps};
use crate::solver::Work;

/// What an engine may do.
const ENGINE_WORK: Work = 20_000_000;

/// An invariant of the places of several parts. Both kinds list their places by part.
pub enum Interaction {
    Trap(BTreeMap<usize, Vec<usize>>),
    /// Weights, and their sum over the marked places.
    Balance(BTreeMap<usize, Vec<(usize, i64)>>, i64),
}

/// The invariants that are known so far.
pub struct Invariants<'a> {
    exprs: &'a mut Exprs,
    model: &'a Model,
    homes: &'a Homes,
    /// What each stage may do to find refutations.
    effort: Work,
    /// That each action is disabled.
    disabled: Vec<Expr>,
    /// Each with the parts that it is about.
    components: IndexMap<Component, Vec<usize>>,
    interactions: IndexMap<Expr, Interaction>,
}

impl<'a> Invariants<'a> {
    /// Looks for evidence: first by places alone, and then perhaps with invariants of the parts.
    pub fn find(
        (program, linked): (&Program, &Linked),
        (exprs, model, homes): (&'a mut Exprs, &'a Model, &'a Homes),
        by_parts: bool,
        effort: Work,
    ) -> Result<Option<Evidence>, Fault> {
        let disabled = model.actions.iter().map(|it| disabled(exprs, model, it)).collect();
        let (components, interactions) = Default::default();
        let mut known = Self { exprs, model, homes, effort, disabled, components, interactions };
        for part in (0..model.parts.len()).filter(|&it| model.behaviour(it).is_sequential()) {
            let weights = (0..model.behaviour(part).places.len()).map(|it| (it, 1)).collect();
            known.add(Interaction::Balance([(part, weights)].into(), 1));
        }
        let net = Net::new(&linked.network, &program.terms);
        let weights = |fact| match fact {
            Fact::Linear(weights) => Some(weights.into_iter().collect()),
            Fact::Trap(_) => None,
        };
        let mut sums: Vec<_> =
            linear::invariants(&net, ENGINE_WORK).into_iter().filter_map(weights).collect();
        shorten(&mut sums);
        sums.into_iter().for_each(|it| known.admit(Fact::Linear(Vec::from_iter(it))));
        let mut refutation = known.refute(&net);
        if refutation.is_none() && by_parts {
            known.add_components(program, linked)?;
            refutation = known.refute(&net);
        }
        Ok(refutation.and_then(|it| known.evidence(it)))
    }

    /// Answers each suspect with traps, until there is no suspect or no trap.
    fn refute(&mut self, net: &Net<'_>) -> Option<Refutation> {
        let mut allowance = self.effort;
        loop {
            let hypotheses = self.hypotheses();
            let mut truths = match refute(self.exprs, &hypotheses, &mut allowance) {
                Answer::Refuted(refutation) => return Some(refutation),
                Answer::Open(truths) => truths,
                Answer::Unknown => return None,
            };
            let is_marked = |place: &Var| {
                let (part, at) = self.homes.places[place];
                let marked = self.exprs.marked(Some(part), at);
                truths.truth(self.exprs, marked) == Some(true)
            };
            let (suspect, count) =
                (net.places().filter(is_marked).collect(), self.interactions.len());
            traps::excluding(net, &suspect).into_iter().for_each(|it| self.admit(it));
            if self.interactions.len() == count {
                return None;
            }
        }
    }

    /// `deadlock_expr`.
    fn hypotheses(&mut self) -> Vec<Expr> {
        let mut all = self.disabled.clone();
        for (component, parts) in &self.components {
            for &part in parts {
                all.extend(component.lemmas.iter().map(|&it| self.exprs.lift(part, it)));
            }
        }
        for is_trap in [true, false] {
            let kind = self
                .interactions
                .iter()
                .filter(|it| matches!(it.1, Interaction::Trap(_)) == is_trap);
            all.extend(kind.map(|it| it.0));
        }
        all
    }

    fn admit(&mut self, fact: Fact) {
        let (mut places, mut weights) =
            (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        self.add(match fact {
            Fact::Trap(trap) => {
                let homes = trap.iter().map(|it| self.homes.places[it]);
                homes.for_each(|(part, at)| places.entry(part).or_default().push(at));
                Interaction::Trap(places)
            }
            Fact::Linear(sum) => {
                let homes = sum.iter().map(|it| (self.homes.places[&it.0], it.1));
                homes.for_each(|((part, at), it)| weights.entry(part).or_default().push((at, it)));
                Interaction::Balance(weights, 0)
            }
        });
    }

    /// Adds `interaction`, with its `trap_expr` or `balance_expr`.
    fn add(&mut self, interaction: Interaction) {
        let (exprs, mut by_part) = (&mut *self.exprs, vec![]);
        let expr = match &interaction {
            Interaction::Trap(places) => {
                for (&part, places) in places {
                    let marked: Vec<_> =
                        places.iter().map(|&it| exprs.marked(Some(part), it)).collect();
                    by_part.push(exprs.either(&marked));
                }
                exprs.either(&by_part)
            }
            Interaction::Balance(weights, total) => {
                for (&part, weights) in weights {
                    let term = |&(at, weight): &(usize, i64)| {
                        let (marked, weight) = (exprs.marked(Some(part), at), exprs.num(weight));
                        exprs.ite(marked, weight, ZERO)
                    };
                    let terms: Vec<_> = weights.iter().map(term).collect();
                    by_part.push(exprs.sum(&terms));
                }
                let (sum, total) = (exprs.sum(&by_part), exprs.num(*total));
                exprs.op(Operator::Equal, sum, total)
            }
        };
        self.interactions.insert(expr, interaction);
    }

    fn add_components(&mut self, program: &Program, linked: &Linked) -> Result<(), Fault> {
        let mut program = program.clone();
        let propose =
            |solver: &mut _, shapes: &[&_]| local::invariants(solver, shapes, ENGINE_WORK);
        let local = local_invariants(&mut program, linked, ENGINE_WORK, propose)?;
        let blank = |it: &Part| Component {
            behaviour: it.behaviour,
            inputs: BTreeSet::new(),
            lemmas: vec![],
        };
        let mut guesses: Vec<_> = self.model.parts.iter().map(blank).collect();
        for (part, sets) in self.model.actions.iter().flat_map(|it| &it.transfer) {
            guesses[*part].inputs.extend(sets.iter().map(|it| it.0));
        }
        for &lemma in local.lemmas.terms() {
            let home = |var| self.homes.places.get(&var).or(self.homes.variables.get(&var));
            let home = program.terms.variables_in([lemma]).into_iter().find_map(home);
            let Some(&(part, _)) = home else { continue };
            let read = Reader::new(&program, self.homes, self.exprs, Some(part)).read(lemma);
            guesses[part].lemmas.extend(read.ok());
        }
        let (mut weakened, mut allowance) = (FxHashMap::default(), self.effort);
        for (part, guess) in guesses.into_iter().enumerate() {
            let component = weakened.entry(guess).or_insert_with_key(|guess: &Component| {
                let (mut component, behaviour) = (guess.clone(), self.model.behaviour(part));
                component.guess_remainders(self.exprs, behaviour);
                component.weaken(self.exprs, behaviour, &mut allowance);
                component
            });
            self.components.entry(component.clone()).or_default().push(part);
        }
        Ok(())
    }

    fn evidence(mut self, refutation: Refutation) -> Option<Evidence> {
        let (used, mut proved, mut allowance) = (refutation.used(), IndexMap::new(), self.effort);
        self.interactions.retain(|expr, _| used.contains(expr));
        for (mut component, mut parts) in std::mem::take(&mut self.components) {
            let mut wanted = BTreeSet::new();
            parts.retain(|&part| {
                let lemmas = component.lemmas.iter().copied();
                let own: Vec<_> =
                    lemmas.filter(|&it| used.contains(&self.exprs.lift(part, it))).collect();
                wanted.extend(&own);
                !own.is_empty()
            });
            if let Some(&part) = parts.first() {
                let (behaviour, wanted) = (self.model.behaviour(part), Vec::from_iter(wanted));
                let proofs = component.prove(self.exprs, behaviour, wanted, &mut allowance)?;
                self.components.entry(component.clone()).or_default().extend(parts);
                proved.insert(component, proofs);
            }
        }
        let refutation = (self.hypotheses(), refutation);
        let components = self.components.into_iter().zip(proved.into_values());
        Some(Evidence {
            components: components
                .map(|((component, parts), proofs)| (component, parts, proofs))
                .collect(),
            interactions: self.interactions.into_values().collect(),
            refutation,
            ..Evidence::default()
        })
    }
}

/// The negation of `enabled_expr`.
fn disabled(exprs: &mut Exprs, model: &Model, action: &Action) -> Expr {
    let mut ready = vec![];
    for role in &action.roles {
        let can = |made: &Move| {
            let can = made.can(exprs);
            exprs.lift(role.part, can)
        };
        let moves: Vec<_> = model.offered(role).map(can).collect();
        ready.push(if role.optional { ONE } else { exprs.either(&moves) });
    }
    let all_ready = exprs.all(&ready);
    let shown = exprs.ite(action.unless, ZERO, all_ready);
    let enabled = exprs.ite(action.provided, shown, ZERO);
    exprs.not(enabled)
}
