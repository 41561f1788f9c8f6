//! The simulator, and the traces of networks.

use egui::Context;

use crate::diagram::designs_along;
use crate::session::{Chronicle, Job, Order, without_indices};
use crate::window::Window;
use crate::window::command::Command;
use crate::window::focus::Tab;
use crate::window::message::Play;

/// The seconds between the steps of a simulator that runs at random.
const STEP_SECONDS: f64 = 0.35;
/// How many steps [`Command::Leap`] takes.
const LEAP: usize = 1000;

impl Window {
    pub(super) fn play(&mut self, play: Play) {
        self.focus.wandering = None;
        match play {
            Play::Order(order) => self.session.play(order),
            Play::Continue => {
                let Some(playback) = &mut self.focus.playback else { return };
                let follow = Order::Follow(playback.trace.clone(), playback.index());
                self.session.simulate(
                    playback.design.clone(),
                    Some(playback.component.clone()),
                    Some(follow),
                );
                (playback.playing, self.focus.tab) = (None, Tab::Simulator);
            }
        }
    }

    /// Opens the simulator on the system that is being looked at.
    pub(super) fn open_simulator(&mut self) {
        let design = self.focus.network(self.session.document()).cloned();
        let running = self.session.simulation().map(|it| &it.design);
        if let Some(design) = design.filter(|it| Some(it) != running) {
            self.session.simulate(design, None, None);
        }
        self.focus.tab = Tab::Simulator;
    }

    /// Carries out `command` in the simulator, if that is on show and knows it.
    pub(super) fn steer_simulator(&mut self, context: &Context, command: Command) -> Option<()> {
        let design =
            self.session.simulation().filter(|_| self.focus.tab == Tab::Simulator)?.design.clone();
        let order = match command {
            Command::FirstStep => Order::GoTo(0),
            Command::PreviousStep => Order::Move(-1),
            Command::NextStep => Order::Move(1),
            Command::LastStep => Order::GoTo(usize::MAX),
            Command::Leap => Order::Random(LEAP),
            Command::Play => {
                let now = context.input(|it| it.time) - STEP_SECONDS;
                self.focus.wandering = self.focus.wandering.xor(Some(now));
                return Some(());
            }
            Command::Restart => {
                self.focus.wandering = None;
                self.session.simulate(design, None, None);
                return Some(());
            }
            Command::CloseTrace => {
                self.session.close_simulation();
                (self.focus.wandering, self.focus.tab) = (None, Tab::Verification);
                return Some(());
            }
            _ => return None,
        };
        self.play(Play::Order(order));
        Some(())
    }

    /// Takes up the rows of a trace, and moves on a simulator that runs at random.
    pub(super) fn poll_run(&mut self, context: &Context) {
        if let Some(playback) = &mut self.focus.playback
            && let Some(chronicle) = Job::finish(&mut playback.chronicling)
        {
            playback.chronicle = chronicle.ok().map(Into::into);
        }
        let Some(since) = self.focus.wandering else { return };
        let simulation = self.session.simulation().filter(|_| self.session.can_play());
        let moment = simulation.and_then(|it| it.moment.as_ref());
        if self.focus.tab != Tab::Simulator
            || moment.is_none_or(|it| it.choices.is_empty() || it.refusal.is_some())
        {
            return self.focus.wandering = None;
        }
        let now = context.input(|input| input.time);
        context.request_repaint_after_secs((since + STEP_SECONDS - now).max(0.0) as f32);
        if now >= since + STEP_SECONDS && simulation.is_some_and(|it| !it.is_busy()) {
            self.focus.wandering = Some(now);
            self.session.play(Order::Move(1));
        }
    }

    /// Starts making the rows of the open trace, if that is of a network.
    pub(super) fn chronicle_trace(&mut self) {
        if let Some(playback) =
            self.focus.playback.as_mut().filter(|it| it.is_network() || it.has_rows)
        {
            let (trace, document) = (playback.trace.clone(), self.session.document().clone());
            let root = playback.has_rows.then(|| playback.design.clone());
            let rows = move || match root {
                Some(root) => Chronicle::of_ticks(&document, &root, &trace.steps),
                None => Chronicle::default().continued(0, &trace.steps),
            };
            playback.chronicling = Some(Job::start(&self.wake, rows));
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

    /// Opens the machine of the part `name` in a run of `root`, and shows that part in it.
    pub(super) fn open_part(&mut self, root: &str, name: &str) {
        let path: Vec<_> = name.split('.').collect();
        let instances: Vec<_> = path.iter().map(|it| without_indices(it)).collect();
        let designs = designs_along(self.session.document(), root, &instances);
        for (depth, design) in designs.iter().enumerate().skip(1) {
            self.focus.watched.insert((*design).to_owned(), path[..depth].join("."));
        }
        self.focus.trail = designs.into_iter().map(str::to_owned).collect();
        (self.focus.selection, self.focus.source) = (None, None);
    }
}
