//! Runs procedures on values.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Choice, IDLE, Round, Shown, Step, Trace};
use crate::program::{
    Call, ClauseId, Data, Event, Exit, Graph, Named, ProcedureId, Program, Sense, Standing,
    Statement, Turn,
};
use crate::source::{MAX_NESTING, Origin};
use crate::term::{Op, Term, Value, Var, Variable, Walker};

/// How many blocks may still run after a tolerated failure.
const FUEL_AFTER_FAILURE: u64 = 200_000;

/// Gives each havoc its value.
pub trait Chooser {
    /// The value of a havoc of `variable`.
    fn choose(&mut self, variable: &Variable) -> Option<Value>;

    /// The same for a variable that picks one of `turns`, of which those at `enabled` can be taken.
    fn pick(&mut self, variable: &Variable, _turns: &[Turn], _enabled: &[usize]) -> Option<Value> {
        self.choose(variable)
    }
}

impl<F: FnMut(&Variable) -> Option<Value>> Chooser for F {
    fn choose(&mut self, variable: &Variable) -> Option<Value> {
        self(variable)
    }
}

/// Why a run ended before its procedure returned.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// A watched clause failed.
    Failed(ClauseId),
    /// The program ended the run.
    Halted,
    /// An assumption was false, so this is no run of the program.
    Discarded,
    /// A havoc got no value of its type.
    BadChoice,
    /// A procedure without a body was called.
    Abstract,
    /// The fuel ran out, or calls nest too deeply.
    Exhausted,
}

/// The values of the variables, which one interpreter can hand to the next.
#[derive(Debug, Default)]
pub struct Memory {
    /// If there is one, it gets each variable that is set, with the value that it had.
    pub journal: Option<Vec<(Var, Value)>>,
    values: FxHashMap<Var, Value>,
    arbitrary: FxHashSet<Var>,
    walker: Walker<Value>,
}

impl Memory {
    /// The variables that have been set, with their values, in no order.
    pub fn values(&self) -> impl Iterator<Item = (Var, &Value)> {
        self.values.iter().map(|(&var, value)| (var, value))
    }
}

/// The state of a run. `Choose` gives each havoc its value.
pub struct Interpreter<'a, Choose> {
    /// The clauses whose failure ends the run.
    pub watched: FxHashSet<ClauseId>,
    /// The watched clauses and the open assumptions whose first failure is noted, and ends nothing.
    pub tolerated: FxHashSet<ClauseId>,
    /// Those of them that have failed, and the one that has ended the run, with their steps.
    pub failed: Vec<(ClauseId, usize)>,
    /// The assumption that has discarded the latest run.
    pub unmet: Option<(Option<ClauseId>, Term)>,
    /// The positions of the turns that the scheduler could last pick from.
    pub enabled: Option<Vec<usize>>,
    /// The clauses that are not assumed where they are given.
    pub excluded: FxHashSet<ClauseId>,
    /// The fairness clauses that were met, and the watched recurring ones that were false.
    pub seen: FxHashSet<ClauseId>,
    /// How many more blocks may run.
    pub fuel: u64,
    /// The steps so far.
    pub trace: Trace,
    /// The variables.
    pub memory: Memory,
    program: &'a Program,
    choose: Choose,
    /// The havocs of this run, and how many of them steps have taken.
    chosen: Vec<(Var, Value)>,
    taken: usize,
    turn: &'a str,
    active: Vec<ProcedureId>,
    path: Vec<String>,
}

impl<'a, Choose: FnMut(&Variable) -> Option<Value>> Interpreter<'a, Choose> {
    /// A run in which all variables are zero and no clause is watched.
    pub fn new(program: &'a Program, choose: Choose) -> Self {
        Self::steered(program, choose)
    }
}

impl<'a, Choose: Chooser> Interpreter<'a, Choose> {
    /// As [`Self::new`], for any chooser.
    pub fn steered(program: &'a Program, choose: Choose) -> Self {
        Self {
            watched: FxHashSet::default(),
            tolerated: FxHashSet::default(),
            failed: vec![],
            unmet: None,
            enabled: None,
            taken: 0,
            turn: "",
            excluded: FxHashSet::default(),
            seen: FxHashSet::default(),
            fuel: u64::MAX,
            trace: Trace::default(),
            program,
            choose,
            memory: Memory::default(),
            chosen: vec![],
            active: vec![],
            path: vec![],
        }
    }

    /// Runs the body of `procedure`; its specification plays no part.
    pub fn run(&mut self, procedure: ProcedureId) -> Result<(), Stop> {
        self.chosen.clear();
        self.failed.clear();
        (self.taken, self.turn) = (0, "");
        let end = self.enter(procedure);
        self.active.clear();
        self.path.clear();
        end
    }

