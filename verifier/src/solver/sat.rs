//! Asks CaDiCaL about Booleans and bit-vectors. A gate gets its clauses when it is first needed.

use cadical_sys::{CaDiCal, Status};
use num_bigint::BigUint;
use rustc_hash::FxHashMap;
use tenon_core::term::{Op, Sort, Term, Terms, Value};

use super::blast::Blaster;
use super::rewrite::bottom_up;
use super::session::{Backend, Queries, Work};
use super::{Answer, Assignment, Budget};
use crate::Fault;

/// The literal that is always true.
const TRUE: i32 = 1;

/// Decides `formula`, which has only Booleans and bit-vectors.
pub fn check(terms: &mut Terms, formula: Term, budget: Budget) -> Result<Answer, Fault> {
    let (mut sat, variables) = (Sat::new(Queries::FewHard), terms.variables_in([formula]));
    sat.add_clause(terms, &[formula])?;
    Ok(match sat.solve(terms, &[], &[], Work::from(budget.0) / 4)? {
        Some(true) => {
            let value = |var| {
                let term = terms.var(var);
                Some((var, sat.value(terms, term)?))
            };
            Answer::Satisfiable(Assignment(variables.into_iter().filter_map(value).collect()))
        }
        Some(false) => Answer::Unsatisfiable,
        None => Answer::Unknown,
    })
}

/// A SAT solver, with the literals of the terms that it knows.
pub struct Sat {
    solver: CaDiCal,
    queries: Queries,
    blaster: Blaster,
    literals: FxHashMap<Term, i32>,
    variables: i32,
    /// The work that CaDiCaL does not count.
    overhead: Work,
}

impl Sat {
    /// A solver without clauses.
    pub fn new(queries: Queries) -> Self {
        let mut solver = CaDiCal::new();
        solver.set("profile", 0);
        solver.set("phase", 0);
        if queries == Queries::ManySmall {
            let costly =
                ["inprocessing", "lucky", "walk", "rephase", "stabilize", "chrono", "eagersubsume"];
            costly.into_iter().for_each(|option| _ = solver.set(option, 0));
        }
        solver.clause1(TRUE);
        let (blaster, literals) = Default::default();
        Self { solver, queries, blaster, literals, variables: TRUE, overhead: 0 }
    }

    /// CaDiCaL counts the cache lines that its search visits, but not what its simplifiers do.
    fn ticks_per_work(&self) -> u64 {
        if self.queries == Queries::FewHard { 14 } else { 40 }
    }

    fn literal(&mut self, terms: &mut Terms, formula: Term) -> Result<i32, Fault> {
        if let Some(&known) = self.literals.get(&formula) {
            return Ok(known);
        }
        let unfit = || Fault("a formula cannot be bit-blasted".into());
        let node = terms.node(formula);
        let atom = if node.op == Op::Not { node.operands()[0] } else { formula };
        let gate = match terms.variable_of(atom) {
            Some(_) => formula,
            None => self.blaster.bits(terms, formula).ok_or_else(unfit)?[0],
        };
        let Self { solver, variables, overhead, .. } = self;
        let literal = bottom_up(terms, gate, &mut self.literals, |terms, term, operands| {
            let op = terms.node(term).op;
            match (op, operands) {
                (Op::Constant(_), _) => return Ok(if term == Term::TRUE { TRUE } else { -TRUE }),
                (Op::Not, &[a]) => return Ok(-a),
                _ => (*variables, *overhead) = (*variables + 1, *overhead + 2),
            }
            define(solver, *variables, op, operands).ok_or_else(unfit)
        })?;
        self.literals.insert(formula, literal);
        Ok(literal)
    }

    fn literals(&mut self, terms: &mut Terms, formulas: &[Term]) -> Result<Vec<i32>, Fault> {
        formulas.iter().map(|&formula| self.literal(terms, formula)).collect()
    }

    fn truth(&mut self, term: Term) -> Option<bool> {
        self.literals.get(&term).map(|&literal| self.solver.val(literal.abs()) == literal)
    }
}

/// Makes the literal `gate` stand for `op` on `operands`.
fn define(solver: &mut CaDiCal, gate: i32, op: Op, operands: &[i32]) -> Option<i32> {
    let clauses: &[&[i32]] = match (op, operands) {
        (Op::Var(_), _) => &[&[gate, -gate]],
        (Op::And, &[a, b]) => &[&[-gate, a], &[-gate, b], &[gate, -a, -b]],
        (Op::Or, &[a, b]) => &[&[gate, -a], &[gate, -b], &[-gate, a, b]],
        (Op::Eq, &[a, b]) => &[&[-gate, a, -b], &[-gate, -a, b], &[gate, a, b], &[gate, -a, -b]],
        (Op::Ite, &[c, a, b]) => {
            &[&[-gate, -c, a], &[-gate, c, b], &[gate, -c, -a], &[gate, c, -b]]
        }
        _ => return None,
    };
    clauses.iter().for_each(|clause| solver.clause6(clause));
    Some(gate)
}

impl Backend for Sat {
    fn add_clause(&mut self, terms: &mut Terms, clause: &[Term]) -> Result<(), Fault> {
        let clause = self.literals(terms, clause)?;
        clause.into_iter().chain([0]).for_each(|literal| self.solver.add(literal));
        self.overhead += 1;
        Ok(())
    }

    fn solve(
        &mut self,
        terms: &mut Terms,
        assumptions: &[Term],
        clause: &[Term],
        limit: Work,
    ) -> Result<Option<bool>, Fault> {
        let (assumptions, clause) =
            (self.literals(terms, assumptions)?, self.literals(terms, clause)?);
        assumptions.iter().for_each(|&literal| self.solver.assume(literal));
        if !clause.is_empty() {
            clause.into_iter().chain([0]).for_each(|literal| self.solver.constrain(literal));
        }
        self.solver.limit("ticks", (limit * self.ticks_per_work()).min(i32::MAX as u64) as i32);
        self.overhead += 5 + assumptions.len() as u64 / 8;
        Ok(match self.solver.solve() {
            Status::SATISFIABLE => {
                self.overhead += self.variables as u64 / 64;
                Some(true)
            }
            Status::UNSATISFIABLE => Some(false),
            Status::UNKNOWN => None,
        })
    }

    fn work(&self) -> Work {
        self.overhead
            + self.solver.get_statistic_value("ticks").unsigned_abs() / self.ticks_per_work()
    }

    fn was_needed(&mut self, assumption: Term) -> bool {
        self.literals.get(&assumption).is_some_and(|&literal| self.solver.failed(literal))
    }

    fn value(&mut self, terms: &Terms, term: Term) -> Option<Value> {
        let Sort::Bits(width) = terms.sort(term) else { return self.truth(term).map(Value::Bool) };
        let mut number = BigUint::ZERO;
        for (at, bit) in self.blaster.made(term)?.to_vec().into_iter().enumerate() {
            number.set_bit(at as u64, self.truth(bit) == Some(true));
        }
        Some(Value::Bits(width, number))
    }

    fn restart(&mut self) -> Result<(), Fault> {
        let (blaster, overhead) = (std::mem::take(&mut self.blaster), self.work() + 100);
        *self = Self { blaster, overhead, ..Self::new(self.queries) };
        Ok(())
    }
}
