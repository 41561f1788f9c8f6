//! What a function leaves undefined is still equal for equal inputs, in every call and step.
//!
//! With few inputs, the function is a table of free constants, which is exact. Otherwise proofs
//! use only that calls agree within a step and with the step before, which allows too many runs;
//! and counterexamples use a short table with a default, which allows only real ones.

use rustc_hash::FxHashMap;
use tenon_core::term::{Term, Type, Var};

use super::memory::Clock;
use super::network::Memory;
use super::{Lowering, Value, leaves};
use crate::lustre::tree::{Fallible, Node, Span};

/// The most inputs for which a function is a complete table.
const MAX_TABLE: usize = 256;
/// The rows of a short table, for each call and at most.
const ROWS_PER_CALL: usize = 8;
const MAX_ROWS: usize = 64;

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
        for ((name, inputs, outputs), calls) in std::mem::take(&mut self.applications) {
            let span = calls[0].span;
            let (keys, is_complete) = match self.all_values(&inputs, MAX_TABLE) {
                Some(mut keys) => (keys.split_off(1), true),
                None => {
                    let rows = (ROWS_PER_CALL * calls.len()).min(MAX_ROWS);
                    ((0..rows).map(|_| self.free_row(name, &inputs)).collect(), false)
                }
            };
            let width = inputs.len() + outputs.len();
            self.spend(calls.len() * (keys.len() + 2 * calls.len()) * width, span)?;
            let rows: Vec<_> =
                keys.into_iter().map(|key| (key, self.free_row(name, &outputs))).collect();
            let default = self.free_row(name, &outputs);
            let mut condition = Term::TRUE;
            for call in &calls {
                let found = self.look_up(&call.arguments, &rows, &default);
                if is_complete {
                    for (var, value) in call.results.iter().zip(found) {
                        self.network.signals[var].definition = Some(value);
                    }
                } else {
                    let results = self.results(call);
                    let agrees = self.same(&results, &found);
                    condition = self.terms().and(condition, agrees);
                }
            }
            if !is_complete {
                self.assume_congruence(name, &inputs, &outputs, &calls);
                narrowings.push(Narrowing { condition, span });
            }
        }
        Ok(narrowings)
    }

    fn results(&mut self, call: &Application) -> Vec<Term> {
        call.results.iter().map(|&var| self.terms().var(var)).collect()
    }

    fn free_row(&mut self, name: &str, types: &[Type]) -> Vec<Term> {
        let cell = |ty: &Type| {
            let var = self.terms().declare(format!("table of {name}"), ty.clone());
            self.network.memories.insert(var, Memory { initial: None, next: None });
            self.terms().var(var)
        };
        types.iter().map(cell).collect()
    }

    fn look_up(
        &mut self,
        arguments: &[Term],
        rows: &[(Vec<Term>, Vec<Term>)],
        default: &[Term],
    ) -> Vec<Term> {
        rows.iter().fold(default.to_vec(), |otherwise, (key, values)| {
            let found = self.same(arguments, key);
            values
                .iter()
                .zip(otherwise)
                .map(|(&value, other)| self.terms().ite(found, value, other))
                .collect()
        })
    }

    fn assume_congruence(
        &mut self,
        name: &str,
        inputs: &[Type],
        outputs: &[Type],
        calls: &[Application],
    ) {
        let now: Vec<_> =
            calls.iter().map(|call| (call.arguments.clone(), self.results(call))).collect();
        let mut remember = |terms: &[Term], types: &[Type]| -> Vec<Term> {
            let cells = terms.iter().zip(types);
            cells
                .map(|(&term, ty)| {
                    self.delayed(&format!("last call of {name}"), ty.clone(), Term::TRUE, term).1
                })
                .collect()
        };
        let before: Vec<_> =
            now.iter().map(|it| (remember(&it.0, inputs), remember(&it.1, outputs))).collect();
        let first = self.first(Clock::ALWAYS);
        for (index, (arguments, results)) in now.iter().enumerate() {
            let others = now[..index]
                .iter()
                .map(|it| (Term::FALSE, it))
                .chain(before.iter().map(|it| (first, it)));
            for (excused, other) in others {
                let (same_inputs, same_outputs) =
                    (self.same(arguments, &other.0), self.same(results, &other.1));
                let agrees = self.terms().implies(same_inputs, same_outputs);
                let assumption = self.terms().or(excused, agrees);
                self.network.assumptions.push((None, assumption));
            }
        }
    }
}
