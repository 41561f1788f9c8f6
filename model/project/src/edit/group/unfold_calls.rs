//! Ungroups an instance of a composite: its calls go to its root, and the channels on the two sides
//! of each of its ports become one.

use std::ops::Range;
use std::sync::Arc;

use super::control::Control;
use super::{change_texts, enclosed};
use crate::document::{
    Channel, Composite, ConnectorKind, Design, Document, Table, owner_and_member,
};
use crate::edit::fragment::LOOSE;
use crate::edit::references::Role;
use crate::edit::survey::spliced;
use crate::edit::tree::GONE;
use crate::edit::{Wiring, mentions};
use crate::elaborate::{Interfaces, Pin};

/// Lets `host` and `part`, which is the design of its instance `name`, join each other directly.
pub fn unfold(
    document: &mut Document,
    host: &str,
    name: &str,
    part: &mut Design,
) -> Result<(), String> {
    let mut both = document.clone();
    both.designs.insert(LOOSE.to_owned(), part.clone().into());
    let old = both.designs[host].composite().ok_or(GONE)?;
    let control = Control::of(old);
    let root = root_of(&both, &control, name)?;
    let design = Arc::make_mut(&mut document.designs[host]);
    design
        .operations
        .values_mut()
        .filter(|it| it.root == name)
        .for_each(|it| it.root.clone_from(&root));
    let links = design
        .composite_mut()
        .into_iter()
        .flat_map(|it| it.connectors.values_mut())
        .flat_map(|it| &mut it.children);
    links
        .filter(|it| it.target == name)
        .for_each(|it| (it.target, it.operation) = (root.clone(), String::new()));

    let inner = part.composite().ok_or(GONE)?;
    let competes = |(at, it): (usize, &Channel)| {
        inner.channels[..at].iter().any(|other| (&other.to, &other.at) == (&it.to, &it.at))
    };
    let is_part = |it: &Channel| inner.instances.contains_key(owner_and_member(&it.to).0);
    let restarts = !inner.defaults.is_empty()
        || inner.channels.iter().enumerate().any(|it| is_part(it.1) && competes(it));
    if restarts && control.repeats(name) {
        return Err(format!(
            "the pins within {name} start afresh in each of its calls, which they could no longer do"
        ));
    }
    let names = inner.connectors.values().flat_map(|it| mentions(&it.invariant));
    if names.into_iter().any(|it| it == "old" || it == "preTime") {
        return Err(format!(
            "the invariant of a loop within {name} speaks of the start of its call"
        ));
    }
    let operation = part.operations.pop().ok_or(GONE)?.1;
    let sides = [Wiring::new(&both, host), Wiring::new(&both, LOOSE)];
    // An output may be fed by an input, whose name then has to be resolved once more.
    let mut feeds = Table::new();
    for port in operation.inputs.keys() {
        let port = Port { sides: &sides, instance: name, name: port, is_input: true };
        feeds.insert(port.name.to_owned(), port.take_feeds(design.composite_mut().ok_or(GONE)?));
    }
    for (port, feeds) in &feeds {
        let is_own =
            |it: &Channel| mentions(&it.from).iter().any(|it| owner_and_member(it).0 == name);
        if feeds.channels.iter().any(is_own) {
            return Err(format!("{name}.{port} is fed by {name} itself"));
        }
        // A name of the host is hidden for now, so that it is not taken for the next port.
        Port { sides: &sides, instance: name, name: port, is_input: true }
            .bypass(part, &feeds.hidden())?;
    }
    change_texts(part, Role::Pins, |text| *text = text.replace(HIDDEN, ""));
    for port in operation.outputs.keys() {
        let port = Port { sides: &sides, instance: name, name: port, is_input: false };
        let feeds = port.take_feeds(part.composite_mut().ok_or(GONE)?);
        port.check_timing(old, &control, &feeds, part)?;
        port.bypass(design, &feeds)?;
    }
    Ok(())
}

/// Stands before a name to make it another one.
const HIDDEN: &str = "ǂ_";

/// What gets the calls of the instance `name`, whose design is [`LOOSE`].
fn root_of(both: &Document, control: &Control<'_>, name: &str) -> Result<String, String> {
    let part = &both.designs[LOOSE];
    let (1, Some((_, operation))) = (part.operations.len(), part.operations.first()) else {
        return Err(format!("{name} does not have exactly one operation"));
    };
    let root = Some(operation.root.as_str()).filter(|it| !it.is_empty());
    let root = root
        .or(Interfaces::new(both).default_root(LOOSE))
        .ok_or_else(|| format!("{name} is empty"))?;
    let inner = part.composite().and_then(|it| Some(it.connectors.get(root)?.kind));
    let mut kinds = control.callers(name).iter().map(|it| control.kind(it.0)).chain([inner]);
    if kinds.any(|it| it == Some(ConnectorKind::Aggregator)) {
        Err("an aggregator hands on operations by their names, which ungrouping would change"
            .into())
    } else if !part.state.is_empty() || operation.cost.is_some() {
        Err(format!("{name} has state or a cost of its own, which would be lost"))
    } else if operation.frame.is_some() && operation.contracts.is_empty() {
        Err(format!("the frame of {name} would be lost"))
    } else {
        Ok(root.to_owned())
    }
}

/// A port of the instance that is ungrouped.
struct Port<'a> {
    /// The pins of the host, and those within the instance.
    sides: &'a [Wiring; 2],
    instance: &'a str,
    name: &'a str,
    is_input: bool,
}

