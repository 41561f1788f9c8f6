//! The values that a user can give to a step.

use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::One;

use crate::program::{Data, Enumeration};
use crate::run::{Choice, parse};
use crate::term::{Op, Sort, Term, Terms, Type, Var};

/// A scalar that a step chooses freely.
#[derive(Clone, Debug)]
pub struct Input {
    /// As traces show it, such as `driver.brake`.
    pub name: String,
    /// The name of the havoc that sets it.
    variable: String,
    /// Its values as the user reads them.
    ty: Type,
    names: Option<Arc<Enumeration>>,
}

/// The variable that `term` shows, and whether its bits have a sign.
pub fn shown_variable(terms: &Terms, term: Term) -> Option<(Var, bool)> {
    let node = terms.node(term);
    match node.op {
        Op::SignedToInt | Op::UnsignedToInt => {
            Some((terms.variable_of(node.operands()[0])?, node.op == Op::SignedToInt))
        }
        _ => Some((terms.variable_of(term)?, false)),
    }
}

impl Input {
    /// The havoc of `var`, which traces show as this `scalar`.
    pub(super) fn new(terms: &Terms, var: Var, (name, scalar): &(String, Data)) -> Self {
        let variable = terms.variable(var);
        let is_signed = shown_variable(terms, scalar.leaves()[0]).is_some_and(|it| it.1);
        let ty = match variable.ty.sort() {
            Sort::Bits(width) if is_signed || matches!(variable.ty, Type::Signed(_)) => {
                let half = BigInt::one() << (width - 1);
                Type::between(-&half, half - 1)
            }
            Sort::Bits(width) => Type::between(0, (BigInt::one() << width) - 1),
            _ => variable.ty.clone(),
        };
        let names = if let Data::Enum(_, names) = scalar { Some(names.clone()) } else { None };
        Self { name: name.clone(), variable: variable.name.clone(), ty, names }
    }

    /// All its values, if they have names.
    pub fn options(&self) -> Vec<&str> {
        match &self.names {
            Some(names) => names.members.iter().map(|it| &*it.0).collect(),
            None if self.ty == Type::BOOL => vec!["false", "true"],
            None => vec![],
        }
    }

    /// What it takes, such as `0 to 255`.
    pub fn range(&self) -> String {
        match (&self.ty, self.options()) {
            (_, options) if !options.is_empty() => options.join(" or "),
            (Type::Bounded { min: Some(min), max: Some(max) }, _) => format!("{min} to {max}"),
            (Type::Bounded { min: Some(min), .. }, _) => format!("an integer from {min}"),
            (Type::Bounded { max: Some(max), .. }, _) => format!("an integer up to {max}"),
            (ty, _) if ty.sort() == Sort::Int => "an integer".to_owned(),
            _ => "a number".to_owned(),
        }
    }

    /// The choice that gives it the value `text`, or why it cannot have that.
    pub fn read(&self, text: &str) -> Result<Choice, String> {
        let text = text.trim();
        let mut members = self.names.iter().flat_map(|it| &it.members);
        let number = members.find(|it| it.0 == text).map(|it| it.1.to_string());
        let value = parse(number.as_deref().unwrap_or(text), &self.ty);
        let refusal = || format!("`{}` takes {}, not `{text}`", self.name, self.range());
        Ok((self.variable.clone(), value.ok_or_else(refusal)?.to_string()))
    }
}
