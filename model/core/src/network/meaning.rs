//! The reference meaning of a network, as procedures that are written when they are asked for.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Move, Network, Part};
use crate::program::{
    Builder, Call, Data, Enumeration, Event, Exit, Graph, Named, Note, Procedure, ProcedureId,
    Program, Statement, Taker,
};
use crate::term::{Sort, Term, Terms, Type, Var};

/// The name of each choice between moves. Of the enabled moves, each but the last gets one in turn,
/// until one is true.
pub const PICKED: &str = "is picked";

/// Adds the procedures of a network to its program.
pub struct Meaning<'a> {
    network: &'a Network,
    program: &'a mut Program,
    traced: bool,
    /// For each part, what makes its internal moves.
    completions: FxHashMap<usize, ProcedureId>,
}

impl<'a> Meaning<'a> {
    /// The procedures leave notes for a trace if they are `traced`.
    pub fn new(network: &'a Network, program: &'a mut Program, traced: bool) -> Self {
        Self { network, program, traced, completions: FxHashMap::default() }
    }

    /// Takes each part to its first state, and shows them all.
    pub fn set_up(&mut self) -> ProcedureId {
        let mut body = Builder::default();
        for (at, part) in self.network.parts.iter().enumerate() {
            make(&mut body, &part.initial);
            self.complete(&mut body, at);
        }
        self.show(&mut body, Event::Start, 0..self.network.parts.len(), vec![]);
        self.procedure("set up", body)
    }

    /// Fires an action and shows its parts; the run is discarded if the action is not enabled.
    /// Each choice between moves is a havoc of a Boolean.
    pub fn firing(&mut self, action: usize) -> ProcedureId {
        let (network, mut body) = (self.network, Builder::default());
        body.push(Statement::Assume(network.enabled(&mut self.program.terms, action)));
        let action = &network.actions[action];
        let (mut picks, mut takers) = (vec![], vec![]);
        for role in &action.roles {
            let moves: Vec<_> = network.moves(role).collect();
            let picked = match moves[..] {
                [only] if !role.optional => vec![(only, Term::TRUE)],
                _ => pick(&mut self.program.terms, &mut body, &moves),
            };
            for (&made, (it, picked)) in role.moves.iter().zip(&picked).filter(|_| self.traced) {
                let (part, port) = (network.parts[role.part].name.clone(), it.label.clone());
                takers.push((*picked, Taker { part, port, made }));
            }
            picks.push(picked);
        }
        self.show(&mut body, Event::Action(action.name.clone()), [], takers.clone());
        action.transfer.into_iter().for_each(|transfer| body.call(Call::plain(transfer)));
        for (role, picks) in action.roles.iter().zip(picks) {
            make_picked(&mut body, &picks);
            self.complete(&mut body, role.part);
        }
        let parts = action.roles.iter().map(|role| role.part);
        self.show(&mut body, Event::Action(action.name.clone()), parts, takers);
        self.procedure(&action.name, body)
    }

    /// Checks the invariants and the deadlock clause, which gets its condition here. It changes
    /// nothing, and shows the whole state if a check is about to fail.
    pub fn inspection(&mut self) -> ProcedureId {
        let (network, mut body) = (self.network, Builder::default());
        let is_live = |action| {
            let change = network.change(self.program, action);
            let enabled = network.enabled(&mut self.program.terms, action);
            self.program.terms.and(enabled, change.possibly)
        };
        let live: Vec<_> = (0..network.actions.len()).map(is_live).collect();
        self.program[network.deadlock].condition = self.program.terms.any(live);
        let conditions: Vec<_> = network.clauses().map(|it| self.program[it].condition).collect();
        let all_hold = self.program.terms.all(conditions);
        let checks = body.branch(self.program.terms.not(all_hold));
        self.show(&mut body, Event::Line, 0..network.parts.len(), vec![]);
        body.enter(checks);
        network.clauses().for_each(|clause| body.push(Statement::Check(clause)));
        self.procedure("inspect", body)
    }

    /// Inspects the state, and fires any enabled action. A run ends where there is none.
    pub fn step(&mut self) -> ProcedureId {
        let mut body = Builder::default();
        body.call(Call::plain(self.inspection()));
        let count = self.network.actions.len();
        let width = count.next_power_of_two().ilog2().max(1);
        let choice = self.program.terms.declare("action", Type::Any(Sort::Bits(width)));
        body.push(Statement::Havoc(choice));
        for action in 0..count {
            let terms = &mut self.program.terms;
            let (chosen, number) = (terms.var(choice), terms.bits(width, action));
            let otherwise = body.branch(terms.equal(chosen, number));
            body.call(Call::plain(self.firing(action)));
            body.finish(Exit::Return, otherwise);
        }
        body.push(Statement::Assume(Term::FALSE));
        self.procedure("step", body)
    }

