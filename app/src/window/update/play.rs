//! The simulator, and the cursor of the run on show.

use std::mem::swap;
use std::sync::Arc;

use egui::Context;
use tenon_core::simulate::Wish;
use tenon_project::edit::Subject;

use crate::diagram::designs_along;
use crate::session::{Fate, Job, Lead, Order, Runner, without_indices};
use crate::window::Window;
use crate::window::command::Command;
use crate::window::focus::Tab;
use crate::window::message::Play;
use crate::window::playback::Playback;

/// The seconds between the steps of a simulator that runs at random.
const STEP_SECONDS: f64 = 0.35;
/// How many steps [`Command::Leap`] takes.
const LEAP: usize = 1000;
/// Freeing a longer run than this would take too much of a frame.
const MOST_FREED: usize = 2000;

impl Window {
    pub(super) fn play(&mut self, play: Play) {
        self.focus.wandering = None;
        match play {
            Play::Take(wish) => {
                self.session.play(Order::Take(Wish { inputs: self.panels.runs.inputs(), ..wish }))
            }
            Play::Continue => {
                let Some(playback) = &mut self.focus.playback else { return };
                playback.playing = None;
                let (run, stop) = (playback.run.clone(), playback.step);
                self.simulate(run.runner.clone(), Some(Lead::Recorded(run, stop)), 0);
            }
            Play::Design(design) => self.simulate(Runner::of(design), None, 0),
            Play::Seed(seed) => {
                let Some(simulation) = self.session.simulation() else { return };
                self.simulate(simulation.runner.clone(), None, seed);
            }
        }
    }

    /// Starts the simulator, in place of any run that it has.
    pub(super) fn simulate(&mut self, runner: Runner, lead: Option<Lead>, seed: u64) {
        if self.session.simulation().is_none_or(|it| it.runner.design != runner.design) {
            self.panels.runs.forget_inputs();
        }
        self.session.simulate(runner, lead, seed, self.verifier.worker.clone());
        (self.focus.tab, self.focus.wandering, self.starting) = (Tab::Simulator, None, false);
    }

    /// Opens the simulator on the design that is being looked at.
    pub(super) fn open_simulator(&mut self) {
        let (document, focus) = (self.session.document(), &self.focus);
        let is_called =
            |name: &&str| document.designs.get(*name).is_some_and(|it| !it.is_running());
        let selected = match focus.selection.as_ref().map(Subject::of) {
            Some(Subject::Design(name)) => Some(name).filter(is_called),
            _ => None,
        };
        let outermost = focus.trail.iter().map(String::as_str).find(|it| !is_called(it));
        let design = selected.or(outermost).unwrap_or(focus.design()).to_owned();
        if self.session.simulation().is_none_or(|it| it.runner.design != design)
            && !design.is_empty()
        {
            self.play(Play::Design(design));
        }
        self.focus.tab = Tab::Simulator;
    }

    /// Carries out `command` in the simulator, if that is on show and knows it.
    pub(super) fn steer_simulator(&mut self, context: &Context, command: Command) -> Option<()> {
        let seed = self.session.simulation().filter(|_| self.focus.tab == Tab::Simulator)?.seed;
        let wandering = self.focus.wandering.take();
        match command {
            Command::NextStep => self.step_on(),
            Command::Leap => self.session.play(Order::Random(LEAP, self.panels.runs.inputs())),
            Command::Play if wandering.is_some() => {}
            Command::Play => {
                self.step_on();
                self.focus.wandering = Some(context.input(|it| it.time));
            }
            Command::Restart => self.play(Play::Seed(seed.wrapping_add(1))),
            Command::CloseTrace => {
                self.session.close_simulation();
                self.focus.tab = Tab::Verification;
            }
            Command::FirstStep | Command::PreviousStep | Command::LastStep => return None,
            _ => {
                self.focus.wandering = wandering;
                return None;
            }
        }
        Some(())
    }

    /// Goes to the next step of the simulator; at the end of its run, to a random one.
    fn step_on(&mut self) {
        match self.focus.playback.as_ref().filter(|it| it.step + 1 < it.len()) {
            Some(playback) => self.show_step(playback.step + 1, None),
            None => self.session.play(Order::Random(1, self.panels.runs.inputs())),
        }
    }

