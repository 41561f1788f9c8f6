//! Quantifier elimination that keeps a conjunction a conjunction. Hidden variables are replaced by
//! what they equal, branches are taken one at a time, and only what is left is projected case by
//! case, so most of the result is still in the words of the parts' contracts.

use indexmap::IndexSet;
use num_traits::{One, Signed};
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;
use tenon_core::term::{Op, Sort, Term, Terms, Type, Var};

use super::oracle::{Obstacle, Oracle};
use super::{Promise, readable};
use crate::solver::{Constraint, Otherwise, Relation, Substitution, project};

/// More cases than this are of no use to a reader; what holds in all of them is kept.
const MOST_CASES: usize = 24;
/// The most branches that are taken apart.
const MOST_SPLITS: usize = 64;

/// An elimination under way.
pub struct Elimination<'a> {
    oracle: &'a mut Oracle,
    /// The variables that stay, each with whether it is fixed at the call.
    kept: &'a FxHashMap<Var, bool>,
    context: Term,
    promises: Vec<Promise>,
    exact: bool,
    splits: usize,
}

/// Promises over `kept` that follow from `formulas`, and whether they say all that does, where
/// `context` holds. A variable is replaced by what the earliest formula equates it with.
pub fn eliminate(
    oracle: &mut Oracle,
    kept: &FxHashMap<Var, bool>,
    context: Term,
    formulas: &[Term],
) -> Result<(Vec<Promise>, bool), Obstacle> {
    let formulas = oracle.solver.over_integers(formulas);
    let mut work = Elimination { oracle, kept, context, promises: vec![], exact: true, splits: 0 };
    work.branch(&[], formulas)?;
    Ok((work.promises, work.exact))
}

