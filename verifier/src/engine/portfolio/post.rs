//! How engines that run at once stay repeatable. Each counts its work in rounds. What it posts in
//! one round reaches the others two rounds later, and nobody runs further ahead than that allows.
//! So what an engine does never depends on how fast the others are.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashSet;
use tenon_core::program::ClauseId;
use tenon_core::term::{Term, Terms};

use crate::check::Argument;
use crate::solver::{Halt, Meter, Work};
use crate::system::{Inputs, Parcel, Role, Target};

/// The work in the first round. Each later round has a quarter more, up to the longest.
const FIRST_ROUND: Work = 1000;
const LONGEST_ROUND: Work = 100_000;
/// How many rounds a post takes.
const DELAY: u32 = 2;
/// The round of an engine that has ended.
const ENDED: u32 = u32::MAX;

/// What an engine has found.
#[derive(Debug)]
pub enum News {
    /// Facts that hold in every step. They are inductive, given those posted before.
    Invariants(Parcel),
    /// These targets are never reached, by an argument over them and some more facts.
    Unreachable(Vec<usize>, Parcel, Argument),
    /// A run that reaches a target in its last step.
    Reached(usize, Inputs),
    /// No run of this many steps reaches these targets.
    Clear(Vec<usize>, usize),
    /// The engine ended with an internal error.
    Fault(crate::Fault),
}

/// News, with when and by whom it was posted.
#[derive(Debug)]
pub struct Post {
    pub round: u32,
    pub engine: usize,
    pub news: News,
}

/// What the engines share.
#[derive(Default)]
pub struct Office {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
pub struct State {
    /// In the order of arrival.
    pub posts: Vec<Arc<Post>>,
    /// For each engine, the earliest round in which it may still post.
    rounds: Vec<u32>,
    /// How many more engines may run now.
    free_cores: usize,
    closed: bool,
}

impl State {
    /// Whether no engine can still post something that comes before `post`.
    pub fn is_settled(&self, post: &Post) -> bool {
        self.rounds
            .iter()
            .zip(0..)
            .all(|(&round, engine)| (round, engine) >= (post.round, post.engine))
    }

    /// Whether all engines have ended.
    pub fn is_deserted(&self) -> bool {
        self.rounds.iter().all(|&round| round == ENDED)
    }
}

impl Office {
    /// An office for engines that run on at most `cores` cores.
    pub fn new(engines: usize, cores: usize) -> Self {
        let state =
            State { rounds: vec![0; engines], free_cores: cores.max(1), ..State::default() };
        Self { state: Mutex::new(state), changed: Condvar::new() }
    }

    /// Waits until `is_ready`.
    pub fn wait(&self, is_ready: impl Fn(&State) -> bool) -> MutexGuard<'_, State> {
        let state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        self.changed.wait_while(state, |it| !is_ready(it)).unwrap_or_else(PoisonError::into_inner)
    }

    /// Stops each engine at the end of its round.
    pub fn close(&self) {
        self.change(|state| state.closed = true);
    }

    fn change(&self, change: impl FnOnce(&mut State)) {
        change(&mut self.wait(|_| true));
        self.changed.notify_all();
    }
}

/// What one engine knows of the others.
pub struct Link {
    office: Arc<Office>,
    engine: usize,
    /// What a unit of its work costs, which sets its share.
    price: Work,
    /// It stops once it has paid this much.
    limit: Work,
    paid: Work,
    round: u32,
    round_ends: Work,
    /// The round of the last delivery, and whether it has a core since.
    delivered: Option<u32>,
    has_core: bool,
    targets: Vec<Target>,
    open: Vec<bool>,
    invariants: Vec<Arc<Post>>,
}

impl Link {
    /// The link of the engine with this number.
    pub fn new(
        office: Arc<Office>,
        engine: usize,
        price: Work,
        limit: Work,
        targets: Vec<Target>,
    ) -> Self {
        let (open, invariants) = (vec![true; targets.len()], vec![]);
        let (paid, round, round_ends, delivered, has_core) = (0, 0, FIRST_ROUND, None, false);
        Self {
            office,
            engine,
            price,
            limit,
            paid,
            round,
            round_ends,
            delivered,
            has_core,
            targets,
            open,
            invariants,
        }
    }

