//! The instances of a system at every depth, and the names that their contracts can use.

use std::rc::Rc;

use tenon_core::network::Part;
use tenon_core::program::{Data, Named};
use tenon_core::term::Terms;
use tenon_lang::syntax::with_stack;

use super::constants;
use super::translation::{Element, Shape};
use crate::edit::place;
use crate::elaborate::design::define_predicates;
use crate::elaborate::names::{Meaning, Names};
use crate::elaborate::output::Output;

/// The root and all instances in it, each before those in it. Machines are in the order of their parts.
pub struct Layout<'e, 'd>(pub Vec<Node<'e, 'd>>);

/// One instance.
pub struct Node<'e, 'd> {
    /// Such as `ring[2].left`; empty for the root.
    pub path: String,
    pub element: &'e Element<'d>,
    /// For a system, the positions of the elements of each instance.
    children: Vec<Vec<usize>>,
}

impl<'d> Node<'_, 'd> {
    pub fn shape(&self) -> &Shape<'d> {
        &self.element.shape
    }

    /// The path of its member `name`.
    pub fn within(&self, name: &str) -> String {
        if self.path.is_empty() { name.to_owned() } else { format!("{}.{name}", self.path) }
    }

    /// Its parameters, as contracts see them.
    pub fn parameters(
        &self,
        out: &mut Output,
    ) -> impl Iterator<Item = (String, Meaning<Rc<Data>>)> {
        let values = self.element.values.iter();
        values.filter_map(|it| {
            Some((it.0.clone(), Meaning::Known(Rc::new(constants::data(out, &it.1)?))))
        })
    }
}

impl<'e, 'd> Layout<'e, 'd> {
    pub fn new(root: &'e Element<'d>) -> Self {
        let mut layout = Self(vec![]);
        layout.add(root, String::new());
        layout
    }

    fn add(&mut self, element: &'e Element<'d>, path: String) -> usize {
        let at = self.0.len();
        self.0.push(Node { path, element, children: vec![] });
        for (name, member) in &element.shape.members {
            let path = self.0[at].within(name);
            let child = |(index, it)| {
                let path = if member.is_array { format!("{path}[{index}]") } else { path.clone() };
                with_stack(|| self.add(it, path))
            };
            let children = member.elements.iter().enumerate().map(child).collect();
            self.0[at].children.push(children);
        }
        at
    }

    /// The names for the contracts of the instance at `at`. `leaf` gives the fields of one that is no system.
    pub fn names(
        &self,
        out: &mut Output,
        project: &Names,
        at: usize,
        leaf: &dyn Fn(usize) -> Vec<Named>,
    ) -> Names {
        let node = &self.0[at];
        let known = |(name, data): Named| (name, Meaning::Known(Rc::new(data)));
        let state = self.fields(at, leaf).into_iter().map(known).collect();
        let mut names =
            Names { parameters: node.parameters(out).collect(), state, ..project.clone() };
        define_predicates(out, &mut names, node.shape().design, &place::design(node.shape().name));
        names
    }

    fn fields(&self, at: usize, leaf: &dyn Fn(usize) -> Vec<Named>) -> Vec<Named> {
        let node = &self.0[at];
        if node.shape().design.system().is_none() {
            return leaf(at);
        }
        let members = node.shape().members.iter().zip(&node.children);
        let field =
            |((name, member), children): ((&String, &super::translation::Member), &Vec<usize>)| {
                let mut elements =
                    children.iter().map(|&it| Data::Record(with_stack(|| self.fields(it, leaf))));
                let data = if member.is_array {
                    Some(Data::Array(elements.collect()))
                } else {
                    elements.next()
                };
                Some((name.clone(), data?))
            };
        members.filter_map(field).collect()
    }
}

/// The data of a machine, after the record `at` of its places.
pub fn state_of(terms: &mut Terms, part: &Part) -> Vec<Named> {
    let places = part
        .places
        .iter()
        .map(|&it| (terms.variable(it).name.clone(), Data::Scalar(terms.var(it))));
    [("at".to_owned(), Data::Record(places.collect()))]
        .into_iter()
        .chain(part.data.clone())
        .collect()
}
