//! Where the line that is being dragged may end, which is worked out in the background.

use std::collections::HashMap;

use super::drawing::PATIENCE;
use super::joint::{Prospect, prospect};
use crate::diagram::{Element, Part};
use crate::session::{Job, Wake};
use crate::window::view::View;

/// The part under the pointer waits for at most this many others.
const BATCH: usize = 48;

/// The prospects of one line.
pub struct Targets {
    pub from: Element,
    judged: HashMap<Element, Prospect>,
    job: Option<Job<Vec<(Element, Prospect)>>>,
}

impl Targets {
    pub fn new(from: Element) -> Self {
        Self { from, judged: HashMap::new(), job: None }
    }

    pub fn is_busy(&self) -> bool {
        self.job.is_some()
    }

    /// How a line to `element` would turn out, once that is known.
    pub fn prospect(&self, element: &Element) -> Option<&Prospect> {
        self.judged.get(element)
    }

    /// Whether `element` lights up. The pins and the handle of a box that does so stay plain.
    pub fn is_lit(&self, element: &Element) -> bool {
        let is_minor = element.is_grip() && matches!(self.from, Element::Handle(_));
        !is_minor && self.prospect(element) == Some(&Prospect::Legal)
    }

    /// Goes on judging the `parts`, from the first.
    pub fn refresh<'p>(&mut self, parts: impl Iterator<Item = &'p Part>, view: &View, wake: &Wake) {
        self.judged.extend(Job::finish(&mut self.job).into_iter().flatten().flatten());
        if self.job.is_some() {
            return;
        }
        let ends = parts.filter(|it| it.element.takes_lines()).map(|it| &it.element);
        let open = ends.filter(|it| **it != self.from && !self.judged.contains_key(it));
        let open: Vec<_> = open.take(BATCH).cloned().collect();
        if open.is_empty() {
            return;
        }
        let (document, design) = (view.session.document().clone(), view.focus.design().to_owned());
        let (from, is_last) = (self.from.clone(), open.len() < BATCH);
        self.job = Some(Job::start(wake, move || {
            let judge = |to: Element| (to.clone(), prospect(&document, &design, &from, &to));
            open.into_iter().map(judge).collect()
        }));
        if is_last {
            self.judged.extend(
                Job::finish_within(&mut self.job, PATIENCE).into_iter().flatten().flatten(),
            );
        }
    }
}
