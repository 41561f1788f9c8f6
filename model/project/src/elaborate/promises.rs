//! What an operation requires and ensures.

use tenon_core::program::{Clause, ClauseId, Kind, Standing};
use tenon_core::source::Place;
use tenon_core::term::Term;
use tenon_lang::contract::{Lowered, Moment};

use super::names::Names;
use super::output::{Output, Text};
use super::ports::{InContract, Ports};
use super::reader::{Reader, Sight};
use super::state::{meaning, range_clause};
use super::timeless::timeless;
use super::types::Ty;
use crate::document::{Contract, Operation};

/// An operation, with all that its texts can name.
pub struct Site<'a> {
    pub name: &'a str,
    pub operation: &'a Operation,
    pub place: Place,
    pub names: &'a Names,
    pub ports: &'a Ports,
    /// That of its promises.
    pub standing: Standing,
}

impl Site<'_> {
    /// Lowers a text of this operation.
    pub fn read<T>(
        &self,
        out: &mut Output,
        sight: Sight,
        read: impl FnOnce(&mut Reader<'_>) -> T,
    ) -> T {
        read(&mut Reader::new(out, self.names, sight, &mut InContract(self.ports, self.names)))
    }

    /// The ranges of the inputs, then the declared conditions.
    pub fn requires(&self, out: &mut Output) -> Vec<ClauseId> {
        let mut clauses = vec![];
        for (name, port) in &self.ports.inputs {
            let is_sized = |_: &_, ty: &Ty, _| matches!(ty, Ty::Machine(_));
            let condition = port.ty.admits(out.terms(), &port.cell.data, is_sized);
            clauses.extend(range_clause(name, &port.ty, &port.cell.data, &port.place, condition));
        }
        for (name, text) in &self.operation.requires {
            let Some(text) = out.parse(text, &self.place.child("requires").child(name)) else {
                continue;
            };
            let Some(lowered) = self.read(out, Sight::Call, |it| it.condition(&text)) else {
                continue;
            };
            let condition = lowered.holds(out.terms());
            let clause = Clause::new(Kind::Contract, name, text.shown, text.place, condition);
            clauses.push(Clause { parts: lowered.parts, ..clause });
        }
        clauses.into_iter().map(|clause| out.program.add_clause(clause)).collect()
    }

    /// The contracts, then the ranges of the outputs. `timed` says whether costs are stated.
    pub fn ensures(&self, out: &mut Output, timed: bool) -> Vec<ClauseId> {
        let mut clauses = vec![];
        for (name, contract) in &self.operation.contracts {
            clauses.extend(self.contract(out, name, contract, timed).into_iter().flatten());
        }
        for (name, port) in &self.ports.outputs {
            let condition = port.ty.claim(out.terms(), &port.cell.data);
            let clause = range_clause(name, &port.ty, &port.cell.data, &port.place, condition);
            clauses.extend(clause.map(|clause| Clause { standing: self.standing, ..clause }));
        }
        clauses.into_iter().map(|clause| out.program.add_clause(clause)).collect()
    }

    fn contract(
        &self,
        out: &mut Output,
        name: &str,
        contract: &Contract,
        timed: bool,
    ) -> Option<Vec<Clause>> {
        let place = self.place.child("contracts").child(name);
        let pre_text = if contract.pre.trim().is_empty() { "true" } else { &contract.pre };
        let pre_text = out.parse(pre_text, &place.child("pre"));
        let pre = pre_text.as_ref().and_then(|text| self.precondition(out, text));
        let post_text = out.parse(&contract.post, &place.child("post"))?;
        let post = self.read(out, Sight::Return, |it| it.condition(&post_text))?;
        let (pre, text) = match (pre?, pre_text?.shown) {
            (pre, shown) if shown == "true" => (pre, post_text.shown),
            (pre, shown) => (pre, format!("if {shown} at the call, then {}", post_text.shown)),
        };
        let clause = |out: &mut Output, standing, defined, value| {
            let terms = out.terms();
            let defined = terms.implies(pre.value, defined);
            let (defined, value) =
                (terms.and(pre.defined, defined), terms.implies(pre.value, value));
            let condition = meaning(terms, &Lowered { value, defined, parts: vec![] }, standing);
            let only_before = pre.parts.iter().filter(|it| !post.parts.contains(it));
            let parts = only_before.chain(&post.parts).cloned().collect();
            let clause = Clause::new(Kind::Contract, name, &text, place.clone(), condition);
            Clause { standing, trigger: pre.value, parts, ..clause }
        };
        let clock = out.program.clock;
        let terms = out.terms();
        let others = if timed { post.value } else { timeless(terms, post.value, clock) };
        if others == post.value {
            return Some(vec![clause(out, self.standing, post.defined, post.value)]);
        }
        // With no cost to check it against, what the contract says of time is an assumption.
        let of_time = terms.implies(others, post.value);
        let mut assumed = clause(out, Standing::Open, post.defined, of_time);
        assumed.text = format!("no cost is stated, so the timing is assumed in: {text}");
        if others == Term::TRUE && post.defined == Term::TRUE {
            return Some(vec![assumed]);
        }
        assumed.name += ":timing";
        Some(vec![clause(out, Standing::Checked, post.defined, others), assumed])
    }

    fn precondition(&self, out: &mut Output, text: &Text) -> Option<Lowered<Term>> {
        let mut lowered = self.read(out, Sight::Return, |reader| {
            reader.read(text, Moment::Entry, |it, tree, id| it.truth(tree, id))
        })?;
        // A failure is shown at the return, where these names have other values.
        for (name, data) in &mut lowered.parts {
            let changes = self.ports.outputs.contains_key(name)
                || !out.snapshots_for(data.leaves()).is_empty();
            if changes && name != "preTime" {
                *name = format!("old({name})");
            }
        }
        Some(lowered)
    }
}
