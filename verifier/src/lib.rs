//! What is true of a model. This crate depends on the core alone, and knows no language and no
//! window.
//!
//! A module imports only those before it: `solver`, `claim`, `reach`, `encode`, `system`, `check`, `reduce`,
//! `engine`, `infer`, `plan`, `certify`, `schedule`.

mod certify;
mod check;
mod claim;
mod encode;
mod engine;
mod infer;
mod plan;
mod reach;
mod reduce;
mod schedule;
mod solver;
mod system;

pub use certify::{Acceptance, Certificate, Refusal};
pub use engine::{Invariant, InvariantKind, Invariants};
pub use infer::{Inference, Promise};
pub use plan::{Assumption, Key, Obligation, Phase, Plan};
pub use schedule::{
    Breaker, Cycle, Options, Outcome, Report, Run, Verdict, WORKER_ARGUMENT, certify, infer, serve,
    simulate,
};

/// A fault of Tenon itself, such as evidence that fails its re-check. It is never a verdict.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Fault(String);
