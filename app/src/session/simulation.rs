//! The simulator of the open project, played in the background. After an edit it repeats its run
//! on the new model, as far as that allows.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Duration;

use tenon_project::document::Document;
use tenon_project::elaborate::{Options, elaborate};
use tenon_verifier::Plan;

use super::files::without_blank;
use super::game::{Game, Lead, Order};
use super::{Charts, Job, Moment, Runner, Session};

/// A key that is held down must not keep a slow game running long after it is let go.
const MOST_WAITING: usize = 8;
/// A random run that takes longer is cut short, so that the user can go on.
const PATIENCE: Duration = Duration::from_secs(20);

/// What the window shows of a game.
pub struct Sight {
    /// Its state.
    pub moment: Moment,
    /// The views of its run.
    pub charts: Arc<Charts>,
    /// Why the last order was not carried out in full.
    pub refusal: Option<String>,
}

type Played = Result<(Game, Sight), String>;

/// A game of one design.
pub struct Simulation {
    /// What runs.
    pub runner: Runner,
    /// Decides all that is left to chance.
    pub seed: u64,
    /// What was last seen; absent until the game has started.
    pub sight: Option<Arc<Sight>>,
    /// Why it cannot be played.
    pub fault: Option<String>,
    worker: PathBuf,
    /// Stands for the project that the game was made from.
    plan: Weak<Plan>,
    game: Option<Game>,
    job: Option<Job<Played>>,
    orders: VecDeque<Order>,
}

impl Simulation {
    /// Whether an order is still to be carried out.
    pub fn is_busy(&self) -> bool {
        self.job.is_some()
    }

    /// The work of making a game of the project as it is now.
    fn start(
        &mut self,
        document: Arc<Document>,
        options: Options,
    ) -> impl FnOnce() -> Played + use<> {
        // A wish names its action by a position, which another model may give to another.
        self.orders.retain(|it| matches!(it, Order::Follow(_)));
        let earlier =
            self.sight.as_ref().map(|it| Lead::Recorded(it.moment.run.clone(), it.moment.cursor));
        let first = self.orders.pop_back().or(earlier.map(Order::Follow));
        let (runner, seed, worker) = (self.runner.clone(), self.seed, self.worker.clone());
        (self.game, self.fault) = (None, None);
        move || {
            let document = if runner.top.is_none() { without_blank(&document) } else { document };
            let model = elaborate(&document, &Options { top: runner.top.clone(), ..options });
            let model = model.map_err(|faults| {
                let cause = faults.first().map_or("", |it| &it.message);
                format!("{} cannot run by itself: {cause}", runner.design)
            })?;
            let mut game = Game::new(model, runner, seed, worker)?;
            game.patience = PATIENCE;
            Ok(played(game, first, &document, None))
        }
    }
}

fn played(
    mut game: Game,
    order: Option<Order>,
    document: &Document,
    before: Option<&Sight>,
) -> (Game, Sight) {
    let refusal = order.and_then(|it| game.obey(it).err()).map(|it| it.0);
    let moment = game.moment();
    let charts = match before.filter(|it| Arc::ptr_eq(&it.moment.run, &moment.run)) {
        Some(before) => before.charts.clone(),
        None => Arc::new(Charts::new(Some(document), &moment.run)),
    };
    (game, Sight { moment, charts, refusal })
}

impl Session {
    /// Starts a game of `runner` in place of any other, by following `lead` if there is one.
    pub fn simulate(&mut self, runner: Runner, lead: Option<Lead>, seed: u64, worker: PathBuf) {
        let (sight, fault, plan, game, job) = Default::default();
        let orders = lead.into_iter().map(Order::Follow).collect();
        self.simulation =
            Some(Simulation { runner, seed, worker, sight, fault, plan, game, job, orders });
        self.poll_simulation();
    }

    /// The game, if one has been started.
    pub fn simulation(&self) -> Option<&Simulation> {
        self.simulation.as_ref()
    }

    /// Whether the game is of the project as it is now.
    pub fn can_play(&self) -> bool {
        let pair = self.simulation().zip(self.analysis.plan.as_ref());
        pair.is_some_and(|(it, plan)| {
            it.plan.as_ptr() == Arc::as_ptr(plan) && it.sight.is_some() && it.fault.is_none()
        })
    }

    /// Gives the game an order, after those that it still has.
    pub fn play(&mut self, order: Order) {
        if let Some(Simulation { orders, .. }) = &mut self.simulation {
            let is_move = matches!(order, Order::GoTo(_));
            orders.pop_back_if(|it| is_move && matches!(it, Order::GoTo(_)));
            orders.extend((is_move || orders.len() < MOST_WAITING).then_some(order));
        }
        self.poll_simulation();
    }

    /// Ends the game.
    pub fn close_simulation(&mut self) {
        self.simulation = None;
    }

    pub(super) fn poll_simulation(&mut self) {
        let Some(mut simulation) = self.simulation.take() else { return };
        match Job::finish(&mut simulation.job).map(Result::flatten) {
            Some(Ok((game, sight))) => {
                (simulation.game, simulation.sight) = (Some(game), Some(sight.into()))
            }
            Some(Err(fault)) => simulation.fault = Some(fault),
            None => {}
        }
        if let Some(plan) = self.analysis.plan.as_ref().filter(|_| simulation.job.is_none()) {
            let document = self.document().clone();
            if simulation.plan.as_ptr() != Arc::as_ptr(plan) {
                simulation.plan = Arc::downgrade(plan);
                simulation.job =
                    Some(Job::start(&self.wake, simulation.start(document, self.options())));
            } else if let Some(order) = simulation.orders.pop_front()
                && let Some(game) = simulation.game.take()
            {
                let before = simulation.sight.clone();
                let work = move || Ok(played(game, Some(order), &document, before.as_deref()));
                simulation.job = Some(Job::start(&self.wake, work));
            }
        }
        self.simulation = Some(simulation);
    }
}
