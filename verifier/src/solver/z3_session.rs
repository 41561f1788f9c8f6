//! Asks Z3's incremental core, which the `z3` crate offers only inside a far costlier solver.

use std::ffi::CStr;

use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::term::{Op, Term, Terms, Value};
use z3::Context;
use z3::ast::{Ast, Bool, Dynamic};
use z3_sys::*;

use super::session::{Backend, Work};
use super::z3_terms::Translator;
use crate::Fault;

/// Z3 counts steps of its own; this many make a unit of work.
const STEPS_PER_WORK: u64 = 3;

/// A solver of Z3's, with the expressions of the terms that it knows.
pub struct Z3 {
    context: Context,
    solver: Z3_solver,
    translator: Translator,
    /// For each assumption so far, the constant that implies it.
    switches: FxHashMap<Term, Bool>,
    /// The constant that turned on the clause of the last query.
    last_clause: Option<Bool>,
    limit: Work,
    model: Option<Z3_model>,
    core: FxHashSet<Z3_ast>,
    /// Z3's count of steps in the context, and the work that it does not count.
    steps: u64,
    overhead: Work,
}

/// Calls Z3 with the context as the first argument.
macro_rules! call {
    ($this:expr, $function:ident($($argument:expr),*)) => {
        // SAFETY: the context and all arguments are alive, as each holds a reference count.
        unsafe { $function($this.context.get_z3_context() $(, $argument)*) }
    };
}

fn made<T>(object: Option<T>) -> Result<T, Fault> {
    object.ok_or_else(|| Fault("Z3 made no object".into()))
}

impl Z3 {
    /// A solver without clauses, in this thread's context.
    pub fn new() -> Result<Self, Fault> {
        let translator = Translator::default();
        let context = Context::thread_local();
        // SAFETY: the context is alive.
        let solver = made(unsafe { Z3_mk_simple_solver(context.get_z3_context()) })?;
        let (switches, core) = Default::default();
        let (last_clause, model, limit, steps, overhead) = (None, None, 0, 0, 300);
        let this = Self {
            context,
            solver,
            translator,
            switches,
            last_clause,
            limit,
            model,
            core,
            steps,
            overhead,
        };
        call!(this, Z3_solver_inc_ref(solver));
        Ok(this)
    }

    fn set_limit(&self, steps: u32) -> Result<(), Fault> {
        let parameters = made(call!(self, Z3_mk_params()))?;
        call!(self, Z3_params_inc_ref(parameters));
        let name = made(call!(self, Z3_mk_string_symbol(c"rlimit".as_ptr())))?;
        call!(self, Z3_params_set_uint(parameters, name, steps));
        call!(self, Z3_solver_set_params(self.solver, parameters));
        let outcome = self.translator.check_error();
        call!(self, Z3_params_dec_ref(parameters));
        outcome
    }

    fn assert(&self, formula: &Bool) -> Result<(), Fault> {
        call!(self, Z3_solver_assert(self.solver, formula.get_z3_ast()));
        self.translator.check_error()
    }

    fn disjunction(&mut self, terms: &mut Terms, clause: &[Term]) -> Result<Bool, Fault> {
        let known = self.translator.size();
        let literals = clause.iter().map(|&it| self.translator.formula(terms, it));
        let literals = literals.collect::<Result<Vec<_>, _>>()?;
        std::mem::take(&mut self.translator.bounds).iter().try_for_each(|it| self.assert(it))?;
        self.overhead += 5 + 3 * (self.translator.size() - known) as u64;
        Ok(Bool::or(&literals))
    }

    /// A new constant that implies `clause`.
    fn switch(&mut self, terms: &mut Terms, clause: &[Term]) -> Result<Bool, Fault> {
        let (switch, clause) = (Bool::fresh_const("on"), self.disjunction(terms, clause)?);
        self.assert(&switch.implies(clause))?;
        Ok(switch)
    }

    fn assumption(&mut self, terms: &mut Terms, assumption: Term) -> Result<Z3_ast, Fault> {
        if !self.switches.contains_key(&assumption) {
            let switch = match terms.node(assumption).op {
                Op::Var(_) => self.translator.formula(terms, assumption)?,
                _ => self.switch(terms, &[assumption])?,
            };
            self.switches.insert(assumption, switch);
        }
        Ok(self.switches[&assumption].get_z3_ast())
    }

