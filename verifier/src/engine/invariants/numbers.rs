//! The bounds and the linear equations (Karr) that some numbers have met in all states so far.

use std::collections::BTreeMap;

use num_rational::BigRational;
use num_traits::{One, Zero};
use tenon_core::term::{Sort, Term, Terms};

use super::features::Stage;
use crate::engine::search::Cell;
use crate::solver::{Constraint, Linear, Relation, Work, rational};
use crate::system::System;

/// A bound that has been guessed wrongly this often is given up.
const MOST_GUESSES: u8 = 4;

/// That a measure, or its negation, is at most some threshold.
#[derive(Clone, Default)]
struct Bound {
    /// The position of the threshold; one past the last for no bound.
    threshold: usize,
    /// The fact, unless the threshold has moved since it was made.
    fact: Option<Term>,
    guesses: u8,
}

/// The guess about some measures.
pub struct Numbers {
    measures: Vec<(Term, Sort)>,
    unknowns: usize,
    thresholds: Vec<BigRational>,
    /// For each measure, above and below.
    bounds: Vec<[Bound; 2]>,
    /// Sums that have been zero, each with its fact once that is made; none before any state.
    equations: Option<Vec<(Linear, Option<Term>)>>,
}

impl Numbers {
    /// Before any state.
    pub fn new(system: &System, stage: &Stage) -> Self {
        Self {
            measures: stage.measures.iter().map(|&it| (it, system.terms.sort(it))).collect(),
            unknowns: stage.unknowns,
            thresholds: stage.thresholds.clone(),
            bounds: vec![Default::default(); stage.measures.len()],
            equations: None,
        }
    }

    /// Takes in the values of the measures in one state, and says what work that took.
    pub fn add(&mut self, cells: &[&Cell]) -> Work {
        let number = |(cell, measure): (&&Cell, &(Term, Sort))| {
            rational(&cell.value(measure.1)).unwrap_or_default()
        };
        let values: Vec<_> = cells.iter().zip(&self.measures).map(number).collect();
        for (bounds, value) in self.bounds.iter_mut().zip(&values) {
            for (bound, value) in bounds.iter_mut().zip([value, &-value]) {
                if self.thresholds.get(bound.threshold).is_some_and(|it| it < value) {
                    (bound.threshold, bound.fact) =
                        (self.thresholds.partition_point(|it| it < value), None);
                }
            }
        }
        let point: BTreeMap<_, _> =
            self.measures.iter().map(|it| it.0).zip(values).take(self.unknowns).collect();
        let fixed = |(&term, value): (&Term, &BigRational)| {
            (Linear { factors: [(term, BigRational::one())].into(), constant: -value }, None)
        };
        let equations = self.equations.get_or_insert_with(|| point.iter().map(fixed).collect());
        // Integers and reals do not mix in one sum.
        for sort in [Sort::Int, Sort::Real] {
            let error = |(sum, _): &(Linear, _)| match sum.factors.keys().next() {
                Some(&first) if self.measures.contains(&(first, sort)) => {
                    sum.factors
                        .iter()
                        .map(|(term, factor)| factor * &point[term])
                        .sum::<BigRational>()
                        + &sum.constant
                }
                _ => BigRational::zero(),
            };
            let mut errors: Vec<_> = equations.iter().map(error).collect();
            let Some(pivot) = errors.iter().rposition(|it| !it.is_zero()) else { continue };
            let (broken, size) = (equations.remove(pivot).0, errors.remove(pivot));
            for ((sum, fact), error) in
                equations.iter_mut().zip(errors).filter(|it| !it.1.is_zero())
            {
                sum.add(&broken, &(-error / &size));
                *fact = None;
            }
        }
        (self.measures.len() / 4 + 2 * equations.len()) as Work
    }

    /// The guess, as facts.
    pub fn facts(&mut self, terms: &mut Terms) -> Vec<Term> {
        let Some(equations) = &mut self.equations else { return vec![Term::FALSE] };
        let fact = |terms: &mut Terms, sum: Linear, relation| {
            let sort = sum.factors.keys().next().map_or(Sort::Int, |&it| terms.sort(it));
            Constraint { sum, relation, sort }.normalised().term(terms)
        };
        let mut facts = vec![];
        for (sum, made) in equations {
            facts.push(*made.get_or_insert_with(|| fact(terms, sum.clone(), Relation::Zero)));
        }
        for (bounds, &(measure, _)) in self.bounds.iter_mut().zip(&self.measures) {
            for (bound, sign) in bounds.iter_mut().zip([1, -1]) {
                let Some(threshold) = self.thresholds.get(bound.threshold) else { continue };
                if bound.fact.is_none() && bound.guesses < MOST_GUESSES {
                    let mut sum =
                        Linear::of(terms, measure).times(&BigRational::from_integer(sign.into()));
                    sum.constant -= threshold;
                    (bound.fact, bound.guesses) =
                        (Some(fact(terms, sum, Relation::AtMostZero)), bound.guesses + 1);
                }
                facts.extend(bound.fact);
            }
        }
        facts
    }
}
