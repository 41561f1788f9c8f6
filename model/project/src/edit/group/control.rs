//! When the nodes of a composite are called.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::document::{Composite, ConnectorKind};
use crate::edit::reach::reach;

pub struct Control<'a> {
    composite: &'a Composite,
    callers: FxHashMap<&'a str, Vec<(&'a str, usize)>>,
}

impl<'a> Control<'a> {
    pub fn of(composite: &'a Composite) -> Self {
        let mut callers = FxHashMap::<_, Vec<_>>::default();
        for (name, connector) in &composite.connectors {
            for (index, link) in connector.children.iter().enumerate() {
                callers.entry(link.target.as_str()).or_default().push((name.as_str(), index));
            }
        }
        Self { composite, callers }
    }

    /// The links to `node`, each as its connector and its index.
    pub fn callers(&self, node: &str) -> &[(&'a str, usize)] {
        self.callers.get(node).map_or(&[], Vec::as_slice)
    }

    pub fn kind(&self, node: &str) -> Option<ConnectorKind> {
        Some(self.composite.connectors.get(node)?.kind)
    }

    /// Whether `node` is a connector that calls each of its children, once.
    pub fn calls_all(&self, node: &str) -> bool {
        matches!(self.kind(node), Some(ConnectorKind::Pipe | ConnectorKind::Sequencer))
    }

    /// `nodes`, and all that they call through the connectors that `pass`.
    pub fn below(
        &self,
        nodes: impl IntoIterator<Item = &'a str>,
        pass: impl Fn(&str) -> bool,
    ) -> FxHashSet<&'a str> {
        reach(nodes, |node| {
            let connector = self.composite.connectors.get(node).filter(|_| pass(node));
            connector.into_iter().flat_map(|it| &it.children).map(|it| it.target.as_str())
        })
    }

    /// `node`, and all that lead to it.
    pub fn above(&self, node: &'a str) -> FxHashSet<&'a str> {
        reach([node], |it| self.callers(it).iter().map(|it| it.0))
    }

    /// Whether one call of the composite may call `node` more than once.
    pub fn repeats(&self, node: &'a str) -> bool {
        let loops = |it: &str| it != node && self.kind(it) == Some(ConnectorKind::Loop);
        self.above(node).into_iter().any(|it| loops(it) || self.callers(it).len() > 1)
    }

    /// Whether no call of the composite calls both `a` and `b`.
    pub fn exclude_each_other(&self, a: &'a str, b: &'a str) -> bool {
        let [over_a, over_b] = [a, b].map(|it| self.above(it));
        let mut own = over_a.difference(&over_b).flat_map(|it| self.callers(it));
        let fork = own.find(|it| over_b.contains(it.0)).and_then(|it| self.kind(it.0));
        !self.repeats(a) && !self.repeats(b) && fork == Some(ConnectorKind::Selector)
    }
}
