//! Moving some parts into a design of their own, and the parts of an instance out into its host.
//! Both keep what the host does, and refuse where they could not.

mod control;
mod fold_calls;
mod fold_system;
mod unfold_calls;
mod unfold_system;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::source::Place;
use tenon_lang::syntax::{TokenKind, tokens};

use super::fragment::{LOOSE, Picked, keep_needed, make_room, merge, take_layout};
use super::place::{self, Drawn};
use super::reach::parts_of;
use super::references::{Role, texts};
use super::rename::names_in_use;
use super::survey::{Survey, Thing, spliced};
use super::tree::GONE;
use super::{Subject, fresh_name};
use crate::document::{Design, Document, Instance, Table};
use crate::elaborate::{Options, elaborate};

/// What has become of a selection.
pub struct Regrouped {
    /// The new instance, or the parts that have taken the place of one.
    pub places: Vec<Place>,
    /// What the user should know, as a sentence without a full stop.
    pub remark: String,
}

/// Puts the parts at `places` into a new design, of which an instance takes their place.
pub fn group(
    document: &mut Document,
    options: &Options,
    places: &[Place],
) -> Result<Regrouped, String> {
    let (picked, before) = (Picked::of(places)?, document.clone());
    let host = before.designs.get(picked.design).ok_or(GONE)?;
    let name = fresh_name("Group", |it| before.designs.contains_key(it));
    let in_use = names_in_use(&before, host);
    let instance = fresh_name("group", |it| in_use.contains(it));
    let (fold, place): (fn(&mut _, &_, &_, &_) -> _, _) = match (host.composite(), host.system()) {
        (Some(_), _) => (fold_calls::fold, place::instance(picked.design, &instance)),
        (_, Some(_)) => {
            (fold_system::fold, Subject::Drawn(picked.design, Drawn::Member, &instance).place())
        }
        _ => return Err("only the parts of a composite or of a system can be grouped".into()),
    };
    let inner: Design = fold(document, &before, &picked, instance.as_str())?;
    let (parameters, predicates) = (host.parameters.clone(), host.predicates.clone());
    let inner = keep_needed(Design { parameters, predicates, ..inner });
    let parameters = inner.parameters.keys().map(|it| (it.clone(), it.clone())).collect();
    let new = Instance { design: name.clone(), parameters, ..Instance::default() };
    let instances = Arc::make_mut(&mut document.designs[picked.design]).instances_mut();
    instances.ok_or(GONE)?.insert(instance.clone(), new);
    hand_over_layout(document, &picked, (&name, &inner), &instance);
    document.designs.insert(name.clone(), inner.into());
    check(&before, document, options)?;
    let remark = match host.composite() {
        Some(_) => format!(
            "{name} has been made of them; it is checked for any inputs that it does not rule out by `requires`"
        ),
        None => format!("{name} has been made of them"),
    };
    Ok(Regrouped { places: vec![place], remark })
}

/// Replaces the instance at `place` by its parts.
pub fn ungroup(
    document: &mut Document,
    options: &Options,
    place: &Place,
) -> Result<Regrouped, String> {
    let (Subject::Instance(host, name) | Subject::Drawn(host, Drawn::Member, name)) =
        Subject::of(place)
    else {
        return Err("select an instance of a composite or of a system".into());
    };
    let before = document.clone();
    let own = before.designs.get(host).ok_or(GONE)?;
    let instance = own.instances().and_then(|it| it.get(name)).ok_or(GONE)?;
    let used = &instance.design;
    let inner = before.designs.get(used).ok_or_else(|| format!("there is no design {used}"))?;
    let unfold = match (own.composite().and(inner.composite()), own.system().and(inner.system())) {
        _ if !instance.count.trim().is_empty() => return Err(format!("{name} is an array")),
        _ if inner.has_temporal_contracts() => {
            return Err(format!(
                "the temporal contracts of {used} would no longer apply to its parts"
            ));
        }
        (Some(_), _) => unfold_calls::unfold,
        (_, Some(_)) => unfold_system::unfold,
        _ => return Err(format!("{used} has no parts that {host} could take")),
    };
    let new_names = loosen(document, host, instance)?;
    let mut part = Arc::unwrap_or_clone(document.designs.shift_remove(LOOSE).ok_or(GONE)?);
    *document = without_step(document, host, name, &new_names);
    unfold(document, host, name, &mut part)?;
    let design = Arc::make_mut(&mut document.designs[host]);
    design.instances_mut().ok_or(GONE)?.shift_remove(name);
    let places = merge(design, host, part);
    let around = document.lay_out(host, |it| it.centres.shift_remove(name));
    take_layout(document, LOOSE, host, around);

    let mut instances = document.designs.values().filter_map(|it| it.instances()).flatten();
    let remark = if states_something(&before, inner) {
        format!(
            "{used} stays in the project with its contracts and types, which {host} no longer uses or has to meet"
        )
    } else if instances.any(|it| it.1.design == *used) || document.top == *used {
        format!("the parts of {name} have taken its place")
    } else {
        document.designs.shift_remove(used);
        document.layout.shift_remove(used);
        format!("the parts of {name} have taken its place, and {used} has been removed")
    };
    check(&before, document, options)?;
    Ok(Regrouped { places, remark })
}

