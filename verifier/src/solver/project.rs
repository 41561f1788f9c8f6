//! Model-based projection: removes variables from a conjunction by the one case of quantifier
//! elimination that a model falls in (Loos and Weispfenning for reals, Cooper for integers).

use num_bigint::BigInt;
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{One, Signed};
use rustc_hash::FxHashSet;
use tenon_core::term::{Op, Sort, Term, Terms, Type, Var};

use super::Assignment;
use super::implicant::implicant;
use super::linear::{Constraint, Linear, Relation};

/// What to do with a variable that no rule removes, such as one in a product.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Otherwise {
    /// Give it its value in the model, which says too much.
    Fix,
    /// Drop the literals that name it, which says too little.
    Forget,
}

/// Literals over the kept variables that hold in the model.
#[derive(Debug)]
pub struct Projection {
    /// If exact, the formulas can be met wherever these hold.
    pub literals: Vec<Term>,
    /// Whether the rules removed every variable.
    pub exact: bool,
}

/// Projects `formulas`, which hold in `model`, on the variables that are `kept`. Where there is a
/// choice, a variable is replaced by what the earliest formula equates it with.
pub fn project(
    terms: &mut Terms,
    formulas: &[Term],
    model: &Assignment,
    kept: &dyn Fn(Var) -> bool,
    otherwise: Otherwise,
) -> Projection {
    let literals = implicant(terms, formulas, model);
    let mut pending = terms.variables_in(literals.iter().copied());
    pending.retain(|&var| !kept(var));
    let mut cube = Cube { terms, model: model.clone(), constraints: vec![], others: vec![] };
    literals.into_iter().for_each(|literal| cube.add(literal));
    for &var in &pending {
        let (term, ty) = (cube.terms.var(var), cube.terms.variable(var).ty.clone());
        let bounds = cube.terms.is_of(term, &ty);
        cube.terms.flatten(Op::And, bounds).into_iter().for_each(|bound| cube.add(bound));
    }
    let mut exact = true;
    loop {
        pending.retain(|&var| !cube.replace_by_equal(var));
        let Some(var) = pending.pop() else { break };
        pending.extend(cube.name_quotients(var));
        if !cube.remove_linear(var) {
            exact = false;
            cube.give_up(var, otherwise);
        }
    }
    let constraints = cube.constraints.iter().map(|it| it.term(cube.terms)).collect::<Vec<_>>();
    let mut seen = FxHashSet::from_iter([Term::TRUE]);
    let literals = cube.others.into_iter().chain(constraints).filter(|&it| seen.insert(it));
    Projection { literals: literals.collect(), exact }
}

struct Cube<'a> {
    terms: &'a mut Terms,
    model: Assignment,
    constraints: Vec<Constraint>,
    others: Vec<Term>,
}

