//! The claim about a component with temporal contracts.

use tenon_core::program::{
    Builder, Call, Clause, ClauseId, Kind, Procedure, Sense, Standing, Statement,
};
use tenon_core::source::Origin;
use tenon_core::system::Component;
use tenon_core::temporal::{Behaviour, Demand, Method, Temporal, Watch};
use tenon_core::term::{Term, Var};

use super::harness::Drafted;
use super::link::{Linker, Policy};
use super::running::{SANE_STEPS, passed};
use crate::claim::{Claim, Harness};
use crate::reach::{self, Follow};
use crate::solver::in_bits;

impl Linker<'_> {
    /// The claim about the goals of `temporal`.
    pub(super) fn temporal_claim<'c>(
        &mut self,
        component: &'c Component,
        temporal: &Temporal,
    ) -> Drafted<'c> {
        let mut temporal = temporal.clone();
        let real = self.linked(temporal.real, Policy::Real);
        let proof = self.linked(temporal.behaviour, Policy::Proof);
        let is_exact =
            temporal.real == temporal.behaviour && !self.has_inexact(&[proof.setup, proof.step]);
        let returning = self.linked(temporal.behaviour, Policy::Real).step;
        let returns = self.terminations(&[returning]);
        (temporal.real, temporal.behaviour) = (real, if is_exact { real } else { proof });
        for watch in &mut temporal.watches {
            self.restate_in_bits(watch);
        }

        let Behaviour { setup, step } = temporal.behaviour;
        let proof = Harness { setup, step, repeats: true };
        let mut draft = self.draft(component, proof);
        draft.claim.goals.retain(|_| temporal.owns_checks);
        let watched = temporal.goals.iter().map(|it| temporal.watches[it.0].clause);
        let goals: Vec<_> = watched.chain(draft.claim.goals).collect();
        let waits = |&it: &ClauseId| {
            self.program[it].sense == Sense::Recurring || self.program[it].kind == Kind::Deadlock
        };
        if !goals.iter().any(|it| self.program[*it].sense == Sense::Recurring) {
            for list in [&mut temporal.premises, &mut temporal.environment] {
                list.retain(|&it| !temporal.watches[it].demand.is_liveness());
            }
        }
        if goals.iter().any(waits) && !returns.is_empty() {
            let relying = self.relying(temporal.behaviour, &returns);
            temporal.real = if is_exact { relying } else { real };
            temporal.behaviour = relying;
            draft.premises.extend(returns);
        }
        let assumes = draft.premises.iter().find(|&&it| {
            self.program[it].standing == Standing::Open && self.program[it].condition != Term::TRUE
        });
        let listed = temporal
            .environment
            .first()
            .filter(|_| temporal.may_be_empty)
            .map(|&it| &temporal.watches[it].clause);
        let origin = listed.or(assumes).map(|&it| self.program[it].origin.clone());
        let entered = origin.map(|origin| self.long_run_watch(&mut temporal, origin));
        let live: Vec<_> = goals
            .iter()
            .copied()
            .filter(|&it| self.program[it].sense == Sense::Recurring)
            .collect();
        let endless = live.first().and_then(|&it| self.endless_run_watch(&mut temporal, it));
        let sanity = live.into_iter().filter_map(|it| Some((it, endless?))).collect();

        let assumed = temporal.premises.iter().chain(&temporal.environment);
        draft.premises.extend(assumed.map(|&it| temporal.watches[it].clause));
        for (_, method) in &temporal.goals {
            if let Method::Granted(open, premises) = method {
                draft.premises.extend(
                    premises.iter().map(|it| temporal.watches[it.watch].clause).chain([*open]),
                );
            }
        }
        draft
            .premises
            .extend(goals.iter().filter(|&&it| self.program[it].standing == Standing::Essential));
        let real = Some(Harness { setup: real.setup, step: real.step, repeats: true });
        let goals = goals.into_iter().chain(entered).chain(endless).collect();
        let claim = Claim { goals, real, temporal: Some(temporal), ..Claim::of(proof) };
        Drafted { claim, entered, sanity, ..draft }
    }

    fn linked(&mut self, Behaviour { setup, step }: Behaviour, policy: Policy) -> Behaviour {
        Behaviour { setup: self.link(setup, policy), step: self.link(step, policy) }
    }

    fn relying(&mut self, behaviour: Behaviour, clauses: &[ClauseId]) -> Behaviour {
        let mut body = Builder::default();
        clauses.iter().for_each(|&it| body.push(Statement::Rely(it)));
        body.call(Call::plain(behaviour.setup));
        Behaviour {
            setup: self.program.add_procedure(Procedure::with_body("setup", body.graph)),
            ..behaviour
        }
    }

    /// Contracts compare signals as integers, which would keep a circuit from the SAT solver.
    fn restate_in_bits(&mut self, watch: &mut Watch) {
        let mut restate = |term| in_bits(&mut self.program.terms, term);
        watch.demand = watch.demand.map(&mut restate);
        watch.moves.iter_mut().for_each(|it| it.1 = restate(it.1));
    }

    /// Adds the goal that the environment allows a long run.
    fn long_run_watch(&mut self, temporal: &mut Temporal, origin: Origin) -> ClauseId {
        let (is_long, shift) = passed(&mut self.program.terms);
        let text = format!("the assumptions allow a run of {SANE_STEPS} steps");
        let clause = Clause::new(Kind::Sanity, "sanity:assumptions", text, origin, Term::TRUE);
        self.sanity_watch(temporal, clause, Demand::Reach(is_long), shift)
    }

    /// Adds the goal that there is an endless fair run for `goal` to be about, if that is in doubt.
    fn endless_run_watch(&mut self, temporal: &mut Temporal, goal: ClauseId) -> Option<ClauseId> {
        let mut assumed = temporal.environment.iter().map(|&it| &temporal.watches[it]);
        let doubted = assumed.find(|it| temporal.may_be_empty && it.demand.is_liveness());
        let doubted = doubted.map(|it| it.clause).or(temporal.may_stop.then_some(goal))?;
        let (text, origin) =
            ("the assumptions allow an endless fair run", self.program[doubted].origin.clone());
        let clause = Clause::new(Kind::Sanity, "sanity:liveness", text, origin, Term::TRUE);
        let never = Demand::Live { given: vec![], then: Term::FALSE };
        Some(self.sanity_watch(
            temporal,
            Clause { sense: Sense::Recurring, ..clause },
            never,
            vec![],
        ))
    }

    fn sanity_watch(
        &mut self,
        temporal: &mut Temporal,
        clause: Clause,
        demand: Demand,
        moves: Vec<(Var, Term)>,
    ) -> ClauseId {
        let clause = self.program.add_clause(clause);
        temporal.goals.push((temporal.watches.len(), Method::Whole));
        temporal.watches.push(Watch { clause, owner: temporal.owner.clone(), demand, moves });
        clause
    }

    /// For each operation of an instance that `roots` call and that may not return, the open clause that it does.
    pub(super) fn terminations(
        &mut self,
        roots: &[tenon_core::program::ProcedureId],
    ) -> Vec<ClauseId> {
        let program = &self.program;
        let own = reach::blocks(
            program,
            roots.iter().flat_map(|&it| reach::body(program, it)),
            Follow::Own,
        );
        let calls = reach::statements(&own).filter_map(|it| match it {
            Statement::Call(call) => {
                Some((call.instance.as_ref()?, call.origin.as_ref()?, call.callee))
            }
            _ => None,
        });
        let doubtful = calls.filter(|it| super::network::may_not_return(program, it.2));
        let clause = |(instance, origin, _): (&String, &Origin, _)| {
            let text = format!("each call of `{instance}` returns");
            Clause {
                standing: Standing::Open,
                ..Clause::new(Kind::Contract, "returns", text, origin.clone(), Term::TRUE)
            }
        };
        let clauses: Vec<_> = doubtful.map(clause).collect();
        clauses.into_iter().map(|it| self.program.add_clause(it)).collect()
    }
}
