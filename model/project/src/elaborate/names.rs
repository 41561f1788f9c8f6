//! What the names of a project or of a design stand for.

use std::rc::Rc;

use tenon_core::program::Data;
use tenon_lang::contract::Predicate;

use super::types::Ty;
use crate::document::Table;

/// What a name stands for.
#[derive(Clone, Debug, PartialEq)]
pub enum Meaning<T> {
    Known(T),
    /// Its definition has a fault, which has been reported.
    Faulty,
    /// Two sources define it differently.
    Ambiguous,
    /// A parameter of a machine, which the components that it owns cannot depend on.
    Unfixed,
}

impl<T> From<Option<T>> for Meaning<T> {
    fn from(defined: Option<T>) -> Self {
        defined.map_or(Self::Faulty, Self::Known)
    }
}

/// Constants and types.
#[derive(Clone, Debug, Default)]
pub struct Definitions {
    pub constants: Table<Meaning<Rc<Data>>>,
    pub types: Table<Meaning<Ty>>,
    /// Whether some are missing, because a source could not be read.
    pub incomplete: bool,
}

impl Definitions {
    /// Adds those of `other`.
    pub fn merge(&mut self, other: &Self) {
        fn merge<T: Clone + PartialEq>(ours: &mut Table<Meaning<T>>, theirs: &Table<Meaning<T>>) {
            for (name, meaning) in theirs {
                let known = ours.entry(name.clone()).or_insert_with(|| meaning.clone());
                if known != meaning {
                    *known = Meaning::Ambiguous;
                }
            }
        }
        merge(&mut self.constants, &other.constants);
        merge(&mut self.types, &other.types);
        self.incomplete |= other.incomplete;
    }
}

/// The names that all expressions of a design share.
#[derive(Clone, Default)]
pub struct Names {
    pub project: Rc<Definitions>,
    pub parameters: Table<Meaning<Rc<Data>>>,
    /// From its source, or from the sources of its instances.
    pub imported: Rc<Definitions>,
    pub predicates: Table<Option<Rc<Predicate>>>,
    pub state: Table<Meaning<Rc<Data>>>,
}

impl Names {
    pub fn constant(&self, name: &str) -> Option<Meaning<Rc<Data>>> {
        let defined = || (self.project.constants.get(name), self.imported.constants.get(name));
        self.parameters.get(name).cloned().or_else(|| match defined() {
            (Some(Meaning::Known(a)), Some(Meaning::Known(b))) if a.leaves() != b.leaves() => {
                Some(Meaning::Ambiguous)
            }
            (ours, theirs) => ours.or(theirs).cloned(),
        })
    }

    pub fn ty(&self, name: &str) -> Option<Meaning<Ty>> {
        let defined = || self.project.types.get(name).or(self.imported.types.get(name)).cloned();
        Ty::built_in(name).map(Meaning::Known).or_else(defined)
    }

    /// Every name of a value or a predicate.
    pub fn all(&self) -> impl Iterator<Item = &String> {
        let constants = self.project.constants.keys().chain(self.imported.constants.keys());
        self.state
            .keys()
            .chain(self.parameters.keys())
            .chain(self.predicates.keys())
            .chain(constants)
    }
}
