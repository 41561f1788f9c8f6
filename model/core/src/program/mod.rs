//! Procedures as control-flow graphs over variables, and the clauses that they check and assume.
//!
//! All variables are static and start at zero. There is no memory here: a language with pointers
//! lowers an access to a choice among the variables of the objects that it may touch.

mod builder;
mod clause;
mod data;
mod graph;
mod order;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

pub use builder::Builder;
pub use clause::{Clause, ClauseId, Kind, Sense, Standing};
pub use data::{Data, Enumeration, Named};
pub use graph::{Block, BlockId, Call, Event, Exit, Graph, Note, Statement, Taker};
pub use order::Region;

use crate::source::Origin;
use crate::term::{Term, Terms, Type, Var};

/// A handle to a [`Procedure`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ProcedureId(u32);

/// What callers may know of a procedure.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Specification {
    /// Over the parameters and state at entry: proved at each call, assumed by the body.
    pub requires: Vec<ClauseId>,
    /// Set at entry, in order, so that later clauses can speak of old values.
    pub snapshots: Vec<(Var, Term)>,
    /// Arbitrary at entry, so that a clause which is checked with them holds for all their values.
    pub universals: Vec<Var>,
    /// Over the state at return: checked of the body, assumed by callers that use the contract.
    pub ensures: Vec<ClauseId>,
    /// The outputs and the state that a call may change. The clock may always advance.
    pub writes: Vec<Var>,
    /// Over the state at return: that nothing else has changed. Callers rely on these.
    pub frame: Vec<ClauseId>,
}

/// A named graph with its specification.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Procedure {
    /// The user's name for it.
    pub name: String,
    /// Where it is declared, if the user wrote it.
    pub origin: Option<Origin>,
    /// Its parameters, result and other own variables, which a recursive call saves and restores.
    pub locals: Vec<Var>,
    /// What it does; with none, it is abstract and does whatever its specification allows.
    pub body: Option<Graph>,
    /// What it promises.
    pub specification: Specification,
}

impl Procedure {
    /// An abstract procedure that promises nothing.
    pub fn new(name: impl Into<String>) -> Self {
        let specification = Specification::default();
        Self { name: name.into(), origin: None, locals: vec![], body: None, specification }
    }

    /// A procedure that only does `body`.
    pub fn with_body(name: impl Into<String>, body: Graph) -> Self {
        Self { body: Some(body), ..Self::new(name) }
    }
}

/// The name of each choice between the operations of a component. Each gets one in turn, until
/// one is true.
pub const CALLED: &str = "is called";

/// Ends the name of the turn in which a part does whatever its contracts allow.
pub const MOVES: &str = " moves";

/// Something that a scheduler may pick.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Turn {
    /// Such as `sensor.Start`.
    pub name: String,
    /// Whether it can be taken, where the pick is made.
    pub enabled: Term,
}

/// Procedures and clauses over one arena of terms.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Program {
    /// The arena.
    pub terms: Terms,
    /// The time, an integer that costs add to. `preTime` and `postTime` read it.
    pub clock: Var,
    /// For each variable that is the pick of a scheduler, what its values from 1 on stand for.
    /// This only serves traces and the simulator.
    pub turns: FxHashMap<Var, Vec<Turn>>,
    procedures: Vec<Procedure>,
    clauses: Vec<Clause>,
}

impl Default for Program {
    fn default() -> Self {
        let mut terms = Terms::default();
        let clock = terms.declare("time", Type::natural());
        Self { terms, clock, turns: FxHashMap::default(), procedures: vec![], clauses: vec![] }
    }
}

impl Program {
    /// Adds a procedure.
    pub fn add_procedure(&mut self, procedure: Procedure) -> ProcedureId {
        self.procedures.push(procedure);
        ProcedureId(self.procedures.len() as u32 - 1)
    }

    /// How many procedures it has.
    pub fn procedure_count(&self) -> usize {
        self.procedures.len()
    }

    /// Whether `clause` is one of its own, and not of a copy that has grown since.
    pub fn has(&self, clause: ClauseId) -> bool {
        (clause.0 as usize) < self.clauses.len()
    }

    /// Adds a clause.
    pub fn add_clause(&mut self, clause: Clause) -> ClauseId {
        self.clauses.push(clause);
        ClauseId(self.clauses.len() as u32 - 1)
    }

    /// Every clause.
    pub fn clauses(&self) -> impl Iterator<Item = ClauseId> + use<> {
        (0..self.clauses.len() as u32).map(ClauseId)
    }
}

macro_rules! indexed_by {
    ($handle:ty, $item:ty, $table:ident) => {
        impl std::ops::Index<$handle> for Program {
            type Output = $item;

            fn index(&self, handle: $handle) -> &$item {
                &self.$table[handle.0 as usize]
            }
        }

        impl std::ops::IndexMut<$handle> for Program {
            fn index_mut(&mut self, handle: $handle) -> &mut $item {
                &mut self.$table[handle.0 as usize]
            }
        }
    };
}

indexed_by!(ProcedureId, Procedure, procedures);
indexed_by!(ClauseId, Clause, clauses);
