//! Statements, and the graph of blocks that holds them.

use serde::{Deserialize, Serialize};

use super::{ClauseId, Named, ProcedureId};
use crate::source::Origin;
use crate::term::{Term, Var};

/// What a step of a trace is.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Event {
    /// The run begins; the values are the state.
    Start,
    /// This operation is called; the values are its inputs.
    Call(String),
    /// This operation returns; the values are its outputs, then its state.
    Return(String),
    /// Control reaches a connector.
    Connector {
        /// Its name in the composite.
        name: String,
        /// The index of the child that it calls next, if any.
        child: Option<usize>,
    },
    /// A line of source has run; the values are what it set or tested.
    Line,
    /// A running component takes a step; the values are its signals.
    Tick,
    /// This action of a network fires; the values are the new state of its parts. A first note
    /// without values names it in case it fails, and gives way to the second.
    Action(String),
    /// This clause fails; the values are those of its subexpressions.
    Failure(String),
}

/// Something for a trace to show. It has no effect on the run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Note {
    /// What has happened.
    pub event: Event,
    /// Where.
    pub origin: Option<Origin>,
    /// The values to show.
    pub values: Vec<Named>,
    /// Who takes part in an action: each of these whose term is true.
    pub takers: Vec<(Term, Taker)>,
}

/// A part of a network that takes part in an action.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Taker {
    /// The name of the part.
    pub part: String,
    /// The port that it uses.
    pub port: String,
    /// The position of the move that it makes, among those that are not internal.
    pub made: usize,
}

/// A call. It copies in, runs the callee and copies out; an instance's state is copied both ways,
/// so a design is lowered once however many instances it has.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Call {
    /// What is called.
    pub callee: ProcedureId,
    /// The callee's variables, set all at once to these terms of the caller.
    pub inputs: Vec<(Var, Term)>,
    /// The caller's variables, set all at once to these terms at the callee's return.
    pub outputs: Vec<(Var, Term)>,
    /// The instance whose operation this is. Only such a call may be resolved to its contract.
    pub instance: Option<String>,
    /// Where the call is, if the user wrote it.
    pub origin: Option<Origin>,
    /// Checked once the inputs are set. Planning fills this in from the callee's `requires`.
    pub preconditions: Vec<ClauseId>,
}

impl Call {
    /// A call that passes nothing.
    pub fn plain(callee: ProcedureId) -> Self {
        let (inputs, outputs, preconditions) = (vec![], vec![], vec![]);
        Self { callee, inputs, outputs, instance: None, origin: None, preconditions }
    }
}

/// One step of a procedure.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Statement {
    /// Sets variables, all at once.
    Assign(Vec<(Var, Term)>),
    /// Gives a variable any value of its type.
    Havoc(Var),
    /// Discards the runs in which the term is false.
    Assume(Term),
    /// Assumes the term on the strength of a clause, so a proof that uses it rests on that clause.
    Given(ClauseId, Term),
    /// On the strength of a clause, an endless run is fair only if the term is true here in
    /// endlessly many steps. A clause has one such condition, however often it is stated.
    Fair(ClauseId, Term),
    /// Makes every later check rest on a clause.
    Rely(ClauseId),
    /// Checks a clause. The run goes on either way.
    Check(ClauseId),
    /// Calls a procedure.
    Call(Box<Call>),
    /// Adds a step to the trace.
    Note(Box<Note>),
}

/// A handle to a [`Block`] of one graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BlockId(pub usize);

/// How a block ends.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub enum Exit {
    /// Goes on at a block.
    Goto(BlockId),
    /// Goes on at the first block if the term is true, and otherwise at the second.
    Branch(Term, BlockId, BlockId),
    /// Goes back to the caller.
    #[default]
    Return,
    /// Ends the whole run.
    Halt,
}

impl Exit {
    /// Goes to `new` wherever it went to `old`.
    pub fn redirect(&mut self, old: BlockId, new: BlockId) {
        let swap = |target: BlockId| if target == old { new } else { target };
        *self = match *self {
            Self::Goto(next) => Self::Goto(swap(next)),
            Self::Branch(test, then, otherwise) => Self::Branch(test, swap(then), swap(otherwise)),
            other => other,
        };
    }

    /// The blocks that may come next.
    pub fn successors(self) -> impl Iterator<Item = BlockId> {
        match self {
            Self::Goto(next) => [Some(next), None],
            Self::Branch(_, then, otherwise) => [Some(then), Some(otherwise)],
            Self::Return | Self::Halt => [None, None],
        }
        .into_iter()
        .flatten()
    }
}

/// Statements that run in order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Block {
    /// At the head of a loop: what holds whenever control gets here. A proof then uses these in
    /// place of unwinding the loop.
    pub invariants: Vec<ClauseId>,
    /// The statements.
    pub statements: Vec<Statement>,
    /// What follows them.
    pub exit: Exit,
}

/// A control-flow graph of any shape. It starts at [`Graph::ENTRY`].
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Graph {
    /// The blocks; there is at least one.
    pub blocks: Vec<Block>,
}

impl Graph {
    /// The block that runs first.
    pub const ENTRY: BlockId = BlockId(0);

    /// A graph without branches.
    pub fn straight(statements: Vec<Statement>) -> Self {
        Self { blocks: vec![Block { statements, ..Block::default() }] }
    }

    /// Runs `statements` first, and once, even if the entry block heads a loop.
    pub fn prepend(&mut self, statements: Vec<Statement>) {
        let moved = BlockId(self.blocks.len());
        self.blocks.iter_mut().for_each(|block| block.exit.redirect(Self::ENTRY, moved));
        self.blocks.push(Block { invariants: vec![], statements, exit: Exit::Goto(moved) });
        self.blocks.swap(Self::ENTRY.0, moved.0);
    }

    /// Every statement, block by block.
    pub fn statements(&self) -> impl Iterator<Item = &Statement> {
        self.blocks.iter().flat_map(|block| &block.statements)
    }
}
