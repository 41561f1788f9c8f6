//! Calls. No function has a body, so each gives any value and may set the variables passed to it.

use tenon_core::program::{Kind, Standing};
use tenon_core::term::{Sort, Term, Type};

use super::action::{Hazard, Runner, Slot};
use super::expression::Computed;
use crate::bip::fault::Fallible;
use crate::bip::tree::{Declaration, Expr, Function, Name, Operator, SEND};

/// Functions of the C and C++ libraries, which take their numbers by value.
const BY_VALUE: &str = "abs fflush fprintf max min printf putchar puts rand sleep srand usleep";

const ASSERTION: Hazard = Hazard {
    name: "assert",
    claim: "the assertion holds",
    kind: Kind::Assertion,
    standing: Standing::Checked,
};

impl<'a> Runner<'_, 'a, '_> {
    /// Calls `name`, and gives its result if that is `wanted`.
    pub fn call(&mut self, name: &Name, arguments: &[Expr], wanted: bool) -> Fallible<Computed> {
        match (&*name.text, arguments) {
            ("exit" | "abort", _) => {
                return Err(name.fault("is not supported: it stops the engine that runs the model"));
            }
            (text, _) if text.starts_with(SEND) => {
                return Err(name.site.fault("only the action of a machine may send a message"));
            }
            ("assert", [condition]) if !wanted => {
                let condition = self.condition(condition)?;
                self.check(&ASSERTION, name.site, condition);
                return Ok(None);
            }
            _ => {}
        }
        if let Some(result) = self.operation(name, arguments, wanted)? {
            return Ok(result);
        }
        let declared = self.declarations(name, arguments.len());
        if declared.is_empty() && name.text.contains('.') && self.lowering.is_drawn(name.site) {
            return Err(name.fault("is no operation of a component that this machine owns"));
        }
        let by_value = BY_VALUE.split(' ').any(|it| it == name.text);
        let mut written = vec![];
        for (at, argument) in arguments.iter().enumerate() {
            self.value(argument)?;
            let constant =
                !declared.is_empty() && declared.iter().all(|it| it.1.parameters[at].constant);
            if let (Expr::Name(variable), false) = (argument, by_value || constant)
                && let Slot::Variable(var) = self.slot(variable)?
            {
                written.push(var);
            }
        }
        for &var in &written {
            let ty = self.lowering.terms().variable(var).ty.clone();
            let value = self.unknown(name, ty);
            self.set(var, value);
        }
        let changes =
            if by_value { "nothing" } else { "at most its arguments that are not `const`" };
        let text =
            format!("`{name}` has no body: it returns, with any value, and changes {changes}");
        self.lowering.assume(text, name.site);
        if wanted { self.result(name, &declared) } else { Ok(None) }
    }

    /// Applies an operator to strings or values of external types.
    pub fn external_operator(&mut self, operator: Operator, arity: usize) -> Fallible<Computed> {
        let name = Name { text: operator.symbol.to_owned(), site: operator.site };
        let declared = self.declarations(&name, arity);
        if declared.is_empty() {
            return Err(name.fault("is not supported on strings and values of external types"));
        }
        let text = format!("the extern operator `{name}` gives any value, and changes nothing");
        self.lowering.assume(text, name.site);
        self.result(&name, &declared)
    }

    fn declarations(&self, name: &Name, arity: usize) -> Vec<(usize, &'a Function)> {
        self.lowering.library.all(self.scope.home, &name.text, |it| match it {
            Declaration::Function(it) if it.parameters.len() == arity => Some(it),
            _ => None,
        })
    }

    /// Any result of one of `declared`. As in old C, a function that is not declared gives an `int`.
    fn result(&mut self, name: &Name, declared: &[(usize, &Function)]) -> Fallible<Computed> {
        let mut types = vec![];
        for (home, function) in declared {
            let result = function.result.as_ref().ok_or_else(|| name.fault("gives no value"))?;
            types.push(self.lowering.library.data_type(*home, result)?);
        }
        types.dedup();
        let ty = match types[..] {
            [] | [Some(Sort::Int)] if name.text == "rand" => Type::natural(),
            [] => Type::INT,
            [Some(sort)] => Type::Any(sort),
            [None] => return Ok(None),
            _ => return Err(name.fault("is not supported: its overloads give different types")),
        };
        Ok(Some(self.unknown(name, ty)))
    }

    fn unknown(&mut self, function: &Name, ty: Type) -> Term {
        let var = self.lowering.terms().declare(&function.text, ty);
        self.run.unknowns.push((var, function.site));
        self.lowering.terms().var(var)
    }
}
