//! Single claims about a run: the unit that is checked, assumed and depended on.

use serde::{Deserialize, Serialize};

use super::Named;
use crate::source::Origin;
use crate::term::Term;

/// A handle to a [`Clause`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ClauseId(pub(super) u32);

/// The families of checks that a user can select.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Contracts, invariants, frames, call preconditions and the rules of connectors.
    Contract,
    /// Assertions in code.
    Assertion,
    /// Signed overflow.
    Overflow,
    /// Declared ranges, and narrowing on channels.
    Range,
    /// Zero divisors, bounds, shifts, pointers and conversions.
    Runtime,
    /// States with no enabled action.
    Deadlock,
    /// Temporal contracts.
    Temporal,
    /// Scenarios.
    Scenario,
    /// Agreement of code with its source.
    Translation,
    /// Vacuity and consistency.
    Sanity,
}

impl Kind {
    /// Every kind.
    pub const ALL: [Self; 10] = [
        Self::Contract,
        Self::Assertion,
        Self::Overflow,
        Self::Range,
        Self::Runtime,
        Self::Deadlock,
        Self::Temporal,
        Self::Scenario,
        Self::Translation,
        Self::Sanity,
    ];

    /// The name on the command line.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

/// How a clause stands towards the rest of the verification.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Standing {
    /// It is checked, and the run keeps its meaning after it fails.
    Checked,
    /// It is checked, and anything may happen after it fails (as after a stray write), so every
    /// later check rests on it.
    Essential,
    /// An open assumption: it is never checked, and is listed beside what rests on it.
    Open,
}

/// What a clause claims of the steps that check it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Sense {
    /// Its condition is never false.
    Always,
    /// In some run its condition is false. That run is the witness, as for a cover statement.
    Violable,
    /// No endless fair run has its condition false in every step from some step on.
    Recurring,
}

/// A Boolean term with a name and an origin.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Clause {
    /// The last part of a check's id, such as `cMassRange` or `overflow@tank.c:12:9`.
    pub name: String,
    /// What it claims, for people: the user's own text, or a sentence.
    pub text: String,
    /// Its family.
    pub kind: Kind,
    /// Whether it is checked, and what a failure means.
    pub standing: Standing,
    /// Whether it is about safety, reachability or liveness.
    pub sense: Sense,
    /// Where it was written.
    pub origin: Origin,
    /// What must be true.
    pub condition: Term,
    /// For a contract, the case in which it says anything; if that never occurs, it is vacuous.
    pub trigger: Term,
    /// Its subexpressions, whose values explain a failure.
    pub parts: Vec<Named>,
}

impl Clause {
    /// A checked clause that always applies.
    pub fn new(
        kind: Kind,
        name: impl Into<String>,
        text: impl Into<String>,
        origin: impl Into<Origin>,
        condition: Term,
    ) -> Self {
        Self {
            name: name.into(),
            text: text.into(),
            kind,
            standing: Standing::Checked,
            sense: if kind == Kind::Sanity { Sense::Violable } else { Sense::Always },
            origin: origin.into(),
            condition,
            trigger: Term::TRUE,
            parts: vec![],
        }
    }
}
