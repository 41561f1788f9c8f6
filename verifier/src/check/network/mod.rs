//! Evidence about a network. None of it needs the whole step.

mod bounds;
mod explore;
mod facts;
mod footprint;
mod islands;
mod local;
mod net;
mod query;
mod runner;
mod shapes;

use rustc_hash::FxHashMap;
use tenon_core::network::Meaning;
use tenon_core::program::{ClauseId, Program};
use tenon_core::run::Interpreter;
use tenon_core::simulate::Simulator;

use super::{Counterexample, Proof};
use crate::Fault;
use crate::claim::Linked;
pub use explore::explore;
pub use facts::{Fact, Facts};
pub use islands::live_island;
pub use local::{Lemmas, MOVE_BUDGET, local_invariants};
pub use net::{Net, Share};
pub use query::{Marking, Query, Reply};
pub use runner::{Procedures, Run, Runner};
pub use shapes::Shape;

/// Accepts `run` if the interpreter, given it, breaks `goal` on the way or in its last state.
pub fn replay(
    program: &mut Program,
    linked: &Linked,
    run: &Run,
    goal: ClauseId,
    excluded: &[ClauseId],
) -> Result<Counterexample, Fault> {
    let (mut meaning, mut firings) =
        (Meaning::new(&linked.network, program, true), FxHashMap::default());
    let mut procedures = vec![meaning.set_up()];
    for &action in &run.actions {
        procedures.push(*firings.entry(action).or_insert_with(|| meaning.firing(action)));
    }
    procedures.push(meaning.inspection());
    let mut choices = run.choices.iter().cloned();
    let mut interpreter = Interpreter::new(program, |_: &_| choices.next());
    interpreter.watched.insert(goal);
    interpreter.excluded.extend(excluded);
    let end = procedures.into_iter().try_for_each(|procedure| interpreter.run(procedure));
    super::broken(program, goal, end, interpreter.trace)
}

/// Adds to a run that ends in a deadlock who blocks each action.
pub fn explain(program: &Program, linked: &Linked, Counterexample(trace): &mut Counterexample) {
    if let Ok(mut simulator) = Simulator::new(program.clone(), linked.network.clone(), 0)
        && simulator.follow(trace, usize::MAX).is_ok()
    {
        trace.blocked.clone_from(&simulator.trace().blocked);
    }
}

/// A proof that rests on these clauses, and on all that the network's procedures rely on.
fn proof(linked: &Linked, given: Vec<ClauseId>) -> Proof {
    Proof { given, relied: linked.relied.clone() }
}
