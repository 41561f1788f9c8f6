//! Evidence by invariants. The engines propose them, and only those that the refutation of a
//! deadlock uses are kept.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use tenon_core::program::Program;
use tenon_core::term::Var;

use super::Evidence;
use super::components::{Components, Proved, Setting};
use super::expr::{Expr, Exprs, Operator, ZERO};
use super::model::Model;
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

/// Which invariants are tried.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// Those of the places alone.
    Places,
    /// Also those about the data that guards read.
    Guards,
    /// Also those about other data.
    All,
}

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
    /// For each sequential part, that it is in one place.
    one_place: BTreeMap<usize, Expr>,
    components: Components,
    interactions: IndexMap<Expr, Interaction>,
}

impl<'a> Invariants<'a> {
    /// Looks for evidence: first by places alone, and then perhaps with invariants of the parts.
    pub fn find(
        (program, linked): (&Program, &Linked),
        (exprs, model, homes): (&'a mut Exprs, &'a Model, &'a Homes),
        depth: Depth,
        effort: Work,
    ) -> Result<Option<Evidence>, Fault> {
        let enabled: Vec<_> = model.actions.iter().map(|it| model.enabled(exprs, it)).collect();
        let disabled = enabled.into_iter().map(|it| exprs.not(it)).collect();
        let (one_place, components, interactions) = Default::default();
        let mut known =
            Self { exprs, model, homes, effort, disabled, one_place, components, interactions };
        for part in (0..model.parts.len()).filter(|&it| model.behaviour(it).is_sequential()) {
            let weights = (0..model.behaviour(part).places.len()).map(|it| (it, 1)).collect();
            let expr = known.add(Interaction::Balance([(part, weights)].into(), 1));
            known.one_place.insert(part, expr);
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
        if refutation.is_none() && depth != Depth::Places {
            known.add_components(program, linked, depth)?;
            refutation = known.refute(&net);
        }
        let Some(refutation) = refutation else { return Ok(None) };
        // Few of the lemmas are used, so all are examined only if those cannot be proved.
        Ok(known.evidence(refutation).or_else(|| {
            let (exprs, one_place) = (&mut *known.exprs, &known.one_place);
            known.components.weaken(&mut Setting { exprs, model, one_place, allowance: effort });
            known.refute(&net).and_then(|it| known.evidence(it))
        }))
    }

    /// Answers each suspect with traps, until there is no suspect or no trap.
    fn refute(&mut self, net: &Net<'_>) -> Option<Refutation> {
        let mut allowance = self.effort;
        loop {
            let hypotheses = [self.disabled.clone(), self.known()].concat();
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

    /// `known` of `Checker.v`.
    fn known(&mut self) -> Vec<Expr> {
        let parts = 0..self.components.0.len();
        let mut all: Vec<_> = parts.flat_map(|it| self.components.stated(self.exprs, it)).collect();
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

    /// Adds `interaction`, and gives its `trap_expr` or `balance_expr`.
    fn add(&mut self, interaction: Interaction) -> Expr {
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
        expr
    }

    fn add_components(
        &mut self,
        program: &Program,
        linked: &Linked,
        depth: Depth,
    ) -> Result<(), Fault> {
        let mut program = program.clone();
        let propose =
            |solver: &mut _, shapes: &[&_]| local::invariants(solver, shapes, ENGINE_WORK);
        let local = local_invariants(&mut program, linked, ENGINE_WORK, propose)?;
        self.components = Components::of(self.model);
        let (guesses, homes) = (&mut self.components.0, self.homes);
        for &lemma in local.lemmas.terms() {
            let home = |var| homes.places.get(&var).or(homes.variables.get(&var));
            let home = program.terms.variables_in([lemma]).into_iter().find_map(home);
            let Some(&(part, _)) = home else { continue };
            let read = Reader::new(&program, homes, self.exprs, Some(part)).read(lemma);
            guesses[part].lemmas.extend(read.ok());
        }
        for (parts, lemmas) in local.lemmas.examples().iter().filter(|_| depth == Depth::All) {
            let mut reader = Reader::new(&program, homes, self.exprs, parts.first().copied());
            let lemmas: Vec<_> = lemmas.iter().filter_map(|&it| reader.read(it).ok()).collect();
            for &part in parts {
                let [own, first] = [part, parts[0]].map(|it| self.model.behaviour(it));
                if own.variables == first.variables {
                    let new = lemmas.iter().filter(|it| !guesses[part].lemmas.contains(it));
                    let new: Vec<_> = new.copied().collect();
                    guesses[part].lemmas.extend(new);
                }
            }
        }
        Ok(())
    }

    fn evidence(&mut self, refutation: Refutation) -> Option<Evidence> {
        let (exprs, model, one_place) = (&mut *self.exprs, self.model, &self.one_place);
        let (mut setting, mut used) =
            (Setting { exprs, model, one_place, allowance: self.effort }, refutation.used());
        let Proved { moves, transfers } = self.components.prove(&mut setting, &mut used)?;
        self.interactions.retain(|expr, _| used.contains(expr));
        let known = self.known();
        let whole = |(first, proof): ([Expr; 2], _)| ([&first[..], &known].concat(), proof);
        Some(Evidence {
            components: moves,
            transfers: transfers.into_iter().map(whole).collect(),
            refutation: ([&self.disabled[..], &known].concat(), refutation),
            interactions: std::mem::take(&mut self.interactions).into_values().collect(),
            ..Evidence::default()
        })
    }
}
