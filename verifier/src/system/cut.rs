//! A harness that runs once, as one that repeats: each step runs from one loop head to the next.
//! Both meet the same havocs and checks in the same order.

use rustc_hash::FxHashMap;
use tenon_core::program::{
    Block, BlockId, Builder, Call, Exit, Graph, Procedure, ProcedureId, Program, Region, Statement,
};
use tenon_core::source::MAX_NESTING;
use tenon_core::term::{Term, Type};

use crate::claim::Harness;

/// Beyond this many blocks and loops, with all calls inlined, the cut is given up.
const MOST_BLOCKS: usize = 200_000;
const MOST_HEADS: usize = 500;

/// `harness` cut at its loop heads, unless it has no loop, or recursion.
pub fn cut_at_loops(program: &mut Program, harness: Harness) -> Option<Harness> {
    let mut inliner = Inliner { program, loops: FxHashMap::default(), body: Builder::default() };
    inliner.call(&Call::plain(harness.setup), 0)?;
    inliner.call(&Call::plain(harness.step), 0)?;
    let mut body = inliner.body;
    let (start, dispatch) = (body.block(), body.block());
    body.finish(Exit::Halt, start);
    let mut heads = vec![];
    loop_heads(&body.graph.regions(), &mut heads);
    if heads.is_empty() || heads.len() > MOST_HEADS {
        return None;
    }

    let terms = &mut program.terms;
    let begun = terms.declare("begun", Type::BOOL);
    let flags: Vec<_> = heads.iter().map(|_| terms.declare("at", Type::BOOL)).collect();
    let only = |marked: usize| {
        let flags = flags
            .iter()
            .enumerate()
            .map(|(at, &flag)| (flag, if at == marked { Term::TRUE } else { Term::FALSE }));
        Statement::Assign(flags.chain([(begun, Term::TRUE)]).collect())
    };
    for (at, &head) in heads.iter().enumerate() {
        let pause = body.block();
        body.graph.blocks.iter_mut().for_each(|block| block.exit.redirect(head, pause));
        body.graph.blocks[pause.0].statements.push(only(at));
    }
    // The entry has only what comes before the first inlined body, so no edge leads to it.
    body.graph.blocks[start.0] = std::mem::take(&mut body.graph.blocks[Graph::ENTRY.0]);
    body.current = Graph::ENTRY;
    body.finish(Exit::Branch(terms.var(begun), dispatch, start), dispatch);
    for (&head, &flag) in heads.iter().zip(&flags) {
        let next = body.block();
        body.finish(Exit::Branch(terms.var(flag), head, next), next);
    }
    body.finish(Exit::Halt, dispatch);
    let setup = program.add_procedure(Procedure::with_body("setup", Graph::straight(vec![])));
    let step = program.add_procedure(Procedure::with_body("step", body.graph));
    Some(Harness { setup, step, repeats: true })
}

fn loop_heads(regions: &[Region], heads: &mut Vec<BlockId>) {
    for region in regions {
        if let Region::Loop(head, rest) = region {
            heads.push(*head);
            loop_heads(rest, heads);
        }
    }
}

/// Writes the procedures that have loops into one graph.
struct Inliner<'a> {
    program: &'a Program,
    /// Whether a procedure or any that it calls has a loop; `None` while that is being found out.
    loops: FxHashMap<ProcedureId, Option<bool>>,
    body: Builder,
}

impl Inliner<'_> {
    fn has_loops(&mut self, procedure: ProcedureId, depth: usize) -> Option<bool> {
        if let Some(&known) = self.loops.get(&procedure) {
            return known;
        }
        self.loops.insert(procedure, None);
        let graph = self.program[procedure].body.as_ref().filter(|_| depth < MAX_NESTING)?;
        let mut found = graph.regions().iter().any(|region| matches!(region, Region::Loop(..)));
        for statement in graph.statements() {
            if let Statement::Call(call) = statement {
                found |= self.has_loops(call.callee, depth + 1)?;
            }
        }
        self.loops.insert(procedure, Some(found));
        Some(found)
    }

    fn call(&mut self, call: &Call, depth: usize) -> Option<()> {
        if !self.has_loops(call.callee, depth)? {
            self.body.call(call.clone());
            return Some(());
        }
        let graph = self.program[call.callee]
            .body
            .as_ref()
            .filter(|_| self.body.graph.blocks.len() < MOST_BLOCKS)?;
        self.body.push(Statement::Assign(call.inputs.clone()));
        call.preconditions.iter().for_each(|&clause| self.body.push(Statement::Check(clause)));
        let copies: Vec<_> = graph.blocks.iter().map(|_| self.body.block()).collect();
        let after = self.body.block();
        self.body.enter(copies[Graph::ENTRY.0]);
        for (Block { invariants, statements, exit }, &copy) in graph.blocks.iter().zip(&copies) {
            self.body.current = copy;
            invariants.iter().for_each(|&clause| self.body.push(Statement::Check(clause)));
            for statement in statements {
                match statement {
                    Statement::Call(inner) => self.call(inner, depth + 1)?,
                    Statement::Note(_) => {}
                    other => self.body.push(other.clone()),
                }
            }
            let exit = match *exit {
                Exit::Goto(next) => Exit::Goto(copies[next.0]),
                Exit::Branch(test, a, b) => Exit::Branch(test, copies[a.0], copies[b.0]),
                Exit::Return => Exit::Goto(after),
                Exit::Halt => Exit::Halt,
            };
            self.body.finish(exit, after);
        }
        self.body.push(Statement::Assign(call.outputs.clone()));
        Some(())
    }
}
