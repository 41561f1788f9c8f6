//! The operations that designs and aggregators offer, from the document alone.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use tenon_lang::syntax::with_stack;

use crate::document::{Composite, ConnectorKind, Document, Link, Table};

/// The most instances in a design, and the most calls in an operation.
pub const MAX_INSTANCES: usize = 1_000_000;

/// An operation that callers can ask of a design.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Offered {
    /// The inputs with their types.
    pub inputs: Table<String>,
    /// The outputs with their types.
    pub outputs: Table<String>,
    /// The instance and its operation, if an aggregator hands the call straight on to one.
    pub delegate: Option<(String, String)>,
}

/// The operations of `design` by name: those that it declares, then those that it aggregates.
pub fn offered_operations(document: &Document, design: &str) -> Table<Offered> {
    Interfaces::new(document).offered(design).as_ref().clone()
}

/// How an aggregator serves one operation.
#[derive(Clone, Debug)]
pub struct Route {
    /// The position of the child that gets the call.
    pub child: usize,
    /// The operation that is asked of it.
    pub operation: String,
    delegate: Option<(String, String)>,
}

/// Remembers what has been worked out. What is part of a cycle offers nothing.
pub struct Interfaces<'a> {
    document: &'a Document,
    designs: FxHashMap<&'a str, Rc<Table<Offered>>>,
    aggregators: FxHashMap<(&'a str, &'a str), Rc<Table<Route>>>,
}

impl<'a> Interfaces<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self { document, designs: FxHashMap::default(), aggregators: FxHashMap::default() }
    }

    pub fn offered(&mut self, design: &str) -> Rc<Table<Offered>> {
        let Some((name, _)) = self.document.designs.get_key_value(design) else {
            return Rc::default();
        };
        if !self.designs.contains_key(design) {
            self.designs.insert(name, Rc::default());
            let offered = with_stack(|| self.find_offered(name));
            self.designs.insert(name, Rc::new(offered));
        }
        self.designs[design].clone()
    }

    /// What `connector` offers, if it is an aggregator of `design`.
    pub fn routes(&mut self, design: &str, connector: &str) -> Option<Rc<Table<Route>>> {
        let (design, found) = self.document.designs.get_key_value(design)?;
        let composite = found.composite()?;
        let (name, connector) = composite.connectors.get_key_value(connector)?;
        let key = (design.as_str(), name.as_str());
        if connector.kind == ConnectorKind::Aggregator && !self.aggregators.contains_key(&key) {
            self.aggregators.insert(key, Rc::default());
            let routes = with_stack(|| self.find_routes(design, composite, &connector.children));
            self.aggregators.insert(key, Rc::new(routes));
        }
        self.aggregators.get(&key).cloned()
    }

    fn find_offered(&mut self, name: &str) -> Table<Offered> {
        let design = &self.document.designs[name];
        let declared = design.operations.iter().map(|(name, it)| {
            let (inputs, outputs) = (it.inputs.clone(), it.outputs.clone());
            (name.clone(), Offered { inputs, outputs, delegate: None })
        });
        let mut offered: Table<Offered> = declared.collect();
        let Some(composite) = design.composite() else { return offered };
        let default_root = self.default_root(name).unwrap_or_default();
        for operation in self.routes(name, default_root).iter().flat_map(|it| it.keys()) {
            offered.entry(operation.clone()).or_default();
        }
        for (operation, it) in &mut offered {
            let root = design.operations.get(operation).map_or("", |it| &it.root);
            let routes = self.routes(name, if root.is_empty() { default_root } else { root });
            it.delegate = routes.and_then(|routes| routes.get(operation)?.delegate.clone());
            if let Some((instance, inner)) = &it.delegate
                && it.inputs.is_empty()
                && it.outputs.is_empty()
                && let Some(inner) = self.offered(&composite.instances[instance].design).get(inner)
            {
                (it.inputs, it.outputs) = (inner.inputs.clone(), inner.outputs.clone());
            }
        }
        offered
    }

    fn find_routes(&mut self, design: &str, composite: &Composite, links: &[Link]) -> Table<Route> {
        let mut found = vec![];
        for (child, Link { target, operation: only, .. }) in links.iter().enumerate() {
            let offers: Vec<_> = if let Some(instance) = composite.instances.get(target) {
                let delegate = |it: &String| (it.clone(), Some((target.clone(), it.clone())));
                self.offered(&instance.design).keys().map(delegate).collect()
            } else if let Some(routes) = self.routes(design, target) {
                routes.iter().map(|(name, it)| (name.clone(), it.delegate.clone())).collect()
            } else {
                vec![(if only.is_empty() { target } else { only }.clone(), None)]
            };
            let wanted = offers.into_iter().filter(|it| only.is_empty() || it.0 == *only);
            let routes = wanted.map(|(operation, delegate)| Route { child, operation, delegate });
            found.extend(routes.take(MAX_INSTANCES - found.len()));
        }
        let mut counts = FxHashMap::<String, usize>::default();
        found.iter().for_each(|it| *counts.entry(it.operation.clone()).or_default() += 1);
        let mut routes = Table::new();
        for route in found {
            let mut name = route.operation.clone();
            if counts[&name] > 1 {
                name = format!("{}_{name}", links[route.child].target);
            }
            while routes.contains_key(&name) {
                name.push('_');
            }
            routes.insert(name, route);
        }
        routes
    }

    /// What gets the calls of operations that name no root: the first connector or instance that
    /// nothing else calls, or else the first that no connector calls.
    pub fn default_root(&self, design: &str) -> Option<&'a str> {
        let design = self.document.designs.get(design)?;
        let composite = design.composite()?;
        let links = composite.connectors.values().flat_map(|it| &it.children);
        let called: FxHashSet<_> = links.map(|link| &link.target).collect();
        let named: FxHashSet<_> = design.operations.values().map(|it| &it.root).collect();
        let parts = composite.connectors.keys().chain(composite.instances.keys());
        let uncalled = parts.filter(|name| !called.contains(name));
        uncalled.min_by_key(|name| named.contains(name)).map(String::as_str)
    }
}

/// The operation that `asked` names; if that is empty, the only one.
pub fn asked_of<'t, T>(offered: &'t Table<T>, asked: &str) -> Option<(usize, &'t String, &'t T)> {
    match offered.first() {
        Some((name, only)) if asked.is_empty() && offered.len() == 1 => Some((0, name, only)),
        _ => offered.get_full(asked),
    }
}
