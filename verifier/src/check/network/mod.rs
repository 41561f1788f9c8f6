//! Evidence about a network. None of it needs the whole step.

mod bounds;
mod explore;
mod facts;
mod footprint;
mod frost;
mod graph;
mod home;
mod islands;
mod local;
mod net;
mod query;
mod runner;
mod shapes;
mod unread;
mod walk;

use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::network::{Meaning, Role};
use tenon_core::program::{ClauseId, Event, Program};
use tenon_core::run::{Interpreter, Step, Stop, Trace};
use tenon_core::simulate::Simulator;

use super::{Counterexample, Proof};
use crate::Fault;
use crate::claim::Linked;
pub use explore::explore;
pub use facts::{Fact, Facts};
pub use graph::{Decision, decide_by_graph};
pub use islands::live_island;
pub use local::{Lemmas, MOVE_BUDGET, local_invariants, sides};
pub use net::{Net, Share};
pub use query::{Marking, Query, Reply};
pub use runner::{Procedures, Run, Runner};
pub use shapes::Shape;
pub use walk::Walk;

/// A sentence names at most this many stuck parts.
const NAMED: usize = 8;

/// Accepts `run` if the interpreter, given it, breaks `goal` on the way or in its last state.
pub fn replay(
    program: &mut Program,
    linked: &Linked,
    run: &Run,
    goal: ClauseId,
    excluded: &[ClauseId],
) -> Result<Counterexample, Fault> {
    let (end, trace) = play(program, linked, run, Some(goal), excluded);
    super::broken(program, goal, end, trace)
}

/// How `run` ends and what it shows. Its last state is inspected if there is a `goal`.
fn play(
    program: &mut Program,
    linked: &Linked,
    run: &Run,
    goal: Option<ClauseId>,
    excluded: &[ClauseId],
) -> (Result<(), Stop>, Trace) {
    let (mut meaning, mut firings) =
        (Meaning::new(&linked.network, program, true), FxHashMap::default());
    let mut procedures = vec![meaning.set_up()];
    for &action in &run.actions {
        procedures.push(*firings.entry(action).or_insert_with(|| meaning.firing(action)));
    }
    procedures.extend(goal.map(|_| meaning.inspection()));
    let mut choices = run.choices.iter().cloned();
    let mut interpreter = Interpreter::new(program, |_: &_| choices.next());
    interpreter.watched.extend(goal);
    interpreter.excluded.extend(excluded);
    let end = procedures.into_iter().try_for_each(|procedure| interpreter.run(procedure));
    (end, interpreter.trace)
}

/// Ends `trace` with the failure of `goal`, which its last state has been found to break, perhaps
/// because the parts at the positions `stuck` never move again.
fn accuse(
    program: &Program,
    linked: &Linked,
    goal: ClauseId,
    mut trace: Trace,
    stuck: &[usize],
) -> Counterexample {
    trace.stuck = stuck.iter().map(|&it| linked.network.parts[it].name.clone()).collect();
    let mut text = program[goal].text.clone();
    if !stuck.is_empty() {
        let (named, more) = trace.stuck.split_at(NAMED.min(stuck.len()));
        let more =
            if more.is_empty() { String::new() } else { format!(" and {} more", more.len()) };
        text = format!("{text}, but {}{more} cannot", named.join(", "));
    }
    let time = trace.steps.last().map(|it| it.time.clone()).unwrap_or_default();
    let (event, origin) = (Event::Failure(text), Some(program[goal].origin.clone()));
    let (path, values, takers, choices) = Default::default();
    trace.steps.push(Step { event, path, origin, time, values, takers, choices });
    Counterexample(trace, None)
}

/// Makes a run of the whole step read as other runs of a network do: action after action.
pub fn by_actions(Counterexample(trace, _): &mut Counterexample) {
    trace.rounds.clear();
}

/// Adds to a run that ends in a deadlock who blocks each action; or each action of its stuck parts.
pub fn explain(program: &Program, linked: &Linked, Counterexample(trace, _): &mut Counterexample) {
    let (network, stuck) = (&linked.network, FxHashSet::from_iter(&trace.stuck));
    if let Ok(mut simulator) =
        Simulator::watching(program.clone(), network.clone(), FxHashSet::default(), 0)
        && simulator.follow(trace)
    {
        let is_stuck = |role: &Role| stuck.contains(&network.parts[role.part].name);
        let matters =
            |&it: &usize| stuck.is_empty() || network.actions[it].roles.iter().any(is_stuck);
        let actions = (0..network.actions.len()).filter(matters);
        trace.blocked = actions.filter_map(|it| simulator.blocked(it)).collect();
    }
}

/// A proof that rests on these clauses, and on all that the network's procedures rely on.
fn proof(linked: &Linked, given: Vec<ClauseId>) -> Proof {
    Proof { given, relied: linked.relied.clone(), on_essentials: true, strict: vec![] }
}
