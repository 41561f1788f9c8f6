//! Widens the state in a model to a cube of states that can all do what that one does: by asking a
//! SAT solver which bits matter, or by model-based projection.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::term::{Sort, Term, Value};

use super::{Cube, Pdr};
use crate::Fault;
use crate::solver::{Constraint, Halt, Meter, Otherwise, Queries, Relation, Substitution, project};
use crate::system::{Frames, Start, System};

/// After this many queries, the SAT solver starts afresh.
const QUERIES: usize = 300;

/// What widening remembers.
pub struct Widener {
    /// The system without any lemma, if it is bit-level.
    bare: Option<Frames>,
    queries: usize,
    /// From the latches to their next values.
    step: Substitution,
    /// The variables of a formula.
    supports: FxHashMap<Term, Rc<[Term]>>,
    /// For each bit of a variable, that it is clear and that it is set.
    bits: FxHashMap<Term, Vec<[Term; 2]>>,
}

impl Widener {
    /// A widener for `system`.
    pub fn new(system: &System) -> Result<Self, Fault> {
        let bare =
            system.is_bit_level().then(|| Frames::new(system, Start::Anywhere, Queries::ManySmall));
        let step =
            Substitution::new(system.latches.iter().map(|(&term, latch)| (term, latch.next)));
        Ok(Self {
            bare: bare.transpose()?,
            queries: 0,
            step,
            supports: FxHashMap::default(),
            bits: FxHashMap::default(),
        })
    }

    fn support(&mut self, system: &System, formula: Term) -> Rc<[Term]> {
        let variables = || {
            system
                .terms
                .post_order([formula])
                .into_iter()
                .filter(|&it| system.terms.variable_of(it).is_some())
                .collect()
        };
        self.supports.entry(formula).or_insert_with(variables).clone()
    }

    /// The literals that give `variable` this `value`.
    fn literals(
        &mut self,
        System { terms, .. }: &mut System,
        variable: Term,
        value: &Value,
    ) -> impl Iterator<Item = Term> {
        let bits = self.bits.entry(variable).or_insert_with(|| {
            let set = match terms.sort(variable) {
                Sort::Bits(width) => (0..width).map(|at| terms.bit(variable, at)).collect(),
                _ => vec![variable],
            };
            set.into_iter().map(|set| [terms.not(set), set]).collect()
        });
        let is_set =
            move |at: u64| matches!(value, Value::Bits(_, bits) if bits.bit(at)) || value.is_true();
        bits.iter().zip(0..).map(move |(literals, at)| literals[usize::from(is_set(at))])
    }
}

impl Pdr<'_> {
    /// After a satisfiable query whose step meets `now` and leads into `then`, a cube of states
    /// that all have such a step.
    pub(super) fn widen(&mut self, now: Term, then: &[Term]) -> Result<Cube, Halt> {
        let Self { system, widener, .. } = self;
        let mut formulas = vec![now];
        formulas.extend(then.iter().map(|&it| widener.step.apply(&mut system.terms, it)));
        let mut seen = FxHashSet::default();
        let mut variables = vec![];
        for &formula in &formulas {
            variables
                .extend(widener.support(system, formula).iter().filter(|&&it| seen.insert(it)));
        }
        let mut cube = match self.is_bit_level {
            true => self.bits_that_matter(&formulas, &variables)?,
            false => self.projection(&formulas, &variables),
        };
        cube.sort();
        cube.dedup();
        Ok(cube)
    }

    fn bits_that_matter(&mut self, formulas: &[Term], variables: &[Term]) -> Result<Cube, Halt> {
        let (mut inputs, mut state) = (vec![], vec![]);
        for &variable in variables {
            let value = self.frames.value(variable, 0).unwrap_or(Value::Bool(false));
            let side =
                if self.system.latches.contains_key(&variable) { &mut state } else { &mut inputs };
            side.extend(self.widener.literals(&mut self.system, variable, &value));
        }
        state.sort_by(|a, b| self.activity_of(*b).total_cmp(&self.activity_of(*a)));
        let Self { system, widener: Widener { bare: Some(bare), queries, .. }, link, .. } = self
        else {
            return Ok(state);
        };
        *queries += 1;
        if queries.is_multiple_of(QUERIES) {
            bare.restart()?;
        }
        let (inputs, assumed) = (bare.all_at(system, &inputs, 0)?, bare.all_at(system, &state, 0)?);
        let otherwise = bare.denied_at(system, formulas, 0)?;
        if bare.session.is_satisfiable(&[inputs, assumed.clone()].concat(), &otherwise, *link)? {
            return Err(Halt::GaveUp);
        }
        Ok(state
            .into_iter()
            .zip(assumed)
            .filter(|it| bare.session.was_needed(it.1))
            .map(|it| it.0)
            .collect())
    }

    fn projection(&mut self, formulas: &[Term], variables: &[Term]) -> Cube {
        let model = self.frames.assignment(&self.system, variables, 0);
        let System { terms, latches, .. } = &mut self.system;
        let kept: FxHashSet<_> = variables
            .iter()
            .filter(|it| latches.contains_key(*it))
            .filter_map(|&it| terms.variable_of(it))
            .collect();
        let literals =
            project(terms, formulas, &model, &|var| kept.contains(&var), Otherwise::Fix).literals;
        self.link.prepay(50 + 10 * (literals.len() + variables.len()) as u64);
        // Half of an equation may be all that a lemma needs.
        let halves = |literal| match Constraint::of(terms, literal) {
            Some(Constraint { sum, relation: Relation::Zero, sort }) => {
                let half =
                    |sign: i32| sum.times(&num_rational::BigRational::from_integer(sign.into()));
                [1, -1].map(|sign| {
                    Constraint { sum: half(sign), relation: Relation::AtMostZero, sort }.term(terms)
                })
            }
            _ => [literal; 2],
        };
        literals.into_iter().flat_map(halves).collect()
    }
}
