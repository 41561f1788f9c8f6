//! What an editor needs to know of a half-finished document: pins, names and renaming.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;
use tenon_core::source::MAX_NESTING;
use tenon_lang::contract::FUNCTIONS;
use tenon_lang::syntax::{TokenKind, tokens};

use super::interface::Interfaces;
use crate::document::{Channel, Document, TypeDefinition};

/// Which way a port faces, seen from its own operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    /// The caller sets it.
    Input,
    /// The operation sets it.
    Output,
}

/// An end of a channel in a composite.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Pin {
    /// The instance; none for a port of the composite itself.
    pub owner: Option<String>,
    /// The operation.
    pub operation: String,
    /// The port.
    pub port: String,
    /// Which way the port faces.
    pub direction: Direction,
    /// Its type, as text.
    pub ty: String,
    /// The shortest unambiguous way to write it.
    pub spelling: String,
}

impl Pin {
    /// Whether channels start here: at an input of the composite, or an output of an instance.
    pub fn is_source(&self) -> bool {
        self.owner.is_some() == (self.direction == Direction::Output)
    }

    /// Whether `path`, such as `Tank.level.high[0]`, names this pin or a part of it.
    pub fn is_named_by(&self, path: &str) -> bool {
        let names: Vec<_> = path.split(['.', '[']).map(str::trim).collect();
        match &self.owner {
            None => names[0] == self.port,
            Some(owner) => {
                names.starts_with(&[owner, &self.port])
                    || names.starts_with(&[owner, &self.operation, &self.port])
            }
        }
    }
}

/// The pins of a composite: its own ports, then those of each instance.
pub fn pins(document: &Document, design: &str) -> Vec<Pin> {
    let Some(composite) = document.designs.get(design).and_then(|it| it.composite()) else {
        return vec![];
    };
    let mut interfaces = Interfaces::new(document);
    let instances = composite.instances.iter().map(|(name, it)| (Some(name), it.design.as_str()));
    let mut pins = vec![];
    for (owner, design) in [(None, design)].into_iter().chain(instances) {
        let offered = interfaces.offered(design);
        let ports = offered.iter().flat_map(|(operation, it)| {
            let inputs = it.inputs.iter().map(move |port| (operation, Direction::Input, port));
            inputs.chain(it.outputs.iter().map(move |port| (operation, Direction::Output, port)))
        });
        let mut counts = FxHashMap::<_, usize>::default();
        ports.clone().for_each(|(_, way, (port, _))| *counts.entry((way, port)).or_default() += 1);
        pins.extend(ports.map(|(operation, direction, (port, ty))| Pin {
            owner: owner.cloned(),
            operation: operation.clone(),
            port: port.clone(),
            direction,
            ty: ty.clone(),
            spelling: match owner {
                None => port.clone(),
                Some(owner) if counts[&(direction, port)] == 1 => format!("{owner}.{port}"),
                Some(owner) => format!("{owner}.{operation}.{port}"),
            },
        }));
    }
    pins
}

/// The dotted names that a channel reads, each once. [`Pin::is_named_by`] tells which are pins.
pub fn channel_sources(channel: &Channel) -> Vec<String> {
    let text = &channel.from;
    let spell = |path: Vec<std::ops::Range<usize>>| {
        path.into_iter().map(|range| &text[range]).collect::<Vec<_>>().join(".")
    };
    paths(text).into_iter().map(spell).collect::<IndexSet<_>>().into_iter().collect()
}

/// `text` with the last name of `old_path`, such as `Tank` or `Tank.level`, replaced wherever a
/// dotted name begins with that path. Everything else stays as it was typed.
pub fn rename_in_expression(text: &str, old_path: &str, new_name: &str) -> String {
    let old: Vec<_> = old_path.split('.').collect();
    let begins = |path: &&Vec<std::ops::Range<usize>>| {
        path.iter().take(old.len()).map(|range| &text[range.clone()]).eq(old.iter().copied())
    };
    // A path may lie within the index of another, or begin with the array that it ranges over.
    let paths = paths(text);
    let lasts = paths.iter().filter(begins).map(|path| &path[old.len() - 1]);
    let (mut renamed, mut copied) = (String::new(), 0);
    for (start, end) in std::collections::BTreeSet::from_iter(lasts.map(|it| (it.start, it.end))) {
        renamed.extend([&text[copied..start], new_name]);
        copied = end;
    }
    renamed + &text[copied..]
}

