//! Temporal contracts: monitors that watch the steps of a behaviour, and what may prove each.

use serde::{Deserialize, Serialize};

use crate::program::{ClauseId, ProcedureId};
use crate::term::{Term, Var};

/// What a clause asks of a run. Its terms are read at the end of each step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Demand {
    /// The term is never false.
    Safe(Term),
    /// If each of `given` is true again and again, so is `then`.
    Live {
        /// The conditions; with none, it always applies.
        given: Vec<Term>,
        /// What must recur.
        then: Term,
    },
    /// In some run the term is true.
    Reach(Term),
}

/// A clause with its monitor.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Watch {
    /// The clause. Its own condition plays no part.
    pub clause: ClauseId,
    /// The component that states it, such as `Node.sensor`.
    pub owner: String,
    /// What it asks.
    pub demand: Demand,
    /// Its registers, which start at zero and get these values after each step. Watches may share them.
    pub moves: Vec<(Var, Term)>,
}

/// A watch that a proof assumes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Premise {
    /// Its position among the watches.
    pub watch: usize,
    /// Whether it is assumed only up to the step before the one that is checked.
    pub delayed: bool,
}

/// How a watch is to be proved.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Method {
    /// On the behaviour, from whichever premises it needs.
    Any,
    /// The same, but from the premises of its own owner only if those of others do not suffice.
    FromOthers,
    /// As `FromOthers`, for what an instance assumes of its calls. A step ends with the call that
    /// breaks it, since that call or a later one might never return.
    AtCalls,
    /// On the behaviour, from exactly these.
    Stated(Vec<Premise>),
    /// On the real runs.
    Whole,
    /// Not at all: this open clause says that it follows from these.
    Granted(ClauseId, Vec<Premise>),
}

/// A set-up, and a step that repeats for ever. Each step notes one tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Behaviour {
    /// Runs once.
    pub setup: ProcedureId,
    /// One step.
    pub step: ProcedureId,
}

/// The temporal checks of one component.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Temporal {
    /// The component, as its own watches name their owner.
    pub owner: String,
    /// Covers every real run. Parts that are known by their contracts do anything here.
    pub behaviour: Behaviour,
    /// Has only real runs, once they meet `environment`.
    pub real: Behaviour,
    /// Every clause that is proved or assumed.
    pub watches: Vec<Watch>,
    /// The positions of those to prove, each with how.
    pub goals: Vec<(usize, Method)>,
    /// The positions of those that a proof on `behaviour` may assume.
    pub premises: Vec<usize>,
    /// The positions of those that a real run meets by definition.
    pub environment: Vec<usize>,
    /// Whether the checks within `behaviour` are goals too. Otherwise another claim has them.
    pub owns_checks: bool,
    /// Whether the environment has clauses that nothing shows to be satisfiable.
    pub may_be_empty: bool,
    /// Whether a run may come to a state from which `real` has no step.
    pub may_stop: bool,
    /// Whether its steps are calls. A caller uses its safety clauses only of calls that have met
    /// all of `environment`, so a cycle through that goes back to earlier calls.
    pub is_called: bool,
    /// The condition of the composition rule that the goals are, such as `C1`; empty for none.
    pub condition: String,
}

impl Demand {
    /// Its terms.
    pub fn terms(&self) -> Vec<Term> {
        match self {
            Self::Safe(term) | Self::Reach(term) => vec![*term],
            Self::Live { given, then } => [&given[..], &[*then]].concat(),
        }
    }

    /// The same demand of other terms.
    pub fn map(&self, change: &mut impl FnMut(Term) -> Term) -> Self {
        match self {
            Self::Safe(term) => Self::Safe(change(*term)),
            Self::Reach(term) => Self::Reach(change(*term)),
            Self::Live { given, then } => Self::Live {
                given: given.iter().map(|&it| change(it)).collect(),
                then: change(*then),
            },
        }
    }

    /// Whether no finite run can break it.
    pub fn is_liveness(&self) -> bool {
        matches!(self, Self::Live { .. })
    }
}
