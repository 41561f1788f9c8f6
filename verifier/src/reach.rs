//! What a piece of a program can reach through its calls.

use rustc_hash::FxHashSet;
use tenon_core::program::{Block, ClauseId, ProcedureId, Program, Standing, Statement};
use tenon_core::term::Var;

/// Which calls to follow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Follow {
    /// Only those within one component.
    Own,
    /// Those of instances too.
    All,
}

/// The blocks of `procedure`, if it has a body.
pub fn body(program: &Program, procedure: ProcedureId) -> impl Iterator<Item = &Block> {
    program[procedure].body.iter().flat_map(|graph| &graph.blocks)
}

/// `roots`, then the blocks of each procedure that they call, directly or not.
pub fn blocks<'a>(
    program: &'a Program,
    roots: impl IntoIterator<Item = &'a Block>,
    follow: Follow,
) -> Vec<&'a Block> {
    let mut blocks: Vec<_> = roots.into_iter().collect();
    let mut seen = FxHashSet::default();
    let mut next = 0;
    while let Some(block) = blocks.get(next) {
        for statement in &block.statements {
            if let Statement::Call(call) = statement
                && (follow == Follow::All || call.instance.is_none())
                && seen.insert(call.callee)
            {
                blocks.extend(body(program, call.callee));
            }
        }
        next += 1;
    }
    blocks
}

/// The clauses that `blocks` check, each once.
pub fn checks(blocks: &[&Block]) -> Vec<ClauseId> {
    let mut clauses = vec![];
    for block in blocks {
        clauses.extend(&block.invariants);
        for statement in &block.statements {
            match statement {
                Statement::Check(clause) => clauses.push(*clause),
                Statement::Call(call) => clauses.extend(&call.preconditions),
                _ => {}
            }
        }
    }
    distinct(clauses)
}

/// The clauses on which everything after `blocks` rests, each once.
pub fn supports(program: &Program, blocks: &[&Block]) -> Vec<ClauseId> {
    let essential =
        checks(blocks).into_iter().filter(|&it| program[it].standing == Standing::Essential);
    let relied = statements(blocks).filter_map(|statement| match statement {
        Statement::Rely(clause) => Some(*clause),
        _ => None,
    });
    distinct(essential.chain(relied))
}

/// The clauses that `blocks` assume or rely on, each once.
pub fn premises(program: &Program, blocks: &[&Block]) -> Vec<ClauseId> {
    distinct(given(blocks).into_iter().chain(supports(program, blocks)))
}

/// The clauses that `blocks` assume, each once.
pub fn given(blocks: &[&Block]) -> Vec<ClauseId> {
    distinct(statements(blocks).filter_map(|statement| match statement {
        Statement::Given(clause, _) | Statement::Fair(clause, _) => Some(*clause),
        _ => None,
    }))
}

/// The variables that `blocks` may change, each once.
pub fn written(blocks: &[&Block]) -> Vec<Var> {
    let mut written = vec![];
    for statement in statements(blocks) {
        match statement {
            Statement::Assign(assignments) => written.extend(assignments.iter().map(|it| it.0)),
            Statement::Havoc(var) => written.push(*var),
            Statement::Call(call) => {
                written.extend(call.inputs.iter().chain(&call.outputs).map(|it| it.0))
            }
            _ => {}
        }
    }
    distinct(written)
}

/// The statements of `blocks`.
pub fn statements<'a>(blocks: &[&'a Block]) -> impl Iterator<Item = &'a Statement> {
    blocks.iter().flat_map(|block| &block.statements)
}

/// `items` without repetitions, in order.
pub fn distinct<T: Copy + Eq + std::hash::Hash>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut seen = FxHashSet::default();
    items.into_iter().filter(|&item| seen.insert(item)).collect()
}

/// Every variable that `roots` or the procedures that they call may change, each once.
pub fn written_by(program: &Program, roots: &[ProcedureId]) -> Vec<Var> {
    written(&blocks(program, roots.iter().flat_map(|&it| body(program, it)), Follow::All))
}

/// What `blocks` call.
pub fn callees(blocks: &[&Block]) -> impl Iterator<Item = ProcedureId> {
    statements(blocks).filter_map(|statement| match statement {
        Statement::Call(call) => Some(call.callee),
        _ => None,
    })
}
