//! The rows of a run that has no machines: the calls and returns between instances, or what a
//! design and its environment change in each tick.

use std::sync::Arc;

use indexmap::IndexSet;
use tenon_core::program::Event;
use tenon_core::run::{Shown, Trace};

use super::Recording;
use super::chronicle::{Chronicle, Row, Sent, Standing, Turn};

const OUTSIDE: &str = "environment";
/// A row names at most this many values.
const NAMED: usize = 8;

impl Chronicle {
    /// The calls of a `run` of the design `root`.
    pub fn of_calls(root: &str, run: &Recording) -> Self {
        let mut parts = IndexSet::from([OUTSIDE.to_owned(), root.to_owned()]);
        let (mut rows, mut numbers) = (vec![Arc::default()], vec![0]);
        for (index, step) in run.trace.steps.iter().enumerate() {
            let mut lane = |depth: Option<usize>| match depth {
                None => 0,
                Some(0) => 1,
                // An instance may have the name of the design around it.
                Some(depth) => parts.insert_full(format!(".{}", step.path[..depth].join("."))).0,
            };
            let title = |name: &str| [&step.path[..], &[name.to_owned()]].concat().join(".");
            let values = || {
                let all =
                    step.values.iter().take(NAMED).map(|it| format!("{} = {}", it.name, it.value));
                all.collect::<Vec<_>>().join(", ")
            };
            let mut ends = || [lane(step.path.len().checked_sub(1)), lane(Some(step.path.len()))];
            let (action, sent) = match &step.event {
                Event::Call(name) => {
                    let message = format!("{name}({})", values());
                    (title(name), Some(Sent { ends: ends(), message, is_reply: false }))
                }
                Event::Return(name) => {
                    let [caller, callee] = ends();
                    let sent = Sent { ends: [callee, caller], message: values(), is_reply: true };
                    (title(name) + " returns", Some(sent))
                }
                Event::Failure(text) => {
                    let flagged =
                        run.flag(index).map(|it| format!("{} {}", it.name, it.fate.verb()));
                    (flagged.unwrap_or_else(|| format!("{text} fails")), None)
                }
                _ => continue,
            };
            rows.push(Arc::new(Row { action, turns: vec![], sent: sent.into_iter().collect() }));
            numbers.push(index + run.first);
        }
        let plain = |it: String| {
            it.strip_prefix('.').map_or(it.clone(), |name| match name == root || name == OUTSIDE {
                true => format!("{root}.{name}"),
                false => name.to_owned(),
            })
        };
        Self { numbers, ..Self::of_rows(parts.into_iter().map(plain).collect(), rows) }
    }

    /// The ticks of a run of the design `root`, which is one piece.
    pub fn of_signals(root: &str, trace: &Trace) -> Self {
        let (mut rows, mut standings) = (vec![Arc::default()], <[Arc<Standing>; 2]>::default());
        for tick in trace.steps.iter().filter(|it| it.event == Event::Tick) {
            let mut turns = vec![];
            for (part, before) in standings.iter_mut().enumerate() {
                let own = tick.values.iter().filter(|it| it.arbitrary == (part == 0));
                let data =
                    own.map(|Shown { name, value, .. }| (name.clone(), value.clone())).collect();
                let after = Arc::new(Standing { places: vec![], data });
                if after != *before {
                    let standings = [std::mem::replace(before, after.clone()), after];
                    turns.push(Turn { part, port: String::new(), made: None, standings });
                }
            }
            let changed: Vec<_> =
                turns.iter().flat_map(Turn::changed).map(|it| &*it.0).take(NAMED).collect();
            let action =
                if changed.is_empty() { "no change".to_owned() } else { changed.join(", ") };
            rows.push(Arc::new(Row { action, turns, sent: vec![] }));
        }
        let root = if root == OUTSIDE { "design" } else { root };
        Self::of_rows([OUTSIDE.to_owned(), root.to_owned()].into(), rows)
    }
}
