//! Long single runs, in which a step costs only what its action touches. Every other run heads
//! for a suspect marking; the rest are random.

use std::collections::{BTreeSet, VecDeque};

use fastrand::Rng;
use rustc_hash::FxHashMap;
use tenon_core::network::{Move, Network};
use tenon_core::program::{ClauseId, Program};
use tenon_core::run::Stop;
use tenon_core::term::{Term, Value, Var, Variable};

use crate::check::network::{Marking, Procedures, Run, Runner};
use crate::solver::Work;

/// The lowest comes first; then chance decides.
type Rank = (i64, u32, usize);

/// Looks for runs that break `goals`.
pub fn search(
    program: &Program,
    (network, procedures): (&Network, &Procedures),
    suspects: &[Marking],
    (goals, excluded): (&[ClauseId], &[ClauseId]),
    mut allowance: Work,
) -> Vec<(ClauseId, Run)> {
    let invariants = network.invariants.iter().filter(|it| goals.contains(it));
    let probes =
        procedures.enabled.iter().copied().chain(invariants.map(|&it| program[it].condition));
    let probes: Vec<_> = probes.collect();
    let Some(readers) = readers(program, network, &probes, &mut allowance) else { return vec![] };
    let (mut found, mut open) = (vec![], goals.to_vec());
    for round in 0.. {
        if allowance == 0 || open.is_empty() {
            break;
        }
        let mut rng = Rng::with_seed(round as u64);
        let suspect = suspects.iter().cycle().nth(round / 2).filter(|_| round % 2 == 0);
        let mut dive = Dive {
            network,
            procedures,
            probes: &probes,
            runner: Runner::new(program, &open, excluded, allowance, chooser(rng.fork())),
            distances: suspect.map(|it| distances(network, it)),
            rng,
            enabled: BTreeSet::new(),
            ranks: vec![None; network.actions.len()],
            fired: vec![0; network.actions.len()],
            run: Run::default(),
        };
        // Short and long runs take turns.
        let steps = (8 * network.parts.len() + 64) << (2 * (round / 2 + 1).trailing_zeros());
        if let Err(Stop::Failed(goal)) = dive.go(&readers, steps) {
            open.retain(|&it| it != goal);
            found.push((goal, dive.run));
        }
        allowance = dive.runner.allowance.saturating_sub(1 + network.parts.len() as Work);
    }
    found
}

/// For each part, the probes that read it.
fn readers(
    program: &Program,
    network: &Network,
    probes: &[Term],
    allowance: &mut Work,
) -> Option<Vec<Vec<usize>>> {
    let mut owners = FxHashMap::default();
    for (at, part) in network.parts.iter().enumerate() {
        let data = part.data.iter().flat_map(|it| it.1.leaves());
        let read =
            program.terms.variables_in(data.chain(part.moves.iter().filter_map(|it| it.guard)));
        owners.extend(read.iter().chain(&part.places).map(|&it| (it, at)));
    }
    let mut readers = vec![vec![]; network.parts.len()];
    for (at, &probe) in probes.iter().enumerate() {
        let read = program.terms.variables_in([probe]);
        *allowance = allowance.checked_sub(read.len() as Work)?;
        read.iter().filter_map(|it| owners.get(it)).for_each(|&part| readers[part].push(at));
    }
    readers.iter_mut().for_each(Vec::dedup);
    Some(readers)
}

fn chooser(mut rng: Rng) -> impl FnMut(&Variable) -> Value {
    move |variable| Value::random(&variable.ty, &mut rng, 8)
}

/// How many moves of its own part each place is from one that `suspect` marks.
fn distances(network: &Network, suspect: &Marking) -> FxHashMap<Var, i64> {
    let mut sources = FxHashMap::<_, Vec<_>>::default();
    for made in network.parts.iter().flat_map(|part| part.later_moves()) {
        made.to.iter().for_each(|&to| sources.entry(to).or_default().extend(&made.from));
    }
    let mut distances = FxHashMap::default();
    let mut pending: VecDeque<_> = suspect.iter().map(|&it| (it, 0)).collect();
    while let Some((place, distance)) = pending.pop_front() {
        distances.entry(place).or_insert(distance);
        pending.extend(sources.remove(&place).into_iter().flatten().map(|it| (it, distance + 1)));
    }
    distances
}

struct Dive<'a> {
    network: &'a Network,
    procedures: &'a Procedures,
    /// Whether each action is enabled, then whether each invariant holds.
    probes: &'a [Term],
    runner: Runner<'a>,
    distances: Option<FxHashMap<Var, i64>>,
    rng: Rng,
    enabled: BTreeSet<Rank>,
    ranks: Vec<Option<Rank>>,
    /// An action falls back each time that it fires, so that the run leaves its cycles.
    fired: Vec<i64>,
    run: Run,
}

impl Dive<'_> {
    fn go(&mut self, readers: &[Vec<usize>], steps: usize) -> Result<(), Stop> {
        self.runner.run(self.procedures.set_up, &mut self.run.choices)?;
        let mut stale: Vec<_> = (0..self.probes.len()).collect();
        for _ in 0..steps {
            let broken = stale.drain(..).filter(|&probe| !self.refresh(probe)).count();
            if broken > 0 || self.enabled.is_empty() {
                self.runner.spend(8 * self.probes.len());
                self.runner.run(self.procedures.inspection, &mut vec![])?;
            }
            let Some(&(.., action)) = self.enabled.first() else { break };
            let mut choices = vec![];
            let end = self.runner.run(self.procedures.firings[action], &mut choices);
            self.run.actions.push(action);
            self.run.choices.extend(choices);
            end?;
            self.fired[action] += 1;
            let roles = &self.network.actions[action].roles;
            stale.extend(roles.iter().flat_map(|it| &readers[it.part]).chain([&action]));
            stale.sort_unstable();
            stale.dedup();
        }
        // A state that can only loop to itself has enabled actions, so only this finds it.
        match self.network.strict {
            true => self.runner.run(self.procedures.inspection, &mut vec![]),
            false => Ok(()),
        }
    }

    /// Looks at a probe again. Says false of an invariant that is broken.
    fn refresh(&mut self, probe: usize) -> bool {
        let holds = self.runner.interpreter.value(self.probes[probe]).is_true();
        let Some(action) = self.network.actions.get(probe) else { return holds };
        self.runner.spend(2 * action.roles.len());
        let rank = holds.then(|| (self.detour(probe), self.rng.u32(..), probe));
        if let Some(old) = std::mem::replace(&mut self.ranks[probe], rank) {
            self.enabled.remove(&old);
        }
        self.enabled.extend(rank);
        true
    }

    /// How much further from the suspect `action` would take its parts.
    fn detour(&self, action: usize) -> i64 {
        let Some(distances) = &self.distances else { return 0 };
        let lost = self.network.parts.len() as i64 + 64;
        let sum = |places: &[Var]| -> i64 {
            places.iter().map(|it| distances.get(it).copied().unwrap_or(lost)).sum()
        };
        let is_marked =
            |made: &&Move| made.from.iter().all(|&it| self.runner.interpreter.get(it).is_true());
        let roles = self.network.actions[action].roles.iter();
        let changes = roles.filter_map(|role| {
            self.network.moves(role).filter(is_marked).map(|it| sum(&it.to) - sum(&it.from)).min()
        });
        changes.sum::<i64>() + self.fired[action]
    }
}
