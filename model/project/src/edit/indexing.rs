//! The indices that an end gets when it lies in an array.
//!
//! Arrays of one size share an index, so they are joined element by element. An array of another
//! size gets an index of its own, and a second end in the same array is the next element round.

use super::fresh_name;
use super::sketch::Socket;
use super::tree::GONE;
use crate::document::{Document, End, Interaction, System, owner_and_member};

/// Adds `socket` to the interaction `name`.
pub fn add_end(
    document: &Document,
    system: &mut System,
    name: &str,
    Socket { owner, port }: &Socket,
) -> Result<(), String> {
    let instance = system.instances.get(owner);
    let count = instance.map_or("", |it| it.count.trim());
    let design = instance.and_then(|it| document.designs.get(&it.design));
    let interaction = system.interactions.get_mut(name).ok_or(GONE)?;
    let earlier = interaction.ends.iter().filter(|it| lies_in(it, owner)).count();
    let has_parts = design.is_some_and(|it| it.system().is_some());
    if owner == name || (earlier > 0 && count.is_empty() && !has_parts) {
        return Err(format!("{owner} can take part in an interaction only once"));
    }
    let is_named = |name: &str| interaction.ends.iter().any(|it| it.name() == name);
    let alias = if is_named(owner) { fresh_name(owner, is_named) } else { String::new() };
    let index = if count.is_empty() { String::new() } else { index(interaction, count, earlier) };
    interaction.ends.push(End { port: format!("{owner}{index}.{port}"), trigger: false, alias });
    Ok(())
}

/// Gives the instance `name` this `count`, and its ends the indices that they then need.
pub fn recount(system: &mut System, name: &str, count: &str) -> Result<(), String> {
    let instance = system.instances.get_mut(name).ok_or(GONE)?;
    let old = std::mem::replace(&mut instance.count, count.to_owned());
    for interaction in system.interactions.values_mut() {
        let own = (0..interaction.ends.len()).filter(|&it| lies_in(&interaction.ends[it], name));
        let own: Vec<_> = own.collect();
        let shares_index = interaction.ends.iter().any(|end| {
            system.instances.get(owner_and_member(&end.port).0).is_some_and(|it| it.count == old)
        });
        if own.is_empty() {
            continue;
        } else if !old.is_empty() && !count.is_empty() {
            if !shares_index {
                resize(interaction, &own, [&old, count]);
            }
            continue;
        }
        for (earlier, &at) in own.iter().enumerate() {
            let index =
                if count.is_empty() { String::new() } else { index(interaction, count, earlier) };
            let end = &mut interaction.ends[at];
            end.port = format!("{name}{index}.{}", owner_and_member(&end.port).1);
        }
        if count.is_empty() {
            drop_idle_range(interaction);
        }
    }
    Ok(())
}

/// Makes an end of the interaction `name` stand for its whole array, or for each element in turn.
pub fn spread(system: &mut System, name: &str, end: usize, is_whole: bool) -> Option<()> {
    let interaction = system.interactions.get_mut(name)?;
    let path = interaction.ends.get(end)?.port.clone();
    let (owner, port) = owner_and_member(&path);
    let count = system.instances.get(owner)?.count.trim();
    let index = if is_whole { "[*]".to_owned() } else { index(interaction, count, 0) };
    interaction.ends[end].port = format!("{owner}{index}.{port}");
    drop_idle_range(interaction);
    Some(())
}

fn drop_idle_range(interaction: &mut Interaction) {
    if interaction.ends.iter().all(|it| !it.port.contains('[') || it.port.contains("[*]")) {
        interaction.each.clear();
    }
}

/// Follows a change of size in the ranges and in the indices that [`index`] has written.
fn resize(interaction: &mut Interaction, ends: &[usize], [old, new]: [&str; 2]) {
    let follow = |binder: &str| match binder.strip_suffix(&range(old)) {
        Some(name) => name.to_owned() + &range(new),
        None => binder.to_owned(),
    };
    interaction.each = interaction.each.split(',').map(follow).collect::<Vec<_>>().join(",");
    for &at in ends {
        let port = &mut interaction.ends[at].port;
        *port = port.replace(&wrap(old), &wrap(new));
    }
}

