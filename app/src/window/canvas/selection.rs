//! What is selected, as elements of the open drawing.

use indexmap::IndexSet;
use tenon_core::source::Place;

use crate::diagram::Element;
use crate::window::focus::Focus;
use crate::window::message::Go;

/// The selection of the window, and with it the boxes of a composite's own ports, which can be
/// moved though they are nothing in the document.
#[derive(Default)]
pub struct Selection {
    pub elements: IndexSet<Element>,
    design: String,
    places: Vec<Place>,
}

impl Selection {
    /// Takes up what has been selected elsewhere.
    pub fn follow(&mut self, focus: &Focus) {
        if self.places != focus.selected() || self.design != focus.design() {
            (self.places, self.design) = (focus.selected().to_vec(), focus.design().to_owned());
            let elements = self.places.iter().filter_map(|it| Element::at(it, &self.design));
            self.elements = elements.collect();
        }
    }

    /// What a click on `element` selects: a pin stands for its instance.
    pub fn whole(&self, element: &Element) -> Option<Element> {
        match element {
            Element::Design => Some(Element::Design),
            _ if element.is_box() => Some(element.clone()),
            _ => Element::at(&element.place(&self.design)?, &self.design),
        }
    }

    /// Selects these `elements`, and returns the message that tells the window.
    pub fn set(&mut self, elements: impl IntoIterator<Item = Element>) -> Go {
        self.elements = elements.into_iter().collect();
        self.places = self.elements.iter().filter_map(|it| it.place(&self.design)).collect();
        Go::SelectAll(self.places.clone())
    }

    /// As [`Self::set`], keeping what is selected already.
    pub fn add(&mut self, elements: impl IntoIterator<Item = Element>) -> Go {
        let old = std::mem::take(&mut self.elements);
        self.set(old.into_iter().chain(elements))
    }

    /// Takes `element` out if it is selected, and else adds it.
    pub fn toggle(&mut self, element: Element) -> Go {
        let was_in = self.elements.shift_remove(&element);
        self.add((!was_in).then_some(element))
    }
}
