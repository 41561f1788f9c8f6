//! The problems of the project, by the elements of the open drawing.

use std::collections::HashMap;

use tenon_core::source::{Diagnostic, Origin};
use tenon_project::edit::place::{self, Drawn};

use crate::diagram::Element;
use crate::window::view::View;

/// The position of the first problem of each element, and of each design.
#[derive(Default)]
pub struct Faults {
    design: String,
    problems: Vec<Diagnostic>,
    elements: HashMap<Element, usize>,
    designs: HashMap<String, usize>,
}

impl Faults {
    /// Catches up with `view`.
    pub fn refresh(&mut self, view: &View) {
        let (design, problems) = (view.focus.design(), view.session.problems());
        if self.design == design && self.problems == problems {
            return;
        }
        *self = Self { design: design.to_owned(), problems: problems.to_vec(), ..Self::default() };
        for (index, problem) in problems.iter().enumerate() {
            let Origin::Project(place) = &problem.origin else { continue };
            if let Some(owner) =
                place::design_of(place).filter(|it| !self.designs.contains_key(*it))
            {
                self.designs.insert(owner.to_owned(), index);
            }
            let element = Element::at(place, design);
            // An end that names no instance has no wire, so its hub shows the problem too.
            let hub = match &element {
                Some(Element::End(name, _)) => {
                    Some(Element::Drawn(Drawn::Interaction, name.clone()))
                }
                _ => None,
            };
            for element in element.into_iter().chain(hub) {
                self.elements.entry(element).or_insert(index);
            }
        }
    }

    /// The first problem of `element`. An instance in a system has its design's.
    pub fn of(&self, element: &Element, view: &View) -> Option<&str> {
        self.problems.first()?;
        let designs = &view.document.designs;
        let index = self.elements.get(element).copied().or_else(|| match element {
            Element::Design if designs.len() == 1 => Some(0),
            Element::Design => self.designs.get(&self.design).copied(),
            Element::Drawn(Drawn::Member, name) => {
                let instance = designs.get(&self.design)?.instances()?.get(name)?;
                self.designs.get(&instance.design).copied()
            }
            _ => None,
        });
        Some(&self.problems[index?].message)
    }
}
