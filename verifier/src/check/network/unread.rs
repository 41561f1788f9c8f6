//! Havocs whose value is never read, as that of a C variable which is declared and then assigned.
//! A search need not try their values.

use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::program::{Block, Exit, Graph, ProcedureId, Program, Statement};
use tenon_core::term::{Term, Var};

use super::Procedures;
use crate::reach::{self, Follow};

/// A graph, one of its blocks, and the position of a statement in that.
type Site<'a> = (&'a Graph, usize, usize);

/// What is known of the havocs of a network. It is found when it is first asked for.
pub struct Unread<'a> {
    program: &'a Program,
    roots: Vec<ProcedureId>,
    havocs: Option<FxHashMap<Var, Vec<Site<'a>>>>,
    known: FxHashMap<Var, bool>,
}

impl<'a> Unread<'a> {
    pub fn new(program: &'a Program, procedures: &Procedures) -> Self {
        let roots = [&procedures.firings[..], &[procedures.set_up]].concat();
        Self { program, roots, havocs: None, known: FxHashMap::default() }
    }

    /// Whether each havoc of `var` is followed, within its procedure, by an assignment before any use.
    pub fn has(&mut self, var: Var) -> bool {
        let program = self.program;
        let havocs = self.havocs.get_or_insert_with(|| havocs(program, &self.roots));
        *self.known.entry(var).or_insert_with(|| {
            havocs.get(&var).is_some_and(|all| all.iter().all(|&it| is_replaced(program, var, it)))
        })
    }
}

fn havocs<'a>(program: &'a Program, roots: &[ProcedureId]) -> FxHashMap<Var, Vec<Site<'a>>> {
    let bodies = roots.iter().flat_map(|&it| reach::body(program, it));
    let blocks = reach::blocks(program, bodies, Follow::All);
    let procedures = reach::distinct(reach::callees(&blocks).chain(roots.iter().copied()));
    let mut found = FxHashMap::<_, Vec<_>>::default();
    for graph in procedures.into_iter().flat_map(|it| &program[it].body) {
        for (number, block) in graph.blocks.iter().enumerate() {
            for (at, statement) in block.statements.iter().enumerate() {
                if let Statement::Havoc(var) = statement {
                    found.entry(*var).or_default().push((graph, number, at));
                }
            }
        }
    }
    found
}

fn is_replaced(program: &Program, var: Var, (graph, block, at): Site) -> bool {
    let mentions = |terms: Vec<Term>| program.terms.variables_in(terms).contains(&var);
    let (mut pending, mut seen) = (vec![(block, at + 1)], FxHashSet::default());
    'paths: while let Some((number, first)) = pending.pop() {
        let block = &graph.blocks[number];
        if mentions(invariants(program, block)) {
            return false;
        }
        for statement in &block.statements[first..] {
            if mentions(read_through(program, statement)) {
                return false;
            }
            if matches!(statement, Statement::Assign(all) if all.iter().any(|it| it.0 == var)) {
                continue 'paths;
            }
        }
        match block.exit {
            Exit::Return => return false,
            Exit::Branch(condition, ..) if mentions(vec![condition]) => return false,
            exit => {
                pending.extend(exit.successors().filter(|&it| seen.insert(it)).map(|it| (it.0, 0)))
            }
        }
    }
    true
}

/// What `statement` and all that it calls may evaluate.
fn read_through(program: &Program, statement: &Statement) -> Vec<Term> {
    let mut terms = read(program, statement);
    if let Statement::Call(call) = statement {
        for block in reach::blocks(program, reach::body(program, call.callee), Follow::All) {
            terms.extend(invariants(program, block));
            terms.extend(block.statements.iter().flat_map(|it| read(program, it)));
            if let Exit::Branch(condition, ..) = block.exit {
                terms.push(condition);
            }
        }
    }
    terms
}

fn invariants(program: &Program, block: &Block) -> Vec<Term> {
    block.invariants.iter().map(|&it| program[it].condition).collect()
}

fn read(program: &Program, statement: &Statement) -> Vec<Term> {
    match statement {
        Statement::Assign(all) => all.iter().map(|it| it.1).collect(),
        Statement::Assume(it) | Statement::Given(_, it) | Statement::Fair(_, it) => vec![*it],
        Statement::Check(clause) => vec![program[*clause].condition],
        Statement::Call(call) => {
            let passed = call.inputs.iter().chain(&call.outputs).map(|it| it.1);
            passed.chain(call.preconditions.iter().map(|&it| program[it].condition)).collect()
        }
        Statement::Havoc(_) | Statement::Rely(_) | Statement::Note(_) => vec![],
    }
}
