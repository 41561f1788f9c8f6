//! The temporal contracts of a called design, as its callers see them.
//!
//! A caller may make any number of calls in one of its steps. So the monitors move with each call,
//! as state of the design that no contract can name, and callers watch their copies of that state.

use indexmap::IndexMap;
use rustc_hash::FxHashMap;
use tenon_core::program::{Clause, ClauseId, Statement};
use tenon_core::system::Component;
use tenon_core::temporal::{Demand, Method, Premise, Watch};
use tenon_core::term::{Term, Terms, Type, Var};

use super::Split;
use crate::document::Table;
use crate::elaborate::output::Output;

/// Watches over the state of a called design, which are read at the end of a caller's step.
#[derive(Default)]
pub struct Protocol {
    /// The name of the design, with its parameters.
    pub name: String,
    /// What callers must prove.
    pub assumed: Vec<Watch>,
    /// What they must prove besides, in case they stop calling it.
    pub stops: Vec<Watch>,
    /// What is to be reachable, at any depth. The outermost caller is asked for it.
    pub wanted: Vec<Watch>,
    /// What they may use, by contract.
    pub promised: Table<Vec<Watch>>,
    /// The liveness of abstract designs, at any depth, which real runs meet by definition.
    pub granted: Vec<Watch>,
    /// The state that a caller clears before each of its steps.
    pub pulses: Vec<Var>,
    /// The claims that each instance gets copies of.
    pub claims: Vec<Component>,
}

impl Protocol {
    /// Whether it means nothing to callers.
    pub fn is_empty(&self) -> bool {
        !self.asks() && self.promised.is_empty() && self.granted.is_empty()
    }

    /// Whether callers have anything to show.
    pub fn asks(&self) -> bool {
        [&self.assumed, &self.stops, &self.wanted].iter().any(|it| !it.is_empty())
    }

    /// Whether each instance needs clauses of its own: to rest on its own assumptions, or because
    /// a clause stands for one condition of fairness.
    pub fn is_for_each(&self) -> bool {
        let mut promised = self.promised.values().flatten().chain(&self.granted);
        !self.assumed.is_empty() || promised.any(|it| it.demand.is_liveness())
    }
}

/// The monitors of one design, as state.
pub struct Monitors<'a> {
    watches: &'a [Watch],
    /// What describes the latest call. It is zero while there is none.
    of_call: &'a [Var],
    /// For each register of a watch, its twin in the state.
    registers: IndexMap<Var, Var>,
    /// The new value of each variable of the state, after a call.
    moves: Vec<(Var, Term)>,
    /// What an abstract design does by definition.
    givens: Vec<Statement>,
    /// For each safety assumption, whether it has failed before this call, and by its end.
    broken: IndexMap<usize, [Term; 2]>,
    /// The variables of those, with their next values.
    latches: Vec<(Var, Term)>,
    called: Option<Term>,
    pub protocol: Protocol,
}

impl<'a> Monitors<'a> {
    pub fn new(protocol: Protocol, watches: &'a [Watch], of_call: &'a [Var]) -> Self {
        let (registers, moves, givens, broken, latches) = Default::default();
        Self { watches, of_call, registers, moves, givens, broken, latches, called: None, protocol }
    }

    /// Adds the assumption that is watched `at` this position.
    pub fn assume(&mut self, out: &mut Output, at: usize) {
        let watch = &self.watches[at];
        let demand = match self.in_state(out.terms(), watch) {
            Demand::Live { given, then } => {
                let stops = self.if_calls_stop(out, watch, (&given, then));
                self.protocol.stops.push(stops);
                self.recurring(out.terms(), &given, then)
            }
            Demand::Safe(holds) | Demand::Reach(holds) => {
                let broken = self.latch(out.terms(), holds);
                self.latches.push((self.moves[self.moves.len() - 1].0, broken[1]));
                // The latch may be set as the call begins, so another says what came before.
                let [earlier, _] = self.latch(out.terms(), holds);
                self.broken.insert(at, [earlier, broken[1]]);
                Demand::Safe(out.terms().not(broken[0]))
            }
        };
        self.protocol.assumed.push(Watch { demand, moves: vec![], ..watch.clone() });
    }