    /// Keeps the run on show that of the tab in use, and the simulator's up to date.
    pub(super) fn settle_run(&mut self) {
        let focus = &mut self.focus;
        let is_live = |it: &Playback| it.sight.is_some();
        let is_wanted = focus.tab == Tab::Simulator;
        let has_other = focus.playback.as_ref().is_some_and(|it| is_live(it) != is_wanted);
        if has_other
            || focus
                .parked
                .as_ref()
                .is_some_and(|it| is_live(it) == is_wanted && focus.playback.is_none())
        {
            swap(&mut focus.playback, &mut focus.parked);
        }
        let simulation = self.session.simulation();
        let Some(sight) =
            simulation.filter(|it| it.fault.is_none()).and_then(|it| it.sight.clone())
        else {
            // While it starts again, its last run keeps the view from flickering.
            if simulation.is_none_or(|it| !it.is_busy()) {
                focus.playback.take_if(|it| is_live(it));
                focus.parked.take_if(|it| is_live(it));
            }
            return;
        };
        if !is_wanted {
            return;
        }
        if let Some(playback) =
            focus.playback.as_mut().filter(|it| Arc::ptr_eq(&it.run, &sight.moment.run))
        {
            return playback.sight = Some(sight);
        }
        let (mut next, cursor) = (Playback::new(sight.moment.run.clone()), sight.moment.cursor);
        let earlier = focus.playback.take().filter(|it| it.design == next.design);
        next.layout = earlier.as_ref().map_or(next.layout, |it| it.layout);
        (next.charts, next.sight, next.step) = (Some(sight.charts.clone()), Some(sight), cursor);
        let broken =
            |it: &Playback| it.run.flags.iter().filter(|it| it.fate != Fate::Reached).count();
        if broken(&next) > earlier.as_ref().map_or(0, broken) {
            focus.wandering = None;
        }
        let (design, has_calls) = (next.design.clone(), next.has_calls());
        focus.playback = Some(next);
        match earlier {
            None if !has_calls && !focus.trail.contains(&design) => {
                self.show_on_canvas(design, false)
            }
            Some(long) if long.trace.steps.len() > MOST_FREED => {
                drop(std::thread::Builder::new().spawn(move || drop(long)));
            }
            _ => {}
        }
        self.follow_cursor();
    }

    /// Takes up the views of a trace, and moves on a simulator that runs at random.
    pub(super) fn poll_run(&mut self, context: &Context) {
        self.settle_run();
        for playback in self.focus.playback.iter_mut().chain(&mut self.focus.parked) {
            if let Some(charts) = Job::finish(&mut playback.chronicling) {
                playback.charts = charts.ok().map(Into::into);
            }
        }
        let Some(since) = self.focus.wandering else { return };
        let simulation = self.session.simulation().filter(|_| self.session.can_play());
        let is_stuck = |playback: &Playback| {
            let is_at_end =
                playback.step + 1 == playback.len() && simulation.is_some_and(|it| !it.is_busy());
            let sight = playback.sight.as_ref();
            sight
                .is_none_or(|it| is_at_end && (it.moment.offers.is_empty() || it.refusal.is_some()))
        };
        if simulation.is_none() || self.focus.playback.as_ref().is_none_or(is_stuck) {
            return self.focus.wandering = None;
        }
        let now = context.input(|input| input.time);
        context.request_repaint_after_secs((since + STEP_SECONDS - now).max(0.0) as f32);
        if now >= since + STEP_SECONDS && simulation.is_some_and(|it| !it.is_busy()) {
            self.step_on();
            self.focus.wandering = Some(now);
        }
    }

    /// Shows the `instance` of the open design in the drawing of its design `used`, unless an
    /// element of it is shown there already.
    pub(super) fn watch_instance(&mut self, instance: &str, used: &str) {
        let outer = self.focus.watched.get(self.focus.design());
        let path = outer.map_or(instance.to_owned(), |outer| format!("{outer}.{instance}"));
        let is_element = |it: &String| it.strip_prefix(&path).is_some_and(|it| it.starts_with('['));
        if !self.focus.watched.get(used).is_some_and(is_element) {
            self.focus.watched.insert(used.to_owned(), path);
        }
    }

    /// Opens the design of the part `name` in a run of `root`, and shows that part in it.
    pub(super) fn open_part(&mut self, root: &str, name: &str) -> Result<(), String> {
        let path: Vec<_> = name.split('.').collect();
        let instances: Vec<_> = path.iter().map(|it| without_indices(it)).collect();
        let designs = designs_along(self.session.document(), root, &instances);
        for (depth, design) in designs.iter().enumerate().skip(1) {
            self.focus.watched.insert((*design).to_owned(), path[..depth].join("."));
        }
        let mut trail: Vec<_> = designs.into_iter().map(str::to_owned).collect();
        let Some(last) = trail.pop() else { return Ok(()) };
        let is_below = !trail.is_empty();
        if is_below {
            self.focus.trail = trail;
        }
        self.open_design(last, is_below)
    }
}