/// Whether `design` has a contract, a requirement that is not just that of one of its parts, or a range
/// that no other design has.
fn states_something(document: &Document, design: &Design) -> bool {
    let is_lifted = |key: &String| {
        let parts = design.instances().into_iter().flatten();
        parts.filter_map(|(name, it)| Some((key.strip_prefix(&format!("{name}_"))?, it))).any(
            |(key, it)| {
                let inner = parts_of(document, &it.design)
                    .into_iter()
                    .filter_map(|it| document.designs.get(it));
                inner.flat_map(|it| it.operations.values()).any(|it| it.requires.contains_key(key))
            },
        )
    };
    let types = |it: &Design| -> Vec<_> {
        it.operations
            .values()
            .flat_map(|it| it.inputs.values().chain(it.outputs.values()))
            .cloned()
            .collect()
    };
    let others = document.designs.values().filter(|it| !std::ptr::eq(&***it, design));
    let known: Vec<_> = others.flat_map(|it| types(it)).collect();
    types(design).iter().any(|it| it.contains("..") && !known.contains(it))
        || design
            .operations
            .values()
            .any(|it| !it.contracts.is_empty() || !it.requires.keys().all(is_lifted))
}

/// Refuses a result that has problems which were not there `before`.
fn check(before: &Document, after: &Document, options: &Options) -> Result<(), String> {
    let Err(problems) = elaborate(after, options) else { return Ok(()) };
    let known = elaborate(before, options).err().unwrap_or_default();
    let is_new = |message: &&String| known.iter().all(|it| it.message != **message);
    let new =
        problems.iter().map(|it| &it.message).find(is_new).filter(|_| problems.len() > known.len());
    new.map_or(Ok(()), |it| Err(format!("that would break the project: {it}")))
}

/// Adds [`LOOSE`]: the design of `instance` with the values of its parameters, and with names that
/// `host` does not use. Returns the new names of its boxes.
fn loosen(
    document: &mut Document,
    host: &str,
    instance: &Instance,
) -> Result<FxHashMap<String, String>, String> {
    let inner = document.designs[&instance.design].clone();
    let mut layout =
        document.layout.get(&instance.design).map(|it| (**it).clone()).unwrap_or_default();
    layout.centres.retain(|name, _| inner.has_node(name));
    document.lay_out(LOOSE, |it| *it = layout);
    document.designs.insert(LOOSE.to_owned(), inner.clone());
    let is_outward =
        |it: Thing<'_>| matches!(it.kind, "parameters" | "operations" | "ports" | "pins" | "data");
    let new_names = make_room(document, LOOSE, host, is_outward)?;
    let values = values_of(&inner, instance);
    let before = document.clone();
    *document = Survey::of(&before).rewritten(|text| {
        let is_own =
            |it: &&Thing<'_>| (it.design, it.kind) == (LOOSE, "parameters") && !text.role.is_bare();
        text.respelt(|it| values.get(it.things.iter().find(is_own)?.name).map(|it| enclosed(it)))
    });
    Arc::make_mut(&mut document.designs[LOOSE]).parameters.clear();
    Ok(new_names)
}

/// `document` with `part` for each `instance.part` of `host`, under its new name if it has one.
fn without_step(
    document: &Document,
    host: &str,
    instance: &str,
    new_names: &FxHashMap<String, String>,
) -> Document {
    let step = Thing { design: host, kind: "instances", owner: "", name: instance };
    Survey::of(document).rewritten(|text| {
        let changes = text.mentions.windows(2).filter_map(|pair| {
            let is_member = text.text[pair[0].range.end..pair[1].range.start].trim() == ".";
            let is_part = pair[1]
                .things
                .iter()
                .any(|it| matches!(it.kind, "instances" | "interactions" | "predicates"));
            let old = text.spelling(&pair[1]);
            let new = new_names.get(old).map_or(old, String::as_str).to_owned();
            (pair[0].things == [step] && is_member && is_part)
                .then_some((pair[0].range.start..pair[1].range.end, new))
        });
        Some(spliced(&text.text, changes))
    })
}

