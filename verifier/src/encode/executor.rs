//! The symbolic executor: it runs all paths at once, and merges them where they join.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::program::{
    BlockId, Call, ClauseId, Exit, Graph, ProcedureId, Program, Region, Standing, Statement,
};
use tenon_core::source::MAX_NESTING;
use tenon_core::term::{Domain, Op, Term, Terms, Value, Var, Walker};

use super::paths::{Paths, State};
use super::{Depth, Happening, Unrolling};
use crate::claim::Harness;

/// A round in which no path leaves the loop counts as this fraction of one.
const CHEAP_ROUNDS: u64 = 32;

/// What to unroll.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    /// The program.
    pub program: &'a Program,
    /// What runs.
    pub harness: Harness,
    /// The clauses whose violations are recorded.
    pub goals: &'a [ClauseId],
    /// The clauses that are not to be assumed.
    pub excluded: &'a [ClauseId],
    /// Terms of the program whose values at the end are wanted.
    pub results: &'a [Term],
}

/// Unrolls `subject` into `terms`.
pub fn unroll(subject: &Subject<'_>, depth: Depth, terms: &mut Terms) -> Unrolling {
    let Harness { setup, step, .. } = subject.harness;
    let procedures = [setup].into_iter().chain((0..depth.steps).map(|_| step));
    execute(subject, procedures, &[], depth, terms)
}

/// Runs `procedures` of `subject` in turn, from a state in which `start` gives values.
pub fn execute(
    subject: &Subject<'_>,
    procedures: impl IntoIterator<Item = ProcedureId>,
    start: &[(Var, Term)],
    depth: Depth,
    terms: &mut Terms,
) -> Unrolling {
    let program = subject.program;
    let mut executor = Executor {
        program,
        terms,
        depth,
        goals: subject.goals.iter().copied().collect(),
        excluded: subject.excluded.iter().copied().collect(),
        paths: Paths::new(program.terms.variable_count()),
        walker: Walker::default(),
        regions: FxHashMap::default(),
        active: vec![],
        used: FxHashSet::default(),
        executed: 0,
        unrolling: Unrolling::default(),
    };
    let mut state = State::default();
    executor.set_all(&mut state, start.to_vec());
    let end = procedures.into_iter().try_fold(state, |state, it| executor.run(it, state));
    executor.unrolling.state = (start.iter())
        .map(|&(var, first)| {
            end.as_ref().and_then(|it| executor.paths.get(it, var)).unwrap_or(first)
        })
        .collect();
    if let Some(state) = end {
        executor.unrolling.finished = Some(executor.paths.formula(state.guard));
        executor.unrolling.results = executor.values(&state, subject.results.iter().copied());
    }
    executor.unrolling
}

struct Executor<'a> {
    program: &'a Program,
    terms: &'a mut Terms,
    depth: Depth,
    goals: FxHashSet<ClauseId>,
    excluded: FxHashSet<ClauseId>,
    paths: Paths,
    walker: Walker<Term>,
    regions: FxHashMap<ProcedureId, Rc<[Region]>>,
    active: Vec<ProcedureId>,
    /// The premises met so far, and whether each was relied on rather than assumed.
    used: FxHashSet<(ClauseId, bool)>,
    executed: u64,
    unrolling: Unrolling,
}

/// One activation of a procedure.
struct Frame<'a> {
    graph: &'a Graph,
    /// The states that wait at each block.
    waiting: Vec<Vec<State>>,
    returned: Vec<State>,
}

impl<'a> Executor<'a> {
    fn run(&mut self, procedure: ProcedureId, state: State) -> Option<State> {
        let level = self.active.iter().filter(|&&active| active == procedure).count();
        let too_deep = self.active.len() > 4 * MAX_NESTING;
        let Some(graph) = &self.program[procedure].body else { return self.cut_off(&state) };
        if level > self.depth.rounds as usize || (level > 0 && self.is_exhausted()) || too_deep {
            self.unrolling.exhausted |= too_deep;
            return self.cut_off(&state);
        }
        let regions =
            self.regions.entry(procedure).or_insert_with(|| graph.regions().into()).clone();
        let mut frame =
            Frame { graph, waiting: vec![vec![]; graph.blocks.len()], returned: vec![] };
        frame.waiting[Graph::ENTRY.0].push(state);
        self.active.push(procedure);
        self.run_regions(&mut frame, &regions);
        self.active.pop();
        self.paths.merge(self.terms, frame.returned)
    }

