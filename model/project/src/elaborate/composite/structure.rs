//! The flow of control in a composite: names resolved, texts parsed, and cycles refused.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use tenon_core::source::{MAX_NESTING, Place};
use tenon_lang::syntax::did_you_mean;

use crate::document::{Composite, Connector, ConnectorKind, Link, Table};
use crate::elaborate::hierarchy::{Variant, composite_place};
use crate::elaborate::interface::{Interfaces, MAX_INSTANCES, Route, asked_of};
use crate::elaborate::order::{dependency_order, unfolded_sizes};
use crate::elaborate::output::{Output, Text};
use crate::elaborate::ports::Built;

/// An operation of an instance, by their positions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Callee {
    pub instance: usize,
    pub operation: usize,
}

/// What a link or a root calls.
#[derive(Clone, Debug)]
pub enum Step {
    Call(Callee),
    Connector(usize),
    /// An aggregator, the position of the child that it picks, and what that child then is.
    Aggregate(usize, usize, Rc<Step>),
    /// Something with a fault that has been reported.
    Faulty,
}

/// A connector.
pub struct Node<'a> {
    pub name: &'a str,
    pub kind: ConnectorKind,
    pub place: Place,
    /// Empty for an aggregator, whose steps depend on what is asked of it.
    pub steps: Vec<Step>,
    /// For each child, its `when`.
    pub whens: Vec<Option<Text>>,
    pub condition: Option<Text>,
    pub bound: Option<Text>,
    pub invariant: Option<Text>,
}

/// The instances and connectors of a composite.
pub struct Structure<'a> {
    pub composite: &'a Composite,
    pub place: Place,
    /// For each instance, its design, unless that has a fault.
    pub designs: Vec<Option<&'a Built>>,
    pub nodes: Vec<Node<'a>>,
    /// For each operation, what it calls.
    pub roots: Table<Step>,
    /// Whether there are faults from which others would follow.
    pub damaged: bool,
    routes: Vec<Option<Rc<Table<Route>>>>,
}

impl<'a> Structure<'a> {
    pub fn new(
        out: &mut Output,
        variant: &Variant<'_>,
        composite: &'a Composite,
        built: &'a [Built],
        interfaces: &mut Interfaces<'_>,
    ) -> Self {
        let place = composite_place(&variant.place);
        let designs: Vec<_> = variant.instances.iter().map(|it| it.map(|it| &built[it])).collect();
        let damaged = designs.iter().any(Option::is_none);
        let (nodes, roots, routes) = (vec![], Table::new(), vec![]);
        let mut it = Self { composite, place, designs, nodes, roots, damaged, routes };
        let bounded = it.is_bounded(out);
        let routes =
            |name: &String| interfaces.routes(variant.design_name, name).filter(|_| bounded);
        it.routes = composite.connectors.keys().map(routes).collect();
        for (name, connector) in &composite.connectors {
            let node = it.node(out, name, connector, bounded);
            it.nodes.push(node);
        }
        let default_root = interfaces.default_root(variant.design_name);
        let mut used = FxHashSet::default();
        for name in interfaces.offered(variant.design_name).keys() {
            let place = variant.place.child("operations").child(name);
            let stated = variant.design.operations.get(name).map(|it| it.root.as_str());
            let step = match stated.filter(|root| !root.is_empty()).or(default_root) {
                Some(root) if bounded => {
                    used.insert(root);
                    it.root(out, root, name, &place.child("root"))
                }
                _ if bounded => {
                    it.refuse(out, &place, format!("`{name}` has no instance or connector to call"))
                }
                _ => Step::Faulty,
            };
            it.roots.insert(name.clone(), step);
        }
        if it.roots.is_empty() {
            it.refuse(out, &variant.place, format!("`{}` needs an operation", variant.design_name));
        } else if bounded {
            it.report_uncalled(out, used);
        }
        it
    }

    fn refuse(&mut self, out: &mut Output, place: &Place, message: impl Into<String>) -> Step {
        out.error(place, message);
        self.damaged = true;
        Step::Faulty
    }

    fn connector_place(&self, name: &str) -> Place {
        self.place.child("connectors").child(name)
    }

    fn is_bounded(&mut self, out: &mut Output) -> bool {
        let connectors = &self.composite.connectors;
        let targets = |it: &Connector| {
            it.children.iter().map(|link| connectors.get_index_of(&link.target)).collect()
        };
        let edges: Vec<_> = connectors.values().map(targets).collect();
        let order = dependency_order(&edges, 0..edges.len());
        let names: Vec<_> = connectors.keys().collect();
        for &(connector, child) in &order.cycles {
            let place = self
                .connector_place(names[connector])
                .child("children")
                .child(child)
                .child("target");
            self.refuse(
                out,
                &place,
                format!("`{}` would call itself", connectors[connector].children[child].target),
            );
        }
        let sizes = unfolded_sizes(&edges, &order);
        let excess = order.nodes.iter().find_map(|&connector| match sizes[connector] {
            (depth, _) if depth > MAX_NESTING => {
                Some((connector, format!("nests deeper than the limit of {MAX_NESTING} levels")))
            }
            (_, size) if size > MAX_INSTANCES => {
                Some((connector, "makes more than the limit of 1,000,000 calls".to_owned()))
            }
            _ => None,
        });
        if let Some((connector, excess)) = &excess {
            let name = names[*connector];
            self.refuse(out, &self.connector_place(name), format!("`{name}` {excess}"));
        }
        order.cycles.is_empty() && excess.is_none()
    }

