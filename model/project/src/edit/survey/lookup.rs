//! The rules by which one name is found.

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};
use tenon_lang::syntax::{TokenKind, tokens};

use super::Thing;
use crate::document::{Design, Document, Table, TypeDefinition, owner_and_member};
use crate::edit::reach::reach;
use crate::edit::references::{Role, Scope};
use crate::elaborate::{Interfaces, Ty};

/// The kinds of thing that an expression in a design, or about an instance of it, can name.
pub const VALUES: &[&str] = &[
    "state",
    "data",
    "instances",
    "parameters",
    "predicates",
    "receives",
    "sends",
    "inputs",
    "outputs",
    "pins",
    "interrupts",
    "to_hardware",
    "to_software",
    "takes",
];
const EVENTS: &[&str] = &["operations", "ports", "interactions"];
const WORDS: [&str; 9] =
    ["preTime", "postTime", "round", "send", "if", "then", "else", "fi", "where"];

pub struct Lookup<'a> {
    document: &'a Document,
    interfaces: Interfaces<'a>,
    enumerators: FxHashMap<&'a str, Thing<'a>>,
    /// What each predicate gives, and what each of its arguments is given.
    values: FxHashMap<Thing<'a>, IndexSet<Thing<'a>>>,
    /// For a node of a composite, the operations that links ask of it.
    asked: FxHashMap<(&'a str, &'a str), FxHashSet<&'a str>>,
}

/// Whether the language has a meaning for `name`.
pub fn is_reserved(name: &str) -> bool {
    WORDS.contains(&name) || Ty::built_in(name).is_some()
}

fn key<'a, T>(table: &'a Table<T>, name: &str) -> Option<&'a str> {
    table.get_key_value(name).map(|it| it.0.as_str())
}

impl<'a> Lookup<'a> {
    /// An index, or the variable of a quantifier.
    pub const LOCAL: Thing<'static> = Thing { design: "", kind: "local", owner: "", name: "" };
    const BUILT_IN: Thing<'static> = Thing { kind: "built in", ..Self::LOCAL };

    pub fn new(document: &'a Document) -> Self {
        let (mut enumerators, mut asked) = (FxHashMap::default(), FxHashMap::default());
        for (owner, definition) in &document.types {
            if let TypeDefinition::Enum(members) = definition {
                let thing = |name| Thing { design: "", kind: "enum", owner, name };
                enumerators.extend(members.iter().map(|it| (it.as_str(), thing(it))));
            }
        }
        for (name, design) in &document.designs {
            let connectors = design.composite().into_iter().flat_map(|it| it.connectors.values());
            for link in connectors.flat_map(|it| &it.children) {
                let all: &mut FxHashSet<_> = asked.entry((&**name, &*link.target)).or_default();
                all.insert(link.operation.as_str());
            }
        }
        let (interfaces, values) = (Interfaces::new(document), FxHashMap::default());
        Self { document, interfaces, enumerators, values, asked }
    }