/// `document` with `group.part` for each of the `parts` of `host` that a claim names.
fn with_step(document: &Document, host: &str, parts: &FxHashSet<&str>, group: &str) -> Document {
    let is_moved = |it: &Thing<'_>| {
        it.design == host
            && matches!(it.kind, "instances" | "interactions")
            && parts.contains(it.name)
    };
    Survey::of(document).rewritten(|text| {
        let is_claim =
            matches!(text.role, Role::Value | Role::Predicate | Role::Temporal | Role::Needs);
        // Beside pins, the invariant of a loop names state.
        let leads_to_state = |end: usize| {
            let next = text.mentions.iter().find(|it| it.range.start > end);
            text.role == Role::Pins
                && next.is_some_and(|it| {
                    it.things.iter().any(|it| matches!(it.kind, "state" | "instances"))
                })
        };
        text.respelt(|it| {
            let applies =
                it.things.iter().any(is_moved) && (is_claim || leads_to_state(it.range.end));
            applies.then(|| format!("{group}.{}", text.spelling(it)))
        })
    })
}

/// Moves the positions of the parts of `inner` to its own drawing, and puts `instance` in their midst.
fn hand_over_layout(
    document: &mut Document,
    picked: &Picked<'_>,
    (name, inner): (&str, &Design),
    instance: &str,
) {
    let (centres, notes) = document.lay_out(picked.design, |it| {
        let (centres, stay): (Table<_>, _) =
            it.centres.drain(..).partition(|it| inner.has_node(&it.0));
        let (notes, other) =
            it.notes.drain(..).partition(|it| picked.notes.contains(it.0.as_str()));
        (it.centres, it.notes) = (stay, other);
        let is_instance = |name: &String| inner.instances().is_some_and(|it| it.contains_key(name));
        let first = centres.iter().filter(|it| is_instance(it.0)).map(|it| *it.1).min();
        it.centres.extend(first.map(|at| (instance.to_owned(), at)));
        (centres, notes)
    });
    document.lay_out(name, |it| (it.centres, it.notes) = (centres, notes));
}

/// The value of each parameter of `design` in `instance`, over the names of its host.
fn values_of(design: &Design, instance: &Instance) -> Table<String> {
    let mut values = instance.parameters.clone();
    // A default may name any other parameter, but none goes round in a circle.
    for _ in 0..design.parameters.len() {
        for (name, default) in &design.parameters {
            let names = super::mentions(default);
            let waits = names
                .iter()
                .any(|it| design.parameters.contains_key(it) && !values.contains_key(it));
            if !waits && !values.contains_key(name) {
                values.insert(name.clone(), substituted(default, &values));
            }
        }
    }
    values
}

/// `text` with the `values` in place of their names.
fn substituted(text: &str, values: &Table<String>) -> String {
    let (tokens, mut before) = (tokens(text), "");
    let changes = tokens.iter().filter_map(|token| {
        let word = &text[token.range.clone()];
        let value = values.get(word).filter(|_| before != ".");
        before = word;
        Some((token.range.clone(), enclosed(value?)))
    });
    spliced(text, changes)
}

/// `expression` as an operand.
fn enclosed(expression: &str) -> String {
    let mut depth = 0;
    let is_tight = tokens(expression).iter().all(|token| {
        let word = &expression[token.range.clone()];
        depth +=
            i32::from(matches!(word, "(" | "[" | "{")) - i32::from(matches!(word, ")" | "]" | "}"));
        token.kind != TokenKind::Symbol || depth > 0 || matches!(word, "." | ")" | "]" | "}")
    });
    if is_tight { expression.trim().to_owned() } else { format!("({})", expression.trim()) }
}

/// Lets `change` work on each expression of `design` that has this `role`.
fn change_texts(design: &mut Design, role: Role, mut change: impl FnMut(&mut String)) {
    let mut alone = Document::default();
    alone.designs.insert(LOOSE.to_owned(), std::mem::take(design).into());
    texts(&mut alone, |_, scope, text| {
        if scope.role == role {
            change(text);
        }
    });
    *design = alone.designs.pop().map(|it| Arc::unwrap_or_clone(it.1)).unwrap_or_default();
}
