//! The called components that an atom owns, and the calls of their operations.

use rustc_hash::FxHashMap;
use tenon_core::program::{Call, Data, Kind, Named, Standing};
use tenon_core::term::{Op, Sort, Term, Var};

use super::action::{Hazard, Invocation, Run, Runner, Slot};
use super::expression::Computed;
use super::{Lowering, within};
use crate::bip::fault::Fallible;
use crate::bip::tree::{Called, Expr, Name};

const ARGUMENTS: Hazard = Hazard {
    name: "arguments",
    claim: "the arguments fit the inputs of the operation",
    kind: Kind::Range,
    standing: Standing::Essential,
};

/// A called component, with the atom's own copy of its state.
pub struct Owned<'a> {
    called: &'a Called,
    /// Pairs of the design's variable and the copy.
    copies: Vec<(Var, Var)>,
}

impl Owned<'_> {
    /// The copies.
    pub(super) fn state(&self) -> Vec<Var> {
        self.copies.iter().map(|it| it.1).collect()
    }
}

impl<'a> Lowering<'a, '_> {
    /// Gives the atom `owner` a copy of `called`, which `start` sets up. Also returns its state.
    pub(super) fn own(
        &mut self,
        owner: &str,
        called: &'a Called,
        start: &mut Run,
    ) -> (Owned<'a>, Named) {
        let (name, terms) = (within(owner, &called.name.text), self.terms());
        let copy = |&var: &Var| {
            let variable = terms.variable(var).clone();
            (var, terms.declare(within(&name, &variable.name), variable.ty))
        };
        let copies: Vec<_> = called.state.iter().map(copy).collect();
        let outputs = copies.iter().map(|&(var, copy)| (copy, terms.var(var))).collect();
        let call = called.initialise.map(|it| Call { outputs, ..Call::plain(it) });
        start.calls.extend(call.map(|call| Invocation { call, path: Term::TRUE, checked: 0 }));
        let copy_of: FxHashMap<_, _> = copies.iter().copied().collect();
        let shown = Data::Record(called.shown.clone()).map(&mut |leaf| {
            terms.substitute(leaf, |terms, var| Some(terms.var(*copy_of.get(&var)?)))
        });
        (Owned { called, copies }, (called.name.text.clone(), shown))
    }
}

impl Runner<'_, '_, '_> {
    /// Calls `name` if it is an operation of a called component. Its arguments are its inputs and
    /// then variables for its outputs; a single output may be its result instead.
    pub fn operation(
        &mut self,
        name: &Name,
        arguments: &[Expr],
        wanted: bool,
    ) -> Fallible<Option<Computed>> {
        let Some((instance, operation)) = name.text.split_once('.') else { return Ok(None) };
        let owned = self.lowering.owned.clone();
        let Some(Owned { called, copies }) =
            owned.iter().find(|it| it.called.name.text == instance)
        else {
            return Ok(None);
        };
        let known = called.operations.iter().map(|it| &it.name);
        let callee = called.operations.iter().find(|it| it.name == operation).ok_or_else(|| {
            Name { text: operation.to_owned(), site: name.site }.unknown("operation", known)
        })?;
        if wanted && callee.outputs.len() != 1 {
            return Err(name.fault("gives a value only if it has exactly one output"));
        }
        let kept = if wanted || arguments.len() <= callee.inputs.len() { 0 } else { 1 };
        let taken = callee.inputs.len() + kept * callee.outputs.len();
        name.takes("argument", taken, arguments.len())?;

        let mut inputs = vec![];
        for (&var, argument) in callee.inputs.iter().zip(arguments) {
            let (sort, value) = (self.sort_of(var), self.value(argument)?);
            inputs.push((var, self.converted(value, sort, name)?));
        }
        let terms = self.lowering.terms();
        let given = |_: &mut _, var| inputs.iter().find(|it| it.0 == var).map(|it| it.1);
        let fit = terms.substitute(callee.admits, given);
        inputs.extend(copies.iter().map(|&(var, copy)| (var, terms.var(copy))));
        let changed = copies.iter().filter(|it| callee.changes.contains(&it.0));
        let mut outputs: Vec<_> = changed.map(|&(var, copy)| (copy, terms.var(var))).collect();
        let mut results = vec![];
        for &var in &callee.outputs {
            let result = terms.declare(&name.text, terms.variable(var).ty.clone());
            outputs.push((result, terms.var(var)));
            results.push(terms.var(result));
        }
        self.check(&ARGUMENTS, name.site, fit);
        let (instance, origin) = (Some(instance.to_owned()), Some(self.lowering.origin(name.site)));
        let call = Call { inputs, outputs, instance, origin, ..Call::plain(callee.procedure) };
        self.run.calls.push(Invocation { call, path: self.path, checked: self.run.checks.len() });

        for (argument, &result) in arguments[callee.inputs.len()..].iter().zip(&results) {
            let slot = if let Expr::Name(it) = argument { Some(self.slot(it)?) } else { None };
            let Some(Slot::Variable(var)) = slot else {
                return Err(name.fault("needs a variable for each of its outputs"));
            };
            let sort = self.sort_of(var);
            let value = self.converted(Some(result), sort, name)?;
            self.set(var, value);
        }
        let result = results.first().filter(|_| wanted).map(|&it| self.widened(it, name));
        result.transpose().map(Some)
    }

    fn sort_of(&mut self, var: Var) -> Sort {
        self.lowering.terms().variable(var).ty.sort()
    }

    /// `value` as one of BIP's types.
    fn widened(&mut self, value: Term, name: &Name) -> Fallible<Term> {
        let terms = self.lowering.terms();
        match terms.sort(value) {
            Sort::Bool | Sort::Int => Ok(value),
            Sort::Float(_) => Ok(terms.apply(Op::ToFloat(super::DOUBLE), &[value])),
            _ => Err(name.fault("has a port of type `real`, which a machine cannot hold")),
        }
    }

    fn converted(&mut self, value: Computed, sort: Sort, name: &Name) -> Fallible<Term> {
        let zero = self.lowering.terms().zero(sort);
        self.widened(zero, name)?;
        let value = value.map(|it| self.widened(it, name)).transpose()?;
        let value = self.convert(value, sort, name.site)?;
        Ok(match sort {
            Sort::Float(precision) => self.lowering.terms().apply(Op::ToFloat(precision), &[value]),
            _ => value,
        })
    }
}
