//! The token game of the open project, played in the background. After an edit it repeats its run
//! on the new model, as far as that allows.

use std::collections::{HashSet, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, Weak};

use tenon_verifier::Plan;

use super::game::{Game, Moment, Order};
use super::{Job, Session, Wake};

/// A key that is held down must not keep a slow game running long after it is let go.
const MOST_WAITING: usize = 8;

type Played = Result<(Game, Moment), String>;

/// A game of one design.
pub struct Simulation {
    /// The design that runs.
    pub design: String,
    /// What was last seen; absent until the game has started.
    pub moment: Option<Arc<Moment>>,
    /// Why it cannot be played.
    pub fault: Option<String>,
    /// The design with its parameters, if a trace has named them.
    component: Option<String>,
    /// What the game was made from.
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

    fn poll(&mut self, plan: Option<&Arc<Plan>>, wake: &Wake) {
        match Job::finish(&mut self.job).map(Result::flatten) {
            Some(Ok((game, moment))) => {
                (self.game, self.moment) = (Some(game), Some(moment.into()))
            }
            Some(Err(fault)) => (self.fault, self.moment) = (Some(fault), None),
            None => {}
        }
        let Some(plan) = plan.filter(|_| self.job.is_none()) else { return };
        if self.plan.as_ptr() != Arc::as_ptr(plan) {
            self.start(plan.clone(), wake);
        } else if let Some(order) = self.orders.pop_front()
            && let Some(mut game) = self.game.take()
        {
            self.job = Some(Job::start(wake, move || {
                let moment = game.play(&order);
                Ok((game, moment))
            }));
        }
    }

    fn start(&mut self, plan: Arc<Plan>, wake: &Wake) {
        // A choice names its action by a position, which another model may give to another.
        self.orders.retain(|it| matches!(it, Order::Follow(..)));
        (self.plan, self.fault) = (Arc::downgrade(&plan), None);
        let (design, wanted) = (self.design.clone(), self.component.clone());
        let (earlier, first) = (self.game.take(), self.orders.pop_back());
        self.job = Some(Job::start(wake, move || {
            let component = component(&plan, &design, wanted.as_deref())
                .ok_or(format!("{design} cannot be simulated: the simulator plays whole systems of ports, without hardware or messages"))?;
            let mut game = Game::new(&plan, component, RandomState::new().hash_one(()))?;
            let order = first.or(earlier.map(|it| it.handover())).unwrap_or(Order::GoTo(0));
            let moment = game.play(&order);
            Ok((game, moment))
        }));
    }
}

/// The network that is made from `design`; of several, the `wanted` one.
fn component<'a>(plan: &'a Plan, design: &str, wanted: Option<&str>) -> Option<&'a str> {
    let networks: HashSet<_> = plan.networks().collect();
    let own = plan.obligations().iter().filter(|it| it.design == design).map(|it| &*it.component);
    own.filter(|it| networks.contains(it)).min_by_key(|&it| Some(it) != wanted)
}

impl Session {
    /// Starts a game of `design`, or of this `component` of it, in place of any other.
    pub fn simulate(&mut self, design: String, component: Option<String>, first: Option<Order>) {
        let (moment, fault, plan, game, job) = Default::default();
        let orders = first.into_iter().collect();
        self.simulation =
            Some(Simulation { design, component, moment, fault, plan, game, job, orders });
        self.poll_simulation();
    }

    /// The game, if one has been started.
    pub fn simulation(&self) -> Option<&Simulation> {
        self.simulation.as_ref()
    }

    /// Whether the game is of the project as it is now.
    pub fn can_play(&self) -> bool {
        let pair = self.simulation().zip(self.analysis.plan.as_ref());
        pair.is_some_and(|(it, plan)| it.plan.as_ptr() == Arc::as_ptr(plan) && it.moment.is_some())
    }

    /// Gives the game an order, after those that it still has.
    pub fn play(&mut self, order: Order) {
        if let Some(simulation) =
            self.simulation.as_mut().filter(|it| it.orders.len() < MOST_WAITING)
        {
            simulation
                .orders
                .pop_back_if(|it| matches!((it, &order), (Order::GoTo(_), Order::GoTo(_))));
            simulation.orders.push_back(order);
        }
        self.poll_simulation();
    }

    /// Ends the game.
    pub fn close_simulation(&mut self) {
        self.simulation = None;
    }

    pub(super) fn poll_simulation(&mut self) {
        if let Some(simulation) = &mut self.simulation {
            simulation.poll(self.analysis.plan.as_ref(), &self.wake);
        }
    }
}
