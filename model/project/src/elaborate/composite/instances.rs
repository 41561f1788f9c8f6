//! The copies that a composite keeps of its instances' state.

use std::rc::Rc;

use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use tenon_core::program::{Call, ClauseId, Data};
use tenon_core::term::{Term, Terms, Var};

use super::structure::Structure;
use crate::elaborate::names::{Definitions, Meaning, Names};
use crate::elaborate::output::Output;
use crate::elaborate::state::State;

/// The state of one instance.
#[derive(Default)]
pub struct InstanceState {
    /// For each variable of its design, the composite's copy.
    pub copies: IndexMap<Var, Var>,
    /// The invariants of its design, over the copies.
    pub invariants: Vec<(ClauseId, Term)>,
}

impl InstanceState {
    /// A term of the design, over the copies.
    pub fn restate(&self, terms: &mut Terms, term: Term) -> Term {
        terms.substitute(term, |terms, var| Some(terms.var(*self.copies.get(&var)?)))
    }

    /// The assignments that copy some variables of the design back.
    pub fn copy_out(&self, terms: &mut Terms, vars: &[Var]) -> Vec<(Var, Term)> {
        vars.iter().map(|var| (self.copies[var], terms.var(*var))).collect()
    }
}

/// Adds the state, the constants and the types of each instance to the composite.
pub fn instantiate(
    out: &mut Output,
    names: &mut Names,
    state: &mut State,
    structure: &Structure<'_>,
) -> Vec<InstanceState> {
    let (mut imported, mut merged) = (Definitions::default(), FxHashSet::default());
    let mut instances = vec![];
    for (name, design) in structure.composite.instances.keys().zip(&structure.designs) {
        out.check_name(name, &structure.place.child("instances").child(name));
        let mut instance = InstanceState::default();
        let Some(design) = design else {
            names.state.insert(name.clone(), Meaning::Faulty);
            imported.incomplete = true;
            instances.push(instance);
            continue;
        };
        if merged.insert(Rc::as_ptr(&design.definitions)) {
            imported.merge(&design.definitions);
        }
        let terms = out.terms();
        for &var in &design.state {
            let variable = terms.variable(var).clone();
            instance
                .copies
                .insert(var, terms.declare(format!("{name}.{}", variable.name), variable.ty));
        }
        state.vars.extend(instance.copies.values());
        let shown = design
            .shown_state
            .iter()
            .map(|it| (it.0.clone(), it.1.map(&mut |leaf| instance.restate(terms, leaf))));
        state.show(names, name, Data::Record(shown.collect()));
        if design.definitions.incomplete {
            names.state.insert(name.clone(), Meaning::Faulty);
        }
        instance.invariants =
            design.invariants.iter().map(|it| (it.0, instance.restate(terms, it.1))).collect();
        state.inherited.extend(&instance.invariants);
        if let Some(initialise) = design.initialise {
            let outputs = instance.copy_out(terms, &design.state);
            state.initialise.call(Call { outputs, ..Call::plain(initialise) });
        }
        instances.push(instance);
    }
    names.imported = Rc::new(imported);
    instances
}
