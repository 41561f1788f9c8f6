//! A network as an ordinary running claim, for the portfolio.

use tenon_core::network::Meaning;
use tenon_core::program::{Builder, Call, Exit, Procedure, Program, Statement};
use tenon_core::term::{Term, Type};

use crate::claim::{Claim, Harness, Linked, Problem};

/// The problem whose only claim has the whole step of `linked`. `lemma` must hold between steps.
pub fn unfold(mut program: Program, claim: &Claim, linked: &Linked, lemma: Term) -> Problem {
    let declared = program.terms.variable_count();
    let mut meaning = Meaning::new(&linked.network, &mut program, true);
    let (mut setup, step) = (meaning.set_up(), meaning.step());
    let mut body = Builder::default();
    // Only what a step checks is a target, so such a set-up becomes the first step.
    if linked.checks_set_up {
        let started = program.terms.declare("started", Type::BOOL);
        let is_started = program.terms.var(started);
        let later = body.branch(program.terms.not(is_started));
        body.call(Call::plain(setup));
        body.assign(started, Term::TRUE);
        body.finish(Exit::Return, later);
        setup = program.add_procedure(Procedure::with_body("setup", Builder::default().graph));
    }
    body.push(Statement::Assume(lemma));
    body.call(Call::plain(step));
    let step = program.add_procedure(Procedure::with_body("step", body.graph));
    let claim = Claim {
        proof: Harness { setup, step, repeats: true },
        real: None,
        goals: claim.goals.clone(),
        state: claim
            .state
            .iter()
            .copied()
            .chain(program.terms.variables().skip(declared))
            .collect(),
        interface: None,
        network: None,
        real_network: None,
        temporal: None,
    };
    Problem { program, claims: vec![claim] }
}