    fn run_regions(&mut self, frame: &mut Frame<'a>, regions: &[Region]) {
        for region in regions {
            match region {
                Region::Block(block) => {
                    if let Some(state) = self.arrivals(frame, *block) {
                        self.run_block(frame, *block, state);
                    }
                }
                Region::Loop(head, rest) => self.run_loop(frame, *head, rest),
            }
        }
    }

    fn run_loop(&mut self, frame: &mut Frame<'a>, head: BlockId, rest: &[Region]) {
        let mut allowance = u64::from(self.depth.rounds) * CHEAP_ROUNDS;
        let mut entering = self.arrivals(frame, head);
        loop {
            let before = (entering.as_ref().map(|state| state.guard), self.growth());
            if let Some(state) = entering {
                self.run_block(frame, head, state);
            }
            // A jump into the middle of a loop waits there, even if nothing waits at its head.
            self.run_regions(frame, rest);
            let Some(state) = self.arrivals(frame, head) else { return };
            let cost = match before {
                (guard, _) if guard != Some(state.guard) => CHEAP_ROUNDS,
                (_, growth) => u64::from(growth != self.growth()),
            };
            if cost > allowance || self.is_exhausted() {
                self.cut_off(&state);
                return;
            }
            allowance -= cost;
            entering = Some(state);
        }
    }

    fn growth(&self) -> usize {
        self.unrolling.happenings.len() + self.unrolling.choices.len()
    }

    fn is_exhausted(&mut self) -> bool {
        self.unrolling.exhausted |= self.executed > self.depth.statements;
        self.executed > self.depth.statements
    }

    fn cut_off(&mut self, state: &State) -> Option<State> {
        self.unrolling.happenings.push(Happening::Cutoff(self.paths.formula(state.guard)));
        None
    }

    fn arrivals(&mut self, frame: &mut Frame<'a>, block: BlockId) -> Option<State> {
        self.paths.merge(self.terms, std::mem::take(&mut frame.waiting[block.0]))
    }

    fn run_block(&mut self, frame: &mut Frame<'a>, block: BlockId, state: State) {
        let block = &frame.graph.blocks[block.0];
        self.executed += 1 + block.statements.len() as u64;
        block.invariants.iter().for_each(|&clause| self.check(&state, clause));
        let after = block.statements.iter().try_fold(state, |state, it| self.execute(state, it));
        let Some(state) = after else { return };
        match block.exit {
            Exit::Goto(next) => frame.waiting[next.0].push(state),
            Exit::Branch(condition, then, otherwise) => {
                let holds = self.value(&state, condition);
                let fails = self.terms.not(holds);
                let guards =
                    [holds, fails].map(|it| self.paths.restrict(self.terms, state.guard, it));
                let taken = guards
                    .into_iter()
                    .zip([then, otherwise])
                    .filter_map(|(guard, next)| Some((guard?, next)));
                let copies = std::iter::repeat_n(state, guards.iter().flatten().count());
                for (mut state, (guard, next)) in copies.zip(taken) {
                    state.guard = guard;
                    frame.waiting[next.0].push(state);
                }
            }
            Exit::Return => frame.returned.push(state),
            Exit::Halt => {}
        }
    }

    fn execute(&mut self, mut state: State, statement: &Statement) -> Option<State> {
        match statement {
            Statement::Assign(assignments) => {
                let values = self.compute(&state, assignments);
                self.set_all(&mut state, values);
            }
            Statement::Havoc(var) => {
                let variable = self.program.terms.variable(*var);
                let choice = self.terms.declare(&variable.name, variable.ty.clone());
                self.unrolling.choices.push((self.paths.formula(state.guard), choice));
                let value = self.terms.var(choice);
                self.paths.set(self.terms, &mut state, *var, value);
            }
            Statement::Assume(condition) => return self.assume(state, *condition),
            Statement::Given(clause, _) if self.excluded.contains(clause) => {}
            Statement::Given(clause, condition) => {
                self.give(*clause);
                return self.assume(state, *condition);
            }
            Statement::Fair(clause, _) if self.excluded.contains(clause) => {}
            Statement::Fair(clause, condition) => {
                self.give(*clause);
                let holds = self.value(&state, *condition);
                let met = self.terms.and(self.paths.formula(state.guard), holds);
                self.unrolling.happenings.push(Happening::Fairness(*clause, met));
            }
            Statement::Rely(clause) => self.rely(*clause),
            Statement::Check(clause) => self.check(&state, *clause),
            Statement::Call(call) => return self.call(state, call),
            Statement::Note(_) => {}
        }
        Some(state)
    }

