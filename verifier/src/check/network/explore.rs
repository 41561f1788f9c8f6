//! Breadth-first search by the interpreter. It finds shortest runs, and proves what it has not
//! refuted once it has seen every state.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashSet};
use tenon_core::program::{ClauseId, ProcedureId, Program};
use tenon_core::run::Stop;
use tenon_core::term::{Sort, Value, Var, Variable};

use super::footprint::cone;
use super::runner::next_choices;
use super::unread::Unread;
use super::{Procedures, Run, Runner, proof};
use crate::check::Proof;
use crate::claim::Linked;
use crate::solver::Work;

/// What a search has found.
pub struct Explored {
    /// A run for each goal that fails.
    pub runs: Vec<(ClauseId, Run)>,
    /// That all other goals hold, if no state was left out.
    pub proof: Option<Proof>,
}

/// How a state was first reached.
#[derive(Clone, Default)]
pub(super) struct Arrival {
    /// The state before and the action, unless it is a first state.
    from: Option<(usize, usize)>,
    choices: Vec<Value>,
}

pub(super) struct Explorer<'a> {
    pub runner: Runner<'a>,
    /// Those that matter. States that agree on them are one.
    pub variables: IndexSet<Var, FxBuildHasher>,
    /// The others, which each step finds at zero.
    forgotten: Vec<(Var, Value)>,
    unread: Unread<'a>,
    values: IndexSet<Value, FxBuildHasher>,
    /// A state has the position in `values` of each variable's value.
    pub states: IndexMap<Vec<u32>, Arrival, FxBuildHasher>,
    runs: Vec<(ClauseId, Run)>,
    /// Whether no way has been left out.
    pub is_complete: bool,
}

/// Searches for failures of `goals`. `variables` are all that the network may change.
pub fn explore(
    program: &Program,
    (linked, procedures): (&Linked, &Procedures),
    variables: &[Var],
    (goals, excluded): (&[ClauseId], &[ClauseId]),
    allowance: Work,
) -> Explored {
    let read = program.terms.variables_in(goals.iter().map(|&it| program[it].condition));
    let variables = (variables, &cone(program, &linked.network, &read));
    let mut explorer = Explorer::new(program, procedures, variables, (goals, excluded), allowance);
    let mut next = 0;
    while next < explorer.states.len() && !explorer.runner.is_spent() {
        explorer.expand(next, procedures);
        next += 1;
    }
    let is_closed = explorer.is_complete && !explorer.runner.is_spent();
    Explored { runs: explorer.runs, proof: is_closed.then(|| proof_by_search(linked, excluded)) }
}

/// The proof that a search gives which has assumed all but `excluded`.
pub(super) fn proof_by_search(linked: &Linked, excluded: &[ClauseId]) -> Proof {
    proof(linked, linked.given.iter().copied().filter(|it| !excluded.contains(it)).collect())
}

impl<'a> Explorer<'a> {
    /// A search that has found the first states. It follows those `variables` that are `relevant`.
    pub fn new(
        program: &'a Program,
        procedures: &Procedures,
        (variables, relevant): (&[Var], &FxHashSet<Var>),
        (goals, excluded): (&[ClauseId], &[ClauseId]),
        allowance: Work,
    ) -> Self {
        let simplest = |variable: &Variable| Value::simplest(&variable.ty);
        let (variables, others): (Vec<_>, Vec<_>) =
            variables.iter().partition(|it| relevant.contains(it));
        let zero = |var| (var, Value::zero(program.terms.variable(var).ty.sort()));
        let mut explorer = Explorer {
            runner: Runner::new(program, goals, excluded, allowance, simplest),
            variables: variables.into_iter().collect(),
            forgotten: others.into_iter().map(zero).collect(),
            unread: Unread::new(program, procedures),
            values: IndexSet::default(),
            states: IndexMap::default(),
            runs: vec![],
            is_complete: true,
        };
        let zeros = explorer.save();
        explorer.follow(&zeros, None, procedures.set_up);
        explorer
    }

    fn expand(&mut self, at: usize, procedures: &Procedures) {
        let Some((state, arrival)) = self.states.get_index(at) else { return };
        let (state, arrival) = (state.clone(), arrival.clone());
        self.load(&state);
        while let Err(Stop::Failed(goal)) = self.runner.run(procedures.inspection, &mut vec![]) {
            self.runs.push((goal, self.run_to(&arrival)));
        }
        for action in self.enabled(procedures) {
            self.follow(&state, Some((at, action)), procedures.firings[action]);
        }
    }

    /// The actions that are enabled in the state that is loaded.
    pub fn enabled(&mut self, procedures: &Procedures) -> Vec<usize> {
        self.runner.spend(4 * procedures.enabled.len() + self.runner.interpreter.watched.len());
        let is_enabled =
            |&it: &usize| self.runner.interpreter.value(procedures.enabled[it]).is_true();
        (0..procedures.enabled.len()).filter(is_enabled).collect()
    }

    /// Runs `procedure` from `state` in every way, and gives the positions of the states reached.
    pub fn follow(
        &mut self,
        state: &[u32],
        from: Option<(usize, usize)>,
        procedure: ProcedureId,
    ) -> Vec<usize> {
        let (mut choices, mut reached) = (vec![], vec![]);
        while !self.runner.is_spent() {
            self.load(state);
            let end = self.runner.run(procedure, &mut choices);
            let is_covered = |(var, value): &(Var, Value)| {
                value.sort() == Sort::Bool || !self.variables.contains(var) || self.unread.has(*var)
            };
            self.is_complete &= self.runner.interpreter.chosen().iter().all(is_covered);
            let arrival = Arrival { from, choices: choices.clone() };
            match end {
                Ok(()) => {
                    let state = self.save();
                    let entry = self.states.entry(state);
                    reached.push(entry.index());
                    entry.or_insert(arrival);
                }
                // The run goes on past a failure, now that its goal is no longer watched.
                Err(Stop::Failed(goal)) => {
                    self.runs.push((goal, self.run_to(&arrival)));
                    continue;
                }
                Err(Stop::Discarded | Stop::Halted) => {}
                Err(Stop::Abstract | Stop::BadChoice | Stop::Exhausted) => self.is_complete = false,
            }
            if !next_choices(&mut choices) {
                break;
            }
        }
        reached
    }

    fn save(&mut self) -> Vec<u32> {
        self.runner.spend(self.variables.len());
        let value = |&var: &Var| self.values.insert_full(self.runner.interpreter.get(var)).0 as u32;
        self.variables.iter().map(value).collect()
    }

    pub fn load(&mut self, state: &[u32]) {
        self.runner.spend(self.variables.len() + self.forgotten.len());
        self.forgotten
            .iter()
            .for_each(|(var, zero)| self.runner.interpreter.set(*var, zero.clone()));
        for (&var, &value) in self.variables.iter().zip(state) {
            self.runner.interpreter.set(var, self.values[value as usize].clone());
        }
    }

    pub fn run_to(&self, last: &Arrival) -> Run {
        let before = |it: &&Arrival| it.from.map(|(state, _)| &self.states[state]);
        let arrivals: Vec<_> = std::iter::successors(Some(last), before).collect();
        Run {
            actions: arrivals.iter().rev().filter_map(|it| Some(it.from?.1)).collect(),
            choices: arrivals.iter().rev().flat_map(|it| it.choices.clone()).collect(),
        }
    }
}
