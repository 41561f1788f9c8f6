//! Component invariants: what holds of one part's places and data, whatever its partners do.

use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::program::{ClauseId, Program};
use tenon_core::term::{Op, Term, Terms, Var};

use super::proof;
use super::shapes::{Change, Member, Shape, Shaper};
use crate::Fault;
use crate::check::Proof;
use crate::claim::Linked;
use crate::solver::{Answer, Budget, Solver, Substitution, Work, copy};

/// The limit on one query about a move.
pub const MOVE_BUDGET: Budget = Budget(200_000);

/// Terms of a program that hold in every state between steps.
#[derive(Default)]
pub struct Lemmas(Vec<Term>);

impl Lemmas {
    /// The terms.
    pub fn terms(&self) -> &[Term] {
        &self.0
    }
}

/// What follows from the invariants of the parts.
pub struct Local {
    /// Those of them that are about what guards and the network's invariants read.
    pub lemmas: Lemmas,
    /// The checks in effects and transfers that never fail.
    pub safe: FxHashSet<ClauseId>,
    /// The proof of each of these.
    pub proof: Proof,
}

impl Change {
    /// What states a term over the variables of `shape` of the state after this change.
    pub fn after(&self, shape: &Shape) -> Substitution {
        Substitution::new(shape.variables.iter().copied().zip(self.next.iter().copied()))
    }
}

impl Shape {
    /// Where the change at this position is made, from a state that meets `invariant`.
    pub fn before(&self, terms: &mut Terms, change: usize, invariant: Term) -> Term {
        match change {
            0 => Term::TRUE,
            _ => terms.all([self.known, invariant, self.changes[change].enabled]),
        }
    }
}

/// Checks the invariant that `propose` gives for each shape of part, move by move.
pub fn local_invariants(
    program: &mut Program,
    linked: &Linked,
    allowance: Work,
    mut propose: impl FnMut(&mut Solver, &Shape) -> Result<Option<Term>, Fault>,
) -> Result<Local, Fault> {
    let (network, mut solver) = (&linked.network, Solver::default());
    let Shaper { shapes, mut uncovered, .. } =
        Shaper::run(program, network, &mut solver.terms, allowance);
    let observed = if shapes.is_empty() { FxHashSet::default() } else { observed(program, linked) };
    let (mut lemmas, mut safe) = (vec![], FxHashSet::default());
    for (shape, members) in &shapes {
        let invariant = propose(&mut solver, shape)?;
        let Some(passed) = invariant.map(|it| check(&mut solver, shape, it)).transpose()?.flatten()
        else {
            uncovered.extend(members.iter().flat_map(|it| &it.checks));
            continue;
        };
        let conjuncts = solver.terms.flatten(Op::And, invariant.unwrap_or(Term::TRUE));
        for Member { variables, checks } in members {
            for (&check, &passed) in checks.iter().zip(&passed) {
                if passed { &mut safe } else { &mut uncovered }.insert(check);
            }
            let own = shape.variables.iter().filter_map(|&it| solver.terms.variable_of(it));
            let own: FxHashMap<_, _> = own.zip(variables.iter().copied()).collect();
            for &conjunct in conjuncts.iter().filter(|&&it| it != Term::TRUE) {
                if solver
                    .terms
                    .variables_in([conjunct])
                    .iter()
                    .all(|it| observed.contains(&own[it]))
                {
                    lemmas.push(copy(&solver.terms, conjunct, &mut program.terms, |terms, it| {
                        terms.var(own[&it])
                    }));
                }
            }
        }
    }
    uncovered.extend(network.clauses());
    safe.retain(|it| !uncovered.contains(it));
    Ok(Local { lemmas: Lemmas(lemmas), safe, proof: proof(linked, vec![]) })
}

/// Whether each check of `shape` is safe, unless the solver cannot confirm `invariant`.
fn check(solver: &mut Solver, shape: &Shape, invariant: Term) -> Result<Option<Vec<bool>>, Fault> {
    let rejected = || Err(Fault("an invariant of a part failed its re-check".into()));
    let read = solver.terms.variables_in([invariant]);
    if !read.into_iter().all(|it| shape.variables.contains(&solver.terms.var(it))) {
        return rejected();
    }
    let mut passed = vec![];
    for (at, change) in shape.changes.iter().enumerate() {
        let terms = &mut solver.terms;
        let (before, kept) =
            (shape.before(terms, at, invariant), change.after(shape).apply(terms, invariant));
        let lost = terms.not(kept);
        let mut ask = |bad| {
            let formula = solver.terms.and(before, bad);
            solver.check(formula, MOVE_BUDGET)
        };
        match ask(lost)? {
            Answer::Satisfiable(_) => return rejected(),
            Answer::Unknown => return Ok(None),
            Answer::Unsatisfiable => {}
        }
        for &failure in &change.failures {
            passed.push(matches!(ask(failure)?, Answer::Unsatisfiable));
        }
    }
    Ok(Some(passed))
}

/// The places, and the variables of guards and invariants. Lemmas about others only slow solvers.
fn observed(program: &Program, linked: &Linked) -> FxHashSet<Var> {
    let network = &linked.network;
    let moves = network.parts.iter().flat_map(|part| part.later_moves()).filter_map(|it| it.guard);
    let actions = network.actions.iter().flat_map(|it| [it.guard, it.unless]);
    let invariants = network.invariants.iter().map(|&it| program[it].condition);
    let read = program.terms.variables_in(moves.chain(actions).chain(invariants));
    network.parts.iter().flat_map(|part| &part.places).copied().chain(read).collect()
}
