//! The names that complete a text in a state machine or in a system.

use indexmap::IndexSet;
use tenon_core::source::Place;
use tenon_lang::temporal::{Claim, Closing, Opening};
use tenon_project::document::{Design, Document, Interaction, Machine, System};
use tenon_project::edit::{place, terminals};
use tenon_project::elaborate::temporal_names;

use super::Session;

/// What a temporal contract of `design` may name, and the words of the templates.
pub fn in_property(session: &Session, design: &str) -> Vec<String> {
    let signals = session.signals(design).into_iter().flat_map(|it| it.iter());
    let mut names: IndexSet<_> = signals.map(|it| it.name.clone()).collect();
    names.extend(of_pins(session, design));
    names.extend(temporal_names(session.document(), design));
    names.extend(Opening::ALL.iter().map(|it| format!("{it:?}")));
    names.extend(Claim::ALL.iter().map(|it| format!("{it:?}")));
    names.extend(Closing::ALL.iter().map(|it| format!("{it:?}")));
    names.into_iter().collect()
}

/// The pins of the instances of `design`, if it is a system.
pub fn of_pins(session: &Session, design: &str) -> Vec<String> {
    let (document, signals) =
        (session.document(), |name: &str| session.signals(name).map(AsRef::as_ref));
    let system = document.designs.get(design).and_then(|it| it.system());
    let pins = system.iter().flat_map(|it| &it.instances).flat_map(|(name, instance)| {
        let index = if instance.count.is_empty() { "" } else { "[i]" };
        terminals(document, &signals, &format!("{name}{index}"), &instance.design)
    });
    pins.map(|it| it.to_string()).collect()
}

/// What a text at `place` may name, the nearest first.
pub fn in_network(document: &Document, place: &Place) -> Option<Vec<String>> {
    let (design, keys) = (document.designs.get(place::design_of(place)?)?, place::keys(place));
    let is_ranked = matches!(keys[..], [.., "priorities", _, "low" | "high"]);
    let mut names = match (design.machine(), design.system(), &keys[2..]) {
        (Some(it), ..) if is_ranked => return Some(it.ports.keys().cloned().collect()),
        (_, Some(it), _) if is_ranked => return Some(it.interactions.keys().cloned().collect()),
        (Some(it), ..) => of_machine(document, it),
        (_, Some(it), [.., "ends", _, "port"]) => {
            members(document, it, |used| used.port_names().into_iter().map(str::to_owned).collect())
        }
        (_, Some(it), [_, _, "interactions", name, ..]) => {
            of_interaction(document, it, it.interactions.get(*name)?)
        }
        (_, system, _) => members(document, system?, |used| {
            let own = used.machine().into_iter().flat_map(|it| {
                it.data.keys().cloned().chain(it.places.keys().map(|it| format!("at({it})")))
            });
            own.chain(used.system().into_iter().flat_map(|it| it.data.keys().cloned())).collect()
        }),
    };
    names.extend(design.parameters.keys().chain(document.constants.keys()).cloned());
    Some(names)
}

fn of_machine(document: &Document, machine: &Machine) -> Vec<String> {
    let calls = machine.instances.iter().flat_map(|(name, instance)| {
        let used = document.designs.get(&instance.design).into_iter();
        used.flat_map(|it| it.operations.keys()).map(move |it| format!("{name}.{it}"))
    });
    let fields = machine
        .receives
        .iter()
        .flat_map(|(name, message)| message.fields.keys().map(move |it| format!("{name}.{it}")));
    machine.data.keys().chain(machine.sends.keys()).cloned().chain(fields).chain(calls).collect()
}

fn of_interaction(document: &Document, system: &System, interaction: &Interaction) -> Vec<String> {
    let carried = interaction.ends.iter().flat_map(|end| {
        system.fields(document, &end.port).into_iter().map(|it| format!("{}.{it}", end.name()))
    });
    carried.chain(interaction.data.keys().cloned()).collect()
}

/// Each instance of `system` with each of the names that `of` gives for its design.
fn members(
    document: &Document,
    system: &System,
    of: impl Fn(&Design) -> Vec<String>,
) -> Vec<String> {
    let names = system.instances.iter().filter_map(|(name, instance)| {
        let index = if instance.count.is_empty() { "" } else { "[i]" };
        let members = of(document.designs.get(&instance.design)?).into_iter();
        Some(members.map(move |it| format!("{name}{index}.{it}")))
    });
    names.flatten().collect()
}