    /// As [`Self::run`], and keeps in the trace what it takes to do the same again.
    pub fn run_round(&mut self, procedure: ProcedureId) -> Result<(), Stop> {
        let end = self.run(procedure);
        let chosen = self.chosen.iter().filter(|it| !self.program.turns.contains_key(&it.0));
        let choices = chosen.map(|it| self.spelt(it)).collect();
        let round = Round { turn: self.turn.to_owned(), choices, end: self.trace.steps.len() };
        self.trace.rounds.push(round);
        end
    }

    fn spelt(&self, (var, value): &(Var, Value)) -> Choice {
        (self.program.terms.variable(*var).name.clone(), value.to_string())
    }

    fn enter(&mut self, procedure: ProcedureId) -> Result<(), Stop> {
        if self.active.len() > 4 * MAX_NESTING {
            return Err(Stop::Exhausted);
        }
        let graph = self.program[procedure].body.as_ref().ok_or(Stop::Abstract)?;
        self.active.push(procedure);
        let mut next = Graph::ENTRY;
        loop {
            self.fuel = self.fuel.checked_sub(1).ok_or(Stop::Exhausted)?;
            let block = &graph.blocks[next.0];
            block.invariants.iter().try_for_each(|&clause| self.check(clause))?;
            block.statements.iter().try_for_each(|statement| self.execute(statement))?;
            next = match block.exit {
                Exit::Goto(target) => target,
                Exit::Branch(condition, then, _) if self.value(condition).is_true() => then,
                Exit::Branch(_, _, otherwise) => otherwise,
                Exit::Return => break,
                Exit::Halt => return Err(Stop::Halted),
            };
        }
        self.active.pop();
        Ok(())
    }

    /// The havocs of the latest run that no step of the trace has taken.
    pub fn chosen(&self) -> &[(Var, Value)] {
        &self.chosen[self.taken..]
    }

    /// The value of `term` now.
    pub fn value(&mut self, term: Term) -> Value {
        let (program, values) = (self.program, &self.memory.values);
        self.memory.walker.walk(&program.terms, term, &mut |var| read(program, values, var))
    }

    /// The value of `var` now.
    pub fn get(&self, var: Var) -> Value {
        read(self.program, &self.memory.values, var)
    }

    /// Gives `var` a value.
    pub fn set(&mut self, var: Var, value: Value) {
        let Memory { journal, values, .. } = &mut self.memory;
        journal.iter_mut().for_each(|it| it.push((var, read(self.program, values, var))));
        values.insert(var, value);
        self.memory.arbitrary.remove(&var);
        self.memory.walker.forget();
    }

    fn execute(&mut self, statement: &Statement) -> Result<(), Stop> {
        match statement {
            Statement::Assign(assignments) => {
                let values = self.compute(assignments);
                self.set_all(values);
            }
            Statement::Havoc(var) => {
                let variable = self.program.terms.variable(*var);
                let choice = match self.program.turns.get(var) {
                    Some(turns) => self.pick(variable, turns),
                    None => self.choose.choose(variable),
                };
                let choice = choice.filter(|it| it.is_of(&variable.ty)).ok_or(Stop::BadChoice)?;
                self.chosen.push((*var, choice.clone()));
                self.set(*var, choice);
                self.memory.arbitrary.insert(*var);
            }
            Statement::Given(clause, _) if self.excluded.contains(clause) => {}
            Statement::Assume(condition) => self.assume(None, *condition)?,
            Statement::Given(clause, condition) => self.assume(Some(*clause), *condition)?,
            Statement::Fair(clause, condition) => {
                if self.value(*condition).is_true() {
                    self.seen.insert(*clause);
                }
            }
            Statement::Rely(_) => {}
            Statement::Check(clause) => self.check(*clause)?,
            Statement::Call(call) => self.call(call)?,
            Statement::Note(note) => {
                let takers = note.takers.iter().filter(|it| self.value(it.0).is_true());
                let takers = takers.map(|it| it.1.clone()).collect();
                self.note(note.event.clone(), note.origin.clone(), &note.values).takers = takers;
            }
        }
        Ok(())
    }

    fn pick(&mut self, variable: &Variable, turns: &'a [Turn]) -> Option<Value> {
        let enabled: Vec<_> =
            (0..turns.len()).filter(|&it| self.value(turns[it].enabled).is_true()).collect();
        let choice = self.choose.pick(variable, turns, &enabled)?;
        let picked = enabled.iter().find(|&&it| choice.unsigned() == Some((it + 1).into()));
        self.turn = picked.map_or(IDLE, |&it| &turns[it].name);
        self.enabled = Some(enabled);
        Some(choice)
    }

