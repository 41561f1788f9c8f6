//! One step of a system: signals settle, the scheduler runs at most one action, messages are
//! delivered, and the clock ticks.

use tenon_core::network::{Action, Meaning, Network, Role};
use tenon_core::program::{self, Builder, Call, Event, Exit, MOVES, Named, Note, Statement, Taker};
use tenon_core::temporal::Behaviour;
use tenon_core::term::{Sort, Term, Type, Var};
use tenon_lang::contract::flattened;

use super::member::{Conduct, Member, Turn};
use super::{Ensemble, settle};
use crate::elaborate::output::Output;
use crate::elaborate::temporal::record::clear;

/// Which members a behaviour has, and which of them by their implementations.
#[derive(Clone, Copy)]
pub enum View<'a> {
    /// All, and those for which this is true only as others see them.
    Together(&'a [bool]),
    /// This one, among those that it has wires from. Partners may refuse its ports for ever.
    Alone(usize),
}

/// A turn, with the position of the share of the scheduler that it counts for, and its name.
type Scheduled = (Turn, Option<usize>, String);

impl Ensemble<'_, '_> {
    /// The behaviour that `view` is. The second result is a signal that depends on itself, if there is one.
    pub fn behaviour(&self, out: &mut Output, view: View<'_>) -> (Behaviour, Option<Var>) {
        let present = self.present(view);
        let conducts: Vec<_> = present.iter().map(|&it| self.conduct(view, it)).collect();
        let phase = |of: fn(&Conduct) -> &Vec<Statement>| {
            conducts.iter().flat_map(move |it| of(it).iter().cloned())
        };
        let (network, shares) = self.network_in(out, view);
        let mut meaning = Meaning::new(&network, &mut out.program, true);
        let (start, firings) =
            (meaning.set_up(), Vec::from_iter((0..shares.len()).map(|it| meaning.firing(it))));
        let mut setup = Builder::default();
        self.relied.iter().cloned().chain(phase(|it| &it.setup)).for_each(|it| setup.push(it));
        setup.call(Call::plain(start));

        let of_action = |(at, share)| {
            let enabled = network.enabled(out.terms(), at);
            let turn = Turn { enabled, run: firings[at], message: None };
            (turn, share, network.actions[at].name.clone())
        };
        let mut turns: Vec<Scheduled> = shares.into_iter().enumerate().map(of_action).collect();
        turns.extend(self.own_turns(out, view, &present));
        let (mut step, terms) = (Builder::default(), out.terms());
        let transient = present.iter().flat_map(|&it| &self.members[it].transient);
        step.push(clear(terms, &Vec::from_iter(transient.copied())));
        let unwired =
            present.iter().flat_map(|&it| &self.unwired[it]).map(|&it| Statement::Havoc(it));
        let (settled, looped) = settle::in_order(
            terms,
            unwired.chain(phase(|it| &it.settle)).collect(),
            self.is_settled,
        );
        settled.into_iter().for_each(|it| step.push(it));
        self.schedule(out, &mut step, &turns, self.is_clocked || matches!(view, View::Alone(_)));
        phase(|it| &it.announce).chain(phase(|it| &it.advance)).for_each(|it| step.push(it));
        step.push(self.tick(out, view, &present));
        (
            Behaviour { setup: out.procedure("set up", setup), step: out.procedure("step", step) },
            looped,
        )
    }

    fn present(&self, view: View<'_>) -> Vec<usize> {
        let View::Alone(own) = view else { return (0..self.members.len()).collect() };
        let member = &self.members[own];
        let others =
            member.sources.values().chain(member.senders.values().flatten()).map(|it| it.0);
        std::collections::BTreeSet::from_iter(others.chain([own])).into_iter().collect()
    }

    fn is_real(&self, view: View<'_>, member: usize) -> bool {
        let is_wanted = match view {
            View::Together(hidden) => !hidden[member],
            View::Alone(own) => own == member,
        };
        is_wanted && self.members[member].real.is_some()
    }

    fn conduct(&self, view: View<'_>, at: usize) -> &Conduct {
        let member = &self.members[at];
        member.real.as_ref().filter(|_| self.is_real(view, at)).unwrap_or(&member.free)
    }

