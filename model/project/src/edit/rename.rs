//! Renaming, which follows references and never changes what a text means.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::source::Place;
use tenon_lang::syntax::is_name;

use super::place::keys;
use super::ported::follow_fields;
use super::references::{Role, indices};
use super::survey::{Mention, Survey, Thing, VALUES, is_reserved};
use super::tree::{self, GONE, rekey_table, taken};
use crate::document::{Design, Document, Implementation, TypeDefinition};

/// New names for some things.
pub type Renaming<'a> = FxHashMap<Thing<'a>, String>;

/// The kinds of thing that go by one name wherever one text stands for several.
const TIED: [&str; 3] = ["operations", "inputs", "outputs"];

pub fn rename(document: &mut Document, place: &Place, new: &str) -> Result<(), String> {
    let keys = keys(place);
    let is_pin = matches!(keys[..], ["designs", _, "implementation", "composite", "defaults", _]);
    if !is_pin && !is_name(new) {
        return Err(format!(
            "`{new}` is not a name: use letters, digits and `_`, and start with a letter"
        ));
    }
    let mut before = document.clone();
    spell_out(&mut before, &keys);
    let Some(thing) = thing_at(&before, &keys) else {
        return if keys.last() == Some(&new) { Ok(()) } else { tree::rekey(document, place, new) };
    };
    if thing.name == new {
        return Ok(());
    }
    let survey = Survey::of(&before);
    survey.declared().find(|it| *it == thing).ok_or(GONE)?;
    let things = tied(&survey, thing);
    if things.iter().any(|&it| is_taken(&before, &survey, it, new)) {
        return Err(taken(new));
    }
    let renaming = things.iter().map(|&it| (it, new.to_owned())).collect();
    *document = renamed(&survey, &renaming);
    if let Some(text) = first_change_of_meaning(&survey, &Survey::of(document)) {
        return Err(format!("with the name `{new}`, {text} would mean something else"));
    }
    things.iter().for_each(|&it| _ = keep_function(document, it, new));
    follow_fields(document, &before);
    Ok(())
}

/// The surveyed document with the new names, in its texts and in its layout.
pub fn renamed(survey: &Survey<'_>, renaming: &Renaming<'_>) -> Document {
    let mut document = survey.rewritten(|text| {
        text.respelt(|mention| {
            let mut spelt = mention.things.iter().filter(|it| it.name == text.spelling(mention));
            spelt.find_map(|it| renaming.get(it)).cloned()
        })
    });
    let mut boxes = FxHashMap::<_, FxHashMap<_, _>>::default();
    for (thing, new) in renaming.iter().filter(|it| it.0.owner.is_empty()) {
        let names = box_name(thing.kind, thing.name).zip(box_name(thing.kind, new));
        boxes.entry(thing.design).or_default().extend(names);
    }
    for (design, names) in boxes.into_iter().filter(|it| !it.1.is_empty()) {
        if let Some(layout) = document.layout.get_mut(design) {
            let centres = &mut Arc::make_mut(layout).centres;
            let moved =
                centres.drain(..).map(|(it, at)| (names.get(&it).cloned().unwrap_or(it), at));
            *centres = moved.collect();
        }
    }
    for (thing, new) in renaming.iter().filter(|it| it.0.kind == "designs") {
        rekey_table(&mut document.layout, thing.name, new);
    }
    document
}

/// The key in a layout of a thing in the table `kind`, if it can be a box.
pub fn box_name(kind: &str, name: &str) -> Option<String> {
    match kind {
        "instances" | "connectors" | "interactions" | "places" => Some(name.to_owned()),
        "pins" => Some(format!("<{name}>")),
        "ports" => Some(format!("({name})")),
        _ => None,
    }
}

/// Writes down the names that are implied and that the renaming at `keys` is about, or must keep.
fn spell_out(document: &mut Document, keys: &[&str]) -> Option<()> {
    let ["designs", design, "implementation", _, ref inner @ ..] = *keys else { return None };
    let design = document.designs.get_mut(design)?;
    match *inner {
        ["ports", name, ref key @ ..] => {
            let machine = design.machine()?;
            let is_merged = machine.exported_ports().filter(|it| it.0 == name).count() > 1;
            let port = machine.ports.get(name)?;
            if (is_merged || key == ["as"]) && port.outside.is_empty() && !port.private {
                Arc::make_mut(design).machine_mut()?.ports[name].outside = name.to_owned();
            }
        }
        ["interactions", name, "ends", index, "as"] => {
            let interaction = Arc::make_mut(design).system_mut()?.interactions.get_mut(name)?;
            let end = interaction.ends.get_mut(index.parse::<usize>().ok()?)?;
            end.alias = end.name().to_owned();
        }
        _ => {}
    }
    Some(())
}

