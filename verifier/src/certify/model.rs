//! A network as `Semantics.v` has it. Places, variables, ports and parts are positions.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::expr::{Expr, Exprs, ONE, ZERO};

/// Variables of one part, which are set all at once.
pub type Assignments = Vec<(usize, Expr)>;

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Move {
    pub from: Vec<usize>,
    pub to: Vec<usize>,
    pub guard: Expr,
    pub effect: Assignments,
}

/// What like parts share.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Behaviour {
    pub places: Vec<String>,
    pub variables: Vec<String>,
    pub ports: Vec<String>,
    pub initial: Move,
    /// Each with its port.
    pub moves: Vec<(usize, Move)>,
    pub internal: Vec<Move>,
    /// Whether each internal move needs a place that neither it nor a later one marks.
    pub is_ordered: bool,
}

pub struct Part {
    pub name: String,
    /// The position of its behaviour.
    pub behaviour: usize,
}

pub struct Role {
    pub part: usize,
    pub optional: bool,
    pub ports: Vec<usize>,
}

pub struct Action {
    pub name: String,
    pub roles: Vec<Role>,
    pub provided: Expr,
    pub unless: Expr,
    /// By part.
    pub transfer: Vec<(usize, Assignments)>,
}

#[derive(Default)]
pub struct Model {
    pub behaviours: IndexSet<Behaviour, FxBuildHasher>,
    pub parts: Vec<Part>,
    pub actions: Vec<Action>,
}

impl Move {
    /// `can_expr`.
    pub fn can(&self, exprs: &mut Exprs) -> Expr {
        let places: Vec<_> = self.from.iter().map(|&it| exprs.marked(None, it)).collect();
        let marked = exprs.all(&places);
        exprs.ite(marked, self.guard, ZERO)
    }
}

impl Behaviour {
    pub fn later_moves(&self) -> impl Iterator<Item = &Move> {
        self.moves.iter().map(|it| &it.1).chain(&self.internal)
    }

    pub fn is_sequential(&self) -> bool {
        self.initial.to.len() == 1
            && self.later_moves().all(|it| it.from.len() == 1 && it.to.len() == 1)
    }
}

impl Model {
    pub fn behaviour(&self, part: usize) -> &Behaviour {
        &self.behaviours[self.parts[part].behaviour]
    }

    /// `enabled_expr`.
    pub fn enabled(&self, exprs: &mut Exprs, action: &Action) -> Expr {
        let mut ready = vec![];
        for role in &action.roles {
            let can = |made: &Move| {
                let can = made.can(exprs);
                exprs.lift(role.part, can)
            };
            let moves: Vec<_> = self.offered(role).map(can).collect();
            ready.push(if role.optional { ONE } else { exprs.either(&moves) });
        }
        let all_ready = exprs.all(&ready);
        let shown = exprs.ite(action.unless, ZERO, all_ready);
        exprs.ite(action.provided, shown, ZERO)
    }

    pub fn offered<'a>(&'a self, role: &'a Role) -> impl Iterator<Item = &'a Move> + Clone {
        let moves = self.behaviour(role.part).moves.iter();
        moves.filter(|it| role.ports.contains(&it.0)).map(|it| &it.1)
    }
}