    /// The network of `view`, with the share of each action.
    fn network_in(&self, out: &mut Output, view: View<'_>) -> (Network, Vec<Option<usize>>) {
        let part =
            |(&at, software): (&usize, &super::software::Software)| match self.is_real(view, at) {
                true => self.network.parts[software.part].clone(),
                false => software.free.clone(),
            };
        let owner = |action: usize| self.shares[self.share_of_action[action]].member;
        let is_kept = |&action: &usize| {
            let share = &self.shares[self.share_of_action[action]];
            !share.is_object || share.member.is_some_and(|it| self.is_real(view, it))
        };
        let kept = (0..self.network.actions.len()).filter(is_kept);
        let shared = |at: usize| (self.network.actions[at].clone(), Some(self.share_of_action[at]));
        let (parts, actions): (_, Vec<_>) = match view {
            View::Together(_) => {
                (self.software.iter().map(part).collect(), kept.map(shared).collect())
            }
            View::Alone(own) => {
                let mut actions: Vec<_> =
                    kept.filter(|&it| owner(it) == Some(own)).map(shared).collect();
                actions.iter_mut().for_each(|it| it.0.roles[0].part = 0);
                actions.extend(self.offers(out, own).into_iter().map(|it| (it, None)));
                (self.software.get_key_value(&own).map(part).into_iter().collect(), actions)
            }
        };
        let (actions, shares) = actions.into_iter().unzip();
        (Network::new(parts, actions, vec![], self.network.deadlock), shares)
    }

    /// Each port that the machine `own` offers, as an action in which partners set its data and send what they like.
    fn offers(&self, out: &mut Output, own: usize) -> Vec<Action> {
        let (Some(software), Some(machine)) = (self.software.get(&own), self.design(own).machine())
        else {
            return vec![];
        };
        let (part, partners) = (&self.network.parts[software.part], self.partners(own));
        let action = |(name, port): (&String, &crate::document::Port)| {
            let mut body = Builder::default();
            let settable = port
                .data
                .iter()
                .filter(|it| machine.data.get(*it).is_some_and(|it| !it.constant && !it.input));
            settable
                .filter_map(|it| software.variables.get(it))
                .for_each(|&it| body.push(Statement::Havoc(it)));
            partners.iter().for_each(|it| body.call(Call::plain(self.software[it].send_any)));
            let moves = (0..part.moves.len()).filter(|&it| part.moves[it].label == *name).collect();
            let (roles, transfer) =
                (vec![Role { part: 0, moves, optional: false }], Some(out.procedure(name, body)));
            Action {
                name: format!("{}.{name}", part.name),
                roles,
                guard: Term::TRUE,
                unless: Term::FALSE,
                transfer,
            }
        };
        machine.ports.iter().filter(|it| !it.1.private).map(action).collect()
    }

    /// The other machines that may send to `own` while they take part in an interaction.
    fn partners(&self, own: usize) -> Vec<usize> {
        let senders = self.members[own].senders.values().flatten().map(|it| it.0);
        let has_ports = |&it: &usize| {
            it != own && self.software.contains_key(&it) && !self.design(it).port_names().is_empty()
        };
        std::collections::BTreeSet::from_iter(senders.filter(has_ports)).into_iter().collect()
    }

    /// The turns of the members that are `present`, apart from the actions of the network.
    fn own_turns(&self, out: &mut Output, view: View<'_>, present: &[usize]) -> Vec<Scheduled> {
        let mut turns = vec![];
        for &at in present {
            let share = self.share_of_object.get(&at).copied().filter(|_| self.is_real(view, at));
            let matters = |turn: &&Turn| match (view, turn.message) {
                (View::Alone(own), Some(message)) if own != at => {
                    let sent = self.members[at].sends.get_index(message).map(|it| it.0);
                    self.members[own]
                        .senders
                        .values()
                        .flatten()
                        .any(|it| (it.0, Some(&it.1)) == (at, sent))
                }
                _ => true,
            };
            let Member { name, sends, .. } = &self.members[at];
            let named = |&turn: &Turn| match turn.message.and_then(|it| sends.get_index(it)) {
                Some((message, _)) => (turn, share, format!("{name}.{message}")),
                None => (turn, share, format!("{name}{MOVES}")),
            };
            turns.extend(self.conduct(view, at).turns.iter().filter(matters).map(named));
        }
        if let View::Alone(own) = view {
            let (mut body, partners) = (Builder::default(), self.partners(own));
            partners.iter().for_each(|it| body.call(Call::plain(self.software[it].send_any)));
            let together = Turn {
                enabled: Term::TRUE,
                run: out.procedure("interaction", body),
                message: None,
            };
            turns.extend((partners.len() > 1).then(|| (together, None, format!("a group{MOVES}"))));
        }
        turns
    }

