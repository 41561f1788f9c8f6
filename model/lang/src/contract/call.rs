//! Built-in functions and named predicates.

use std::rc::Rc;

use tenon_core::program::Data;
use tenon_core::source::MAX_NESTING;
use tenon_core::term::{Op, Precision, Term};

use super::{Lowering, Moment, Predicate, Scope};
use crate::syntax::{Comparison, ExprId, Fault, Tree, did_you_mean};

/// The functions that every contract can call.
pub const FUNCTIONS: [&str; 15] = [
    "old", "forall", "exists", "sum", "count", "abs", "min", "max", "real", "float", "double",
    "isnan", "isinf", "isfinite", "length",
];

impl<S: Scope> Lowering<'_, S> {
    pub(super) fn call(
        &mut self,
        tree: &Tree,
        id: ExprId,
        name: &str,
        arguments: &[ExprId],
    ) -> Result<Data, Fault> {
        if let Some(predicate) = self.scope.predicate(name) {
            return self.unfold(tree, id, name, &predicate, arguments);
        }
        let function = match name {
            "\\old" | "\\abs" | "\\min" | "\\max" => &name[1..],
            "\\is_finite" => "isfinite",
            "\\is_NaN" => "isnan",
            "\\is_infinite" => "isinf",
            _ => name,
        };
        Ok(Data::Scalar(match (function, arguments) {
            ("old", &[operand]) => {
                let outer = std::mem::replace(&mut self.moment, Moment::Entry);
                let value = self.value(tree, operand);
                self.moment = outer;
                return value;
            }
            ("forall" | "exists" | "sum" | "count", _) => {
                self.quantify(tree, id, function, arguments)?
            }
            ("length", &[array]) => match self.value(tree, array)? {
                Data::Array(elements) => self.terms().int(elements.len()),
                other => return Err(self.mismatch(tree, array, "an array", &other)),
            },
            ("min" | "max", [first, rest @ ..]) if !rest.is_empty() => {
                let op = if function == "min" { Comparison::Less } else { Comparison::Greater };
                let mut best = Data::Scalar(self.number(tree, *first)?);
                for &next in rest {
                    let next = Data::Scalar(self.number(tree, next)?);
                    let better = self.compare(op, &next, &best);
                    best = (better.and_then(|better| self.choose(better, &next, &best)))
                        .map_err(|message| tree.fault(id, message))?;
                }
                return Ok(best);
            }
            ("min" | "max", _) => {
                return Err(tree.fault(id, format!("`{name}` takes two or more numbers")));
            }
            (_, &[operand]) if FUNCTIONS.contains(&function) => {
                let number = self.number(tree, operand)?;
                self.function(function, number).map_err(|message| tree.fault(id, message))?
            }
            _ if FUNCTIONS.contains(&function) => {
                return Err(tree.fault(id, format!("`{name}` takes one argument")));
            }
            _ => {
                let known = self.scope.names().into_iter().chain(FUNCTIONS.map(str::to_owned));
                let message = format!("unknown function `{name}`{}", did_you_mean(name, known));
                let start = tree.range(id).start;
                return Err(Fault { range: start..start + name.len(), message });
            }
        }))
    }

    fn function(&mut self, name: &str, number: Term) -> Result<Term, String> {
        let (finite, is_number) = (self.is_finite(number), self.same(number, number));
        Ok(match name {
            "real" => self.real(number),
            "float" => self.float(number, Precision::Single)?,
            "double" => self.float(number, Precision::Double)?,
            "isfinite" => finite,
            "isnan" => self.terms().not(is_number),
            "isinf" => self.terms().ite(finite, Term::FALSE, is_number),
            _ if self.is_float(number) => self.terms().apply(Op::Abs, &[number]),
            _ => {
                let terms = self.terms();
                let zero = terms.zero(terms.sort(number));
                let (negative, negated) = (terms.lt(number, zero), terms.apply(Op::Neg, &[number]));
                terms.ite(negative, negated, number)
            }
        })
    }

    fn unfold(
        &mut self,
        tree: &Tree,
        id: ExprId,
        name: &str,
        predicate: &Predicate,
        arguments: &[ExprId],
    ) -> Result<Data, Fault> {
        let wanted = predicate.parameters.len();
        if arguments.len() != wanted {
            let plural = if wanted == 1 { "" } else { "s" };
            return Err(tree.fault(id, format!("`{name}` takes {wanted} argument{plural}")));
        }
        if self.unfolding.iter().any(|outer| outer == name) {
            return Err(tree.fault(id, format!("`{name}` is defined in terms of itself")));
        }
        if self.unfolding.len() >= MAX_NESTING {
            let message = format!("predicates nest deeper than the limit of {MAX_NESTING} levels");
            return Err(tree.fault(id, message));
        }
        let mut bound = vec![];
        for (parameter, &argument) in predicate.parameters.iter().zip(arguments) {
            bound.push((parameter.clone(), Rc::new(self.value(tree, argument)?), self.moment));
        }
        let outer = std::mem::replace(&mut self.bound, bound);
        self.unfolding.push(name.to_owned());
        let value = self.value(&predicate.tree, predicate.body);
        self.unfolding.pop();
        self.bound = outer;
        value.map_err(|fault| match self.unfolding.is_empty() {
            true => tree.fault(id, format!("in `{name}`: {}", fault.message)),
            false => tree.fault(id, fault.message),
        })
    }
}
