//! What every simulator can do.

use std::fmt;

use serde::Serialize;

use super::Input;
use super::attempt::Bench;
use crate::network::Blocked;
use crate::program::{ClauseId, Program};
use crate::run::{Choice, Trace};
use crate::term::Term;

/// Why the simulator has not done what was asked, as a sentence without a full stop.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal(pub String);

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// What the user wants of a step. Chance decides the rest.
#[derive(Clone, Debug, Default)]
pub struct Wish {
    /// The name of an interaction, an operation or a turn of the scheduler.
    pub action: Option<String>,
    /// Which of several interactions of that name is meant.
    pub position: Option<usize>,
    /// The values of some inputs, as the user writes them. Other names are passed over.
    pub inputs: Vec<(String, String)>,
    /// The values of some havocs.
    pub choices: Vec<Choice>,
}

/// Something that can happen next.
#[derive(Clone, Debug)]
pub struct Offer {
    /// The name of the action; empty for a tick of a design that has no scheduler.
    pub name: String,
    /// Who takes part, and where those go that have a choice; or what an operation requires.
    pub detail: String,
    /// What makes it happen.
    pub wish: Wish,
}

/// Whose fault it is if a contract is broken.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// An implementation promises it.
    Guarantee,
    /// A part assumes it, and the rest of the design must see to it.
    Obligation,
    /// It is assumed of the environment or of an abstract part, so free values are to meet it.
    Assumption,
}

/// A clause that is monitored.
#[derive(Clone, Debug)]
pub struct Contract {
    /// The clause.
    pub clause: ClauseId,
    /// The component or the operation that states it, where that is known.
    pub owner: String,
    /// Whose it is to keep.
    pub role: Role,
    /// For liveness, the fairness clauses that must all recur for it to demand anything.
    pub given: Vec<ClauseId>,
    /// For liveness, that no window is open, if the state after a step tells that.
    pub closed: Option<Term>,
}

/// How a contract stands. An index is that of a step of the trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    /// Nothing has broken it.
    Holding,
    /// Its window of liveness is open, or what it asks to be reachable has not been reached.
    Waiting,
    /// It has failed.
    Broken(usize),
    /// The run is the witness that it asks for.
    Reached(usize),
}

/// A contract in the current state.
#[derive(Clone, Copy, Debug)]
pub struct Monitor<'a> {
    /// What is monitored.
    pub contract: &'a Contract,
    /// How it stands.
    pub state: State,
}

/// A run of a component, and a position in it. A position counts actions, ticks or calls.
pub trait Play: Send {
    /// What it runs on.
    fn bench(&self) -> &Bench;

    /// The program, which has the clauses.
    fn program(&self) -> &Program {
        &self.bench().program
    }

    /// The whole run, with what lies ahead after going back.
    fn trace(&self) -> &Trace {
        &self.bench().trace
    }

    /// The last position.
    fn length(&self) -> usize {
        self.bench().history.len() - 1
    }

    /// The current position.
    fn position(&self) -> usize {
        self.bench().position
    }

    /// How many steps of the trace lead to `position`, which is at most the last.
    fn end_of(&self, position: usize) -> usize {
        self.bench().history[position].steps
    }

    /// Goes back or forth to `position`, or else to the last.
    fn go_to(&mut self, position: usize);
    /// Begins a new run, with these choices for as long as they last.
    fn restart(&mut self, choices: &[Choice]) -> Result<(), Refusal>;
    /// Takes a step, in place of all that lay ahead.
    fn take(&mut self, wish: &Wish) -> Result<(), Refusal>;
    /// What can happen next.
    fn offers(&mut self) -> Vec<Offer>;
    /// At most `most` interactions that cannot fire, with who blocks each.
    fn blockings(&self, most: usize) -> Vec<Blocked>;
    /// The inputs that a step can be given, each with the operation that has it, if any.
    fn inputs(&self) -> Vec<(&str, &Input)>;
    /// Every contract.
    fn monitors(&self) -> Vec<Monitor<'_>>;
    /// Whether the latest step has broken a contract.
    fn has_just_failed(&self) -> bool;
    /// Why nothing more can happen, if that is so.
    fn ending(&self) -> Option<String>;
    /// Lets no check but `goals` end the run, as in a counterexample; with `None`, any again.
    fn pursue(&mut self, goals: Option<&[ClauseId]>);
    /// Marks the steps from `position` on as repeating for ever, if they can, are fair, and break
    /// one of `goals`.
    fn close_loop(&mut self, position: usize, goals: &[ClauseId]);
}
