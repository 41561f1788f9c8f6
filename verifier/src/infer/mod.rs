//! What the contracts of a composite's parts imply of the whole: its strongest postcondition, by
//! quantifier elimination, and its tightest time bounds.

mod eliminate;
mod oracle;
mod readable;

use num_bigint::BigInt;
use num_traits::One;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tenon_core::program::Data;
use tenon_core::term::{Term, Terms};

use crate::claim::{Claim, Interface, Problem};
use crate::encode::{Depth, Subject, Unrolling, unroll};
use eliminate::eliminate;
pub use oracle::Obstacle;
use oracle::Oracle;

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
    pub postcondition: Vec<Promise>,
    /// Whether nothing stronger follows. Floats, products and many cases may hide some of it.
    pub strongest: bool,
    /// The least time that a call takes.
    pub least_time: BigInt,
    /// The greatest, if there is one.
    pub greatest_time: Option<BigInt>,
}

/// That `then` holds where all of `when` does.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Promise {
    /// The conditions.
    pub when: Vec<Term>,
    /// What follows.
    pub then: Term,
}

impl Promise {
    fn term(&self, terms: &mut Terms) -> Term {
        let when = terms.all(self.when.iter().copied());
        terms.implies(when, self.then)
    }
}

/// Infers the contracts of the operation that `claim` is about.
pub fn infer(problem: &Problem, claim: &Claim) -> Result<Inference, Obstacle> {
    let interface = claim.interface.as_ref().ok_or(Obstacle::Limit("it is no composite"))?;
    let mut oracle = Oracle::default();
    let unrolling = oracle.unroll(problem, claim, interface)?;
    let terms = &mut oracle.solver.terms;
    let called = unrolling.violation(terms, &[interface.entered]);
    let returned = unrolling.completion(terms);
    if !oracle.is_possible(returned)? {
        return Err(Obstacle::Limit("the contracts allow no call that returns"));
    }

    let terms = &mut oracle.solver.terms;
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
    let (required, _) =
        eliminate(&mut oracle, &at_call, Term::TRUE, &[&before[..], &[called]].concat())?;
    let terms = &mut oracle.solver.terms;
    let required: Vec<_> = required.iter().map(|promise| promise.term(terms)).collect();
    let context = terms.all(required);
    let formulas = [before, after, vec![returned]].concat();
    let (promises, strongest) = eliminate(&mut oracle, &at_call, context, &formulas)?;
    let postcondition = readable::fewest(&mut oracle, context, promises)?;
    let (least_time, greatest_time) = oracle.time_bounds(returned, unrolling.results[0])?;
    let terms = oracle.solver.terms;
    Ok(Inference { terms, scalars, postcondition, strongest, least_time, greatest_time })
}

impl Oracle {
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
            let unrolling = unroll(&subject, depth, &mut self.solver.terms);
            let leaves = unrolling.incompleteness(&mut self.solver.terms);
            if !self.is_possible(leaves)? {
                return Ok(unrolling);
            }
        }
        Err(Obstacle::Limit("a loop needs an invariant"))
    }

    fn time_bounds(
        &mut self,
        runs: Term,
        duration: Term,
    ) -> Result<(BigInt, Option<BigInt>), Obstacle> {
        let never: BigInt = BigInt::one() << 128_u32;
        let least = self.least(&never, |oracle, limit| {
            let short = oracle.solver.terms.le(duration, limit);
            let formula = oracle.solver.terms.and(runs, short);
            oracle.is_possible(formula)
        })?;
        let greatest = self.least(&never, |oracle, limit| {
            let short = oracle.solver.terms.le(duration, limit);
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
            let limit = self.solver.terms.int(number.clone());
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
