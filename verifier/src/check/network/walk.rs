//! A run of a network in search of parts that are stuck, or of a state from which none is.

use rustc_hash::FxHashSet;
use tenon_core::program::{ClauseId, Program};
use tenon_core::run::Trace;
use tenon_core::simulate::{Play, Simulator};
use tenon_core::term::{Value, Var};

use super::accuse;
use super::footprint::cone;
use super::frost::Frost;
use super::home::Home;
use crate::check::Counterexample;
use crate::claim::Linked;
use crate::solver::Work;

/// The run, which watches no clause.
pub struct Walk<'a> {
    linked: &'a Linked,
    simulator: Simulator,
    frost: Frost,
    /// For each part, about what it costs to move it.
    costs: Vec<Work>,
}

impl<'a> Walk<'a> {
    /// A run that has just started, if one can.
    pub fn new(program: &Program, linked: &'a Linked, seed: u64) -> Option<Self> {
        let (mut program, network) = (program.clone(), &linked.network);
        let frost = Frost::new(&mut program, network);
        let simulator = Simulator::watching(program, network.clone(), FxHashSet::default(), seed);
        let mut costs = vec![2; network.parts.len()];
        network.actions.iter().flat_map(|it| &it.roles).for_each(|role| costs[role.part] += 1);
        Some(Self { linked, simulator: simulator.ok()?, frost, costs })
    }

    /// Starts again and repeats `trace`; says whether that could be done.
    pub fn follow(&mut self, trace: &Trace) -> bool {
        self.simulator.follow(trace)
    }

    /// Fires actions at random for about this much work, and tells `moved` of each part that moves.
    pub fn roam(&mut self, mut allowance: Work, mut moved: impl FnMut(usize)) {
        while allowance > 0
            && let Ok(Some(action)) = self.simulator.fire_at_random()
        {
            let roles = &self.linked.network.actions[action].roles;
            roles.iter().filter(|it| !it.optional).for_each(|it| moved(it.part));
            let cost: Work = roles.iter().map(|it| self.costs[it.part]).sum();
            allowance = allowance.saturating_sub(10 + cost);
        }
    }

    /// The current state, if the run, as it goes on, shows each part able to move.
    pub fn home(&mut self, allowance: Work) -> Option<Home> {
        let (program, network) = (self.simulator.program(), &self.linked.network);
        let mut variables = Vec::<Var>::from_iter(cone(program, network, &[]));
        variables.sort_unstable();
        let values: Vec<_> = variables.into_iter().map(|it| (it, self.simulator.get(it))).collect();
        // The solvers do not compare whole arrays.
        if values.iter().any(|it| matches!(it.1, Value::Array(_))) {
            return None;
        }
        let (mut is_able, mut stretch) = (vec![false; network.parts.len()], 1);
        loop {
            for action in self.simulator.enabled() {
                self.simulator.alternatives(action).iter().for_each(|it| is_able[it.part] = true);
            }
            if is_able.iter().all(|&it| it) {
                return Some(Home { values });
            }
            if stretch > allowance {
                return None;
            }
            self.roam(stretch, |part| is_able[part] = true);
            stretch += stretch / 2 + 1;
        }
    }

    /// If parts are stuck now: the run up to the first state in which some are, which breaks `goal`.
    pub fn stuck(&mut self, goal: ClauseId) -> Option<Counterexample> {
        let (mut low, mut high) = (0, self.simulator.position());
        let mut stuck = Some(self.stuck_at(high)).filter(|it| !it.is_empty())?;
        while low < high {
            match self.stuck_at(low.midpoint(high)) {
                none if none.is_empty() => low = low.midpoint(high) + 1,
                some => (high, stuck) = (low.midpoint(high), some),
            }
        }
        self.simulator.go_to(high);
        let steps = self.simulator.trace().steps[..self.simulator.end_of(high)].to_vec();
        let trace = Trace { steps, ..Trace::default() };
        Some(accuse(self.simulator.program(), self.linked, goal, trace, &stuck))
    }

    fn stuck_at(&mut self, position: usize) -> Vec<usize> {
        self.simulator.go_to(position);
        self.frost.stuck(&self.simulator.program().terms, |var| self.simulator.get(var))
    }
}
