//! What only the graph of the states decides: that each part can always move again, and that no
//! state can only loop to itself.

use num_bigint::BigUint;
use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashSet;
use tenon_core::program::{ClauseId, Program};
use tenon_core::term::{Term, Var};

use super::explore::{Explorer, proof_by_search};
use super::footprint::cone;
use super::{Procedures, Run, accuse, play};
use crate::Fault;
use crate::check::{Counterexample, Proof};
use crate::claim::Linked;
use crate::solver::Work;

/// The answer about a goal.
pub enum Decision {
    /// It holds.
    Holds(Proof),
    /// It fails at the end of this run.
    Fails(Counterexample),
    /// The work ran out, or some choice has too many values.
    Open,
}

/// What is known of a state.
#[derive(Clone, Default)]
struct Node {
    /// A bit for each part that can take part in an action.
    movers: BigUint,
    /// Whether all its successors are known.
    is_closed: bool,
}

/// Decides `goal`, which is the progress clause or the strict deadlock clause. `state` are all the
/// variables that the network may change.
pub fn decide_by_graph(
    program: &mut Program,
    (linked, state): (&Linked, &[Var]),
    (goal, excluded): (ClauseId, &[ClauseId]),
    allowance: Work,
) -> Result<Decision, Fault> {
    let network = &linked.network;
    let compared = if goal == network.deadlock { &linked.lasting[..] } else { &[] };
    let relevant = cone(program, network, compared);
    let mut ready = |role| {
        let moves: Vec<_> = network.moves(role).map(|it| it.enabled(&mut program.terms)).collect();
        (role.part, program.terms.any(moves))
    };
    let roles: Vec<Vec<_>> =
        network.actions.iter().map(|it| it.roles.iter().map(&mut ready).collect()).collect();
    let procedures = Procedures::new(program, network);
    let mut explorer =
        Explorer::new(program, &procedures, (state, &relevant), (&[goal], excluded), allowance);
    let has_all_starts = explorer.is_complete && !explorer.runner.is_spent();
    let graph = graph(&mut explorer, &procedures, &roles);
    let culprit = if goal == network.deadlock {
        let lasting: FxHashSet<_> = compared.iter().collect();
        let lasting: Vec<_> = explorer.variables.iter().map(|it| lasting.contains(it)).collect();
        still(&graph, &explorer, &lasting).map(|it| (it, vec![]))
    } else {
        stuck(&graph, network.parts.len())
    };
    let Some((at, parts)) = culprit else {
        let is_whole = has_all_starts && graph.node_weights().all(|it| it.is_closed);
        let proof = is_whole.then(|| proof_by_search(linked, excluded));
        return Ok(proof.map_or(Decision::Open, Decision::Holds));
    };
    let run: Run = explorer.run_to(&explorer.states[at.index()]);
    match play(program, linked, &run, None, excluded) {
        (Ok(()), trace) => Ok(Decision::Fails(accuse(program, linked, goal, trace, &parts))),
        (Err(stop), _) => Err(Fault(format!("a run of a network failed its replay: {stop:?}"))),
    }
}

/// Expands the states for as long as the work lasts. `roles` has, for each action, its parts with
/// where each is ready.
fn graph(
    explorer: &mut Explorer<'_>,
    procedures: &Procedures,
    roles: &[Vec<(usize, Term)>],
) -> DiGraph<Node, ()> {
    let (mut graph, mut at) = (DiGraph::<Node, ()>::new(), 0);
    let grow = |graph: &mut DiGraph<Node, ()>, count| {
        (graph.node_count()..count).for_each(|_| _ = graph.add_node(Node::default()));
    };
    grow(&mut graph, explorer.states.len());
    while let Some((state, _)) = explorer.states.get_index(at)
        && !explorer.runner.is_spent()
    {
        let (state, mut movers, mut next) = (state.clone(), BigUint::ZERO, vec![]);
        explorer.load(&state);
        let enabled = explorer.enabled(procedures);
        for &(part, ready) in enabled.iter().flat_map(|&it| &roles[it]) {
            if explorer.runner.interpreter.value(ready).is_true() {
                movers.set_bit(part as u64, true);
            }
        }
        explorer.is_complete = true;
        for action in enabled {
            next.extend(explorer.follow(&state, Some((at, action)), procedures.firings[action]));
        }
        grow(&mut graph, explorer.states.len());
        let node = NodeIndex::new(at);
        graph[node] =
            Node { movers, is_closed: explorer.is_complete && !explorer.runner.is_spent() };
        next.into_iter().for_each(|it| _ = graph.add_edge(node, NodeIndex::new(it), ()));
        at += 1;
    }
    graph
}

/// The first state in which no step changes a variable that is `lasting`.
fn still(
    graph: &DiGraph<Node, ()>,
    explorer: &Explorer<'_>,
    lasting: &[bool],
) -> Option<NodeIndex> {
    let values = |node: NodeIndex| {
        let state = explorer.states.get_index(node.index()).into_iter().flat_map(|it| it.0);
        state.zip(lasting).filter(|it| *it.1)
    };
    graph.node_indices().find(|&node| {
        graph[node].is_closed && graph.neighbors(node).all(|it| values(it).eq(values(node)))
    })
}

/// The first state from which some of the parts never move, and those parts.
fn stuck(graph: &DiGraph<Node, ()>, parts: usize) -> Option<(NodeIndex, Vec<usize>)> {
    let all = (BigUint::from(1u8) << parts) - 1u8;
    let mut later = vec![BigUint::ZERO; graph.node_count()];
    // Each component comes after those that it leads to.
    for component in kosaraju_scc(graph) {
        let mut movers = BigUint::ZERO;
        for &node in &component {
            movers |= if graph[node].is_closed { &graph[node].movers } else { &all };
            graph.neighbors(node).for_each(|it| movers |= &later[it.index()]);
        }
        component.into_iter().for_each(|it| later[it.index()].clone_from(&movers));
    }
    let at = later.iter().position(|it| *it != all)?;
    Some((NodeIndex::new(at), (0..parts).filter(|&it| !later[at].bit(it as u64)).collect()))
}
