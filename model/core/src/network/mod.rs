//! Running components that move together: 1-safe nets with data, joined by actions.
//!
//! One step fires one enabled action. It picks a move for each of its roles, runs its transfer, and
//! then each part makes its move, followed by its internal moves until none is enabled.

mod blocked;
mod change;
mod meaning;

use serde::{Deserialize, Serialize};

use crate::program::{Clause, ClauseId, Named, ProcedureId, Program};
use crate::term::{Term, Terms, Var};
pub use blocked::{Blocked, Blocker, Cause, Unready};
pub use change::Change;
pub use meaning::{Meaning, PICKED, shown};

/// Parts, and the actions that they take together.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Network {
    /// The instances, at every depth.
    pub parts: Vec<Part>,
    /// All that can happen in a step.
    pub actions: Vec<Action>,
    /// Checked in every state between steps.
    pub invariants: Vec<ClauseId>,
    /// That some action is enabled in every such state. Its own condition plays no part.
    pub deadlock: ClauseId,
    /// Whether that clause also fails in a state that can only loop to itself.
    pub strict: bool,
    /// If it is asked for: that from every such state, each part can still get to take part in an
    /// action. No single state decides it, so it is never checked in a run.
    pub progress: Option<ClauseId>,
}

/// One instance of a state machine.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Part {
    /// Such as `ring.fork[3]`.
    pub name: String,
    /// Its places: Booleans that are named after them, and that only its moves change.
    pub places: Vec<Var>,
    /// Its variables, as traces show them.
    pub data: Vec<Named>,
    /// For each called component that it owns, its copies of the state of that design.
    pub owned: Vec<Vec<Var>>,
    /// Its first move, from no place, which is followed by its internal moves.
    pub initial: Move,
    /// The moves that actions may pick.
    pub moves: Vec<Move>,
    /// The moves that it makes by itself within a step. Any that is enabled may come next.
    pub internal: Vec<Move>,
}

/// A transition of one part. It is enabled if all of `from` are marked and its guard holds.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Move {
    /// The port, for traces.
    pub label: String,
    /// The places that it unmarks.
    pub from: Vec<Var>,
    /// The places that it then marks.
    pub to: Vec<Var>,
    /// Over the part's places and data, with the part's own priorities; `None` is true.
    pub guard: Option<Term>,
    /// Where the guard is false because of a priority. It serves only to explain.
    pub outranked: Option<Term>,
    /// Runs between the unmarking and the marking. It changes only the part's data, and has the
    /// move's checks, such as that no place is marked twice.
    pub effect: Option<ProcedureId>,
}

/// An interaction, or a port that fires alone. It is enabled if its guard holds, each role that is
/// not optional has an enabled move, and `unless` is false.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Action {
    /// Such as `ring.eat[3]`.
    pub name: String,
    /// Who takes part; no part has two roles.
    pub roles: Vec<Role>,
    /// Over the state before the step.
    pub guard: Term,
    /// Where priorities or maximal progress hide it, over the state before the step.
    pub unless: Term,
    /// Moves data between the parts once their moves are picked, before any is made.
    pub transfer: Option<ProcedureId>,
}

/// The share of one part in an action.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Role {
    /// The position of the part.
    pub part: usize,
    /// The positions of the moves, of which any enabled one may be picked.
    pub moves: Vec<usize>,
    /// Whether the action goes ahead without the part if none of them is enabled, as a broadcast does.
    pub optional: bool,
}

impl Network {
    /// A network that is asked only for `invariants` and for `deadlock`.
    pub fn new(
        parts: Vec<Part>,
        actions: Vec<Action>,
        invariants: Vec<ClauseId>,
        deadlock: ClauseId,
    ) -> Self {
        Self { parts, actions, invariants, deadlock, strict: false, progress: None }
    }

    /// Asks that each part can always move again.
    pub fn require_progress(&mut self, program: &mut Program) {
        let (name, text) = ("progress".into(), "each component can always move again".into());
        let clause = Clause { name, text, ..program[self.deadlock].clone() };
        self.progress.get_or_insert_with(|| program.add_clause(clause));
    }

    /// Counts a state that can only loop to itself as a deadlock.
    pub fn require_change(&mut self, program: &mut Program) {
        program[self.deadlock].text = "some interaction can always change the state".into();
        self.strict = true;
    }

    /// Whether `clause` claims that some run can go on in a certain way, so that more runs can
    /// make it true.
    pub fn claims_a_possibility(&self, clause: ClauseId) -> bool {
        Some(clause) == self.progress || (self.strict && clause == self.deadlock)
    }

    /// The moves that `role` may pick.
    pub fn moves<'a>(&'a self, role: &'a Role) -> impl Iterator<Item = &'a Move> + Clone {
        role.moves.iter().map(|&at| &self.parts[role.part].moves[at])
    }

    /// The terms that are all true where `action` is enabled.
    pub fn conditions(&self, terms: &mut Terms, action: usize) -> Vec<Term> {
        let action = &self.actions[action];
        let mut conditions = vec![action.guard, terms.not(action.unless)];
        for role in action.roles.iter().filter(|role| !role.optional) {
            let enabled: Vec<_> = self.moves(role).map(|it| it.enabled(terms)).collect();
            conditions.push(terms.any(enabled));
        }
        conditions.retain(|&it| it != Term::TRUE);
        conditions
    }

    /// Whether `action` is enabled.
    pub fn enabled(&self, terms: &mut Terms, action: usize) -> Term {
        let conditions = self.conditions(terms, action);
        terms.all(conditions)
    }

    /// What is checked between steps: the invariants, then the deadlock clause.
    pub fn clauses(&self) -> impl Iterator<Item = ClauseId> {
        self.invariants.iter().copied().chain([self.deadlock])
    }
}

impl Part {
    /// Its moves but the first, internal or not.
    pub fn later_moves(&self) -> impl Iterator<Item = &Move> {
        self.moves.iter().chain(&self.internal)
    }

    /// Whether it is always in exactly one place.
    pub fn is_sequential(&self) -> bool {
        self.initial.to.len() == 1
            && self.later_moves().all(|it| it.from.len() == 1 && it.to.len() == 1)
    }
}

impl Move {
    /// Whether it is enabled.
    pub fn enabled(&self, terms: &mut Terms) -> Term {
        self.from.iter().fold(self.guard.unwrap_or(Term::TRUE), |all, &place| {
            let marked = terms.var(place);
            terms.and(all, marked)
        })
    }
}