    /// Notes that a predicate or its argument may be any of `values`.
    pub fn learn(&mut self, holder: Thing<'a>, values: &[Thing<'a>]) {
        self.values.entry(holder).or_default().extend(values);
    }

    /// How much has been noted.
    pub fn learnt(&self) -> usize {
        self.values.values().map(IndexSet::len).sum()
    }

    /// The argument of this `index` of `predicate`.
    pub fn argument(&self, predicate: Thing<'a>, index: usize) -> Option<Thing<'a>> {
        let found = self.document.designs.get(predicate.design)?.predicates.get(predicate.name)?;
        let name = found.parameters.get(index)?;
        Some(Thing { kind: "arguments", owner: predicate.name, name, ..predicate })
    }

    /// What a text that is one name stands for.
    pub fn bare(&mut self, design: &'a str, scope: Scope<'_>, name: &str) -> Vec<Thing<'a>> {
        let Scope { role, owner, .. } = scope;
        Vec::from_iter(match role {
            Role::Declares("operations") => return self.servers(design, name),
            Role::Declares("inputs" | "outputs") if !owner.is_empty() => {
                let servers = self.servers(design, owner);
                return self.ports(&servers, name);
            }
            Role::Declares(kind) => self.own(design, kind, owner, name),
            Role::Names(kinds) => kinds.iter().find_map(|it| self.own(design, it, owner, name)),
            Role::Parameter => self.own(owner, "parameters", "", name),
            Role::Asked => return self.asked_of(design, owner, name),
            _ => self.own("", "designs", "", name),
        })
    }

    /// What the first name of a path stands for.
    pub fn first(
        &mut self,
        design: &'a str,
        Scope { role, owner, indices }: Scope<'_>,
        name: &str,
        is_called: bool,
    ) -> Vec<Thing<'a>> {
        if is_called && !(role == Role::Code && self.end(design, owner, name).is_some()) {
            return vec![self.own(design, "predicates", "", name).unwrap_or(Self::BUILT_IN)];
        } else if indices.iter().any(|it| it == name) {
            return vec![Self::LOCAL];
        }
        let operations = match role {
            Role::Value => self.servers(design, owner),
            Role::Pins => self.all_servers(design, |_| true),
            _ => vec![],
        };
        let ports = self.ports(&operations, name);
        if !ports.is_empty() {
            return ports;
        }
        let among = |kinds: &[&'static str]| self.among(design, kinds, name);
        let near = match role {
            Role::Type => among(&["parameters"]).or_else(|| self.own("", "types", "", name)),
            Role::Needs => among(&["assumptions", "instances"]),
            Role::Predicate => self.own(design, "arguments", owner, name).or(among(VALUES)),
            Role::Pins => among(VALUES).or_else(|| among(&["connectors"])),
            Role::Wire => among(&["instances", "parameters"]),
            Role::Ports => among(&["instances", "interactions", "parameters"]),
            Role::Code => (self.end(design, owner, name))
                .or_else(|| self.own(design, "data", owner, name))
                .or_else(|| among(&["parameters"])),
            Role::Temporal => return self.in_contract(design, name),
            _ => among(VALUES),
        };
        Vec::from_iter(near.or_else(|| self.shared(name)))
    }

    fn in_contract(&mut self, design: &'a str, name: &str) -> Vec<Thing<'a>> {
        let own = self.in_design(design, Role::Temporal, name);
        if own.is_empty() { Vec::from_iter(self.shared(name)) } else { own }
    }

    fn shared(&self, name: &str) -> Option<Thing<'a>> {
        (is_reserved(name).then_some(Self::BUILT_IN))
            .or_else(|| self.among("", &["constants", "types"], name))
            .or_else(|| self.enumerators.get(name).copied())
    }

    /// What `name` stands for after a dot that follows any of `things`.
    pub fn members(&mut self, things: &[Thing<'a>], role: Role, name: &str) -> Vec<Thing<'a>> {
        let held = |it: Thing<'a>| self.values.get(&it).into_iter().flatten().copied();
        let things = reach(things.iter().copied(), held);
        let mut members =
            Vec::from_iter(things.into_iter().flat_map(|it| self.member(it, role, name)));
        members.sort_unstable();
        members.dedup();
        members
    }

    fn member(&mut self, thing: Thing<'a>, role: Role, name: &str) -> Vec<Thing<'a>> {
        let (design, used) = (thing.design, self.design_of(thing));
        Vec::from_iter(match (thing.kind, role, used) {
            // The data of an end go by their positions in the port.
            (_, Role::Code, _) => None,
            (_, Role::Ports, Some(used)) => self.among(used, &["as", "ports"], name),
            (_, Role::Needs, Some(used)) => self.among(used, &["guarantees", "instances"], name),
            (_, Role::Pins, Some(used)) => return self.pin(thing, used, name),
            (_, _, Some(used)) => return self.in_design(used, role, name),
            ("interactions", ..) => self.own(design, "export", thing.name, name),
            ("operations", ..) => return self.ports(&[thing], name),
            ("ports", ..) => self.own(design, "data", "", name),
            (kind @ ("receives" | "sends"), ..) if thing.owner.is_empty() => {
                self.own(design, kind, thing.name, name)
            }
            _ => self.record_of(thing).and_then(|it| self.own("", "record", it, name)),
        })
    }

    fn in_design(&mut self, design: &'a str, role: Role, name: &str) -> Vec<Thing<'a>> {
        if let Some(value) = self.among(design, VALUES, name) {
            return vec![value];
        }
        let is_action = role == Role::Value && self.is_called(design);
        let servers = self.servers(design, name);
        match role == Role::Temporal || is_action {
            true if servers.is_empty() => Vec::from_iter(self.among(design, EVENTS, name)),
            true => servers,
            false => vec![],
        }
    }

    fn is_called(&self, design: &str) -> bool {
        self.document.designs.get(design).is_some_and(|it| !it.is_running())
    }

    /// A port of an operation that `instance` is called for, or else an operation, or else state.
    fn pin(&mut self, instance: Thing<'a>, used: &'a str, name: &str) -> Vec<Thing<'a>> {
        let asked = self.asked.get(&(instance.design, instance.name)).cloned().unwrap_or_default();
        let called = self.all_servers(used, |it| asked.contains(it));
        let all = self.all_servers(used, |_| true);
        let found = [self.ports(&called, name), self.ports(&all, name), self.servers(used, name)];
        let found = found.into_iter().find(|it| !it.is_empty());
        found.unwrap_or_else(|| Vec::from_iter(self.among(used, VALUES, name)))
    }

    fn asked_of(&mut self, design: &'a str, node: &str, name: &str) -> Vec<Thing<'a>> {
        let (mut node, mut name) = (node.to_owned(), name.to_owned());
        let Some(composite) = self.document.designs.get(design).and_then(|it| it.composite())
        else {
            return vec![];
        };
        for _ in 0..=composite.connectors.len() {
            if let Some(instance) = composite.instances.get(&node) {
                return self.servers(&instance.design, &name);
            }
            let routes = self.interfaces.routes(design, &node).unwrap_or_default();
            let Some(route) = routes.get(&name) else { break };
            name.clone_from(&route.operation);
            node = composite.connectors[&node].children[route.child].target.clone();
        }
        // An aggregator offers a connector under the name that its link gives it.
        let own = self.own(design, "operations", "", &name);
        Vec::from_iter(own.or(composite.connectors.contains_key(&node).then_some(Self::LOCAL)))
    }

    /// The operation `name` of `design`, and those that aggregators hand its calls on to.
    fn servers(&mut self, design: &str, name: &str) -> Vec<Thing<'a>> {
        let (mut servers, mut next) = (vec![], Some((design, name.to_owned())));
        for _ in 0..self.document.designs.len() {
            let Some((design, name)) = next.filter(|it| !it.1.is_empty()) else { break };
            servers.extend(self.own(design, "operations", "", &name));
            let offered = self.interfaces.offered(design);
            next = offered.get(&name).and_then(|it| {
                let (instance, inner) = it.delegate.as_ref()?;
                let used = &self.document.designs[design].instances()?.get(instance)?.design;
                Some((used.as_str(), inner.clone()))
            });
        }
        servers
    }

    fn all_servers(&mut self, design: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<Thing<'a>> {
        let offered = self.interfaces.offered(design);
        offered.keys().filter(|it| is_wanted(it)).flat_map(|it| self.servers(design, it)).collect()
    }

    fn ports(&self, operations: &[Thing<'a>], name: &str) -> Vec<Thing<'a>> {
        let both = |it: &Thing<'a>| {
            ["inputs", "outputs"].map(|kind| self.own(it.design, kind, it.name, name))
        };
        operations.iter().flat_map(both).flatten().collect()
    }

    /// The end of `interaction` that code calls `name`: by its own name, or by that of its owner.
    fn end(&self, design: &str, interaction: &str, name: &str) -> Option<Thing<'a>> {
        let found = self.document.designs.get(design)?.system()?.interactions.get(interaction)?;
        let end = found.ends.iter().find(|it| it.name() == name)?;
        match end.alias.is_empty() {
            true => {
                self.among(design, &["instances", "interactions"], owner_and_member(&end.port).0)
            }
            false => self.own(design, "ends", interaction, name),
        }
    }

    /// The design of an instance.
    pub fn design_of(&self, thing: Thing<'a>) -> Option<&'a str> {
        let instances = self.document.designs.get(thing.design)?.instances()?;
        Some(&instances.get(thing.name).filter(|_| thing.kind == "instances")?.design)
    }

    /// The record types that have exactly the fields `labels`.
    pub fn records_with(&self, labels: &[&str]) -> Vec<Thing<'a>> {
        let fits = |it: &TypeDefinition| {
            matches!(it, TypeDefinition::Record(fields)
                if fields.len() == labels.len() && labels.iter().all(|it| fields.contains_key(*it)))
        };
        let found = self.document.types.iter().filter(|it| !labels.is_empty() && fits(it.1));
        found.map(|it| Thing { design: "", kind: "types", owner: "", name: it.0 }).collect()
    }

    /// The name of the record type of `thing`, or of its elements.
    fn record_of(&self, thing: Thing<'a>) -> Option<&'a str> {
        let Thing { design, kind, owner, name } = thing;
        let (types, design) = (&self.document.types, self.document.designs.get(design));
        let mut ty: &str = match (kind, types.get(owner)) {
            ("types", _) => name,
            ("record", Some(TypeDefinition::Record(fields))) => fields.get(name)?,
            ("constants", _) => return self.record_in(self.document.constants.get(name)?),
            ("parameters", _) => return self.record_in(design?.parameters.get(name)?),
            ("state", _) => &design?.state.get(name)?.ty,
            ("inputs" | "outputs", _) => ports_of(design?, kind, owner)?.get(name)?,
            _ => return None,
        };
        // Aliases may go round in a circle.
        for _ in 0..=types.len() {
            let element = ty.split('[').next()?.trim_matches(['(', ')', ' ']);
            match types.get_key_value(element)? {
                (_, TypeDefinition::Alias(meaning)) => ty = meaning,
                (name, _) => return Some(name),
            }
        }
        None
    }

    /// The type of the first record that is written out in `value`.
    fn record_in(&self, value: &str) -> Option<&'a str> {
        let (tokens, mut depth, mut labels) = (tokens(value), 0, vec![]);
        for pair in tokens.windows(2) {
            match [0, 1].map(|it| &value[pair[it].range.clone()]) {
                ["{", _] => depth += 1,
                ["}", _] if depth == 1 => break,
                ["}", _] => depth -= 1,
                [label, ":"] if depth == 1 && pair[0].kind == TokenKind::Name => labels.push(label),
                _ => {}
            }
        }
        Some(self.records_with(&labels).first()?.name)
    }

    fn among(&self, design: &str, kinds: &[&'static str], name: &str) -> Option<Thing<'a>> {
        kinds.iter().find_map(|kind| self.own(design, kind, "", name))
    }

    /// The thing that is so declared, if there is one.
    pub fn own(&self, design: &str, kind: &'a str, owner: &str, name: &str) -> Option<Thing<'a>> {
        let Document { designs, constants, types, .. } = self.document;
        let shared = |name| Thing { design: "", kind, owner: "", name };
        match (kind, types.get_key_value(owner)) {
            ("designs", _) => key(designs, name).map(shared),
            ("constants", _) => key(constants, name).map(shared),
            ("types", _) => key(types, name).map(shared),
            ("enum", _) => self.enumerators.get(name).copied(),
            ("record", Some((owner, TypeDefinition::Record(fields)))) => {
                Some(Thing { owner, ..shared(key(fields, name)?) })
            }
            _ => {
                let (design, found) = designs.get_key_value(design)?;
                let (owner, name) = match owner {
                    "" => ("", declared(found, kind, name)?),
                    _ => nested(found, kind, owner, name)?,
                };
                Some(Thing { design, kind, owner, name })
            }
        }
    }
}

fn ports_of<'a>(design: &'a Design, kind: &str, operation: &str) -> Option<&'a Table<String>> {
    let both = match operation {
        "" => [&design.inputs, &design.outputs],
        _ => design.operations.get(operation).map(|it| [&it.inputs, &it.outputs])?,
    };
    Some(both[usize::from(kind == "outputs")])
}

fn declared<'a>(design: &'a Design, kind: &str, name: &str) -> Option<&'a str> {
    let (machine, system, bridge) = (design.machine(), design.system(), design.bridge());
    match kind {
        "parameters" => key(&design.parameters, name),
        "state" => key(&design.state, name),
        "predicates" => key(&design.predicates, name),
        "operations" => key(&design.operations, name),
        "assumptions" => key(&design.assumptions, name),
        "guarantees" => key(&design.guarantees, name),
        "inputs" | "outputs" => key(ports_of(design, kind, "")?, name),
        "instances" => key(design.instances()?, name),
        "connectors" => key(&design.composite()?.connectors, name),
        "data" if machine.is_some() => key(&machine?.data, name),
        "ports" if machine.is_some() => key(&machine?.ports, name),
        "as" => machine?.ports.values().map(|it| it.outside.as_str()).find(|it| *it == name),
        "places" => key(&machine?.places, name),
        "receives" => key(&machine?.receives, name),
        "sends" => key(&machine?.sends, name),
        "data" => key(&system?.data, name),
        "ports" => key(&system?.ports, name),
        "pins" => key(&system?.pins, name),
        "interactions" => key(&system?.interactions, name),
        "interrupts" => key(&bridge?.interrupts, name),
        "to_hardware" => key(&bridge?.to_hardware, name),
        "to_software" => key(&bridge?.to_software, name),
        "takes" => bridge?.inputs().into_iter().chain(bridge?.returns()).find(|it| *it == name),
        _ => None,
    }
}

/// The names of an owner and of its part.
fn nested<'a>(
    design: &'a Design,
    kind: &str,
    owner: &str,
    name: &str,
) -> Option<(&'a str, &'a str)> {
    let spelt = |it: &&'a String| *it == name;
    Some(match kind {
        "inputs" | "outputs" => {
            (key(&design.operations, owner)?, key(ports_of(design, kind, owner)?, name)?)
        }
        "arguments" => {
            let (owner, predicate) = design.predicates.get_key_value(owner)?;
            (owner, predicate.parameters.iter().find(spelt)?)
        }
        "receives" | "sends" => {
            let machine = design.machine()?;
            let table = if kind == "sends" { &machine.sends } else { &machine.receives };
            (key(table, owner)?, key(&table[owner].fields, name)?)
        }
        _ => {
            let (owner, it) = design.system()?.interactions.get_key_value(owner)?;
            let name = match kind {
                "data" => key(&it.data, name)?,
                "ends" => it.ends.iter().map(|it| &it.alias).find(spelt)?,
                _ => it.export.iter().map(|it| &it.port).find(spelt)?,
            };
            (owner, name)
        }
    })
}