    /// Adds the guarantee `name`. It holds of a call only if the assumptions do, up to that call.
    pub fn promise(
        &mut self,
        out: &mut Output,
        (name, split): (&str, &Split),
        goals: &[(usize, Method)],
    ) {
        let mut lifted = vec![];
        for (at, method) in goals.iter().filter(|it| split.clauses.contains(&it.0)) {
            let (watch, terms) = (&self.watches[*at], out.terms());
            let excused = match method {
                Method::Granted(_, premises) => self.any_broken(terms, premises),
                _ => terms.any(self.broken.values().map(|it| it[1])),
            };
            let demand = match (self.in_state(terms, watch), method) {
                (Demand::Reach(wanted), _) => {
                    let seen = self.seen(terms, "reached", wanted);
                    let demand = Demand::Reach(terms.var(seen));
                    let clause = out.program.add_clause(out.program[watch.clause].clone());
                    self.protocol.wanted.push(Watch {
                        clause,
                        demand,
                        moves: vec![],
                        ..watch.clone()
                    });
                    continue;
                }
                (Demand::Safe(holds), Method::Granted(open, _)) => {
                    self.grant(out, *open, excused, holds);
                    continue;
                }
                (Demand::Safe(holds), _) => {
                    let holds = terms.or(excused, holds);
                    let [broken, _] = self.latch(terms, holds);
                    Demand::Safe(terms.not(broken))
                }
                (Demand::Live { given, then }, _) => {
                    let then = terms.or(excused, then);
                    self.recurring(terms, &given, then)
                }
            };
            let watch = Watch { demand, moves: vec![], ..watch.clone() };
            match method {
                Method::Granted(..) => self.protocol.granted.push(watch),
                _ => lifted.push(watch),
            }
        }
        self.protocol.promised.insert(name.to_owned(), lifted);
    }

    /// Passes on to callers the watch `at` this position, which is about an instance that is no
    /// longer called: that also happens once the design itself is not.
    pub fn pass_on(&mut self, out: &mut Output, at: usize) {
        let mut watch = self.watches[at].clone();
        watch.clause = out.program.add_clause(out.program[watch.clause].clone());
        if let Demand::Live { then, .. } = &mut watch.demand {
            let called = self.called(out.terms());
            *then = out.terms().or(called, *then);
        }
        self.protocol.stops.push(watch);
    }

    /// Notes the assumptions that a call breaks whatever it does. It has these `inputs`, and `keep` records it.
    pub fn before_call(
        &self,
        terms: &mut Terms,
        keep: &[(Var, Term)],
        inputs: &[Var],
        inner: &[Var],
    ) -> Statement {
        let own = self.of_call.iter().filter(|it| !inner.contains(it));
        let mut record: FxHashMap<_, _> =
            own.map(|&it| (it, terms.zero(terms.variable(it).ty.sort()))).collect();
        record.extend(keep.iter().copied());
        let state = self.state();
        let decided = |&(latch, next): &(Var, Term)| {
            let next = terms.substitute(next, |_, var| record.get(&var).copied());
            let read = terms.variables_in([next]);
            read.iter().all(|it| inputs.contains(it) || state.contains(it)).then_some((latch, next))
        };
        Statement::Assign(self.latches.iter().filter_map(decided).collect())
    }

    /// The state that has been added.
    pub fn state(&self) -> Vec<Var> {
        self.moves.iter().map(|it| it.0).collect()
    }

    /// What moves that state on, once a call has been recorded.
    pub fn after_call(&self) -> Vec<Statement> {
        self.givens.iter().cloned().chain([Statement::Assign(self.moves.clone())]).collect()
    }

    fn grant(&mut self, out: &mut Output, open: ClauseId, excused: Term, holds: Term) {
        let holds = out.terms().or(excused, holds);
        out.program[open].condition = holds;
        self.givens.push(Statement::Given(open, holds));
    }

    fn any_broken(&self, terms: &mut Terms, premises: &[Premise]) -> Term {
        let broken = |it: &Premise| Some(self.broken.get(&it.watch)?[usize::from(!it.delayed)]);
        terms.any(premises.iter().filter_map(broken))
    }

