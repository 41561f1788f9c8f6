//! Groups instances of a system. What joins only them goes along; what crosses the new border
//! gets a port, a pin or an exported variable there.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::with_step;
use crate::document::{
    Design, Document, Implementation, Priority, System, Table, owner_and_member,
};
use crate::edit::fragment::Picked;
use crate::edit::references::Role;
use crate::edit::rename::names_in_use;
use crate::edit::survey::{Survey, spliced};
use crate::edit::tree::GONE;
use crate::edit::{fresh_name, mentions};

/// Takes the instances that are `picked` out of their system, which `group` then has to join.
pub fn fold(
    document: &mut Document,
    before: &Document,
    picked: &Picked<'_>,
    group: &str,
) -> Result<Design, String> {
    let host = &before.designs[picked.design];
    let old = host.system().ok_or(GONE)?;
    let inside = inside(old, picked)?;
    let is_inside = |path: &str| inside.contains(owner_and_member(path).0);
    let mut inner = System { checks: old.checks, ..System::default() };
    *document = with_step(before, picked.design, &inside, group);
    let design = Arc::make_mut(&mut document.designs[picked.design]);
    let outer = design.system_mut().ok_or(GONE)?;
    (inner.instances, outer.instances) = outer.instances.drain(..).partition(|it| is_inside(&it.0));
    (inner.interactions, outer.interactions) =
        outer.interactions.drain(..).partition(|it| is_inside(&it.0));
    (inner.priorities, outer.priorities) =
        outer.priorities.drain(..).partition(|it| is_inside(&it.1.low));
    (inner.wires, outer.wires) =
        outer.wires.drain(..).partition(|it| is_inside(&it.from) && is_inside(&it.to));

    let mut in_use = names_in_use(
        before,
        &Design {
            implementation: Some(Implementation::System(inner.clone())),
            ..Design::clone(host)
        },
    );
    let mut export = |table: &mut Table<String>, path: &str| {
        let (owner, member) = owner_and_member(path);
        let index =
            path.split_once('[').map_or("", |it| it.1.rsplit_once(']').map_or("*", |it| it.0));
        let is_array = old.instances.get(owner).is_some_and(|it| !it.count.trim().is_empty());
        if (is_array || !index.is_empty()) && index.trim().parse::<u32>().is_err() {
            return Err(format!(
                "{path} stands for several elements, and a group could offer them only as one"
            ));
        }
        let known = table.iter().find(|it| it.1 == path).map(|it| it.0.clone());
        let name = known.unwrap_or_else(|| {
            let stem = if in_use.contains(member) {
                format!("{owner}_{member}")
            } else {
                member.to_owned()
            };
            fresh_name(&stem, |it| in_use.contains(it))
        });
        in_use.insert(name.clone());
        table.insert(name.clone(), path.to_owned());
        Ok(format!("{group}.{name}"))
    };
    let mut ports = Table::new();
    for end in
        outer.interactions.values_mut().flat_map(|it| &mut it.ends).filter(|it| is_inside(&it.port))
    {
        end.alias = end.name().to_owned();
        end.port = export(&mut ports, &end.port)?;
    }
    for path in outer.ports.values_mut().flatten().filter(|it| is_inside(it)) {
        *path = export(&mut ports, path)?;
    }
    let wired = outer
        .wires
        .iter_mut()
        .flat_map(|it| [&mut it.from, &mut it.to])
        .chain(outer.pins.values_mut());
    for path in wired.filter(|it| is_inside(it)) {
        *path = export(&mut inner.pins, path)?;
    }
    for path in outer.data.values_mut().filter(|it| is_inside(it)) {
        *path = export(&mut inner.data, path)?;
    }
    let survey = Survey::of(before);
    let own = survey
        .texts
        .iter()
        .filter(|it| it.design == picked.design && matches!(it.role, Role::Wire | Role::Ports));
    let own: Vec<_> = own.collect();
    for rule in outer.priorities.values_mut() {
        for (text, table) in [
            (&mut rule.guard, Some(&mut inner.data)),
            (&mut rule.low, None),
            (&mut rule.high, None),
        ] {
            let Some(found) = own.iter().find(|it| it.text == *text) else { continue };
            let (table, mut changes) = (table.unwrap_or(&mut ports), vec![]);
            for start in found.mentions.iter().filter(|it| {
                it.things.iter().any(|it| it.design == picked.design && inside.contains(it.name))
            }) {
                let follows_dot = |it: &&crate::edit::survey::Mention<'_>| {
                    it.range.start > start.range.end
                        && text[..it.range.start].trim_end().ends_with('.')
                };
                if let Some(member) = found.mentions.iter().find(follows_dot) {
                    let span = start.range.start..member.range.end;
                    changes.push((span.clone(), export(table, &text[span])?));
                }
            }
            *text = spliced(text, changes);
        }
    }
    inner.ports = ports.into_iter().map(|(name, path)| (name, vec![path])).collect();
    Ok(Design { implementation: Some(Implementation::System(inner)), ..Design::default() })
}

/// The picked instances, and the interactions that can go with them.
fn inside<'a>(system: &'a System, picked: &Picked<'_>) -> Result<FxHashSet<&'a str>, String> {
    let instances =
        system.instances.keys().map(String::as_str).filter(|it| picked.nodes.contains(it));
    let mut inside: FxHashSet<_> = instances.collect();
    if inside.is_empty() {
        return Err("select the instances that are to be grouped".into());
    }
    inside.extend(system.interactions.keys().map(String::as_str));
    // A priority sees only the interactions of its own system, and `*` sees all of them.
    loop {
        let is_inside = |path: &str| inside.contains(owner_and_member(path).0);
        let reads_inside = |it: &Priority| {
            mentions(&it.guard)
                .iter()
                .all(|it| !system.has(owner_and_member(it).0) || is_inside(it))
        };
        let staying = system
            .priorities
            .values()
            .filter(|it| !(is_inside(&it.low) && is_inside(&it.high) && reads_inside(it)));
        let ranked: FxHashSet<_> =
            staying.flat_map(|it| [&it.low, &it.high]).map(|it| owner_and_member(it).0).collect();
        let stays = system.interactions.iter().filter(|(name, it)| {
            let is_ranked = ranked.contains("*") || ranked.contains(name.as_str());
            is_inside(name)
                && (is_ranked
                    || it.ends.is_empty()
                    || !it.ends.iter().all(|it| is_inside(&it.port)))
        });
        let stays: Vec<_> = stays.map(|it| it.0.as_str()).collect();
        if stays.is_empty() {
            return Ok(inside);
        }
        stays.iter().for_each(|it| _ = inside.remove(it));
    }
}
