//! Repeats a trace, so that a run can go on from any of its steps.

use rustc_hash::FxHashMap;

use super::{Refusal, Simulator};
use crate::program::{ClauseId, Event};
use crate::run::{Step, Trace};

impl Simulator {
    /// Starts again, repeats the run in `trace`, and goes to the state at its step with the index
    /// `step`. An action in which a check failed is left out, so that it can be fired by hand.
    pub fn follow(&mut self, trace: &Trace, step: usize) -> Result<(), Refusal> {
        let mut named = FxHashMap::<_, Vec<_>>::default();
        for (at, action) in self.network.actions.iter().enumerate() {
            named.entry(Event::Action(action.name.clone())).or_default().push(Some(at));
        }
        named.insert(Event::Start, vec![None]);
        let settled: Vec<_> = trace.steps.iter().enumerate().filter(|it| it.1.settles()).collect();
        let mut passed = vec![];
        let stray = settled.iter().zip(0..).find(|&(&(_, expected), position)| {
            let end = trace.steps.last().filter(|_| position + 1 == settled.len());
            // Merged ports give several interactions of a connector one name.
            let mut actions = named.get(&expected.event).into_iter().flatten();
            !actions.any(|&it| self.repeat((position, it), (expected, end), &mut passed))
        });
        self.watched.extend(passed);
        if let Some(((index, _), _)) = stray {
            return Err(Refusal(format!("the model does not repeat step {}", index + 1)));
        }
        self.go_to(settled.partition_point(|it| it.0 <= step).saturating_sub(1));
        Ok(())
    }

    /// Whether `action`, or the start, gets to `position` as `expected` does. A counterexample goes
    /// on past all failures but the one that is its `end`, so those clauses join `passed`.
    fn repeat(
        &mut self,
        (position, action): (usize, Option<usize>),
        (expected, end): (&Step, Option<&Step>),
        passed: &mut Vec<ClauseId>,
    ) -> bool {
        loop {
            self.go_to(position.saturating_sub(1));
            let first = action.map_or(0, |_| self.history[self.position].steps);
            let done = match action {
                Some(action) => self.advance(action, &expected.choices),
                None => self.start(&expected.choices),
            };
            if done.is_err() {
                return false;
            }
            let reached = self.trace.steps[first..].iter().find(|it| it.settles());
            let is_end = end.zip(self.trace.steps.last()).is_some_and(|(end, last)| {
                reached.is_some() && (&end.event, &end.origin) == (&last.event, &last.origin)
            });
            match self.failure() {
                Some(other) if !is_end => passed.extend(self.watched.take(&other)),
                _ => {
                    return reached.is_some_and(|it| {
                        it.takers == expected.takers && values(it).eq(values(expected))
                    });
                }
            }
        }
    }
}

fn values(step: &Step) -> impl Iterator<Item = [&String; 2]> {
    step.values.iter().map(|it| [&it.name, &it.value])
}
