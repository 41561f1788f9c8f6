//! Runs a procedure on the interpreter, looks for choices that its assumptions allow, and keeps
//! what each step has changed.

use std::cell::RefCell;
use std::mem::take;

use fastrand::Rng;
use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use serde::{Deserialize, Serialize};

use super::draw::Dice;
use crate::program::{ClauseId, ProcedureId, Program};
use crate::run::{Choice, Interpreter, Memory, Stop, Trace};
use crate::term::{Term, Value, Var, Variable};

/// How often values are drawn before the oracle is asked, and how often where there is none.
const DRAWS: [usize; 2] = [32, 2000];
/// How often the oracle is asked for one step.
const QUESTIONS: usize = 6;

/// Which choices take a procedure to its end, with all its assumptions met?
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Question {
    /// What runs.
    pub procedure: ProcedureId,
    /// The variables that are not zero before it.
    pub state: Vec<(Var, Value)>,
    /// The choices that must be made.
    pub fixed: Vec<Choice>,
    /// Random ones, of which some are kept so that the answers vary.
    pub hints: Vec<Choice>,
}

/// A solver. Its answers are not trusted: the interpreter runs each.
pub trait Oracle: Send {
    /// All the choices of such a run, if one is found.
    fn answer(&mut self, program: &Program, question: Question) -> Option<Vec<Choice>>;
}

/// What is to run.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub procedure: ProcedureId,
    /// The turn that the scheduler is to pick.
    pub turn: Option<&'a str>,
    pub choices: &'a [Choice],
    /// How many blocks may run.
    pub fuel: u64,
}

/// The outcome of a task, which has been left in the memory.
pub struct Attempt {
    pub end: Result<(), Stop>,
    /// Its steps, and its one round.
    pub trace: Trace,
    pub failed: Vec<(ClauseId, usize)>,
    pub seen: FxHashSet<ClauseId>,
    pub unmet: Option<(Option<ClauseId>, Term)>,
    /// The turns that the scheduler could pick from.
    pub enabled: Option<Vec<usize>>,
    /// Whether any value was drawn.
    pub is_random: bool,
    /// The values that the variables had before.
    before: IndexMap<Var, Value, FxBuildHasher>,
}

/// What the start or one step has done.
#[derive(Default)]
pub struct Record {
    /// Each variable that it changed, with its values before and after.
    pub changes: Vec<(Var, [Value; 2])>,
    /// How many steps the trace has with it.
    pub steps: usize,
    /// The clauses that failed in it, each with the index of that step.
    pub failed: Vec<(ClauseId, usize)>,
    /// As [`Interpreter::seen`].
    pub seen: Vec<ClauseId>,
    /// What has cut it short.
    pub stop: Option<Stop>,
}

/// An interpreter that makes no choices.
type Reader<'a> = Interpreter<'a, fn(&Variable) -> Option<Value>>;

/// A program, a run of it, and a position in that.
pub struct Bench {
    pub program: Program,
    pub watched: FxHashSet<ClauseId>,
    pub tolerated: FxHashSet<ClauseId>,
    pub rng: Rng,
    pub trace: Trace,
    /// The start, and then each step.
    pub history: Vec<Record>,
    pub position: usize,
    pub memory: RefCell<Memory>,
    oracle: Option<Box<dyn Oracle>>,
}

impl Bench {
    pub fn new(
        program: Program,
        watched: FxHashSet<ClauseId>,
        seed: u64,
        oracle: Option<Box<dyn Oracle>>,
    ) -> Self {
        let (tolerated, trace, history, position, memory) = Default::default();
        let rng = Rng::with_seed(seed);
        Self { program, watched, tolerated, rng, trace, history, position, memory, oracle }
    }

    /// What has led to the current state.
    pub fn current(&self) -> &Record {
        &self.history[self.position]
    }