    /// The demand of `watch`, with its registers in the state.
    fn in_state(&mut self, terms: &mut Terms, watch: &Watch) -> Demand {
        let added: Vec<_> =
            watch.moves.iter().filter(|it| !self.registers.contains_key(&it.0)).collect();
        self.registers.extend(added.iter().map(|it| (it.0, twin(terms, it.0))));
        let registers = &self.registers;
        let mut restate =
            |term| terms.substitute(term, |terms, var| Some(terms.var(*registers.get(&var)?)));
        self.moves.extend(added.iter().map(|it| (registers[&it.0], restate(it.1))));
        watch.demand.map(&mut restate)
    }

    /// Whether `holds` has been false: as the state says, and with the call that has just ended.
    fn latch(&mut self, terms: &mut Terms, holds: Term) -> [Term; 2] {
        let fails = terms.not(holds);
        let var = self.seen(terms, "broken", fails);
        [terms.var(var), self.moves[self.moves.len() - 1].1]
    }

    /// A variable that is set by each call of which `event` is true.
    fn seen(&mut self, terms: &mut Terms, name: &str, event: Term) -> Var {
        let var = terms.declare(name, Type::BOOL);
        let before = terms.var(var);
        self.moves.push((var, terms.or(before, event)));
        var
    }

    /// Whether `event` is true of some call in the caller's step.
    fn pulse(&mut self, terms: &mut Terms, event: Term) -> Term {
        let var = self.seen(terms, "pulse", event);
        self.protocol.pulses.push(var);
        terms.var(var)
    }

    fn called(&mut self, terms: &mut Terms) -> Term {
        let called = self.called.unwrap_or_else(|| self.pulse(terms, Term::TRUE));
        *self.called.insert(called)
    }

    /// A demand on an endless sequence of calls, as one on the steps that make them.
    fn recurring(&mut self, terms: &mut Terms, given: &[Term], then: Term) -> Demand {
        let mut given: Vec<_> = given.iter().map(|&it| self.pulse(terms, it)).collect();
        given.push(self.called(terms));
        Demand::Live { given, then: self.pulse(terms, then) }
    }

    /// The watch that a liveness assumption also holds if the calls come to an end. The last state
    /// then repeats with no events, which moves registers of the watch's own.
    fn if_calls_stop(
        &mut self,
        out: &mut Output,
        watch: &Watch,
        (given, then): (&[Term], Term),
    ) -> Watch {
        let terms = out.terms();
        let (called, idled) = (self.called(terms), terms.declare("idled", Type::BOOL));
        let (idles, has_idled) = (terms.not(called), terms.var(idled));
        let goes_on = terms.and(idles, has_idled);
        let mut idle: FxHashMap<_, _> =
            self.of_call.iter().map(|&it| (it, terms.zero(terms.variable(it).ty.sort()))).collect();
        let shadows: Vec<_> = watch.moves.iter().map(|it| twin(terms, it.0)).collect();
        for (&(register, _), &shadow) in watch.moves.iter().zip(&shadows) {
            let kept = self.registers[&register];
            let [later, first] = [shadow, kept].map(|it| terms.var(it));
            let value = terms.ite(goes_on, later, first);
            idle.extend([(register, value), (kept, value)]);
        }
        let mut when_idle = |term| terms.substitute(term, |_, var| idle.get(&var).copied());
        let moves = shadows.iter().zip(&watch.moves).map(|it| (*it.0, when_idle(it.1.1)));
        let moves = moves.chain([(idled, idles)]).collect();
        let (given, then) = (given.iter().map(|&it| when_idle(it)).collect(), when_idle(then));
        let demand = Demand::Live { given, then: terms.or(called, then) };

        let clause = out.program[watch.clause].clone();
        let name = format!("{}:stops", clause.name);
        let text = format!("{}, also if the calls stop", clause.text);
        let clause = out.program.add_clause(Clause { name, text, ..clause });
        Watch { clause, owner: watch.owner.clone(), demand, moves }
    }
}

/// A new variable like `var`.
pub fn twin(terms: &mut Terms, var: Var) -> Var {
    let variable = terms.variable(var).clone();
    terms.declare(variable.name, variable.ty)
}
