//! The invariants of a network for people: in the user's names, with like ones told once.

use std::hash::BuildHasher;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Deserialize, Serialize};
use tenon_core::network::Part;
use tenon_core::term::{Op, Term, Terms, Var};

use crate::check::network::{Fact, Facts, Lemmas};
use crate::solver::copy;

/// How many invariants of each kind are told.
const MOST_TOLD: usize = 40;
/// How many places of a sum or a trap are named, and how many conjuncts of a part's invariant.
const MOST_NAMED: usize = 12;

/// What holds of a network in every state between steps.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Invariants {
    /// The arena of the conjuncts.
    pub terms: Terms,
    /// The invariants, kind by kind.
    pub told: Vec<Invariant>,
    /// How many more there are, too many to tell.
    pub untold: usize,
}

/// What an invariant is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum InvariantKind {
    /// The data and places of one part.
    Component,
    /// A sum of marked places.
    Linear,
    /// Places of which one is always marked.
    Trap,
}

/// One invariant, which may stand for many.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Invariant {
    /// Its kind.
    pub kind: InvariantKind,
    /// Such as `fork.used = left.eating + right.eating`; or, before conjuncts, `rod at resting`.
    pub text: String,
    /// What holds there.
    pub conjuncts: Vec<Term>,
    /// How many others are the same but for their instances.
    pub alike: usize,
}

/// The summary of `facts` and `lemmas`, which are over `source`.
pub fn of(source: &Terms, facts: &Facts<'_>, lemmas: &Lemmas) -> Invariants {
    let mut all = Invariants::default();
    for (parts, conjuncts) in lemmas.examples() {
        all.add_component(source, &facts.net.network.parts[parts[0]], conjuncts, parts.len() - 1);
    }
    // The name of each place's part, and a hash of what places of like parts have in common.
    let mut places = facts.net.table(("", 0));
    for part in &facts.net.network.parts {
        let family = part.name.replace(|it: char| it.is_ascii_digit(), "");
        for &place in &part.places {
            let hash = FxBuildHasher.hash_one((&family, &source.variable(place).name));
            places[place.index()] = (&part.name, hash);
        }
    }
    let mut families = IndexMap::<_, _, FxBuildHasher>::default();
    for fact in facts.accepted() {
        let weighed =
            |(place, weight): (Var, i64)| FxBuildHasher.hash_one((places[place.index()].1, weight));
        let key = weights(fact).map(weighed).fold(0, u64::wrapping_add);
        families.entry(key).or_insert((fact, 0)).1 += 1;
    }
    let name = |place: Var| format!("{}.{}", places[place.index()].0, source.variable(place).name);
    for (fact, count) in families.into_values() {
        let term = |(place, weight): (Var, i64)| match weight.unsigned_abs() {
            0 | 1 => name(place),
            times => format!("{times} * {}", name(place)),
        };
        let side = |sign, by| joined(weights(fact).filter(|it| it.1.signum() == sign), term, by);
        let (kind, text) = match fact {
            Fact::Trap(_) => (InvariantKind::Trap, side(0, " || ")),
            Fact::Linear(_) => {
                let mut sides = [1, -1].map(|sign| side(sign, " + "));
                sides.sort_by_key(|it| (it == "0", it.len()));
                (InvariantKind::Linear, sides.join(" = "))
            }
        };
        all.add(Invariant { kind, text, conjuncts: vec![], alike: count - 1 });
    }
    all.told.sort_by_key(|it| it.kind as u8);
    all
}

/// The places of `fact`; those of a trap weigh nothing.
fn weights(fact: &Fact) -> impl Iterator<Item = (Var, i64)> {
    let (places, weights) = match fact {
        Fact::Trap(places) => (&places[..], &[][..]),
        Fact::Linear(weights) => (&[][..], &weights[..]),
    };
    places.iter().map(|&it| (it, 0)).chain(weights.iter().copied())
}

fn joined<T>(mut items: impl Iterator<Item = T>, text: impl Fn(T) -> String, by: &str) -> String {
    let mut named: Vec<_> = items.by_ref().take(MOST_NAMED).map(text).collect();
    named.extend(Some(items.count()).filter(|&it| it > 0).map(|more| format!("({more} more)")));
    if named.is_empty() { "0".to_owned() } else { named.join(by) }
}

impl Invariants {
    fn add(&mut self, invariant: Invariant) {
        match self.told.iter().filter(|it| it.kind == invariant.kind).count() {
            MOST_TOLD.. => self.untold += 1 + invariant.alike,
            _ => self.told.push(invariant),
        }
    }

    /// Sorts `conjuncts` by the place that each is about.
    fn add_component(&mut self, source: &Terms, part: &Part, conjuncts: &[Term], alike: usize) {
        let unmarked = |term: Term| match (source.node(term).op, source.node(term).operands()) {
            (Op::Not, &[place]) => source.variable_of(place).filter(|it| part.places.contains(it)),
            _ => None,
        };
        let (mut places, mut never) = (IndexMap::<_, Vec<_>>::new(), vec![]);
        for &conjunct in conjuncts {
            let (place, claim) = match source.flatten(Op::Or, conjunct)[..] {
                [only] if unmarked(only).is_some() => {
                    never.extend(unmarked(only));
                    continue;
                }
                [place, claim] | [claim, place] if unmarked(place).is_some() => {
                    (unmarked(place), claim)
                }
                _ => (None, conjunct),
            };
            places.entry(place).or_default().push(claim);
        }
        places.retain(|place, _| place.is_none_or(|it| !never.contains(&it)));
        let kind = InvariantKind::Component;
        let name = |place: Var| source.variable(place).name.clone();
        if !never.is_empty() {
            let text =
                format!("{} is never at {}", part.name, joined(never.into_iter(), name, ", "));
            self.add(Invariant { kind, text, conjuncts: vec![], alike });
        }
        let (mut groups, mut copies) = (IndexMap::<_, Vec<_>>::new(), IndexMap::new());
        places
            .into_iter()
            .for_each(|(place, claims)| groups.entry(claims).or_default().extend(place));
        for (mut claims, places) in groups {
            // Variable by variable: the lower bound, the upper bound, and then the rest.
            claims.sort_by_cached_key(|&it| {
                let node = source.node(it);
                let is_lower =
                    node.operands().first().is_some_and(|&it| source.value(it).is_some());
                (source.variables_in([it]), !is_lower, node.op == Op::Eq)
            });
            let mut copied = |terms: &mut Terms, var| {
                let variable = source.variable(var);
                *copies
                    .entry(var)
                    .or_insert_with(|| terms.fresh(&variable.name, variable.ty.clone()))
            };
            self.untold += claims.len().saturating_sub(MOST_NAMED);
            let claims = claims.into_iter().take(MOST_NAMED);
            let conjuncts =
                claims.map(|it| copy(source, it, &mut self.terms, &mut copied)).collect();
            let text = match places.len() {
                count if count == 0 || (count == part.places.len() && part.is_sequential()) => {
                    part.name.clone()
                }
                _ => format!("{} at {}", part.name, joined(places.into_iter(), name, ", ")),
            };
            self.add(Invariant { kind, text, conjuncts, alike });
        }
    }
}
