//! What the contracts of a composite's parts imply of the whole: its strongest postcondition, by
//! quantifier elimination, and its tightest time bounds.

mod readable;

use num_bigint::BigInt;
use num_traits::One;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tenon_core::program::Data;
use tenon_core::term::{Term, Terms, Var};

use crate::Fault;
use crate::claim::{Claim, Interface, Problem};
use crate::encode::{Depth, Subject, Unrolling, unroll};
use crate::solver::{Answer, Assignment, Budget, Otherwise, Solver, project};

/// The work that one query may take.
const BUDGET: Budget = Budget(200_000_000);
/// A postcondition with more cases is of no use to a reader.
const MOST_CASES: usize = 400;
/// The most rounds of a loop that are unrolled.
const MOST_ROUNDS: u32 = 1024;

/// The contracts of one operation, as terms.
#[derive(Debug, Serialize, Deserialize)]
pub struct Inference {
    /// The arena. Each variable is named as a postcondition writes it.
    pub terms: Terms,
    /// The variables, as the user sees their values.
    pub scalars: Vec<Data>,
    /// The conjuncts of the postcondition, given what the operation requires.
    pub postcondition: Vec<Term>,
    /// Whether nothing stronger follows. Floats and products may hide some of what does.
    pub strongest: bool,
    /// The least time that a call takes.
    pub least_time: BigInt,
    /// The greatest, if there is one.
    pub greatest_time: Option<BigInt>,
}

/// Why nothing is inferred.
pub enum Obstacle {
    /// A limit, as a sentence.
    Limit(&'static str),
    /// An internal error.
    Fault(Fault),
}

/// Infers the contracts of the operation that `claim` is about.
pub fn infer(problem: &Problem, claim: &Claim) -> Result<Inference, Obstacle> {
    let interface = claim.interface.as_ref().ok_or(Obstacle::Limit("it is no composite"))?;
    let mut oracle = Oracle(Solver::default());
    let unrolling = oracle.unroll(problem, claim, interface)?;
    let terms = &mut oracle.0.terms;
    let called = unrolling.violation(terms, &[interface.entered]);
    let returned = unrolling.completion(terms);
    if !oracle.is_possible(returned)? {
        return Err(Obstacle::Limit("the contracts allow no call that returns"));
    }

    let terms = &mut oracle.0.terms;
    let (mut at_call, mut scalars) = (FxHashMap::default(), vec![]);
    let (mut before, mut after) = (vec![], vec![]);
    for (observed, &result) in interface.scalars.iter().zip(&unrolling.results[1..]) {
        let var = terms.declare(&observed.name, observed.ty.clone());
        let term = terms.var(var);
        at_call.insert(var, observed.at_call);
        scalars.push(observed.data.map(&mut |_| term));
        let binding = terms.equal(term, result);
        if observed.at_call { &mut before } else { &mut after }.push(binding);
    }
    let (required, _) = oracle.eliminate(&[&before[..], &[called]].concat(), &at_call)?;
    let (cases, strongest) =
        oracle.eliminate(&[before, vec![returned], after].concat(), &at_call)?;
    let context = disjunction(&mut oracle.0.terms, &required);
    let postcondition = readable::conjuncts(&mut oracle, context, cases, &at_call)?;
    let (least_time, greatest_time) = oracle.time_bounds(returned, unrolling.results[0])?;
    let terms = oracle.0.terms;
    Ok(Inference { terms, scalars, postcondition, strongest, least_time, greatest_time })
}

fn disjunction(terms: &mut Terms, cases: &[Vec<Term>]) -> Term {
    let cases: Vec<_> = cases.iter().map(|case| terms.all(case.iter().copied())).collect();
    terms.any(cases)
}

/// A solver that must answer.
struct Oracle(Solver);

impl Oracle {
    fn model(&mut self, formula: Term) -> Result<Option<Assignment>, Obstacle> {
        match self.0.check(formula, BUDGET).map_err(Obstacle::Fault)? {
            Answer::Satisfiable(model) => Ok(Some(model)),
            Answer::Unsatisfiable => Ok(None),
            Answer::Unknown => Err(Obstacle::Limit("the solver gave up")),
        }
    }

