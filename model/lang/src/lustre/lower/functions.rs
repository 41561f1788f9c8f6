//! What a function leaves undefined is still equal for equal inputs, in every call and step.
//!
//! With few inputs, the function is a table of free constants, which is exact. Otherwise proofs
//! use only that calls agree within a step and with the step before, which allows too many runs.
//! Counterexamples remember more steps, and bring no new input once they have forgotten one.

use rustc_hash::FxHashMap;
use tenon_core::term::{Term, Type, Var};

use super::memory::Clock;
use super::network::Memory;
use super::{Lowering, Value, leaves};
use crate::lustre::tree::{Fallible, Node, Span};

/// The most inputs for which a function is a complete table.
const MAX_TABLE: usize = 256;
/// The most steps that a counterexample remembers, and the most pairs of calls that it compares.
const MAX_STEPS: usize = 32;
const MAX_PAIRS: usize = 2048;

/// The inputs and the results of a call.
type Row = (Vec<Term>, Vec<Term>);

/// A function's name, and the types of its scalar inputs and undefined results.
pub type Key<'a> = (&'a str, Vec<Type>, Vec<Type>);

#[derive(Debug)]
pub struct Application {
    arguments: Vec<Term>,
    results: Vec<Var>,
    span: Span,
}

/// That the calls of a function without a complete table are those of a real function.
pub struct Narrowing {
    pub condition: Term,
    pub span: Span,
}

/// Equal calls of an imported node in one instance. Kind 2 2.3 takes them for one call, though the
/// node need not be deterministic. So no proof assumes that they agree, and no counterexample
/// makes them differ.
#[derive(Default)]
pub struct Twins<'a> {
    first: FxHashMap<(&'a str, usize, Clock, Vec<Term>), Vec<Value>>,
    pub agreements: Vec<Term>,
}

