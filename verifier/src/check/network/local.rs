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
pub struct Lemmas {
    observed: Vec<Term>,
    examples: Vec<(Vec<usize>, Vec<Term>)>,
}

impl Lemmas {
    /// Those that are about what guards and the network's invariants read.
    pub fn terms(&self) -> &[Term] {
        &self.observed
    }

    /// For each set of like parts, their positions and all that holds of the first.
    pub fn examples(&self) -> &[(Vec<usize>, Vec<Term>)] {
        &self.examples
    }
}

/// What follows from the invariants of the parts.
pub struct Local {
    /// The invariants.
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
        let enabled = self.changes[change].enabled;
        if change == 0 && self.sides.is_empty() {
            enabled
        } else {
            terms.all([self.known, invariant, enabled])
        }
    }
}

/// The shapes whose invariants the one at `at` must keep, each with what states a term about that
/// shape over the variables of this one.
pub fn sides(shapes: &[&Shape], at: usize) -> Vec<(usize, Substitution)> {
    if shapes[at].sides.is_empty() {
        return vec![(at, Substitution::default())];
    }
    let mut own = shapes[at].variables.iter().copied();
    let side =
        |&it: &usize| (it, Substitution::new(shapes[it].variables.iter().copied().zip(&mut own)));
    shapes[at].sides.iter().map(side).collect()
}

/// Checks the invariants that `propose` gives for the shapes, change by change. A shape that gets
/// none has its checks left alone, and that of a transfer is made of those of its sides.
pub fn local_invariants(
    program: &mut Program,
    linked: &Linked,
    allowance: Work,
    propose: impl FnOnce(&mut Solver, &[&Shape]) -> Result<Vec<Option<Term>>, Fault>,
) -> Result<Local, Fault> {
    let (network, mut solver) = (&linked.network, Solver::default());
    let Shaper { shapes: all, mut uncovered, .. } =
        Shaper::run(program, network, &mut solver.terms, allowance);
    let shapes: Vec<_> = all.keys().collect();
    let mut invariants = propose(&mut solver, &shapes)?;
    while let Some(at) = unconfirmed(&mut solver, &shapes, &invariants)? {
        sides(&shapes, at).into_iter().for_each(|it| invariants[it.0] = None);
    }
    let observed = if shapes.is_empty() { FxHashSet::default() } else { observed(program, linked) };
    let (mut lemmas, mut safe) = (Lemmas::default(), FxHashSet::default());
    for (at, (shape, members)) in all.iter().enumerate() {
        if invariants[at].is_none() {
            uncovered.extend(members.iter().flat_map(|it| &it.checks));
            continue;
        }
        let invariant = assembled(&mut solver.terms, &shapes, at, &invariants);
        let passed = passed(&mut solver, shape, invariant)?;
        for (&check, &passed) in members.iter().flat_map(|it| it.checks.iter().zip(&passed)) {
            if passed { &mut safe } else { &mut uncovered }.insert(check);
        }
        let mut conjuncts = solver.terms.flatten(Op::And, invariant);
        conjuncts.retain(|&it| it != Term::TRUE);
        let parts: Vec<_> = members.iter().filter_map(|it| it.part).collect();
        for (Member { variables, .. }, number) in members.iter().zip(0..parts.len()) {
            let own = shape.variables.iter().filter_map(|&it| solver.terms.variable_of(it));
            let own: FxHashMap<_, _> = own.zip(variables.iter().copied()).collect();
            let mut stated = |&it: &Term| {
                copy(&solver.terms, it, &mut program.terms, |terms, it| terms.var(own[&it]))
            };
            let is_observed = |it: &&Term| {
                solver.terms.variables_in([**it]).iter().all(|it| observed.contains(&own[it]))
            };
            lemmas.observed.extend(conjuncts.iter().filter(is_observed).map(&mut stated));
            if number == 0 {
                lemmas.examples.push((parts.clone(), conjuncts.iter().map(stated).collect()));
            }
        }
    }
    uncovered.extend(network.clauses());
    safe.retain(|it| !uncovered.contains(it));
    Ok(Local { lemmas, safe, proof: proof(linked, vec![]) })
}

/// The invariant of the shape at `at`.
fn assembled(terms: &mut Terms, shapes: &[&Shape], at: usize, invariants: &[Option<Term>]) -> Term {
    sides(shapes, at).into_iter().fold(Term::TRUE, |all, (side, mut renaming)| {
        let invariant = renaming.apply(terms, invariants[side].unwrap_or(Term::TRUE));
        terms.and(all, invariant)
    })
}

/// The position of a shape of which the solver cannot tell whether it keeps its invariant.
fn unconfirmed(
    solver: &mut Solver,
    shapes: &[&Shape],
    invariants: &[Option<Term>],
) -> Result<Option<usize>, Fault> {
    let rejected = || Err(Fault("an invariant of a part failed its re-check".into()));
    for (position, shape) in shapes.iter().enumerate() {
        let invariant = assembled(&mut solver.terms, shapes, position, invariants);
        let read = solver.terms.variables_in([invariant]);
        if !read.into_iter().all(|it| shape.variables.contains(&solver.terms.var(it))) {
            return rejected();
        }
        for (at, change) in shape.changes.iter().enumerate().filter(|_| invariant != Term::TRUE) {
            let terms = &mut solver.terms;
            let (before, kept) =
                (shape.before(terms, at, invariant), change.after(shape).apply(terms, invariant));
            let lost = terms.not(kept);
            let formula = terms.and(before, lost);
            match solver.check(formula, MOVE_BUDGET)? {
                Answer::Satisfiable(_) => return rejected(),
                Answer::Unknown => return Ok(Some(position)),
                Answer::Unsatisfiable => {}
            }
        }
    }
    Ok(None)
}

/// Whether each check of `shape` is safe where `invariant` holds.
fn passed(solver: &mut Solver, shape: &Shape, invariant: Term) -> Result<Vec<bool>, Fault> {
    let mut passed = vec![];
    for (at, change) in shape.changes.iter().enumerate() {
        let before = shape.before(&mut solver.terms, at, invariant);
        for &failure in &change.failures {
            let formula = solver.terms.and(before, failure);
            passed.push(matches!(solver.check(formula, MOVE_BUDGET)?, Answer::Unsatisfiable));
        }
    }
    Ok(passed)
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