    fn assume(&mut self, clause: Option<ClauseId>, condition: Term) -> Result<(), Stop> {
        if self.value(condition).is_true() {
            return Ok(());
        }
        match clause.filter(|it| self.tolerated.contains(it)) {
            Some(id) if self.program[id].standing == Standing::Open => self.fail(id),
            _ => {
                self.unmet = Some((clause, condition));
                Err(Stop::Discarded)
            }
        }
    }

    fn fail(&mut self, id: ClauseId) -> Result<(), Stop> {
        if self.failed.iter().all(|it| it.0 != id) {
            let clause = &self.program[id];
            self.failed.push((id, self.trace.steps.len()));
            let failure = Event::Failure(clause.text.clone());
            self.note(failure, Some(clause.origin.clone()), &clause.parts);
        }
        if !self.tolerated.contains(&id) {
            return Err(Stop::Failed(id));
        }
        self.fuel = self.fuel.min(FUEL_AFTER_FAILURE);
        Ok(())
    }

    fn check(&mut self, id: ClauseId) -> Result<(), Stop> {
        let clause = &self.program[id];
        if self.watched.contains(&id) && !self.value(clause.condition).is_true() {
            if clause.sense == Sense::Recurring {
                self.seen.insert(id);
                return Ok(());
            }
            return self.fail(id);
        }
        Ok(())
    }

    fn call(&mut self, call: &Call) -> Result<(), Stop> {
        let recursive = self.active.contains(&call.callee);
        let locals = self.program[call.callee].locals.iter().filter(|_| recursive);
        let saved =
            locals.map(|&var| (var, read(self.program, &self.memory.values, var))).collect();
        let inputs = self.compute(&call.inputs);
        self.set_all(inputs);
        call.preconditions.iter().try_for_each(|&clause| self.check(clause))?;
        let depth = self.path.len();
        self.path.extend(call.instance.clone());
        self.enter(call.callee)?;
        self.path.truncate(depth);
        let outputs = self.compute(&call.outputs);
        self.set_all(saved);
        self.set_all(outputs);
        Ok(())
    }

    fn compute(&mut self, assignments: &[(Var, Term)]) -> Vec<(Var, Value)> {
        assignments.iter().map(|&(var, term)| (var, self.value(term))).collect()
    }

    fn set_all(&mut self, values: Vec<(Var, Value)>) {
        values.into_iter().for_each(|(var, value)| self.set(var, value));
    }

    /// Adds a step to the trace.
    pub fn note(&mut self, event: Event, origin: Option<Origin>, named: &[Named]) -> &mut Step {
        let values = self.shown(named);
        let time = read(self.program, &self.memory.values, self.program.clock).to_string();
        if let Event::Action(_) = event {
            self.trace.steps.pop_if(|last| last.event == event && last.values.is_empty());
        }
        let (path, takers, choices) = (self.path.clone(), vec![], vec![]);
        let mut step = Step { event, path, origin, time, values, takers, choices };
        if step.settles() || matches!(step.event, Event::Failure(_)) {
            step.choices = self.chosen().iter().map(|it| self.spelt(it)).collect();
            self.taken = self.chosen.len();
        }
        let at = self.trace.steps.len();
        self.trace.steps.push(step);
        &mut self.trace.steps[at]
    }

    /// The values of `named` now.
    pub fn shown(&mut self, named: &[Named]) -> Vec<Shown> {
        let show = |(name, data): &Named| Shown {
            name: name.clone(),
            value: self.show(data),
            arbitrary: data.leaves().into_iter().any(|leaf| self.is_arbitrary(leaf)),
        };
        named.iter().map(show).collect()
    }

    fn is_arbitrary(&self, term: Term) -> bool {
        let node = self.program.terms.node(term);
        match node.op {
            Op::Var(var) => self.memory.arbitrary.contains(&var),
            Op::SignedToInt | Op::UnsignedToInt | Op::Select => {
                self.is_arbitrary(node.operands()[0])
            }
            _ => false,
        }
    }

    fn show(&mut self, data: &Data) -> String {
        match data {
            Data::Scalar(term) => self.value(*term).to_string(),
            Data::Enum(term, names) => {
                let value = self.value(*term);
                let member = names.members.iter().find(|it| Some(&it.1) == value.signed().as_ref());
                member.map_or_else(|| value.to_string(), |(name, _)| name.clone())
            }
            Data::Array(elements) => {
                let shown: Vec<_> = elements.iter().map(|element| self.show(element)).collect();
                format!("[{}]", shown.join(", "))
            }
            Data::Record(fields) => {
                let show = |(name, data): &Named| format!("{name}: {}", self.show(data));
                format!("{{{}}}", fields.iter().map(show).collect::<Vec<_>>().join(", "))
            }
        }
    }
}

fn read(program: &Program, values: &FxHashMap<Var, Value>, var: Var) -> Value {
    let unset = || Value::zero(program.terms.variable(var).ty.sort());
    values.get(&var).cloned().unwrap_or_else(unset)
}
