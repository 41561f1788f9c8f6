//! Writes a graph from top to bottom.

use super::{Block, BlockId, Call, Event, Exit, Graph, Named, Note, Statement};
use crate::source::Origin;
use crate::term::{Term, Var};

/// A graph under construction, with a current block. A block that is never finished returns.
#[derive(Debug)]
pub struct Builder {
    /// The graph so far.
    pub graph: Graph,
    /// The block that statements go to.
    pub current: BlockId,
}

impl Default for Builder {
    fn default() -> Self {
        Self { graph: Graph::straight(vec![]), current: Graph::ENTRY }
    }
}

impl Builder {
    /// Adds an empty block, and stays in the current one.
    pub fn block(&mut self) -> BlockId {
        self.graph.blocks.push(Block::default());
        BlockId(self.graph.blocks.len() - 1)
    }

    /// Adds a statement to the current block.
    pub fn push(&mut self, statement: Statement) {
        self.graph.blocks[self.current.0].statements.push(statement);
    }

    /// Adds an assignment to one variable.
    pub fn assign(&mut self, var: Var, value: Term) {
        self.push(Statement::Assign(vec![(var, value)]));
    }

    /// Adds a call.
    pub fn call(&mut self, call: Call) {
        self.push(Statement::Call(Box::new(call)));
    }

    /// Adds a step for traces.
    pub fn note(&mut self, event: Event, origin: Option<Origin>, values: Vec<Named>) {
        self.push(Statement::Note(Box::new(Note { event, origin, values, takers: vec![] })));
    }

    /// Ends the current block with `exit`, and goes on writing in `next`.
    pub fn finish(&mut self, exit: Exit, next: BlockId) {
        self.graph.blocks[self.current.0].exit = exit;
        self.current = next;
    }

    /// Runs on into `next`, and goes on writing there.
    pub fn enter(&mut self, next: BlockId) {
        self.finish(Exit::Goto(next), next);
    }

    /// Goes on writing where `condition` holds; returns the block for where it does not.
    pub fn branch(&mut self, condition: Term) -> BlockId {
        let (then, otherwise) = (self.block(), self.block());
        self.finish(Exit::Branch(condition, then, otherwise), then);
        otherwise
    }
}