impl Elimination<'_> {
    fn terms(&mut self) -> &mut Terms {
        &mut self.oracle.solver.terms
    }

    fn hidden_in(&self, term: Term) -> Vec<Var> {
        let mut variables = self.oracle.solver.terms.variables_in([term]);
        variables.retain(|var| !self.kept.contains_key(var));
        variables
    }

    /// All that is known where `when` holds.
    fn known(&mut self, when: &[Term]) -> Term {
        let terms = &mut self.oracle.solver.terms;
        let promised: Vec<_> = self.promises.iter().map(|it| it.term(terms)).collect();
        terms.all([when, &promised, &[self.context]].concat())
    }

    fn branch(&mut self, when: &[Term], mut conjuncts: Vec<Term>) -> Result<(), Obstacle> {
        loop {
            conjuncts = flattened(self.terms(), &conjuncts);
            let Some((var, equal)) = self.definition(when, &conjuncts)? else { break };
            let terms = self.terms();
            let (term, ty) = (terms.var(var), terms.variable(var).ty.clone());
            conjuncts.push(terms.is_of(term, &ty));
            conjuncts = replaced(terms, &conjuncts, term, equal);
        }
        let (plain, rest): (Vec<_>, _) =
            conjuncts.into_iter().partition(|&it| self.hidden_in(it).is_empty());
        self.promise(when, plain);
        for group in self.groups(rest) {
            let Some(test) = self.test_in(&group).filter(|_| self.splits < MOST_SPLITS) else {
                self.by_cases(when, &group)?;
                continue;
            };
            self.splits += 1;
            for (literal, truth) in [(test, Term::TRUE), (self.terms().not(test), Term::FALSE)] {
                let when = [when, &[literal]].concat();
                let known = self.known(&when);
                if self.oracle.is_possible(known)? {
                    let group = replaced(self.terms(), &group, test, truth);
                    self.branch(&when, group)?;
                }
            }
        }
        Ok(())
    }

    fn promise(&mut self, when: &[Term], conjuncts: Vec<Term>) {
        self.promises
            .extend(conjuncts.into_iter().map(|then| Promise { when: when.to_vec(), then }));
    }

    /// A hidden variable, and the simplest term that `conjuncts` equate it with.
    fn definition(
        &mut self,
        when: &[Term],
        conjuncts: &[Term],
    ) -> Result<Option<(Var, Term)>, Obstacle> {
        let mut equations = vec![];
        for &conjunct in conjuncts {
            for var in self.hidden_in(conjunct) {
                equations.extend(solved_for(self.terms(), conjunct, var).map(|equal| (var, equal)));
            }
        }
        let terms = self.terms();
        match equations.iter().find(|it| terms.node(it.1).operands().is_empty()) {
            Some(&plain) => Ok(Some(plain)),
            None => Ok(self.constant(when, conjuncts)?.or(equations.first().copied())),
        }
    }

    /// A hidden variable that `conjuncts` make a constant, and that constant.
    fn constant(
        &mut self,
        when: &[Term],
        conjuncts: &[Term],
    ) -> Result<Option<(Var, Term)>, Obstacle> {
        let known = self.known(when);
        let all = self.terms().all(conjuncts.iter().copied().chain([known]));
        let mut fixed = self.hidden_in(all);
        let Some(model) = self.oracle.model(all)? else {
            return Ok(None);
        };
        while let Some(&var) = fixed.last() {
            let terms = self.terms();
            let (term, value) = (terms.var(var), terms.constant(model.get(terms, var)));
            let same = terms.equal(term, value);
            let differs = terms.not(same);
            let formula = terms.and(all, differs);
            let Some(other) = self.oracle.model(formula)? else { return Ok(Some((var, value))) };
            let terms = &self.oracle.solver.terms;
            fixed.retain(|&var| model.get(terms, var) == other.get(terms, var));
        }
        Ok(None)
    }

    /// `conjuncts` in groups that share no hidden variable.
    fn groups(&self, conjuncts: Vec<Term>) -> Vec<Vec<Term>> {
        let (mut sets, mut users) = (UnionFind::new(conjuncts.len()), FxHashMap::default());
        for (at, &conjunct) in conjuncts.iter().enumerate() {
            self.hidden_in(conjunct)
                .into_iter()
                .for_each(|var| _ = sets.union(at, *users.entry(var).or_insert(at)));
        }
        let mut groups = indexmap::IndexMap::<usize, Vec<_>>::new();
        conjuncts
            .into_iter()
            .enumerate()
            .for_each(|(at, it)| groups.entry(sets.find(at)).or_default().push(it));
        groups.into_values().collect()
    }

    /// A comparison of kept variables that chooses which hidden variable a value is.
    fn test_in(&self, group: &[Term]) -> Option<Term> {
        let terms = &self.oracle.solver.terms;
        let is_hidden =
            |it: &Term| terms.variable_of(*it).is_some_and(|var| !self.kept.contains_key(&var));
        let choices =
            terms.post_order(group.iter().copied()).into_iter().rev().map(|it| terms.node(it));
        let mut tests = choices
            .filter(|it| it.op == Op::Ite && it.operands()[1..].iter().any(is_hidden))
            .map(|it| it.operands()[0]);
        let test = tests.find(|&test| self.hidden_in(test).is_empty())?;
        let inner = |&term: &Term| {
            terms.node(term).operands().first().copied().filter(|&it| terms.sort(it) == Sort::Bool)
        };
        std::iter::successors(Some(test), inner).last()
    }

    fn by_cases(&mut self, when: &[Term], group: &[Term]) -> Result<(), Obstacle> {
        let (known, whole) = (self.known(when), self.terms().all(group.iter().copied()));
        // A choice among kept variables need not be taken apart, so a name stands in for it.
        let mut names = vec![];
        for part in self.oracle.solver.terms.post_order([whole]) {
            let node = self.terms().node(part);
            if matches!(node.op, Op::Ite | Op::And | Op::Or) && self.hidden_in(part).is_empty() {
                names.push((part, self.terms().fresh("choice", Type::Any(node.sort))));
            }
        }
        let terms = &mut self.oracle.solver.terms;
        let named = Substitution::new(names.iter().copied()).apply(terms, whole);
        let mut unname = Substitution::new(names.iter().map(|&(part, name)| (name, part)));
        let meanings: Vec<_> = names.iter().map(|&(part, name)| terms.equal(part, name)).collect();
        let choices: Vec<_> = names.iter().filter_map(|it| terms.variable_of(it.1)).collect();
        let is_kept = |var| self.kept.contains_key(&var) || choices.contains(&var);
        let mut uncovered = terms.all(meanings.into_iter().chain([known, named]));
        let mut cases = vec![];
        while let Some(model) = self.oracle.model(uncovered)? {
            if cases.len() == MOST_CASES {
                self.exact = false;
                let common = readable::common(self.oracle, known, whole, &cases)?;
                self.promise(when, common);
                return Ok(());
            }
            let terms = &mut self.oracle.solver.terms;
            let case = project(terms, &[named], &model, &is_kept, Otherwise::Forget);
            let covered = terms.all(case.literals.iter().copied());
            let elsewhere = terms.not(covered);
            uncovered = terms.and(uncovered, elsewhere);
            self.exact &= case.exact;
            cases.push(case.literals.into_iter().map(|it| unname.apply(terms, it)).collect());
        }
        let conjuncts = readable::conjuncts(self.oracle, known, cases, self.kept)?;
        self.promises.extend(
            conjuncts.into_iter().map(|it| Promise { when: [when, &it.when].concat(), ..it }),
        );
        Ok(())
    }
}

fn flattened(terms: &mut Terms, formulas: &[Term]) -> Vec<Term> {
    let conjuncts: IndexSet<_> =
        formulas.iter().flat_map(|&it| terms.flatten(Op::And, it)).collect();
    conjuncts.into_iter().filter(|&it| it != Term::TRUE).collect()
}

fn replaced(terms: &mut Terms, formulas: &[Term], old: Term, new: Term) -> Vec<Term> {
    let mut substitution = Substitution::new([(old, new)]);
    formulas.iter().map(|&it| substitution.apply(terms, it)).collect()
}

/// The term without `var` that `conjunct` equates it with, if any.
fn solved_for(terms: &mut Terms, conjunct: Term, var: Var) -> Option<Term> {
    let (term, node) = (terms.var(var), terms.node(conjunct));
    let equal = match (Constraint::of(terms, conjunct), node.op, node.operands()) {
        (Some(Constraint { mut sum, relation: Relation::Zero, sort }), ..) => {
            let factor =
                sum.factors.remove(&term).filter(|it| sort == Sort::Real || it.abs().is_one())?;
            sum.times(&-factor.recip()).term(terms, sort)
        }
        (None, Op::Eq, &[own, other]) | (None, Op::Eq, &[other, own]) if own == term => other,
        (None, Op::Not, &[own]) if own == term => Term::FALSE,
        _ => (conjunct == term).then_some(Term::TRUE)?,
    };
    (!terms.variables_in([equal]).contains(&var)).then_some(equal)
}
