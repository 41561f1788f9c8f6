//! The ports of transitions. A port comes with its first transition, and goes with its last unless
//! something would be lost.

use tenon_lang::syntax::is_name;

use super::place;
use super::rename::rename;
use super::sketch::machine;
use super::tree::GONE;

use crate::document::{Document, Machine, Port, owner_and_member};

/// Gives a transition of the machine `name` the port `new`. A port that only it has is renamed.
/// In a machine that has messages and no ports, a new name is that of a message.
pub fn label(document: &mut Document, name: &str, index: usize, new: &str) -> Result<(), String> {
    let before = machine(document, name)?.clone();
    let old = &before.transitions.get(index).ok_or(GONE)?.on;
    let is_known = before.ports.contains_key(new) || before.receives.contains_key(new);
    if !is_known && is_name(new) && before.has_messages() && before.ports.is_empty() {
        machine(document, name)?.receives.insert(new.to_owned(), Default::default());
    } else if !new.is_empty() && !is_known {
        let users = before.transitions.iter().filter(|it| it.on == *old).count();
        if users == 1 && before.ports.contains_key(old) {
            return rename(document, &place::machine(name).child("ports").child(old), new);
        }
        if !is_name(new) {
            return Err(format!("`{new}` is not a name for a port"));
        }
        machine(document, name)?.ports.insert(new.to_owned(), Port::default());
    }
    new.clone_into(&mut machine(document, name)?.transitions[index].on);
    drop_idle_ports(document, name, &before)
}

/// Drops the plain ports that had a transition `before`, and that nothing names now.
pub fn drop_idle_ports(
    document: &mut Document,
    name: &str,
    before: &Machine,
) -> Result<(), String> {
    for port in before.transitions.iter().map(|it| &it.on) {
        let Machine { ports, transitions, priorities, .. } = machine(document, name)?;
        let is_named = transitions.iter().any(|it| it.on == *port)
            || priorities.values().any(|it| it.low == *port || it.high == *port);
        if !is_named
            && ports.get(port) == Some(&Port::default())
            && !is_joined(document, name, port)
        {
            machine(document, name)?.ports.shift_remove(port);
        }
    }
    Ok(())
}

/// Whether any system names this `port` of an instance of `design`.
fn is_joined(document: &Document, design: &str, port: &str) -> bool {
    document.designs.values().filter_map(|it| it.system()).any(|system| {
        let ends = system.interactions.values().flat_map(|it| &it.ends).map(|it| &it.port);
        let mut named = ends.chain(system.ports.values().flatten()).map(|it| owner_and_member(it));
        named.any(|(owner, member)| {
            member == port && system.instances.get(owner).is_some_and(|it| it.design == design)
        })
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::edit::place::Drawn;
    use crate::edit::{Subject, remove};

    #[test]
    fn a_port_goes_with_its_last_transition_unless_it_is_joined_or_says_more() {
        let names = ["plain", "joined", "private", "shared", "shared"];
        let ports = json!({"plain": {}, "joined": {}, "private": {"private": true}, "shared": {}, "unused": {}});
        let machine = json!({"ports": ports, "transitions": names.map(|it| json!({"on": it}))});
        let system = json!({"instances": {"m": {"design": "M"}}, "ports": {"p": ["m.joined"]}});
        let designs = json!({"M": {"implementation": {"machine": machine}}, "S": {"implementation": {"system": system}}});
        let mut document: Document =
            serde_json::from_value(json!({"tenon": 1, "designs": designs})).unwrap();
        for _ in 0..4 {
            remove(&mut document, &[Subject::Drawn("M", Drawn::Transition, "0").place()]).unwrap();
        }
        let ports = document.designs["M"].machine().unwrap().ports.keys();
        assert_eq!(Vec::from_iter(ports), ["joined", "private", "shared", "unused"]);
    }
}
