//! Turns the runs of a harness, up to a depth, into formulas.

mod executor;
mod paths;

use rustc_hash::{FxHashMap, FxHashSet};
use tenon_core::program::ClauseId;
use tenon_core::term::{Term, Terms, Value, Var};

use crate::solver::Assignment;
pub use executor::{Subject, execute, unroll};

/// How far to unroll.
#[derive(Clone, Copy, Debug)]
pub struct Depth {
    /// How often the step of the harness runs.
    pub steps: u32,
    /// How many rounds of each loop, and levels of each recursion, are covered at least.
    pub rounds: u32,
    /// After this many statements, no loop goes round again.
    pub statements: u64,
}

/// Something that happens on the paths where its term holds, in the order of execution.
#[derive(Clone, Copy, Debug)]
enum Happening {
    /// Only runs that meet this go on.
    Assumption(Term),
    Violation(ClauseId, Term),
    Fairness(ClauseId, Term),
    /// The unrolling ends here, although the run does not.
    Cutoff(Term),
}

/// The runs of a harness up to some depth.
#[derive(Debug, Default)]
pub struct Unrolling {
    happenings: Vec<Happening>,
    /// Each havoc: where it runs, and the variable for its value.
    pub choices: Vec<(Term, Var)>,
    /// The clauses that were assumed, then those that were relied on, in order of first use.
    pub given: Vec<ClauseId>,
    pub relied: Vec<ClauseId>,
    /// For each goal, how many of each list had been used by its last check.
    used_by: FxHashMap<ClauseId, (usize, usize)>,
    /// Whether the limit on statements cut a loop short of its rounds.
    pub exhausted: bool,
    /// Where the harness has run to its end.
    pub finished: Option<Term>,
    /// The terms that were asked for, as they are at that end.
    pub results: Vec<Term>,
    /// The values, at that end, of the variables that were given one at the start.
    pub state: Vec<Term>,
}

impl Unrolling {
    /// True where a run breaks one of `goals`.
    pub fn violation(&self, terms: &mut Terms, goals: &[ClauseId]) -> Term {
        let goals: FxHashSet<_> = goals.iter().collect();
        self.reaching(terms, Term::FALSE, |happening| match happening {
            Happening::Violation(clause, term) if goals.contains(&clause) => term,
            _ => Term::FALSE,
        })
    }

    /// True where a run goes on past the unrolling.
    pub fn incompleteness(&self, terms: &mut Terms) -> Term {
        self.reaching(terms, Term::FALSE, |happening| match happening {
            Happening::Cutoff(term) => term,
            _ => Term::FALSE,
        })
    }

    /// True where a run reaches the end.
    pub fn completion(&self, terms: &mut Terms) -> Term {
        self.reaching(terms, self.finished.unwrap_or(Term::FALSE), |_| Term::FALSE)
    }

    /// Each fairness clause, with where it is met.
    pub fn fairness(&self, terms: &mut Terms) -> Vec<(ClauseId, Term)> {
        let mut met = indexmap::IndexMap::<_, Term>::new();
        for &happening in &self.happenings {
            if let Happening::Fairness(clause, term) = happening {
                met.entry(clause).and_modify(|it| *it = terms.or(*it, term)).or_insert(term);
            }
        }
        met.into_iter().collect()
    }

    /// Nests from the end, so that each assumption stands once and limits only what follows it.
    fn reaching(&self, terms: &mut Terms, end: Term, wanted: impl Fn(Happening) -> Term) -> Term {
        self.happenings.iter().rev().fold(end, |later, &happening| match happening {
            Happening::Assumption(term) => terms.and(term, later),
            _ => terms.or(wanted(happening), later),
        })
    }

    /// The goals that the run in `model` breaks, and the values of its havocs.
    pub fn run_in(&self, terms: &Terms, model: &Assignment) -> (FxHashSet<ClauseId>, Vec<Value>) {
        let mut value = model.evaluator(terms);
        let mut broken = FxHashSet::default();
        for &happening in &self.happenings {
            match happening {
                Happening::Assumption(term) if !value(term).is_true() => break,
                Happening::Violation(goal, term) if value(term).is_true() => {
                    _ = broken.insert(goal)
                }
                _ => {}
            }
        }
        let taken = self.choices.iter().filter(|(path, _)| value(*path).is_true());
        (broken, taken.map(|&(_, var)| model.get(terms, var)).collect())
    }

    /// What a proof of `goal` rests on. A relied clause among `siblings` rests on all those before
    /// it, so they need not be named again.
    pub fn premises(
        &self,
        goal: ClauseId,
        siblings: &FxHashSet<ClauseId>,
    ) -> (&[ClauseId], &[ClauseId]) {
        let all = (self.given.len(), self.relied.len());
        let (given, relied) = self.used_by.get(&goal).copied().unwrap_or(all);
        let relied = &self.relied[..relied];
        let from = relied.iter().rposition(|clause| *clause != goal && siblings.contains(clause));
        (&self.given[..given], &relied[from.unwrap_or(0)..])
    }
}
