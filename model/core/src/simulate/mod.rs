//! The token game: a network that is run by hand or at random, forwards and backwards.
//!
//! The interpreter runs the procedures of [`Meaning`], as it does to replay a counterexample. A
//! step costs what its action touches.

mod follow;
mod look;
mod probes;
mod step;

use std::cell::RefCell;
use std::fmt;

use fastrand::Rng;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::network::{Meaning, Network, PICKED};
use crate::program::{ClauseId, ProcedureId, Program, Sense, Standing};
use crate::run::{Memory, Trace};
use crate::term::{Value, Var};
pub use look::{Alternatives, PartState};
use probes::Probes;

/// A run of a network, and a position in it.
pub struct Simulator {
    program: Program,
    network: Network,
    memory: RefCell<Memory>,
    watched: FxHashSet<ClauseId>,
    rng: Rng,
    /// For each action, whether it is enabled.
    enabled: Probes,
    /// For each invariant, whether it is broken.
    broken: Probes,
    firings: FxHashMap<usize, ProcedureId>,
    inspection: ProcedureId,
    trace: Trace,
    /// The start, and then each action that has fired.
    history: Vec<Record>,
    position: usize,
}

/// What the start or one action has done.
struct Record {
    /// Each variable that it changed, with its values before and after.
    changes: Vec<(Var, [Value; 2])>,
    /// How many steps the trace has with it.
    steps: usize,
    /// The check that failed in it or after it, which ends the run.
    failure: Option<ClauseId>,
}

/// Why the simulator has not done what was asked, as a sentence without a full stop.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal(pub String);

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Simulator {
    /// A run that has just started. `seed` decides all that is left to chance.
    pub fn new(program: Program, network: Network, seed: u64) -> Result<Self, Refusal> {
        let is_check = |&it: &ClauseId| {
            program[it].sense == Sense::Always && program[it].standing != Standing::Open
        };
        let watched = program.clauses().filter(is_check).collect();
        Self::watching(program, network, watched, seed)
    }

    /// As [`Self::new`], but no clause fails unless it is `watched`.
    pub fn watching(
        mut program: Program,
        network: Network,
        watched: FxHashSet<ClauseId>,
        seed: u64,
    ) -> Result<Self, Refusal> {
        let inspection = Meaning::new(&network, &mut program, true).inspection();
        let actions = 0..network.actions.len();
        let enabled = actions.map(|it| network.enabled(&mut program.terms, it)).collect();
        let claims = network.clauses().filter(|&it| network.strict || it != network.deadlock);
        let claims = claims.filter(|it| watched.contains(it));
        let broken = claims.map(|it| program.terms.not(program[it].condition)).collect();
        let mut simulator = Self {
            watched,
            enabled: Probes::new(&program.terms, enabled),
            broken: Probes::new(&program.terms, broken),
            memory: RefCell::default(),
            rng: Rng::with_seed(seed),
            firings: FxHashMap::default(),
            trace: Trace::default(),
            history: vec![],
            position: 0,
            inspection,
            program,
            network,
        };
        simulator.start(&[])?;
        Ok(simulator)
    }

    /// The network, whose positions of parts, places, moves and actions the simulator uses.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// The program, which has the names of the places and the clauses.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// The whole run, with the actions that lie ahead after going back.
    pub fn trace(&self) -> &Trace {
        &self.trace
    }

    /// How many actions the whole run has.
    pub fn length(&self) -> usize {
        self.history.len() - 1
    }

    /// How many actions have fired before the current state.
    pub fn position(&self) -> usize {
        self.position
    }

    /// The index of the last step of the trace that leads to the current state.
    pub fn step(&self) -> usize {
        self.history[self.position].steps.saturating_sub(1)
    }

    /// The position that the step of the trace with this index belongs to.
    pub fn position_of(&self, step: usize) -> usize {
        self.history.partition_point(|it| it.steps <= step).min(self.length())
    }

    /// The check that has failed here, which may be the deadlock clause. Nothing fires after it.
    pub fn failure(&self) -> Option<ClauseId> {
        self.history[self.position].failure
    }

    /// Seeds all later chances anew.
    pub fn reseed(&mut self, seed: u64) {
        self.rng.seed(seed);
    }

    /// Goes back or forth to the state after `position` actions, or else to the last one.
    pub fn go_to(&mut self, position: usize) {
        let (from, to) = (self.position, position.min(self.length()));
        let undone = self.history[to.min(from) + 1..=from].iter().rev().map(|it| (it, 0));
        let redone = self.history[from.min(to) + 1..=to].iter().map(|it| (it, 1));
        let mut changed = vec![];
        self.with(|interpreter| {
            for (record, side) in undone.chain(redone) {
                for (var, values) in &record.changes {
                    interpreter.set(*var, values[side].clone());
                    changed.push(*var);
                }
            }
        });
        self.position = to;
        self.update(Some(&changed));
    }

    /// Fires `action` in place of all that lay ahead. `moves` has pairs of a part and the move that
    /// it is to make, as in [`Self::alternatives`]; chance decides the rest.
    pub fn fire(&mut self, action: usize, moves: &[(usize, usize)]) -> Result<(), Refusal> {
        let mut choices = vec![];
        for Alternatives { part, moves: enabled } in self.alternatives(action) {
            let asked = moves.iter().find(|it| it.0 == part);
            let asked = asked.and_then(|asked| enabled.iter().position(|&it| it == asked.1));
            let picked = asked.unwrap_or_else(|| self.rng.usize(..enabled.len()));
            let turns = (0..enabled.len() - 1).take(picked + 1);
            choices.extend(turns.map(|it| (PICKED.to_owned(), Value::Bool(it == picked))));
        }
        self.advance(action, &choices)
    }

    /// Fires one of the enabled actions, and says which; `None` if the run has ended.
    pub fn fire_at_random(&mut self) -> Result<Option<usize>, Refusal> {
        if self.failure().is_some() || self.enabled.holding.is_empty() {
            return Ok(None);
        }
        let action = self.enabled.holding[self.rng.usize(..self.enabled.holding.len())];
        self.fire(action, &[]).map(|()| Some(action))
    }
}
