//! The state of a network, as the contracts of its systems name it.

use std::rc::Rc;

use tenon_core::network::Part;
use tenon_core::program::{Data, Named};
use tenon_lang::syntax::with_stack;

use super::constants;
use super::translation::Shape;
use crate::edit::place;
use crate::elaborate::design::define_predicates;
use crate::elaborate::names::{Meaning, Names};
use crate::elaborate::output::Output;

/// One instance of a system.
pub struct Scope<'s, 'd> {
    /// Such as `ring[2].left`; empty for the root.
    pub path: String,
    pub shape: &'s Shape<'d>,
    pub names: Names,
}

/// The instances of systems in `root` that have invariants. `parts` are in the order of the instances.
pub fn scopes<'s, 'd>(
    out: &mut Output,
    project: &Names,
    root: &'s Shape<'d>,
    parts: &[Part],
) -> Vec<Scope<'s, 'd>> {
    let mut walk = Walk { out, project, parts: parts.iter(), scopes: vec![] };
    walk.instance(root, String::new(), false);
    walk.scopes
}

struct Walk<'w, 's, 'd> {
    out: &'w mut Output,
    project: &'w Names,
    parts: std::slice::Iter<'w, Part>,
    scopes: Vec<Scope<'s, 'd>>,
}

impl<'s, 'd> Walk<'_, 's, 'd> {
    /// The fields of an instance, if they are `wanted`.
    fn instance(&mut self, shape: &'s Shape<'d>, path: String, wanted: bool) -> Vec<Named> {
        let Some(system) = shape.design.system() else {
            let Some(part) = self.parts.next().filter(|_| wanted) else { return vec![] };
            let terms = self.out.terms();
            let places = part
                .places
                .iter()
                .map(|&it| (terms.variable(it).name.clone(), Data::Scalar(terms.var(it))));
            return [("at".to_owned(), Data::Record(places.collect()))]
                .into_iter()
                .chain(part.data.clone())
                .collect();
        };
        let (is_scope, mut fields) = (!shape.design.invariants.is_empty(), vec![]);
        for ((name, shapes), instance) in shape.members.iter().zip(system.instances.values()) {
            let is_array = !instance.count.trim().is_empty();
            let within = if path.is_empty() { name.clone() } else { format!("{path}.{name}") };
            let mut elements = shapes.iter().enumerate().map(|(at, shape)| {
                let path = if is_array { format!("{within}[{at}]") } else { within.clone() };
                Data::Record(with_stack(|| self.instance(shape, path, wanted || is_scope)))
            });
            let data =
                if is_array { Some(Data::Array(elements.collect())) } else { elements.next() };
            fields.extend(data.map(|data| (name.clone(), data)));
        }
        if is_scope {
            let known = |(name, data): Named| (name, Meaning::Known(Rc::new(data)));
            let values = shape.values.iter();
            let parameters =
                values.filter_map(|it| Some((it.0.clone(), constants::data(self.out, &it.1)?)));
            let (parameters, state) =
                (parameters.map(known).collect(), fields.iter().cloned().map(known).collect());
            let mut names = Names { parameters, state, ..self.project.clone() };
            define_predicates(self.out, &mut names, shape.design, &place::design(shape.name));
            self.scopes.push(Scope { path, shape, names });
        }
        fields
    }
}
