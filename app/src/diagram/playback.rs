//! What a trace lights up in a drawing.

use std::collections::HashMap;

use tenon_core::program::Event;
use tenon_core::run::{Shown, Step};
use tenon_project::document::{Composite, Document};
use tenon_project::elaborate::{Direction, Pin};

use super::Element;

/// How an element takes part in a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Glow {
    /// Control has been here.
    Ran,
    /// Control is here, or passes through here on its way.
    Now,
    /// It can fire next.
    Ready,
}

/// Only so many of the latest calls, returns and connectors light anything.
const MOST_STEPS: usize = 1000;

type Port = (Option<String>, String, Direction, String);

/// The state of one composite after some steps of a trace.
#[derive(Default)]
pub struct Lighting {
    glows: HashMap<Element, Glow>,
    values: HashMap<Port, Shown>,
}

/// The design `checked`, then the design of each instance on `path`, as far as they exist.
pub fn designs_along<'a>(
    document: &'a Document,
    checked: &'a str,
    path: &[String],
) -> Vec<&'a str> {
    let mut designs = vec![checked];
    for name in path {
        let instances = designs.last().and_then(|last| document.designs.get(*last)?.instances());
        let Some(instance) = instances.and_then(|it| it.get(name)) else { break };
        designs.push(&instance.design);
    }
    designs
}

impl Lighting {
    /// The composite `shown` after these `steps` of a run of the design `checked`. It is dark
    /// unless the last step is inside it.
    pub fn new(document: &Document, checked: &str, steps: &[Step], shown: &str) -> Option<Self> {
        let composite = document.designs.get(shown)?.composite()?;
        let path = &steps.last()?.path;
        let depth = designs_along(document, checked, path).iter().position(|it| *it == shown)?;
        let is_own_call =
            |step: &Step| step.path == path[..depth] && matches!(step.event, Event::Call(_));
        let mut lighting = Self::default();
        let mut active = vec![];
        let mut recent = vec![];
        // A line says only which instance runs, as the call before it does.
        for step in steps.iter().rev().filter(|it| it.event != Event::Line).take(MOST_STEPS) {
            recent.push(step);
            if is_own_call(step) {
                break;
            }
        }
        for step in recent.into_iter().rev() {
            if let Some(inner) = step.path.strip_prefix(&path[..depth]) {
                lighting.record(step, inner);
                follow(&mut active, composite, step, inner);
                lighting
                    .glows
                    .extend(active.iter().rev().take(2).map(|it| (it.clone(), Glow::Ran)));
            }
        }
        lighting.glows.extend(active.into_iter().map(|it| (it, Glow::Now)));
        Some(lighting)
    }

    fn record(&mut self, step: &Step, inner: &[String]) {
        let (operation, direction) = match &step.event {
            Event::Call(operation) if inner.len() <= 1 => (operation, Direction::Input),
            Event::Return(operation) if inner.len() <= 1 => (operation, Direction::Output),
            _ => return,
        };
        for shown in &step.values {
            let port = (inner.first().cloned(), operation.clone(), direction, shown.name.clone());
            self.values.insert(port, shown.clone());
        }
    }

    /// How `element` takes part, if it does.
    pub fn glow(&self, element: &Element) -> Option<Glow> {
        self.glows.get(element).copied()
    }

    /// The latest value at `pin`.
    pub fn value(&self, pin: &Pin) -> Option<&Shown> {
        self.values.get(&(
            pin.owner.clone(),
            pin.operation.clone(),
            pin.direction,
            pin.port.clone(),
        ))
    }
}

/// Keeps `active` the chain of connectors and links from the root to where control is.
fn follow(active: &mut Vec<Element>, composite: &Composite, step: &Step, inner: &[String]) {
    let (node, child) = match (&step.event, inner.first()) {
        (_, Some(instance)) => (Element::Instance(instance.clone()), None),
        (Event::Connector { name, child }, None) => {
            (Element::Connector(name.clone()), child.map(|it| Element::Link(name.clone(), it)))
        }
        (Event::Return(_), None) => return active.clear(),
        _ => return,
    };
    let leads_here = |element: &Element| {
        let Element::Link(name, index) = element else { return false };
        let link = composite.connectors.get(name).and_then(|it| it.children.get(*index));
        link.is_some_and(|link| Some(link.target.as_str()) == node.box_name().as_deref())
    };
    active.truncate(active.iter().rposition(leads_here).map_or(0, |link| link + 1));
    active.push(node);
    active.extend(child);
}
