//! Channels that a composite probably wants.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use tenon_lang::syntax::with_stack;

use super::assist::{Pin, pins};
use super::interface::{Interfaces, asked_of};
use crate::document::{Channel, Composite, ConnectorKind, Document};

/// A channel for each pin that nothing feeds, from the latest source of its name and type that
/// the order of calls allows. A leading `i` or `o`, as in `iMass` and `oMass`, is ignored.
pub fn propose_channels(document: &Document, design: &str) -> Vec<Channel> {
    let Some(found) = document.designs.get(design) else { return vec![] };
    let Some(composite) = found.composite() else { return vec![] };
    let pins = pins(document, design);
    let mut proposer = Proposer {
        design,
        composite,
        interfaces: Interfaces::new(document),
        pins: FxHashMap::default(),
        fed: FxHashMap::default(),
        visible: vec![],
        visited: FxHashSet::default(),
        proposed: IndexMap::new(),
    };
    for pin in &pins {
        proposer.pins.entry((pin.owner.as_deref(), &pin.operation)).or_default().push(pin);
    }
    for target in composite.channels.iter().map(|it| &it.to) {
        let first = target.split(['.', '[']).next().unwrap_or_default().trim();
        proposer.fed.entry(first).or_default().push(target);
    }
    let default_root = proposer.interfaces.default_root(design).unwrap_or_default();
    for (name, offered) in proposer.interfaces.offered(design).iter() {
        if offered.delegate.is_none() {
            let root = found.operations.get(name).map_or("", |it| &it.root);
            proposer.operation(name, if root.is_empty() { default_root } else { root });
        }
    }
    let channels = proposer.proposed.into_iter().flat_map(|(to, sources)| {
        let channel = move |from: &Pin| Channel {
            from: from.spelling.clone(),
            to: to.to_owned(),
            ..Channel::default()
        };
        sources.into_iter().map(channel)
    });
    channels.collect()
}

/// For a name and a type, the pins that may have given the latest value.
type Sources<'a> = FxHashMap<(String, String), Vec<&'a Pin>>;

struct Proposer<'a> {
    design: &'a str,
    composite: &'a Composite,
    interfaces: Interfaces<'a>,
    pins: FxHashMap<(Option<&'a str>, &'a str), Vec<&'a Pin>>,
    /// The targets of the existing channels, by their first name.
    fed: FxHashMap<&'a str, Vec<&'a str>>,
    visible: Vec<Sources<'a>>,
    visited: FxHashSet<&'a str>,
    proposed: IndexMap<&'a str, Vec<&'a Pin>>,
}

impl<'a> Proposer<'a> {
    fn operation(&mut self, name: &str, root: &'a str) {
        self.visited.clear();
        self.visible = vec![self.sources(None, name)];
        let asked = self.asked_of_root(root, name);
        self.visible = vec![self.visit(root, asked)];
        self.feed(None, name);
    }

    fn asked_of_root<'n>(&mut self, root: &str, operation: &'n str) -> &'n str {
        let instance = self.composite.instances.get(root);
        let only = instance.is_some_and(|it| self.interfaces.offered(&it.design).len() == 1);
        if only { "" } else { operation }
    }

    fn visit(&mut self, target: &'a str, asked: &str) -> Sources<'a> {
        let mut produced = Sources::default();
        if let Some(instance) = self.composite.instances.get(target) {
            if let Some((_, operation, _)) =
                asked_of(&self.interfaces.offered(&instance.design), asked)
            {
                self.feed(Some(target), operation);
                produced = self.sources(Some(target), operation);
            }
            return produced;
        }
        let Some(connector) = self.composite.connectors.get(target) else { return produced };
        if !self.visited.insert(target) {
            return produced;
        }
        if let Some(routes) = self.interfaces.routes(self.design, target) {
            if let Some((_, _, route)) = asked_of(&routes, asked) {
                let child = &connector.children[route.child].target;
                produced = with_stack(|| self.visit(child, &route.operation));
            }
            self.visited.remove(target);
            return produced;
        }
        for link in &connector.children {
            let passes_on = connector.kind == ConnectorKind::Pipe;
            self.visible.extend(passes_on.then(|| std::mem::take(&mut produced)));
            let latest = with_stack(|| self.visit(&link.target, &link.operation));
            produced = self.visible.pop_if(|_| passes_on).unwrap_or(produced);
            for (key, pins) in latest {
                let earlier = produced.entry(key).or_default();
                if connector.kind != ConnectorKind::Selector {
                    earlier.clear();
                }
                earlier.extend(pins);
            }
        }
        produced
    }

    fn ports(&self, owner: Option<&'a str>, operation: &str) -> Vec<&'a Pin> {
        let pins: &FxHashMap<(Option<&str>, &str), Vec<&'a Pin>> = &self.pins;
        pins.get(&(owner, operation)).cloned().unwrap_or_default()
    }

    fn sources(&self, owner: Option<&'a str>, operation: &str) -> Sources<'a> {
        let sources = self.ports(owner, operation).into_iter().filter(|pin| pin.is_source());
        sources.map(|pin| (key(pin), vec![pin])).collect()
    }

    fn feed(&mut self, owner: Option<&'a str>, operation: &str) {
        for pin in self.ports(owner, operation).into_iter().filter(|pin| !pin.is_source()) {
            let existing = self.fed.get(owner.unwrap_or(&pin.port));
            let key = key(pin);
            if !existing.is_some_and(|all| all.iter().any(|to| pin.is_named_by(to)))
                && let Some(sources) = self.visible.iter().rev().find_map(|it| it.get(&key))
            {
                let mut seen = FxHashSet::default();
                let distinct = sources.iter().copied().filter(|it| seen.insert(&it.spelling));
                self.proposed.entry(&pin.spelling).or_insert_with(|| distinct.collect());
            }
        }
    }
}

fn key(pin: &Pin) -> (String, String) {
    let bare = pin.port.strip_prefix(['i', 'o']);
    let bare = bare.filter(|rest| rest.starts_with(|it: char| it == '_' || it.is_uppercase()));
    let name = bare.unwrap_or(&pin.port).trim_start_matches('_').to_lowercase();
    (name, pin.ty.replace("_t", "").split_whitespace().collect())
}