    /// Runs at most one of `turns`, and one if there is any unless software `may_idle`.
    fn schedule(&self, out: &mut Output, step: &mut Builder, turns: &[Scheduled], may_idle: bool) {
        let terms = out.terms();
        let width = (turns.len() + 1).next_power_of_two().ilog2().max(1);
        let choice = terms.declare("turn", Type::Any(Sort::Bits(width)));
        step.push(Statement::Havoc(choice));
        let mut shares = indexmap::IndexMap::<usize, (Vec<Term>, Vec<Term>)>::new();
        let mut picks: Vec<(Term, Term)> = vec![];
        for (at, (turn, share, _)) in turns.iter().enumerate() {
            let (chosen, number) = (terms.var(choice), terms.bits(width, at + 1));
            let is_chosen = terms.equal(chosen, number);
            picks.push((terms.and(is_chosen, turn.enabled), is_chosen));
            if let Some((ready, moved)) = share.map(|it| shares.entry(it).or_default()) {
                ready.push(turn.enabled);
                moved.push(picks[at].0);
            }
        }
        let is_live = terms.any(turns.iter().map(|it| it.0.enabled));
        let mut seen = vec![(self.is_live, is_live)];
        for (share, (ready, moved)) in shares {
            seen.extend([
                (self.shares[share].ready, terms.any(ready)),
                (self.shares[share].moved, terms.any(moved)),
            ]);
        }
        step.push(Statement::Assign(seen));
        if !may_idle {
            let moves = terms.any(picks.iter().map(|it| it.0));
            let sure =
                turns.iter().filter(|it| it.1.is_none_or(|it| !self.shares[it].is_refusable));
            let must_move = terms.any(sure.map(|it| it.0.enabled));
            step.push(Statement::Assume(terms.implies(must_move, moves)));
        }
        let end = step.block();
        // The choice is tested apart, so that no turn seems to depend on whether another is enabled.
        for ((_, is_chosen), (turn, ..)) in picks.into_iter().zip(turns) {
            let otherwise = step.branch(is_chosen);
            let done = step.branch(turn.enabled);
            step.call(Call::plain(turn.run));
            step.enter(done);
            step.finish(Exit::Goto(end), otherwise);
        }
        step.enter(end);
        let named = |it: &Scheduled| program::Turn { name: it.2.clone(), enabled: it.0.enabled };
        out.program.turns.insert(choice, turns.iter().map(named).collect());
    }

    /// The note of a step. Its takers come in pairs: the sender of a message, and its receiver.
    fn tick(&self, out: &mut Output, view: View<'_>, present: &[usize]) -> Statement {
        let is_shown = |&&it: &&usize| !matches!(view, View::Alone(own) if own != it);
        let (mut values, mut takers): (Vec<Named>, _) = (vec![], vec![]);
        for member in present.iter().filter(is_shown).map(|&it| &self.members[it]) {
            let fields = member.fields.iter().filter(|it| it.0 != "at" || member.shown.is_empty());
            values.extend(member.shown.iter().cloned());
            values.extend(
                fields.flat_map(|it| flattened(&format!("{}.{}", member.name, it.0), it.1)),
            );
            for (message, senders) in &member.senders {
                for (from, sent) in senders.iter().map(|it| (&self.members[it.0], &it.1)) {
                    let is_sent = out.terms().var(from.sends[sent].is_sent);
                    let ends = [(&from.name, sent), (&member.name, message)];
                    takers.extend(ends.map(|it| {
                        (is_sent, Taker { part: it.0.clone(), port: it.1.clone(), made: 0 })
                    }));
                }
            }
        }
        let origin = Some(crate::edit::place::design(self.layout.0[0].shape().name).into());
        Statement::Note(Box::new(Note { event: Event::Tick, origin, values, takers }))
    }
}