    fn count_steps(&mut self) -> Result<(), Fault> {
        let statistics = made(call!(self, Z3_solver_get_statistics(self.solver)))?;
        call!(self, Z3_stats_inc_ref(statistics));
        for at in (0..call!(self, Z3_stats_size(statistics))).rev() {
            let key = call!(self, Z3_stats_get_key(statistics, at));
            // SAFETY: Z3 returns a C string, which is read before the next call.
            if unsafe { CStr::from_ptr(key) } == c"rlimit count" {
                self.steps = match call!(self, Z3_stats_is_uint(statistics, at)) {
                    true => call!(self, Z3_stats_get_uint_value(statistics, at)).into(),
                    false => call!(self, Z3_stats_get_double_value(statistics, at)) as u64,
                };
                break;
            }
        }
        call!(self, Z3_stats_dec_ref(statistics));
        Ok(())
    }

    fn read_core(&mut self) -> Result<(), Fault> {
        let core = made(call!(self, Z3_solver_get_unsat_core(self.solver)))?;
        call!(self, Z3_ast_vector_inc_ref(core));
        let members = 0..call!(self, Z3_ast_vector_size(core));
        self.core = members.filter_map(|at| call!(self, Z3_ast_vector_get(core, at))).collect();
        call!(self, Z3_ast_vector_dec_ref(core));
        Ok(())
    }

    fn drop_model(&mut self) {
        if let Some(model) = self.model.take() {
            call!(self, Z3_model_dec_ref(model));
        }
    }
}

impl Drop for Z3 {
    fn drop(&mut self) {
        self.drop_model();
        call!(self, Z3_solver_dec_ref(self.solver));
    }
}

impl Backend for Z3 {
    fn add_clause(&mut self, terms: &mut Terms, clause: &[Term]) -> Result<(), Fault> {
        let clause = self.disjunction(terms, clause)?;
        self.assert(&clause)
    }

    fn solve(
        &mut self,
        terms: &mut Terms,
        assumptions: &[Term],
        clause: &[Term],
        limit: Work,
    ) -> Result<Option<bool>, Fault> {
        self.drop_model();
        self.last_clause.take().map_or(Ok(()), |switch| self.assert(&switch.not()))?;
        if std::mem::replace(&mut self.limit, limit) != limit {
            self.set_limit((limit * STEPS_PER_WORK).min(u32::MAX.into()) as u32)?;
        }
        let assumptions = assumptions.iter().map(|&it| self.assumption(terms, it));
        let mut assumptions = assumptions.collect::<Result<Vec<_>, _>>()?;
        self.last_clause = (!clause.is_empty()).then(|| self.switch(terms, clause)).transpose()?;
        assumptions.extend(self.last_clause.iter().map(Ast::get_z3_ast));
        let (count, first) = (assumptions.len() as u32, assumptions.as_ptr());
        let answer = call!(self, Z3_solver_check_assumptions(self.solver, count, first));
        self.translator.check_error()?;
        self.overhead += 50;
        self.count_steps()?;
        Ok(match answer {
            Z3_L_TRUE => Some(true),
            Z3_L_FALSE => self.read_core().map(|()| Some(false))?,
            _ => None,
        })
    }

    fn work(&self) -> Work {
        self.overhead + self.steps / STEPS_PER_WORK
    }

    fn was_needed(&mut self, assumption: Term) -> bool {
        self.switches.get(&assumption).is_some_and(|it| self.core.contains(&it.get_z3_ast()))
    }

    fn value(&mut self, terms: &Terms, term: Term) -> Option<Value> {
        if self.model.is_none() {
            self.model = call!(self, Z3_solver_get_model(self.solver));
            call!(self, Z3_model_inc_ref(self.model?));
            self.overhead += 100;
        }
        let model = self.model?;
        self.translator.value(terms, term, &|expression| {
            let mut value = expression.get_z3_ast();
            let found = call!(self, Z3_model_eval(model, value, true, &raw mut value));
            // SAFETY: Z3 has just made `value` in this context.
            found.then(|| unsafe { Dynamic::wrap(&self.context, value) })
        })
    }

    fn restart(&mut self) -> Result<(), Fault> {
        let before = (self.steps, self.overhead);
        *self = Self::new()?;
        (self.steps, self.overhead) = (before.0, before.1 + self.overhead);
        Ok(())
    }
}
