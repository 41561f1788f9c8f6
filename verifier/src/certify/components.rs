//! The invariants of all parts together. A transfer must keep them too, and may rely on those of
//! its senders.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::component::{Component, Proofs};
use super::expr::{Cell, Expr, Exprs, Node};
use super::model::{Action, Model};
use super::refute::{Answer, Refutation, refute};
use crate::solver::Work;

/// One for each part, or none at all.
#[derive(Default)]
pub struct Components(pub Vec<Component>);

/// What is known of the places, and how much work is left.
pub struct Setting<'a> {
    pub exprs: &'a mut Exprs,
    pub model: &'a Model,
    /// For each sequential part, that it is in one place.
    pub one_place: &'a BTreeMap<usize, Expr>,
    pub allowance: Work,
}

/// Why some components are invariants.
pub struct Proved {
    /// Each with its parts.
    pub moves: IndexMap<Component, (Vec<usize>, Proofs)>,
    /// The first two hypotheses of each of `transfers_fail`, and its refutation.
    pub transfers: Vec<([Expr; 2], Refutation)>,
}

impl Components {
    /// No lemmas yet.
    pub fn of(model: &Model) -> Self {
        let blank = |behaviour| Component { behaviour, inputs: BTreeMap::new(), lemmas: vec![] };
        let mut all: Vec<_> = model.parts.iter().map(|it| blank(it.behaviour)).collect();
        for action in &model.actions {
            for (part, sets) in &action.transfer {
                let roles = action.roles.iter().filter(|it| it.part == *part);
                for &port in roles.flat_map(|it| &it.ports) {
                    all[*part].inputs.entry(port).or_default().extend(sets.iter().map(|it| it.0));
                }
            }
        }
        Self(all)
    }

    /// The lemmas of `part`, as others see them.
    pub fn stated(&self, exprs: &mut Exprs, part: usize) -> Vec<Expr> {
        self.0[part].lemmas.iter().map(|&it| exprs.lift(part, it)).collect()
    }

    /// Keeps the lemmas that are inductive together.
    pub fn weaken(&mut self, setting: &mut Setting) {
        let (mut weakened, mut is_stable) = (FxHashMap::default(), false);
        while !std::mem::replace(&mut is_stable, true) {
            for (part, component) in self.0.iter_mut().enumerate() {
                let weaker = weakened.entry(component.clone()).or_insert_with(|| {
                    component.weaken(
                        setting.exprs,
                        setting.model.behaviour(part),
                        &mut setting.allowance,
                    );
                    component.clone()
                });
                component.clone_from(weaker);
                weakened.insert(component.clone(), component.clone());
            }
            for action in &setting.model.actions {
                while let after @ [_, ..] = &self.after(setting.exprs, action)[..] {
                    let mut truths = match self.refute_loss(setting, action, after).1 {
                        Answer::Refuted(_) => break,
                        Answer::Open(truths) => Some(truths),
                        Answer::Unknown => None,
                    };
                    for (part, lemmas) in after {
                        let holds = |&it| {
                            truths
                                .as_mut()
                                .is_some_and(|all| all.truth(setting.exprs, it) == Some(true))
                        };
                        let mut kept = lemmas.iter().map(holds);
                        self.0[*part].lemmas.retain(|_| kept.next() == Some(true));
                    }
                    is_stable = false;
                }
            }
        }
    }

    /// Keeps just the lemmas that are `used` and those that their proofs need, and gives those
    /// proofs. Whatever else they use is added to `used`.
    pub fn prove(&mut self, setting: &mut Setting, used: &mut FxHashSet<Expr>) -> Option<Proved> {
        loop {
            let (mut kept, mut moves, mut is_needed) = (Self::default(), IndexMap::new(), vec![]);
            let mut wanted = FxHashMap::<_, BTreeSet<_>>::default();
            for (part, component) in self.0.iter().enumerate() {
                let own = component.lemmas.iter().zip(self.stated(setting.exprs, part));
                let own: Vec<_> = own.filter(|it| used.contains(&it.1)).map(|it| *it.0).collect();
                is_needed.push(!own.is_empty());
                wanted.entry(component).or_default().extend(own);
            }
            let mut proved = FxHashMap::default();
            for (part, all) in self.0.iter().enumerate() {
                if !is_needed[part] {
                    kept.0.push(Component { lemmas: vec![], ..all.clone() });
                    continue;
                }
                if !proved.contains_key(all) {
                    let (mut fewer, behaviour) = (all.clone(), setting.model.behaviour(part));
                    let wanted = Vec::from_iter(wanted[all].iter().copied());
                    let proofs =
                        fewer.prove(setting.exprs, behaviour, wanted, &mut setting.allowance)?;
                    moves.entry(fewer.clone()).or_insert((vec![], proofs));
                    proved.insert(all, fewer);
                }
                moves[&proved[all]].0.push(part);
                kept.0.push(proved[all].clone());
                used.extend(kept.stated(setting.exprs, part));
            }
            let (mut transfers, mut is_closed) = (vec![], true);
            for action in &setting.model.actions {
                let after @ [_, ..] = &kept.after(setting.exprs, action)[..] else { continue };
                let (first, answer) = kept.refute_loss(setting, action, after);
                let proof = if let Answer::Refuted(proof) = answer {
                    proof
                } else {
                    let Answer::Refuted(proof) = self.refute_loss(setting, action, after).1 else {
                        return None;
                    };
                    is_closed &= proof.used().is_subset(used);
                    proof
                };
                used.extend(proof.used());
                transfers.push((first, proof));
            }
            if is_closed {
                *self = kept;
                return Some(Proved { moves, transfers });
            }
        }
    }

    /// Each part with lemmas that `action` transfers data to, and what they say afterwards.
    fn after(&self, exprs: &mut Exprs, action: &Action) -> Vec<(usize, Vec<Expr>)> {
        let mut after = vec![];
        for (part, sets) in &action.transfer {
            let leaf = |exprs: &mut Exprs, node| match node {
                Node::Marked(cell) => Some(exprs.marked(Some(*part), cell.at)),
                Node::Value(cell) if let Some(set) = sets.iter().find(|it| it.0 == cell.at) => {
                    Some(set.1)
                }
                Node::Value(cell) => {
                    Some(exprs.add(Node::Value(Cell { part: Some(*part), ..cell })))
                }
                _ => None,
            };
            let lemmas = self.0.get(*part).into_iter().flat_map(|it| &it.lemmas);
            after.push((*part, Vec::from_iter(lemmas.map(|&it| exprs.substitute(it, leaf)))));
        }
        after.retain(|it| !it.1.is_empty());
        after.sort_unstable();
        after
    }

    /// Tries to refute that `action` is enabled and leaves something false `after` its transfer.
    fn refute_loss(
        &self,
        setting: &mut Setting,
        action: &Action,
        after: &[(usize, Vec<Expr>)],
    ) -> ([Expr; 2], Answer) {
        let exprs = &mut *setting.exprs;
        let by_part: Vec<_> = after.iter().map(|it| exprs.all(&it.1)).collect();
        let all = exprs.all(&by_part);
        let first = [exprs.not(all), setting.model.enabled(exprs, action)];
        let mut hypotheses = Vec::from(first);
        let parts: BTreeSet<_> =
            action.roles.iter().map(|it| it.part).chain(after.iter().map(|it| it.0)).collect();
        for part in parts {
            hypotheses.extend(self.stated(exprs, part).iter().chain(setting.one_place.get(&part)));
        }
        (first, refute(exprs, &hypotheses, &mut setting.allowance))
    }
}
