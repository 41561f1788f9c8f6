//! Asks whether a state that meets the accepted facts can break a goal. Data may have any value
//! that the lemmas allow.

use std::borrow::Cow;

use petgraph::algo::is_cyclic_directed;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::FxHashSet;
use tenon_core::network::{Network, Part};
use tenon_core::program::{ClauseId, Program};
use tenon_core::term::{Op, Term, Terms, Type, Value, Var};

use super::bounds::as_booleans;
use super::home::Home;
use super::{Facts, Lemmas, Net, proof};
use crate::Fault;
use crate::check::Proof;
use crate::claim::Linked;
use crate::solver::{Allowance, Halt, Meter, Queries, Session, Substitution, Work};

/// The work for each of many cases in the first passes over them.
const GLANCES: [Work; 3] = [40, 40, 1000];

/// The places that are marked.
pub type Marking = FxHashSet<Var>;

/// The answer about a goal.
pub enum Reply {
    /// It holds.
    Proved(Proof),
    /// The facts allow it to fail with this marking, which may be unreachable.
    Suspect(Marking),
}

/// A solver that knows the facts.
pub struct Query<'a> {
    linked: &'a Linked,
    session: Session,
    /// Each goal, with the cases in which it fails that have not been ruled out. Many small
    /// questions cost far less than one about a wide disjunction.
    goals: Vec<(ClauseId, Vec<Term>)>,
    /// How many facts it has been told.
    known: Option<usize>,
}

impl<'a> Query<'a> {
    /// The query for the deadlock clause. There is none if a step might never end.
    pub fn deadlock(
        program: &Program,
        (linked, net): (&'a Linked, &Net<'_>),
        lemmas: &Lemmas,
    ) -> Result<Option<Self>, Fault> {
        if may_diverge(linked) {
            return Ok(None);
        }
        let (network, actions) = (&linked.network, net.actions.iter().copied());
        let mut program = Cow::Borrowed(program);
        let changes = actions.clone().filter(|_| network.strict);
        let changes: Vec<_> = changes.map(|it| network.change(program.to_mut(), it)).collect();
        let mut terms = program.terms.clone();
        let mut clauses: Vec<_> = actions.map(|it| disabled(&mut terms, network, it)).collect();
        clauses.iter_mut().zip(changes).for_each(|(it, change)| it.push(terms.not(change.surely)));
        Self::new(linked, lemmas, terms, clauses, vec![(network.deadlock, vec![Term::TRUE])])
            .map(Some)
    }

    /// The query for the progress clause: whether the actions that drain the network can leave it
    /// elsewhere than at `home`. There is none if a step might not end, or be cut short.
    pub fn progress(
        program: &Program,
        linked: &'a Linked,
        lemmas: &Lemmas,
        home: &Home,
    ) -> Result<Option<Self>, Fault> {
        let network = &linked.network;
        let Some(goal) = network.progress.filter(|_| !may_diverge(linked) && !linked.may_stop)
        else {
            return Ok(None);
        };
        let mut terms = program.terms.clone();
        let draining = home.draining(network).into_iter();
        let clauses = draining.map(|it| disabled(&mut terms, network, it)).collect();
        let differs = |(var, value): &(Var, Value)| {
            let (now, there) = (terms.var(*var), terms.constant(value.clone()));
            let same = terms.equal(now, there);
            terms.not(same)
        };
        let cases = home.values.iter().map(differs).collect();
        Self::new(linked, lemmas, terms, clauses, vec![(goal, cases)]).map(Some)
    }

    /// The query for those of `goals` that are invariants of the network, if there are any.
    pub fn invariants(
        program: &Program,
        linked: &'a Linked,
        lemmas: &Lemmas,
        goals: &FxHashSet<ClauseId>,
    ) -> Result<Option<Self>, Fault> {
        let wanted: Vec<_> =
            linked.network.invariants.iter().filter(|it| goals.contains(it)).collect();
        if wanted.is_empty() {
            return Ok(None);
        }
        let mut terms = program.terms.clone();
        let goals =
            wanted.into_iter().map(|&it| (it, vec![terms.not(program[it].condition)])).collect();
        Self::new(linked, lemmas, terms, vec![], goals).map(Some)
    }