fn lies_in(end: &End, owner: &str) -> bool {
    owner_and_member(&end.port).0 == owner
}

/// The index in brackets of an end that has `earlier` ends before it in an array of `count`.
fn index(interaction: &mut Interaction, count: &str, earlier: usize) -> String {
    let (each, range) = (&interaction.each, range(count));
    let (binders, condition) = each.split_at(each.find(" where ").unwrap_or(each.len()));
    let known = binders.split(',').find_map(|it| it.trim().strip_suffix(&range));
    let name = known.map(str::to_owned).unwrap_or_else(|| {
        let is_bound = |name: &str| binders.split([' ', ',']).any(|it| it == name);
        let free = ["i", "j", "k"].into_iter().find(|it| !is_bound(it));
        free.map_or_else(|| fresh_name("i", is_bound), str::to_owned)
    });
    if known.is_none() {
        let comma = if binders.trim().is_empty() { "" } else { ", " };
        interaction.each = format!("{}{comma}{name}{range}{condition}", binders.trim());
    }
    match earlier {
        0 => format!("[{name}]"),
        _ => format!("[({name} + {earlier}){}", wrap(count)),
    }
}

pub fn range(count: &str) -> String {
    match count.parse::<u32>() {
        Ok(count) => format!(" in 0..{}", i64::from(count) - 1),
        Err(_) => format!(" in 0..{count}-1"),
    }
}

/// The end of an index that goes round an array of `count`.
fn wrap(count: &str) -> String {
    let is_simple = count.chars().all(|it| it.is_alphanumeric() || it == '_');
    if is_simple { format!(" % {count}]") } else { format!(" % ({count})]") }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn joined(counts: [&str; 2], owners: &[&str]) -> System {
        let instances = json!({"a": {"count": counts[0]}, "b": {"count": counts[1]}});
        let system = json!({"instances": instances, "interactions": {"x": {}}});
        let mut system = serde_json::from_value(system).unwrap();
        for owner in owners {
            let socket = Socket { owner: (*owner).into(), port: "p".into() };
            add_end(&Document::default(), &mut system, "x", &socket).unwrap();
        }
        system
    }

    fn spelt(system: &System) -> String {
        let Interaction { each, ends, .. } = &system.interactions["x"];
        ends.iter().fold(format!("{each}:"), |text, end| format!("{text} {}", end.port))
    }

    #[test]
    fn arrays_are_joined_as_a_ring_a_star_or_in_all_pairs() {
        let ring = joined(["N", "N"], &["a", "b", "b"]);
        assert_eq!(spelt(&ring), "i in 0..N-1: a[i].p b[i].p b[(i + 1) % N].p");
        assert_eq!(ring.interactions["x"].ends[2].name(), "b2");
        assert_eq!(spelt(&joined(["", "3"], &["a", "b"])), "i in 0..2: a.p b[i].p");
        assert_eq!(
            spelt(&joined(["M", "3"], &["a", "b"])),
            "i in 0..M-1, j in 0..2: a[i].p b[j].p"
        );
    }

    #[test]
    fn a_star_becomes_one_interaction_of_the_whole_array_and_back() {
        let mut star = joined(["", "N"], &["a", "b"]);
        spread(&mut star, "x", 1, true).unwrap();
        assert_eq!(spelt(&star), ": a.p b[*].p");
        spread(&mut star, "x", 1, false).unwrap();
        assert_eq!(spelt(&star), "i in 0..N-1: a.p b[i].p");
    }

    #[test]
    fn ends_follow_a_change_of_count() {
        let mut system = joined(["", ""], &["a", "b"]);
        for (name, count, wanted) in [
            ("a", "4", "i in 0..3: a[i].p b.p"),
            ("b", "4", "i in 0..3: a[i].p b[i].p"),
            ("a", "N", "i in 0..3: a[i].p b[i].p"),
            ("b", "N", "i in 0..N-1: a[i].p b[i].p"),
            ("a", "", "i in 0..N-1: a.p b[i].p"),
            ("b", "", ": a.p b.p"),
        ] {
            recount(&mut system, name, count).unwrap();
            assert_eq!(spelt(&system), wanted);
        }
    }
}