    fn node(
        &mut self,
        out: &mut Output,
        name: &'a str,
        connector: &Connector,
        bounded: bool,
    ) -> Node<'a> {
        use ConnectorKind::*;
        let (kind, place) = (connector.kind, self.connector_place(name));
        let word = format!("{kind:?}").to_lowercase();
        out.check_name(name, &place);
        if self.composite.instances.contains_key(name) {
            self.refuse(out, &place, format!("`{name}` is also the name of an instance"));
        }
        if connector.children.is_empty() {
            self.refuse(
                out,
                &place,
                format!("`{name}` calls nothing; link it to an instance or a connector"),
            );
        } else if matches!(kind, Guard | Loop) && connector.children.len() > 1 {
            self.refuse(
                out,
                &place.child("children"),
                format!("a {word} has one child; put several under a pipe"),
            );
        }
        let stated = |text: &str| !text.trim().is_empty();
        let missing = match (kind, stated(&connector.condition), stated(&connector.bound)) {
            (Guard, false, _) => Some("a guard needs a condition"),
            (Loop, false, false) => {
                Some("a loop needs a condition, or a bound that counts its rounds")
            }
            (Loop, true, false) if !stated(&connector.invariant) => {
                Some("a loop needs a bound or an invariant")
            }
            _ => None,
        };
        if let Some(missing) = missing {
            self.refuse(out, &place, missing);
        }
        let text = |out: &mut Output, place: &Place, key: &str, text: &str, allowed: bool| {
            if !allowed && stated(text) {
                out.error(&place.child(key), format!("`{key}` has no meaning in this {word}"));
            }
            out.parse_optional(text, &place.child(key)).filter(|_| allowed)
        };
        let (mut steps, mut whens) = (vec![], vec![]);
        for (index, link) in connector.children.iter().enumerate() {
            let place = place.child("children").child(index);
            whens.push(text(out, &place, "when", &link.when, kind == Selector));
            let offers_all =
                kind == Aggregator && link.operation.is_empty() && self.exists(&link.target);
            if bounded && !offers_all {
                let step = self.link(out, link, &place, kind);
                steps.extend((kind != Aggregator).then_some(step));
            }
        }
        let condition =
            text(out, &place, "condition", &connector.condition, matches!(kind, Guard | Loop));
        let bound = text(out, &place, "bound", &connector.bound, kind == Loop);
        let invariant = text(out, &place, "invariant", &connector.invariant, kind == Loop);
        Node { name, kind, place, steps, whens, condition, bound, invariant }
    }

    fn exists(&self, name: &str) -> bool {
        self.composite.instances.contains_key(name) || self.composite.connectors.contains_key(name)
    }

    fn link(
        &mut self,
        out: &mut Output,
        link: &Link,
        place: &Place,
        parent: ConnectorKind,
    ) -> Step {
        let key = if self.exists(&link.target) { "operation" } else { "target" };
        match self.step(&link.target, &link.operation) {
            Ok(Step::Connector(_))
                if !link.operation.is_empty() && parent != ConnectorKind::Aggregator =>
            {
                self.refuse(
                    out,
                    &place.child(key),
                    "only an instance or an aggregator has operations",
                )
            }
            Ok(step) => step,
            Err(message) => self.refuse(out, &place.child(key), message),
        }
    }

    /// An instance that is a root gets the operation of the same name, or its only one.
    fn root(&mut self, out: &mut Output, root: &str, operation: &str, place: &Place) -> Step {
        let only = |fault| match self.composite.instances.contains_key(root) {
            true => self.step(root, "").or(Err(fault)),
            false => Err(fault),
        };
        self.step(root, operation)
            .or_else(only)
            .unwrap_or_else(|fault| self.refuse(out, place, fault))
    }

    fn step(&self, target: &str, asked: &str) -> Result<Step, String> {
        let Composite { instances, connectors, .. } = self.composite;
        if let Some(instance) = instances.get_index_of(target) {
            let Some(design) = self.designs[instance] else { return Ok(Step::Faulty) };
            let (operation, _) = pick(&design.operations, target, asked)?;
            return Ok(Step::Call(Callee { instance, operation }));
        }
        let Some(connector) = connectors.get_index_of(target) else {
            let hint = did_you_mean(target, instances.keys().chain(connectors.keys()));
            return Err(format!("there is no instance or connector `{target}`{hint}"));
        };
        let Some(routes) = &self.routes[connector] else { return Ok(Step::Connector(connector)) };
        let (_, route) = pick(routes, target, asked)?;
        let child = &connectors[connector].children[route.child].target;
        let next = self.step(child, &route.operation).unwrap_or(Step::Faulty);
        Ok(Step::Aggregate(connector, route.child, Rc::new(next)))
    }

    fn report_uncalled(&mut self, out: &mut Output, roots: FxHashSet<&str>) {
        let Composite { instances, connectors, .. } = self.composite;
        let links = connectors.values().flat_map(|it| &it.children);
        let called: FxHashSet<_> = links.map(|it| it.target.as_str()).chain(roots).collect();
        let parts = instances
            .keys()
            .map(|it| ("instances", it))
            .chain(connectors.keys().map(|it| ("connectors", it)));
        for (key, name) in parts.filter(|it| !called.contains(it.1.as_str())) {
            let message = format!("nothing calls `{name}`; link a connector to it, or delete it");
            self.refuse(out, &self.place.child(key).child(name), message);
        }
    }
}

fn pick<'t, T>(offered: &'t Table<T>, target: &str, asked: &str) -> Result<(usize, &'t T), String> {
    asked_of(offered, asked).map(|(index, _, it)| (index, it)).ok_or_else(|| {
        match offered.first() {
            None => format!("`{target}` offers no operation"),
            Some((first, _)) if asked.is_empty() => {
                format!("`{target}` offers several operations; name one, such as `{first}`")
            }
            _ => format!(
                "`{target}` offers no operation `{asked}`{}",
                did_you_mean(asked, offered.keys())
            ),
        }
    })
}
