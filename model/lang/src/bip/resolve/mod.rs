//! Looks up the names in the types that the root is made of, and checks that they fit together.
//! Each type is resolved once. The names in expressions wait for the values of an instance.

mod atom;
mod compound;
mod connector;
mod library;

use std::rc::Rc;

use rustc_hash::FxHashMap;

pub use atom::{Arcs, AtomType};
pub use compound::{CompoundType, End, Joint, Selection};
pub use connector::{ConnectorType, Shape};
pub use library::{DataType, FLOAT, Library, Table};

use super::fault::Fallible;
use super::tree::{Declaration, Expr, Instance, Name, Port, Priority, Side, Variable};
use crate::syntax::with_stack;

const MAX_INSTANCES: usize = 1_000_000;

/// The type of a component.
pub enum ComponentType<'a> {
    Atom(AtomType<'a>),
    Compound(CompoundType<'a>),
}

/// The data types of a port's fields.
type Signature = Vec<DataType>;

/// A priority, between what its sides stand for.
pub struct Rule<'a, T> {
    pub name: &'a Name,
    pub low: Vec<T>,
    pub high: Vec<T>,
    pub guard: Option<&'a Expr>,
}

/// The type of `root`, with all that it is built from.
pub fn root<'a>(library: &Library<'a>, root: &Instance) -> Fallible<Rc<ComponentType<'a>>> {
    let (components, connectors) = Default::default();
    Resolver { library, components, connectors, depth: 0 }.component(0, root)
}

impl<'a> ComponentType<'a> {
    /// The package that declares it, and its parameters.
    pub fn header(&self) -> (usize, &'a [Variable]) {
        match self {
            Self::Atom(it) => (it.home, &it.tree.parameters),
            Self::Compound(it) => (it.home, &it.tree.parameters),
        }
    }

    /// How many instances one of it comes to.
    fn size(&self) -> usize {
        match self {
            Self::Atom(_) => 1,
            Self::Compound(it) => it.size,
        }
    }
}

struct Resolver<'a, 'l> {
    library: &'l Library<'a>,
    /// By home and name; `None` while a type is being resolved.
    components: FxHashMap<(usize, &'a str), Option<Rc<ComponentType<'a>>>>,
    /// By the package that uses it, and its name there.
    connectors: FxHashMap<(usize, &'a str), Rc<ConnectorType<'a>>>,
    depth: usize,
}

impl<'a> Resolver<'a, '_> {
    fn component(&mut self, home: usize, instance: &Instance) -> Fallible<Rc<ComponentType<'a>>> {
        let name = &instance.ty;
        let (home, declaration) = self.library.one(home, name, "component type", |it| {
            matches!(it, Declaration::Atom(_) | Declaration::Compound(_)).then_some(it)
        })?;
        let key = (home, &*declaration.name().text);
        let ty = match self.components.get(&key) {
            Some(known) => known.clone().ok_or_else(|| name.fault("contains itself"))?,
            None => {
                name.site.within_nesting(self.depth)?;
                self.components.insert(key, None);
                self.depth += 1;
                let ty = Rc::new(with_stack(|| match declaration {
                    Declaration::Atom(it) => {
                        AtomType::new(self.library, home, it).map(ComponentType::Atom)
                    }
                    Declaration::Compound(it) => {
                        self.compound(home, it).map(ComponentType::Compound)
                    }
                    _ => Err(name.fault("is no component type")),
                })?);
                self.depth -= 1;
                self.components.insert(key, Some(ty.clone()));
                ty
            }
        };
        if ty.size() > MAX_INSTANCES {
            return Err(name.fault("has more than the limit of 1,000,000 instances"));
        }
        name.takes("argument", ty.header().1.len(), instance.arguments.len())?;
        Ok(ty)
    }

    fn connector(&mut self, user: usize, name: &'a Name) -> Fallible<Rc<ConnectorType<'a>>> {
        if let Some(known) = self.connectors.get(&(user, &name.text)) {
            return Ok(known.clone());
        }
        let (home, tree) = self.library.one(user, name, "connector type", |it| match it {
            Declaration::Connector(connector) => Some(connector),
            _ => None,
        })?;
        let ty = Rc::new(ConnectorType::new(self.library, home, tree)?);
        self.connectors.insert((user, &name.text), ty.clone());
        Ok(ty)
    }
}

/// The variable behind each field of `port`, and the types of the fields.
fn bind(
    library: &Library,
    home: usize,
    port: &Port,
    variables: &Table<DataType>,
) -> Fallible<(Vec<usize>, Signature)> {
    let signature: Signature = library.port_type(home, &port.ty)?.0.into_values().collect();
    port.name.takes("variable", signature.len(), port.data.len())?;
    let behind = port.data.iter().zip(&signature).map(|(name, ty)| {
        let at = variables.position(name, "variable")?;
        if variables.0[at] != *ty {
            return Err(name.fault(format!("does not have the type that `{}` carries", port.ty)));
        }
        Ok(at)
    });
    Ok((behind.collect::<Fallible<_>>()?, signature))
}

/// Resolves `priority` with `named` for a side that has a name, and `others` for the wildcard.
fn rule<'a, T>(
    priority: &'a Priority,
    named: impl Fn(&Side) -> Fallible<T>,
    others: impl Fn(&T) -> Vec<T>,
) -> Fallible<Rule<'a, T>> {
    let side = |side: &Option<Side>| side.as_ref().map(&named).transpose();
    let (low, high) = match (side(&priority.low)?, side(&priority.high)?) {
        (Some(low), Some(high)) => (vec![low], vec![high]),
        (None, Some(high)) => (others(&high), vec![high]),
        (Some(low), None) => {
            let high = others(&low);
            (vec![low], high)
        }
        (None, None) => return Err(priority.name.fault("has `*` on both sides")),
    };
    Ok(Rule { name: &priority.name, low, high, guard: priority.guard.as_ref() })
}