    fn is_possible(&mut self, formula: Term) -> Result<bool, Obstacle> {
        Ok(self.model(formula)?.is_some())
    }

    fn entails(&mut self, premises: &[Term], conclusion: Term) -> Result<bool, Obstacle> {
        let denied = self.0.terms.not(conclusion);
        let formula = self.0.terms.all(premises.iter().copied().chain([denied]));
        Ok(!self.is_possible(formula)?)
    }

    /// All runs of the operation. The results are the duration, then the scalars.
    fn unroll(
        &mut self,
        problem: &Problem,
        claim: &Claim,
        interface: &Interface,
    ) -> Result<Unrolling, Obstacle> {
        let scalars = interface.scalars.iter().flat_map(|it| it.data.leaves());
        let subject = Subject {
            program: &problem.program,
            harness: claim.proof,
            goals: &[interface.entered],
            excluded: &[],
            results: &[interface.duration].into_iter().chain(scalars).collect::<Vec<_>>(),
        };
        for rounds in (0..=MOST_ROUNDS.ilog2()).map(|power| 1 << power) {
            let depth = Depth { steps: 1, rounds, statements: 1 << 20 };
            let unrolling = unroll(&subject, depth, &mut self.0.terms);
            let leaves = unrolling.incompleteness(&mut self.0.terms);
            if !self.is_possible(leaves)? {
                return Ok(unrolling);
            }
        }
        Err(Obstacle::Limit("a loop needs an invariant"))
    }

    /// The conjunction of `formulas` over `kept` alone, in cases, and whether that is exact.
    fn eliminate(
        &mut self,
        formulas: &[Term],
        kept: &FxHashMap<Var, bool>,
    ) -> Result<(Vec<Vec<Term>>, bool), Obstacle> {
        let formulas = self.0.over_integers(formulas);
        let mut uncovered = self.0.terms.all(formulas.iter().copied());
        let (mut cases, mut exact) = (vec![], true);
        while let Some(model) = self.model(uncovered)? {
            if cases.len() == MOST_CASES {
                return Err(Obstacle::Limit("the postcondition has too many cases to be read"));
            }
            let (terms, is_kept) = (&mut self.0.terms, |var| kept.contains_key(&var));
            let case = project(terms, &formulas, &model, &is_kept, Otherwise::Forget);
            let covered = terms.all(case.literals.iter().copied());
            let elsewhere = terms.not(covered);
            uncovered = terms.and(uncovered, elsewhere);
            exact &= case.exact;
            cases.push(case.literals);
        }
        Ok((cases, exact))
    }

    fn time_bounds(
        &mut self,
        runs: Term,
        duration: Term,
    ) -> Result<(BigInt, Option<BigInt>), Obstacle> {
        let never: BigInt = BigInt::one() << 128_u32;
        let least = self.least(&never, |oracle, limit| {
            let short = oracle.0.terms.le(duration, limit);
            let formula = oracle.0.terms.and(runs, short);
            oracle.is_possible(formula)
        })?;
        let greatest = self.least(&never, |oracle, limit| {
            let short = oracle.0.terms.le(duration, limit);
            oracle.entails(&[runs], short)
        })?;
        Ok((least.unwrap_or(never), greatest))
    }

    /// The least natural number up to `most` that `suffices`; each greater one must suffice too.
    fn least(
        &mut self,
        most: &BigInt,
        suffices: impl Fn(&mut Self, Term) -> Result<bool, Obstacle>,
    ) -> Result<Option<BigInt>, Obstacle> {
        let mut suffices = |number: &BigInt| {
            let limit = self.0.terms.int(number.clone());
            suffices(self, limit)
        };
        if !suffices(most)? {
            return Ok(None);
        }
        let (mut low, mut high) = (BigInt::ZERO, most.clone());
        while low < high {
            let probe: BigInt = ((&low + &high) / 2_u32).min(&low * 4 + 15);
            if suffices(&probe)? { high = probe } else { low = probe + 1 }
        }
        Ok(Some(low))
    }
}
