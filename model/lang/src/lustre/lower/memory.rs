//! Signals and memories: `pre`, `->`, and values that are left open.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use tenon_core::term::{self, Term, Type, Var};

use super::network::{Memory, Signal};
use super::{Context, Lowering, Purity, Value};
use crate::lustre::Shape;
use crate::lustre::tree::{Fallible, Span};

/// When a part of the network steps, and when it starts afresh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Clock {
    pub active: Term,
    pub reset: Term,
}

impl Clock {
    pub const ALWAYS: Self = Self { active: Term::TRUE, reset: Term::FALSE };
}

/// Where a `pre` is written, its instance, its clock and its operand.
type Occurrence = (Span, usize, Clock, Rc<[Term]>);

/// The memories that equal expressions share.
#[derive(Debug, Default)]
pub struct Memories {
    first: FxHashMap<Clock, Term>,
    previous: FxHashMap<(Term, Term, Type), Var>,
    /// Each `pre` of each instance, which an array's equation or a quantifier evaluates again.
    written: FxHashMap<Occurrence, Rc<[Term]>>,
}

impl<'a> Lowering<'a, '_> {
    pub(super) fn declare(&mut self, name: &str, shape: &Shape, span: Span) -> Fallible<Vec<Var>> {
        self.spend(4 * shape.size(), span)?;
        Ok(shape
            .scalars(name)
            .into_iter()
            .map(|(name, ty)| self.terms().declare(name, ty))
            .collect())
    }

    fn add_signal(&mut self, var: Var, span: Span) {
        self.network.signals.insert(var, Signal { span, definition: None, after: vec![] });
    }

    /// A new flow, which takes any value of `shape` in each step unless it is given an equation.
    pub(super) fn signal(&mut self, name: &str, shape: Shape, span: Span) -> Fallible<Value> {
        let vars = self.declare(name, &shape, span)?;
        vars.iter().for_each(|&var| self.add_signal(var, span));
        Ok(self.read(shape, &vars))
    }

    /// Any value of `ty`, anew in each step.
    pub(super) fn open_scalar(&mut self, name: String, ty: Type, span: Span) -> Term {
        let var = self.terms().declare(name, ty);
        self.add_signal(var, span);
        self.terms().var(var)
    }

    /// Any value of `shape`, the same in every step.
    pub(super) fn rigid(&mut self, name: &str, shape: Shape, span: Span) -> Fallible<Value> {
        let vars = self.declare(name, &shape, span)?;
        self.network
            .memories
            .extend(vars.iter().map(|&var| (var, Memory { initial: None, next: None })));
        Ok(self.read(shape, &vars))
    }

    /// The value of a partial operation where it is undefined, equal for equal `operands`.
    pub(super) fn undefined(
        &mut self,
        operands: Vec<Term>,
        shape: &Shape,
        span: Span,
        context: Context<'a>,
    ) -> Fallible<Value> {
        if let Some(known) = self.undefined.get(&operands).filter(|it| it.shape == shape.widened())
        {
            return Ok(known.clone());
        }
        let make = if context.purity == Purity::Constant { Self::rigid } else { Self::signal };
        let value = make(self, &self.sources.quote(span), shape.widened(), span)?;
        if context.purity != Purity::Constant {
            self.undefined.insert(operands, value.clone());
        }
        Ok(value)
    }

    /// A memory that starts at `initial`; `next` is given its value, and gives the one after.
    pub(super) fn memory(
        &mut self,
        name: &str,
        ty: Type,
        initial: Option<Term>,
        next: impl FnOnce(&mut Self, Term) -> Term,
    ) -> (Var, Term) {
        let var = self.terms().declare(name, ty);
        let now = self.terms().var(var);
        let next = Some(next(self, now));
        self.network.memories.insert(var, Memory { initial, next });
        (var, now)
    }

    /// What `term` was when `active` last held. Before that, it is false or near zero.
    pub(super) fn delayed(
        &mut self,
        name: &str,
        ty: Type,
        active: Term,
        term: Term,
    ) -> (Var, Term) {
        let simplest = self.terms().constant(term::Value::simplest(&ty));
        self.memory(name, ty, Some(simplest), |this, now| this.terms().ite(active, term, now))
    }

    /// Whether `clock` has not stepped since it was last reset.
    pub(super) fn first(&mut self, clock: Clock) -> Term {
        if let Some(&first) = self.memories.first.get(&clock) {
            return first;
        }
        let (_, fresh) = self.memory("first", Type::BOOL, Some(Term::TRUE), |this, fresh| {
            let (first, idle) =
                (this.terms().or(fresh, clock.reset), this.terms().not(clock.active));
            this.terms().and(first, idle)
        });
        let first = self.terms().or(fresh, clock.reset);
        self.memories.first.insert(clock, first);
        first
    }

    /// `initial -> later`, for one scalar.
    pub(super) fn arrow(&mut self, initial: Term, later: Term, clock: Clock) -> Term {
        let first = self.first(clock);
        self.terms().ite(first, initial, later)
    }

    /// `pre` of one scalar. Equal terms share a memory, but where the first value can be seen,
    /// each `pre` has its own, as in Kind 2.
    pub(super) fn previous_scalar(
        &mut self,
        term: Term,
        (name, ty): (String, Type),
        span: Span,
        context: Context<'a>,
    ) -> Term {
        let Clock { active, reset } = context.clock;
        let key = (active, term, ty.clone());
        let known = self.memories.previous.get(&key).copied();
        let var = known.unwrap_or_else(|| self.delayed(&name, ty.clone(), active, term).0);
        self.memories.previous.insert(key, var);
        let shared = self.terms().var(var);
        if context.guarded
            || reset == Term::FALSE && self.network.memories[&var].initial.take().is_some()
        {
            return shared;
        }
        let own = self.open_scalar(name, ty, span);
        self.arrow(own, shared, context.clock)
    }

    /// `pre value`, which is written at `span`.
    pub(super) fn previous(&mut self, value: &Value, span: Span, context: Context<'a>) -> Value {
        let key = (span, context.instance, context.clock, value.leaves.clone());
        let leaves = self.memories.written.get(&key).cloned().unwrap_or_else(|| {
            let scalars = value.leaves.iter().zip(value.shape.scalars(&self.sources.quote(span)));
            scalars.map(|(&term, it)| self.previous_scalar(term, it, span, context)).collect()
        });
        self.memories.written.insert(key, leaves.clone());
        Value { shape: value.shape.clone(), leaves }
    }

    /// `value` where `condition` holds, and elsewhere what this was in the step before. Until
    /// `condition` has held, it is the first value of `initial`, or else any value.
    pub(super) fn hold(
        &mut self,
        value: &Value,
        condition: Term,
        initial: Option<&Value>,
        span: Span,
        context: Context<'a>,
    ) -> Fallible<Value> {
        let (name, clock) = (self.sources.quote(span), context.clock);
        let initial = match initial {
            Some(given) => given.clone(),
            None => self.signal(&name, value.shape.clone(), span)?,
        };
        let mut leaves = vec![];
        let shape = super::common(&value.shape, &initial.shape, span)?;
        for (index, (name, ty)) in shape.scalars(&name).into_iter().enumerate() {
            let simplest = self.terms().constant(term::Value::simplest(&ty));
            self.memory(&name, ty, Some(simplest), |this, held| {
                let before = this.arrow(initial.leaves[index], held, clock);
                let now = this.terms().ite(condition, value.leaves[index], before);
                leaves.push(now);
                this.terms().ite(clock.active, now, held)
            });
        }
        Ok(Value { shape, leaves: leaves.into() })
    }

    /// Whether `condition` has held in every step of `clock` up to this one.
    pub(super) fn so_far(&mut self, condition: Term, clock: Clock) -> Term {
        let mut always = condition;
        if condition != Term::TRUE {
            self.memory("assumptions held", Type::BOOL, Some(Term::TRUE), |this, held| {
                let before = this.terms().or(held, clock.reset);
                always = this.terms().and(before, condition);
                this.terms().ite(clock.active, always, before)
            });
        }
        always
    }

    /// Refuses `construct` in a constant.
    pub(super) fn needs_flow(construct: &str, span: Span, context: Context<'a>) -> Fallible<()> {
        match context.purity {
            Purity::Constant => {
                Err(span.fault(format!("expected a constant, but found {construct}")))
            }
            _ => Ok(()),
        }
    }

    /// Refuses `construct` in a constant and in a function.
    pub(super) fn needs_time(construct: &str, span: Span, context: Context<'a>) -> Fallible<()> {
        match context.purity {
            Purity::Function => Err(span.fault(format!("only a node can use {construct}"))),
            _ => Self::needs_flow(construct, span, context),
        }
    }
}
