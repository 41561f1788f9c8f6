//! The run of a system in ticks, in short.

use std::collections::{HashMap, HashSet};

use tenon_core::program::Event;
use tenon_core::run::{Step, Trace};

use crate::session::is_of_parts;

/// If `trace` is of a system in ticks, a line for each step: who acts, what is sent, and which values
/// have changed. Before the first step, all count as zero or false.
pub fn changes(trace: &Trace) -> Option<Vec<String>> {
    is_of_parts(&trace.steps).then_some(())?;
    let (mut lines, mut known, mut action) = (vec![], HashMap::new(), None::<&Step>);
    // These are true only in the step that says so.
    let takers = trace.steps.iter().flat_map(|it| &it.takers);
    let events: HashSet<_> = takers.map(|it| format!("{}.{}", it.part, it.port)).collect();
    for step in &trace.steps {
        if matches!(step.event, Event::Action(_)) {
            action = Some(step);
        }
        if step.event != Event::Tick {
            continue;
        }
        let mut deeds: Vec<_> = match action.take().map(|it| &it.event) {
            Some(Event::Action(name)) => vec![name.clone()],
            _ => vec![],
        };
        deeds.extend(
            step.takers
                .chunks_exact(2)
                .map(|it| format!("{}.{} -> {}", it[0].part, it[0].port, it[1].part)),
        );
        let changed = step.values.iter().filter(|it| {
            let before = known.insert(&it.name, &it.value);
            before.map_or(!matches!(&*it.value, "0" | "false"), |old| *old != it.value)
                && !events.contains(&it.name)
        });
        let changed: Vec<_> = changed.map(|it| format!("{} = {}", it.name, it.value)).collect();
        let deeds = if deeds.is_empty() { "idle".to_owned() } else { deeds.join(", ") };
        lines.push(if changed.is_empty() {
            deeds
        } else {
            format!("{deeds}  [{}]", changed.join(", "))
        });
    }
    Some(lines)
}
