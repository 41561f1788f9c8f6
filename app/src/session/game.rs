//! Orders to a simulator, and what is shown after each. The window and the command line share it.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tenon_core::program::{Clause, Kind, Sense};
use tenon_core::run::Script;
use tenon_core::simulate::{Monitor, Play, Refusal, Replayed, Role, State, Wish, replay};
use tenon_core::system::{Component, Model};

use super::moment::{Followed, Moment, Watched};
use super::recording::{Evidence, Fate, Flag, Goal, Pace, Recording, Runner};

/// How many blocked actions are explained while others can still fire.
const MOST_BLOCKED: usize = 200;

/// What a simulator is asked to do.
pub enum Order {
    /// Takes this step, in place of all that lay ahead.
    Take(Wish),
    /// Takes so many steps at random but for these inputs, or fewer if a contract breaks.
    Random(usize, Vec<(String, String)>),
    /// Goes to this stop.
    GoTo(usize),
    /// Starts again, and makes another run.
    Follow(Lead),
}

/// A run to follow.
pub enum Lead {
    /// One that is at hand, as far as this stop.
    Recorded(Arc<Recording>, usize),
    /// One from a file, as far as its failure or its end.
    Saved(Script, Option<Goal>),
}

/// A simulator, with its run as it was last shown.
pub struct Game {
    /// How long a random run may take.
    pub patience: Duration,
    play: Box<dyn Play>,
    runner: Runner,
    pace: Pace,
    /// Absent once the run has changed.
    run: Option<Arc<Recording>>,
    /// The index of the step of the trace that is shown.
    step: usize,
    goal: Option<Goal>,
    followed: Option<Followed>,
}

impl Game {
    /// A game of `runner` that has just started. It asks a `worker` for what it cannot guess.
    pub fn new(
        model: Model,
        mut runner: Runner,
        seed: u64,
        worker: PathBuf,
    ) -> Result<Self, String> {
        let component = component(&model, &runner)?;
        let (name, is_called) = (component.name.clone(), !component.operations.is_empty());
        let is_called = is_called || component.temporal.as_ref().is_some_and(|it| it.is_called);
        let play = tenon_verifier::simulate(model, (&name, runner.network), seed, worker);
        let play = play.map_err(|it| it.0)?;
        let pace = match (play.trace().is_of_network(), is_called) {
            (true, _) => Pace::Actions,
            (_, true) => Pace::Calls,
            _ => Pace::Ticks,
        };
        (runner.component, runner.network) = (name, pace == Pace::Actions);
        let (step, patience) = (play.end_of(0).saturating_sub(1), Duration::MAX);
        Ok(Self { patience, play, runner, pace, run: None, step, goal: None, followed: None })
    }

    /// The simulator.
    pub fn play(&self) -> &dyn Play {
        &*self.play
    }

    /// Carries out `order`, as far as that can be done.
    pub fn obey(&mut self, order: Order) -> Result<(), Refusal> {
        match order {
            Order::Take(wish) => self.take(&wish)?,
            Order::Random(count, inputs) => {
                let (wish, started) = (Wish { inputs, ..Wish::default() }, Instant::now());
                for _ in 0..count {
                    if self.play.ending().is_some() || started.elapsed() > self.patience {
                        break;
                    }
                    self.take(&wish)?;
                    if self.play.has_just_failed() {
                        break;
                    }
                }
            }
            Order::GoTo(stop) => {
                let run = self.run();
                self.show(run.stops[stop.min(run.stops.len() - 1)]);
            }
            Order::Follow(lead) => self.follow(lead),
        }
        Ok(())
    }

    /// Drops all that lies ahead.
    pub fn cut(&mut self) {
        if self.play.position() < self.play.length() {
            let mut script = Script::of(self.play.trace()).0;
            script.cues.truncate(self.play.position() + 1);
            script.repeats_from = None;
            replay(
                &mut *self.play,
                &script,
                self.goal.take().as_ref().map(|it| (&*it.name, &*it.text)),
            );
            (self.run, self.followed) = (None, None);
        }
    }

