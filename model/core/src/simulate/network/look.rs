//! What the current state of a simulator is, and what can happen in it.

use super::Simulator;
use crate::network::{Blocked, Blocker, Cause, Move, Role, Unready};
use crate::run::Shown;
use crate::term::{Term, Value, Var};

/// Where a part is, and its data.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PartState {
    /// The names of its marked places.
    pub places: Vec<String>,
    /// Its variables.
    pub data: Vec<Shown>,
}

/// The ways in which a part can take part in an action.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Alternatives {
    /// The position of the part.
    pub part: usize,
    /// The positions of its enabled moves; there is at least one.
    pub moves: Vec<usize>,
}

impl Simulator {
    /// The state of the part at this position.
    pub fn state(&self, part: usize) -> PartState {
        let data = self.bench.with(|it| it.shown(&self.network.parts[part].data));
        PartState { places: self.marked(part), data }
    }

    /// The value of `var`.
    pub fn get(&self, var: Var) -> Value {
        self.bench.with(|it| it.get(var))
    }

    /// The positions of the actions that can fire, in order.
    pub fn enabled(&self) -> Vec<usize> {
        let holding = self.enabled.holding.iter().filter(|_| self.failure().is_none());
        let mut enabled: Vec<_> = holding.copied().collect();
        enabled.sort_unstable();
        enabled
    }

    /// The parts that are ready for `action`, with the moves that each may make.
    pub fn alternatives(&self, action: usize) -> Vec<Alternatives> {
        let ready = |&Role { part, ref moves, .. }: &Role| {
            let is_enabled =
                |&at: &usize| self.cause(&self.network.parts[part].moves[at]).is_none();
            let moves: Vec<_> = moves.iter().copied().filter(is_enabled).collect();
            (!moves.is_empty()).then_some(Alternatives { part, moves })
        };
        self.network.actions[action].roles.iter().filter_map(ready).collect()
    }

    /// Who blocks `action`, unless it is enabled.
    pub fn blocked(&self, action: usize) -> Option<Blocked> {
        if self.enabled.holding.contains(&action) {
            return None;
        }
        let action = &self.network.actions[action];
        let needed = action.roles.iter().filter(|role| !role.optional);
        let mut blockers: Vec<_> = needed.filter_map(|role| self.blocker(role)).collect();
        // A broadcast with several triggers needs no one of them, but some.
        if action.roles.iter().all(|role| role.optional) {
            let all: Option<_> = action.roles.iter().map(|role| self.blocker(role)).collect();
            blockers = all.unwrap_or_default();
        }
        if blockers.is_empty() {
            let cause = if self.holds(action.guard) { Cause::Priority } else { Cause::Guard };
            blockers.push(Blocker { cause, part: None });
        }
        Some(Blocked { action: action.name.clone(), blockers })
    }

    /// What holds back the move of `role` that is nearest to being enabled, if none is.
    fn blocker(&self, role: &Role) -> Option<Blocker> {
        let causes = self.network.moves(role).map(|it| Some((self.cause(it)?, &*it.label)));
        let nearest = causes.collect::<Option<Vec<_>>>()?.into_iter().max_by_key(|it| it.0);
        let (cause, port) = nearest.unwrap_or((Cause::Place, "transition"));
        let (name, places) = (self.network.parts[role.part].name.clone(), self.marked(role.part));
        Some(Blocker { cause, part: Some(Unready { name, port: port.to_owned(), places }) })
    }

    fn cause(&self, made: &Move) -> Option<Cause> {
        if !made.from.iter().all(|&it| self.is_marked(it)) {
            return Some(Cause::Place);
        }
        let is_outranked = made.outranked.is_some_and(|it| self.holds(it));
        let cause = if is_outranked { Cause::Priority } else { Cause::Guard };
        made.guard.filter(|&it| !self.holds(it)).map(|_| cause)
    }

    fn marked(&self, part: usize) -> Vec<String> {
        let marked = self.network.parts[part].places.iter().filter(|&&it| self.is_marked(it));
        marked.map(|&it| self.bench.program.terms.variable(it).name.clone()).collect()
    }

    fn is_marked(&self, place: Var) -> bool {
        self.get(place).is_true()
    }

    fn holds(&self, term: Term) -> bool {
        self.bench.with(|it| it.value(term).is_true())
    }
}
