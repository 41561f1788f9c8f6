//! A component that is no network, closed so that it can run.

use rustc_hash::{FxHashMap, FxHashSet};

use super::input::shown_variable;
use super::{Contract, Input};
use crate::program::{Block, ClauseId, Event, Named, ProcedureId, Program, Statement};
use crate::run::Choice;
use crate::term::Var;

/// A program whose calls have been resolved, and the ways to move it on.
pub struct Stage {
    /// The program.
    pub program: Program,
    /// Runs once.
    pub setup: ProcedureId,
    /// Its operations, or else its one step.
    pub entries: Vec<Entry>,
    /// What is monitored.
    pub contracts: Vec<Contract>,
    /// What the scheduler owes to an endless run.
    pub fairness: Vec<Contract>,
    /// The clause that fails once the scheduler has nothing to pick, if no watch says that.
    pub deadlock: Option<ClauseId>,
}

/// An operation, or the step of a running component.
pub struct Entry {
    /// The name of the operation; empty for a step.
    pub name: String,
    /// Chooses the inputs, and runs.
    pub procedure: ProcedureId,
    /// The choices that take that procedure to this operation.
    pub way: Vec<Choice>,
    /// What the operation requires.
    pub requires: Vec<ClauseId>,
    /// What the user can choose.
    pub inputs: Vec<Input>,
}

/// The blocks of `root`, and of all that it calls.
pub(super) fn blocks(program: &Program, root: ProcedureId) -> Vec<&Block> {
    let (mut pending, mut known, mut blocks) = (vec![root], FxHashSet::default(), vec![]);
    while let Some(procedure) = pending.pop() {
        let Some(graph) = program[procedure].body.as_ref().filter(|_| known.insert(procedure))
        else {
            continue;
        };
        blocks.extend(&graph.blocks);
        pending.extend(graph.statements().filter_map(|it| match it {
            Statement::Call(call) => Some(call.callee),
            _ => None,
        }));
    }
    blocks
}

impl Entry {
    /// The step `procedure`. Its inputs are the havocs that its ticks show.
    pub fn step(program: &Program, procedure: ProcedureId) -> Self {
        let blocks = blocks(program, procedure);
        let shown = blocks.iter().flat_map(|it| &it.statements).flat_map(|it| match it {
            Statement::Note(note) if note.event == Event::Tick => &note.values[..],
            _ => &[],
        });
        let inputs = Self::inputs(program, procedure, &Vec::from_iter(shown.cloned()));
        Self { name: String::new(), procedure, way: vec![], requires: vec![], inputs }
    }

    /// Those scalars of `shown` that havocs within `procedure` set, or that are named after one.
    pub fn inputs(program: &Program, procedure: ProcedureId, shown: &[Named]) -> Vec<Input> {
        let (terms, blocks) = (&program.terms, blocks(program, procedure));
        let havocs = blocks.iter().flat_map(|it| &it.statements).filter_map(|it| match it {
            Statement::Havoc(var) if !program.turns.contains_key(var) => Some(*var),
            _ => None,
        });
        let havocs: Vec<Var> = havocs.collect();
        let named: FxHashMap<_, _> =
            havocs.iter().map(|&it| (&terms.variable(it).name, it)).collect();
        let (havocs, mut taken) = (FxHashSet::from_iter(havocs.clone()), FxHashSet::default());
        let input = |scalar: Named| {
            let own = shown_variable(terms, scalar.1.leaves()[0]).map(|it| it.0);
            let copied = || named.get(&scalar.0).copied().filter(|_| scalar.0.contains('.'));
            let var = own.filter(|it| havocs.contains(it)).or_else(copied)?;
            taken.insert(var).then(|| Input::new(terms, var, &scalar))
        };
        shown.iter().flat_map(|it| it.1.scalars(&it.0)).filter_map(input).collect()
    }
}
