//! The invariants of a network as sentences.

use tenon_lang::contract::Printer;
use tenon_verifier::{Invariant, InvariantKind, Invariants};

/// One line for each of `all`, and one for those that are left out.
pub fn lines(all: &Invariants) -> Vec<String> {
    let line = |it: &Invariant| {
        let kind = match it.kind {
            InvariantKind::Component => "component",
            InvariantKind::Linear => "linear",
            InvariantKind::Trap => "trap",
        };
        let alike =
            if it.alike > 0 { format!("  (and {} like it)", it.alike) } else { String::new() };
        format!("{kind:<9}  {}{alike}", text(all, it))
    };
    let untold = (all.untold > 0).then(|| format!("and {} more", all.untold));
    all.told.iter().map(line).chain(untold).collect()
}

/// What `invariant`, which is one of `all`, says.
pub fn text(all: &Invariants, invariant: &Invariant) -> String {
    let printer = Printer { terms: &all.terms, member: &|_, _| None };
    let written =
        |&it| printer.implication(&[], it, false).unwrap_or("(a condition on bits)".into());
    match &invariant.conjuncts.iter().map(written).collect::<Vec<_>>()[..] {
        [] => invariant.text.clone(),
        conjuncts => format!("{}: {}", invariant.text, conjuncts.join(" && ")),
    }
}
