//! Hands each ACSL clause to the declaration or statement that it stands before.

use super::{Checker, Fault, Result};
use crate::c::text::{Clause, tokens};
use crate::c::tree::{Annotations, Contract, ObjectId, Stmt};

impl Checker {
    /// Takes those of the clauses before `offset` that are `wanted`.
    pub(super) fn claim(&mut self, offset: usize, wanted: impl Fn(&Clause) -> bool) -> Annotations {
        let here = self.annotations.get_mut(&offset).filter(|_| self.site.is_none());
        let clauses: Vec<_> =
            here.into_iter().flat_map(|it| it.extract_if(.., |it| wanted(it))).collect();
        let mut annotations = Annotations::default();
        for clause in &clauses {
            let mut previous = "";
            for word in tokens(&clause.annotation.text) {
                for name in [word.text.to_owned(), format!("{previous} {}", word.text)] {
                    annotations.names.extend(self.lookup(&name).cloned().map(|it| (name, it)));
                }
                previous = word.text;
            }
        }
        Annotations { clauses, ..annotations }
    }

    /// As [`Checker::claim`], for the function that is being read.
    pub(super) fn claim_in_body(
        &mut self,
        offset: usize,
        wanted: impl Fn(&Clause) -> bool,
    ) -> Annotations {
        let annotations = self.claim(offset, wanted);
        self.body
            .annotations
            .extend((!annotations.clauses.is_empty()).then(|| annotations.clone()));
        annotations
    }

    /// Adds the assertions and costs before `offset` to `list`.
    pub(super) fn annotated(&mut self, offset: usize, list: &mut Vec<Stmt>) {
        let annotations = self.claim_in_body(offset, |it| {
            matches!(&*it.annotation.keyword, "assert" | "check" | "cost")
        });
        list.extend((!annotations.clauses.is_empty()).then_some(Stmt::Annotated(annotations)));
    }

    /// Gives `function` the contract before `offset`, and says whether there is one.
    pub(super) fn attach_contract(
        &mut self,
        function: ObjectId,
        offset: usize,
        parameters: Vec<String>,
    ) -> Result<bool> {
        let mut annotations = self.claim(offset, Clause::is_of_contract);
        annotations.names.retain(|name, _| !parameters.contains(name));
        let Some(first) = annotations.clauses.first() else { return Ok(false) };
        let object = &mut self.tree.objects[function];
        // A header may be included by several files, under several paths.
        let same = |earlier: &Contract| {
            let texts = |it: &Annotations| {
                it.clauses
                    .iter()
                    .map(|it| (it.annotation.keyword.clone(), it.annotation.text.clone()))
                    .collect::<Vec<_>>()
            };
            texts(&earlier.annotations) == texts(&annotations)
        };
        if !object.contract.as_ref().is_none_or(same) {
            return Err(misplaced(
                first,
                format!("`{}` has another contract already", object.name),
            ));
        }
        object.contract.get_or_insert(Contract { annotations, parameters });
        Ok(true)
    }

    pub(super) fn refuse_unclaimed_annotations(&self) -> Result<()> {
        let Some(clause) = self.annotations.values().flatten().next() else { return Ok(()) };
        let keyword = &clause.annotation.keyword;
        let place = match keyword {
            _ if clause.is_of_contract() => "a function",
            _ if keyword.starts_with("loop") => "a loop",
            _ => "a statement",
        };
        Err(misplaced(clause, format!("`{keyword}` is supported only just before {place}")))
    }
}

fn misplaced(clause: &Clause, message: String) -> Fault {
    Fault { diagnostic: clause.fault(message), unsupported: false }
}