    fn take(&mut self, wish: &Wish) -> Result<(), Refusal> {
        let first = self.play.end_of(self.play.position());
        self.play.take(wish)?;
        (self.run, self.goal, self.followed) = (None, None, None);
        self.step = self.play.trace().steps.len() - 1;
        if self.play.has_just_failed() {
            let flagged = self.flags().into_iter().map(|it| it.step).find(|&it| it >= first);
            self.step = flagged.unwrap_or(self.step);
        }
        Ok(())
    }

    /// Goes to the state after the action, the tick or the call that has this step of the trace.
    fn show(&mut self, step: usize) {
        let (mut low, mut high) = (0, self.play.length());
        while low < high {
            match low.midpoint(high) {
                middle if self.play.end_of(middle) <= step => low = middle + 1,
                middle => high = middle,
            }
        }
        self.play.go_to(low);
        self.step = step;
    }

    fn follow(&mut self, lead: Lead) {
        let (script, goal, place) = match lead {
            Lead::Saved(script, goal) => (script, goal, None),
            Lead::Recorded(run, stop) => {
                let ((script, ends), step) = (Script::of(&run.trace), run.stops[stop]);
                let position = ends.partition_point(|&it| it <= step);
                let offset = step - position.checked_sub(1).map_or(0, |it| ends[it]);
                let is_failure = run.goal.is_some() && run.flag(step).is_some();
                (script, run.goal.clone(), Some((position, offset)).filter(|_| !is_failure))
            }
        };
        let replayed =
            replay(&mut *self.play, &script, goal.as_ref().map(|it| (&*it.name, &*it.text)));
        (self.run, self.goal) = (None, goal);
        let last = self.play.trace().steps.len() - 1;
        let step = match place.filter(|it| it.0 <= self.play.length()) {
            Some((position, offset)) => {
                let first = position.checked_sub(1).map_or(0, |it| self.play.end_of(it));
                (first + offset).min(self.play.end_of(position).saturating_sub(1))
            }
            None => replayed.goal.unwrap_or(last),
        };
        self.followed = Some(self.account(&replayed));
        self.show(step);
    }

    fn account(&mut self, Replayed { parting, goal: step, has_goal }: &Replayed) -> Followed {
        let run = self.run();
        let is_weak = run.goal.as_ref().is_some_and(|it| it.shows == Evidence::Weak);
        let (who, what) = match is_weak {
            true => ("the implementations follow", "this run of the contracts"),
            false => ("the model follows", "the run"),
        };
        let mut told = match parting {
            None => format!("{who} {what} to its end"),
            Some(it) if it.position == 0 => {
                format!("{who} none of {what}: at the start, {}", it.reason)
            }
            Some(it) => {
                let last = run.number_of(self.play.end_of(it.position - 1).saturating_sub(1));
                format!("{who} {what} only as far as step {last}: then {}", it.reason)
            }
        };
        if let Some(Goal { name, shows, .. }) = &run.goal {
            let [does, does_not] = match shows {
                Evidence::Witness => ["is reached", "is not reached"],
                _ => ["fails", "does not fail"],
            };
            told += &match step {
                Some(_) if run.loop_start().is_some() => {
                    format!("; {name} {does} as its loop repeats")
                }
                Some(step) => format!("; {name} {does} in step {}", run.number_of(*step)),
                None if *has_goal => format!("; {name} {does_not}"),
                None => format!("; {name} is not among the checks that it monitors"),
            };
        }
        Followed { agrees: parting.is_none() && step.is_some() == run.goal.is_some(), told }
    }

