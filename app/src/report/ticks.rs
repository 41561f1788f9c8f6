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

#[cfg(test)]
mod tests {
    use tenon_core::program::Taker;
    use tenon_core::run::Shown;

    use super::*;

    fn step(event: Event, values: &[(&str, &str)], takers: &[(&str, &str)]) -> Step {
        let shown =
            |it: &(&str, &str)| Shown { name: it.0.into(), value: it.1.into(), arbitrary: false };
        let taker = |it: &(&str, &str)| Taker { part: it.0.into(), port: it.1.into(), made: 0 };
        let (values, takers) =
            (values.iter().map(shown).collect(), takers.iter().map(taker).collect());
        Step {
            event,
            path: vec![],
            origin: None,
            time: "0".into(),
            values,
            takers,
            choices: vec![],
        }
    }

    #[test]
    fn a_step_is_one_line_with_only_what_has_changed() {
        let tick =
            |n, go, takers| step(Event::Tick, &[("a", "Idle"), ("a.n", n), ("a.Go", go)], takers);
        let steps = vec![
            tick("0", "false", &[]),
            step(Event::Action("a.start".into()), &[], &[("a", "start")]),
            tick("0", "true", &[("a", "Go"), ("b", "Run")]),
            tick("7", "false", &[]),
        ];
        let lines = changes(&Trace { steps, ..Trace::default() }).unwrap();
        assert_eq!(lines, ["idle  [a = Idle]", "a.start, a.Go -> b", "idle  [a.n = 7]"]);
        let steps = vec![step(Event::Tick, &[("speed", "3"), ("inner.on", "true")], &[])];
        assert_eq!(changes(&Trace { steps, ..Trace::default() }), None);
    }
}