/// The thing at `keys`, if texts can name such a thing.
fn thing_at<'a>(document: &'a Document, keys: &[&'a str]) -> Option<Thing<'a>> {
    let used = |name: &str| document.designs.get(name);
    let interaction = |design, name: &str| used(design)?.system()?.interactions.get(name);
    let (design, kind, owner, name) = match *keys {
        [kind @ ("designs" | "constants" | "types"), name] => ("", kind, "", name),
        ["types", owner, "record", name] => ("", "record", owner, name),
        ["types", owner, "enum", index] => match document.types.get(owner)? {
            TypeDefinition::Enum(all) => {
                ("", "enum", owner, &**all.get(index.parse::<usize>().ok()?)?)
            }
            _ => return None,
        },
        ["designs", _, "invariants", _] | [.., "priorities" | "defaults", _] => return None,
        ["designs", _, "implementation", _, "invariants", _] => return None,
        ["designs", design, kind, name] | ["designs", design, "implementation", _, kind, name] => {
            (design, kind, "", name)
        }
        ["designs", design, "operations", owner, kind @ ("inputs" | "outputs"), name]
        | ["designs", design, "implementation", _, kind, owner, "fields", name]
        | ["designs", design, "implementation", _, _, owner, kind @ "data", name] => {
            (design, kind, owner, name)
        }
        ["designs", design, "implementation", _, "ports", port, "as"] => {
            (design, "as", "", &*used(design)?.machine()?.ports.get(port)?.outside)
        }
        ["designs", design, "implementation", _, _, owner, "ends", index, "as"] => {
            let end = interaction(design, owner)?.ends.get(index.parse::<usize>().ok()?)?;
            (design, "ends", owner, &*end.alias)
        }
        ["designs", design, "implementation", _, _, owner, "export", "port"] => {
            (design, "export", owner, &*interaction(design, owner)?.export.as_ref()?.port)
        }
        _ => return None,
    };
    Some(Thing { design, kind, owner, name })
}

/// `thing`, and the ports or operations that must keep the same name as it.
fn tied<'a>(survey: &Survey<'a>, thing: Thing<'a>) -> FxHashSet<Thing<'a>> {
    let mentions = survey.texts.iter().flat_map(|it| &it.mentions);
    let shared: Vec<_> = mentions.map(|it| &it.things).filter(|it| it.len() > 1).collect();
    super::reach::reach([thing], |known| {
        let others = shared.iter().filter(move |it| it.contains(&known)).copied().flatten();
        others.copied().filter(|it| TIED.contains(&it.kind) && it.name == thing.name)
    })
}

/// Whether something that `thing` could be mistaken for is called `new`.
fn is_taken(document: &Document, survey: &Survey<'_>, thing: Thing<'_>, new: &str) -> bool {
    let is_value = |it: &Thing<'_>| match it.kind {
        "constants" | "types" | "enum" | "connectors" | "interactions" => true,
        "receives" | "sends" => it.owner.is_empty(),
        kind => VALUES.contains(&kind),
    };
    let is_offered = |it: &Thing<'_>| {
        let design = document.designs.get(it.design);
        matches!(it.kind, "as" | "ports")
            && design.is_some_and(|all| all.port_names().contains(it.name))
    };
    let meets = |a: &str, b: &str| a.is_empty() || b.is_empty() || a == b;
    let clashes = |other: Thing<'_>| {
        other == Thing { name: new, ..thing }
            || (other.design == thing.design && is_offered(&thing) && is_offered(&other))
            || (is_value(&thing) && is_value(&other) && meets(thing.design, other.design))
                && (thing.design != other.design
                    || thing.kind == "enum"
                    || meets(thing.owner, other.owner))
    };
    let mut designs = document.designs.iter().filter(|it| meets(thing.design, it.0));
    let is_end = || {
        let interaction =
            document.designs.get(thing.design)?.system()?.interactions.get(thing.owner)?;
        interaction.ends.iter().find(|it| it.name() == new)
    };
    survey.declared().filter(|it| it.name == new).any(clashes)
        || (is_value(&thing) && designs.any(|it| index_names(it.1).any(|it| it == new)))
        || (is_value(&thing) && is_reserved(new))
        || (thing.kind == "ends" && is_end().is_some())
}

