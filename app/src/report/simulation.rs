//! A simulated run, for people and for scripts.

use serde_json::json;
use tenon_core::simulate::Simulator;

use super::{Locator, plain};

/// Only this many enabled actions are named, unless all is asked for.
const NAMED: usize = 12;

/// The steps, and how the run ends.
pub fn terminal(simulator: &Simulator, locator: &Locator, verbose: bool) -> String {
    let mut lines = super::terminal::trace(simulator.trace(), verbose, "");
    let count = simulator.length();
    let after = format!("after {count} interaction{}", if count == 1 { "" } else { "s" });
    lines.push(plain(&match simulator.failure() {
        None => format!("running {after}; enabled: {}", enabled(simulator, verbose)),
        Some(it) if it == simulator.network().deadlock => format!("deadlock {after}"),
        Some(it) => {
            let clause = &simulator.program()[it];
            format!("{}: {} fails {after}", locator.position(&clause.origin), clause.name)
        }
    }));
    lines.join("\n")
}

/// The run as one object, on one line.
pub fn json(simulator: &Simulator, locator: &Locator) -> String {
    let failure = simulator.failure().map(|it| &simulator.program()[it]).map(|it| {
        let position = super::json::position(locator, &it.origin);
        json!({"name": it.name, "kind": it.kind, "text": it.text, "position": position})
    });
    let outcome = match simulator.failure() {
        None => "running",
        Some(it) if it == simulator.network().deadlock => "deadlock",
        Some(_) => "failed",
    };
    let object = json!({
        "version": super::json::VERSION,
        "outcome": outcome,
        "fired": simulator.length(),
        "failure": failure,
        "enabled": names(simulator),
        "trace": super::json::trace(locator, simulator.trace()),
    });
    object.to_string()
}

/// The names of the enabled actions, as a list.
pub fn enabled(simulator: &Simulator, verbose: bool) -> String {
    let names = names(simulator);
    match names.split_at_checked(NAMED).filter(|it| !verbose && !it.1.is_empty()) {
        Some((first, rest)) => format!("{} and {} more", first.join(", "), rest.len()),
        None => names.join(", "),
    }
}

fn names(simulator: &Simulator) -> Vec<&str> {
    simulator.enabled().into_iter().map(|it| &*simulator.network().actions[it].name).collect()
}