    /// Lends the current state to `read`.
    pub fn with<T>(&self, read: impl FnOnce(&mut Reader<'_>) -> T) -> T {
        let mut interpreter: Reader<'_> = Interpreter::new(&self.program, |_| None);
        interpreter.memory = self.memory.take();
        let result = read(&mut interpreter);
        self.memory.replace(interpreter.memory);
        result
    }

    /// Goes to the state after `position` steps, or else to the last. Gives what has changed.
    pub fn go_to(&mut self, position: usize) -> Vec<Var> {
        let (from, to) = (self.position, position.min(self.history.len() - 1));
        let undone = self.history[to.min(from) + 1..=from].iter().rev().map(|it| (it, 0));
        let redone = self.history[from.min(to) + 1..=to].iter().map(|it| (it, 1));
        let mut latest = IndexMap::<_, _, FxBuildHasher>::default();
        for (record, side) in undone.chain(redone) {
            latest.extend(record.changes.iter().map(|(var, values)| (*var, &values[side])));
        }
        self.with(|it| latest.iter().for_each(|(&var, &value)| it.set(var, value.clone())));
        self.position = to;
        latest.into_keys().collect()
    }

    /// Runs `task` once. The `number` of the attempt decides how large drawn numbers get.
    pub fn attempt(&mut self, task: Task<'_>, number: usize) -> Attempt {
        let (clock, mut is_random) = (self.program.terms.variable(self.program.clock), false);
        let chance = (&mut self.rng, &mut is_random);
        let dice = Dice::new(chance, (task.turn, task.choices), clock, number);
        let mut run = Interpreter::steered(&self.program, dice);
        (run.watched, run.tolerated) = (take(&mut self.watched), take(&mut self.tolerated));
        (run.memory, run.fuel) = (self.memory.take(), task.fuel);
        run.memory.journal = Some(vec![]);
        let end = run.run_round(task.procedure);
        let mut before = IndexMap::default();
        for (var, old) in run.memory.journal.take().into_iter().flatten() {
            before.entry(var).or_insert(old);
        }
        let Interpreter { watched, tolerated, failed, unmet, enabled, seen, trace, memory, .. } =
            run;
        self.memory.replace(memory);
        (self.watched, self.tolerated) = (watched, tolerated);
        Attempt { end, trace, failed, seen, unmet, enabled, is_random, before }
    }

    /// Takes back what `attempt` has done to the memory.
    pub fn undo(&self, attempt: &Attempt) {
        self.with(|it| attempt.before.iter().for_each(|(&var, old)| it.set(var, old.clone())));
    }

    /// An attempt at `task` that has no `flaws`. Otherwise nothing changes, and the error is the
    /// one with the fewest.
    pub fn search(
        &mut self,
        task: Task<'_>,
        flaws: impl Fn(&Attempt) -> usize,
    ) -> Result<Attempt, Box<Attempt>> {
        let draws = DRAWS[usize::from(self.oracle.is_none())];
        let (mut best, mut answer) = (None::<(usize, Attempt)>, None);
        let mut number = 0;
        loop {
            let choices = answer.as_deref().unwrap_or(task.choices);
            let attempt = self.attempt(Task { choices, ..task }, number);
            let count = flaws(&attempt);
            if count == 0 {
                return Ok(attempt);
            }
            self.undo(&attempt);
            number += 1;
            let is_final = (number == 1 && !attempt.is_random)
                || matches!(attempt.end, Err(Stop::Abstract | Stop::Exhausted));
            answer = None;
            if (draws..draws + QUESTIONS).contains(&number) && !is_final {
                answer = self.ask(task, &attempt);
            }
            let least = best.filter(|it| it.0 <= count && !is_final).unwrap_or((count, attempt));
            if is_final || (number >= draws && answer.is_none()) {
                return Err(Box::new(least.1));
            }
            best = Some(least);
        }
    }

    fn ask(&mut self, task: Task<'_>, failed: &Attempt) -> Option<Vec<Choice>> {
        let oracle = self.oracle.as_mut()?;
        let memory = self.memory.get_mut();
        let mut state: Vec<_> = memory.values().map(|(var, it)| (var, it.clone())).collect();
        state.sort_unstable_by_key(|it| it.0);
        let mut fixed = task.choices.to_vec();
        // The views of a system have a scheduler each, and only one of them is in the procedure.
        if let Some((var, turns)) =
            failed.before.keys().find_map(|it| self.program.turns.get_key_value(it))
            && let Some(wanted) = task.turn
        {
            let number = turns.iter().position(|it| it.name == wanted).map_or(0, |it| it + 1);
            fixed.push((self.program.terms.variable(*var).name.clone(), number.to_string()));
        }
        let mut hints = failed.trace.rounds[0].choices.clone();
        self.rng.shuffle(&mut hints);
        oracle.answer(&self.program, Question { procedure: task.procedure, state, fixed, hints })
    }

    /// Makes `attempt` the end of the run, in place of all that lay ahead.
    pub fn record(&mut self, attempt: Attempt) {
        let Attempt { end, trace, mut failed, seen, before, .. } = attempt;
        let mut changes: Vec<_> = self.with(|interpreter| {
            before.into_iter().map(|(var, old)| (var, [old, interpreter.get(var)])).collect()
        });
        changes.retain(|(_, [old, new])| old != new);
        self.history.truncate(self.position + 1);
        let first = self.history.last().map_or(0, |it| it.steps);
        self.trace.steps.truncate(first);
        self.trace.steps.extend(trace.steps);
        self.trace.rounds.truncate(self.history.len());
        self.trace.rounds.extend(trace.rounds);
        self.trace.repeats_from = None;
        let steps = self.trace.steps.len();
        self.trace.rounds.last_mut().into_iter().for_each(|it| it.end = steps);
        failed.iter_mut().for_each(|it| it.1 += first);
        self.position = self.history.len();
        let seen = seen.into_iter().collect();
        self.history.push(Record { changes, steps, failed, seen, stop: end.err() });
    }
}