    /// Closes the targets that are about none of `goals`.
    pub fn keep_only(&mut self, goals: &FxHashSet<ClauseId>) {
        self.open = self.targets.iter().map(|target| goals.contains(&target.goal)).collect();
    }

    /// The targets that are worth reaching.
    pub fn open(&self) -> Vec<usize> {
        let mut last_bounded = None;
        let mut is_next =
            |it: &Target| it.role != Role::Proves || last_bounded.replace(it.goal) != Some(it.goal);
        (0..self.open.len()).filter(|&at| self.open[at] && is_next(&self.targets[at])).collect()
    }

    /// The targets that are worth proving unreachable.
    pub fn provable(&self) -> Vec<usize> {
        self.open().into_iter().filter(|&at| self.targets[at].role != Role::Refutes).collect()
    }

    /// The invariants that others have found since the last call.
    pub fn new_invariants(&mut self, terms: &mut Terms) -> Vec<Term> {
        let unpack = |post: Arc<Post>| match &post.news {
            News::Invariants(facts) => facts.unpack(terms),
            _ => vec![],
        };
        self.invariants.drain(..).flat_map(unpack).collect()
    }

    /// Tells the others. It fails once nothing is left to do.
    pub fn post(&mut self, news: News) -> Result<(), Halt> {
        self.take_in(&news);
        let post = Arc::new(Post { round: self.round, engine: self.engine, news });
        self.office.change(|state| state.posts.push(post));
        self.open.contains(&true).then_some(()).ok_or(Halt::Stopped)
    }

    fn take_in(&mut self, news: &News) {
        let decided = match news {
            News::Reached(at, _) if self.targets[*at].role == Role::Proves => {
                return self.open[*at] = false;
            }
            News::Reached(at, _) => std::slice::from_ref(at),
            News::Unreachable(targets, ..) => targets,
            _ => return,
        };
        for goal in decided.iter().map(|&at| self.targets[at].goal) {
            self.open.iter_mut().zip(&self.targets).for_each(|(open, it)| *open &= it.goal != goal);
        }
    }

    fn round_length(&self) -> Work {
        (self.round_ends / 4).clamp(FIRST_ROUND, LONGEST_ROUND)
    }

    /// Waits for its turn, and takes in what has arrived by this round.
    fn deliver(&mut self) -> Result<(), Halt> {
        let (round, office) = (self.round, self.office.clone());
        let released = usize::from(std::mem::take(&mut self.has_core));
        office.change(|state| state.free_cores += released);
        let may_run = |it: &State| {
            it.free_cores > 0 && it.rounds.iter().all(|&other| other.saturating_add(DELAY) > round)
        };
        let mut state = office.wait(|state| state.closed || may_run(state));
        if state.closed {
            return Err(Halt::Stopped);
        }
        (state.free_cores, self.has_core) = (state.free_cores - 1, true);
        let since = self.delivered.replace(round);
        let is_due = |it: &&Arc<Post>| {
            it.engine != self.engine && Some(it.round + DELAY) > since && it.round + DELAY <= round
        };
        let mut due: Vec<_> = state.posts.iter().filter(is_due).cloned().collect();
        drop(state);
        due.sort_by_key(|post| (post.round, post.engine));
        due.iter().for_each(|post| self.take_in(&post.news));
        self.invariants.extend(due.into_iter().filter(|it| matches!(it.news, News::Invariants(_))));
        Ok(())
    }
}

impl Meter for Link {
    fn quantum(&self) -> Work {
        (2 * self.round_length() / self.price).max(4 * FIRST_ROUND).next_power_of_two()
    }

    fn prepay(&mut self, work: Work) {
        self.paid += work * self.price;
        let before = self.round;
        while self.paid >= self.round_ends {
            (self.round, self.round_ends) = (self.round + 1, self.round_ends + self.round_length());
        }
        if self.round != before {
            self.office.change(|state| state.rounds[self.engine] = self.round);
        }
    }

    fn spend(&mut self, work: Work) -> Result<(), Halt> {
        self.prepay(work);
        if self.delivered != Some(self.round) {
            self.deliver()?;
        }
        (self.paid < self.limit && self.open.contains(&true)).then_some(()).ok_or(Halt::Stopped)
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.office.change(|state| {
            state.rounds[self.engine] = ENDED;
            state.free_cores += usize::from(self.has_core);
        });
    }
}
