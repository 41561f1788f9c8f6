//! Incremental solving, paid for in work rather than time, so that it goes alike on every machine.

use tenon_core::term::{Op, Sort, Term, Terms, Value};

use super::Assignment;
use super::arrays::Reads;
use super::sat::Sat;
use super::z3_session::Z3;
use crate::Fault;

/// An amount of computation. A unit takes about a microsecond.
pub type Work = u64;

/// Why an engine ends without an answer.
#[derive(Debug)]
pub enum Halt {
    /// It is no longer needed.
    Stopped,
    /// The problem is beyond it.
    GaveUp,
    /// An internal error.
    Fault(Fault),
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

/// Who is told of the work that is done.
pub trait Meter {
    /// How much a query may do before it reports.
    fn quantum(&self) -> Work;
    /// Counts work that is about to be done.
    fn prepay(&mut self, work: Work);
    /// Counts work that has been done.
    fn spend(&mut self, work: Work) -> Result<(), Halt>;
}

/// Allows any amount of work.
pub struct Unmetered;

impl Meter for Unmetered {
    fn quantum(&self) -> Work {
        1 << 26
    }

    fn prepay(&mut self, _: Work) {}

    fn spend(&mut self, _: Work) -> Result<(), Halt> {
        Ok(())
    }
}

/// The work that is left.
pub struct Allowance(pub Work);

impl Meter for Allowance {
    fn quantum(&self) -> Work {
        self.0
    }

    fn prepay(&mut self, work: Work) {
        self.0 = self.0.saturating_sub(work);
    }

    fn spend(&mut self, work: Work) -> Result<(), Halt> {
        self.prepay(work);
        if self.0 == 0 { Err(Halt::Stopped) } else { Ok(()) }
    }
}

/// What a session is tuned for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Queries {
    FewHard,
    ManySmall,
}

/// A solver for formulas without arrays.
pub(super) trait Backend {
    fn add_clause(&mut self, terms: &mut Terms, clause: &[Term]) -> Result<(), Fault>;
    /// Whether the clauses, the assumptions and `clause`, unless that is empty, can all hold.
    fn solve(
        &mut self,
        terms: &mut Terms,
        assumptions: &[Term],
        clause: &[Term],
        limit: Work,
    ) -> Result<Option<bool>, Fault>;
    /// A count that grows by the work that is done.
    fn work(&self) -> Work;
    fn was_needed(&mut self, assumption: Term) -> bool;
    fn value(&mut self, terms: &Terms, term: Term) -> Option<Value>;
    fn restart(&mut self) -> Result<(), Fault>;
}

/// A growing set of clauses over an arena of its own.
pub struct Session {
    /// The arena.
    pub terms: Terms,
    backend: Box<dyn Backend>,
    reads: Option<Reads>,
    /// The backend's count of work, when it was last paid for.
    paid: Work,
}

impl Session {
    /// An empty session for terms of these sorts.
    pub fn new(sorts: &[Sort], queries: Queries) -> Result<Self, Fault> {
        let backend: Box<dyn Backend> = match sorts.iter().copied().all(super::is_finite) {
            true => Box::new(Sat::new(queries)),
            false => Box::new(Z3::new()?),
        };
        let reads = sorts.iter().any(|sort| matches!(sort, Sort::Array(_))).then(Reads::default);
        Ok(Self { terms: Terms::default(), paid: backend.work(), backend, reads })
    }

    fn scalar(&mut self, formulas: &[Term]) -> Vec<Term> {
        match &mut self.reads {
            Some(reads) => {
                formulas.iter().map(|&it| reads.eliminate(&mut self.terms, it)).collect()
            }
            None => formulas.to_vec(),
        }
    }

    /// Adds the disjunction of `clause` for good.
    pub fn add_clause(&mut self, clause: &[Term]) -> Result<(), Fault> {
        if clause.contains(&Term::TRUE) {
            return Ok(());
        }
        let clause = self.scalar(clause);
        self.backend.add_clause(&mut self.terms, &clause)
    }

    /// Whether the clauses and `assumptions` can hold with one of `any_of`, unless that is empty.
    pub fn is_satisfiable(
        &mut self,
        assumptions: &[Term],
        any_of: &[Term],
        meter: &mut dyn Meter,
    ) -> Result<bool, Halt> {
        let (assumptions, clause) = (self.scalar(assumptions), self.scalar(any_of));
        let (mut limit, mut prepaid) = (meter.quantum(), 0);
        loop {
            let answer = self.backend.solve(&mut self.terms, &assumptions, &clause, limit)?;
            let used = self.backend.work() - std::mem::replace(&mut self.paid, self.backend.work());
            meter.spend(used.saturating_sub(prepaid))?;
            match answer {
                Some(answer) => return Ok(answer),
                None if used < limit.min(Unmetered.quantum()) / 2 => return Err(Halt::GaveUp),
                None => (limit, prepaid) = (2 * limit, 2 * limit),
            }
            meter.prepay(prepaid);
        }
    }

    /// After a query that was not satisfiable, whether that may be due to `assumption`.
    pub fn was_needed(&mut self, assumption: Term) -> bool {
        let assumption = self.scalar(&[assumption])[0];
        self.backend.was_needed(assumption)
    }

    /// After a satisfiable query, the value of a variable, or of a formula that has been asked.
    /// There is none if it does not matter, or if it is irrational.
    pub fn value(&mut self, term: Term) -> Option<Value> {
        let (Op::Var(array), Sort::Array(_)) = (self.terms.node(term).op, self.terms.sort(term))
        else {
            let term = self.scalar(&[term])[0];
            return self.backend.value(&self.terms, term);
        };
        let reads = self.reads.as_ref()?;
        let mut model = Assignment::default();
        for var in self.terms.variables_in(reads.cells_of(array)) {
            let term = self.terms.var(var);
            model.0.extend(self.backend.value(&self.terms, term).map(|value| (var, value)));
        }
        Some(reads.array(&self.terms, array, &model))
    }

    /// Forgets all clauses. A solver slows down as the parts of old queries pile up in it.
    pub fn restart(&mut self) -> Result<(), Fault> {
        self.backend.restart()
    }
}