    fn flags(&self) -> Vec<Flag> {
        let flag = |Monitor { contract, state }| {
            let (step, fate) = match state {
                State::Broken(step) if contract.role == Role::Assumption => (step, Fate::Unmet),
                State::Broken(step) => (step, Fate::Fails),
                State::Reached(step) => (step, Fate::Reached),
                _ => return None,
            };
            Some(Flag { step, name: self.play.program()[contract.clause].name.clone(), fate })
        };
        let mut flags: Vec<_> = self.play.monitors().into_iter().filter_map(flag).collect();
        flags.sort_by_key(|it| it.step);
        flags
    }

    /// The whole run.
    pub fn run(&mut self) -> Arc<Recording> {
        if let Some(run) = &self.run {
            return run.clone();
        }
        let position = self.play.position();
        self.play.go_to(usize::MAX);
        let (flags, trace) = (self.flags(), Arc::new(self.play.trace().clone()));
        self.play.go_to(position);
        let run = Recording::new(self.runner.clone(), trace, self.pace);
        self.run.insert(Arc::new(Recording { goal: self.goal.clone(), flags, ..run })).clone()
    }

    /// What can be seen now.
    pub fn moment(&mut self) -> Moment {
        let (run, offers, ending) = (self.run(), self.play.offers(), self.play.ending());
        let watched = |Monitor { contract, state }| {
            let Clause { name, text, kind, origin, sense, .. } =
                &self.play.program()[contract.clause];
            let is_built_in = matches!(kind, Kind::Overflow | Kind::Range | Kind::Runtime);
            (!is_built_in || state != State::Holding).then(|| Watched {
                name: if contract.owner.is_empty() {
                    name.clone()
                } else {
                    format!("{}/{name}", contract.owner)
                },
                text: text.clone(),
                kind: *kind,
                origin: origin.clone(),
                role: contract.role,
                is_wish: *sense == Sense::Violable,
                state,
            })
        };
        let mut contracts: Vec<_> = self.play.monitors().into_iter().filter_map(watched).collect();
        contracts.sort_by_key(|it| {
            (if let State::Broken(step) = it.state { step } else { usize::MAX }, it.role)
        });
        Moment {
            cursor: run.stop_of(self.step),
            inputs: self
                .play
                .inputs()
                .into_iter()
                .map(|it| (it.0.to_owned(), it.1.clone()))
                .collect(),
            blocked: self.play.blockings(if offers.is_empty() { usize::MAX } else { MOST_BLOCKED }),
            followed: self.followed.clone(),
            run,
            offers,
            contracts,
            ending,
        }
    }
}

/// Whether two names are one, as a source file and a design made from it spell it.
pub fn is_alike(one: &str, other: &str) -> bool {
    let plain = |name: &str| name.replace('_', "").to_lowercase();
    plain(one) == plain(other)
}

/// The component that `runner` names; or else that of its design; or else the only one.
fn component<'a>(model: &'a Model, runner: &Runner) -> Result<&'a Component, String> {
    let can_run = |it: &&Component| {
        !it.operations.is_empty()
            || it.step.is_some()
            || it.network.is_some()
            || it.temporal.is_some()
    };
    let all = || model.components.iter().rev().filter(can_run);
    let found = (all().find(|it| it.name == runner.component && !it.name.is_empty()))
        .or_else(|| {
            all().find(|it| {
                it.design == runner.design && !it.design.is_empty() && !it.name.contains('.')
            })
        })
        .or_else(|| all().find(|it| is_alike(&it.name, &runner.component)));
    let names = indexmap::IndexSet::<_>::from_iter(all().rev().map(|it| &*it.name));
    match (found, all().next()) {
        (Some(component), _) => Ok(component),
        (_, Some(only)) if names.len() == 1 && runner.design.is_empty() => Ok(only),
        (_, Some(_)) if runner.design.is_empty() => {
            Err(format!("name one of {} with --top", Vec::from_iter(names).join(", ")))
        }
        _ if runner.design.is_empty() => Err("there is nothing to simulate".to_owned()),
        _ => Err(format!("{} has nothing to simulate: no operation and no step", runner.design)),
    }
}
