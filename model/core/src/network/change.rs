//! Whether an action can change the state, as far as its text shows.

use super::{Move, Network, Part};
use crate::program::{Data, Exit, Program, Statement};
use crate::term::{Term, Terms};

/// Bounds on where something can change the places or the data.
#[derive(Clone, Copy)]
pub struct Change {
    /// Where it can.
    pub surely: Term,
    /// Where it is not known that it cannot.
    pub possibly: Term,
}

impl Network {
    /// Where `action`, if it is enabled, keeps the state from being a deadlock.
    pub fn change(&self, program: &mut Program, action: usize) -> Change {
        let action = &self.actions[action];
        if !self.strict {
            return Change { surely: Term::TRUE, possibly: Term::TRUE };
        }
        let mut all = Change { surely: Term::FALSE, possibly: Term::FALSE };
        for role in &action.roles {
            for made in self.moves(role) {
                let part = &self.parts[role.part];
                let is_plain = action.transfer.is_none() && part.internal.is_empty();
                let exact = if is_plain { exactly(program, part, made) } else { None };
                let terms = &mut program.terms;
                let surely = exact.unwrap_or_else(|| terms.bool(leaves_a_place(part, made)));
                let enabled = made.enabled(terms);
                let [surely, possibly] =
                    [surely, exact.unwrap_or(Term::TRUE)].map(|it| terms.and(enabled, it));
                all.surely = terms.or(all.surely, surely);
                all.possibly = terms.or(all.possibly, possibly);
            }
        }
        let may_pass_data = action.transfer.is_some() && action.roles.iter().all(|it| it.optional);
        Change { possibly: if may_pass_data { Term::TRUE } else { all.possibly }, ..all }
    }
}

/// Whether `made` unmarks a place that is not marked again within the step.
fn leaves_a_place(part: &Part, made: &Move) -> bool {
    let is_marked = |place| part.internal.iter().chain([made]).any(|it| it.to.contains(place));
    !made.from.iter().all(is_marked)
}

/// Where `made` changes something, unless it takes running its effect to tell.
fn exactly(program: &mut Program, part: &Part, made: &Move) -> Option<Term> {
    if leaves_a_place(part, made) {
        return Some(Term::TRUE);
    }
    let mut assignments = vec![];
    if let Some(effect) = made.effect {
        let [block] = &program[effect].body.as_ref()?.blocks[..] else { return None };
        let mut acts = block.statements.iter().filter(|it| !matches!(it, Statement::Check(_)));
        match (acts.next(), acts.next(), block.exit) {
            (None, _, Exit::Return) => {}
            (Some(Statement::Assign(all)), None, Exit::Return) => assignments.clone_from(all),
            _ => return None,
        }
    }
    let terms: &mut Terms = &mut program.terms;
    let is_data = |terms: &mut Terms, var| {
        let scalar = Data::Scalar(terms.var(var));
        part.data.iter().any(|it| it.1 == scalar)
    };
    assignments.iter().all(|it| is_data(terms, it.0)).then_some(())?;
    let entered = made.to.iter().filter(|it| !made.from.contains(it)).map(|&it| (it, Term::TRUE));
    let kept = entered.chain(assignments).fold(Term::TRUE, |all, (var, new)| {
        let old = terms.var(var);
        let same = terms.equal(old, new);
        terms.and(all, same)
    });
    Some(terms.not(kept))
}