    fn assume(&mut self, state: State, condition: Term) -> Option<State> {
        let condition = self.value(&state, condition);
        let assumption = self.terms.implies(self.paths.formula(state.guard), condition);
        if assumption != Term::TRUE {
            self.unrolling.happenings.push(Happening::Assumption(assumption));
        }
        (condition != Term::FALSE).then_some(state)
    }

    fn give(&mut self, clause: ClauseId) {
        if self.used.insert((clause, false)) {
            self.unrolling.given.push(clause);
        }
    }

    fn rely(&mut self, clause: ClauseId) {
        if self.used.insert((clause, true)) {
            self.unrolling.relied.push(clause);
        }
    }

    fn check(&mut self, state: &State, id: ClauseId) {
        let clause = &self.program[id];
        if self.goals.contains(&id) {
            let holds = self.value(state, clause.condition);
            let fails = self.terms.not(holds);
            let violation = self.terms.and(self.paths.formula(state.guard), fails);
            if violation != Term::FALSE {
                self.unrolling.happenings.push(Happening::Violation(id, violation));
            }
            let used = (self.unrolling.given.len(), self.unrolling.relied.len());
            self.unrolling.used_by.insert(id, used);
        }
        if clause.standing == Standing::Essential {
            self.rely(id);
        }
    }

    fn call(&mut self, mut state: State, call: &Call) -> Option<State> {
        let recursive = self.active.contains(&call.callee);
        let locals = self.program[call.callee].locals.iter().filter(|_| recursive);
        let saved: Vec<_> = locals.map(|&var| (var, self.reader(&state).variable(var))).collect();
        let inputs = self.compute(&state, &call.inputs);
        self.set_all(&mut state, inputs);
        call.preconditions.iter().for_each(|&clause| self.check(&state, clause));
        let mut state = self.run(call.callee, state)?;
        let outputs = self.compute(&state, &call.outputs);
        self.set_all(&mut state, saved);
        self.set_all(&mut state, outputs);
        Some(state)
    }

    fn set_all(&mut self, state: &mut State, values: Vec<(Var, Term)>) {
        values.into_iter().for_each(|(var, value)| self.paths.set(self.terms, state, var, value));
    }

    fn compute(&mut self, state: &State, assignments: &[(Var, Term)]) -> Vec<(Var, Term)> {
        let values = self.values(state, assignments.iter().map(|&(_, term)| term));
        assignments.iter().map(|&(var, _)| var).zip(values).collect()
    }

    fn value(&mut self, state: &State, term: Term) -> Term {
        self.values(state, [term])[0]
    }

    fn values(&mut self, state: &State, of: impl IntoIterator<Item = Term>) -> Vec<Term> {
        let source = &self.program.terms;
        let mut reader = Reader { source, terms: self.terms, paths: &self.paths, state };
        self.walker.forget();
        of.into_iter().map(|term| self.walker.walk(source, term, &mut reader)).collect()
    }

    fn reader<'b>(&'b mut self, state: &'b State) -> Reader<'b> {
        Reader { source: &self.program.terms, terms: self.terms, paths: &self.paths, state }
    }
}

/// Reads the program's terms in a symbolic state.
struct Reader<'a> {
    source: &'a Terms,
    terms: &'a mut Terms,
    paths: &'a Paths,
    state: &'a State,
}

impl Domain for Reader<'_> {
    type Item = Term;

    fn constant(&mut self, value: &Value) -> Term {
        self.terms.constant(value.clone())
    }

    fn variable(&mut self, var: Var) -> Term {
        let unset = || self.terms.zero(self.source.variable(var).ty.sort());
        self.paths.get(self.state, var).unwrap_or_else(unset)
    }

    fn apply(&mut self, op: Op, operands: &[&Term]) -> Term {
        let mut copies = [Term::FALSE; 3];
        copies.iter_mut().zip(operands).for_each(|(copy, operand)| *copy = **operand);
        self.terms.apply(op, &copies[..operands.len()])
    }

    fn truth(&self, item: &Term) -> Option<bool> {
        self.terms.value(*item).map(Value::is_true)
    }
}
