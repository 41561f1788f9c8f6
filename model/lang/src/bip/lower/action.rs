//! Runs statements on symbols. They have no loops, so each variable ends as one term over the
//! state before them.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use tenon_core::program::{Call, Kind, Standing};
use tenon_core::term::{Term, Type, Var};

use super::Lowering;
use crate::bip::fault::Fallible;
use crate::bip::resolve::DataType;
use crate::bip::tree::{Expr, Name, Site, Statement, Variable};
use crate::syntax::with_stack;

/// What a name stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    Variable(Var),
    /// A variable that may only be read here.
    Shown(Var),
    Fixed(Term),
    /// A string or a value of an external type.
    Opaque,
}

impl Slot {
    pub fn read_only(self) -> Self {
        match self {
            Self::Variable(var) => Self::Shown(var),
            other => other,
        }
    }
}

/// The names that an expression sees.
#[derive(Clone, Copy)]
pub struct Scope<'s> {
    /// The package, for constants and functions.
    pub home: usize,
    pub local: &'s dyn Fn(&str) -> Option<Slot>,
}

impl Scope<'_> {
    pub fn of_package(home: usize) -> Self {
        Self { home, local: &|_| None }
    }
}

/// A way in which a run can go wrong.
pub struct Hazard {
    pub name: &'static str,
    pub claim: &'static str,
    pub kind: Kind,
    pub standing: Standing,
}

impl Hazard {
    pub const fn runtime(name: &'static str, claim: &'static str, standing: Standing) -> Self {
        Self { name, claim, kind: Kind::Runtime, standing }
    }
}

#[derive(Clone, Copy)]
pub struct Check {
    pub hazard: &'static Hazard,
    pub site: Site,
    pub condition: Term,
}

/// A call of a called component. It changes no variable that an expression can name.
#[derive(Clone)]
pub struct Invocation {
    pub call: Call,
    /// When control gets to it.
    pub path: Term,
    /// How many checks come before it.
    pub checked: usize,
}

/// What some statements have done.
#[derive(Clone, Default)]
pub struct Run {
    pub store: IndexMap<Var, Term, FxBuildHasher>,
    /// What functions without a body have given, each with its call.
    pub unknowns: Vec<(Var, Site)>,
    pub checks: Vec<Check>,
    pub calls: Vec<Invocation>,
    /// The variables that may have no value yet.
    pub unset: IndexMap<Var, Name, FxBuildHasher>,
}

impl Run {
    /// Adds a run that shares no variable with this one.
    pub fn include(&mut self, other: &Self) {
        self.store.extend(&other.store);
        self.unknowns.extend(&other.unknowns);
        self.checks.extend(&other.checks);
        self.unset.extend(other.unset.clone());
    }
}

/// Adds to a run.
pub struct Runner<'r, 'a, 'p> {
    pub(super) lowering: &'r mut Lowering<'a, 'p>,
    pub scope: Scope<'r>,
    pub run: &'r mut Run,
    /// When control gets here.
    pub path: Term,
}

impl<'a, 'p> Lowering<'a, 'p> {
    pub(super) fn runner<'r>(
        &'r mut self,
        scope: Scope<'r>,
        run: &'r mut Run,
    ) -> Runner<'r, 'a, 'p> {
        Runner { lowering: self, scope, run, path: Term::TRUE }
    }

    pub(super) fn declare(&mut self, name: String, ty: DataType) -> Slot {
        ty.map_or(Slot::Opaque, |sort| Slot::Variable(self.terms().declare(name, Type::Any(sort))))
    }

    /// The truth of a guard in the current state, and what evaluating it checks.
    pub(super) fn guard(
        &mut self,
        scope: Scope,
        guard: Option<&Expr>,
        site: Site,
    ) -> Fallible<(Term, Vec<Check>)> {
        let mut run = Run::default();
        Ok((self.runner(scope, &mut run).guard(guard, site)?, run.checks))
    }

    pub(super) fn assume_zero(&mut self, variable: &Name) {
        let text = format!("`{variable}` is 0 or false until it is first assigned");
        self.assume(text, variable.site);
    }
}

