//! Finds which premises a proof needs. Starting from none, each counterexample shows one that it
//! breaks; once there is a proof, those that it can do without are dropped.

use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::program::Standing;
use tenon_core::temporal::{Premise, Watch};
use tenon_core::term::Var;

use super::{Case, Found};
use crate::Fault;
use crate::check::breach::{Breach, breaches};
use crate::engine::Finding;
use crate::system::Watched;

/// After so many counterexamples, each adds all the premises that it breaks.
const ONE_BY_ONE: usize = 24;

impl Case<'_> {
    /// A proof from all of `stated` and from some of `usable`, or else a run that both allow.
    pub(super) fn search(
        &mut self,
        stated: &[Premise],
        usable: &[Premise],
    ) -> Result<Found, Fault> {
        let (question, job) = (self.question, self.job);
        let watches: Vec<_> =
            usable.iter().map(|it| &question.temporal.watches[it.watch]).collect();
        let (mut chosen, mut needed) =
            (stated.to_vec(), FxHashSet::from_iter(stated.iter().map(|it| it.watch)));
        let (mut distances, mut watched) = (None, question.under(&chosen));
        for round in 0.. {
            let found = self.decide(&question, &watched, &chosen, true)?;
            let Some((_, Finding::Fails(run))) = &found else {
                return self.least(&mut watched, found, chosen, &needed);
            };
            let Some(seen) = breaches(&watched, question.goals[0], &job.excluded, run, &watches)
            else {
                break;
            };
            let offer = |(at, breach): (usize, &Option<Breach>)| {
                let (breach, offered) = ((*breach)?, usable[at]);
                let delayed = breach == Breach::Earlier && run.trace().repeats_from.is_none();
                let premise = Premise { delayed: delayed || offered.delayed, ..offered };
                ((breach != Breach::Last || !offered.delayed) && !chosen.contains(&premise))
                    .then_some((at, breach, premise))
            };
            let mut offers: Vec<_> = seen.each.iter().enumerate().filter_map(offer).collect();
            match offers[..] {
                [] if seen.is_exact || usable.iter().all(|it| chosen.contains(it)) => {
                    return Ok(found);
                }
                [] => break,
                [only] => _ = needed.insert(only.2.watch),
                _ => {}
            }
            let distances = distances.get_or_insert_with(|| self.distances(&watches));
            // A premise of the same step may close a cycle, however near it is.
            offers.sort_by_key(|it| (it.1 == Breach::Last, distances[it.0], it.1));
            // A second proof is not sought among all the unrelated contracts of a large system.
            let is_horizontal = question.temporal.real != question.temporal.behaviour;
            let is_unrelated = |at: usize| {
                distances[at] == usize::MAX
                    && question.program[watches[at].clause].standing != Standing::Open
            };
            if self.is_retry() && is_horizontal && offers.iter().all(|it| is_unrelated(it.0)) {
                return Ok(found);
            }
            offers.truncate(if round < ONE_BY_ONE { 1 } else { usize::MAX });
            chosen.retain(|old| offers.iter().all(|it| it.2.watch != old.watch));
            chosen.extend(offers.iter().map(|it| it.2));
            question.assume_instead(&mut watched, &chosen);
        }
        question.assume_instead(&mut watched, usable);
        self.decide(&question, &watched, usable, true)
    }

    /// `found`, if it is a proof, without those of `chosen` that it can do without. Open ones close no cycle, and stay.
    fn least(
        &mut self,
        watched: &mut Watched,
        mut found: Found,
        mut chosen: Vec<Premise>,
        needed: &FxHashSet<usize>,
    ) -> Result<Found, Fault> {
        let question = self.question;
        // Without the last, there was a counterexample.
        for premise in chosen.clone().into_iter().rev().skip(1) {
            let is_open = question.program[question.temporal.watches[premise.watch].clause]
                .standing
                == Standing::Open;
            if found.is_none() || is_open || needed.contains(&premise.watch) {
                continue;
            }
            let fewer: Vec<_> = chosen.iter().copied().filter(|&it| it != premise).collect();
            question.assume_instead(watched, &fewer);
            if let proof @ Some((_, Finding::Holds(_))) =
                self.decide(&question, watched, &fewer, true)?
            {
                (found, chosen) = (proof, fewer);
            }
        }
        Ok(found)
    }

    /// For each of `watches`, how many others lie between it and the goal, each sharing a variable with the next.
    fn distances(&self, watches: &[&Watch]) -> Vec<usize> {
        let read = |watch: &Watch| -> Vec<Var> {
            self.question.program.terms.variables_in(
                watch.demand.terms().into_iter().chain(watch.moves.iter().map(|it| it.1)),
            )
        };
        let (reads, mut readers) =
            (Vec::from_iter(watches.iter().map(|it| read(it))), FxHashMap::<_, Vec<_>>::default());
        reads.iter().enumerate().for_each(|(at, all)| {
            all.iter().for_each(|&var| readers.entry(var).or_default().push(at))
        });
        let mut distances = vec![usize::MAX; watches.len()];
        let mut pending: std::collections::VecDeque<_> =
            self.question.watches().flat_map(read).map(|var| (var, 0)).collect();
        while let Some((var, distance)) = pending.pop_front() {
            for at in readers.remove(&var).into_iter().flatten() {
                if distances[at] == usize::MAX {
                    distances[at] = distance;
                    pending.extend(reads[at].iter().map(|&var| (var, distance + 1)));
                }
            }
        }
        distances
    }
}
