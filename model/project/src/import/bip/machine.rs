//! An atom type becomes a machine.

use tenon_lang::bip::tree::{self, Atom};

use super::{code, optional, priorities, table, texts, variables};
use crate::document::{Invariant, Machine, MachinePlace, Port, Transition};

pub fn machine(atom: &Atom) -> Machine {
    let port = |it: &tree::Port| {
        let outside = it.export.as_ref().filter(|outside| outside.text != it.name.text);
        let outside = outside.map(|it| it.text.clone()).unwrap_or_default();
        (
            it.name.text.clone(),
            Port { data: texts(&it.data), private: it.export.is_none(), outside },
        )
    };
    let place = |name: &tree::Name| {
        let initial = atom.initial.to.iter().any(|it| it.text == name.text);
        (name.text.clone(), MachinePlace { initial, ..MachinePlace::default() })
    };
    let transition = |it: &tree::Transition| Transition {
        from: texts(&it.from),
        to: texts(&it.to),
        on: it.port.as_ref().map(|it| it.text.clone()).unwrap_or_default(),
        guard: optional(&it.guard),
        action: code(&it.action),
    };
    let invariants = atom.invariants.iter();
    let invariants = invariants
        .map(|it| (&it.name, Invariant { at: texts(&it.places), holds: it.condition.to_string() }));
    Machine {
        data: variables(&atom.data),
        ports: atom.ports.iter().map(port).collect(),
        places: atom.places.iter().map(place).collect(),
        start: code(&atom.initial.action),
        transitions: atom.transitions.iter().map(transition).collect(),
        priorities: priorities(&atom.priorities),
        invariants: table(invariants),
        ..Machine::default()
    }
}
