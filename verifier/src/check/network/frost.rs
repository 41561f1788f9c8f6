//! The parts that can never move again, judged from one state.
//!
//! Every variable is frozen at its value. A move that the frozen ones do not rule out thaws all
//! that it may change, and so on. A part whose moves are all still ruled out in the end is stuck.

use rustc_hash::FxHashMap;
use tenon_core::network::{Move, Network};
use tenon_core::program::{ProcedureId, Program};
use tenon_core::term::{Op, Term, Terms, Value, Var, evaluate};

use super::footprint::Footprint;

/// One way for something to happen.
struct Event {
    /// The part that takes part in an action by it.
    part: Option<usize>,
    /// What it may change, each with the value that it sets if that is known.
    sets: Vec<(Var, Option<Value>)>,
}

/// What can happen in a network, and where.
pub struct Frost {
    parts: usize,
    /// By their conditions.
    events: FxHashMap<Term, Vec<Event>>,
    /// The conditions with all their subterms, operands first.
    order: Vec<Term>,
    users: FxHashMap<Term, Vec<Term>>,
    leaves: FxHashMap<Var, Term>,
}

impl Frost {
    /// Adds the conditions to `program`.
    pub fn new(program: &mut Program, network: &Network) -> Self {
        let mut events = FxHashMap::<_, Vec<_>>::default();
        for (at, action) in network.actions.iter().enumerate() {
            let enabled = network.enabled(&mut program.terms, at);
            let sets = writes(program, action.transfer).collect();
            events.entry(enabled).or_default().push(Event { part: None, sets });
            for role in &action.roles {
                for made in network.moves(role) {
                    let ready = made.enabled(&mut program.terms);
                    let event = Event { part: Some(role.part), sets: changes(program, made) };
                    events.entry(program.terms.and(enabled, ready)).or_default().push(event);
                }
            }
        }
        for made in network.parts.iter().flat_map(|it| &it.internal) {
            let event = Event { part: None, sets: changes(program, made) };
            events.entry(made.enabled(&mut program.terms)).or_default().push(event);
        }
        let order = program.terms.post_order(events.keys().copied());
        let (mut users, mut leaves) = (FxHashMap::<_, Vec<_>>::default(), FxHashMap::default());
        for &term in &order {
            leaves.extend(program.terms.variable_of(term).map(|var| (var, term)));
            for &operand in program.terms.node(term).operands() {
                users.entry(operand).or_default().push(term);
            }
        }
        Self { parts: network.parts.len(), events, order, users, leaves }
    }

    /// The positions of parts that take part in no action after `state`.
    pub fn stuck(&self, terms: &Terms, state: impl Fn(Var) -> Value) -> Vec<usize> {
        let mut frozen = FxHashMap::default();
        for &term in &self.order {
            let value = terms.variable_of(term).map(&state).or_else(|| fixed(terms, term, &frozen));
            frozen.extend(value.map(|it| (term, it)));
        }
        let is_true = |it: &&Term| frozen.get(*it).is_some_and(Value::is_true);
        let mut possible: Vec<_> = self.events.keys().filter(is_true).copied().collect();
        let mut may_move = vec![false; self.parts];
        while let Some(condition) = possible.pop() {
            for Event { part, sets } in self.events.get(&condition).into_iter().flatten() {
                part.iter().for_each(|&it| may_move[it] = true);
                let changed = sets.iter().filter(|(var, value)| *value != Some(state(*var)));
                let mut thawing: Vec<_> = changed.filter_map(|it| self.leaves.get(&it.0)).collect();
                while let Some(&term) = thawing.pop() {
                    if frozen.contains_key(&term) && fixed(terms, term, &frozen).is_none() {
                        let was_false = frozen.remove(&term) == Some(Value::Bool(false));
                        possible.extend(was_false.then_some(term));
                        thawing.extend(self.users.get(&term).into_iter().flatten());
                    }
                }
            }
        }
        (0..self.parts).filter(|&it| !may_move[it]).collect()
    }
}

/// The value that the `frozen` operands of `term` force on it; none if it is a variable.
fn fixed(terms: &Terms, term: Term, frozen: &FxHashMap<Term, Value>) -> Option<Value> {
    let node = terms.node(term);
    let operands: Vec<_> = node.operands().iter().map(|it| frozen.get(it)).collect();
    let decisive = Value::Bool(node.op == Op::Or);
    match (node.op, &operands[..]) {
        (_, []) => terms.value(term).cloned(),
        (Op::And | Op::Or, _) if operands.contains(&Some(&decisive)) => Some(decisive),
        (Op::Ite, &[Some(test), then, otherwise]) => {
            if test.is_true() { then } else { otherwise }.cloned()
        }
        (op, _) => Some(evaluate(op, &operands.into_iter().collect::<Option<Vec<_>>>()?)),
    }
}

fn changes(program: &Program, made: &Move) -> Vec<(Var, Option<Value>)> {
    let places = made.from.iter().chain(&made.to);
    let places = places.map(|it| (*it, Some(Value::Bool(made.to.contains(it)))));
    places.chain(writes(program, made.effect)).collect()
}

fn writes(
    program: &Program,
    procedure: Option<ProcedureId>,
) -> impl Iterator<Item = (Var, Option<Value>)> {
    Footprint::of(program, procedure).writes.into_iter().map(|it| (it, None))
}
