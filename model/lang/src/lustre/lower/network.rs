//! Scalar equations and memories, and the order in which a step computes them.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::program::{ClauseId, Statement};
use tenon_core::term::{Op, Term, Terms, Var};

use crate::lustre::tree::{Fallible, Fault, Span};

/// A variable that each step sets anew.
#[derive(Debug)]
pub struct Signal {
    /// Its equation, or else its declaration.
    pub span: Span,
    /// With none, it takes any value of its type.
    pub definition: Option<Term>,
    /// What it depends on in ways that no equation shows.
    pub after: Vec<Term>,
}

/// A variable that lasts from step to step.
#[derive(Debug)]
pub struct Memory {
    /// With none, it starts at any value of its type.
    pub initial: Option<Term>,
    /// With none, it never changes.
    pub next: Option<Term>,
}

#[derive(Debug, Default)]
pub struct Network {
    pub signals: IndexMap<Var, Signal>,
    pub memories: IndexMap<Var, Memory>,
    pub assumptions: Vec<(Option<ClauseId>, Term)>,
    pub checks: Vec<ClauseId>,
    /// Those of the checks that the contract of the root assumes.
    pub expected: Vec<ClauseId>,
}

/// The statements for the part of a network that matters.
pub struct Schedule {
    pub state: Vec<Var>,
    pub initialise: Vec<Statement>,
    pub compute: Vec<Statement>,
    pub advance: Statement,
}

impl Network {
    /// Schedules all that `roots` depend on, now or later. A cycle anywhere is a fault.
    pub fn schedule(&self, terms: &Terms, roots: Vec<Term>) -> Fallible<Schedule> {
        let order = self.order(terms)?;
        let live = self.live(terms, roots);
        let set = |var, value: Option<Term>| {
            value.map_or(Statement::Havoc(var), |value| Statement::Assign(vec![(var, value)]))
        };
        let memories = || self.memories.iter().filter(|it| live.contains(it.0));
        let computed = order.into_iter().filter(|var| live.contains(var));
        Ok(Schedule {
            state: memories().map(|it| *it.0).collect(),
            initialise: memories().map(|(&var, it)| set(var, it.initial)).collect(),
            compute: computed.map(|var| set(var, self.signals[&var].definition)).collect(),
            advance: Statement::Assign(
                memories().filter_map(|(&var, it)| Some((var, it.next?))).collect(),
            ),
        })
    }

    fn live(&self, terms: &Terms, mut pending: Vec<Term>) -> FxHashSet<Var> {
        let (mut seen, mut live) = (FxHashSet::default(), FxHashSet::default());
        while let Some(term) = pending.pop() {
            match terms.node(term) {
                _ if !seen.insert(term) => {}
                node if let Op::Var(var) = node.op => {
                    live.insert(var);
                    pending.extend(self.signals.get(&var).and_then(|it| it.definition));
                    pending.extend(self.memories.get(&var).and_then(|it| it.next));
                }
                node => pending.extend(node.operands()),
            }
        }
        live
    }

    /// The signals, each after those that it reads in the same step.
    fn order(&self, terms: &Terms) -> Fallible<Vec<Var>> {
        enum Visit {
            Term(Term),
            Enter(Var),
            Leave(Var),
        }
        let mut pending: Vec<_> = self.signals.keys().rev().map(|&var| Visit::Enter(var)).collect();
        let (mut order, mut path) = (vec![], vec![]);
        let mut finished = FxHashMap::default();
        while let Some(visit) = pending.pop() {
            match visit {
                Visit::Term(term) => {
                    let read = terms.variables_in([term]).into_iter().rev();
                    pending
                        .extend(read.filter(|it| self.signals.contains_key(it)).map(Visit::Enter));
                }
                Visit::Enter(var) => match finished.get(&var) {
                    Some(true) => {}
                    Some(false) => return Err(self.cycle(terms, &path, var)),
                    None => {
                        let signal = &self.signals[&var];
                        finished.insert(var, false);
                        path.push(var);
                        pending.push(Visit::Leave(var));
                        pending.extend(
                            signal
                                .definition
                                .iter()
                                .chain(&signal.after)
                                .map(|&it| Visit::Term(it)),
                        );
                    }
                },
                Visit::Leave(var) => {
                    finished.insert(var, true);
                    order.extend(path.pop());
                }
            }
        }
        Ok(order)
    }

    fn cycle(&self, terms: &Terms, path: &[Var], start: Var) -> Fault {
        const MOST_SHOWN: usize = 12;
        let name = |&var: &Var| format!("`{}`", terms.variable(var).name);
        let mut others: Vec<_> =
            path.iter().skip_while(|&&var| var != start).skip(1).map(name).collect();
        if others.len() > MOST_SHOWN {
            let rest = others.len() - MOST_SHOWN;
            others.splice(MOST_SHOWN.., [format!("{rest} more")]);
        }
        let through = if others.is_empty() { "" } else { ", through " };
        self.signals[&start].span.fault(format!(
            "causality cycle: {} depends on itself in the same step{through}{}",
            name(&start),
            others.join(", ")
        ))
    }
}