impl<'a> Lowering<'a, '_> {
    /// Records a call of the imported `node`, which `instance` makes on `clock`.
    pub(super) fn apply_imported(
        &mut self,
        node: &'a Node,
        instance: usize,
        clock: Clock,
        inputs: &[Value],
        outputs: &[Value],
    ) {
        let key = (&*node.name.text, instance, clock, leaves(inputs));
        let first = self.twins.first.entry(key).or_insert_with(|| outputs.to_vec());
        let is_alike = first.iter().zip(outputs).all(|(a, b)| a.shape == b.shape);
        let (first, outputs) = (leaves(first), leaves(outputs));
        if is_alike && first != outputs {
            let agree = self.same(&first, &outputs);
            self.twins.agreements.push(agree);
        }
    }

    /// Records a call of `function`, if any of its `own` variables has no equation.
    pub(super) fn apply_function(
        &mut self,
        function: &'a Node,
        inputs: &[Value],
        own: &[Value],
    ) -> Fallible<()> {
        let vars = own.iter().flat_map(|it| self.vars(it));
        let results: Vec<_> =
            vars.filter(|var| self.network.signals[var].definition.is_none()).collect();
        if results.is_empty() {
            return Ok(());
        }
        let scalars = inputs.iter().flat_map(|it| it.shape.widened().scalars(""));
        let result_types = results.iter().map(|&var| self.program.terms.variable(var).ty.clone());
        let key = (&*function.name.text, scalars.map(|it| it.1).collect(), result_types.collect());
        let arguments = leaves(inputs);
        let application = Application { arguments, results, span: function.name.span };
        self.applications.entry(key).or_default().push(application);
        Ok(())
    }

    /// Ties the calls of each function together.
    pub(super) fn finish_functions(&mut self) -> Fallible<Vec<Narrowing>> {
        let mut narrowings = vec![];
        for (key, calls) in std::mem::take(&mut self.applications) {
            let (span, width) = (calls[0].span, key.1.len() + key.2.len());
            if let Some(inputs) = self.all_values(&key.1, MAX_TABLE) {
                self.spend(calls.len() * inputs.len() * width, span)?;
                self.tabulate(&key, inputs, &calls);
                continue;
            }
            let pairs = calls.len() * calls.len();
            let steps = (MAX_PAIRS / pairs).clamp(1, MAX_STEPS);
            self.spend(pairs * (steps + 1) * width, span)?;
            narrowings.push(Narrowing { condition: self.relate(&key, &calls, steps), span });
        }
        Ok(narrowings)
    }

    /// Defines the results of `calls` by a table of free constants for all `inputs`.
    fn tabulate(
        &mut self,
        (name, _, outputs): &Key,
        inputs: Vec<Vec<Term>>,
        calls: &[Application],
    ) {
        for input in inputs {
            for (column, ty) in outputs.iter().enumerate() {
                let var = self.terms().declare(format!("table of {name}"), ty.clone());
                self.network.memories.insert(var, Memory { initial: None, next: None });
                let cell = self.terms().var(var);
                for call in calls {
                    let found = self.same(&call.arguments, &input);
                    let result = &mut self.network.signals[&call.results[column]].definition;
                    *result = Some(self.program.terms.ite(found, cell, result.unwrap_or(cell)));
                }
            }
        }
    }

    /// Assumes that `calls` agree with each other and with the step before. Gives the condition
    /// that they agree with all earlier ones, from what `steps` steps remember.
    fn relate(&mut self, key: &Key, calls: &[Application], steps: usize) -> Term {
        let row = |call: &Application| {
            (
                call.arguments.clone(),
                call.results.iter().map(|&var| self.terms().var(var)).collect(),
            )
        };
        let now: Vec<Row> = calls.iter().map(row).collect();
        let (mut assumed, mut agreed) = (Term::TRUE, Term::TRUE);
        for (index, call) in now.iter().enumerate() {
            let (_, agrees) = self.compare(call, &now[..index]);
            assumed = self.terms().and(assumed, agrees);
        }
        let (mut earlier, mut exists, mut known) =
            (now.clone(), Term::TRUE, vec![Term::FALSE; now.len()]);
        for age in 1..=steps {
            earlier = earlier
                .iter()
                .map(|it| {
                    (self.remember(key.0, &it.0, &key.1), self.remember(key.0, &it.1, &key.2))
                })
                .collect();
            exists = self.delayed("started", Type::BOOL, Term::TRUE, exists).1;
            for (call, known) in now.iter().zip(&mut known) {
                let (occurs, agrees) = self.compare(call, &earlier);
                let (terms, all) =
                    (self.terms(), if age == 1 { &mut assumed } else { &mut agreed });
                let agrees = terms.implies(exists, agrees);
                (*all, *known) = (terms.and(*all, agrees), terms.or(*known, occurs));
            }
        }
        self.network.assumptions.push((None, assumed));
        let forgot = self.delayed("started", Type::BOOL, Term::TRUE, exists).1;
        let terms = self.terms();
        let known = terms.all(known);
        let is_safe = terms.implies(forgot, known);
        terms.and(agreed, is_safe)
    }

    fn remember(&mut self, function: &str, terms: &[Term], types: &[Type]) -> Vec<Term> {
        let name = format!("earlier call of {function}");
        terms
            .iter()
            .zip(types)
            .map(|(&term, ty)| self.delayed(&name, ty.clone(), Term::TRUE, term).1)
            .collect()
    }

    /// Whether any of `others` has the inputs of `call`, and whether all those have its results.
    fn compare(&mut self, call: &Row, others: &[Row]) -> (Term, Term) {
        others.iter().fold((Term::FALSE, Term::TRUE), |(occurs, agrees), other| {
            let (inputs, results) = (self.same(&call.0, &other.0), self.same(&call.1, &other.1));
            let terms = self.terms();
            let consistent = terms.implies(inputs, results);
            (terms.or(occurs, inputs), terms.and(agrees, consistent))
        })
    }
}
