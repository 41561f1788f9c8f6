//! Checks that the end of a run can repeat for ever.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Stepper;
use crate::program::{CALLED, ClauseId, Exit, ProcedureId, Program, Sense, Statement};
use crate::simulate::attempt::Task;
use crate::simulate::stage::blocks;
use crate::simulate::{Contract, Role};
use crate::term::{Term, Value, Var};

/// How often the loop may go round before all that matters has come back to where it was.
const MOST_ROUNDS: usize = 24;

impl Stepper {
    /// The one of `goals` that the run breaks if its steps from `position` on repeat, provided that
    /// they can, and are fair.
    pub(super) fn broken_for_ever(
        &mut self,
        position: usize,
        goals: &[ClauseId],
    ) -> Option<ClauseId> {
        let repeated =
            self.bench.history.get(position..).filter(|it| position > 0 && !it.is_empty())?;
        let holds = |contract: &Contract| {
            let recurs = |clause| repeated.iter().any(|it| it.seen.contains(clause));
            !contract.given.iter().all(recurs)
                || repeated.iter().any(|it| Self::is_met(contract, it))
        };
        let program = &self.bench.program;
        let live = self.contracts.iter().chain(&self.fairness);
        let live = live.filter(|it| program[it.clause].sense == Sense::Recurring);
        let is_fair = live.clone().filter(|it| it.role == Role::Assumption).all(holds);
        let goal = live.into_iter().find(|it| goals.contains(&it.clause) && !holds(it))?.clause;
        (is_fair && self.comes_round(position, goal)).then_some(goal)
    }

    /// Whether the loop can be repeated with the same outcome until the state recurs.
    fn comes_round(&mut self, position: usize, goal: ClauseId) -> bool {
        let rounds = self.bench.trace.rounds[position..].to_vec();
        let procedures = self.entries.iter().map(|it| it.procedure);
        let cone = cone(&self.bench.program, procedures, goal);
        let state = |stepper: &Self| -> Vec<Value> {
            stepper.bench.with(|interpreter| cone.iter().map(|&it| interpreter.get(it)).collect())
        };
        let (mut states, mut attempts) = (vec![state(self)], vec![]);
        let mut recurs = false;
        'search: while !recurs && states.len() <= MOST_ROUNDS {
            for (at, round) in rounds.iter().enumerate() {
                let way: Vec<_> =
                    round.choices.iter().filter(|it| it.0 == CALLED).cloned().collect();
                let Some(entry) = self.entries.iter().find(|it| it.way == way) else {
                    break 'search;
                };
                let turn = Some(&*round.turn).filter(|it| !it.is_empty());
                let (procedure, fuel) = (entry.procedure, self.fuel());
                let attempt =
                    self.bench.attempt(Task { procedure, turn, choices: &round.choices, fuel }, 0);
                let first = &self.bench.history[position + at];
                let is_same = attempt.end.is_ok()
                    && attempt.trace.rounds[0].turn == round.turn
                    && attempt.seen.contains(&goal) == first.seen.contains(&goal);
                attempts.push(attempt);
                if !is_same {
                    break 'search;
                }
            }
            let now = state(self);
            recurs = states.contains(&now);
            states.push(now);
        }
        attempts.iter().rev().for_each(|it| self.bench.undo(it));
        recurs
    }
}

/// The variables that can sway `goal`, a branch or an assumption.
fn cone(program: &Program, roots: impl Iterator<Item = ProcedureId>, goal: ClauseId) -> Vec<Var> {
    let (mut pending, mut sources) =
        (vec![program[goal].condition], FxHashMap::<_, Vec<Term>>::default());
    for block in FxHashSet::from_iter(roots).into_iter().flat_map(|it| blocks(program, it)) {
        if let Exit::Branch(condition, ..) = block.exit {
            pending.push(condition);
        }
        for statement in &block.statements {
            let assignments = match statement {
                Statement::Assign(all) => all.clone(),
                Statement::Call(call) => [&call.inputs[..], &call.outputs].concat(),
                Statement::Assume(it) | Statement::Given(_, it) | Statement::Fair(_, it) => {
                    pending.push(*it);
                    continue;
                }
                _ => continue,
            };
            assignments
                .into_iter()
                .for_each(|(var, term)| sources.entry(var).or_default().push(term));
        }
    }
    let mut cone = FxHashSet::default();
    while !pending.is_empty() {
        let read = program.terms.variables_in(std::mem::take(&mut pending));
        for var in read.into_iter().filter(|&it| cone.insert(it)) {
            pending.extend(sources.remove(&var).unwrap_or_default());
        }
    }
    cone.into_iter().collect()
}