    fn new(
        linked: &'a Linked,
        lemmas: &Lemmas,
        mut terms: Terms,
        mut clauses: Vec<Vec<Term>>,
        mut goals: Vec<(ClauseId, Vec<Term>)>,
    ) -> Result<Self, Fault> {
        clauses.extend(lemmas.terms().iter().map(|&it| terms.flatten(Op::Or, it)));
        let parts = |terms: &Terms, clauses: &[Vec<Term>], goals: &[(ClauseId, Vec<Term>)]| {
            terms.post_order(clauses.iter().chain(goals.iter().map(|it| &it.1)).flatten().copied())
        };
        let mut all = parts(&terms, &clauses, &goals);
        let restated =
            as_booleans(&mut terms, &all).or_else(|| Some((unbounded(&mut terms, &all)?, vec![])));
        if let Some((mut substitution, order)) = restated {
            let roots = clauses.iter_mut().chain(goals.iter_mut().map(|it| &mut it.1)).flatten();
            roots.for_each(|it| *it = substitution.apply(&mut terms, *it));
            clauses.extend(order);
            all = parts(&terms, &clauses, &goals);
        }
        let sorts: FxHashSet<_> = all.into_iter().map(|it| terms.sort(it)).collect();
        let sorts = Vec::from_iter(sorts);
        let mut session = Session::new(&sorts, Queries::ManySmall)?;
        session.terms = terms;
        add(&mut session, clauses)?;
        Ok(Self { linked, session, goals, known: None })
    }

    /// Its goals.
    pub fn goals(&self) -> Vec<ClauseId> {
        self.goals.iter().map(|it| it.0).collect()
    }

    /// Asks about the goal at this position.
    pub fn ask(
        &mut self,
        at: usize,
        facts: &Facts<'_>,
        meter: &mut dyn Meter,
    ) -> Result<Reply, Halt> {
        let clauses =
            facts.clauses(&mut self.session.terms, self.known.replace(facts.accepted().len()));
        add(&mut self.session, clauses)?;
        let cases = &mut self.goals[at].1;
        // What the easy cases teach the solver makes most of the others easy.
        for limit in GLANCES.into_iter().take(cases.len().saturating_sub(1)) {
            for at in (0..cases.len()).rev() {
                let mut glance = Allowance(limit);
                let answer = self.session.is_satisfiable(&cases[at..=at], &[], &mut glance);
                meter.spend(limit - glance.0)?;
                match answer {
                    Ok(false) => _ = cases.swap_remove(at),
                    Ok(true) => break,
                    Err(Halt::Stopped | Halt::GaveUp) => {}
                    Err(fault) => return Err(fault),
                }
            }
        }
        while let Some(&case) = cases.last()
            && !self.session.is_satisfiable(&[case], &[], meter)?
        {
            cases.pop();
        }
        if cases.is_empty() {
            return Ok(Reply::Proved(proof(self.linked, vec![])));
        }
        let is_marked = |&place: &Var| {
            let term = self.session.terms.var(place);
            self.session.value(term).is_some_and(|it| it.is_true())
        };
        Ok(Reply::Suspect(facts.net.places().filter(is_marked).collect()))
    }
}

/// The disjunction that says that `action` is not enabled.
fn disabled(terms: &mut Terms, network: &Network, action: usize) -> Vec<Term> {
    network.conditions(terms, action).into_iter().map(|it| terms.not(it)).collect()
}

/// What frees the bounded variables among `parts`, if there are any. A solver keeps a variable
/// within its bounds, but an assignment need not.
fn unbounded(terms: &mut Terms, parts: &[Term]) -> Option<Substitution> {
    let free = |&term: &Term| {
        let is_bounded =
            matches!(terms.variable(terms.variable_of(term)?).ty, Type::Bounded { .. });
        is_bounded.then(|| (term, terms.fresh("unbounded", Type::INT)))
    };
    let pairs: Vec<_> = parts.iter().filter_map(free).collect();
    (!pairs.is_empty()).then(|| Substitution::new(pairs))
}

fn add(session: &mut Session, clauses: Vec<Vec<Term>>) -> Result<(), Fault> {
    let or_false = |it: Vec<_>| if it.is_empty() { vec![Term::FALSE] } else { it };
    clauses.into_iter().try_for_each(|clause| session.add_clause(&or_false(clause)))
}

/// Whether a step might never end, which would be as bad as a deadlock.
pub(super) fn may_diverge(linked: &Linked) -> bool {
    linked.has_loops || linked.network.parts.iter().any(may_move_for_ever)
}

/// Whether the places alone do not show that the internal moves of `part` come to an end.
fn may_move_for_ever(part: &Part) -> bool {
    let mut graph = DiGraphMap::<Var, ()>::new();
    for made in &part.internal {
        for &from in &made.from {
            made.to.iter().for_each(|&to| _ = graph.add_edge(from, to, ()));
        }
    }
    part.internal.iter().any(|it| it.from.is_empty()) || is_cyclic_directed(&graph)
}
