//! The contracts that a bridge keeps by the way that it is built.

use crate::document::{Bridge, Interrupt, Property, Table, Trigger};

/// The assumptions and the guarantees that fit `bridge`, by name. That an interrupt comes is
/// promised only where none has a greater priority, which could hold it back for ever.
pub fn propose_contracts(bridge: &Bridge) -> (Table<Property>, Table<Property>) {
    let (mut assumptions, mut guarantees) = (Table::new(), Table::new());
    let property = |holds| Property { holds, ..Property::default() };
    let all = bridge.interrupts.keys().map(String::as_str).collect::<Vec<_>>().join(" || ");
    for (message, row) in &bridge.interrupts {
        let (until, mask, asks) = (row.until.trim(), row.mask.trim(), asking(row));
        let is_edge = matches!(row.trigger, Trigger::Rising | Trigger::Falling);
        if bridge.interrupts.values().all(|other| yields(other, row)) {
            let comes = match (is_edge, mask) {
                (true, "") => format!("After({asks}) Eventually({message})"),
                // An edge in the step that sends is served by that message.
                (true, _) => {
                    format!("After({asks} && !{message}) Eventually({message}) Unless({mask})")
                }
                (false, "") => format!("IfEventuallyAlways({asks}) Repeatedly({message})"),
                (false, _) => {
                    format!("IfEventuallyAlways({asks} && !{mask}) Repeatedly({message})")
                }
            };
            guarantees.insert(format!("{message}_comes"), property(comes));
        }
        let only_asked = match is_edge {
            true => format!(
                "Never({message}) UnlessAfter({asks}); After({message}) Never({message}) UnlessAfter({asks})"
            ),
            false => format!("Always({message} ==> {asks})"),
        };
        guarantees.insert(format!("{message}_asked"), property(only_asked));
        if !mask.is_empty() {
            guarantees.insert(
                format!("{message}_masked"),
                property(format!("Never({message} && {mask})")),
            );
        }
        if !until.is_empty() {
            assumptions.insert(
                format!("{message}_returns"),
                property(format!("After({message}) Eventually({until})")),
            );
            guarantees.insert(
                format!("{message}_alone"),
                property(format!("After({message}) Never({all}) UnlessAfter({until})")),
            );
        }
    }
    for (output, row) in bridge.registers() {
        guarantees.insert(
            format!("{output}_follows"),
            property(format!("Always({output} == prev({}))", row.from.trim())),
        );
    }
    (assumptions, guarantees)
}

fn asking(row: &Interrupt) -> String {
    let source = row.source.trim();
    match row.trigger {
        Trigger::Rising => format!("rose({source})"),
        Trigger::Falling => format!("fell({source})"),
        Trigger::High => source.to_owned(),
        Trigger::Low => format!("!{source}"),
    }
}

/// Whether `other` plainly has no greater priority than `row`.
fn yields(other: &Interrupt, row: &Interrupt) -> bool {
    let number = |it: &Interrupt| {
        if it.priority.trim().is_empty() { Some(0) } else { it.priority.trim().parse::<i64>().ok() }
    };
    other.priority.trim() == row.priority.trim()
        || number(other).zip(number(row)).is_some_and(|it| it.0 <= it.1)
}
