//! The token game: a network that is run by hand or at random, forwards and backwards.
//!
//! The interpreter runs the procedures of [`Meaning`], as it does to replay a counterexample. A
//! step costs what its action touches.

mod look;
mod offers;
mod probes;
mod step;

use rustc_hash::{FxHashMap, FxHashSet};

use super::attempt::{Bench, Oracle};
use super::{Contract, Refusal, replay};
use crate::network::{Meaning, Network};
use crate::program::{ClauseId, ProcedureId, Program, Sense, Standing};
use crate::run::{Script, Trace};
pub use look::{Alternatives, PartState};
use probes::Probes;

/// A run of a network, and a position in it.
pub struct Simulator {
    bench: Bench,
    network: Network,
    contracts: Vec<Contract>,
    /// The positions of the actions of each name.
    names: FxHashMap<String, Vec<usize>>,
    /// The checks that are not watched for the time being.
    overlooked: Vec<ClauseId>,
    /// For each action, whether it is enabled.
    enabled: Probes,
    /// For each invariant, whether it is broken.
    broken: Probes,
    firings: FxHashMap<usize, ProcedureId>,
    inspection: ProcedureId,
}

impl Simulator {
    /// A run that has just started, with its `contracts` monitored. `seed` decides all that is
    /// left to chance.
    pub fn new(
        program: Program,
        network: Network,
        contracts: Vec<Contract>,
        (seed, oracle): (u64, Option<Box<dyn Oracle>>),
    ) -> Result<Self, Refusal> {
        let is_check = |&it: &ClauseId| {
            program[it].sense == Sense::Always && program[it].standing != Standing::Open
        };
        let watched = program.clauses().filter(is_check).collect();
        Self::on(Bench::new(program, watched, seed, oracle), network, contracts)
    }

    /// As [`Self::new`], but no clause fails unless it is `watched`.
    pub fn watching(
        program: Program,
        network: Network,
        watched: FxHashSet<ClauseId>,
        seed: u64,
    ) -> Result<Self, Refusal> {
        Self::on(Bench::new(program, watched, seed, None), network, vec![])
    }

    fn on(mut bench: Bench, network: Network, contracts: Vec<Contract>) -> Result<Self, Refusal> {
        let program = &mut bench.program;
        let inspection = Meaning::new(&network, program, true).inspection();
        let actions = 0..network.actions.len();
        let enabled = actions.map(|it| network.enabled(&mut program.terms, it)).collect();
        let claims = network.clauses().filter(|&it| network.strict || it != network.deadlock);
        let claims = claims.filter(|it| bench.watched.contains(it));
        let broken = claims.map(|it| program.terms.not(program[it].condition)).collect();
        let mut names = FxHashMap::<_, Vec<_>>::default();
        for (at, action) in network.actions.iter().enumerate() {
            names.entry(action.name.clone()).or_default().push(at);
        }
        let mut simulator = Self {
            names,
            enabled: Probes::new(&program.terms, enabled),
            broken: Probes::new(&program.terms, broken),
            firings: FxHashMap::default(),
            overlooked: vec![],
            contracts,
            inspection,
            bench,
            network,
        };
        simulator.start(&[])?;
        Ok(simulator)
    }

    /// The network, whose positions of parts, places, moves and actions the simulator uses.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// The check that has failed here, which may be the deadlock clause. Nothing fires after it.
    pub fn failure(&self) -> Option<ClauseId> {
        self.bench.current().failed.first().map(|it| it.0)
    }

    /// Starts again and repeats `trace`. Says whether each step came out the same.
    pub fn follow(&mut self, trace: &Trace) -> bool {
        // A counterexample goes on past the checks that fail on its way, so it pursues none.
        replay(self, &Script::of(trace).0, Some(("", ""))).parting.is_none()
    }

    /// Fires `action` in place of all that lay ahead. `moves` has pairs of a part and the move that
    /// it is to make, as in [`Self::alternatives`]; chance decides the rest.
    pub fn fire(&mut self, action: usize, moves: &[(usize, usize)]) -> Result<(), Refusal> {
        let mut choices = vec![];
        for Alternatives { part, moves: enabled } in self.alternatives(action) {
            let asked = moves.iter().find(|it| it.0 == part);
            let asked = asked.and_then(|asked| enabled.iter().position(|&it| it == asked.1));
            let picked = asked.unwrap_or_else(|| self.bench.rng.usize(..enabled.len()));
            choices.extend(offers::picks(picked, enabled.len()));
        }
        self.advance(action, &choices)
    }

    /// Fires one of the enabled actions, and says which; `None` if the run has ended.
    pub fn fire_at_random(&mut self) -> Result<Option<usize>, Refusal> {
        if self.failure().is_some() || self.enabled.holding.is_empty() {
            return Ok(None);
        }
        let action = self.enabled.holding[self.bench.rng.usize(..self.enabled.holding.len())];
        self.fire(action, &[]).map(|()| Some(action))
    }
}
