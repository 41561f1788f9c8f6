//! The consecutive steps of a system in a solver. A term is unrolled when it is first needed.

use rustc_hash::FxHashMap;
use tenon_core::term::{Op, Sort, Term, Type, Value};

use super::{Inputs, System};
use crate::Fault;
use crate::solver::{Assignment, Queries, Session, is_finite};

/// Where the first frame is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    Initial,
    Anywhere,
}

/// A session that knows the terms of a system, frame by frame.
pub struct Frames {
    /// The solver.
    pub session: Session,
    start: Start,
    /// Whether the latches of later frames get variables, which keeps arithmetic small.
    names_latches: bool,
    /// What those variables stand for.
    definitions: Vec<Term>,
    frames: Vec<FxHashMap<Term, Term>>,
}

impl Frames {
    /// Frames for `system`, none of which is constrained yet.
    pub fn new(system: &System, start: Start, queries: Queries) -> Result<Self, Fault> {
        let sorts = system.sorts();
        let names_latches = !sorts.iter().copied().all(is_finite);
        let session = Session::new(&sorts, queries)?;
        Ok(Self { session, start, names_latches, definitions: vec![], frames: vec![] })
    }

    /// The session's term for `root` in `frame`.
    pub fn at(&mut self, system: &System, root: Term, frame: usize) -> Result<Term, Fault> {
        if let Some(known) = self.known(root, frame) {
            return Ok(known);
        }
        self.frames.resize(self.frames.len().max(frame + 1), FxHashMap::default());
        let mut pending = vec![(root, frame)];
        while let Some(&(term, frame)) = pending.last() {
            match self.unroll(system, term, frame) {
                Ok(new) => {
                    let is_latch = frame > 0 && system.terms.variable_of(term).is_some();
                    let new = if is_latch && self.names_latches { self.named(new)? } else { new };
                    self.frames[frame].insert(term, new);
                    pending.pop();
                }
                Err(needed) => pending.push(needed),
            }
        }
        Ok(self.frames[frame][&root])
    }

    /// [`Self::at`] for each of `roots`.
    pub fn all_at(
        &mut self,
        system: &System,
        roots: &[Term],
        frame: usize,
    ) -> Result<Vec<Term>, Fault> {
        roots.iter().map(|&root| self.at(system, root, frame)).collect()
    }

    /// The negations of `roots` in `frame`.
    pub fn denied_at(
        &mut self,
        system: &System,
        roots: &[Term],
        frame: usize,
    ) -> Result<Vec<Term>, Fault> {
        let stated = self.all_at(system, roots, frame)?;
        Ok(stated.into_iter().map(|it| self.session.terms.not(it)).collect())
    }

    /// Makes `facts` hold in `frame` for good.
    pub fn assert(&mut self, system: &System, facts: &[Term], frame: usize) -> Result<(), Fault> {
        self.all_at(system, facts, frame)?
            .into_iter()
            .try_for_each(|it| self.session.add_clause(&[it]))
    }

    /// Forgets all that was asserted.
    pub fn restart(&mut self) -> Result<(), Fault> {
        self.session.restart()?;
        self.definitions.iter().try_for_each(|&it| self.session.add_clause(&[it]))
    }

    /// After a satisfiable query, the value of `term` in `frame`, if it mattered.
    pub fn value(&mut self, term: Term, frame: usize) -> Option<Value> {
        let term = self.known(term, frame)?;
        self.session.terms.value(term).cloned().or_else(|| self.session.value(term))
    }

    /// After a satisfiable query, the values of `variables` in `frame`.
    pub fn assignment(&mut self, system: &System, variables: &[Term], frame: usize) -> Assignment {
        let value = |&it: &Term| Some((system.terms.variable_of(it)?, self.value(it, frame)?));
        Assignment(variables.iter().filter_map(value).collect())
    }

    /// After a satisfiable query, the inputs up to and including `frame`.
    pub fn inputs(&mut self, system: &System, frame: usize) -> Inputs {
        let inputs = system.inputs();
        (0..=frame).map(|frame| self.assignment(system, &inputs, frame)).collect()
    }

    fn known(&self, term: Term, frame: usize) -> Option<Term> {
        self.frames.get(frame)?.get(&term).copied()
    }

    /// `term` in `frame`, or what is needed first.
    fn unroll(&mut self, system: &System, term: Term, frame: usize) -> Result<Term, (Term, usize)> {
        let frames = &self.frames;
        let known = |term, frame: usize| frames[frame].get(&term).copied().ok_or((term, frame));
        let (terms, node) = (&mut self.session.terms, system.terms.node(term));
        if let Some(value) = system.terms.value(term) {
            return Ok(terms.constant(value.clone()));
        }
        Ok(match (node.op, node.operands()) {
            (Op::Var(var), _) => match system.latches.get(&term) {
                Some(latch) if frame > 0 => known(latch.next, frame - 1)?,
                Some(latch) if self.start == Start::Initial => known(latch.initial, 0)?,
                _ => terms.fresh("", system.terms.variable(var).ty.clone()),
            },
            (Op::Ite, &[test, a, b]) => match known(test, frame)? {
                Term::TRUE => known(a, frame)?,
                Term::FALSE => known(b, frame)?,
                test => terms.ite(test, known(a, frame)?, known(b, frame)?),
            },
            (op, operands) => {
                let mut new = [Term::FALSE; 3];
                for (new, &operand) in new.iter_mut().zip(operands) {
                    *new = known(operand, frame)?;
                }
                terms.apply(op, &new[..operands.len()])
            }
        })
    }

    fn named(&mut self, term: Term) -> Result<Term, Fault> {
        let (node, terms) = (self.session.terms.node(term), &mut self.session.terms);
        if node.operands().is_empty() || matches!(node.sort, Sort::Array(_)) {
            return Ok(term);
        }
        let name = terms.fresh("", Type::Any(node.sort));
        let definition = terms.equal(name, term);
        self.definitions.push(definition);
        self.session.add_clause(&[definition])?;
        Ok(name)
    }
}
