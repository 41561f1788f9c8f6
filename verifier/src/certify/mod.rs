//! Coq certificates that a network cannot deadlock. `assets/coq` has the semantics and a checker
//! that is proved sound; this module writes the model, and finds evidence that the checker accepts.
//! Only the translation of the model has to be right: Coq rejects any other mistake.

mod component;
mod components;
mod expr;
mod focus;
mod folder;
mod invariants;
mod model;
mod print;
mod range;
mod refute;
mod shorten;
mod terms;
mod translate;
mod views;

use indexmap::IndexMap;
use tenon_core::network::Network;
use tenon_core::program::Program;
use tenon_core::source::Diagnostic;

use crate::Fault;
use crate::claim::Linked;
use crate::solver::Work;
use component::{Component, Proofs};
use expr::Expr;
use focus::Focus;
pub use folder::{Acceptance, Certificate};
use invariants::{Depth, Interaction, Invariants};
use refute::Refutation;
use views::Closure;

/// The attempts, in order: which invariants are tried, and what refutations and then
/// searches may do. Coq takes minutes for a search that needs all of the last.
const ATTEMPTS: [(Depth, Work, Work); 3] = [
    (Depth::Places, 5_000_000, 200_000),
    (Depth::Guards, 5_000_000, 2_000_000),
    (Depth::All, 1_000_000_000, 60_000_000),
];

/// Why there is no certificate.
#[derive(Clone, Debug)]
pub enum Refusal {
    /// There is no system of state machines to certify, or there are several.
    NoSubject(String),
    /// The model has something that certificates do not cover.
    Unsupported(Diagnostic),
    /// The model deadlocks, or fails a check that its meaning rests on.
    Refuted(String),
    /// There is no proof, or none that Coq can be given.
    Undecided(String),
    /// A fault of Tenon itself.
    Internal(String),
}

/// `evidence` of `Checker.v`.
#[derive(Default)]
struct Evidence {
    /// Each with the parts that it is about.
    components: IndexMap<Component, (Vec<usize>, Proofs)>,
    transfers: Proofs,
    interactions: Vec<Interaction>,
    closure: Closure,
    /// What holds in a deadlock, and why that cannot be.
    refutation: (Vec<Expr>, Refutation),
}

/// Refuses a network that certificates do not cover.
pub fn admit(program: &Program, network: &Network) -> Result<(), Refusal> {
    translate::translate(program, network).map(drop).map_err(|what| {
        let origin = program[network.deadlock].origin.clone();
        Refusal::Unsupported(Diagnostic::new(origin, format!("a certificate cannot cover {what}")))
    })
}

/// The certificate for an admitted network, if evidence is found.
pub fn build(program: &Program, linked: &Linked) -> Result<Option<Certificate>, Fault> {
    let (mut exprs, model, homes) =
        translate::translate(program, &linked.network).map_err(Fault)?;
    let islands = focus::islands(&exprs, &model);
    for (depth, effort, mut allowance) in ATTEMPTS {
        let found =
            Invariants::find((program, linked), (&mut exprs, &model, &homes), depth, effort)?;
        // With invariants, a search is needed only to show that cycles of internal moves are left.
        let islands = if found.is_none() { &islands[..] } else { &islands[..1] };
        let close =
            |it: &Focus| views::close(&exprs, &model, it.clone(), found.is_none(), &mut allowance);
        if let Some(closure) = islands.iter().find_map(close) {
            let evidence = Evidence { closure, ..found.unwrap_or_default() };
            let printer = print::Printer::new(&exprs, &model);
            let (model, summary) = (printer.model(), evidence.summary());
            return Ok(Some(Certificate { model, evidence: printer.evidence(&evidence), summary }));
        }
    }
    Ok(None)
}

impl Evidence {
    fn summary(&self) -> String {
        let traps =
            self.interactions.iter().filter(|it| matches!(it, Interaction::Trap(_))).count();
        let lemmas = self.components.iter().map(|it| it.0.lemmas.len() * it.1.0.len()).sum();
        let states = if self.closure.focus.is_empty() { 0 } else { self.closure.views };
        let counts = [
            (lemmas, "component invariant"),
            (traps, "trap"),
            (self.interactions.len() - traps, "linear invariant"),
            (states, "searched state"),
        ];
        let counted = |&(count, what): &(usize, &str)| {
            format!("{count} {what}{}", if count == 1 { "" } else { "s" })
        };
        let counts: Vec<_> = counts.iter().filter(|it| it.0 > 0).map(counted).collect();
        if counts.is_empty() { "the guards alone".into() } else { counts.join(", ") }
    }
}
