//! Satisfiability of terms. A formula is restated over bit-vectors or over integers, whichever
//! suits it, and any model is checked against the formula as it was asked.

mod arrays;
mod bdd;
mod blast;
mod circuits;
mod implicant;
mod interval;
mod linear;
mod project;
mod rewrite;
mod sat;
mod session;
mod to_bits;
mod to_integers;
mod z3_backend;
mod z3_session;
mod z3_terms;

#[cfg(test)]
mod project_tests;
#[cfg(test)]
mod tests;

use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::term::{Op, Sort, Term, Terms, Type, Value, Var, Walker};

use crate::Fault;
use arrays::Reads;
pub use bdd::{Bdd, Diagrams};
pub use blast::{Blaster, is_finite};
pub use interval::Intervals;
pub use linear::{Constraint, Linear, Relation, rational};
pub use project::{Otherwise, project};
use rewrite::Restated;
pub use rewrite::{Substitution, bottom_up, copy};
pub use session::{Allowance, Halt, Meter, Queries, Session, Unmetered, Work};
pub use to_bits::in_bits;
pub use to_integers::Integers;

/// A limit on one query, in Z3's units of work, so that it ends alike on every machine.
#[derive(Clone, Copy, Debug)]
pub struct Budget(pub u32);

/// What the solver says of a formula.
#[derive(Debug)]
pub enum Answer {
    /// These values make it true.
    Satisfiable(Assignment),
    /// No values make it true.
    Unsatisfiable,
    /// The budget ran out, or the solver gave up.
    Unknown,
}

/// Values for variables; any other variable has the simplest value of its type.
#[derive(Clone, Debug, Default)]
pub struct Assignment(pub FxHashMap<Var, Value>);

impl Assignment {
    /// The value of `var`.
    pub fn get(&self, terms: &Terms, var: Var) -> Value {
        self.0.get(&var).cloned().unwrap_or_else(|| Value::simplest(&terms.variable(var).ty))
    }

    /// A function that evaluates terms, and remembers their parts.
    pub fn evaluator<'a>(&'a self, terms: &'a Terms) -> impl FnMut(Term) -> Value + 'a {
        let mut value = self.valuation();
        move |term| value(terms, term)
    }

    /// As [`Self::evaluator`], for an arena that grows meanwhile.
    pub fn valuation(&self) -> impl FnMut(&Terms, Term) -> Value + '_ {
        let mut walker = Walker::default();
        move |terms, term| walker.walk(terms, term, &mut |var| self.get(terms, var))
    }
}

#[derive(Clone, Copy, Debug)]
enum Encoding {
    Bits,
    Integers,
}

/// An arena of terms, and what is known of its formulas.
#[derive(Debug, Default)]
pub struct Solver {
    /// The arena. A variable of a bounded type is always within its bounds.
    pub terms: Terms,
    unsatisfiable: FxHashSet<Term>,
}

impl Solver {
    /// Decides `formula`, giving each encoding that applies the whole `budget`.
    pub fn check(&mut self, formula: Term, budget: Budget) -> Result<Answer, Fault> {
        if formula == Term::FALSE || self.unsatisfiable.contains(&formula) {
            return Ok(Answer::Unsatisfiable);
        }
        let simplest = Assignment::default();
        if simplest.evaluator(&self.terms)(formula).is_true() {
            return Ok(Answer::Satisfiable(simplest));
        }
        for &encoding in self.encodings(formula) {
            match self.check_as(encoding, formula, budget)? {
                Answer::Unknown => {}
                answer => return Ok(answer),
            }
        }
        Ok(Answer::Unknown)
    }

    /// `formulas` with integers in place of arrays and bit-vectors, as far as they can be. Their
    /// conjunction allows the same values of all other variables.
    pub fn over_integers(&mut self, formulas: &[Term]) -> Vec<Term> {
        // A name for each formula keeps them apart, and in order, through the restatement.
        let terms = &mut self.terms;
        let names: Vec<_> = formulas.iter().map(|_| terms.declare("part", Type::BOOL)).collect();
        let mut all = Term::TRUE;
        for (&name, &formula) in names.iter().zip(formulas) {
            let name = terms.var(name);
            let part = terms.implies(name, formula);
            all = terms.and(all, part);
        }
        let all = Reads::default().eliminate(terms, all);
        let all = to_integers::restate(terms, all).map_or(all, |restated| restated.formula);
        let part = |&wanted: &Var| {
            terms.substitute(all, |terms, var| {
                names.contains(&var).then(|| terms.bool(var == wanted))
            })
        };
        names.iter().map(part).collect()
    }

    fn check_as(
        &mut self,
        encoding: Encoding,
        formula: Term,
        budget: Budget,
    ) -> Result<Answer, Fault> {
        let mut reads = Reads::default();
        let scalar = reads.eliminate(&mut self.terms, formula);
        let restated = match encoding {
            Encoding::Bits => Some(to_bits::restate(&mut self.terms, scalar)),
            Encoding::Integers => to_integers::restate(&mut self.terms, scalar),
        };
        let Some(Restated { formula: asked, definitions }) = restated else {
            return Ok(Answer::Unknown);
        };
        let parts = self.terms.post_order([asked]);
        let mut answer = match parts.iter().all(|&part| is_finite(self.terms.sort(part))) {
            true => sat::check(&mut self.terms, asked, budget)?,
            false => z3_backend::check(&mut self.terms, asked, budget)?,
        };
        match &mut answer {
            Answer::Satisfiable(model) => {
                let defined: Vec<_> = {
                    let mut value = model.evaluator(&self.terms);
                    definitions.iter().map(|&(var, term)| (var, value(term))).collect()
                };
                model.0.extend(defined);
                reads.rebuild_arrays(&self.terms, model);
                if !model.evaluator(&self.terms)(formula).is_true() {
                    return Err(Fault(format!("a model of the {encoding:?} encoding is false")));
                }
            }
            Answer::Unsatisfiable => _ = self.unsatisfiable.insert(formula),
            Answer::Unknown => {}
        }
        Ok(answer)
    }

    /// Linear arithmetic is far easier over integers; control flow and products suit bits.
    fn encodings(&self, formula: Term) -> &'static [Encoding] {
        let (mut arithmetic, mut nonlinear) = (false, false);
        for term in self.terms.post_order([formula]) {
            let node = self.terms.node(term);
            if let Sort::Float(_) = node.sort {
                return &[Encoding::Bits];
            }
            arithmetic |= node.sort == Sort::Int;
            if let Op::Mul | Op::Div | Op::Rem | Op::SignedDiv | Op::SignedRem = node.op {
                arithmetic = true;
                nonlinear |= self.terms.value(node.operands()[1]).is_none();
            }
        }
        if arithmetic && !nonlinear {
            &[Encoding::Integers, Encoding::Bits]
        } else {
            &[Encoding::Bits, Encoding::Integers]
        }
    }
}