impl Cube<'_> {
    fn add(&mut self, literal: Term) {
        match Constraint::of(self.terms, literal) {
            Some(constraint) => self.constraints.push(constraint),
            None => self.others.push(literal),
        }
    }

    fn value(&self, sum: &Linear) -> BigRational {
        let mut value = self.model.valuation();
        sum.value(&mut |term| value(self.terms, term))
    }

    fn reads(&self, term: Term, var: Var) -> bool {
        match self.terms.node(term).op {
            Op::Var(own) => own == var,
            _ => self.terms.variables_in([term]).contains(&var),
        }
    }

    /// The terms of `constraint` that have `var` inside them.
    fn hiding(&self, constraint: &Constraint, var: Var) -> impl Iterator<Item = Term> {
        let hides = move |&it: &Term| self.terms.node(it).op != Op::Var(var) && self.reads(it, var);
        constraint.sum.factors.keys().copied().filter(hides)
    }

    /// Applies `change` to each literal that is not linear, and to each term of the others.
    fn rewrite(&mut self, change: impl Fn(&mut Terms, Term) -> Term) {
        for constraint in &mut self.constraints {
            let changed =
                |&term: &Term| Some((term, change(self.terms, term))).filter(|it| it.1 != term);
            let changed: Vec<_> = constraint.sum.factors.keys().filter_map(changed).collect();
            let factors: Vec<_> =
                changed.iter().map(|it| constraint.sum.factors.remove(&it.0)).collect();
            for ((_, new), factor) in changed.iter().zip(factors) {
                constraint.sum.add(&Linear::of(self.terms, *new), &factor.unwrap_or_default());
            }
            if !changed.is_empty() {
                *constraint = constraint.clone().normalised();
            }
        }
        self.constraints.retain(|constraint| !constraint.sum.factors.is_empty());
        self.others.iter_mut().for_each(|literal| *literal = change(self.terms, *literal));
    }

    fn substitute(&mut self, var: Var, new: Term) {
        self.rewrite(|terms, term| match terms.node(term).op {
            Op::Var(own) => {
                if own == var {
                    new
                } else {
                    term
                }
            }
            _ => terms.substitute(term, |_, own| (own == var).then_some(new)),
        });
    }

    fn replace_by_equal(&mut self, var: Var) -> bool {
        let term = self.terms.var(var);
        let defines = |it: &&Constraint| {
            let solvable = |factor: &BigRational| it.sort == Sort::Real || factor.abs().is_one();
            it.relation == Relation::Zero
                && it.sum.factors.get(&term).is_some_and(solvable)
                && self.hiding(it, var).next().is_none()
        };
        let equal = match self.constraints.iter().find(defines) {
            Some(equation) => {
                let mut rest = equation.sum.times(&-equation.sum.factor(term).recip());
                rest.factors.remove(&term);
                Some(rest.term(self.terms, equation.sort))
            }
            None if self.terms.sort(term) == Sort::Bool => Some(self.fixed(var)),
            None => self.equated(Op::Eq, var),
        };
        equal.map(|equal| self.substitute(var, equal)).is_some()
    }

    fn fixed(&mut self, var: Var) -> Term {
        self.terms.constant(self.model.get(self.terms, var))
    }

    /// What a literal that is not linear equates `var` with, by `op`.
    fn equated(&self, op: Op, var: Var) -> Option<Term> {
        let nodes = self.others.iter().map(|&it| self.terms.node(it)).filter(|it| it.op == op);
        let sides =
            nodes.flat_map(|it| [0, 1].map(|at| (it.operands()[at], it.operands()[1 - at])));
        let defines = |&(a, b): &_| self.terms.node(a).op == Op::Var(var) && !self.reads(b, var);
        sides.into_iter().find(defines).map(|(_, other)| other)
    }

    /// Makes divisions by constants that have `var` inside them linear, with new variables.
    fn name_quotients(&mut self, var: Var) -> Vec<Var> {
        let mut named = vec![];
        loop {
            let division = |term: Term| {
                let node = self.terms.node(term);
                let divides = matches!(node.op, Op::Div | Op::Rem | Op::SignedDiv | Op::SignedRem);
                let divisor = self.terms.value(*node.operands().last()?)?.signed()?;
                (divides && divisor != BigInt::ZERO).then_some((term, node, divisor.abs()))
            };
            let hiding = self.constraints.iter().flat_map(|it| self.hiding(it, var));
            let Some((term, node, size)) = { hiding }.find_map(division) else { return named };
            let (dividend, divisor) = (node.operands()[0], node.operands()[1]);
            let truncates = matches!(node.op, Op::SignedDiv | Op::SignedRem);
            let exact =
                self.terms.apply(if truncates { Op::SignedDiv } else { Op::Div }, node.operands());
            let name = self.terms.declare("quotient", Type::INT);
            let value = self.model.valuation()(self.terms, exact);
            self.model.0.insert(name, value);
            named.push(name);

            let quotient = self.terms.var(name);
            let whole = self.terms.mul(quotient, divisor);
            let remainder = self.terms.sub(dividend, whole);
            let new = if term == exact { quotient } else { remainder };
            self.rewrite(|_, old| if old == term { new } else { old });
            let zero = self.terms.int(0);
            let is_negative =
                truncates && self.value(&Linear::of(self.terms, dividend)).is_negative();
            let (mut facts, most) = (vec![], size - 1_u32);
            if is_negative {
                facts.extend([
                    self.terms.lt(dividend, zero),
                    self.terms.within(remainder, -most, 0),
                ]);
            } else {
                facts.extend(truncates.then(|| self.terms.le(zero, dividend)));
                facts.push(self.terms.within(remainder, 0, most));
            }
            let facts = self.terms.all(facts);
            self.terms.flatten(Op::And, facts).into_iter().for_each(|fact| self.add(fact));
        }
    }

    fn remove_linear(&mut self, var: Var) -> bool {
        let is_hidden = self.constraints.iter().any(|it| self.hiding(it, var).next().is_some());
        if is_hidden || self.others.iter().any(|&literal| self.reads(literal, var)) {
            return false;
        }
        let term = self.terms.var(var);
        let named = self.constraints.extract_if(.., |it| it.sum.factors.contains_key(&term));
        let named: Vec<_> = named.collect();
        let resolved = self.resolve(term, named).into_iter().map(Constraint::normalised);
        self.constraints
            .extend(resolved.filter(|it| !it.sum.factors.is_empty()).collect::<Vec<_>>());
        true
    }

    /// Gives `unknown` the value of an equation, or the least that its tightest lower bound allows.
    fn resolve(&self, unknown: Term, mut all: Vec<Constraint>) -> Vec<Constraint> {
        let equation = all.iter().find(|it| it.relation == Relation::Zero).cloned();
        for constraint in all.iter_mut().filter(|it| it.relation == Relation::NotZero) {
            if equation.is_none() {
                let sum = constraint.sum.times(&-self.value(&constraint.sum).signum());
                *constraint =
                    Constraint { sum, relation: Relation::BelowZero, ..*constraint }.normalised();
            }
        }
        let is_bound = |it: &&Constraint| !matches!(it.relation, Relation::MultipleOf(_));
        // The distance to a bound is its sum, scaled to hold the unknown once.
        let scaled = |it: &Constraint| it.sum.times(&it.sum.factor(unknown).abs().recip());
        let bounds = |lower| {
            all.iter()
                .filter(is_bound)
                .filter(move |it| it.sum.factor(unknown).is_negative() == lower)
        };
        let tightness =
            |it: &&Constraint| (self.value(&scaled(it)), it.relation == Relation::BelowZero);
        let lower = bounds(true).max_by_key(tightness).filter(|_| bounds(false).next().is_some());
        let bound = equation.as_ref().or(lower).cloned();
        let one = Linear { factors: [(unknown, BigRational::one())].into(), ..Linear::default() };
        let period = all.iter().fold(BigInt::one(), |period, it| match &it.relation {
            Relation::MultipleOf(modulus) => period.lcm(modulus),
            _ => period,
        });
        let Some(mut bound) = bound else {
            // Far enough away, only the remainders of the unknown matter.
            all.retain(|it| !is_bound(&it));
            let fixed = Linear { constant: -self.value(&one), ..one };
            all.iter_mut().for_each(|it| it.sum.add(&fixed, &-it.sum.factor(unknown)));
            return all;
        };
        let size = bound.sum.factor(unknown).abs();
        if bound.sort == Sort::Int {
            let slack = (-self.value(&bound.sum)).to_integer().mod_floor(&(period * size.numer()));
            bound.sum.constant += slack;
        }
        let zero = bound.sum.times(&bound.sum.factor(unknown).recip());
        for constraint in &mut all {
            let factor = constraint.sum.factor(unknown);
            constraint.sum.add(&zero, &-&factor);
            if bound.relation == Relation::BelowZero {
                let is_upper = factor.is_positive();
                constraint.relation =
                    if is_upper { Relation::BelowZero } else { Relation::AtMostZero };
            }
        }
        if bound.sort == Sort::Int {
            all.push(Constraint { relation: Relation::MultipleOf(size.to_integer()), ..bound });
        }
        all
    }

    fn give_up(&mut self, var: Var, otherwise: Otherwise) {
        // Equal floats differ at most in the sign of a zero.
        let nearly = self.equated(Op::FloatEq, var).filter(|_| otherwise == Otherwise::Forget);
        if let Some(new) = nearly.or_else(|| (otherwise == Otherwise::Fix).then(|| self.fixed(var)))
        {
            return self.substitute(var, new);
        }
        let (mut constraints, mut others) = (self.constraints.clone(), self.others.clone());
        constraints.retain(|it| self.hiding(it, var).next().is_none());
        others.retain(|&literal| !self.reads(literal, var));
        (self.constraints, self.others) = (constraints, others);
        self.remove_linear(var);
    }
}