/// What sets a port. Each target is only the field or the element, and empty for the whole.
#[derive(Default)]
struct Feeds {
    channels: Vec<Channel>,
    defaults: Vec<(String, String)>,
}

impl Feeds {
    fn hidden(&self) -> Self {
        let hide = |text: &String| {
            let firsts = mentions(text).into_iter().map(|it| owner_and_member(&it).0.to_owned());
            super::substituted(
                text,
                &firsts.map(|it| (it.clone(), format!("{HIDDEN}{it}"))).collect(),
            )
        };
        Self {
            channels: self
                .channels
                .iter()
                .map(|it| Channel { from: hide(&it.from), ..it.clone() })
                .collect(),
            defaults: self.defaults.iter().map(|it| (it.0.clone(), hide(&it.1))).collect(),
        }
    }
}

impl Port<'_> {
    /// Where `text` names it, on the side that reads it or on the side that feeds it.
    fn spans(&self, text: &str, is_source: bool) -> Vec<Range<usize>> {
        let is_inside = self.is_input == is_source;
        let owner = (!is_inside).then_some(self.instance);
        let is_it = |it: &Pin| {
            it.owner.as_deref() == owner && it.port == self.name && it.is_source() == is_source
        };
        self.sides[usize::from(is_inside)].spans(text, is_it).into_iter().map(|it| it.0).collect()
    }

    fn is_all_of(&self, text: &str) -> bool {
        self.spans(text, true).first().is_some_and(|it| text[it.clone()] == *text.trim())
    }

    fn take_feeds(&self, composite: &mut Composite) -> Feeds {
        let rest = |to: &str| {
            let span =
                self.spans(to, false).into_iter().find(|it| to[..it.start].trim().is_empty())?;
            Some(to[span.end..].trim().to_owned())
        };
        let mut feeds = Feeds::default();
        composite.channels.retain(|it| {
            rest(&it.to).map(|to| feeds.channels.push(Channel { to, ..it.clone() })).is_none()
        });
        composite.defaults.retain(|to, value| {
            rest(to).map(|to| feeds.defaults.push((to, value.clone()))).is_none()
        });
        feeds
    }

    /// Lets all that reads it in `design` have its `feeds` instead.
    fn bypass(&self, design: &mut Design, feeds: &Feeds) -> Result<(), String> {
        let shown = format!("{}.{}", self.instance, self.name);
        if let ([only], []) = (&feeds.channels[..], &feeds.defaults[..])
            && only.to.is_empty()
            && only.at.is_empty()
        {
            change_texts(design, Role::Pins, |text| {
                let value =
                    if self.is_all_of(text) { only.from.clone() } else { enclosed(&only.from) };
                *text =
                    spliced(text, self.spans(text, true).into_iter().map(|it| (it, value.clone())));
            });
            return Ok(());
        }
        let composite = design.composite_mut().ok_or(GONE)?;
        let readers =
            Vec::from_iter(composite.channels.extract_if(.., |it| self.is_all_of(&it.from)));
        for reader in &readers {
            let is_shared =
                readers.iter().chain(&composite.channels).filter(|it| it.to == reader.to).count()
                    > 1;
            if is_shared && (self.is_input || !feeds.defaults.is_empty()) {
                return Err(format!(
                    "{} is fed by {shown} and by others, in an order that would change",
                    reader.to
                ));
            }
            for feed in &feeds.channels {
                let at = if feed.at.is_empty() { &reader.at } else { &feed.at }.clone();
                composite.channels.push(Channel {
                    from: feed.from.clone(),
                    to: format!("{}{}", reader.to, feed.to),
                    at,
                });
            }
            for (rest, value) in &feeds.defaults {
                let old = composite.defaults.insert(format!("{}{rest}", reader.to), value.clone());
                if old.is_some_and(|it| it.trim() != value.trim()) {
                    return Err(format!("{} and {shown} have different defaults", reader.to));
                }
            }
        }
        let mut is_read = false;
        change_texts(design, Role::Pins, |text| is_read |= !self.spans(text, true).is_empty());
        match is_read {
            true => Err(format!("{shown} has no single channel, and is read within an expression")),
            false => Ok(()),
        }
    }

    /// An output arrives when the call returns. A value that needs no part will arrive at the
    /// start instead, and one that is delayed by nothing else must not overwrite or pre-empt another.
    fn check_timing<'a>(
        &'a self,
        old: &'a Composite,
        control: &Control<'a>,
        feeds: &Feeds,
        part: &Design,
    ) -> Result<(), String> {
        let needs_part = |it: &Channel| {
            mentions(&it.from).iter().any(|it| part.has_node(owner_and_member(it).0))
        };
        if feeds.channels.iter().all(needs_part) {
            return Ok(());
        }
        let excludes = |other: &Channel| {
            let names = mentions(&other.from);
            let sources =
                names.iter().filter_map(|it| old.instances.get_key_value(owner_and_member(it).0));
            sources.into_iter().any(|it| control.exclude_each_other(self.instance, it.0))
        };
        for reader in old.channels.iter().filter(|it| !self.spans(&it.from, true).is_empty()) {
            let mut others = old.channels.iter().filter(|it| it.to == reader.to && *it != reader);
            if old.defaults.contains_key(&reader.to) || !others.all(excludes) {
                return Err(format!(
                    "{} would get its value at the start, and not when {} returns",
                    reader.to, self.instance
                ));
            }
        }
        Ok(())
    }
}
