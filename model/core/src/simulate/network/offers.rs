//! A network as one simulator among others: what it offers, and what it monitors.

use super::{Alternatives, Simulator};
use crate::network::{Blocked, PICKED};
use crate::program::ClauseId;
use crate::run::Choice;
use crate::simulate::attempt::Bench;
use crate::simulate::{Input, Monitor, Offer, Play, Refusal, State, Wish};

/// An action with more ways to fire than this leaves the choice to chance.
const MOST_WAYS: usize = 16;
/// A message names at most this many enabled actions.
const NAMED: usize = 12;

/// The choices that make a part pick the move at `picked` of so many enabled ones.
pub fn picks(picked: usize, count: usize) -> impl Iterator<Item = Choice> {
    (0..count - 1).take(picked + 1).map(move |it| (PICKED.to_owned(), (it == picked).to_string()))
}

impl Simulator {
    fn ways(&self, action: usize) -> Vec<Offer> {
        let (network, ready) = (&self.network, self.alternatives(action));
        let names: Vec<_> = ready.iter().take(8).map(|it| &*network.parts[it.part].name).collect();
        let detail = names.join(", ") + if ready.len() > names.len() { ", …" } else { "" };
        let name = network.actions[action].name.clone();
        let wish = Wish { action: Some(name.clone()), position: Some(action), ..Wish::default() };
        let mut ways = vec![Offer { name, detail, wish }];
        for Alternatives { part, moves } in ready.iter().filter(|it| it.moves.len() > 1) {
            if ways.len() * moves.len() > MOST_WAYS {
                break;
            }
            let branch = |way: &Offer, (number, &made): (usize, &usize)| {
                let (owner, terms) = (&network.parts[*part], &self.bench.program.terms);
                let to: Vec<_> =
                    owner.moves[made].to.iter().map(|&it| &*terms.variable(it).name).collect();
                let mut way = way.clone();
                let before =
                    if way.wish.choices.is_empty() { String::new() } else { way.detail + "; " };
                way.detail =
                    format!("{before}{} → {} (way {})", owner.name, to.join(", "), number + 1);
                way.wish.choices.extend(picks(number, moves.len()));
                way
            };
            ways = ways
                .iter()
                .flat_map(|way| moves.iter().enumerate().map(|it| branch(way, it)))
                .collect();
        }
        ways
    }

    /// The action with this name. Merged ports give several one name, and an enabled one is meant.
    fn named(&mut self, name: &str) -> Result<usize, Refusal> {
        let actions = &self.network.actions;
        let all = self.names.get(name).map_or(&[][..], Vec::as_slice);
        let enabled: Vec<_> = all.iter().filter(|it| self.enabled.holding.contains(*it)).collect();
        self.bench.rng.choice(enabled).or(all.first()).copied().ok_or_else(|| {
            let enabled = self.enabled().into_iter().take(NAMED);
            let enabled: Vec<_> = enabled.map(|it| &*actions[it].name).collect();
            Refusal(format!("no interaction is named {name}; enabled here: {}", enabled.join(", ")))
        })
    }
}

impl Play for Simulator {
    fn bench(&self) -> &Bench {
        &self.bench
    }

    fn go_to(&mut self, position: usize) {
        let changed = self.bench.go_to(position);
        self.update(Some(&changed));
    }

    fn restart(&mut self, choices: &[Choice]) -> Result<(), Refusal> {
        self.start(choices)
    }

    fn take(&mut self, wish: &Wish) -> Result<(), Refusal> {
        let Some(name) = &wish.action else {
            let ended = || Refusal("the run has ended".into());
            return self.fire_at_random()?.map(drop).ok_or_else(ended);
        };
        let action = wish.position.map_or_else(|| self.named(name), Ok)?;
        self.advance(action, &wish.choices)
    }

    fn offers(&mut self) -> Vec<Offer> {
        self.enabled().into_iter().flat_map(|it| self.ways(it)).collect()
    }

    fn blockings(&self, most: usize) -> Vec<Blocked> {
        (0..self.network.actions.len()).filter_map(|it| self.blocked(it)).take(most).collect()
    }

    fn inputs(&self) -> Vec<(&str, &Input)> {
        vec![]
    }

    fn monitors(&self) -> Vec<Monitor<'_>> {
        let failed = &self.bench.current().failed;
        let state = |clause| failed.iter().find(|it| it.0 == clause).map(|it| State::Broken(it.1));
        let all = self.contracts.iter();
        all.map(|it| Monitor { contract: it, state: state(it.clause).unwrap_or(State::Holding) })
            .collect()
    }

    fn has_just_failed(&self) -> bool {
        self.failure().is_some()
    }

    fn ending(&self) -> Option<String> {
        Some(match self.failure()? {
            it if it == self.network.deadlock => "it is in a deadlock".to_owned(),
            it => format!("{} has failed", self.bench.program[it].name),
        })
    }

    fn pursue(&mut self, goals: Option<&[ClauseId]>) {
        self.bench.watched.extend(self.overlooked.drain(..));
        if let Some(goals) = goals {
            self.overlooked = self.bench.watched.extract_if(|it| !goals.contains(it)).collect();
        }
    }

    fn close_loop(&mut self, _: usize, _: &[ClauseId]) {}
}