/// The first text in which a name no longer stands for what it stood for.
fn first_change_of_meaning(before: &Survey<'_>, after: &Survey<'_>) -> Option<String> {
    fn numbers<'a>(survey: &Survey<'a>) -> impl Fn(&Mention<'a>) -> Vec<Result<usize, &'a str>> {
        let declaring = survey.texts.iter().enumerate();
        let declaring = declaring.filter(|it| matches!(it.1.role, Role::Declares(_)));
        let all: FxHashMap<_, _> =
            declaring.flat_map(|(at, text)| text.things().map(move |it| (it, at))).collect();
        move |mention| {
            let number = |it: &Thing<'a>| all.get(it).copied().ok_or(it.kind);
            let mut numbers: Vec<_> = mention.things.iter().map(number).collect();
            numbers.sort_unstable();
            numbers
        }
    }
    let (old, new) = (numbers(before), numbers(after));
    if before.texts.len() != after.texts.len() {
        return Some("a default or an update".into());
    }
    let (text, _) = before.texts.iter().zip(&after.texts).find(|(was, is)| {
        let mut pairs = was.mentions.iter().zip(&is.mentions);
        was.mentions.len() != is.mentions.len()
            || pairs.any(|(was, is)| !was.things.is_empty() && old(was) != new(is))
    })?;
    let place = if text.design.is_empty() { "the project" } else { text.design };
    Some(format!("`{}` in {place}", text.text))
}

/// An operation in C goes on calling the same function.
fn keep_function(document: &mut Document, thing: Thing<'_>, new: &str) -> Option<()> {
    let design = document.designs.get_mut(thing.design).filter(|_| thing.kind == "operations")?;
    if matches!(design.implementation, Some(Implementation::C(_))) {
        let operation = Arc::make_mut(design).operations.get_mut(new)?;
        // One that has only just been added has no function yet.
        if operation.function.is_empty() && *operation != Default::default() {
            operation.function = thing.name.to_owned();
        }
        replace(&mut operation.function, new, "");
    }
    Some(())
}

pub fn replace(name: &mut String, old: &str, new: &str) {
    if name == old {
        new.clone_into(name);
    }
}

/// The names that something new in `design` cannot have.
pub fn names_in_use(document: &Document, design: &Design) -> FxHashSet<String> {
    let mut names: Vec<&String> = document.constants.keys().chain(document.types.keys()).collect();
    for definition in document.types.values() {
        if let TypeDefinition::Enum(members) = definition {
            names.extend(members);
        }
    }
    names.extend(
        design.parameters.keys().chain(design.state.keys()).chain(design.predicates.keys()),
    );
    names.extend(
        design.operations.values().flat_map(|it| it.inputs.keys().chain(it.outputs.keys())),
    );
    names.extend(design.instances().into_iter().flat_map(|it| it.keys()));
    names.extend(design.composite().into_iter().flat_map(|it| it.connectors.keys()));
    names.extend(design.machine().into_iter().flat_map(|it| it.data.keys()));
    for (name, interaction) in design.system().into_iter().flat_map(|it| &it.interactions) {
        names.extend(interaction.data.keys().chain([name]));
    }
    let pins = design.pins().into_iter().map(|it| it.0.to_owned());
    names.into_iter().cloned().chain(pins).chain(index_names(design)).collect()
}

/// The indices of the arrays and of each `each` of `design`.
fn index_names(design: &Design) -> impl Iterator<Item = String> {
    design.system().into_iter().flat_map(|system| {
        let ranges = (system.interactions.values().map(|it| &it.each))
            .chain(system.priorities.values().map(|it| &it.each))
            .chain(system.wires.iter().map(|it| &it.each));
        let has_array = system.instances.values().any(|it| !it.count.trim().is_empty());
        ranges.flat_map(|it| indices(it)).chain(has_array.then(|| "i".to_owned()))
    })
}