/// The bytes of the names of each `a.b.c`, `a[i].b` and `a.at(b)` in a text, which need not be well formed. The variables
/// of quantifiers are left out, but `x.b` is `a.b` where `x` ranges over `a`.
pub(super) fn paths(text: &str) -> Vec<Vec<std::ops::Range<usize>>> {
    let tokens = tokens(text);
    let word = |index: usize| tokens.get(index).and_then(|it| text.get(it.range.clone()));
    let is_name = |index: usize| tokens.get(index).is_some_and(|it| it.kind == TokenKind::Name);
    let (mut openers, mut closers) = (vec![], FxHashMap::default());
    for index in 0..tokens.len() {
        match word(index) {
            Some("[") => openers.push(index),
            Some("]") => closers.extend(openers.pop().map(|opener| (opener, index))),
            _ => {}
        }
    }
    let next = |&index: &usize| {
        let mut after = index + 1;
        while word(after) == Some("[") {
            after = closers.get(&after)? + 1;
        }
        let is_place = word(index) == Some("at") && word(after) == Some("(");
        ((is_place || word(after) == Some(".")) && is_name(after + 1)).then_some(after + 1)
    };
    let declares = |at: usize| at > 0 && word(at - 1) == Some("(") && word(at + 1) == Some("in");
    // For each open bracket, the token that it declares and whether its body has begun.
    let mut brackets: Vec<(Option<usize>, bool)> = vec![];
    // For each variable, the tokens at which what it ranges over begins, the innermost last.
    let mut bound = FxHashMap::<_, Vec<usize>>::default();
    let mut found = indexmap::IndexMap::<usize, Vec<_>>::new();
    for index in 0..tokens.len() {
        match (word(index), brackets.last_mut()) {
            (Some("(" | "[" | "{"), _) => {
                brackets.push((Some(index + 1).filter(|&it| declares(it)), false));
            }
            (Some(","), Some((Some(variable), begun @ false))) => {
                *begun = true;
                bound.entry(word(*variable)).or_default().push(*variable + 2);
            }
            (Some(")" | "]" | "}"), _) => {
                if let Some((Some(variable), true)) = brackets.pop() {
                    bound.entry(word(variable)).or_default().pop();
                }
            }
            _ => {}
        }
        let before = index.checked_sub(1).and_then(word);
        let is_label = matches!(before, Some("{" | ",")) && word(index + 1) == Some(":");
        let is_binder = declares(index) || index.checked_sub(1).is_some_and(declares);
        let is_place = before == Some("(") && index.checked_sub(2).and_then(word) == Some("at");
        if !is_name(index) || before == Some(".") || is_place || is_label || is_binder {
            continue;
        }
        let own = std::iter::successors(Some(index), next).map(|it| tokens[it].range.clone());
        let path = match bound.get(&word(index)).and_then(|it| it.last()) {
            None => Some(own.collect()),
            Some(array) => {
                (found.get(array).filter(|it| next(&index).is_some() && it.len() <= MAX_NESTING))
                    .map(|array| array.iter().cloned().chain(own.skip(1)).collect())
            }
        };
        found.extend(path.map(|path| (index, path)));
    }
    found.into_values().collect()
}

/// What a contract of `operation` can name, as far as the document tells, the nearest first.
pub fn names_in_scope(
    document: &Document,
    design: &str,
    operation: &str,
    is_post: bool,
) -> Vec<String> {
    let mut names = IndexSet::new();
    if let Some(offered) = Interfaces::new(document).offered(design).get(operation) {
        names.extend(offered.inputs.keys().cloned());
        names.extend(offered.outputs.keys().filter(|_| is_post).cloned());
        names.insert("preTime".to_owned());
        names.extend(is_post.then(|| "postTime".to_owned()));
    }
    if let Some(design) = document.designs.get(design) {
        names.extend(design.state.keys().cloned());
        for (name, instance) in design.composite().iter().flat_map(|it| &it.instances) {
            let inner = document.designs.get(&instance.design);
            names.insert(name.clone());
            names.extend(
                inner.iter().flat_map(|it| it.state.keys()).map(|it| format!("{name}.{it}")),
            );
        }
        names.extend(design.parameters.keys().chain(design.predicates.keys()).cloned());
    }
    names.extend(document.constants.keys().cloned());
    for definition in document.types.values() {
        if let TypeDefinition::Enum(members) = definition {
            names.extend(members.iter().cloned());
        }
    }
    names.extend(FUNCTIONS.into_iter().filter(|&it| is_post || it != "old").map(str::to_owned));
    names.into_iter().collect()
}

/// What an assumption or a guarantee of `design` can name, as far as the document tells. The signals
/// of Verilog and Lustre are in their sources.
pub fn temporal_names(document: &Document, design: &str) -> Vec<String> {
    let own = |name: &str| -> Vec<String> {
        let Some(design) = document.designs.get(name) else { return vec![] };
        let mut names: Vec<_> = design.pins().into_iter().map(|it| it.0.to_owned()).collect();
        for (name, operation) in Interfaces::new(document).offered(name).iter() {
            let ports = operation.inputs.keys().chain(operation.outputs.keys());
            names.extend([name.clone()].into_iter().chain(ports.map(|it| format!("{name}.{it}"))));
        }
        if let Some(machine) = design.machine() {
            names.extend(machine.data.keys().chain(machine.ports.keys()).cloned());
            names.extend(machine.places.keys().map(|it| format!("at({it})")));
            let messages = machine.receives.iter().chain(&machine.sends);
            names.extend(
                messages
                    .flat_map(|(name, it)| it.fields.keys().map(move |it| format!("{name}.{it}"))),
            );
        }
        names.into_iter().chain(design.state.keys().cloned()).collect()
    };
    let mut names = IndexSet::<_>::from_iter(own(design));
    for (name, instance) in
        document.designs.get(design).and_then(|it| it.instances()).into_iter().flatten()
    {
        let index = if instance.count.trim().is_empty() { "" } else { "[0]" };
        names.extend(own(&instance.design).iter().map(|it| format!("{name}{index}.{it}")));
    }
    names.extend(names_in_scope(document, design, "", false));
    names.into_iter().chain(["rose", "fell", "prev", "called"].map(str::to_owned)).collect()
}
