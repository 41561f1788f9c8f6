//! Runs the procedures of a network on the interpreter, with choices that the caller steers.

use std::cell::RefCell;
use std::rc::Rc;

use tenon_core::network::{Meaning, Network};
use tenon_core::program::{ClauseId, ProcedureId, Program};
use tenon_core::run::{Interpreter, Stop};
use tenon_core::term::{Sort, Term, Value, Variable};

use crate::solver::Work;

/// A run from the start. Its last action may be cut short by a failure.
#[derive(Clone, Debug, Default)]
pub struct Run {
    /// The positions of the actions.
    pub actions: Vec<usize>,
    /// The value of each havoc.
    pub choices: Vec<Value>,
}

/// The meaning of a network, piece by piece.
pub struct Procedures {
    /// Reaches a first state.
    pub set_up: ProcedureId,
    /// Checks a state.
    pub inspection: ProcedureId,
    /// For each action, whether it is enabled.
    pub enabled: Vec<Term>,
    /// For each action, what it does.
    pub firings: Vec<ProcedureId>,
}

impl Procedures {
    /// Adds them to `program`.
    pub fn new(program: &mut Program, network: &Network) -> Self {
        let actions = 0..network.actions.len();
        let enabled = actions.clone().map(|it| network.enabled(&mut program.terms, it)).collect();
        let mut meaning = Meaning::new(network, program, false);
        let firings = actions.map(|it| meaning.firing(it)).collect();
        Self { set_up: meaning.set_up(), inspection: meaning.inspection(), enabled, firings }
    }
}

type Choose = Box<dyn FnMut(&Variable) -> Option<Value>>;

#[derive(Default)]
struct Script {
    choices: Vec<Value>,
    used: usize,
}

/// An interpreter whose work is counted.
pub struct Runner<'a> {
    /// The interpreter. It watches the goals that no run has broken yet.
    pub interpreter: Interpreter<'a, Choose>,
    /// How much more may be done.
    pub allowance: Work,
    script: Rc<RefCell<Script>>,
}

impl<'a> Runner<'a> {
    /// A runner for which `choose` gives each value that has not been given in advance.
    pub fn new(
        program: &'a Program,
        goals: &[ClauseId],
        excluded: &[ClauseId],
        allowance: Work,
        mut choose: impl FnMut(&Variable) -> Value + 'static,
    ) -> Self {
        let script = Rc::new(RefCell::new(Script::default()));
        let shared = script.clone();
        let choose: Choose = Box::new(move |variable| {
            let script = &mut *shared.borrow_mut();
            if script.used == script.choices.len() {
                script.choices.push(choose(variable));
            }
            script.used += 1;
            script.choices.get(script.used - 1).cloned()
        });
        let mut interpreter = Interpreter::new(program, choose);
        interpreter.watched.extend(goals);
        interpreter.excluded.extend(excluded);
        Self { interpreter, allowance, script }
    }

    /// Runs `procedure` with `choices`, and adds to them any more that it makes. A goal that fails
    /// is no longer watched.
    pub fn run(&mut self, procedure: ProcedureId, choices: &mut Vec<Value>) -> Result<(), Stop> {
        self.script.replace(Script { choices: std::mem::take(choices), used: 0 });
        self.interpreter.fuel = self.allowance;
        let end = self.interpreter.run(procedure);
        (self.allowance, *choices) = (self.interpreter.fuel, self.script.take().choices);
        self.interpreter.trace.steps.clear();
        if let Err(Stop::Failed(goal)) = end {
            self.interpreter.watched.remove(&goal);
        }
        end
    }

    /// Counts this many values as read or compared.
    pub fn spend(&mut self, values: usize) {
        self.allowance = self.allowance.saturating_sub(1 + values as Work / 8);
    }

    /// Whether there is nothing left to find, or no work left to find it with.
    pub fn is_spent(&self) -> bool {
        self.allowance == 0 || self.interpreter.watched.is_empty()
    }
}

/// Moves on to the next way to make Boolean choices, each false before true, if there is one.
pub fn next_choices(choices: &mut Vec<Value>) -> bool {
    while let Some(last) = choices.pop() {
        if last == Value::zero(Sort::Bool) {
            choices.push(Value::Bool(true));
            return true;
        }
    }
    false
}
