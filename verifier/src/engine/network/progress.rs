//! The stages for "each component can always move again", and for strict deadlocks.

use tenon_core::program::ClauseId;

use super::{BASE_WORK, Case, FIRST_QUERY};
use crate::Fault;
use crate::check::network::{self, Decision, Query, Walk};
use crate::engine::{Engine, Finding};

/// How many states of one run are tried as the home.
const HOMES: usize = 3;

impl Case<'_> {
    pub(super) fn decide_progress(&mut self) -> Result<(), Fault> {
        self.prove_by_home(1)?;
        if self.open_progress().is_some() {
            self.decide_within(BASE_WORK)?;
        }
        self.follow_dead_end();
        self.prove_by_home(HOMES)
    }

    fn open_progress(&self) -> Option<ClauseId> {
        self.linked.network.progress.filter(|it| self.open.contains(it))
    }

    /// Tries as homes the first state and later ones of a random run, which may also get stuck.
    pub(super) fn prove_by_home(&mut self, homes: usize) -> Result<(), Fault> {
        let Some(goal) = self.open_progress() else { return Ok(()) };
        let Some(mut walk) = Walk::new(&self.program, self.linked, 0) else { return Ok(()) };
        let stretch = self.allowance() / 8;
        for tried in 1..=homes {
            if self.dead_end.is_none()
                && let Some(home) = walk.home(stretch)
            {
                let query = Query::progress(&self.program, self.linked, &self.lemmas, &home)?;
                self.refine(query, FIRST_QUERY)?;
            }
            if tried == homes || !self.open.contains(&goal) {
                break;
            }
            walk.roam(stretch, |_| {});
            if let Some(run) = walk.stuck(goal) {
                self.tell(goal, Engine::Simulation, Finding::Fails(run));
                break;
            }
        }
        Ok(())
    }

    /// Parts are stuck at the end of a run into a deadlock, and perhaps sooner.
    pub(super) fn follow_dead_end(&mut self) {
        if let (Some(goal), Some(dead_end)) = (self.open_progress(), &self.dead_end)
            && let Some(mut walk) = Walk::new(&self.program, self.linked, 0)
            && walk.follow(dead_end.trace())
            && let Some(run) = walk.stuck(goal)
        {
            self.tell(goal, Engine::Simulation, Finding::Fails(run));
        }
    }

    /// No portfolio follows for these goals, so this search gets all the work of the job.
    pub(super) fn decide_by_graph(&mut self) -> Result<(), Fault> {
        self.decide_within(BASE_WORK << self.job.effort.0)
    }

    fn decide_within(&mut self, allowance: u64) -> Result<(), Fault> {
        for goal in self.temporal.clone() {
            if !self.open.contains(&goal) {
                continue;
            }
            let (subject, goals) =
                ((self.linked, &self.claim.state[..]), (goal, &self.job.excluded[..]));
            match network::decide_by_graph(self.program.to_mut(), subject, goals, allowance)? {
                Decision::Holds(proof) => self.tell(goal, Engine::Explicit, Finding::Holds(proof)),
                Decision::Fails(run) => self.tell(goal, Engine::Explicit, Finding::Fails(run)),
                Decision::Open => {}
            }
        }
        Ok(())
    }
}
