//! Closes a running component into the program that the engines check.

use tenon_core::program::{Builder, Call, ClauseId, ProcedureId, Statement};
use tenon_core::source::{Origin, Place};
use tenon_core::system::Component;
use tenon_core::term::{Term, Terms, Type, Var};

use super::harness::Drafted;
use super::link::{Linker, Policy};
use crate::claim::Harness;
use crate::reach::{self, Follow};

/// Assumptions are sane if they allow a run of this many steps.
pub const SANE_STEPS: usize = 64;

impl Linker<'_> {
    /// The claim about all runs of `component`.
    pub(super) fn running_claim<'c>(
        &mut self,
        component: &'c Component,
        step: ProcedureId,
    ) -> Drafted<'c> {
        let setup = self.initial_state(component, Policy::Unchecked);
        let mut body = Builder::default();
        let linked = self.link(step, Policy::Real);
        body.call(Call::plain(linked));
        let entered = self.first_assumption(linked).map(|origin| self.long_run(&mut body, origin));
        let proof = self.harness(setup, body, true);
        let mut draft = self.draft(component, proof);
        draft.claim.real = component
            .exact_step
            .map(|exact| Harness { step: self.link(exact, Policy::Real), ..proof });
        draft.claim.state = reach::written_by(
            &self.program,
            &[proof.setup, proof.step, draft.claim.real.unwrap_or(proof).step],
        );
        Drafted { entered, ..draft }
    }

    fn statements(&self, roots: &[ProcedureId]) -> Vec<&Statement> {
        let roots = roots.iter().flat_map(|&it| reach::body(&self.program, it));
        reach::statements(&reach::blocks(&self.program, roots, Follow::All)).collect()
    }

    fn first_assumption(&self, step: ProcedureId) -> Option<Origin> {
        let own = || self.program[step].origin.clone().unwrap_or(Place::default().into());
        self.statements(&[step]).into_iter().find_map(|statement| match *statement {
            Statement::Given(clause, _) => Some(self.program[clause].origin.clone()),
            Statement::Assume(condition) if condition != Term::TRUE => Some(own()),
            _ => None,
        })
    }

    /// Ends `body` with the sanity goal that a run can be long.
    fn long_run(&mut self, body: &mut Builder, origin: Origin) -> ClauseId {
        let (passed, shift) = passed(&mut self.program.terms);
        let text = format!("the assumptions allow a run of {SANE_STEPS} steps");
        let goal = self.sanity_goal("sanity:assumptions", &text, origin, passed);
        body.push(Statement::Check(goal));
        body.push(Statement::Assign(shift));
        goal
    }
}

/// That the steps so far are as many as [`SANE_STEPS`], with the moves of the registers that count them.
pub fn passed(terms: &mut Terms) -> (Term, Vec<(Var, Term)>) {
    let (mut passed, mut shift) = (Term::TRUE, vec![]);
    for _ in 1..SANE_STEPS {
        let later = terms.declare("passed", Type::BOOL);
        shift.push((later, std::mem::replace(&mut passed, terms.var(later))));
    }
    (passed, shift)
}
