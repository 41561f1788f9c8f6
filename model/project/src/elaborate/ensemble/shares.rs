//! What the scheduler is fair to: each object, each bridge and each interaction.

use tenon_core::program::{Clause, Kind, Standing};
use tenon_core::temporal::Demand;
use tenon_core::term::{Term, Type, Var};

use super::Ensemble;
use crate::document::{Fairness, Lane};
use crate::edit::place;
use crate::elaborate::output::Output;
use crate::elaborate::temporal::Watches;

/// Some turns that count as one.
pub struct Share {
    /// The member that takes these turns by itself.
    pub member: Option<usize>,
    /// Whether they are all that it does with messages.
    pub is_object: bool,
    /// Whether they wait for a partner outside the root, which may refuse them for ever.
    pub is_refusable: bool,
    /// Whether one of them is enabled, and whether one is picked.
    pub ready: Var,
    pub moved: Var,
}

impl Ensemble<'_, '_> {
    /// Gives each action of the network, and each bridge, its share.
    pub(super) fn share_out(&mut self, out: &mut Output) {
        let mut add = |shares: &mut Vec<Share>, member, is_object| {
            let [ready, moved] = ["ready", "moved"].map(|it| out.terms().declare(it, Type::BOOL));
            shares.push(Share { member, is_object, is_refusable: false, ready, moved });
            shares.len() - 1
        };
        for (at, member) in self.members.iter().enumerate().filter(|it| it.1.real.is_some()) {
            if member.lane == Lane::Bridge {
                self.share_of_object.insert(at, add(&mut self.shares, Some(at), true));
            }
        }
        let machines: Vec<_> = self.software.keys().copied().collect();
        for action in &self.network.actions {
            let first = action
                .roles
                .first()
                .map(|it| (machines[it.part], &self.network.parts[it.part], it));
            let port = first.and_then(|(at, part, role)| {
                let label = &part.moves[*role.moves.first()?].label;
                Some((at, self.design(at).machine()?.ports.get(label)))
            });
            self.share_of_action.push(match port {
                Some((at, None)) => *self
                    .share_of_object
                    .entry(at)
                    .or_insert_with(|| add(&mut self.shares, Some(at), true)),
                Some((at, Some(port))) if port.private => add(&mut self.shares, Some(at), false),
                _ => {
                    let (at, ports) =
                        (add(&mut self.shares, None, false), &self.layout.0[0].shape().ports);
                    self.shares[at].is_refusable =
                        self.surroundings.is_part && ports.contains_key(&action.name);
                    at
                }
            });
        }
    }

    /// For each share, the position of the watch that the scheduler is fair to it. There are none without fairness.
    pub(super) fn fairness(&self, out: &mut Output, watches: &mut Watches) -> Vec<usize> {
        let root = self.layout.0[0].shape();
        let fairness = root.design.system().map(|it| it.checks.fairness).unwrap_or_default();
        let text = match fairness {
            Fairness::None => return vec![],
            Fairness::Weak => {
                "weak fairness: an object, a bridge or an interaction that stays enabled is scheduled"
            }
            Fairness::Strong => {
                "strong fairness: an object, a bridge or an interaction that is enabled again and again is scheduled"
            }
        };
        let clause =
            Clause::new(Kind::Temporal, "fairness", text, place::design(root.name), Term::TRUE);
        let watch = |share: &Share| {
            let (ready, moved) = (out.terms().var(share.ready), out.terms().var(share.moved));
            let demand = match fairness {
                Fairness::Strong => Demand::Live { given: vec![ready], then: moved },
                _ => Demand::Live { given: vec![], then: out.terms().implies(ready, moved) },
            };
            watches.add(out, "", Clause { standing: Standing::Open, ..clause.clone() }, demand)
        };
        self.shares.iter().map(watch).collect()
    }
}
