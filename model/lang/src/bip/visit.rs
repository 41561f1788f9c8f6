//! The names in a tree.

use super::tree::{
    Atom, Compound, Connector, Declaration, Expr, Interaction, Name, Pattern, Port, Ports,
    Priority, Statement, Transition, Variable,
};
use crate::syntax::with_stack;

/// Something with names in it.
pub trait Names {
    /// Lets `change` work on each of them.
    fn change_names(&mut self, change: &mut dyn FnMut(&mut Name));

    /// The texts of all of them.
    fn names(&self) -> Vec<String>
    where
        Self: Clone,
    {
        let mut names = vec![];
        self.clone().change_names(&mut |name| names.push(std::mem::take(&mut name.text)));
        names
    }
}

impl Names for Name {
    fn change_names(&mut self, change: &mut dyn FnMut(&mut Name)) {
        change(self);
    }
}

impl<T: Names> Names for Vec<T> {
    fn change_names(&mut self, change: &mut dyn FnMut(&mut Name)) {
        self.iter_mut().for_each(|it| it.change_names(change));
    }
}

impl<T: Names> Names for Option<T> {
    fn change_names(&mut self, change: &mut dyn FnMut(&mut Name)) {
        self.iter_mut().for_each(|it| it.change_names(change));
    }
}

macro_rules! in_fields {
    ($($ty:ty: [$($field:tt)*];)*) => {$(
        impl Names for $ty {
            fn change_names(&mut self, change: &mut dyn FnMut(&mut Name)) {
                $(self.$field.change_names(change);)*
            }
        }
    )*};
}

in_fields! {
    Variable: [name ty value];
    Port: [name ty data export];
    Transition: [port from to guard action];
    Priority: [name low high guard];
    Interaction: [ports guard up down];
    Atom: [name parameters data ports places initial transitions priorities invariants];
    Connector: [name ports data export define interactions common];
    Compound: [name parameters components connectors priorities ports data];
    super::tree::Function: [name result parameters];
    super::tree::Invariant: [name places condition];
    super::tree::Side: [name ports];
    super::tree::Instance: [name ty arguments];
    super::tree::Link: [name ty ports];
    super::tree::Export: [name sources];
    (Expr, Vec<Statement>): [0 1];
}

impl Names for Declaration {
    fn change_names(&mut self, change: &mut dyn FnMut(&mut Name)) {
        match self {
            Self::Constant(it) => it.change_names(change),
            Self::DataType(it) => change(it),
            Self::Function(it) => it.change_names(change),
            Self::Port(name, fields) => {
                change(name);
                fields.change_names(change);
            }
            Self::Atom(it) => it.change_names(change),
            Self::Connector(it) => it.change_names(change),
            Self::Compound(it) => it.change_names(change),
        }
    }
}

impl Names for Pattern {
    fn change_names(&mut self, change: &mut dyn FnMut(&mut Name)) {
        match &mut self.ports {
            Ports::One(name) => change(name),
            Ports::Group(group) => with_stack(|| group.change_names(change)),
        }
    }
}

impl Names for Statement {
    fn change_names(&mut self, change: &mut dyn FnMut(&mut Name)) {
        match self {
            Self::Assign(target, value) => {
                change(target);
                value.change_names(change);
            }
            Self::Evaluate(value) => value.change_names(change),
            Self::If(arms, otherwise) => with_stack(|| {
                arms.change_names(change);
                otherwise.change_names(change);
            }),
        }
    }
}

impl Names for Expr {
    fn change_names(&mut self, change: &mut dyn FnMut(&mut Name)) {
        with_stack(|| match self {
            Self::Name(name) => change(name),
            Self::Call(name, arguments) => {
                change(name);
                arguments.change_names(change);
            }
            Self::Prefix(_, inner) => inner.change_names(change),
            Self::Chain(first, rest) => {
                first.change_names(change);
                rest.iter_mut().for_each(|it| it.1.change_names(change));
            }
            Self::Bool(_) | Self::Int(_) | Self::Float(_) | Self::Text(_) => {}
        });
    }
}
