//! The temporal contracts of one instance of a called design, among the watches of its caller.

use rustc_hash::FxHashMap;
use tenon_core::program::{Clause, ClauseId, Standing};
use tenon_core::system::Component;
use tenon_core::temporal::{Method, Watch};
use tenon_core::term::{Term, Terms, Var};

use super::protocol::{Protocol, twin};
use super::{Split, Watches};
use crate::document::Table;
use crate::elaborate::output::Output;
use crate::elaborate::ports::Built;

/// An instance that is called.
pub struct Callee<'a> {
    /// Its name in reports, such as `Pack.relays`.
    pub owner: String,
    /// Its name as the caller's checks have it.
    pub name: String,
    pub design: &'a Built,
    /// The caller's copies of the state of `design`.
    pub state: Vec<Var>,
}

/// What the instances that one caller has bring. Watches are given by their positions.
#[derive(Default)]
pub struct Callees {
    /// Their assumptions.
    pub goals: Vec<(usize, Method)>,
    /// Those of `goals` that are about an instance that is no longer called.
    pub stops: Vec<usize>,
    /// What is to be reachable.
    pub wanted: Vec<usize>,
    /// Their guarantees, each named as `instance.contract`.
    pub promised: Table<Split>,
    /// What real runs meet by definition.
    pub granted: Vec<usize>,
    /// The caller's variables that it must clear before each step.
    pub pulses: Vec<Var>,
    /// The checks of each instance alone.
    pub claims: Vec<Component>,
}

impl Callees {
    /// Adds `callee`, whose watches join `watches`.
    pub fn add(&mut self, out: &mut Output, watches: &mut Watches, callee: &Callee<'_>) {
        let protocol = &callee.design.protocol;
        if protocol.is_empty() {
            return;
        }
        let state = callee.design.state.iter().copied().zip(callee.state.iter().copied());
        let mut copy = Copy { callee, clauses: clauses(out, callee), state: state.collect() };
        self.pulses.extend(protocol.pulses.iter().map(|it| copy.state[it]));
        self.claims.extend(protocol.claims.iter().map(|it| copy.claim(it)));
        let mut add = |watch: &Watch| {
            watches.all.push(copy.watch(out.terms(), watch));
            watches.all.len() - 1
        };
        self.goals.extend(protocol.assumed.iter().map(|it| (add(it), Method::AtCalls)));
        let stops: Vec<_> = protocol.stops.iter().map(&mut add).collect();
        self.goals.extend(stops.iter().map(|&it| (it, Method::AtCalls)));
        self.stops.extend(stops);
        self.wanted.extend(protocol.wanted.iter().map(&mut add));
        self.granted.extend(protocol.granted.iter().map(&mut add));
        for (name, clauses) in &protocol.promised {
            let split = Split { clauses: clauses.iter().map(&mut add).collect(), defined: None };
            self.promised.insert(format!("{}.{name}", callee.name), split);
        }
    }

    /// All that the caller's proofs may use. A guarantee says nothing of the calls after its
    /// assumptions have failed, so they need those too.
    pub fn premises(&self) -> Vec<usize> {
        let promised = self.promised.values().flat_map(|it| it.clauses.iter().copied());
        let assumed = self.goals.iter().map(|it| it.0);
        promised.chain(self.granted.iter().copied()).chain(assumed).collect()
    }
}

/// The clauses of `callee` itself, for those of its design that depend on how it is called.
fn clauses(out: &mut Output, callee: &Callee<'_>) -> FxHashMap<ClauseId, ClauseId> {
    let Protocol { assumed, stops, wanted, claims, .. } = &callee.design.protocol;
    let mut own = FxHashMap::default();
    for watch in assumed.iter().chain(stops).chain(wanted) {
        let clause = out.program[watch.clause].clone();
        let name = format!("{}.{}", callee.name, clause.name);
        let clause = Clause { name, standing: Standing::Checked, parts: vec![], ..clause };
        own.insert(watch.clause, out.program.add_clause(clause));
    }
    for temporal in claims.iter().flat_map(|it| &it.temporal) {
        for goal in temporal.goals.iter().map(|it| temporal.watches[it.0].clause) {
            own.insert(goal, out.program.add_clause(out.program[goal].clone()));
        }
    }
    own
}

/// Restates what a design has for one of its instances.
struct Copy<'a> {
    callee: &'a Callee<'a>,
    clauses: FxHashMap<ClauseId, ClauseId>,
    state: FxHashMap<Var, Var>,
}

impl Copy<'_> {
    fn claim(&self, claim: &Component) -> Component {
        let mut claim = Component { name: self.owner(&claim.name), ..claim.clone() };
        if let Some(temporal) = &mut claim.temporal {
            temporal.owner = self.owner(&temporal.owner);
            temporal.watches.iter_mut().for_each(|it| self.adopt(it));
        }
        claim
    }

    fn watch(&mut self, terms: &mut Terms, watch: &Watch) -> Watch {
        self.state.extend(watch.moves.iter().map(|it| (it.0, twin(terms, it.0))));
        let mut restate = |term: Term| {
            terms.substitute(term, |terms, var| Some(terms.var(*self.state.get(&var)?)))
        };
        let moves = watch.moves.iter().map(|it| (self.state[&it.0], restate(it.1))).collect();
        let mut watch = Watch { demand: watch.demand.map(&mut restate), moves, ..watch.clone() };
        self.adopt(&mut watch);
        watch
    }

    fn adopt(&self, watch: &mut Watch) {
        watch.clause = self.clauses.get(&watch.clause).copied().unwrap_or(watch.clause);
        watch.owner = self.owner(&watch.owner);
    }

    /// The name of what is `within` the design, as it is within the instance.
    fn owner(&self, within: &str) -> String {
        let rest = within.strip_prefix(&self.callee.design.protocol.name).unwrap_or_default();
        format!("{}{rest}", self.callee.owner)
    }
}