impl Runner<'_, '_, '_> {
    /// Gives `variables`, which are in `slots`, their first values.
    pub fn initialise(&mut self, variables: &[Variable], slots: &[Slot]) -> Fallible<()> {
        for (variable, slot) in variables.iter().zip(slots) {
            if let Slot::Variable(var) | Slot::Shown(var) = *slot {
                let terms = self.lowering.terms();
                self.run.store.insert(var, terms.zero(terms.variable(var).ty.sort()));
                self.run.unset.insert(var, variable.name.clone());
            }
        }
        for (variable, &slot) in variables.iter().zip(slots) {
            let slot = if let Slot::Shown(var) = slot { Slot::Variable(var) } else { slot };
            variable.value.iter().try_for_each(|it| self.assign(&variable.name, slot, it))?;
        }
        Ok(())
    }

    pub fn statements<'s>(&mut self, all: impl IntoIterator<Item = &'s Statement>) -> Fallible<()> {
        all.into_iter().try_for_each(|statement| match statement {
            Statement::Assign(target, value) => {
                let slot = self.slot(target)?;
                self.assign(target, slot, value)
            }
            Statement::Evaluate(Expr::Call(name, arguments)) => {
                self.call(name, arguments, false).map(drop)
            }
            Statement::Evaluate(value) => self.value(value).map(drop),
            Statement::If(arms, otherwise) => with_stack(|| self.choose(arms, otherwise)),
        })
    }

    fn choose(&mut self, arms: &[(Expr, Vec<Statement>)], otherwise: &[Statement]) -> Fallible<()> {
        let outer = self.path;
        for (condition, body) in arms {
            let (before, holds) = (self.path, self.condition(condition)?);
            self.path = self.lowering.terms().and(before, holds);
            self.statements(body)?;
            let fails = self.lowering.terms().not(holds);
            self.path = self.lowering.terms().and(before, fails);
        }
        self.statements(otherwise)?;
        self.path = outer;
        Ok(())
    }

    fn assign(&mut self, target: &Name, slot: Slot, value: &Expr) -> Fallible<()> {
        match slot {
            Slot::Variable(var) => {
                let sort = self.lowering.terms().variable(var).ty.sort();
                let value = self.value_as(value, Some(sort), target.site)?;
                value.into_iter().for_each(|value| self.set(var, value));
                Ok(())
            }
            Slot::Opaque => self.value_as(value, None, target.site).map(drop),
            Slot::Shown(_) | Slot::Fixed(_) => Err(target.fault("cannot be assigned here")),
        }
    }

    pub fn set(&mut self, var: Var, value: Term) {
        let old = self.current(var);
        self.run.store.insert(var, self.lowering.terms().ite(self.path, value, old));
        if self.path == Term::TRUE {
            self.run.unset.swap_remove(&var);
        }
    }

    pub fn current(&mut self, var: Var) -> Term {
        self.run.store.get(&var).copied().unwrap_or_else(|| self.lowering.terms().var(var))
    }

    pub fn check(&mut self, hazard: &'static Hazard, site: Site, condition: Term) {
        let condition = self.lowering.terms().implies(self.path, condition);
        if condition != Term::TRUE {
            self.run.checks.push(Check { hazard, site, condition });
        }
    }

    /// The truth of a guard, which must be known from the state.
    pub fn guard(&mut self, guard: Option<&Expr>, site: Site) -> Fallible<Term> {
        let Some(guard) = guard else { return Ok(Term::TRUE) };
        let (known, checked) = (self.run.unknowns.len(), self.run.checks.len());
        let value = self.value(guard)?;
        let truth = self.truth(value, site)?;
        if !self.run.calls.is_empty() {
            return Err(site.fault("only an action may call an operation"));
        }
        let terms = &self.lowering.program.terms;
        let checks = self.run.checks[checked..].iter().map(|it| it.condition);
        let read = if known > 0 { terms.variables_in(checks.chain([truth])) } else { vec![] };
        let mut unknowns = self.run.unknowns.iter().enumerate();
        match unknowns.find(|(at, it)| *at >= known || read.contains(&it.0)) {
            Some((_, &(var, site))) => Err(site.fault(format!(
                "a guard that depends on `{}` is not supported: it has no body",
                terms.variable(var).name
            ))),
            None => Ok(truth),
        }
    }
}