    /// Makes internal moves of a part until none is enabled.
    fn complete(&mut self, body: &mut Builder, part: usize) {
        let moves: Vec<_> = self.network.parts[part].internal.iter().collect();
        if moves.is_empty() {
            return;
        }
        let completion = *self.completions.entry(part).or_insert_with(|| {
            let (terms, mut round) = (&mut self.program.terms, Builder::default());
            let enabled: Vec<_> = moves.iter().map(|it| it.enabled(terms)).collect();
            let end = round.branch(terms.any(enabled));
            let picks = pick(terms, &mut round, &moves);
            make_picked(&mut round, &picks);
            round.finish(Exit::Goto(Graph::ENTRY), end);
            self.program.add_procedure(Procedure::with_body("internal", round.graph))
        });
        body.call(Call::plain(completion));
    }

    fn show(
        &mut self,
        body: &mut Builder,
        event: Event,
        parts: impl IntoIterator<Item = usize>,
        takers: Vec<(Term, Taker)>,
    ) {
        if self.traced {
            let shown = |at: usize| shown(&mut self.program.terms, &self.network.parts[at]);
            let values = parts.into_iter().flat_map(shown).collect();
            body.push(Statement::Note(Box::new(Note { event, origin: None, values, takers })));
        }
    }

    fn procedure(&mut self, name: &str, body: Builder) -> ProcedureId {
        self.program.add_procedure(Procedure::with_body(name, body.graph))
    }
}

/// Picks one of the enabled `moves`, if there is any. Returns each with whether it was picked.
fn pick<'m>(terms: &mut Terms, body: &mut Builder, moves: &[&'m Move]) -> Vec<(&'m Move, Term)> {
    let enabled: Vec<_> = moves.iter().map(|it| it.enabled(terms)).collect();
    let mut later = vec![Term::FALSE; moves.len()];
    for at in (1..moves.len()).rev() {
        later[at - 1] = terms.or(enabled[at], later[at]);
    }
    let (mut picks, mut none_yet) = (vec![], Term::TRUE);
    for ((&candidate, enabled), later) in moves.iter().zip(enabled).zip(later) {
        let var = terms.declare(PICKED, Type::BOOL);
        let picked = terms.var(var);
        body.assign(var, terms.and(none_yet, enabled));
        if later != Term::FALSE {
            let next = body.branch(terms.and(picked, later));
            body.push(Statement::Havoc(var));
            body.enter(next);
        }
        let passed = terms.not(picked);
        none_yet = terms.and(none_yet, passed);
        picks.push((candidate, picked));
    }
    picks
}

fn make_picked(body: &mut Builder, picks: &[(&Move, Term)]) {
    for &(candidate, picked) in picks {
        let next = (picked != Term::TRUE).then(|| body.branch(picked));
        make(body, candidate);
        next.into_iter().for_each(|next| body.enter(next));
    }
}

fn make(body: &mut Builder, made: &Move) {
    let set = |places: &[Var], to| Statement::Assign(places.iter().map(|&it| (it, to)).collect());
    body.push(set(&made.from, Term::FALSE));
    made.effect.into_iter().for_each(|effect| body.call(Call::plain(effect)));
    body.push(set(&made.to, Term::TRUE));
}

/// Where a part is, and its data.
pub fn shown(terms: &mut Terms, part: &Part) -> Vec<Named> {
    let places: Vec<_> =
        part.places.iter().map(|&it| (terms.variable(it).name.clone(), terms.var(it))).collect();
    let marking = if part.is_sequential() {
        let (mut position, mut members) = (terms.int(0), vec![]);
        for (at, (name, marked)) in places.into_iter().enumerate() {
            let here = terms.int(at);
            position = terms.ite(marked, here, position);
            members.push((name, at.into()));
        }
        Data::Enum(position, Arc::new(Enumeration { members }))
    } else {
        Data::Record(places.into_iter().map(|(name, it)| (name, Data::Scalar(it))).collect())
    };
    let data = part.data.iter().map(|(name, it)| (format!("{}.{name}", part.name), it.clone()));
    [(part.name.clone(), marking)].into_iter().chain(data).collect()
}
