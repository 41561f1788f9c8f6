//! How each guarantee of a design is to be proved.

use tenon_core::program::{Clause, ClauseId, Standing};
use tenon_core::source::Place;
use tenon_core::temporal::{Demand, Method, Premise, Watch};
use tenon_core::term::Term;
use tenon_lang::syntax::did_you_mean;

use super::{Split, Watches};
use crate::document::{Design, Property, Table};
use crate::edit::place;
use crate::elaborate::output::Output;

/// The guarantees of one design or instance.
pub struct Promises<'a> {
    pub design: (&'a str, &'a Design),
    pub promised: &'a Table<Split>,
    /// The watches of its assumptions.
    pub assumptions: &'a [usize],
    /// The contracts that `needs` may name.
    pub known: &'a Table<Split>,
    pub is_abstract: bool,
    /// Whether its proofs can use what `needs` names.
    pub heeds_needs: bool,
}

impl Promises<'_> {
    /// Their clauses, each with how it is to be proved.
    pub fn goals(&self, out: &mut Output, watches: &Watches) -> Vec<(usize, Method)> {
        let ((design_name, design), mut goals) = (self.design, vec![]);
        let place = place::design(design_name).child("guarantees");
        for ((name, property), split) in design.guarantees.iter().zip(self.promised.values()) {
            let mut premises = stated(out, property, &place.child(name), self.known);
            if self.is_abstract && property.needs.is_empty() {
                let strict = |&watch| Premise { watch, delayed: false };
                premises = self.assumptions.iter().map(strict).collect();
            }
            for &watch in &split.clauses {
                let Watch { clause, demand, .. } = &watches.all[watch];
                let mut premises = premises.clone();
                premises.retain(|it| {
                    demand.is_liveness() || !watches.all[it.watch].demand.is_liveness()
                });
                let method = match demand {
                    Demand::Reach(_) => Method::Whole,
                    _ if self.is_abstract => {
                        Method::Granted(granting(out, *clause, design_name), premises)
                    }
                    _ if self.heeds_needs && !property.needs.is_empty() => Method::Stated(premises),
                    _ => Method::Any,
                };
                goals.push((watch, method));
            }
        }
        goals
    }
}

/// The premises that the guarantee at `place` is stated to need, among the contracts that are `known`.
fn stated(
    out: &mut Output,
    property: &Property,
    place: &Place,
    known: &Table<Split>,
) -> Vec<Premise> {
    let mut premises = vec![];
    for (at, text) in property.needs.iter().enumerate() {
        let earlier = text.trim().strip_prefix("prev(").and_then(|it| it.strip_suffix(')'));
        let (name, delayed) = (earlier.unwrap_or(text).trim(), earlier.is_some());
        match known.get(name) {
            Some(split) => {
                premises.extend(split.clauses.iter().map(|&watch| Premise { watch, delayed }))
            }
            None => {
                let message = format!(
                    "`{name}` is no contract that this one may use{}",
                    did_you_mean(name, known.keys())
                );
                out.error(&place.child("needs").child(at), message);
            }
        }
    }
    premises
}

/// The open clause that the abstract `design` keeps its guarantee `clause`.
fn granting(out: &mut Output, clause: ClauseId, design: &str) -> ClauseId {
    let clause = out.program[clause].clone();
    let text = format!("{design} has no implementation, and guarantees {}", clause.text);
    out.program.add_clause(Clause {
        standing: Standing::Open,
        text,
        condition: Term::TRUE,
        ..clause
    })
}
